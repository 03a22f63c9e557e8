"""The head of a stored game in a packed data set. docs/formats.md has the format."""

from __future__ import annotations

import functools
import struct
from typing import TYPE_CHECKING, Any, NamedTuple

from ponnuki.rules import DEFAULT, KO_RULES, NAMED, TAXES, Rules, bonus_for, ko_number, tax_number

if TYPE_CHECKING:
    from ponnuki._support.types import Array

CHECKSUM = struct.Struct("<Q")
HEAD = struct.Struct("<IIIHHdf")
CHECKSUM_WORDS, EVENTS_WORD, FLAGS_WORD, HEAD_WORDS = 2, 2, 4, 9  # the head's length counts the checksum
EVENT_MASK = (1 << 21) - 1  # the stone lifetimes are above them
NO_RESULT = 3  # as a winner; the others are stored as an event's colour is
HAS_POLICIES = 1 << 10
_HAS_CLEANUP = 1 << 11
HAS_OWNERSHIP = 1 << 12
HAS_TARGETS = 1 << 13
_BONUS_SHIFT = 14
_BONUSES = (None, "none", "n", "n-1")  # formats 1 and 2 do not say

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
        """The rules that the flags spell. It raises LookupError or ValueError if they spell none."""
        flags = self.flags & ~(HAS_POLICIES | HAS_OWNERSHIP | HAS_TARGETS)
        bonus: Any = _BONUSES[(flags >> _BONUS_SHIFT) & 3]
        stored_bits = ~0 if bonus else ~(3 << _BONUS_SHIFT)
        for named in (DEFAULT, *NAMED.values()):
            has_same_flags = flags_for(named, self.winner) & stored_bits == flags
            if has_same_flags and bonus_for(named, self.handicap) == self.bonus:
                return named
        ko: Any = KO_RULES[self.flags & 3]
        tax: Any = TAXES[(self.flags >> _TAX_SHIFT) & 3]
        return Rules(
            ko=ko,
            suicide=bool(self.flags & _ALLOWS_SUICIDE),
            scoring="area" if self.flags & _COUNTS_AREA else "territory",
            handicap_bonus=bonus
            or ("none" if not self.bonus else "n" if self.bonus == self.handicap else "n-1"),
            tax=tax,
            button=bool(self.flags & _HAS_BUTTON),
            friendly_pass=bool(self.flags & _HAS_FRIENDLY_PASS),
            cleanup=bool(self.flags & _HAS_CLEANUP),
        )


def head_of(words: Array) -> Head:
    """Return the head of the stored game that these words start with."""
    return Head(*HEAD.unpack(words[CHECKSUM_WORDS:HEAD_WORDS].tobytes()))


@functools.lru_cache(maxsize=128)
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
        | (_BONUSES.index(rules.handicap_bonus) << _BONUS_SHIFT)
    )
