"""What the commands share: messages, progress and argument types."""

from __future__ import annotations

import argparse
import contextlib
import math
import sys
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import TextIO

from ponnuki._diagrams.text import printable
from ponnuki.rules import NAMED, Rules

try:
    from tqdm import tqdm
except ImportError:
    tqdm = None  # type: ignore[assignment, misc]


def say(line: str, stream: TextIO | None = None) -> None:
    """Print one line, clear of any progress bar, with text from records and engines made harmless."""
    (tqdm.write if tqdm is not None else print)(printable(line), file=stream or sys.stdout)


def complain(message: str) -> None:
    say(f"ponnuki: {message}", sys.stderr)


def count_skipped(failed: list[str], with_games: Collection[str]) -> str:
    """Return the end of a summary, given the file of each failure and the files that gave any game."""
    games = sum(path in with_games for path in failed)
    return f"files skipped {len(set(failed).difference(with_games))}" + (
        f", games skipped {games}" if games else ""
    )


def describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    return str(error)


@contextlib.contextmanager
def progress(unit: str) -> Iterator[Callable[[int, int], object]]:
    """Yield `report(done, total)`. A bar shows on a terminal, after a second, if tqdm is installed."""
    if tqdm is None:
        yield lambda done, total: None
        return
    with tqdm(unit=unit, disable=None, delay=1, leave=False) as bar:

        def report(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield report


def at_least(low: int, high: float = math.inf) -> Callable[[str], int]:
    def integer(text: str) -> int:
        if int(text) < low:
            raise argparse.ArgumentTypeError(f"must be at least {low}, not {text}")
        if int(text) > high:
            raise argparse.ArgumentTypeError(f"must be at most {high}, not {text}")
        return int(text)

    return integer


def seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"must be a positive number, not {text}")
    return float(text)


def number(text: str) -> float:
    if not math.isfinite(float(text)):
        raise argparse.ArgumentTypeError(f"must be a finite number, not {text}")
    return float(text)


def picture_path(text: str) -> Path:
    """Refuse another kind of file's name, such as a record that `--svg *.sgf` would overwrite."""
    path = Path(text)
    if path.suffix.lower() not in (".svg", ""):
        raise argparse.ArgumentTypeError(f"must name an SVG picture, which ends in .svg, not {text}")
    return path


def named_rules(name: str) -> Rules:
    try:
        return Rules.named(name)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def add_rules_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rules",
        type=named_rules,
        default="chinese-ogs",
        metavar="NAME",
        help=f"{', '.join(NAMED)} (default: %(default)s, which is area scoring with superko)",
    )
