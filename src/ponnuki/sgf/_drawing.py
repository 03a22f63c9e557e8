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


def svg_options(properties: Properties, shape: Shape) -> dict[str, Any]:
    """Return a node's markup as options for `Board.to_svg`. What is off the board is not drawn."""

    def points_in(values: list[str]) -> set[int]:
        rectangles = {rectangle for value in values for rectangle in _values.split_points(value)}
        return {point for rectangle in rectangles for point in _values.read_rectangle(rectangle, shape) or ()}

    labels = [value.partition(":") for value in properties.get("LB", ())]
    options: dict[str, Any] = {
        "labels": {point: text for place, _, text in labels for point in points_in([place])},
        "marks": {
            point: kind for name, kind in _MARKS.items() for point in points_in(properties.get(name, []))
        },
        "ownership": np.zeros(shape),
    }
    for name, color in _TERRITORIES.items():
        options["ownership"].put(list(points_in(properties.get(name, []))), color)
    if view := points_in(properties.get("VW", [])):
        rows, cols = np.divmod(list(view), shape[1])
        options["crop"] = (rows.min(), cols.min()), (rows.max(), cols.max())
    return options


def letters_for(moves: list[tuple[int, int]], labels: dict[int, str], shape: Shape) -> dict[int, str]:
    """Return a node's labels, and an unused letter for each of its next moves that has none."""
    pass_action = shape[0] * shape[1]
    points = dict.fromkeys(action for _, action in moves if action != pass_action and action not in labels)
    unused = (letter for letter in string.ascii_letters if letter not in labels.values())
    return labels | dict(zip(points, unused, strict=False))


def move_name(move: tuple[int, int], shape: Shape) -> str:
    return f"{COLOR_NAMES[move[0]]} {to_vertex(move[1], shape)}"
