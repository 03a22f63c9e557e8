"""Matches between two evaluators, played in batches, and the statistics of any match."""

from __future__ import annotations

import dataclasses
import math
import statistics
from collections.abc import Iterable, Mapping
from typing import Any, SupportsIndex

import numpy as np

from ponnuki._support import checks, seeds
from ponnuki._support.types import Seed
from ponnuki.board import Board, ended_now
from ponnuki.planes import same_shaped
from ponnuki.search._search import Evaluate, Search
from ponnuki.search._self_play import move_limit


@dataclasses.dataclass(frozen=True)
class MatchResult:
    """The games of a match between A and B. `points` has A's 1, 0.5 or 0 for each of `boards`."""

    boards: list[Board] = dataclasses.field(repr=False)
    points: list[float] = dataclasses.field(repr=False)

    @property
    def score(self) -> float:
        """A's share of the points, from 0 to 1."""
        return statistics.fmean(self.points)

    @property
    def repeats(self) -> int:
        """The number of games that repeat an earlier one, move for move and with the same result for A."""
        games = zip(self.boards, self.points, strict=True)
        distinct = {(board.events.tobytes(), board.rules, board.komi, points) for board, points in games}
        return len(self.boards) - len(distinct)

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the score. A repeated game does not narrow it."""
        weight = statistics.NormalDist().inv_cdf(0.975) ** 2 / (len(self.boards) - self.repeats)
        center = (self.score + (weight / 2)) / (1 + weight)
        margin = math.sqrt((weight * self.score * (1 - self.score)) + (weight / 2) ** 2) / (1 + weight)
        return max(center - margin, 0), min(center + margin, 1)

    @property
    def elo(self) -> float:
        """A's lead in Elo points. It is infinite if one side won every game."""
        if self.score in (0, 1):
            return math.inf if self.score else -math.inf
        return 400 * math.log10(self.score / (1 - self.score))

    def __repr__(self) -> str:
        low, high = self.interval
        games = f"{len(self.boards)} games" + f", {self.repeats} repeated" * (self.repeats > 0)
        return f"<MatchResult: {self.score:.1%} ({low:.1%} to {high:.1%}), {self.elo:+.0f} Elo, {games}>"


def match(
    evaluate_a: Evaluate,
    evaluate_b: Evaluate,
    boards: Iterable[Board] | Board,
    simulations: SupportsIndex,
    *,
    options_a: Mapping[str, Any] | None = None,
    options_b: Mapping[str, Any] | None = None,
    resign: float | None = None,
    pad: bool = False,
    seed: Seed = None,
    **options: Any,
) -> MatchResult:
    """Play two games from each of `boards`, one with each colour, and return A's score.

    `options` are those of `Search`, for both sides. `options_a` and `options_b` are for one side. Each move
    is the search's best, so give varied openings, or the games will repeat. A player whose value is below
    `resign` resigns.
    """
    openings = same_shaped([boards] if isinstance(boards, Board) else boards)
    count, rng = checks.integer("simulations", simulations), np.random.default_rng(seeds.key_for(seed))
    a, b = (evaluate_a, options | dict(options_a or {})), (evaluate_b, options | dict(options_b or {}))
    threshold = -math.inf if resign is None else checks.number("resign", resign, -1, 0)
    finished, points = [], []
    for sides, sign in (((a, b), 1), ((b, a), -1)):
        players = [(evaluate, Search(openings, seed=rng, **chosen)) for evaluate, chosen in sides]
        games = _play(players, openings, count, threshold, pad)
        for opening, (board, winner) in zip(openings, games, strict=True):
            finished.append(board)
            points.append((1 + (sign * opening.player * winner)) / 2)
    return MatchResult(finished, points)


def _play(
    players: list[tuple[Evaluate, Search]], openings: list[Board], simulations: int, resign: float, pad: bool
) -> list[tuple[Board, int]]:
    """Let the two players take turns in every row, and return each final board with its winner."""
    resigned: dict[int, tuple[Board, int]] = {}
    is_over = np.array([board.is_over for board in openings])
    idle = Board(openings[0].shape, max_moves=0)  # a finished game, for a row that has nothing more to do
    for _ in range(max(move_limit(board) - board.move_count for board in openings)):
        (evaluate, search), (_, other) = players
        result = search.run(evaluate, simulations, pad=pad)
        for row in np.flatnonzero((result.value < resign) & ~is_over).tolist():
            board = search.board(row)
            resigned[row] = board, -board.player
            search.set_board(row, idle)
            other.set_board(row, idle)
        other.advance(result.action)
        if (is_over := search.advance(result.action)).all():
            break
        players.reverse()
    boards = [ended_now(players[0][1].board(row)) for row in range(len(openings))]
    return [resigned.get(row) or (board, board.outcome().winner) for row, board in enumerate(boards)]
