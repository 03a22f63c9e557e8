"""Memory: what objects take, and that long runs take no more. It reads Linux's /proc."""

from __future__ import annotations

import contextlib
import multiprocessing
import re
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

import ponnuki
from benchmarks.batches import script
from benchmarks.datasets import BATCH_SIZE, LARGE, pack_copies, write_records
from benchmarks.games import Game
from benchmarks.search import free_evaluator, mid_games


def resident(field: str = "VmRSS") -> int:
    return 1024 * int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0])


def retained_copies(games: list[Game]) -> str:
    board, before = games[0].board(), resident()
    copies = [board.copy() for _ in range(50_000)]
    return f"{(resident() - before) / len(copies) / 1000:.2f} kB each"


def growth(work: Callable[[], object], warm_up: int, repeats: int) -> str:
    for _ in range(warm_up):
        work()
    before = resident()
    for _ in range(repeats):
        work()
    return f"{(resident() - before) / 1000:+.0f} kB"


def many_steps(games: list[Game]) -> str:
    board = np.array(games[0].final, np.int8)
    taken = int(np.flatnonzero(board)[0])

    def work() -> None:
        for action in [361] * 8 + [taken, -1]:
            with contextlib.suppress(ValueError):
                ponnuki.step(board, 1, action, 0, 1000)

    return growth(work, 1000, 1_000_000)


def batch_runner(games: list[Game], count: int) -> tuple[Callable[[], None], int]:
    actions = script(games, count)
    state: list[Any] = []

    def work() -> None:
        if not state:
            batch = ponnuki.Batch(count, max_moves=None)
            state.extend([batch, batch.reset()])
        state[0].reset()
        for row in actions:
            state[0].step(row, out=state[1])

    return work, actions.size


def many_batch_steps(games: list[Game]) -> str:
    work, steps = batch_runner(games, 1024)
    return growth(work, 3, 10**8 // steps + 1)


def batch_size(games: list[Game], count: int) -> str:
    (work, _), before = batch_runner(games, count), resident()
    work()
    return f"{(resident() - before) / count / 1000:.1f} kB a game"


def search_nodes(games: list[Game]) -> str:
    search, evaluate = ponnuki.search.Search(mid_games(games, 16), history=1), free_evaluator(362, 2)
    before = resident()
    search.run(evaluate, 5000)
    return f"{(resident() - before) / search.nodes.sum() / 1000:.2f} kB a node"


def many_searched_games(games: list[Game]) -> str:
    blank, evaluate = ponnuki.Board(9, max_moves=60), free_evaluator(82, 2)
    search = ponnuki.search.Search([blank] * 100, root="gumbel", seed=0)

    def play_a_hundred() -> None:
        while not search.advance(search.run(evaluate, 16).action).all():
            pass
        for row in range(len(search)):
            search.set_board(row, blank)

    return growth(play_a_hundred, 5, 30)


def dataset_peak(games: list[Game], times: int) -> str:
    with tempfile.TemporaryDirectory() as records, tempfile.TemporaryDirectory() as output:
        write_records(games * times, Path(records))
        ponnuki.dataset.build(records, output)
    return f"{resident('VmHWM') / 1e6:.0f} MB at the peak"


def packed_size(games: list[Game]) -> str:
    with tempfile.TemporaryDirectory() as records, tempfile.TemporaryDirectory() as output:
        moves = write_records(games, Path(records))
        ponnuki.dataset.pack(records, output)
        size = sum(path.stat().st_size for path in Path(output).rglob("*") if path.is_file())
    return f"{size / moves:.1f} bytes a position"


def named_games(games: list[Game]) -> str:
    kept, before = [ponnuki.sgf.loads(game.sgf) for game in games * (5000 // len(games))], resident()
    for game in kept:
        game.info.get("PB")
    return f"{(resident() - before) / len(kept) / 1000:+.1f} kB a game"


def long_epoch(games: list[Game]) -> str:
    """The mapped files are the system's cache, which it takes back as it needs."""
    with tempfile.TemporaryDirectory() as folder:
        epoch = ponnuki.dataset.open(pack_copies(games, Path(folder), LARGE)).batches(BATCH_SIZE, seed=0)
        for _ in range(100):
            next(epoch)
        before = resident("RssAnon")
        for _ in epoch:
            pass
        return f"{(resident('RssAnon') - before) / 1000:+.0f} kB, besides the mapped files"


def run(games: list[Game]) -> Iterator[tuple[str, str]]:
    jobs: dict[str, tuple[Any, ...]] = {
        "retained copies of a 19x19 `Board`": (retained_copies,),
        "growth over ten million `step` calls, a fifth of them errors": (many_steps,),
        "growth over a hundred million `Batch` steps": (many_batch_steps,),
        **{
            f"a `Batch` of {count:,}, with outputs and histories": (batch_size, count)
            for count in (1024, 10_240)
        },
        "a 19x19 `Search`": (search_nodes,),
        "growth over 3,000 games of one `Search`, which remembers up to 5,800 endings": (
            many_searched_games,
        ),
        **{f"`dataset.build`, {times * len(games):,} games": (dataset_peak, times) for times in (1, 10)},
        "growth from reading `game.info`": (named_games,),
        "a packed data set, on disk": (packed_size,),
        "growth over an epoch of ten million positions": (long_epoch,),
    }
    for title, (measure, *arguments) in jobs.items() if Path("/proc/self/status").exists() else ():
        # A fresh process has no freed memory to hide growth in.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            yield title, pool.submit(measure, games, *arguments).result()
