"""The small Monte Carlo tree search behind `ponnuki gtp`, written only against the public interface."""

from __future__ import annotations

import math
import time

import numpy as np

from ponnuki import Board, Playouts

__all__ = ["TreeSearch"]

_PLAYOUTS_A_LEAF = 16
_PLAYOUTS_A_VERDICT = 400
_EXPLORATION = 1.0
_SCORE_WEIGHT = 0.1  # enough to keep playing well once winning or losing is certain
_SETTLED = 0.8  # the mean ownership at which a point counts as one side's


class _Node:
    """A position, and what each move from it has earned for the player who makes it."""

    def __init__(self, board: Board, playouts: Playouts, excluded: np.ndarray | None = None) -> None:
        wanted = board.legal_mask(eyes=False)
        if excluded is not None:
            wanted[:-1] &= ~excluded
        wanted[-1] = not wanted[:-1].any()
        self.actions = np.flatnonzero(wanted)
        self.value = board.player * _value_for_black(playouts.scores, board.pass_action)
        weights = np.append(_interest(board, playouts.ownership), 1)[self.actions]
        self.priors = weights / weights.sum()
        # One imagined visit at the position's own value stands in for a move not yet tried.
        self.visits = np.ones(len(self.actions))
        self.totals = np.full(len(self.actions), self.value)
        self.children: dict[int, _Node] = {}

    def choose(self) -> int:
        bonus = _EXPLORATION * math.sqrt(self.visits.sum()) * self.priors
        return int(((self.totals + bonus) / self.visits).argmax())


def _value_for_black(scores: np.ndarray, area: int) -> float:
    return float((np.sign(scores).sum() + _SCORE_WEIGHT * scores.sum() / math.sqrt(area)) / len(scores))


def _interest(board: Board, ownership: np.ndarray) -> np.ndarray:
    """Favour points that are still contested, and those beside chains that are short of liberties."""
    liberties = board.liberty_counts()
    urgency = (liberties == 1) * 4.0 + (liberties == 2)
    interest: np.ndarray = 1.1 - np.abs(ownership)
    interest[1:] += urgency[:-1]
    interest[:-1] += urgency[1:]
    interest[:, 1:] += urgency[:, :-1]
    interest[:, :-1] += urgency[:, 1:]
    return interest.ravel()


class TreeSearch:
    """Chooses moves by up to `simulations` visits to a search tree, each ending in a few playouts."""

    def __init__(self, simulations: int = 2000, seed: int | np.random.Generator | None = None) -> None:
        if simulations < 1:
            raise ValueError(f"simulations must be at least 1, not {simulations}")
        self._simulations, self._rng = simulations, np.random.default_rng(seed)

    def choose(self, board: Board, seconds: float | None = None) -> int:
        """Return an action for the player to move, within about `seconds`. It never fills an own eye."""
        deadline = math.inf if seconds is None else time.monotonic() + seconds
        verdict = self._verdict(board, deadline=deadline if seconds is None else deadline - seconds * 0.8)
        if board.is_over or _is_decided(board, verdict):
            return board.pass_action
        board = board.copy()
        root = _Node(board, verdict, _pointless(board))
        for _ in range(self._simulations if len(root.actions) > 1 else 0):
            if time.monotonic() >= deadline:
                break
            self._simulate(board, root)
        return int(root.actions[(root.visits + root.priors).argmax()])

    def dead_stones(self, board: Board) -> list[int]:
        """Return `board.dead_stones()`."""
        return board.dead_stones()

    def _verdict(self, board: Board, deadline: float = math.inf) -> Playouts:
        """Run the playouts that a judgement needs, or as many as the time allows."""
        started = time.monotonic()
        trial = board.playouts(1, self._rng)
        affordable = (deadline - started) / max(time.monotonic() - started, 1e-6)
        return (
            board.playouts(int(min(affordable, _PLAYOUTS_A_VERDICT)), self._rng) if affordable > 2 else trial
        )

    def _simulate(self, board: Board, root: _Node) -> None:
        """Walk down to a new leaf, judge it, and walk back up, undoing the moves."""
        path: list[tuple[_Node, int]] = []
        node: _Node | None = root
        while node is not None:
            index = node.choose()
            path.append((node, index))
            board.play(node.actions[index])
            node = node.children.get(index)
        parent, index = path[-1]
        playouts = board.playouts(_PLAYOUTS_A_LEAF, self._rng)
        if not board.is_over:
            parent.children[index] = _Node(board, playouts)
        value = _value_for_black(playouts.scores, board.pass_action)
        for node, index in reversed(path):
            board.undo()
            node.visits[index] += 1
            node.totals[index] += board.player * value


def _is_decided(board: Board, verdict: Playouts) -> bool:
    """Tell whether passing gives nothing away, even to a referee who removes no dead stones."""
    wins = np.mean(verdict.scores * board.player > 0)
    is_ahead_as_it_stands = board.score() * board.player > 0
    if board.consecutive_passes and is_ahead_as_it_stands and wins > 0.9:
        return True
    if np.mean(np.abs(verdict.ownership) < _SETTLED) > 0.05:
        return False
    return bool(wins < 0.01 or (wins > 0.99 and (is_ahead_as_it_stands or board.rules.scoring != "area")))


def _pointless(board: Board) -> np.ndarray:
    """Return the points inside pass-alive areas, but for those where dead stones are still to be taken."""
    safe = board.pass_alive()
    has_work_left = (safe == board.player) & (board.ownership() != board.player)
    pointless: np.ndarray = (safe != 0) & ~has_work_left
    return pointless.ravel()
