"""The lines of `kata-analyze` and `lz-analyze`, in both directions."""

import dataclasses
import itertools
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from ponnuki._analysis.candidates import Analysis, Candidate, wilson_interval
from ponnuki._support import checks
from ponnuki._support.types import Shape
from ponnuki.board import Board
from ponnuki.coordinates import from_vertex, is_vertex, to_action, to_vertex
from ponnuki.gtp._protocol import GtpError

KATAGO, LEELA = "kata-analyze", "lz-analyze"
COMMANDS = (KATAGO, LEELA)  # the more telling first
GENMOVE_COMMANDS = ("kata-genmove_analyze", "lz-genmove_analyze")
_LEELA_SCALE = 10_000
_OWNERSHIP_PLAYOUTS = 64


def as_analysis(candidates: Iterable[Candidate]) -> Analysis:
    """Return what a user's `analyze` yielded, if it can be reported."""
    moves = list(candidates)
    for candidate in moves:
        if not isinstance(candidate, Candidate):
            raise TypeError(f"analyze must yield lists of gtp.Candidate, not of {checks.show(candidate)}")
        optional = candidate.lead, candidate.lcb, candidate.score_stdev
        if not np.isfinite([candidate.win_rate, candidate.prior, *filter(None, optional)]).all():
            raise ValueError(f"a Candidate's numbers must be finite, and are not in {candidate}")
    return candidates if isinstance(candidates, Analysis) else Analysis(moves)


def write_candidates(command: str, candidates: Iterable[Candidate], shape: Shape) -> str:
    def share(number: float) -> str:
        return f"{round(number * _LEELA_SCALE)}" if command == LEELA else f"{number:.6f}"

    parts = []
    for order, candidate in enumerate(candidates):
        moves = [to_vertex(to_action(move, shape), shape) for move in (candidate.action, *candidate.line)]
        parts.append(f"info move {moves[0]} visits {int(candidate.visits)}")
        parts.append(f"winrate {share(candidate.win_rate)}")
        if command == KATAGO and candidate.lead is not None:
            # q5Go shows no lead without a deviation, so 0 stands for one that is unknown.
            lead, deviation = f"{candidate.lead:.3f}", f"{candidate.score_stdev or 0:.3f}"
            parts.append(f"scoreMean {lead} scoreStdev {deviation} scoreLead {lead}")
        bound = _wilson_bound(candidate) if candidate.lcb is None else max(candidate.lcb, 0)
        parts.append(f"prior {share(candidate.prior)} lcb {share(bound)} order {order} pv")
        parts += moves[1:] or moves
    return " ".join(parts)


def _wilson_bound(candidate: Candidate) -> float:
    """Return the lower bound that a win rate and its visits give alone. Some clients rank the moves by it."""
    win_rate = min(max(candidate.win_rate, 0), 1)
    return wilson_interval(win_rate, candidate.visits)[0] if candidate.visits > 0 else 0


def write_root(analysis: Analysis) -> str:
    win_rate = 0.5 if analysis.win_rate is None else analysis.win_rate
    lead = "" if analysis.lead is None else f" scoreMean {analysis.lead:.3f} scoreLead {analysis.lead:.3f}"
    return f"rootInfo visits {int(analysis.visits)} winrate {win_rate:.6f}{lead}"


def write_ownership(analysis: Analysis, board: Board) -> str:
    """Playouts stand in for an engine that has no ownership of its own."""
    ownership = analysis.ownership
    if ownership is None:
        ownership = board.player * board.playouts(_OWNERSHIP_PLAYOUTS, 0, "tactical").ownership
    return " ".join(["ownership", *(f"{owner:.4f}" for owner in np.reshape(ownership, board.pass_action))])


def read_report(command: str, line: str, shape: Shape) -> Analysis:
    """Return the analysis in a line, with the candidates in the engine's order. Other fields are skipped."""
    scale = _LEELA_SCALE if command == LEELA else 1
    _, *pieces = re.split(r"(?:^|\s)(info|rootInfo|ownership)(?=\s)", line)
    sections = [(name, text.split()) for name, text in zip(pieces[::2], pieces[1::2], strict=True)]
    others = dict(sections) if command == KATAGO else {}
    try:
        root, owners = dict(itertools.pairwise(others.get("rootInfo", []))), others.get("ownership")
        return Analysis(
            [_candidate(words, scale, shape) for name, words in sections if name == "info"],
            visits=int(root["visits"]) if "visits" in root else None,
            win_rate=float(root["winrate"]) if "winrate" in root else None,
            lead=float(root["scoreLead"]) if "scoreLead" in root else None,
            ownership=np.array(owners[: shape[0] * shape[1]], np.float32).reshape(shape) if owners else None,
        )
    except (KeyError, ValueError) as error:
        raise GtpError(f"{command}: cannot read {checks.show(line)}: {error!r}") from None


def for_opponent(analysis: Analysis) -> Analysis:
    def negated(value: Any) -> Any:
        return None if value is None else -value

    def reversed_move(move: Candidate) -> Candidate:
        bound = None if move.lcb is None else 1 - move.lcb
        return dataclasses.replace(move, win_rate=1 - move.win_rate, lead=negated(move.lead), lcb=bound)

    return Analysis(
        map(reversed_move, analysis),
        visits=analysis.visits,
        win_rate=None if analysis.win_rate is None else 1 - analysis.win_rate,
        lead=negated(analysis.lead),
        ownership=negated(analysis.ownership),
    )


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
        lcb=float(fields["lcb"]) / scale if "lcb" in fields else None,
        score_stdev=float(fields.get("scoreStdev", 0)) or None,
        shape=shape,
    )
