"""The built-in engine's first guess at which moves are worth searching."""

import numpy as np

from ponnuki._common import patterns
from ponnuki._support.types import Array

_OFF_THE_BOARD = 3  # in a pattern
_SIDES = ((-1, 0), (0, -1), (0, 1), (1, 0))
_RING = ((-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1))
# What each feature adds to a move's logit. They were fitted to the moves of strong 9x9 games, and rounded.
_WEIGHTS = {
    "captures": 2.2,
    "saves": 2.0,
    "ataris": 1.2,
    "extends": 0.5,
    "self_atari": -0.9,
    "shape": 1.4,
    "shape_by_last": 0.7,
    "near_last": 1.1,
    "first_line": -0.8,
    "lonely_first_line": -2.5,
    "lonely_second_line": -1.7,
    "settled": -1.2,
    "ownership": 0.2,
}


def logits_for(stones: Array, liberties: Array, ownership: Array, last_moves: Array) -> Array:
    """Return a logit for each point of each board. The mover's stones and ownership are positive.

    `last_moves` has the action just played on each board, which may be the pass.
    """
    features = _features(stones, liberties, ownership, last_moves)
    logits = np.zeros(stones.shape, np.float32)
    for name, weight in _WEIGHTS.items():
        logits += np.float32(weight) * features[name]
    return logits.reshape(len(stones), -1)


def _features(stones: Array, liberties: Array, ownership: Array, last_moves: Array) -> dict[str, Array]:
    _, rows, cols = stones.shape
    row, col = np.indices((rows, cols))
    line = np.minimum(np.minimum(row, (rows - 1) - row), np.minimum(col, (cols - 1) - col))
    last_row, last_col = np.divmod(last_moves[:, None, None], cols)
    squared_distance = np.where(last_row < rows, ((row - last_row) ** 2) + ((col - last_col) ** 2), 99)

    # Each neighbour's liberties, up to 3, with its colour's sign; 0 if it is empty, and 4 off the board.
    around = _shifted((np.minimum(liberties, 3) * stones).astype(np.int8), _SIDES, 4)
    captures, saves = (around == -1).any(axis=0), (around == 1).any(axis=0)
    room = (around == 0).sum(axis=0) + (around == 2).sum(axis=0) + (3 * (around == 3).any(axis=0))
    ring = _shifted((stones % 3).astype(np.int32), _RING, _OFF_THE_BOARD)
    is_shapely = patterns.table()[np.tensordot(4 ** np.arange(7, -1, -1), ring, 1)] != 0
    is_lonely = ((ring == 0) | (ring == _OFF_THE_BOARD)).all(axis=0)
    return {
        "captures": captures,
        "saves": saves & (room > 1),
        "ataris": (around == -2).any(axis=0),
        "extends": (around == 2).any(axis=0) & (room > 2),
        "self_atari": (room < 2) & ~captures,
        "shape": is_shapely,
        "shape_by_last": is_shapely & (squared_distance <= 2),
        "near_last": squared_distance <= 5,
        "first_line": line == 0,
        "lonely_first_line": is_lonely & (line == 0),
        "lonely_second_line": is_lonely & (line == 1),
        "settled": ownership**2,
        "ownership": ownership,
    }


def _shifted(grids: Array, steps: tuple[tuple[int, int], ...], outside: int) -> Array:
    """Return what lies at each of these steps from every point: [step, board, row, col]."""
    count, rows, cols = grids.shape
    walled = np.full((count, rows + 2, cols + 2), outside, grids.dtype)
    walled[:, 1:-1, 1:-1] = grids
    return np.stack([walled[:, 1 + down :, 1 + right :][:, :rows, :cols] for down, right in steps])
