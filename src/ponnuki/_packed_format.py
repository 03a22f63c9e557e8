"""The head of a stored game in a packed data set. docs/datasets.md has the format."""

from __future__ import annotations

import functools
import struct
from typing import Any, NamedTuple

from ponnuki.rules import KO_RULES, TAXES, Rules, ko_number, tax_number

CHECKSUM = struct.Struct("<Q")
HEAD = struct.Struct("<IIIHHdf")
EVENT_BITS = (1 << 21) - 1  # those above are hints
NO_RESULT = 3  # as a winner; the others are stored as an event's colour is
HAS_POLICIES = 1 << 10
_HAS_CLEANUP = 1 << 11

_TAX_SHIFT, _WINNER_SHIFT = 2, 4
_ALLOWS_SUICIDE, _HAS_BUTTON, _COUNTS_AREA, _HAS_FRIENDLY_PASS = (1 << bit for bit in range(6, 10))


class Head(NamedTuple):
    events: int
    moves: int
    flags: int
    handicap: int
    bonus: int
    komi: float
    score: float

    @property
    def winner(self) -> int | None:
        return (0, 1, -1, None)[(self.flags >> _WINNER_SHIFT) & 3]

    @property
    def rules(self) -> Rules:
        """Raises LookupError or ValueError if the flags spell none."""
        ko: Any = KO_RULES[self.flags & 3]
        tax: Any = TAXES[(self.flags >> _TAX_SHIFT) & 3]
        return Rules(
            ko=ko,
            suicide=bool(self.flags & _ALLOWS_SUICIDE),
            scoring="area" if self.flags & _COUNTS_AREA else "territory",
            handicap_bonus="none" if not self.bonus else "n" if self.bonus == self.handicap else "n-1",
            tax=tax,
            button=bool(self.flags & _HAS_BUTTON),
            friendly_pass=bool(self.flags & _HAS_FRIENDLY_PASS),
            cleanup=bool(self.flags & _HAS_CLEANUP),
        )


@functools.lru_cache(maxsize=64)
def flags_for(rules: Rules, winner: int | None) -> int:
    return (
        ko_number(rules)
        | (tax_number(rules) << _TAX_SHIFT)
        | ((NO_RESULT if winner is None else winner % 3) << _WINNER_SHIFT)
        | (_ALLOWS_SUICIDE * rules.suicide)
        | (_HAS_BUTTON * rules.button)
        | (_COUNTS_AREA * (rules.scoring == "area"))
        | (_HAS_FRIENDLY_PASS * rules.friendly_pass)
        | (_HAS_CLEANUP * rules.cleanup)
    )
