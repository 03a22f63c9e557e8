"""Referees one game between two engines."""

import contextlib
import dataclasses
import time
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from ponnuki import BLACK, WHITE, Board, from_vertex, to_vertex
from ponnuki._support.clock import after_move, seconds_available, start_clock
from ponnuki._support.constants import COLOR_NAMES
from ponnuki.gtp import Clock, Engine, EngineError, EngineTimeoutError, GtpError

_LETTERS = {BLACK: "B", WHITE: "W"}
_GRACE_SECONDS = 0.1  # how far a player may overstep, in all, since pipes take time


class TimeControl(NamedTuple):
    """As GTP's `time_settings` takes it: main time, and then periods for so many stones."""

    main_seconds: int
    period_seconds: int
    period_stones: int


class Decision(NamedTuple):
    winner: int
    result: str
    remark: str = ""
    is_disputed: bool = False


class _ForfeitError(Exception):
    def __init__(self, loser: int, cause: Exception) -> None:
        kind = "T" if isinstance(cause, EngineTimeoutError) else "F"
        self.outcome = Decision(-loser, f"{_LETTERS[-loser]}+{kind}", str(cause))


@contextlib.contextmanager
def _blaming(player: int) -> Iterator[None]:
    try:
        yield
    except (GtpError, ValueError) as error:
        raise _ForfeitError(player, error) from error


def play_game(
    board: Board,
    players: Mapping[int, Callable[[], Engine]],
    control: TimeControl | None,
    judge: Callable[[], Engine] | None,
) -> Decision:
    """Play on `board` to the end. An illegal move, a refused legal one, a crash or a time-out loses."""
    timers = {player: _Timer(start_clock(*control) if control else Clock()) for player in players}
    try:
        engines = {player: _seat(start, player, board, control) for player, start in players.items()}
        while not board.is_over:
            player = board.player
            with _blaming(player):
                move = timers[player].ask_for_move(engines[player], player)
                if move.lower() == "resign":
                    return Decision(-player, f"{_LETTERS[-player]}+R")
                action = from_vertex(move, board.shape)
                board.play(action)
            with _blaming(-player):
                engines[-player].send("play", _LETTERS[player], to_vertex(action, board.shape))
    except _ForfeitError as forfeit:
        return forfeit.outcome
    return _count(board, engines, judge)


def _seat(start: Callable[[], Engine], player: int, board: Board, control: TimeControl | None) -> Engine:
    """An engine that dies here loses. One that refuses would refuse every game, and so ends the match."""
    try:
        engine = start()
        engine.set_board(board)
        if control:
            _send_if_known(engine, "time_settings", *control)
    except EngineError as error:
        raise _ForfeitError(player, error) from error
    except GtpError as error:
        raise GtpError(f"{COLOR_NAMES[player]}'s engine refused {error}") from None
    return engine


def _send_if_known(engine: Engine, command: str, *arguments: object) -> None:
    """Send a command that GTP lets an engine do without."""
    try:
        engine.send(command, *arguments)
    except EngineError:
        raise
    except GtpError:
        pass


@dataclasses.dataclass
class _Timer:
    clock: Clock
    grace: float = _GRACE_SECONDS

    def ask_for_move(self, engine: Engine, player: int) -> str:
        if self.clock.seconds is None:
            return engine.send("genmove", _LETTERS[player]).strip()
        _send_if_known(engine, "time_left", _LETTERS[player], int(self.clock.seconds), self.clock.stones)
        allowed, started = seconds_available(self.clock), time.monotonic()
        move = engine.send("genmove", _LETTERS[player], timeout=allowed + self.grace).strip()
        elapsed = time.monotonic() - started
        self.clock, self.grace = after_move(self.clock, elapsed), self.grace - max(elapsed - allowed, 0)
        if self.grace <= 0:
            raise EngineTimeoutError(f"{COLOR_NAMES[player]} ran out of time")
        return move


def _count(board: Board, engines: dict[int, Engine], judge: Callable[[], Engine] | None) -> Decision:
    """Score the game. The engines' word on the dead stones stands only if both give it, and agree."""
    remarks = ["the move cap ended the game"] if board.consecutive_passes < 2 else []
    outcome = board.outcome()
    if not board.rules.removes_dead_stones:
        return Decision(outcome.winner, str(outcome), "; ".join(remarks))
    opinions = {player: _dead_stones(board, engine) for player, engine in engines.items()}
    silent = [COLOR_NAMES[player] for player, opinion in opinions.items() if opinion is None]
    dead, is_disputed = opinions[BLACK], bool(silent) or opinions[BLACK] != opinions[WHITE]
    if is_disputed:
        dead = _ruling(board, judge) if judge else None
        silence = f"{' and '.join(silent)} could not name the dead stones"
        remarks.append(silence if silent else "the engines disagree on dead stones")
        if judge and dead is None:
            remarks.append("the judge could not say")
        remarks.append("the estimate decided" if dead is None else "the judge decided")
    if dead is not None and dead != set(outcome.dead):
        outcome = board.outcome(dead)
    return Decision(outcome.winner, str(outcome), "; ".join(remarks), is_disputed)


def _ruling(board: Board, judge: Callable[[], Engine]) -> set[int] | None:
    try:
        engine = judge()
        engine.set_board(board)
    except GtpError:
        return None
    return _dead_stones(board, engine)


def _dead_stones(board: Board, engine: Engine) -> set[int] | None:
    try:
        vertices = engine.send("final_status_list", "dead").split()
        return {stone for vertex in vertices for stone in board.group(vertex).stones}
    except (GtpError, ValueError):
        return None
