"""Boards as SVG pictures. The only text from outside is that of labels and captions, which is escaped."""

from __future__ import annotations

import textwrap
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ponnuki._common.handicap import star_points
from ponnuki._diagrams.figures import Figure
from ponnuki._support import checks
from ponnuki._support.checks import printable
from ponnuki._support.constants import BLACK, EMPTY, WHITE
from ponnuki._support.types import Array, ArrayLike, Move, Shape, Stones
from ponnuki.coordinates import column_name, to_action, to_rectangle

_CELL = 24
_MARGIN = 34
_WIDEST = 760  # pixels on screen; a larger board is scaled down
_NOTE_HEIGHT, _NOTE_CHARACTER = 16, 6.5
_WOOD = "#e3bb6b"
_FILLS = {BLACK: "#161616", WHITE: "#f8f8f4"}
_INKS = {BLACK: _FILLS[WHITE], WHITE: _FILLS[BLACK], EMPTY: _FILLS[BLACK]}  # by what is under them
_OTHER_SPACES = str.maketrans("\xa0\u3000", "  ")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"})
# Each path starts from the middle of its point.
_MARKS = {
    "circle": "m-6 0a6 6 0 1 0 12 0a6 6 0 1 0 -12 0",
    "cross": "m-5 -5l10 10m0 -10l-10 10",
    "selected": "m0 -7.5l7.5 7.5l-7.5 7.5l-7.5 -7.5z",
    "square": "m-5.5 -5.5h11v11h-11z",
    "triangle": "m0 -7.5l6.5 11.3h-13z",
}


class Overlays(NamedTuple):
    """The arguments of `Board.to_svg`, with the dead as actions."""

    last_move: int | None
    ownership: ArrayLike | None
    policy: ArrayLike | None
    dead: Collection[int]
    labels: Mapping[Any, object] | None
    marks: Mapping[Any, str] | None
    caption: str


class _View:
    """The part of a board that is drawn."""

    def __init__(self, shape: Shape, crop: tuple[Move, Move] | None) -> None:
        self.shape = shape
        self.rows, self.cols = map(range, shape) if crop is None else to_rectangle(crop, shape, "crop")

    def shown(self, points: Any) -> list[int]:
        cols = self.shape[1]
        return [
            point for point in map(int, points) if point // cols in self.rows and point % cols in self.cols
        ]

    def center(self, point: int) -> tuple[int, int]:
        row, col = divmod(point, self.shape[1])
        return _MARGIN + ((col - self.cols.start) * _CELL), _MARGIN + ((row - self.rows.start) * _CELL)

    def circle(self, point: int, radius: float, style: str) -> str:
        x, y = self.center(point)
        return f'<circle cx="{x}" cy="{y}" r="{radius:g}" {style}/>'


def render(figure: Figure, overlays: Overlays, crop: tuple[Move, Move] | None) -> str:
    stones, view = figure.stones, _View(figure.stones.shape, crop)
    labels = {**figure.numbers, **_by_point("labels", overlays.labels, stones.shape)}
    given_marks = _by_point("marks", overlays.marks, stones.shape)
    kinds = {point: checks.choice("a mark", kind, _MARKS) for point, kind in given_marks.items()}
    marks = {point: kind for point, kind in kinds.items() if point not in labels}  # or neither is legible
    width, board_height = ((2 * _MARGIN) + ((len(side) - 1) * _CELL) for side in (view.cols, view.rows))
    in_view = {stones.size, *view.shown(figure.notes.values())}
    # Underscores keep each note on one line.
    unbroken = [note.replace(" ", "_") for note, action in figure.notes.items() if action in in_view]
    columns = int(width / _NOTE_CHARACTER)
    notes = [line.replace("_", " ") for line in textwrap.wrap(", ".join(unbroken), columns)]
    notes += textwrap.wrap(printable(overlays.caption), columns)
    height = board_height + (_NOTE_HEIGHT * len(notes)) + (6 * bool(notes))
    scale = min(1, _WIDEST / max(width, board_height))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'width="{width * scale:.0f}" height="{height * scale:.0f}" '
        'font-family="sans-serif" font-size="10" text-anchor="middle">',
        f'<rect width="{width}" height="{height}" fill="{_WOOD}"/>',
        *_grid(view),
    ]
    for point in view.shown(np.flatnonzero(stones)):
        style = f'class="stone" fill="{_FILLS[stones.item(point)]}" stroke="#161616" stroke-width="0.8"'
        faded = ' opacity="0.45"' if point in overlays.dead else ""
        parts.append(view.circle(point, 11.3, style + faded))
    if overlays.ownership is not None:
        parts += _ownership(_overlay("ownership", overlays.ownership, stones.shape), stones, view)
    if overlays.policy is not None:
        parts += _policy(_overlay("policy", overlays.policy, stones.shape), view)
    for point in view.shown({overlays.last_move}.difference([None], labels, marks)):
        parts.append(view.circle(point, 6, 'class="last-move" fill="none" stroke="#e03c31" stroke-width="2"'))
    parts += [_mark(marks[point], point, stones.item(point), view) for point in view.shown(sorted(marks))]
    parts += [_label(labels[point], point, stones.item(point), view) for point in view.shown(labels)]
    for index, line in enumerate(notes, 1):
        place = f'x="{width / 2:g}" y="{(board_height + (index * _NOTE_HEIGHT)) - 4}"'
        parts.append(f'<text class="note" {place} font-size="11">{line.translate(_ENTITIES)}</text>')
    return "\n".join([*parts, "</svg>"])


