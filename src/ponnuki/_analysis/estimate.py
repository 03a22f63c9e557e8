"""The outcome of a game, and the estimate of a position: the dead stones and the count, put together."""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ponnuki._analysis.finishing import finishing_moves
from ponnuki._analysis.judgement import Judgement
from ponnuki._analysis.position import Orientation, Position, board_of, pass_alive
from ponnuki._backend import core
from ponnuki._common import count
from ponnuki._common.bitboards import actions_in, by_color, from_actions, from_mask
from ponnuki._support import seeds
from ponnuki._support.constants import BLACK, EMPTY, WHITE
from ponnuki._support.types import Array, Move, Stones
from ponnuki.coordinates import repr_with_vertices
from ponnuki.outcome import Outcome, Points, result_text

_OUTCOME_KEY = seeds.key_for(0)  # so `estimate`, with its default seed, agrees with `outcome`
_OVERRULED = 0.1  # the ownership of a point that the count gives to one side, and the playouts to the other
_OWNED = 0.5  # the ownership from which a point of an unfinished game is shown as one side's


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class Estimate:
    """What `Board.estimate` makes of a position. Stones are sorted actions, in whole chains.

    `dead` are the dead stones, `seki` those that live without territory, and `doubtful` those, alive or dead,
    whose fate was close. `ownership` runs from -1 (White) to 1 (Black). `is_finished` says that the borders
    are closed: `score` is then `final_score`, and otherwise the mean of the playouts. `confidence` runs from
    0, when nothing is settled, to 1. `stones` is the position that was judged.
    """

    dead: list[int]
    seki: list[int]
    doubtful: list[int]
    ownership: NDArray[np.float64] = dataclasses.field(repr=False)
    score: float
    confidence: float
    is_finished: bool
    stones: Stones = dataclasses.field(repr=False)

    def __repr__(self) -> str:
        return repr_with_vertices(self, self.ownership.shape, ("dead", "seki", "doubtful"))

    def to_svg(self, **options: Any) -> str:
        """Return a picture of the ownership and the dead stones, with the score. Doubtful stones have a "?".

        The options are those of `Outcome.to_svg`.
        """
        from ponnuki._diagrams import svg

        caption = f"An estimate: {result_text(round(self.score, 1))}, confidence {self.confidence:.0%}"
        return svg.render_count(self, {"caption": caption}, options)

    def _repr_svg_(self) -> str:
        return str(self.to_svg())


def outcome_of(game: core.BoardCore, dead: Iterable[Move] | None, seki: Iterable[Move]) -> Outcome:
    """Return `Board.outcome` for a private copy of a game."""
    if dead is None:
        if _needs_judgement(game):
            return Estimator(game, _OUTCOME_KEY).outcome(count.named_chains(game, seki, "seki"))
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
        stones=game.stones,
    )


def score_of_ending(game: core.BoardCore) -> float:
    """Return the score of a finished game's outcome, with no time spent on its sekis and doubtful stones."""
    if _needs_judgement(game):
        return Estimator(game, _OUTCOME_KEY).final_score()
    return outcome_of(game, None, ()).score


def _needs_judgement(game: core.BoardCore) -> bool:
    if game._rules.scoring == "area":
        return game._rules.friendly_pass
    return count.cleanup_moves(game) is None or not game.is_over


def _player_before_passes(game: core.BoardCore) -> int:
    return -game.player if game.consecutive_passes == 1 else game.player


