"""What each channel of each encoding shows. The backends only follow these recipes."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ponnuki import _checks

if TYPE_CHECKING:
    from ponnuki._types import Array, DTypeLike, Shape

LONGEST_HISTORY = 10_000
_TABLE_WIDTH = 32  # PN_BLOCK in the compiled core


class Channel(NamedTuple):
    """The exclusive or of the chosen colours' stones `age` moves ago, and of `invert`."""

    black: bool = False
    white: bool = False
    age: int = 0
    invert: bool = False


def _own_and_opponent(black_moves: bool, history: int) -> list[Channel]:
    colors = (black_moves, not black_moves)
    return [Channel(is_black, not is_black, age) for age in range(history) for is_black in colors]


def _alphazero(black_moves: bool, history: int) -> list[Channel]:
    return [*_own_and_opponent(black_moves, history), Channel(invert=black_moves)]


def _pgx(black_moves: bool, history: int) -> list[Channel]:
    return [*_own_and_opponent(black_moves, history), Channel(invert=not black_moves)]


def _leela(black_moves: bool, history: int) -> list[Channel]:
    stones = _own_and_opponent(black_moves, history)
    return [*stones[::2], *stones[1::2], Channel(invert=black_moves), Channel(invert=not black_moves)]


def _openspiel(black_moves: bool, history: int) -> list[Channel]:
    empty = Channel(black=True, white=True, invert=True)
    return [Channel(black=True), Channel(white=True), empty, Channel(invert=not black_moves)]


ENCODINGS: dict[str, Callable[[bool, int], list[Channel]]] = {
    "alphazero": _alphazero,
    "pgx": _pgx,
    "leela": _leela,
    "openspiel": _openspiel,
}


class Encoding:
    def __init__(self, name: str, history: int, dtype: np.dtype[np.generic], channels_last: bool) -> None:
        self.name, self.history, self.dtype, self.channels_last = name, history, dtype, channels_last
        # Indexed by the player to move (Black first), the channel and the Channel's field.
        self.recipes = np.array([ENCODINGS[name](black, history) for black in (True, False)], np.int32)
        self.channels: int = self.recipes.shape[1]
        self.depth = int(self.recipes[..., 2].max()) + 1
        self.tables = self._tabulate() if channels_last and self.depth <= 8 else None

    def _tabulate(self) -> Array:
        """Return a point's channels for each player, colour, and byte of that colour's last eight ages."""
        black, white, age, invert = np.moveaxis(self.recipes[:, None], -1, 0)
        stood = np.arange(256)[:, None] >> age & 1
        tables = np.zeros((2, 2, 256, _TABLE_WIDTH), np.uint8)
        tables[..., : self.channels] = np.stack([stood & black ^ invert, stood & white], axis=1)
        return tables

    def shape_for(self, board_shape: Shape) -> tuple[int, int, int]:
        return (*board_shape, self.channels) if self.channels_last else (self.channels, *board_shape)


_cached = functools.lru_cache(maxsize=32)(Encoding)
_DTYPES = (np.dtype(bool), np.dtype(np.uint8), np.dtype(np.float32))


def get(name: object, history: object, dtype: DTypeLike, channels_last: object) -> Encoding:
    try:
        kind = np.dtype(dtype)
    except TypeError:
        raise TypeError(f"dtype must be bool, uint8 or float32, not {_checks.show(dtype)}") from None
    if kind not in _DTYPES:
        raise ValueError(f"dtype must be bool, uint8 or float32, not {kind}")
    length = _checks.integer("history", history, 1, LONGEST_HISTORY)
    return _cached(_checks.choice("encoding", name, ENCODINGS), length, kind, bool(channels_last))


def as_bytes(array: Array) -> Array:
    """View contiguous planes or masks as the cores take them: one row of bytes for each game."""
    return np.asarray(array).reshape(len(array), -1).view(np.uint8)
