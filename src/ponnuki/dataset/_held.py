"""The games that a Writer has not yet flushed. Each reaches the disk once, whatever interrupts it."""

from __future__ import annotations

import collections
import contextlib
import functools
import os
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from ponnuki.dataset import _folder, _store
from ponnuki.dataset._lock import locked
from ponnuki.dataset._records import Records

if TYPE_CHECKING:
    from ponnuki._support.types import Shape

_this_thread = threading.local()


def in_turn(action: Callable[[], object]) -> None:
    """Run an action that takes locks. If it has interrupted another, it runs when that one ends.

    A finalizer or a signal handler can start in the middle of a flush, and would wait for itself for ever.
    """
    if (put_off := getattr(_this_thread, "put_off", None)) is not None:
        put_off.append(action)
        return
    put_off = []
    try:
        _this_thread.put_off = put_off
        action()
    finally:
        _this_thread.put_off = None
        with contextlib.ExitStack() as stack:  # which goes on past one that fails
            for later in reversed(put_off):
                stack.callback(in_turn, later)


class Held:
    """It is kept apart from its Writer so that it can outlive it."""

    def __init__(self, folder: Path, flush_every: int, check_folder: Callable[[Path], bool]) -> None:
        self._folder, self._flush_every, self._check_folder = folder, flush_every, check_folder
        self._owner = 0
        self._adopt()

    def add(self, shape: Shape, moves: int, record: bytes) -> None:
        in_turn(functools.partial(self._add, shape, moves, record))

    def flush(self) -> None:
        in_turn(self._flush)

    def _adopt(self) -> None:
        """A forked child starts with none, or its parent's games would be written twice."""
        if self._owner == os.getpid():
            return
        from multiprocessing.util import Finalize

        self._games: dict[Shape, Records] = collections.defaultdict(Records)
        self._lock, self._owner = threading.Lock(), os.getpid()
        # A pool's workers end without running `atexit`.
        Finalize(self, _flush_if_alive, (weakref.ref(self),), exitpriority=0)

    def _add(self, shape: Shape, moves: int, record: bytes) -> None:
        self._adopt()
        with self._lock:
            self._games[shape].add(moves, record)
            count = sum(len(records.moves) for records in self._games.values())
        if count >= self._flush_every:
            self._flush()

    def _flush(self) -> None:
        self._adopt()
        # The damaged files of one size do not hold up the other sizes.
        with self._lock, contextlib.ExitStack() as stack:
            for shape in self._games:
                stack.callback(self._write, shape)

    def _write(self, shape: Shape) -> None:
        if not self._check_folder(self._folder):
            raise FileNotFoundError(f"{self._folder / _folder.MANIFEST} has been deleted")
        with locked(self._folder, waits=True):
            records, before = self._games[shape], _store.count_games(self._folder, shape)
            try:
                del self._games[shape]
                _store.append(self._folder, shape, [(records.sizes(), records.data())])
            except BaseException:
                if _store.count_games(self._folder, shape) == before:  # Ctrl-C can come after they are in
                    self._games[shape] = records
                raise


def _flush_if_alive(reference: weakref.ref[Held]) -> None:
    if (held := reference()) is not None:
        held.flush()
