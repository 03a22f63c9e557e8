"""What a search thinks of a position and of its moves."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable

from ponnuki._support.types import Array, Shape
from ponnuki.coordinates import repr_with_vertices

_DEVIATIONS_FOR_95_PERCENT = 1.959964


@dataclasses.dataclass(frozen=True, kw_only=True)
class Candidate:
    """A move that a search has looked at. `win_rate`, from 0 to 1, and `lead` are for the player to move.

    `lead` is in points, or None if the search does not know it. `line` is actions, starting with this one.
    `lcb` is a lower confidence bound on the win rate, and `score_stdev` the standard deviation of the final
    score. With the board's `shape`, it prints its moves as vertices.
    """

    action: int
    visits: int
    win_rate: float
    lead: float | None = None
    prior: float = 0.0
    line: list[int] = dataclasses.field(default_factory=list)
    lcb: float | None = dataclasses.field(default=None, repr=False)
    score_stdev: float | None = dataclasses.field(default=None, repr=False)
    shape: Shape | None = dataclasses.field(default=None, repr=False, compare=False)

    def __repr__(self) -> str:
        return repr_with_vertices(self, self.shape, ("action", "line"))


class Analysis(list[Candidate]):
    """A list of Candidates, best first, which also has the search's view of the position itself.

    `win_rate`, `lead` and `ownership[rows, cols]` are for the player to move, and are None if unknown. A win
    rate or a lead that is not given is the mean of the candidates', weighted by their visits.
    """

    def __init__(
        self,
        candidates: Iterable[Candidate] = (),
        *,
        visits: int | None = None,
        win_rate: float | None = None,
        lead: float | None = None,
        ownership: Array | None = None,
    ) -> None:
        super().__init__(candidates)
        self.visits = sum(candidate.visits for candidate in self) if visits is None else visits
        self.win_rate = self._mean([move.win_rate for move in self]) if win_rate is None else win_rate
        self.lead = self._mean([move.lead for move in self]) if lead is None else lead
        self.ownership = ownership

    def _mean(self, values: list[float | None]) -> float | None:
        known = [(move.visits, value) for move, value in zip(self, values, strict=True) if value is not None]
        total = sum(visits for visits, _ in known)
        return sum(visits * value for visits, value in known) / total if total else None


def wilson_interval(share: float, count: int) -> tuple[float, float]:
    """Return Wilson's 95% interval for a share of wins that was seen in this many trials."""
    weight = _DEVIATIONS_FOR_95_PERCENT**2 / count
    center = (share + (weight / 2)) / (1 + weight)
    margin = math.sqrt((weight * share * (1 - share)) + (weight / 2) ** 2) / (1 + weight)
    return center - margin if share > 0 else 0, center + margin if share < 1 else 1
