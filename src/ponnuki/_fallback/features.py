"""The inputs of a network. docs/training.md says what each plane shows, and docs/katago.md has KataGo's.

To add a computed plane, write a function of a game and `history`, and give it a line in `FEATURES`.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np

from ponnuki._common import events
from ponnuki._common.encodings import KATAGO_GLOBALS, LADDER_BUDGET, Encoding
from ponnuki._fallback import flood
from ponnuki._fallback.board import BoardCore
from ponnuki._fallback.game import Entry, Game, newest_first
from ponnuki._fallback.ladders import laddered
from ponnuki._fallback.scoring import safe_marks, without_seki_areas
from ponnuki._support.constants import BLACK, EMPTY, WHITE
from ponnuki._support.types import Array, Mask
from ponnuki.rules import BUTTON_POINTS, bonus_for
from ponnuki.symmetry import sources_for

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
        button = self._game.state.button
        entries = takewhile(lambda entry: entry.before.button == button, newest_first(newest))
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
    bonus = bonus_for(rules, game.handicap) if game.handicap > 1 else 0
    komi = game.komi + bonus - (BUTTON_POINTS * state.button)
    if not by_area:
        komi += (sum(game.cells) + state.white_captures) - state.black_captures
    own_komi = max(-limit, min(-state.player * komi, limit))
    phase = (own_komi - game.area) % 2
    values = np.zeros(KATAGO_GLOBALS, np.float32)
    values[: len(past.shown)] = [events.unpack(move.event)[2] == game.area for move in past.shown]
    values[5] = own_komi / _KOMI_SCALE
    values[6:8] = {"simple": (0, 0), "positional": (1, 0.5), "situational": (1, -0.5)}[rules.ko]
    values[8:12] = rules.suicide, not by_area, rules.effective_tax != "none", rules.effective_tax == "all"
    values[14], values[17] = past.pass_ends_phase, game.is_button_free
    if by_area:
        values[18] = phase if phase < 0.5 else 1 - phase if phase < 1.5 else phase - 2
    return values


def _planes_of(game: Game, count: int, point_lists: Iterable[Iterable[int]]) -> Mask:
    """Return `count` planes, of which the first have these points set. A pass is left out."""
    planes = np.zeros((count, game.area + 1), bool)
    for plane, points in zip(planes, point_lists, strict=False):
        plane[list(points)] = True
    return planes[:, :-1]


def _own_and_opponent(game: Game, owners: list[int]) -> Mask:
    planes: Mask = np.equal.outer([game.state.player, -game.state.player], owners)
    return planes


def _points_of(moves: Iterable[Entry]) -> Iterable[list[int]]:
    return ([events.unpack(move.event)[2]] for move in moves)


def liberties(game: Game, history: int) -> Mask:
    planes = np.zeros((4, game.area), bool)
    for stones, points in flood.all_chains(game.cells, game.neighbors):
        if points:
            planes[min(len(points), 4) - 1, stones] = True
    return planes


def last_moves(game: Game, history: int) -> Mask:
    moves = (entry for entry in newest_first(game.newest) if entry.is_move)
    return _planes_of(game, history, _points_of(moves))


def passed(game: Game, history: int) -> Mask:
    return np.full((1, game.area), game.state.move_count > 0 and not last_moves(game, 1).any())


def ko(game: Game, history: int) -> Mask:
    player = game.state.player
    banned = [point for point in range(game.area) if game.refusal_of_stone(point, player) == "superko"]
    return _planes_of(game, 1, [banned if game.state.ko is None else [*banned, game.state.ko]])


def legal(game: Game, history: int) -> Mask:
    return game.legal_mask(eyes=True)[None, :-1]


def would_capture(game: Game, history: int) -> Mask:
    points = np.flatnonzero(legal(game, history)).tolist()
    player = game.state.player
    captures = [point for point in points if flood.captures(game.cells, game.neighbors, point, player)]
    return _planes_of(game, 1, [captures])


def ladders(game: Game, history: int) -> Mask:
    return _planes_of(game, 1, laddered(game.cells, game.neighbors, game.state.ko, LADDER_BUDGET))


def pass_alive(game: Game, history: int) -> Mask:
    return _own_and_opponent(game, safe_marks(game.cells, game.neighbors, game.rules.suicide))


def katago_moves(game: Game, history: int) -> Mask:
    """Return those of the last five moves that KataGo shows to its network."""
    return _planes_of(game, 5, _points_of(RecentMoves(game).shown))


def katago_ladders(game: Game, history: int) -> Mask:
    """Return the ladders now, one move ago and two moves ago, and then the ataris that start one."""
    shown, earlier_cells = RecentMoves(game).shown[:2], islice(game.positions(), 1, None)
    caught, ataris = laddered(game.cells, game.neighbors, game.state.ko, LADDER_BUDGET, -game.state.player)
    by_age = [caught]
    for move, cells in zip(shown, earlier_cells, strict=False):
        by_age.append(laddered(cells, game.neighbors, move.before.ko, LADDER_BUDGET)[0])
    return _planes_of(game, 4, [*(by_age[min(age, len(shown))] for age in range(3)), ataris])


def katago_areas(game: Game, history: int) -> Mask:
    """Return each side's area, with the dead stones in pass-alive areas off.

    It is empty under territory scoring.
    """
    if game.rules.scoring != "area":
        return _planes_of(game, 2, [])
    safe = safe_marks(game.cells, game.neighbors, game.rules.suicide)
    plain = flood.owners(game.cells, game.neighbors)
    owners = [first or second for first, second in zip(safe, plain, strict=True)]
    if game.rules.effective_tax != "none":
        owners = without_seki_areas(game.cells, game.neighbors, owners)
    return _own_and_opponent(game, owners)


class Feature(NamedTuple):
    """A function that computes some planes, and how many. `planes` is None if there are `history` of them."""

    compute: Callable[[Game, int], Mask]
    planes: int | None


# A name with an underscore is only for the named encodings.
FEATURES = {
    "liberties": Feature(liberties, 4),
    "last_moves": Feature(last_moves, None),
    "passed": Feature(passed, 1),
    "ko": Feature(ko, 1),
    "legal": Feature(legal, 1),
    "would_capture": Feature(would_capture, 1),
    "ladders": Feature(ladders, 1),
    "pass_alive": Feature(pass_alive, 2),
    "_katago_moves": Feature(katago_moves, 5),
    "_katago_ladders": Feature(katago_ladders, 4),
    "_katago_areas": Feature(katago_areas, 2),
}


def observe_globals(boards: list[BoardCore], out: Array) -> None:
    for row, board in enumerate(boards):
        out[row] = globals_of(board._snapshot())


def _feature_planes(name: str, game: Game, stones: Array) -> Mask:
    """Return all the planes of a feature. `stones` has a row for each position of the history."""
    player = game.state.player
    colors = {"own": player, "opponent": -player, "black": BLACK, "white": WHITE, "empty": EMPTY}
    is_one = {
        "zeros": False,
        "ones": True,
        "black_to_move": player == BLACK,
        "white_to_move": player == WHITE,
    }
    if name in colors:
        planes: Mask = stones == colors[name]
        return planes
    if name in is_one:
        return np.full((1, game.area), is_one[name])
    return FEATURES[name].compute(game, len(stones))


class Encoder:
    def __init__(self, encoding: Encoding) -> None:
        self.encoding = encoding

    def write(self, game: Game, out: Array, sources: Array | slice = slice(None)) -> None:
        """Write a game's planes to a flat array. Each point takes what is at its source."""
        encoding = self.encoding
        stones = np.zeros((encoding.history, game.area), np.int8)
        for age, cells in zip(range(encoding.history), game.positions(), strict=False):
            stones[age] = cells
        names = {name for name, _ in encoding.planes}
        features = {name: _feature_planes(name, game, stones) for name in names}
        planes = np.array([features[name][number] for name, number in encoding.planes])[:, sources]
        out.view(encoding.dtype)[:] = (planes.T if encoding.channels_last else planes).ravel()

    def one(self, board: BoardCore, k: int, out: Array | None) -> Array:
        game = board._snapshot()
        planes = np.empty(self.encoding.shape_for(game.shape), self.encoding.dtype) if out is None else out
        self.write(game, np.asarray(planes).reshape(-1), sources_for(game.shape)[k])
        return planes

    def many(self, boards: list[BoardCore], symmetries: Array, planes: Array, masks: Array) -> None:
        for row, (board, k) in enumerate(zip(boards, symmetries, strict=True)):
            game = board._snapshot()
            sources = sources_for(game.shape)[k]
            self.write(game, planes[row], sources)
            masks[row] = game.legal_mask(eyes=True)[[*sources.tolist(), game.area]]
