"""Puts a question about a group to the backend's solver."""

import operator
from typing import NamedTuple

from ponnuki._analysis.position import Position
from ponnuki._backend import core
from ponnuki._common.bitboards import actions_in, lowest
from ponnuki._common.chains import neighbor_table
from ponnuki._common.solver import NO_POINT, State

MAX_POINTS = 64


def graph_size(position: Position, targets: int, region: int) -> int:
    """Return how many points the solver needs for a region. A lone target chain takes only one."""
    is_one_chain = len(position.chains(targets)) == 1
    return (region & ~targets).bit_count() + (1 if is_one_chain else targets.bit_count())


class Graph:
    """A region as the solver takes it, with its points numbered from 0. Its sets of points use those numbers.

    The attacker wins by capturing all the `targets`, and loses if any of its `key_stones` is captured. A
    stone cannot be captured if it touches one of its colour's `safe` points outside the region. Moves are
    tried first on the points of `inside`.
    """

    def __init__(
        self,
        position: Position,
        targets: int,
        region: int,
        safe: dict[int, int],
        *,
        inside: int = -1,
        key_stones: int = 0,
    ) -> None:
        grid, color = position.grid, position.color_of(targets)
        first = grid.flood(lowest(targets), targets)
        self._merged = first if first == targets else lowest(targets)  # the points that are all point 0
        self.points = [lowest(targets).bit_length() - 1, *actions_in(region & ~self._merged)]
        self._pick_digits = operator.itemgetter(*[-1 - point for point in reversed(self.points)])
        self.pass_action, self._all = grid.area, grid.all

        self.neighbors, table = [self.numbered(grid.border(self._merged))], neighbor_table(*grid.shape)
        bits = {point: 1 << number for number, point in enumerate(self.points) if number}
        for point, bit in bits.items():
            around = 1 if bit & self.neighbors[0] else 0
            for other in table[point]:
                around |= bits.get(other, 0)
            self.neighbors.append(around)
        outside = grid.border(region)
        self.anchors = [self.numbered(grid.beside(outside & safe[side])) for side in (-color, color)]
        self.stones = [self.numbered(position.stones[side]) for side in (-color, color)]
        self.targets, self.inside, self.key_stones = map(self.numbered, (targets, inside, key_stones))

    def numbered(self, points: int) -> int:
        digits = f"{points & self._all:0{self.pass_action}b}"
        return int("".join(self._pick_digits(digits)), 2) | bool(points & self._merged)

    def join(self, one: int, other: int) -> None:
        """Make two points of the board neighbours."""
        bits = self.numbered(one), self.numbered(other)
        for bit, neighbor in (bits, bits[::-1]):
            self.neighbors[bit.bit_length() - 1] |= neighbor

    def on_board(self, numbers: int) -> int:
        """Undo `numbered`."""
        points = sum(1 << self.points[number] for number in actions_in(numbers))
        return points | self._merged if numbers & 1 else points

    def start(self, attacker_starts: bool, threats: int = 0, ko: int | None = None) -> State:
        ko_number = self.points.index(ko) if ko in self.points else NO_POINT
        return State(self.stones[0], self.stones[1], self.targets, ko_number, attacker_starts, threats)


class Answer(NamedTuple):
    attacker_wins: bool | None  # None if the budget ran out
    action: int | None  # the best move, or None if nothing is left to play for
    after: State


class Problem:
    """One question about a group: can it be captured or, with `needs_two_eyes`, kept from making two eyes?

    All its searches share one table, so each goes on where an earlier one stopped.
    """

    def __init__(self, graph: Graph, *, needs_two_eyes: bool = False) -> None:
        self.graph, self.solver = graph, core.Solver(graph, needs_two_eyes)

    def solve(self, state: State, max_nodes: int, banned: int = 0) -> Answer:
        """Search a position. `banned` are points of the board on which the first move may not be played."""
        banned_points = banned and self.graph.numbered(banned)
        attacker_wins, move, after = self.solver.solve(state, max_nodes, banned_points)
        if move is not None:
            move = self.graph.pass_action if move == NO_POINT else self.graph.points[move]
        return Answer(attacker_wins, move, State(*after))

    def attacker_wins(self, max_nodes: int, *, attacker_starts: bool, threats: int = 0) -> bool | None:
        return self.solver.solve(self.graph.start(attacker_starts, threats), max_nodes, 0)[0]
