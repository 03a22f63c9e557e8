"""Questions about a board that take real work. Each is answered on a snapshot, into the caller's arrays."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ponnuki._fallback.ladders import laddered
from ponnuki._fallback.playouts.tactical import TacticalPlayout
from ponnuki._fallback.playouts.uniform import Playout
from ponnuki._fallback.rules import flood
from ponnuki._fallback.scoring import territory
from ponnuki._fallback.scoring.pass_alive import safe_marks
from ponnuki._support.seeds import mix
from ponnuki.rules import TAXES

if TYPE_CHECKING:
    from ponnuki._fallback.board import BoardCore
    from ponnuki._support.types import Array, Mask, Stones


def pass_alive(board: BoardCore, out: Stones) -> None:
    game = board._snapshot()
    out.flat[:] = safe_marks(game.cells, game.neighbors, game.rules.suicide)


def ladders(board: BoardCore, budget: int, caught: Mask) -> None:
    game = board._snapshot()
    caught.put(laddered(game.cells, game.neighbors, game.state.ko, budget)[0], True)


def playouts(
    board: BoardCore,
    key: int,
    patterns: Array | None,
    sacrifices: bool,
    areas: Array,
    lengths: Array,
    owned: Array,
) -> None:
    game, sums = board._snapshot(), owned.reshape(-1)
    for index in range(len(areas)):
        random = mix(key + index)
        playout = (
            Playout(game, random) if patterns is None else TacticalPlayout(game, random, patterns, sacrifices)
        )
        lengths[index] = playout.run()
        owners = flood.owners(playout.cells, game.neighbors)
        areas[index] = sum(owners)
        sums += owners


def count(
    board: BoardCore, dead: list[int], seki: list[int], by_territory: bool, tax: int, owners: Stones
) -> tuple[int, int]:
    game = board._snapshot()
    owners.flat[:], black, white = territory.count(
        game.cells, game.shape, dead, seki, by_territory, TAXES[tax]
    )
    return black, white
