"""Board, beside OpenSpiel and spooky-go."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import ponnuki
from benchmarks.games import Game, generate, replayer, spiel_stones, spooky_stones
from benchmarks.harness import FALLBACK, OURS, Contestant, Result, fallback, peer, race

Play = Callable[[Game], Any]

_TITLES = {
    "play": "`Board.play`",
    "list": "`play` and `legal_actions().tolist()`",
    "actions": "`play` and `legal_actions()`",
    "mask": "`play` and `legal_mask()`",
    "undo": "`play`, `undo`, `play`",
}
_KO_CHECKS = {"OpenSpiel": "simple ko, checked only when listing", "spooky-go": "simple ko, not superko"}


def ours(package: Any) -> dict[str, Play]:
    def play(game: Game) -> Any:
        board = package.Board(game.size)
        for action in game.actions:
            board.play(action)
        return board

    def listed(game: Game) -> Any:
        board = package.Board(game.size)
        for action in game.actions:
            board.play(action)
            board.legal_actions().tolist()
        return board

    def actions(game: Game) -> Any:
        board = package.Board(game.size)
        for action in game.actions:
            board.play(action)
            board.legal_actions()
        return board

    def mask(game: Game) -> Any:
        board = package.Board(game.size)
        for action in game.actions:
            board.play(action)
            board.legal_mask()
        return board

    def undo(game: Game) -> Any:
        board = package.Board(game.size)
        for action in game.actions:
            board.play(action)
            board.undo()
            board.play(action)
        return board

    return {"play": play, "list": listed, "actions": actions, "mask": mask, "undo": undo}


def openspiel() -> dict[str, Play]:
    rules = peer("pyspiel").load_game("go", {"board_size": 19})

    def play(game: Game) -> Any:
        state = rules.new_initial_state()
        for action in game.actions:
            state.apply_action(action)
        return state

    def listed(game: Game) -> Any:
        state = rules.new_initial_state()
        for action in game.actions:
            state.apply_action(action)
            state.legal_actions()
        return state

    return {"play": play, "list": listed, "actions": listed}


def spooky() -> dict[str, Play]:
    def start() -> Any:
        return peer("spooky_go").Game.with_options(19, 19, 7.5, 0, 10_000, False)

    def play(game: Game) -> Any:
        state = start()
        for action in game.actions:
            state.apply_action(action)
        return state

    def listed(game: Game) -> Any:
        state = start()
        for action in game.actions:
            state.apply_action(action)
            state.legal_action_indices()
        return state

    def undo(game: Game) -> Any:
        state = start()
        for action in game.actions:
            state.apply_action(action)
            state.unmake_move()
            state.apply_action(action)
        return state

    return {"play": play, "list": listed, "actions": listed, "undo": undo}


def cloning(name: str, game: Game, clone: Callable[[], Any], stones: Callable[[Any], Any]) -> Contestant:
    def run() -> Any:
        for _ in range(2000):
            twin = clone()
        return twin

    return Contestant(name, run, 2000, lambda twin: np.asarray(stones(twin)).tolist() == game.final)


def _difference(name: str, key: str) -> str:
    if name in _KO_CHECKS and key == "actions":
        return f"builds a list, where ponnuki returns an array; {_KO_CHECKS[name]}"
    return _KO_CHECKS.get(name, "")


def run(games: dict[int, list[Game]]) -> Iterator[Result]:
    full = games[19]
    teams: list[tuple[str, list[Game], dict[str, Play], Callable[[Any], Any]]] = [
        (OURS, full, ours(ponnuki), lambda board: board.stones),
        *([("OpenSpiel", full, openspiel(), spiel_stones)] if peer("pyspiel") else []),
        *([("spooky-go", full, spooky(), spooky_stones)] if peer("spooky_go") else []),
        (FALLBACK, full[::40], ours(fallback()), lambda board: board.stones),
    ]
    for key, title in _TITLES.items():
        entered = [
            replayer(name, some, plays[key], read, differs=_difference(name, key))
            for name, some, plays, read in teams
            if key in plays
        ]
        yield race(title, "move", entered)

    longest = max(full, key=lambda game: len(game.actions))
    for moves in (1, 200, len(longest.actions)):
        game = Game(19, longest.actions[:moves], longest.board(moves=moves).stones.tolist(), b"")
        states = [(name, plays["play"](game), read) for name, _, plays, read in teams]
        entered = [cloning(name, game, getattr(s, "copy", None) or s.clone, read) for name, s, read in states]
        yield race(f"`copy` at move {moves}", "copy", entered)

    play = ours(ponnuki)["play"]
    sizes = [replayer(OURS, generate(200, 4), play), replayer("itself on 19x19", generate(19), play)]
    yield race("`play`, random games on 200x200", "move", sizes)
