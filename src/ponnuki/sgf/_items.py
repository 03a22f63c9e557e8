"""Whole lists of items: their main line, and the repairs that need to see more than one node."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sized
from typing import Any

from ponnuki.sgf._scanner import Item, Properties

DIAGRAM = "RN"  # the property that starts one of Sina's
_STORED_RUN = re.compile(r"(?:;[BW]\[[a-z][a-z]\]\s*+)++")


def main_line(items: list[Item]) -> list[Properties]:
    return [item for item in items[: items.index(")")] if isinstance(item, dict)]


def tidied(items: list[Item], doubts: list[str]) -> list[Item]:
    """Move Sina's diagrams, which replay the game from its start, to the root, as its last variations."""
    if items.count(")") == 1:
        return items
    game: list[Item] = []
    diagrams: list[Item] = []
    depth = 0  # within a diagram
    level = trunk_nodes = 0  # in the game
    are_in_place = True
    for index, item in enumerate(items):
        if depth or (index > 1 and item == "(" and _starts_diagram(items[index + 1])):
            diagrams.append(item)
            depth += (item == "(") - (item == ")")
            are_in_place = are_in_place and level == 1
        else:
            game.append(item)
            level += (item == "(") - (item == ")")
            trunk_nodes += level == 1 and isinstance(item, dict)
    if any(first == ")" and isinstance(second, dict) for first, second in itertools.pairwise(game)):
        doubts.append(
            "nodes follow a variation without a '(' of their own, and are read as another variation"
        )
    if not diagrams or (are_in_place and trunk_nodes == 1) or not isinstance(game[1], dict):
        return items
    doubts.append("diagrams, which start with RN, are read as variations from the root")
    opening, root, *rest = game
    return [opening, root, "(", *rest, *diagrams, ")"]


def _starts_diagram(item: Item) -> bool:
    return isinstance(item, dict) and next(iter(item), None) == DIAGRAM


def from_pickle(stored: Any) -> list[Item]:
    """Return the items from a pickle if they spell one whole tree. The first release packed runs of moves."""
    items: list[Item] = []
    depth = 0
    for number, item in enumerate(stored, 1):
        if item == "(" or item == ")":
            depth += 1 if item == "(" else -1
            items.append(item)
        elif isinstance(item, dict):
            if not all(isinstance(name, str) and isinstance(values, Sized) for name, values in item.items()):
                raise ValueError(f"item {number} is not a node")
            items.append(item)
        elif _STORED_RUN.fullmatch(item):
            items += [{move[0]: [move[2:4]]} for move in item.split(";")[1:]]
        else:
            raise ValueError(f"item {number} is not a run of moves")
        if (depth > 0) != (number < len(stored)):
            raise ValueError("the parentheses do not match")
    return items
