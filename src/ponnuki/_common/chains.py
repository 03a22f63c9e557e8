"""Chains of stones and their neighbours, for Python code."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ponnuki._support.constants import EMPTY
from ponnuki.coordinates import repr_with_vertices, to_action, to_vertex

if TYPE_CHECKING:
    from ponnuki._backend import core
    from ponnuki._support.types import Move, Shape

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


class _Chain(NamedTuple):
    color: int
    stones: list[int]
    liberties: list[int]


class Group(_Chain):
    """A chain of stones: its `color`, and its `stones` and `liberties` as sorted lists of actions."""

    _shape: Shape | None = None

    def __repr__(self) -> str:
        return repr_with_vertices(self, self._shape, ("stones", "liberties"))


def group_at(board: core.BoardCore, point: Move) -> Group:
    """Return the chain at a point. If there is no stone, its colour is EMPTY."""
    return as_group(board._chain(point), board.shape)


def as_group(chain: tuple[int, list[int], list[int]], shape: Shape) -> Group:
    group = tuple.__new__(Group, chain)
    group._shape = shape
    return group


def stone_at(board: core.BoardCore, point: Move) -> int:
    """Return the action for a point that must have a stone."""
    if group_at(board, point).color == EMPTY:
        raise no_stone_at(point, board.shape)
    return to_action(point, board.shape)


def no_stone_at(point: Move, shape: Shape) -> ValueError:
    return ValueError(f"there is no stone at {to_vertex(to_action(point, shape), shape)}")
