"""Each call that an engine makes for a move, on mid-game positions, against copying the board."""

from __future__ import annotations

import dataclasses
import itertools
import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import ponnuki
from benchmarks.batches import stepping
from benchmarks.games import Game
from benchmarks.harness import OURS, Contestant, Result, fallback, race

_STACK = 1024
_LONG_HISTORY = 33
_SECONDS_PER_ROUND = 0.02
_CHECKED = 12  # positions, against the fallback

# The source of each call. It is compiled into its loop, so that no wrapper is timed with it.
_CALLS = {
    "`step`": "step(stones, player, action)",
    "`step`, NumPy integer action": "step(stones, player, argmax)",
    "`step`, strided view": "step(view, player, action)",
    "`step`, nested lists": "step(lists, player, action)",
    "`ko_point`": "ko_point(stones, last_move, captured)",
    "`legal_mask`, ko point": "legal_mask(stones, player, ko_point=ko)",
    "`legal_mask`, previous board": "legal_mask(stones, player, history=previous)",
    f"`legal_mask`, {_LONG_HISTORY} earlier boards": "legal_mask(stones, player, history=earlier)",
    "`area_score`": "area_score(stones, 7.5)",
    "`is_legal`": "is_legal(stones, player, action, ko_point=ko)",
    "`liberty_counts`": "liberty_counts(stones)",
    "`ownership`": "ownership(stones)",
    "`Board.score`": "board.score()",
    "`Board.score`, by territory": "japanese.score()",
    "`Board.from_array`": "Board.from_array(stones, player)",
    "`Board.observe`": "board.observe()",
    "`Board.observe`, channels last": "board.observe(channels_last=True)",
    "`Board.legal_mask`": "board.legal_mask()",
    "`Board.legal_actions`": "board.legal_actions()",
    "`Board.is_legal`": "board.is_legal(action)",
    "`Board.why_illegal`": "board.why_illegal(action)",
    "`Board.liberties_after`": "board.liberties_after(action)",
    "`board[action]`": "board[action]",
    "`board[row, col]`": "board[3, 4]",
    "`board[vertex]`": "board['D4']",
    "`Board.liberty_counts`": "board.liberty_counts()",
    "`Board.stones`": "board.stones",
    "`Board.key`": "board.key",
    "`Board.canonical_key`": "board.canonical_key()",
}
STACK_CALLS = {
    "step": "step(stones, player, action)",
    "legal_mask": "legal_mask(stones, player, history=previous)",
    "ko_point": "ko_point(stones, last_move, captured)",
    "area_score": "area_score(stones, 7.5)",
}


def position(package: Any, game: Game) -> dict[str, Any]:
    """Return all that the calls use, two thirds into a game."""
    moves = len(game.actions) * 2 // 3
    board, earlier = game.board(package, max(moves - _LONG_HISTORY, 0)), []
    for action in game.actions[board.move_count : moves]:
        earlier.append(board.stones)
        board.play(action)
    stones = board.stones
    return {
        **{"board": board, "stones": stones, "player": board.player, "ko": board.ko_point},
        **{"action": game.actions[moves], "argmax": np.intp(game.actions[moves])},
        **{"last_move": board.last_move, "captured": len(board.last_captured)},
        **{"view": np.stack([stones] * 3, axis=-1)[..., 0], "lists": stones.tolist()},
        **{"previous": earlier[-1], "earlier": earlier},
        "japanese": package.Board.from_array(stones, rules="japanese"),
    }


def _compiled(package: Any, source: str, positions: list[dict[str, Any]], keeps: bool) -> Callable[[], Any]:
    names = [name for name in positions[0] if name in compile(source, "", "eval").co_names]
    namespace = {**vars(package), "rows": [[position[name] for name in names] for position in positions]}
    loop = f"for {', '.join(names)}, in rows"
    exec(
        f"def run():\n    return [{source} {loop}]" if keeps else f"def run():\n    {loop}: {source}",
        namespace,
    )
    run: Callable[[], Any] = namespace["run"]
    return run


def _plain(result: Any) -> Any:
    if isinstance(result, tuple | list):
        return [_plain(part) for part in result]
    return np.asarray(getattr(result, "stones", result)).tolist()


def calling(source: str, ours: list[dict[str, Any]], theirs: list[dict[str, Any]]) -> Contestant:
    def check(_: None) -> bool:
        found, expected = (
            _compiled(ponnuki, source, ours[: len(theirs)], True),
            _compiled(fallback(), source, theirs, True),
        )
        return bool(_plain(found()) == _plain(expected()))

    return Contestant(OURS, _compiled(ponnuki, source, ours, False), len(ours), check)


def calling_on_a_stack(source: str, positions: list[dict[str, Any]], count: int = _STACK) -> Contestant:
    rows = list(itertools.islice(itertools.cycle(positions), count))
    names = ("stones", "previous", "player", "action", "last_move", "captured")
    stack = {name: np.array([row[name] for row in rows]) for name in names}
    singles = _compiled(ponnuki, source, rows, True)()

    def check(results: list[Any]) -> bool:
        by_row = list(zip(*results[0], strict=True)) if isinstance(results[0], tuple) else list(results[0])
        return bool(_plain(by_row) == _plain([-1 if single is None else single for single in singles]))

    calls = _STACK // count
    run = _compiled(ponnuki, source, [stack] * calls, False)
    return Contestant(OURS, run, calls * count, lambda _: check(_compiled(ponnuki, source, [stack], True)()))


def importing(name: str, module: str) -> Contestant:
    command = [sys.executable, "-c", f"import {module}"]
    return Contestant(name, lambda: subprocess.run(command).returncode, 1, lambda status: status == 0)


def run(games: dict[int, list[Game]]) -> Iterator[Result]:
    ours = [position(ponnuki, game) for game in games[19]]
    theirs = [position(fallback(), game) for game in games[19][:_CHECKED]]
    floor = dataclasses.replace(calling("stones.copy()", ours, theirs), name="`board.copy()`", is_floor=True)
    for title, source in _CALLS.items():
        yield race(f"{title}, mid-game", "call", [calling(source, ours, theirs), floor], _SECONDS_PER_ROUND)
    for name, source in STACK_CALLS.items():
        yield race(
            f"`{name}`, a stack of {_STACK:,}",
            "board",
            [calling_on_a_stack(source, ours), floor],
            _SECONDS_PER_ROUND,
        )
    for count in (1, 8, 256):
        stacked = calling_on_a_stack(STACK_CALLS["step"], ours, count)
        yield race(f"`step`, a stack of {count}", "board", [stacked, floor], _SECONDS_PER_ROUND)
    alone = stepping(OURS, games[19], 1)
    yield race("`Batch.step` with `out=`, one game", "game step", [alone, floor], _SECONDS_PER_ROUND)
    imports = [importing(OURS, "ponnuki"), importing("`import numpy`", "numpy")]
    yield race("`import ponnuki`, in a new Python", "start", imports)
