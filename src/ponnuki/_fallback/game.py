"""A game: its stones, its history and which moves it allows."""

from __future__ import annotations

import copy
import dataclasses
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ponnuki._common import events
from ponnuki._common.chains import Neighbors, has_false_eye_diagonals, neighbor_table
from ponnuki._fallback import flood
from ponnuki._fallback.flood import mask_without_ko
from ponnuki._support.constants import BLACK, EMPTY, WHITE
from ponnuki._support.seeds import mix
from ponnuki._support.types import Mask, Shape
from ponnuki.rules import BUTTON_POINTS, Rules, bonus_for

Situation = tuple[int, int, int]  # the hash of the stones, the player to move, and who holds the button


class State(NamedTuple):
    """All about a game at one moment, but its stones."""

    player: int = BLACK
    passes: int = 0
    ko: int | None = None
    hash: int = 0
    move_count: int = 0
    black_captures: int = 0
    white_captures: int = 0
    button: int = 0  # the player who has taken it

    @property
    def situation(self) -> Situation:
        """What superko compares. Taking the button makes every position new again."""
        return self.hash, self.player, self.button


@dataclasses.dataclass(slots=True, eq=False, repr=False)
class Entry:
    """An event and what it changed. A history is a linked list of these, newest first, which copies share."""

    event: int
    before: State
    earlier: Entry | None
    old_cells: list[tuple[int, int]]  # (point, colour), in the order that they changed
    emptied: list[int]

    @property
    def is_move(self) -> bool:
        return events.unpack(self.event)[0] == events.MOVE

    def reverse(self, cells: list[int]) -> None:
        for point, color in reversed(self.old_cells):
            cells[point] = color


def newest_first(entry: Entry | None) -> Iterator[Entry]:
    while entry is not None:
        yield entry
        entry = entry.earlier


# The fields of a key, as in the compiled core's `key_of`.
_PASSES_SHIFT, _KO_SHIFT, _FIRST_KEY_COUNTER, _BUTTON_SHIFT = 2, 4, 1 << 20, 21


