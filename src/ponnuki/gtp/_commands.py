"""What each command does to the game. A handler replaces the board only once it has succeeded."""

import dataclasses
import inspect
import json
import math
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np

from ponnuki import sgf
from ponnuki._analysis.candidates import Analysis
from ponnuki._common import events, handicap
from ponnuki._support import checks
from ponnuki._support.checks import printable
from ponnuki._support.clock import Clock, after_move, with_time_left
from ponnuki._support.constants import BLACK, EMPTY, WHITE
from ponnuki._support.types import Mask, Move, Shape
from ponnuki.board import Board
from ponnuki.coordinates import from_vertex, to_action, to_vertex
from ponnuki.errors import IllegalMoveError
from ponnuki.gtp._protocol import (
    LONGEST_SIDE,
    TIME_CONTROLS,
    GtpError,
    check_vertex,
    read_bool,
    read_clock,
    read_integer,
    read_number,
    read_player,
)
from ponnuki.outcome import Outcome
from ponnuki.rules import NAMED, Rules, to_json

GenMove: TypeAlias = Callable[[Board, Clock], "Move"]
Dead: TypeAlias = Callable[[Board], Iterable["Move"]]

# The commands whose methods have other names.
_RENAMED = {
    "rectangular_boardsize": "boardsize",
    "kgs-rules": "kgs_rules",
    "kgs-time_settings": "set_clocks",
    "kgs-genmove_cleanup": "genmove_cleanup",
    "kata-set-rules": "set_rules",
    "kata-set-rule": "set_rule",
    "kata-get-rules": "get_rules",
    "kata-time_settings": "set_clocks",
    "kata-list_time_settings": "list_time_settings",
}
_PLAIN = (
    "boardsize clear_board komi play genmove undo fixed_handicap place_free_handicap set_free_handicap "
    "time_settings time_left final_score final_status_list loadsgf showboard reg_genmove set_position "
    "clear_cache get_komi stop"
)
METHODS = {command: command for command in _PLAIN.split()} | _RENAMED


_KATAGO_ING = dataclasses.replace(NAMED["ing"], ko="positional", handicap_bonus="none")


def accepted_keywords(function: Callable[..., object], **keywords: object) -> dict[str, Any]:
    """Return those of the keywords that are not None and that a user's function has parameters for."""
    given = {name: value for name, value in keywords.items() if value is not None}
    return {name: value for name, value in given.items() if name in inspect.signature(function).parameters}


def ready_for(board: Board, player: int) -> Board:
    """Return a copy of a board on which this player can move."""
    ready = board.copy()
    ready.resume()
    ready.player = player
    return ready


