"""The functions on plain arrays. Those for a stack of boards are loops over those for one."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, SupportsIndex

import numpy as np

from ponnuki import errors
from ponnuki._common import grids
from ponnuki._common.chains import Neighbors, neighbor_table
from ponnuki._common.stacks import NO_KO, Stacks
from ponnuki._fallback import flood
from ponnuki._fallback.flood import mask_without_ko
from ponnuki._support import checks
from ponnuki._support.constants import EMPTY
from ponnuki._support.types import Array, ArrayLike, Mask, MaxMoves, Stones

_STEP_DTYPES: tuple[Any, ...] = ("i1", "i8", "i8", "i8", "?")  # of the results after the board


def _each_row(function: Callable[..., Any], *columns: Iterable[Any]) -> list[Any] | int:
    """Return the function's result for each row, or else the number of the first row that it refuses."""
    results = []
    for row, arguments in enumerate(zip(*columns, strict=True)):
        try:
            results.append(function(*arguments))
        except ValueError:
            return row
    return results


class StackLoops:
    """Each method returns its result, or the number of the first row that is refused."""

    def step_stack(
        self,
        boards: Array,
        players: Array,
        actions: Array,
        passes: Array,
        move_counts: Array,
        ko_points: Array,
        max_moves: int | None,
        suicide: bool,
        out: None,
    ) -> tuple[Array, ...] | int:
        def step_one(ko: int, *arguments: Any) -> Any:
            return step(*arguments, ko_point=ko, max_moves=max_moves, suicide=suicide)

        rows = _each_row(step_one, ko_points, boards, players, actions, passes, move_counts)
        if isinstance(rows, int):
            return rows
        dtypes = enumerate((boards.dtype, *_STEP_DTYPES))
        new_boards, *others = (np.array([row[field] for row in rows], dtype) for field, dtype in dtypes)
        return new_boards.reshape(boards.shape), *others

    def mask_stack(
        self, boards: Stones, players: Array, history: list[Stones], ko_points: Array, suicide: bool
    ) -> Array | int:
        def mask_one(board: Stones, player: int, ko: int, *earlier: Stones) -> Any:
            return legal_mask(board, player, history=earlier, ko_point=ko, suicide=suicide)

        if isinstance(rows := _each_row(mask_one, boards, players, ko_points, *history), int):
            return rows
        return np.array(rows, bool).reshape(len(boards), (boards.shape[1] * boards.shape[2]) + 1)

    def legal_stack(
        self, boards: Stones, players: Array, actions: Array, kos: Array, suicide: bool
    ) -> Array | int:
        rows = _each_row(
            lambda ko, *move: is_legal(*move, ko_point=ko, suicide=suicide), kos, boards, players, actions
        )
        return rows if isinstance(rows, int) else np.array(rows, bool)

    def ko_stack(self, boards: Stones, actions: Array, captured: Array) -> Array | int:
        if isinstance(rows := _each_row(ko_point, boards, actions, captured), int):
            return rows
        return np.array([NO_KO if point is None else point for point in rows], np.int64)

    def area_stack(self, boards: Stones, komi: float) -> Array:
        return np.array([area_score(board, komi) for board in boards], float)

    def stack_holds_stones(self, boards: Array) -> bool:
        return bool((np.sign(boards) == boards).all())


