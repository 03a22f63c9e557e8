"""What a Game and its Nodes share: the tree, what its main line says, and the boards on the way to a node."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ponnuki import _internal
from ponnuki._game import events
from ponnuki._support.constants import BLACK
from ponnuki.sgf import _items, _tree
from ponnuki.sgf._errors import SgfError
from ponnuki.sgf._main_line import TELLING, MainLine, Nodes
from ponnuki.sgf._play import Play, unpacked
from ponnuki.sgf._scanner import MOST_ITEMS, TOO_MANY, Item, Properties

if TYPE_CHECKING:
    from ponnuki._support.types import Shape
    from ponnuki.board import Board
    from ponnuki.sgf._tree import Node


class Record:
    """`read_items` returns the whole game, in dicts of its own. It is not called until the tree is wanted."""

    def __init__(
        self, nodes: Nodes, read_items: Callable[[], list[Item]], source: str, doubts: list[str]
    ) -> None:
        self.source, self.doubts = source, doubts
        self._line, self._is_stale = MainLine(nodes, doubts), False
        self._read_items = read_items
        self.built_root: Node | None = None
        self._root_as_read: Nodes = []
        # For the last node asked about, and the branch points above it, oldest first. So a walk is linear.
        self._boards: dict[Node, Board] = {}

    @classmethod
    def of(cls, items: list[Item], source: str, doubts: list[str]) -> Record:
        return cls(_snapshot(_items.main_line(items)), lambda: _tree.copied(items), source, doubts)

    @property
    def line(self) -> MainLine:
        """After a change it is read again only when wanted, so that adding move after move is linear."""
        if self._is_stale:
            self._read_line()
        return self._line

    @property
    def shape(self) -> Shape:
        """A change that keeps the boards keeps the shape, so the line need not be read again for it."""
        return (self._line if self._boards else self.line).shape

    @property
    def root(self) -> Node:
        if self.built_root is None:
            self.built_root = _tree.build(self._read_items(), self)
            self._read_items = list  # lets go of the text
            if self._line.implied:
                self.built_root.properties.setdefault("AB", self._line.implied.copy())
            self._root_as_read = _snapshot([self.built_root.properties])
        return self.built_root

    @root.setter
    def root(self, root: Node) -> None:
        _tree.adopt(root, self)
        self.built_root = root
        self.forget_boards()

    def stored_items(self) -> list[Item]:
        """Return the items from which `line` can be read again, and the tree too if it is not built."""
        if self.built_root is None:
            return self._read_items()
        nodes = [unpacked(node) if isinstance(node, bytes) else [node] for node in self.line.nodes]
        return ["(", {}, *(node for run in nodes for node in run), ")"]

    def refresh(self) -> None:
        _tree.adopt(self.root, self)
        self._read_line()
        self.forget_boards()

    def _read_line(self) -> None:
        nodes = [self.root]
        doubts: list[str] = []
        while nodes[-1].children:
            nodes.append(nodes[-1].children[0])
            if len(nodes) > MOST_ITEMS:
                raise SgfError(TOO_MANY)
        self._line = MainLine(_snapshot([node.properties for node in nodes]), doubts)
        self.doubts, self._is_stale, self._root_as_read = doubts, False, self._line.nodes[:1]

    def take_in_root(self) -> None:
        """Read raw edits to the root now, or a move would be spelled for a board that is no more."""
        if self._root_as_read != _snapshot([self.root.properties]):
            self._read_line()
            self.forget_boards()

    def read_or_undo(self, undo: Callable[[], object]) -> None:
        """Read the main line after a change that may have spoiled it."""
        try:
            self._read_line()
        except SgfError:
            undo()
            raise
        self.forget_boards()

    def note_change(self, keeps_boards: bool = False) -> None:
        self._is_stale = True
        if not keeps_boards:
            self.forget_boards()

    def forget_boards(self) -> None:
        self._boards = {}

    def board_at(self, node: Node) -> Board:
        unplayed: list[Node] = []
        known: Node | None = node
        while known is not None and known not in self._boards:
            unplayed.append(known)
            known = known.parent
        while self._boards and next(reversed(self._boards)) is not known:
            self._boards.popitem()
        if known is None:
            board = self.line.empty_board()
            board.player = self.line.first_player
        else:
            board = self._boards[known].copy()
            if unplayed and len(known.children) < 2:
                del self._boards[known]
        play = Play(board.shape, [], board.move_count)
        if known is None and self.line.implied and "AB" not in self.root:
            play.add_node({"AB": self.line.implied})
        for step in reversed(unplayed):
            play.add_node(step.properties)
            if step is node or len(step.children) > 1:
                _internal.apply_events(board, events.array(play.events))
                del play.events[:]
                self._boards[step] = board.copy()
        if self._is_placing_handicap(board):
            board.player = BLACK
        return board

    def _is_placing_handicap(self, board: Board) -> bool:
        is_early = 0 < board.move_count < board.handicap and board.move_count < self.line.placing_moves
        return is_early and all(player == BLACK for player, _ in board.moves)


def _snapshot(nodes: list[Properties]) -> Nodes:
    """Copy what the main line is read from, so that raw edits do not reach it before a refresh."""
    return [{name: list(map(str, node[name])) for name in node if name in TELLING} for node in nodes]
