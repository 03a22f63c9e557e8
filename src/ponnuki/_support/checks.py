"""Checks of plain arguments. Both backends call these, so each message exists once."""

from __future__ import annotations

import itertools
import math
import numbers
import operator
import os
import reprlib
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import numpy as np

from ponnuki._support.constants import BLACK, MAX_COUNT, MAX_SIDE, NO_CAP, WHITE

if TYPE_CHECKING:
    from ponnuki._support.types import Array, DTypeLike, Shape

_MAX_THREADS = 1024


def show(value: object) -> str:
    """Return a short, printable form of a value for an error message."""
    if isinstance(value, int) and value.bit_length() > 256:
        return f"an integer of {value.bit_length()} bits"
    return reprlib.repr(value)


def printable(text: object) -> str:
    """Return text on one line, with anything that could drive a terminal or a protocol spelled out."""
    if isinstance(text, str) and text.isprintable():
        return text
    return "".join(
        character if character.isprintable() else character.encode("unicode_escape").decode()
        for character in str(text)
    )


def index(name: str, value: Any, expected: str = "an integer") -> int:
    if type(value) is int:
        return value
    if not isinstance(value, bool | np.bool_):
        try:
            return operator.index(value)
        except TypeError:
            pass
    raise TypeError(f"{name} must be {expected}, not {show(value)}")


def integer(name: str, value: object, low: int = 0, high: int = MAX_COUNT) -> int:
    number = index(name, value)
    if not low <= number <= high:
        expected = f"at least {low}" if high == MAX_COUNT and number < low else f"from {low} to {high}"
        raise ValueError(f"{name} must be {expected}, not {show(number)}")
    return number


