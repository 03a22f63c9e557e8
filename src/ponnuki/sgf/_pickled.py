"""Checks the tree that a pickle of a game or a node holds."""

from __future__ import annotations

import re
from collections.abc import Sized
from typing import Any

from ponnuki.sgf import _values
from ponnuki.sgf._scanner import Item

_STORED_RUN = re.compile(r"(?:;[BW]\[[a-z][a-z]\]\s*+)++")


def items_from_pickle(stored: Any) -> list[Item]:
    """Return the items in a pickle, if they spell one whole tree.

    Runs of moves may be stored as their text.
    """
    items: list[Item] = []
    depth = 0
    for number, item in enumerate(stored, 1):
        if item == "(" or item == ")":
            depth += 1 if item == "(" else -1
            items.append(item)
        elif isinstance(item, dict):
            if not all(isinstance(name, str) and isinstance(values, Sized) for name, values in item.items()):
                raise ValueError(f"item {number} is not a node")
            items.append({name: _values.as_values(name, values) for name, values in item.items()})
        elif _STORED_RUN.fullmatch(item):
            items += [{move[0]: [move[2:4]]} for move in item.split(";")[1:]]
        else:
            raise ValueError(f"item {number} is not a run of moves")
        if (depth > 0) != (number < len(stored)):
            raise ValueError("the parentheses do not match")
    return items
