"""From files, bytes and strings to games."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ponnuki._support import checks, files
from ponnuki.sgf._decoding import decode
from ponnuki.sgf._errors import SgfError, SgfWarning
from ponnuki.sgf._game import Game, warnings_of
from ponnuki.sgf._scanner import scan
from ponnuki.text import printable

if TYPE_CHECKING:
    from ponnuki._support.types import FilePath

MOST_BYTES = 256 * 2**20
_CHUNK_BYTES = 2**16
_ARCHIVES = {
    b"\x1f\x8b": "gzip",
    b"PK\x03\x04": "zip",
    b"BZh": "bzip2",
    b"\xfd7zXZ": "xz",
    b"7z\xbc\xaf": "7z",
}
_OTHER_FORMATS = {
    r"\A\W{0,9}\\HS|\\\[GAME": "a Tygem GIB record",
    r"(?m)^PM[A-Za-z]{2}[BW][A-Za-z]{2}": "a WBaduk NGF record",
    r"(?m)^\[Header\]": "a UGF record",
}


def load(path: FilePath, *, encoding: str | None = None) -> Game:
    """Return the first game in a file. `encoding` overrides the charset that is declared or guessed.

    Raises SgfError for what cannot be read, and warns with SgfWarning of what may be misread.
    """
    return _with_warnings(next(read_file(path, encoding)))


def load_all(path: FilePath, *, encoding: str | None = None) -> Iterator[Game]:
    """Yield each game in a file."""
    for game in read_file(path, encoding):
        yield _with_warnings(game)


def loads(data: bytes | str, /, *, encoding: str | None = None) -> Game:
    """Return the first game in bytes or a string."""
    if not isinstance(data, str | bytes | bytearray | memoryview):
        raise TypeError(f"data must be bytes or a string, not {checks.show(data)}")
    return _with_warnings(next(_read(data if isinstance(data, str) else bytes(data), "<sgf>", encoding)))


def _with_warnings(game: Game) -> Game:
    for message in warnings_of(game):
        warnings.warn(message, SgfWarning, stacklevel=3)
    return game


def read_file(path: FilePath, encoding: str | None = None, *, allows_pipe: bool = True) -> Iterator[Game]:
    """Yield each game, leaving its warnings to the caller. The file is opened when the first is asked for."""
    source = os.fsdecode(path)
    source = source if source.isprintable() else printable(source)
    with open(path, "rb", buffering=0, opener=None if allows_pipe else files.open_regular) as file:
        # A pipe has no size, so the limit is checked while reading too.
        chunks, size = [], 0
        declared_size = os.fstat(file.fileno()).st_size
        while max(size, declared_size) <= MOST_BYTES and (
            chunk := file.read(max(declared_size, _CHUNK_BYTES))
        ):
            chunks.append(chunk)
            size += len(chunk)
    _check_size(max(size, declared_size), source)
    yield from _read(b"".join(chunks), source, encoding)


def _check_size(size: int, source: str) -> None:
    if size > MOST_BYTES:
        raise SgfError(f"{source}: a file may have at most {MOST_BYTES // 2**20} MiB; split this collection")


def _read(data: bytes | str, source: str, encoding: str | None) -> Iterator[Game]:
    _check_size(len(data), source)
    name, count = source, 0
    try:
        if isinstance(data, bytes) and data.startswith(tuple(_ARCHIVES)):
            kind = next(kind for magic, kind in _ARCHIVES.items() if data.startswith(magic))
            raise SgfError(f"this is a {kind} archive; unpack it first")
        text = data if isinstance(data, str) else decode(data, encoding)
        for count, scanned in enumerate(scan(text), 1):
            yield Game(scanned.items, name, scanned.doubts)
            name = f"{source}, game {count + 1}"
        if not count:
            raise SgfError(_why_no_game(text))
    except SgfError as error:
        raise SgfError(f"{name}: {error}") from None


def _why_no_game(text: str) -> str:
    for pattern, kind in _OTHER_FORMATS.items():
        if re.search(pattern, text[:10_000]):
            return f"this looks like {kind}, not SGF; convert it first"
    if not text or text.isspace():
        return "the file is empty"
    return f"no SGF game found: expected '(;', and the text starts {text[:20]!r}"
