"""A small tactical reader: can a run of ataris capture one of these stones?"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ponnuki._position.groups import group_at
from ponnuki._position.neighbors import neighbor_table

if TYPE_CHECKING:
    from ponnuki._backend import core
    from ponnuki._support.types import Array

_MAX_ATTACKS = 5  # in one line; more found nothing in professional games
_WORK = 3_000_000  # moves tried, times the board's area, since each looks at the whole board


class Reader:
    """It plays on the position and takes each move back. Once its work is used up, it finds no threats.

    `living` gives the colour of each stone whose loss would matter.
    """

    def __init__(self, position: core.BoardCore, living: dict[int, int]) -> None:
        self._board, self._living = position, living
        self._neighbors = neighbor_table(*position.shape)
        self._moves_left = _WORK // max(position.pass_action, 19 * 19)

    @property
    def is_spent(self) -> bool:
        return self._moves_left <= 0

    def play(self, point: int, player: int) -> bool:
        """Try a move, and tell whether it was made."""
        if self.is_spent or not self._board.is_legal(point, player):
            return False
        self._moves_left -= 1
        self._board.play(point, player)
        return True

    def living_near(self, point: int, player: int) -> list[int]:
        """Return the player's living stones on a point and beside it."""
        return [other for other in (point, *self._neighbors[point]) if self._living.get(other) == player]

    def threat(self, targets: list[int], owner: int) -> int | None:
        """Return a move by which the opponent wins one of these stones, or another of the owner's nearby."""
        return self._attack(targets, owner, _MAX_ATTACKS, most_liberties=3)

    def rescues(self, targets: list[int], owner: int, most_liberties: int) -> list[int]:
        """Return the liberties of the targets that have so few, and of the weak foes beside those."""
        board, counts, stones = self._board, self._liberty_counts(), self._board.stones.ravel()
        moves = []
        for target in targets:
            if 0 < counts[target] <= most_liberties:
                chain = group_at(board, target)
                for other in sorted({other for stone in chain.stones for other in self._neighbors[stone]}):
                    if stones[other] == -owner and counts[other] <= min(most_liberties, 2):
                        moves += group_at(board, other).liberties
                moves += chain.liberties
        return _unique(moves)

    def _liberty_counts(self) -> Array:
        return self._board.liberty_counts().ravel()

    def _attack(self, targets: list[int], owner: int, attacks: int, most_liberties: int = 2) -> int | None:
        counts, moves = self._liberty_counts(), []
        for target in targets:
            if counts[target] == 1:
                (liberty,) = group_at(self._board, target).liberties
                if self._capture_pays(liberty, -owner):
                    return liberty
            elif attacks and 2 <= counts[target] <= most_liberties:
                moves += group_at(self._board, target).liberties
        for move in _unique(moves):
            if self.play(move, -owner):
                is_held = self._defend(_unique(targets + self.living_near(move, owner)), owner, attacks - 1)
                self._board.undo()
                if not is_held:
                    return move
        return None

    def _capture_pays(self, point: int, player: int) -> bool:
        """A capture gains nothing if as many stones are taken straight back, unless it is a ko."""
        if not self.play(point, player):
            return False
        board, chain = self._board, group_at(self._board, point)
        is_snapback = len(chain.liberties) == 1 and len(chain.stones) >= len(board.last_captured)
        pays = board.ko_point is not None or not is_snapback
        board.undo()
        return pays

    def _defend(self, targets: list[int], owner: int, attacks: int) -> bool:
        counts = self._liberty_counts()
        if in_atari := [target for target in targets if counts[target] == 1]:
            moves = self.rescues(in_atari[:1], owner, 1)
        elif self._attack(targets, owner, attacks) is None:
            return True
        else:
            moves = self.rescues(targets, owner, 2)
        for move in moves:
            if self.play(move, owner):
                attack = self._attack(_unique(targets + self.living_near(move, owner)), owner, attacks)
                self._board.undo()
                if attack is None:
                    return True
        return self.is_spent


def _unique(points: Iterable[int]) -> list[int]:
    return list(dict.fromkeys(points))
