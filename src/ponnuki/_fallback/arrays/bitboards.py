"""The legal mask, by floods on the whole board at once. A set of points is an integer with a bit for each.

The first action is the highest bit, as `int(text, 2)` reads it.
"""

from __future__ import annotations

import functools
import struct
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ponnuki._fallback.rules import flood
from ponnuki._position.neighbors import neighbor_table
from ponnuki._support.constants import BLACK, EMPTY, WHITE

if TYPE_CHECKING:
    from ponnuki._support.types import Mask

# What is not reached by then is merely left in doubt. That keeps a long, winding chain linear.
_MAX_FLOOD_STEPS = 12
_DIGITS = {
    color: bytes(ord("1" if byte == color % 256 else "0") for byte in range(256)) for color in (BLACK, WHITE)
}


class Grid:
    """The sets of points of one shape of board."""

    def __init__(self, rows: int, cols: int) -> None:
        self._cols, self._area, self._neighbors = cols, rows * cols, neighbor_table(rows, cols)
        self._all = (1 << self._area) - 1
        self._all_but_first_col = int(("0" + ("1" * (cols - 1))) * rows, 2)
        self._pack = struct.Struct(f"{self._area}b").pack

    def _beside(self, points: int) -> int:
        """Return the points next to these. Some may be above the board."""
        inner = self._all_but_first_col
        return (
            ((points & inner) << 1)
            | ((points >> 1) & inner)
            | (points << self._cols)
            | (points >> self._cols)
        )

    def actions(self, points: int) -> Iterator[int]:
        digits = f"{points:0{self._area}b}" if points else ""
        action = digits.find("1")
        while action >= 0:
            yield action
            action = digits.find("1", action + 1)

    def _connected(self, stones: int, start: int) -> int:
        reached = stones & start
        for _ in range(_MAX_FLOOD_STEPS):
            if reached == (reached := stones & (reached | self._beside(reached))):
                break
        return reached

    def sound_mask(self, cells: list[int], player: int, suicide: bool) -> tuple[Mask, int]:
        """Return the actions that `player` may take, ko aside, and the set of enclosed points.

        A chain that touches an open point, one with an empty neighbour, is not in atari at an enclosed one.
        So an enclosed point is legal beside such a friend, and a lone suicide if all around are such foes.
        """
        data = self._pack(*cells)
        own, foes = int(data.translate(_DIGITS[player]), 2), int(data.translate(_DIGITS[-player]), 2)
        empty = self._all ^ own ^ foes
        enclosed = empty & ~self._beside(empty)
        mask = np.frombuffer(data + b"\0", np.int8) == EMPTY
        if enclosed:
            beside_open = self._beside(empty ^ enclosed)
            safe_own, safe_foes = self._connected(own, beside_open), self._connected(foes, beside_open)
            unproven = enclosed & ~self._beside(safe_own)
            doubts = unproven & self._beside((own ^ safe_own) | (foes ^ safe_foes))
            for action in self.actions(unproven):
                mask[action] = False
            for action in flood.playable(cells, self._neighbors, self.actions(doubts), player, suicide):
                mask[action] = True
        return mask, enclosed


grid_for = functools.lru_cache(maxsize=8)(Grid)
