"""A user's own training targets: arrays with a row for each move, stored under their names."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from ponnuki import symmetry
from ponnuki._support import checks
from ponnuki._support.types import Array, ArrayLike, Shape
from ponnuki.dataset._format import BUILT_IN_FIELDS

# As the manifest has it: the name, the dtype and the shape of a row of each target, in order of name.
Layout: TypeAlias = list[dict[str, Any]]
LAYOUT_SCHEMA = [{"name": str, "dtype": str, "shape": [int]}]
_DTYPES = ("|b1", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8", "<f2", "<f4", "<f8")
_MAX_ROW_BYTES = 2**24


def read_targets(targets: Mapping[str, ArrayLike], moves: int) -> tuple[Layout, Array]:
    """Return the layout of a game's targets, and a row of bytes for each move."""
    if not isinstance(targets, Mapping):
        raise TypeError(f"targets must be a dict of arrays, not {checks.show(targets)}")
    arrays = {name: _read_target(name, values, moves) for name, values in targets.items()}
    layout = [
        {"name": name, "dtype": arrays[name].dtype.str, "shape": list(arrays[name].shape[1:])}
        for name in sorted(arrays)
    ]
    rows = np.zeros(moves, row_dtype(layout))
    for name, array in arrays.items():
        rows[name] = array
    return layout, rows.view(np.uint8).reshape(moves, rows.itemsize)


def _read_target(name: object, values: ArrayLike, moves: int) -> Array:
    if not isinstance(name, str) or not name or name in BUILT_IN_FIELDS:
        raise ValueError(f"a target needs a name that no built-in array has, not {checks.show(name)}")
    array = np.asarray(values)
    array = array.astype(array.dtype.newbyteorder("<"), copy=False)
    if array.dtype.str not in _DTYPES:
        raise TypeError(f"targets[{name!r}] must be bools, integers or floats, not {array.dtype}")
    if array.shape[:1] != (moves,) or 0 in array.shape[1:]:
        raise ValueError(
            f"targets[{name!r}] must have a row for each of {moves} moves, not shape {array.shape}"
        )
    return array


def row_dtype(layout: Layout) -> np.dtype[np.void]:
    """Return the stored form of one move's targets, which is padded to whole words."""
    if any(target["dtype"] not in _DTYPES for target in layout):
        raise ValueError(f"targets must be bools, integers or floats, not {describe(layout)}")
    packed = np.dtype([(target["name"], target["dtype"], tuple(target["shape"])) for target in layout])
    if packed.itemsize > _MAX_ROW_BYTES:
        raise ValueError(f"targets may take {_MAX_ROW_BYTES:,} bytes for a move, not {packed.itemsize:,}")
    names = [target["name"] for target in layout]
    words = (packed.itemsize + 3) // 4
    return np.dtype({"names": names, "formats": [packed[name] for name in names], "itemsize": 4 * words})


def describe(layout: Layout) -> str:
    return ", ".join(f"{target['name']!r} as {target['dtype']}{target['shape']}" for target in layout)


def write_transformed(
    stored: Array, symmetries: Array, shape: Shape, channels_last: bool, out: Array
) -> None:
    """Copy rows of a target. One that is shaped like planes or like a policy turns with the board.

    `channels_last` decides for a shape that could be planes in either order, such as (9, 9, 9).
    """
    area, out[...] = shape[0] * shape[1], stored
    ends_with_board, starts_with_board = stored.shape[1:][-2:] == shape, stored.shape[1:3] == shape
    if starts_with_board and (channels_last or not ends_with_board):
        points = out.reshape(len(out), area, -1).swapaxes(1, 2)
    elif ends_with_board:
        points = out.reshape(len(out), -1, area)
    elif stored.shape[1:][-1:] in ((area,), (area + 1,)):
        points = out.reshape(len(out), -1, stored.shape[-1])[..., :area]
    else:
        return
    for k, sources in enumerate(symmetry.sources_for(shape)[1:], 1):
        rows = np.flatnonzero(symmetries == k)
        points[rows] = points[rows].take(sources, axis=-1)
