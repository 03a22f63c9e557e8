"""What a search thinks of a position and of its moves."""

import dataclasses
import math
from collections.abc import Iterable
from typing import Any

from ponnuki._support.constants import COLOR_NAMES
from ponnuki._support.types import Array, Shape
from ponnuki.coordinates import repr_with_vertices, to_vertex

_DEVIATIONS_FOR_95_PERCENT = 1.959964
_ROWS_SHOWN, _MOVES_SHOWN = 5, 6  # of the candidates in a table, and of each one's line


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
    rate or a lead that is not given is the mean of the candidates', weighted by their visits. `board` is the
    position, or None if it is not known. An analysis prints as a table of its first candidates.
    """

    def __init__(
        self,
        candidates: Iterable[Candidate] = (),
        *,
        visits: int | None = None,
        win_rate: float | None = None,
        lead: float | None = None,
        ownership: Array | None = None,
        board: Any = None,
    ) -> None:
        super().__init__(candidates)
        self.visits = sum(candidate.visits for candidate in self) if visits is None else visits
        self.win_rate = self._mean([move.win_rate for move in self]) if win_rate is None else win_rate
        self.lead = self._mean([move.lead for move in self]) if lead is None else lead
        self.ownership, self.board = ownership, board

    def _summary(self, space: str = " ") -> str:
        """Return the position's own numbers on one line, with `space` between each and its name."""
        parts = [] if self.win_rate is None else [f"win{space}rate{space}{self.win_rate:.1%}"]
        parts += [] if self.lead is None else [f"lead{space}{self.lead:+.1f}"]
        turn = "" if self.board is None else f"{COLOR_NAMES[self.board.player]} to play: "
        return turn + ", ".join([*parts, f"{self.visits:,}{space}visits"])

    def __repr__(self) -> str:
        lines = [self._summary(), "move   visits  win rate    lead   prior  line"][: 1 + len(self)]
        for move in self[:_ROWS_SHOWN]:
            actions = [move.action, *move.line[:_MOVES_SHOWN]]
            name, *line = (to_vertex(action, move.shape) if move.shape else str(action) for action in actions)
            lead = "" if move.lead is None else f"{move.lead:+.1f}"
            numbers = f"{move.visits:8,} {move.win_rate:9.1%} {lead:>7} {move.prior:7.1%}"
            lines.append(f"{name:4} {numbers}  {' '.join(line)}".rstrip())
        if len(self) > _ROWS_SHOWN:
            lines.append(f"and {len(self) - _ROWS_SHOWN} more")
        return "\n".join(lines)

    def to_svg(self, **options: Any) -> str:
        """Return a picture of the candidates and the ownership. The options are those of `Board.to_svg`."""
        if self.board is None:
            raise ValueError("this analysis has no board, so draw it with board.to_svg(analysis=...)")
        caption = self._summary("\N{NO-BREAK SPACE}")
        picture: str = self.board.to_svg(analysis=self, **({"caption": caption} | options))
        return picture

    def _repr_svg_(self) -> str | None:
        return None if self.board is None else str(self.to_svg())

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
