"""Drives another engine over its standard input and output."""

import contextlib
import functools
import math
import numbers
import os
import shlex
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from typing import Literal, Self

from ponnuki._analysis.candidates import Analysis
from ponnuki._support import checks
from ponnuki._support.checks import printable
from ponnuki._support.constants import WHITE
from ponnuki._support.types import FilePath
from ponnuki.board import Board
from ponnuki.coordinates import from_vertex
from ponnuki.gtp import _process, _reports
from ponnuki.gtp._position import COLORS, commands_for, head_start_of_black
from ponnuki.gtp._protocol import EngineError, GtpError, format_command, parse_command
from ponnuki.gtp._stream import Stream

_REPORTS_PER_ANALYSIS = 20
_LONGEST_INTERVAL = 50  # centiseconds
_DECISIVE_KOMI = 100
_STALL_SECONDS = 60  # with no timeout, visits that stand still for so long have reached the engine's limit
_MAX_KOMI = 150  # that every version of KataGo takes
_UNEVEN, _SMALL_SIDE = 2, 7  # KataGo has no bias with a smaller head start, or on so small a board
_LEAVE_THE_BOARD = (*_reports.COMMANDS, "name", "showboard", "time_left", "time_settings")
_SEARCH_ONCE = "kata-search_analyze"
_ADVANTAGE = "playoutDoublingAdvantage"
# These lift KataGo's other limits, and turn off what it does to win games rather than to judge them.
_FAIR_SEARCH: dict[str, object] = {
    "maxPlayouts": 2**40,
    "maxTime": 1e9,
    "searchFactorAfterOnePass": 1,
    "searchFactorAfterTwoPass": 1,
    "genmoveAntiMirror": "false",
    "rootNoiseEnabled": "false",
    "delayMoveScale": 0,
}


