"""Docstrings of the public names that exist in both backends."""

from typing import Any

_DOCSTRINGS = {
    "step": """Play one move on a plain array.

    Returns `(board, player, captured, consecutive_passes, move_count, terminal)`: a new board of the same
    shape and dtype (or `out`, which may be `board` itself), the next player, the number of opposing stones
    captured, and the updated counters. `action` is `row * cols + col`, or `rows * cols` to pass.

    `terminal` is set by two passes in a row, or once `move_count` reaches `max_moves`: `2 * rows * cols`
    for "auto", never for None.

    Raises IllegalMoveError for an occupied point or a suicide; `suicide=True` allows that of two or more
    stones. Ko is not enforced, since no history is known: see `legal_mask` and `Board`.

    `board` may be a stack, `[n, rows, cols]`. The next four arguments are then one value or one for each
    board, and each result is an array of `n`.
    """,
    "captured_stones": """Return the `(row, col)` of each stone that a `color` stone here captures.

    The list is in row-major order. `board` is numeric, or rows of "B", "W" and ".". The point may be empty
    or hold the new stone already. If it holds an opposing group without liberties, that group is the
    answer; one with liberties raises IllegalMoveError. Suicide and ko are not checked.
    """,
    "legal_mask": """Return which of the `rows * cols + 1` actions `player` may take. The last is the pass.

    `history` is the board before the last move (simple ko), a sequence of earlier boards (positional
    superko) or None. A stone that would recreate one of them is masked; a pass never is.
    `ko_point` is a point to bar, as `ponnuki.ko_point` returns it. One of the two must be given.

    For a stack of boards the result has a row for each, and `history` is a stack or a sequence of stacks.
    """,
    "ko_point": """Return the point that a move has barred by ko, or None. Give it to `legal_mask`.

    `board` and `captured` are what `step` returned for `action`. For a stack of boards the result is an
    array, with -1 for none.
    """,
    "area_score": """Return Black's area minus White's, minus komi (Tromp-Taylor). No stone is dead.

    For a stack of boards the result is an array, and `komi` may be one too.
    """,
    "BoardCore.play": """Make a move, and return the number of opposing stones that it captures.

    `action` may also be `(row, col)`, a vertex such as "D4", or "pass". `player` moves out of turn.
    Raises IllegalMoveError, and then changes nothing.
    """,
    "BoardCore.undo": """Take back the last move, and return its action. Raises IndexError if there is none.

    Everything is as it was before that move. Handicap and other starting stones stay.
    """,
    "BoardCore.resume": """Play on after two passes.

    It does nothing in a running game, and cannot lift `max_moves`.
    """,
    "BoardCore.copy": "Return an independent board with the same history.",
    "BoardCore.is_legal": "Tell whether `play` would accept this move. A point off the board raises.",
    "BoardCore.legal_mask": """Return which of the `rows * cols + 1` actions are legal: none, once over.

    `eyes=False` also drops the mover's own eyes. `out` is a bool array to write into.
    """,
    "BoardCore.legal_actions": "Return the actions that `legal_mask` allows, in order, so the pass is last.",
    "BoardCore.canonical_key": """Return `(key, k)`: the least `key` over the symmetries, and which one.

    Positions that are the same but for a symmetry get one key. `ponnuki.symmetry` with `k` turns this board's
    planes, policies and actions into that common orientation. Of equal keys, the lowest `k` is chosen.
    """,
    "BoardCore.score": """Return Black's points minus White's under the rules, after komi and any bonus.

    A stone in `dead` names its whole group. All other stones count as alive. Under territory scoring,
    a stone in `seki` says that its group has no territory, for the few sekis that do not show in their shape.
    """,
    "BoardCore.captures": "Return the stones that this player has taken, the opponent's suicides included.",
    "BoardCore.liberty_counts": "Return, as `int32[rows, cols]`, the liberties of each stone's chain.",
}


def attach(core: Any) -> None:
    for path, text in _DOCSTRINGS.items():
        owner, _, name = path.rpartition(".")
        getattr(getattr(core, owner) if owner else core, name).__doc__ = text
