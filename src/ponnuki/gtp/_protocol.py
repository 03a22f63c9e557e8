"""The wire format and the errors."""

from __future__ import annotations

import re

from ponnuki._diagrams.text import printable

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
    first, *rest = (
        printable(line.replace("\t", " ")).rstrip() for line in text.replace("\r", "").split("\n")
    )
    return "\n".join([f"{mark}{identifier} {first}", *filter(None, rest)]) + "\n\n"
