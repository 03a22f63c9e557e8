"""Keeps two builds out of one folder. The system holds the lock, so it ends with its process."""

from __future__ import annotations

import contextlib
import errno
import os
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

from ponnuki.dataset import _folder

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

# A POSIX lock never refuses its own process, so builds in this one are told apart here.
_owners: dict[tuple[int, str], object] = {}


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a data set's folder for the length of a block. Raises ValueError if another build has it."""
    path = folder / _folder.RECEIPTS / "lock"
    path.parent.mkdir(parents=True, exist_ok=True)
    key, token = (os.getpid(), os.path.realpath(path)), object()
    refusal = ValueError(f"another build is running in {folder}; wait for it, or choose another folder")
    if _owners.setdefault(key, token) is not token:
        raise refusal
    try:
        with open(path, "ab") as file:
            if not _try_to_lock(file.fileno(), folder):
                raise refusal
            yield
    finally:
        del _owners[key]


def _try_to_lock(descriptor: int, folder: Path) -> bool:
    try:
        if sys.platform == "win32":
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            # Not flock: forked workers would inherit that, and keep it after their parent was killed.
            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EAGAIN):
            return False
        message = f"{folder} cannot be locked ({error.strerror}), so run only one build in it at a time"
        warnings.warn(message, RuntimeWarning, stacklevel=1)
    return True
