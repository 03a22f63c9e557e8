"""The files that hold the packed games of one board size. docs/formats.md has the format.

They only ever grow, and the index's header is written last. So a reader needs no lock, and what a killed
writer leaves past the header's counts is never read.
"""

from __future__ import annotations

import dataclasses
import functools
import json
import mmap
import os
import re
import struct
import time
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from ponnuki._support import files
from ponnuki._support.constants import MAX_SIDE
from ponnuki._support.types import Array, Shape
from ponnuki.dataset import _folder
from ponnuki.dataset._format import PackedGames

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


def shapes_in(folder: Path) -> list[Shape]:
    shapes = {(int(name[1]), int(name[2])) for name in map(_NAME.fullmatch, os.listdir(folder)) if name}
    return sorted(shape for shape in shapes if max(shape) <= MAX_SIDE)


def damaged(path: Path, cause: str) -> ValueError:
    return ValueError(f"{path} is damaged: {cause}")


def _header(shape: Shape, counts: Counts, format_number: int = _folder.PACKED_FORMAT) -> bytes:
    fields = _HEADER.pack(_MAGIC, format_number, *shape, *counts, 0)
    return fields + zlib.crc32(fields).to_bytes(4, "little")


def _opened(path: Path, mode: str) -> BinaryIO:
    try:
        return open(path, mode, opener=files.open_regular)  # type: ignore[return-value]
    except FileNotFoundError:
        raise ValueError(f"{path} is missing") from None


def _check_length(path: Path, length: int, needed: int) -> None:
    if length < needed:
        raise damaged(path, f"it has been cut to {length:,} bytes, from {needed:,}")


@dataclasses.dataclass(frozen=True)
class Store:
    """The games of one board size in a folder. A `serial` above 1 is part of the files' names."""

    folder: Path
    shape: Shape
    serial: int = 1

    @property
    def paths(self) -> list[Path]:
        """The index, the games and, for a pack, each game's source."""
        stem = f"{self.shape[0]}x{self.shape[1]}" + (f"-{self.serial}" if self.serial > 1 else "")
        return [self.folder / f"{stem}.{suffix}" for suffix in ("index", "games", "sources")]

    @property
    def sources_path(self) -> Path:
        return self.paths[2]

    def linked_to_usual_name(self) -> Store:
        """Give the files their usual names too."""
        usual = Store(self.folder, self.shape)
        if self != usual:
            for path, link in zip(self.paths, usual.paths, strict=True):
                os.link(path, link)
        return usual

    def summary(self) -> dict[str, Any]:
        """Return what a pack's manifest says of this size."""
        counts = self.read_counts()
        serial = {"serial": self.serial} if self.serial > 1 else {}
        return {"shape": list(self.shape), "games": counts.games, "positions": counts.positions, **serial}

    def read_counts(self) -> Counts:
        """Return what the header vouches for."""
        path = self.paths[0]
        for pause in _PAUSES:
            time.sleep(pause)
            with _opened(path, "rb") as file:
                header = file.read(_HEADER_BYTES)
            _check_length(path, len(header), _HEADER_BYTES)
            magic, number, _, _, games, positions, words, _ = _HEADER.unpack_from(header)
            counts = Counts(games, positions, words)
            is_intact = header == _header(self.shape, counts, number) and games <= positions <= words
            if is_intact and 1 <= number <= _folder.PACKED_FORMAT:
                return counts
        if magic == _MAGIC:
            _folder.check_format(path, number, _folder.PACKED_FORMAT)
        raise damaged(path, "its header is wrong")

    def count_games(self) -> int:
        """Return 0 for a size that has no index yet."""
        return self.read_counts().games if self.paths[0].exists() else 0

    def append(self, pieces: Iterable[PackedGames]) -> None:
        """Add all of these games or none. The caller holds the folder's lock."""
        index_path, games_path, _ = self.paths
        if not (index_path.exists() or games_path.exists()):
            with files.written_atomically(index_path) as file:
                file.write(_header(self.shape, Counts()) + _ENTRY.pack(0, 0))
        counts = self.read_counts()
        if not counts.games:
            games_path.touch()
        with _opened(index_path, "r+b") as index, _opened(games_path, "r+b") as games:
            for path, file, end in (
                (index_path, index, counts.index_bytes),
                (games_path, games, 4 * counts.words),
            ):
                _check_length(path, file.seek(0, os.SEEK_END), end)
                file.seek(end)
            for records in pieces:
                entries = np.cumsum(records.sizes(), axis=0) + np.array(counts[1:], np.uint64)
                index.write(entries.astype("<u8").tobytes())
                games.write(records.data())
                counts = Counts(counts.games + len(entries), *entries[-1].tolist())
            files.sync(games)
            files.sync(index)
            index.seek(0)
            index.write(_header(self.shape, counts))
            files.sync(index)


class Mapped:
    """The first `counts` games of a store, as the backends read them."""

    def __init__(self, store: Store, counts: Counts, has_sources: bool) -> None:
        self.paths = store.paths[: 3 if has_sources else 2]
        self._maps = [_map(self.paths[0], counts.index_bytes), _map(self.paths[1], 4 * counts.words)]
        if has_sources:
            self._maps.append(_map(store.sources_path, None))
        self.index = np.frombuffer(self._maps[0], np.uint32, offset=_HEADER_BYTES)
        self.words = np.frombuffer(self._maps[1], np.uint32)
        ends = _ENTRY.unpack(self.index[:4].tobytes()), _ENTRY.unpack(self.index[-4:].tobytes())
        if ends != ((0, 0), counts[1:]):
            raise damaged(self.paths[0], "its entries do not add up to the games that it had")

    def checked_arrays(self) -> tuple[Array, Array]:
        self.check_lengths()
        return self.index, self.words

    @functools.cached_property
    def _source_lines(self) -> list[bytes]:
        self.check_lengths()
        return self._maps[2][:].splitlines()

    def source(self, game: int) -> tuple[str, int] | None:
        if len(self._maps) < 3:
            return None
        try:
            path, number = json.loads(self._source_lines[game])
        except (IndexError, TypeError, ValueError):
            raise damaged(self.paths[2], f"it does not name the file of game {game}") from None
        return path, number

    def check_lengths(self) -> None:
        """Raise if a mapped file has been truncated, since reading it would crash the process."""
        for path, mapped in zip(self.paths, self._maps, strict=True):
            _check_length(path, mapped.size(), len(mapped))


def _map(path: Path, length: int | None) -> mmap.mmap:
    """Map the start of a file, or with no length all of it."""
    with _opened(path, "rb") as file:
        _check_length(path, file.seek(0, os.SEEK_END), length or 1)
        return mmap.mmap(file.fileno(), length or 0, access=mmap.ACCESS_READ)
