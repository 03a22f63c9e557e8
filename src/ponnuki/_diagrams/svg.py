"""Boards as SVG pictures. The only text from outside is that of labels and captions, which is escaped."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, SupportsIndex

import numpy as np

from ponnuki._common.handicap import star_points
from ponnuki._diagrams.figures import Figure
from ponnuki._support import checks
from ponnuki._support.checks import printable
from ponnuki._support.constants import BLACK, EMPTY, WHITE
from ponnuki._support.types import Array, ArrayLike, Crop, Move, Shape, Stones
from ponnuki.coordinates import column_name, to_action, to_rectangle

CELL, STONE_RADIUS = 24, 11.3
_MARGIN, _BARE_MARGIN = 34, 16  # with coordinates, and without
_WIDEST = 760  # pixels on screen; a larger board is scaled down
_NOTE_HEIGHT, _NOTE_CHARACTER = 16, 6.5
_NARROWEST_NOTE = 180
_LINES_ROUND_A_CROP = 2
_SPACES_AND_SOFT_HYPHEN = str.maketrans("\u3000\t", "  ", "\xad")
_NO_BREAK_SPACE_AND_JOINERS = "\xa0\u200c\u200d"
# A line may break before a space, or at a Chinese or Japanese character, but not before closing punctuation.
_WORD = re.compile(" *(?:[^ \u2e80-\u9fff\uff00-\uffef]+|.)[、。，．：）」』！？ー]{0,2}")
_RESULT_OPTIONS = ("labels", "marks", "caption", "crop", "style", "size", "coordinates")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"})
# Each path starts from the middle of its point.
_MARKS = {
    "circle": "m-6 0a6 6 0 1 0 12 0a6 6 0 1 0 -12 0",
    "cross": "m-5 -5l10 10m0 -10l-10 10",
    "selected": "m0 -7.5l7.5 7.5l-7.5 7.5l-7.5 -7.5z",
    "square": "m-5.5 -5.5h11v11h-11z",
    "triangle": "m0 -7.5l6.5 11.3h-13z",
}


class Svg(str):
    """The text of a picture, which a notebook displays."""

    __slots__ = ()

    def _repr_svg_(self) -> str:
        return str(self)


class Disc(NamedTuple):
    """A candidate move."""

    action: int
    win_rate: float
    visits: int


class _Style(NamedTuple):
    board: str
    lines: str
    black: str
    white: str
    last_move: str
    policy: str
    policy_radius: float
    edge_width: float


_STYLES = {
    "wood": _Style("#e3bb6b", "#3b2f17", "#161616", "#f8f8f4", "#e03c31", "#1565c0", 9.5, 1),
    "print": _Style("#ffffff", "#000000", "#000000", "#ffffff", "", "#000000", 5, 2.4),
}


def render(
    figure: Figure,
    *,
    last_move: int | None = None,
    ownership: ArrayLike | None = None,
    policy: ArrayLike | None = None,
    dead: Collection[int] = (),
    discs: Sequence[Disc] = (),
    labels: Mapping[Any, object] | None = None,
    marks: Mapping[Any, str] | None = None,
    caption: str | None = "",
    crop: Crop = None,
    style: str = "wood",
    size: SupportsIndex | None = None,
    coordinates: bool = True,
) -> Svg:
    """Draw a figure with the options of `Board.to_svg`. Here `dead` lists every stone that is faded."""
    stones, shape = figure.stones, figure.stones.shape
    texts = {**figure.numbers, **_by_point("labels", labels, shape)}
    kinds = _by_point("marks", marks, shape)
    if isinstance(crop, str) and crop == "auto":
        marked = [*texts, *kinds, *(disc.action for disc in discs)]
        crop = _corners_round([*np.flatnonzero(stones), *marked], shape)
    canvas = Canvas(shape, crop, style, coordinates)
    parts = [*canvas.grid(), *canvas.stones(stones, set(dead))]
    if ownership is not None:
        parts += canvas.ownership(_overlay("ownership", ownership, shape), stones, texts)
    if policy is not None:
        parts += canvas.policy(_overlay("policy", policy, shape))
    parts += [*canvas.discs(discs, texts), *canvas.markup(stones, last_move, texts, kinds)]
    pass_action = stones.size
    in_view = {pass_action, *canvas.shown(figure.notes.values())}
    # A no-break space keeps each note on one line.
    notes = [note.replace(" ", "\xa0") for note, action in figure.notes.items() if action in in_view]
    return canvas.finished(parts, [*filter(None, [", ".join(notes)]), *_lines_of(caption or "")], size)


def render_result(figure: Figure, own: dict[str, Any], options: dict[str, Any]) -> Svg:
    """Draw a result. The user's options replace its own, except that labels and marks are added to them."""
    if unknown := options.keys() - _RESULT_OPTIONS:
        raise TypeError(
            f"to_svg takes {', '.join(_RESULT_OPTIONS)} here, and not {checks.show(min(unknown))}"
        )
    markup = {
        name: own.get(name, {}) | _by_point(name, options.get(name), figure.stones.shape)
        for name in ("labels", "marks")
    }
    return render(figure, **(own | options | markup))


