"""What the tactical policy knows of a point from its eight neighbours alone, as a table for the core."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

import numpy as np

from ponnuki._common import patterns

if TYPE_CHECKING:
    from ponnuki._support.types import Array

_EMPTY, _BLACK, _WHITE, _EDGE = range(4)
_PATTERN, _MAY_BE_NAKADE = 0, 2  # the shifts of tactical.pxd


@functools.cache
def table() -> Array:
    """Return a byte for each neighborhood of board.pxd, with two pairs of bits, one for each colour to move.

    The first pair says that the point matches a 3x3 pattern, and is not that colour's eye. The second says
    that it may lie in a nakade shape which the other colour surrounds.
    """
    codes = np.arange(2**16)
    colors = [((codes >> bit) & 1) | (((codes >> (bit + 4)) & 1) << 1) for bit in (0, 1, 2, 3, 8, 9, 10, 11)]
    sides, diagonals = np.array(colors[:4]), np.array(colors[4:])
    up, left, right, down = sides
    verticals, horizontals = sides[[0, 0, 3, 3]], sides[[1, 2, 1, 2]]  # the two sides beside each diagonal
    diagonals[(verticals == _EDGE) | (horizontals == _EDGE)] = _EDGE
    in_reading_order = [diagonals[0], up, diagonals[1], left, right, diagonals[2], down, diagonals[3]]
    matches = patterns.table()[np.dot(4 ** np.arange(7, -1, -1), in_reading_order)] != 0

    vertical, horizontal = verticals == _EMPTY, horizontals == _EMPTY
    touches_region = vertical | horizontal  # for each diagonal
    region_size = 1 + (sides == _EMPTY).sum(axis=0) + (touches_region & (diagonals == _EMPTY)).sum(axis=0)
    squares = (vertical & horizontal & (diagonals == _EMPTY)).sum(axis=0)

    flags = np.zeros(len(codes), np.uint8)
    for own, enemy in ((_BLACK, _WHITE), (_WHITE, _BLACK)):
        is_false = (diagonals == enemy).sum(axis=0) + (diagonals == _EDGE).any(axis=0) >= 2
        is_eye = np.isin(sides, (own, _EDGE)).all(axis=0) & ~is_false
        touches_own = (sides == own).any(axis=0) | (touches_region & (diagonals == own)).any(axis=0)
        flags[matches & ~is_eye] |= own << _PATTERN
        flags[~touches_own & (region_size > 1) & (region_size <= 6) & (squares <= 1)] |= own << _MAY_BE_NAKADE
    return flags
