"""Which points touch, for Python code that walks a flat list of cells."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ponnuki._support.types import Shape

Neighbors = Sequence[Sequence[int]]


@functools.lru_cache(maxsize=8)
def neighbor_table(rows: int, cols: int) -> tuple[tuple[int, ...], ...]:
    """Return for each point those next to it, in the order up, left, right, down."""
    return tuple(
        tuple(
            r * cols + c
            for r, c in ((row - 1, col), (row, col - 1), (row, col + 1), (row + 1, col))
            if 0 <= r < rows and 0 <= c < cols
        )
        for row in range(rows)
        for col in range(cols)
    )


def has_false_eye_diagonals(cells: Sequence[int], shape: Shape, point: int, player: int) -> bool:
    """Tell whether the opponent holds enough of a point's diagonals to make it a false eye."""
    rows, cols = shape
    row, col = divmod(point, cols)
    corners = ((r, c) for r in (row - 1, row + 1) for c in (col - 1, col + 1))
    colors = [cells[r * cols + c] for r, c in corners if 0 <= r < rows and 0 <= c < cols]
    return colors.count(-player) + (len(colors) < 4) >= 2


def spread(cells: Sequence[int], neighbors: Neighbors, start: int) -> tuple[list[int], set[int]]:
    """Return the chain or empty region at `start`, breadth first, and the points that border it."""
    members, seen, border = [start], {start}, set()
    for point in members:
        for neighbor in neighbors[point]:
            if cells[neighbor] != cells[start]:
                border.add(neighbor)
            elif neighbor not in seen:
                seen.add(neighbor)
                members.append(neighbor)
    return members, border
