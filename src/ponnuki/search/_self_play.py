"""Endless self-play, with each game moving at its own pace so that the evaluator's batches stay full.

Ctrl-C can land between any two steps of the caller's thread. So each step either happens whole, in the
backend or in one assignment, or can safely be done again.
"""

from __future__ import annotations

import dataclasses
import functools
import itertools
import math
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any, Self, SupportsIndex, TypeVar

import numpy as np

from ponnuki._common.search import RunningGame
from ponnuki._support import checks, pickles, seeds
from ponnuki._support.constants import BLACK, WHITE
from ponnuki._support.types import Array, Seed
from ponnuki.board import Board
from ponnuki.planes import same_shaped
from ponnuki.search import _arguments as arguments
from ponnuki.search._games import PlayedGame, new_game, played, restored, saved
from ponnuki.search._leaves import Leaves
from ponnuki.search._overlap import Helper, Job, copied
from ponnuki.search._search import Evaluate, Search, self_play_core

_Result = TypeVar("_Result")
_STATE_FORMAT = 1
# These defaults are those of the KataGo paper.
_TOTAL_ALPHA, _NOISE_WEIGHT = 10.83, 0.25
_FIRST_TEMPERATURE, _LAST_TEMPERATURE = 0.8, 0.2


def self_play(
    evaluate: Evaluate,
    new_board: Callable[[], Board],
    *,
    games: SupportsIndex = 256,
    batch_size: SupportsIndex | None = None,
    simulations: SupportsIndex,
    fast_simulations: SupportsIndex | None = None,
    full_share: float = 1.0,
    temperature: float | Callable[[int], float] | None = None,
    resign: float | None = None,
    no_resign_share: float = 0.1,
    fill_before_pass: float | None = None,
    pad: bool = False,
    out: Sequence[Array] | None = None,
    state: dict[str, Any] | None = None,
    seed: Seed = None,
    **options: Any,
) -> SelfPlay:
    """Start an endless run of self-play, with `games` games at once. `new_board()` starts each of them.

    `evaluate` gets up to `batch_size` leaves, or by default one from each game. If that is at most half of
    `games`, the next batch is prepared while it works.

    A share `full_share` of the moves gets `simulations`, with noise, and has a policy target. The rest get
    `fast_simulations`. `temperature` is a number, or a function of the number of moves so far. A player
    whose value is below `resign` resigns, except in a share `no_resign_share` of the games.

    No one passes until the share `fill_before_pass` of the board has stones, unless there is no other move.
    By default that is a third under rules that take dead stones off, and otherwise 0.

    With a `state` from `SelfPlay.state`, it goes on with those games. `pad` and `out` are as for
    `Search.select`, and `options` are those of `Search`.
    """
    for name, function in (("evaluate", evaluate), ("new_board", new_board)):
        if not callable(function):
            raise TypeError(f"{name} must be a function, not {checks.show(function)}")
    if checks.number("full_share", full_share, 0, 1) < 1 and fast_simulations is None:
        raise ValueError("a full_share below 1 needs fast_simulations")
    if fill_before_pass is not None:
        checks.number("fill_before_pass", fill_before_pass, 0, 1)
    count, uses_gumbel = checks.integer("games", games, 1), options.get("root") == "gumbel"
    size = count if batch_size is None else checks.integer("batch_size", batch_size, 1)
    fast_count = 1 if fast_simulations is None else checks.integer("fast_simulations", fast_simulations)
    plan: dict[str, Any] = {
        "simulations": checks.integer("simulations", simulations, 1),
        "fast_simulations": fast_count,
        "full_share": full_share,
        "resign": -math.inf if resign is None else checks.number("resign", resign, -1, 0),
        "shares_alpha": "noise" not in options,
    }
    if not uses_gumbel:
        options.setdefault("noise", (_TOTAL_ALPHA, _NOISE_WEIGHT))
    totals, earlier_games = (SelfPlayStats(), []) if state is None else _read_state(state)
    # A run that is resumed with its first seed must not play its first games again.
    rng = np.random.default_rng([seeds.key_for(seed), totals.evaluations])
    share_played_out = checks.number("no_resign_share", no_resign_share, 0, 1)

    def start() -> RunningGame:
        return new_game(new_board(), rng.random() >= share_played_out, fill_before_pass)

    unfinished = [game for game in earlier_games if not game.has_ended]
    first_games = unfinished[:count] + [start() for _ in range(count - len(unfinished))]
    plan["temperature"] = _schedule(temperature, first_games[0].board.pass_action, uses_gumbel)
    if state is not None and (shape := start().board.shape) != earlier_games[0].board.shape:
        raise ValueError(
            f"new_board must keep to the state's shape {earlier_games[0].board.shape}, not {shape}"
        )
    same_shaped(game.board for game in first_games + unfinished)
    halves = [range(count // 2), range(count // 2, count)] if 2 * size <= count else [range(count)]
    groups = []
    for rows, arrays in zip(halves, _shared_out(out, size, len(halves)), strict=True):
        search = Search([first_games[row].board for row in rows], seed=rng, **options)
        select = functools.partial(search.select, None if size == len(rows) else size, pad=pad, out=arrays)
        own_games = {row: first_games[row] for row in rows}
        groups.append(_Group(search, select, plan, seeds.key_for(rng), own_games))
    ended = [game for game in earlier_games if game.has_ended]
    return SelfPlay(evaluate, start, groups, unfinished[count:], ended, totals)


def _schedule(temperature: Any, area: int, uses_gumbel: bool) -> Callable[[int], float]:
    """Return the temperature as a function of the number of moves."""
    if callable(temperature):
        return lambda moves: arguments.weight("temperature", temperature(moves))
    if temperature is None and not uses_gumbel:
        excess, half_life = _FIRST_TEMPERATURE - _LAST_TEMPERATURE, math.sqrt(area)
        return functools.cache(lambda moves: _LAST_TEMPERATURE + (excess * math.exp2(-moves / half_life)))
    # Gumbel's action is already a random draw.
    constant = arguments.weight("temperature", 0 if temperature is None else temperature)
    return lambda moves: constant


def _shared_out(out: Any, size: int, groups: int) -> list[Any]:
    """Return the arrays for each group's leaves. One batch is written while the other is being evaluated."""
    if groups == 1 or not isinstance(out, tuple | list):
        return [out] * groups
    if any(np.ndim(array) and len(array) < 2 * size for array in out):
        raise ValueError(f"out must have room for two batches, which is {2 * size} rows")
    return [[array[:size] for array in out], [array[size:] for array in out]]


def _read_state(state: Any) -> tuple[SelfPlayStats, list[RunningGame]]:
    if isinstance(state, bytes):
        raise TypeError("state must be the dict that state() returned, not its pickle")
    with pickles.opened(state, "self-play state", _STATE_FORMAT) as fields:
        if not fields["games"]:
            raise ValueError("it has no games")
        return SelfPlayStats(**fields["stats"]), [restored(game) for game in fields["games"]]


@dataclasses.dataclass(kw_only=True)
class SelfPlayStats:
    """The totals of a run of self-play, including those of the state that it went on from.

    `games` are those that have ended, while `moves` and `passes` count the running games too. If the search
    and the evaluator overlap, their seconds add up to more than the time that has passed.
    """

    evaluations: int = 0
    batches: int = 0
    moves: int = 0
    passes: int = 0
    games: int = 0
    black_wins: int = 0
    white_wins: int = 0
    evaluator_seconds: float = 0.0
    search_seconds: float = 0.0

    @property
    def mean_batch(self) -> float:
        """The mean number of leaves in a batch, without any padding."""
        return self.evaluations / max(self.batches, 1)

    @property
    def pass_share(self) -> float:
        """The share of the moves that were passes."""
        return self.passes / max(self.moves, 1)

    def __repr__(self) -> str:
        return (
            f"{self.games:,} games (Black won {self.black_wins:,}, White {self.white_wins:,}), "
            f"{self.moves:,} moves ({self.pass_share:.1%} passes), "
            f"{self.evaluations:,} evaluations ({self.mean_batch:.0f} a batch), "
            f"{self.evaluator_seconds:.1f} s in the evaluator and {self.search_seconds:.1f} s in the search"
        )


def _with_result(totals: SelfPlayStats, game: PlayedGame) -> SelfPlayStats:
    return dataclasses.replace(
        totals,
        games=totals.games + 1,
        black_wins=totals.black_wins + (game.outcome.winner == BLACK),
        white_wins=totals.white_wins + (game.outcome.winner == WHITE),
    )


class _Group:
    """The games whose leaves make up one batch. The caller touches it only once its `job` is done."""

    def __init__(
        self,
        search: Search,
        select: Callable[[], Leaves],
        plan: dict[str, Any],
        key: int,
        games: dict[int, RunningGame],
    ) -> None:
        self._search, self._select, self._first_row = search, select, min(games)
        self.core, self.job, self.seconds = self_play_core(search, key, plan), Job(), 0.0
        self.results: dict[RunningGame, PlayedGame] = {}  # of the ended games that are still in a row
        self.successors: dict[RunningGame, RunningGame] = {}  # for those that the caller has taken
        self.leaves: Leaves | None = None
        for row, game in enumerate(games.values()):
            self.core.start(row, game)
        self.advance(None)

    def advance(self, answer: Sequence[Any] | None) -> None:
        """Take in the evaluation of the leaves, make the moves that are due, and select the next leaves."""
        started, leaves, self.leaves = time.perf_counter(), self.leaves, None
        if leaves is not None and answer is not None:
            self._search.update(leaves, *answer)
        else:
            self.core.trees.cancel(None)  # an error may have left some leaves behind
        results = {}
        for row in self.core.play():
            game = self.core.games[row]
            if game in self.successors:
                self.core.start(row, self.successors[game])
            else:
                results[game] = self.results.get(game) or played(game)
        self.results, self.successors = results, {}
        leaves = self._select()
        leaves.rows += self._first_row
        self.leaves, self.seconds = leaves, self.seconds + (time.perf_counter() - started)

    def games(self) -> list[RunningGame]:
        return [self.successors.get(game, game) for game in self.core.games]


class SelfPlay:
    """A run of self-play, as `self_play` returns it. It is an endless iterator of `PlayedGame`s.

    An exception in the evaluator, or Ctrl-C, loses no game and no move, and the next call goes on from there.
    """

    def __init__(
        self,
        evaluate: Evaluate,
        start: Callable[[], RunningGame],
        groups: list[_Group],
        waiting: list[RunningGame],
        ended: list[RunningGame],
        totals: SelfPlayStats,
    ) -> None:
        self._evaluate, self._start, self._groups, self._totals = evaluate, start, groups, totals
        self._waiting = waiting  # the games of a saved state for which there was no row
        self._ended = {game: played(game) for game in ended}  # those that the caller has not had yet
        self._helper, self._lock = Helper() if len(groups) > 1 else None, threading.RLock()
        self._shape, self._is_busy = groups[0].core.games[0].board.shape, False

    def __repr__(self) -> str:
        return f"<SelfPlay: {self.stats}>"

    def __reduce__(self) -> Any:
        raise TypeError("a SelfPlay cannot be copied or pickled; pickle its state()")

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> PlayedGame:
        try:
            return self._run(lambda: not self._ended, most=1)[0]
        except StopIteration as error:  # which would end the caller's loop without a word
            raise RuntimeError("evaluate, new_board or temperature raised StopIteration") from error

    def play(
        self, seconds: float | None = None, evaluations: SupportsIndex | None = None
    ) -> list[PlayedGame]:
        """Play for `seconds` or for `evaluations`, whichever ends first, and return the games that ended.

        It finishes the batch that it is on. With neither limit, it plays until some game has ended.
        """
        time_limit = math.inf if seconds is None else checks.number("seconds", seconds, 0, math.inf)
        budget = math.inf if evaluations is None else checks.integer("evaluations", evaluations)
        if seconds is None and evaluations is None:
            return self._run(lambda: not self._ended)
        deadline, goal = time.monotonic() + time_limit, self._totals.evaluations + budget
        return self._run(lambda: self._totals.evaluations < goal and time.monotonic() < deadline)

    def _run(self, goes_on: Callable[[], bool], most: int | None = None) -> list[PlayedGame]:
        """Evaluate batches for as long as `goes_on`. Then return the ended games, or the first few."""
        taken: dict[RunningGame, PlayedGame] = {}

        def play_and_take() -> None:
            self._collect(self._groups[0])
            while goes_on():
                self._evaluate_a_batch()
                self._collect(self._groups[0])
            if most is None:
                self._collect(self._groups[-1])
            taken.update(itertools.islice(self._ended.items(), most))
            for game in taken:
                del self._ended[game]

        try:
            self._exclusively(play_and_take)
            return list(taken.values())
        except BaseException:
            if taken:
                self._ended = taken | self._ended
            raise

    def _exclusively(self, work: Callable[[], _Result]) -> _Result:
        """Wait for any other thread's call. A call from within one of this thread's own is refused."""
        with self._lock:
            if self._is_busy:
                raise RuntimeError(
                    "a run cannot be used from its own evaluator or from a signal handler; "
                    "set a flag there, and act on it between calls"
                )
            try:
                self._is_busy = True
                return work()
            finally:
                self._is_busy = False

    @property
    def stats(self) -> SelfPlayStats:
        """The totals so far, which print as one line. Another thread may read them during `play`."""
        totals, groups = self._totals, self._groups
        return dataclasses.replace(
            totals,
            moves=totals.moves + sum(group.core.move_count for group in groups),
            passes=totals.passes + sum(group.core.pass_count for group in groups),
            search_seconds=totals.search_seconds + sum(group.seconds for group in groups),
        )

    def state(self) -> dict[str, Any]:
        """Return what `self_play(..., state=)` needs to go on with these games. It can be pickled.

        It has the games in flight with their targets, any that have ended but not been returned, and `stats`.
        """
        return self._exclusively(self._state)

    def _state(self) -> dict[str, Any]:
        """It makes no move and starts no game, so it works even if one of the user's functions fails."""
        for group in self._groups:
            group.job.finish()
        in_rows = [game for group in self._groups for game in group.games()]
        uncounted = [played(game) for game in in_rows if game.has_ended]
        return {
            "format": _STATE_FORMAT,
            "games": [saved(game) for game in (*self._ended, *in_rows, *self._waiting)],
            "stats": dataclasses.asdict(functools.reduce(_with_result, uncounted, self.stats)),
        }

    def _collect(self, group: _Group) -> None:
        """Wait for a group's leaves, take its ended games, and give each a successor."""
        group.job.finish()
        if group.leaves is None:
            group.advance(None)
        for game, result in group.results.items():
            if game not in group.successors:
                if not self._waiting:
                    self._waiting.append(self._checked_start())
                totals = _with_result(self._totals, result)
                # It is one assignment, so that Ctrl-C can neither lose the game nor count it twice.
                change = self._waiting[0], self._waiting[1:], result, totals
                group.successors[game], self._waiting, self._ended[game], self._totals = change

    def _checked_start(self) -> RunningGame:
        game = self._start()
        if game.board.shape != self._shape:
            raise ValueError(f"new_board must keep to the shape {self._shape}, not {game.board.shape}")
        return game

    def _evaluate_a_batch(self) -> None:
        """Evaluate the leaves of the first group, which has been collected, and then make it the last."""
        group, totals, answer = self._groups[0], self._totals, None
        if leaves := group.leaves:
            started = time.perf_counter()
            answer = self._evaluate(leaves)
            totals.evaluator_seconds += time.perf_counter() - started
            answer = arguments.evaluation(answer) if self._helper is None else copied(answer)
            totals.evaluations, totals.batches = totals.evaluations + leaves.count, totals.batches + 1
        group.job, self._groups = Job(functools.partial(group.advance, answer)), self._groups[::-1]
        if self._helper is not None:
            self._helper.jobs.put(group.job)
