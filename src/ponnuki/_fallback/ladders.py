"""Ladder reading. docs/life.md gives rules D1-D3 and A1-A4."""

import contextlib
from collections.abc import Generator, Iterator

from ponnuki._common.chains import Neighbors
from ponnuki._fallback import flood
from ponnuki._fallback.board import BoardCore
from ponnuki._fallback.game import ko_point
from ponnuki._support.constants import EMPTY
from ponnuki._support.types import Mask

# One turn of the reading. It yields each turn that follows, and is sent whether the target was caught.
Turn = Generator["Turn", bool, bool]


def find_ladders(board: BoardCore, budget: int, caught: Mask) -> None:
    """Set `caught` at each stone that a ladder captures. `budget` limits the moves of each search."""
    game = board._snapshot()
    caught.put(laddered(game.cells, game.neighbors, game.state.ko, budget)[0], True)


def laddered(
    cells: list[int], neighbors: Neighbors, ko: int | None, budget: int, victim: int = EMPTY
) -> tuple[list[int], list[int]]:
    """Return the stones of the chains that are caught, and the attacks that work on those of `victim`."""
    caught: list[int] = []
    attacks: list[int] = []
    trial = cells.copy()
    for stones, liberties in flood.all_chains(cells, neighbors):
        reader, is_caught = _LadderReader(trial, neighbors, stones[0], budget), False
        if len(liberties) == 1:
            is_caught = reader.search()
        elif len(liberties) == 2:
            working = filter(reader.attack, set(reader.worth_filling(liberties)) - {ko})
            found = list(working) if cells[stones[0]] == victim else []
            is_caught = bool(found) or next(working, None) is not None
            attacks += found
        if is_caught:
            caught += stones
    return caught, attacks


class _LadderReader:
    def __init__(self, cells: list[int], neighbors: Neighbors, target: int, budget: int) -> None:
        self.cells, self.neighbors, self.target, self.budget = cells, neighbors, target, budget
        self.defender = cells[target]

    def worth_filling(self, liberties: list[int]) -> list[int]:
        """Leave out one of two liberties if filling it leaves three empty points beside the other."""
        return [
            filled
            for filled, other in (liberties, liberties[::-1])
            if sum(self.cells[point] == EMPTY and point != filled for point in self.neighbors[other]) < 3
        ]

    def attack(self, point: int) -> bool:
        if self._is_suicide(point, -self.defender):
            return False
        with self._trying(point, -self.defender):
            return self.search()

    def search(self) -> bool:
        """Read from the defender's turn, with a stack of generators in place of recursion."""
        line, played = [self._turn(self.defender, None, 0)], 0
        answer: bool | None = None
        while line and played < self.budget:
            try:
                line.append(next(line[-1]) if answer is None else line[-1].send(answer))
                played, answer = played + 1, None
            except StopIteration as finished:
                line.pop()
                answer = finished.value
        for turn in reversed(line):
            turn.close()
        return bool(answer)

    def _turn(self, player: int, ko: int | None, depth: int) -> Turn:
        if depth >= 3 * len(self.cells) // 2:
            return True
        stones, moves = flood.chain_at(self.cells, self.neighbors, self.target)
        attacks = player != self.defender
        if not attacks:
            if len(moves) > 1 or ko is not None:
                return False
            moves = sorted(set(self._counterattacks(stones)).difference(moves)) + moves
        elif len(moves) != 2:
            return len(moves) < 2
        elif all(map(self._is_ko_mouth, moves)) and not self._counterattacks(stones):
            return True
        else:
            moves = self.worth_filling(moves)
        for point in moves:
            if point != ko and not self._is_suicide(point, player):
                with self._trying(point, player) as new_ko:
                    if (yield self._turn(-player, new_ko, depth + 1)) == attacks:
                        return attacks
        return not attacks

    def _counterattacks(self, stones: list[int]) -> list[int]:
        """Return the last liberty of each attacking chain in atari that touches these stones."""
        moves = []
        unread = {other for stone in stones for other in self.neighbors[stone]}
        while unread:
            if self.cells[start := unread.pop()] == -self.defender:
                chain, liberties = flood.chain_at(self.cells, self.neighbors, start)
                unread.difference_update(chain)
                if len(liberties) == 1:
                    moves += liberties
        return moves

    def _is_ko_mouth(self, point: int) -> bool:
        """Tell whether the attacker makes a ko here, and the defender gains nothing by connecting."""
        with self._trying(point, -self.defender) as ko:
            if ko is None:
                return False
        with self._trying(point, self.defender):
            return len(flood.chain_at(self.cells, self.neighbors, point)[1]) <= 2

    def _is_suicide(self, point: int, player: int) -> bool:
        return flood.removals(self.cells, self.neighbors, point, player)[1]

    @contextlib.contextmanager
    def _trying(self, point: int, player: int) -> Iterator[int | None]:
        """Play a stone for the length of a block, and yield the point that it makes a ko."""
        cells = self.cells
        taken = flood.captures(cells, self.neighbors, point, player)
        ko = ko_point(cells, self.neighbors, point, player, taken)
        cells[point] = player
        for stone in taken:
            cells[stone] = EMPTY
        try:
            yield ko
        finally:
            cells[point] = EMPTY
            for stone in taken:
                cells[stone] = -player
