"""Turns an encoding into the numbers that the kernels follow. encoder.pxd describes the byte planes."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ponnuki._core.features.planes import FEATURES, Feature

if TYPE_CHECKING:
    from ponnuki._common.encodings import Encoding, Plane
    from ponnuki._support.types import Array

_TABLE_WIDTH = 32  # PN_BLOCK in the kernels


class Channel(NamedTuple):
    """One channel of the output, as `pn_channel` in kernels/table.h."""

    source_count: int = 0
    source: int = 0
    bit: int = 0
    invert: bool = False


class Channels:
    """An encoding, compiled.

    `features` has each feature that it uses, with the number of its first byte plane. `channels` is indexed
    by the player to move, Black first, then by the channel, and then by the field of `Channel`.
    """

    def __init__(self, encoding: Encoding) -> None:
        ages = [plane.number for plane in encoding.planes if plane.feature in ("own", "opponent")]
        self.history_depth = max(ages, default=0) + 1
        self.source_count = 2 * _byte_planes_for(self.history_depth)
        self._first_source: dict[str, int] = {}
        for name in dict.fromkeys(plane.feature for plane in encoding.planes if plane.feature in FEATURES):
            self._first_source[name] = self.source_count
            self.source_count += _byte_planes_for(FEATURES[name].planes or encoding.history)
        self.features: list[tuple[Feature, int]] = [
            (FEATURES[name], source) for name, source in self._first_source.items()
        ]
        by_turn = [[self._channel(plane, black) for plane in encoding.planes] for black in (True, False)]
        self.channels = np.array(by_turn, np.int32)
        has_tables = encoding.channels_last and encoding.channels <= _TABLE_WIDTH
        self.tables = np.array([self._tables(channels) for channels in by_turn]) if has_tables else None
        # A vector can pick from eight points of two byte planes, and each of its bytes from only one of them.
        can_pick = self.source_count == 2 and encoding.channels >= 5 and self.channels[..., 0].max() < 2
        self.patterns = np.array(list(map(_pattern, by_turn)), np.uint8) if has_tables and can_pick else None

    def _channel(self, plane: Plane, black_moves: bool) -> Channel:
        name, (byte, bit) = plane.feature, divmod(plane.number, 8)
        is_white = {"black": False, "white": True, "own": not black_moves, "opponent": black_moves}
        is_one = {
            "zeros": False,
            "ones": True,
            "black_to_move": black_moves,
            "white_to_move": not black_moves,
        }
        if name in is_white:
            return Channel(1, (2 * byte) + is_white[name], bit)
        if name in is_one:
            return Channel(invert=is_one[name])
        if name == "empty":
            return Channel(source_count=2, invert=True)
        return Channel(1, self._first_source[name] + byte, bit)

    def _tables(self, channels: list[Channel]) -> Array:
        """Return the tables for `write_channels_last`: what each byte of each source adds to the channels."""
        tables = np.zeros((self.source_count, 256, _TABLE_WIDTH), np.uint8)
        for number, channel in enumerate(channels):
            sources = slice(channel.source, channel.source + channel.source_count)
            tables[sources, :, number] = (np.arange(256) >> channel.bit) & 1
            tables[0, :, number] ^= channel.invert
        return tables


def _pattern(channels: list[Channel]) -> Array:
    """Return three rows for `pick_channels`, with a column for each of the output's first bytes.

    They say which byte of the sources it picks, which bit of that it keeps, and what that must be for a 1.
    """
    columns = []
    for place in range(2 * _TABLE_WIDTH):
        point, number = divmod(place, len(channels))
        channel = channels[number]
        bit = 1 << channel.bit if channel.source_count else 0
        columns.append(((8 * channel.source) + point, bit, bit or not channel.invert))
    return np.transpose(columns).copy()


def _byte_planes_for(planes: int) -> int:
    return -(-planes // 8)
