"""The result of a game."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Any, NamedTuple

from ponnuki._support.constants import BLACK
from ponnuki.coordinates import repr_with_vertices

if TYPE_CHECKING:
    from ponnuki._support.types import Stones

__all__ = ["Outcome", "Points"]


class Points(NamedTuple):
    """One side's part of an `Outcome`.

    `stones` are its living stones, `territory` the other points that it owns, less any tax, and `prisoners`
    the stones that it captured, the dead included. `komi` takes in the handicap bonus and the button.
    `total` adds the territory and the komi to the stones under area scoring, and else to the prisoners.
    """

    stones: int
    territory: int
    prisoners: int
    komi: float
    total: float


@dataclasses.dataclass(frozen=True, kw_only=True)
class Outcome:
    """Who won and by how much, as `Board.outcome` returns it. `str(outcome)` spells it "B+3.5".

    `score` is Black's total less White's. `dead` are the stones that came off, `seki` those that live
    without territory, and `doubtful` those whose fate was close, all as sorted actions. `ownership` has
    BLACK, WHITE or 0 for each point, and `stones` is the position that was counted.

    `is_finished` is False if dead stones come off but borders are still open. A game that is over is then
    counted all the same, and one that is not gets a guess, which `is_estimate` marks. `resigned` is the
    player who resigned a game of `search.self_play`, and its `score` is NaN.
    """

    score: float
    black: Points
    white: Points
    dead: list[int]
    seki: list[int]
    doubtful: list[int]
    is_finished: bool
    ownership: Stones = dataclasses.field(repr=False, compare=False)
    stones: Stones = dataclasses.field(repr=False, compare=False)
    is_estimate: bool = dataclasses.field(default=False, repr=False)
    resigned: int = dataclasses.field(default=0, repr=False)

    @property
    def winner(self) -> int:
        """BLACK, WHITE, or 0 for a draw."""
        return -self.resigned or (self.score > 0) - (self.score < 0)

    def __str__(self) -> str:
        if self.resigned:
            return "W+R" if self.resigned == BLACK else "B+R"
        return result_text(self.score)

    def __repr__(self) -> str:
        if self.resigned:
            return f"<Outcome {self}>"
        return repr_with_vertices(self, self.ownership.shape, ("dead", "seki", "doubtful"))

    def to_svg(self, **options: Any) -> str:
        """Return a picture of the territory and the dead stones, with the result. Doubtful stones have a "?".

        It takes `labels`, `marks`, `caption`, `crop`, `style`, `size` and `coordinates`, as a board does.
        """
        from ponnuki._diagrams import svg

        totals = f"Black {self.black.total:g}, White {self.white.total:g}"
        caption = f"{'An estimate: ' * self.is_estimate}{self} ({totals})"
        drawn = {"caption": str(self), "ownership": None} if self.resigned else {"caption": caption}
        return svg.render_count(self, drawn, options)

    def _repr_svg_(self) -> str:
        return str(self.to_svg())


def result_text(score: float) -> str:
    """Return a score as SGF and GTP write it, such as "B+3.5" or "0"."""
    return f"{'B' if score > 0 else 'W'}+{abs(score):.10g}" if score else "0"
