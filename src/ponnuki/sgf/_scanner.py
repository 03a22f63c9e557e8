"""SGF's grammar, and the slips in it that can be read in only one way. It knows nothing of Go.

A game becomes a flat list of *items*, so that nothing recurses: "(", ")", and a dict for each node. The
compiled scanner gives the same for a well-formed game, and leaves any other to this one.
"""

from __future__ import annotations

import re
from typing import NamedTuple, Self, TypeAlias

from ponnuki._support import checks
from ponnuki.sgf._errors import SgfError

MOST_ITEMS = 2_000_000  # in one game: of nodes and parentheses, and of values
TOO_MANY = f"a game may have at most {MOST_ITEMS:,} nodes and {MOST_ITEMS:,} values"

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
_LOWER_CASE = dict.fromkeys(range(ord("a"), ord("z") + 1))

GAME_INFORMATION = frozenset(
    [
        "AN",
        "BR",
        "BT",
        "CP",
        "DT",
        "EV",
        "GC",
        "GN",
        "HA",
        "KM",
        "ON",
        "OT",
        "PB",
        "PC",
        "PW",
        "RE",
        "RO",
        "RU",
        "SO",
        "TM",
        "US",
        "WR",
        "WT",
    ]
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
    doubts: list[str]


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


def resolve(name: str, spelling: str) -> str:
    """Return what a value means, once its escapes and its white space are resolved."""
    text = spelling.replace("\\]", "]")
    if "\\" in text:
        text = _ESCAPE.sub(lambda escape: escape[1] or "", spelling)
    if name in _SPACES and not text.isprintable():
        text = _LINE_BREAK.sub("\n", text).translate(_SPACES[name])
    return ComposedValue.of(text, spelling) if "\\:" in spelling else text


def pack_brief(number: int, letters: str) -> int:
    """Return what the compiled scanner makes of its brief name of this number, with two letters or none."""
    first, second = (ord(letter) & 63 for letter in letters or "\0\0")
    return (number << 12) | (first << 6) | second


def unpack_brief(packed: int) -> tuple[int, str]:
    return packed >> 12, "".join(chr(64 | bits) for bits in ((packed >> 6) & 63, packed & 63) if bits)


class _LastValue(NamedTuple):
    """Where to go back to, if the value turns out to have ended too soon."""

    name: str
    start: int
    end: int
    node: Properties
    item_count: int
    depth: int


def scan(text: str, start: int) -> Scanned:
    """Return the game that `find_game` found."""
    return _Scan(text, start).run()


def _is_a_word(token: re.Match[str]) -> bool:
    """Tell whether a property's name is more like prose, as in "says[" and "Ann ["."""
    name = token[1]
    is_spaced = token.string[token.end(1)].isspace()
    return name[:1].islower() or (is_spaced and name.istitle() and len(name) > 1)


class _Scan:
    def __init__(self, text: str, start: int) -> None:
        self._text, self._at, self._depth = text, start, 0
        self._items: list[Item] = []
        self._doubts: dict[str, str] = {}  # the first of each kind
        self._node: Properties | None = None
        self._last: _LastValue | None = None
        self._name = ""  # of the property that a further value would belong to
        if text[start] != "(":
            self._take_mark("(")
            self._doubts["start"] = "the game has lost its first '('"

    def run(self) -> Scanned:
        marks = values = 0
        while token := _TOKEN.match(self._text, self._at):
            name, value, mark = token.groups()
            if value is not None and (name or self._name):
                values += 1
                if not (_is_a_word(token) and self._has_open_bracket() and self._lengthen_value()):
                    self._take_value(name, token)
            elif mark in (";", "(", ")"):
                marks, self._at = marks + 1, token.end()
                self._take_mark(mark)
            elif mark == "":
                self._doubts["end"] = "the file ends without its closing ')', so it may be cut off"
                self._at = len(self._text)
                while self._depth:
                    self._take_mark(")")
            else:
                marks += 1
                self._get_past(token.start(1 if mark is None else 3))
            if marks > MOST_ITEMS or values > MOST_ITEMS:
                raise SgfError(TOO_MANY)
            if self._depth == 0 and not self._reopen_value():
                break
        return Scanned(self._items or ["(", {}, ")"], self._at, list(self._doubts.values()))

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
        is_in_value = self._has_open_bracket() and LOOSE_BRACKET.match(self._text, self._at) is not None
        return is_in_value and self._lengthen_value()

    def _lengthen_value(self) -> bool:
        """Take the last value's "]" as text, if a later one can end it without swallowing a property."""
        last, self._last = self._last, None
        if last is None or last.name in _NEVER_TEXT:
            return False
        bound = _SURE_PROPERTY.search(self._text, last.end)
        end = _VALUE_END.search(self._text, last.end + 1, len(self._text) if bound is None else bound.end())
        if end is None:
            return False
        last.node[last.name][-1] = resolve(last.name, self._text[last.start : end.start()])
        del self._items[last.item_count :]
        self._node, self._name, self._depth, self._at = last.node, last.name, last.depth, end.end()
        self._doubt("bracket", last.end, f"{checks.show(last.name)} holds a ']' with no backslash")
        return True

    def _get_past(self, offset: int) -> None:
        """Read on past what the grammar does not allow, or else raise."""
        starts_a_line = "\n" in self._text[max(self._at - 1, 0) : offset]
        if self._lengthen_value():
            return
        if starts_a_line and (line := _STRAY_LINE.match(self._text, offset)):
            self._doubt("line", offset, f"a stray line, {checks.show(line[0].strip())}, is passed over")
            self._at = line.end()
            return
        cause = f"expected a property, ';', '(' or ')', but found {self._text[offset : offset + 12]!r}"
        unclosed = re.compile(rf"[A-Za-z]*+\s*+(?:(?!{_VALUE})\[|\Z)", re.DOTALL)
        if unclosed.match(self._text, offset):
            cause = "the file is cut off in the middle of a property"
        raise SgfError(f"{self._place(offset)}: {cause}")

    def _doubt(self, kind: str, offset: int, message: str) -> None:
        """Counting lines for each game of a collection would be quadratic, so this quotes the text."""
        if kind not in self._doubts:
            self._doubts[kind] = f"near {self._text[max(offset - 12, 0) : offset + 12]!r}: {message}"

    def _place(self, offset: int) -> str:
        line, column = self._text.count("\n", 0, offset) + 1, offset - self._text.rfind("\n", 0, offset)
        return f"line {line}, column {column}"
