"""Packs records as moves. Each task writes parts, which are then joined into two files for each size."""

from __future__ import annotations

import collections
import hashlib
import zlib
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ponnuki._support import files
from ponnuki.dataset import _folder, _store
from ponnuki.dataset._job import Job, claimed
from ponnuki.dataset._records import Records, record_of
from ponnuki.sgf._game import main_line_of
from ponnuki.sgf._values import read_score

if TYPE_CHECKING:
    from ponnuki._support.types import Array, FilePath, Shape
    from ponnuki.dataset._task import Task
    from ponnuki.sgf import Game

_SETTINGS = {"format": _folder.PACKED_FORMAT, "packed": "records"}
_FINISHED = {"fingerprint": str, "files": dict, "sizes": list}
_MAX_BYTES_HELD = 2**24


def pack(
    paths: FilePath | Iterable[FilePath],
    folder: FilePath,
    *,
    executor: Executor | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> dict[str, Any]:
    """Store the games in files and folders as moves, for `open`, and return the manifest.

    The arguments, the skipping of bad files and the resuming are as for `build`. A finished folder is left
    alone, unless it is damaged or a record has changed; then it is packed afresh.
    """
    with claimed(paths, folder, _SETTINGS, _PartWriter, executor, progress) as job:
        fingerprint = hashlib.sha256("".join(task.fingerprint for task in job.tasks).encode()).hexdigest()
        manifest = _folder.read_json(job.folder / _folder.MANIFEST, _FINISHED)
        if manifest and manifest["fingerprint"] == fingerprint and manifest["files"] == _crcs(job.folder):
            job.report(0)
        else:
            totals = job.run()
            sizes = _join(job, totals.pop("shards"))
            files_and_inputs = {"files": _crcs(job.folder), "fingerprint": fingerprint}
            manifest = {**_SETTINGS, "sizes": sizes, **totals, **files_and_inputs}
        job.finish(manifest, keeping=())
        for task in job.tasks:
            task.receipt_path.unlink(missing_ok=True)
    return manifest


class _PartWriter:
    """A part holds the games of one size: their `Records.sizes`, and then their records."""

    def __init__(self, task: Task) -> None:
        self._task, self._bytes_held = task, 0
        self._held: dict[Shape, Records] = collections.defaultdict(Records)
        self.shards: list[dict[str, Any]] = []

    def add(self, game: Game, source: tuple[str, int]) -> None:
        line = main_line_of(game)
        if not line.move_count:
            return
        score = read_score(game.result, game.winner)
        record = record_of(line.empty_board(), line.events, line.move_count, game.winner, score)
        self._held[line.shape].add(line.move_count, record)
        self._bytes_held += len(record)
        if self._bytes_held > _MAX_BYTES_HELD:
            self.flush()

    def flush(self) -> None:
        for shape, records in self._held.items():
            path = self._task.shard_path(len(self.shards), "part")
            data = records.sizes().tobytes() + records.data()
            with files.written_atomically(path, is_durable=False) as file:  # its CRC would tell
                file.write(data)
            counts = {"games": len(records.moves), "positions": sum(records.moves), "bytes": len(data)}
            self.shards.append({"file": path.name, "shape": shape, **counts, "crc32": zlib.crc32(data)})
        self._held.clear()
        self._bytes_held = 0


def _read_part(folder: Path, part: dict[str, Any]) -> tuple[Array, bytes]:
    data = (folder / part["file"]).read_bytes()
    sizes = np.frombuffer(data, "<u8", 2 * part["games"]).reshape(-1, 2)
    return sizes, data[sizes.nbytes :]


def _join(job: Job, parts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return the counts for each board size."""
    job.withdraw_manifest()
    # Deleted and not overwritten, so that a reader who has them open is undisturbed.
    for path in _stored_files(job.folder):
        path.unlink()
    by_shape, sizes = collections.defaultdict(list), []
    for part in parts:
        by_shape[tuple(part["shape"])].append(part)
    for shape, own in sorted(by_shape.items()):
        counts = _store.append(job.folder, shape, (_read_part(job.folder, part) for part in own))
        sizes.append(_store.summary(shape, counts))
    return sizes


def _stored_files(folder: Path) -> list[Path]:
    return [
        path for shape in _store.shapes_in(folder) for path in _store.paths_of(folder, shape) if path.exists()
    ]


def _crcs(folder: Path) -> dict[str, int]:
    crcs = {}
    for path in _stored_files(folder):
        with open(path, "rb", opener=files.open_regular) as file:
            crcs[path.name] = 0
            while block := file.read(2**20):
                crcs[path.name] = zlib.crc32(block, crcs[path.name])
    return crcs
