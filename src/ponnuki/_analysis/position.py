"""The position that the judge works on."""

from __future__ import annotations

import numpy as np

from ponnuki._backend import core
from ponnuki._common.bitboards import by_color, grid_for
from ponnuki._support.constants import BLACK, NO_CAP, WHITE
from ponnuki._support.types import Array, Stones
from ponnuki.rules import Rules
from ponnuki.symmetry import sources_for

_READING_RULES = Rules(ko="simple")


def board_of(stones: Stones) -> core.BoardCore:
    """Return a private board with these stones, whether or not they have liberties, and Black to move."""
    position = core.BoardCore()
    position._start(stones.shape, _READING_RULES, 0, 0, NO_CAP)
    position._load(stones)
    return position


def pass_alive(board: core.BoardCore) -> Stones:
    marks = np.empty(board.shape, np.int8)
    board._pass_alive(marks)
    return marks


class Orientation:
    """The one way to turn a position, and to swap its colours, in which the judge sees it.

    Playouts and reading both depend on the order of the points, so this is what gives every mirror image of a
    position the same result. `mover` becomes Black. If there is none, the colours may be either way round.
    """

    def __init__(self, stones: Stones, mover: int | None) -> None:
        self._shape = min(stones.shape), max(stones.shape)
        sources = sources_for(self._shape)
        if self._shape != stones.shape:  # a tall board is laid on its side
            sources = np.arange(stones.size).reshape(stones.shape).T.take(sources)
        self._real_shape, images = stones.shape, stones.take(sources)
        ways = [
            (image.tobytes(), sign, k)
            for sign in ([mover] if mover else [BLACK, WHITE])
            for k, image in enumerate(images if sign == BLACK else -images)
        ]
        least, self.sign, k = min(ways)
        self._sources = sources[k]
        # A symmetrical position can be brought there in more than one way.
        self._all_sources = [sources[k] for image, _, k in ways if image == least]

    def turned(self, colors: Array) -> Array:
        """Return the colour on each point as the judge sees it."""
        turned: Array = self.sign * colors.take(self._sources).reshape(self._shape)
        return turned

    def turned_back(self, colors: Array) -> Array:
        restored = np.empty(self._real_shape, colors.dtype)
        restored.put(self._sources, self.sign * colors)
        return restored

    def actions(self, points: list[int]) -> list[int]:
        """Return where these points of the judge's are on the real board."""
        actions: list[int] = self._sources.take(points).tolist()
        return actions

    def mirror_images(self, points: list[int]) -> list[set[int]]:
        """Return the image of `actions` under each symmetry that leaves the position as it is."""
        return [set(sources.take(points).tolist()) for sources in self._all_sources]


class Position:
    """A private board, with each colour's `stones` and `pass_alive` area as sets of points.

    `settled` is both those areas together.
    """

    def __init__(self, board: core.BoardCore, pass_alive: dict[int, int]) -> None:
        self.board, self.grid = board, grid_for(*board.shape)
        self.stones, self.pass_alive = by_color(board.stones), pass_alive
        self.settled = self.pass_alive[BLACK] | self.pass_alive[WHITE]
        self.empty = self.grid.all & ~(self.stones[BLACK] | self.stones[WHITE])

    def color_of(self, chain: int) -> int:
        return BLACK if chain & self.stones[BLACK] else WHITE

    def chains(self, points: int) -> list[int]:
        """Return each chain that has a stone on any of these points."""
        return [chain for stones in self.stones.values() for chain in self.grid.components(points, stones)]

    def largest_first(self, points: int) -> list[int]:
        return sorted(self.chains(points), key=int.bit_count, reverse=True)

    def liberties(self, stones: int) -> int:
        return self.grid.beside(stones) & self.empty

    def areas(self, dead: int) -> dict[int, int]:
        """Return each colour's living stones and the points that only they surround."""
        grid, space = self.grid, self.empty | dead
        living = {color: stones & ~dead for color, stones in self.stones.items()}
        reach = {color: grid.flood(grid.beside(stones), space) for color, stones in living.items()}
        return {color: stones | (reach[color] & ~reach[-color]) for color, stones in living.items()}

    def gaps(self, dead: int) -> int:
        """Return the points that no one owns, but for the ordinary neutral ones, which touch both colours."""
        grid, areas = self.grid, self.areas(dead)
        between = grid.beside(self.stones[BLACK] & ~dead) & grid.beside(self.stones[WHITE] & ~dead)
        return grid.all & ~(areas[BLACK] | areas[WHITE] | between)
