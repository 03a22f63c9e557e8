"""The functions on plain arrays, for a stack of boards: loops over those for one.

Each function stops at the first row that is refused, and returns its number; or else -1.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ponnuki._arrays.stacks import NO_KO
from ponnuki._fallback.arrays import functions as arrays
from ponnuki._support.constants import NO_CAP

if TYPE_CHECKING:
    from ponnuki._support.types import Array, Mask, Stones


def step_rows(
    boards: Array,
    actions: Array,
    cap: int,
    suicide: bool,
    after: Array,
    players: Array,
    captured: Array,
    passes: Array,
    counts: Array,
    terminal: Mask,
) -> int:
    max_moves = None if cap == NO_CAP else cap
    for row, arguments in enumerate(zip(boards, players, actions, passes, counts, strict=True)):
        try:
            result = arrays.step(*arguments, max_moves=max_moves, suicide=suicide)
        except ValueError:
            return row
        after[row], players[row], captured[row], passes[row], counts[row], terminal[row] = result
    return -1


def mask_rows(
    boards: Stones, players: Array, history: list[Stones], ko_points: Array, suicide: bool, masks: Mask
) -> int:
    for row, (board, player, ko) in enumerate(zip(boards, players, ko_points, strict=True)):
        earlier = [past[row] for past in history]
        try:
            masks[row] = arrays.legal_mask(board, player, history=earlier, ko_point=ko, suicide=suicide)
        except ValueError:
            return row
    return -1


def area_rows(boards: Stones, areas: Array) -> None:
    areas[:] = [arrays.area_score(board) for board in boards]


def ko_rows(boards: Stones, actions: Array, captured: Array, points: Array) -> int:
    for row, arguments in enumerate(zip(boards, actions, captured, strict=True)):
        try:
            point = arrays.ko_point(*arguments)
        except ValueError:
            return row
        points[row] = NO_KO if point is None else point
    return -1


def holds_stones(boards: Array) -> bool:
    return bool((np.sign(boards) == boards).all())
