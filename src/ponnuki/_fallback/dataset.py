"""Games to and from the words of a packed data set. It neither writes nor reads stone lifetimes."""

import bisect
from typing import Any, NamedTuple

import numpy as np

from ponnuki._common import events
from ponnuki._common import packed_format as packed
from ponnuki._fallback.board import BoardCore
from ponnuki._fallback.features import Encoder, globals_of
from ponnuki._fallback.game import Game
from ponnuki._support.constants import NO_CAP
from ponnuki._support.types import Array, Events, Shape
from ponnuki.symmetry import sources_for

_FIRST_FACTOR = 0x9E3779B1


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
    _expect(len(words) >= packed.CHECKSUM_WORDS)
    rest = words[packed.CHECKSUM_WORDS :]
    _expect(packed.CHECKSUM.unpack(words[: packed.CHECKSUM_WORDS].tobytes()) == (checksum(rest.tobytes()),))
    return rest


class _StoredGame(NamedTuple):
    head: packed.Head
    events: list[int]
    policy_ends: list[int]
    policies: Array
    ownership: Array  # it is empty if there is none
    targets: Array  # with a row for each move, which is empty if there are none

    def policy(self, move: int) -> tuple[Array, Array]:
        """Return its actions and their weights."""
        start, end = [0, *self.policy_ends][move : move + 2]
        _expect(end <= len(self.policies))
        words = _checked(self.policies[start:end])
        count = (2 * len(words)) // 3  # each takes a word and a half
        return words[count:].view("<u2")[:count], words[:count].view("<f4")


def _open_game(words: Array, moves: int, area: int, target_bytes: int) -> _StoredGame:
    _expect(len(words) >= packed.HEAD_WORDS)
    head = packed.head_of(words)
    events_end = packed.HEAD_WORDS + head.events
    checked_end = events_end + (head.moves if head.flags & packed.HAS_POLICIES else 0)
    _expect(head.moves == moves and checked_end <= len(words))
    _checked(words[:checked_end])
    stored = (words[packed.HEAD_WORDS : events_end] & packed.EVENT_MASK).tolist()
    policy_ends = words[events_end:checked_end].tolist()
    policy_words = policy_ends[-1] if policy_ends else 0
    ownership_words = packed.CHECKSUM_WORDS + ((area + 3) // 4) if head.flags & packed.HAS_OWNERSHIP else 0
    row_words = packed.CHECKSUM_WORDS + (target_bytes // 4) if head.flags & packed.HAS_TARGETS else 0
    _expect(len(words) == checked_end + policy_words + ownership_words + (moves * row_words))
    ends = [policy_words, policy_words + ownership_words]
    policies, ownership, targets = np.split(words[checked_end:], ends)
    return _StoredGame(head, stored, policy_ends, policies, ownership, targets.reshape(moves, row_words))


class _Replay:
    """One game, played forward only."""

    def __init__(self, record: _StoredGame, shape: Shape) -> None:
        self.record, self._played, self.moves = record, 0, events.moves(events.array(record.events))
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
    parts: list[Any],
    part_numbers: Array,
    positions: Array,
    shape: Shape,
    encoder: Encoder,
    symmetries: Array,
    images: Array,
    out: dict[str, Array],
) -> int | None:
    """Write each position to its row of `out`. Return the first row that is damaged, or None."""
    replay, replayed = None, None
    area, target_bytes = shape[0] * shape[1], out["targets"].shape[1] if "targets" in out else 0
    rows: list[int] = np.lexsort((positions, part_numbers)).tolist()  # so that each game is played once
    for row in rows:
        index, words = parts[part_numbers[row]]
        entries, stored = index.view("<u8").reshape(-1, 2), words.view("<u4")
        position, k = int(positions[row]), symmetries[row]
        number = bisect.bisect_right(entries[:, 0], position, 1, len(entries) - 1) - 1
        (first, start), (after, end) = entries[number : number + 2].tolist()
        try:
            _expect(first <= position < after and start <= end <= len(stored))
            if replay is None or (part_numbers[row], number) != replayed:
                record = _open_game(stored[start:end], after - first, area, target_bytes)
                replay, replayed = _Replay(record, shape), (part_numbers[row], number)
            out["game"][row], out["move"][row] = number, position - first
            sources = sources_for(shape)[k]
            _write_row(replay, position - first, encoder, sources, images[k], out, row)
        except (LookupError, ValueError):
            return row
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
        out["globals"][row] = globals_of(game)
    next_player, next_action = replay.moves[move + 1] if move + 1 < len(replay.moves) else (player, 0)
    out["next_action"][row] = -1 if next_player == player else images[next_action]
    _write_optional_outputs(replay.record, move, images, out, row)


def _write_optional_outputs(
    record: _StoredGame, move: int, images: Array, out: dict[str, Array], row: int
) -> None:
    """Write the policy, the ownership and the targets, or zeros for those that the game lacks."""
    if "policy" in out:
        out["policy"][row] = 0
        if record.policy_ends:
            actions, weights = record.policy(move)
            out["policy"][row, images[actions]] = weights
    if "ownership" in out:
        out["ownership_known"][row], out["ownership"][row] = record.ownership.size > 0, 0
        if record.ownership.size:
            owners = _checked(record.ownership).view(np.int8)[: len(images) - 1]
            out["ownership"][row].view(np.int8)[images[:-1]] = out["player"][row] * owners
    if "targets" in out:
        out["targets_known"][row] = record.targets.size > 0
        if record.targets.size:
            out["targets"][row] = _checked(record.targets[move]).view(np.uint8)
