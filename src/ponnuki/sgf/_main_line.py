"""What nodes do on a board, as its events; and what a game's main line says."""

from __future__ import annotations

import array
import functools
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from ponnuki._common import events, handicap
from ponnuki._support import checks
from ponnuki._support.constants import BLACK, EMPTY, WHITE
from ponnuki._support.types import ArrayLike, Events, Shape
from ponnuki.board import Board
from ponnuki.errors import SgfError
from ponnuki.rules import NAMED, Rules, as_rules, default_komi
from ponnuki.sgf import _values
from ponnuki.sgf._information import INFORMATION, Information, read_information
from ponnuki.sgf._scanner import MAX_ITEMS, Properties, pack_move, unpack_move

# The properties of each node, or a run of moves that the compiled scanner packed.
Nodes: TypeAlias = list[Properties | bytes]

SET_UP = {"AE": EMPTY, "AB": BLACK, "AW": WHITE}
MOVE_NAMES = "BW"
_SET_UP_NAMES = frozenset([*SET_UP, "PL"])
MAIN_LINE_PROPERTIES = INFORMATION | _SET_UP_NAMES | set(MOVE_NAMES)  # no other changes anything here
OPENING_MOVES = 20  # if one of these is played on a handicap point, the record cannot have left its stone out
COLORS_TO_PLAY = {**_values.PLAYERS, "1": BLACK, "2": WHITE}  # the values of PL

_KIND_AND_COLOR = (1 << events.ACTION_SHIFT) - 1
_USUAL_START = events.pack(events.MOVE, BLACK), events.pack(events.MOVE, WHITE)
_BLACKS_TURN = events.pack(events.TURN, BLACK)
_AREA_KOMIS = (7, 7.5)  # games with any other have nearly always been counted by territory


class MainLine:
    """The play in some nodes that start at a root. Their own `information` is read, unless it is given.

    `implied` are the handicap stones that the record leaves out, as values of `AB`. `placing_moves` counts
    the opening moves that are a handicap.
    """

    def __init__(self, nodes: Nodes, warnings: list[str], information: Information | None = None) -> None:
        self.information = information or read_information(nodes)
        self.shape, self.handicap = self.information.shape, self.information.handicap
        self._warnings = warnings
        self.implied: list[str] = []
        self.placing_moves = 0
        warnings += self.information.warnings
        play = self._read_play(nodes)
        self.area, self.move_count = self.shape[0] * self.shape[1], play.move_count
        self.first_player = self._complete_opening(play.events)
        self.events: Events = np.frombuffer(play.events, np.int32)

    def _read_play(self, nodes: Nodes) -> Play:
        play = Play(self.shape, self._warnings)
        for node in nodes:
            if isinstance(node, bytes):
                play.add_run(node)
                continue
            if play.move_count and ("GM" in node or "FF" in node):
                self._warnings.append(
                    f"another game seems to start after move {play.move_count}; is a ')' missing?"
                )
            play.add_node(node)
        return play

    def _complete_opening(self, packed: array.array[int]) -> int:
        """Put in the handicap and the turns that a record leaves unsaid, and return who moves first."""
        if len(packed) > 1 and (packed[0] & _KIND_AND_COLOR, packed[1] & _KIND_AND_COLOR) == _USUAL_START:
            packed.insert(0, _BLACKS_TURN)
            return BLACK
        start, has_stones = 0, False
        while start < len(packed) and (kind := events.unpack(packed[start])[0]) != events.MOVE:
            start, has_stones = start + 1, has_stones or kind == events.STONE
        if start == len(packed):
            player = WHITE if self.handicap >= 2 and packed else BLACK
            if player == WHITE:
                packed.insert(0, events.pack(events.TURN, WHITE))
            return player
        player = events.unpack(packed[start])[1]
        if not has_stones and player == BLACK:
            self._take_run_as_handicap(packed, start)
        packed.insert(start, events.pack(events.TURN, player))
        if not has_stones and player == WHITE and self.handicap >= 2:
            self._add_fixed_stones(packed)
        return player

    def _take_run_as_handicap(self, packed: array.array[int], start: int) -> None:
        """The stones stay moves, as the record has them, but Black is given the turn for each."""
        if start + 1 == len(packed) or events.unpack(packed[start + 1])[:2] == (events.MOVE, WHITE):
            return
        opening = events.array(packed[start : start + (2 * self.area)])
        if len(set_up := np.flatnonzero(events.kinds_of(opening) == events.STONE)):
            opening = opening[: set_up[0]]  # a set-up node ends the run
        count = handicap.opening_run(events.moves(opening), self.area)
        if not count or (count == self.move_count and count != self.handicap):
            return
        if count != self.handicap:
            self._warnings.append(f"Black opens with {count} moves, which are read as a handicap")
        self.handicap = self.placing_moves = count
        for index in reversed(np.flatnonzero(events.are_moves(opening))[1:count].tolist()):
            if events.unpack(packed[(start + index) - 1])[0] != events.TURN:
                packed.insert(start + index, _BLACKS_TURN)

    def _add_fixed_stones(self, packed: array.array[int]) -> None:
        fits = self.handicap <= handicap.most_fixed(self.shape)
        points = handicap.fixed_points(self.shape, self.handicap) if fits else []
        played = [action for _, action in events.moves(events.array(packed[:OPENING_MOVES]))]
        problem = f"HA is {self.handicap} and White moves first, but there are no stones"
        if not points or not set(points).isdisjoint(played):
            self._warnings.append(f"{problem}, and the usual ones do not fit")
            return
        self._warnings.append(f"{problem}; the usual ones are placed")
        self.implied = [_values.write_point(point, self.shape) for point in points]
        for point in reversed(points):
            packed.insert(0, events.pack(events.STONE, BLACK, point))

    def board_after(
        self, played: ArrayLike, rules: Rules | str | None = None, komi: float | None = None
    ) -> Board:
        """Return the record's board after some events. `rules` and `komi` take the place of the record's."""
        recorded = self.information
        points, stones = recorded.komi if komi is None else checks.komi(komi), self.handicap
        is_area_komi = (points if recorded.komi is None else recorded.komi) in _AREA_KOMIS
        assumed = NAMED["chinese" if is_area_komi else "japanese"]
        chosen = (recorded.rules or assumed) if rules is None else as_rules(rules)
        # Servers write HA[1] for a game with no stones and little komi.
        if stones == 1 and events.STONE not in events.kinds_of(self.events[:1]):
            stones = 0
        if points is None:
            has_komi = recorded.needs_komi or chosen.handicap_komi is None
            points = default_komi(chosen, stones) if has_komi else 0.0
        return Board.from_events(played, self.shape, chosen, komi=points, handicap=stones)


