"""Finds the points that a group's life and death are fought over, and turns them into the solver's graph."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ponnuki._analysis.problem import MAX_POINTS, Graph
from ponnuki._position.bitboards import from_actions, grid_for
from ponnuki._position.neighbors import neighbor_table
from ponnuki._support.constants import EMPTY

if TYPE_CHECKING:
    from collections.abc import Iterable

    from ponnuki._backend import core

_MAX_CLOSED_SPACE = 24  # empty points; a larger space is searched only near the group
_MAX_POCKET = 6  # points; a space that is no larger is not the open board
_MAX_EXITS = 8


class Surroundings:
    """The chains of a position, and its pass-alive points, as they are needed to enclose its groups.

    A surrounding chain is taken as safe if it has at least `safe_liberties` outside the enclosure.
    """

    def __init__(self, board: core.BoardCore, pass_alive: list[int], safe_liberties: int = 3) -> None:
        self._safe_liberties, self.shape = safe_liberties, board.shape
        self.cells: list[int] = board.stones.ravel().tolist()
        self.neighbors, self._board, self._pass_alive = neighbor_table(*board.shape), board, pass_alive
        self._chains: dict[int, tuple[list[int], list[int]]] = {}

    def chain(self, stone: int) -> tuple[list[int], list[int]]:
        """Return the stones and the liberties of a chain."""
        if stone not in self._chains:
            _, stones, liberties = self._board._chain(stone)
            self._chains.update(dict.fromkeys(stones, (stones, liberties)))
        return self._chains[stone]

    def is_pass_alive(self, stone: int) -> bool:
        return self._pass_alive[stone] == self.cells[stone] != EMPTY

    def owner(self, point: int) -> int:
        """Return the colour of the stone on a point, or of the pass-alive area that it is in, or EMPTY."""
        return self._pass_alive[point] or self.cells[point]

    def exits(self, region: set[int]) -> list[int]:
        """Return the points just outside a region that lead to the open board."""
        return sorted(point for point in self.border(region) if self.owner(point) == EMPTY)

    def border(self, points: set[int]) -> set[int]:
        return {other for point in points for other in self.neighbors[point]} - points

    def closed_region(self, target: int, max_empty: int = _MAX_CLOSED_SPACE) -> tuple[set[int], bool]:
        """Return what the target could reach before safe chains stop it, and whether that is all of it.

        It stops early if there is too much to solve.
        """
        region, color = set(self.chain(target)[0]), self.cells[target]
        limit, empty, added = len(region) + MAX_POINTS, 0, self.border(region)
        while added:
            while added := {point for point in added if self._is_passable(point, color)}:
                region |= added
                empty += [self.cells[point] for point in added].count(EMPTY)
                if len(region) > limit or empty > max_empty:
                    return region, False
                added = self.border(added) - region
            weak = self._weak_walls(region, color)
            region |= weak
            # Behind a chain that had a liberty outside lies the outside, so the flood does not go on there.
            added = {point for point in self.border(weak) - region if self._lies_inside(point, region, color)}
        region = self.completed(target, region)
        return region, len(region) <= limit

    def nearby_region(self, target: int, reach: int) -> set[int] | None:
        """Return the points within `reach` steps of a group with gaps in its wall, or None if it is open."""
        region, color = set(self.chain(target)[0]), self.cells[target]
        limit, distance = len(region) + MAX_POINTS, dict.fromkeys(region, 0)
        queue = sorted(region)
        while queue:
            for point in queue:  # it grows as we go
                if len(region) > limit:
                    return None
                for other in self.neighbors[point]:
                    steps = 0 if self.cells[other] == color else distance[point] + 1
                    if steps < distance.get(other, reach + 1) and self._is_passable(other, color):
                        distance[other] = steps
                        region.add(other)
                        queue.append(other)
            queue = sorted(self._enclosed_enemies(region, color))
            region.update(queue)
            distance.update(dict.fromkeys(queue, 1))
        for point in sorted(self.border(region)):
            if point not in region and self._is_passable(point, color):
                region |= self._pocket(point, region, color)
        region = self.completed(target, region | self._weak_walls(region, color))
        return region if len(region) <= limit and len(self.exits(region)) <= _MAX_EXITS else None

    def with_dead_ends(self, target: int, region: set[int]) -> set[int]:
        """Return a region together with those of its exits that lead only to a small closed space."""
        pockets = [self._pocket(point, region, self.cells[target]) for point in self.exits(region)]
        larger = region | self.completed(target, region.union(*pockets))
        return larger if len(larger) <= len(self.chain(target)[0]) + MAX_POINTS else region

    def completed(self, target: int, points: Iterable[int]) -> set[int]:
        """Return the empty `points`, the target's liberties, and each chain with all its liberties there."""
        stones, liberties = self.chain(target)
        empty = {point for point in points if self.cells[point] == EMPTY}.union(liberties)
        region = empty.union(stones)
        for point in self.border(region):
            if self.cells[point] and point not in region and not self.is_pass_alive(point):
                stones, liberties = self.chain(point)
                if empty.issuperset(liberties):
                    region.update(stones)
        return region

    def _is_passable(self, point: int, color: int) -> bool:
        return self.cells[point] != -color and not self.is_pass_alive(point)

    def _lies_inside(self, point: int, region: set[int], color: int) -> bool:
        return self.cells[point] == color and bool(self._pocket(point, region, color))

    def _enemy_chains(self, region: set[int], color: int) -> Iterable[tuple[list[int], set[int]]]:
        """Yield the stones and the outside liberties of each enemy chain round a region that might fall."""
        stones = {self.chain(point)[0][0] for point in self.border(region) if self.cells[point] == -color}
        for stone in sorted(stones):
            if not self.is_pass_alive(stone):
                yield self.chain(stone)[0], set(self.chain(stone)[1]) - region

    def _enclosed_enemies(self, region: set[int], color: int) -> set[int]:
        return {
            stone for stones, outside in self._enemy_chains(region, color) if not outside for stone in stones
        }

    def _weak_walls(self, region: set[int], color: int) -> set[int]:
        """Return the stones and outside liberties of each enemy chain with few of those, or one small eye."""
        weak: set[int] = set()
        for stones, outside in self._enemy_chains(region, color):
            eye = self._pocket(min(outside), region, color) if outside else set()
            if len(outside) < self._safe_liberties:
                weak.update(stones, outside)
            elif outside <= eye and self.border(eye).issubset(stones):
                weak.update(stones, eye)
        return weak

    def _pocket(self, start: int, region: set[int], color: int) -> set[int]:
        """Return the space outside the region that a point is in, or nothing if it is large."""
        pocket, added = set(), {start}
        while added:
            pocket |= added
            if len(pocket) > _MAX_POCKET:
                return set()
            added = {point for point in self.border(pocket) - region if self.cells[point] != -color}
        return pocket


def graph_of(
    surroundings: Surroundings, target: int, region: set[int], ko: int | None, can_escape: bool = True
) -> Graph:
    """Return a region as the solver takes it.

    An attacking stone beside an exit cannot be captured. Nor can a defending one, if it `can_escape`.
    """
    grid, color, outside = (
        grid_for(*surroundings.shape),
        surroundings.cells[target],
        surroundings.border(region),
    )
    stones = [from_actions(p for p in region if surroundings.cells[p] == side) for side in (-color, color)]
    walls, friends, exits = (
        from_actions(point for point in outside if surroundings.owner(point) == side)
        for side in (-color, color, EMPTY)
    )
    anchors = grid.beside(walls | exits), grid.beside(friends | (exits if can_escape else 0))
    chain = from_actions(surroundings.chain(target)[0])
    return Graph(grid, chain, from_actions(region), (stones[0], stones[1]), anchors, ko)
