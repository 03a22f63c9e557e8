"""The input planes that are computed from a position. docs/training.md says what each one shows.

To add one, write a function that returns `bool[planes, area]` and give it a line in FEATURES, at the end of
this file. Do the same in the core's planes.pyx. Every call that takes an encoding then accepts its name.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ponnuki._encodings import LADDER_BUDGET
from ponnuki._fallback.features.katago import RecentMoves
from ponnuki._fallback.ladders import laddered
from ponnuki._fallback.rules import flood
from ponnuki._fallback.rules.history import Entry, newest_first
from ponnuki._fallback.scoring.pass_alive import safe_marks
from ponnuki._fallback.scoring.territory import without_seki_areas
from ponnuki._position import events

if TYPE_CHECKING:
    from ponnuki._fallback.rules.game import Game
    from ponnuki._support.types import Mask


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
    return _planes_of(
        game, history, _points_of(entry for entry in newest_first(game.newest) if entry.is_move)
    )


def ko(game: Game, history: int) -> Mask:
    banned = [
        point for point in range(game.area) if game.refusal_of_stone(point, game.state.player) == "superko"
    ]
    return _planes_of(game, 1, [banned if game.state.ko is None else [*banned, game.state.ko]])


def legal(game: Game, history: int) -> Mask:
    return game.legal_mask(eyes=True)[None, :-1]


def would_capture(game: Game, history: int) -> Mask:
    points = np.flatnonzero(legal(game, history)).tolist()
    captures = [
        point for point in points if flood.captures(game.cells, game.neighbors, point, game.state.player)
    ]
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
    safe, plain = (
        safe_marks(game.cells, game.neighbors, game.rules.suicide),
        flood.owners(game.cells, game.neighbors),
    )
    owners = [first or second for first, second in zip(safe, plain, strict=True)]
    if game.rules.tax != "none":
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
    "ko": Feature(ko, 1),
    "legal": Feature(legal, 1),
    "would_capture": Feature(would_capture, 1),
    "ladders": Feature(ladders, 1),
    "pass_alive": Feature(pass_alive, 2),
    "_katago_moves": Feature(katago_moves, 5),
    "_katago_ladders": Feature(katago_ladders, 4),
    "_katago_areas": Feature(katago_areas, 2),
}
