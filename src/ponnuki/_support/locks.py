"""Locks that a forked child can still take."""

import os
import threading


class ProcessLock:
    """A lock that is free again in a forked child. Each call returns the lock of this process."""

    def __init__(self) -> None:
        self._locks: dict[int, threading.RLock] = {}

    def __call__(self) -> "threading.RLock":
        return self._locks.setdefault(os.getpid(), threading.RLock())


# One lock serves all the fallback's boards. A fork waits for it, so the child sees no half-made move.
BOARDS = threading.RLock()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=BOARDS.acquire, after_in_parent=BOARDS.release, after_in_child=BOARDS.release)
