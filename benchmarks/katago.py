"""KataGo's inputs, beside a move in OpenSpiel as a yardstick."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

import ponnuki
from benchmarks.batches import script
from benchmarks.games import Game, replayer, spiel_stones
from benchmarks.harness import FALLBACK, OURS, Contestant, Result, fallback, peer, race
from benchmarks.search import mid_games, searching

_COUNT = 256
_LAST_CHECKED = 150  # moves


def yardstick(games: list[Game]) -> Contestant | None:
    if not (pyspiel := peer("pyspiel")):
        return None
    rules = pyspiel.load_game("go")

    def play(game: Game) -> Any:
        state = rules.new_initial_state()
        for action in game.actions:
            state.apply_action(action)
            state.legal_actions()
        return state

    differs = "other work, as a yardstick"
    return replayer("OpenSpiel's move and `legal_actions`", games, play, spiel_stones, True, differs)


def stepping(name: str, package: Any, games: list[Game], count: int, **options: Any) -> Contestant:
    actions, batch = script(games, count), package.Batch(count, encoding="katago", max_moves=None, **options)
    other = fallback() if package is ponnuki else ponnuki

    def run() -> Any:
        timestep = batch.reset()
        for move, row in enumerate(actions, 1):
            batch.step(row, out=timestep)
            if move == _LAST_CHECKED:
                sample = batch.board(0).moves, timestep.observation[0].copy()
        return sample

    def check(sample: Any) -> bool:
        board = other.Board()
        for _, action in sample[0]:
            board.play(action)
        return np.array_equal(board.observe("katago", **options), sample[1])

    return Contestant(name, run, actions.size, check)


def observing(games: list[Game]) -> Contestant:
    boards = mid_games(games, len(games))
    expected = mid_games(games, 1, fallback())[0].observe("katago")
    return Contestant(
        OURS,
        lambda: [board.observe("katago") for board in boards],
        len(boards),
        lambda planes: np.array_equal(planes[0], expected),
    )


def run(games: dict[int, list[Game]]) -> Iterator[Result]:
    chosen = games[19]
    spiel, slow = yardstick(chosen[:50]), stepping(FALLBACK, fallback(), chosen, 1)
    yield race(
        "`Batch.step`, KataGo's inputs", "game step", [stepping(OURS, ponnuki, chosen, _COUNT), spiel, slow]
    )
    floats = stepping(OURS, ponnuki, chosen, _COUNT, dtype=np.float32)
    yield race("`Batch.step`, KataGo's inputs as float32", "game step", [floats, spiel])
    search = searching(OURS, mid_games(chosen, 128), 100, encoding="katago")
    yield race("`Search`, KataGo's inputs as float32", "simulation", [search, spiel])
    yield race("`Board.observe`, KataGo's planes, mid-game", "call", [observing(chosen), spiel])