@dataclasses.dataclass
class Game:
    shape: Shape
    rules: Rules
    handicap: int
    cap: int
    komi: float

    def __post_init__(self) -> None:
        self.area = self.shape[0] * self.shape[1]
        self.neighbors = neighbor_table(*self.shape)
        self.cells = [EMPTY] * self.area
        self.state = State()
        self.newest: Entry | None = None
        self.situations: Counter[Situation] = Counter()  # those that moves have been made from
        # Where each colour has stood so far, undone moves included.
        self.held: dict[int, set[int]] = {BLACK: set(), WHITE: set()}

    def copy(self) -> Game:
        game = copy.copy(self)
        game.cells, game.situations = self.cells.copy(), self.situations.copy()
        game.held = {color: set(points) for color, points in self.held.items()}
        return game

    @property
    def is_over(self) -> bool:
        return self.state.passes >= 2 or self.state.move_count >= self.cap

    @property
    def is_button_free(self) -> bool:
        return self.rules.button and not self.state.button

    @property
    def compensation(self) -> float:
        """All of White's extra points. A button that is still free goes to the player to move."""
        holder = self.state.player if self.is_button_free else self.state.button
        return self.komi + bonus_for(self.rules, self.handicap) - (BUTTON_POINTS * holder)

    @property
    def key(self) -> int:
        return self._key_with(self.state.hash, self.state.ko)

    def _key_with(self, stones_hash: int, ko: int | None) -> int:
        ko_index = 0 if ko is None else self._walled_index(ko)
        return stones_hash ^ mix(
            _FIRST_KEY_COUNTER
            | ((self.state.button % 3) << _BUTTON_SHIFT)
            | (ko_index << _KO_SHIFT)
            | (self.state.passes << _PASSES_SHIFT)
            | (self.state.player % 3)
        )

    def key_after(self, sources: list[int]) -> int:
        """Return the key once each point has taken what is at its source."""
        stones_hash = 0
        for point, source in enumerate(sources):
            stones_hash ^= self._zobrist(point, self.cells[source])
        return self._key_with(stones_hash, None if self.state.ko is None else sources.index(self.state.ko))

    def _walled_index(self, point: int) -> int:
        cols = self.shape[1]
        return point + point // cols + cols + 2

    def _zobrist(self, point: int, color: int) -> int:
        return mix((2 * self._walled_index(point)) + (color % 3)) if color else 0

    def refusal(self, action: int, player: int) -> str | None:
        """Return why a move is illegal, or None."""
        if self.is_over:
            return "game-over"
        return None if action == self.area else self.refusal_of_stone(action, player)

    def refusal_of_stone(self, action: int, player: int) -> str | None:
        """Return why a stone would be illegal if the game were running, or None."""
        if self.cells[action] != EMPTY:
            return "occupied"
        removed, is_suicide = flood.removals(self.cells, self.neighbors, action, player)
        if is_suicide and flood.is_forbidden_suicide(removed, self.rules.suicide):
            return "suicide"
        if action == self.state.ko and removed and not is_suicide:
            return "ko"
        # A stone that stays where its colour has never stood makes a new position.
        if self.rules.ko == "simple" or not (is_suicide or action in self.held[player]):
            return None
        after = self.state.hash ^ self._zobrist(action, player)
        for point in removed:
            after ^= self._zobrist(point, player if is_suicide else -player)
        movers = (BLACK, WHITE) if self.rules.ko == "positional" else (-player,)
        has_occurred = any(self.situations[after, mover, self.state.button] for mover in movers)
        return "superko" if has_occurred else None

    def legal_mask(self, eyes: bool) -> Mask:
        if self.is_over:
            return np.zeros(self.area + 1, bool)
        cells, player = self.cells, self.state.player
        mask, enclosed = mask_without_ko(cells, self.shape, player, self.rules.suicide)
        # Ko or superko can only ban a suicide, the ko point, or a point where this player has had a stone.
        for point in {*enclosed, self.state.ko, *self.held[player]}:
            if point is not None and mask[point] and self.refusal(point, player):
                mask[point] = False
        if not eyes:
            mask[[point for point in enclosed if is_eye(cells, self.shape, point, player)]] = False
        return mask

    def is_valid(self, event: int) -> bool:
        kind, color, action = events.unpack(event)
        actions = {events.MOVE: self.area + 1, events.TURN: 1, events.RESUME: 1}.get(kind, self.area)
        needs_color = kind in (events.MOVE, events.TURN, events.PRISONERS)
        color_fits = kind == events.STONE or bool(color) == needs_color
        return kind <= events.PRISONERS and (event & 3) != 3 and color_fits and 0 <= action < actions

    def apply(self, event: int) -> None:
        """Carry out a valid event, legal or not."""
        entry = Entry(event, self.state, self.newest, [], [])
        try:
            self._carry_out(entry)
        except BaseException:
            # Ctrl-C can come in the middle of a large capture.
            entry.reverse(self.cells)
            self.state = entry.before
            raise
        self.newest = entry
        if entry.is_move:
            self.situations[entry.before.situation] += 1

    def _carry_out(self, entry: Entry) -> None:
        kind, color, action = events.unpack(entry.event)
        if kind == events.MOVE:
            self._move(entry, color, action)
        elif kind == events.STONE:
            self.state = self.state._replace(ko=None, hash=self.state.hash ^ self._put(entry, action, color))
        elif kind == events.TURN:
            if color != self.state.player:
                self.state = self.state._replace(ko=None, player=color)
        elif kind == events.RESUME:
            self.state = self.state._replace(passes=0)
        elif kind == events.PRISONERS:
            name = "black_captures" if color == BLACK else "white_captures"
            self.state = self.state._replace(**{name: getattr(self.state, name) + action + 1})
        else:
            self.state = self.state._replace(ko=action)

    def _put(self, entry: Entry, point: int, color: int) -> int:
        """Change one cell, and return the change to the hash."""
        old = self.cells[point]
        entry.old_cells.append((point, old))
        self.cells[point] = color
        if color:
            self.held[color].add(point)
        return self._zobrist(point, old) ^ self._zobrist(point, color)

    def _move(self, entry: Entry, player: int, action: int) -> None:
        _, passes, _, stones_hash, move_count, black, white, button = self.state
        captures, ko = {BLACK: black, WHITE: white}, None
        if action < self.area:
            stones_hash ^= self._put(entry, action, player)
            removed, is_suicide = flood.removals(self.cells, self.neighbors, action, player)
            if not is_suicide:
                ko = ko_point(self.cells, self.neighbors, action, player, removed)
            for point in removed:
                stones_hash ^= self._put(entry, point, EMPTY)
            entry.emptied.extend(removed)
            captures[-player if is_suicide else player] += len(removed)
            passes = 0
        elif self.is_button_free:
            button = player
        else:
            passes = min(passes + 1, 2)
        black, white = captures[BLACK], captures[WHITE]
        self.state = State(-player, passes, ko, stones_hash, move_count + 1, black, white, button)

    def undo(self) -> int:
        """Take back the last move, which must exist, and whatever followed it. Return its action."""
        for entry in newest_first(self.newest):
            changed = [(point, self.cells[point]) for point, _ in entry.old_cells]
            try:
                entry.reverse(self.cells)
            except BaseException:
                dataclasses.replace(entry, old_cells=changed).reverse(self.cells)
                raise
            self.state, self.newest = entry.before, entry.earlier
            if entry.is_move:
                self.situations[entry.before.situation] -= 1
                break
        return events.unpack(entry.event)[2]

    def events(self) -> list[int]:
        return [entry.event for entry in newest_first(self.newest)][::-1]

    def last_move_entry(self) -> Entry | None:
        return next((entry for entry in newest_first(self.newest) if entry.is_move), None)

    def positions(self) -> Iterator[list[int]]:
        """Yield the cells now and before each move, newest first, in one list that keeps changing."""
        cells = self.cells.copy()
        yield cells
        for entry in newest_first(self.newest):
            entry.reverse(cells)
            if entry.is_move:
                yield cells


def ko_point(cells: list[int], neighbors: Neighbors, point: int, player: int, taken: list[int]) -> int | None:
    """Return the point that a stone makes a ko. `cells` still holds the stones that it takes."""
    if len(taken) == 1 and all(cells[neighbor] == -player for neighbor in neighbors[point]):
        return taken[0]
    return None


def is_eye(cells: list[int], shape: Shape, point: int, player: int) -> bool:
    if any(cells[neighbor] != player for neighbor in neighbor_table(*shape)[point]):
        return False
    return not has_false_eye_diagonals(cells, shape, point, player)
