"""Splits a text into its games, and scans each, with the compiled scanner wherever that can."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sized
from typing import TYPE_CHECKING, Any, NamedTuple

from ponnuki._backend import BACKEND
from ponnuki.errors import SgfError
from ponnuki.sgf import _scanner, _values
from ponnuki.sgf._gib_ngf import read_gib_or_ngf
from ponnuki.sgf._main_line import MAIN_LINE_PROPERTIES, MOVE_NAMES, MainLine
from ponnuki.sgf._scanner import LOOSE_BRACKET, MAX_ITEMS, STRAY_MOVE, Item, Properties, Scanned, main_line_of

if TYPE_CHECKING or BACKEND == "cython":
    from ponnuki._core.sgf.scanner import Scanner

_DIAGRAM = "RN"  # the property that starts one of Sina's
_ROOT_NAMES = "GM|FF|SZ|CA|AP"
_INFORMATION_NAMES = "PB|PW|EV|DT|RE|KM"  # a line of play has these in one node only
_PLAIN_VALUE = r"\[[^\]\\]*+\]\s*+"


def _node_with(names: str) -> str:
    """Return a pattern for what follows the ";" of a node that has one of these properties."""
    return rf"\s*+(?![BW]\[)(?:[A-Z]{{1,2}}(?:{_PLAIN_VALUE})++){{0,30}}?(?:{names}){_PLAIN_VALUE}"


_ROOT = re.compile(rf"\(\s*+;{_node_with(_ROOT_NAMES)}")
_INFORMATION = re.compile(rf"\(\s*+;{_node_with(_INFORMATION_NAMES)}")
_ROOT_OR_INFORMATION = re.compile(rf"\(\s*+;{_node_with(f'{_ROOT_NAMES}|{_INFORMATION_NAMES}')}")
_ROOT_WITH_NO_PARENTHESIS = re.compile(rf"\s*+(;){_node_with(f'{_ROOT_NAMES}|{_INFORMATION_NAMES}')}")


class Parsed(NamedTuple):
    """One game. `read_items` returns its whole tree, and is not called until that is wanted."""

    line: MainLine
    read_items: Callable[[], list[Item]]
    warnings: list[str]


def parsed(items: list[Item], warnings: list[str]) -> Parsed:
    """Return the game that these items spell."""
    line = MainLine([*main_line_of(items)], warnings)
    return Parsed(line, functools.partial(_scanner.copied, items), warnings)


def games_in(text: str) -> Iterable[Parsed | SgfError]:
    """Return each game of a text, or the error that it has. A damaged game does not affect the others."""
    warnings: list[str] = []
    try:
        if text[:1] != "(" and (items := read_gib_or_ngf(text, warnings)):
            return [parsed(items, warnings)]
    except SgfError as error:
        return [error]
    start = _scanner.find_game(text, 0)
    return [SgfError(_why_no_game(text))] if start is None else _Collection(text).games_from(start)


class _Collection:
    """An SGF text. A game may run on past the next root only if its parentheses then close."""

    def __init__(self, text: str) -> None:
        self._text, self._next_root, self._end = text, 0, 0

    def games_from(self, start: int | None) -> Iterator[Parsed | SgfError]:
        has_stray_moves = start and STRAY_MOVE.search(self._text, 0, start)
        warnings = ["moves come before the game's first '(', and are ignored"] if has_stray_moves else []
        while start is not None:
            game: Parsed | SgfError
            try:
                game = self._read(start, warnings)
            except SgfError as error:
                game = error
            start, warnings = self._find_next(warnings), []
            yield game

    def _find_next(self, warnings: list[str]) -> int | None:
        """Return where the game after the one just read starts. That one gets any warning."""
        text, end = self._text, self._end
        if len(text) - end < len("(;"):
            return None
        if root := _ROOT_WITH_NO_PARENTHESIS.match(text, end):
            return root.start(1)
        start = _scanner.find_game(text, end)
        if not STRAY_MOVE.search(text, end, len(text) if start is None else start):
            return start
        warnings.insert(0, "moves follow the game's closing ')', and are ignored")
        # The game was closed too soon, so the parentheses before the next root are its variations.
        return self._next_root if end <= self._next_root < len(text) else start

    def _limit_for(self, start: int) -> int:
        """Return where the next game's root seems to be, or the end of the text."""
        if self._next_root <= start:
            root = None
            if self._text.find("(", start + 1) >= 0:
                # A root with no game information may be followed by variations that each have their own.
                is_bare_root = _ROOT.match(self._text, start) and not _INFORMATION.match(self._text, start)
                pattern = _ROOT if is_bare_root else _ROOT_OR_INFORMATION
                root = pattern.search(self._text, start + 1)
            self._next_root = root.start() if root else len(self._text)
        return self._next_root

    @functools.cached_property
    def _unclosed(self) -> set[int]:
        """The place of each "(" that is never closed."""
        places: list[int] = []
        for place, mark in _scanner.parentheses(self._text, 0, len(self._text)):
            if mark == "(":
                places.append(place)
            elif places:
                places.pop()
        return set(places)

    def _read(self, start: int, warnings: list[str]) -> Parsed:
        """Read a game, and note its end, even if it raises."""
        text, limit = self._text, self._limit_for(start)
        try:
            skimmed = _skim(text, start, limit)
            scanned = None if skimmed else scan(text, start, limit)
            if scanned and not scanned.is_closed and limit < len(text) and start not in self._unclosed:
                scanned = scan(text, start, _scanner.end_of_game(text, start, len(text)))
                if re.match(rf"\(\s*+;{_node_with('GM|FF')}", text[limit : limit + 1000]):
                    warnings.append("another game seems to start inside this one; is a ')' missing?")
        except SgfError:
            self._end = _scanner.end_of_game(text, start, limit)
            raise
        if scanned:
            self._end = scanned.end
            warnings += scanned.warnings
            return parsed(scanned.items, warnings)
        assert skimmed is not None
        nodes, self._end = skimmed
        read_items = functools.partial(_items_in, text[start : self._end])
        return Parsed(MainLine(nodes, warnings), read_items, warnings)


