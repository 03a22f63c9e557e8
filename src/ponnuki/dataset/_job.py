"""What `build` and `pack` share: claiming a folder, handing out tasks, and gathering their receipts."""

from __future__ import annotations

import concurrent.futures
import contextlib
import dataclasses
import hashlib
import os
import re
import zlib
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ponnuki._support import checks
from ponnuki._support.files import find_records, listed
from ponnuki.dataset import _folder
from ponnuki.dataset._lock import locked
from ponnuki.dataset._task import RECEIPT, ShardWriter, Task, run

if TYPE_CHECKING:
    from ponnuki._support.types import FilePath

_FILES_A_TASK = 64
_TASKS_IN_FLIGHT = 1024
_OWN_FILE = re.compile(r"shard-\d{6,}-\d{3,}\.(?:npz|part)|\.shard-.*\.tmp")


@dataclasses.dataclass
class Job:
    folder: Path
    tasks: list[Task]
    executor: concurrent.futures.Executor | None
    progress: Callable[[int, int], object] | None

    def report(self, pending_files: int) -> None:
        if self.progress is not None:
            total = ((len(self.tasks) - 1) * _FILES_A_TASK) + len(self.tasks[-1].files)
            self.progress(total - pending_files, total)

    def run(self) -> dict[str, Any]:
        """Do the tasks that are not done, and return the totals of all their receipts."""
        pending = [task for task in self.tasks if _receipt_of(task) is None]
        if pending:
            self.withdraw_manifest()
        for task in pending:
            task.receipt_path.unlink(missing_ok=True)
        left = sum(len(task.files) for task in pending)
        self.report(left)
        with contextlib.closing(_run_all(pending, self.executor)) as finished:
            for task in finished:
                left -= len(task.files)
                self.report(left)
        return _gather(self.tasks)

    def withdraw_manifest(self) -> None:
        """A manifest vouches for a whole data set, so there is none while that changes."""
        (self.folder / _folder.MANIFEST).unlink(missing_ok=True)

    def finish(self, manifest: dict[str, Any], keeping: Collection[str]) -> None:
        """Write the manifest, and delete all shards but those named."""
        _folder.write_json(self.folder / _folder.MANIFEST, manifest)
        for path in self.folder.iterdir():
            if _OWN_FILE.fullmatch(path.name) and path.name not in keeping:
                path.unlink()


@contextlib.contextmanager
def claimed(
    paths: FilePath | Iterable[FilePath],
    folder: FilePath,
    settings: dict[str, Any],
    writer_for: Callable[[Task], ShardWriter],
    executor: concurrent.futures.Executor | None,
    progress: Callable[[int, int], object] | None,
) -> Iterator[Job]:
    """Hold a folder for a job with these settings, and plan its tasks."""
    roots = listed(paths)
    files = find_records(roots)
    if not any(os.path.lexists(file) for file in files):
        cause = f"{files[0]} does not exist" if files else "there is no .sgf file there"
        raise ValueError(f"the input must hold at least one SGF file, but {cause}")
    if executor is not None and not hasattr(executor, "submit"):
        raise TypeError(f"executor must be a concurrent.futures.Executor, not {checks.show(executor)}")
    if progress is not None and not callable(progress):
        raise TypeError(f"progress must be a function of two counts, not {checks.show(progress)}")
    target = Path(folder).absolute()
    claim = {"settings": settings, "sources": [os.path.abspath(file) for file in files]}
    # Checked first so that a refused folder gets no lock file, and again once it cannot change.
    _check_claim(target, claim, roots)
    with locked(target):
        _check_claim(target, claim, roots)
        _folder.write_json(target / _folder.CLAIM, claim)
        tasks = [
            _plan(number, files[start : start + _FILES_A_TASK], target, writer_for)
            for number, start in enumerate(range(0, len(files), _FILES_A_TASK))
        ]
        yield Job(target, tasks, executor, progress)


def _check_claim(folder: Path, claim: dict[str, Any], roots: list[Path]) -> None:
    """Refuse a folder that holds data which this build would destroy."""
    if not _folder.holds_data(folder):
        return
    found = _folder.read_json(folder / _folder.CLAIM, {"settings": dict, "sources": [str]})
    manifest = _folder.read_json(folder / _folder.MANIFEST, {"packed": str})
    if manifest is not None and manifest["packed"] == _folder.SELF_PLAY:
        raise ValueError(f"{folder} holds a Writer's games; choose another folder")
    if found is None or not found["sources"]:
        problem = f"data that this build cannot resume, for {_folder.CLAIM} is missing or damaged"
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


def _plan(number: int, files: list[Path], folder: Path, writer_for: Callable[[Task], ShardWriter]) -> Task:
    fingerprint = hashlib.sha256()
    for file in files:
        try:
            status = file.stat()
            version = status.st_size, status.st_mtime_ns, os.access(file, os.R_OK)
        except OSError:
            version = None
        fingerprint.update(ascii((str(file), version)).encode())
    names = [(str(file), str(file.absolute())) for file in files]
    return Task(number, names, fingerprint.hexdigest(), str(folder), writer_for)


def _receipt_of(task: Task) -> dict[str, Any] | None:
    """Return the receipt of a finished task, or None if it or a shard is missing, damaged or out of date."""
    receipt = _folder.read_json(task.receipt_path, RECEIPT)
    if receipt is None or receipt["fingerprint"] != task.fingerprint:
        return None
    is_whole = all(_is_whole(Path(task.folder, shard["file"]), shard) for shard in receipt["shards"])
    return receipt if is_whole else None


def _is_whole(path: Path, shard: dict[str, Any]) -> bool:
    if not (os.path.isfile(path) and os.path.getsize(path) == shard["bytes"]):
        return False
    return "crc32" not in shard or zlib.crc32(path.read_bytes()) == shard["crc32"]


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


def _gather(tasks: list[Task]) -> dict[str, Any]:
    totals: dict[str, Any] = {
        "games": 0,
        "games_without_result": 0,
        "shards": [],
        "skipped": [],
        "warnings": [],
    }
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
    return {"positions": positions, **totals}
