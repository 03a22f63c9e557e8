"""What `self_play`, leads and ownership add to a plain search, with an evaluator that costs nothing."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

import ponnuki
from benchmarks.games import Game
from benchmarks.harness import OURS, Contestant, Result, race
from benchmarks.search import free_evaluator, mid_games, searching

_GAMES, _SIMULATIONS, _FAST_SIMULATIONS, _FULL_SHARE = 256, 600, 100, 0.25
_MAX_MOVES = 60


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


def run(games: dict[int, list[Game]]) -> Iterator[Result]:
    for size in (19, 9):
        boards = mid_games(games[size], 128)
        contestants = [with_lead_and_ownership(boards, 100), searching("itself without them", boards, 100)]
        yield race(f"`Search`, {size}x{size}, with leads and ownership", "simulation", contestants)
    mean = round((_FULL_SHARE * _SIMULATIONS) + ((1 - _FULL_SHARE) * _FAST_SIMULATIONS))
    ours, plain = playing(9), searching("`Search.run`", mid_games(games[9], _GAMES), mean)
    plain.differs = ours.differs
    yield race("`self_play`, 9x9", "simulation", [ours, plain])
