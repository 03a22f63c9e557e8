"""Plays out the neutral points of a finished game, and the connections that filling them forces."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ponnuki._endgame.count import owners_of
from ponnuki._endgame.reading import Reader
from ponnuki._position.groups import group_at
from ponnuki._position.neighbors import neighbor_table
from ponnuki._support.constants import EMPTY

if TYPE_CHECKING:
    from ponnuki._backend import core


def finish(position: core.BoardCore, dead: list[int]) -> list[int]:
    """Play on the position until only the liberties of sekis are neutral. Return the dead that are left."""
    finisher = _Finisher(position, dead)
    finisher.close_open_kos()
    finisher.fill_neutral_points()
    return sorted(finisher.dead)


class _Finisher:
    """The dead stay on the board, since their liberties can be what forces a move."""

    def __init__(self, position: core.BoardCore, dead: list[int]) -> None:
        self._board, self._first_player, self.dead = position, position.player, set(dead)
        self._owners = owners_of(position, dead, [], by_territory=False)[0].ravel().tolist()
        stones = position.stones.ravel().tolist()
        self._living = {
            point: color for point, color in enumerate(stones) if color and point not in self.dead
        }
        self._neutral = [point for point, owner in enumerate(self._owners) if owner == stones[point] == EMPTY]
        self._reader = Reader(position, self._living)

    def close_open_kos(self) -> None:
        """Save each living chain on a border that is in atari, unless that is how it stands in a seki."""
        board, neighbors = self._board, neighbor_table(*self._board.shape)
        counted = owners_of(board, sorted(self.dead), [], by_territory=True)[0].ravel()
        in_atari = (board.liberty_counts().ravel() == 1).nonzero()[0].tolist()
        for player in (self._first_player, -self._first_player):
            for stone in in_atari:
                is_on_a_border = any(self._owners[other] != player for other in neighbors[stone])
                if self._living.get(stone) == player and is_on_a_border and not self._reader.is_spent:
                    liberties = group_at(board, stone).liberties
                    if all(counted[point] == self._owners[point] for point in liberties):
                        self._answer_threats([stone], player)

    def fill_neutral_points(self) -> None:
        player, passes = self._first_player, 0
        while passes < 2:
            point = self._best_fill(player)
            if point is None or not self._reader.play(point, player):
                passes, player = passes + 1, -player
                continue
            self._keep(point, player)
            was_answered = self._answer_threats(self._reader.living_near(point, -player), -player)
            passes, player = 0, player if was_answered else -player

    def _best_fill(self, player: int) -> int | None:
        """Prefer a fill that forces an answer, and then one that would force ours if it were left."""
        safe = []
        for point in self._neutral:
            is_forcing = self._fill_forces(point, player)
            if is_forcing:
                return point
            if is_forcing is not None:
                safe.append(point)
        return next((point for point in safe if self._fill_forces(point, -player)), safe[0] if safe else None)

    def _fill_forces(self, point: int, player: int) -> bool | None:
        """Tell whether a stone here makes a threat. Return None if the player cannot safely put one."""
        reader = self._reader
        if not (reader.living_near(point, player) and reader.play(point, player)):
            return None
        self._living[point] = player
        is_safe = (
            self._living.keys().isdisjoint(self._board.last_captured)
            and reader.threat([point], player) is None
        )
        is_forcing = (
            reader.threat(reader.living_near(point, -player), -player) is not None if is_safe else None
        )
        del self._living[point]
        self._board.undo()
        return is_forcing

    def _answer_threats(self, targets: list[int], player: int) -> bool:
        """Make a move that saves these stones, if they need one. Tell whether one was made."""
        reader = self._reader
        threat = reader.threat(targets, player)
        if threat is None:
            return False
        targets = targets + reader.living_near(threat, player)
        moves = dict.fromkeys([threat, *reader.rescues(targets, player, 3)])
        # A neutral point is free, and one's own territory costs a point.
        for move in sorted(moves, key=lambda move: self._owners[move] == player):
            if self._owners[move] != -player and reader.play(move, player):
                self._living[move] = player
                if reader.threat(targets + reader.living_near(move, player), player) is None:
                    self._keep(move, player)
                    return True
                del self._living[move]
                self._board.undo()
        return False

    def _keep(self, point: int, player: int) -> None:
        """Note the move just made as part of the game."""
        self._living[point] = player
        for stone in self._board.last_captured:
            self.dead.discard(stone)
            self._living.pop(stone, None)
        if point in self._neutral:
            self._neutral.remove(point)