class GameCommands:
    """The game on an engine's board. Each method in `METHODS` takes a command's arguments as words."""

    def __init__(self, genmove: GenMove, analyze: object, dead: Dead | None, rules: Rules) -> None:
        owners = [getattr(function, "__self__", None) for function in (genmove, analyze)]
        self._bots: list[Any] = [owner for owner in owners if hasattr(owner, "clear_cache")]
        self._genmove, self._dead, self._rules = genmove, dead, rules
        self.board = Board(19, rules)
        self._full_clock = Clock()
        self._is_untimed = False  # as time_settings said; until then, time_left may start a clock
        self._clocks = dict.fromkeys((BLACK, WHITE), self._full_clock)

    def _new_game(self, shape: Shape) -> None:
        self.clear_cache()
        self.board = Board(shape, self._rules, komi=self.board.komi)
        self._clocks = dict.fromkeys((BLACK, WHITE), self._full_clock)

    def _vertices(self, actions: Iterable[int]) -> str:
        return " ".join(to_vertex(action, self.board.shape) for action in actions)

    def boardsize(self, width: str, height: str | None = None) -> None:
        words = width.split(":", 1) if height is None else [width, height]
        cols, rows = read_integer(words[0]), read_integer(words[-1])
        if not (1 <= cols <= LONGEST_SIDE and 1 <= rows <= LONGEST_SIDE):
            raise _refusal(
                "unacceptable size", f"GTP allows sides from 1 to {LONGEST_SIDE}, not {cols}x{rows}"
            )
        self._new_game((rows, cols))

    def clear_board(self) -> None:
        self._new_game(self.board.shape)

    def komi(self, points: str) -> None:
        self.board.komi = read_number(points)

    def kgs_rules(self, name: str) -> None:
        self.set_rules("chinese-kgs" if name.lower() == "chinese" else name)

    def get_rules(self) -> str:
        return to_json(self._rules)

    def set_rules(self, *words: str) -> None:
        try:
            rules = Rules.named(" ".join(words))
        except ValueError as error:
            raise GtpError(str(error)) from None
        # A client that uses KataGo's command means KataGo's Ing rules, which are not the same as ours.
        self._rules = _KATAGO_ING if rules is NAMED["ing"] else rules
        self.board = self.board.with_rules(self._rules)

    def set_rule(self, name: str, value: str) -> None:
        fields = json.loads(to_json(self._rules))
        if name not in fields:
            raise GtpError(f"unknown rule {checks.show(name)}; expected one of {', '.join(fields)}")
        fields[name] = read_bool(value) if isinstance(fields[name], bool) else value
        try:
            self.set_rules(json.dumps(fields))
        except GtpError:
            raise GtpError(f"the rule {name} cannot be {checks.show(value)} here") from None

    def set_position(self, *words: str) -> None:
        """Start from pairs of a colour and a vertex. As in KataGo, Black's stones alone are a handicap."""
        if len(words) % 2:
            raise GtpError("syntax error: expected pairs of a colour and a vertex")
        players, vertices, shape = [read_player(word) for word in words[::2]], words[1::2], self.board.shape
        stones = len(players) if len(players) >= 2 and WHITE not in players else 0
        try:
            points = [from_vertex(vertex, shape) for vertex in vertices]
            if len(set(points)) < len(points):
                raise ValueError("a point is named twice")
            board = Board.from_events([], shape, self._rules, komi=self.board.komi, handicap=stones)
            black = [point for point, player in zip(points, players, strict=True) if player == BLACK]
            board.set_up(black, sorted(set(points).difference(black)))
        except ValueError as error:
            raise GtpError(f"illegal position: {error}") from None
        self._new_game(shape)
        self.board = board

    def clear_cache(self) -> None:
        """Have a `search.Bot`, or any other object whose method was given, forget its searches."""
        for bot in self._bots:
            bot.clear_cache()

    def stop(self) -> None:
        """Do nothing, since any command ends an analysis."""

    def get_komi(self) -> str:
        return np.format_float_positional(self.board.komi, trim="0")

    def play(self, color: str, vertex: str) -> None:
        """Play any move that some rules allow, since most clients never say which rules they have."""
        player, board = read_player(color), self.board.copy()
        check_vertex(vertex)
        board.resume()
        try:
            board.play(vertex, player)
        except ValueError as error:
            if not (isinstance(error, IllegalMoveError) and _is_legal_elsewhere(board, error, player)):
                raise _refusal("illegal move", error) from None
            board.apply_events([events.pack(events.MOVE, player, error.action)])
        self.board = board
        self._count_handicap()

    def _count_handicap(self) -> None:
        """Count Black's opening stones as the handicap, even with White's passes, as clients send it."""
        board, area = self.board, self.board.pass_action
        opening = board.events[: 2 * area]  # room for a stone on every point, with a pass after each
        moves = [move for move in events.moves(opening) if move != (WHITE, board.pass_action)]
        stones = handicap.opening_run(moves, area)
        if stones != board.handicap and events.STONE not in events.kinds_of(opening):
            history, komi = board.events, board.komi
            self.board = Board.from_events(history, board.shape, board.rules, komi=komi, handicap=stones)

    def genmove(self, color: str) -> str:
        return self.make_move(read_player(color))

    def reg_genmove(self, color: str) -> str:
        action = self._choose(read_player(color))
        return "resign" if action is None else self._vertices([action])

    def genmove_cleanup(self, color: str) -> str:
        """Move, and do not pass while the opponent has dead stones that can be approached."""
        board = ready_for(self.board, read_player(color))
        dead = board.dead_stones() if self._dead is None else self._dead(board.copy())
        chains = [chain for chain in map(board.group, dead) if chain.color != board.player]
        chains.sort(key=lambda chain: len(chain.liberties))
        allowed = board.legal_mask(eyes=False)
        approaches = [point for chain in chains for point in chain.liberties if allowed[point]]
        if not approaches:
            return self.make_move(board.player)
        allowed[board.pass_action] = False
        return self.make_move(board.player, allowed=allowed, substitute=approaches[0])

    def make_move(
        self,
        player: int,
        *,
        allowed: Mask | None = None,
        report: Callable[[Analysis], None] | None = None,
        substitute: int | None = None,
    ) -> str:
        """Ask the engine for a move, play it and return it. One that is not `allowed` is replaced."""
        started, action = time.monotonic(), self._choose(player, allowed=allowed, report=report)
        if action is None:
            return "resign"
        if allowed is not None and not allowed[action]:
            action = int(np.flatnonzero(allowed)[-1]) if substitute is None else substitute
        board = self.board.copy()
        board.resume()
        try:
            board.play(action, player)
        except IllegalMoveError as error:
            raise _refusal("illegal move", error) from None
        self.board = board
        self._count_handicap()
        self._clocks[player] = after_move(self._clocks[player], time.monotonic() - started)
        return self._vertices([action])

    def _choose(self, player: int, **keywords: object) -> int | None:
        """Return the engine's action, or None if it resigns."""
        taken = accepted_keywords(self._genmove, **keywords)
        move = self._genmove(ready_for(self.board, player), self._clocks[player], **taken)
        if isinstance(move, str) and move.lower() == "resign":
            return None
        return to_action(move, self.board.shape, "genmove's result")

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
            check_vertex(vertex)
        self._check_empty()
        try:
            points = [from_vertex(vertex, self.board.shape) for vertex in vertices]
            checks.integer("the number of stones", len(points), 2)
            self._place_handicap(points)
        except ValueError as error:
            raise _refusal("bad vertex list", error) from None

    def time_settings(self, main_time: str, period_time: str, period_stones: str) -> None:
        self.set_clocks("canadian", main_time, period_time, period_stones)

    def list_time_settings(self) -> str:
        return " ".join(TIME_CONTROLS)

    def set_clocks(self, kind: str, *words: str) -> None:
        self._full_clock = read_clock(kind, words)
        self._is_untimed = self._full_clock.seconds is None
        self._clocks = dict.fromkeys((BLACK, WHITE), self._full_clock)

    def time_left(self, color: str, time: str, stones: str) -> None:
        player, seconds, count = read_player(color), max(read_number(time), 0), max(read_integer(stones), 0)
        if not self._is_untimed:
            self._clocks[player] = with_time_left(self._clocks[player], seconds, count)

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


def _is_legal_elsewhere(board: Board, error: IllegalMoveError, player: int) -> bool:
    """Tell whether a refused move is a repetition, or a suicide of two or more stones."""
    if error.reason == "suicide":
        return board.with_rules(Rules("simple", suicide=True)).is_legal(error.action, player)
    return error.reason in ("ko", "superko")


def _refusal(fixed_text: str, cause: object) -> GtpError:
    """Clients match on the protocol's fixed texts, so the cause goes to the log."""
    print(f"{fixed_text}: {printable(cause)}", file=sys.stderr)
    return GtpError(fixed_text)
