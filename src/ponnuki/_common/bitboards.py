"""Sets of points as Python integers, in which bit `action` stands for that point.

Growing such a set by a step takes a few operations for the whole board, where a `set` needs a loop.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from ponnuki._support.constants import BLACK, WHITE

if TYPE_CHECKING:
    from ponnuki._support.types import Mask, Stones


def from_mask(mask: Mask) -> int:
    return int.from_bytes(np.packbits(mask, None, "little").tobytes(), "little")


def by_color(colors: Stones) -> dict[int, int]:
    """Return Black's points and White's."""
    return {BLACK: from_mask(colors > 0), WHITE: from_mask(colors < 0)}


def from_actions(actions: Iterable[int]) -> int:
    return sum(1 << action for action in set(actions))


def actions_in(points: int) -> list[int]:
    """Return the points of a set, in order."""
    digits, actions = f"{points:b}"[::-1], []
    action = digits.find("1")
    while action >= 0:
        actions.append(action)
        action = digits.find("1", action + 1)
    return actions


def lowest(points: int) -> int:
    """Return the set that has only the first of these points."""
    return points & -points


class Grid:
    """The sets of points of one shape of board. `all` is the whole board."""

    def __init__(self, rows: int, cols: int) -> None:
        self.shape, self.area, self._cols = (rows, cols), rows * cols, cols
        self.all = (1 << self.area) - 1
        self._all_but_last_col = int(("0" + ("1" * (cols - 1))) * rows, 2)

    def beside(self, points: int) -> int:
        """Return the points that touch any of these."""
        inner, cols = self._all_but_last_col, self._cols
        sideways = ((points & inner) << 1) | ((points >> 1) & inner)
        return sideways | ((points << cols) & self.all) | (points >> cols)

    def border(self, points: int) -> int:
        """Return the points that touch any of these, and are not among them."""
        return self.beside(points) & ~points

    def flood(self, start: int, within: int) -> int:
        """Return the points of `within` that are connected to any of `start` in it."""
        inner, cols = self._all_but_last_col, self._cols
        added = start & within
        unreached = within ^ added
        while added:  # this is `beside`, whose call would take a third of the time
            sideways = ((added & inner) << 1) | ((added >> 1) & inner)
            added = (sideways | (added << cols) | (added >> cols)) & unreached
            unreached ^= added
        return within ^ unreached

    def components(self, starts: int, within: int) -> Iterator[int]:
        """Yield each connected part of `within` that has any of `starts`."""
        starts &= within
        while starts:
            component = self.flood(starts & -starts, within)
            starts &= ~component
            yield component

    def to_mask(self, points: int) -> Mask:
        packed = np.frombuffer(points.to_bytes((self.area + 7) // 8, "little"), np.uint8)
        return np.unpackbits(packed, None, self.area, "little").view(bool).reshape(self.shape)


grid_for = functools.lru_cache(maxsize=8)(Grid)
