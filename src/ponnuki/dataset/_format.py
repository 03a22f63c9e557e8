"""Games and their policies as the records of a packed data set. docs/datasets.md has the format."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING

import numpy as np

from ponnuki import _packed_format as packed
from ponnuki._backend import core
from ponnuki.rules import bonus_for

if TYPE_CHECKING:
    from ponnuki._support.types import Array, Events
    from ponnuki.board import Board


@dataclasses.dataclass
class Records:
    """Some games of one board size, in order."""

    moves: list[int] = dataclasses.field(default_factory=list)
    records: list[bytes] = dataclasses.field(default_factory=list)
    sources: list[tuple[str, int]] = dataclasses.field(default_factory=list)  # only for a pack

    def add(self, moves: int, record: bytes, source: tuple[str, int] | None = None) -> None:
        if source is not None:
            self.sources.append(source)
        self.moves.append(moves)
        self.records.append(record)

    def sizes(self) -> Array:
        """Return the moves and the words of each game."""
        words = [len(record) // 4 for record in self.records]
        return np.array([self.moves, words], "<u8").T

    def data(self) -> bytes:
        return b"".join(self.records)


def record_of(
    blank: Board,
    events: Events,
    moves: int,
    winner: int | None,
    score: float,
    policies: Array | None = None,
) -> bytes:
    """`blank` is the board before the events. `policies` has a row for each move."""
    rules, handicap = blank.rules, blank.handicap
    flags = packed.flags_for(rules, winner) | (0 if policies is None else packed.HAS_POLICIES)
    head = packed.HEAD.pack(
        len(events), moves, flags, handicap, bonus_for(rules, handicap), blank.komi, score
    )
    game = head + core.stored_events(blank, events)
    if policies is None:
        return _with_checksum(game)
    sparse = [_with_checksum(_sparse(policy)) for policy in policies]
    ends = np.cumsum([len(policy) // 4 for policy in sparse]).astype("<u4")
    return b"".join([_with_checksum(game + ends.tobytes()), *sparse])


def _with_checksum(data: bytes) -> bytes:
    return packed.CHECKSUM.pack(core.checksum(data)) + data


def _sparse(policy: Array) -> bytes:
    (actions,) = policy.nonzero()
    padding = bytes(2 * (len(actions) % 2))
    return policy[actions].astype("<f4").tobytes() + actions.astype("<u2").tobytes() + padding
