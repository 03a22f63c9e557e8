"""What a game has worked out from its tree, and which edits make it forget."""

from collections.abc import Collection, Iterable

from ponnuki._common import events
from ponnuki.board import Board
from ponnuki.errors import SgfError
from ponnuki.sgf._information import INFORMATION, Information, read_information
from ponnuki.sgf._main_line import OPENING_MOVES, MainLine, Play
from ponnuki.sgf._tree import Node, check_readable, children_of, line_from, properties_of

_NODES_BETWEEN_BOARDS = 16  # one node in so many has its board kept, so that no call replays more


class Cache:
    """Each part is worked out on first use. Keeping them is what makes walking and building a tree linear.

    A game that was just read has only its `line`, and one whose tree has been built has only its `root`.
    """

    def __init__(self, line: MainLine | None = None, root: Node | None = None) -> None:
        self._line, self._root = line, root
        self._information = line.information if line else None
        self._opening: tuple[MainLine, Collection[Node]] | None = (line, ()) if line else None
        self._boards: dict[Node, Board | None] = {}  # every node that has been replayed, and a few boards
        self._is_regular: bool | None = None
        # The last move that was added, if it was Black's, with its board. Each move in an opening run of
        # Black's changes the opening, and this spares reading that again for the next one.
        self.end_of_run: tuple[Node, Board] | None = None

    def _main_line(self) -> Iterable[Node]:
        assert self._root is not None
        return line_from(self._root)

    def information(self) -> Information:
        if self._information is None:
            self._information = read_information(map(properties_of, self._main_line()))
        return self._information

    def line(self) -> MainLine:
        """Return the main line. Whoever asks goes through all of it, so a tree's is read afresh each time."""
        return self._line or MainLine([*map(properties_of, self._main_line())], [], self.information())

    def opening(self) -> MainLine:
        """Return enough of the main line to settle the handicap and who starts."""
        if self._opening is None:
            nodes, moves_left, is_blacks_run = [], OPENING_MOVES, True
            for node in self._main_line():
                nodes.append(node)
                is_blacks_run = is_blacks_run and "W" not in node
                moves_left -= not is_blacks_run and ("B" in node or "W" in node)
                if not moves_left:
                    break
            self._opening = MainLine([*map(properties_of, nodes)], [], self.information()), set(nodes)
        return self._opening[0]

    def board_after(self, node: Node) -> Board:
        """Play from the nearest node above whose board was kept, and keep some more on the way."""
        opening, unplayed, kept = self.opening(), list[Node](), None
        known: Node | None = node
        while known is not None and (kept := self._boards.get(known)) is None:
            unplayed.append(known)
            known = known.parent
        if kept is None:
            board = opening.board_after(events.NONE)
            board.player = opening.first_player
        else:
            board = kept.copy()
        play = Play(board.shape, [], board.move_count)
        if kept is None and opening.implied:
            play.add_node({"AB": opening.implied})
        for distance, played in enumerate(reversed(unplayed), 1):
            play.add_node(properties_of(played))
            is_kept = distance % _NODES_BETWEEN_BOARDS == 0 or played is self._root
            if is_kept or played is node:
                board.apply_events(events.array(play.events))
                del play.events[:]
            self._boards[played] = board.copy() if is_kept else None
        return board

    def _forget_boards(self, tops: Iterable[Node]) -> None:
        pending = list(tops)
        while pending:
            if (node := pending.pop()) in self._boards:
                del self._boards[node]
                pending += children_of(node)

    def is_regular(self) -> bool:
        """Tell whether any line can become the main line, and the game's information would stay the same."""
        if self._is_regular is None:
            assert self._root is not None
            self._is_regular = self._are_regular(self._root.walk())
        return self._is_regular

    def _are_regular(self, nodes: Iterable[Node]) -> bool:
        below_root = [node for node in nodes if node is not self._root]
        try:
            for node in below_root:
                check_readable([node], self.information().shape)
        except SgfError:
            return False
        return all(INFORMATION.isdisjoint(node) for node in below_root)

    def play_changed(self, node: Node, name: str) -> None:
        """Take note of an edit to a move, to set-up stones or to the game's information."""
        if name in INFORMATION:
            self._is_regular = None
        elif self._is_regular:
            self._is_regular = self._are_regular([node])
        self._forget_boards([node])
        self._forget_from(node, has_information=name in INFORMATION)

    def children_changed(self, node: Node, before: list[Node], after: list[Node]) -> None:
        """Take note that a node's children have changed. For one that was appended, `before` is empty."""
        lost, gained = set(before).difference(after), set(after).difference(before)
        added, was_regular = [below for child in gained for below in child.walk()], self._is_regular
        self._is_regular = was_regular and self._are_regular(added)
        self._forget_boards(lost)
        self.end_of_run = None
        if not before and len(after) == len(children_of(node)):  # a line has grown longer
            self._forget_from(node, has_information=any(not INFORMATION.isdisjoint(new) for new in added))
        elif before and before[:1] != after[:1]:
            # A tree that was not known to be regular may have lost its information just now.
            self._forget_from(node, has_information=not (self.is_regular() and was_regular))

    def _forget_from(self, node: Node, has_information: bool) -> None:
        """Forget what could depend on a node, or on the line that follows it."""
        self.end_of_run = None
        if has_information:
            self._information = None
        if has_information or self._opening is None or node in self._opening[1]:
            self._opening, self._boards = None, {}
