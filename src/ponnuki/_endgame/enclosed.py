"""Asks the solver about the small enclosed groups of a finished game.

The game is over, so neither side has ko threats. That makes bent four in the corner dead.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ponnuki._backend import core
from ponnuki._endgame.count import areas_with, owners_of
from ponnuki._life.enclosure import Graph, Surroundings
from ponnuki._life.solution import Problem
from ponnuki._support.constants import EMPTY

if TYPE_CHECKING:
    from ponnuki._support.types import Stones

_MAX_EMPTY = 12  # points in a region that is read
_MAX_EMPTY_TO_SECURE = 8  # in a group that may need an extra move
_MAX_NODES = 4_000  # for one question
_MAX_GROUPS = 40  # on one board
_MIN_STONES = 4  # in a chain that gets an extra move; a smaller one can be a sacrifice


def pass_alive(board: core.BoardCore) -> Stones:
    marks = np.empty(board.shape, np.int8)
    core.pass_alive(board, marks)
    return marks


class _Group(NamedTuple):
    stones: list[int]  # of all the owner's chains in the region
    target: int  # a stone of the largest of them
    region: set[int]


class EnclosedGroups:
    """The groups of one position. `owners` has each point that reading has settled so far."""

    def __init__(self, position: core.BoardCore) -> None:
        self._position, self._safe = position, pass_alive(position)
        self._surroundings = Surroundings(position, self._safe.ravel().tolist())
        self.owners: dict[int, int] = {}

    def read(self, dead: list[int], suspects: list[int]) -> None:
        """Settle what can be settled, starting from a guess at the `dead`.

        It reads the groups that have little territory by that guess, and those with a stone in `suspects`.
        """
        cells, dead_stones, done = self._surroundings.cells, set(dead), set[int]()
        for group in self._groups(self._short_of_territory(dead, _MAX_EMPTY) + suspects, _MAX_EMPTY):
            if group.target in done:  # it lies inside a larger group, whose reading took it into account
                continue
            done |= group.region
            color, graph = cells[group.target], Graph(self._surroundings, group.target, group.region)
            capture = Problem(graph, _MAX_NODES)
            if capture.attacker_wins(attacker_starts=True) is False:
                owners = self._owners_in_living_group(group, graph)
            elif self._has_living_walls(group, dead_stones) and capture.attacker_wins(attacker_starts=False):
                owners = dict.fromkeys(group.region, -color)
            else:
                continue
            self.owners |= owners
            dead_stones.difference_update(owners)
            dead_stones.update(point for point, owner in owners.items() if cells[point] == -owner)

    def needed_moves(self, dead: list[int]) -> Iterator[tuple[int, int]]:
        """Yield the move and the player for each living group that makes two eyes only by moving first."""
        surroundings, dead_stones = self._surroundings, set(dead)
        for group in self._groups(self._short_of_territory(dead, _MAX_EMPTY_TO_SECURE), _MAX_EMPTY_TO_SECURE):
            is_closed = all(surroundings.cells[point] for point in surroundings.border(group.region))
            is_large = len(surroundings.chain(group.target)[0]) >= _MIN_STONES
            if is_closed and is_large and self._has_living_walls(group, dead_stones):
                eyes = Problem(
                    Graph(surroundings, group.target, group.region), _MAX_NODES, needs_two_eyes=True
                )
                if (
                    eyes.attacker_wins(attacker_starts=True)
                    and eyes.attacker_wins(attacker_starts=False) is False
                ):
                    move = next(eyes.line(attacker_starts=False))
                    if move != self._position.pass_action:
                        yield move, surroundings.cells[group.target]

    def _owners_in_living_group(self, group: _Group, graph: Graph) -> dict[int, int]:
        """Return the owners of a living group's stones, and of the enemy stones inside it.

        Those are dead if the group can make two eyes, and in seki if it cannot.
        """
        surroundings, eyes = self._surroundings, Problem(graph, _MAX_NODES, needs_two_eyes=True)
        cells, color = surroundings.cells, surroundings.cells[group.target]
        owners = dict.fromkeys(surroundings.chain(group.target)[0], color)
        eye_points, beside_own = self._eye_points(group), surroundings.border(set(group.stones))
        inside = [point for point in eye_points if cells[point] == -color]
        # Stones with room of their own may live, whatever this group does.
        has_room = any(cells[point] == EMPTY for point in eye_points - beside_own)
        if inside and not has_room and eyes.attacker_wins(attacker_starts=True) is False:
            owners |= dict.fromkeys(inside, color)
        elif inside and eyes.attacker_wins(attacker_starts=False):
            owners |= {stone: -color for stone in inside if len(surroundings.chain(stone)[1]) > 1}
        return owners

    def _eye_points(self, group: _Group) -> set[int]:
        """Return the points of the region that the group's own stones cut off from the outside."""
        surroundings = self._surroundings
        points = group.region.difference(group.stones)
        outside = surroundings.border(group.region)
        while outside := surroundings.border(outside) & points:
            points -= outside
        return points

    def _has_living_walls(self, group: _Group, dead: set[int]) -> bool:
        return dead.isdisjoint(self._surroundings.border(group.region))

    def _short_of_territory(self, dead: list[int], max_empty: int) -> list[int]:
        """Return the living stones of each area that has few empty points, and is not pass-alive."""
        stones, owners = self._position.stones, owners_of(self._position, dead, [], by_territory=False)[0]
        is_candidate = ((stones != EMPTY) & (stones == owners) & (self._safe == EMPTY)).ravel()
        found = []
        for area in areas_with(owners, np.flatnonzero(is_candidate).tolist()):
            if len(area) - np.count_nonzero(stones.take(area)) <= max_empty:
                found += [point for point in area if is_candidate[point]]
        return found

    def _groups(self, stones: list[int], max_empty: int) -> list[_Group]:
        """Return the enclosed groups that these stones are in, with the largest first."""
        surroundings, groups, seen = self._surroundings, [], set[int]()
        for stone in stones:
            if stone in seen or self._safe.flat[stone]:
                continue
            reached, is_closed = surroundings.closed_region(stone, max_empty)
            own = sorted(point for point in reached if surroundings.cells[point] == surroundings.cells[stone])
            seen.update(own)
            if is_closed:
                target = max(own, key=lambda point: len(surroundings.chain(point)[0]))
                groups.append(_Group(own, target, reached))
        return sorted(groups, key=lambda group: -len(group.stones))[:_MAX_GROUPS]
