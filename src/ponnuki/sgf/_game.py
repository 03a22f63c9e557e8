"""A game record, and its replay on a Board."""

from __future__ import annotations

import copy
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Generic, Never, Self, SupportsIndex, TypeVar, cast

import numpy as np

from ponnuki import _internal
from ponnuki._game import events
from ponnuki._support import checks, pickles
from ponnuki._support.constants import BLACK, COLOR_NAMES, WHITE
from ponnuki.board import Board
from ponnuki.errors import IllegalMoveError
from ponnuki.outcome import Outcome
from ponnuki.rules import DEFAULT, Rules
from ponnuki.sgf import _history, _items, _tree, _values
from ponnuki.sgf._errors import IllegalRecordError, SgfError, SgfWarning
from ponnuki.sgf._record import Record
from ponnuki.sgf._tree import Node

if TYPE_CHECKING:
    from ponnuki._support.types import Move, Size
    from ponnuki.sgf._main_line import MainLine

_PICKLE_FORMAT = 1
_MOST_WARNINGS = 10  # for one game
_RESULT = re.compile(r"[BW]\+(?:R|Resign|T|Time|F|Forfeit|[0-9]+(?:\.[0-9]+)?)?|0|Draw|Void|\?")
_T = TypeVar("_T")


class _Fact(Generic[_T]):
    """A read-only attribute of a Game. Setting one could not reach both its boards and what is written."""

    def __init__(self, description: str) -> None:
        self.__doc__ = description

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, game: Game | None, owner: type | None = None) -> _T:
        return cast(_T, self if game is None else getattr(game._record.line, self._name))

    def __set__(self, game: Game, value: Never) -> None:
        raise AttributeError(f"{self._name} is read-only; edit root and call refresh(), or tell dumps")


