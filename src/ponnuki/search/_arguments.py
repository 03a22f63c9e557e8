"""Checks of what a caller and an evaluator hand to a search."""

from __future__ import annotations

import numbers
from typing import TYPE_CHECKING, Any

import numpy as np

from ponnuki._support import checks

if TYPE_CHECKING:
    from ponnuki._support.types import Array

LARGEST_WEIGHT = 1e9
_LARGEST_BATCH = 2**20
_SMALL_BYTES = 2**26  # not worth asking the system about


def number(name: str, value: Any, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {checks.show(value)}")
    given: Any = value
    if not low <= given <= high:
        raise ValueError(f"{name} must be from {low:g} to {high:g}, not {checks.show(value)}")
    return float(min(given, 1e300))


def noise(value: Any) -> tuple[float, float]:
    """Return alpha and the weight."""
    if value is None:
        return 1.0, 0.0
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise TypeError(f"noise must be (alpha, weight) or None, not {checks.show(value)}")
    return number("noise's alpha", value[0], 1e-6, LARGEST_WEIGHT), number("noise's weight", value[1], 0, 1)


def batch_size(value: object, leaf_bytes: int) -> int:
    size = checks.integer("batch_size", value, 1, _LARGEST_BATCH)
    if size * leaf_bytes > _SMALL_BYTES:
        checks.memory(size * leaf_bytes, f"batch_size of {size}")
    return size


def for_each_row(name: str, values: Any, rows: int, high: int, may_be_one: bool = True) -> Array:
    """Return an integer for each row."""
    array = checks.integers(name, values, high)
    if array.shape != (rows,) and not (may_be_one and array.ndim == 0):
        expected = f"{'be one number, or ' * may_be_one}have shape ({rows},)"
        raise ValueError(f"{name} must {expected}, not shape {array.shape}")
    return np.full(rows, array, np.int64)


def pair(answer: Any) -> tuple[Any, Any]:
    if not isinstance(answer, tuple | list) or len(answer) != 2:
        raise ValueError(f"evaluate must return (logits, values), not {checks.show(answer)}")
    return answer[0], answer[1]


def floats(name: str, values: Any, shape: tuple[int, ...]) -> Array:
    """Return a contiguous float32 array."""
    array = np.asarray(values)
    if array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, not {array.shape}")
    flags = array.flags
    if array.dtype == np.float32 and flags.c_contiguous and flags.aligned:
        return array
    if array.dtype.kind == "b" or not np.can_cast(array.dtype, np.float64, "same_kind"):
        raise ValueError(f"{name} must be real numbers, not {array.dtype}")
    with np.errstate(over="ignore"):
        return array.astype(np.float32, order="C")