def number(name: str, value: Any, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {show(value)}")
    given: Any = value
    if not low <= given <= high:
        raise ValueError(f"{name} must be from {low:g} to {high:g}, not {show(value)}")
    return float(min(given, 1e300))


def hides_a_bool(values: object) -> bool:
    """Tell whether a list holds a bool, which NumPy would turn into a number like those beside it."""
    if not isinstance(values, list | tuple):
        return False
    kinds = set(map(type, values))
    if list in kinds or tuple in kinds:
        return any(map(hides_a_bool, values))
    return bool in kinds or np.bool_ in kinds


def integers(name: str, values: Any, high: int) -> Array:
    """Return an array, of any shape, of integers from 0 to `high`."""
    array = np.asarray(values)
    if array.size == 0:
        return array.astype(np.intp)
    if array.dtype.kind not in "iu" or hides_a_bool(values):
        # Python integers too large for NumPy arrive as objects or floats.
        for row, value in enumerate(np.asarray(values, dtype=object).flat):
            integer(f"{name}[{row}]" if array.ndim else name, value, 0, high)
    elif array.min() < 0 or array.max() > high:
        row = int(np.argmax((array < 0) | (array > high)))
        integer(f"{name}[{row}]" if array.ndim else name, array.flat[row], 0, high)
    return array.astype(np.intp)


def rows(name: str, values: Any, count: int) -> Array:
    """Return the row numbers that a bool mask or a list of distinct rows stands for."""
    array = np.asarray(values)
    if array.ndim != 1 or (array.dtype == bool and len(array) != count):
        expected = f"a bool mask of length {count} or a list of rows"
        raise ValueError(f"{name} must be {expected}, not an array of shape {array.shape}")
    if array.dtype == bool:
        return np.flatnonzero(array)
    numbers = integers(name, values, count - 1)
    if len(set(numbers.tolist())) < len(numbers):
        raise ValueError(f"{name} must not list a row twice; a mask of 0 and 1 needs the dtype bool")
    return numbers


def player(value: object, name: str = "player") -> int:
    number = index(name, value, "BLACK (1) or WHITE (-1)")
    if number != BLACK and number != WHITE:
        raise ValueError(f"{name} must be BLACK (1) or WHITE (-1), not {show(number)}")
    return number


def ko_point(value: object, area: int) -> int:
    """Return a point, or -1 for none."""
    number = -1 if value is None or value is ... else index("ko_point", value, "an integer or None")
    if not -1 <= number < area:
        raise ValueError(f"ko_point must be from 0 to {area - 1}, or None or -1, not {show(number)}")
    return number


def choice(name: str, value: object, options: Collection[str]) -> str:
    if isinstance(value, str) and value in options:
        return value
    error = ValueError if isinstance(value, str) else TypeError
    raise error(f"{name} must be one of {', '.join(map(repr, options))}, not {show(value)}")


def shape(size: Any) -> Shape:
    rows, cols = size if type(size) is tuple and len(size) == 2 else (size, size)
    if type(rows) is int and type(cols) is int and 1 <= rows <= MAX_SIDE and 1 <= cols <= MAX_SIDE:
        return rows, cols
    is_pair = isinstance(size, tuple | list) or (isinstance(size, np.ndarray) and size.ndim == 1)
    sides = tuple(size) if is_pair else (size, size)
    if len(sides) != 2:
        raise ValueError(f"size must be n or (rows, cols), not {show(size)}")
    rows, cols = (index("size", side, "an integer or a pair of them") for side in sides)
    if not (1 <= rows <= MAX_SIDE and 1 <= cols <= MAX_SIDE):
        raise ValueError(f"size must have sides from 1 to {MAX_SIDE}, not {show(size)}")
    return rows, cols


def move_cap(max_moves: object, area: int) -> int:
    """Return the number of moves that ends a game, or NO_CAP."""
    if max_moves is None:
        return NO_CAP
    expected = "an integer, None or 'auto'"
    if isinstance(max_moves, str):
        if max_moves != "auto":
            raise ValueError(f"max_moves must be {expected}, not {show(max_moves)}")
        return 2 * area
    return integer("max_moves", index("max_moves", max_moves, expected))


def threads(value: object) -> int:
    return integer("threads", value, 1, _MAX_THREADS)


def komi(value: Any) -> float:
    if type(value) is not float and (isinstance(value, bool) or not isinstance(value, numbers.Real)):
        raise TypeError(f"komi must be a number, not {show(value)}")
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    if not math.isfinite(number):
        raise ValueError(f"komi must be a finite number, not {show(value)}")
    return number


def output(out: object, shape: tuple[int, ...], dtype: DTypeLike, name: str = "out") -> Array:
    """Return `out` if it can take a result of this shape and dtype."""
    if not isinstance(out, np.ndarray):
        raise TypeError(f"{name} must be a NumPy array, not {show(out)}")
    if out.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, not {out.shape}")
    if out.dtype != dtype:
        raise ValueError(f"{name} must have dtype {np.dtype(dtype)}, not {out.dtype}")
    flags = out.flags
    if not flags.writeable:
        raise ValueError(f"{name} must be writable, but is read-only")
    if not (flags.c_contiguous and flags.aligned):
        raise ValueError(f"{name} must be C-contiguous and aligned, but has strides {out.strides}")
    return out


def output_rows(out: object, count: int, row_shape: tuple[int, ...], dtype: DTypeLike, name: str) -> Array:
    """Return `out` if it can take `count` rows of this shape and dtype. It may have more."""
    length = len(out) if isinstance(out, np.ndarray) and out.ndim else 0
    return output(out, (max(length, count), *row_shape), dtype, name)


def disjoint(outputs: dict[str, Array]) -> None:
    """Refuse contiguous outputs that overlap, since one would overwrite another."""
    owners = {id(array) for array in outputs.values() if array.flags.owndata}
    if len(owners) == len(outputs):
        return
    for (name, array), (other_name, other) in itertools.combinations(outputs.items(), 2):
        if np.may_share_memory(array, other):
            raise ValueError(f"{name} and {other_name} must not share memory")


def memory(needed: int, subject: str) -> None:
    """Refuse now the bytes that the system would grant and then kill the process for."""
    try:
        installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    except (AttributeError, OSError, ValueError):
        return
    if needed > installed > 0:
        raise ValueError(
            f"{subject} needs about {needed / 1e9:.0f} GB, of {installed / 1e9:.0f} GB installed"
        )
