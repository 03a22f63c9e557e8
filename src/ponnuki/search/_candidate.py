"""What a search thinks of one move."""

from __future__ import annotations

import dataclasses


@dataclasses.dataclass(frozen=True, kw_only=True)
class Candidate:
    """A move that a search has looked at. `win_rate`, from 0 to 1, and `lead` are for the player to move.

    `lead` is in points, or None if the search does not know it. `line` is actions, starting with this one.
    """

    action: int
    visits: int
    win_rate: float
    lead: float | None = None
    prior: float = 0.0
    line: list[int] = dataclasses.field(default_factory=list)
