"""Random games from a position to the end, uniform or tactical.

They keep the empty points in the compiled core's order, and draw the same numbers for the same choices, so a
seed gives the same games.
"""

import functools
from collections.abc import Iterable

from ponnuki._common import events, patterns
from ponnuki._common.chains import spread
from ponnuki._fallback import flood
from ponnuki._fallback.board import BoardCore
from ponnuki._fallback.game import Game, is_eye, ko_point
from ponnuki._support.constants import EMPTY
from ponnuki._support.seeds import WORD, mix
from ponnuki._support.types import Array, Shape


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


_LARGEST_KILLING_SHAPE = 6
_MAX_CHOICES = 32
_OFF_THE_BOARD = 3  # in a pattern


@functools.lru_cache(maxsize=8)
def _rings(shape: Shape) -> list[list[int | None]]:
    """Return the eight points round each point, in reading order, with None for those off the board."""
    rows, cols = shape
    steps = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]
    return [
        [
            (row + down) * cols + col + right if 0 <= row + down < rows and 0 <= col + right < cols else None
            for down, right in steps
        ]
        for row in range(rows)
        for col in range(cols)
    ]


class TacticalPlayout(Playout):
    def __init__(self, game: Game, random: int) -> None:
        super().__init__(game, random)
        self.patterns, self.rings = patterns.table().data, _rings(game.shape)
        entry = game.last_move_entry()
        last = game.area if entry is None else events.unpack(entry.event)[2]
        self.last = last if last < game.area and self.cells[last] == -self.player else None

    def _choose(self) -> int | None:
        if self.last is not None:
            for find in (self._answers_to_ataris, self._vital_points, self._pattern_moves):
                if choices := sorted(set(find(self.last)))[:_MAX_CHOICES]:
                    point = choices[self._draw(len(choices))]
                    self._take(self.empty.index(point))
                    return point
        return super()._choose()

    def _is_playable(self, point: int) -> bool:
        cells, player = self.cells, self.player
        around = [cells[other] for other in self.neighbors[point]]
        if point == self.ko or (EMPTY not in around and is_eye(cells, self.shape, point, player)):
            return False
        liberties = self._liberties_after(point)
        if liberties == 1 and player in around:
            return self._vital_point(self._piece(point, player)) is not None
        return liberties > 0

    def _is_safe(self, point: int) -> bool:
        return point != self.ko and self._liberties_after(point) >= 2

    def _liberties_after(self, point: int) -> int:
        """Return 0 for a suicide, 1 for a self-atari that captures nothing, and 2 for anything better."""
        count = len(self._liberties(point, self.player, 2))
        enemies = (other for other in self.neighbors[point] if self.cells[other] == -self.player)
        return 2 if count >= 2 or any(self._last_liberty(enemy) is not None for enemy in enemies) else count

    def _liberties(self, start: int, color: int, enough: int) -> set[int]:
        """Return the liberties of a stone of this colour at `start`, or at least enough of them."""
        cells, stones, seen, found = self.cells, [start], {start}, set()
        for stone in stones:
            for other in self.neighbors[stone]:
                if other in seen:
                    continue
                if cells[other] == EMPTY:
                    found.add(other)
                elif cells[other] == color:
                    seen.add(other)
                    stones.append(other)
            if len(found) >= enough:
                break
        return found

    def _last_liberty(self, stone: int) -> int | None:
        liberties = self._liberties(stone, self.cells[stone], 2)
        return liberties.pop() if len(liberties) == 1 else None

    def _piece(self, start: int, color: int) -> list[int]:
        """Return `start` and the points of this colour joined to it, or enough to be no killing shape."""
        points = [start]
        for point in points:
            points += [
                other for other in self.neighbors[point] if self.cells[other] == color and other not in points
            ]
            if len(points) > _LARGEST_KILLING_SHAPE:
                break
        return points

    def _vital_point(self, shape: list[int]) -> int | None:
        """Return the point that keeps an eye space of this shape to one eye, if it is a killing shape."""
        size = len(shape)
        degrees = {point: sum(other in shape for other in self.neighbors[point]) for point in sorted(shape)}
        best = max(degrees, key=degrees.__getitem__)
        has_a_square = sum(degrees.values()) // 2 == size
        if size <= 3 or (size <= 5 and (has_a_square or degrees[best] == size - 1)):
            return best
        return best if size == _LARGEST_KILLING_SHAPE and has_a_square and degrees[best] == 4 else None

    def _answers_to_ataris(self, last: int) -> Iterable[int]:
        cells, moves = self.cells, [self._last_liberty(last)]
        for friend in self.neighbors[last]:
            if cells[friend] == self.player and (liberty := self._last_liberty(friend)) is not None:
                border = spread(cells, self.neighbors, friend)[1]
                moves += [liberty, *(self._last_liberty(enemy) for enemy in border if cells[enemy] != EMPTY)]
        return (move for move in moves if move is not None and self._is_safe(move))

    def _vital_points(self, last: int) -> Iterable[int]:
        for start in self.neighbors[last]:
            if self.cells[start] != EMPTY:
                continue
            space = self._piece(start, EMPTY)
            if not 3 <= len(space) <= _LARGEST_KILLING_SHAPE:
                continue
            if all(self.cells[other] != self.player for point in space for other in self.neighbors[point]):
                vital = self._vital_point(space)
                if vital is not None and self._is_playable(vital):
                    yield vital

    def _pattern_moves(self, last: int) -> Iterable[int]:
        cells = self.cells
        for point in self.rings[last]:
            if point is None or cells[point] != EMPTY:
                continue
            index = 0
            for other in self.rings[point]:
                index = (4 * index) + (_OFF_THE_BOARD if other is None else cells[other] % 3)
            if (
                self.patterns[index]
                and not is_eye(cells, self.shape, point, self.player)
                and self._is_safe(point)
            ):
                yield point


def run_playouts(
    board: BoardCore,
    key: int,
    is_tactical: bool,
    areas: Array,
    lengths: Array,
    owned: Array,
) -> None:
    """Play a game for each place in `areas`, and add its owners to `owned`."""
    game, sums = board._snapshot(), owned.reshape(-1)
    for index in range(len(areas)):
        random = mix(key + index)
        playout = TacticalPlayout(game, random) if is_tactical else Playout(game, random)
        lengths[index] = playout.run()
        owners = flood.owners(playout.cells, game.neighbors)
        areas[index] = sum(owners)
        sums += owners
