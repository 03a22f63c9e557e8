"""Turns a file's bytes into text: by a byte order mark, as UTF-8, by `CA`, or else by chardet's guess."""

import codecs
import contextlib
import re

from ponnuki.errors import SgfError

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_CHARSETS_OF_RECORDS = [
    *["cp1252", "cp1251", "gb18030", "big5", "cp932", "euc_jp", "cp949"],
    *["utf-8", "utf-16-le", "utf-16-be", "iso2022_jp", "iso2022_kr"],
]
_SURE = 0.2  # chardet's confidence; it gives short texts little, even when it is right
_SAMPLE_BYTES = 200_000
# Labels that Python lacks, and national standards, whose files often use a vendor's extensions.
_ALIASES = {"windows31j": "cp932", "gb231280": "gb2312", "iso88591": "latin-1", "koi8r": "koi8_r"}
_SUPERSETS = {
    **{"gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949", "big5": "cp950"},
    **{"ascii": "cp1252", "iso8859-1": "cp1252"},
}
_MARKS = tuple(_BYTE_ORDER_MARKS)
_ASCII_BASED = re.compile(r"cp(?!875)(8|9|12)|iso8859|koi8|euc|gb|big5|shift_jis|mac|tis|johab")
_DECLARATION = re.compile(rb"CA\s{0,9}\[\s{0,9}(\w[\w.: -]{0,39})\s{0,9}\]")
_BETWEEN_GAMES = re.compile(rb"(?<=\))(?=\s*+\(\s*+;\s*+(?:GM|FF|CA|SZ|AP)\[)")
# The second byte of a character can equal a bracket, so a bracket ends a value only if syntax follows it.
_SYNTAX = re.compile(rb"\](?=[\s;()]*+(?:[A-Z]{0,2}\[|\Z))|(?<![\x80-\xff])[\[=]|\n")


def decode(data: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """Return the text, and the warnings that go with it."""
    if encoding is not None:
        try:
            return data.decode(encoding), []
        except LookupError:
            raise ValueError(f"encoding must name a text codec, not {encoding!r}") from None
        except UnicodeError as error:
            raise SgfError(f"the file is not in {encoding}: {error}") from None
    if data.startswith(_MARKS):
        mark = next(filter(data.startswith, _MARKS))
        return _decode_as(data, _BYTE_ORDER_MARKS[mark])
    # UTF-16 and ISO 2022 can pass for UTF-8, but no text starts with a NUL or holds their escape.
    if b"\0" in data[:2] or (b"\x1b" in data and b"\x1b$" in data):  # one byte is far quicker to look for
        return _guess(data, data)
    try:
        return data.decode("utf-8"), []
    except UnicodeError:
        return _decode_other_than_utf8(data)


def _decode_other_than_utf8(data: bytes) -> tuple[str, list[str]]:
    # Files that were joined end to end keep a charset each.
    is_mixed = len({label.lower() for label in _DECLARATION.findall(data)}) > 1
    if is_mixed and _BETWEEN_GAMES.search(data):
        parts = [decode(part, None) for part in _BETWEEN_GAMES.split(data)]
        return "".join(text for text, _ in parts), [warning for _, found in parts for warning in found]
    values = _non_ascii_values(data)
    if declared := _declared_codec(data):
        with contextlib.suppress(UnicodeError):
            values.decode(declared)
            return _decode_as(data, declared)
    return _guess(data, values)


def _non_ascii_values(data: bytes) -> bytes:
    """Return a sample of the text, without the moves and the syntax that would drown it."""
    first = re.search(rb"[\x80-\xff]", data)
    start = max(first.start() - 100, 0) if first else 0
    values = _SYNTAX.split(data[start : start + _SAMPLE_BYTES])
    if start + _SAMPLE_BYTES < len(data) and len(values) > 1:
        del values[-1]  # it may end within a character
    return b"".join(value.removesuffix(b"\\]") + b"\n" for value in values if not value.isascii())


def _decode_as(data: bytes, codec: str) -> tuple[str, list[str]]:
    try:
        return data.decode(codec), []
    except UnicodeError:
        return data.decode(codec, "replace"), [f"some text is not in {codec}, and is lost; give encoding="]


def _guess(data: bytes, sample: bytes) -> tuple[str, list[str]]:
    import chardet

    guess = chardet.detect(sample, include_encodings=_CHARSETS_OF_RECORDS, compat_names=False)
    codec = guess["encoding"] or "cp1252"
    text, warnings = _decode_as(data, codec)
    if guess["confidence"] < _SURE and not warnings:
        warnings.append(
            f"the charset is not known, and {codec} is only a guess; if names look wrong, give encoding="
        )
    return text, warnings


def _declared_codec(data: bytes) -> str | None:
    """Return the charset in `CA`, if it is one that could hold SGF's syntax."""
    declaration = _DECLARATION.search(data)
    label = declaration[1].decode().lower() if declaration else ""
    plain = re.sub(r"^x-|[^a-z0-9]", "", label)
    for spelling in (
        label,
        _ALIASES.get(plain, plain),
        re.sub(r"^(?:windows|win|ms|ibm)?(?=[0-9]+$)", "cp", plain),
    ):
        with contextlib.suppress(LookupError):
            name = codecs.lookup(spelling).name
            codec = _SUPERSETS.get(name, name)
            return codec if _ASCII_BASED.match(codec) else None
    return None
