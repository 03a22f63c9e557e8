"""The games that a Writer has not yet flushed. Each reaches the disk once, whatever interrupts it."""

import collections
import contextlib
import functools
import os
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ponnuki._support.types import Shape
from ponnuki.dataset import _folder, _store
from ponnuki.dataset._format import PackedGames

_this_thread = threading.local()


def run_or_defer(action: Callable[[], object]) -> None:
    """Run an action that takes locks. If it has interrupted another, it runs when that one ends.

    A finalizer or a signal handler can start in the middle of a flush, and would wait for itself for ever.
    """
    if (deferred := getattr(_this_thread, "deferred", None)) is not None:
        deferred.append(action)
        return
    deferred = []
    try:
        _this_thread.deferred = deferred
        action()
    finally:
        _this_thread.deferred = None
        with contextlib.ExitStack() as stack:  # which goes on past one that fails
            for later in reversed(deferred):
                stack.callback(run_or_defer, later)


class WriteBuffer:
    """The games that wait for a flush. It is kept apart from its Writer so that it can outlive it."""

    def __init__(self, folder: Path, flush_every: int) -> None:
        self._folder, self._flush_every = folder, flush_every
        self._owner, self._is_open = 0, True
        self._reset_after_fork()

    def add(self, shape: Shape, moves: int, record: bytes) -> None:
        run_or_defer(functools.partial(self._add, shape, moves, record))

    def flush(self) -> None:
        run_or_defer(self._flush)

    def close(self) -> None:
        """Flush. A game that another thread is adding is either refused, or is in time for this flush."""
        run_or_defer(self._close)

    def check_open(self) -> None:
        if not self._is_open:
            raise ValueError("this Writer is closed")

    def _reset_after_fork(self) -> None:
        """Empty the buffer in a forked child, so that its parent's games are not written twice."""
        if self._owner == os.getpid():
            return
        from multiprocessing.util import Finalize

        self._games: dict[Shape, PackedGames] = collections.defaultdict(PackedGames)
        self._lock, self._owner = threading.Lock(), os.getpid()
        # A pool's workers end without running `atexit`.
        Finalize(self, _flush_if_alive, (weakref.ref(self),), exitpriority=0)

    def _add(self, shape: Shape, moves: int, record: bytes) -> None:
        self._reset_after_fork()
        with self._lock:
            self.check_open()
            self._games[shape].add(moves, record)
            count = sum(len(records.moves) for records in self._games.values())
        if count >= self._flush_every:
            self._flush()

    def _close(self) -> None:
        self._is_open = False
        self._flush()

    def _flush(self) -> None:
        self._reset_after_fork()
        # The damaged files of one size do not hold up the other sizes.
        with self._lock, contextlib.ExitStack() as stack:
            for shape in self._games:
                stack.callback(self._write, shape)

    def _write(self, shape: Shape) -> None:
        with _folder.locked(self._folder, waits=True):
            manifest, store = writers_manifest(self._folder), _store.Store(self._folder, shape)
            if manifest is None:
                raise FileNotFoundError(f"{self._folder / _folder.MANIFEST} has been deleted")
            sizes = manifest.get("sizes", [])
            is_listed = {"shape": list(shape)} in sizes
            records = self._games[shape]
            before = store.read_counts().games if is_listed else store.count_games()
            try:
                del self._games[shape]
                store.append([records])
            except BaseException:
                if store.count_games() == before:  # Ctrl-C can come after they are in
                    self._games[shape] = records
                raise
            if not is_listed:  # so that the loss of its files would be noticed
                manifest |= {"format": _folder.PACKED_FORMAT, "sizes": [*sizes, {"shape": list(shape)}]}
                _folder.write_json(self._folder / _folder.MANIFEST, manifest)


def writers_manifest(folder: Path) -> dict[str, Any] | None:
    """Return the manifest of a Writer's folder, or None if it has no data. Refuse any other folder."""
    manifest = _folder.read_json(folder / _folder.MANIFEST, {"format": int, "packed": str})
    if manifest is None and not (_folder.holds_data(folder) or (folder / _folder.INPUTS).exists()):
        return None
    # Another writer may have claimed the folder in the meantime.
    manifest = manifest or _folder.read_json(folder / _folder.MANIFEST, {"format": int, "packed": str})
    if manifest is None or manifest["packed"] != _folder.SELF_PLAY:
        raise ValueError(f"{folder} holds a data set that is not a Writer's, or whose manifest is damaged")
    _folder.check_format(folder / _folder.MANIFEST, manifest["format"], _folder.PACKED_FORMAT)
    return manifest


def _flush_if_alive(reference: weakref.ref[WriteBuffer]) -> None:
    if (buffer := reference()) is not None:
        buffer.flush()
