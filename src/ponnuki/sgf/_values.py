"""The meaning of single property values, in both directions."""

import dataclasses
import datetime
import functools
import math
import numbers
import re

import numpy as np

from ponnuki import __version__
from ponnuki._support import checks
from ponnuki._support.constants import BLACK, WHITE
from ponnuki._support.types import Shape
from ponnuki.coordinates import SGF_LETTERS
from ponnuki.errors import SgfError
from ponnuki.rules import NAMED, Rules, to_json
from ponnuki.sgf._scanner import MAX_ITEMS, Properties

APPLICATION = f"ponnuki:{__version__}"
PLAYERS = {"B": BLACK, "W": WHITE}
PLAYER_LETTERS = {BLACK: "B", WHITE: "W"}

POINT_LISTS = frozenset(["AB", "AE", "AW", "CR", "DD", "MA", "SL", "SQ", "TB", "TR", "TW", "VW"])
MAY_BE_EMPTY = frozenset(["DD", "TB", "TW", "VW"])  # of those
WITH_POINTS = POINT_LISTS | {"AR", "B", "LB", "LN", "W"}

_SIZE = re.compile(r"([0-9]{1,9})(?:\s*[:x]\s*([0-9]{1,9}))?")
# What records call the rules, besides the names that `Rules.named` knows.
_RULE_ALIASES = {
    **{"jp": "japanese", "jpn": "japanese", "cn": "chinese", "kr": "korean", "ko": "korean"},
    **{"tt": "tromp-taylor", "inggoe": "ing", "ingsst": "ing"},
}
# The names that KataGo and KaTrain both read as we mean them. KaTrain takes any other for Japanese.
_PORTABLE_NAMES = ("Japanese", "Chinese", "AGA", "NZ", "Tromp-Taylor", "Stone_Scoring")
_RULE_TITLES = {"aga": "AGA", "new-zealand": "NZ", "chinese-ogs": "Chinese-OGS", "aga-button": "AGA-Button"}
_MOVE_COUNT = r"(?:\D{0,9}[0-9]+\s*(?:手|수|moves)\D{0,9}?)?"
_MARGIN = re.compile(
    r"[BW]\s*\+\s*([0-9]{1,5}(?:[.,][0-9]{1,9})?)(?:\s*(?:points?|pts?|目|집))?", re.IGNORECASE
)
_LONGEST_DATE = 200
_DATE = re.compile(
    r"(?<![0-9])([0-9]{4})"
    r"(?:\s*[-/.年년]\s*([0-9]{1,2})\s*[-/.月월]\s*([0-9]{1,2})|([0-9]{2})([0-9]{2}))(?![0-9])"
)
_WINNERS = {
    BLACK: re.compile(rf"{_MOVE_COUNT}(?<![a-z])(?:b|black)\s*(?:\+|wins|won)|.*[黒黑흑][^白백]*[勝胜승]"),
    WHITE: re.compile(rf"{_MOVE_COUNT}(?<![a-z])(?:w|white)\s*(?:\+|wins|won)|.*[白백][^黒黑흑]*[勝胜승]"),
    0: re.compile(
        rf"0$|{_MOVE_COUNT}(?<![a-z])(?:draw|jigo)|.*(?:持碁|ジゴ|引き?分|和棋|和局|平局|무승부|빅$)"
    ),
}


@functools.lru_cache(maxsize=16)
def read_shape(value: str) -> Shape:
    if not (match := _SIZE.fullmatch(value.strip())):
        raise SgfError(f"SZ must be a number or columns:rows, not {checks.show(value)}")
    return checked_shape((int(match[2] or match[1]), int(match[1])))


def checked_shape(shape: Shape) -> Shape:
    if min(shape) < 1 or max(shape) > len(SGF_LETTERS):
        raise SgfError(f"SGF allows board sides from 1 to {len(SGF_LETTERS)}, not {shape[0]}x{shape[1]}")
    return shape


def write_shape(shape: Shape) -> str:
    rows, cols = checked_shape(shape)
    return str(rows) if rows == cols else f"{cols}:{rows}"


def fixed_properties(shape: Shape) -> Properties:
    """Return what starts every root that is written."""
    return {"GM": ["1"], "FF": ["4"], "CA": ["UTF-8"], "SZ": [write_shape(shape)]}


def write_number(number: float) -> str:
    text = repr(number)
    return np.format_float_positional(number, trim="-") if "e" in text else text.removesuffix(".0")


