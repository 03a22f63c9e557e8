"""Endless self-play, with each game moving at its own pace so that the evaluator's batches stay full."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from ponnuki._support import checks, seeds
from ponnuki._support.types import Array, Seed
from ponnuki.board import Board, ended_now
from ponnuki.outcome import Outcome
from ponnuki.search import _arguments as arguments
from ponnuki.search._search import Evaluate, Search

# Moving many rows costs little more than moving one, so up to this share of the rows wait for each other.
_WAITING_SHARE = 1 / 12
# Early passes would be scored as the board stands, and a new network would learn to do nothing else.
_FILL_BEFORE_PASS = 1 / 3
# These defaults are those of the KataGo paper.
_TOTAL_ALPHA, _NOISE_WEIGHT = 10.83, 0.25
_FIRST_TEMPERATURE, _LAST_TEMPERATURE = 0.8, 0.2


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class PlayedGame:
    """A finished game from `self_play`. `dataset.Writer.append` takes it as it is.

    `policies` and `values` have an entry for each of `board.moves`, for the player who made it. A policy is
    None for a fast move. A move that came with the starting board has None, and a value of NaN.
    `would_resign` is the first player whose value fell below the threshold, or 0.
    """

    board: Board
    outcome: Outcome
    policies: list[NDArray[np.float32] | None] = dataclasses.field(repr=False)
    values: NDArray[np.float32] = dataclasses.field(repr=False)
    would_resign: int = 0


def self_play(
    evaluate: Evaluate,
    new_board: Callable[[], Board],
    *,
    games: SupportsIndex = 256,
    simulations: SupportsIndex,
    fast_simulations: SupportsIndex | None = None,
    full_share: float = 1.0,
    temperature: float | Callable[[int], float] | None = None,
    resign: float | None = None,
    no_resign_share: float = 0.1,
    fill_before_pass: float | None = None,
    pad: bool = False,
    out: Sequence[Array] | None = None,
    seed: Seed = None,
    **options: Any,
) -> Iterator[PlayedGame]:
    """Play `games` games at once, for ever, and yield each as it ends. `new_board()` starts the next one.

    A share `full_share` of the moves gets `simulations`, with noise, and has a policy target. The rest get
    `fast_simulations`. `temperature` is a number, or a function of the number of moves so far. A player
    whose value is below `resign` resigns, except in a share `no_resign_share` of the games.

    No one passes until the share `fill_before_pass` of the board has stones, unless there is no other move.
    By default that is a third under rules that take dead stones off, and otherwise 0. `pad` and `out` are as
    for `Search.select`, and `options` are those of `Search`.
    """
    for name, function in (("evaluate", evaluate), ("new_board", new_board)):
        if not callable(function):
            raise TypeError(f"{name} must be a function, not {checks.show(function)}")
    if checks.number("full_share", full_share, 0, 1) < 1 and fast_simulations is None:
        raise ValueError("a full_share below 1 needs fast_simulations")
    settings = _Settings(
        simulations=checks.integer("simulations", simulations, 1),
        fast_simulations=checks.integer(
            "fast_simulations", 1 if fast_simulations is None else fast_simulations
        ),
        full_share=full_share,
        resign=-math.inf if resign is None else checks.number("resign", resign, -1, 0),
        no_resign_share=checks.number("no_resign_share", no_resign_share, 0, 1),
        fill_before_pass=None
        if fill_before_pass is None
        else checks.number("fill_before_pass", fill_before_pass, 0, 1),
    )
    boards = [_starting_board(new_board) for _ in range(checks.integer("games", games, 1))]
    area, uses_gumbel = boards[0].pass_action, options.get("root") == "gumbel"
    if not uses_gumbel:
        options.setdefault("noise", (_TOTAL_ALPHA / area, _NOISE_WEIGHT))
    rng = np.random.default_rng(seeds.key_for(seed))
    search = Search(boards, seed=rng, **options)
    self_player = _SelfPlay(search, new_board, settings, _schedule(temperature, area, uses_gumbel), rng)
    return self_player.finished_games(evaluate, pad, out)


def move_limit(board: Board) -> int:
    """Return the move count at which a game is stopped and counted, since under simple ko it might cycle."""
    return board.move_count + (3 * board.pass_action) + 20 if board.max_moves is None else board.max_moves


def _starting_board(new_board: Callable[[], Board]) -> Board:
    board = new_board()
    if not isinstance(board, Board):
        raise TypeError(f"new_board must return a Board, not {checks.show(board)}")
    if board.is_over:
        raise ValueError("new_board must return a game that is not over")
    return board


def _schedule(temperature: Any, area: int, uses_gumbel: bool) -> Callable[[int], float]:
    """Return the temperature as a function of the number of moves."""
    if callable(temperature):
        return lambda moves: temperature(moves)
    if temperature is None and not uses_gumbel:
        excess, half_life = _FIRST_TEMPERATURE - _LAST_TEMPERATURE, math.sqrt(area)
        return lambda moves: _LAST_TEMPERATURE + (excess * math.exp2(-moves / half_life))
    constant = arguments.weight("temperature", temperature or 0)  # Gumbel's action is already a random draw
    return lambda moves: constant


@dataclasses.dataclass(frozen=True)
class _Settings:
    simulations: int
    fast_simulations: int
    full_share: float
    resign: float
    no_resign_share: float
    fill_before_pass: float | None


class _RunningGame:
    """What has been noted so far about the game in one row."""

    def __init__(self, board: Board, may_resign: bool, fill_before_pass: float | None) -> None:
        if fill_before_pass is None:
            fill_before_pass = _FILL_BEFORE_PASS if board.rules.removes_dead_stones else 0
        self.stones_to_pass = fill_before_pass * board.pass_action
        self.policies: list[Array | None] = [None] * board.move_count
        self.values = [math.nan] * board.move_count
        self.move_limit, self.may_resign, self.would_resign = move_limit(board), may_resign, 0

    def finished(self, board: Board, outcome: Outcome) -> PlayedGame:
        values = np.array(self.values, np.float32)
        return PlayedGame(
            board=board,
            outcome=outcome,
            policies=self.policies,
            values=values,
            would_resign=self.would_resign,
        )


class _SelfPlay:
    """The rows of one search, each with a running game."""

    def __init__(
        self,
        search: Search,
        new_board: Callable[[], Board],
        settings: _Settings,
        temperature: Callable[[int], float],
        rng: np.random.Generator,
    ) -> None:
        self._search, self._new_board, self._settings = search, new_board, settings
        self._temperature, self._rng = temperature, rng
        self._games = [self._running_game(search.board(row)) for row in range(len(search))]
        self._is_full, self._pass_action = np.zeros(len(search), bool), search.board(0).pass_action
        self._plan(np.arange(len(search)))

    def finished_games(
        self, evaluate: Evaluate, pad: bool, out: Sequence[Array] | None
    ) -> Iterator[PlayedGame]:
        search = self._search
        max_waiting = int(_WAITING_SHARE * len(search))
        while True:
            if leaves := search.select(pad=pad, out=out):
                search.update(leaves, *arguments.evaluation(evaluate(leaves)))
            if len(search) - leaves.count > max_waiting:
                done = np.flatnonzero(search.remaining == 0)
                if len(done):
                    yield from self._move(done)

    def _running_game(self, board: Board) -> _RunningGame:
        may_resign = self._rng.random() >= self._settings.no_resign_share
        return _RunningGame(board, may_resign, self._settings.fill_before_pass)

    def _may_pass(self, row: int) -> bool:
        if not (needed := self._games[row].stones_to_pass):
            return True
        board = self._search.board(row)
        return int(np.count_nonzero(board.stones)) >= needed or len(board.legal_actions()) == 1

    def _plan(self, rows: Array) -> None:
        settings = self._settings
        is_full = self._is_full[rows] = self._rng.random(len(rows)) < settings.full_share
        # Visits from earlier searches, which had other noise or none, would distort the policy target.
        self._search.clear(rows[is_full])
        simulations = np.where(is_full, settings.simulations, settings.fast_simulations)
        allowed = None
        if not all(may_pass := [self._may_pass(row) for row in rows.tolist()]):
            allowed = np.ones((len(rows), self._pass_action + 1), bool)
            allowed[:, -1] = may_pass
        self._search.plan(simulations, rows=rows, noise=is_full, allowed=allowed)

    def _move(self, rows: Array) -> list[PlayedGame]:
        """Make a move in each of these rows, start their next searches, and return the games that ended."""
        search, result, ended = self._search, self._search.result(rows), {}
        actions = result.sample([self._temperature(len(self._games[row].values)) for row in rows.tolist()])
        # Where the evaluator rules out every move but the pass, the pass is played after all.
        can_only_pass = ~result.policy.any(axis=1)
        actions[can_only_pass], result.policy[can_only_pass, -1] = self._pass_action, 1
        for row, policy, value in zip(rows.tolist(), result.policy, result.value.tolist(), strict=True):
            game = self._games[row]
            if value < self._settings.resign and not game.would_resign:
                board = search.board(row)
                game.would_resign = board.player
                if game.may_resign:
                    ended[row] = game.finished(board, _resignation(board))
                    continue
            game.policies.append(policy.copy() if self._is_full[row] else None)
            game.values.append(value)
        is_over = search.advance(actions, rows=rows)
        for row in rows.tolist():
            game = self._games[row]
            if row not in ended and (is_over[row] or len(game.values) >= game.move_limit):
                board = ended_now(search.board(row))
                ended[row] = game.finished(board, board.outcome())
        for row in ended:
            board = _starting_board(self._new_board)
            search.set_board(row, board)
            self._games[row] = self._running_game(board)
        self._plan(rows)
        return list(ended.values())


def _resignation(board: Board) -> Outcome:
    uncounted = board.outcome(dead=())
    return dataclasses.replace(uncounted, resigned=board.player, score=math.nan, is_finished=False)
