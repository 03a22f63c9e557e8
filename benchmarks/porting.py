"""The engine of the porting guide, before and after each of its two steps. The code is the guide's own."""

from __future__ import annotations

import contextlib
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ponnuki
from benchmarks.games import Game
from benchmarks.harness import OURS, Contestant, Result, race

_GUIDE = Path(__file__).parent.parent / "docs" / "guides" / "port.md"
_MOVES, _SIMULATIONS, _GAMES = 40, 100, 64


def run(games: dict[int, list[Game]]) -> Iterator[Result]:
    guide: dict[str, Any] = {}
    with contextlib.redirect_stdout(io.StringIO()):
        exec("\n".join(re.findall(r"(?s)```python\n(.*?)```", _GUIDE.read_text("utf-8"))), guide)

    def play(position: Any) -> Any:
        return guide["play_with_python_tree"](position, _MOVES, _SIMULATIONS)

    expected = play(guide["PythonPosition"]())

    def python_tree(name: str, position: Any) -> Contestant:
        return Contestant(name, lambda: play(position), len(expected) * _SIMULATIONS, expected.__eq__)

    def is_legal(actions: Any) -> bool:
        board = ponnuki.Board(guide["SIZE"], guide["RULES"])
        for action in actions:
            board.play(action)
        return board.move_count == _MOVES

    def searching(count: int) -> Contestant:
        return Contestant(
            OURS,
            lambda: guide["play_with_search"](count, _MOVES, _SIMULATIONS),
            count * _MOVES * _SIMULATIONS,
            lambda played: all(map(is_legal, played)),
        )

    before = python_tree("the engine as it was", guide["PythonPosition"]())
    on_board = python_tree(OURS, guide["BoardPosition"](guide["SIZE"], guide["RULES"]))
    yield race("the guide's engine, with `Board`", "simulation", [on_board, before])
    yield race("the guide's engine, with `Search`, one game", "simulation", [searching(1), before])
    yield race(
        f"the guide's engine, with `Search`, {_GAMES} games", "simulation", [searching(_GAMES), before]
    )
