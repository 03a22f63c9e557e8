"""A board as an RGB array, drawn with NumPy alone."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ponnuki._position.handicap import star_points
from ponnuki._support.constants import BLACK, WHITE

if TYPE_CHECKING:
    from ponnuki._support.types import Array
    from ponnuki.board import Board

_WOOD, _INK, _SHELL, _RED = (227, 187, 107), (22, 22, 22), (248, 248, 244), (224, 60, 49)


def draw(board: Board) -> Array:
    rows, cols = board.shape
    cell = 25 if max(rows, cols) <= 40 else 7
    half = cell // 2
    image = np.full((rows * cell, cols * cell, 3), _WOOD, np.uint8)
    image[half::cell, half:-half] = image[half:-half, half::cell] = _INK
    tiles = image.reshape(rows, cell, cols, cell, 3).swapaxes(1, 2)
    distance = np.hypot(*(np.indices((cell, cell)) - half)) / cell

    def paint(points: Array | list[int], radius: float, color: tuple[int, int, int]) -> None:
        places = np.divmod(np.array(points, int), cols)
        cover = np.clip((radius - distance) * cell + 0.5, 0, 1)[..., None]
        tiles[places] = cover * color + (1 - cover) * tiles[places]

    paint(star_points(board.shape), 0.12, _INK)
    paint(np.flatnonzero(np.isin(board.stones, (BLACK, WHITE))), 0.48, _INK)
    paint(np.flatnonzero(board.stones == WHITE), 0.44, _SHELL)
    if board.last_move is not None and board.last_move != board.pass_action:
        paint([board.last_move], 0.16, _RED)
    return image
