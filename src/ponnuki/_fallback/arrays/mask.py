"""The legal mask, by floods on the whole board at once.

A flood fill for each point would be plainer, but engines call `legal_mask` for every move.
"""

from __future__ import annotations

import array
from typing import TYPE_CHECKING

import numpy as np

from ponnuki._fallback.rules import flood
from ponnuki._position.bitboards import Grid, actions_in, grid_for
from ponnuki._position.neighbors import neighbor_table
from ponnuki._support.constants import BLACK, EMPTY, WHITE

if TYPE_CHECKING:
    from ponnuki._support.types import Mask, Shape

# A point that a flood has not reached by then is left undecided. That keeps the time linear for a long chain.
_MAX_FLOOD_STEPS = 12
_DIGITS = {
    color: bytes(ord("1" if byte == color % 256 else "0") for byte in range(256)) for color in (BLACK, WHITE)
}


def _connected(grid: Grid, stones: int, start: int) -> int:
    reached = stones & start
    for _ in range(_MAX_FLOOD_STEPS):
        if reached == (reached := stones & (reached | grid.beside(reached))):
            break
    return reached


def mask_without_ko(cells: list[int], shape: Shape, player: int, suicide: bool) -> tuple[Mask, list[int]]:
    """Return the actions that `player` may take, ko aside, and the points with no empty neighbour.

    A point with an empty neighbour is always legal. A chain that touches such a point has a liberty besides
    any enclosed point. So an enclosed point is legal beside such a friend, and is suicide among such enemies.
    Only the remaining few need a flood fill of their own.
    """
    grid, data = grid_for(*shape), array.array("b", cells).tobytes()
    own, enemies = (int(data[::-1].translate(_DIGITS[color]), 2) for color in (player, -player))
    empty = grid.all ^ own ^ enemies
    enclosed = empty & ~grid.beside(empty)
    mask = np.frombuffer(data + b"\0", np.int8) == EMPTY
    if enclosed:
        beside_open = grid.beside(empty ^ enclosed)
        safe_own, safe_enemies = _connected(grid, own, beside_open), _connected(grid, enemies, beside_open)
        unproven = enclosed & ~grid.beside(safe_own)
        undecided = unproven & grid.beside((own ^ safe_own) | (enemies ^ safe_enemies))
        for action in actions_in(unproven):
            mask[action] = False
        for action in flood.playable(cells, neighbor_table(*shape), actions_in(undecided), player, suicide):
            mask[action] = True
    return mask, actions_in(enclosed)
