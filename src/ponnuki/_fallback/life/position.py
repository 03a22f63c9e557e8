"""A life-and-death problem on a small graph, where a set of points is an integer and bit 0 is the target."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import NamedTuple

NO_POINT = -1  # a pass, or no ko
TARGET = 1


class Position(NamedTuple):
    attackers: int
    defenders: int
    ko: int  # the point where the player to move may not take back without a threat
    is_attackers_turn: bool
    threats: int  # the ko threats left: the attacker's if positive, and the defender's if negative


def each_point(points: int) -> Iterator[int]:
    while points:
        yield (lowest := points & -points)
        points ^= lowest


class Problem:
    """A stone on one of its side's anchors cannot be captured: it touches a safe chain or the open board."""

    def __init__(self, neighbors: list[int], anchors: tuple[int, int], needs_two_eyes: bool) -> None:
        self._neighbors, self._points = neighbors, (1 << len(neighbors)) - 1
        self._attacker_anchors, self._defender_anchors = anchors
        self.needs_two_eyes = needs_two_eyes  # if so, a seki or an endless cycle counts as a capture
        self._beside = functools.lru_cache(maxsize=2**16)(self._find_beside)

    def _find_beside(self, points: int) -> int:
        found = 0
        for point in each_point(points):
            found |= self._neighbors[point.bit_length() - 1]
        return found

    def _flood(self, start: int, within: int) -> int:
        reached, added = 0, start & within
        while added:
            reached |= added
            added = self._beside(added) & within & ~reached
        return reached

    def _components(self, points: int) -> Iterator[int]:
        while points:
            yield (component := self._flood(points & -points, points))
            points ^= component

    def moves(self, position: Position) -> Iterator[tuple[int, Position]]:
        """Yield each legal move and the position after it.

        The side that wins if nothing happens may always pass. The other passes only to wait out a ko.
        """
        attacks = position.is_attackers_turn
        sides = [(position.attackers, self._attacker_anchors), (position.defenders, self._defender_anchors)]
        (own, own_anchors), (enemies, enemy_anchors) = sides if attacks else sides[::-1]
        empty, threat = self._points & ~(own | enemies), 1 if attacks else -1
        mortal = [chain for chain in self._components(enemies) if not chain & enemy_anchors]
        for point in each_point(empty):
            index, chain = point.bit_length() - 1, self._flood(point, own | point)
            captured = sum(enemy for enemy in mortal if self._beside(enemy) & empty == point)
            has_other_liberty = (chain & own_anchors) or (self._beside(chain) & empty & ~point)
            if not (captured or has_other_liberty) or (
                index == position.ko and position.threats * threat <= 0
            ):
                continue
            is_ko = captured.bit_count() == 1 and chain == point and not has_other_liberty
            mover, other = own | point, enemies & ~captured
            yield (
                index,
                Position(
                    attackers=mover if attacks else other,
                    defenders=other if attacks else mover,
                    ko=captured.bit_length() - 1 if is_ko else NO_POINT,
                    is_attackers_turn=not attacks,
                    threats=position.threats - threat if index == position.ko else position.threats,
                ),
            )
        if attacks == self.needs_two_eyes or position.ko != NO_POINT:
            yield NO_POINT, position._replace(ko=NO_POINT, is_attackers_turn=not attacks)

    def is_target_safe(self, position: Position) -> bool:
        """Tell whether the target is joined to an anchor, or is pass-alive by Benson's algorithm."""
        others = self._points & ~position.defenders
        empty = others & ~position.attackers
        eyes = [region for region in self._components(others) if not region & self._attacker_anchors]
        alive = list(self._components(position.defenders))

        def stands(chain: int) -> bool:
            around = self._beside(chain)
            vital = [eye for eye in eyes if eye & around and not eye & empty & ~around]
            return bool(chain & self._defender_anchors) or len(vital) >= 2

        while fallen := sum(chain for chain in alive if not stands(chain)):
            alive = [chain for chain in alive if not chain & fallen]
            eyes = [eye for eye in eyes if not eye & self._beside(fallen)]
        return bool(sum(alive) & TARGET)

    def eye_space(self, position: Position) -> int:
        """Return the points that might become an eye of the target's, a liberty in a seki, or a way out.

        The attacker can fill any other point with a safe stone, sooner or later.
        """
        safe = self._flood(self._attacker_anchors, position.attackers)
        reach = self._flood(TARGET, self._points & ~safe) & ~self._flood(TARGET, position.defenders)
        fillable = self._attacker_anchors | self._beside(safe)
        return reach & (~fillable | self._defender_anchors)

    def is_one_eye_at_most(self, space: int) -> bool:
        """Tell whether an `eye_space` has no way out, and is at most two points side by side."""
        is_small = space.bit_count() <= 2 and len(list(self._components(space))) <= 1
        return is_small and not space & self._defender_anchors
