"""The wire format: lines, the words in them, time controls and errors."""

import math
import re
from collections.abc import Callable, Sequence

from ponnuki._support import checks
from ponnuki._support.checks import printable
from ponnuki._support.clock import Clock, start_byo_yomi, start_clock
from ponnuki._support.constants import BLACK, WHITE
from ponnuki.coordinates import is_vertex

LONGEST_SIDE = 25
LONGEST_LINE = 2**20  # characters in a command, before any comment
_CONTROL_CHARACTERS = dict.fromkeys({*range(32), 127} - {ord("\t"), ord("\n")})


class GtpError(Exception):
    """A command that failed. Raise it in a handler to answer `? message`; `Engine.send` raises it for one."""


class EngineError(GtpError):
    """An engine that could not start, died or did not speak GTP. It takes no more commands."""


class EngineTimeoutError(EngineError, TimeoutError):
    """An engine that did not answer in time, and was stopped."""


def parse_command(line: str) -> tuple[str, list[str]]:
    """Return a line's id, or "", and its words."""
    words = re.findall(r"[^ \t\n]+", line.translate(_CONTROL_CHARACTERS).partition("#")[0])
    if words and words[0].isascii() and words[0].isdigit():
        return words[0], words[1:]
    return "", words


def format_command(*parts: object) -> str:
    line = " ".join(map(str, parts))
    if "#" in line or not line.replace("\t", " ").isprintable():
        raise ValueError(f"a GTP command cannot hold a line break, a control character or '#': {line!r}")
    if not parse_command(line)[1]:
        raise ValueError(f"a GTP command needs a name, and {line!r} has none")
    return line + "\n"


def format_response(mark: str, identifier: str, text: str) -> str:
    """An empty line would end the response early, so those after the first are dropped."""
    lines = text.replace("\r", "").replace("\t", " ").split("\n")
    first, *rest = (printable(line).rstrip() for line in lines)
    return "\n".join([f"{mark}{identifier} {first}", *filter(None, rest)]) + "\n\n"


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


def _fischer(main: float, increment: float, cap: float = math.inf, move_cap: float = math.inf) -> Clock:
    return Clock(seconds=min(main, cap), increment=increment, max_seconds=cap, max_move_seconds=move_cap)


def _read_cap(word: str) -> float:
    """A negative limit means none."""
    return math.inf if read_number(word) < 0 else read_number(word)


# For each kind, what makes its clock, and what reads each of its arguments.
TIME_CONTROLS: dict[str, tuple[Callable[..., Clock], list[Callable[[str], float]]]] = {
    "none": (Clock, []),
    "absolute": (start_clock, [read_number]),
    "byoyomi": (start_byo_yomi, [read_number, read_number, read_integer]),
    "canadian": (start_clock, [read_number, read_number, read_integer]),
    "fischer": (_fischer, [read_number, read_number]),
    "fischer-capped": (_fischer, [read_number, read_number, _read_cap, _read_cap]),
}


def read_clock(kind: str, words: Sequence[str]) -> Clock:
    if kind.lower() not in TIME_CONTROLS:
        raise syntax_error(f"one of {', '.join(TIME_CONTROLS)}", kind)
    make, readers = TIME_CONTROLS[kind.lower()]
    if len(words) != len(readers):
        raise GtpError(f"syntax error: {kind.lower()} takes {len(readers)} numbers, not {len(words)}")
    settings = [read(word) for read, word in zip(readers, words, strict=True)]
    if min(settings, default=0) < 0:
        raise GtpError("syntax error: times cannot be negative")
    return make(*settings)
