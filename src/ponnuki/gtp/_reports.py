"""The lines of `kata-analyze` and `lz-analyze`, in both directions."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from ponnuki._support import checks
from ponnuki.coordinates import from_vertex, is_vertex, to_action, to_vertex
from ponnuki.gtp._protocol import GtpError
from ponnuki.search._candidate import Candidate

if TYPE_CHECKING:
    from ponnuki._support.types import Shape

KATAGO, LEELA = "kata-analyze", "lz-analyze"
COMMANDS = (KATAGO, LEELA)  # the more telling first
_LEELA_SCALE = 10_000


def write_report(command: str, candidates: Iterable[Candidate], shape: Shape) -> str:
    def share(number: float) -> str:
        return f"{round(number * _LEELA_SCALE)}" if command == LEELA else f"{number:.6f}"

    parts = []
    for order, candidate in enumerate(candidates):
        if not isinstance(candidate, Candidate):
            raise TypeError(f"analyze must yield lists of gtp.Candidate, not of {checks.show(candidate)}")
        if not np.isfinite([candidate.win_rate, candidate.prior, candidate.lead or 0]).all():
            raise ValueError(f"a Candidate's numbers must be finite, and are not in {candidate}")
        moves = [to_vertex(to_action(move, shape), shape) for move in (candidate.action, *candidate.line)]
        parts.append(f"info move {moves[0]} visits {int(candidate.visits)}")
        parts.append(f"winrate {share(candidate.win_rate)}")
        if command == KATAGO and candidate.lead is not None:
            parts.append(f"scoreMean {candidate.lead:.3f} scoreLead {candidate.lead:.3f}")
        # Some clients rank by the lower confidence bound, and expect it to be there.
        parts.append(f"prior {share(candidate.prior)} lcb {share(candidate.win_rate)} order {order} pv")
        parts += moves[1:] or moves
    return " ".join(parts)


def read_report(command: str, line: str, shape: Shape) -> list[Candidate]:
    """Return the candidates in a line, in the engine's order. Fields that are not theirs are passed over."""
    scale = _LEELA_SCALE if command == LEELA else 1
    try:
        return [_candidate(part.split(), scale, shape) for part in f" {line}".split(" info ")[1:]]
    except (KeyError, ValueError) as error:
        raise GtpError(f"{command}: cannot read {checks.show(line)}: {error!r}") from None


def for_opponent(candidate: Candidate) -> Candidate:
    lead = None if candidate.lead is None else -candidate.lead
    return dataclasses.replace(candidate, win_rate=1 - candidate.win_rate, lead=lead)


def _candidate(words: list[str], scale: int, shape: Shape) -> Candidate:
    line_start = words.index("pv") if "pv" in words else len(words)
    fields = dict(itertools.pairwise(words[:line_start]))
    action, lead = from_vertex(fields["move"], shape), fields.get("scoreLead", fields.get("scoreMean"))
    line = [from_vertex(word, shape) for word in itertools.takewhile(is_vertex, words[line_start + 1 :])]
    return Candidate(
        action=action,
        visits=int(fields["visits"]),
        win_rate=float(fields["winrate"]) / scale,
        lead=None if lead is None else float(lead),
        prior=float(fields.get("prior", 0)) / scale,
        line=line or [action],
    )