@functools.lru_cache(maxsize=16)
def _events_by_packed_move(shape: Shape) -> Events:
    """Return a table that has -1 for what is not plainly a move."""
    table = np.full(pack_move(len(MOVE_NAMES), ""), -1, np.int32)
    for number, name in enumerate(MOVE_NAMES):
        for value, action in _values.actions_by_value(shape).items():
            if len(value) <= 2:
                table[pack_move(number, value)] = events.pack(events.MOVE, _values.PLAYERS[name], action)
    return table


def unpacked(run: bytes) -> list[Properties]:
    """Return the nodes that the compiled scanner packed."""
    moves = map(unpack_move, np.frombuffer(run, np.intp).tolist())
    return [{MOVE_NAMES[number]: [value]} for number, value in moves]


class Play:
    """The events of some nodes, which follow `move_count` moves."""

    def __init__(self, shape: Shape, warnings: list[str], move_count: int = 0) -> None:
        self._shape, self._warnings = shape, warnings
        self.events, self.move_count = array.array("i"), move_count

    def add_run(self, run: bytes) -> None:
        moves = _events_by_packed_move(self._shape).take(np.frombuffer(run, np.intp))
        if moves[moves.argmin()] < 0:
            for node in unpacked(run):
                self.add_node(node)
        else:
            self.events.frombytes(moves.tobytes())
            self.move_count += len(moves)

    def add_node(self, node: Properties) -> None:
        if not _SET_UP_NAMES.isdisjoint(node):
            self._add_set_up(node)
        if "B" not in node and "W" not in node:
            return
        names = [name for name in node if name in _values.PLAYERS]
        moves = [self._read_move(name, value) for name in names for value in node[name]]
        if len(moves) > 1:
            moves = list(dict.fromkeys(moves))
            self._warnings.append(
                f"move {self.move_count + 1}: one node holds several moves, played in order"
            )
        self.events.extend(moves)
        self.move_count += len(moves)

    def _read_move(self, name: str, value: str) -> int:
        action = _values.actions_by_value(self._shape).get(value)
        if action is None:
            place, action = f"move {self.move_count + 1}", _values.read_action(value, self._shape)
            if action is None:
                raise off_the_board(place, name, value, self._shape)
            if value.strip() not in _values.actions_by_value(self._shape):
                self._warnings.append(
                    f"{place}: {name}[{value.strip()}] is past the corner, and is read as a pass"
                )
        return events.pack(events.MOVE, _values.PLAYERS[name], action)

    def _add_set_up(self, node: Properties) -> None:
        place = f"set-up after move {self.move_count}" if self.move_count else "set-up"
        for name, color in SET_UP.items():
            for points in read_points(node, name, self._shape, place):
                self.events.extend(events.pack(events.STONE, color, point) for point in points)
                if len(self.events) > MAX_ITEMS:
                    raise SgfError(f"{place}: a game may have at most {MAX_ITEMS:,} moves and stones")
        # Beside a move, PL may mean before it or after, and the move says who plays anyway.
        if node.get("PL") and "B" not in node and "W" not in node:
            player = COLORS_TO_PLAY.get(node["PL"][0].strip()[:1].upper())
            if player is not None:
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
