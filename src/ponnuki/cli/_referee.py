"""Referees one game between two engines."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from ponnuki import BLACK, WHITE, Board, from_vertex, to_vertex
from ponnuki.gtp import Engine, EngineTimeoutError, GtpError
from ponnuki.text import result_text

_LETTERS = {BLACK: "B", WHITE: "W"}


class Outcome(NamedTuple):
    winner: int
    result: str
    remark: str = ""


class _ForfeitError(Exception):
    def __init__(self, loser: int, cause: Exception) -> None:
        kind = "T" if isinstance(cause, EngineTimeoutError) else "F"
        self.outcome = Outcome(-loser, f"{_LETTERS[-loser]}+{kind}", str(cause))


@contextlib.contextmanager
def _blaming(player: int) -> Iterator[None]:
    try:
        yield
    except (GtpError, ValueError) as error:
        raise _ForfeitError(player, error) from error


def play_game(board: Board, engines: dict[int, Engine]) -> Outcome:
    """Play on `board` to the end. An illegal move, a refused legal one, a crash or a time-out loses."""
    for engine in engines.values():
        engine.send("boardsize", board.shape[0])
        engine.send("clear_board")
        engine.send("komi", board.komi)
    try:
        while not board.is_over:
            player = board.player
            with _blaming(player):
                move = engines[player].send("genmove", _LETTERS[player]).strip()
                if move.lower() == "resign":
                    return Outcome(-player, f"{_LETTERS[-player]}+R")
                action = from_vertex(move, board.shape)
                board.play(action)
            with _blaming(-player):
                engines[-player].send("play", _LETTERS[player], to_vertex(action, board.shape))
    except _ForfeitError as forfeit:
        return forfeit.outcome
    return _count(board, engines)


def _count(board: Board, engines: dict[int, Engine]) -> Outcome:
    """Score the game. A stone is dead if every engine that has an opinion says so."""
    opinions = [dead for engine in engines.values() if (dead := _dead_stones(board, engine)) is not None]
    agreed = set.intersection(*opinions) if opinions else set()
    remarks = [
        *["the move cap ended the game"] * (board.consecutive_passes < 2),
        *["the engines disagree on dead stones"] * any(dead != agreed for dead in opinions),
    ]
    score = board.score(agreed)
    return Outcome((score > 0) - (score < 0), result_text(score), "; ".join(remarks))


def _dead_stones(board: Board, engine: Engine) -> set[int] | None:
    try:
        vertices = engine.send("final_status_list", "dead").split()
        return {stone for vertex in vertices for stone in board.group(vertex).stones}
    except (GtpError, ValueError):
        return None
