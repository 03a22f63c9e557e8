"""A node's markup, as options for a picture."""

from __future__ import annotations

from typing import Any

import numpy as np

from ponnuki._support.constants import BLACK, WHITE
from ponnuki._support.types import Shape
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
