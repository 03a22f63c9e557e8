"""A chain of stones, as users see it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ponnuki._backend import core
    from ponnuki._support.types import Move


class Group(NamedTuple):
    """A chain of stones: its colour, and its stones and liberties as sorted lists of actions."""

    color: int
    stones: list[int]
    liberties: list[int]


def group_at(board: core.BoardCore, point: Move) -> Group:
    """Return the chain at a point. If there is no stone, its colour is EMPTY."""
    return Group(*board._chain(point))
