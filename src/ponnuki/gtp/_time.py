"""Reads the kinds of time control that `time_settings`, `kgs-time_settings` and `kata-time_settings` name."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from ponnuki.gtp._protocol import GtpError
from ponnuki.gtp._words import read_integer, read_number, syntax_error
from ponnuki.search._clock import Clock, start_byo_yomi, start_clock


def _fischer(main: float, increment: float, cap: float = math.inf, move_cap: float = math.inf) -> Clock:
    return Clock(seconds=min(main, cap), increment=increment, max_seconds=cap, max_move_seconds=move_cap)


def _read_cap(word: str) -> float:
    """A negative limit means none."""
    return math.inf if read_number(word) < 0 else read_number(word)


# For each kind, what makes its clock, and what reads each of its arguments.
KINDS: dict[str, tuple[Callable[..., Clock], list[Callable[[str], float]]]] = {
    "none": (Clock, []),
    "absolute": (start_clock, [read_number]),
    "byoyomi": (start_byo_yomi, [read_number, read_number, read_integer]),
    "canadian": (start_clock, [read_number, read_number, read_integer]),
    "fischer": (_fischer, [read_number, read_number]),
    "fischer-capped": (_fischer, [read_number, read_number, _read_cap, _read_cap]),
}


def read_clock(kind: str, words: Sequence[str]) -> Clock:
    if kind.lower() not in KINDS:
        raise syntax_error(f"one of {', '.join(KINDS)}", kind)
    make, readers = KINDS[kind.lower()]
    if len(words) != len(readers):
        raise GtpError(f"syntax error: {kind.lower()} takes {len(readers)} numbers, not {len(words)}")
    settings = [read(word) for read, word in zip(readers, words, strict=True)]
    if min(settings, default=0) < 0:
        raise GtpError("syntax error: times cannot be negative")
    return make(*settings)
