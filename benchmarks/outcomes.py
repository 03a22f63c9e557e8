"""What it costs to judge dead stones at the end of a game: alone, in a batch and in a search."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

import ponnuki
from benchmarks.analysis import playing_out
from benchmarks.games import Game
from benchmarks.harness import OURS, Contestant, Result, fallback, race
from benchmarks.search import free_evaluator, searching

JUDGED = ponnuki.Rules.named("chinese-ogs")
EXACT = dataclasses.replace(JUDGED, friendly_pass=False)
_EXACT_NAME = "itself with `friendly_pass=False`"
_COUNT, _STEPS = 64, 300


def longest(games: list[Game], count: int, rules: Any, package: Any = ponnuki) -> list[Any]:
    """Return the ends of the longest games, since those were played out and not resigned."""
    chosen = sorted(games, key=lambda game: -len(game.actions))[:count]
    return [game.board(package).with_rules(rules) for game in chosen]


def counting(games: list[Game], rules: str) -> Contestant:
    boards, expected = longest(games, 40, rules), longest(games, 1, rules, fallback())[0].result()
    return Contestant(
        OURS, lambda: [board.result() for board in boards], len(boards), lambda found: found[0] == expected
    )


def playing_at_random(name: str, rules: ponnuki.Rules, passes: bool) -> Contestant:
    """Random games that may pass at any time end with open borders. The others are played out."""
    batch, script = ponnuki.Batch(_COUNT, 9, EXACT, seed=0), []
    for _ in range(_STEPS):
        script.append(batch.sample(eyes=False, passes=passes))
        batch.step(script[-1])
    batch = ponnuki.Batch(_COUNT, 9, rules)

    def run() -> Any:
        timestep, scores = batch.reset(), np.zeros(_COUNT)
        for actions in script:
            batch.step(actions, out=timestep)
            np.copyto(scores, timestep.score, where=timestep.terminated)
        return scores

    def check(scores: Any) -> bool:
        return bool(scores.tolist() == [batch.finished(row).outcome().score for row in range(_COUNT)])

    return Contestant(name, run, _COUNT * _STEPS, check)


def playing_itself(name: str, rules: ponnuki.Rules, sharpness: float, pass_bonus: float) -> Contestant:
    """The unit is a leaf that was evaluated, since games under other rules have other lengths."""
    evaluations = 0

    def run() -> list[Any]:
        answer = free_evaluator(82, sharpness, pass_bonus)

        def evaluate(leaves: Any) -> Any:
            nonlocal evaluations
            evaluations += len(leaves)
            return answer(leaves)

        games = ponnuki.search.self_play(
            evaluate, ponnuki.Board(9, rules).copy, games=_COUNT, simulations=32, seed=0
        )
        return list(itertools.islice(games, 2 * _COUNT))

    run()
    return Contestant(
        name, run, evaluations, lambda games: all(game.outcome == game.board.outcome() for game in games)
    )


def run(games: dict[int, list[Game]]) -> Iterator[Result]:
    uniform = dataclasses.replace(playing_out("a uniform playout", ponnuki, 19, 4000), units=4000)
    for rules in ("chinese", "japanese"):
        work = f"`outcome()` of a 19x19 game, {rules.title()} rules"
        yield race(work, "game", [counting(games[19], rules), uniform])
    contestants = {OURS: JUDGED, _EXACT_NAME: EXACT}
    for work, passes in (("played out", False), ("with random passes", True)):
        batches = [playing_at_random(name, rules, passes) for name, rules in contestants.items()]
        yield race(f"`Batch.step`, 9x9, judged endings, games {work}", "game step", batches)
    searches = []
    for name, judged_by in contestants.items():
        boards = longest(games[9], _COUNT, judged_by)
        for board in boards:
            board.play("pass")
        searches.append(searching(name, boards, 100))
    yield race("`Search`, 9x9, judged endings, after a final pass", "simulation", searches)

    long_games = [game for game in games[19] if len(game.actions) > 180][:_COUNT]
    for name in ("chinese", "japanese"):
        contestants = {OURS: ponnuki.Rules.named(name), "itself under `Rules()`": ponnuki.Rules()}
        searches = [
            searching(
                side, [game.board(ponnuki, 180).with_rules(rules) for game in long_games], 100, pass_bonus=8
            )
            for side, rules in contestants.items()
        ]
        yield race(f"`Search`, 19x19, {name.title()} rules, a likely pass", "simulation", searches)
        for passing, sharpness, bonus in (("an unlikely pass", 2, -6), ("flat logits", 0.1, 0.5)):
            runs = [playing_itself(side, rules, sharpness, bonus) for side, rules in contestants.items()]
            yield race(f"`self_play`, 9x9, {name.title()} rules, {passing}", "leaf", runs)
