"""Turns a file's bytes into text.

A trail byte of Shift-JIS, GBK or Big5 can equal a backslash or a ']', so the charset decides where values
end. The charset that leaves the most properties intact wins; `CA`, and then the likelier text, break ties.
"""

from __future__ import annotations

import codecs
import contextlib
import re
import sys

from ponnuki.sgf._charsets import SUPERSETS, by_likelihood
from ponnuki.sgf._errors import SgfError
from ponnuki.sgf._parser import scan_whole
from ponnuki.sgf._scanner import find_game

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_DECLARATION = re.compile(rb"CA\s{0,9}\[\s{0,9}(\w[\w.: -]{0,39})\s{0,9}\]")
_ALIASES = {
    "windows31j": "cp932",
    "gb231280": "gb2312",
    "xbig5": "big5",
    "iso88591": "latin-1",
    "koi8r": "koi8_r",
}
_BETWEEN_GAMES = re.compile(rb"(?<=\))(?=\s*+\(\s*+;\s*+(?:GM|FF|CA|SZ|AP)\[)")
_RISKY_PAIR = re.compile(rb"[\x80-\xff][\\\]]")
_WIDE_CHARACTER = re.compile("[\u0800-\U0010ffff]")


def decode(data: bytes, encoding: str | None) -> str:
    if encoding is not None:
        try:
            return data.decode(encoding)
        except LookupError:
            raise ValueError(f"encoding must name a text codec, not {encoding!r}") from None
        except UnicodeError as error:
            raise SgfError(f"the file is not in {encoding}: {error}") from None
    if data.isascii() and b"\x1b" not in data and b"\0" not in data[:2]:
        return data.decode("ascii")
    for mark, codec in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return data.decode(codec, "replace")
    if b"\0" in data[:2] and len(data[:16]) // 4 < data.count(0, 0, 16) < 9:
        return data.decode("utf-16-be" if data[0] == 0 else "utf-16-le", "replace")
    if data.startswith(codecs.BOM_UTF8):
        return _guess(data.removeprefix(codecs.BOM_UTF8), "utf-8")
    return "".join([_guess(part, _declared_codec(part)) for part in _parts_by_charset(data)])


def _parts_by_charset(data: bytes) -> list[bytes]:
    """Files that were joined end to end keep a charset each."""
    labels = {label.lower() for label in _DECLARATION.findall(data)}
    is_mixed = len(labels) > 1 and _decoded(data, "utf-8") is None
    return _BETWEEN_GAMES.split(data) if is_mixed else [data]


def _guess(data: bytes, declared: str | None) -> str:
    if data.isascii():
        shifted = ["iso2022_kr"] if b"\x1b$)C" in data else ["iso2022_jp"] if b"\x1b$" in data else []
        return _best(data, [*shifted, "ascii"])
    as_utf8 = _decoded(data, "utf-8")
    # A short name in a two-byte charset can be valid UTF-8 by chance, but only as two-byte characters.
    if as_utf8 is not None and (declared not in SUPERSETS.values() or _WIDE_CHARACTER.search(as_utf8)):
        return as_utf8
    # Any bytes are Latin-1, which programs declare by default, so there the likelihoods have a say.
    trusted = [declared] if declared and declared != "cp1252" and _decoded(data, declared) else []
    if as_utf8 is not None:
        return _best(data, [*trusted, "utf-8"])
    if not _RISKY_PAIR.search(data):
        return data.decode((trusted or by_likelihood(data, declared))[0], "replace")
    return _best(data, list(dict.fromkeys([*trusted, *by_likelihood(data, declared)])))


def _best(data: bytes, candidates: list[str]) -> str:
    return max((data.decode(codec, "replace") for codec in candidates), key=_intact_properties)


def _intact_properties(text: str) -> int:
    """Count the properties, less the repairs that they needed."""
    count = end = 0
    try:
        while (start := find_game(text, end)) is not None:
            items, end, doubts = scan_whole(text, start)
            count += sum(len(item) for item in items if isinstance(item, dict)) - len(doubts)
    except SgfError:
        return -sys.maxsize
    return count


def _decoded(data: bytes, codec: str) -> str | None:
    try:
        return data.decode(codec)
    except UnicodeError:
        return None


def _codec_named(label: str) -> str | None:
    """Python knows many aliases, but not those of the web and of Java."""
    plain = re.sub(r"^x-|[^a-z0-9]", "", label.lower())
    for spelling in (
        label,
        _ALIASES.get(plain, plain),
        re.sub(r"^(?:windows|win|ms|ibm)?(?=[0-9]+$)", "cp", plain),
    ):
        with contextlib.suppress(LookupError):
            return codecs.lookup(spelling).name
    return None


def _declared_codec(data: bytes) -> str | None:
    """Return the charset in `CA`, if it is one that could hold this file's ASCII syntax."""
    declaration = _DECLARATION.search(data)
    if not (name := declaration and _codec_named(declaration[1].decode())):
        return None
    if name in ("ascii", "iso8859-1", "cp1252"):
        return "cp1252"
    is_charset = re.match(r"utf-8$|cp(8|9|12)|iso8859|koi8|euc|gb|big5|shift_jis|mac|tis|johab", name)
    return SUPERSETS.get(name, name) if is_charset and name != "cp875" else None
