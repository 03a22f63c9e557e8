"""Puts a question about a group to the backend's solver."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING

from ponnuki._backend import core
from ponnuki._position.bitboards import Grid, actions_in, lowest
from ponnuki._position.neighbors import neighbor_table

if TYPE_CHECKING:
    from collections.abc import Iterator

MAX_POINTS = 63  # besides the target, which is one more point of the graph
NO_POINT = -1  # of the graph: a pass, or no ko


class Graph:
    """A region as the solver takes it: its points are numbered, and the whole `target` chain is point 0.

    `stones` and `anchors` each have the attacker's points and then the defender's. A stone on one of its
    side's anchors cannot be captured. The attacker loses if any of its `key_stones` is captured.
    """

    def __init__(
        self,
        grid: Grid,
        target: int,
        region: int,
        stones: tuple[int, int],
        anchors: tuple[int, int],
        ko: int | None = None,
        key_stones: int = 0,
    ) -> None:
        others, table = region & ~target, neighbor_table(*grid.shape)
        self.points, self.pass_action = [lowest(target).bit_length() - 1, *actions_in(others)], grid.area
        bits = {point: 1 << number for number, point in enumerate(self.points) if number}

        pick_digits = operator.itemgetter(*[-1 - point for point in reversed(self.points)])

        def renumbered(points: int) -> int:
            return int("".join(pick_digits(f"{points:0{grid.area}b}")), 2) | bool(points & target)

        self.neighbors = [renumbered(grid.border(target))]
        for point, bit in bits.items():
            around = 1 if bit & self.neighbors[0] else 0
            for other in table[point]:
                around |= bits.get(other, 0)
            self.neighbors.append(around)
        self.stones = renumbered(stones[0]), renumbered(stones[1])
        self.anchors = renumbered(anchors[0]), renumbered(anchors[1])
        self.key_stones = renumbered(key_stones)
        self.ko = self.points.index(ko) if ko in bits else NO_POINT


class Problem:
    """One question about a group: can it be captured or, with `needs_two_eyes`, kept from making two eyes?

    `threats` are the attacker's ko threats if positive, and the defender's if negative. All calls share one
    table and one budget.
    """

    def __init__(self, graph: Graph, max_nodes: int, *, needs_two_eyes: bool = False) -> None:
        self._graph = graph
        self.solver = core.Solver(graph.neighbors, graph.anchors, graph.key_stones, needs_two_eyes, max_nodes)

    def attacker_wins(self, attacker_starts: bool, threats: int = 0) -> bool | None:
        """Tell whether the attacker wins, or return None if the budget runs out."""
        return self.solver.solve(self._start(attacker_starts, threats))[0]

    def line(self, attacker_starts: bool, threats: int = 0) -> Iterator[int]:
        """Yield the actions of best play."""
        position, seen = self._start(attacker_starts, threats), set()
        while position not in seen:
            seen.add(position)
            _, move, position = self.solver.solve(position)
            if move is None:
                return
            yield self._graph.pass_action if move == NO_POINT else self._graph.points[move]

    def _start(self, attacker_starts: bool, threats: int) -> tuple[int, int, int, bool, int]:
        return *self._graph.stones, self._graph.ko, attacker_starts, threats
