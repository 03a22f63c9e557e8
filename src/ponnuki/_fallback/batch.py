"""Many games, stepped in a loop. batch.py checks the arguments."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from ponnuki import errors
from ponnuki._fallback.features import katago
from ponnuki._fallback.features.encoder import write_planes
from ponnuki._position import events
from ponnuki._support import checks
from ponnuki._support.locks import ProcessLock
from ponnuki._support.seeds import WORD, mix

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from ponnuki._encodings import Encoding
    from ponnuki._fallback.board import BoardCore
    from ponnuki._fallback.rules.game import Game
    from ponnuki._support.types import Array

    Row = tuple[Game, Game | None]  # the game being played, and the one that last ended
    Judge = Callable[[Any], float]


class BatchCore:
    """A stored game is never changed, only replaced, so an interrupted call leaves the batch as it was."""

    def __init__(
        self,
        count: int,
        blank: BoardCore,
        encoding: Encoding,
        autoreset: bool,
        threads: int,
        stream: int,
        judge: Judge,
    ) -> None:
        self._judge = judge
        self._scores: dict[int, tuple[Game, float]] = {}  # by row: the last game that was judged
        self._blank, self._encoding, self._autoreset, self._stream = blank, encoding, autoreset, stream
        self._rows: list[Row] = [(blank._game, None)] * count
        self._lock = ProcessLock()

    def step(self, actions: Array, out: tuple[Array, ...]) -> None:
        with self._lock():
            moves = actions.tolist()
            for row, (game, _) in enumerate(self._rows):
                if not game.is_over:
                    checks.integer(f"actions[{row}]", moves[row], 0, game.area)
                    if reason := game.objection(moves[row], game.state.player):
                        raise errors.illegal_move(game.state.player, moves[row], game.shape, reason, row)
            self._rows = [self._step_row(row, action, out) for row, action in enumerate(moves)]

    def _step_row(self, row: int, action: int, out: tuple[Array, ...]) -> Row:
        (game, finished), mover = self._rows[row], 0
        if not game.is_over:
            game, mover = game.copy(), game.state.player
            game.apply(events.pack(events.MOVE, mover, action))
            finished = game if game.is_over else finished
        self._report_outcome(row, game, mover, out)
        if game.is_over and self._autoreset:
            game = self._blank._game
        self._report_position(row, game, out)
        return game, finished

    def _report_outcome(self, row: int, game: Game, mover: int, out: tuple[Array, ...]) -> None:
        rewards, terminated, truncated, scores = out[3:7]
        score = math.nan
        if game.is_over:
            if row not in self._scores or self._scores[row][0] is not game:
                self._scores[row] = game, self._judge(self._export(game))
            score = self._scores[row][1]
        rewards[row], scores[row] = mover * ((score > 0) - (score < 0)), score
        terminated[row], truncated[row] = game.is_over, game.is_over and game.state.passes < 2

    def _report_position(self, row: int, game: Game, out: tuple[Array, ...]) -> None:
        planes, masks, players, *_ = out
        write_planes(game, self._encoding, planes[row])
        masks[row], players[row] = game.legal_mask(eyes=True), game.state.player
        if self._encoding.has_globals:
            out[7][row] = katago.globals_of(game, self._blank._komi)

    def reset(self, rows: Array, out: tuple[Array, ...]) -> None:
        with self._lock():
            after = self._rows.copy()
            for row in rows.tolist():
                after[row] = self._blank._game, after[row][1]
            for row, (game, _) in enumerate(after):
                self._report_outcome(row, game, 0, out)
                self._report_position(row, game, out)
            self._rows = after

    def sample(self, eyes: bool, passes: bool) -> Array:
        with self._lock():
            end = None if passes else -1
            choices = [
                np.flatnonzero(game.legal_mask(eyes)[:end]).tolist() or [game.area] for game, _ in self._rows
            ]
            actions = [legal[mix(self._stream + row) % len(legal)] for row, legal in enumerate(choices)]
            self._stream = (self._stream + len(actions)) & WORD
        return np.array(actions, np.intp)

    def _export(self, game: Game | None) -> BoardCore | None:
        return None if game is None else self._blank._twin(game.copy())

    def read(self, rows: Iterable[int]) -> tuple[list[tuple[BoardCore | None, ...]], int]:
        with self._lock():
            return [tuple(map(self._export, self._rows[row])) for row in rows], self._stream

    def write(self, row: int, board: BoardCore, is_finished: bool) -> None:
        game = board._snapshot()
        game.rules, game.cap = self._blank._rules, self._blank._cap
        with self._lock():
            current, finished = self._rows[row]
            self._rows[row] = (current, game) if is_finished else (game, finished)
