"""Turns what users pass as a board into checked arrays, for both backends."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ponnuki._support import checks
from ponnuki._support.constants import BLACK, EMPTY, MAX_SIDE, WHITE

if TYPE_CHECKING:
    from ponnuki._support.types import Array, Shape, Stones

_LETTERS = {"B": BLACK, "b": BLACK, "W": WHITE, "w": WHITE, ".": EMPTY}


def _check_sides(name: str, sides: tuple[int, ...]) -> None:
    if max(sides, default=0) > MAX_SIDE:
        raise ValueError(f"{name} must have sides of at most {MAX_SIDE}, not shape {sides}")


def _leading_sides(board: Any) -> tuple[int, ...]:
    """Return the shape that NumPy would allocate, going by the first entries."""
    sides: list[int] = []
    while isinstance(board, list | tuple | range) and board and len(sides) < 5:
        sides.append(len(board))
        board = board[0]
    return (*sides, *getattr(board, "shape", ()))


def _to_array(board: Any, name: str, allows_stack: bool) -> Array:
    sides = _leading_sides(board)
    if allows_stack and len(sides) == 3:
        _check_sides(name, sides[1:])
        checks.memory(math.prod(sides), f"{name} of shape {sides}")
    else:
        _check_sides(name, sides)
    try:
        array = np.asarray(board)
    except ValueError:
        raise ValueError(f"{name} is ragged: its rows must all have the same length") from None
    if array.ndim == 0 and not isinstance(board, np.ndarray):
        raise TypeError(f"{name} must be a 2-D array of -1, 0 and 1, not {checks.show(board)}")
    return array


def as_array(board: Any, name: str = "board") -> Array:
    """Return the board as an ndarray of a usable shape and dtype. Its cells are not checked."""
    array = board if type(board) is np.ndarray else _to_array(board, name, False)
    if array.size == 0:
        raise ValueError(f"{name} is empty: it has shape {array.shape}, and needs at least one point")
    if array.ndim != 2:
        raise ValueError(f"{name} must be 2-D, not {array.ndim}-D with shape {array.shape}")
    _check_sides(name, array.shape)
    return _with_checked_dtype(array, name)


def as_boards(board: Any, name: str = "board") -> Array:
    """Do the same for one board or a stack of them, which may hold none."""
    array = board if type(board) is np.ndarray else _to_array(board, name, True)
    if array.ndim > 3:
        raise ValueError(
            f"{name} must be 2-D, or 3-D for a stack, not {array.ndim}-D with shape {array.shape}"
        )
    if array.ndim < 3:
        return as_array(array, name)
    if 0 in array.shape[1:]:
        raise ValueError(f"{name} is empty: it has shape {array.shape}, and each board needs a point")
    _check_sides(name, array.shape[1:])
    return _with_checked_dtype(array, name)


def _with_checked_dtype(array: Array, name: str) -> Array:
    if array.dtype.kind not in "if":
        raise ValueError(f"{name} must have a signed integer or float dtype, to hold -1, not {array.dtype}")
    return array


def narrow(array: Array, name: str = "board") -> Stones:
    """Return the cells as contiguous int8, which may be `array` itself."""
    if array.itemsize == 1 and not array.tobytes().translate(None, b"\x00\x01\xff"):
        return np.ascontiguousarray(array)
    # Checked before the cast, which would turn 257 into Black.
    is_wrong = np.sign(array) != array
    if is_wrong.any():
        row, col = np.argwhere(is_wrong)[0]
        raise ValueError(f"{name}[{row}, {col}] must be -1, 0 or 1, not {array[row, col]}")
    return array.astype(np.int8, order="C")


def earlier_boards(history: Any, shape: Shape) -> list[tuple[str, Array]]:
    """Return the boards in a `history` argument, each with its name for error messages."""
    if history is None:
        return []
    if isinstance(history, str | bytes) or not isinstance(history, Iterable):
        expected = "a board, a sequence of boards or None"
        raise TypeError(f"history must be {expected}, not {checks.show(history)}")
    if isinstance(history, np.ndarray) and history.ndim != 3 and history.shape != (0,):
        named: list[tuple[str, Any]] = [("history", history)]
    else:
        items = list(history)
        if items and not _holds_rows(items[0]):
            named = [("history", items)]
        else:
            named = [(f"history[{number}]", item) for number, item in enumerate(items)]
    boards = [(name, as_array(board, name)) for name, board in named]
    for name, board in boards:
        if board.shape != shape:
            raise ValueError(f"{name} must have the board's shape {shape}, not {board.shape}")
    return boards


def earlier_stacks(history: Any, shape: tuple[int, ...]) -> list[tuple[str, Array]]:
    """Do the same for a stack's `history`: one stack, or a sequence of them."""
    if history is None:
        return []
    if isinstance(history, str | bytes) or not isinstance(history, Iterable):
        raise TypeError(f"history must be a stack, a sequence of stacks or None, not {checks.show(history)}")
    items = history if hasattr(history, "shape") else list(history)
    is_empty = getattr(items, "shape", None) == (0,) or (isinstance(items, list) and not items)
    if len(_leading_sides(items)) < 4 and not is_empty:
        named = [("history", items)]
    else:
        named = [(f"history[{number}]", item) for number, item in enumerate(items)]
    stacks = [(name, as_boards(stack, name)) for name, stack in named]
    for name, stack in stacks:
        if stack.shape != shape:
            raise ValueError(f"{name} must have the stack's shape {shape}, not {stack.shape}")
    return stacks


def _holds_rows(item: Any) -> bool:
    """Tell whether an entry of `history` is meant as a board, and not as one row of a board."""
    if isinstance(item, list | tuple):
        return bool(item) and np.ndim(item[0]) > 0
    return np.ndim(item) != 1


def from_letters_or_numbers(board: Any) -> Stones:
    """Return the cells of a numeric board, or of rows of "B", "W" and "."."""
    if isinstance(board, np.ndarray) and board.dtype.kind in "UO" and board.ndim in (1, 2) and board.size:
        _check_sides("board", board.shape)
        if isinstance(board.flat[0], str):
            board = board.tolist()
    first = board[0] if isinstance(board, list | tuple) and board else None
    if isinstance(first, str) or (isinstance(first, list | tuple) and first and isinstance(first[0], str)):
        _check_sides("board", (len(board), len(first)))
        board = [_read_letters(number, row) for number, row in enumerate(board)]
    return narrow(as_array(board))


def _read_letters(number: int, row: Any) -> list[int]:
    if not isinstance(row, str | list | tuple | np.ndarray):
        raise ValueError(f"board[{number}] must be a row of 'B', 'W' and '.', not {checks.show(row)}")
    for col, letter in enumerate(row):
        if not isinstance(letter, str) or letter not in _LETTERS:
            raise ValueError(f"board[{number}, {col}] must be 'B', 'W' or '.', not {checks.show(letter)}")
    return [_LETTERS[letter] for letter in row]


def stone_color(color: object) -> int:
    """Return BLACK or WHITE for one of them or its letter."""
    if not isinstance(color, str):
        return checks.player(color, "color")
    if not _LETTERS.get(color):
        raise ValueError(f"color must be 'B', 'W', BLACK or WHITE, not {checks.show(color)}")
    return _LETTERS[color]
