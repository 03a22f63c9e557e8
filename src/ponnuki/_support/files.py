"""Finding and opening records, and writing files whole or not at all."""

from __future__ import annotations

import collections
import contextlib
import errno
import functools
import os
import re
import shutil
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

if TYPE_CHECKING:
    from ponnuki._support.types import FilePath


_RECORD_NAME = re.compile(r"\.(?:(?:sgfs?|gib|ngf|tar)(?:\.gz|\.bz2|\.xz)?|zip|tgz)\Z", re.IGNORECASE)


def is_record_name(name: str) -> bool:
    """Tell whether a name is that of a record, or of an archive that may hold some."""
    return _RECORD_NAME.search(name) is not None


def listed(paths: FilePath | Iterable[FilePath]) -> list[Path]:
    """Return one path, or several, as a list."""
    return [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def find_records(paths: FilePath | Iterable[FilePath]) -> list[Path]:
    """Return these paths, each once, with each folder replaced by the records and archives below it.

    A folder that cannot be listed stays in the result, so that whoever opens it reports why.
    """
    found = {root: [] if os.path.isdir(root) else [root] for root in listed(paths)}
    pending = collections.deque((root, root) for root, files in found.items() if not files)
    visited = set()
    while pending:
        root, folder = pending.popleft()
        if (real_path := os.path.realpath(folder)) in visited:
            continue
        visited.add(real_path)
        try:
            entries = sorted(folder.iterdir())
        except OSError:
            found[root].append(folder)
            continue
        for entry in entries:
            if not os.path.isdir(entry):
                if is_record_name(entry.name):
                    found[root].append(entry)
            elif os.path.islink(entry):
                # Links go last, so a folder that is reached both ways keeps its own name.
                pending.append((root, entry))
            else:
                pending.appendleft((root, entry))
    return _each_once([file for files in found.values() for file in sorted(files)])


def _each_once(files: list[Path]) -> list[Path]:
    """Keep the first name of each file that has several, by links or by spelling."""
    real_folder = functools.cache(os.path.realpath)  # resolving every file in full would be slow
    first_names: dict[str, Path] = {}
    for file in files:
        is_linked = os.path.islink(file) and os.path.exists(file)
        real = os.path.realpath(file) if is_linked else os.path.join(real_folder(file.parent), file.name)
        first_names.setdefault(real, file)
    return list(first_names.values())


def open_regular(path: FilePath, flags: int) -> int:
    """An opener for `open` that refuses pipes and devices, which could block for ever."""
    descriptor = os.open(path, flags | getattr(os, "O_NONBLOCK", 0))
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(errno.EINVAL, "Not a regular file", os.fspath(path))
    return descriptor


@contextlib.contextmanager
def written_atomically(path: FilePath) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` once the block has succeeded."""
    if os.path.exists(path) and not os.path.isfile(path):
        # A pipe or a device cannot be replaced.
        with open(path, "wb") as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            yield file
            sync(file)
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except OSError as error:
        if error.filename == str(draft):
            error.filename = os.fspath(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def sync(file: BinaryIO) -> None:
    """Wait until what was written is on the disk."""
    file.flush()
    os.fsync(file.fileno())