class Game:
    """One game: a tree of nodes, and what its main line says. `load` reads one, and this makes an empty one.

    The arguments are as for `Board`. The methods of its nodes keep its attributes up to date, but raw edits
    to their `properties` and `children` are sure to reach only what `dumps` writes, until `refresh`.
    """

    shape = _Fact[tuple[int, int]]("`(rows, cols)`.")
    handicap = _Fact[int]("`HA`, or the stones that Black opens with, or 0.")
    komi = _Fact[float | None]("`KM` in points, or None.")
    rules = _Fact[Rules | None]("`RU`, or None if it is absent or unknown.")
    result = _Fact[str | None]("`RE` as written, or None.")
    winner = _Fact[int | None]("BLACK, WHITE, 0 for a draw or None, going by the result.")

    def __init__(
        self,
        size: Size = 19,
        rules: Rules | str | None = None,
        *,
        komi: float | None = None,
        handicap: SupportsIndex | Iterable[Move] = 0,
    ) -> None:
        board = Board(size, DEFAULT if rules is None else rules, komi=komi, handicap=handicap)
        self._record = Record.of(["(", *_history.nodes_of(board), ")"], "<sgf>", [])

    @classmethod
    def from_board(cls, board: Board) -> Self:
        """Return a game whose main line is a board's history."""
        if not isinstance(board, Board):
            raise TypeError(f"board must be a Board, not {checks.show(board)}")
        game = cls.__new__(cls)
        game._record = Record.of(["(", *_history.nodes_of(board.copy()), ")"], "<sgf>", [])
        return game

    def __repr__(self) -> str:
        line = self._record.line
        return f"<Game {line.shape[0]}x{line.shape[1]}, {line.move_count} moves, result {line.result!r}>"

    @property
    def root(self) -> Node:
        """The whole tree, with variations and unknown properties. It is built on first use."""
        return self._record.root

    @root.setter
    def root(self, root: Node) -> None:
        if not isinstance(root, Node):
            raise TypeError(f"root must be a Node, not {checks.show(root)}")
        self._record.root = root

    def walk(self) -> Iterator[Node]:
        """Yield every node, depth first, the main line first. Asking each for its board takes linear time."""
        return _tree.walk(self.root)

    def refresh(self) -> None:
        """Take in raw edits to the nodes. If they cannot be read, it raises SgfError and changes nothing."""
        self._record.refresh()
        for message in warnings_of(self):
            warnings.warn(message, SgfWarning, stacklevel=2)

    def set_result(self, result: Outcome | str) -> None:
        """Write the game's result: an `Outcome`, or text such as "W+R" (resignation) or "B+T" (time).

        It sets `RE`, and for a finished count marks the territories on the main line's last node.
        """
        if not isinstance(result, Outcome | str):
            raise TypeError(f"result must be an Outcome, or text such as 'W+R', not {checks.show(result)}")
        if isinstance(result, str) and not _RESULT.fullmatch(result):
            expected = "such as 'W+R', 'B+T', 'W+F', 'B+3.5', '0' or 'Void'"
            raise ValueError(f"result must be spelled as in SGF, {expected}, not {checks.show(result)}")
        line = [self.root]
        while line[-1].children:
            line.append(line[-1].children[0])
        territories = self._territories(result) if isinstance(result, Outcome) else {}
        for node in line:
            node.properties.pop("RE", None)
        self.root["RE"] = str(result)
        for name in ("TB", "TW"):
            line[-1].properties.pop(name, None)
        line[-1].properties.update(territories)
        self._record.note_change()

    def _territories(self, outcome: Outcome) -> dict[str, list[str]]:
        if outcome.ownership.shape != self.shape:
            raise ValueError(f"result must be of a {self.shape} board, not of {outcome.ownership.shape}")
        if not outcome.is_finished:
            raise ValueError(
                "result is only an estimate, since borders are open; to write it, give str(result)"
            )
        stones, territories = self.board().stones, {}
        for name, player in ("TB", BLACK), ("TW", WHITE):
            is_owned = (outcome.ownership == player) & (stones != player)
            if points := np.flatnonzero(is_owned).tolist():
                territories[name] = [_values.write_point(point, self.shape) for point in points]
        return territories

    @property
    def moves(self) -> list[tuple[int, int]]:
        """The `(player, action)` of each move of the main line."""
        return events.moves(self._record.line.events)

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
        line = self._record.line
        count = line.move_count if move is None else checks.integer("move", move, 0, line.move_count)
        if strict:
            for _ in zip(range(count), self.replay(strict=True, rules=rules), strict=False):
                pass
        board = line.empty_board(rules, komi)
        if count == line.move_count:
            _internal.apply_events(board, line.events)
        else:
            end = np.flatnonzero(events.are_moves(line.events))[count]
            _internal.apply_events(board, line.events[:end])
            board.player = events.unpack(int(line.events[end]))[1]
        return board

    def replay(
        self, strict: bool = False, *, rules: Rules | str | None = None, komi: float | None = None
    ) -> Iterator[tuple[Board, int, int]]:
        """Yield `(board, player, action)` before each move. Each board is yours, with `player` to move."""
        for number, (board, player, action) in enumerate(_positions(self._record.line, rules, komi), 1):
            if strict and (breach := self._breach(number, board, player, action)):
                raise breach
            position = board.copy()
            position.player = player
            yield position, player, action

    def _breach(self, number: int, board: Board, player: int, action: int) -> SgfError | None:
        if player != board.player:
            return SgfError(f"{self._record.source}: move {number}: {COLOR_NAMES[player]} plays out of turn")
        try:
            if not board.is_legal(action):
                board.play(action)
        except IllegalMoveError as error:
            return IllegalRecordError(f"{self._record.source}: move {number}: {error}", action, error.reason)
        return None

    def __copy__(self) -> Self:
        """A node belongs to one game, so a copy has a tree of its own."""
        return copy.deepcopy(self)

    def __getstate__(self) -> dict[str, Any]:
        record = self._record
        items = record.stored_items()
        return {"format": _PICKLE_FORMAT, "items": items, "source": record.source, "root": record.built_root}

    def __setstate__(self, state: dict[str, Any]) -> None:
        with pickles.opened(state, "Game", _PICKLE_FORMAT) as fields:
            items = _items.tidied(_items.from_pickle(fields["items"]), [])
            self._record = Record.of(items, fields["source"], [])
            if fields["root"] is not None:
                self.root = fields["root"]


def _positions(
    line: MainLine, rules: Rules | str | None, komi: float | None
) -> Iterator[tuple[Board, int, int]]:
    board, done = line.empty_board(rules, komi), 0
    indices = np.flatnonzero(events.are_moves(line.events)).tolist()
    for index, (player, action) in zip(indices, events.moves(line.events), strict=True):
        _internal.apply_events(board, line.events[done:index])
        done = index
        # Most rule sets let players resume after two passes, so that is no breach.
        board.resume()
        yield board, player, action


def game_of(record: Record) -> Game:
    game = Game.__new__(Game)
    game._record = record
    return game


def main_line_of(game: Game) -> MainLine:
    return game._record.line


def warnings_of(game: Game) -> list[str]:
    """Return what may have been misread, each with the game's source."""
    record = game._record
    return [f"{record.source}: {doubt}" for doubt in record.doubts[:_MOST_WARNINGS]] if record.doubts else []


def breaches_of(game: Game) -> Iterator[tuple[int, str]]:
    """Yield the number and the reason of each illegal move."""
    for number, position in enumerate(_positions(game._record.line, None, None), 1):
        if breach := game._breach(number, *position):
            yield number, getattr(breach, "reason", "out-of-turn")
