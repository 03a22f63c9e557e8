"""An engine's answers to `kata-analyze`, `lz-analyze` and their `genmove` forms, which come line by line."""

import contextlib
import math
import threading
import time
import traceback
from collections.abc import Callable, Generator, Iterable
from typing import TextIO, TypeAlias

import numpy as np

from ponnuki._analysis.candidates import Analysis, Candidate
from ponnuki._support import checks
from ponnuki._support.types import Mask
from ponnuki.board import Board
from ponnuki.coordinates import from_vertex
from ponnuki.gtp import _reports
from ponnuki.gtp._commands import GameCommands, accepted_keywords, ready_for
from ponnuki.gtp._protocol import (
    PLAYERS,
    GtpError,
    format_response,
    read_bool,
    read_integer,
    read_number,
    read_player,
)

Analyze: TypeAlias = Callable[["Board"], Iterable[Iterable[Candidate]]]

_USUAL_INTERVAL = 100  # centiseconds
_MAX_MOVES = 1000


class LongAnswer:
    """A command whose arguments have been accepted, and whose reports are yet to be written."""

    def __init__(self, analyze: Analyze, game: GameCommands, command: str, *arguments: str) -> None:
        words = [word.lower() for word in arguments]
        player = PLAYERS[words.pop(0)] if words and words[0] in PLAYERS else game.board.player
        self._analyze, self._game, self._board = analyze, game, ready_for(game.board, player)
        self._makes_move, self._format = "genmove" in command, command.replace("genmove_", "")
        options, self._allowed = _read_options(words, self._board)
        self._seconds = read_number(options.get("interval", str(_USUAL_INTERVAL))) / 100
        self._max_moves = min(max(read_integer(options.get("maxmoves", str(_MAX_MOVES))), 1), _MAX_MOVES)
        self._wants_root = read_bool(options.get("rootinfo", "false"))
        self._wants_ownership = read_bool(options.get("ownership", "false"))
        self._is_stopped, self._due, self._has_reported = threading.Event(), -math.inf, False
        self._unsent: Analysis | None = None
        self._has_begun = False

    @contextlib.contextmanager
    def running(self, output: TextIO, identifier: str) -> Generator[None, None, None]:
        """Write the answer. An analysis goes on in a thread for the length of the block; a move does not."""
        self._output, self._identifier = output, identifier
        if self._makes_move:
            self._make_move()
            yield
            return
        self._begin()
        # The thread runs the search, and not the reading of input, which could not be stopped.
        thread = threading.Thread(target=self._run_analysis, daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._is_stopped.set()
            thread.join()
        self._write("")

    def _run_analysis(self) -> None:
        try:
            limits = accepted_keywords(self._analyze, allowed=self._allowed)
            for candidates in self._analyze(self._board.copy(), **limits):
                self._report(candidates)
                if self._is_stopped.is_set():
                    break
            self._send()
        except Exception:
            traceback.print_exc()  # the answer has begun, so it can no longer fail

    def _make_move(self) -> None:
        try:
            move = self._game.make_move(self._board.player, allowed=self._allowed, report=self._report)
            self._send()
        except Exception as error:
            traceback.print_exc()
            if not self._has_begun:
                self._output.write(format_response("?", self._identifier, f"{type(error).__name__}: {error}"))
                self._output.flush()
                return
            move = "cancelled"  # it is too late to fail, and this is KataGo's word for no move
        if not self._has_reported:  # this genmove does not report, so take one look with `analyze`
            self._is_stopped.set()
            self._run_analysis()
        self._write(f"play {move}\n")

    def _report(self, candidates: Iterable[Candidate]) -> None:
        """Write a report if one is due, and otherwise keep it in case it is the last."""
        self._unsent, self._has_reported = _reports.as_analysis(candidates), True
        if time.monotonic() >= self._due:
            self._send()

    def _send(self) -> None:
        analysis, self._unsent = self._unsent, None
        shown = [move for move in analysis or () if self._allowed is None or self._allowed[move.action]]
        if analysis is None or not shown:
            return
        parts = [_reports.write_candidates(self._format, shown[: self._max_moves], self._board.shape)]
        if self._format == _reports.KATAGO and self._wants_root:
            parts.append(_reports.write_root(analysis))
        if self._format == _reports.KATAGO and self._wants_ownership:
            parts.append(_reports.write_ownership(analysis, self._board))
        self._write(" ".join(parts))
        self._due = time.monotonic() + self._seconds

    def _begin(self) -> None:
        if not self._has_begun:
            self._has_begun = True
            self._write(f"={self._identifier}")

    def _write(self, line: str) -> None:
        self._begin()
        self._output.write(f"{line}\n")
        self._output.flush()


def _read_options(words: list[str], board: Board) -> tuple[dict[str, str], Mask | None]:
    """Return the options that have one value, and the moves that `allow` and `avoid` leave to the mover."""
    remaining = ["interval", *words] if words and words[0][0] in "0123456789." else words
    limits: dict[str, Mask] = {}
    options, place = {}, 0
    while place < len(remaining):
        name = remaining[place]
        count = 3 if name in ("allow", "avoid") else 1
        values, place = remaining[place + 1 : place + 1 + count], place + 1 + count
        if len(values) < count:
            expected = "a value" if count == 1 else "a colour, vertices and a depth"
            raise GtpError(f"syntax error: expected {expected} after {checks.show(name)}")
        if count == 1:
            options[name] = values[0]
        elif (moves := _read_limit(board, *values)) is not None:
            limits.setdefault(name, np.zeros(board.pass_action + 1, bool))[moves] = True
    if not limits:
        return options, None
    unavoided = np.logical_not(limits.get("avoid", False))
    allowed: Mask = board.legal_mask() & limits.get("allow", True) & unavoided
    if not allowed.any():
        raise GtpError("allow and avoid leave no legal move")
    return options, allowed


def _read_limit(board: Board, color: str, vertices: str, depth: str) -> list[int] | None:
    """Return the moves of an `allow` or an `avoid`, or None if it does not concern the first move."""
    try:
        moves = [from_vertex(vertex, board.shape) for vertex in vertices.split(",") if vertex]
    except ValueError as error:
        raise GtpError(f"syntax error: {error}") from None
    applies = read_player(color) == board.player
    return moves if read_integer(depth) >= 1 and applies else None
