"""A node's markup, as options for a picture."""

import string
from typing import Any

import numpy as np

from ponnuki._support.constants import BLACK, COLOR_NAMES, WHITE
from ponnuki._support.types import Shape
from ponnuki.coordinates import to_vertex
from ponnuki.sgf import _values
from ponnuki.sgf._scanner import Properties

_MARKS = {"SL": "selected", "CR": "circle", "MA": "cross", "SQ": "square", "TR": "triangle"}
_TERRITORIES = {"TB": BLACK, "TW": WHITE}


def svg_options(node: Properties, shape: Shape) -> dict[str, Any]:
    """Return a node's markup as options for `Board.to_svg`. What is off the board is not drawn."""

    def points_in(values: list[str]) -> set[int]:
        rectangles = {rectangle for value in values for rectangle in _values.split_points(value)}
        return {point for rectangle in rectangles for point in _values.read_rectangle(rectangle, shape) or ()}

    labels = [value.partition(":") for value in node.get("LB", ())]
    options: dict[str, Any] = {
        "labels": {point: text for place, _, text in labels for point in points_in([place])},
        "marks": {point: kind for name, kind in _MARKS.items() for point in points_in(node.get(name, []))},
        "ownership": np.zeros(shape),
    }
    for name, color in _TERRITORIES.items():
        options["ownership"].put(list(points_in(node.get(name, []))), color)
    if view := points_in(node.get("VW", [])):
        rows, cols = np.divmod(list(view), shape[1])
        options["crop"] = (rows.min(), cols.min()), (rows.max(), cols.max())
    return options


def next_move_labels(
    moves: list[tuple[int, int] | None], labels: dict[int, str], shape: Shape
) -> tuple[dict[int, str], str]:
    """Return letters for the points of the next moves that have no label, and a line that names them all."""
    made = [move for move in moves if move]
    points = dict.fromkeys(action for _, action in made if action not in (*labels, shape[0] * shape[1]))
    unused = (letter for letter in string.ascii_letters if letter not in labels.values())
    names = ", ".join(f"{COLOR_NAMES[player]} {to_vertex(action, shape)}" for player, action in made)
    return dict(zip(points, unused, strict=False)), names and f"Next: {names}"
