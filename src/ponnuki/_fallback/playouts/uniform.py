"""Random playouts. The empty points are kept in the compiled core's order, so a seed gives the same games."""

from ponnuki._fallback.rules import flood
from ponnuki._fallback.rules.game import Game, is_eye, ko_point
from ponnuki._support.constants import EMPTY
from ponnuki._support.seeds import WORD


class Playout:
    def __init__(self, game: Game, random: int) -> None:
        self.shape, self.neighbors, self.cells = game.shape, game.neighbors, game.cells.copy()
        self.player, self.ko = game.state.player, game.state.ko
        self.last: int | None = None
        self.empty = [point for point, cell in enumerate(self.cells) if cell == EMPTY]
        self.random = random

    def run(self) -> int:
        """Play to the end, and return the number of moves."""
        moves = passes = 0
        while passes < 2 and moves < 3 * len(self.cells):
            passes = 0 if self.move() is not None else passes + 1
            moves += 1
        return moves

    def move(self) -> int | None:
        """Make one move, and return its point, or None for a pass."""
        point, self.ko = self._choose(), None
        self.last = point
        if point is not None:
            taken = flood.captures(self.cells, self.neighbors, point, self.player)
            self.ko = ko_point(self.cells, self.neighbors, point, self.player, taken)
            self.cells[point] = self.player
            for stone in taken:
                self.cells[stone] = EMPTY
            self.empty += taken
        self.player = -self.player
        return point

    def _choose(self) -> int | None:
        empty = self.empty
        for untried in range(len(empty), 0, -1):
            index = self._draw(untried)
            point = empty[index]
            if self._is_playable(point):
                self._take(index)
                return point
            empty[index], empty[untried - 1] = empty[untried - 1], point
        return None

    def _take(self, index: int) -> None:
        self.empty[index] = self.empty[-1]
        self.empty.pop()

    def _is_playable(self, point: int) -> bool:
        return any(self.cells[neighbor] == EMPTY for neighbor in self.neighbors[point]) or not (
            point == self.ko
            or is_eye(self.cells, self.shape, point, self.player)
            or flood.removals(self.cells, self.neighbors, point, self.player)[1]
        )

    def _draw(self, bound: int) -> int:
        """Return a number below `bound`, exactly uniform, by Lemire's method."""
        while True:
            self.random = ((self.random * 6364136223846793005) + 1442695040888963407) & WORD
            number, remainder = divmod((self.random >> 32) * bound, 2**32)
            if remainder >= 2**32 % bound:
                return number
