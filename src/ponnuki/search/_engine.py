"""The engine behind `ponnuki gtp`: a Search whose evaluator is a few tactical playouts."""

from __future__ import annotations

import functools
import math
import time
from typing import TYPE_CHECKING

import numpy as np

from ponnuki._support.constants import MAX_COUNT
from ponnuki.board import Playouts
from ponnuki.search._leaves import Leaves
from ponnuki.search._priors import logits_for
from ponnuki.search._search import Search

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ponnuki._support.types import Array, Mask
    from ponnuki.board import Board
    from ponnuki.search._candidate import Candidate

_PLAYOUTS_A_LEAF = 4
_PLAYOUTS_A_VERDICT = 200
_VERDICT_SHARE = 0.2  # of the time for a move
_BATCH_POINTS = 16 * 81  # so a batch takes a few milliseconds on any board that GTP allows
_EXPLORATION = 1.25
_SCORE_WEIGHT = 0.1  # enough to keep playing well once winning or losing is certain
_SETTLED = 0.8  # the mean ownership at which a point counts as one side's
_PASS_LOGIT = -6  # a pass is seldom right, but a seki needs it
_ENDING_LOGIT = 1  # and one that wins the game is always worth a look
_MAX_NODE_BYTES = 2**29
_REPORT_SECONDS = 0.05


class TreeSearch:
    """Chooses moves by up to `simulations` visits to a search tree, each ending in a few playouts."""

    def __init__(self, simulations: int = 2000, seed: int | np.random.Generator | None = None) -> None:
        if simulations < 1:
            raise ValueError(f"simulations must be at least 1, not {simulations}")
        self._simulations, self._rng = int(min(simulations, MAX_COUNT)), np.random.default_rng(seed)

    def choose(self, board: Board, seconds: float | None = None) -> int:
        """Return an action for the player to move, within about `seconds`. It never fills an own eye."""
        allowed, started = math.inf if seconds is None else max(seconds, 0), time.monotonic()
        verdict = self._verdict(board, allowed * _VERDICT_SHARE)
        if board.is_over or _is_decided(board, verdict):
            return board.pass_action
        search, left = self._search_from(board), max(allowed - (time.monotonic() - started), 0)
        evaluate = functools.partial(self._evaluate, board.move_count, verdict)
        has_a_choice = _wanted_at_root(board).sum() > 1
        result = search.run(
            evaluate, self._simulations * int(has_a_choice), batch_size=self._batch_size(board), seconds=left
        )
        return int(result.action[0])

    def analyze(self, board: Board) -> Iterator[list[Candidate]]:
        """Search a running game for as long as the caller goes on, and yield the candidates now and then."""
        search = self._search_from(board)
        evaluate = functools.partial(self._evaluate, board.move_count, self._verdict(board, _REPORT_SECONDS))
        while not board.is_over:
            search.run(evaluate, MAX_COUNT, batch_size=self._batch_size(board), seconds=_REPORT_SECONDS)
            yield search.candidates()

    def _batch_size(self, board: Board) -> int:
        return max(1, min(_BATCH_POINTS // board.pass_action, self._simulations // 50, 16))

    def dead_stones(self, board: Board) -> list[int]:
        """Return `board.dead_stones()`."""
        return board.dead_stones()

    def _search_from(self, board: Board) -> Search:
        nodes = _MAX_NODE_BYTES // ((4 * board.pass_action) + 128)
        return Search(board, history=1, dtype=bool, c_puct=_EXPLORATION, max_nodes=nodes)

    def _verdict(self, board: Board, seconds: float) -> Playouts:
        """Run the playouts that a judgement needs, or as many as the time allows."""
        deadline, parts = time.monotonic() + seconds, [board.playouts(1, self._rng, "tactical")]
        while (done := sum(len(part.scores) for part in parts)) < _PLAYOUTS_A_VERDICT:
            if time.monotonic() >= deadline:
                break
            parts.append(
                board.playouts(min(1 + (done // 2), _PLAYOUTS_A_VERDICT - done), self._rng, "tactical")
            )
        return Playouts(
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.moves for part in parts]),
            np.sum([part.ownership * len(part.scores) for part in parts], axis=0) / done,
        )

    def _evaluate(self, root_moves: int, verdict: Playouts, leaves: Leaves) -> tuple[Array, Array]:
        boards = [leaves.board(index) for index in range(len(leaves))]
        if boards[0].move_count == root_moves:  # a root comes alone
            playouts, wanted = [verdict], np.array([_wanted_at_root(boards[0])])
        else:
            seeds = self._rng.integers(2**62, size=len(boards)).tolist()
            playouts = [
                board.playouts(_PLAYOUTS_A_LEAF, seed, "tactical")
                for board, seed in zip(boards, seeds, strict=True)
            ]
            wanted = np.array([board.legal_mask(eyes=False) for board in boards])
        players, passing = np.array([board.player for board in boards], np.int8), boards[0].pass_action
        logits = np.zeros(wanted.shape, np.float32)
        logits[:, :-1] = logits_for(
            players[:, None, None] * np.array([board.stones for board in boards]),
            np.array([board.liberty_counts() for board in boards]),
            players[:, None, None] * np.array([some.ownership for some in playouts]),
            np.array([passing if board.last_move is None else board.last_move for board in boards]),
        )
        logits[:, -1] = [_ENDING_LOGIT if _wins_by_passing(board) else _PASS_LOGIT for board in boards]
        scores = players[:, None] * np.array([some.scores for some in playouts])
        worth = ((1 - _SCORE_WEIGHT) * np.sign(scores)) + (
            _SCORE_WEIGHT * np.tanh(scores / math.sqrt(passing))
        )
        return np.where(wanted, logits, -np.inf), worth.mean(axis=1)


def _wins_by_passing(board: Board) -> bool:
    """A losing pass must stay unlikely, or passing first would look like a sure win."""
    return board.consecutive_passes > 0 and board.score() * board.player > 0


def _is_decided(board: Board, verdict: Playouts) -> bool:
    """Tell whether passing gives nothing away, even to a referee who removes no dead stones."""
    wins = np.mean(verdict.scores * board.player > 0)
    if _wins_by_passing(board) and wins > 0.9:
        return True
    if np.mean(np.abs(verdict.ownership) < _SETTLED) > 0.05:
        return False
    if board.rules.scoring != "area" or wins < 0.5:
        return bool(wins < 0.01 or wins > 0.99)
    # By area a move costs nothing, and playouts overlook some ways to die, so it plays on until it is safe.
    return bool(wins > 0.99 and board.score() * board.player > 0 and board.pass_alive().all())


def _wanted_at_root(board: Board) -> Mask:
    """Leave out own eyes, and pass-alive areas but for those where dead stones are still to be taken."""
    safe, wanted = board.pass_alive(), board.legal_mask(eyes=False)
    has_work_left = (safe == board.player) & (board.ownership() != board.player)
    wanted[:-1] &= ((safe == 0) | has_work_left).ravel()
    wanted[-1] = not (wanted[:-1] & has_work_left.ravel()).any()
    return wanted
