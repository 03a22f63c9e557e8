"""The names of a point. On a 19x19 board:

| point        | action | (row, col) | vertex | SGF |
|--------------|--------|------------|--------|-----|
| top left     | 0      | (0, 0)     | A19    | aa  |
| top right    | 18     | (0, 18)    | T19    | sa  |
| bottom left  | 342    | (18, 0)    | A1     | as  |
| a pass       | 361    |            | pass   |     |
"""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np

from ponnuki._support import checks

if TYPE_CHECKING:
    from ponnuki._support.types import Shape, Size

__all__ = ["from_row_col", "from_sgf", "from_vertex", "to_row_col", "to_sgf", "to_vertex"]

_LETTERS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"
SGF_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_VERTEX = r"([A-HJ-Za-hj-z]{1,2})([0-9]{1,3})"


def column_name(col: int) -> str:
    lead, last = divmod(col, len(_LETTERS))
    return (_LETTERS[lead - 1] if lead else "") + _LETTERS[last]


def to_vertex(action: SupportsIndex, size: Size) -> str:
    """Return the GTP name of an action, such as "D4" or "pass".

    There is no column I, row 1 is at the bottom, and columns past Z go on as AA, AB.
    """
    rows, cols = checks.shape(size)
    row, col = divmod(checks.integer("action", action, 0, rows * cols), cols)
    return "pass" if row == rows else f"{column_name(col)}{rows - row}"


def to_row_col(action: SupportsIndex, size: Size) -> tuple[int, int] | None:
    """Return the `(row, col)` of an action, counted from the top left, or None for a pass."""
    rows, cols = checks.shape(size)
    row, col = divmod(checks.integer("action", action, 0, rows * cols), cols)
    return None if row == rows else (row, col)


def from_row_col(point: Sequence[SupportsIndex] | None, size: Size) -> int:
    """Return the action for a `(row, col)` pair, or the pass for None."""
    rows, cols = checks.shape(size)
    if not isinstance(point, tuple | list | np.ndarray | None):
        raise TypeError(f"point must be a (row, col) pair or None, not {checks.show(point)}")
    return rows * cols if point is None else to_action(tuple(point), (rows, cols), "point")


def to_sgf(action: SupportsIndex, size: Size) -> str:
    """Return SGF's letters for an action, such as "dp", or "" for a pass."""
    point = to_row_col(action, _sgf_shape(size))
    return "" if point is None else SGF_LETTERS[point[1]] + SGF_LETTERS[point[0]]


def from_sgf(letters: str, size: Size) -> int:
    """Return the action for SGF's letters. A pass is "", or "tt" on a board of up to 19x19."""
    rows, cols = _sgf_shape(size)
    if not isinstance(letters, str):
        raise TypeError(f"letters must be a string such as 'dp', not {checks.show(letters)}")
    if letters == "" or (letters == "tt" and max(rows, cols) <= 19):
        return rows * cols
    if len(letters) != 2 or letters[0] not in SGF_LETTERS[:cols] or letters[1] not in SGF_LETTERS[:rows]:
        last = SGF_LETTERS[cols - 1] + SGF_LETTERS[rows - 1]
        raise ValueError(f"letters must be '' or a point from 'aa' to {last!r}, not {checks.show(letters)}")
    return (SGF_LETTERS.index(letters[1]) * cols) + SGF_LETTERS.index(letters[0])


def _sgf_shape(size: Size) -> Shape:
    if max(shape := checks.shape(size)) > len(SGF_LETTERS):
        raise ValueError(
            f"SGF has letters for sides of up to {len(SGF_LETTERS)}, not for {shape[0]}x{shape[1]}"
        )
    return shape


