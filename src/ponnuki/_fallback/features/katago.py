"""The recent moves that KataGo shows to its networks, and their global inputs.

docs/katago.md has the rules.
"""

from __future__ import annotations

from itertools import islice, takewhile
from typing import TYPE_CHECKING

import numpy as np

from ponnuki._encodings import KATAGO_GLOBALS
from ponnuki._fallback.rules.history import Entry, newest_first
from ponnuki._position import events
from ponnuki.rules import BUTTON_POINTS, bonus_for

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ponnuki._fallback.rules.game import Game
    from ponnuki._support.types import Array

_MAX_SHOWN = 5
_KOMI_SCALE = 20


class RecentMoves:
    """A game's last moves, as KataGo shows them."""

    def __init__(self, game: Game) -> None:
        self._game, self._is_simple = game, game.rules.ko == "simple"
        passes = len(list(takewhile(self._is_pass, islice(self._counted_from(game.newest), 2))))
        has_passed = self._has_passed(game.newest, game.state.hash, game.state.player)
        is_friendly = game.rules.friendly_pass and game.rules.scoring == "area"
        is_hidden = is_friendly and passes == 1 and not has_passed
        self.pass_ends_phase = (passes > 0 or has_passed) and not is_hidden
        self.shown = [] if is_hidden else list(islice(self._showable(), _MAX_SHOWN))

    def _is_pass(self, move: Entry) -> bool:
        return events.unpack(move.event)[2] == self._game.area

    def _counted_from(self, newest: Entry | None) -> Iterator[Entry]:
        """Yield the moves since the button was taken, newest first."""
        entries = takewhile(
            lambda entry: entry.before.button == self._game.state.button, newest_first(newest)
        )
        return (entry for entry in entries if entry.is_move)

    def _has_passed(self, newest: Entry | None, stones_hash: int, player: int) -> bool:
        passing = events.pack(events.MOVE, player, self._game.area)
        return self._is_simple and any(
            move.event == passing and move.before.hash == stones_hash for move in self._counted_from(newest)
        )

    def _is_ending(self, move: Entry, player: int, hash_after: int) -> bool:
        if self._is_pass(move):
            follows_a_pass = any(map(self._is_pass, islice(self._counted_from(move.earlier), 1)))
            return follows_a_pass or self._has_passed(move.earlier, move.before.hash, player)
        stones = takewhile(lambda earlier: not self._is_pass(earlier), self._counted_from(move))
        repetitions = sum(stone.before.situation[:2] == (hash_after, -player) for stone in stones)
        return self._is_simple and repetitions >= 2

    def _showable(self) -> Iterator[Entry]:
        player, hash_after = -self._game.state.player, self._game.state.hash
        for move in (entry for entry in newest_first(self._game.newest) if entry.is_move):
            if events.unpack(move.event)[1] != player:
                return
            yield move
            if self._is_ending(move, player, hash_after):
                return
            player, hash_after = -player, move.before.hash


def globals_of(game: Game) -> Array:
    rules, state, past = game.rules, game.state, RecentMoves(game)
    by_area, limit = rules.scoring == "area", game.area + _KOMI_SCALE
    komi = (
        game.komi
        + (bonus_for(rules, game.handicap) if game.handicap > 1 else 0)
        - (BUTTON_POINTS * state.button)
    )
    if not by_area:
        komi += (sum(game.cells) + state.white_captures) - state.black_captures
    own_komi = max(-limit, min(-state.player * komi, limit))
    phase = (own_komi - game.area) % 2
    values = np.zeros(KATAGO_GLOBALS, np.float32)
    values[: len(past.shown)] = [events.unpack(move.event)[2] == game.area for move in past.shown]
    values[5] = own_komi / _KOMI_SCALE
    values[6:8] = {"simple": (0, 0), "positional": (1, 0.5), "situational": (1, -0.5)}[rules.ko]
    values[8:12] = rules.suicide, not by_area, rules.tax != "none", rules.tax == "all"
    values[14], values[17] = past.pass_ends_phase, game.is_button_free
    if by_area:
        values[18] = phase if phase < 0.5 else 1 - phase if phase < 1.5 else phase - 2
    return values
