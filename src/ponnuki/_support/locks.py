"""A lock that a forked child can still take."""

import os
import threading


class ProcessLock:
    """A lock that is free again in a forked child. Each call returns the lock of this process."""

    def __init__(self) -> None:
        self._locks: dict[int, threading.RLock] = {}

    def __call__(self) -> "threading.RLock":
        return self._locks.setdefault(os.getpid(), threading.RLock())