def repr_with_vertices(record: Any, shape: Shape | None, action_fields: Collection[str]) -> str:
    """Return the repr of a dataclass or a named tuple, with the actions in some fields shown as vertices."""

    def shown(name: str) -> str:
        value = getattr(record, name)
        if shape is None or name not in action_fields:
            return f"{value:.4g}" if isinstance(value, float) else repr(value)
        if isinstance(value, Iterable):
            return f"[{', '.join(to_vertex(action, shape) for action in value)}]"
        return to_vertex(value, shape)

    names = getattr(record, "_fields", None) or [
        field.name for field in dataclasses.fields(record) if field.repr
    ]
    return f"{type(record).__name__}({', '.join(f'{name}={shown(name)}' for name in names)})"


def is_vertex(word: str) -> bool:
    """Tell whether a word is spelled like a vertex, on a board of any size."""
    return word.lower() == "pass" or re.fullmatch(_VERTEX, word) is not None


def from_vertex(vertex: str, size: Size) -> int:
    """Return the action for a GTP name such as "D4" or "pass", in any letter case."""
    rows, cols = checks.shape(size)
    if not isinstance(vertex, str):
        raise TypeError(f"vertex must be a string such as 'D4', not {checks.show(vertex)}")
    name = vertex.strip()
    if name.lower() == "pass":
        return rows * cols
    if match := re.fullmatch(_VERTEX, name):
        column_number = 0
        for letter in match[1].upper():
            column_number = column_number * len(_LETTERS) + _LETTERS.index(letter) + 1
        if column_number <= cols and 1 <= int(match[2]) <= rows:
            return (rows - int(match[2])) * cols + column_number - 1
    expected = f"'pass' or a point from A1 to {column_name(cols - 1)}{rows} (there is no column I)"
    raise ValueError(f"vertex must be {expected}, not {checks.show(vertex)}")


def to_action(move: object, shape: Shape, name: str = "action") -> int:
    """Return the action for an action, a (row, col) pair or a vertex."""
    rows, cols = shape
    if isinstance(move, str):
        return from_vertex(move, shape)
    if isinstance(move, tuple | list) or (isinstance(move, np.ndarray) and move.ndim == 1):
        if len(move) != 2:
            raise ValueError(f"{name} must be a (row, col) pair, not {checks.show(move)}")
        try:
            row, col = (
                checks.integer("row", move[0], 0, rows - 1),
                checks.integer("col", move[1], 0, cols - 1),
            )
            return (row * cols) + col
        except (TypeError, ValueError) as error:
            if name != "action" or type(move[0]) is not int or abs(move[0]) != 1:
                raise
            advice = "a pair is (row, col), so to play a (player, action), call play(action, player)"
            raise type(error)(f"{error}; {advice}") from None
    number = checks.index(name, move, "an integer, a (row, col) pair or a vertex")
    return checks.integer(name, number, 0, rows * cols)


def to_points(moves: object, shape: Shape, name: str) -> list[int]:
    """Return the actions for a list of points. `name` is that of the argument."""
    if isinstance(moves, str) or not isinstance(moves, Iterable):
        raise TypeError(f"{name} must be a list of actions or vertices, not {checks.show(moves)}")
    points = [to_action(move, shape, f"{name} point") for move in moves]
    if shape[0] * shape[1] in points:
        raise ValueError(f"{name} must list points, but has a pass")
    return points


def to_rectangle(corners: object, shape: Shape, name: str) -> tuple[range, range]:
    """Return the rows and the columns between two opposite corners. `name` is that of the argument."""
    if not isinstance(corners, tuple | list) or len(corners) != 2:
        raise TypeError(f"{name} must be two opposite corners, not {checks.show(corners)}")
    actions = [to_action(corner, shape, f"{name}'s corner") for corner in corners]
    if shape[0] * shape[1] in actions:
        raise ValueError(f"{name}'s corner must be a point, not the pass")
    rows, cols = zip(*(divmod(action, shape[1]) for action in actions), strict=True)
    return range(min(rows), max(rows) + 1), range(min(cols), max(cols) + 1)
