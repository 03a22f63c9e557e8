"""Boards as input planes for a network."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ponnuki._backend import core
from ponnuki._common import encodings
from ponnuki._support import checks
from ponnuki.symmetry import read_symmetries

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ponnuki._support.types import Array, ArrayLike, DTypeLike, EncodingName, Mask, Shape

__all__ = ["observe", "observe_globals"]

_Board = TypeVar("_Board", bound=core.BoardCore)


def observe(
    boards: Iterable[core.BoardCore],
    encoding: EncodingName = "alphazero",
    *,
    history: int = 8,
    dtype: DTypeLike = bool,
    channels_last: bool = False,
    symmetry: ArrayLike = 0,
    out: tuple[Array, Mask] | None = None,
) -> tuple[Array, Mask]:
    """Return `(planes, legal_masks)` for boards of one shape, such as the leaves of a search.

    The options are those of `Board.observe`. `symmetry` may be one for each board, and transforms the
    masks too. `out` is a pair of arrays to write into.
    """
    encoder = encoder_for(encoding, history, dtype, channels_last)
    layout, leaves = encoder.encoding, same_shaped(boards)
    shape, count = leaves[0].shape, len(leaves)
    plane_shape, mask_shape = (count, *layout.shape_for(shape)), (count, shape[0] * shape[1] + 1)
    ks = np.full(count, read_symmetries(symmetry, shape, (count,), "symmetry"))
    if out is None:
        planes, masks = np.empty(plane_shape, layout.dtype), np.empty(mask_shape, bool)
    elif isinstance(out, tuple | list) and len(out) == 2:
        planes = checks.output(out[0], plane_shape, layout.dtype, "out[0]")
        masks = checks.output(out[1], mask_shape, bool, "out[1]")
        checks.disjoint({"out[0]": planes, "out[1]": masks})
    else:
        raise TypeError(f"out must be a pair of arrays, (planes, legal_masks), not {type(out).__name__}")
    encoder.many(leaves, ks, encodings.as_bytes(planes), encodings.as_bytes(masks))
    return planes, masks


def observe_globals(boards: Iterable[core.BoardCore]) -> NDArray[np.float32]:
    """Return `Board.observe_globals()` for boards of one shape, as `float32[n, 19]`."""
    leaves = same_shaped(boards)
    values = np.empty((len(leaves), encodings.KATAGO_GLOBALS), np.float32)
    core.observe_globals(leaves, values)
    return values


def one_symmetry(k: Any, shape: Shape) -> int:
    """Return a checked symmetry. The usual kind spares making an array."""
    is_usual = type(k) is int and 0 <= k <= 7 and shape[0] == shape[1]
    return int(k if is_usual else read_symmetries(k, shape, (), "symmetry"))


def encoder_for(encoding: Any, history: int, dtype: Any, channels_last: bool) -> core.Encoder:
    """Return the encoder for these options. Checking them takes longer than encoding, so it is done once."""
    try:
        return _remembered_encoder(
            tuple(encoding) if type(encoding) is list else encoding, history, dtype, channels_last
        )
    except TypeError:  # an option that cannot be hashed, or one of the wrong type
        pass
    return _remembered_encoder.__wrapped__(encoding, history, dtype, channels_last)


@functools.lru_cache(maxsize=32, typed=True)
def _remembered_encoder(encoding: Any, history: int, dtype: Any, channels_last: bool) -> core.Encoder:
    return core.Encoder(encodings.encoding_for(encoding, history, dtype, channels_last, core.FEATURES))


def encoder_options(encoder: core.Encoder) -> tuple[Any, int, str, bool]:
    """Return the arguments of `encoder_for` that give this encoder, as pickles store them."""
    encoding = encoder.encoding
    return encoding.name, encoding.history, encoding.dtype.name, encoding.channels_last


def same_shaped(boards: Iterable[_Board]) -> list[_Board]:
    """Return a list of one or more boards of one shape, or raise."""
    if not isinstance(boards, Iterable):
        raise TypeError(f"boards must be a list of Boards, not {checks.show(boards)}")
    leaves = list(boards)
    if not leaves:
        raise ValueError("boards must hold at least one Board, since an empty list has no shape")
    shape = getattr(leaves[0], "shape", None)
    for row, board in enumerate(leaves):
        if not isinstance(board, core.BoardCore):
            raise TypeError(f"boards[{row}] must be a Board, not {checks.show(board)}")
        if board.shape != shape:
            raise ValueError(f"boards[{row}] must have the first one's shape {shape}, not {board.shape}")
    return leaves
