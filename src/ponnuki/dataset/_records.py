"""Reads game records and turns them into stored games. This is the part of packing that workers do."""

import collections
import dataclasses
import hashlib
import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ponnuki import symmetry
from ponnuki._common import events
from ponnuki._support.types import Events, Shape, Stones
from ponnuki.dataset._format import record_of
from ponnuki.sgf import Game
from ponnuki.sgf._game import main_line_of
from ponnuki.sgf._reader import entries

_MAX_CHUNK_BYTES = 2**24
_MAX_COUNT_ERROR = 5  # points; if our count is further from the record's, we may have misjudged a group


class Options(NamedTuple):
    drop_duplicates: bool = False
    ownership: bool = False


class PackedGame(NamedTuple):
    shape: Shape
    moves: int
    record: bytes
    source: tuple[str, int]
    has_result: bool
    has_ownership: bool
    digest: bytes | None  # of its moves, if duplicates are to be dropped


@dataclasses.dataclass
class Chunk:
    """The games of some files, and what the manifest says of those files."""

    games: list[PackedGame] = dataclasses.field(default_factory=list)
    size: int = 0  # in bytes
    files: int = 0  # that end in this chunk
    skipped: list[dict[str, Any]] = dataclasses.field(default_factory=list)
    warnings: list[str] = dataclasses.field(default_factory=list)
    missing: list[str] = dataclasses.field(default_factory=list)


def read_files(options: Options, names_and_paths: list[tuple[str, str]]) -> Iterator[Chunk]:
    """Read files, each given as the user named it and as a worker elsewhere can open it."""
    chunk = Chunk()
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
            chunk.games.append(_packed(found, (name + member, number), options))
            chunk.size += len(chunk.games[-1].record)
            if chunk.size > _MAX_CHUNK_BYTES:
                yield chunk
                chunk = Chunk()
        chunk.skipped += [entry | {"games_kept": games_kept[entry["path"]]} for entry in skipped]
        chunk.files += 1
    yield chunk


def read_files_at_once(options: Options, names_and_paths: list[tuple[str, str]]) -> Iterable[Chunk]:
    return list(read_files(options, names_and_paths))


def _packed(game: Game, source: tuple[str, int], options: Options) -> PackedGame:
    line, record, ownership, digest = main_line_of(game), b"", None, None
    if line.move_count:
        blank, score = line.board_after(events.NONE), math.nan if game.margin is None else game.margin
        ownership = _final_ownership(game) if options.ownership else None
        digest = _digest(line.events, line.shape) if options.drop_duplicates else None
        record = record_of(blank, line.events, line.move_count, game.winner, score, ownership=ownership)
    has_result, has_ownership = game.winner is not None, ownership is not None
    return PackedGame(line.shape, line.move_count, record, source, has_result, has_ownership, digest)


def _final_ownership(game: Game) -> Stones | None:
    """Return the ownership of a game that was counted, if our count is close to that of its players."""
    if game.margin is None:
        return None
    outcome = game.board().outcome()
    is_close = outcome.is_finished and abs(outcome.score - game.margin) <= _MAX_COUNT_ERROR
    return outcome.ownership if is_close else None


def _digest(history: Events, shape: Shape) -> bytes:
    """Return a digest of the set-up and the stones played, which is the same under every symmetry."""
    kinds, is_on_the_board = events.kinds_of(history), (history >> events.ACTION_SHIFT) < shape[0] * shape[1]
    set_up, moves = history[kinds == events.STONE], history[(kinds == events.MOVE) & is_on_the_board]
    versions = []
    for images in symmetry.images_for(shape):
        stones = events.with_actions(set_up, images[set_up >> events.ACTION_SHIFT])
        played = events.with_actions(moves, images[moves >> events.ACTION_SHIFT])
        versions.append(np.sort(stones).tobytes() + played.tobytes())
    return hashlib.blake2b(repr(shape).encode() + min(versions), digest_size=16).digest()
