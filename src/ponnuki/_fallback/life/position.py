"""A life-and-death problem on a small graph, as in _core/life/position.pxd, which explains it."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import NamedTuple

from ponnuki._common.bitboards import lowest
from ponnuki._common.solver import NO_POINT, LifeGraph, State

_MAX_SPACE_FOR_FALSE_EYES = 7


class Move(NamedTuple):
    point: int  # as a set of points, which is empty for a pass
    after: State
    shut_out: int = 0  # the points that were then given to the attacker, being cut off from the fight


def pass_move(position: State) -> Move:
    return Move(0, position._replace(ko=NO_POINT, is_attackers_turn=not position.is_attackers_turn))


def each_point(points: int) -> Iterator[int]:
    while points:
        yield (point := lowest(points))
        points ^= point


class Problem:
    """A stone on one of its side's anchors cannot be captured: it touches a safe chain or the open board."""

    def __init__(self, graph: LifeGraph) -> None:
        self._neighbors, self.points = graph.neighbors, (1 << len(graph.neighbors)) - 1
        self.attacker_anchors, self.defender_anchors = graph.anchors
        self._inside, self.key_stones = graph.inside, graph.key_stones
        self.beside = functools.lru_cache(maxsize=2**16)(self._find_beside)

    def _find_beside(self, points: int) -> int:
        found = 0
        for point in each_point(points):
            found |= self._neighbors[point.bit_length() - 1]
        return found

    def flood(self, start: int, within: int) -> int:
        reached, added = 0, start & within
        while added:
            reached |= added
            added = self.beside(added) & within & ~reached
        return reached

    def components(self, starts: int, within: int) -> Iterator[int]:
        starts &= within
        while starts:
            yield (component := self.flood(lowest(starts), within))
            starts &= ~component

    def empty(self, position: State) -> int:
        return self.points & ~(position.attackers | position.defenders)

    def _sides(self, position: State) -> list[tuple[int, int]]:
        """Return the stones and the anchors of the mover, and then of its opponent."""
        sides = [(position.attackers, self.attacker_anchors), (position.defenders, self.defender_anchors)]
        return sides if position.is_attackers_turn else sides[::-1]

    def enemies_in_atari(self, position: State) -> int:
        (enemies, anchors), empty = self._sides(position)[1], self.empty(position)
        mortal = [chain for chain in self.components(enemies, enemies) if not chain & anchors]
        return sum(chain for chain in mortal if (self.beside(chain) & empty).bit_count() == 1)

    def likely_moves(self, position: State, in_atari: int) -> int:
        liberties = self.beside(self.flood(position.targets, position.defenders)) & self.empty(position)
        return self._inside | liberties | self.beside(liberties | in_atari)

    def try_move(self, position: State, point: int, in_atari: int) -> Move | None:
        """Return the move on an empty point, or None if it is illegal."""
        attacks, ((own, anchors), (enemies, _)) = position.is_attackers_turn, self._sides(position)
        chain, captured = self.flood(point, own | point), self.flood(self.beside(point), in_atari)
        has_other_liberty = (chain & anchors) or (self.beside(chain) & self.empty(position) & ~point)
        threat = (1 if attacks else -1) if point.bit_length() - 1 == position.ko else 0
        if not (captured or has_other_liberty) or (threat and position.threats * threat <= 0):
            return None
        is_ko = captured.bit_count() == 1 and chain == point and not has_other_liberty
        mover, other, targets = own | point, enemies & ~captured, position.targets & ~captured
        attackers, defenders, shut_out = (mover, other, 0) if attacks else (other, mover, 0)
        if attacks and targets:
            unsafe = self.points & ~self.flood(anchors, attackers)
            shut_out = self.points & ~self.flood(targets | self.key_stones, unsafe) & ~attackers
        ko, threats = captured.bit_length() - 1 if is_ko else NO_POINT, position.threats - threat
        after = State(attackers | shut_out, defenders & ~shut_out, targets, ko, not attacks, threats)
        return Move(point, after, shut_out)

    def living_group(self, position: State) -> int:
        """Return a target that is joined to an anchor, or a pass-alive one with its eyes; or else 0."""
        anchored = self.flood(self.defender_anchors, position.defenders)
        if anchored & position.targets:
            return self.flood(position.targets, anchored)
        others, empty = self.points & ~position.defenders, self.empty(position)
        outside = self.attacker_anchors | (empty & ~self.beside(position.defenders))
        eyes = [region for region in self.components(others, others) if not region & outside]
        alive = list(self.components(position.defenders, position.defenders))

        def stands(chain: int) -> bool:
            around = self.beside(chain)
            vital = [eye for eye in eyes if eye & around and not eye & empty & ~around]
            return bool(chain & anchored) or len(vital) >= 2

        while fallen := sum(chain for chain in alive if not stands(chain)):
            alive = [chain for chain in alive if not chain & fallen]
            eyes = [eye for eye in eyes if not eye & self.beside(fallen)]
        return self.flood(sum(alive) & position.targets, sum(alive) | sum(eyes))

    def eye_space(self, position: State, stones: int) -> int:
        """Return the points that might become an eye of these stones', a liberty in a seki, or a way out."""
        safe = self.flood(self.attacker_anchors, position.attackers)
        fillable = (self.attacker_anchors | self.beside(safe)) & ~self.defender_anchors
        reach = self.flood(stones, self.points & ~safe)
        space = reach & ~stones & ~fillable
        if space & self.defender_anchors or space.bit_count() > _MAX_SPACE_FOR_FALSE_EYES:
            return space
        unseen = space & self.beside(fillable & reach)
        while unseen:
            point = lowest(unseen)
            unseen, rest = unseen & ~point, reach & ~point
            if self.beside(point) & rest & ~self.flood(~fillable, rest):  # a false eye
                space, fillable = space & ~point, fillable | point
                unseen |= space & self.beside(point)
        return space

    def is_one_eye_at_most(self, position: State, space: int) -> bool:
        """Tell whether an `eye_space` is one point, two side by side, or a nakade with its middle taken."""
        if space & self.defender_anchors:
            return False
        if space.bit_count() <= 1:
            return True
        middles = space
        if space.bit_count() > 2:
            middles = 0 if space & position.defenders or space.bit_count() > 5 else space & position.attackers
        walls = list(self.components(self.beside(space) & ~space, position.defenders))
        return len(walls) <= 1 and any(
            not space & ~point & ~self.beside(point) for point in each_point(middles)
        )

    def odds_of_capture(self, position: State, stones: int, space: int) -> int:
        """Guess the attacker's chances. Two more doubles the odds."""
        liberties, others = self.beside(stones) & self.empty(position), self.points & ~position.defenders
        odds = 10 if position.is_attackers_turn else 4
        odds -= 2 * min(6, (liberties & space).bit_count())
        odds -= min(8, (space & self.beside(liberties) & ~position.attackers).bit_count())
        odds -= (space & others & ~self.beside(others)).bit_count()
        odds -= 2 if space & self.defender_anchors else 0
        return odds - (4 if liberties & self.defender_anchors else 0)

    def with_liberties(self, position: State, zone: int, filled: int = 0) -> int:
        """Return a zone with the whole of each chain in it, and a liberty for each, as in zones.pxd."""
        empty = self.empty(position) & ~filled
        sides = (position.defenders, self.defender_anchors), (position.attackers, self.attacker_anchors)
        for stones, anchors in sides:
            for chain in self.components(zone, stones):
                liberties = self.beside(chain) & empty
                zone |= chain if chain & anchors or liberties & zone else chain | lowest(liberties)
        return zone

    def zone_before(self, position: State, move: Move, zone: int) -> int:
        """Return what a move adds to the zone of the position after it."""
        if not move.point:
            return zone
        zone &= ~move.shut_out
        if captured := self.empty(move.after) & ~self.empty(position):
            zone |= captured | self.beside(captured | move.point)
        after = move.after._replace(attackers=move.after.attackers & ~move.shut_out)
        return self.with_liberties(after, zone | move.point)

    def with_suicides(self, position: State, zone: int, illegal: int) -> int:
        """Return a zone with the stones and the liberties that keep these moves of the mover's illegal."""
        own = self._sides(position)[0][0]
        for point in each_point(illegal):
            zone = self.with_liberties(position, zone | self.beside(self.flood(point, own | point)), point)
        return zone
