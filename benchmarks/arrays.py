"""The functions on plain arrays, from Python, Cython and Numba."""

from __future__ import annotations

import importlib
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import ponnuki
from benchmarks.games import Game, replayer
from benchmarks.harness import FALLBACK, OURS, Contestant, Result, fallback, peer, race


def stepping(step: Callable[..., Any], dtype: type) -> Callable[[Game], Any]:
    def play(game: Game) -> Any:
        board, player, passes, count = np.zeros((game.size, game.size), dtype), 1, 0, 0  # type: ignore[var-annotated]
        for action in game.actions:
            board, player, _, passes, count, _ = step(board, player, action, passes, count)
        return board

    return play


def copying(games: list[Game], dtype: type) -> Contestant:
    finals: dict[int, Any] = {id(game): np.array(game.final, dtype) for game in games}

    def play(game: Game) -> Any:
        board = finals[id(game)]
        for _ in game.actions:
            board = board.copy()
        return board

    return replayer("`board.copy()`", games, play, np.asarray, is_floor=True, differs="only copies")


def plain_step(board: Any, player: int, action: int, passes: int, count: int) -> Any:
    """A step as people write it: no checks, and a flood fill that stops at the first liberty."""
    rows, cols = board.shape
    board, point, captured = board.copy(), divmod(action, cols), 0

    def around(row: int, col: int) -> list[tuple[int, int]]:
        beside = (row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)
        return [(r, c) for r, c in beside if 0 <= r < rows and 0 <= c < cols]

    def dead_group(start: tuple[int, int]) -> set[tuple[int, int]]:
        group, pending = {start}, [start]
        while pending:
            for other in around(*pending.pop()):
                if board[other] == 0:
                    return set()
                if board[other] == -player and other not in group:
                    group.add(other)
                    pending.append(other)
        return group

    board[point] = player
    for neighbor in around(*point):
        for stone in dead_group(neighbor) if board[neighbor] == -player else ():
            board[stone] = 0
            captured += 1
    return board, -player, captured, 0, count + 1, count + 1 >= 2 * rows * cols


def spiral(side: int) -> list[list[str]]:
    """Return a white spiral whose only liberty is the top left corner."""
    board, point, heading = [["B"] * side for _ in range(side)], 0j, 1 + 0j
    for length in [side - 1, *sorted(2 * list(range(side - 1, 0, -2)), reverse=True)]:
        for _ in range(length):
            point += heading
            board[int(point.imag)][int(point.real)] = "W"
        heading *= 1j
    board[0][0] = "."
    return board


def plain_search(board: list[list[str]], row: int, col: int, color: str) -> list[tuple[int, int]]:
    group, pending = {(row, col)}, [(row, col)]
    while pending:
        here = pending.pop()
        for dr, dc in ((-1, 0), (1, 0), (0, -1), (0, 1)):
            r, c = here[0] + dr, here[1] + dc
            if 0 <= r < len(board) and 0 <= c < len(board[0]) and (r, c) not in group:
                if board[r][c] == ".":
                    return []
                if board[r][c] != color:
                    group.add((r, c))
                    pending.append((r, c))
    return sorted(group - {(row, col)})


def capturing(name: str, search: Callable[..., Any], side: int, per_point: bool = False) -> Contestant:
    board = spiral(side)
    white = [(row, col) for row in range(side) for col in range(side) if board[row][col] == "W"]
    return Contestant(name, lambda: search(board, 0, 0, "B"), side**2 if per_point else 1, white.__eq__)


def in_place(name: str, games: list[Game], replay: Callable[..., Any]) -> Contestant:
    actions = {id(game): np.array(game.actions, np.intp) for game in games}

    def play(game: Game) -> Any:
        board = np.zeros((game.size, game.size), np.int8)
        replay(board, 1, actions[id(game)])
        return board

    return replayer(name, games, play, np.asarray)


def cython_replay() -> Any:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        source = shutil.copy(Path(__file__).parent.parent / "examples" / "cython_engine.pyx", folder)
        command = [sys.executable, "-m", "Cython.Build.Cythonize", "-i", source]
        subprocess.run(command, check=True, capture_output=True, cwd=folder)
        sys.path.insert(0, folder)
        return importlib.import_module("cython_engine").replay


def numba_replay() -> Any:
    from ponnuki.numba import step

    def replay(board: Any, player: int, actions: Any) -> None:
        for action in actions:
            player = step(board, player, action, out=board)[1]

    return peer("numba").njit(replay)


def run(games: dict[int, list[Game]]) -> Iterator[Result]:
    full, few = games[19], games[19][::10]
    from_python = replayer(OURS, full, stepping(ponnuki.step, np.int8), np.asarray)
    slow = replayer(FALLBACK, few, stepping(fallback().step, np.int8), np.asarray)
    plain = replayer("a plain NumPy flood fill", few, stepping(plain_step, np.int8), np.asarray)
    plain.differs = "validates nothing"
    yield race("`step`, int8", "move", [from_python, copying(full, np.int8), plain, slow])
    wide = replayer(OURS, full, stepping(ponnuki.step, np.int64), np.asarray)
    yield race("`step`, int64", "move", [wide, copying(full, np.int64)])

    searches = {OURS: ponnuki.captured_stones, "a plain Python search": plain_search}
    searches[FALLBACK] = fallback().captured_stones
    yield race("`captured_stones`, 200x200 spiral", "call", [capturing(*s, 200) for s in searches.items()])
    sizes = [(OURS, 250), ("itself on 50x50", 50)]
    contestants = [capturing(name, ponnuki.captured_stones, side, per_point=True) for name, side in sizes]
    yield race("`captured_stones`, 250x250 spiral", "point", contestants)

    from_python.name = "`step` from Python"
    for language, replay in [("Cython", cython_replay), ("Numba", numba_replay)]:
        if peer("Cython" if language == "Cython" else "numba"):
            yield race(
                f"`step` in place, from {language}", "move", [in_place(OURS, full, replay()), from_python]
            )
