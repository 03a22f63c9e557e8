"""The half of `Board` that judges a position: the count, life and death, ladders and playouts."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, SupportsIndex

import numpy as np

from ponnuki._analysis import count
from ponnuki._analysis.estimate import Estimate, Estimator, outcome_of
from ponnuki._analysis.ladder import ladder
from ponnuki._analysis.position import Position
from ponnuki._analysis.solution import Solution, solve
from ponnuki._backend import core
from ponnuki._common import encodings
from ponnuki._common.bitboards import by_color, from_actions
from ponnuki._common.chains import stone_at
from ponnuki._support import checks, seeds
from ponnuki._support.constants import NO_CAP
from ponnuki.coordinates import to_points, to_rectangle

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ponnuki._support.types import Array, Mask, Move, Seed, Stones
    from ponnuki.outcome import Outcome

_MAX_PLAYOUTS = 2**31 - 1


class Playouts:
    """The results of `Board.playouts`."""

    __slots__ = {
        "moves": "The length of each playout, passes included: int32[count].",
        "ownership": "The mean owner of each point, from -1 (White) to 1 (Black): float64[rows, cols].",
        "scores": "Each playout's area score, komi included: float64[count].",
    }

    def __init__(self, scores: Array, moves: Array, ownership: Array) -> None:
        self.scores: NDArray[np.float64] = scores
        self.moves: NDArray[np.int32] = moves
        self.ownership: NDArray[np.float64] = ownership

    def __repr__(self) -> str:
        return f"<Playouts: {len(self.scores)}, Black wins {np.mean(self.scores > 0):.1%}>"


class JudgedBoard(core.BoardCore):
    """The base of `Board`. Each method works on a copy, so it is atomic."""

    __slots__ = ()

    def _score_with(self, dead: Iterable[Move], seki: Iterable[Move]) -> float:
        """The core's `score` calls this for all but the plain count by area."""
        board = self.copy()
        black, white, _ = count.exact_count(board, *count.dead_and_seki(board, dead, seki))
        return count.score_of(black, white)

    def ownership(self, dead: Iterable[Move] = (), seki: Iterable[Move] = ()) -> Stones:
        """Return BLACK, WHITE or 0 for each point: the living stones and what they surround."""
        board = self.copy()
        return count.exact_count(board, *count.dead_and_seki(board, dead, seki))[2]

    def outcome(self, dead: Iterable[Move] | None = None, seki: Iterable[Move] = ()) -> Outcome:
        """Return who wins and by how much, if the game ends here.

        The rules say whether dead stones come off, and if so they are judged. A game that is over is then
        counted as it stands. One that stops short of its passes is first finished on a copy, and one with
        open borders gets an estimate. Give `dead` to name the dead yourself, and any board is counted as it
        stands. A stone in `dead` or `seki` names its chain.
        """
        return outcome_of(self.copy(), dead, seki)

    def result(self, dead: Iterable[Move] | None = None, seki: Iterable[Move] = ()) -> str:
        """Return the `outcome` as SGF spells a result: "B+3.5", "W+0.5", or "0" for a draw."""
        return str(self.outcome(dead, seki))

    @property
    def winner(self) -> int | None:
        """The winner of the `outcome`: BLACK, WHITE, or 0 for a draw. It is None until the game is over."""
        board = self.copy()
        return board.outcome().winner if board.is_over else None

    def dead_stones(self, seed: Seed = 0) -> list[int]:
        """Return the sorted actions of the stones that the players would take off: `estimate(seed).dead`.

        Small enclosed groups are read out, and playouts judge the rest. Pass-alive stones are never dead.
        """
        return self._estimator(seed).dead

    def final_score(self, seed: Seed = 0) -> float:
        """Return the count with the `dead_stones` taken off, whatever the rules say about those.

        Once the borders are closed, this is `estimate(seed).score`.
        """
        return self._estimator(seed).final_score()

    def estimate(self, seed: Seed = 0) -> Estimate:
        """Return the dead stones, the sekis, the ownership and the score, and how sure they are.

        It works in mid-game too.
        """
        return self._estimator(seed).estimate()

    def _estimator(self, seed: Seed) -> Estimator:
        return Estimator(self.copy(), seeds.key_for(seed))

    def pass_alive(self) -> Stones:
        """Return, as `int8[rows, cols]`, what each colour keeps even if it always passes.

        That is its uncapturable chains (Benson's algorithm) and the small regions that they enclose, dead
        stones included. 0 does not mean dead: most living groups are not pass-alive.
        """
        return count.pass_alive(self)

    def ladders(self) -> Mask:
        """Return which stones are in a chain of one or two liberties that a ladder catches.

        Each chain is read alone, whoever is to move. Nets and superko play no part.
        """
        return self._ladders(encodings.LADDER_BUDGET)

    def ladder(self, stone: Move) -> list[int] | None:
        """Return the actions by which a ladder captures the chain at `stone`, or None if it does not.

        The player to move starts, and the owner resists for as long as possible.
        """
        board = self._uncapped_copy()
        return ladder(board, stone_at(board, stone))

    def solve(
        self,
        stone: Move | None = None,
        *,
        within: tuple[Move, Move] | None = None,
        region: Iterable[Move] | None = None,
        max_nodes: SupportsIndex = 3_000_000,
    ) -> Solution:
        """Read out the life or death of a group, with `player` to move.

        It is the group that the position is a problem about or, if `stone` is given, just the chain there.
        Play stays in the rectangle `within`, given by two opposite corners, and on the points of `region`.
        The status is "unknown" if it depends on the open board, or if `max_nodes` positions do not settle
        it. The GIL is released.
        """
        board, budget = self._uncapped_copy(), checks.integer("max_nodes", max_nodes, 1)
        board.resume()
        position = Position(board, by_color(count.pass_alive(board)))
        limit = position.grid.all
        if within is not None:
            rows, cols = to_rectangle(within, self.shape, "within")
            limit &= from_actions(row * self.shape[1] + col for row in rows for col in cols)
        if region is not None:
            points = from_actions(to_points(region, self.shape, "region"))
            limit &= points | (position.grid.beside(points) & ~position.empty)
        if stone is None:
            return solve(position, None, limit, budget)
        point = stone_at(board, stone)
        if region is not None:
            limit |= position.liberties(position.chains(1 << point)[0])
        return solve(position, point, limit, budget)

    def _uncapped_copy(self) -> core.BoardCore:
        """Return the same game with no `max_moves`, so that reading does not run into the end of the game."""
        board = self.copy()
        board._cap = NO_CAP
        return board

    def _ladders(self, budget: int) -> Mask:
        caught = np.zeros(self.shape, bool)
        core.find_ladders(self, budget, caught)
        return caught

    def playouts(
        self, count: SupportsIndex, seed: Seed = None, policy: Literal["uniform", "tactical"] = "uniform"
    ) -> Playouts:
        """Play `count` random games to the end from here, without filling own eyes, and leave the board be.

        With `policy="tactical"` they answer ataris and respect seki, and take a few times as long.
        They use simple ko, no suicide and area scoring, whatever the rules. The GIL is released.
        """
        games = checks.integer("count", count, 1, _MAX_PLAYOUTS)
        is_tactical = checks.choice("policy", policy, ("uniform", "tactical")) == "tactical"
        board = self.copy()
        scores, moves, owned = np.empty(games), np.empty(games, np.int32), np.zeros(self.shape, np.int64)
        core.run_playouts(board, seeds.key_for(seed), is_tactical, scores, moves, owned)
        scores -= board._compensation
        return Playouts(scores, moves, owned / games)
