"""Takes records out of zip and tar archives and compressed files, a member at a time and only in memory."""

import importlib
import io
import re
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from ponnuki._support import files
from ponnuki._support.checks import printable
from ponnuki.errors import SgfError

MAX_BYTES = 256 * 2**20  # in a file of records, or a member
MAX_GROWTH = 200  # beyond MAX_BYTES, an archive may unpack to this many times its size
HEAD_BYTES = 512
_DEEPEST = 4  # a tar.gz is two deep
_CHUNK_BYTES = 2**20
_ZIP_END_BYTES = 2**16 + 100  # the longest comment, and the records before it
_ZIP_COUNT_WRAPS = 2**16
_KINDS = {
    b"\x1f\x8b": "gzip",
    b"BZh": "bz2",
    b"\xfd7zXZ": "lzma",
    b"PK\x03\x04": "zip",
    b"PK\x05\x06": "zip",
    b"7z\xbc\xaf": "7z",
    b"Rar!": "RAR",
    b"\x28\xb5\x2f\xfd": "Zstandard",
}
_UNPACKED = ("gzip", "bz2", "lzma", "tar", "zip")
_MAGICS = tuple(_KINDS)
_TAR_CHECKSUM = re.compile(rb"[ 0-7]{6}[\0 0-7][\0 ]")
_RECORD_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:\(\s*;|\\HS)")
_NGF_MOVE = re.compile(rb"[\r\n]PMAB[BW][A-Z]{4}")
TOO_LARGE = f"a file may have at most {MAX_BYTES // 2**20} MiB; split this collection"


class Document(NamedTuple):
    """A file's content, or what went wrong with it. `member` is a slash and its path in any archives."""

    member: str
    data: bytes = b""
    error: str | None = None


class NoRecordsError(SgfError):
    """An archive that holds only other things."""


class _GrowthError(SgfError):
    """It ends the whole file, where any other error ends one member."""


def kind_of(head: bytes) -> str | None:
    """Return the kind of container that starts with these bytes, or None."""
    if head.startswith(_MAGICS):
        return next(kind for magic, kind in _KINDS.items() if head.startswith(magic))
    has_header = head[99:100] == b"\0" or head[257:262] == b"ustar"
    return "tar" if has_header and _TAR_CHECKSUM.match(head, 148) else None


def _may_hold_records(head: bytes) -> bool:
    return bool(_RECORD_START.match(head) or _NGF_MOVE.search(head)) or kind_of(head) in _UNPACKED


class _Budget:
    def __init__(self) -> None:
        self.packed = self.unpacked = 0

    def spend(self, size: int) -> None:
        self.unpacked += size
        if self.unpacked > MAX_BYTES + (MAX_GROWTH * self.packed):
            raise _GrowthError(f"it unpacks to over {MAX_BYTES // 2**20} MiB and {MAX_GROWTH} times its size")


class _Metered(io.RawIOBase):
    """Gives back the head that was read from a stream, then the rest, and counts it all."""

    def __init__(self, head: bytes, stream: IO[bytes], budget: _Budget, is_outermost: bool) -> None:
        self._head, self._stream, self._budget, self._is_outermost = head, stream, budget, is_outermost

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        size = _CHUNK_BYTES if size < 0 else min(size, _CHUNK_BYTES)
        if self._head:
            data, self._head = self._head[:size], self._head[size:]
        else:
            data = self._stream.read(size)
        if self._is_outermost:
            self._budget.packed += len(data)
        else:
            self._budget.spend(len(data))
        return data


def documents(stream: IO[bytes], size: int = 0) -> Iterator[Document]:
    """Yield the records in a stream, which may have this `size`. A damaged container ends with an error."""
    found = _documents(stream, size, "", _Budget(), 0)
    try:
        first = next(found, None)
        if first is None:
            raise NoRecordsError("this archive holds no SGF, GIB or NGF file")
        yield first
        yield from found
    except _GrowthError as error:
        yield Document("", error=str(error))


