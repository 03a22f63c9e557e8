"""Komi as records write it: in points, in stones of two points, or in hundredths of either."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ponnuki._support import checks

if TYPE_CHECKING:
    from ponnuki.sgf._scanner import Properties

_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,30}(?:[.,][0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]{1,2})?")
_HALF_POINT_MARGIN = re.compile(r"(?i)^[BW]\+[0-9]+[.,]50*(?![0-9])|目半|半目|반집|집\s?반")
_LARGE = 50  # points; people do not play with as much
_LEAST_HUNDREDTHS = 250  # from a writer that is not known to use them
_USUAL_STONES = (2, 4)
_KATAGO = ("kosimple", "kopositional", "kosituational", "{")
_CHINESE = ("chinese", "cn")


def has_half_point(result: str) -> bool:
    return _HALF_POINT_MARGIN.search(result) is not None


def read_komi(name: str, text: str, information: Properties, area: int, doubts: list[str]) -> float | None:
    """Read `KM` or `KO`. The game's `AP`, `RU`, `HA` and `RE` tell what a number means."""
    if not _NUMBER.fullmatch(text):
        if text:
            doubts.append(f"{name} is {checks.show(text)}, which is not a number, and is ignored")
        return None
    komi = float(text.replace(",", "."))
    writer, rules = " ".join(information.get("AP", ())), information.get("RU", [""])[0].lower()
    is_exact = "ponnuki" in writer or rules.startswith(_KATAGO)
    if not is_exact:
        komi = _in_points(komi, area, information)
    has_button = re.search(r'button(?:1|"\s*:\s*true|$)', rules) is not None
    is_half_unexplained = has_half_point(information.get("RE", [""])[0]) and not has_button
    is_unusual = komi % 0.5 != 0 or (abs(komi) >= _LARGE and komi.is_integer())
    if abs(komi) > max(area, _LARGE):
        doubts.append(f"{name} is {text}, which is more than the board holds")
    elif is_unusual and not is_exact:
        doubts.append(f"{name} is {text}, and is read as {komi:g} points, though it may be in other units")
    elif komi == 0 and is_half_unexplained:
        doubts.append(f"{name} is 0, but the result has a half point, so the game had another komi")
    elif komi == 0 and re.search("[1-9]", information.get("KO", [""])[0]):
        doubts.append("KM is 0, but KO names another komi; KM is used")
    return komi


def _in_points(number: float, area: int, information: Properties) -> float:
    is_fox = "foxwq" in " ".join(information.get("AP", ()))
    is_chinese = information.get("RU", [""])[0].lower().startswith(_CHINESE)
    is_even = information.get("HA", [""])[0] in ("", "0", "1")
    is_too_large = abs(number) >= _LEAST_HUNDREDTHS or abs(number) > max(area, _LARGE)
    is_in_hundredths = number % 25 == 0 and (is_fox or is_too_large)
    komi = number / 100 if is_in_hundredths else number
    least, most = _USUAL_STONES
    has_quarter = komi % 0.5 == 0.25  # which no komi in points has
    if least < abs(komi) <= most:
        # 3.5 stones is the only way to write 7 points in them.
        is_in_stones = has_quarter or (is_in_hundredths and is_chinese and is_even)
    else:
        is_in_stones = has_quarter and abs(komi) < least and (is_in_hundredths or is_chinese)
    return 2 * komi if is_in_stones else komi
