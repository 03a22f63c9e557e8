"""What a search found."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, SupportsIndex

import numpy as np

from ponnuki._mcts import gumbel
from ponnuki._support import checks

if TYPE_CHECKING:
    from collections.abc import Callable

    from numpy.typing import NDArray

    from ponnuki._backend import core
    from ponnuki._support.types import Array, ArrayLike


class Roots(NamedTuple):
    """The statistics at some of a search's roots. All are 0 for a root that has not been evaluated."""

    visits: Array
    means: Array
    priors: Array
    own_values: Array
    mean_values: Array

    @classmethod
    def of(cls, search: core.SearchCore, rows: Array) -> Roots:
        shape = (len(rows), search.roots[0].pass_action + 1)
        visits, means, priors = np.zeros(shape, np.int64), np.zeros(shape), np.zeros(shape, np.float32)
        values = np.zeros((len(rows), 2))
        search.read_roots(rows, visits, means, priors, values)
        return cls(visits, means, priors, values[:, 0], values[:, 1])


def by_visits(roots: Roots) -> tuple[Array, Array]:
    """Return the policies and the actions of PUCT."""
    totals = roots.visits.sum(axis=1, keepdims=True)
    policies = np.divide(roots.visits, totals, out=roots.priors.copy(), where=totals > 0, dtype=np.float32)
    actions = _best_of_the_most(roots.visits, roots.means)
    return policies, np.where(totals[:, 0] > 0, actions, roots.priors.argmax(axis=1))


def by_halving(roots: Roots, earlier_visits: Array, gumbels: Array) -> tuple[Array, Array]:
    """Return the improved policies, and the actions that won the halving."""
    logits = gumbel.improved_logits(roots.priors, roots.visits, roots.means, roots.own_values)
    return _softmax(logits), _best_of_the_most(roots.visits - earlier_visits, gumbels + logits)


def _best_of_the_most(counts: Array, scores: Array) -> Array:
    actions: Array = np.where(counts == counts.max(axis=1, keepdims=True), scores, -np.inf).argmax(axis=1)
    return actions


def _softmax(logits: Array) -> Array:
    """A row that is all -inf becomes all 0."""
    weights = np.exp(logits - np.nan_to_num(logits.max(axis=1, keepdims=True)))
    shares: Array = (weights / np.maximum(weights.sum(axis=1, keepdims=True), 1)).astype(np.float32)
    return shares


class Result:
    """What a `Search` has found, with one row for each game. Values are for the player to move."""

    __slots__ = {
        "_lines": None,
        "_rng": None,
        "action": "The move to play, or the pass on a finished board: intp[n].",
        "policy": "The training target, which is all 0 on a finished board: float32[n, actions].",
        "prior": "The evaluator's policy over the legal moves, with any noise: float32[n, actions].",
        "q": "The mean value of each move, or 0 if it has no visits: float32[n, actions].",
        "value": "The mean value of the position, or a finished board's result: float32[n].",
        "visits": "The simulations that began with each move: int64[n, actions].",
    }

    def __init__(
        self,
        roots: Roots,
        policy: Array,
        action: Array,
        line_after: Callable[[int, int], list[int]],
        rng: np.random.Generator,
    ) -> None:
        has_moves = np.asarray(policy.any(axis=1))
        self.visits: NDArray[np.int64] = roots.visits
        self.policy: NDArray[np.float32] = policy
        self.prior: NDArray[np.float32] = roots.priors
        self.q: NDArray[np.float32] = roots.means.astype(np.float32)
        self.value: NDArray[np.float32] = roots.mean_values.astype(np.float32)
        self.action: NDArray[np.intp] = np.where(has_moves, action, policy.shape[1] - 1)
        self._rng = rng
        self._lines = [
            [first, *line_after(row, first)] if has_moves[row] else []
            for row, first in enumerate(self.action.tolist())
        ]

    def __len__(self) -> int:
        return len(self._lines)

    def __repr__(self) -> str:
        return f"<Result: {len(self)} row{'s' * (len(self) != 1)}, {self.visits.sum()} visits>"

    def line(self, row: SupportsIndex) -> list[int]:
        """Return a row's best sequence: its `action`, and then the most visited move each time."""
        return self._lines[checks.integer("row", row, 0, len(self) - 1)].copy()

    def sample(self, temperature: ArrayLike = 1.0) -> NDArray[np.intp]:
        """Return an action for each row, drawn in proportion to `policy ** (1 / temperature)`.

        `temperature` is one number, or one for each row. At 0 the row gets its `action`.
        """
        given = np.asarray(temperature)
        if given.dtype.kind not in "iuf":
            raise TypeError(
                f"temperature must be a number, or one for each row, not {checks.show(temperature)}"
            )
        if given.shape not in ((), (len(self),)) or not ((given >= 0) & (given < np.inf)).all():
            expected = f"finite and at least 0, as one number or as {len(self)}"
            raise ValueError(f"temperature must be {expected}, not {checks.show(temperature)}")
        # The greatest log weight plus Gumbel noise is a fair draw, and nothing overflows at any temperature.
        noise = self._rng.gumbel(size=self.policy.shape) * given[..., None]
        drawn = (gumbel.log_of(self.policy) + noise).argmax(axis=1)
        return np.where((given > 0) & self.policy.any(axis=1), drawn, self.action)
