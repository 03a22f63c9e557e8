"""Plans a build, hands out its tasks, and gathers the manifest."""

from __future__ import annotations

import concurrent.futures
import contextlib
import dataclasses
import hashlib
import os
import re
from collections.abc import Callable, Generator, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ponnuki._game import encodings
from ponnuki._support import checks
from ponnuki._support.files import find_records, listed
from ponnuki.dataset import _folder
from ponnuki.dataset._lock import locked
from ponnuki.dataset._task import RECEIPT, Options, Task, run

if TYPE_CHECKING:
    from ponnuki._support.types import FilePath

_FILES_A_TASK = 64
_TASKS_IN_FLIGHT = 1024
_CLAIM = Path(_folder.RECEIPTS, "build.json")
_OWN_FILE = re.compile(r"shard-\d{6,}-\d{3,}\.npz|\.shard-.*\.tmp")


def build(
    paths: FilePath | Iterable[FilePath],
    folder: FilePath,
    *,
    encoding: str = "alphazero",
    executor: concurrent.futures.Executor | None = None,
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
    options = Options(
        encoding, int(history), bool(channels_last), checks.integer("shard_size", shard_size, 1)
    )
    roots = listed(paths)
    files = find_records(roots)
    if not any(os.path.lexists(file) for file in files):
        cause = f"{files[0]} does not exist" if files else "there is no .sgf file there"
        raise ValueError(f"the input must hold at least one SGF file, but {cause}")
    if executor is not None and not hasattr(executor, "submit"):
        raise TypeError(f"executor must be a concurrent.futures.Executor, not {checks.show(executor)}")
    target = Path(folder).absolute()
    claim = {
        "settings": {"format": _folder.FORMAT, **dataclasses.asdict(options)},
        "sources": [os.path.abspath(file) for file in files],
    }
    # Checked first so that a refused folder gets no lock file, and again once it cannot change.
    _check_claim(target, claim, roots)
    with locked(target):
        _check_claim(target, claim, roots)
        _folder.write_json(target / _CLAIM, claim)
        return _fill(target, files, options, executor, progress or (lambda done, total: None))


def _fill(
    target: Path,
    files: list[Path],
    options: Options,
    executor: concurrent.futures.Executor | None,
    report: Callable[[int, int], object],
) -> dict[str, Any]:
    tasks = [
        _plan(number, files[start : start + _FILES_A_TASK], target, options)
        for number, start in enumerate(range(0, len(files), _FILES_A_TASK))
    ]
    pending = [task for task in tasks if _receipt_of(task) is None]
    done = len(files) - sum(len(task.files) for task in pending)
    if pending:
        # A manifest vouches for a whole data set, so there is none while shards change.
        (target / _folder.MANIFEST).unlink(missing_ok=True)
    for task in pending:
        task.receipt_path.unlink(missing_ok=True)
    report(done, len(files))
    with contextlib.closing(_run_all(pending, executor)) as finished:
        for task in finished:
            done += len(task.files)
            report(done, len(files))

    manifest = _gather(tasks, options)
    _folder.write_json(target / _folder.MANIFEST, manifest)
    in_use = {shard["file"] for shard in manifest["shards"]}
    for path in target.iterdir():
        if _OWN_FILE.fullmatch(path.name) and path.name not in in_use:
            path.unlink()
    return manifest


def _check_claim(folder: Path, claim: dict[str, Any], roots: list[Path]) -> None:
    """Refuse a folder that holds data which this build would destroy."""
    if not ((folder / _folder.MANIFEST).exists() or any(folder.glob("shard-*.npz"))):
        return
    found = _folder.read_json(folder / _CLAIM, {"settings": dict, "sources": [str]})
    if found is None or not found["sources"]:
        problem = f"shards or a manifest that this build cannot resume, for {_CLAIM} is missing or damaged"
    elif found["settings"] != claim["settings"]:
        problem = f"a data set with other options, {found['settings']}"
    else:
        dropped = set(found["sources"]).difference(claim["sources"])
        if _were_deleted(dropped, roots) and len(dropped) < len(found["sources"]):
            return
        problem = f"a data set from other files, such as {min(dropped)}"
    raise ValueError(f"{folder} holds {problem}; choose another folder, or delete this one")


def _were_deleted(dropped: set[str], roots: list[Path]) -> bool:
    """Tell whether files were deleted on purpose. A named folder that is gone or bare may be unmounted."""
    bare = [root for root in roots if not (os.path.isfile(root) or any(root.glob("*")))] if dropped else []
    vanished = tuple(os.path.join(os.path.abspath(root), "") for root in bare)
    return not any(os.path.exists(file) or file.startswith(vanished) for file in dropped)


def _plan(number: int, files: list[Path], folder: Path, options: Options) -> Task:
    fingerprint = hashlib.sha256()
    for file in files:
        try:
            status = file.stat()
            version = status.st_size, status.st_mtime_ns, os.access(file, os.R_OK)
        except OSError:
            version = None
        fingerprint.update(ascii((str(file), version)).encode())
    names = [(str(file), str(file.absolute())) for file in files]
    return Task(number, names, fingerprint.hexdigest(), str(folder), options)


def _receipt_of(task: Task) -> dict[str, Any] | None:
    """Return the receipt of a finished task, or None if it or a shard is missing, damaged or out of date."""
    receipt = _folder.read_json(task.receipt_path, RECEIPT)
    if receipt is None or receipt["fingerprint"] != task.fingerprint:
        return None
    sizes = {Path(task.folder, shard["file"]): shard["bytes"] for shard in receipt["shards"]}
    is_whole = all(os.path.isfile(path) and os.path.getsize(path) == size for path, size in sizes.items())
    return receipt if is_whole else None


def _run_all(tasks: list[Task], executor: concurrent.futures.Executor | None) -> Generator[Task, None, None]:
    """Yield each task once it has run."""
    if executor is None:
        for task in tasks:
            run(task)
            yield task
        return
    waiting = tasks[::-1]
    running: dict[concurrent.futures.Future[None], Task] = {}
    try:
        while waiting or running:
            while waiting and len(running) < _TASKS_IN_FLIGHT:
                task = waiting.pop()
                running[executor.submit(run, task)] = task
            finished, _ = concurrent.futures.wait(running, return_when=concurrent.futures.FIRST_COMPLETED)
            for future in finished:
                future.result()
                yield running.pop(future)
    finally:
        # A task that has started would otherwise write after the lock is released.
        concurrent.futures.wait([future for future in running if not future.cancel()])


def _gather(tasks: list[Task], options: Options) -> dict[str, Any]:
    totals: dict[str, Any] = {"games": 0, "shards": [], "skipped": [], "warnings": []}
    for task in tasks:
        receipt = _receipt_of(task)
        if receipt is None:
            raise RuntimeError(
                f"{task.receipt_path} or its shards are missing or have changed: "
                "do the executor's workers share this folder, and does nothing else write to it?"
            )
        for name in totals:
            totals[name] += receipt[name]
    positions = sum(shard["positions"] for shard in totals["shards"])
    return {"format": _folder.FORMAT, **dataclasses.asdict(options), "positions": positions, **totals}
