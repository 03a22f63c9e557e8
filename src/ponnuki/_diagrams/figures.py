"""A figure, as books print a game: a position with the next moves numbered on it, and no stone lifted."""

from __future__ import annotations

import string
from typing import TYPE_CHECKING, NamedTuple

from ponnuki._common import events
from ponnuki._support import checks
from ponnuki._support.types import Stones
from ponnuki.coordinates import to_vertex

if TYPE_CHECKING:
    from ponnuki._backend import core


class Figure(NamedTuple):
    stones: Stones
    numbers: dict[int, str]  # by action
    notes: dict[str, int]  # for the moves that could not be drawn, with their actions


def figure(
    before: Stones, moves: list[tuple[int, int]], first_number: int, coordinates: bool = True
) -> Figure:
    """Number some moves. With no coordinates to name it by, a stone that a note refers to gets a letter."""
    drawn, letters = Figure(before.copy(), {}, {}), [] if coordinates else list(string.ascii_uppercase)
    for number, (player, action) in enumerate(moves, first_number):
        if action == before.size:
            drawn.notes[f"{number} passes"] = action
        elif drawn.stones.flat[action]:
            if letters and action not in drawn.numbers:
                drawn.numbers[action] = letters.pop(0)
            place = drawn.numbers.get(action) or to_vertex(action, before.shape)
            drawn.notes[f"{number} at {place}"] = action
        else:
            drawn.stones.flat[action], drawn.numbers[action] = player, str(number)
    return drawn


def figure_of(board: core.BoardCore, numbers: object, first_number: object, coordinates: bool) -> Figure:
    """Return the figure for the `numbers` argument of `Board.to_svg`."""
    if numbers is False:
        return figure(board.stones, [], 1)
    before = board.copy()
    moves, (first, last) = events.moves(before._events()), span_of(numbers, before.move_count)
    shown = first if first_number is None else checks.integer("first_number", first_number)
    while before.move_count >= first:
        before.undo()
    return figure(before.stones, moves[first - 1 : last], shown, coordinates)


def span_of(numbers: object, move_count: int) -> tuple[int, int]:
    """Return the first and the last move to number. The last is cut to the game's length."""
    if numbers is True:
        return 1, move_count
    if isinstance(numbers, range) and numbers.step == 1:
        numbers = numbers.start, numbers.stop - 1
    if not isinstance(numbers, tuple | list) or len(numbers) != 2:
        raise TypeError(f"numbers must be True, a range or (first, last), not {checks.show(numbers)}")
    first = checks.integer("the first move to number", numbers[0], 1, max(move_count, 1))
    return first, min(checks.integer("the last move to number", numbers[1], first), move_count)
