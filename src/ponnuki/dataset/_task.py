"""One worker's share of a build: some files in, some shards out."""

from __future__ import annotations

import collections
import dataclasses
import itertools
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ponnuki._game import encodings
from ponnuki._support import checks
from ponnuki.dataset import _folder
from ponnuki.planes import observe, observe_globals
from ponnuki.sgf._internal import entries, warnings_of

if TYPE_CHECKING:
    from ponnuki._support.types import Array, Shape
    from ponnuki.sgf import Game

_BOARDS_AT_ONCE = 256
# The form of what a finished task leaves behind.
RECEIPT = {
    "fingerprint": str,
    "games": int,
    "shards": [{"file": str, "shape": [int], "positions": int, "bytes": int}],
    "skipped": [{"path": str, "games_kept": int, "error": str}],
    "warnings": [str],
}


@dataclasses.dataclass(frozen=True)
class Options:
    encoding: str
    history: int
    channels_last: bool
    shard_size: int


@dataclasses.dataclass(frozen=True)
class Task:
    number: int
    files: list[tuple[str, str]]  # each as the user named it, and as a worker elsewhere can open it
    fingerprint: str
    folder: str
    options: Options
    # Dask would answer an equal call from its cache, though the shards may since have been deleted.
    nonce: bytes = dataclasses.field(default_factory=lambda: os.urandom(8))

    @property
    def receipt_path(self) -> Path:
        return Path(self.folder, _folder.RECEIPTS, f"{self.number:06}.json")


class _Row(NamedTuple):
    source: tuple[str, int]
    move: int
    player: int
    action: int
    is_legal: bool
    winner: int | None


class _ShardWriter:
    """Holds at most `shard_size` positions. A shard has one board shape, so mixed ones flush together."""

    def __init__(self, task: Task) -> None:
        self._task, self._options = task, task.options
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
            name = f"shard-{self._task.number:06}-{len(self.shards):03}.npz"
            path = Path(self._task.folder, name)
            arrays = {"planes": self._planes.pop(shape)[: len(rows)], **_columns(rows)}
            if shape in self._globals:
                arrays["globals"] = np.concatenate(self._globals.pop(shape))
            _folder.write_shard(path, arrays)
            self.shards.append(
                {"file": name, "shape": shape, "positions": len(rows), "bytes": path.stat().st_size}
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


def run(task: Task) -> None:
    """Write the task's shards and then its receipt."""
    writer, skipped, warnings, games = _ShardWriter(task), [], [], 0
    for name, path in task.files:
        for member, index, found in entries(path, allows_pipe=False):
            if isinstance(found, Exception):
                skipped.append(
                    {"path": name + member, "games_kept": index, "error": str(found).replace(path, name)}
                )
                continue
            warnings += [message.replace(path, name) for message in warnings_of(found)]
            writer.add(found, (name + member, index))
            games += 1
    writer.flush()
    receipt = {"games": games, "shards": writer.shards, "skipped": skipped, "warnings": warnings}
    _folder.write_json(task.receipt_path, {"fingerprint": task.fingerprint, **receipt})
