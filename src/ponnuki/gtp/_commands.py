"""What each standard command does. A handler replaces the board only once it has succeeded."""

from __future__ import annotations

import dataclasses
import math
import sys
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from ponnuki import sgf
from ponnuki._diagrams.text import printable
from ponnuki._position import events, handicap
from ponnuki._support import checks
from ponnuki._support.constants import BLACK, EMPTY, WHITE
from ponnuki.board import Board
from ponnuki.coordinates import from_vertex, is_vertex, to_action, to_vertex
from ponnuki.gtp._clock import Clock, after_move, start_clock
from ponnuki.gtp._protocol import LONGEST_SIDE, GtpError
from ponnuki.rules import Rules

if TYPE_CHECKING:
    from ponnuki._support.types import Move, Shape
    from ponnuki.outcome import Outcome

GenMove: TypeAlias = Callable[[Board, Clock], "Move"]
Dead: TypeAlias = Callable[[Board], Iterable["Move"]]

PLAYERS = {"b": BLACK, "black": BLACK, "w": WHITE, "white": WHITE}


def _player(word: str) -> int:
    if word.lower() not in PLAYERS:
        raise GtpError(f"syntax error: expected a colour, not {checks.show(word)}")
    return PLAYERS[word.lower()]


def _check_vertex(word: str) -> None:
    if not is_vertex(word):
        raise GtpError(f"syntax error: expected a vertex, not {checks.show(word)}")


def read_integer(word: str) -> int:
    if not word.removeprefix("-").isdecimal() or len(word) > 30:
        raise GtpError(f"syntax error: expected an integer, not {checks.show(word)}")
    return int(word)


def read_number(word: str) -> float:
    try:
        number = float(word)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise GtpError(f"syntax error: expected a number, not {checks.show(word)}")
    return number


def ready_for(board: Board, player: int) -> Board:
    """Return a copy of a board on which this player can move."""
    ready = board.copy()
    ready.resume()
    ready.player = player
    return ready


