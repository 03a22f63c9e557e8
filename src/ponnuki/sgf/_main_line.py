"""What a game's main line says: its facts, and its play as the events of a board."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from ponnuki import _internal
from ponnuki._game import events, handicap
from ponnuki._support import checks
from ponnuki._support.constants import BLACK, WHITE
from ponnuki.rules import NAMED, Rules, as_rules, default_komi
from ponnuki.sgf import _values
from ponnuki.sgf._facts import INFORMATION, read_facts
from ponnuki.sgf._play import PLAY, Play
from ponnuki.sgf._scanner import Properties

if TYPE_CHECKING:
    from array import array

    from ponnuki._support.types import Events
    from ponnuki.board import Board

# The properties of each node, or a run of moves that the compiled scanner packed.
Nodes: TypeAlias = list[Properties | bytes]

TELLING = INFORMATION | PLAY | {"FF"}  # no other property changes anything here
_KIND_AND_COLOR = (1 << events.ACTION_SHIFT) - 1
_USUAL_START = events.pack(events.MOVE, BLACK), events.pack(events.MOVE, WHITE)
_BLACKS_TURN = events.pack(events.TURN, BLACK)
_AREA_KOMIS = (7, 7.5)  # games with any other have nearly always been counted by territory
_MOVES_TO_VOUCH = 20  # for stones that a record leaves out, none of these may be played on them


class MainLine:
    """`implied` are the handicap stones that the record leaves out, as values of `AB`.

    `placing_moves` counts the opening moves that are a handicap.
    """

    def __init__(self, nodes: Nodes, doubts: list[str]) -> None:
        self.nodes, self._doubts = nodes, doubts
        self.implied: list[str] = []
        self.placing_moves = 0
        words: list[str] = []
        for node in nodes:  # the information belongs in the root, but some programs put it further down
            if isinstance(node, dict):
                for name in INFORMATION.intersection(node):
                    for value in node[name]:
                        words += name, value
        facts = read_facts(words)
        self.shape, self.handicap, self.komi, self.rules, self.result, self.winner, _, more = facts
        self._needs_komi = facts.needs_komi
        doubts += more
        play = self._read_play()
        self.area, self.move_count = self.shape[0] * self.shape[1], play.move_count
        self.first_player = self._complete_opening(play.events)
        self.events: Events = np.frombuffer(play.events, np.int32)

    def _read_play(self) -> Play:
        play = Play(self.shape, self._doubts)
        for node in self.nodes:
            if isinstance(node, bytes):
                play.add_run(node)
                continue
            if play.move_count and ("GM" in node or "FF" in node):
                self._doubts.append(
                    f"another game seems to start after move {play.move_count}; is a ')' missing?"
                )
            play.add_node(node)
        return play

    def _complete_opening(self, packed: array[int]) -> int:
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

    def _take_run_as_handicap(self, packed: array[int], start: int) -> None:
        """The stones stay moves, as the record has them, but Black is given the turn for each."""
        if start + 1 == len(packed) or events.unpack(packed[start + 1])[:2] == (events.MOVE, WHITE):
            return
        opening = events.array(packed[start : start + (2 * self.area)])
        count = handicap.opening_run(events.moves(opening), self.area)
        if not count or (count == self.move_count and count != self.handicap):
            return
        if count != self.handicap:
            self._doubts.append(f"Black opens with {count} moves, which are read as a handicap")
        self.handicap = self.placing_moves = count
        for index in reversed(np.flatnonzero(events.are_moves(opening))[1:count].tolist()):
            if events.unpack(packed[(start + index) - 1])[0] != events.TURN:
                packed.insert(start + index, _BLACKS_TURN)

    def _add_fixed_stones(self, packed: array[int]) -> None:
        fits = self.handicap <= handicap.most_fixed(self.shape)
        points = handicap.fixed_points(self.shape, self.handicap) if fits else []
        played = [action for _, action in events.moves(events.array(packed[:_MOVES_TO_VOUCH]))]
        problem = f"HA is {self.handicap} and White moves first, but there are no stones"
        if not points or not set(points).isdisjoint(played):
            self._doubts.append(f"{problem}, and the usual ones do not fit")
            return
        self._doubts.append(f"{problem}; the usual ones are placed")
        self.implied = [_values.write_point(point, self.shape) for point in points]
        for point in reversed(points):
            packed.insert(0, events.pack(events.STONE, BLACK, point))

    def empty_board(self, rules: Rules | str | None = None, komi: float | None = None) -> Board:
        """Return the board before any event. `rules` and `komi` take the place of the record's."""
        points, stones = self.komi if komi is None else checks.komi(komi), self.handicap
        is_area_komi = (points if self.komi is None else self.komi) in _AREA_KOMIS
        assumed = NAMED["chinese" if is_area_komi else "japanese"]
        chosen = (self.rules or assumed) if rules is None else as_rules(rules)
        # Servers write HA[1] for a game with no stones and little komi.
        if stones == 1 and events.STONE not in events.kinds_of(self.events[:1]):
            stones = 0
        if points is None:
            has_komi = self._needs_komi or chosen.usual_komi is None
            points = default_komi(chosen, stones) if has_komi else 0.0
        return _internal.blank_board(self.shape, chosen, points, stones)
