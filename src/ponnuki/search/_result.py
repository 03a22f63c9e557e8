"""What a search found."""

from __future__ import annotations

from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from ponnuki._common.search import RootStatistics
from ponnuki._common.targets import sampled
from ponnuki._support import checks
from ponnuki._support.types import Array, ArrayLike


class Result:
    """What a `Search` has found, with one row for each game. Everything is for the player to move."""

    __slots__ = {
        "_lines": None,
        "_rng": None,
        "action": "The move to play, or the pass on a finished board: intp[n].",
        "lead": "The mean lead in points, or None if the evaluator gives none: float32[n].",
        "network_prior": "The evaluator's own policy over the legal moves: float32[n, actions].",
        "network_value": "The evaluator's own value for the position: float32[n].",
        "ownership": "The mean ownership, or None if the evaluator gives none: float32[n, rows, cols].",
        "policy": "The training target, which is all 0 on a finished board: float32[n, actions].",
        "prior": "The policy that guided the search, with any noise: float32[n, actions].",
        "q": "The mean value of each move, or 0 if it has no visits: float32[n, actions].",
        "value": "The mean value of the position, or a finished board's result: float32[n].",
        "visits": "The simulations that began with each move: int64[n, actions].",
    }

    def __init__(
        self,
        roots: RootStatistics,
        policy: Array,
        action: Array,
        lead: Array | None,
        ownership: Array | None,
        lines: list[list[int]],
        rng: np.random.Generator,
    ) -> None:
        self.visits: NDArray[np.int64] = roots.visits
        self.policy: NDArray[np.float32] = policy
        self.prior: NDArray[np.float32] = roots.search_priors
        self.network_prior: NDArray[np.float32] = roots.network_priors
        self.q: NDArray[np.float32] = roots.q.astype(np.float32)
        self.value: NDArray[np.float32] = roots.values.astype(np.float32)
        self.network_value: NDArray[np.float32] = roots.network_values.astype(np.float32)
        self.action: NDArray[np.intp] = action
        self.lead: NDArray[np.float32] | None = lead
        self.ownership: NDArray[np.float32] | None = ownership
        self._lines, self._rng = lines, rng

    def __len__(self) -> int:
        return len(self._lines)

    def __repr__(self) -> str:
        return f"<Result: {len(self)} row{'s' * (len(self) != 1)}, {self.visits.sum()} visits>"

    def line(self, row: SupportsIndex) -> list[int]:
        """Return a row's principal variation: its `action`, and then the most visited move each time."""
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
        return sampled(self.policy, self.action, given, self._rng)
