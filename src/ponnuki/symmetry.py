"""The eight symmetries of the board, for planes, policies and actions.

`k` from 0 to 3 keeps the shape: identity, flip rows, flip columns, both. 4 to 7 transpose after those, and
need a square board. `k` is one number for all, or one for each row of the first axis.
"""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import numpy as np

from ponnuki._support import checks

if TYPE_CHECKING:
    from ponnuki._support.types import Array, ArrayLike, Shape, Size

__all__ = ["actions", "inverse", "planes", "policy"]

_INVERSES = np.array([0, 1, 2, 3, 4, 6, 5, 7])


def planes(x: ArrayLike, k: ArrayLike, channels_last: bool = False) -> Array:
    """Return transformed planes. The board is the last two axes, or the two before the channels."""
    array, trailing = np.asarray(x), int(bool(channels_last))
    if array.ndim < 2 + trailing:
        raise ValueError(f"x must have at least {2 + trailing} axes, not shape {array.shape}")
    row_axis = array.ndim - 2 - trailing
    ks = read_symmetries(k, (array.shape[row_axis], array.shape[row_axis + 1]), array.shape[:row_axis])
    if ks.ndim == 0:
        return _transform(array, int(ks), row_axis).copy()
    result = np.empty(array.shape, array.dtype)
    for one in np.unique(ks).tolist():
        result[ks == one] = _transform(array[ks == one], one, row_axis)
    return result


def policy(x: ArrayLike, k: ArrayLike, size: Size) -> Array:
    """Return transformed policies or masks. The last axis is the actions; a pass there stays last."""
    rows, cols = checks.shape(size)
    array, area = np.asarray(x), rows * cols
    if array.shape[-1:] not in ((area,), (area + 1,)):
        raise ValueError(
            f"x must have {area + 1} or {area} entries on its last axis, not shape {array.shape}"
        )
    result, points = array.copy(), array[..., :area]
    result[..., :area] = planes(points.reshape(*array.shape[:-1], rows, cols), k).reshape(points.shape)
    return result


def actions(a: ArrayLike, k: ArrayLike, size: Size) -> Any:
    """Return where actions go: an int for an int, else an array. A pass stays a pass."""
    rows, cols = shape = checks.shape(size)
    array = checks.integers("a", a, rows * cols)
    ks = read_symmetries(k, shape, array.shape if array.ndim else np.shape(k))
    ks = ks.reshape(ks.shape + (1,) * (array.ndim - ks.ndim))
    moved = sources_for(shape)[_INVERSES[ks], np.minimum(array, rows * cols - 1)]
    result = np.where(array == rows * cols, array, moved)
    return result if result.ndim else int(result)


def inverse(k: ArrayLike) -> Any:
    """Return the symmetry that undoes `k`: an int for an int, else an array."""
    result = _INVERSES[checks.integers("k", k, 7)]
    return result if result.ndim else int(result)


def _transform(array: Array, k: int, row_axis: int) -> Array:
    flipped = np.flip(array, tuple(row_axis + bit for bit in (0, 1) if (k >> bit) & 1))
    return flipped.swapaxes(row_axis, row_axis + 1) if k & 4 else flipped


def read_symmetries(k: ArrayLike, shape: Shape, leading: tuple[int, ...], name: str = "k") -> Array:
    """Return checked symmetries for an array that has the axes `leading` before its board."""
    ks = checks.integers(name, k, 7)
    if ks.ndim and (ks.ndim > 1 or ks.shape != leading[:1]):
        expected = f"one number, or one for each of {leading[0]} rows" if leading else "one number"
        raise ValueError(f"{name} must be {expected}, not an array of shape {ks.shape}")
    if shape[0] != shape[1] and (ks > 3).any():
        raise ValueError(f"{name} must be from 0 to 3 on a {shape[0]}x{shape[1]} board, not {ks.max()}")
    return ks


@functools.lru_cache(maxsize=8)
def sources_for(shape: Shape) -> Array:
    """Return, for each symmetry that the shape has and each point, the point whose value lands there."""
    points = np.arange(shape[0] * shape[1], dtype=np.int32).reshape(shape)
    return np.stack([_transform(points, k, 0).ravel() for k in range(8 if shape[0] == shape[1] else 4)])


@functools.lru_cache(maxsize=8)
def images_for(shape: Shape) -> Array:
    """Return, for each symmetry that the shape has and each action, the action that it becomes."""
    sources = sources_for(shape)
    passes = np.full((len(sources), 1), shape[0] * shape[1], np.int32)
    return np.hstack([sources[_INVERSES[: len(sources)]], passes])
