"""A small tactical reader: can a run of ataris capture one of these stones?"""

from collections.abc import Iterable

from ponnuki._common.chains import neighbor_table
from ponnuki._fallback.board import BoardCore
from ponnuki._support.types import Stones

_MAX_ATTACKS = 5  # in one line; more found nothing in professional games
_MAX_LISTED = 64  # targets or moves


class CaptureReader:
    """Reads on a private board, and takes each move back. Once `moves_left` is 0, it finds no threats.

    `living` has, by action, the colour of each stone whose loss would matter. The caller keeps it current.
    """

    def __init__(self, board: BoardCore, living: Stones, moves_left: int) -> None:
        self._board, self._living, self.moves_left = board, living, moves_left
        self._neighbors = neighbor_table(*board.shape)

    def play(self, point: int, player: int) -> bool:
        """Try a move, and tell whether it was made."""
        if self.moves_left <= 0 or not self._board.is_legal(point, player):
            return False
        self.moves_left -= 1
        self._board.play(point, player)
        return True

    def living_near(self, point: int, player: int) -> list[int]:
        """Return the player's living stones on a point and beside it."""
        return [other for other in (point, *self._neighbors[point]) if self._living[other] == player]

    def threat(self, targets: list[int], owner: int) -> int | None:
        """Return a move by which the opponent wins one of these stones, or another of the owner's nearby."""
        return self._attack(_unique(targets), owner, _MAX_ATTACKS, most_liberties=3)

    def rescues(self, targets: list[int], owner: int, most_liberties: int) -> list[int]:
        """Return the liberties of the weak enemies beside each target that has so few, and then its own."""
        moves: list[int] = []
        for target in _unique(targets):
            _, stones, liberties = self._board._chain(target)
            if 0 < len(liberties) <= most_liberties:
                cells = self._board.stones.ravel()
                around = {other for stone in stones for other in self._neighbors[stone]}
                beside = {other for other in around if cells[other] == -owner}
                few = min(most_liberties, 2)
                weak = [points for points in map(self._liberties, beside) if len(points) <= few]
                moves += sorted({point for points in weak for point in points}) + liberties
        return _unique(moves)

    def _liberties(self, stone: int) -> list[int]:
        return self._board._chain(stone)[2]

    def _attack(self, targets: list[int], owner: int, attacks: int, most_liberties: int = 2) -> int | None:
        moves = []
        for liberties in map(self._liberties, targets):
            if len(liberties) == 1:
                if self._capture_pays(liberties[0], -owner):
                    return liberties[0]
            elif attacks and len(liberties) <= most_liberties:
                moves += liberties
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
        _, stones, liberties = self._board._chain(point)
        is_snapback = len(liberties) == 1 and len(stones) >= len(self._board.last_captured)
        pays = self._board.ko_point is not None or not is_snapback
        self._board.undo()
        return pays

    def _defend(self, targets: list[int], owner: int, attacks: int) -> bool:
        if in_atari := [target for target in targets if len(self._liberties(target)) == 1]:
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
        return self.moves_left <= 0


def _unique(points: Iterable[int]) -> list[int]:
    return list(dict.fromkeys(points))[:_MAX_LISTED]
