"""Turns a `seed` argument into the key of a random stream."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import numpy as np

from ponnuki._support import checks

if TYPE_CHECKING:
    from ponnuki._support.types import Seed

WORD = 2**64 - 1


def mix(counter: int) -> int:
    """Return the SplitMix64 output for a counter."""
    number = (counter * 0x9E3779B97F4A7C15) & WORD
    number = ((number ^ (number >> 30)) * 0xBF58476D1CE4E5B9) & WORD
    number = ((number ^ (number >> 27)) * 0x94D049BB133111EB) & WORD
    return number ^ (number >> 31)


def key_for(seed: Seed) -> int:
    """Return 64 bits. A Generator is advanced; None takes them from the operating system."""
    if seed is None:
        return int.from_bytes(os.urandom(8))
    if not isinstance(seed, int) and isinstance(seed, np.random.Generator):
        return int(seed.integers(WORD, dtype=np.uint64, endpoint=True))
    number = checks.index("seed", seed, "an integer, a numpy.random.Generator or None")
    if number < 0:
        raise ValueError(f"seed must not be negative, not {checks.show(number)}")
    key = 1
    for shift in range(0, number.bit_length() + 1, 64):
        key = mix(key + ((number >> shift) & WORD))
    return key
