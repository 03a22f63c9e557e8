"""Boards as SVG pictures. Only numbers and fixed text go in, so nothing needs escaping."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

import numpy as np

from ponnuki._game.handicap import star_points
from ponnuki._support.constants import BLACK, WHITE
from ponnuki.coordinates import column_name

if TYPE_CHECKING:
    from ponnuki._support.types import Array, ArrayLike, Shape, Stones

_CELL = 24
_MARGIN = 34
_WIDEST = 760  # pixels on screen; a larger board is scaled down
_FILLS = {BLACK: "#161616", WHITE: "#f8f8f4"}


def render(
    stones: Stones,
    last_move: int | None,
    ownership: ArrayLike | None,
    policy: ArrayLike | None,
    dead: Collection[int],
) -> str:
    rows, cols = stones.shape
    width, height = (2 * _MARGIN + (side - 1) * _CELL for side in (cols, rows))
    scale = min(1, _WIDEST / max(width, height))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'width="{width * scale:.0f}" height="{height * scale:.0f}" '
        'font-family="sans-serif" font-size="10" text-anchor="middle">',
        f'<rect width="{width}" height="{height}" fill="#e3bb6b"/>',
        *_grid(stones.shape),
    ]
    for point in np.flatnonzero(stones).tolist():
        style = f'class="stone" fill="{_FILLS[stones.item(point)]}" stroke="#161616" stroke-width="0.8"'
        faded = ' opacity="0.45"' if point in dead else ""
        parts.append(_circle(point, cols, 11.3, style + faded))
    if ownership is not None:
        parts += _ownership(_overlay("ownership", ownership, stones.shape), stones)
    if policy is not None:
        parts += _policy(_overlay("policy", policy, stones.shape), cols)
    if last_move is not None and last_move < stones.size:
        style = 'class="last-move" fill="none" stroke="#e03c31" stroke-width="2"'
        parts.append(_circle(last_move, cols, 6, style))
    return "\n".join([*parts, "</svg>"])


def _center(point: int, cols: int) -> tuple[int, int]:
    row, col = divmod(point, cols)
    return _MARGIN + col * _CELL, _MARGIN + row * _CELL


def _circle(point: int, cols: int, radius: float, style: str) -> str:
    x, y = _center(point, cols)
    return f'<circle cx="{x}" cy="{y}" r="{radius:g}" {style}/>'


def _grid(shape: Shape) -> Iterator[str]:
    rows, cols = shape
    right, bottom = _center(rows * cols - 1, cols)
    xs, ys = range(_MARGIN, right + 1, _CELL), range(_MARGIN, bottom + 1, _CELL)
    lines = [f"M{x} {_MARGIN}V{bottom}" for x in xs] + [f"M{_MARGIN} {y}H{right}" for y in ys]
    yield f'<path d="{"".join(lines)}" stroke="#3b2f17" stroke-linecap="square" fill="none"/>'
    for point in star_points(shape):
        yield _circle(point, cols, 2.6, 'class="star" fill="#3b2f17"')
    for col, x in enumerate(xs):
        yield from (f'<text x="{x}" y="{y}">{column_name(col)}</text>' for y in (_MARGIN - 18, bottom + 25))
    for row, y in enumerate(ys):
        yield from (f'<text x="{x}" y="{y + 4}">{rows - row}</text>' for x in (_MARGIN - 22, right + 22))


def _overlay(name: str, values: ArrayLike, shape: Shape) -> Array:
    """Return one number a point. A last entry for the pass is dropped."""
    area, array = shape[0] * shape[1], np.asarray(values)
    if array.shape not in (shape, (area,), (area + 1,)):
        raise ValueError(f"{name} must have shape {shape}, ({area},) or ({area + 1},), not {array.shape}")
    if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        raise ValueError(f"{name} must hold finite numbers only")
    return array.ravel()[:area].astype(float)


def _ownership(values: Array, stones: Stones) -> Iterator[str]:
    """Draw a square that grows with certainty, except on a stone of the owner's colour."""
    for point in np.flatnonzero((np.abs(values) > 0.05) & (np.sign(values) != stones.ravel())).tolist():
        x, y = _center(point, stones.shape[1])
        side = 12 * min(abs(values[point]), 1) ** 0.5
        yield (
            f'<rect class="ownership" x="{x - side / 2:.1f}" y="{y - side / 2:.1f}" width="{side:.1f}" '
            f'height="{side:.1f}" fill="{_FILLS[BLACK if values[point] > 0 else WHITE]}"/>'
        )


def _policy(values: Array, cols: int) -> Iterator[str]:
    """Draw a disc whose opacity is the point's share of the highest value."""
    highest = values.max()
    for point in np.flatnonzero(values > max(highest, 0) / 100).tolist():
        style = f'class="policy" fill="#1565c0" fill-opacity="{0.1 + 0.75 * values[point] / highest:.2f}"'
        yield _circle(point, cols, 9.5, style)
