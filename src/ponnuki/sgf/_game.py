"""A game read from a record, and its replay on a Board."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any, SupportsIndex

import numpy as np

from ponnuki import _checks, _events, _pickles
from ponnuki._constants import COLOR_NAMES, NO_CAP, WHITE
from ponnuki.board import Board
from ponnuki.errors import IllegalMoveError
from ponnuki.rules import DEFAULT, Rules, default_komi
from ponnuki.sgf import _tree, _values
from ponnuki.sgf._errors import IllegalRecordError, SgfError
from ponnuki.sgf._main_line import MainLine
from ponnuki.sgf._scanner import Item

_PICKLE_FORMAT = 1


class Game:
    """One game of a record, as `load` returns it.

    `shape` is `(rows, cols)`, and `handicap` is `HA` or 0. `komi`, `rules` and `result` are None where the
    record does not say. `winner` is BLACK, WHITE, 0 or None, from the result. These and the moves describe
    the record as it was loaded: edits to `root` change only what `dumps` writes.
    """

    def __init__(self, _items: list[Item], _source: str, _doubts: list[str]) -> None:
        line = MainLine(_items, _doubts)
        self._items, self._source, self._doubts = _items, _source, _doubts
        self.shape = line.shape
        self.result: str | None = line.first("RE") or None
        self.winner: int | None = _values.read_winner((self.result or "")[:100])
        self.rules: Rules | None = _values.read_rules(line.first("RU")[:100])

        komi, handicap = line.first("KM"), line.first("HA") or "0"
        self.komi: float | None = _values.read_komi(komi, line.information.get("AP", []))
        if komi and self.komi is None:
            _doubts.append(f"KM is {_checks.show(komi)}, which is not a number, and is ignored")
        is_count = (
            handicap.isdecimal() and len(handicap) < 5 and int(handicap) <= self.shape[0] * self.shape[1]
        )
        self.handicap = int(handicap) if is_count else 0
        if not is_count:
            _doubts.append(f"HA is {_checks.show(handicap)}, which is not a count of stones, and is ignored")

        events, self._move_count = line.events, line.move_count
        if self._move_count:
            start = 0
            while _events.unpack(events[start])[0] != _events.MOVE:
                start += 1
            # Who moves first is often left unsaid.
            events.insert(start, _events.pack(_events.TURN, _events.unpack(events[start])[1]))
        elif self.handicap >= 2 and events:
            events.insert(0, _events.pack(_events.TURN, WHITE))
        self._events = _events.array(events)

    def __repr__(self) -> str:
        return f"<Game {self.shape[0]}x{self.shape[1]}, {self._move_count} moves, result {self.result!r}>"

    @functools.cached_property
    def root(self) -> _tree.Node:
        """The whole tree, with variations and unknown properties. It is built on first use."""
        return _tree.build(self._items)

    @property
    def moves(self) -> list[tuple[int, int]]:
        """The `(player, action)` of each move of the main line."""
        return _events.moves(self._events)

    def board(self, move: SupportsIndex | None = None, strict: bool = False) -> Board:
        """Return the position after this many moves, or at the end, under the record's rules and komi.

        The record is executed whatever it breaks, unless `strict`, which raises SgfError at the first
        illegal move.
        """
        count = self._move_count if move is None else _checks.integer("move", move, 0, self._move_count)
        if strict:
            for _ in zip(range(count), self.replay(strict=True), strict=False):
                pass
        board = self._empty_board()
        if count == self._move_count:
            board._apply(self._events)
        else:
            end = np.flatnonzero(_events.are_moves(self._events))[count]
            board._apply(self._events[:end])
            board._set_player(_events.unpack(int(self._events[end]))[1])
        return board

    def replay(self, strict: bool = False) -> Iterator[tuple[Board, int, int]]:
        """Yield `(board, player, action)` before each move. Each board is yours, with `player` to move."""
        for number, (board, player, action) in enumerate(self._positions(), 1):
            if strict and (breach := self._breach(number, board, player, action)):
                raise breach
            position = board.copy()
            position._set_player(player)
            yield position, player, action

    def _breaches(self) -> Iterator[tuple[int, str]]:
        """Yield the number and the reason of each illegal move."""
        for number, position in enumerate(self._positions(), 1):
            if breach := self._breach(number, *position):
                yield number, getattr(breach, "reason", "out-of-turn")

    def _breach(self, number: int, board: Board, player: int, action: int) -> SgfError | None:
        if player != board.player:
            return SgfError(f"{self._source}: move {number}: {COLOR_NAMES[player]} plays out of turn")
        try:
            if not board.is_legal(action):
                board.play(action)
        except IllegalMoveError as error:
            return IllegalRecordError(f"{self._source}: move {number}: {error}", action, error.reason)
        return None

    def _positions(self) -> Iterator[tuple[Board, int, int]]:
        board, done = self._empty_board(), 0
        indices = np.flatnonzero(_events.are_moves(self._events)).tolist()
        for index, (player, action) in zip(indices, self.moves, strict=True):
            board._apply(self._events[done:index])
            done = index
            # Most rule sets let players resume after two passes, so that is no breach.
            board.resume()
            yield board, player, action

    def _empty_board(self) -> Board:
        rules, handicap = self.rules or DEFAULT, self.handicap if self.handicap >= 2 else 0
        board = Board.__new__(Board)
        komi = default_komi(rules, handicap) if self.komi is None else self.komi
        board._start(self.shape, rules, komi, handicap, NO_CAP)
        return board

    def __getstate__(self) -> dict[str, Any]:
        items = list(_tree.flatten(self.root)) if "root" in vars(self) else self._items
        return {"format": _PICKLE_FORMAT, "items": items, "source": self._source}

    def __setstate__(self, state: dict[str, Any]) -> None:
        with _pickles.opened(state, "Game", _PICKLE_FORMAT) as fields:
            Game.__init__(self, fields["items"], fields["source"], [])
