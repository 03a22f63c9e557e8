"""What `self_play`, leads and ownership add to a plain search, and how well self-play uses the machine."""

from __future__ import annotations

import contextlib
import itertools
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import ponnuki
from benchmarks.games import Game
from benchmarks.harness import OURS, Contestant, Result, race
from benchmarks.search import free_evaluator, mid_games, searching

_GAMES, _SIMULATIONS, _FAST_SIMULATIONS, _FULL_SHARE = 256, 600, 100, 0.25
_MAX_MOVES = 60
_TRIAL_TURNS = 9
_KATAGO_SETTINGS = """
debugSkipNeuralNet = true
rules = tromp-taylor
numSearchThreads = 1
numEigenThreadsPerModel = 1
ponderingEnabled = false
allowResignation = false
resignThreshold = -1
logAllGTPCommunication = false
logSearchInfo = false
logToStderr = false
"""


def playing(size: int) -> Contestant:
    """The unit is a leaf that was evaluated, so the simulations that need none are charged to the others."""
    answer, batch_sizes = free_evaluator((size * size) + 1, 2), []

    def evaluate(leaves: Any) -> tuple[Any, Any]:
        batch_sizes.append(len(leaves))
        return answer(leaves)

    def run() -> list[Any]:
        nonlocal answer
        answer, batch_sizes[:] = free_evaluator((size * size) + 1, 2), []
        games = ponnuki.search.self_play(
            evaluate,
            ponnuki.Board(size, max_moves=_MAX_MOVES).copy,
            games=_GAMES,
            simulations=_SIMULATIONS,
            fast_simulations=_FAST_SIMULATIONS,
            full_share=_FULL_SHARE,
            seed=0,
        )
        return list(itertools.islice(games, _GAMES // 4))

    run()
    return Contestant(
        OURS,
        run,
        sum(batch_sizes),
        lambda games: all(game.board.is_over for game in games),
        differs=f"the mean batch of `self_play` is {np.mean(batch_sizes):.0f} of {_GAMES}",
    )


def with_lead_and_ownership(boards: list[Any], simulations: int) -> Contestant:
    answer = free_evaluator(boards[0].pass_action + 1, 2)
    leads, ownership = np.ones(len(boards), np.float32), np.zeros((len(boards), *boards[0].shape), np.float32)

    def evaluate(leaves: Any) -> tuple[Any, ...]:
        return *answer(leaves), leads[: len(leaves)], ownership[: len(leaves)]

    def check(result: Any) -> bool:
        return bool((result.visits.sum(axis=1) == simulations).all() and result.lead.any())

    return Contestant(
        OURS,
        lambda: ponnuki.search.Search(boards).run(evaluate, simulations),
        len(boards) * simulations,
        check,
    )


def at_every_stage(games: list[Game]) -> list[Any]:
    """A leaf costs less in the opening, so a run that has just begun would flatter the search."""
    shares = np.random.default_rng(0).random(_GAMES)
    chosen = zip(shares, itertools.cycle(games))
    return [game.board(moves=int(share * len(game.actions))) for share, game in chosen]


def steady(name: str, starts: list[Any], simulations: int, sleep: float = 0, **options: Any) -> Contestant:
    """A run whose games are at every stage. Its evaluator takes `sleep` seconds for each leaf."""
    answer, boards = free_evaluator(starts[0].pass_action + 1, 2), itertools.cycle(starts)

    def evaluate(leaves: Any) -> tuple[Any, Any]:
        if sleep:
            time.sleep(sleep * len(leaves))
        return answer(leaves)

    games = ponnuki.search.self_play(evaluate, boards.__next__, simulations=simulations, seed=0, **options)
    evaluations = 2 * options["games"] * (simulations + 1)
    games.play(evaluations=evaluations)

    def run() -> Any:
        before = games.stats
        games.play(evaluations=evaluations)
        return before, games.stats

    return Contestant(
        name, run, evaluations, lambda stats: stats[1].moves - stats[0].moves >= options["games"]
    )


def overlapping(starts: list[Any], simulations: int, search_seconds: float) -> list[Contestant]:
    """The floor is the time that the evaluator alone takes, so it over ours is the share that it is busy.

    A sleep overruns, and the search is slower on a core that has slept. So a trial with no overlap sets the
    sleep, such that the evaluator's time is 1.5 times the search's.
    """
    sleep, batch_size = 1.5 * search_seconds, _GAMES // 2
    trial, trial_sleeps = steady("", starts, simulations, sleep, games=batch_size), []
    for _ in range(_TRIAL_TURNS):
        before, after = trial.run()
        wanted = 1.5 * (after.search_seconds - before.search_seconds)
        taken = after.evaluator_seconds - before.evaluator_seconds
        trial_sleeps.append(sleep + ((wanted - taken) / trial.units))
    sleep = float(np.median(trial_sleeps))
    ours = steady(OURS, starts, simulations, sleep, games=_GAMES, batch_size=batch_size)
    in_turns = steady("itself with no overlap", starts, simulations, sleep, games=batch_size)

    def evaluate_alone() -> None:
        for _ in range(20):
            time.sleep(sleep * batch_size)

    alone = Contestant("the evaluator alone", evaluate_alone, 20 * batch_size, lambda _: True, is_floor=True)
    return [ours, alone, in_turns]


@contextlib.contextmanager
def katago_searching(size: int, simulations: int) -> Iterator[Contestant | None]:
    """KataGo's own search, on the first moves of a game. It reads the network's file, and then skips it."""
    program, network = shutil.which("katago"), os.environ.get("KATAGO_NETWORK")
    if not (program and network):
        print("KataGo's row needs `katago`, and a network's path in KATAGO_NETWORK", file=sys.stderr)
        yield None
        return
    with tempfile.TemporaryDirectory() as folder:
        (settings := Path(folder, "gtp.cfg")).write_text(f"{_KATAGO_SETTINGS}maxVisits = {simulations + 1}\n")
        with ponnuki.gtp.Engine([program, "gtp", "-model", network, "-config", settings]) as engine:

            def run() -> list[str]:
                engine.set_board(ponnuki.Board(size))
                return [engine.send("clear_cache") + engine.send("genmove", color) for color in "bw" * 5]

            differs = "one game over GTP, with KataGo's planes, and each position handed to another thread"
            yield Contestant(
                "KataGo's search",
                run,
                10 * (simulations + 1),
                lambda moves: len(set(moves)) > 5,
                differs=differs,
            )


def run(games: dict[int, list[Game]]) -> Iterator[Result]:
    for size in (19, 9):
        boards = mid_games(games[size], 128)
        contestants = [with_lead_and_ownership(boards, 100), searching("itself without them", boards, 100)]
        yield race(f"`Search`, {size}x{size}, with leads and ownership", "simulation", contestants)
    mean = round((_FULL_SHARE * _SIMULATIONS) + ((1 - _FULL_SHARE) * _FAST_SIMULATIONS))
    ours, plain = playing(9), searching("`Search.run`", mid_games(games[9], _GAMES), mean)
    plain.differs = ours.differs
    yield race("`self_play`, 9x9", "simulation", [ours, plain])
    for size, simulations in ((9, 32), (19, 100)):
        work = f"`self_play`, {size}x{size}, {simulations} simulations"
        starts = at_every_stage(games[size])
        with katago_searching(size, simulations) as katago:
            alone = race(work, "leaf", [steady(OURS, starts, simulations, games=_GAMES), katago])
        yield alone
        contestants = [
            steady(name, starts, simulations, games=_GAMES, threads=threads)
            for name, threads in ((OURS, 2), ("itself on one thread", 1))
        ]
        yield race(f"{work}, two threads", "leaf", contestants)
        yield race(f"{work}, a slow evaluator", "leaf", overlapping(starts, simulations, alone.seconds[OURS]))