@functools.cache
def _compiled_scanner(main_line_only: bool) -> Scanner:
    if main_line_only:
        return Scanner(_scanner.resolve, MAX_ITEMS, MAIN_LINE_PROPERTIES | {_DIAGRAM}, MOVE_NAMES)
    return Scanner(_scanner.resolve, MAX_ITEMS)


def _scan_well_formed(
    text: str, start: int, limit: int, main_line_only: bool
) -> tuple[list[Any], int] | None:
    """Return what the compiled scanner makes of a game, or None if it is left to the Python one."""
    if BACKEND != "cython":
        return None
    try:
        found = _compiled_scanner(main_line_only).scan(text, start, limit)
    except OverflowError:
        raise SgfError(_scanner.TOO_MANY) from None
    return None if found is None or LOOSE_BRACKET.match(text, found[1], limit) else found


def _skim(text: str, start: int, limit: int) -> tuple[list[Any], int] | None:
    """Return a game's main line and its end, or None if the game needs repair."""
    found = _scan_well_formed(text, start, limit, main_line_only=True)
    for node in found[0] if found else ():
        if type(node) is dict and (_DIAGRAM in node or _has_several_moves(node)):
            return None
    return found


def scan(text: str, start: int, limit: int) -> Scanned:
    """Return the whole game at `start`, repaired. No text from `limit` on is read."""
    found = _scan_well_formed(text, start, limit, main_line_only=False)
    scanned = _scanner.scan(text, start, limit) if found is None else Scanned(*found, [], True)
    return scanned._replace(items=repaired(scanned.items, scanned.warnings))


def _items_in(game: str) -> list[Item]:
    return scan(game, 0, len(game)).items


def repaired(items: list[Item], warnings: list[str]) -> list[Item]:
    """Return a game's items with the habits of some servers undone."""
    items = _with_diagrams_at_root(items, warnings)
    first_move = next((node for node in main_line_of(items) if "B" in node or "W" in node), {})
    if _has_several_moves(first_move):  # OGS wrote the set-up of a forked game so
        for name in MOVE_NAMES:
            if len(set(first_move.get(name, ()))) > 1:
                first_move.setdefault(f"A{name}", []).extend(first_move.pop(name))
                warnings.append(f"the first {name} has several values, and is read as A{name}")
    return items


def _has_several_moves(node: Properties) -> bool:
    return len(node.get("B", ())) > 1 or len(node.get("W", ())) > 1


def _with_diagrams_at_root(items: list[Item], warnings: list[str]) -> list[Item]:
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
        warnings.append(
            "nodes follow a variation without a '(' of their own, and are read as another variation"
        )
    if not diagrams or (are_in_place and trunk_nodes == 1) or not isinstance(game[1], dict):
        return items
    warnings.append("diagrams, which start with RN, are read as variations from the root")
    opening, root, *rest = game
    return [opening, root, "(", *rest, *diagrams, ")"]


def _starts_diagram(item: Item) -> bool:
    return isinstance(item, dict) and next(iter(item), None) == _DIAGRAM


def _why_no_game(text: str) -> str:
    if re.search(r"(?m)^\[Header\]", text[:10_000]):
        return "this looks like a UGF record, not SGF; convert it first"
    if not text or text.isspace():
        return "the file is empty"
    return f"no SGF game found: expected '(;', and the text starts {text[:20]!r}"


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
