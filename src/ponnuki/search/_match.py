"""Matches between two evaluators, played in batches, and the statistics of any match."""

import dataclasses
import functools
import math
import statistics
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, SupportsIndex

import numpy as np

from ponnuki._analysis.candidates import wilson_interval
from ponnuki._support import checks, seeds
from ponnuki._support.types import Seed
from ponnuki.board import Board, ended_now
from ponnuki.planes import same_shaped
from ponnuki.search._games import move_limit
from ponnuki.search._leaves import Leaves
from ponnuki.search._overlap import Helper, Job, copied
from ponnuki.search._search import Evaluate, Search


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
        return wilson_interval(self.score, len(self.boards) - self.repeats)

    @property
    def elo(self) -> float:
        """A's lead in Elo points. It is infinite if one side won every game."""
        return _elo_for(self.score)

    @property
    def elo_interval(self) -> tuple[float, float]:
        """The `interval`, in Elo points."""
        low, high = self.interval
        return _elo_for(low), _elo_for(high)

    def __repr__(self) -> str:
        low, high = self.interval
        games = f"{len(self.boards)} games" + f", {self.repeats} repeated" * (self.repeats > 0)
        return f"<MatchResult: {self.score:.1%} ({low:.1%} to {high:.1%}), {self.elo:+.0f} Elo, {games}>"


def _elo_for(score: float) -> float:
    if score in (0, 1):
        return math.inf if score else -math.inf
    return 400 * math.log10(score / (1 - score))


def match(
    evaluate_a: Evaluate,
    evaluate_b: Evaluate,
    boards: Iterable[Board] | Board,
    simulations: SupportsIndex,
    *,
    batch_size: SupportsIndex | None = None,
    options_a: Mapping[str, Any] | None = None,
    options_b: Mapping[str, Any] | None = None,
    resign: float | None = None,
    pad: bool = False,
    seed: Seed = None,
    **options: Any,
) -> MatchResult:
    """Play two games from each of `boards`, one with each colour, and return A's score.

    `options` are those of `Search`, for both sides. `options_a` and `options_b` are for one side. Only
    Gumbel's own noise varies the moves, so give varied openings, or the games may repeat. A player whose
    value is below `resign` resigns.

    The games in which A moves first take turns with those in which B does, so one half's next batch is
    prepared while the other's is evaluated. A batch has up to `batch_size` leaves, or one for each board.
    """
    openings = same_shaped([boards] if isinstance(boards, Board) else boards)
    count, rng = checks.integer("simulations", simulations), np.random.default_rng(seeds.key_for(seed))
    a, b = (evaluate_a, options | dict(options_a or {})), (evaluate_b, options | dict(options_b or {}))
    threshold = -math.inf if resign is None else checks.number("resign", resign, -1, 0)
    halves = [
        _Half([(evaluate, Search(openings, seed=rng, **chosen)) for evaluate, chosen in sides], openings)
        for sides in ((a, b), (b, a))
    ]
    helper, select = Helper(), {"batch_size": batch_size, "pad": pad}
    turns = {half: half.play(count, threshold, select) for half in halves}
    jobs = {half: Job(functools.partial(next, turns[half], None)) for half in halves}
    while jobs:
        half = next(iter(jobs))
        jobs.pop(half).finish()
        if half.request is not None:
            evaluate, leaves = half.request
            half.answer = copied(evaluate(leaves))
            jobs[half] = Job(functools.partial(next, turns[half], None))
            helper.jobs.put(jobs[half])
    finished, points = [], []
    for half, sign in zip(halves, (1, -1), strict=True):
        for opening, (board, winner) in zip(openings, half.results, strict=True):
            finished.append(board)
            points.append((1 + (sign * opening.player * winner)) / 2)
    return MatchResult(finished, points)


class _Half:
    """The games of a match in which one side moves first. Each player has a search with a row for each."""

    def __init__(self, players: list[tuple[Evaluate, Search]], openings: list[Board]) -> None:
        self._players, self._openings = players, openings
        self.request: tuple[Evaluate, Leaves] | None = None
        self.answer: list[Any] = []
        self.results: list[tuple[Board, int]] = []  # each final board, with its winner

    def play(self, simulations: int, resign: float, select: dict[str, Any]) -> Iterator[None]:
        """Play the games to their end, and pause whenever a `request` needs its `answer`."""
        players, openings, resigned = self._players, self._openings, dict[int, tuple[Board, int]]()
        is_over = np.array([board.is_over for board in openings])
        idle = Board(openings[0].shape, max_moves=0)  # a finished game, for a row that has nothing more to do
        for _ in range(max(move_limit(board) - board.move_count for board in openings)):
            (evaluate, search), (_, other) = players
            search.plan(simulations)
            while leaves := search.select(**select):
                self.request = evaluate, leaves
                yield
                search.update(leaves, *self.answer)
            result = search.result()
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
        self.results = [
            resigned.get(row) or (board, board.outcome().winner) for row, board in enumerate(boards)
        ]
        self.request = None
