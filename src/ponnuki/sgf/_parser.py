"""From text to records, by the compiled scanner wherever it can."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ponnuki._backend import BACKEND
from ponnuki.sgf import _items, _scanner
from ponnuki.sgf._errors import SgfError
from ponnuki.sgf._main_line import TELLING
from ponnuki.sgf._other_formats import read_other_format
from ponnuki.sgf._play import BRIEF
from ponnuki.sgf._record import Record
from ponnuki.sgf._scanner import LOOSE_BRACKET, MOST_ITEMS, STRAY_MOVE, Item

if TYPE_CHECKING or BACKEND == "cython":
    from ponnuki._cython.scanner import Scanner

_ROOT = re.compile(r"\(\s*+;?\s*+(?:GM|FF|SZ|CA|AP|PB|PW|EV)\[")
_GARBLED = "some text is not in the charset that was chosen, and is lost; give the encoding"


@functools.cache
def _compiled(skims: bool) -> Scanner:
    if skims:
        return Scanner(_scanner.resolve, MOST_ITEMS, TELLING | {_items.DIAGRAM}, BRIEF)
    return Scanner(_scanner.resolve, MOST_ITEMS)


def _scan_if_sound(text: str, start: int, skims: bool) -> tuple[list[Any], int] | None:
    try:
        sound = _compiled(skims).scan(text, start) if BACKEND == "cython" else None
    except OverflowError:
        raise SgfError(_scanner.TOO_MANY) from None
    return None if sound is None or LOOSE_BRACKET.match(text, sound[1]) else sound


def scan_whole(text: str, start: int) -> _scanner.Scanned:
    sound = _scan_if_sound(text, start, False)
    items, end, doubts = _scanner.scan(text, start) if sound is None else (*sound, [])
    return _scanner.Scanned(_items.tidied(items, doubts), end, doubts)


def _items_in(game: str) -> list[Item]:
    return scan_whole(game, 0).items


def _read_game(text: str, start: int, source: str) -> tuple[Record, int]:
    """Return a record and its end. If it can, it reads only the main line, and keeps the text for later."""
    if skimmed := _scan_if_sound(text, start, True):
        nodes, end = skimmed
        if not any(isinstance(node, dict) and _items.DIAGRAM in node for node in nodes):
            return Record(nodes, functools.partial(_items_in, text[start:end]), source, []), end
    items, end, doubts = scan_whole(text, start)
    return Record.of(items, source, doubts), end


def records(text: str, source: str, is_garbled: bool = False) -> Iterator[Record]:
    """Yield each game. An error names the source, and the game if it is not the first.

    `is_garbled` says that each U+FFFD in the text stands for bytes that could not be decoded.
    """
    name, count, start = source, 1, None
    try:
        doubts = [_GARBLED] if is_garbled else []
        if text[:1] != "(" and (items := read_other_format(text, doubts)):
            yield Record.of(items, source, doubts)
            return
        start = _scanner.find_game(text, 0)
        if start is None:
            raise SgfError(_why_no_game(text))
        while start is not None:
            record, end = _read_game(text, start, name)
            if count == 1 and STRAY_MOVE.search(text, 0, start):
                record.doubts.insert(0, "moves come before the game's first '(', and are ignored")
            if is_garbled and text.find("\ufffd", start, end) >= 0:
                record.doubts.append(_GARBLED)
            start = _scanner.find_game(text, end)
            if STRAY_MOVE.search(text, end, len(text) if start is None else start):
                record.doubts.insert(0, "moves follow the game's closing ')', and are ignored")
            yield record
            count += 1
            name = f"{source}, game {count}"
    except SgfError as error:
        has_more = start is not None and _ROOT.search(text, start + 1)
        loss = "; the games after it are not read" if has_more else ""
        raise SgfError(f"{name}: {error}{loss}") from None


def _why_no_game(text: str) -> str:
    if re.search(r"(?m)^\[Header\]", text[:10_000]):
        return "this looks like a UGF record, not SGF; convert it first"
    if not text or text.isspace():
        return "the file is empty"
    return f"no SGF game found: expected '(;', and the text starts {text[:20]!r}"
