"""A position as one line of text, as FEN is for chess. docs/formats.md has the fields."""

from __future__ import annotations

import dataclasses
import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ponnuki._support import checks
from ponnuki._support.constants import BLACK, EMPTY, WHITE
from ponnuki.coordinates import from_vertex, to_vertex
from ponnuki.rules import DEFAULT, NAMED, Rules

if TYPE_CHECKING:
    from ponnuki._support.types import Shape, Stones

_SYMBOLS = {BLACK: "X", WHITE: "O", EMPTY: "."}
_PLAYERS = {"b": BLACK, "w": WHITE}
_LETTERS = {BLACK: "b", WHITE: "w"}
_RULES = {"default": DEFAULT, **NAMED}
_MAX_PRISONERS = 10**6
_MAX_LENGTH = 100_000  # characters
# Each field's name, its pattern, and what an error says that it must be.
_FIELDS = (
    ("size", r"([0-9]{1,3})x([0-9]{1,3})", "rows and columns, as in 9x9"),
    ("stones", r"[XO0-9/]+", "rows of X, O and counts of empty points, joined by /"),
    ("turn", r"[bw]", "b or w"),
    ("ko point", r"-|[A-Za-z]{1,2}[0-9]{1,3}", "a vertex, or - for none"),
    ("passes", r"[012]", "0, 1 or 2"),
    ("prisoners", r"([0-9]{1,7})/([0-9]{1,7})", "Black's captures and White's, as in 3/0"),
    ("komi", r"[-+]?[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?", "a number"),
    ("rules", r".+", "a name"),
)
_EXTRAS = re.compile(r"(?: handicap=([0-9]{1,5}))?(?: button=([bw]))?( cleanup(=begun)?)?( over)?")


class Fields(NamedTuple):
    stones: Stones
    player: int
    ko_point: int | None
    passes: int
    prisoners: tuple[int, int]  # taken by Black, and by White
    komi: float
    rules: Rules
    handicap: int
    button: int  # the player who holds it, or 0
    is_cleaning_up: bool  # whether KataGo's last phase under territory scoring has begun
    is_at_move_cap: bool  # whether `max_moves`, and not two passes, has ended the game


def write(position: Fields) -> str:
    rows, cols = position.stones.shape
    for count in position.prisoners:
        checks.integer("prisoners", count, 0, _MAX_PRISONERS)
    symbols = "/".join("".join(map(_SYMBOLS.__getitem__, row)) for row in position.stones.tolist())
    words = [
        f"{rows}x{cols}",
        re.sub(r"\.+", lambda run: str(len(run[0])), symbols),
        _LETTERS[position.player],
        "-" if position.ko_point is None else to_vertex(position.ko_point, (rows, cols)),
        str(position.passes),
        "/".join(map(str, position.prisoners)),
        repr(position.komi).removesuffix(".0"),
        _spelling(dataclasses.replace(position.rules, cleanup=False)),
        f"handicap={position.handicap}" if position.handicap else "",
        f"button={_LETTERS[position.button]}" if position.button else "",
        "cleanup=begun" if position.is_cleaning_up else "cleanup" if position.rules.cleanup else "",
        "over" if position.is_at_move_cap else "",
    ]
    return " ".join(filter(None, words))


def _spelling(rules: Rules) -> str:
    name = next((name for name, named in _RULES.items() if named == rules), None)
    has_own_komi = rules.handicap_komi is None and abs(rules.komi) < 1e9
    komi = f"komi{np.format_float_positional(rules.komi, trim='-')}" if has_own_komi else ""
    return name or rules.to_katago() + komi


def read(text: str) -> Fields:
    """Return the fields of a line, or raise a ValueError that names the one that is wrong."""
    if not isinstance(text, str):
        raise TypeError(f"text must be a string, not {checks.show(text)}")
    if len(text) > _MAX_LENGTH:
        raise ValueError(f"a position has at most {_MAX_LENGTH:,} characters, not {len(text):,}")
    words = text.split()
    if len(words) < len(_FIELDS):
        names = ", ".join(name for name, _, _ in _FIELDS)
        raise ValueError(f"a position needs {len(_FIELDS)} fields ({names}), but this has {len(words)}")
    size, rows, turn, ko, passes, prisoners, komi, rules = map(_matched, words, _FIELDS)
    if not (extras := _EXTRAS.fullmatch(rest := "".join(f" {word}" for word in words[len(_FIELDS) :]))):
        raise ValueError(
            f"only handicap=N, button=b or w, cleanup and over may follow the rules, not {checks.show(rest)}"
        )
    shape, chosen = checks.shape((int(size[1]), int(size[2]))), _RULES.get(rules[0]) or Rules.named(rules[0])
    black, white = (checks.integer("prisoners", int(n), 0, _MAX_PRISONERS) for n in prisoners.groups())
    position = Fields(
        stones=_read_stones(rows[0], shape),
        player=_PLAYERS[turn[0]],
        ko_point=None if ko[0] == "-" else _read_ko(ko[0], shape),
        passes=int(passes[0]),
        prisoners=(black, white),
        komi=checks.komi(float(komi[0])),
        rules=dataclasses.replace(chosen, cleanup=True) if extras[3] else chosen,
        handicap=int(extras[1] or 0),
        button=_PLAYERS.get(extras[2], 0),
        is_cleaning_up=bool(extras[4]),
        is_at_move_cap=bool(extras[5]),
    )
    if position.button and not chosen.button:
        raise ValueError("the position names who holds the button, but its rules have none")
    if position.passes and chosen.button and not position.button:
        raise ValueError("the position has passes, so it must name who holds the button, as in button=b")
    return position


def _matched(word: str, field: tuple[str, str, str]) -> re.Match[str]:
    name, pattern, expected = field
    if not (match := re.fullmatch(pattern, word)):
        raise ValueError(f"the position's {name} must be {expected}, not {checks.show(word)}")
    return match


def _read_ko(vertex: str, shape: Shape) -> int:
    try:
        return from_vertex(vertex, shape)
    except ValueError as error:
        raise ValueError(f"the position's ko point is not on the board: {error}") from None


def _read_stones(text: str, shape: Shape) -> Stones:
    stones, rows = np.zeros(shape, np.int8), text.split("/")
    if len(rows) != shape[0]:
        raise ValueError(f"the position's stones have {len(rows)} rows, but its size has {shape[0]}")
    for number, row in enumerate(rows):
        col = 0
        for run in re.findall(r"[XO]|[0-9]{1,9}", row):
            if run in "XO" and col < shape[1]:
                stones[number, col] = BLACK if run == "X" else WHITE
            col += 1 if run in "XO" else int(run)
        if col != shape[1]:
            raise ValueError(
                f"row {number + 1} of the position's stones has {col} points, but its size has {shape[1]}"
            )
    return stones