def as_values(name: str, given: object) -> list[str]:
    """Return a property's values, given as text, a number, a list of them or None."""
    values = []
    for part in [] if given is None else given if isinstance(given, list | tuple) else [given]:
        if isinstance(part, str):
            values.append(part)
        elif name in WITH_POINTS and isinstance(part, numbers.Real):
            advice = "use add_move" if name in PLAYERS else "for a list of points, use set_points"
            raise TypeError(f"{name} must be SGF's letters, such as 'dp', not {checks.show(part)}; {advice}")
        elif isinstance(part, numbers.Real) and not isinstance(part, bool) and math.isfinite(part):
            values.append(write_number(float(part)))
        else:
            raise TypeError(
                f"{name} must be text, a finite number or a list of them, not {checks.show(part)}"
            )
    return values


def write_point(action: int, shape: Shape) -> str:
    row, col = divmod(action, shape[1])
    return "" if row == shape[0] else SGF_LETTERS[col] + SGF_LETTERS[row]


@functools.lru_cache(maxsize=16)
def actions_by_value(shape: Shape) -> dict[str, int]:
    area = shape[0] * shape[1]
    actions = {write_point(action, shape): action for action in range(area + 1)}
    return {**actions, "pass": area, **({"tt": area} if max(shape) <= 19 else {})}


def past_the_corner(shape: Shape) -> str:
    """Return what one program writes for a pass, as SGF does only on 19x19."""
    return "".join(f"{SGF_LETTERS} "[side] for side in reversed(shape))


def read_action(value: str, shape: Shape) -> int | None:
    """Return a move's action, or None if it is not on the board."""
    word = value.strip()
    return actions_by_value(shape).get("" if word == past_the_corner(shape) else word)


def split_points(value: str) -> list[str]:
    """Return the points and rectangles in one value of a list. Some programs join them with commas."""
    parts = value.replace(",", " ").split(maxsplit=MAX_ITEMS)
    if len(parts) > MAX_ITEMS:
        raise SgfError(f"a list may have at most {MAX_ITEMS:,} points")
    return parts


def read_rectangle(value: str, shape: Shape) -> list[int] | None:
    """Return the points of "aa" or "aa:cc", or None if it is not on the board."""
    rows, cols = shape
    corners = [actions_by_value(shape).get(corner, rows * cols) for corner in value.split(":", 2)]
    if len(corners) > 2 or rows * cols in corners:
        return None
    top, bottom = sorted(corner // cols for corner in (corners[0], corners[-1]))
    left, right = sorted(corner % cols for corner in (corners[0], corners[-1]))
    return [row * cols + col for row in range(top, bottom + 1) for col in range(left, right + 1)]


@functools.lru_cache(maxsize=64)
def read_rules(value: str, is_ours: bool) -> Rules | None:
    """Return the rules in `RU`, or None if ponnuki lacks them. `is_ours` says that ponnuki wrote them."""
    spelling = re.sub(r"[^a-z0-9]", "", value.lower()).removesuffix("rules").partition("komi")[0]
    try:
        rules = Rules.named(value if value.startswith("{") else _RULE_ALIASES.get(spelling, spelling))
    except ValueError:
        return None
    # Only KataGo's self-play and matches write this spelling. A record's komi is in KM.
    is_katagos = "score" in spelling and not value.startswith("{") and not is_ours
    return dataclasses.replace(rules, cleanup=True) if is_katagos and not rules.friendly_pass else rules


@functools.lru_cache(maxsize=64)
def write_rules(rules: Rules) -> str:
    """Return the value of `RU` that the most programs read rightly."""
    if rules.cleanup:
        return rules.to_katago()
    names = (name for name in _PORTABLE_NAMES if Rules.named(name).to_katago() == rules.to_katago())
    return next(names, None) or to_json(rules)


def name_of_rules(rules: Rules) -> str:
    """Return a short name for people to read."""
    names = (name for name, named in NAMED.items() if named.to_katago() == rules.to_katago())
    name = next(names, None)
    return rules.to_katago() if name is None else _RULE_TITLES.get(name, name.title())


@functools.lru_cache(maxsize=1024)
def read_score(result: str | None, winner: int | None) -> float:
    """Return Black's lead in points, or NaN if the result has none."""
    match = _MARGIN.fullmatch(result or "")
    if winner is None or (winner and not match):
        return math.nan
    margin = float(match[1].replace(",", ".")) if match else 0.0
    is_in_stones = margin % 0.5 == 0.25  # no game is won by a quarter of a point
    return math.nan if winner and not margin else winner * margin * (2 if is_in_stones else 1)


def read_date(value: str) -> datetime.date | None:
    """Return the first day that `DT` names, or None if it names no whole date."""
    match = _DATE.search(value[:_LONGEST_DATE])
    try:
        return datetime.date(*(int(number) for number in match.groups() if number)) if match else None
    except ValueError:
        return None


def read_winner(result: str) -> int | None:
    text = result.lower()
    return next((winner for winner, pattern in _WINNERS.items() if pattern.match(text)), None)
