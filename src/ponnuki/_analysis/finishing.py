"""Plays out the neutral points of a game that stops short of its passes, and the moves that this forces."""

from __future__ import annotations

import numpy as np

from ponnuki._analysis.enclosed import needed_moves
from ponnuki._analysis.position import Position
from ponnuki._backend import core
from ponnuki._common import events
from ponnuki._common.bitboards import actions_in, from_actions
from ponnuki._common.chains import group_at, neighbor_table
from ponnuki._common.count import owners_of
from ponnuki._support.constants import BLACK, EMPTY, WHITE

_MAX_WORK = 10_000_000  # moves tried, times the board's area, since a chain can be as long as that


def finishing_moves(position: Position, dead: int) -> list[tuple[int, int]]:
    """Return the `(player, action)` of the moves that finish a position with Black to move.

    After them, only the liberties of sekis are neutral.
    """
    board = position.board.copy()
    board.player = BLACK
    finisher = _Finisher(board, actions_in(dead))
    finisher.close_open_kos()
    finisher.fill_neutral_points()
    finisher.secure_eyes(position)
    return events.moves(board._events())


class _Finisher:
    """Fills the neutral points, and plays the answers that this forces.

    The dead stay on the board, since their liberties can be what forces a move.
    """

    def __init__(self, position: core.BoardCore, dead: list[int]) -> None:
        self._board, self._first_player, self.dead = position, position.player, set(dead)
        owners = owners_of(position, dead, [], sekis_by_shape=False)[0].ravel()
        self._living = position.stones.ravel()
        self._owners, self._colors = owners.tolist(), self._living.tolist()
        self._neighbors = neighbor_table(*position.shape)
        self._neutral = np.flatnonzero((owners == EMPTY) & (self._living == EMPTY)).tolist()
        self._living[dead] = EMPTY
        self._known_fills: dict[tuple[int, int], bool | None] = {}  # the answers of `_fill_forces`
        budget = _MAX_WORK // max(position.pass_action, 19 * 19)
        self._reader = core.CaptureReader(position, self._living, budget)

    def close_open_kos(self) -> None:
        """Save each living chain on a border that is in atari, unless that is how it stands in a seki."""
        board, neighbors = self._board, self._neighbors
        counted = owners_of(board, sorted(self.dead), [], sekis_by_shape=True)[0].ravel()
        in_atari = np.flatnonzero(board.liberty_counts() == 1).tolist()
        for player in (self._first_player, -self._first_player):
            for stone in in_atari:
                is_on_a_border = any(self._owners[other] != player for other in neighbors[stone])
                if self._living[stone] == player and is_on_a_border and self._reader.moves_left:
                    liberties = group_at(board, stone).liberties
                    if all(counted[point] == self._owners[point] for point in liberties):
                        self._play(self._answer([stone], player), player)

    def fill_neutral_points(self) -> None:
        player, passes = self._first_player, 0
        while passes < 2 and self._reader.moves_left:
            point = self._best_fill(player)
            if point is None or not self._try(point, player):
                passes, player = passes + 1, -player
                continue
            passes, targets = 0, self._reader.living_near(point, -player)
            if self._reader.threat(targets, -player) is None:
                self._keep(point)
                player = -player
            elif (answer := self._answer(targets, -player)) is not None:
                self._keep(point)
                self._play(answer, -player)
            else:
                # The players agreed that those stones live, so their owner must have got here first.
                self._take_back(point)
                self._neutral.remove(point)
                if self._fill_forces(point, -player) is not None:
                    self._play(point, -player)

    def secure_eyes(self, start: Position) -> None:
        """Add a move to each small group that now needs one to live, or to avoid a seki."""
        position = Position(self._board, start.pass_alive)
        for point, player in needed_moves(position, from_actions(self.dead)):
            self._play(point, player)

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
        if (point, player) not in self._known_fills:
            reader, is_forcing = self._reader, None
            if reader.living_near(point, player) and self._try(point, player):
                if reader.threat([point], player) is None:
                    is_forcing = reader.threat(reader.living_near(point, -player), -player) is not None
                self._take_back(point)
            self._known_fills[point, player] = is_forcing
        return self._known_fills[point, player]

    def _answer(self, targets: list[int], player: int) -> int | None:
        """Return a move that saves these stones, or None if they need none or there is none."""
        reader = self._reader
        threat = reader.threat(targets, player)
        if threat is None:
            return None
        targets = targets + reader.living_near(threat, player)
        moves = dict.fromkeys([threat, *reader.rescues(targets, player, 3)])
        # A neutral point is free, and one's own territory costs a point.
        for move in sorted(moves, key=lambda move: self._owners[move] == player):
            if self._owners[move] != -player and self._try(move, player):
                is_safe = reader.threat(targets + reader.living_near(move, player), player) is None
                self._take_back(move)
                if is_safe:
                    return move
        return None

    def _try(self, point: int, player: int) -> bool:
        """Make a move if it is legal, and tell whether it was made. `_keep` or `_take_back` must follow.

        Life and death are already judged, so it must neither join a dead stone nor capture a living one.
        """
        dead_beside = self.dead.intersection(self._neighbors[point])
        joins_dead = dead_beside and player in map(self._colors.__getitem__, dead_beside)
        if joins_dead or not self._reader.play(point, player):
            return False
        if any(map(self._living.item, self._board.last_captured)):
            self._board.undo()
            return False
        self._living[point] = player
        return True

    def _take_back(self, point: int) -> None:
        self._living[point] = EMPTY
        self._board.undo()

    def _keep(self, point: int) -> None:
        # A stone changes only the fills that are close to it, or to the chains that it has left weak.
        near = self._neighbors[point]
        weak_liberties = self._reader.rescues([point, *near], self._living[point], 3)
        for other in {*weak_liberties, *near}.union(*map(self._neighbors.__getitem__, near)):
            self._known_fills.pop((other, BLACK), None)
            self._known_fills.pop((other, WHITE), None)
        self.dead.difference_update(self._board.last_captured)
        if point in self._neutral:
            self._neutral.remove(point)

    def _play(self, point: int | None, player: int) -> None:
        if point is not None and self._try(point, player):
            self._keep(point)