def step(
    board: ArrayLike,
    player: Any,
    action: Any,
    consecutive_passes: Any = 0,
    move_count: Any = 0,
    *,
    ko_point: Any = None,
    max_moves: MaxMoves = "auto",
    suicide: bool = False,
    out: Array | None = None,
) -> Any:
    """Play one move on a plain array.

    >>> step([[1, -1, 0]], BLACK, 2)
    (array([[1, 0, 1]]), -1, 1, 0, 1, False)

    Returns `(board, player, captured, consecutive_passes, move_count, terminal)`: a new board of the same
    shape and dtype (or `out`, which may be `board` itself), the next player, the number of opposing stones
    captured, and the updated counters. `action` is `row * cols + col`, or `rows * cols` to pass.

    `terminal` is set by two passes in a row, or once `move_count` reaches `max_moves`: `2 * rows * cols`
    for "auto", never for None.

    Raises IllegalMoveError for an occupied point or a suicide; `suicide=True` allows that of two or more
    stones. It knows no history, so it refuses the retake of a ko only if you give that `ko_point`.

    `board` may be a stack, `[n, rows, cols]`. The next four arguments and `ko_point` are then one value or
    one for each board, and each result is an array of `n`.
    """
    array = grids.as_boards(board)
    if array.ndim == 3:
        counters = consecutive_passes, move_count
        return _STACKS.step(array, player, action, *counters, ko_point, max_moves, suicide, out)
    cells = grids.narrow(array).data.cast("b")
    rows, cols = array.shape
    area = rows * cols
    mover = checks.player(player)
    point = checks.integer("action", action, 0, area)
    passes = checks.integer("consecutive_passes", consecutive_passes) + 1
    count = checks.integer("move_count", move_count) + 1
    cap, ko = checks.move_cap(max_moves, area), checks.ko_point(ko_point, area)
    if out is not None:
        checks.output(out, array.shape, array.dtype)

    removed: list[int] = []
    is_suicide = False
    if point < area:
        if cells[point] != EMPTY:
            raise errors.illegal_move(mover, point, (rows, cols), "occupied")
        if point == ko:
            raise errors.illegal_move(mover, point, (rows, cols), "ko")
        removed, is_suicide = flood.removals(cells, neighbor_table(rows, cols), point, mover)
        if is_suicide and flood.is_forbidden_suicide(removed, suicide):
            raise errors.illegal_move(mover, point, (rows, cols), "suicide")
        passes = 0

    if out is None:
        out = result = array.copy()
    else:
        result = np.asarray(out)
        result[...] = array
    if point < area:
        result[divmod(point, cols)] = mover
    if removed:
        result.put(removed, EMPTY)
    return out, -mover, 0 if is_suicide else len(removed), passes, count, passes >= 2 or count >= cap


def captured_stones(
    board: ArrayLike | Sequence[Sequence[str]],
    row: SupportsIndex,
    col: SupportsIndex,
    color: SupportsIndex | str,
) -> list[tuple[int, int]]:
    """Return the `(row, col)` of each stone that a `color` stone here captures.

    The list is in row-major order. `board` is numeric, or rows of "B", "W" and ".". The point may be empty
    or hold the new stone already. If it holds an opposing group without liberties, that group is the
    answer; one with liberties raises IllegalMoveError. Suicide and ko are not checked.
    """
    stones = grids.from_letters_or_numbers(board)
    rows, cols = stones.shape
    point = checks.integer("row", row, 0, rows - 1) * cols + checks.integer("col", col, 0, cols - 1)
    player = grids.stone_color(color)
    cells, neighbors = stones.data.cast("b"), neighbor_table(rows, cols)
    if cells[point] != -player:
        taken = flood.captures(cells, neighbors, point, player)
    elif not (taken := flood.chain_without_liberty(cells, neighbors, point, -player, point)):
        raise errors.illegal_move(player, point, (rows, cols), "occupied")
    return [divmod(stone, cols) for stone in sorted(taken)]


def legal_mask(
    board: ArrayLike,
    player: Any,
    *,
    history: Any = ...,
    ko_point: Any = ...,
    suicide: bool = False,
    out: Mask | None = None,
) -> Mask:
    """Return which of the `rows * cols + 1` actions `player` may take. The last is the pass.

    >>> legal_mask([[0, -1, 0, 0]], BLACK, ko_point=None).tolist()
    [False, False, True, True, True]

    `history` is the board before the last move (simple ko), a sequence of earlier boards (positional
    superko) or None. A stone that would recreate one of them is masked; a pass never is.
    `ko_point` is a point to bar, as `ponnuki.ko_point` returns it. One of the two must be given.

    For a stack of boards the result has a row for each, and `history` is a stack or a sequence of stacks.
    """
    if history is ... and ko_point is ...:
        raise errors.ko_forgotten("legal_mask() needs history= or ko_point=")
    array, history = grids.as_boards(board), None if history is ... else history
    if array.ndim == 3:
        return _STACKS.legal_mask(array, player, history, ko_point, suicide, out)
    stones, (rows, cols) = grids.narrow(array), array.shape
    mover, ko = checks.player(player), checks.ko_point(ko_point, stones.size)
    earlier = [grids.narrow(past, name) for name, past in grids.earlier_boards(history, (rows, cols))]
    mask, _ = mask_without_ko(stones.ravel().tolist(), (rows, cols), mover, bool(suicide))
    for past in earlier:
        for point in _ways_back(stones, past, mover, bool(suicide)):
            if mask[point] and np.array_equal(step(stones, mover, point, suicide=suicide)[0], past):
                mask[point] = False
    if ko != NO_KO:
        mask[ko] = False
    return written(mask, out)


