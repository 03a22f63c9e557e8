"""Splits SGF text into flat lists of items, one list for each game. Nothing here recurses."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple, Self, TypeAlias

from ponnuki.sgf._errors import SgfError

MOST_ITEMS = 2_000_000  # nodes, values and parentheses in one game

Properties: TypeAlias = dict[str, list[str]]
# "(", ")", a node's properties, or a run of nodes that hold one plain move each, such as ";B[aa];W[bb]".
Item: TypeAlias = str | Properties

# With no ';' it must go on with a property, as in "(SZ[" or "(GaMe[", and not with prose, as in "(Lee [9p]".
_START = re.compile(r"\(\s*+(?:;|(?:[BCW]|(?:[A-Z][a-z]{0,9}){2,3})\[)")
_STRAY_MOVE = re.compile(r";\s*+[BW]\s*+\[")
_VALUE = r"\[([^\]\\]*+(?:\\.[^\]\\]*+)*+)\]"
_MOVE = r";[BW]\[[a-z][a-z]\]"
# Spelling out five moves spares the regex engine most of its cost for each repeat.
_RUN = rf"(?:{_MOVE * 5}[ \r\n]*+|{_MOVE}[ \r\n]*+){{1,500}}(?=[;()])"
# Matching always succeeds short of the end, so that the search never restarts and stays linear.
_TOKEN = re.compile(rf"[\s\0\ufeff]*+(?:([A-Za-z]*+)\s*+{_VALUE}|({_RUN})|(.|\Z))", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:\r\n|\n\r|\r|\n|(.))", re.DOTALL)
_LOWER_CASE = dict.fromkeys(range(ord("a"), ord("z") + 1))


class Scanned(NamedTuple):
    items: list[Item]
    doubts: list[str]


class ComposedValue(str):
    """A value with an escaped colon. It remembers its spelling, which tells that colon from a separator."""

    spelling = ""

    @classmethod
    def of(cls, text: str, spelling: str) -> Self:
        value = cls(text)
        value.spelling = spelling
        return value


def scan(text: str) -> Iterator[Scanned]:
    start = _START.search(text)
    while start:
        scanned, end = _scan_game(text, start.start())
        start = _START.search(text, end)
        if _STRAY_MOVE.search(text, end, start.start() if start else len(text)):
            scanned.doubts.append("moves follow the game's closing ')', and are ignored")
        yield scanned


def _scan_game(text: str, start: int) -> tuple[Scanned, int]:
    items: list[Item] = []
    doubts: list[str] = []
    node: Properties | None = None
    values: list[str] | None = None
    depth = count = 0
    for token in _TOKEN.finditer(text, start):
        name, value, run, symbol = token.groups()
        count += len(run) // 6 if run else 1
        if count > MOST_ITEMS:
            raise SgfError(f"{_place(text, token)}: a game may have at most {MOST_ITEMS:,} nodes and values")
        if value is not None and (name or values is not None):
            if name:
                if node is None:
                    # Some programs leave out the ';' after a '('.
                    _check_place(items, doubts)
                    items.append(node := {})
                if not name.isupper():
                    name = name.translate(_LOWER_CASE) or name.upper()
                values = node.setdefault(name, [])
            values.append(_unescape(value) if "\\" in value else value)  # type: ignore[union-attr]
            continue
        node = values = None
        if run or symbol == ";":
            _check_place(items, doubts)
            items.append(run or (node := {}))
        elif symbol == "(" or symbol == ")":
            if symbol == ")" and items[-1] == "(":
                items.pop()
            else:
                items.append(symbol)
            depth += 1 if symbol == "(" else -1
            if depth == 0:
                return Scanned(items, doubts), token.end()
        elif symbol == "":
            break
        else:
            raise _syntax_error(text, token)
    doubts.append("the file ends without its closing ')', so it may be cut off")
    return Scanned(items + [")"] * depth, doubts), len(text)


def _check_place(items: list[Item], doubts: list[str]) -> None:
    if items[-1] == ")" and not doubts:
        doubts.append(
            "nodes follow a variation without a '(' of their own, and are read as another variation"
        )


def _unescape(spelling: str) -> str:
    text = spelling.replace("\\]", "]")
    if "\\" in text:
        text = _ESCAPE.sub(lambda escape: escape[1] or "", spelling)
    return ComposedValue.of(text, spelling) if "\\:" in spelling else text


def _offset(token: re.Match[str]) -> int:
    return next(token.start(group) for group in (1, 3, 4) if token[group] is not None)


def _place(text: str, token: re.Match[str]) -> str:
    offset = _offset(token)
    line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
    return f"line {line}, column {column}"


def _syntax_error(text: str, token: re.Match[str]) -> SgfError:
    offset = _offset(token)
    if token[4] and re.compile(r"[A-Za-z]*+\s*+(?:\[|\Z)").match(text, offset):
        cause = "the file is cut off in the middle of a property"
    else:
        cause = f"expected a property, ';', '(' or ')', but found {text[offset : offset + 12]!r}"
    return SgfError(f"{_place(text, token)}: {cause}")
