"""A game read from a record, and its replay on a Board."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any, Generic, Never, SupportsIndex, TypeVar, cast

import numpy as np

from ponnuki import _internal
from ponnuki._game import events
from ponnuki._support import checks, pickles
from ponnuki._support.constants import COLOR_NAMES, WHITE
from ponnuki.board import Board
from ponnuki.errors import IllegalMoveError
from ponnuki.rules import DEFAULT, Rules, as_rules, default_komi
from ponnuki.sgf import _tree
from ponnuki.sgf._errors import IllegalRecordError, SgfError
from ponnuki.sgf._main_line import MainLine
from ponnuki.sgf._scanner import Item

_PICKLE_FORMAT = 1
_T = TypeVar("_T")


class _Fact(Generic[_T]):
    """A read-only attribute of a Game. Setting one could not reach both its boards and what is written."""

    def __init__(self, description: str) -> None:
        self.__doc__ = description

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, game: Game | None, owner: type | None = None) -> _T:
        return cast(_T, self if game is None else getattr(game._facts, self._name))

    def __set__(self, game: Game, value: Never) -> None:
        raise AttributeError(f"{self._name} is read-only; give dumps the property to write, or edit root")


class Game:
    """One game of a record, as `load` returns it.

    Its attributes and moves describe the record as it was loaded: edits to `root` change only what `dumps`
    writes.
    """

    shape = _Fact[tuple[int, int]]("`(rows, cols)`.")
    handicap = _Fact[int]("`HA`, or 0.")
    komi = _Fact[float | None]("`KM`, or None.")
    rules = _Fact[Rules | None]("`RU`, or None if it is absent or unknown.")
    result = _Fact[str | None]("`RE` as written, or None.")
    winner = _Fact[int | None]("BLACK, WHITE, 0 for a draw or None, going by the result.")

    def __init__(self, _items: list[Item], _source: str, _doubts: list[str]) -> None:
        line = MainLine(_items, _doubts)
        self._items, self._source, self._doubts, self._facts = _items, _source, _doubts, line.facts()
        packed, self._move_count = line.events, line.move_count
        if self._move_count:
            start = 0
            while events.unpack(packed[start])[0] != events.MOVE:
                start += 1
            # Who moves first is often left unsaid.
            packed.insert(start, events.pack(events.TURN, events.unpack(packed[start])[1]))
        elif self.handicap >= 2 and packed:
            packed.insert(0, events.pack(events.TURN, WHITE))
        self._events = np.frombuffer(packed, np.int32)

    def __repr__(self) -> str:
        return f"<Game {self.shape[0]}x{self.shape[1]}, {self._move_count} moves, result {self.result!r}>"

    @functools.cached_property
    def root(self) -> _tree.Node:
        """The whole tree, with variations and unknown properties. It is built on first use."""
        return _tree.build(self._items)

    @property
    def moves(self) -> list[tuple[int, int]]:
        """The `(player, action)` of each move of the main line."""
        return events.moves(self._events)

    def board(
        self,
        move: SupportsIndex | None = None,
        strict: bool = False,
        *,
        rules: Rules | str | None = None,
        komi: float | None = None,
    ) -> Board:
        """Return the position after this many moves, or at the end.

        The record is executed whatever it breaks, unless `strict`, which raises SgfError at the first
        illegal move. `rules` and `komi` take the place of the record's.
        """
        count = self._move_count if move is None else checks.integer("move", move, 0, self._move_count)
        if strict:
            for _ in zip(range(count), self.replay(strict=True, rules=rules), strict=False):
                pass
        board = self._empty_board(rules, komi)
        if count == self._move_count:
            _internal.apply_events(board, self._events)
        else:
            end = np.flatnonzero(events.are_moves(self._events))[count]
            _internal.apply_events(board, self._events[:end])
            board.player = events.unpack(int(self._events[end]))[1]
        return board

    def replay(
        self, strict: bool = False, *, rules: Rules | str | None = None, komi: float | None = None
    ) -> Iterator[tuple[Board, int, int]]:
        """Yield `(board, player, action)` before each move. Each board is yours, with `player` to move."""
        for number, (board, player, action) in enumerate(self._positions(self._empty_board(rules, komi)), 1):
            if strict and (breach := self._breach(number, board, player, action)):
                raise breach
            position = board.copy()
            position.player = player
            yield position, player, action

    def _breach(self, number: int, board: Board, player: int, action: int) -> SgfError | None:
        if player != board.player:
            return SgfError(f"{self._source}: move {number}: {COLOR_NAMES[player]} plays out of turn")
        try:
            if not board.is_legal(action):
                board.play(action)
        except IllegalMoveError as error:
            return IllegalRecordError(f"{self._source}: move {number}: {error}", action, error.reason)
        return None

    def _positions(self, board: Board) -> Iterator[tuple[Board, int, int]]:
        done = 0
        indices = np.flatnonzero(events.are_moves(self._events)).tolist()
        for index, (player, action) in zip(indices, self.moves, strict=True):
            _internal.apply_events(board, self._events[done:index])
            done = index
            # Most rule sets let players resume after two passes, so that is no breach.
            board.resume()
            yield board, player, action

    def _empty_board(self, rules: Rules | str | None, komi: float | None) -> Board:
        shape, handicap, recorded_komi, recorded_rules, *_ = self._facts
        rules = (recorded_rules or DEFAULT) if rules is None else as_rules(rules)
        komi = recorded_komi if komi is None else checks.komi(komi)
        # Servers write HA[1] for a game with no stones and little komi.
        if handicap == 1 and not any(events.unpack(int(e))[0] == events.STONE for e in self._events[:1]):
            handicap = 0
        return _internal.blank_board(
            shape, rules, default_komi(rules, handicap) if komi is None else komi, handicap
        )

    def __getstate__(self) -> dict[str, Any]:
        root = vars(self).get("root")
        return {"format": _PICKLE_FORMAT, "items": self._items, "source": self._source, "root": root}

    def __setstate__(self, state: dict[str, Any]) -> None:
        with pickles.opened(state, "Game", _PICKLE_FORMAT) as fields:
            Game.__init__(self, _tree.checked_items(fields["items"]), fields["source"], [])
            if fields["root"] is not None:
                if not isinstance(fields["root"], _tree.Node):
                    raise TypeError("its root is not a Node")
                self.root = fields["root"]


def warnings_of(game: Game) -> list[str]:
    """Return what may have been misread, each with the game's source."""
    return [f"{game._source}: {doubt}" for doubt in game._doubts[:10]]


def breaches_of(game: Game) -> Iterator[tuple[int, str]]:
    """Yield the number and the reason of each illegal move."""
    for number, position in enumerate(game._positions(game._empty_board(None, None)), 1):
        if breach := game._breach(number, *position):
            yield number, getattr(breach, "reason", "out-of-turn")
