"""Guesses the charset of a few names, which is too little text for general detectors.

Each charset has a rough model: classes of characters, with each class's share of real text and its size.
"""

from __future__ import annotations

import math
import re

# Files that name a national standard often use its vendor's extensions.
SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949", "big5": "cp950"}

_JAPANESE = (
    "euc_jp",
    [(rb"[\xa4\xa5].", 0.35, 170), (rb"[\xb0-\xcf].", 0.55, 2965), (rb"[\xa1-\xa3].", 0.08, 200)],
)
# For each charset: the codec whose byte order groups its characters by frequency, and the classes.
_MODELS: dict[str, tuple[str, list[tuple[bytes, float, int]]]] = {
    "cp1252": (
        "cp1252",
        [(rb"[\xdf-\xfc]", 0.8, 20), (rb"[\xc0-\xdc]", 0.05, 28), (rb"[\x80-\xff]", 0.1, 70)],
    ),
    "gb18030": (
        "gb2312",
        [(rb"[\xb0-\xd7].", 0.9, 3755), (rb"[\xa1-\xa3].", 0.07, 200), (b"..", 0.02, 3000)],
    ),
    "cp932": _JAPANESE,
    "cp949": ("euc_kr", [(rb"[\xb0-\xc8].", 0.1, 1500), (rb"[\xa1-\xa3].", 0.03, 200), (b"..", 0.02, 4888)]),
    "cp950": ("big5", [(rb"[\xa4-\xc5].", 0.9, 5401), (rb"[\xa1\xa2].", 0.07, 200), (b"..", 0.02, 7652)]),
    "euc_jp": _JAPANESE,
    "cp1251": ("cp1251", [(rb"[\xe0-\xff]", 0.85, 28), (rb"[\xc0-\xdf]", 0.1, 32)]),
    "utf-8": ("utf-8", [(rb"(?!\xef\xbf\xbd)...?", 0.9, 5000)]),
}
_ASCII = math.log(1 / 30)
_UNLIKELY = math.log(1e-7)
_ODD_NEIGHBORS = {"cp1252": "[^\0-\x7f](?=[^\0-\x7f])", "cp1251": "[A-Za-z][^\0-\x7f]|[^\0-\x7f][A-Za-z]"}
_SAMPLE_RUN = re.compile(rb"[A-Za-z]?(?:[\x80-\xff][\x30-\x7e]?){1,400}")
_SAMPLE_BYTES = 2000


def by_likelihood(data: bytes, declared: str | None) -> list[str]:
    """Return charsets, the likeliest first."""
    sample = b""
    for run in _SAMPLE_RUN.finditer(data):
        sample += run[0] + b" "
        if len(sample) > _SAMPLE_BYTES:
            break
    # Much GB2312 is also valid in these, which are rarer in records.
    priors = {"euc_jp": -5, "cp949": -3.5, "cp1251": -3, declared: 6}
    return sorted(_MODELS, key=lambda codec: -priors.get(codec, 0) - _log_likelihood(sample, codec))


def _log_likelihood(sample: bytes, codec: str) -> float:
    text, (ordering, classes) = sample.decode(codec, "replace"), _MODELS[codec]
    total = -4.0 * len(re.findall(_ODD_NEIGHBORS[codec], text)) if codec in _ODD_NEIGHBORS else 0.0
    for character in text:
        encoded = character.encode(ordering, "ignore")
        if character.isascii():
            total += _ASCII
        elif codec == "cp949" and len(encoded) == 2 and _is_common_hangul(character):
            total += math.log(0.85 / 800)
        else:
            shares = (
                share / size for pattern, share, size in classes if re.fullmatch(pattern, encoded, re.S)
            )
            total += math.log(share) if (share := next(shares, 0)) else _UNLIKELY
    return total


def _is_common_hangul(character: str) -> bool:
    """Tell whether a syllable has no doubled initial, and one of the seven usual endings."""
    initial, rest = divmod(ord(character) - 0xAC00, 588)
    return 0 <= initial < 19 and initial not in (1, 4, 8, 10, 13) and rest % 28 in (0, 1, 4, 8, 16, 17, 21)