def _point(move: Move, shape: Shape, name: str) -> int:
    if (action := to_action(move, shape, name)) == shape[0] * shape[1]:
        raise ValueError(f"{name} must be a point, not the pass")
    return action


def _by_point(name: str, values: Mapping[Any, Any] | None, shape: Shape) -> dict[int, Any]:
    if not isinstance(values, Mapping | None):
        raise TypeError(f"{name} must be a dict whose keys are points, not {checks.show(values)}")
    return {_point(move, shape, f"a key of {name}"): value for move, value in (values or {}).items()}


def _grid(view: _View) -> Iterator[str]:
    rows, cols = view.shape
    right, bottom = view.center((view.rows[-1] * cols) + view.cols[-1])
    xs, ys = range(_MARGIN, right + 1, _CELL), range(_MARGIN, bottom + 1, _CELL)
    # Where a crop cuts the board, the lines run on a little.
    stub = _CELL // 2
    top, low = _MARGIN - (stub * (view.rows.start > 0)), bottom + (stub * (view.rows.stop < rows))
    left, far = _MARGIN - (stub * (view.cols.start > 0)), right + (stub * (view.cols.stop < cols))
    lines = [f"M{x} {top}V{low}" for x in xs] + [f"M{left} {y}H{far}" for y in ys]
    yield f'<path d="{"".join(lines)}" stroke="#3b2f17" stroke-linecap="square" fill="none"/>'
    for point in view.shown(star_points(view.shape)):
        yield view.circle(point, 2.6, 'class="star" fill="#3b2f17"')
    for col, x in zip(view.cols, xs, strict=True):
        yield from (f'<text x="{x}" y="{y}">{column_name(col)}</text>' for y in (_MARGIN - 18, bottom + 25))
    for row, y in zip(view.rows, ys, strict=True):
        yield from (f'<text x="{x}" y="{y + 4}">{rows - row}</text>' for x in (_MARGIN - 22, right + 22))


def _mark(kind: str, point: int, under: int, view: _View) -> str:
    (x, y), path = view.center(point), _MARKS[kind]
    style = f'stroke="{_INKS[under]}" stroke-width="1.6" fill="{"none" if under else _WOOD}"'
    return f'<path class="mark {kind}" d="M{x} {y}{path}" {style}/>'


def _label(value: object, point: int, under: int, view: _View) -> str:
    text, (x, y) = printable(str(value).translate(_OTHER_SPACES)), view.center(point)
    size = max(6, min(13, 30 // max(len(text), 1)))
    clearing = "" if under else view.circle(point, 9, f'fill="{_WOOD}"')
    style = f'x="{x}" y="{y + (0.36 * size):.1f}" font-size="{size}" fill="{_INKS[under]}"'
    return f'{clearing}<text class="label" {style}>{text.translate(_ENTITIES)}</text>'


def _overlay(name: str, values: ArrayLike, shape: Shape) -> Array:
    """Return one number a point. A last entry for the pass is dropped."""
    area, array = shape[0] * shape[1], np.asarray(values)
    if array.shape not in (shape, (area,), (area + 1,)):
        raise ValueError(f"{name} must have shape {shape}, ({area},) or ({area + 1},), not {array.shape}")
    if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        raise ValueError(f"{name} must hold finite numbers only")
    return array.ravel()[:area].astype(float)


def _ownership(values: Array, stones: Stones, view: _View) -> Iterator[str]:
    """Draw a square that grows with certainty, except on a stone of the owner's colour."""
    for point in view.shown(np.flatnonzero((np.abs(values) > 0.05) & (np.sign(values) != stones.ravel()))):
        x, y = view.center(point)
        side = 12 * min(abs(values[point]), 1) ** 0.5
        yield (
            f'<rect class="ownership" x="{x - side / 2:.1f}" y="{y - side / 2:.1f}" width="{side:.1f}" '
            f'height="{side:.1f}" fill="{_FILLS[BLACK if values[point] > 0 else WHITE]}"/>'
        )


def _policy(values: Array, view: _View) -> Iterator[str]:
    """Draw a disc whose opacity is the point's share of the highest value."""
    highest = values.max()
    for point in view.shown(np.flatnonzero(values > max(highest, 0) / 100)):
        style = f'class="policy" fill="#1565c0" fill-opacity="{0.1 + 0.75 * values[point] / highest:.2f}"'
        yield view.circle(point, 9.5, style)
