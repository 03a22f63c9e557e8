"""The outcome of a game, and the estimate of a position: the dead stones and the count, put together."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from ponnuki._backend import core
from ponnuki._endgame import count
from ponnuki._endgame.enclosed import pass_alive
from ponnuki._endgame.finishing import finish
from ponnuki._endgame.life import Judgement
from ponnuki._support import seeds
from ponnuki._support.constants import BLACK, EMPTY, WHITE
from ponnuki.coordinates import repr_with_vertices
from ponnuki.outcome import Outcome, Points

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ponnuki._support.types import Move, Stones

_OPEN_BORDER = 4  # a group is not enclosed if this many of its stones touch a gap in the border
_OVERRULED = 0.1  # the ownership of a point that the count gives to one side, and the playouts to the other
_OWNED = 0.5  # the ownership from which a point of an unfinished game is shown as one side's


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

    def __repr__(self) -> str:
        return repr_with_vertices(self, self.ownership.shape, ("dead", "seki", "doubtful"))


def outcome_of(game: core.BoardCore, dead: Iterable[Move] | None, seki: Iterable[Move]) -> Outcome:
    """Return `Board.outcome` for a private copy of a game."""
    if dead is None:
        if _needs_judgement(game):
            return Estimator(game, seeds.key_for(0)).outcome(count.named_chains(game, seki, "seki"))
        dead = np.flatnonzero(pass_alive(game) * game.stones < 0).tolist() if game._rules.cleanup else ()
    dead_stones, seki_stones = count.dead_and_seki(game, dead, seki)
    black, white, owners = count.exact_count(game, dead_stones, seki_stones)
    return Outcome(
        score=count.score_of(black, white),
        black=black,
        white=white,
        dead=dead_stones,
        seki=seki_stones,
        doubtful=[],
        is_finished=True,
        ownership=owners,
    )


def _needs_judgement(game: core.BoardCore) -> bool:
    if game._rules.scoring == "area":
        return game._rules.friendly_pass
    return count.cleanup_moves(game) is None or not game.is_over


def first_to_pass(game: core.BoardCore) -> int:
    """Return the player who was to move before any passes with which a game ends."""
    before = game.copy()
    while before.last_move == before.pass_action:
        before.undo()
    return before.player


class Estimator:
    """One judgement of a private copy of a game, whose parts are worked out as they are asked for."""

    def __init__(self, game: core.BoardCore, key: int) -> None:
        self._game, self._position = game, count.position_of(game.stones)
        self._position.player = first_to_pass(game)
        self._by_territory, self._tax = game._rules.scoring == "territory", game._rules.tax
        self.judgement = Judgement(self._position, key, pass_alive(game))

    @functools.cached_property
    def _played_out(self) -> tuple[core.BoardCore, list[int]]:
        """The position with its neutral points filled, and the dead stones that are still on it."""
        board, dead = self._position.copy(), self.judgement.dead
        return board, finish(board, dead) if self.judgement.is_finished else dead

    def _final_count(self, dead: list[int], seki: list[int]) -> tuple[Points, Points, Stones]:
        board = self._position
        # Only to the plain count by area does an unfilled neutral point make no difference.
        if self._by_territory or self._tax != "none":
            board, left = self._played_out
            dead = sorted(set(dead).intersection(left))
        owners, *taxes = count.owners_of(board, dead, seki, self._by_territory, self._tax)
        return *count.points_of(self._game, board, dead, owners, taxes), owners

    def final_score(self) -> float:
        if count.cleanup_moves(self._game) is not None:
            return count.score_of(*count.exact_count(self._game, self.judgement.dead, [])[:2])
        return count.score_of(*self._final_count(self.judgement.dead, [])[:2])

    def _expected_count(self, dead: list[int]) -> tuple[Points, Points, Stones]:
        """Give each side its mean area in the playouts, to the nearest point."""
        ownership = self.judgement.ownership
        owners = np.where(np.abs(ownership) >= _OWNED, np.sign(ownership), EMPTY).astype(np.int8)
        black_area = round(float(np.maximum(ownership, 0).sum()))
        areas = {BLACK: black_area, WHITE: black_area - round(float(ownership.sum()))}
        surpluses = [int(np.count_nonzero(owners == player)) - area for player, area in areas.items()]
        return *count.points_of(self._game, self._position, dead, owners, surpluses), owners

    def _mean_score(self) -> float:
        game, lead = self._game, float(self.judgement.ownership.sum())
        if self._by_territory:
            # Territory is area less the stones that stand now, if both sides play as many more.
            lead += game.captures(BLACK) - game.captures(WHITE) - int(game.stones.sum())
        return lead - game._compensation

    @functools.cached_property
    def _seki_and_doubtful(self) -> tuple[list[int], list[int]]:
        """The stones in seki, and the doubtful stones.

        A group with no territory is in seki, unless its players only left a border open.
        """
        if not self.judgement.is_finished:
            return [], self.judgement.doubtful
        board, dead = self._played_out
        by_area, counted = (count.owners_of(board, dead, [], way)[0] for way in (False, True))
        living = board.stones
        living.put(dead, EMPTY)
        is_territory = ((counted != EMPTY) & (living == EMPTY)).ravel()
        is_living = ((living != EMPTY) & (living == self._position.stones)).ravel()
        seki: list[int] = []
        doubtful = self.judgement.doubtful.copy()
        for area in count.areas_with(by_area, np.flatnonzero(is_living).tolist()):
            if not is_territory[area].any():
                stones = [point for point in area if is_living[point]]
                is_open = self.judgement.beside_gaps.take(stones).sum() >= _OPEN_BORDER
                (doubtful if is_open else seki).extend(stones)
        return sorted(seki), sorted(set(doubtful))

    def outcome(self, named_seki: list[int]) -> Outcome:
        """Return the outcome. Stones that the caller has named as in seki are not dead."""
        dead, is_finished = sorted(set(self.judgement.dead) - set(named_seki)), self.judgement.is_finished
        black, white, owners = (
            self._final_count(dead, named_seki) if is_finished else self._expected_count(dead)
        )
        seki, doubtful = self._seki_and_doubtful
        return Outcome(
            score=count.score_of(black, white),
            black=black,
            white=white,
            dead=dead,
            seki=sorted({*seki, *named_seki}),
            doubtful=doubtful,
            is_finished=is_finished,
            ownership=owners,
        )

    def estimate(self) -> Estimate:
        judgement, ownership = self.judgement, self.judgement.ownership
        certainty = np.abs(ownership)
        if judgement.is_finished:
            owners = count.owners_of(self._position, judgement.dead, [], by_territory=False)[0]
            is_overruled = (owners != EMPTY) & (owners * ownership <= 0)
            ownership = np.where(is_overruled, owners * _OVERRULED, ownership)
            # No one is in doubt about a neutral point, though playouts give it to either side.
            certainty = np.where(owners == EMPTY, 1, np.abs(ownership))
        seki, doubtful = self._seki_and_doubtful
        return Estimate(
            dead=judgement.dead,
            seki=seki,
            doubtful=doubtful,
            ownership=ownership,
            score=self.final_score() if judgement.is_finished else self._mean_score(),
            confidence=float(certainty.mean()),
            is_finished=judgement.is_finished,
        )
