"""The functions on plain arrays, straight from the core so that a call costs nothing extra."""

from ponnuki._backend import core

__all__ = [
    "area_score",
    "captured_stones",
    "is_legal",
    "ko_point",
    "legal_mask",
    "liberty_counts",
    "ownership",
    "step",
]

step = core.step
captured_stones = core.captured_stones
legal_mask = core.legal_mask
ko_point = core.ko_point
area_score = core.area_score
is_legal = core.is_legal
liberty_counts = core.liberty_counts
ownership = core.ownership
