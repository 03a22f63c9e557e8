"""Runs playouts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ponnuki._fallback.playouts.tactical import TacticalPlayout
from ponnuki._fallback.playouts.uniform import Playout
from ponnuki._fallback.rules import flood
from ponnuki._support.seeds import mix

if TYPE_CHECKING:
    from ponnuki._fallback.board import BoardCore
    from ponnuki._support.types import Array


def run_playouts(
    board: BoardCore,
    key: int,
    is_tactical: bool,
    areas: Array,
    lengths: Array,
    owned: Array,
) -> None:
    """Play a game for each place in `areas`, and add its owners to `owned`."""
    game, sums = board._snapshot(), owned.reshape(-1)
    for index in range(len(areas)):
        random = mix(key + index)
        playout = TacticalPlayout(game, random) if is_tactical else Playout(game, random)
        lengths[index] = playout.run()
        owners = flood.owners(playout.cells, game.neighbors)
        areas[index] = sum(owners)
        sums += owners
