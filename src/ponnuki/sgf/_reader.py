"""From files, bytes and strings to games."""

from __future__ import annotations

import contextlib
import io
import os
import warnings
from collections.abc import Generator, Iterator
from typing import IO, TYPE_CHECKING, NamedTuple

from ponnuki._support import checks, files
from ponnuki.sgf import _containers
from ponnuki.sgf._containers import Document, NoRecordsError
from ponnuki.sgf._decoding import decode
from ponnuki.sgf._errors import SgfError, SgfWarning
from ponnuki.sgf._game import Game, game_of, warnings_of
from ponnuki.sgf._parser import records
from ponnuki.text import printable

if TYPE_CHECKING:
    from ponnuki._support.types import FilePath

_NO_NAME = "<sgf>"


def load(path: FilePath | IO[bytes], *, encoding: str | None = None) -> Game:
    """Return the first game in a file, given by its path or open in binary mode.

    It may be SGF, GIB or NGF, compressed or in an archive. `encoding` overrides the charset that is declared
    or guessed. Raises SgfError for what cannot be read, and warns with SgfWarning of what may be misread.
    """
    with contextlib.closing(_games_in_file(path, encoding)) as games:
        return _with_warnings(next(games))


def load_all(path: FilePath | IO[bytes], *, encoding: str | None = None) -> Iterator[Game]:
    """Yield each game in a file, or in each member of an archive."""
    for game in _games_in_file(path, encoding):
        yield _with_warnings(game)


def loads(data: bytes | str, /, *, encoding: str | None = None) -> Game:
    """Return the first game in bytes or a string."""
    return _with_warnings(next(_games_in_data(data, encoding)))


def loads_all(data: bytes | str, /, *, encoding: str | None = None) -> Iterator[Game]:
    """Yield each game in bytes or a string."""
    for game in _games_in_data(data, encoding):
        yield _with_warnings(game)


def _with_warnings(game: Game) -> Game:
    for message in warnings_of(game):
        warnings.warn(message, SgfWarning, stacklevel=3)
    return game


def _games_in_data(data: bytes | str, encoding: str | None) -> Iterator[Game]:
    if isinstance(data, bytearray | memoryview):
        data = bytes(data)
    elif not isinstance(data, str | bytes):
        raise TypeError(f"data must be bytes or a string, not {checks.show(data)}")
    if isinstance(data, bytes) and _containers.kind_of(data):
        return _games_in_file(io.BytesIO(data), encoding)
    if len(data) > _containers.MOST_BYTES:
        raise SgfError(f"{_NO_NAME}: {_containers.TOO_LARGE}")
    if isinstance(data, str):
        return map(game_of, records(data, _NO_NAME))
    return _games_in(Document("", data), _NO_NAME, encoding)


def _games_in(document: Document, source: str, encoding: str | None) -> Iterator[Game]:
    name = source + document.member
    if document.error is not None:
        raise SgfError(f"{name}: {document.error}")
    try:
        text = decode(document.data, encoding)
    except SgfError as error:
        raise SgfError(f"{name}: {error}") from None
    is_garbled = encoding is None and "\ufffd" in text and "\ufffd".encode() not in document.data
    return map(game_of, records(text, name, is_garbled))


def _games_in_file(path: FilePath | IO[bytes], encoding: str | None) -> Generator[Game, None, None]:
    for document in _documents_in(path, allows_pipe=True):
        yield from _games_in(document, _name_of(path), encoding)


def _name_of(path: FilePath | IO[bytes]) -> str:
    name = getattr(path, "name", None) if hasattr(path, "read") else path
    text = os.fsdecode(name) if isinstance(name, str | bytes | os.PathLike) else _NO_NAME
    return text if text.isprintable() else printable(text)


def _documents_in(path: FilePath | IO[bytes], allows_pipe: bool) -> Iterator[Document]:
    try:
        if isinstance(path, str | bytes | os.PathLike):
            with open(path, "rb", buffering=0, opener=None if allows_pipe else files.open_regular) as file:
                yield from _containers.documents(file, os.fstat(file.fileno()).st_size)
        elif hasattr(path, "read") and not isinstance(path.read(0), str):
            yield from _containers.documents(path)
        else:
            raise TypeError(f"path must be a path, or a file open in binary mode, not {checks.show(path)}")
    except NoRecordsError as error:
        raise NoRecordsError(f"{_name_of(path)}: {error}") from None


class Entry(NamedTuple):
    """A game, or the error that ended a file or a member after `number` games. `member` follows the path."""

    member: str
    number: int
    found: Game | OSError | SgfError


def entries(path: FilePath, *, allows_pipe: bool = True, encoding: str | None = None) -> Iterator[Entry]:
    """Yield all that a file holds, past any bad members. Warnings are left to the caller."""
    source = _name_of(path)
    try:
        for document in _documents_in(path, allows_pipe):
            count = 0
            try:
                for game in _games_in(document, source, encoding):
                    yield Entry(document.member, count, game)
                    count += 1
            except SgfError as error:
                yield Entry(document.member, count, error)
    except (OSError, SgfError) as error:
        yield Entry("", 0, error)
