"""From files, bytes and strings to games."""

import contextlib
import io
import os
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import IO, NamedTuple, TypeAlias, cast

from ponnuki._support import checks, files
from ponnuki._support.checks import printable
from ponnuki._support.types import FilePath
from ponnuki.errors import SgfError, SgfWarning
from ponnuki.sgf import _archives
from ponnuki.sgf._archives import Document, NoRecordsError
from ponnuki.sgf._decoding import decode
from ponnuki.sgf._game import NO_FILE, Game, game_of
from ponnuki.sgf._parser import games_in

OnError: TypeAlias = Callable[[SgfError], object]


class Entry(NamedTuple):
    """A game, or the error in its place. `member` follows the file's path, and `number` counts from 0."""

    member: str
    number: int
    found: Game | OSError | SgfError


def load(path: FilePath | IO[bytes], *, encoding: str | None = None) -> Game:
    """Return the first game in a file, given by its path or open in binary mode.

    It may be SGF, GIB or NGF, compressed or in an archive. `encoding` overrides the charset that is declared
    or guessed. Raises SgfError for what cannot be read, and warns with SgfWarning of what may be misread.
    """
    with contextlib.closing(entries(path, encoding=encoding)) as found:
        return _game_or_raise(next(found))


def load_all(
    path: FilePath | IO[bytes] | Iterable[FilePath],
    *,
    encoding: str | None = None,
    on_error: OnError | None = None,
) -> Iterator[Game]:
    """Yield each game in a file, in an archive, or in all the records below a folder, or in a list of those.

    A game that cannot be read raises SgfError. Give `on_error`, such as a list's `append`, to be handed
    each such error instead, and to go on with the next game.
    """
    is_list = isinstance(path, Iterable) and not (isinstance(path, str | bytes) or hasattr(path, "read"))
    if is_list:
        found = (entry for each in cast("Iterable[FilePath]", path) for entry in _entries_at(each, encoding))
        return _games(found, on_error)
    return _games(_entries_at(cast("FilePath", path), encoding), on_error)


def _entries_at(path: FilePath, encoding: str | None) -> Iterator[Entry]:
    is_folder = isinstance(path, str | os.PathLike) and os.path.isdir(path)
    return _entries_below(path, encoding) if is_folder else entries(path, encoding=encoding)


def _entries_below(folder: FilePath, encoding: str | None) -> Iterator[Entry]:
    """A file that cannot be opened counts as a bad game, and an archive of other things is passed over."""
    records = files.find_records(folder)
    if not records:
        raise SgfError(
            f"{printable(os.fspath(folder))}: there are no .sgf files, or other records, in this folder"
        )
    for path in records:
        for entry in entries(path, allows_pipe=False, encoding=encoding):
            if isinstance(entry.found, OSError):
                yield entry._replace(found=SgfError(f"{printable(path)}: {entry.found.strerror}"))
            elif not isinstance(entry.found, NoRecordsError):
                yield entry


def loads(data: bytes | str, /, *, encoding: str | None = None) -> Game:
    """Return the first game in bytes or a string.

    >>> game = sgf.loads("(;SZ[9]RE[W+R];B[ee];W[ce])")
    >>> game.result, game.moves, game.board()["E5"]
    ('W+R', [(1, 40), (-1, 38)], 1)
    """
    return _game_or_raise(next(_entries_in_data(data, encoding)))


def loads_all(
    data: bytes | str, /, *, encoding: str | None = None, on_error: OnError | None = None
) -> Iterator[Game]:
    """Yield each game in bytes or a string. `on_error` is as for `load_all`."""
    return _games(_entries_in_data(data, encoding), on_error)


def _games(found: Iterable[Entry], on_error: OnError | None) -> Iterator[Game]:
    if on_error is not None and not callable(on_error):
        raise TypeError(f"on_error must be a function of an SgfError, not {checks.show(on_error)}")
    # An error's traceback keeps this frame alive, so the file must be closed before it leaves.
    with contextlib.closing(entry for entry in found) as unread:
        del found
        for entry in unread:
            if on_error is not None and isinstance(entry.found, SgfError):
                on_error(entry.found)
            else:
                yield _game_or_raise(entry)


def _game_or_raise(entry: Entry) -> Game:
    if isinstance(entry.found, Exception):
        raise entry.found
    for message in entry.found.warnings:
        warnings.warn(message, SgfWarning, stacklevel=3)
    return entry.found


def _entries_in_data(data: bytes | str, encoding: str | None) -> Iterator[Entry]:
    if isinstance(data, bytearray | memoryview):
        data = bytes(data)
    elif not isinstance(data, str | bytes):
        raise TypeError(f"data must be bytes or a string, not {checks.show(data)}")
    if isinstance(data, bytes) and _archives.kind_of(data):
        return entries(io.BytesIO(data), encoding=encoding)
    if len(data) > _archives.MAX_BYTES:
        raise SgfError(f"{NO_FILE}: {_archives.TOO_LARGE}")
    if isinstance(data, str):
        return _entries_in_text(data, [], NO_FILE, "")
    return _entries_in_bytes(data, encoding, NO_FILE, "")


def _entries_in_bytes(data: bytes, encoding: str | None, name: str, member: str) -> Iterator[Entry]:
    try:
        text, warnings = decode(data, encoding)
    except SgfError as error:
        return iter([Entry(member, 0, SgfError(f"{name}{member}: {error}"))])
    return _entries_in_text(text, warnings, name, member)


def _entries_in_text(text: str, text_warnings: list[str], name: str, member: str) -> Iterator[Entry]:
    for number, found in enumerate(games_in(text)):
        source = f"{name}{member}, game {number + 1}" if number else name + member
        if isinstance(found, SgfError):
            yield Entry(member, number, SgfError(f"{source}: {found}"))
        else:
            if number == 0:
                found.warnings.extend(text_warnings)
            yield Entry(member, number, game_of(found, source))


def entries(
    path: FilePath | IO[bytes], *, allows_pipe: bool = True, encoding: str | None = None
) -> Generator[Entry, None, None]:
    """Yield all that a file holds, past any bad games and members. Warnings are left to the caller."""
    given = getattr(path, "name", None) if hasattr(path, "read") else path
    has_name = isinstance(given, str | bytes | os.PathLike)
    file_name = os.fsdecode(given) if has_name else NO_FILE  # type: ignore[arg-type]
    name = printable(file_name)
    try:
        for member, data, damage in _documents_in(path, allows_pipe):
            if damage is None:
                yield from _entries_in_bytes(data, encoding, name, member)
            else:
                yield Entry(member, 0, SgfError(f"{name}{member}: {damage}"))
    except NoRecordsError as error:
        yield Entry("", 0, NoRecordsError(f"{name}: {error}"))
    except OSError as error:
        yield Entry("", 0, error)


def _documents_in(path: FilePath | IO[bytes], allows_pipe: bool) -> Iterator[Document]:
    if isinstance(path, str | bytes | os.PathLike):
        with open(path, "rb", buffering=0, opener=None if allows_pipe else files.open_regular) as file:
            yield from _archives.documents(file, os.fstat(file.fileno()).st_size)
    elif hasattr(path, "read") and not isinstance(path.read(0), str):
        yield from _archives.documents(path)
    else:
        raise TypeError(f"path must be a path, or a file open in binary mode, not {checks.show(path)}")
