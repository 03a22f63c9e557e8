"""Many games, stepped in a loop."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from ponnuki import errors
from ponnuki._common import events
from ponnuki._fallback.features import globals_of
from ponnuki._support import checks
from ponnuki._support.locks import ProcessLock
from ponnuki._support.seeds import WORD, mix

if TYPE_CHECKING:
    from collections.abc import Iterable

    from ponnuki._common.batch import BatchArguments, BatchOptions
    from ponnuki._fallback.board import BoardCore
    from ponnuki._fallback.features import Encoder
    from ponnuki._fallback.game import Game
    from ponnuki._support.types import Array, ArrayLike

    Row = tuple[Game, Game | None]  # the game being played, and the one that last ended


class BatchCore:
    """A stored game is never changed, only replaced, so an interrupted call leaves the batch as it was."""

    def __init__(
        self, blank: BoardCore, encoder: Encoder, arguments: BatchArguments, options: BatchOptions
    ) -> None:
        self._blank, self._encoder, self._arguments, self._options = blank, encoder, arguments, options
        self._scores: dict[int, tuple[Game, float]] = {}  # by row: the last game that was judged
        self._rows: list[Row] = [(self._new_game(row), None) for row in range(len(options.komis))]
        self._random_counter, self._lock = options.key, ProcessLock()

    def _new_game(self, row: int) -> Game:
        game = self._blank._snapshot()
        game.komi = float(self._options.komis[row])
        return game

    def step(self, actions: ArrayLike, out: Any) -> None:
        moves = self._arguments.read_actions(actions).tolist()
        self._arguments.check_outputs(out)
        with self._lock():
            for row, (game, _) in enumerate(self._rows):
                if not game.is_over:
                    checks.integer(f"actions[{row}]", moves[row], 0, game.area)
                    if reason := game.refusal(moves[row], game.state.player):
                        raise errors.illegal_move(game.state.player, moves[row], game.shape, reason, row)
            self._rows = [self._step_row(row, action, out) for row, action in enumerate(moves)]

    def _step_row(self, row: int, action: int, out: Any) -> Row:
        (game, finished), mover = self._rows[row], 0
        if not game.is_over:
            game, mover = game.copy(), game.state.player
            game.apply(events.pack(events.MOVE, mover, action))
            finished = game if game.is_over else finished
        self._report_outcome(row, game, mover, out)
        if game.is_over and self._options.autoreset:
            game = self._new_game(row)
        self._report_position(row, game, out)
        return game, finished

    def _report_outcome(self, row: int, game: Game, mover: int, out: Any) -> None:
        score = math.nan
        if game.is_over:
            if row not in self._scores or self._scores[row][0] is not game:
                self._scores[row] = game, self._options.judge(self._export(game))
            score = self._scores[row][1]
        out.reward[row], out.score[row] = mover * ((score > 0) - (score < 0)), score
        out.terminated[row], out.truncated[row] = game.is_over, game.is_over and game.state.passes < 2

    def _report_position(self, row: int, game: Game, out: Any) -> None:
        self._encoder.write(game, np.asarray(out.observation)[row].reshape(-1))
        out.legal_mask[row], out.player[row] = game.legal_mask(eyes=True), game.state.player
        if self._encoder.encoding.global_count:
            out.globals[row] = globals_of(game)

    def reset(self, rows: Array, out: Any) -> None:
        with self._lock():
            after = self._rows.copy()
            for row in rows.tolist():
                after[row] = self._new_game(row), after[row][1]
            for row, (game, _) in enumerate(after):
                self._report_outcome(row, game, 0, out)
                self._report_position(row, game, out)
            self._rows = after

    def sample(self, eyes: bool, passes: bool) -> Array:
        with self._lock():
            end = None if passes else -1
            masks = [(game.legal_mask(eyes)[:end], game.area) for game, _ in self._rows]
            choices = [np.flatnonzero(mask).tolist() or [passing] for mask, passing in masks]
            first = self._random_counter
            actions = [legal[mix(first + row) % len(legal)] for row, legal in enumerate(choices)]
            self._random_counter = (self._random_counter + len(actions)) & WORD
        return np.array(actions, np.intp)

    def _export(self, game: Game | None) -> BoardCore | None:
        return None if game is None else self._blank._with_game(game.copy())

    def read(self, rows: Iterable[int]) -> tuple[list[tuple[BoardCore | None, ...]], int]:
        with self._lock():
            return [tuple(map(self._export, self._rows[row])) for row in rows], self._random_counter

    def write(self, row: int, board: BoardCore, is_finished: bool) -> None:
        game = board._snapshot()
        game.rules, game.cap = self._blank._rules, self._blank._cap
        with self._lock():
            current, finished = self._rows[row]
            self._rows[row] = (current, game) if is_finished else (game, finished)
