"""Referees one game between two engines."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ponnuki import BLACK, WHITE, Board, from_vertex, to_vertex
from ponnuki.gtp import Clock, Engine, EngineError, EngineTimeoutError, GtpError
from ponnuki.gtp._clock import after_move, seconds_available, start_clock

_LETTERS = {BLACK: "B", WHITE: "W"}
_GRACE_SECONDS = 0.1  # for the pipes, on each move


class TimeControl(NamedTuple):
    """As GTP's `time_settings` takes it: main time, and then periods for so many stones."""

    main_seconds: int
    period_seconds: int
    period_stones: int


class Outcome(NamedTuple):
    winner: int
    result: str
    remark: str = ""
    is_disputed: bool = False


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


def play_game(
    board: Board, engines: dict[int, Engine], control: TimeControl | None, judge: Callable[[], Engine] | None
) -> Outcome:
    """Play on `board` to the end. An illegal move, a refused legal one, a crash or a time-out loses."""
    start = board.copy()
    for engine in engines.values():
        _set_up(engine, start)
        if control:
            _send_if_known(engine, "time_settings", *control)
    clocks = dict.fromkeys(engines, start_clock(*control) if control else Clock())
    try:
        while not board.is_over:
            player = board.player
            with _blaming(player):
                move, clocks[player] = _timed_move(engines[player], player, clocks[player])
                if move.lower() == "resign":
                    return Outcome(-player, f"{_LETTERS[-player]}+R")
                action = from_vertex(move, board.shape)
                board.play(action)
            with _blaming(-player):
                engines[-player].send("play", _LETTERS[player], to_vertex(action, board.shape))
    except _ForfeitError as forfeit:
        return forfeit.outcome
    return _count(start, board, engines, judge)


def _set_up(engine: Engine, start: Board) -> None:
    engine.send("boardsize", start.shape[0])
    engine.send("clear_board")
    engine.send("komi", start.komi)
    stones = [to_vertex(stone, start.shape) for stone in np.flatnonzero(start.stones)]
    if stones and not _send_if_known(engine, "set_free_handicap", *stones):
        for vertex in stones:
            engine.send("play", _LETTERS[BLACK], vertex)


def _send_if_known(engine: Engine, command: str, *arguments: object) -> bool:
    """Send a command that GTP lets an engine do without, and tell whether it was taken."""
    try:
        engine.send(command, *arguments)
    except EngineError:
        raise
    except GtpError:
        return False
    return True


def _timed_move(engine: Engine, player: int, clock: Clock) -> tuple[str, Clock]:
    if clock.seconds is None:
        return engine.send("genmove", _LETTERS[player]).strip(), clock
    _send_if_known(engine, "time_left", _LETTERS[player], int(clock.seconds), clock.stones)
    allowed, started = seconds_available(clock), time.monotonic()
    move = engine.send("genmove", _LETTERS[player], timeout=allowed + _GRACE_SECONDS).strip()
    return move, after_move(clock, time.monotonic() - started)


def _count(
    start: Board, board: Board, engines: dict[int, Engine], judge: Callable[[], Engine] | None
) -> Outcome:
    """Score the game. The engines' word on the dead stones stands only if both give it, and agree."""
    remarks = ["the move cap ended the game"] if board.consecutive_passes < 2 else []
    dead, other_opinion = (_dead_stones(board, engine) for engine in engines.values())
    is_disputed = dead is None or dead != other_opinion
    if is_disputed:
        cause = "an engine could not name the" if None in (dead, other_opinion) else "the engines disagree on"
        dead = _ruling(start, board, judge) if judge else None
        remarks.append(f"{cause} dead stones")
        if judge and dead is None:
            remarks.append("the judge could not say")
        remarks.append("the estimate decided" if dead is None else "the judge decided")
    stones = board.dead_stones() if dead is None else dead
    score = board.score(stones)
    return Outcome((score > 0) - (score < 0), board.result(stones), "; ".join(remarks), is_disputed)


def _ruling(start: Board, board: Board, judge: Callable[[], Engine]) -> set[int] | None:
    try:
        engine = judge()
        _set_up(engine, start)
        for player, action in board.moves:
            engine.send("play", _LETTERS[player], to_vertex(action, board.shape))
    except GtpError:
        return None
    return _dead_stones(board, engine)


def _dead_stones(board: Board, engine: Engine) -> set[int] | None:
    try:
        vertices = engine.send("final_status_list", "dead").split()
        return {stone for vertex in vertices for stone in board.group(vertex).stones}
    except (GtpError, ValueError):
        return None
