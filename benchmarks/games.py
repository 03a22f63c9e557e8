"""The games that the benchmarks replay."""

from __future__ import annotations

import dataclasses
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

import ponnuki
from benchmarks.harness import Contestant

_GENERATED = 400


@dataclasses.dataclass
class Game:
    """Alternating stones from an empty board, legal under positional superko."""

    size: int
    actions: list[int]
    final: list[list[int]]
    sgf: bytes

    def board(self, package: Any = ponnuki, moves: int | None = None) -> Any:
        board = package.Board(self.size)
        for action in self.actions[:moves]:
            board.play(action)
        return board


def generate(size: int, count: int = _GENERATED) -> list[Game]:
    """Return seeded random games, as full at the end as a professional one."""
    rng, games = np.random.default_rng(size), []
    for _ in range(count):
        board = ponnuki.Board(size)
        while board.move_count < 0.58 * size * size:
            if board.is_legal(action := rng.integers(size * size)):
                board.play(action)
        actions = [action for _, action in board.moves]
        record = ponnuki.sgf.dumps(board).encode() if size <= 52 else b""
        games.append(Game(size, actions, board.stones.tolist(), record))
    return games


def collect(folders: Iterable[Path], size: int) -> list[Game]:
    """Return the games in these folders that every contestant can play."""
    games = []
    for path in sorted(path for folder in folders for path in folder.rglob("*.sgf")):
        try:
            with warnings.catch_warnings(action="ignore"):
                record = ponnuki.sgf.load(path)
            stones = [(player, action) for player, action in record.moves if action < size * size]
            game = Game(
                size, [action for _, action in stones], record.board().stones.tolist(), path.read_bytes()
            )
            board = game.board()
        except ValueError:
            continue
        if stones and board.moves == stones and board.stones.tolist() == game.final:
            games.append(game)
    return games


def replayer(
    name: str,
    games: list[Game],
    play: Callable[[Game], Any],
    stones: Callable[[Any], Any] = lambda board: board.stones,
    is_floor: bool = False,
    differs: str = "",
) -> Contestant:
    """Return a contestant that plays each game, and must reach its final stones."""
    return Contestant(
        name,
        lambda: [play(game) for game in games],
        sum(len(game.actions) for game in games),
        lambda ends: [np.asarray(stones(end)).tolist() for end in ends] == [game.final for game in games],
        is_floor,
        differs,
    )


def spiel_stones(state: Any) -> Any:
    planes = np.array(state.observation_tensor(0)).reshape(4, -1)
    return (planes[0] - planes[1]).reshape(round(planes.shape[1] ** 0.5), -1)


def spooky_stones(game: Any) -> Any:
    return [[game.get_piece(col, row) or 0 for col in range(game.width())] for row in range(game.height())]
