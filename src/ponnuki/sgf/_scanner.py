"""SGF's grammar, and the slips in it that can be read in only one way. It knows nothing of Go.

A game becomes a flat list of *items*, so that nothing recurses: "(", ")", and a dict for each node. The
compiled scanner gives the same for a well-formed game, and leaves any other to this one.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self, TypeAlias

from ponnuki._support import checks
from ponnuki.errors import SgfError

MAX_ITEMS = 2_000_000  # in one game: of nodes and parentheses, and of values
TOO_MANY = f"a game may have at most {MAX_ITEMS:,} nodes and {MAX_ITEMS:,} values"

Properties: TypeAlias = dict[str, list[str]]
Item: TypeAlias = str | Properties

# With no ';' it must go on with a property, as in "(SZ[" or "(GaMe[", and not with prose, as in "(Lee [9p]".
_START = re.compile(r"\(\s*+(?:;|(?:[BCW]|(?:[A-Z][a-z]{0,9}){2,3})\[)|;\s*+(?:GM|FF)\[")
_BARE_START = re.compile(r"[\s\ufeff]*+(;\s*+[A-Z]{2}\[|(?:GM|FF|SZ|CA)\[)")
_ANY_PROPERTY = re.compile(r"[\s\ufeff]*+(;?\s*+[A-Z]{1,2}\[)")
STRAY_MOVE = re.compile(r";\s*+[BW]\s*+\[")
LOOSE_BRACKET = re.compile(r"[^(\[\]]*+\]")  # after a game's ')', which may then be part of a value
_VALUE = r"\[([^\]\\]*+(?:\\.[^\]\\]*+)*+)\]"
# Matching always succeeds, so that scanning stays linear.
_TOKEN = re.compile(rf"[\s\0\ufeff]*+(?:([A-Za-z]*+)\s*+{_VALUE}|(.|\Z))", re.DOTALL)
_SURE_PROPERTY = re.compile(r"[;(\]]\s*+[A-Z]{1,2}\[")
_VALUE_END = re.compile(r"\](?=\s*+\[|[\s;()]*+(?:[A-Z]{1,2}\[|\Z))")
_WORDS = r"[^\n\[\];()]*+"
_STRAY_LINE = re.compile(rf"{_WORDS}(?:\({_WORDS}\){_WORDS})*+\n")
_ESCAPE = re.compile(r"\\(?:\r\n|\n\r|\r|\n|(.))", re.DOTALL)
_LINE_BREAK = re.compile(r"\r\n|\n\r|\r")
_SKIPPED_VALUE = r"\[(?:[^\]\\]++|\\.)*+\]"
_PARENTHESIS = re.compile(rf"(?:[^()\[]++|{_SKIPPED_VALUE})*+([()])", re.DOTALL)
_LONG_GAME = 20_000  # tokens; a game that has more is measured before it is scanned any further
_MAX_COUNTED_CHARACTERS = 100_000
_LOWER_CASE = dict.fromkeys(range(ord("a"), ord("z") + 1))

GAME_INFORMATION = frozenset(
    {"AN", "BR", "BT", "CP", "DT", "EV", "GC", "GN", "HA", "KM", "ON", "OT"}
    | {"PB", "PC", "PW", "RE", "RO", "RU", "SO", "TM", "US", "WR", "WT"}
)
_NEVER_TEXT = frozenset(["B", "W", "AB", "AW", "AE"])
# The white space that becomes a space, in each property that holds text.
_SPACES = {
    **dict.fromkeys([*GAME_INFORMATION, "AP", "CA", "FG", "LB", "N"], str.maketrans("\t\v\f\n", "    ")),
    **dict.fromkeys(["C", "GC"], str.maketrans("\t\v\f", "   ")),
}


class Scanned(NamedTuple):
    items: list[Item]
    end: int
    warnings: list[str]
    is_closed: bool  # it has its last ")"


class ComposedValue(str):
    """A value with an escaped colon. It remembers its spelling, which tells that colon from a separator."""

    spelling = ""

    @classmethod
    def of(cls, text: str, spelling: str) -> Self:
        value = cls(text)
        value.spelling = spelling
        return value


def find_game(text: str, after: int) -> int | None:
    """Return where the next game starts, which is not at a "(" if it has lost that."""
    may_be_bare = after == 0 and text[:1] != "("
    if may_be_bare and (bare := _BARE_START.match(text)):
        return bare.start(1)
    start = _START.search(text, after)
    before = len(text) if start is None else start.start()
    # A heading can look like a property, but moves do not follow it.
    if may_be_bare and (bare := _ANY_PROPERTY.match(text)) and STRAY_MOVE.search(text, 0, before):
        return bare.start(1)
    return None if start is None else start.start()


def parentheses(text: str, start: int, limit: int) -> Iterator[tuple[int, str]]:
    """Yield the place and the character of each parenthesis that is not in a value."""
    while mark := _PARENTHESIS.match(text, start, limit):
        yield mark.start(1), mark[1]
        start = mark.end()


def end_of_game(text: str, start: int, limit: int) -> int:
    """Return the place after a game's last ")", going by its parentheses alone; or else `limit`."""
    depth = int(text[start] != "(")
    for place, mark in parentheses(text, start, limit):
        depth += 1 if mark == "(" else -1
        if depth == 0:
            return place + 1
    return limit


