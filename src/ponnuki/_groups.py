"""A chain of stones, as users see it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from ponnuki._support.constants import EMPTY
from ponnuki.coordinates import repr_with_vertices, to_action, to_vertex

if TYPE_CHECKING:
    from ponnuki._backend import core
    from ponnuki._support.types import Move, Shape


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
    group = tuple.__new__(Group, board._chain(point))
    group._shape = board.shape
    return group


def stone_at(board: core.BoardCore, point: Move) -> int:
    """Return the action for a point that must have a stone."""
    if group_at(board, point).color == EMPTY:
        raise no_stone_at(point, board.shape)
    return to_action(point, board.shape)


def no_stone_at(point: Move, shape: Shape) -> ValueError:
    return ValueError(f"there is no stone at {to_vertex(to_action(point, shape), shape)}")
