"""Packs records as moves."""

from __future__ import annotations

import collections
import contextlib
import dataclasses
import hashlib
import itertools
import json
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ponnuki._position import events
from ponnuki._support import files
from ponnuki.dataset import _folder, _store
from ponnuki.dataset._format import Records, record_of
from ponnuki.dataset._tasks import Progress, check_arguments, results_in_order
from ponnuki.sgf._game import main_line_of
from ponnuki.sgf._reader import entries
from ponnuki.sgf._values import read_score

if TYPE_CHECKING:
    from ponnuki._support.types import FilePath, Shape
    from ponnuki.sgf import Game

SETTINGS = {"format": _folder.PACKED_FORMAT, "packed": "records"}
_DATA_FILE = re.compile(r"[0-9]+x[0-9]+(?:-[0-9]+)?\.(?:index|games|sources)")
_FILES_A_TASK = 64
_MAX_TASKS_AHEAD = 1024
_MAX_BUFFERED_BYTES = 2**24


def pack(
    paths: FilePath | Iterable[FilePath],
    folder: FilePath,
    *,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Store the games in files and folders as moves, for `open`, and return the manifest.

    A game or a file that cannot be read is listed there as skipped. An `executor`'s workers must see the same
    files. `progress(done, total)` counts files.

    A finished folder is packed afresh only if it is damaged or a record has changed, and keeps its old games
    until the new ones are all written. One that holds other data, or is in use, is refused with ValueError.
    """
    check_arguments(executor, progress)
    target = Path(folder).absolute()
    with _folder.claimed(paths, target, SETTINGS) as records:
        manifest = _folder.read_json(
            target / _folder.MANIFEST, {"format": int, "fingerprint": str, "files": dict}
        )
        is_current = manifest and manifest["fingerprint"] == fingerprint_of(records)
        if not (manifest and is_current and manifest["files"] == _crcs(target, manifest["files"])):
            return pack_afresh(records, target, executor, progress)
        if progress:
            progress(len(records), len(records))
        return manifest


def fingerprint_of(records: list[Path]) -> str:
    """Return a digest that changes whenever one of these files does."""
    digest = hashlib.sha256()
    for file in records:
        try:
            status = file.stat()
            version = status.st_size, status.st_mtime_ns, os.access(file, os.R_OK)
        except OSError:
            version = None
        digest.update(ascii((str(file), version)).encode())
    return digest.hexdigest()


@dataclasses.dataclass
class _Chunk:
    """The games of some files, by board size, and what the manifest says of them."""

    records: dict[Shape, Records] = dataclasses.field(
        default_factory=lambda: collections.defaultdict(Records)
    )
    size: int = 0  # in bytes
    files: int = 0  # that end in this chunk
    games: int = 0
    games_without_result: int = 0
    skipped: list[dict[str, Any]] = dataclasses.field(default_factory=list)
    warnings: list[str] = dataclasses.field(default_factory=list)
    missing: list[str] = dataclasses.field(default_factory=list)

    def add(self, game: Game, source: tuple[str, int]) -> None:
        self.games += 1
        self.games_without_result += game.winner is None
        line = main_line_of(game)
        if line.move_count:
            score = read_score(game.result, game.winner)
            record = record_of(
                line.board_after(events.NONE), line.events, line.move_count, game.winner, score
            )
            self.records[line.shape].add(line.move_count, record, source)
            self.size += len(record)


def _read_files(names_and_paths: list[tuple[str, str]]) -> Iterator[_Chunk]:
    """Read files, each given as the user named it and as a worker elsewhere can open it."""
    chunk = _Chunk()
    for name, path in names_and_paths:
        games_kept: collections.Counter[str] = collections.Counter()  # by the name of the file or the member
        skipped: list[dict[str, Any]] = []
        for member, number, found in entries(path, allows_pipe=False):
            if isinstance(found, Exception):
                skipped.append({"path": name + member, "error": str(found).replace(path, name)})
                chunk.missing += [path] if isinstance(found, FileNotFoundError) else []
                continue
            games_kept[name + member] += 1
            chunk.warnings += [warning.replace(path, name) for warning in found.warnings]
            chunk.add(found, (name + member, number))
            if chunk.size > _MAX_BUFFERED_BYTES:
                yield chunk
                chunk = _Chunk()
        chunk.skipped += [entry | {"games_kept": games_kept[entry["path"]]} for entry in skipped]
        chunk.files += 1
    yield chunk


def _read_files_at_once(names_and_paths: list[tuple[str, str]]) -> Iterable[_Chunk]:
    return list(_read_files(names_and_paths))


class _Output:
    """A pack's new files. They take names that are free, so a reader of the old ones is undisturbed."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._buffered_bytes = folder, 0
        self._buffered: dict[Shape, list[Records]] = collections.defaultdict(list)
        self.stores: dict[Shape, _store.Store] = {}

    def add(self, chunk: _Chunk) -> None:
        for shape, records in chunk.records.items():
            self._buffered[shape].append(records)
        self._buffered_bytes += chunk.size
        if self._buffered_bytes > _MAX_BUFFERED_BYTES:
            self.flush()

    def flush(self) -> None:
        for shape, pieces in self._buffered.items():
            if shape not in self.stores:
                stores = (_store.Store(self._folder, shape, serial) for serial in itertools.count(1))
                self.stores[shape] = next(
                    store for store in stores if not any(map(os.path.lexists, store.paths))
                )
            self.stores[shape].append(pieces)
            with open(self.stores[shape].sources_path, "ab") as file:
                file.writelines(
                    json.dumps(source).encode() + b"\n" for piece in pieces for source in piece.sources
                )
                files.sync(file)
        self._buffered.clear()
        self._buffered_bytes = 0


def pack_afresh(
    records: list[Path], folder: Path, executor: Executor | None, progress: Progress | None
) -> dict[str, Any]:
    """Pack these files into a folder that the caller holds, and return the manifest."""
    manifest: dict[str, Any] = {**SETTINGS, "fingerprint": fingerprint_of(records)}
    manifest |= {"games": 0, "games_without_result": 0, "skipped": [], "warnings": []}
    old = _folder.read_json(folder / _folder.MANIFEST, {"files": dict})
    _delete_data(folder, keeping=old["files"] if old else ())
    named = [(str(file), str(file.absolute())) for file in records]
    tasks = [named[start : start + _FILES_A_TASK] for start in range(0, len(named), _FILES_A_TASK)]
    read = _read_files if executor is None else _read_files_at_once
    output, files_done = _Output(folder), 0
    report = progress or (lambda done, total: None)
    report(0, len(records))
    with contextlib.closing(results_in_order(read, tasks, executor, _MAX_TASKS_AHEAD)) as results:
        for chunk in itertools.chain.from_iterable(results):
            if unseen := [path for path in chunk.missing if os.path.exists(path)]:
                raise RuntimeError(
                    f"the executor's workers must see the same files, and cannot find {unseen[0]}"
                )
            output.add(chunk)
            for name in ("games", "games_without_result", "skipped", "warnings"):
                manifest[name] += getattr(chunk, name)
            files_done += chunk.files
            report(files_done, len(records))
    output.flush()
    stores = [store for _, store in sorted(output.stores.items())]
    manifest = _publish(folder, manifest, stores)
    if any(store.serial > 1 for store in stores):
        # On Windows the usual names stay taken while a reader has the old files open.
        with contextlib.suppress(OSError):
            manifest = _publish(folder, manifest, [store.linked_to_usual_name() for store in stores])
    return manifest


def _publish(folder: Path, manifest: dict[str, Any], stores: list[_store.Store]) -> dict[str, Any]:
    """Make these the folder's data, in one step, and then delete any other."""
    sizes = [store.summary() for store in stores]
    names = [path.name for store in stores for path in store.paths]
    positions = sum(size["positions"] for size in sizes)
    published = manifest | {"positions": positions, "sizes": sizes, "files": _crcs(folder, names)}
    _folder.write_json(folder / _folder.MANIFEST, published)
    _delete_data(folder, keeping=names)
    return published


def _delete_data(folder: Path, keeping: Iterable[str]) -> None:
    for name in set(filter(_DATA_FILE.fullmatch, os.listdir(folder))).difference(keeping):
        with contextlib.suppress(
            PermissionError
        ):  # Windows keeps a file that is open; the next pack deletes it
            (folder / name).unlink()


def _crcs(folder: Path, names: Iterable[str]) -> dict[str, int]:
    """Return the CRC-32 of each of these data files that is there."""
    crcs = {}
    for name in names:
        if _DATA_FILE.fullmatch(name) and (folder / name).is_file():
            with open(folder / name, "rb") as file:
                crcs[name] = 0
                while block := file.read(2**20):
                    crcs[name] = zlib.crc32(block, crcs[name])
    return crcs