def _ways_back(stones: Stones, past: Stones, player: int, suicide: bool) -> Any:
    """Return the few points where a stone might bring `past` back."""
    changed = np.flatnonzero(past != stones).tolist()
    if gained := [point for point in changed if past.item(point) == player]:
        return gained[:1]
    if not (suicide and changed and stones.item(changed[0]) == player):
        return []
    return flood.chain_at(stones.data.cast("b"), neighbor_table(*stones.shape), changed[0])[1][:1]


def written(mask: Mask, out: Mask | None) -> Mask:
    if out is None:
        return mask
    checks.output(out, mask.shape, bool)[:] = mask
    return out


def ko_point(board: ArrayLike, action: Any, captured: Any) -> Any:
    """Return the point that a move has barred by ko, or None. Give it to `legal_mask`.

    `board` and `captured` are what `step` returned for `action`. For a stack of boards the result is an
    array, with -1 for none.
    """
    array = grids.as_boards(board)
    if array.ndim == 3:
        return _STACKS.ko_point(array, action, captured)
    cells, (rows, cols) = grids.narrow(array).data.cast("b"), array.shape
    point = checks.integer("action", action, 0, array.size)
    if not (taken := checks.integer("captured", captured, 0, array.size)):
        return None
    if point == array.size or cells[point] == EMPTY:
        raise errors.no_capturing_stone(point, (rows, cols))
    not_enemies = [other for other in neighbor_table(rows, cols)[point] if cells[other] != -cells[point]]
    return not_enemies[0] if taken == len(not_enemies) == 1 and cells[not_enemies[0]] == EMPTY else None


def area_score(board: ArrayLike, komi: Any = 0.0) -> Any:
    """Return Black's area minus White's, minus komi (Tromp-Taylor). No stone is dead.

    For a stack of boards the result is an array, and `komi` may be one too.
    """
    array = grids.as_boards(board)
    if array.ndim == 3:
        return _STACKS.area_score(array, komi)
    owners = flood.owners(grids.narrow(array).ravel().tolist(), neighbor_table(*array.shape))
    return sum(owners) - checks.komi(komi)


def is_legal(
    board: ArrayLike, player: Any, action: Any, *, ko_point: Any = ..., suicide: bool = False
) -> Any:
    """Tell whether `player` may take an action, as `legal_mask` would. A pass is always legal.

    `ko_point` is the point that a ko bars. It must be given, if only as None or -1, so that ko is not
    forgotten. For a stack of boards the result is an array.
    """
    if ko_point is ...:
        raise errors.ko_forgotten("is_legal() needs ko_point=")
    array = grids.as_boards(board)
    if array.ndim == 3:
        return _STACKS.is_legal(array, player, action, ko_point, suicide)
    try:
        step(array, player, action, ko_point=ko_point, suicide=suicide)
    except errors.IllegalMoveError:
        return False
    return True


def _for_each_board(
    board: ArrayLike, function: Callable[[list[int], Neighbors], list[int]], dtype: Any
) -> Array:
    array = grids.as_boards(board)
    boards = _STACKS.narrow(array, "board") if array.ndim == 3 else grids.narrow(array)[None]
    rows = [function(cells.ravel().tolist(), neighbor_table(*cells.shape)) for cells in boards]
    return np.array(rows, dtype).reshape(array.shape)


def liberty_counts(board: ArrayLike) -> Array:
    """Return the liberties of each stone's chain, and 0 for an empty point, as int32 in the board's shape.

    `board` may be a stack.
    """
    return _for_each_board(board, flood.liberty_counts, np.int32)


def ownership(board: ArrayLike) -> Stones:
    """Return the owner of each point by `area_score`: BLACK, WHITE or 0, as int8 in the board's shape.

    `board` may be a stack.
    """
    return _for_each_board(board, flood.owners, np.int8)


def read_stones(board: ArrayLike, name: str) -> Stones:
    return grids.narrow(grids.as_array(board, name), name)


_STACKS = Stacks(StackLoops(), step, legal_mask, ko_point, is_legal)
