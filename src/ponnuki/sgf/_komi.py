"""Komi as records write it: in points, in stones of two points, or in hundredths of either."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ponnuki._support import checks

if TYPE_CHECKING:
    from ponnuki.sgf._scanner import Properties

_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,30}(?:[.,][0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]{1,2})?")
_HALF_POINT_MARGIN = re.compile(r"[BW]\+[0-9]+[.,]50*(?![0-9])")
_LARGE = 50  # points; people do not play with as much
_LEAST_HUNDREDTHS = 250  # from a writer that is not known to use them
_USUAL_STONES = (2, 4)
_CHINESE = ("chinese", "cn")


def read_komi(text: str, information: Properties, area: int, doubts: list[str]) -> float | None:
    """`information` has the game's `AP`, `RU`, `HA` and `RE`, which tell what a number means."""
    if not _NUMBER.fullmatch(text):
        if text:
            doubts.append(f"KM is {checks.show(text)}, which is not a number, and is ignored")
        return None
    komi = float(text.replace(",", "."))
    writer, rules = " ".join(information.get("AP", ())), information.get("RU", [""])[0].lower()
    is_exact = "ponnuki" in writer or rules.startswith(("kosimple", "kopositional", "kosituational"))
    if not is_exact:
        is_even = information.get("HA", [""])[0] in ("", "0", "1")
        komi = _in_points(komi, area, "foxwq" in writer, rules.startswith(_CHINESE), is_even)
    if abs(komi) > max(area, _LARGE):
        doubts.append(f"KM is {text}, which is more than the board holds")
    elif abs(komi) >= _LARGE and komi % 5 == 0 and not is_exact:
        doubts.append(f"KM is {text}, and is read as points, though it may be in other units")
    elif komi == 0 and "button1" not in rules and _HALF_POINT_MARGIN.match(information.get("RE", [""])[0]):
        doubts.append("KM is 0, but the result has a half point, so the game had another komi")
    return komi


def _in_points(number: float, area: int, is_fox: bool, is_chinese: bool, is_even: bool) -> float:
    is_too_large = abs(number) >= _LEAST_HUNDREDTHS or abs(number) > max(area, _LARGE)
    is_scaled = number % 25 == 0 and (is_fox or is_too_large)
    komi = number / 100 if is_scaled else number
    is_usual = _USUAL_STONES[0] < abs(komi) <= _USUAL_STONES[1]
    # No komi has a quarter of a point, and 3.5 stones is the only way to write 7 points in them.
    has_quarter = komi % 0.5 == 0.25 and (
        is_usual or (abs(komi) < _USUAL_STONES[0] and (is_scaled or is_chinese))
    )
    return 2 * komi if has_quarter or (is_usual and is_scaled and is_chinese and is_even) else komi
