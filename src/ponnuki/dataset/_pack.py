"""Converts game records to a packed data set."""

import collections
import contextlib
import functools
import hashlib
import itertools
import json
import os
import re
import zlib
from collections.abc import Iterable
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from ponnuki._support import files
from ponnuki._support.types import FilePath, Shape
from ponnuki.dataset import _folder, _store
from ponnuki.dataset._format import PackedGames
from ponnuki.dataset._records import Options, PackedGame, read_files, read_files_at_once
from ponnuki.dataset._tasks import Progress, check_arguments, results_in_order

SETTINGS = {"format": _folder.PACKED_FORMAT, "packed": "records"}
_DATA_FILE = re.compile(r"[0-9]+x[0-9]+(?:-[0-9]+)?\.(?:index|games|sources)")
_FILES_PER_TASK = 64
_MAX_TASKS_AHEAD = 1024
_MAX_BUFFERED_BYTES = 2**24


def pack(
    paths: FilePath | Iterable[FilePath],
    folder: FilePath,
    *,
    drop_duplicates: bool = False,
    ownership: bool = False,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Store the games in files and folders as moves, for `open`, and return the manifest.

    A game or a file that cannot be read is listed there as skipped. An `executor`'s workers must see the same
    files. `progress(done, total)` counts files.

    `drop_duplicates` keeps only the first of the games that have the same moves, under any symmetry.
    `ownership` stores the final ownership of each game that was counted.

    A finished folder is packed afresh only if it is damaged or a record has changed, and keeps its old games
    until the new ones are all written. One that holds other data, or is in use, is refused with ValueError.
    """
    check_arguments(executor, progress)
    target, options = Path(folder).absolute(), Options(bool(drop_duplicates), bool(ownership))
    with _folder.claimed(paths, target, SETTINGS) as records:
        schema = {"format": int, "fingerprint": str, "files": dict}
        manifest = _folder.read_json(target / _folder.MANIFEST, schema)
        is_current = manifest and manifest["fingerprint"] == fingerprint_of(records, options)
        if not (manifest and is_current and manifest["files"] == _crcs(target, manifest["files"])):
            return pack_afresh(records, target, options, executor, progress)
        if progress:
            progress(len(records), len(records))
        return manifest


def fingerprint_of(records: list[Path], options: Options) -> str:
    """Return a digest that changes whenever an option or one of these files does."""
    digest = hashlib.sha256(bytes(options))
    for file in records:
        try:
            status = file.stat()
            version = status.st_size, status.st_mtime_ns, os.access(file, os.R_OK)
        except OSError:
            version = None
        digest.update(ascii((str(file), version)).encode())
    return digest.hexdigest()


class _Output:
    """A pack's new files. They take names that are free, so a reader of the old ones is undisturbed."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._buffered_bytes = folder, 0
        self._buffered: dict[Shape, PackedGames] = collections.defaultdict(PackedGames)
        self._digests: set[bytes] = set()
        self.stores: dict[Shape, _store.Store] = {}
        self.counts = dict.fromkeys(
            ("games", "games_without_result", "games_with_ownership", "duplicates"), 0
        )

    def add(self, game: PackedGame) -> None:
        if game.digest in self._digests:
            self.counts["duplicates"] += 1
            return
        if game.digest is not None:
            self._digests.add(game.digest)
        self.counts["games"] += 1
        self.counts["games_without_result"] += not game.has_result
        self.counts["games_with_ownership"] += game.has_ownership
        if game.moves:
            self._buffered[game.shape].add(game.moves, game.record, game.source)
        self._buffered_bytes += len(game.record)
        if self._buffered_bytes > _MAX_BUFFERED_BYTES:
            self.flush()

    def flush(self) -> None:
        for shape, records in self._buffered.items():
            if shape not in self.stores:
                stores = (_store.Store(self._folder, shape, serial) for serial in itertools.count(1))
                unused = (store for store in stores if not any(map(os.path.lexists, store.paths)))
                self.stores[shape] = next(unused)
            self.stores[shape].append([records])
            with open(self.stores[shape].sources_path, "ab") as file:
                file.writelines(json.dumps(source).encode() + b"\n" for source in records.sources)
                files.sync(file)
        self._buffered.clear()
        self._buffered_bytes = 0


def pack_afresh(
    records: list[Path], folder: Path, options: Options, executor: Executor | None, progress: Progress | None
) -> dict[str, Any]:
    """Pack these files into a folder that the caller holds, and return the manifest."""
    manifest: dict[str, Any] = {**SETTINGS, "fingerprint": fingerprint_of(records, options)}
    manifest |= {"skipped": [], "warnings": []}
    old = _folder.read_json(folder / _folder.MANIFEST, {"files": dict})
    _delete_data(folder, keeping=old["files"] if old else ())
    named = [(str(file), str(file.absolute())) for file in records]
    tasks = [named[start : start + _FILES_PER_TASK] for start in range(0, len(named), _FILES_PER_TASK)]
    read = functools.partial(read_files if executor is None else read_files_at_once, options)
    output, files_done = _Output(folder), 0
    report = progress or (lambda done, total: None)
    report(0, len(records))
    with contextlib.closing(results_in_order(read, tasks, executor, _MAX_TASKS_AHEAD)) as results:
        for chunk in itertools.chain.from_iterable(results):
            if unseen := [path for path in chunk.missing if os.path.exists(path)]:
                raise RuntimeError(
                    f"the executor's workers must see the same files, and cannot find {unseen[0]}"
                )
            for game in chunk.games:
                output.add(game)
            manifest["skipped"] += chunk.skipped
            manifest["warnings"] += chunk.warnings
            files_done += chunk.files
            report(files_done, len(records))
    output.flush()
    stores = [store for _, store in sorted(output.stores.items())]
    manifest = _publish(folder, manifest | output.counts, stores)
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
        # Windows keeps a file that is open. The next pack deletes it.
        with contextlib.suppress(PermissionError):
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
