"""Games and their policies as the records of a packed data set. docs/formats.md has the format."""

import dataclasses

import numpy as np

from ponnuki._backend import core
from ponnuki._common import packed_format as packed
from ponnuki._support.types import Array, Events, Stones
from ponnuki.board import Board
from ponnuki.rules import bonus_for

# The dtype of each array that has one number for a position.
SCALARS = {
    "action": "i4",
    "next_action": "i4",
    "player": "i1",
    "legal": "?",
    "outcome": "i1",
    "outcome_known": "?",
    "komi": "f4",
    "score": "f4",
    "index": "i8",
    "game": "i8",
    "move": "i8",
}
_OTHER_FIELDS = "planes legal_mask globals policy ownership ownership_known targets targets_known symmetry"
BUILT_IN_FIELDS = {*SCALARS, *_OTHER_FIELDS.split()}


@dataclasses.dataclass
class PackedGames:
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
    ownership: Stones | None = None,
    targets: Array | None = None,
) -> bytes:
    """Return a stored game. `blank` is its board before the events.

    `policies` has a row of weights for each move, and `targets` a row of bytes.
    """
    rules, handicap = blank.rules, blank.handicap
    parts = {packed.HAS_POLICIES: policies, packed.HAS_OWNERSHIP: ownership, packed.HAS_TARGETS: targets}
    flags = packed.flags_for(rules, winner) | sum(flag for flag, part in parts.items() if part is not None)
    bonus = bonus_for(rules, handicap)
    head = packed.HEAD.pack(len(events), moves, flags, handicap, bonus, blank.komi, score)
    game = head + core.stored_events(blank, events)
    blocks = [] if policies is None else [_with_checksum(_sparse(policy)) for policy in policies]
    policy_ends = np.cumsum([len(block) // 4 for block in blocks]).astype("<u4").tobytes() if blocks else b""
    if ownership is not None:
        blocks.append(_with_checksum(ownership.tobytes() + bytes(-ownership.size % 4)))
    if targets is not None:
        blocks += [_with_checksum(row.tobytes()) for row in targets]
    return b"".join([_with_checksum(game + policy_ends), *blocks])


def _with_checksum(data: bytes) -> bytes:
    return packed.CHECKSUM.pack(core.checksum(data)) + data


def _sparse(policy: Array) -> bytes:
    (actions,) = policy.nonzero()
    padding = bytes(2 * (len(actions) % 2))
    return policy[actions].astype("<f4").tobytes() + actions.astype("<u2").tobytes() + padding