class GameCommands:
    """Each public method is the command of that name, and takes its arguments as words."""

    def __init__(self, genmove: GenMove, dead: Dead | None, rules: Rules) -> None:
        self._genmove, self._dead, self._rules = genmove, dead, rules
        self.board = Board(19, rules)
        self._full_clock = Clock()
        self._is_untimed = False  # as time_settings said; until then, time_left may start a clock
        self._clocks = dict.fromkeys((BLACK, WHITE), self._full_clock)

    def _new_game(self, shape: Shape) -> None:
        self.board = Board(shape, self._rules, komi=self.board.komi)
        self._clocks = dict.fromkeys((BLACK, WHITE), self._full_clock)

    def _vertices(self, actions: Iterable[int]) -> str:
        return " ".join(to_vertex(action, self.board.shape) for action in actions)

    def boardsize(self, size: str) -> None:
        if not 1 <= (side := read_integer(size)) <= LONGEST_SIDE:
            raise _refusal("unacceptable size", f"GTP allows sides from 1 to {LONGEST_SIDE}, not {side}")
        self._new_game((side, side))

    def clear_board(self) -> None:
        self._new_game(self.board.shape)

    def komi(self, points: str) -> None:
        self.board.komi = read_number(points)

    def kata_set_rules(self, *words: str) -> None:
        try:
            self._rules = Rules.named(" ".join(words))
        except ValueError as error:
            raise GtpError(str(error)) from None
        self.board = self.board.with_rules(self._rules)

    def play(self, color: str, vertex: str) -> None:
        player, board = _player(color), self.board.copy()
        _check_vertex(vertex)
        board.resume()
        try:
            board.play(vertex, player)
        except ValueError as error:
            raise _refusal("illegal move", error) from None
        self.board = board
        self._count_handicap()

    def _count_handicap(self) -> None:
        """Some clients send the handicap stones as moves."""
        if self.board.move_count > self.board.handicap + 2:
            return
        history = self.board.events
        stones = handicap.opening_run(events.moves(history), self.board.pass_action)
        if stones != self.board.handicap and events.STONE not in events.kinds_of(history):
            self.board = Board.from_events(
                history, self.board.shape, self.board.rules, komi=self.board.komi, handicap=stones
            )

    def genmove(self, color: str) -> str:
        player, started = _player(color), time.monotonic()
        move = self._genmove(ready_for(self.board, player), self._clocks[player])
        if isinstance(move, str) and move.lower() == "resign":
            return "resign"
        vertex = self._vertices([to_action(move, self.board.shape, "genmove's result")])
        self.play(color, vertex)
        self._clocks[player] = after_move(self._clocks[player], time.monotonic() - started)
        return vertex

    def undo(self) -> None:
        if not self.board.move_count:
            raise GtpError("cannot undo")
        self.board.undo()
        self._count_handicap()

    def _check_empty(self) -> None:
        if self.board.stones.any():
            raise GtpError("board not empty")

    def _place_handicap(self, points: list[int]) -> str:
        self.board = Board(self.board.shape, self._rules, komi=self.board.komi, handicap=points)
        return self._vertices(points)

    def fixed_handicap(self, stones: str) -> str:
        count = read_integer(stones)
        self._check_empty()
        if not 2 <= count <= handicap.most_fixed(self.board.shape):
            raise GtpError("invalid number of stones")
        return self._place_handicap(handicap.fixed_points(self.board.shape, count))

    def place_free_handicap(self, stones: str) -> str:
        count, shape = read_integer(stones), self.board.shape
        self._check_empty()
        if not 2 <= count < self.board.pass_action:
            raise GtpError("invalid number of stones")
        points = handicap.fixed_points(shape, min(count, handicap.most_fixed(shape)))
        return self._place_handicap(handicap.spread_out(shape, points, count))

    def set_free_handicap(self, *vertices: str) -> None:
        for vertex in vertices:
            _check_vertex(vertex)
        self._check_empty()
        try:
            points = [from_vertex(vertex, self.board.shape) for vertex in vertices]
            checks.integer("the number of stones", len(points), 2)
            self._place_handicap(points)
        except ValueError as error:
            raise _refusal("bad vertex list", error) from None

    def time_settings(self, main_time: str, period_time: str, period_stones: str) -> None:
        settings = read_number(main_time), read_number(period_time), read_integer(period_stones)
        if min(settings) < 0:
            raise GtpError("syntax error: times cannot be negative")
        self._full_clock = start_clock(*settings)
        self._is_untimed = self._full_clock.seconds is None
        self._clocks = dict.fromkeys((BLACK, WHITE), self._full_clock)

    def time_left(self, color: str, time: str, stones: str) -> None:
        player, seconds, count = _player(color), max(read_number(time), 0), max(read_integer(stones), 0)
        if not self._is_untimed:
            self._clocks[player] = dataclasses.replace(self._clocks[player], seconds=seconds, stones=count)

    def _outcome(self) -> Outcome:
        return self.board.outcome(None if self._dead is None else self._dead(self.board.copy()))

    def final_score(self) -> str:
        try:
            return str(self._outcome())
        except Exception as error:
            raise _refusal("cannot score", repr(error)) from None

    def final_status_list(self, status: str) -> str:
        if status.lower() not in ("alive", "dead", "seki"):
            raise GtpError(f"syntax error: expected alive, dead or seki, not {checks.show(status)}")
        chosen = dead = set(self._outcome().dead)
        if status.lower() != "dead":
            seki = set(self.board.estimate().seki) - dead
            stones = set(np.flatnonzero(self.board.stones != EMPTY).tolist())
            chosen = seki if status.lower() == "seki" else stones - dead - seki
        lines = []
        while chosen:
            chain = self.board.group(min(chosen)).stones
            chosen.difference_update(chain)
            lines.append(self._vertices(chain))
        return "\n".join(lines)

    def loadsgf(self, path: str, move_number: str | None = None) -> str:
        before = math.inf if move_number is None else read_integer(move_number)
        try:
            game = sgf.load(path)
        except (OSError, ValueError) as error:
            raise _refusal("cannot load file", error) from None
        if max(game.shape) > LONGEST_SIDE:
            raise _refusal("cannot load file", f"GTP allows sides up to {LONGEST_SIDE}, not {game.shape}")
        # The engine's own rules stay, and so does its komi if the record has none.
        komi = self.board.komi if game.komi is None else game.komi
        self.board = game.board(int(max(min(before - 1, len(game.moves)), 0)), rules=self._rules, komi=komi)
        return "black" if self.board.player == BLACK else "white"

    def showboard(self) -> str:
        return f"\n{self.board}"


def _refusal(fixed_text: str, cause: object) -> GtpError:
    """Clients match on the protocol's fixed texts, so the cause goes to the log."""
    print(f"{fixed_text}: {printable(cause)}", file=sys.stderr)
    return GtpError(fixed_text)
