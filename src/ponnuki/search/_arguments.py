"""Checks of what a caller and an evaluator hand to a search."""

from typing import Any

import numpy as np

from ponnuki._common.encodings import Encoding
from ponnuki._common.search import OUTPUT_NAMES
from ponnuki._support import checks
from ponnuki._support.types import Array, Mask, Shape
from ponnuki.board import Board

MAX_WEIGHT = 1e9
_MAX_BATCH_SIZE = 2**20
_UNCHECKED_BYTES = 2**26  # asking how much memory there is takes longer than a small batch


def weight(name: str, value: Any, low: float = 0) -> float:
    return checks.number(name, value, low, MAX_WEIGHT)


def noise(value: Any) -> tuple[float, float]:
    """Return alpha and the weight."""
    if value is None:
        return 1.0, 0.0
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise TypeError(f"noise must be (alpha, weight) or None, not {checks.show(value)}")
    alpha = checks.number("noise's alpha", value[0], 1e-6, MAX_WEIGHT)
    return alpha, checks.number("noise's weight", value[1], 0, 1)


def batch_size(value: object, encoding: Encoding, shape: Shape) -> int:
    leaf_bytes = shape[0] * shape[1] * encoding.channels * encoding.dtype.itemsize
    size = checks.integer("batch_size", value, 1, _MAX_BATCH_SIZE)
    if size * leaf_bytes > _UNCHECKED_BYTES:
        checks.memory(size * leaf_bytes, f"batch_size of {size}")
    return size


def for_each_row(name: str, values: Any, rows: int, high: int, may_be_one: bool = True) -> Array:
    """Return an integer for each row."""
    array = checks.integers(name, values, high)
    if array.shape != (rows,) and not (may_be_one and array.ndim == 0):
        expected = f"{'be one number, or ' * may_be_one}have shape ({rows},)"
        raise ValueError(f"{name} must {expected}, not shape {array.shape}")
    return np.full(rows, array, np.int64)


def flags(name: str, values: Any, shape: tuple[int, ...]) -> Mask:
    """Return bools of this shape, given those or one row of them."""
    array = np.asarray(values)
    if array.dtype != bool:
        raise TypeError(f"{name} must be bools, not {checks.show(values)}")
    if array.shape not in (shape, shape[1:]):
        raise ValueError(f"{name} must have shape {shape[1:]} or {shape}, not {array.shape}")
    return array


def allowed(values: Any, rows: Array, boards: list[Board]) -> Mask:
    """Return a mask of actions for each of `rows`. Each running game must keep a legal move."""
    shape = (len(rows), boards[0].pass_action + 1)
    masks = np.broadcast_to(flags("allowed", values, shape), shape)
    may_not_pass = ~masks[:, -1]  # a pass is always legal
    for row, mask in zip(rows[may_not_pass].tolist(), masks[may_not_pass], strict=True):
        if not (boards[row].is_over or (mask & boards[row].legal_mask()).any()):
            raise ValueError(f"allowed must leave a legal move, but leaves none in row {row}")
    return masks


def input_formats(encoding: Encoding, shape: Shape) -> list[tuple[tuple[int, ...], np.dtype[Any]]]:
    """Return the shape and the dtype of a leaf's planes, of its mask, and of any globals."""
    formats = [(encoding.shape_for(shape), encoding.dtype), (((shape[0] * shape[1]) + 1,), np.dtype(bool))]
    if encoding.global_count:
        formats.append(((encoding.global_count,), np.dtype(np.float32)))
    return formats


def input_arrays(out: Any, rows: int, encoding: Encoding, shape: Shape) -> tuple[Array, Mask, Array | None]:
    """Return the caller's arrays for the planes, the masks and any globals of up to `rows` leaves."""
    formats = input_formats(encoding, shape)
    if not isinstance(out, tuple | list) or len(out) != len(formats):
        expected = "(planes, legal_masks, globals)" if encoding.global_count else "(planes, legal_masks)"
        raise TypeError(f"out must be the arrays {expected}, not {checks.show(out)}")
    arrays = {
        f"out[{index}]": checks.output_rows(array, rows, row_shape, dtype, f"out[{index}]")
        for index, (array, (row_shape, dtype)) in enumerate(zip(out, formats, strict=True))
    }
    checks.disjoint(arrays)
    return out[0], out[1], out[2] if encoding.global_count else None


def evaluation(answer: Any) -> Any:
    """Return what `evaluate` returned, if it is two, three or four things."""
    if not isinstance(answer, tuple | list) or not 2 <= len(answer) <= len(OUTPUT_NAMES):
        expected = "(logits, values), and may add lead and ownership"
        raise ValueError(f"evaluate must return {expected}, not {checks.show(answer)}")
    return answer


def outputs(given: tuple[Any, ...], count: int, shape: Shape) -> list[Array]:
    """Return the logits and the values of `count` leaves, and any lead and ownership."""
    logits, values, lead, ownership = given
    actions = (shape[0] * shape[1]) + 1
    arrays = [floats("logits", logits, (count, actions)), floats("values", values, (count,))]
    if lead is not None:
        arrays.append(floats("lead", lead, (count,)))
    if ownership is not None:
        if lead is None:
            raise ValueError("ownership must come with a lead")
        arrays.append(floats("ownership", ownership, (count, *shape)))
    return arrays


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
