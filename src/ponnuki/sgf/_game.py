"""A game record, and its replay on a Board."""

import copy
import datetime
import math
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, Self, SupportsIndex

import numpy as np

from ponnuki._common import events
from ponnuki._support import checks, pickles
from ponnuki._support.constants import BLACK, COLOR_NAMES, WHITE
from ponnuki._support.types import Move, RulesName, Shape, Size
from ponnuki.board import Board
from ponnuki.errors import IllegalMoveError, IllegalRecordError, SgfError, SgfWarning
from ponnuki.outcome import Outcome
from ponnuki.rules import DEFAULT, Rules
from ponnuki.sgf import _history, _scanner, _tree, _values
from ponnuki.sgf._cache import Cache
from ponnuki.sgf._information import read_game_info
from ponnuki.sgf._main_line import MainLine
from ponnuki.sgf._parser import Parsed, items_from_pickle, parsed, repaired
from ponnuki.sgf._tree import Node

NO_FILE = "<sgf>"
_PICKLE_FORMAT = 1
_MAX_WARNINGS = 10  # for one game
_RESULT = re.compile(r"[BW]\+(?:R|Resign|T|Time|F|Forfeit|[0-9]+(?:\.[0-9]+)?)?|0|Draw|Void|\?")


class Game:
    """One game: a tree of nodes, and what its main line says. `load` reads one, and this makes an empty one.

    The arguments are as for `Board`. The attributes are read from the tree, so to change one, edit `root`.
    """

    def __init__(
        self,
        size: Size = 19,
        rules: Rules | RulesName | None = None,
        *,
        komi: float | None = None,
        handicap: SupportsIndex | Iterable[Move] = 0,
    ) -> None:
        board = Board(size, DEFAULT if rules is None else rules, komi=komi, handicap=handicap)
        self._start(parsed(["(", *_history.nodes_of(board), ")"], []), NO_FILE)

    def _start(self, game: Parsed, source: str) -> None:
        self._source, self._warnings = source, game.warnings
        self._read_items = game.read_items
        self._root: Node | None = None
        self._cache = Cache(game.line)
        self._info_as_read: dict[str, str] | None = None

    @classmethod
    def from_board(cls, board: Board) -> Self:
        """Return a game whose main line is a board's history."""
        if not isinstance(board, Board):
            raise TypeError(f"board must be a Board, not {checks.show(board)}")
        game = cls.__new__(cls)
        game._start(parsed(["(", *_history.nodes_of(board.copy()), ")"], []), NO_FILE)
        return game

    def __repr__(self) -> str:
        rows, cols = self.shape
        return f"<Game {rows}x{cols}, {self._cache.line().move_count} moves, result {self.result!r}>"

    @property
    def shape(self) -> Shape:
        """`(rows, cols)`."""
        return self._cache.information().shape

    @property
    def handicap(self) -> int:
        """`HA`, or the stones that Black opens with, or 0."""
        return self._cache.opening().handicap

    @property
    def komi(self) -> float | None:
        """`KM` in points, or None."""
        return self._cache.information().komi

    @property
    def rules(self) -> Rules | None:
        """`RU`, or None if it is absent or unknown."""
        return self._cache.information().rules

    @property
    def result(self) -> str | None:
        """`RE` as written, or None."""
        return self._cache.information().result

    @property
    def winner(self) -> int | None:
        """BLACK, WHITE, 0 for a draw or None, going by the result."""
        return self._cache.information().winner

    @property
    def margin(self) -> float | None:
        """Black's lead in points by the result, or None if the game was not counted."""
        score = _values.read_score(self.result, self.winner)
        return None if math.isnan(score) else score

    @property
    def info(self) -> dict[str, str]:
        """A new dict of all the game information, by SGF's names: `PB`, `BR`, `DT`, `EV`, `RE` and so on."""
        read_items = self._read_items  # first, since another thread may be about to build the tree
        if self._root is not None:
            return read_game_info(map(_tree.properties_of, self.main_line()))
        if self._info_as_read is None:
            self._info_as_read = read_game_info(_scanner.main_line_of(read_items()))
        return self._info_as_read.copy()

    @property
    def black(self) -> str | None:
        """The name of Black's player, or None."""
        return self.info.get("PB")

    @property
    def white(self) -> str | None:
        """The name of White's player, or None."""
        return self.info.get("PW")

    @property
    def date(self) -> datetime.date | None:
        """The day on which the game began, or None if `DT` does not give a year, a month and a day."""
        return _values.read_date(self.info.get("DT", ""))

    @property
    def source(self) -> str:
        """Where the game was read from, such as "games.zip/a.sgf, game 2"."""
        return self._source

    @property
    def warnings(self) -> list[str]:
        """What may have been misread when the game was loaded."""
        return [f"{self._source}: {warning}" for warning in self._warnings[:_MAX_WARNINGS]]

    @property
    def root(self) -> Node:
        """The whole tree, with variations and unknown properties. It is built on first use."""
        if self._root is None:
            with _tree.FIRST_USE():
                if self._root is None:
                    implied, root = self._cache.opening().implied, _tree.build(self._read_items(), self)
                    if implied:
                        _tree.properties_of(root).setdefault("AB", implied.copy())
                    self._cache = Cache(root=root)
                    self._root, self._read_items = root, list  # which lets go of the text
        return self._root

    @root.setter
    def root(self, root: Node) -> None:
        if not isinstance(root, Node):
            raise TypeError(f"root must be a Node, not {checks.show(root)}")
        _tree.adopt(root, None, self)
        self._root, self._cache = root, Cache(root=root)

    def main_line(self) -> Iterator[Node]:
        """Yield the nodes of the main line, from the root."""
        return _tree.line_from(self.root)

    def end(self) -> Node:
        """Return the last node of the main line."""
        *_, last = self.main_line()
        return last

    def walk(self) -> Iterator[Node]:
        """Yield every node, depth first, the main line first."""
        return self.root.walk()

    def to_html(self) -> str:
        """Return a viewer with a slider, the comments and the variations, as HTML that fetches nothing."""
        from ponnuki.sgf._viewer import viewer

        facts = {"Black": self.black, "White": self.white, "Result": self.result}
        title = checks.printable(", ".join(f"{name}: {text}" for name, text in facts.items() if text))
        return viewer(self.root, self.board().stones, title)

    def _repr_html_(self) -> str:
        return str(self.to_html())

    def refresh(self) -> None:
        """Check the edited main line as `load` would: raise SgfError if it cannot be read, and warn."""
        self._warnings = []
        MainLine([_tree.properties_of(node) for node in self.main_line()], self._warnings)
        for message in self.warnings:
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
        line = list(_tree.line_from(self.root))
        territories = self._territories(result) if isinstance(result, Outcome) else {}
        for node in line[1:]:
            if "RE" in node:
                del node["RE"]
        self.root["RE"] = str(result)
        for name in ("TB", "TW"):
            line[-1].properties.pop(name, None)
        line[-1].properties.update(territories)

    def _territories(self, outcome: Outcome) -> dict[str, list[str]]:
        if outcome.ownership.shape != self.shape:
            raise ValueError(f"result must be of a {self.shape} board, not of {outcome.ownership.shape}")
        if outcome.resigned:
            return {}
        if outcome.is_estimate:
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
        return events.moves(self._cache.line().events)

    def board(
        self,
        move: SupportsIndex | None = None,
        strict: bool = False,
        *,
        rules: Rules | RulesName | None = None,
        komi: float | None = None,
    ) -> Board:
        """Return the position after this many moves, or at the end.

        The record is executed whatever it breaks, unless `strict`, which raises SgfError at the first
        illegal move. `rules` and `komi` take the place of the record's.
        """
        line = self._cache.line()
        count = line.move_count if move is None else checks.integer("move", move, 0, line.move_count)
        if strict:
            for _ in zip(range(count), self.replay(strict=True, rules=rules), strict=False):
                pass
        if count == line.move_count:
            return line.board_after(line.events, rules, komi)
        end = np.flatnonzero(events.are_moves(line.events))[count]
        board = line.board_after(line.events[:end], rules, komi)
        board.player = events.unpack(int(line.events[end]))[1]
        return board

    def replay(
        self, strict: bool = False, *, rules: Rules | RulesName | None = None, komi: float | None = None
    ) -> Iterator[tuple[Board, int, int]]:
        """Yield `(board, player, action)` before each move. Each board is yours, with `player` to move."""
        for number, (board, player, action) in enumerate(_positions(self._cache.line(), rules, komi), 1):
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

    def __copy__(self) -> Self:
        """A node belongs to one game, so a copy has a tree of its own."""
        return copy.deepcopy(self)

    def __getstate__(self) -> dict[str, Any]:
        read_items, root = self._read_items, self._root
        items = read_items() if root is None else ["(", {}, ")"]
        return {"format": _PICKLE_FORMAT, "items": items, "root": root, "source": self._source}

    def __setstate__(self, state: dict[str, Any]) -> None:
        with pickles.opened(state, "Game", _PICKLE_FORMAT) as fields:
            items = repaired(items_from_pickle(fields["items"]), [])
            self._start(parsed(items, []), fields["source"])
            if fields["root"] is not None:
                self.root = fields["root"]


def _positions(
    line: MainLine, rules: Rules | RulesName | None, komi: float | None
) -> Iterator[tuple[Board, int, int]]:
    board, done = line.board_after(events.NONE, rules, komi), 0
    indices = np.flatnonzero(events.are_moves(line.events)).tolist()
    for index, (player, action) in zip(indices, events.moves(line.events), strict=True):
        board.apply_events(line.events[done:index])
        done = index
        # Most rule sets let players resume after two passes, so that is no breach.
        board.resume()
        yield board, player, action


def game_of(found: Parsed, source: str) -> Game:
    """Return a game that was read."""
    game = Game.__new__(Game)
    game._start(found, source)
    return game


def main_line_of(game: Game) -> MainLine:
    return game._cache.line()


def breaches_of(game: Game) -> Iterator[tuple[int, str]]:
    """Yield the number and the reason of each illegal move."""
    for number, position in enumerate(_positions(game._cache.line(), None, None), 1):
        if breach := game._breach(number, *position):
            yield number, getattr(breach, "reason", "out-of-turn")
