"""An engine's answer to `kata-analyze` or `lz-analyze`, which goes on while the next command is awaited."""

from __future__ import annotations

import contextlib
import itertools
import math
import threading
import time
import traceback
from collections.abc import Callable, Generator, Iterable
from typing import TYPE_CHECKING, TextIO, TypeAlias

from ponnuki._support import checks
from ponnuki.gtp._commands import PLAYERS, GameCommands, read_integer, read_number, ready_for
from ponnuki.gtp._protocol import GtpError
from ponnuki.gtp._reports import write_report

if TYPE_CHECKING:
    from ponnuki.board import Board
    from ponnuki.search._candidate import Candidate

Analyze: TypeAlias = Callable[["Board"], Iterable[Iterable["Candidate"]]]

_USUAL_INTERVAL = 100  # centiseconds


class Analysis:
    """The search runs in a thread, and not the reading of input, which could not be stopped."""

    def __init__(self, analyze: Analyze, game: GameCommands, command: str, *arguments: str) -> None:
        words = [word.lower() for word in arguments]
        player = PLAYERS[words.pop(0)] if words and words[0] in PLAYERS else game.board.player
        options = _options(words)
        self._analyze, self._command, self._board = analyze, command, ready_for(game.board, player)
        self._seconds = read_number(options.get("interval", str(_USUAL_INTERVAL))) / 100
        self._most_moves = min(max(read_integer(options.get("maxmoves", "1000")), 1), 1000)
        self._is_stopped = threading.Event()

    @contextlib.contextmanager
    def running(self, output: TextIO) -> Generator[None, None, None]:
        """Write reports for the length of a block, and then the empty line that ends the answer."""
        thread = threading.Thread(target=self._run, args=(output,), daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._is_stopped.set()
            thread.join()
        output.write("\n")
        output.flush()

    def _run(self, output: TextIO) -> None:
        try:
            for line in self._due_lines():
                output.write(f"{line}\n" if line else "")
                output.flush()
        except Exception:
            traceback.print_exc()  # the answer has begun, so it can no longer fail

    def _due_lines(self) -> Generator[str, None, None]:
        """Yield the first report, then one each interval, and the last."""
        shape, due, unsent = self._board.shape, -math.inf, ""
        for candidates in self._analyze(self._board):
            unsent = write_report(self._command, itertools.islice(candidates, self._most_moves), shape)
            if unsent and time.monotonic() >= due:
                yield unsent
                due, unsent = time.monotonic() + self._seconds, ""
            if self._is_stopped.is_set():
                break
        yield unsent


def _options(words: list[str]) -> dict[str, str]:
    """Requests for further fields, such as ownership, are accepted and not met."""
    if words and words[0][0] in "0123456789.":
        words = ["interval", *words]
    if limits := {"allow", "avoid"}.intersection(words):
        raise GtpError(f"{min(limits)} is not supported")
    if len(words) % 2:
        raise GtpError(f"syntax error: expected a value after {checks.show(words[-1])}")
    return dict(zip(words[::2], words[1::2], strict=True))
