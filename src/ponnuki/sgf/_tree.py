"""The tree of a record. Servers nest one level a move, so nothing here recurses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

from ponnuki import _internal
from ponnuki._support import checks, pickles
from ponnuki.coordinates import to_action
from ponnuki.sgf import _items, _markup, _values
from ponnuki.sgf._errors import SgfError
from ponnuki.sgf._main_line import TELLING
from ponnuki.sgf._play import off_the_board, read_points
from ponnuki.sgf._scanner import MOST_ITEMS, TOO_MANY, Item, Properties

if TYPE_CHECKING:
    from ponnuki.board import Board
    from ponnuki.rules import Rules
    from ponnuki.sgf._record import Record

# An action or a vertex, for the player to move; or `(player, action)`.
NewMove: TypeAlias = SupportsIndex | str | tuple[int, SupportsIndex | str]

_PICKLE_FORMAT = 1


class Node:
    """One node of a record. `node["C"]` gets a property's first value, or sets its only one or a list."""

    __slots__ = {
        "_record": None,
        "children": "The nodes that can follow, the main line first.",
        "parent": "The node before this one, or None at the root.",
        "properties": "Each name's list of values, with escapes resolved.",
    }

    def __init__(self, properties: Properties | None = None) -> None:
        self.properties: Properties = {} if properties is None else properties
        self.children: list[Node] = []
        self.parent: Node | None = None
        self._record: Record | None = None

    def __getitem__(self, name: str) -> str:
        return self.properties[name][0]

    def __setitem__(self, name: str, value: str | list[str]) -> None:
        self.properties[name] = value.copy() if isinstance(value, list) else [value]
        if name in TELLING and self._record is not None:
            self._record.forget_boards()

    def __delitem__(self, name: str) -> None:
        values = self.properties.pop(name)
        if name == "SZ" and self._record is not None:
            self._record.read_or_undo(lambda: self.properties.update(SZ=values))
        elif name in TELLING and self._record is not None:
            self._record.note_change()

    def __contains__(self, name: str) -> bool:
        return name in self.properties

    def __iter__(self) -> Iterator[str]:
        return iter(self.properties)

    def get(self, name: str, default: str | None = None) -> str | None:
        """Return a property's first value, or `default`."""
        return next(iter(self.properties.get(name, ())), default)

    def __repr__(self) -> str:
        return f"<Node {self.properties!r}, {len(self.children)} children>"

    def _own_record(self) -> Record:
        if self._record is None:
            raise ValueError(
                "this node is in no game; if you put it in `children`, call the game's refresh()"
            )
        return self._record

    @property
    def move(self) -> tuple[int, int] | None:
        """`(player, action)`, or None if the node has no move."""
        for name, values in self.properties.items():
            if name in _values.PLAYERS and values:
                shape = self._own_record().shape
                if (action := _values.read_action(values[0], shape)) is None:
                    raise off_the_board("this node", name, values[0], shape)
                return _values.PLAYERS[name], action
        return None

    @property
    def comment(self) -> str:
        """The text of `C`, or "". It can be set, and "" removes it."""
        return "\n".join(self.properties.get("C", ()))

    @comment.setter
    def comment(self, text: str | None) -> None:
        if not isinstance(text, str | None):
            raise TypeError(f"comment must be text, not {checks.show(text)}")
        if text:
            self["C"] = text
        else:
            self.properties.pop("C", None)

    def board(self, *, rules: Rules | str | None = None, komi: float | None = None) -> Board:
        """Return the position once this node is played, with its history. Illegal moves are carried out.

        `rules` and `komi` take the place of the record's.
        """
        record = self._own_record()
        board = record.board_at(self)
        if rules is None and komi is None:
            return board
        other = record.line.empty_board(rules, komi)
        _internal.apply_events(other, _internal.events_of(board))
        return other

    def points(self, name: str) -> list[int]:
        """Return the actions in a list of points, such as `AB` or `TR`, with rectangles expanded."""
        lists = read_points(self.properties, name, self._own_record().shape, "this node")
        return list(dict.fromkeys(point for points in lists for point in points))

    def to_svg(self, **options: Any) -> str:
        """Return a picture of `board()` with this node's markup. The options are those of `Board.to_svg`."""
        board = self.board()
        # A view holds until a later node sets or clears it.
        view = next((node.properties["VW"] for node in reversed(line_to(self)) if "VW" in node), [])
        markup = _markup.svg_options({**self.properties, "VW": view}, board.shape)
        return board.to_svg(**{**markup, **options})

    def _repr_svg_(self) -> str | None:
        return None if self._record is None else self.to_svg()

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
        record = self._own_record()
        record.take_in_root()
        board = self.board()
        # There a move can change the handicap or who starts, and so every board.
        is_in_opening = board.move_count <= board.handicap + 1
        node = self
        for properties in [_played(board, move) for move in moves]:
            node = _add_child(node, properties, record)
        record.note_change(keeps_boards=not is_in_opening)
        return node

    def promote(self) -> None:
        """Make the line through this node the main line. One that cannot be read raises SgfError."""
        record, steps, node = self._own_record(), [], self
        while node.parent is not None:
            steps.append((node.parent.children, node._place()))
            node = node.parent

        def undo() -> None:
            for siblings, place in steps:
                siblings.insert(place, siblings.pop(0))

        for siblings, place in steps:
            siblings.insert(0, siblings.pop(place))
        record.read_or_undo(undo)

    def remove(self) -> None:
        """Take this node, and all that follows it, out of the game."""
        record = self._own_record()
        if self.parent is None:
            raise ValueError("the root cannot be removed")
        siblings, place = self.parent.children, self._place()
        del siblings[place]
        if place == 0 and siblings:  # a variation may have become the main line
            record.read_or_undo(lambda: siblings.insert(0, self))
        elif place == 0:
            record.note_change()
        adopt(self, None)

    def _place(self) -> int:
        if self.parent is None or self not in self.parent.children:
            raise ValueError("a node is no longer among its parent's children; call the game's refresh()")
        return self.parent.children.index(self)

    def __getstate__(self) -> dict[str, Any]:
        return {"format": _PICKLE_FORMAT, "items": list(flatten(self))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        with pickles.opened(state, "Node", _PICKLE_FORMAT) as fields:
            root = build(copied(_items.from_pickle(fields["items"])), None)
            self.properties, self.children, self.parent, self._record = (
                root.properties,
                root.children,
                None,
                None,
            )
            for child in self.children:
                child.parent = self


def _played(board: Board, move: Any) -> Properties:
    """Play a move, and return its node's properties."""
    player = board.player
    is_pair = isinstance(move, tuple | list)
    if not (len(move) == 2 if is_pair else isinstance(move, str | SupportsIndex)):
        error = ValueError if is_pair else TypeError
        raise error(f"move must be an action, a vertex or (player, action), not {checks.show(move)}")
    if is_pair:
        player, move = checks.player(move[0], "the player in (player, action)"), move[1]
    action = to_action(move, board.shape)
    board.resume()
    board.play(action, player)
    return {_values.PLAYER_LETTERS[player]: [_values.write_point(action, board.shape)]}


def _add_child(parent: Node, properties: Properties, record: Record | None) -> Node:
    child = Node(properties)
    child.parent, child._record = parent, record
    parent.children.append(child)
    return child


def record_of(node: Node) -> Record | None:
    return node._record


def copied(items: Iterable[Item]) -> list[Item]:
    return [
        item if isinstance(item, str) else {name: list(values) for name, values in item.items()}
        for item in items
    ]


def build(items: list[Item], record: Record | None) -> Node:
    """Return the root of a tree that takes over the items' dicts."""
    current = above_root = Node()
    branch_points = []
    for item in items:
        if isinstance(item, dict):
            current = _add_child(current, item, record)
        elif item == "(":
            branch_points.append(current)
        else:
            current = branch_points.pop()
    root = above_root.children[0]
    root.parent = None
    return root


def walk(root: Node) -> Iterator[Node]:
    """Yield a node and all below it, with their links mended. A node's children are read after its turn."""
    pending, count = [root], 0
    while pending:
        node, count = pending.pop(), count + 1
        if count > MOST_ITEMS:
            raise SgfError(f"{TOO_MANY}; is a node among its own descendants?")
        if node._record is not root._record:  # it was removed while it waited
            continue
        yield node
        for child in reversed(node.children):
            if not isinstance(child, Node):
                raise TypeError(f"children must be Nodes, not {checks.show(child)}")
            child.parent, child._record = node, node._record
            pending.append(child)


def adopt(root: Node, record: Record | None) -> None:
    """Make a node the root of a record's tree, or of none."""
    root.parent, root._record = None, record
    for _ in walk(root):
        pass


def flatten(root: Node) -> Iterator[Item]:
    pending: list[Node | str] = [")", root, "("]
    for _ in range(MOST_ITEMS + 1):
        if not pending:
            return
        node = pending.pop()
        if isinstance(node, str):
            yield node
            continue
        yield node.properties
        for child in reversed(node.children):
            pending += [child] if len(node.children) == 1 else [")", child, "("]
    raise SgfError(f"{TOO_MANY}; is a node among its own descendants?")


def line_to(node: Node) -> list[Node]:
    """Return the nodes from the root up to this one."""
    line = [node]
    while (parent := line[-1].parent) is not None:
        line.append(parent)
    return line[::-1]
