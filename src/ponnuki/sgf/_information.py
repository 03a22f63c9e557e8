"""What a record says about its game: the size, the rules, the komi and the result."""

import functools
import re
from collections.abc import Iterable
from typing import NamedTuple

from ponnuki._support import checks
from ponnuki._support.types import Shape
from ponnuki.errors import SgfError
from ponnuki.rules import Rules
from ponnuki.sgf import _values
from ponnuki.sgf._scanner import GAME_INFORMATION, Properties

INFORMATION = frozenset(["AP", "GM", "HA", "KM", "KO", "RE", "RU", "SZ"])
_OTHER_GAMES = {str(number) for number in range(2, 41)}
_LONGEST_TEXT = 100
_LONGEST_RULES = 400
_LONGEST_REMEMBERED = 300  # characters
_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,30}(?:[.,][0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]{1,2})?")
_HALF_POINT_MARGIN = re.compile(r"(?i)^[BW]\+[0-9]+[.,]50*(?![0-9])|目半|半目|반집|집\s?반")
_LARGE = 50  # points; people do not play with as much
_LEAST_HUNDREDTHS = 250  # from a writer that is not known to use them
_KOMI_RANGE_IN_STONES = (2, 4)  # in Chinese counting, where a stone is worth two points
_KATAGO = ("kosimple", "kopositional", "kosituational", "{")
_CHINESE = ("chinese", "cn")


class Information(NamedTuple):
    shape: Shape
    handicap: int
    komi: float | None
    rules: Rules | None
    result: str | None
    winner: int | None
    needs_komi: bool  # there is none, though the result shows that the game had one
    warnings: tuple[str, ...]


def read_game_info(nodes: Iterable[Properties]) -> dict[str, str]:
    """Return the first text of each of SGF's game-info properties that these nodes have."""
    info: dict[str, str] = {}
    for node in nodes:
        for name, values in node.items():
            if name in GAME_INFORMATION and (text := next(filter(None, map(str.strip, values)), None)):
                info.setdefault(name, text)
    return info


def read_information(nodes: Iterable[Properties | bytes]) -> Information:
    """Read the game information among these nodes.

    It belongs in the root, but some programs put it further down. A collection has few different sets of
    values, and remembering them saves a fifth of the time for a game.
    """
    words: list[str] = []  # a name and a value, again and again
    for node in nodes:
        if isinstance(node, dict):
            for name in INFORMATION.intersection(node):
                for value in node[name]:
                    words += name, value
    return (_read if sum(map(len, words)) < _LONGEST_REMEMBERED else _read.__wrapped__)(tuple(words))


@functools.lru_cache(maxsize=4096)
def _read(words: tuple[str, ...]) -> Information:
    information: Properties = {}
    warnings: list[str] = []
    for name, value in zip(words[::2], words[1::2], strict=True):
        information.setdefault(name, []).append(value.strip())

    def first(name: str) -> str:
        values = information.get(name, [""])
        if len(set(values)) > 1:
            warnings.append(f"{name} has several values, {checks.show(values)}; the first is used")
        return values[0]

    shape, result = _read_shape(information, warnings), first("RE")
    area, stones = shape[0] * shape[1], first("HA") or "0"
    if not (stones.isdecimal() and len(stones) < 5 and int(stones) <= area):
        warnings.append(f"HA is {checks.show(stones)}, which is not a count, and is ignored")
        stones = "0"
    # Sina writes the komi as KO, which elsewhere is empty.
    name, text = ("KM", text) if (text := first("KM")) else ("KO", information.get("KO", [""])[0])
    komi = _read_komi(name, text, information, area, warnings)
    is_ours = "ponnuki" in " ".join(information.get("AP", ()))
    rules = _values.read_rules(first("RU")[:_LONGEST_RULES], is_ours)
    winner = _values.read_winner(result[:_LONGEST_TEXT])
    needs_komi = komi is None and _has_half_point(result) and not (rules and rules.button)
    if needs_komi:
        warnings.append("there is no komi, but the result has a half point, so the usual komi is assumed")
    return Information(shape, int(stones), komi, rules, result or None, winner, needs_komi, tuple(warnings))


def _read_shape(information: Properties, warnings: list[str]) -> Shape:
    for game in dict.fromkeys(information.get("GM", ())):
        if game in _OTHER_GAMES:
            raise SgfError(f"root: GM is {checks.show(game)}, so this is not a game of Go, which is 1")
        if game not in ("1", ""):
            warnings.append(f"GM is {checks.show(game)}, which names no game, and is read as Go")
    sizes = information.get("SZ", ())
    shapes = {_values.read_shape(value[:_LONGEST_TEXT]) for value in sizes if value}
    if len(shapes) > 1:
        raise SgfError(f"root: the size is ambiguous, for SZ is {checks.show(sizes)}")
    return shapes.pop() if shapes else (19, 19)


def _has_half_point(result: str) -> bool:
    return _HALF_POINT_MARGIN.search(result) is not None


def _read_komi(name: str, text: str, information: Properties, area: int, warnings: list[str]) -> float | None:
    """Read `KM` or `KO`. The game's `AP`, `RU`, `HA` and `RE` tell what a number means."""
    if not _NUMBER.fullmatch(text):
        if text:
            warnings.append(f"{name} is {checks.show(text)}, which is not a number, and is ignored")
        return None
    komi = float(text.replace(",", "."))
    writer, rules = " ".join(information.get("AP", ())), information.get("RU", [""])[0].lower()
    is_exact = "ponnuki" in writer or rules.startswith(_KATAGO)
    if not is_exact:
        komi = _in_points(komi, area, information)
    has_button = re.search(r'button(?:1|"\s*:\s*true|$)', rules) is not None
    is_half_unexplained = _has_half_point(information.get("RE", [""])[0]) and not has_button
    is_unusual = komi % 0.5 != 0 or (abs(komi) >= _LARGE and komi.is_integer())
    if abs(komi) > max(area, _LARGE):
        warnings.append(f"{name} is {text}, which is more than the board holds")
    elif is_unusual and not is_exact:
        warnings.append(f"{name} is {text}, and is read as {komi:g} points, though it may be in other units")
    elif komi == 0 and is_half_unexplained:
        warnings.append(f"{name} is 0, but the result has a half point, so the game had another komi")
    elif komi == 0 and re.search("[1-9]", information.get("KO", [""])[0]):
        warnings.append("KM is 0, but KO names another komi; KM is used")
    return komi


def _in_points(number: float, area: int, information: Properties) -> float:
    is_fox = "foxwq" in " ".join(information.get("AP", ()))
    is_chinese = information.get("RU", [""])[0].lower().startswith(_CHINESE)
    is_even = information.get("HA", [""])[0] in ("", "0", "1")
    is_too_large = abs(number) >= _LEAST_HUNDREDTHS or abs(number) > max(area, _LARGE)
    is_in_hundredths = number % 25 == 0 and (is_fox or is_too_large)
    komi = number / 100 if is_in_hundredths else number
    least, most = _KOMI_RANGE_IN_STONES
    has_quarter = komi % 0.5 == 0.25  # which no komi in points has
    if least < abs(komi) <= most:
        # 3.5 stones is the only way to write 7 points in them.
        is_in_stones = has_quarter or (is_in_hundredths and is_chinese and is_even)
    else:
        is_in_stones = has_quarter and abs(komi) < least and (is_in_hundredths or is_chinese)
    return 2 * komi if is_in_stones else komi
