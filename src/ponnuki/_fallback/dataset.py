"""Games to and from the words of a packed data set. It neither writes nor reads stone lifetimes."""

from __future__ import annotations

import bisect
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ponnuki import _packed_format as packed
from ponnuki._fallback.features import katago
from ponnuki._fallback.rules.game import Game
from ponnuki._position import events
from ponnuki._support.constants import NO_CAP
from ponnuki.symmetry import sources_for

if TYPE_CHECKING:
    from ponnuki._fallback.board import BoardCore
    from ponnuki._fallback.features.encoder import Encoder
    from ponnuki._support.types import Array, Events, Shape

_FIRST_FACTOR = 0x9E3779B1
_CHECKSUM_WORDS = packed.CHECKSUM.size // 4
_HEAD_WORDS = _CHECKSUM_WORDS + (packed.HEAD.size // 4)


def checksum(data: bytes) -> int:
    words = np.frombuffer(data, "<u4")
    factors = np.arange(1, 2 * len(words), 2, dtype=np.uint32) * np.uint32(_FIRST_FACTOR)
    return (1 + int((words.astype(np.uint64) * factors).sum())) % 2**64


def stored_events(blank: BoardCore, events: Events) -> bytes:
    return events.astype("<u4").tobytes()


def _expect(condition: object) -> None:
    if not condition:
        raise ValueError("the words are damaged")


def _checked(words: Array) -> Array:
    """Return the words after their checksum."""
    _expect(len(words) >= _CHECKSUM_WORDS)
    rest = words[_CHECKSUM_WORDS:]
    _expect(packed.CHECKSUM.unpack(words[:_CHECKSUM_WORDS].tobytes()) == (checksum(rest.tobytes()),))
    return rest


class _StoredGame(NamedTuple):
    head: packed.Head
    events: list[int]
    policy_ends: list[int]
    policies: Array

    def policy(self, move: int) -> tuple[Array, Array]:
        """Return its actions and their weights."""
        start, end = [0, *self.policy_ends][move : move + 2]
        _expect(end <= len(self.policies))
        words = _checked(self.policies[start:end])
        count = (2 * len(words)) // 3  # each takes a word and a half
        return words[count:].view("<u2")[:count], words[:count].view("<f4")


def _open_game(words: Array, moves: int) -> _StoredGame:
    _expect(len(words) >= _HEAD_WORDS)
    head = packed.Head(*packed.HEAD.unpack(words[_CHECKSUM_WORDS:_HEAD_WORDS].tobytes()))
    events_end = _HEAD_WORDS + head.events
    checked_end = events_end + (head.moves if head.flags & packed.HAS_POLICIES else 0)
    _expect(head.moves == moves and checked_end <= len(words))
    _checked(words[:checked_end])
    stored = (words[_HEAD_WORDS:events_end] & packed.EVENT_BITS).tolist()
    policy_ends = words[events_end:checked_end].tolist()
    _expect(len(words) - checked_end == (policy_ends[-1] if policy_ends else 0))
    return _StoredGame(head, stored, policy_ends, words[checked_end:])


class _Replay:
    """One game, played forward only."""

    def __init__(self, record: _StoredGame, shape: Shape) -> None:
        self.record, self._played = record, 0
        self._game = Game(shape, record.head.rules, record.head.handicap, NO_CAP, record.head.komi)

    def before(self, move: int) -> tuple[Game, int]:
        """Return the game as `sgf.Game.replay` has it before a move, and that move's action."""
        game = self._game
        while True:
            event = self.record.events[self._played]
            _expect(game.is_valid(event))
            kind, player, action = events.unpack(event)
            if kind == events.MOVE and game.is_over:
                game.apply(events.pack(events.RESUME))
            if kind == events.MOVE and game.state.move_count == move:
                if player != game.state.player:
                    game = game.copy()
                    game.apply(events.pack(events.TURN, player))
                return game, action
            game.apply(event)
            self._played += 1


def read_positions(
    index: Array,
    words: Array,
    shape: Shape,
    encoder: Encoder,
    positions: Array,
    symmetries: Array,
    images: Array,
    out: dict[str, Array],
) -> int | None:
    entries, stored = index.view("<u8").reshape(-1, 2), words.view("<u4")
    replay, replayed = None, None
    for row in np.argsort(positions).tolist():  # so each game is played once
        position, k = int(positions[row]), symmetries[row]
        number = bisect.bisect_right(entries[:, 0], position, 1, len(entries) - 1) - 1
        (first, start), (after, end) = entries[number : number + 2].tolist()
        try:
            _expect(first <= position < after and start <= end <= len(stored))
            if replay is None or number != replayed:
                replay, replayed = _Replay(_open_game(stored[start:end], after - first), shape), number
            sources = sources_for(shape)[k]
            _write_row(replay, position - first, encoder, sources, images[k], out, row)
        except (LookupError, ValueError):
            return position
    return None


def _write_row(
    replay: _Replay,
    move: int,
    encoder: Encoder,
    sources: Array,
    images: Array,
    out: dict[str, Array],
    row: int,
) -> None:
    (game, action), head = replay.before(move), replay.record.head
    player, mask = game.state.player, game.legal_mask(eyes=True)
    encoder.write(game, out["planes"][row], sources)
    out["legal_mask"][row, images] = mask
    out["action"][row], out["player"][row], out["legal"][row] = images[action], player, mask[action]
    out["outcome"][row], out["outcome_known"][row] = player * (head.winner or 0), head.winner is not None
    with np.errstate(over="ignore"):
        out["komi"][row], out["score"][row] = head.komi, head.score
    if "globals" in out:
        out["globals"][row] = katago.globals_of(game)
    if "policy" in out and replay.record.policy_ends:
        actions, weights = replay.record.policy(move)
        out["policy"][row, images[actions]] = weights