def _documents(stream: IO[bytes], size: int, member: str, budget: _Budget, depth: int) -> Iterator[Document]:
    """An error in reading the outermost file itself is not caught."""
    kind = None
    try:
        head = stream.read(HEAD_BYTES)
        while 0 < len(head) < HEAD_BYTES and (more := stream.read(HEAD_BYTES - len(head))):
            head += more
        if member and not (files.is_record_name(member) or _may_hold_records(head)):
            return
        kind, source = kind_of(head), _Metered(head, stream, budget, depth == 0)
        if kind is None:
            yield Document(member, _read_all(source, size))
        elif depth == _DEEPEST:
            raise SgfError(f"archives may be nested at most {_DEEPEST} deep")
        elif kind in ("gzip", "bz2", "lzma"):
            with importlib.import_module(kind).open(source) as unpacked:
                yield from _documents(unpacked, 0, member, budget, depth + 1)
        elif kind == "tar":
            yield from _tar_members(source, member, budget, depth + 1)
        elif kind == "zip":
            # Its index is at its end, so it must be able to seek.
            can_seek = depth == 0 and getattr(stream, "seekable", bool)()
            seekable = stream if can_seek else io.BytesIO(_read_all(source, size))
            yield from _zip_members(seekable, member, budget, depth + 1)
        else:
            raise SgfError(f"this is a {kind} archive; unpack it first")
    except (_GrowthError, MemoryError):
        raise
    except SgfError as error:
        yield Document(member, error=str(error))
    except Exception as error:  # each library has its own, and they are not all documented
        if depth == 0 and not kind:
            raise
        yield Document(member, error=f"it is damaged, or cannot be read: {printable(error)}")


def _read_all(source: _Metered, declared_size: int) -> bytes:
    chunks: list[bytes] = []
    size = 0
    while max(size, declared_size) <= MAX_BYTES:
        if not (chunk := source.read()):
            return b"".join(chunks)
        chunks.append(chunk)
        size += len(chunk)
    raise SgfError(TOO_LARGE)


def _inner_name(member: str, name: str) -> str | None:
    """Return None for the notes that macOS keeps beside each file."""
    is_resource_fork = name.rpartition("/")[2].startswith("._")
    return None if is_resource_fork else f"{member}/{printable(name.removeprefix('./'))}"


def _tar_members(source: _Metered, member: str, budget: _Budget, depth: int) -> Iterator[Document]:
    import tarfile

    with tarfile.open(fileobj=source, mode="r|", errors="replace") as archive:
        while (entry := archive.next()) is not None:
            archive.members.clear()  # type: ignore[attr-defined]  # or it would keep a million
            content = archive.extractfile(entry) if entry.isreg() else None
            if content is not None and (name := _inner_name(member, entry.name)):
                yield from _documents(content, entry.size, name, budget, depth)
        # tarfile takes a cut or a damaged header for the end.
        if archive.fileobj.tell() - archive.offset < tarfile.BLOCKSIZE or _has_more(archive.fileobj):
            raise SgfError("this tar archive is cut off or damaged")


def _has_more(stream: Any) -> bool:
    """Tell whether any bytes but zeros remain. Reading them also tests a compressed file's checksum."""
    return any(chunk.strip(b"\0") for chunk in iter(lambda: stream.read(_CHUNK_BYTES), b""))


def _zip_members(stream: IO[bytes], member: str, budget: _Budget, depth: int) -> Iterator[Document]:
    import zipfile

    if depth == 1:
        budget.packed = stream.seek(0, io.SEEK_END)
    with zipfile.ZipFile(stream) as archive:
        for entry in archive.infolist():
            name = _inner_name(member, entry.filename)
            try:
                content = archive.open(entry)  # which checks the name against the member's own header
            except (NotImplementedError, RuntimeError, zipfile.BadZipFile) as error:
                if isinstance(error, zipfile.BadZipFile) or files.is_record_name(name or ""):
                    yield Document(name or member, error=f"it cannot be unpacked: {printable(error)}")
                continue
            with content:
                if name and not entry.is_dir():
                    yield from _documents(content, entry.file_size, name, budget, depth)
        listed, declared = len(archive.infolist()), _members_declared(stream)
    if (listed - declared) % _ZIP_COUNT_WRAPS:
        raise SgfError(f"this zip's directory is damaged: it lists {listed} of {declared} members")


def _members_declared(stream: IO[bytes]) -> int:
    """Return the count at the end of a zip. zipfile does not check its directory against that."""
    stream.seek(max(stream.seek(0, io.SEEK_END) - _ZIP_END_BYTES, 0))
    before, _, end = stream.read().rpartition(b"PK\x05\x06")
    zip64_end = before[-76:]
    is_zip64 = zip64_end.startswith(b"PK\x06\x06")
    return int.from_bytes(zip64_end[32:40] if is_zip64 else end[6:8], "little")
