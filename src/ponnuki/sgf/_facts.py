"""What a record says about its game: the size, the rules, the komi and the result."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, NamedTuple

from ponnuki._support import checks
from ponnuki.sgf import _values
from ponnuki.sgf._errors import SgfError
from ponnuki.sgf._komi import has_half_point, read_komi

if TYPE_CHECKING:
    from ponnuki._support.types import Shape
    from ponnuki.rules import Rules
    from ponnuki.sgf._scanner import Properties

INFORMATION = frozenset(["AP", "GM", "HA", "KM", "KO", "RE", "RU", "SZ"])
_OTHER_GAMES = {str(number) for number in range(2, 41)}
_LONGEST_TEXT = 100
_LONGEST_RULES = 400
_LONGEST_REMEMBERED = 300  # characters


class Facts(NamedTuple):
    shape: Shape
    handicap: int
    komi: float | None
    rules: Rules | None
    result: str | None
    winner: int | None
    needs_komi: bool  # there is none, though the result shows that the game had one
    doubts: tuple[str, ...]


def read_facts(words: list[str]) -> Facts:
    """`words` are a name in INFORMATION and then a value, again and again.

    A collection has few different ones, and remembering them saves a fifth of the time for a game.
    """
    return (_read if sum(map(len, words)) < _LONGEST_REMEMBERED else _read.__wrapped__)(tuple(words))


@functools.lru_cache(maxsize=4096)
def _read(words: tuple[str, ...]) -> Facts:
    information: Properties = {}
    doubts: list[str] = []
    for name, value in zip(words[::2], words[1::2], strict=True):
        information.setdefault(name, []).append(value.strip())

    def first(name: str) -> str:
        values = information.get(name, [""])
        if len(set(values)) > 1:
            doubts.append(f"{name} has several values, {checks.show(values)}; the first is used")
        return values[0]

    shape, result = _read_shape(information, doubts), first("RE")
    area, stones = shape[0] * shape[1], first("HA") or "0"
    if not (stones.isdecimal() and len(stones) < 5 and int(stones) <= area):
        doubts.append(f"HA is {checks.show(stones)}, which is not a count, and is ignored")
        stones = "0"
    # Sina writes the komi as KO, which elsewhere is empty.
    name, text = ("KM", text) if (text := first("KM")) else ("KO", information.get("KO", [""])[0])
    komi = read_komi(name, text, information, area, doubts)
    is_ours = "ponnuki" in " ".join(information.get("AP", ()))
    rules = _values.read_rules(first("RU")[:_LONGEST_RULES], is_ours)
    winner = _values.read_winner(result[:_LONGEST_TEXT])
    needs_komi = komi is None and has_half_point(result) and not (rules and rules.button)
    if needs_komi:
        doubts.append("there is no komi, but the result has a half point, so the usual komi is assumed")
    return Facts(shape, int(stones), komi, rules, result or None, winner, needs_komi, tuple(doubts))


def _read_shape(information: Properties, doubts: list[str]) -> Shape:
    for game in dict.fromkeys(information.get("GM", ())):
        if game in _OTHER_GAMES:
            raise SgfError(f"root: GM is {checks.show(game)}, so this is not a game of Go, which is 1")
        if game not in ("1", ""):
            doubts.append(f"GM is {checks.show(game)}, which names no game, and is read as Go")
    sizes = information.get("SZ", ())
    shapes = {_values.read_shape(value[:_LONGEST_TEXT]) for value in sizes if value}
    if len(shapes) > 1:
        raise SgfError(f"root: the size is ambiguous, for SZ is {checks.show(sizes)}")
    return shapes.pop() if shapes else (19, 19)
