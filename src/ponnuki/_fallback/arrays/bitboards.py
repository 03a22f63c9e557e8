"""The legal mask, by floods on the whole board at once. A set of points is an integer with a bit for each.

The first action is the highest bit, as `int(text, 2)` reads it. A flood fill for each point would be plainer,
but engines call `legal_mask` for every move.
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

# A point that a flood has not reached by then is left undecided. That keeps the time linear for a long chain.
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

    def mask_without_ko(self, cells: list[int], player: int, suicide: bool) -> tuple[Mask, list[int]]:
        """Return the actions that `player` may take, ko aside, and the points with no empty neighbour.

        A point with an empty neighbour is always legal. A chain that touches such a point has a liberty
        besides any enclosed point. So an enclosed point is legal beside such a friend, and is suicide among
        such enemies. Only the remaining few need a flood fill of their own.
        """
        data = self._pack(*cells)
        own, enemies = int(data.translate(_DIGITS[player]), 2), int(data.translate(_DIGITS[-player]), 2)
        empty = self._all ^ own ^ enemies
        enclosed = empty & ~self._beside(empty)
        mask = np.frombuffer(data + b"\0", np.int8) == EMPTY
        if enclosed:
            beside_open = self._beside(empty ^ enclosed)
            safe_own, safe_enemies = self._connected(own, beside_open), self._connected(enemies, beside_open)
            unproven = enclosed & ~self._beside(safe_own)
            undecided = unproven & self._beside((own ^ safe_own) | (enemies ^ safe_enemies))
            for action in self.actions(unproven):
                mask[action] = False
            for action in flood.playable(cells, self._neighbors, self.actions(undecided), player, suicide):
                mask[action] = True
        return mask, list(self.actions(enclosed))


grid_for = functools.lru_cache(maxsize=8)(Grid)
