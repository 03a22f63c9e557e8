"""Proves who wins the fight over a group, whatever happens outside the region that is read.

Each side has to prove its own case, with every doubt turned against it. A stone of its opponent's is safe as
soon as it touches the outside, and its own stones have no liberties there. If it still wins, it wins on the
real board. If it loses, that says nothing, and it tries again in a wider region.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ponnuki._analysis.enclosure import Enclosure, Region
from ponnuki._analysis.position import Position
from ponnuki._analysis.problem import Answer, Graph, Problem
from ponnuki._common.bitboards import from_mask
from ponnuki._common.solver import State

_FIRST_TURN = 1000  # nodes; the two sides search by turns, and each turn is longer than the last
_MOVERS_SHARE = 4  # the mover's turns are so many times as long, since a problem is set for the mover to win


class Proof(NamedTuple):
    """Who wins, and where that was shown. `threats` are the mover's, or if negative the other's."""

    mover_wins: bool
    targets: int
    threats: int
    problem: Problem
    region: Region
    answer: Answer


class Reading:
    """The searches about one group with `player` to move, which share a budget of nodes."""

    def __init__(
        self, position: Position, enclosure: Enclosure, player: int, *, limit: int, budget: int
    ) -> None:
        self.position, self.enclosure, self._limit = position, enclosure, limit | ~position.empty
        self.budget, self.nodes, self.attacks = budget, 0, player != enclosure.color
        self.last_region: Region | None = None
        self._ko_point, self._banned = None, 0
        if player == (board := position.board).player:
            self._ko_point = board.ko_point
            self._banned = position.empty & ~from_mask(board.legal_mask()[:-1])
            self._banned &= ~(0 if self._ko_point is None else 1 << self._ko_point)

    def prove(self, targets: int, threats: int, max_nodes: int | None = None) -> Proof | None:
        """Return who wins the fight over the targets with these ko threats, or None if that is unknown."""
        last_node = self.budget if max_nodes is None else min(self.budget, self.nodes + max_nodes)
        cases = {is_movers: self._cases(targets, is_movers == self.attacks) for is_movers in (True, False)}
        unfinished: dict[bool, tuple[Problem, Region]] = {}
        turn = _FIRST_TURN
        while cases and self.nodes < last_node:
            for is_movers in list(cases):
                turn_ends = min(last_node, self.nodes + (turn if is_movers else turn // _MOVERS_SHARE))
                while self.nodes < turn_ends:
                    case = unfinished.pop(is_movers, None) or next(cases[is_movers], None)
                    if case is None:
                        del cases[is_movers]
                        break
                    answer = self.search(case[0], threats, turn_ends - self.nodes)
                    if answer.attacker_wins is None:
                        unfinished[is_movers] = case
                    elif (answer.attacker_wins == self.attacks) == is_movers:
                        return Proof(is_movers, targets, threats, *case, answer)
            turn += turn // 2
        return None

    def search(self, problem: Problem, threats: int, max_nodes: int, banned: int = 0) -> Answer:
        """Search from the position on the board, with no first move on the `banned` points."""
        start = problem.graph.start(self.attacks, threats if self.attacks else -threats, self._ko_point)
        return self.search_from(problem, start, max_nodes, self._banned | banned)

    def search_from(self, problem: Problem, state: State, max_nodes: int, banned: int = 0) -> Answer:
        nodes_before = problem.solver.nodes
        answer = problem.solve(state, min(max_nodes, self.budget - self.nodes), banned)
        self.nodes += problem.solver.nodes - nodes_before
        return answer

    def _cases(self, targets: int, is_attackers: bool) -> Iterator[tuple[Problem, Region]]:
        """Yield the problems that one side must win one of, from the narrowest region to the widest."""
        position, color = self.position, self.enclosure.color
        friends = position.stones[color] & position.pass_alive[color]
        for region in self.enclosure.regions(targets, self._limit):
            self.last_region = region
            if is_attackers:
                safe = {-color: region.walls | (position.empty & ~self._limit), color: ~region.walls}
            else:
                safe = {-color: ~friends, color: friends}
            points = self._without_lost_stones(region.points, -color if is_attackers else color, safe)
            if targets & ~points:
                continue
            graph = Graph(position, targets, points, safe, inside=self.enclosure.inside)
            if is_attackers:
                graph.anchors[0] |= graph.numbered(region.linked)
                for crawl in region.crawls:
                    # The way out is then by the cover, which the attacker must take in answer to the gap.
                    graph.anchors[1] &= ~graph.numbered(crawl.head)
                    graph.join(crawl.gap, crawl.cover)
            yield Problem(graph), region

    def _without_lost_stones(self, points: int, color: int, safe: dict[int, int]) -> int:
        """Take out of a region the stones of a colour that have liberties only outside it."""
        position, grid = self.position, self.position.grid
        stones, support = position.stones[color] & points, (position.empty & points) | (safe[color] & ~points)
        return (points & ~stones) | grid.flood(grid.beside(support), stones)
