"""One worker's share of a job: some files in, some shards out."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from ponnuki.dataset import _folder
from ponnuki.sgf._reader import entries

if TYPE_CHECKING:
    from ponnuki.sgf import Game

# The form of what a finished task leaves behind.
RECEIPT = {
    "fingerprint": str,
    "games": int,
    "games_without_result": int,
    "shards": [{"file": str, "shape": [int], "positions": int, "bytes": int}],
    "skipped": [{"path": str, "games_kept": int, "error": str}],
    "warnings": [str],
}


class ShardWriter(Protocol):
    shards: list[dict[str, Any]]  # those written so far, as a receipt lists them

    def add(self, game: Game, source: tuple[str, int]) -> None: ...

    def flush(self) -> None: ...


@dataclasses.dataclass(frozen=True)
class Task:
    number: int
    files: list[tuple[str, str]]  # each as the user named it, and as a worker elsewhere can open it
    fingerprint: str
    folder: str
    writer_for: Callable[[Task], ShardWriter]
    # Dask would answer an equal call from its cache, though the shards may since have been deleted.
    nonce: bytes = dataclasses.field(default_factory=lambda: os.urandom(8))

    @property
    def receipt_path(self) -> Path:
        return Path(self.folder, _folder.RECEIPTS, f"{self.number:06}.json")

    def shard_path(self, count: int, suffix: str) -> Path:
        return Path(self.folder, f"shard-{self.number:06}-{count:03}.{suffix}")


def run(task: Task) -> None:
    """Write the task's shards and then its receipt."""
    writer, skipped, warnings, games, without_result = task.writer_for(task), [], [], 0, 0
    for name, path in task.files:
        for member, index, found in entries(path, allows_pipe=False):
            if isinstance(found, Exception):
                skipped.append(
                    {"path": name + member, "games_kept": index, "error": str(found).replace(path, name)}
                )
                continue
            warnings += [message.replace(path, name) for message in found.warnings]
            writer.add(found, (name + member, index))
            games += 1
            without_result += found.winner is None
    writer.flush()
    receipt = {
        "fingerprint": task.fingerprint,
        "games": games,
        "games_without_result": without_result,
        "shards": writer.shards,
        "skipped": skipped,
        "warnings": warnings,
    }
    _folder.write_json(task.receipt_path, receipt, is_durable=False)  # a lost one costs only its task
