"""What the formats, the environments and the commands may do to a Board beyond its public interface.

No other module above `board` touches a private member of one.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from ponnuki import symmetry
from ponnuki._position import events
from ponnuki._support.constants import NO_CAP
from ponnuki.board import Board

if TYPE_CHECKING:
    from ponnuki._diagrams.figures import Figure
    from ponnuki._support.types import Events, Shape
    from ponnuki.rules import Rules


def blank_board(shape: Shape, rules: Rules, komi: float, handicap: int) -> Board:
    """Return an empty board that counts this handicap, but has none of its stones. Nothing is checked."""
    board = Board.__new__(Board)
    board._start(shape, rules, komi, handicap, NO_CAP)
    return board


def apply_events(board: Board, packed: Events) -> None:
    """Carry out events, whether or not the rules allow them."""
    board._apply(packed)


def events_of(board: Board) -> Events:
    """Return all that has happened on a board, oldest first."""
    return board._events()


def turned(board: Board, k: int) -> Board:
    """Return the same game as if it had been played under a symmetry."""
    packed = board._events()
    moved = symmetry.actions(packed >> events.ACTION_SHIFT, k, board.shape)
    return _replayed(board, board.rules, events.with_actions(packed, moved))


def under_rules(board: Board, rules: Rules) -> Board:
    """Return the same game under other rules, with the same komi."""
    return _replayed(board, rules, board._events())


def with_handicap(board: Board, stones: int) -> Board:
    """Return the same game, counted as having this handicap."""
    return _replayed(board, board.rules, board._events(), stones)


def _replayed(board: Board, rules: Rules, packed: Events, handicap: int | None = None) -> Board:
    twin = Board.__new__(Board)
    twin._start(board.shape, rules, board.komi, board.handicap if handicap is None else handicap, board._cap)
    twin._apply(packed)
    return twin


def move_cap(board: Board) -> int:
    """Return the number of moves that ends the game, or NO_CAP."""
    return board._cap


def max_moves(board: Board) -> int | None:
    """Return the cap as `Board` takes it."""
    return board._max_moves


def figure_of(board: Board, first: int, last: int) -> Figure:
    """Return these moves as `to_svg` numbers them."""
    return board._figure((first, last))