def _is_oversized(text: str, start: int, limit: int) -> bool:
    """Tell whether a game has too many nodes or values, in a small part of the time that scanning takes."""
    mark = rf"(?:[^;()\[]++|{_SKIPPED_VALUE})*+[;()]"
    value = rf"[^\[]*+{_SKIPPED_VALUE}"
    patterns = [re.compile(rf"(?:{item}){{{MAX_ITEMS + 1}}}+", re.DOTALL) for item in (mark, value)]
    end = end_of_game(text, start, limit)
    return any(pattern.match(text, start, end) for pattern in patterns)


def main_line_of(items: list[Item]) -> list[Properties]:
    return [item for item in items[: items.index(")")] if isinstance(item, dict)]


def copied(items: Iterable[Item]) -> list[Item]:
    return [
        item if isinstance(item, str) else {name: list(values) for name, values in item.items()}
        for item in items
    ]


def resolve(name: str, spelling: str) -> str:
    """Return what a value means, once its escapes and its white space are resolved."""
    text = spelling.replace("\\]", "]")
    if "\\" in text:
        text = _ESCAPE.sub(lambda escape: escape[1] or "", spelling)
    if name in _SPACES and not text.isprintable():
        text = _LINE_BREAK.sub("\n", text).translate(_SPACES[name])
    return ComposedValue.of(text, spelling) if "\\:" in spelling else text


def pack_move(number: int, letters: str) -> int:
    """Return the compiled scanner's code for a move: B (0) or W (1), with a value of two letters or none."""
    first, second = (ord(letter) & 63 for letter in letters or "\0\0")
    return (number << 12) | (first << 6) | second


def unpack_move(packed: int) -> tuple[int, str]:
    return packed >> 12, "".join(chr(64 | bits) for bits in ((packed >> 6) & 63, packed & 63) if bits)


class _LastValue(NamedTuple):
    """Where to go back to, if the value turns out to have ended too soon."""

    name: str
    start: int
    end: int
    node: Properties
    item_count: int
    depth: int


def scan(text: str, start: int, limit: int) -> Scanned:
    """Return the game that `find_game` found. No text from `limit` on is read."""
    return _Scan(text, start, limit).run()


def _is_a_word(token: re.Match[str]) -> bool:
    """Tell whether a property's name is more like prose, as in "says[" and "Ann ["."""
    name = token[1]
    is_spaced = token.string[token.end(1)].isspace()
    return name[:1].islower() or (is_spaced and name.istitle() and len(name) > 1)


