"""The tree of a record. Servers nest one level a move, so nothing here recurses."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sized
from typing import Any

from ponnuki._support import pickles
from ponnuki.sgf._scanner import Item, Properties

_PICKLE_FORMAT = 1
_RUN = re.compile(r"(?:;[BW]\[[a-z][a-z]\]\s*+)++")


class Node:
    """One node of a record. `node["C"]` gets a property's first value, or sets its only one."""

    __slots__ = {
        "children": "The nodes that can follow, the main line first.",
        "properties": "Each name's list of values, with escapes resolved.",
    }

    def __init__(self, properties: Properties | None = None) -> None:
        self.properties: Properties = {} if properties is None else properties
        self.children: list[Node] = []

    def __getitem__(self, name: str) -> str:
        return self.properties[name][0]

    def __setitem__(self, name: str, value: str) -> None:
        self.properties[name] = [value]

    def __contains__(self, name: str) -> bool:
        return name in self.properties

    def __iter__(self) -> Iterator[str]:
        return iter(self.properties)

    def get(self, name: str, default: str | None = None) -> str | None:
        """Return a property's first value, or `default`."""
        return next(iter(self.properties.get(name, ())), default)

    def __repr__(self) -> str:
        return f"<Node {self.properties!r}, {len(self.children)} children>"

    def __getstate__(self) -> dict[str, Any]:
        return {"format": _PICKLE_FORMAT, "items": list(flatten(self))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        with pickles.opened(state, "Node", _PICKLE_FORMAT) as fields:
            root = build(checked_items(fields["items"]))
            self.properties, self.children = root.properties, root.children


def checked_items(items: Any) -> list[Item]:
    """Return the items from a pickle if they spell one whole tree."""
    depth = 0
    for number, item in enumerate(items, 1):
        if item == "(" or item == ")":
            depth += 1 if item == "(" else -1
        elif isinstance(item, dict):
            if not all(isinstance(name, str) and isinstance(values, Sized) for name, values in item.items()):
                raise ValueError(f"item {number} is not a node")
        elif not _RUN.fullmatch(item):
            raise ValueError(f"item {number} is not a run of moves")
        if (depth > 0) != (number < len(items)):
            raise ValueError("the parentheses do not match")
    return list(items)


def build(items: list[Item]) -> Node:
    current = above_root = Node()
    branch_points = []
    for item in items:
        if item == "(":
            branch_points.append(current)
        elif item == ")":
            current = branch_points.pop()
        else:
            if isinstance(item, str):
                nodes = [{move[0]: [move[2:4]]} for move in item.split(";")[1:]]
            else:
                nodes = [{name: list(values) for name, values in item.items()}]
            for properties in nodes:
                current.children.append(Node(properties))
                current = current.children[-1]
    return above_root.children[0]


def flatten(root: Node) -> Iterator[Item]:
    pending: list[Node | str] = [")", root, "("]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            yield node
            continue
        yield node.properties
        for child in reversed(node.children):
            pending += [child] if len(node.children) == 1 else [")", child, "("]
