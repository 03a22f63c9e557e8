"""Sequential halving with Gumbel noise, after Danihelka, Guez, Schrittwieser and Silver (2022).

The moves to consider are drawn without replacement from the root's priors. Each phase visits them in rounds,
and the next phase keeps the better half, down to two. The constants are those of the authors' mctx.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from ponnuki._support.types import Array

MAX_CONSIDERED = 16
_VISITS_OFFSET = 50
_VALUE_SCALE = 0.1
_MIN_VALUE_RANGE = 1e-8


def schedule_at(step: int, considered: int, simulations: int) -> tuple[int, bool]:
    """Return the visit count that this step's move must have, and whether a phase of halving starts here."""
    phases, width, visits = (considered - 1).bit_length(), considered, 0
    while width > 2:
        rounds = max(1, simulations // (phases * width))
        if step < rounds * width:
            break
        step, visits, width = step - (rounds * width), visits + rounds, max(2, width // 2)
    return visits + (step // width), step == 0


def improved_logits(priors: Array, visits: Array, means: Array, own_values: Array) -> Array:
    """Return the log priors plus the scaled, completed Q-values. Each argument has a row for each root.

    A move with no visits gets a mix of the root's own value and the values of those that have some.
    """
    total_visits, weights = visits.sum(axis=1), np.where(visits > 0, priors.astype(float), 0)
    visited_mean = (weights * means).sum(axis=1) / np.maximum(weights.sum(axis=1), np.finfo(float).tiny)
    mixed = ((own_values + (total_visits * visited_mean)) / (1 + total_visits))[:, None]
    completed = np.where(visits > 0, means, mixed)
    value_range = np.maximum(np.ptp(completed, axis=1), _MIN_VALUE_RANGE)
    scale = ((_VISITS_OFFSET + visits.max(axis=1)) * _VALUE_SCALE) / value_range
    logits: Array = log_of(priors) + (scale[:, None] * (completed - mixed))
    return logits


def log_of(priors: Array) -> Array:
    """Return -inf for 0, with no warning."""
    logs: Array = np.log(priors, out=np.full(priors.shape, -np.inf), where=priors > 0, dtype=float)
    return logs
