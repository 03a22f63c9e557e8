"""Lets one build or writer into a folder. The system holds the lock, so it ends with its process."""

from __future__ import annotations

import contextlib
import errno
import os
import sys
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from ponnuki.dataset import _folder

_SECONDS_BETWEEN_TRIES = 0.005
_held: set[BinaryIO] = set()


def _let_go_in_child() -> None:
    """A forked worker would otherwise keep a lock after its parent was killed."""
    while _held:
        _held.pop().close()


if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

    os.register_at_fork(after_in_child=_let_go_in_child)


@contextlib.contextmanager
def locked(folder: Path, waits: bool = False) -> Iterator[None]:
    """Hold a data set's folder for the length of a block. If another has it, wait or raise ValueError."""
    path = folder / _folder.RECEIPTS / "lock"
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "ab", buffering=0) as file:
        _held.add(file)
        try:
            while not _try_to_lock(file.fileno(), folder):
                if not waits:
                    raise ValueError(
                        f"another build is running in {folder}; wait for it, or choose another folder"
                    )
                time.sleep(_SECONDS_BETWEEN_TRIES)
            yield
        finally:
            _held.discard(file)


def _try_to_lock(descriptor: int, folder: Path) -> bool:
    try:
        if sys.platform == "win32":
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            # Not lockf, which is lost when any code in the process opens the file and closes it.
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EAGAIN):
            return False
        message = f"{folder} cannot be locked ({error.strerror}), so use one build or writer at a time"
        warnings.warn(message, RuntimeWarning, stacklevel=1)
    return True
