"""Questions about a board that take real work. Each is answered on a snapshot, into the caller's arrays."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ponnuki._python import flood, territory
from ponnuki._python.ladders import laddered
from ponnuki._python.pass_alive import safe_marks
from ponnuki._python.playouts import Playout
from ponnuki._python.tactical import TacticalPlayout
from ponnuki._support.seeds import mix

if TYPE_CHECKING:
    from ponnuki._python.board import BoardCore
    from ponnuki._support.types import Array, Mask, Stones


def pass_alive(board: BoardCore, out: Stones) -> None:
    game = board._snapshot()
    out.flat[:] = safe_marks(game.cells, game.neighbors, game.rules.suicide)


def ladders(board: BoardCore, budget: int, caught: Mask) -> None:
    game = board._snapshot()
    caught.put(laddered(game.cells, game.neighbors, game.state.ko, budget), True)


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


def count(board: BoardCore, dead: list[int], seki: list[int], by_territory: bool, owners: Stones) -> int:
    game = board._snapshot()
    stones = sum(game.cells)
    lifted = territory.lift_dead(game.cells, game.shape, dead)
    if not by_territory:
        owners.flat[:] = flood.owners(game.cells, game.neighbors)
        return int(owners.sum())
    owners.flat[:] = territory.territory_owners(game.cells, game.shape, lifted, seki)
    return int(owners.sum()) - stones
