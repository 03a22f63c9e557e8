"""The errors that both backends raise, and those for game records."""

from typing import Any

from ponnuki._support.constants import COLOR_NAMES
from ponnuki.coordinates import to_vertex

__all__ = ["IllegalMoveError", "SgfError", "SgfWarning"]

# The compiled core refuses a move with a number: the position here, counted from 1.
REASONS = ("occupied", "suicide", "ko", "superko", "game-over")


class IllegalMoveError(ValueError):
    """A move that the rules forbid.

    `action` is the move. `reason` is "occupied", "suicide", "ko" (any immediate retake), "superko" or
    "game-over". `row` is the game's place in a stack, a batch or a search, and otherwise None.
    """

    row: int | None = None

    def __init__(self, message: str, action: int, reason: str) -> None:
        super().__init__(message)
        self.action = action
        self.reason = reason

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.action, self.reason), self.__dict__


def reason_for(legality: int) -> str:
    return REASONS[legality - 1]


def illegal_move(
    player: int, action: int, shape: tuple[int, int], reason: str, row: int | None = None
) -> IllegalMoveError:
    """Return the error for a refused move; `row` is its game's place in a batch."""
    place = "" if row is None else f"row {row}: "
    message = f"{place}{COLOR_NAMES[player]} cannot play {to_vertex(action, shape)}: {reason}"
    error = IllegalMoveError(message, action, reason)
    error.row = row
    return error


def ko_forgotten(need: str) -> TypeError:
    return TypeError(f"{need}, even if it is None, so that ko is not forgotten")


def no_capturing_stone(action: int, shape: tuple[int, int]) -> ValueError:
    place = to_vertex(action, shape)
    return ValueError(
        f"board must be the one after the step, but the move that captured, {place}, left no stone"
    )


def not_a_point() -> ValueError:
    return ValueError("point must be on the board, not the pass")


def not_an_empty_point(action: int, shape: tuple[int, int]) -> ValueError:
    return ValueError(f"action must be an empty point, not {to_vertex(action, shape)}")


def nothing_to_undo() -> IndexError:
    return IndexError("there is no move to undo")


def cannot_resume(cap: int) -> ValueError:
    return ValueError(f"cannot resume: the game has reached max_moves, {cap}")


def not_initialized(instance: object) -> RuntimeError:
    return RuntimeError(f"this {type(instance).__name__} was made by __new__ and never initialized")


def already_initialized(instance: object) -> RuntimeError:
    return RuntimeError(f"this {type(instance).__name__} is already initialized; make a new one")


def not_empty(instance: object) -> ValueError:
    return ValueError(f"{type(instance).__name__} did not make an empty board of the size that it was given")


def no_liberties(stone: int, shape: tuple[int, int]) -> ValueError:
    return ValueError(f"the group at {to_vertex(stone, shape)} has no liberties")


def bad_event(event: int) -> ValueError:
    return ValueError(f"the game's history is damaged: {event} is not an event on this board")


class SgfError(ValueError):
    """A record that cannot be read, replayed or written. The message names the file, place and cause."""


class SgfWarning(UserWarning):
    """A record that was read, but may be incomplete or mean something else."""


class IllegalRecordError(SgfError, IllegalMoveError):
    """What strict replay raises for a move that `Board.play` refuses, so either base catches it."""
