"""Exact counts of a board, given the stones that a caller names."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from ponnuki._backend import core
from ponnuki._support import checks
from ponnuki._support.constants import EMPTY
from ponnuki.coordinates import to_action, to_vertex
from ponnuki.rules import TAXES

if TYPE_CHECKING:
    from ponnuki._support.types import Move, Stones


def named_stones(stones: Stones, moves: Iterable[Move], name: str) -> list[int]:
    """Return the actions in a list of moves, each of which must have a stone."""
    if type(moves) is tuple and not moves:
        return []
    if isinstance(moves, str) or not isinstance(moves, Iterable):
        raise TypeError(f"{name} must be a list of actions or vertices, not {checks.show(moves)}")
    if isinstance(moves, np.ndarray) and moves.dtype == bool:
        raise TypeError(
            f"{name} must be a list of actions or vertices; for a mask, give np.flatnonzero(mask)"
        )
    actions = [to_action(move, stones.shape, f"{name} stone") for move in moves]
    for action in actions:
        if action == stones.size or stones.item(action) == EMPTY:
            raise ValueError(
                f"{name} must name stones, but there is none at {to_vertex(action, stones.shape)}"
            )
    return actions


def count(
    board: core.BoardCore, dead: list[int], seki: list[int], by_territory: bool, tax: str | None = None
) -> tuple[int, Stones]:
    """Return Black's lead, before komi and the captures made in play, and each point's owner.

    With no `tax`, it is the usual one for the way of counting.
    """
    owners = np.empty(board.shape, np.int8)
    tax_number = TAXES.index(tax or ("seki" if by_territory else "none"))
    return core.count(board, dead, seki, by_territory, tax_number, owners), owners
