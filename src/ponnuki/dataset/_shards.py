"""Data sets of planes, in compressed shards."""

from __future__ import annotations

import collections
import dataclasses
import itertools
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ponnuki._game import encodings
from ponnuki._support import checks, files
from ponnuki.dataset import _folder
from ponnuki.dataset._job import claimed
from ponnuki.planes import observe, observe_globals

if TYPE_CHECKING:
    from ponnuki._support.types import Array, FilePath, Shape
    from ponnuki.dataset._task import Task
    from ponnuki.sgf import Game

_BOARDS_AT_ONCE = 256


def build(
    paths: FilePath | Iterable[FilePath],
    folder: FilePath,
    *,
    encoding: str = "alphazero",
    executor: Executor | None = None,
    history: int = 8,
    channels_last: bool = False,
    shard_size: int = 16_384,
    progress: Callable[[int, int], object] | None = None,
) -> dict[str, Any]:
    """Turn SGF files and folders into shards of at most `shard_size` positions, and return the manifest.

    Bad files are skipped and listed there. Running it again does only the work that is missing or whose
    files have changed. An `executor`'s workers must see the same files. `progress(done, total)` counts files.
    A folder that holds other data, or in which another build is running, is refused with ValueError.
    """
    encodings.get(encoding, history, bool, channels_last)
    options = _Options(
        encoding, int(history), bool(channels_last), checks.integer("shard_size", shard_size, 1)
    )
    settings = {"format": _folder.FORMAT, **dataclasses.asdict(options)}
    with claimed(paths, folder, settings, options.writer_for, executor, progress) as job:
        manifest = {**settings, **job.run()}
        job.finish(manifest, keeping={shard["file"] for shard in manifest["shards"]})
    return manifest


@dataclasses.dataclass(frozen=True)
class _Options:
    encoding: str
    history: int
    channels_last: bool
    shard_size: int

    def writer_for(self, task: Task) -> _ShardWriter:
        return _ShardWriter(task, self)


class _Row(NamedTuple):
    source: tuple[str, int]
    move: int
    player: int
    action: int
    is_legal: bool
    winner: int | None


class _ShardWriter:
    """Holds at most `shard_size` positions. A shard has one board shape, so mixed ones flush together."""

    def __init__(self, task: Task, options: _Options) -> None:
        self._task, self._options = task, options
        self._rows: dict[Shape, list[_Row]] = collections.defaultdict(list)
        self._planes: dict[Shape, Array] = {}
        self._globals: dict[Shape, list[Array]] = collections.defaultdict(list)
        self.shards: list[dict[str, Any]] = []

    def add(self, game: Game, source: tuple[str, int]) -> None:
        options, positions = self._options, enumerate(game.replay())
        while True:
            room = options.shard_size - sum(map(len, self._rows.values()))
            if not (some := list(itertools.islice(positions, min(room, _BOARDS_AT_ONCE)))):
                return
            rows, boards = self._rows[game.shape], [board for _, (board, _, _) in some]
            if game.shape not in self._planes:
                self._planes[game.shape] = self._allocate(room, game.shape)
            planes, masks = observe(
                boards, options.encoding, history=options.history, channels_last=options.channels_last
            )
            self._planes[game.shape][len(rows) : len(rows) + len(some)] = planes
            if options.encoding == "katago":
                self._globals[game.shape].append(observe_globals(boards))
            for mask, (move, (_, player, action)) in zip(masks, some, strict=True):
                rows.append(_Row(source, move, player, action, mask[action], game.winner))
            if len(some) == room:
                self.flush()

    def _allocate(self, positions: int, shape: Shape) -> Array:
        options = self._options
        encoding = encodings.get(options.encoding, options.history, bool, options.channels_last)
        shard = f"a shard of {options.shard_size} {shape[0]}x{shape[1]} positions"
        needed = positions * encoding.channels * shape[0] * shape[1]
        checks.memory(needed, f"with a history of {options.history}, {shard}")
        # Pages that are never written cost no memory.
        return np.empty((positions, *encoding.shape_for(shape)), bool)

    def flush(self) -> None:
        for shape, rows in self._rows.items():
            path = self._task.shard_path(len(self.shards), "npz")
            arrays = {"planes": self._planes.pop(shape)[: len(rows)], **_columns(rows)}
            if shape in self._globals:
                arrays["globals"] = np.concatenate(self._globals.pop(shape))
            _write_shard(path, arrays)
            self.shards.append(
                {"file": path.name, "shape": shape, "positions": len(rows), "bytes": path.stat().st_size}
            )
        self._rows.clear()


def _columns(rows: list[_Row]) -> dict[str, Array]:
    numbers = {source: number for number, source in enumerate(dict.fromkeys(row.source for row in rows))}
    return {
        "action": np.array([row.action for row in rows], np.int32),
        "player": np.array([row.player for row in rows], np.int8),
        "legal": np.array([row.is_legal for row in rows]),
        "outcome": np.array([row.player * (row.winner or 0) for row in rows], np.int8),
        "outcome_known": np.array([row.winner is not None for row in rows]),
        "move": np.array([row.move for row in rows], np.int32),
        "game": np.array([numbers[row.source] for row in rows], np.int32),
        "source_path": np.array([path for path, _ in numbers]),
        "source_index": np.array([index for _, index in numbers], np.int32),
    }


def _write_shard(path: Path, arrays: dict[str, Array]) -> None:
    # What np.savez_compressed writes, but at the quickest level and with no date in it.
    with (
        files.written_atomically(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read(folder: FilePath) -> Iterator[dict[str, Array]]:
    """Yield the arrays of each shard of a finished data set, by name."""
    for shard in _folder.read_manifest(folder, {"shards": [{"file": str}]}, is_packed=False)["shards"]:
        yield _read_shard(Path(folder, Path(shard["file"]).name))


def _read_shard(path: Path) -> dict[str, Array]:
    try:
        with open(path, "rb") as file, np.load(file) as arrays:
            return dict(arrays)
    except FileNotFoundError:
        raise FileNotFoundError(f"{path} is missing; run the build again") from None
    except (EOFError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"{path} is damaged ({error}); delete it, and run the build again") from None
