"""Reads a game's main line as the events of a board."""

from __future__ import annotations

import array
import functools
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ponnuki._game import events
from ponnuki._support import checks
from ponnuki._support.constants import BLACK, EMPTY, WHITE
from ponnuki.sgf import _values
from ponnuki.sgf._errors import SgfError
from ponnuki.sgf._scanner import MOST_ITEMS, Item, Properties

if TYPE_CHECKING:
    from ponnuki._support.types import Events, Shape
    from ponnuki.rules import Rules

SET_UP = {"AE": EMPTY, "AB": BLACK, "AW": WHITE}
_PLAYERS = {**_values.PLAYERS, "1": BLACK, "2": WHITE}
_INFORMATION = frozenset(["AP", "GM", "HA", "KM", "RE", "RU", "SZ"])
_NOT_PLAY = frozenset([*SET_UP, "PL"])
_SHORT_RUN = 100  # characters; below this a dictionary is quicker than NumPy
_FIVE_BITS = bytes(byte & 31 for byte in range(256))


@functools.lru_cache(maxsize=16)
def _events_by_node(shape: Shape) -> dict[str, int]:
    return {
        f"{letter}[{value}]": events.pack(events.MOVE, player, action)
        for letter, player in _values.PLAYERS.items()
        for value, action in _values.actions_by_value(shape).items()
    }


@functools.lru_cache(maxsize=16)
def _events_by_letters(shape: Shape) -> Events:
    """Return White's move for two five-bit letters read as a little-endian number, or a negative number."""
    table = np.full(32 * 256, -1, np.int32)
    for value, action in _values.actions_by_value(shape).items():
        if len(value) == 2 and value.isalpha() and value == value.lower():
            table[ord(value[0]) & 31 | (ord(value[1]) & 31) << 8] = events.pack(events.MOVE, WHITE, action)
    return table


class Facts(NamedTuple):
    shape: Shape
    handicap: int
    komi: float | None
    rules: Rules | None
    result: str | None
    winner: int | None


class MainLine:
    def __init__(self, items: list[Item], doubts: list[str]) -> None:
        self.doubts = doubts
        nodes = [item for item in items[: items.index(")")] if item != "("]
        # These belong in the root, but some programs put them further down.
        self.information: Properties = {}
        for node in nodes:
            if isinstance(node, dict) and not _INFORMATION.isdisjoint(node):
                for name in _INFORMATION.intersection(node):
                    self.information.setdefault(name, []).extend(map(str.strip, node[name]))
        self.shape = self._read_shape()
        self.events = array.array("i")
        self.move_count = 0
        self._table = _events_by_node(self.shape)
        for node in nodes:
            if isinstance(node, str):
                self._add_run(node)
            else:
                self._add_node(node)

    def facts(self) -> Facts:
        result, komi_text, stones = self._first("RE"), self._first("KM"), self._first("HA") or "0"
        komi = _values.read_komi(komi_text, self.information.get("AP", []))
        if komi_text and komi is None:
            self.doubts.append(f"KM is {checks.show(komi_text)}, which is not a number, and is ignored")
        if not (stones.isdecimal() and len(stones) < 5 and int(stones) <= self.shape[0] * self.shape[1]):
            self.doubts.append(f"HA is {checks.show(stones)}, which is not a count, and is ignored")
            stones = "0"
        rules, winner = _values.read_rules(self._first("RU")[:100]), _values.read_winner(result[:100])
        return Facts(self.shape, int(stones), komi, rules, result or None, winner)

    def _first(self, name: str) -> str:
        """Return a piece of game information, or ""."""
        values = self.information.get(name, [""])
        if len(values) > 1 and len(set(values)) > 1:
            self.doubts.append(f"{name} has several values, {checks.show(values)}; the first is used")
        return values[0]

    def _read_shape(self) -> Shape:
        for game in self.information.get("GM", ()):
            if game not in ("1", ""):
                raise SgfError(f"root: GM is {checks.show(game)}, so this is not a game of Go, which is 1")
        shapes = {_values.read_shape(value[:100]) for value in self.information.get("SZ", ()) if value}
        if len(shapes) > 1:
            raise SgfError(f"root: the size is ambiguous, for SZ is {checks.show(self.information['SZ'])}")
        return shapes.pop() if shapes else (19, 19)

    def _add_run(self, run: str) -> None:
        if len(run) > _SHORT_RUN:
            halves = np.frombuffer(run.encode().translate(_FIVE_BITS, b" \r\n;]"), "<u2")
            # The first half of each move is its colour and '[', and B is even where W is odd.
            moves = _events_by_letters(self.shape).take(halves[1::2]) - (~halves[::2] & 1)
            if moves[moves.argmin()] >= 0:
                self.events.frombytes(moves.tobytes())
                self.move_count += len(moves)
                return
        self._add_moves("".join(run.split())[1:].split(";"))

    def _add_moves(self, moves: list[str]) -> None:
        try:
            self.events.extend(map(self._table.__getitem__, moves))
        except KeyError as error:
            number = self.move_count + moves.index(error.args[0]) + 1
            raise self._off_the_board(f"move {number}", error.args[0]) from None
        self.move_count += len(moves)

    def _add_node(self, node: Properties) -> None:
        if not _NOT_PLAY.isdisjoint(node):
            self._add_set_up(node)
        if self.move_count and ("GM" in node or "FF" in node):
            self.doubts.append(f"another game seems to start after move {self.move_count}; is a ')' missing?")
        if "B" not in node and "W" not in node:
            return
        moves = [f"{name}[{value.strip()}]" for name in node if name in ("B", "W") for value in node[name]]
        if len(moves) > 1:
            moves = list(dict.fromkeys(moves))
            self.doubts.append(f"move {self.move_count + 1}: one node holds several moves, played in order")
        self._add_moves(moves)

    def _add_set_up(self, node: Properties) -> None:
        place = f"set-up after move {self.move_count}" if self.move_count else "set-up"
        for name, color in SET_UP.items():
            for value in node.get(name, ()):
                for rectangle in _values.split_points(value):
                    points = _values.read_rectangle(rectangle, self.shape)
                    if points is None:
                        raise self._off_the_board(place, f"{name}[{rectangle}]")
                    self.events.extend(events.pack(events.STONE, color, point) for point in points)
                    if len(self.events) > MOST_ITEMS:
                        raise SgfError(f"{place}: a game may have at most {MOST_ITEMS:,} moves and stones")
        # Beside a move, PL may mean before it or after, and the move says who plays anyway.
        for value in [] if "B" in node or "W" in node else node.get("PL", [])[:1]:
            if player := _PLAYERS.get(value.strip()[:1].upper()):
                self.events.append(events.pack(events.TURN, player))

    def _off_the_board(self, place: str, text: str) -> SgfError:
        rows, cols = self.shape
        return SgfError(f"{place}: {checks.show(text)} is not a point of the {rows}x{cols} board")
