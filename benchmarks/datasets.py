"""Making data sets, and drawing shuffled positions from them."""

from __future__ import annotations

import itertools
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal

import numpy as np

import ponnuki
from benchmarks.games import Game
from benchmarks.harness import OURS, Contestant, Result, race

BATCH_SIZE, LARGE = 256, 10_000_000
_BATCHES, _WINDOW = 200, 50


def write_records(games: list[Game], folder: Path, copies: int = 1) -> int:
    """Write a file for each game, with so many copies of it, and return the number of moves."""
    folder.mkdir(exist_ok=True)
    for number, game in enumerate(games):
        (folder / f"{number:05}.sgf").write_bytes(game.sgf * copies)
    return copies * sum(len(ponnuki.sgf.loads(game.sgf).moves) for game in games)


def pack_copies(games: list[Game], folder: Path, positions: int) -> Path:
    """Pack the games as often as it takes to have this many positions, and return the data set's folder."""
    with tempfile.TemporaryDirectory() as records:
        write_records(games, Path(records), -(-positions // sum(len(game.actions) for game in games)))
        ponnuki.dataset.pack(records, folder)
    return folder


def making(name: str, make: Callable[[Path, str], Any], records: Path, moves: int) -> Contestant:
    def run() -> Any:
        with tempfile.TemporaryDirectory() as output:
            return make(records, output)

    return Contestant(name, run, moves, lambda manifest: manifest["positions"] == moves)


def replaying(records: Path, moves: int) -> Contestant:
    def run() -> int:
        return sum(ponnuki.sgf.load(path).board().move_count for path in records.iterdir())

    return Contestant(
        "reading and replaying them", run, moves, moves.__eq__, is_floor=True, differs="writes nothing"
    )


def drawing(
    name: str, folder: Path | list[Path], encoding: Literal["alphazero", "katago"] = "alphazero"
) -> Contestant:
    data, seeds = ponnuki.dataset.open(folder, encoding=encoding), itertools.count()
    batches = min(_BATCHES, len(data) // BATCH_SIZE)

    def run() -> Any:
        for batch in itertools.islice(data.batches(BATCH_SIZE, seed=next(seeds)), batches):
            last = batch
        return last

    def check(batch: Any) -> bool:
        stones = batch["planes"][:, 1:3] if encoding == "katago" else batch["planes"][:, :2]
        is_filled = stones.any(axis=1).reshape(BATCH_SIZE, -1)
        is_allowed = batch["legal_mask"][np.arange(BATCH_SIZE), batch["action"]]
        return bool(
            is_allowed.all() and is_filled.any() and not (is_filled & batch["legal_mask"][:, :-1]).any()
        )

    return Contestant(name, run, batches * BATCH_SIZE, check)


def observing(games: list[Game], encoding: Literal["alphazero", "katago"] = "alphazero") -> Contestant:
    rng = np.random.default_rng(0)
    chosen = [games[number] for number in rng.integers(len(games), size=8 * BATCH_SIZE)]
    boards = [game.board(moves=rng.integers(len(game.actions))) for game in chosen]
    lists = [boards[start : start + BATCH_SIZE] for start in range(0, len(boards), BATCH_SIZE)]

    out = ponnuki.observe(lists[0], encoding)

    def run() -> Any:
        for some in lists:
            _, masks = ponnuki.observe(some, encoding, out=out)
        return masks

    def check(masks: Any) -> bool:
        return np.array_equal(masks, [board.legal_mask() for board in lists[-1]])

    differs = "of boards that are in memory already, into reused arrays, with no symmetry"
    return Contestant("`observe(boards)`", run, len(boards), check, is_floor=True, differs=differs)


def write_self_play(games: list[Game], folder: Path) -> Path:
    """Store the games as self-play would: with their ownership, and with 16 moves in each policy."""
    rng = np.random.default_rng(0)
    with ponnuki.dataset.Writer(folder) as writer:
        for game in games:
            board = game.board()
            board.play("pass")
            board.play("pass")
            policies = np.zeros((board.move_count, board.pass_action + 1), np.float32)
            np.put_along_axis(policies, rng.integers(board.pass_action, size=(len(policies), 16)), 1 / 16, 1)
            writer.append(board, policies)
    return folder


def opening(name: str, folder: Path | list[Path]) -> Contestant:
    return Contestant(name, lambda: ponnuki.dataset.open(folder), 1, len)


def run(games: dict[int, list[Game]]) -> Iterator[Result]:
    full, pack, build = games[19], ponnuki.dataset.pack, ponnuki.dataset.build
    with tempfile.TemporaryDirectory() as scratch:
        records, small = Path(scratch, "records"), pack_copies(full, Path(scratch, "small"), 1)
        moves = write_records(full * 10, records)
        makers = [making(OURS, pack, records, moves), replaying(records, moves)]
        makers.append(making("`dataset.build`", build, records, moves))
        yield race(f"`dataset.pack`, {10 * len(full):,} files", "position", makers)
        yield race("a shuffled epoch", "position", [drawing(OURS, small), observing(full)])
        katago = [drawing(OURS, small, "katago"), observing(full, "katago")]
        yield race("a shuffled epoch, KataGo's planes", "position", katago)
        large = pack_copies(full, Path(scratch, "large"), LARGE)
        yield race("a shuffled epoch of ten million", "position", [drawing(OURS, large), observing(full)])
        openers = [opening(OURS, large), opening(f"itself on {moves // 10:,}", small)]
        yield race("`dataset.open`, ten million positions", "call", openers)
        with_targets = drawing(OURS, write_self_play(full, Path(scratch, "played")))
        plain = drawing("itself without them", small)
        yield race("a shuffled epoch, with policies and ownership", "position", [with_targets, plain])
        window = [pack_copies(full, Path(scratch, f"part-{n}"), LARGE // _WINDOW) for n in range(_WINDOW)]
        work, whole = f"ten million in {_WINDOW} folders", "itself in one folder"
        yield race(f"`dataset.open`, {work}", "call", [opening(OURS, window), opening(whole, large)])
        yield race(f"a shuffled epoch of {work}", "position", [drawing(OURS, window), drawing(whole, large)])