class _Scan:
    def __init__(self, text: str, start: int, limit: int) -> None:
        self._text, self._start, self._limit, self._at, self._depth = text, start, limit, start, 0
        self._items: list[Item] = []
        self._warnings: dict[str, str] = {}  # the first of each kind
        self._node: Properties | None = None
        self._last: _LastValue | None = None
        self._name = ""  # of the property that a further value would belong to
        if text[start] != "(":
            self._take_mark("(")
            self._warnings["start"] = "the game has lost its first '('"

    def run(self) -> Scanned:
        marks = values = 0
        while token := _TOKEN.match(self._text, self._at, self._limit):
            name, value, mark = token.groups()
            if value is not None and (name or self._name):
                values += 1
                if not (_is_a_word(token) and self._has_open_bracket() and self._lengthen_value()):
                    self._take_value(name, token)
            elif mark in (";", "(", ")"):
                marks, self._at = marks + 1, token.end()
                self._take_mark(mark)
            elif mark == "":
                self._warnings["end"] = "the game ends without its closing ')', so it may be cut off"
                self._at = self._limit
                while self._depth:
                    self._take_mark(")")
            else:
                marks += 1
                self._get_past(token.start(1 if mark is None else 3))
            if marks + values == _LONG_GAME and _is_oversized(self._text, self._start, self._limit):
                raise SgfError(TOO_MANY)
            if marks > MAX_ITEMS or values > MAX_ITEMS:
                raise SgfError(TOO_MANY)
            if self._depth == 0 and not self._reopen_value():
                break
        warnings, is_closed = list(self._warnings.values()), "end" not in self._warnings
        return Scanned(self._items or ["(", {}, ")"], self._at, warnings, is_closed)

    def _take_mark(self, mark: str) -> None:
        self._node, self._name = {} if mark == ";" else None, ""
        self._depth += (mark == "(") - (mark == ")")
        if mark == ")" and self._items[-1] == "(":
            self._items.pop()
        else:
            self._items.append(mark if self._node is None else self._node)

    def _take_value(self, name: str, token: re.Match[str]) -> None:
        if self._node is None:  # some programs leave out the ';' after a '('
            self._node = {}
            self._items.append(self._node)
        if name:
            self._name = name if name.isupper() else name.translate(_LOWER_CASE) or name.upper()
        self._node.setdefault(self._name, []).append(resolve(self._name, token[2]))
        self._last = _LastValue(self._name, *token.span(2), self._node, len(self._items), self._depth)
        self._at = token.end()

    def _has_open_bracket(self) -> bool:
        spelling = self._text[self._last.start : self._last.end] if self._last else ""
        return spelling.count("[") > spelling.count("]")

    def _reopen_value(self) -> bool:
        """Take back the game's ")" if it stood in a value, as in `C[(Ann [3k]) wins]`."""
        is_in_value = self._has_open_bracket() and LOOSE_BRACKET.match(self._text, self._at, self._limit)
        return bool(is_in_value) and self._lengthen_value()

    def _lengthen_value(self) -> bool:
        """Take the last value's "]" as text, if a later one can end it without swallowing a property."""
        last, self._last = self._last, None
        if last is None or last.name in _NEVER_TEXT:
            return False
        bound = _SURE_PROPERTY.search(self._text, last.end, self._limit)
        end = _VALUE_END.search(self._text, last.end + 1, self._limit if bound is None else bound.end())
        if end is None:
            return False
        last.node[last.name][-1] = resolve(last.name, self._text[last.start : end.start()])
        del self._items[last.item_count :]
        self._node, self._name, self._depth, self._at = last.node, last.name, last.depth, end.end()
        self._warn("bracket", last.end, f"{checks.show(last.name)} holds a ']' with no backslash")
        return True

    def _get_past(self, offset: int) -> None:
        """Read on past what the grammar does not allow, or else raise."""
        starts_a_line = "\n" in self._text[max(self._at - 1, 0) : offset]
        if self._lengthen_value():
            return
        if starts_a_line and (line := _STRAY_LINE.match(self._text, offset, self._limit)):
            self._warn("line", offset, f"a stray line, {checks.show(line[0].strip())}, is passed over")
            self._at = line.end()
            return
        cause = f"expected a property, ';', '(' or ')', but found {self._text[offset : offset + 12]!r}"
        unclosed = re.compile(rf"[A-Za-z]*+\s*+(?:(?!{_VALUE})\[|\Z)", re.DOTALL)
        if unclosed.match(self._text, offset, self._limit):
            cause = "the game is cut off in the middle of a property"
        raise SgfError(f"{self._place(offset)}: {cause}")

    def _warn(self, kind: str, offset: int, message: str) -> None:
        """Counting lines for each game of a collection would be quadratic, so this quotes the text."""
        if kind not in self._warnings:
            self._warnings[kind] = f"near {self._text[max(offset - 12, 0) : offset + 12]!r}: {message}"

    def _place(self, offset: int) -> str:
        """Count from the start of the file or, far into a collection, of the game, which keeps it linear."""
        origin = self._start if self._start > _MAX_COUNTED_CHARACTERS else 0
        line = self._text.count("\n", origin, offset) + 1
        column = offset - max(self._text.rfind("\n", origin, offset), origin - 1)
        return f"line {line}{' of the game' if origin else ''}, column {column}"
