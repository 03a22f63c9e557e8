"""Reads what nodes do on a board as its events."""

from __future__ import annotations

import array
import functools
from typing import TYPE_CHECKING

import numpy as np

from ponnuki._game import events
from ponnuki._support import checks
from ponnuki._support.constants import BLACK, EMPTY, WHITE
from ponnuki.sgf import _values
from ponnuki.sgf._errors import SgfError
from ponnuki.sgf._scanner import MOST_ITEMS, Properties, pack_brief, unpack_brief

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ponnuki._support.types import Events, Shape

SET_UP = {"AE": EMPTY, "AB": BLACK, "AW": WHITE}
BRIEF = "BW"  # the properties that the compiled scanner packs
_NOT_MOVES = frozenset([*SET_UP, "PL"])
PLAY = _NOT_MOVES.union(BRIEF)
_PLAYERS = {**_values.PLAYERS, "1": BLACK, "2": WHITE}


@functools.lru_cache(maxsize=16)
def _events_by_brief(shape: Shape) -> Events:
    """Return a table that has -1 for what is not plainly a move."""
    table = np.full(pack_brief(len(BRIEF), ""), -1, np.int32)
    for number, name in enumerate(BRIEF):
        for value, action in _values.actions_by_value(shape).items():
            if len(value) <= 2:
                table[pack_brief(number, value)] = events.pack(events.MOVE, _values.PLAYERS[name], action)
    return table


def unpacked(run: bytes) -> list[Properties]:
    """Return the nodes that the compiled scanner packed."""
    return [
        {BRIEF[number]: [value]} for number, value in map(unpack_brief, np.frombuffer(run, np.intp).tolist())
    ]


class Play:
    """The events of some nodes, which follow `move_count` moves."""

    def __init__(self, shape: Shape, doubts: list[str], move_count: int = 0) -> None:
        self._shape, self._doubts = shape, doubts
        self.events, self.move_count = array.array("i"), move_count

    def add_run(self, run: bytes) -> None:
        moves = _events_by_brief(self._shape).take(np.frombuffer(run, np.intp))
        if moves[moves.argmin()] < 0:
            for node in unpacked(run):
                self.add_node(node)
        else:
            self.events.frombytes(moves.tobytes())
            self.move_count += len(moves)

    def add_node(self, node: Properties) -> None:
        if not _NOT_MOVES.isdisjoint(node):
            self._add_set_up(node)
        if "B" not in node and "W" not in node:
            return
        moves = [
            self._read_move(name, value) for name in node if name in _values.PLAYERS for value in node[name]
        ]
        if len(moves) > 1:
            moves = list(dict.fromkeys(moves))
            self._doubts.append(f"move {self.move_count + 1}: one node holds several moves, played in order")
        self.events.extend(moves)
        self.move_count += len(moves)

    def _read_move(self, name: str, value: str) -> int:
        action = _values.actions_by_value(self._shape).get(value)
        if action is None:
            place, action = f"move {self.move_count + 1}", _values.read_action(value, self._shape)
            if action is None:
                raise off_the_board(place, name, value, self._shape)
            if value.strip() not in _values.actions_by_value(self._shape):
                self._doubts.append(
                    f"{place}: {name}[{value.strip()}] is past the corner, and is read as a pass"
                )
        return events.pack(events.MOVE, _values.PLAYERS[name], action)

    def _add_set_up(self, node: Properties) -> None:
        place = f"set-up after move {self.move_count}" if self.move_count else "set-up"
        for name, color in SET_UP.items():
            for points in read_points(node, name, self._shape, place):
                self.events.extend(events.pack(events.STONE, color, point) for point in points)
                if len(self.events) > MOST_ITEMS:
                    raise SgfError(f"{place}: a game may have at most {MOST_ITEMS:,} moves and stones")
        # Beside a move, PL may mean before it or after, and the move says who plays anyway.
        for value in [] if "B" in node or "W" in node else node.get("PL", [])[:1]:
            if player := _PLAYERS.get(value.strip()[:1].upper()):
                self.events.append(events.pack(events.TURN, player))


def read_points(node: Properties, name: str, shape: Shape, place: str) -> Iterator[list[int]]:
    """Yield the points of each value or rectangle of a property."""
    for value in node.get(name, ()):
        for rectangle in _values.split_points(value):
            points = _values.read_rectangle(rectangle, shape)
            if points is None:
                raise off_the_board(place, name, rectangle, shape)
            yield points


def off_the_board(place: str, name: str, value: str, shape: Shape) -> SgfError:
    text = checks.show(f"{name}[{value.strip()}]")
    return SgfError(f"{place}: {text} is not a point of the {shape[0]}x{shape[1]} board")