def render_count(count: Any, own: dict[str, Any], options: dict[str, Any]) -> Svg:
    """Draw an `Outcome` or an `Estimate`."""
    shown = {"ownership": count.ownership, "dead": count.dead, "labels": dict.fromkeys(count.doubtful, "?")}
    return render_result(Figure(count.stones, {}, {}), shown | own, options)


class Canvas:
    """The part of a board that is drawn, and the elements that can go on it."""

    def __init__(self, shape: Shape, crop: Any = None, style: str = "wood", coordinates: bool = True) -> None:
        self._shape, self._has_coordinates = shape, coordinates
        self._rows, self._cols = map(range, shape) if crop is None else to_rectangle(crop, shape, "crop")
        self._style = _STYLES[checks.choice("style", style, _STYLES)]
        self._is_in_color = style != "print"
        self.margin = _MARGIN if coordinates else _BARE_MARGIN
        self.fills = {BLACK: self._style.black, WHITE: self._style.white}

    def shown(self, points: Iterable[Any]) -> list[int]:
        cols = self._shape[1]
        return [
            point for point in map(int, points) if point // cols in self._rows and point % cols in self._cols
        ]

    def _center(self, point: int) -> tuple[int, int]:
        row, col = divmod(point, self._shape[1])
        across, down = col - self._cols.start, row - self._rows.start
        return self.margin + (across * CELL), self.margin + (down * CELL)

    def _circle(self, point: int, radius: float, attributes: str) -> str:
        x, y = self._center(point)
        return f'<circle cx="{x}" cy="{y}" r="{radius:g}" {attributes}/>'

    def _ink_on(self, color: int) -> str:
        return self.fills[WHITE if color == BLACK else BLACK]

    def finished(self, parts: list[str], paragraphs: list[str], size: SupportsIndex | None = None) -> Svg:
        """Return the whole picture, with some text below the board."""
        board_width = (2 * self.margin) + ((len(self._cols) - 1) * CELL)
        board_height = (2 * self.margin) + ((len(self._rows) - 1) * CELL)
        width = max(board_width, _NARROWEST_NOTE) if paragraphs else board_width
        left, columns = (board_width - width) / 2, int((width - 8) / _NOTE_CHARACTER)
        lines = [line for paragraph in paragraphs for line in _wrapped(paragraph, columns)]
        height = board_height + (_NOTE_HEIGHT * len(lines)) + (6 * bool(lines))
        scale = min(1, _WIDEST / max(width, board_height))
        if size is not None:
            scale = checks.integer("size", size, 1, 10**6) / width
        heading = [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left:g} 0 {width} {height}" '
            f'width="{width * scale:.0f}" height="{height * scale:.0f}" '
            'font-family="sans-serif" font-size="10" text-anchor="middle">',
            f'<rect x="{left:g}" width="{width}" height="{height}" fill="{self._style.board}"/>',
        ]
        notes = [
            f'<text class="note" x="{board_width / 2:g}" y="{(board_height + (number * _NOTE_HEIGHT)) - 4}" '
            f'font-size="11">{line.translate(_ENTITIES)}</text>'
            for number, line in enumerate(lines, 1)
        ]
        return Svg("\n".join([*heading, *parts, *notes, "</svg>"]))

    def grid(self) -> Iterator[str]:
        (rows, cols), left, top, style = self._shape, self.margin, self.margin, self._style
        right, bottom = self._center((self._rows[-1] * cols) + self._cols[-1])
        xs, ys = range(left, right + 1, CELL), range(top, bottom + 1, CELL)
        # Where a crop cuts the board, the lines run on a little.
        stub = CELL // 2
        y1, y2 = top - (stub * (self._rows.start > 0)), bottom + (stub * (self._rows.stop < rows))
        x1, x2 = left - (stub * (self._cols.start > 0)), right + (stub * (self._cols.stop < cols))
        lines = [(col in (0, cols - 1), f"M{x} {y1}V{y2}") for col, x in zip(self._cols, xs, strict=True)]
        lines += [(row in (0, rows - 1), f"M{x1} {y}H{x2}") for row, y in zip(self._rows, ys, strict=True)]
        for is_edge, width in ((False, 1), (True, style.edge_width)):
            path = "".join(line for kind, line in lines if kind == is_edge)
            yield f'<path d="{path}" stroke="{style.lines}" stroke-width="{width}" stroke-linecap="square"/>'
        for point in self.shown(star_points(self._shape)):
            yield self._circle(point, 2.6, f'class="star" fill="{style.lines}"')
        if not self._has_coordinates:
            return
        for col, x in zip(self._cols, xs, strict=True):
            yield from (f'<text x="{x}" y="{y}">{column_name(col)}</text>' for y in (top - 18, bottom + 25))
        for row, y in zip(self._rows, ys, strict=True):
            yield from (f'<text x="{x}" y="{y + 4}">{rows - row}</text>' for x in (left - 22, right + 22))

    def stones(self, stones: Stones, dead: Collection[int]) -> Iterator[str]:
        outline = f'stroke="{self.fills[BLACK]}" stroke-width="0.8"'
        for point in self.shown(np.flatnonzero(stones)):
            faded = ' opacity="0.45"' if point in dead else ""
            fill = self.fills[stones.item(point)]
            yield self._circle(point, STONE_RADIUS, f'class="stone" fill="{fill}" {outline}{faded}')

    def ownership(self, values: Array, stones: Stones, labelled: Collection[int]) -> Iterator[str]:
        """Draw a square that grows with certainty, except on a label or a stone of the owner's colour."""
        is_shown = (np.abs(values) > 0.05) & (np.sign(values) != stones.ravel())
        is_shown[list(labelled)] = False
        for point in self.shown(np.flatnonzero(is_shown)):
            (x, y), fill = self._center(point), self.fills[BLACK if values[point] > 0 else WHITE]
            side = 12 * min(abs(values[point]), 1) ** 0.5
            outline = f' stroke="{self._style.lines}" stroke-width="0.6"' if fill == self._style.board else ""
            yield (
                f'<rect class="ownership" x="{x - side / 2:.1f}" y="{y - side / 2:.1f}" width="{side:.1f}" '
                f'height="{side:.1f}" fill="{fill}"{outline}/>'
            )

    def policy(self, values: Array) -> Iterator[str]:
        """Draw a disc whose opacity is the point's share of the highest value."""
        highest, fill, radius = values.max(), self._style.policy, self._style.policy_radius
        for point in self.shown(np.flatnonzero(values > max(highest, 0) / 100)):
            opacity = 0.1 + (0.75 * values[point] / highest)
            yield self._circle(point, radius, f'class="policy" fill="{fill}" fill-opacity="{opacity:.2f}"')

    def discs(self, discs: Sequence[Disc], labelled: Collection[int]) -> Iterator[str]:
        """Draw the first candidate in blue, and the others from green to red as their visits fall."""
        most_visits = max([1, *(disc.visits for disc in discs)])
        for rank, (point, win_rate, visits) in enumerate(discs):
            if point in labelled or not self.shown([point]):
                continue
            share, (x, y) = (max(visits, 0) / most_visits) ** 0.5, self._center(point)
            if self._is_in_color:
                fill = f"hsl({120 * share:.0f},70%,68%)" if rank else "#6fdcf0"
            else:
                fill = "#e8e8e8" if rank else "#c0c0c0"
            count = f"{visits / 1e3:.0f}k" if visits > 9999 else str(visits)
            if visits >= 999_500:
                count = f"{visits / 1e6:.1f}M"
            look = f'fill="{fill}" stroke="#555555" stroke-width="0.4"'
            yield self._circle(point, STONE_RADIUS, f'class="candidate" {look}')
            yield f'<text class="win-rate" x="{x}" y="{y}" font-size="8.5">{100 * win_rate:.1f}</text>'
            yield f'<text class="visits" x="{x}" y="{y + 7.5}" font-size="6.5">{count}</text>'

    def markup(
        self, stones: Stones, last_move: int | None, labels: Mapping[int, object], marks: Mapping[int, str]
    ) -> Iterator[str]:
        """Draw labels, marks and the ring on the last move. A point gets only the first of these."""
        paths = {point: _MARKS[checks.choice("a mark", kind, _MARKS)] for point, kind in marks.items()}
        if last_move is not None and last_move not in (*labels, *marks) and self.shown([last_move]):
            ink = self._style.last_move or self._ink_on(stones.item(last_move))
            yield self._circle(last_move, 6, f'class="last-move" fill="none" stroke="{ink}" stroke-width="2"')
        for point in self.shown(sorted(marks.keys() - labels.keys())):
            (x, y), under = self._center(point), stones.item(point)
            fill = self._style.board if under == EMPTY else "none"
            look = f'stroke="{self._ink_on(under)}" stroke-width="1.6" fill="{fill}"'
            yield f'<path class="mark {marks[point]}" d="M{x} {y}{paths[point]}" {look}/>'
        for point in self.shown(labels):
            yield from self._label(_lines_of(labels[point]) or [""], point, stones.item(point))

    def _label(self, lines: list[str], point: int, under: int) -> Iterator[str]:
        (x, y), widest = self._center(point), max(1, *map(_width_of, lines))
        size = max(6, min(13, int(30 / widest), 19 // len(lines)))
        if under == EMPTY:
            yield self._circle(point, 9, f'fill="{self._style.board}"')
        for number, line in enumerate(lines):
            baseline = y + (size * (0.36 + number - ((len(lines) - 1) / 2)))
            look = f'x="{x}" y="{baseline:.1f}" font-size="{size}" fill="{self._ink_on(under)}"'
            yield f'<text class="label" {look}>{line.translate(_ENTITIES)}</text>'


def _lines_of(text: object) -> list[str]:
    """Return a text's lines, with any character that has no place in a picture spelled out."""
    return [
        "".join(each if each in _NO_BREAK_SPACE_AND_JOINERS else printable(each) for each in line)
        for line in str(text).translate(_SPACES_AND_SOFT_HYPHEN).splitlines()
    ]


def _width_of(text: str) -> float:
    """Return about how wide a text is, counted in small letters."""
    width = 0.0
    for character in text:
        if unicodedata.east_asian_width(character) in "WF":  # as Chinese, Japanese and Korean are
            width += 2
        elif character in "MWmw@":
            width += 1.7
        else:
            width += 1.25 if character.isupper() else 1
    return width


def _wrapped(paragraph: str, columns: int) -> Iterator[str]:
    """Break a paragraph into lines. A word that is wider than the picture breaks anywhere."""
    line, used = "", 0.0
    for word in _WORD.findall(paragraph):
        pieces = [word] if _width_of(word) <= columns else list(word)
        for piece in pieces:
            if used + _width_of(piece) > columns:
                yield line.replace("\xa0", " ")
                line, used, piece = "", 0, piece.lstrip(" ")
            line, used = line + piece, used + _width_of(piece)
    yield line.replace("\xa0", " ")


def _corners_round(points: list[Any], shape: Shape) -> tuple[Move, Move] | None:
    """Return a crop that has these points, some lines round them, and any edge that is near."""
    on_the_board = [point for point in points if point < shape[0] * shape[1]]
    if not on_the_board:
        return None
    firsts, lasts = [], []
    for lines, length in zip(np.divmod(on_the_board, shape[1]), shape, strict=True):
        first, last = int(lines.min()) - _LINES_ROUND_A_CROP, int(lines.max()) + _LINES_ROUND_A_CROP
        firsts.append(0 if first <= _LINES_ROUND_A_CROP else first)
        lasts.append(length - 1 if last >= length - 1 - _LINES_ROUND_A_CROP else last)
    return (firsts[0], firsts[1]), (lasts[0], lasts[1])


def _point(move: Move, shape: Shape, name: str) -> int:
    if (action := to_action(move, shape, name)) == shape[0] * shape[1]:
        raise ValueError(f"{name} must be a point, not the pass")
    return action


def _by_point(name: str, values: Mapping[Any, Any] | None, shape: Shape) -> dict[int, Any]:
    if not isinstance(values, Mapping | None):
        raise TypeError(f"{name} must be a dict whose keys are points, not {checks.show(values)}")
    return {_point(move, shape, f"a key of {name}"): value for move, value in (values or {}).items()}


def _overlay(name: str, values: ArrayLike, shape: Shape) -> Array:
    """Return one number a point. A last entry for the pass is dropped."""
    area, array = shape[0] * shape[1], np.asarray(values)
    if array.shape not in (shape, (area,), (area + 1,)):
        raise ValueError(f"{name} must have shape {shape}, ({area},) or ({area + 1},), not {array.shape}")
    if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        raise ValueError(f"{name} must hold finite numbers only")
    return array.ravel()[:area].astype(float)
