"""The 3x3 shapes that a tactical playout answers on.

They are the hanes, cuts and edge moves that MoGo introduced to Monte Carlo Go.
"""

from __future__ import annotations

import functools
import itertools
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from ponnuki._support.types import Array

# What each symbol stands for: 0 is empty, 1 and 2 are the colours, either way round, and 3 is off the board.
_SYMBOLS = {".": (0,), "X": (1,), "O": (2,), "#": (3,), "x": (0, 2), "o": (0, 1), "?": (0, 1, 2, 3)}
# The move is in the middle. Each also holds when it is turned or mirrored.
_SHAPES = """
    XOX  XO.  XO?  .O.  XO?  XO?  ?X?  OX?  X.?  OX?  ?X?  ?XO  ?OX
    .*.  .*.  X*.  X*.  O*o  O*X  O*O  o*O  O*?  X*O  x*O  x*x  X*O
    ???  ?.?  x.?  ...  ?o?  ???  ooo  ???  ###  ###  ###  ###  ###
"""


@functools.cache
def table() -> Array:
    """Return 1 or 0 for each set of eight neighbours, taken in reading order as digits of base 4."""
    matches = np.zeros((4,) * 8, np.uint8)
    for rows in zip(*map(str.split, _SHAPES.strip().splitlines()), strict=True):
        shape = np.array([list(row) for row in rows])
        for turns, is_mirrored, colors in itertools.product(
            range(4), (False, True), ((0, 1, 2, 3), (0, 2, 1, 3))
        ):
            symbols = np.rot90(shape.T if is_mirrored else shape, turns).ravel()
            allowed = [[colors[value] for value in _SYMBOLS[symbol]] for symbol in symbols if symbol != "*"]
            matches[np.ix_(*allowed)] = 1
    return matches.ravel()
