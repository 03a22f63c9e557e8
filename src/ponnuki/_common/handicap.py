"""Star points and handicap stones."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from ponnuki._support import checks
from ponnuki._support.constants import BLACK, WHITE
from ponnuki.coordinates import to_action, to_vertex

if TYPE_CHECKING:
    from ponnuki._support.types import Shape


def most_fixed(shape: Shape) -> int:
    """Return the largest fixed handicap that GTP allows on a board."""
    if min(shape) < 7:
        return 0
    return 9 if all(side % 2 and side > 7 for side in shape) else 4


def fixed_points(shape: Shape, count: int) -> list[int]:
    rows, cols = shape
    top, left = (3 if side > 11 else 2 for side in shape)
    bottom, right, middle, center = rows - 1 - top, cols - 1 - left, rows // 2, cols // 2
    corners = [(bottom, left), (top, right), (top, left), (bottom, right)]
    sides = [(middle, left), (middle, right), (bottom, center), (top, center)]
    has_center = count > 4 and count % 2
    points = (corners + sides)[: count - has_center] + [(middle, center)] * has_center
    return [row * cols + col for row, col in points]


def star_points(shape: Shape) -> list[int]:
    most = most_fixed(shape)
    return fixed_points(shape, min(most, 5) if min(shape) < 15 else most)


def handicap_points(handicap: object, shape: Shape) -> list[int]:
    """Return the points for a `handicap` argument: a count, or the points themselves."""
    rows, cols = shape
    if not isinstance(handicap, Iterable) or isinstance(handicap, str):
        count, most = checks.index("handicap", handicap, "a count or a list of points"), most_fixed(shape)
        if count != 0 and not 2 <= count <= most:
            expected = f"0, 2 to {most}, or a list of points" if most else "0 or a list of points"
            raise ValueError(f"handicap on {rows}x{cols} must be {expected}, not {checks.show(count)}")
        return fixed_points(shape, count)
    points: dict[int, None] = {}
    for move in handicap:
        point = to_action(move, shape, "handicap point")
        if point in points or point == rows * cols:
            raise ValueError(
                f"handicap must list distinct points, but has an extra {to_vertex(point, shape)}"
            )
        points[point] = None
    if len(points) == rows * cols:
        raise ValueError(f"handicap must leave a liberty, but fills all {rows * cols} points")
    return list(points)


def spread_out(shape: Shape, points: list[int], count: int) -> list[int]:
    """Add points up to `count`, each as far as can be from the others and from the edges."""
    rows, cols = np.indices(shape).reshape(2, -1)
    room = np.minimum.reduce([rows + 1, cols + 1, shape[0] - rows, shape[1] - cols]) * 1.5
    chosen: list[int] = []
    while len(chosen) < count:
        point = points[len(chosen)] if len(chosen) < len(points) else int(room.argmax())
        room = np.minimum(room, np.hypot(rows - rows[point], cols - cols[point]))
        chosen.append(point)
    return chosen


def opening_run(moves: list[tuple[int, int]], area: int) -> int:
    """Return how many of the first moves are Black's handicap stones: 0, or two or more.

    A run of White's right after them shows that a position was being set up instead.
    """
    is_stone = [action < area for _, action in moves[: area + 2]]
    players = [player * stone for (player, _), stone in zip(moves, is_stone, strict=False)]
    count = next((index for index, player in enumerate(players) if player != BLACK), len(players))
    return count if 2 <= count < area and players[count : count + 2] != [WHITE, WHITE] else 0
