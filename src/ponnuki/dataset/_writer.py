"""Appends games of self-play to a packed data set."""

from __future__ import annotations

import math
import numbers
import weakref
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, SupportsIndex

import numpy as np

from ponnuki._support import checks
from ponnuki.board import Board
from ponnuki.dataset import _folder, _targets
from ponnuki.dataset._format import record_of
from ponnuki.dataset._part import layout_in
from ponnuki.dataset._write_buffer import WriteBuffer, run_or_defer, writers_manifest

if TYPE_CHECKING:
    from ponnuki._support.types import Array, ArrayLike, FilePath, Shape, Stones
    from ponnuki.outcome import Outcome
    from ponnuki.search import PlayedGame

_MANIFEST: dict[str, Any] = {"format": _folder.PACKED_FORMAT, "packed": _folder.SELF_PLAY}
_LARGEST_SCORE = 1e30


class Writer:
    """Appends finished games to a folder, for `open`. Any number of writers and readers can share one.

    Games reach the folder at every `flush_every`-th, at `flush` and at `close`, which a `with` block calls.
    """

    def __init__(self, folder: FilePath, *, flush_every: SupportsIndex = 32) -> None:
        buffered_games = checks.integer("flush_every", flush_every, 1)
        self._folder = Path(folder).absolute()
        writers_manifest(self._folder)
        run_or_defer(self._claim_folder)
        self._buffer = WriteBuffer(self._folder, buffered_games)
        self._layouts: dict[Shape, _targets.Layout] = {}
        self._closer = weakref.finalize(self, self._buffer.flush)

    def _claim_folder(self) -> None:
        with _folder.locked(self._folder, waits=True):
            if writers_manifest(self._folder) is None:
                _folder.write_json(self._folder / _folder.MANIFEST, _MANIFEST)

    def __repr__(self) -> str:
        return f"<Writer to {str(self._folder)!r}>"

    def append(
        self,
        board: Board | PlayedGame,
        policies: Iterable[ArrayLike | None] | None = None,
        *,
        winner: SupportsIndex | None = None,
        score: float | None = None,
        targets: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        """Add a game, with the search's policy for each of its moves, or None for a move that had none.

        It is scored by `board.outcome()`, unless you give another `score`, or only a `winner`: BLACK, WHITE
        or 0 for a draw. A game that is not over, as after a resignation, needs one of those. A game from
        `search.self_play` can stand for the board, and brings its policies and its outcome.

        `targets` are your own arrays, with a row for each move, and they come back under their names. Their
        names, dtypes and shapes must be the same for all the games of a size that have any.
        """
        self._buffer.check_open()
        outcome: Outcome | None = None
        if not isinstance(board, Board):
            from ponnuki.search import PlayedGame  # only here, so that a trainer need not load the search

            if not isinstance(board, PlayedGame):
                raise TypeError(f"board must be a Board or a game from self_play, not {checks.show(board)}")
            policies, outcome = board.policies if policies is None else policies, board.outcome
            board = board.board
        game = board.copy()
        weights = None if policies is None else _read_policies(policies, game)
        layout, rows = ([], None) if targets is None else _targets.read_targets(targets, game.move_count)
        ownership = None
        if winner is None and score is None:
            winner, score, ownership = _result_of(game, outcome)
        else:
            winner, score = _read_result(winner, score)
        if not game.move_count:
            return
        if layout and self._layouts.get(game.shape) != layout:
            run_or_defer(lambda: self._claim_targets(game.shape, layout))
        blank = Board.from_events([], game.shape, game.rules, komi=game.komi, handicap=game.handicap)
        parts = weights, ownership, rows if layout else None
        record = record_of(blank, game.events, game.move_count, winner, score, *parts)
        self._buffer.add(game.shape, game.move_count, record)

    def _claim_targets(self, shape: Shape, layout: _targets.Layout) -> None:
        """List the targets in the manifest, before any game that has them. Refuse them if it has others."""
        with _folder.locked(self._folder, waits=True):
            manifest = writers_manifest(self._folder) or _MANIFEST
            listed = layout_in(manifest, self._folder, shape)
            if listed and listed != layout:
                expected, given = _targets.describe(listed), _targets.describe(layout)
                raise ValueError(
                    f"targets must be those of the folder's other games ({expected}), not {given}"
                )
            if not listed:
                layouts = manifest.get("targets", {}) | {f"{shape[0]}x{shape[1]}": layout}
                updated = manifest | _MANIFEST | {"targets": layouts}
                _folder.write_json(self._folder / _folder.MANIFEST, updated)
            self._layouts[shape] = layout

    def flush(self) -> None:
        """Put the games so far on the disk, where the next `open` finds them."""
        self._buffer.flush()

    def close(self) -> None:
        """Flush, and take no more games."""
        self._buffer.close()
        self._closer.detach()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a Writer cannot be pickled or copied; make one in each process")


def _read_policies(policies: Iterable[ArrayLike | None], board: Board) -> Array:
    if not isinstance(policies, Iterable):
        raise TypeError(f"policies must be an array or a list, not {checks.show(policies)}")
    rows, actions = list(policies), board.pass_action + 1
    if len(rows) != board.move_count:
        raise ValueError(f"policies must have a row for each of {board.move_count} moves, not {len(rows)}")
    weights = np.zeros((len(rows), actions), np.float32)
    with np.errstate(over="ignore"):
        for move, policy in enumerate(rows):
            if policy is None:
                continue
            row = np.asarray(policy)
            if row.shape != (actions,) or row.dtype.kind not in "biuf":
                found = f"{row.dtype} of shape {row.shape}"
                raise ValueError(f"policies[{move}] must be {actions} numbers, the pass last, not {found}")
            weights[move] = row
    is_sound = (np.isfinite(weights) & (weights >= 0)).all(axis=1)
    if not is_sound.all():
        raise ValueError(f"policies[{is_sound.argmin()}] must be finite and not negative")
    return weights


def _result_of(board: Board, outcome: Outcome | None) -> tuple[int, float, Stones | None]:
    """Return the winner, the score or NaN, and the ownership if the board was counted."""
    if outcome is None:
        if not board.is_over:
            raise ValueError("the game is not over, so its winner or its score must be given")
        outcome = board.outcome()
    if outcome.resigned:
        return outcome.winner, math.nan, None
    return *_read_result(None, outcome.score), outcome.ownership


def _read_result(winner: SupportsIndex | None, score: float | None) -> tuple[int, float]:
    """Return the winner, and the score or NaN. At least one is given."""
    side = None if winner is None else checks.integer("winner", winner, -1, 1)
    if score is None:
        return side or 0, math.nan if side else 0.0
    if isinstance(score, bool) or not isinstance(score, numbers.Real):
        raise TypeError(f"score must be a number, not {checks.show(score)}")
    if not abs(score) < _LARGEST_SCORE:
        raise ValueError(f"score must be a finite number of points, not {checks.show(score)}")
    sign = int(score > 0) - int(score < 0)
    if side not in (None, sign):
        raise ValueError(f"winner is {side}, but the score, which is Black's lead, is {score}")
    return sign, float(score)
