"""The engine behind `ponnuki gtp`: a Search whose evaluator is a few tactical playouts."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np

from ponnuki._analysis.candidates import Analysis
from ponnuki._support.clock import Clock
from ponnuki._support.constants import BLACK, MAX_COUNT, WHITE
from ponnuki._support.types import Array, Mask, Seed
from ponnuki.board import Board, Playouts
from ponnuki.search._bot import USUAL_LAG, Bot
from ponnuki.search._leaves import Leaves
from ponnuki.search._priors import logits_for

_PLAYOUTS_PER_LEAF, _PLAYOUTS_PER_ROOT = 4, 16
_PLAYOUTS_PER_VERDICT = 200
_VERDICT_SHARE = 0.2  # of the time for a move
_BATCH_POINTS = 16 * 81  # so a batch takes a few milliseconds on any board that GTP allows
_SCORE_WEIGHT = 0.15  # enough to keep playing well once winning or losing is certain
_SETTLED = 0.8  # the mean ownership at which a point counts as one side's
_MAX_UNSETTLED_SHARE = 0.05  # of the points, in a game that is all but over
_PASS_LOGIT = -6  # a pass is seldom right, but a seki needs it
_ENDING_LOGIT = 1  # and one that wins the game is always worth a look
_EYE_LOGIT = -30  # finite, so that a user can still ask about such a move


class TreeSearch(Bot):
    """A `Bot` that needs no network: each of its `simulations` ends in a few playouts."""

    def __init__(
        self,
        simulations: int = 2000,
        seed: int | np.random.Generator | None = None,
        *,
        seconds: float | None = None,
        resign: float | None = None,
        lag: float = USUAL_LAG,
        ponder: bool = False,
    ) -> None:
        if simulations < 1:
            raise ValueError(f"simulations must be at least 1, not {simulations}")
        self._rng = np.random.default_rng(seed)
        super().__init__(
            self._evaluate_by_playouts,
            visits=int(min(simulations + 1, MAX_COUNT)),
            seconds=seconds,
            resign=resign,
            lag=lag,
            ponder=ponder,
            seed=0,  # the search itself draws no random numbers
            encoding=["own"],
            history=1,
            dtype=bool,
            lcb=False,
            score_weight=_SCORE_WEIGHT,
        )

    def choose(self, board: Board, seconds: float | None = None) -> int:
        """Return an action for the player to move, within about `seconds`. It never fills an own eye."""
        move = self._choose(board, self._seconds if seconds is None else max(seconds, 0))
        return board.pass_action if move == "resign" else move

    def genmove(
        self,
        board: Board,
        clock: Clock | None = None,
        *,
        allowed: Mask | None = None,
        report: Callable[[Analysis], object] | None = None,
    ) -> int | Literal["resign"]:
        """Return an action for the player to move, or "resign". The arguments are as for `Bot.genmove`."""
        return self._choose(board, self._seconds_for(board, clock), allowed, report)

    def analyze(self, board: Board, *, allowed: Mask | None = None) -> Iterator[Analysis]:
        """Search a running game for as long as the caller goes on, and yield the analysis now and then."""
        return super().analyze(board, allowed=_wanted_at_root(board, allowed))

    def dead_stones(self, board: Board) -> list[int]:
        """Return `board.dead_stones()`."""
        return board.dead_stones()

    def _choose(
        self,
        board: Board,
        seconds: float,
        allowed: Mask | None = None,
        report: Callable[[Analysis], object] | None = None,
    ) -> int | Literal["resign"]:
        self._stop_pondering()
        started, may_pass = time.monotonic(), allowed is None or allowed[-1]
        if board.is_over or (may_pass and _wins_once_dead_stones_are_off(board)):
            return board.pass_action
        if may_pass and _is_decided(board, self._verdict(board, seconds * _VERDICT_SHARE)):
            return board.pass_action
        wanted, time_left = _wanted_at_root(board, allowed), max(seconds - (time.monotonic() - started), 0)
        visits = self._visits if wanted.sum() > 1 else 2  # a forced move gets one simulation, to report on
        result = self._think(board, visits, time_left, wanted, report)
        return self._decide(board, result)

    def _batch_size_for(self, board: Board) -> int:
        return max(1, min(_BATCH_POINTS // board.pass_action, self._visits // 50, 16))

    def _verdict(self, board: Board, seconds: float) -> Playouts:
        """Run the playouts that a judgement needs, or as many as the time allows."""
        deadline, parts = time.monotonic() + seconds, [_playouts(board, 1, self._rng)]
        while (done := sum(len(part.scores) for part in parts)) < _PLAYOUTS_PER_VERDICT:
            if time.monotonic() >= deadline:
                break
            parts.append(_playouts(board, min(1 + (done // 2), _PLAYOUTS_PER_VERDICT - done), self._rng))
        return Playouts(
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.moves for part in parts]),
            np.sum([part.ownership * len(part.scores) for part in parts], axis=0) / done,
        )

    def _evaluate_by_playouts(self, leaves: Leaves) -> tuple[Array, Array, Array, Array]:
        boards = [leaves.board(index) for index in range(len(leaves))]
        counts = np.where(leaves.is_root, _PLAYOUTS_PER_ROOT, _PLAYOUTS_PER_LEAF).tolist()
        seeds = self._rng.integers(2**62, size=len(boards)).tolist()
        playouts = [_playouts(*arguments) for arguments in zip(boards, counts, seeds, strict=True)]
        players, passing = np.array([board.player for board in boards], np.int8), boards[0].pass_action
        ownership = players[:, None, None] * np.array([some.ownership for some in playouts])
        logits = np.zeros(leaves.legal_mask.shape, np.float32)
        logits[:, :-1] = logits_for(
            players[:, None, None] * np.array([board.stones for board in boards]),
            np.array([board.liberty_counts() for board in boards]),
            ownership,
            np.array([passing if board.last_move is None else board.last_move for board in boards]),
        )
        logits[:, -1] = [_pass_logit(board, some) for board, some in zip(boards, playouts, strict=True)]
        logits[~np.array([board.legal_mask(eyes=False) for board in boards])] = _EYE_LOGIT
        values = players * np.array([np.sign(some.scores).mean() for some in playouts])
        return logits, values, players * np.array([some.scores.mean() for some in playouts]), ownership


def _playouts(board: Board, count: int, seed: Seed) -> Playouts:
    """Return tactical playouts. Under territory scoring, each stone that has been played costs a point."""
    playouts = board.playouts(count, seed, "tactical")
    if board.rules.scoring == "territory":
        playouts.scores += board.captures(BLACK) - board.captures(WHITE) - int(board.stones.sum())
    return playouts


def _is_settled(playouts: Playouts) -> bool:
    return bool(np.mean(np.abs(playouts.ownership) < _SETTLED) <= _MAX_UNSETTLED_SHARE)


def _pass_logit(board: Board, playouts: Playouts) -> float:
    may_save_a_point = board.rules.scoring == "territory" and _is_settled(playouts)
    return _ENDING_LOGIT if may_save_a_point or _wins_by_passing(board) else _PASS_LOGIT


def _wins_once_dead_stones_are_off(board: Board) -> bool:
    """Tell whether the rules take dead stones off, and passing now would end the game with a win."""
    if not board.rules.removes_dead_stones:
        return False
    ended = board.copy()
    ended.play("pass")
    return ended.winner == board.player


def _wins_by_passing(board: Board) -> bool:
    """Tell whether passing now would end the game with a win, if every stone counted."""
    return board.consecutive_passes > 0 and board.score() * board.player > 0


def _is_decided(board: Board, verdict: Playouts) -> bool:
    """Tell whether passing gives nothing away, even to a referee who removes no dead stones."""
    wins = np.mean(verdict.scores * board.player > 0)
    if _wins_by_passing(board) and wins > 0.9:
        return True
    if not _is_settled(verdict):
        return False
    if board.rules.scoring != "area" or wins < 0.5:
        return bool(wins < 0.01 or wins > 0.99)
    # By area a move costs nothing, and playouts overlook some ways to die, so it plays on until it is safe.
    return bool(wins > 0.99 and board.score() * board.player > 0 and board.pass_alive().all())


def _wanted_at_root(board: Board, allowed: Mask | None) -> Mask:
    """Leave out own eyes, and pass-alive areas but for those where dead stones are still to be taken."""
    safe, wanted = board.pass_alive(), board.legal_mask(eyes=False)
    has_work_left = (safe == board.player) & (board.ownership() != board.player)
    wanted[:-1] &= ((safe == 0) | has_work_left).ravel()
    wanted[-1] = not (wanted[:-1] & has_work_left.ravel()).any()
    if allowed is None:
        return wanted
    return wanted & allowed if (wanted & allowed).any() else allowed