class Engine:
    """Another GTP engine, in its own process. Use it as a context manager, or call `close`.

    `command` is a list of arguments, or a string that is split as a shell would; no shell is run.
    `timeout` is the seconds that each answer may take, or None to wait for ever.
    """

    def __init__(self, command: str | Sequence[FilePath], *, timeout: float | None = 60) -> None:
        arguments = _split(command) if isinstance(command, str) else [os.fspath(part) for part in command]
        if not arguments:
            raise ValueError("command must name a program, but is empty")
        self._timeout = _checked_timeout(timeout)
        self._process, self._lock = _process.Process(arguments), threading.RLock()
        self._is_streaming = False
        self._sent: list[str] = []  # the commands that give the engine's present board, if that is known
        self._speaks_for_opponent: dict[int, bool] = {}  # by the player to move

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def send(self, command: str, *arguments: object, timeout: float | None = None) -> str:
        """Send one command, as in `send("play", "B", "D4")`, and return the answer's text.

        Raises GtpError if the engine refuses it. If the engine dies, or exceeds `timeout` (by default the
        Engine's), it is stopped and EngineError is raised. An analysis is stopped at its first report.
        """
        line = format_command(command, *arguments)
        seconds = self._timeout if timeout is None else _checked_timeout(timeout)
        if parse_command(line)[1][0] in _reports.COMMANDS:
            with self._streaming(line, seconds) as answer:
                answer.next_line(None if seconds is None else time.monotonic() + seconds)
            return answer.last_report
        with self._lock:
            return _text_of(self._ask(line, _process.read_answer, seconds), line)

    @contextlib.contextmanager
    def stream(
        self, command: str, *arguments: object, timeout: float | None = None
    ) -> Iterator[Iterator[str]]:
        """Send a command, such as `kata-analyze`, and yield an iterator over its answer's lines as they come.

        Leaving the block ends the command, and the engine takes others again. The engine may take `timeout`
        seconds over each line.
        """
        line = format_command(command, *arguments)
        seconds = self._timeout if timeout is None else _checked_timeout(timeout)
        with self._streaming(line, seconds) as answer:
            yield iter(answer.next_line, None)

    @contextlib.contextmanager
    def _streaming(self, line: str, seconds: float | None) -> Iterator[Stream]:
        with self._lock:
            first = self._ask(line, _process.read_first_line, seconds)
            answer, self._is_streaming = Stream(self._process, line, seconds), True
            try:
                answer.unread = _text_of(first, line)
                yield answer
            finally:
                self._is_streaming = False
                answer.finish()

    def set_board(self, board: Board) -> None:
        """Put a game on the engine's board: its size, komi, stones and moves, and if it can, its rules."""
        with self._lock:
            self._sent = []
            self._update_board(board)

    def _update_board(self, board: Board) -> None:
        """Send only the new moves if the engine has an earlier position of this game, and otherwise all."""
        if not isinstance(board, Board):
            raise TypeError(f"board must be a Board, not {checks.show(board)}")
        commands = commands_for(board.copy(), self._commands)
        new = commands[len(self._sent) :]
        is_continued = commands == self._sent + new and all(command.startswith("play ") for command in new)
        for command in new if is_continued else commands:
            try:
                self.send(command)
            except GtpError as error:
                name, *words = command.split()
                if isinstance(error, EngineError) or name not in ("kgs-rules", "set_free_handicap"):
                    raise
                for vertex in words if name == "set_free_handicap" else ():
                    self.send("play", "B", vertex)
        self._sent = commands

    def genmove(self, board: Board, *, timeout: float | None = None) -> int | Literal["resign"]:
        """Return the engine's action for the player to move, or "resign". `board` is left as it is.

        In a running game, only the moves that the engine has not seen are sent, so it keeps its tree.
        """
        with self._lock:
            self._update_board(board)
            sent, color = self._sent, COLORS[board.player]
            vertex = self.send("genmove", color, timeout=timeout).strip()
            if vertex.lower() == "resign":
                return "resign"
            try:
                action = from_vertex(vertex, board.shape)
            except ValueError as error:
                raise GtpError(f"genmove {color}: {error}") from None
            self._sent = [*sent, f"play {color} {board.vertex(action)}"]
            return action

    def analyze(self, board: Board, seconds: float | None = None, *, visits: int | None = None) -> Analysis:
        """Have the engine search a board, and return its candidates, best first, as an `Analysis`.

        It searches for `seconds` or for `visits`, whichever ends first, or for one second if given neither.
        Given only `visits`, KataGo starts afresh and makes just that many. All numbers are for the player to
        move, whatever the engine's settings. A finished game has no candidates.
        """
        is_a_time = isinstance(seconds, numbers.Real) and 0 < seconds <= threading.TIMEOUT_MAX
        if seconds is not None and not is_a_time:
            raise ValueError(f"seconds must be a positive number, not {checks.show(seconds)}")
        count = math.inf if visits is None else checks.integer("visits", visits, 2)
        with self._lock:
            command = next((name for name in _reports.COMMANDS if name in self._commands), None)
            if command is None:
                raise GtpError(f"{self._process.label} knows neither {' nor '.join(_reports.COMMANDS)}")
            if not isinstance(board, Board):
                raise TypeError(f"board must be a Board, not {checks.show(board)}")
            is_reversed = command == _reports.KATAGO and not board.is_over and self._is_reversed_for(board)
            self.set_board(board)
            if board.is_over:
                return Analysis(board=board.copy())
            analysis = None
            if seconds is None and visits is not None and _SEARCH_ONCE in self._commands:
                analysis = self._search_without_bias(board, int(count))
                if analysis is None:
                    self.send("clear_cache")  # or it would go on from its last analysis of this position
            if analysis is None or analysis.visits < count:  # the engine's clock may have cut that short
                analysis = self._watch(command, board, seconds or (1 if visits is None else math.inf), count)
            analysis = _reports.for_opponent(analysis) if is_reversed else analysis
            analysis.board = board.copy()
            return analysis

    def _search_without_bias(self, board: Board, visits: int) -> Analysis | None:
        """Run KataGo's search for a move, which alone can stop at a number of visits, as a fair analysis.

        Return None if it cannot be made fair, which is so in an uneven game until White has a stone.
        """
        komi = float(self.send("get_komi"))
        head_start = head_start_of_black(board, komi)
        if abs(head_start) >= _UNEVEN and min(board.shape) > _SMALL_SIDE and WHITE not in board.stones:
            return None
        settings = _FAIR_SEARCH | {"maxVisits": 2}
        if float(self.send("kata-get-param", _ADVANTAGE)):
            settings[_ADVANTAGE] = 0
        known = self.send("kata-list-params").split()
        earlier = {name: self.send("kata-get-param", name) for name in settings if name in known}
        try:
            for name in earlier:
                self.send("kata-set-param", name, settings[name])
            # In an uneven game, KataGo assumes that the side which started behind is the stronger one.
            # Setting that bias to 0 would turn it off for good. But it adapts only a little from one search
            # to the next, so a search with a komi that favours the other side leaves it at 0 for ours.
            self.send("komi", _MAX_KOMI if head_start > 0 else -_MAX_KOMI)
            self._search_once(board)
            self.send("komi", komi)
            self.send("kata-set-param", "maxVisits", visits)
            return self._search_once(board)
        finally:
            with contextlib.suppress(EngineError):
                for name, old_value in earlier.items():
                    self.send("kata-set-param", name, old_value)
                self.set_board(board)  # which forgets the searches, so they do not affect its play

    def _search_once(self, board: Board) -> Analysis:
        self.send("clear_cache")
        # The reports on the way show that the engine is alive, however long the search takes.
        line = _analysis_command(_SEARCH_ONCE, board, _LONGEST_INTERVAL)
        with self._streaming(line, self._timeout) as answer:
            while answer.next_line() is not None:
                pass
        return _reports.read_report(_reports.KATAGO, answer.last_report, board.shape)

    def _watch(self, command: str, board: Board, seconds: float, visits: float = math.inf) -> Analysis:
        """Start an endless analysis, and stop it after `seconds`, or once it reports `visits`."""
        timed_interval = min((100 * seconds) / _REPORTS_PER_ANALYSIS, _LONGEST_INTERVAL)
        interval = timed_interval if visits == math.inf else 5
        line, started = _analysis_command(command, board, max(round(interval), 1)), time.monotonic()
        last_chance = None  # for a first report
        if self._timeout is not None:
            last_chance = started + self._timeout + (seconds if seconds < math.inf else 0)
        deadline, seen = started + seconds, -1
        with self._streaming(line, self._timeout) as answer:
            while seen < visits and answer.next_line(deadline if answer.last_report else last_chance):
                if visits < math.inf and answer.last_report:
                    reported = _reports.read_report(command, answer.last_report, board.shape).visits
                    if reported > seen:
                        stalled = time.monotonic() + (self._timeout or _STALL_SECONDS)
                        deadline, seen = min(started + seconds, stalled), reported
            if not answer.last_report and last_chance is not None and time.monotonic() >= last_chance:
                self._process.give_up(line, self._timeout)
        return _reports.read_report(command, answer.last_report, board.shape)

    def _is_reversed_for(self, board: Board) -> bool:
        """Tell whether the engine reports for the opponent when this board's player is to move.

        KataGo's `reportAnalysisWinratesAs` does that, and cannot be asked for. So the engine is shown an
        empty board twice, with a komi that wins for the player and with one that loses.
        """
        if board.player not in self._speaks_for_opponent:
            probe, win_rates = Board(board.shape, board.rules), []
            probe.player = board.player
            for gift in (_DECISIVE_KOMI, -_DECISIVE_KOMI):
                probe.komi = -board.player * gift
                self.set_board(probe)
                candidates = self._watch(_reports.KATAGO, probe, 0)
                win_rates.append(candidates[0].win_rate if candidates else 0.5)
            self._speaks_for_opponent[board.player] = win_rates[1] - win_rates[0] > 0.5
        return self._speaks_for_opponent[board.player]

    @functools.cached_property
    def _commands(self) -> list[str]:
        return self.send("list_commands").split()

    def _ask(self, line: str, read: _process.Read, seconds: float | None) -> str:
        if self._is_streaming:
            raise RuntimeError("the engine takes no other command until the stream's block has ended")
        if parse_command(line)[1][0] not in _LEAVE_THE_BOARD:
            self._sent = []
        return self._process.ask(line, read, seconds)

    def close(self) -> None:
        """Ask the engine to quit, and then stop it and its child processes."""
        try:
            with contextlib.suppress(GtpError, RuntimeError, subprocess.TimeoutExpired):
                self.send("quit", timeout=_process.SECONDS_TO_QUIT)
                self._process.wait_for_exit()
        finally:
            self.kill()

    def kill(self) -> None:
        """Stop the engine and its child processes at once. A thread that awaits it gets EngineError."""
        self._process.stop()


def _analysis_command(command: str, board: Board, centiseconds: int) -> str:
    fields = () if command == _reports.LEELA else ("rootInfo", "true", "ownership", "true")
    return format_command(command, COLORS[board.player], centiseconds, *fields)


def _text_of(answer: str, line: str) -> str:
    text = answer[1:].lstrip("0123456789" if line[0].isdigit() else "").removeprefix(" ").rstrip()
    if answer[0] == "?":
        raise GtpError(f"{line.strip()}: {printable(text)}")
    return text


def _split(command: str) -> list[str]:
    # On Windows a backslash is part of a path.
    try:
        return shlex.split(command.replace("\\", "\\\\") if sys.platform == "win32" else command)
    except ValueError as error:
        raise ValueError(f"cannot read the command line {checks.show(command)}: {error}") from None


def _checked_timeout(timeout: float | None) -> float | None:
    if not isinstance(timeout, numbers.Real | None):
        raise TypeError(f"timeout must be a number of seconds or None, not {checks.show(timeout)}")
    if timeout is not None and not 0 < timeout <= threading.TIMEOUT_MAX:
        raise ValueError(f"timeout must be a positive number of seconds or None, not {checks.show(timeout)}")
    return timeout
