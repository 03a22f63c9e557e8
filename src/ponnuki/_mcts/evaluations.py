"""The errors for evaluations that a search cannot use."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from ponnuki._support.types import Array, Mask

OUTPUT_NAMES = ("logits", "values", "lead", "ownership")


def check_batch(was_updated: bool, output_count: int, earlier_count: int, score_weight: float) -> None:
    """Raise if a batch cannot be updated with this many arrays.

    `earlier_count` is the number in the search's earlier evaluations, or 0 if it has had none.
    """
    if was_updated:
        raise ValueError("these leaves have already been updated")
    if earlier_count not in (0, output_count):
        expected, given = (", ".join(OUTPUT_NAMES[:count]) for count in (earlier_count, output_count))
        raise ValueError(f"every evaluation must have the arrays of the first, ({expected}), not ({given})")
    if score_weight and output_count < 3:
        raise ValueError("with a score_weight, an evaluation must have a lead: (logits, values, lead)")


def check_outputs(
    masks: Mask, logits: Array, values: Array, lead: Array | None = None, ownership: Array | None = None
) -> None:
    """Raise for the first number that a search cannot use. The logits of a finished game are ignored."""
    is_running = np.asarray(masks.any(axis=1))
    is_bad = (np.isnan(logits) | (logits == np.inf)) & is_running[:, None]
    _refuse("logits", logits, is_bad, "finite or -inf")
    _refuse("values", values, ~(np.abs(values) <= 1), "from -1 to 1")
    if lead is not None:
        _refuse("lead", lead, ~np.isfinite(lead), "finite")
    if ownership is not None:
        _refuse("ownership", ownership, ~(np.abs(ownership) <= 1), "from -1 to 1")
    has_no_move = is_running & ~(np.isfinite(logits) & masks).any(axis=1)
    if has_no_move.any():
        raise ValueError(f"logits[{has_no_move.argmax()}] must not be -inf for every legal action")


def _refuse(name: str, numbers: Array, is_bad: Mask, expected: str) -> None:
    if is_bad.any():
        index = tuple(np.argwhere(is_bad)[0].tolist())
        raise ValueError(f"{name}[{', '.join(map(str, index))}] must be {expected}, not {numbers[index]!s}")
