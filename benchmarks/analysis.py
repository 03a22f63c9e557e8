"""Playouts, pass-alive groups and ladders, beside OpenSpiel."""

from __future__ import annotations

import dataclasses
import random
from collections.abc import Iterator
from typing import Any

import numpy as np

import ponnuki
from benchmarks.games import Game
from benchmarks.harness import FALLBACK, OURS, Contestant, Result, fallback, peer, race

_MEAN_LENGTHS = {9: 111.0, 19: 455.2}  # libego's
_SAMPLED_ROLLOUTS = 500


def playing_out(name: str, package: Any, size: int, count: int) -> Contestant:
    def check(result: Any) -> Any:
        return abs(result.moves.mean() - _MEAN_LENGTHS[size]) < 1 + 4 * result.moves.std() / count**0.5

    def run() -> Any:
        return package.Board(size).playouts(count, seed=0)

    return Contestant(name, run, run().moves.sum(), check)


def rollout_length(rules: Any) -> float:
    """Estimate the moves in one of OpenSpiel's rollouts, which are uniform over all its legal actions."""
    rng, moves = random.Random(0), 0
    for _ in range(_SAMPLED_ROLLOUTS):
        state = rules.new_initial_state()
        while not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
            moves += 1
    return moves / _SAMPLED_ROLLOUTS


def rolling_out(size: int, count: int) -> Contestant | None:
    if not (pyspiel := peer("pyspiel")):
        return None
    rules = pyspiel.load_game("go", {"board_size": size})
    # Each of the search's two simulations ends in `count` rollouts.
    bot = pyspiel.MCTSBot(rules, pyspiel.RandomRolloutEvaluator(count, 0), 1.0, 2, 100, False, 0, False)
    length = rollout_length(rules)
    return Contestant(
        "OpenSpiel's rollouts",
        lambda: bot.mcts_search(rules.new_initial_state()),
        2 * count * length,
        lambda root: root.explore_count == 2,
        differs=f"fills eyes too, so a game has {length:.0f} moves to ponnuki's {_MEAN_LENGTHS[size]:.0f}",
    )


def analysing(name: str, package: Any, method: str, games: list[Game]) -> Contestant:
    calls = [getattr(game.board(package, len(game.actions) * 2 // 3), method) for game in games]
    other = ponnuki if package is not ponnuki else fallback()
    expected = [getattr(game.board(other, len(game.actions) * 2 // 3), method)() for game in games]
    return Contestant(
        name, lambda: [call() for call in calls], len(calls), lambda r: np.array_equal(r, expected)
    )


def listing(games: list[Game]) -> Contestant | None:
    if not (pyspiel := peer("pyspiel")):
        return None
    states = [pyspiel.load_game("go").new_initial_state() for _ in games]
    for state, game in zip(states, games, strict=True):
        for action in game.actions[: len(game.actions) * 2 // 3]:
            state.apply_action(action)

    def run() -> Any:
        for state in states:
            legal = state.legal_actions()
        return legal

    expected = games[-1].board(moves=len(games[-1].actions) * 2 // 3).legal_actions().tolist()
    differs = "other work, as a yardstick"
    return Contestant("OpenSpiel's `legal_actions`", run, len(states), expected.__eq__, True, differs)


def run(games: dict[int, list[Game]]) -> Iterator[Result]:
    for size, count in [(9, 20_000), (19, 4000)]:
        ours, slow = (
            playing_out(OURS, ponnuki, size, count),
            playing_out(FALLBACK, fallback(), size, count // 200),
        )
        yield race(f"playouts, {size}x{size}", "move", [ours, rolling_out(size, count // 100), slow])
    tactical = Contestant(
        OURS,
        lambda: ponnuki.Board(19).playouts(500, 0, "tactical"),
        500,
        lambda result: (
            result.scores[:2].tolist() == fallback().Board(19).playouts(2, 0, "tactical").scores.tolist()
        ),
    )
    uniform = dataclasses.replace(playing_out("uniform playouts", ponnuki, 19, 4000), units=4000)
    yield race("tactical playouts, 19x19", "playout", [tactical, uniform])
    for method in ("pass_alive", "ladders"):
        ours = analysing(OURS, ponnuki, method, games[19])
        slow = analysing(FALLBACK, fallback(), method, games[19][::10])
        yield race(f"`{method}`, two thirds into a game", "position", [ours, listing(games[19]), slow])
