"""The tree of a record. Servers nest one level a move, so nothing here recurses."""

from __future__ import annotations

import contextlib
import functools
import itertools
import warnings
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex, TypeAlias, get_args, overload

from ponnuki._support import checks, pickles
from ponnuki._support.constants import BLACK
from ponnuki._support.locks import ProcessLock
from ponnuki.coordinates import to_action, to_points
from ponnuki.errors import SgfError, SgfWarning
from ponnuki.sgf import _values
from ponnuki.sgf._drawing import letters_for, move_name, svg_options
from ponnuki.sgf._main_line import MAIN_LINE_PROPERTIES, Play, off_the_board, read_points
from ponnuki.sgf._parser import items_from_pickle
from ponnuki.sgf._scanner import MAX_ITEMS, TOO_MANY, Item, Properties, copied
from ponnuki.sgf._watched import WatchedDict, WatchedList

if TYPE_CHECKING:
    from ponnuki._support.types import Move, RulesName, Shape
    from ponnuki.board import Board
    from ponnuki.rules import Rules
    from ponnuki.sgf._game import Game

# An action or a vertex, for the player to move; or `(player, action)`.
NewMove: TypeAlias = SupportsIndex | str | tuple[int, SupportsIndex | str]
ListName: TypeAlias = Literal[
    "AB", "AE", "AR", "AW", "CR", "DD", "LB", "LN", "MA", "SL", "SQ", "TB", "TR", "TW", "VW"
]

_PICKLE_FORMAT = 1
_LIST_NAMES = frozenset(get_args(ListName))
FIRST_USE = ProcessLock()  # for what is built on first use, so that threads which only read all get the same


