"""Who owns each point, once dead stones are lifted."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from ponnuki._backend import core
from ponnuki._game.neighbors import Neighbors, has_spoiled_diagonals, neighbor_table, spread
from ponnuki._support import checks
from ponnuki._support.constants import BLACK, EMPTY, WHITE
from ponnuki.coordinates import to_action, to_vertex

if TYPE_CHECKING:
    from ponnuki._support.types import Move, Shape, Stones


def without_dead(stones: Stones, dead: Iterable[Move]) -> Stones:
    """Return the stones that are left when each chain named in `dead` is lifted."""
    if isinstance(dead, str) or not isinstance(dead, Iterable):
        raise TypeError(f"dead must be a list of actions or vertices, not {checks.show(dead)}")
    if isinstance(dead, np.ndarray) and dead.dtype == bool:
        raise TypeError("dead must be a list of actions or vertices; for a mask, give np.flatnonzero(mask)")
    living, cells = stones.copy(), stones.data.cast("b")
    for move in dead:
        point = to_action(move, stones.shape, "dead stone")
        if point == stones.size or cells[point] == EMPTY:
            raise ValueError(f"dead must name stones, but there is none at {to_vertex(point, stones.shape)}")
        if living.flat[point] != EMPTY:
            living.put(spread(cells, neighbor_table(*stones.shape), point)[0], EMPTY)
    return living


def territory_owners(stones: Stones, living: Stones) -> Stones:
    """Return the living stones and their territory, which leaves out the eyes of groups in seki."""
    owners = core.area_owners(living)
    neighbors = neighbor_table(*stones.shape)
    cells, owned = living.ravel().tolist(), owners.ravel().tolist()
    dead = set(np.flatnonzero(stones != living).tolist())
    chains = _components(cells, neighbors, np.flatnonzero(living).tolist())
    chain_of = {stone: chain[0] for chain in chains for stone in chain}
    for color in (BLACK, WHITE):
        # A group takes in all that it could connect to through neutral points.
        is_open = [owner != -color for owner in owned]
        for group in _components(is_open, neighbors, [p for p, cell in enumerate(cells) if cell == color]):
            if any(owned[point] == EMPTY for point in group):
                territory = [point for point in group if owned[point] == color and cells[point] == EMPTY]
                regions = _components(cells, neighbors, territory)
                if sum(_eyes_in(region, cells, chain_of, dead, stones.shape) for region in regions) < 2:
                    owners.put(territory, EMPTY)
    return owners


def _components(cells: list[int] | list[bool], neighbors: Neighbors, starts: list[int]) -> list[list[int]]:
    seen: set[int] = set()
    components = []
    for start in starts:
        if start not in seen:
            components.append(spread(cells, neighbors, start)[0])
            seen.update(components[-1])
    return components


def _eyes_in(
    region: list[int], cells: list[int], chain_of: dict[int, int], dead: set[int], shape: Shape
) -> int:
    """Estimate the eyes that its owner can make in a region: 0, 1 or 2."""
    neighbors = neighbor_table(*shape)
    if len(region) == 1:
        wall = neighbors[region[0]]
        is_spoiled = has_spoiled_diagonals(cells, shape, region[0], cells[wall[0]])
        return 0 if is_spoiled and len({chain_of[stone] for stone in wall}) > 1 else 1
    if len(region) > 6 or (len(region) == 6 and dead.isdisjoint(region)):
        return 2
    return 2 if any(_splits(region, point, neighbors) for point in region if point not in dead) else 1


def _splits(region: list[int], point: int, neighbors: Neighbors) -> bool:
    rest = [other for other in region if other != point]
    reached = rest[:1]
    for here in reached:
        reached += [other for other in neighbors[here] if other in rest and other not in reached]
    return len(reached) < len(rest)


def territory_margin(stones: Stones, living: Stones) -> int:
    """Return Black's territory and dead prisoners minus White's."""
    return int(territory_owners(stones, living).sum()) - int(stones.sum())
