"""The functions on plain arrays."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np

from ponnuki._game.neighbors import Neighbors, neighbor_table
from ponnuki._python import flood
from ponnuki._support import checks, grids
from ponnuki._support.constants import EMPTY
from ponnuki.errors import illegal_move

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from ponnuki._support.types import Array, ArrayLike, Mask, MaxMoves, StepResult, Stones


def step(
    board: ArrayLike,
    player: SupportsIndex,
    action: SupportsIndex,
    consecutive_passes: SupportsIndex = 0,
    move_count: SupportsIndex = 0,
    *,
    max_moves: MaxMoves = "auto",
    suicide: bool = False,
    out: Array | None = None,
) -> StepResult:
    array = grids.as_array(board)
    cells = grids.narrow(array).data.cast("b")
    rows, cols = array.shape
    area = rows * cols
    mover = checks.player(player)
    point = checks.integer("action", action, 0, area)
    passes = checks.integer("consecutive_passes", consecutive_passes) + 1
    count = checks.integer("move_count", move_count) + 1
    cap = checks.move_cap(max_moves, area)
    if out is not None:
        checks.output(out, array.shape, array.dtype)

    removed: list[int] = []
    is_suicide = False
    if point < area:
        if cells[point] != EMPTY:
            raise illegal_move(mover, point, (rows, cols), "occupied")
        removed, is_suicide = flood.removals(cells, neighbor_table(rows, cols), point, mover)
        if is_suicide and flood.is_forbidden_suicide(removed, suicide):
            raise illegal_move(mover, point, (rows, cols), "suicide")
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
    stones = grids.from_letters_or_numbers(board)
    rows, cols = stones.shape
    point = checks.integer("row", row, 0, rows - 1) * cols + checks.integer("col", col, 0, cols - 1)
    player = grids.stone_color(color)
    cells, neighbors = stones.data.cast("b"), neighbor_table(rows, cols)
    if cells[point] != -player:
        taken = flood.captures(cells, neighbors, point, player)
    elif not (taken := flood.smothered(cells, neighbors, point, -player, point)):
        raise illegal_move(player, point, (rows, cols), "occupied")
    return [divmod(stone, cols) for stone in sorted(taken)]


def legal_mask(
    board: ArrayLike,
    player: SupportsIndex,
    *,
    history: ArrayLike | Iterable[ArrayLike] | None,
    suicide: bool = False,
    out: Mask | None = None,
) -> Mask:
    stones = grids.narrow(grids.as_array(board))
    rows, cols = stones.shape
    mover = checks.player(player)
    earlier = [grids.narrow(array, name) for name, array in grids.earlier_boards(history, (rows, cols))]
    cells, neighbors = stones.ravel().tolist(), neighbor_table(rows, cols)
    points = flood.sound_points(cells, neighbors, mover, suicide)
    for past in earlier:
        for point in points.intersection(_ways_back(stones, past, mover, neighbors)):
            if np.array_equal(step(stones, mover, point, suicide=suicide)[0], past):
                points.remove(point)
    return write_mask([*points, stones.size], stones.size, out)


def _ways_back(stones: Stones, past: Stones, player: int, neighbors: Neighbors) -> Any:
    """Return the few points where a stone might bring `past` back."""
    gained = np.flatnonzero((past == player) & (stones != player))
    lost = np.flatnonzero((past != player) & (stones == player))
    if gained.size or not lost.size:
        return gained[:1].tolist()
    return flood.chain_at(stones.data.cast("b"), neighbors, int(lost[0]))[1][:1]


def write_mask(actions: list[int], area: int, out: Mask | None) -> Mask:
    mask = np.empty(area + 1, bool) if out is None else checks.output(out, (area + 1,), bool)
    mask[:] = False
    mask[actions] = True
    return mask


def area_owners(stones: Stones) -> Stones:
    owners = flood.owners(stones.ravel().tolist(), neighbor_table(*stones.shape))
    return np.array(owners, np.int8).reshape(stones.shape)


def area_score(board: ArrayLike, komi: float = 0.0) -> float:
    stones = grids.narrow(grids.as_array(board))
    return int(area_owners(stones).sum()) - checks.komi(komi)