class Estimator:
    """One judgement of a private copy of a game, whose parts are worked out as they are asked for."""

    def __init__(self, game: core.BoardCore, key: int) -> None:
        self._game, self._stones, self._safe = game, game.stones, np.empty(game.shape, np.int8)
        self._judgement, self.is_finished = None, True
        if not game._pass_alive(self._safe):
            self._judgement = Judgement(self._position, key, [BLACK, WHITE] if game.is_over else [BLACK])
            self.is_finished = self._judgement.is_finished
        is_cleaned_up = game._rules.cleanup and not _needs_judgement(game)
        if self._judgement is None or (game.is_over and (is_cleaned_up or not self.is_finished)):
            self.dead = np.flatnonzero(self._safe * self._stones < 0).tolist()
        else:
            # On a symmetrical board, stones are dead only if their mirror images are too.
            self.dead = sorted(set.intersection(*self._images_of(self._judgement.dead)))

    @functools.cached_property
    def _orientation(self) -> Orientation:
        """Once the game is over, it is no one's turn."""
        return Orientation(self._stones, None if self._game.is_over else _player_before_passes(self._game))

    @functools.cached_property
    def _position(self) -> Position:
        turned = self._orientation.turned
        return Position(board_of(turned(self._stones)), by_color(turned(self._safe)))

    def _images_of(self, points: int) -> list[set[int]]:
        return self._orientation.mirror_images(actions_in(points))

    @functools.cached_property
    def _final_board(self) -> tuple[core.BoardCore, list[int]]:
        """The board that is counted, and the dead stones that are still on it."""
        game, orientation = self._game, self._orientation
        # Only to the plain count by area does an unfilled neutral point make no difference.
        is_plain_area = (game._rules.scoring, game._rules.effective_tax) == ("area", "none")
        if game.is_over or is_plain_area or not self.is_finished or count.cleanup_moves(game) is not None:
            return game, self.dead
        is_dead = np.zeros(game.shape, np.int8)
        is_dead.put(self.dead, 1)
        board, left = board_of(self._stones), set(self.dead)
        for player, point in finishing_moves(self._position, from_mask(orientation.turned(is_dead) != 0)):
            board.play(orientation.actions([point])[0], orientation.sign * player)
            left.difference_update(board.last_captured)
        return board, sorted(left)

    def _final_count(self, seki: list[int]) -> tuple[Points, Points, Stones]:
        (board, dead), rules = self._final_board, self._game._rules
        dead = sorted(set(dead).difference(seki))
        if board is self._game:
            return count.exact_count(board, dead, seki)
        owners, *taxes = count.owners_of(board, dead, seki, rules.scoring == "territory", rules.effective_tax)
        return *count.points_of(self._game, board, dead, owners, taxes), owners

    def final_score(self) -> float:
        return count.score_of(*self._final_count([])[:2])

    @functools.cached_property
    def _ownership(self) -> Array:
        if self._judgement is None:
            return self._safe.astype(float)
        return self._orientation.turned_back(self._judgement.ownership())

    def _expected_count(self, dead: list[int]) -> tuple[Points, Points, Stones]:
        """Give each side its mean area in the playouts, to the nearest point."""
        ownership = self._ownership
        owners = np.where(np.abs(ownership) >= _OWNED, np.sign(ownership), EMPTY).astype(np.int8)
        # `fsum` is exact, so the order of the points cannot tip the rounding.
        mover, lead = self._orientation.sign, round(math.fsum(ownership.flat))
        movers_area = round(math.fsum(np.maximum(mover * ownership, 0).flat))
        areas = {mover: movers_area, -mover: movers_area - (mover * lead)}
        # Stones that are not yet dead all count, so both areas grow until neither is smaller than its stones.
        living = np.delete(self._stones, dead)
        growth = max(0, *(int(np.count_nonzero(living == player)) - area for player, area in areas.items()))
        owned = {player: int(np.count_nonzero(owners == player)) for player in areas}
        excess = [owned[player] - areas[player] - growth for player in (BLACK, WHITE)]
        return *count.points_of(self._game, self._game, dead, owners, excess), owners

    def _mean_score(self) -> float:
        game, lead = self._game, math.fsum(self._ownership.flat)
        if game._rules.scoring == "territory":
            # Territory is area less the stones that stand now, if both sides play as many more.
            lead += game.captures(BLACK) - game.captures(WHITE) - int(self._stones.sum())
        return lead - game._compensation

    @functools.cached_property
    def _seki_and_doubtful(self) -> tuple[list[int], list[int]]:
        """The stones in seki, and the doubtful stones.

        A group with no territory is in seki, unless its players only left a border open.
        """
        if self._judgement is None:
            return [], []
        judgement = self._judgement
        spared = set.union(*self._images_of(judgement.dead)).difference(self.dead)
        doubtful = spared.union(*self._images_of(judgement.doubtful()))
        if not self.is_finished:
            return [], sorted(doubtful)
        living = from_mask(self._stones != EMPTY) & ~from_actions(self.dead)
        seki = set(actions_in(count.stones_in_seki(*self._final_board) & living))
        if seki:
            exposed = seki & set.union(*self._images_of(judgement.behind_open_borders()))
            seki, doubtful = seki - exposed, doubtful | exposed
        return sorted(seki), sorted(doubtful)

    def outcome(self, named_seki: list[int]) -> Outcome:
        """Return the outcome. Stones that the caller has named as in seki are not dead."""
        dead = sorted(set(self.dead).difference(named_seki))
        is_counted = self.is_finished or self._game.is_over
        black, white, owners = self._final_count(named_seki) if is_counted else self._expected_count(dead)
        seki, doubtful = self._seki_and_doubtful
        return Outcome(
            score=count.score_of(black, white),
            black=black,
            white=white,
            dead=dead,
            seki=sorted({*seki, *named_seki}),
            doubtful=doubtful,
            is_finished=self.is_finished,
            is_estimate=not is_counted,
            ownership=owners,
            stones=self._stones,
        )

    def estimate(self) -> Estimate:
        ownership = self._ownership
        certainty = np.abs(ownership)
        if self.is_finished:
            owners = count.owners_of(self._game, self.dead, [], sekis_by_shape=False)[0]
            is_overruled = (owners != EMPTY) & (owners * ownership <= 0)
            ownership = np.where(is_overruled, owners * _OVERRULED, ownership)
            # No one is in doubt about a neutral point, though playouts give it to either side.
            certainty = np.where(owners == EMPTY, 1, np.abs(ownership))
        seki, doubtful = self._seki_and_doubtful
        return Estimate(
            dead=self.dead,
            seki=seki,
            doubtful=doubtful,
            ownership=ownership,
            score=self.final_score() if self.is_finished else self._mean_score(),
            stones=self._stones,
            confidence=float(certainty.mean()),
            is_finished=self.is_finished,
        )
