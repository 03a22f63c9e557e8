"""The two files that hold the packed games of one board size. docs/datasets.md has the format.

They only ever grow, and the index's header is written last. So a reader needs no lock, and what a killed
writer leaves past the header's counts is never read.
"""

from __future__ import annotations

import mmap
import os
import re
import struct
import time
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import numpy as np

from ponnuki._support import files
from ponnuki._support.constants import MAX_SIDE
from ponnuki.dataset import _folder

if TYPE_CHECKING:
    from ponnuki._support.types import Array, Shape

_MAGIC = b"ponnuki\0"
_HEADER = struct.Struct("<8sIHHQQQI")  # and then its CRC-32
_HEADER_BYTES = _HEADER.size + 4
_ENTRY = struct.Struct("<QQ")
_NAME = re.compile(r"([1-9][0-9]{0,2})x([1-9][0-9]{0,2})\.(?:games|index)")
_PAUSES = (0, 0.001, 0.02)  # seconds before each try at a header, which a writer may be halfway through


class Counts(NamedTuple):
    games: int = 0
    positions: int = 0
    words: int = 0

    @property
    def index_bytes(self) -> int:
        return _HEADER_BYTES + ((self.games + 1) * _ENTRY.size)


def paths_of(folder: Path, shape: Shape) -> tuple[Path, Path]:
    """Return the index and the file of games."""
    return folder / f"{shape[0]}x{shape[1]}.index", folder / f"{shape[0]}x{shape[1]}.games"


def shapes_in(folder: Path) -> list[Shape]:
    shapes = {(int(name[1]), int(name[2])) for name in map(_NAME.fullmatch, os.listdir(folder)) if name}
    return sorted(shape for shape in shapes if max(shape) <= MAX_SIDE)


def summary(shape: Shape, counts: Counts) -> dict[str, object]:
    """Return what a manifest says of one size."""
    return {"shape": list(shape), "games": counts.games, "positions": counts.positions}


def damaged(path: Path, cause: str) -> ValueError:
    return ValueError(f"{path} is damaged: {cause}")


def _header(shape: Shape, counts: Counts) -> bytes:
    fields = _HEADER.pack(_MAGIC, _folder.PACKED_FORMAT, *shape, *counts, 0)
    return fields + zlib.crc32(fields).to_bytes(4, "little")


def _opened(path: Path, mode: str) -> BinaryIO:
    try:
        return open(path, mode, opener=files.open_regular)  # type: ignore[return-value]
    except FileNotFoundError:
        raise ValueError(f"{path} is missing") from None


def _check_length(path: Path, length: int, needed: int) -> None:
    if length < needed:
        raise damaged(path, f"it has been cut to {length:,} bytes, from {needed:,}")


def read_counts(folder: Path, shape: Shape) -> Counts:
    """Return what the header vouches for."""
    path = paths_of(folder, shape)[0]
    for pause in _PAUSES:
        time.sleep(pause)
        with _opened(path, "rb") as file:
            header = file.read(_HEADER_BYTES)
        _check_length(path, len(header), _HEADER_BYTES)
        magic, number, _, _, games, positions, words, _ = _HEADER.unpack_from(header)
        counts = Counts(games, positions, words)
        if header == _header(shape, counts) and games <= positions <= words:
            return counts
    if magic == _MAGIC:
        _folder.check_format(path, number, _folder.PACKED_FORMAT)
    raise damaged(path, "its header is wrong")


def count_games(folder: Path, shape: Shape) -> int:
    """Return 0 for a size that has no index yet."""
    return read_counts(folder, shape).games if paths_of(folder, shape)[0].exists() else 0


def append(folder: Path, shape: Shape, pieces: Iterable[tuple[Array, bytes]]) -> Counts:
    """Add all of these games or none. Each piece is as `Records` gives it. The caller holds the lock."""
    index_path, games_path = paths_of(folder, shape)
    if not (index_path.exists() or games_path.exists()):
        with files.written_atomically(index_path) as file:
            file.write(_header(shape, Counts()) + _ENTRY.pack(0, 0))
    counts = read_counts(folder, shape)
    if not counts.games:
        games_path.touch()
    with _opened(index_path, "r+b") as index, _opened(games_path, "r+b") as games:
        for path, file, end in (index_path, index, counts.index_bytes), (games_path, games, 4 * counts.words):
            _check_length(path, file.seek(0, os.SEEK_END), end)
            file.seek(end)
        for sizes, data in pieces:
            entries = np.cumsum(sizes, axis=0) + np.array(counts[1:], np.uint64)
            index.write(entries.astype("<u8").tobytes())
            games.write(data)
            counts = Counts(counts.games + len(entries), *entries[-1].tolist())
        files.sync(games)
        files.sync(index)
        index.seek(0)
        index.write(_header(shape, counts))
        files.sync(index)
    return counts


class Mapped:
    """The first `counts` games, as the cores read them."""

    def __init__(self, folder: Path, shape: Shape, counts: Counts) -> None:
        self.paths = paths_of(folder, shape)
        self._maps = [_map(self.paths[0], counts.index_bytes), _map(self.paths[1], 4 * counts.words)]
        self.index = np.frombuffer(self._maps[0], np.uint32, offset=_HEADER_BYTES)
        self.words = np.frombuffer(self._maps[1], np.uint32)
        ends = _ENTRY.unpack(self.index[:4].tobytes()), _ENTRY.unpack(self.index[-4:].tobytes())
        if ends != ((0, 0), counts[1:]):
            raise damaged(self.paths[0], "its entries do not add up to the games that it had")

    def check_lengths(self) -> None:
        """Touching a page that has been cut from its file would end the process."""
        for path, mapped in zip(self.paths, self._maps, strict=True):
            _check_length(path, mapped.size(), len(mapped))


def _map(path: Path, length: int) -> mmap.mmap:
    with _opened(path, "rb") as file:
        _check_length(path, file.seek(0, os.SEEK_END), length)
        return mmap.mmap(file.fileno(), length, access=mmap.ACCESS_READ)
