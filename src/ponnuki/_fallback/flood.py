"""The rules on a flat list of cells, by flood fill."""

import array
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ponnuki._common.bitboards import Grid, actions_in, grid_for
from ponnuki._common.chains import Neighbors, neighbor_table, spread
from ponnuki._support.constants import BLACK, EMPTY, WHITE
from ponnuki._support.types import Mask, Shape


def chain_at(cells: Sequence[int], neighbors: Neighbors, start: int) -> tuple[list[int], list[int]]:
    """Return a chain's stones and its sorted liberties."""
    stones, border = spread(cells, neighbors, start)
    return stones, sorted(point for point in border if cells[point] == EMPTY)


def all_chains(cells: Sequence[int], neighbors: Neighbors) -> Iterator[tuple[list[int], list[int]]]:
    seen: set[int] = set()
    for point, color in enumerate(cells):
        if color != EMPTY and point not in seen:
            stones, liberties = chain_at(cells, neighbors, point)
            seen.update(stones)
            yield stones, liberties


def liberty_counts(cells: Sequence[int], neighbors: Neighbors) -> list[int]:
    counts = {stone: len(liberties) for stones, liberties in all_chains(cells, neighbors) for stone in stones}
    return [counts.get(point, 0) for point in range(len(cells))]


def chain_without_liberty(
    cells: Sequence[int], neighbors: Neighbors, start: int, color: int, filled: int
) -> list[int]:
    """Return the chain of `color` through `start` if it has no liberty but `filled`; else nothing."""
    stones, seen = [start], {start, filled}
    for stone in stones:
        for neighbor in neighbors[stone]:
            if neighbor in seen:
                continue
            if cells[neighbor] == EMPTY:
                return []
            if cells[neighbor] == color:
                seen.add(neighbor)
                stones.append(neighbor)
    return stones


def captures(cells: Sequence[int], neighbors: Neighbors, point: int, player: int) -> list[int]:
    """Return the opposing stones that a stone at `point` takes."""
    taken: list[int] = []
    for neighbor in neighbors[point]:
        if cells[neighbor] == -player and neighbor not in taken:
            taken += chain_without_liberty(cells, neighbors, neighbor, -player, point)
    return taken


def removals(cells: Sequence[int], neighbors: Neighbors, point: int, player: int) -> tuple[list[int], bool]:
    """Return the points that a stone at `point` empties, and whether that is a suicide."""
    if taken := captures(cells, neighbors, point, player):
        return taken, False
    lost = chain_without_liberty(cells, neighbors, point, player, point)
    return lost, bool(lost)


def is_forbidden_suicide(lost: Sequence[int], suicide: bool) -> bool:
    return len(lost) == 1 or not suicide


def playable(
    cells: Sequence[int], neighbors: Neighbors, enclosed: Iterable[int], player: int, suicide: bool
) -> Iterator[int]:
    """Yield those of these enclosed points where `player` may put a stone, ko aside."""
    is_in_atari: dict[int, bool] = {}  # by stone, so that each chain is walked once
    for point in enclosed:
        for stone in neighbors[point]:
            if stone not in is_in_atari:
                stones, liberties = chain_at(cells, neighbors, stone)
                is_in_atari.update(dict.fromkeys(stones, len(liberties) == 1))
            is_friend = cells[stone] == player
            if (suicide or not is_in_atari[stone]) if is_friend else is_in_atari[stone]:
                yield point
                break


def owners(cells: Sequence[int], neighbors: Neighbors) -> list[int]:
    """Return for each point the colour whose area it is."""
    result = list(cells)
    seen: set[int] = set()
    for start, color in enumerate(cells):
        if color == EMPTY and start not in seen:
            region, border = spread(cells, neighbors, start)
            seen.update(region)
            colors = {cells[point] for point in border}
            for point in region:
                result[point] = (BLACK in colors) - (WHITE in colors)
    return result


# A point that a flood has not reached by then is left undecided. That keeps the time linear for a long chain.
_MAX_FLOOD_STEPS = 12
_DIGITS = {
    color: bytes(ord("1" if byte == color % 256 else "0") for byte in range(256)) for color in (BLACK, WHITE)
}


def _connected(grid: Grid, stones: int, start: int) -> int:
    reached = stones & start
    for _ in range(_MAX_FLOOD_STEPS):
        if reached == (reached := stones & (reached | grid.beside(reached))):
            break
    return reached


def mask_without_ko(cells: list[int], shape: Shape, player: int, suicide: bool) -> tuple[Mask, list[int]]:
    """Return the actions that `player` may take, ko aside, and the points with no empty neighbour.

    A point with an empty neighbour is always legal. A chain that touches such a point has a liberty besides
    any enclosed point. So an enclosed point is legal beside such a friend, and is suicide among such enemies.
    Only the remaining few need a flood fill of their own. A fill for each point would be plainer, but engines
    ask for the mask at every move.
    """
    grid, data = grid_for(*shape), array.array("b", cells).tobytes()
    own, enemies = (int(data[::-1].translate(_DIGITS[color]), 2) for color in (player, -player))
    empty = grid.all ^ own ^ enemies
    enclosed = empty & ~grid.beside(empty)
    mask = np.frombuffer(data + b"\0", np.int8) == EMPTY
    if enclosed:
        beside_open = grid.beside(empty ^ enclosed)
        safe_own, safe_enemies = _connected(grid, own, beside_open), _connected(grid, enemies, beside_open)
        unproven = enclosed & ~grid.beside(safe_own)
        undecided = unproven & grid.beside((own ^ safe_own) | (enemies ^ safe_enemies))
        for action in actions_in(unproven):
            mask[action] = False
        for action in playable(cells, neighbor_table(*shape), actions_in(undecided), player, suicide):
            mask[action] = True
    return mask, actions_in(enclosed)
