"""What each channel of each encoding shows. The backends only follow these recipes."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ponnuki._support import checks

if TYPE_CHECKING:
    from ponnuki._support.types import Array, DTypeLike, Shape

LONGEST_HISTORY = 10_000
LADDER_BUDGET = 25_000  # moves in one search
GLOBALS = 19  # KataGo's
_TABLE_WIDTH = 32  # PN_BLOCK in the compiled core


class Channel(NamedTuple):
    """The stones of 0, 1 or 2 colours (`sources`) at one age. `invert` goes only with 0 or 2.

    Ages are kept eight to a byte, so the age is `lane // 2 * 8 + bit`, and an odd lane is White's.
    """

    sources: int = 0
    lane: int = 0
    bit: int = 0
    invert: bool = False


def _stones(is_black: bool, age: int = 0) -> Channel:
    return Channel(1, age // 8 * 2 + (not is_black), age % 8)


def _own_and_opponent(black_moves: bool, history: int) -> list[Channel]:
    colors = (black_moves, not black_moves)
    return [_stones(is_black, age) for age in range(history) for is_black in colors]


def _alphazero(black_moves: bool, history: int) -> list[Channel]:
    return [*_own_and_opponent(black_moves, history), Channel(invert=black_moves)]


def _pgx(black_moves: bool, history: int) -> list[Channel]:
    return [*_own_and_opponent(black_moves, history), Channel(invert=not black_moves)]


def _leela(black_moves: bool, history: int) -> list[Channel]:
    stones = _own_and_opponent(black_moves, history)
    return [*stones[::2], *stones[1::2], Channel(invert=black_moves), Channel(invert=not black_moves)]


def _openspiel(black_moves: bool, history: int) -> list[Channel]:
    return [_stones(True), _stones(False), Channel(2, invert=True), Channel(invert=not black_moves)]


def _katago(black_moves: bool, history: int) -> list[Channel]:
    """Its two lanes hold facts, not ages; engine/katago.pxd names the bits. The last moves come later."""
    own, opponent = (0, 1) if black_moves else (1, 0)
    first_lane = {1: own, 2: opponent, 3: 2, 4: 3, 5: 4, 6: 5, 18: 6 + own, 19: 6 + opponent}
    channels = [Channel(invert=True), *[Channel()] * 21]
    for plane, bit in first_lane.items():
        channels[plane] = Channel(1, 0, bit)
    channels[14:18] = [Channel(1, 1, bit) for bit in range(4)]
    return channels


ENCODINGS: dict[str, Callable[[bool, int], list[Channel]]] = {
    "alphazero": _alphazero,
    "pgx": _pgx,
    "leela": _leela,
    "openspiel": _openspiel,
    "katago": _katago,
}


class Encoding:
    def __init__(self, name: str, history: int, dtype: np.dtype[np.generic], channels_last: bool) -> None:
        self.name, self.history, self.dtype, self.channels_last = name, history, dtype, channels_last
        self.has_globals = name == "katago"
        # Indexed by the player to move (Black first), the channel and the Channel's field.
        self.recipes = np.array([ENCODINGS[name](black, history) for black in (True, False)], np.int32)
        self.channels: int = self.recipes.shape[1]
        sources, lanes, bits, self.inverts = np.moveaxis(self.recipes, -1, 0)
        self.ages = lanes // 2 * 8 + bits
        self.shows_black, self.shows_white = (sources > lanes % 2), (sources + lanes % 2 > 1)
        self.depth = int(self.ages.max()) + 1
        has_tables = channels_last and self.depth <= 8
        self.tables = np.stack([self._tabulate(0), self._tabulate(1)]) if has_tables else None

    def _tabulate(self, turn: int) -> Array:
        """Return the rows from which the compiled core writes channels last.

        First, for each byte of Black's last eight ages and then of White's, its share of a point's channels.
        Then, for a vector that starts at each channel, three rows: which of eight points' bytes each place
        takes, the bit to keep, and what that must equal.
        """
        ages, black, white, invert = (
            a[turn] for a in (self.ages, self.shows_black, self.shows_white, self.inverts)
        )
        stood = (np.arange(256)[:, None] >> ages) & 1
        shares = np.pad(
            np.vstack([(stood & black) ^ invert, stood & white]), ((0, 0), (0, _TABLE_WIDTH - self.channels))
        )
        point, channel = np.divmod(np.arange(self.channels)[:, None] + np.arange(_TABLE_WIDTH), self.channels)
        bits = (black | white) << ages
        patterns = [point + 8 * white[channel], bits[channel], np.where(bits, bits, 1 - invert)[channel]]
        return np.vstack([shares, np.stack(patterns, axis=1).reshape(-1, _TABLE_WIDTH)]).astype(np.uint8)

    def shape_for(self, board_shape: Shape) -> tuple[int, int, int]:
        return (*board_shape, self.channels) if self.channels_last else (self.channels, *board_shape)


_cached = functools.lru_cache(maxsize=32)(Encoding)
_DTYPES = (np.dtype(bool), np.dtype(np.uint8), np.dtype(np.float32))


def get(name: object, history: object, dtype: DTypeLike, channels_last: object) -> Encoding:
    try:
        kind = np.dtype(dtype)
    except TypeError:
        raise TypeError(f"dtype must be bool, uint8 or float32, not {checks.show(dtype)}") from None
    if kind not in _DTYPES:
        raise ValueError(f"dtype must be bool, uint8 or float32, not {kind}")
    length = checks.integer("history", history, 1, LONGEST_HISTORY)
    return _cached(checks.choice("encoding", name, ENCODINGS), length, kind, bool(channels_last))


def as_bytes(array: Array) -> Array:
    """View contiguous planes or masks as the cores take them: one row of bytes for each game."""
    return np.asarray(array).reshape(len(array), -1).view(np.uint8)