class Node:
    """One node of a record. `node[name]` gets or sets a property, and every edit takes effect at once.

    A property that holds a list, such as `AB` or `LB`, gives all its values, and any other its one value.
    """

    __slots__ = {
        "_children": None,
        "_game": None,
        "_properties": None,
        "parent": "The node before this one, or None at the root.",
    }

    def __init__(self, properties: Properties | None = None) -> None:
        self.parent: Node | None = None
        self._game: Game | None = None
        # These two are plain until a caller asks for them, and watched from then on.
        self._children: list[Node] = []
        self._properties = (
            {name: _values.as_values(name, given) for name, given in properties.items()} if properties else {}
        )

    @property
    def properties(self) -> Properties:
        """Each name's list of values, with escapes resolved."""
        if not isinstance(self._properties, WatchedDict):
            with FIRST_USE():
                if not isinstance(self._properties, WatchedDict):
                    lists = {name: self._watched(name, values) for name, values in self._properties.items()}
                    watched = WatchedDict(lists)
                    watched.on_change, self._properties = self._properties_changed, watched
        return self._properties

    @properties.setter
    def properties(self, properties: Properties) -> None:
        new = Node(properties).properties
        self.properties.clear()
        self.properties.update(new)

    def _watched(self, name: str, given: object) -> list[str]:
        values = WatchedList(_values.as_values(name, given))
        values.on_change = functools.partial(self._values_changed, name, values)
        return values

    def _values_changed(self, name: str, values: list[str], *_: object) -> None:
        list.__setitem__(values, slice(None), _values.as_values(name, values))
        self._property_changed(name)

    def _properties_changed(self, before: Properties, after: Properties) -> None:
        for name in before.keys() | after.keys():
            if name not in after or name not in before or before[name] is not after[name]:
                if name in after:
                    dict.__setitem__(self._properties, name, self._watched(name, after[name]))
                self._property_changed(name)

    def _property_changed(self, name: str) -> None:
        if name in MAIN_LINE_PROPERTIES and self._game is not None:
            self._game._cache.play_changed(self, name)

    @property
    def children(self) -> list[Node]:
        """The nodes that can follow, the main line first."""
        if not isinstance(self._children, WatchedList):
            with FIRST_USE():
                if not isinstance(self._children, WatchedList):
                    watched = WatchedList(self._children)
                    watched.on_change, self._children = self._children_changed, watched
        return self._children

    @children.setter
    def children(self, children: list[Node]) -> None:
        self.children[:] = children

    def _children_changed(self, before: list[Node], after: list[Node]) -> None:
        for child in after:
            if not isinstance(child, Node):
                raise TypeError(f"children must be Nodes, not {checks.show(child)}")
        lost, gained = set(before).difference(after), set(after).difference(before)
        for child in gained:
            if child is self or (child._children and child in line_to(self)):
                raise SgfError("a node cannot be among its own descendants")
        for child in lost:
            if child.parent is self:
                adopt(child, None, None)
        for child in gained:
            if child.parent is not None and child.parent is not self and child in child.parent._children:
                child.parent.children.remove(child)  # a node has one parent, so it moves
            adopt(child, self, self._game)
        if self._game is not None:
            self._game._cache.children_changed(self, before, after)

    @overload
    def __getitem__(self, name: ListName) -> list[str]: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, name: str) -> str: ...
    def __getitem__(self, name: str) -> str | list[str]:
        values = self._properties[name]
        if name in _LIST_NAMES:
            return self.properties[name]
        if len(set(values)) > 1:
            message = f"{name} has several values, and this is only the first; `properties` has them all"
            warnings.warn(message, SgfWarning, stacklevel=2)
        return values[0]

    def __setitem__(self, name: str, value: str | float | list[str]) -> None:
        self._properties[name] = _values.as_values(name, value)
        self._property_changed(name)

    def __delitem__(self, name: str) -> None:
        values = self._properties.pop(name)
        self._property_changed(name)
        if name == "SZ" and self._game is not None:
            try:
                self._game._cache.line()
            except SgfError:
                self[name] = values
                raise

    def __contains__(self, name: str) -> bool:
        return name in self._properties

    def __iter__(self) -> Iterator[str]:
        return iter(self._properties)

    def get(self, name: str, default: Any = None) -> Any:
        """Return `node[name]`, or `default` if the node lacks that property."""
        return self[name] if self._properties.get(name) else default

    def __repr__(self) -> str:
        return f"<Node {self._properties!r}, {len(self._children)} children>"

    def _own_game(self) -> Game:
        if self._game is None:
            raise ValueError("this node is in no game")
        return self._game

    @property
    def move(self) -> tuple[int, int] | None:
        """`(player, action)`, or None if the node has no move."""
        for name, values in self._properties.items():
            if name in _values.PLAYERS and values:
                shape = self._own_game().shape
                if (action := _values.read_action(values[0], shape)) is None:
                    raise off_the_board("this node", name, values[0], shape)
                return _values.PLAYERS[name], action
        return None

    @property
    def comment(self) -> str:
        """The text of `C`, or "". It can be set, and "" removes it."""
        return "\n".join(self._properties.get("C", ()))

    @comment.setter
    def comment(self, text: str | None) -> None:
        if not isinstance(text, str | None):
            raise TypeError(f"comment must be text, not {checks.show(text)}")
        if text:
            self["C"] = text
        else:
            self._properties.pop("C", None)

    def board(self, *, rules: Rules | RulesName | None = None, komi: float | None = None) -> Board:
        """Return the position once this node is played, with its history. Illegal moves are carried out.

        `rules` and `komi` take the place of the record's.
        """
        cache = self._own_game()._cache
        opening, board = cache.opening(), cache.board_after(self)
        is_placing_handicap = 0 < board.move_count < opening.placing_moves
        if is_placing_handicap and all(player == BLACK for player, _ in board.moves):
            board.player = BLACK
        if rules is None and komi is None:
            return board
        return opening.board_after(board.events, rules, komi)

    def points(self, name: str) -> list[int]:
        """Return the actions in a list of points, such as `AB` or `TR`, with rectangles expanded."""
        lists = read_points(self._properties, name, self._own_game().shape, "this node")
        return list(dict.fromkeys(point for points in lists for point in points))

    def set_points(self, name: str, points: Iterable[Move]) -> None:
        """Set a list of points, such as `AB` or `TR`, from actions, vertices or `(row, col)` pairs.

        An empty list removes the property, but for `VW` and `DD`, where it undoes an earlier node's.
        """
        checks.choice("name", name, sorted(_values.POINT_LISTS))
        shape = self._own_game().shape
        if actions := dict.fromkeys(to_points(points, shape, "points")):
            self[name] = [_values.write_point(action, shape) for action in actions]
        elif name in ("DD", "VW"):
            self[name] = ""
        elif name in self:
            del self[name]

    def to_svg(self, **options: Any) -> str:
        """Return a picture of `board()` with this node's markup. The options are those of `Board.to_svg`."""
        return self.board().to_svg(**(self._markup() | options))

    def _markup(self) -> dict[str, Any]:
        # A view holds until a later node sets or clears it.
        view = next((node._properties["VW"] for node in reversed(line_to(self)) if "VW" in node), [])
        return svg_options({**self._properties, "VW": view}, self._own_game().shape)

    def _repr_svg_(self) -> str | None:
        """A notebook also shows the comment and the next moves, and only the part where a problem is."""
        if self._game is None:
            return None
        options, root, shape, moves = self._markup(), self._game.root, self._game.shape, next_moves(self)
        labels = options["labels"] = letters_for(moves, options["labels"], shape)
        names = [
            move_name(move, shape) + (f" ({labels[move[1]]})" if move[1] in labels else "") for move in moves
        ]
        listed = ", ".join(name.replace(" ", "\N{NO-BREAK SPACE}") for name in names)
        caption = f"{self.comment}\nNext: {listed}" if moves else self.comment
        if "AB" in root and "AW" in root:
            options.setdefault("crop", "auto")
        return str(self.to_svg(**options, caption=caption.strip()))

    def walk(self) -> Iterator[Node]:
        """Yield this node and all that follow it, depth first, with the main line first."""
        pending = [self]
        while pending:
            node = pending.pop()
            if node._game is self._game:  # or else it was removed while it waited
                yield node
                pending += reversed(node._children)  # only now, so that the caller can edit them

    def child(self, move: NewMove) -> Node | None:
        """Return the variation from here that has this move, or None.

        `move` is an action or a vertex, for either player, or `(player, action)`.
        """
        player, action = _read_move(move, self._own_game().shape)
        for child in self._children:
            if (made := child.move) and made[1] == action and player in (None, made[0]):
                return child
        return None

    def add_move(self, move: NewMove) -> Node:
        """Add a move as the last variation from here, and return its node.

        `move` is an action or a vertex for the player to move, or `(player, action)`. One that the rules
        forbid raises IllegalMoveError.
        """
        return self.add_line([move])

    def add_line(self, moves: Iterable[NewMove]) -> Node:
        """Add moves one after another, as `add_move` does, and return the last node. A bad one adds none."""
        if isinstance(moves, str) or not isinstance(moves, Iterable):
            raise TypeError(f"moves must be a list of moves, not {checks.show(moves)}")
        cache, shape = self._own_game()._cache, self._own_game().shape
        new_moves = [_read_move(move, shape) for move in moves]
        is_blacks_run = all(player == BLACK for player, _ in new_moves)
        run, node = cache.end_of_run, self
        board = run[1].copy() if is_blacks_run and run and run[0] is self else self.board()
        for properties in [_played(board, *move) for move in new_moves]:
            node.children.append(child := Node(properties))
            node = child
        cache.end_of_run = (node, board) if is_blacks_run else None
        return node

    def promote(self) -> None:
        """Make the line through this node the main line. One that cannot be read raises SgfError."""
        line = line_to(self)
        steps = [(above, node) for above, node in itertools.pairwise(line) if above._children[0] is not node]
        if steps and not self._own_game()._cache.is_regular():
            check_readable([*line[line.index(steps[0][1]) : -1], *line_from(self)], self._own_game().shape)
        for parent, node in steps:
            parent.children[:] = [node, *(other for other in parent._children if other is not node)]

    def remove(self) -> None:
        """Take this node, and all that follows it, out of the game."""
        game = self._own_game()
        if self.parent is None:
            raise ValueError("the root cannot be removed")
        siblings = self.parent.children
        promotes_another = siblings[0] is self and len(siblings) > 1
        if promotes_another and not game._cache.is_regular() and self in line_from(game.root):
            check_readable(line_from(siblings[1]), game.shape)
        siblings.remove(self)

    def __getstate__(self) -> dict[str, Any]:
        return {"format": _PICKLE_FORMAT, "items": copied(flatten(self))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        with pickles.opened(state, "Node", _PICKLE_FORMAT) as fields:
            root = build(copied(items_from_pickle(fields["items"])), None)
        Node.__init__(self)
        self._properties, self._children = root._properties, root._children
        for child in self._children:
            child.parent = self


def _read_move(move: Any, shape: Shape) -> tuple[int | None, int]:
    """Return a move's player, if it names one, and its action."""
    is_pair = isinstance(move, tuple | list)
    if not (len(move) == 2 if is_pair else isinstance(move, str | SupportsIndex)):
        error = ValueError if is_pair else TypeError
        raise error(f"move must be an action, a vertex or (player, action), not {checks.show(move)}")
    if is_pair:
        return checks.player(move[0], "the player in (player, action)"), to_action(move[1], shape)
    return None, to_action(move, shape)


def _played(board: Board, named: int | None, action: int) -> Properties:
    """Play a move, and return its node's properties."""
    player = named or board.player
    board.resume()
    board.play(action, player)
    return {_values.PLAYER_LETTERS[player]: [_values.write_point(action, board.shape)]}


def game_of_node(node: Node) -> Game | None:
    return node._game


def properties_of(node: Node) -> Properties:
    """Return a node's properties for reading only, which spares watching them."""
    return node._properties


def children_of(node: Node) -> list[Node]:
    """Return a node's children for reading only."""
    return node._children


def build(items: list[Item], game: Game | None) -> Node:
    """Return the root of a tree that takes over the items' dicts."""
    current = above_root = Node()
    branch_points = []
    for item in items:
        if isinstance(item, dict):
            child = Node()
            child._properties, child.parent, child._game = item, current, game
            current._children.append(child)
            current = child
        elif item == "(":
            branch_points.append(current)
        else:
            current = branch_points.pop()
    root = above_root._children[0]
    root.parent = None
    return root


def adopt(top: Node, parent: Node | None, game: Game | None) -> None:
    """Put a node and all below it under a parent, and in a game. Either may be None."""
    top.parent, pending = parent, [top]
    while pending:
        node = pending.pop()
        node._game = game
        pending += node._children


def check_readable(nodes: Iterable[Node], shape: Shape) -> None:
    """Raise SgfError if these nodes could not be part of the main line."""
    play = Play(shape, [])
    for node in nodes:
        play.add_node(node._properties)


def flatten(root: Node) -> Iterator[Item]:
    pending: list[Node | str] = [")", root, "("]
    for _ in range(MAX_ITEMS + 1):
        if not pending:
            return
        node = pending.pop()
        if isinstance(node, str):
            yield node
            continue
        yield node._properties
        for child in reversed(node._children):
            pending += [child] if len(node._children) == 1 else [")", child, "("]
    raise SgfError(TOO_MANY)


def line_from(node: Node) -> Iterator[Node]:
    """Yield a node, and then the first child each time."""
    yield node
    while node._children:
        node = node._children[0]
        yield node


def next_moves(node: Node) -> list[tuple[int, int]]:
    """Return the moves of a node's children, leaving out any that is off the board."""
    moves = []
    for child in node._children:
        with contextlib.suppress(SgfError):
            moves.append(child.move)
    return [move for move in moves if move]


def line_to(node: Node) -> list[Node]:
    """Return the nodes from the root up to this one."""
    line = [node]
    while (parent := line[-1].parent) is not None:
        line.append(parent)
    return line[::-1]
