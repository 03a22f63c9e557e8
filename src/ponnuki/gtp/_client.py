"""Drives another engine over its standard input and output."""

from __future__ import annotations

import contextlib
import functools
import numbers
import os
import shlex
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Self

from ponnuki._diagrams.text import printable
from ponnuki._support import checks
from ponnuki.board import Board
from ponnuki.gtp import _process, _reports
from ponnuki.gtp._position import COLORS, commands_for
from ponnuki.gtp._protocol import GtpError, format_command, parse_command
from ponnuki.gtp._stream import Stream

if TYPE_CHECKING:
    from ponnuki._support.types import FilePath
    from ponnuki.search._candidate import Candidate

_REPORTS_AN_ANALYSIS = 20
_LONGEST_INTERVAL = 50  # centiseconds
_DECISIVE_KOMI = 100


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

        Leaving the block ends the command, and the engine takes others again. `timeout` is for each line.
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
        """Put a game on the engine's board: its size, komi, stones and moves, and for KataGo its rules."""
        if not isinstance(board, Board):
            raise TypeError(f"board must be a Board, not {checks.show(board)}")
        with self._lock:
            for command in commands_for(board.copy(), self._commands):
                self.send(command)

    def analyze(self, board: Board, seconds: float = 1) -> list[Candidate]:
        """Have the engine search a board for this long, and return its candidates, best first.

        It uses `kata-analyze`, or else `lz-analyze`. Win rates and leads are for the player to move, whatever
        the engine's settings. A finished game has no candidates.
        """
        if not isinstance(seconds, numbers.Real) or not 0 < seconds <= threading.TIMEOUT_MAX:
            raise ValueError(f"seconds must be a positive number, not {checks.show(seconds)}")
        with self._lock:
            command = next((name for name in _reports.COMMANDS if name in self._commands), None)
            if command is None:
                raise GtpError(f"{self._process.label} knows neither {' nor '.join(_reports.COMMANDS)}")
            if not isinstance(board, Board):
                raise TypeError(f"board must be a Board, not {checks.show(board)}")
            is_reversed = command == _reports.KATAGO and not board.is_over and self._is_reversed_for(board)
            candidates = self._candidates(command, board, seconds)
            return [_reports.for_opponent(move) for move in candidates] if is_reversed else candidates

    def _candidates(self, command: str, board: Board, seconds: float) -> list[Candidate]:
        self.set_board(board)
        if board.is_over:
            return []
        centiseconds = min(max(1, round((100 * seconds) / _REPORTS_AN_ANALYSIS)), _LONGEST_INTERVAL)
        deadline = time.monotonic() + seconds
        last_chance = None if self._timeout is None else deadline + self._timeout  # for a first report
        line = format_command(command, COLORS[board.player], centiseconds)
        with self._streaming(line, self._timeout) as answer:
            while answer.next_line(deadline if answer.last_report else last_chance) is not None:
                pass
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
                candidates = self._candidates(_reports.KATAGO, probe, 0)
                win_rates.append(candidates[0].win_rate if candidates else 0.5)
            self._speaks_for_opponent[board.player] = win_rates[1] - win_rates[0] > 0.5
        return self._speaks_for_opponent[board.player]

    @functools.cached_property
    def _commands(self) -> list[str]:
        return self.send("list_commands").split()

    def _ask(self, line: str, read: _process.Read, seconds: float | None) -> str:
        if self._is_streaming:
            raise RuntimeError("the engine takes no other command until the stream's block has ended")
        return self._process.ask(line, read, seconds)

    def close(self) -> None:
        """Ask the engine to quit, and then stop it and its child processes."""
        try:
            with contextlib.suppress(GtpError, RuntimeError, subprocess.TimeoutExpired):
                self.send("quit", timeout=_process.SECONDS_TO_QUIT)
                self._process.let_go()
        finally:
            self._process.stop()


def _text_of(answer: str, line: str) -> str:
    text = answer[1:].lstrip("0123456789" if line[0].isdigit() else "").removeprefix(" ").rstrip()
    if answer[0] == "?":
        raise GtpError(f"{line.strip()}: {printable(text)}")
    return text


def _split(command: str) -> list[str]:
    # On Windows a backslash is part of a path.
    return shlex.split(command.replace("\\", "\\\\") if sys.platform == "win32" else command)


def _checked_timeout(timeout: float | None) -> float | None:
    if not isinstance(timeout, numbers.Real | None):
        raise TypeError(f"timeout must be a number of seconds or None, not {checks.show(timeout)}")
    if timeout is not None and not 0 < timeout <= threading.TIMEOUT_MAX:
        raise ValueError(f"timeout must be a positive number of seconds or None, not {checks.show(timeout)}")
    return timeout
