"""Puts a verdict and the finishing moves together, as a score and an Estimate."""

from __future__ import annotations

import dataclasses
import functools
from typing import TYPE_CHECKING

import numpy as np

from ponnuki import scoring
from ponnuki._endgame.finishing import finish
from ponnuki._endgame.life import Verdict
from ponnuki._game.neighbors import neighbor_table, spread
from ponnuki._support.constants import BLACK, EMPTY, WHITE

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ponnuki.board import Board
    from ponnuki.rules import Rules

_OPEN_BORDER = 4  # a group's stones beside points that are not even between the two colours
_OVERRULED = 0.1  # the ownership of a point that the count gives to one side, and the playouts to the other


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class Estimate:
    """What `Board.estimate` makes of a position. Stones are sorted actions, in whole chains.

    `dead` are the dead stones, `seki` those that live without territory, and `doubtful` those, alive or dead,
    whose fate was close. `ownership` runs from -1 (White) to 1 (Black). `is_finished` says that the borders
    are closed: `score` is then `final_score`, and otherwise the mean of the playouts. `confidence` runs from
    0, when nothing is settled, to 1.
    """

    dead: list[int]
    seki: list[int]
    doubtful: list[int]
    ownership: NDArray[np.float64] = dataclasses.field(repr=False)
    score: float
    confidence: float
    is_finished: bool


class Reckoning:
    """One judgement of a position, whose parts are worked out as they are asked for.

    `head_start` is what Black has that the position does not show: prisoners if they count, less komi.
    """

    def __init__(self, position: Board, rules: Rules, head_start: float, key: int) -> None:
        self._position, self._head_start = position, head_start
        self._by_territory, self._tax = rules.scoring == "territory", rules.tax
        self.verdict = Verdict(position, key)

    @functools.cached_property
    def _played_out(self) -> tuple[Board, list[int]]:
        """The position with its neutral points filled, and the dead stones that are still on it."""
        board, dead = self._position.copy(), self.verdict.dead
        return board, finish(board, dead) if self.verdict.is_finished else dead

    def final_score(self) -> float:
        # Only to the plain count by area does an unfilled neutral point make no difference.
        is_plain = self._tax == "none" and not self._by_territory
        board, dead = (self._position, self.verdict.dead) if is_plain else self._played_out
        points = scoring.count(board, dead, [], self._by_territory, self._tax)[0]
        prisoners = board.captures(BLACK) - board.captures(WHITE) if self._by_territory else 0
        return points + prisoners + self._head_start

    def _mean_score(self) -> float:
        # Territory is area less the stones that stand now, if both sides play as many more.
        stones = int(self._position.stones.sum()) if self._by_territory else 0
        return self.verdict.area - stones + self._head_start

    def _landless(self) -> tuple[list[int], list[int]]:
        """Return the stones that have no territory, even once every neutral point that can be is filled.

        First come those in seki, and then those whose players only left a border open.
        """
        board, dead = self._played_out
        by_area, counted = (scoring.count(board, dead, [], by_territory)[1] for by_territory in (False, True))
        living = board.stones
        living.put(dead, EMPTY)
        owners, neighbors = by_area.ravel().tolist(), neighbor_table(*board.shape)
        is_territory = ((counted != EMPTY) & (living == EMPTY)).ravel()
        unseen = set(np.flatnonzero((living != EMPTY) & (living == self._position.stones)).tolist())
        seki: list[int] = []
        unfenced: list[int] = []
        is_beside_gap = self.verdict.beside_gaps().ravel()
        while unseen:
            group = spread(owners, neighbors, min(unseen))[0]
            if not is_territory[group].any():
                stones = list(unseen.intersection(group))
                (unfenced if is_beside_gap[stones].sum() >= _OPEN_BORDER else seki).extend(stones)
            unseen.difference_update(group)
        return sorted(seki), unfenced

    def estimate(self) -> Estimate:
        verdict, ownership = self.verdict, self.verdict.ownership
        certainty = np.abs(ownership)
        if verdict.is_finished:
            owners = scoring.count(self._position, verdict.dead, [], by_territory=False)[1]
            ownership = np.where(
                (owners != EMPTY) & (owners * ownership <= 0), owners * _OVERRULED, ownership
            )
            # No one is in doubt about a neutral point, though playouts give it to either side.
            certainty = np.where(owners == EMPTY, 1, np.abs(ownership))
        seki, unfenced = self._landless() if verdict.is_finished else ([], [])
        return Estimate(
            dead=verdict.dead,
            seki=seki,
            doubtful=sorted({*verdict.doubtful, *unfenced}),
            ownership=ownership,
            score=self.final_score() if verdict.is_finished else self._mean_score(),
            confidence=float(certainty.mean()),
            is_finished=verdict.is_finished,
        )
