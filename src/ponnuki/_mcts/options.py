"""What both cores are told of a search, and how both refuse a batch."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Callable

    from ponnuki._encodings import Encoding
    from ponnuki._support.types import Array, Mask
    from ponnuki.outcome import Outcome


class Options(NamedTuple):
    encoding: Encoding
    c_puct: float
    fpu: float
    noise_weight: float
    halves: bool  # at the root
    symmetries: bool
    max_nodes: int
    threads: int
    key: int
    judge: Callable[[Any], Outcome]  # of a finished board


def check_batch(is_current: bool, was_updated: bool) -> None:
    if was_updated:
        raise ValueError("these leaves have already been updated")
    if not is_current:
        raise ValueError("these leaves are from another Search, or from before advance or set_board")


def check_evaluations(logits: Array, values: Array, masks: Mask) -> None:
    """Raise for the first thing that a search cannot use."""
    if (is_bad := np.isnan(logits) | (logits == np.inf)).any():
        leaf, action = np.argwhere(is_bad)[0]
        raise ValueError(f"logits[{leaf}, {action}] must be finite or -inf, not {logits[leaf, action]}")
    if (is_bad := ~(np.abs(values) <= 1)).any():
        leaf = is_bad.argmax()
        raise ValueError(f"values[{leaf}] must be from -1 to 1, not {values[leaf]!s}")
    if not (has_choice := (np.isfinite(logits) & masks.reshape(logits.shape)).any(axis=1)).all():
        raise ValueError(f"logits[{has_choice.argmin()}] must not be -inf for every legal action")
