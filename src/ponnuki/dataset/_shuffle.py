"""A random order of any length, in memory that grows only with the root of that length."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from ponnuki._support.types import Array

_ROUNDS = 8
_SMALLEST_SIDE = 8  # a smaller square would favour some orders


class Shuffle:
    """A permutation of `range(length)`, as a Feistel network on the cells of a square that holds them."""

    def __init__(self, length: int, key: int) -> None:
        self._length, self._side = length, max(math.isqrt(length) + 1, _SMALLEST_SIDE)
        self._shifts = np.random.default_rng(key).integers(self._side, size=(_ROUNDS, self._side))

    def span(self, start: int, end: int) -> Array:
        """Return the numbers at these places of the order."""
        numbers = self._moved(np.arange(start, end))
        # One that lands past the end moves on until it is back inside, which keeps this a permutation.
        while (outside := np.flatnonzero(numbers >= self._length)).size:
            numbers[outside] = self._moved(numbers[outside])
        return numbers

    def _moved(self, numbers: Array) -> Array:
        side = self._side
        rows, cols = np.divmod(numbers, side)
        for shifts in self._shifts:
            shifted = rows + shifts[cols]
            rows, cols = cols, shifted - (side * (shifted >= side))
        moved: Array = (rows * side) + cols
        return moved
