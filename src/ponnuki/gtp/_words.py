"""Reads the words of a command."""

from __future__ import annotations

import math

from ponnuki._support import checks
from ponnuki._support.constants import BLACK, WHITE
from ponnuki.coordinates import is_vertex
from ponnuki.gtp._protocol import GtpError

PLAYERS = {"b": BLACK, "black": BLACK, "w": WHITE, "white": WHITE}


def syntax_error(expected: str, word: str) -> GtpError:
    return GtpError(f"syntax error: expected {expected}, not {checks.show(word)}")


def read_player(word: str) -> int:
    if word.lower() not in PLAYERS:
        raise syntax_error("a colour", word)
    return PLAYERS[word.lower()]


def check_vertex(word: str) -> None:
    if not is_vertex(word):
        raise syntax_error("a vertex", word)


def read_integer(word: str) -> int:
    if not word.removeprefix("-").isdecimal() or len(word) > 30:
        raise syntax_error("an integer", word)
    return int(word)


def read_number(word: str) -> float:
    try:
        number = float(word)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise syntax_error("a number", word)
    return number


def read_bool(word: str) -> bool:
    if word.lower() not in ("true", "false"):
        raise syntax_error("true or false", word)
    return word.lower() == "true"
