"""What the commands share: messages, progress, argument types, and going through records."""

import argparse
import contextlib
import json
import math
import sys
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, TextIO, TypeAlias

from ponnuki import sgf
from ponnuki._support import files
from ponnuki._support.checks import printable
from ponnuki.rules import NAMED, Rules
from ponnuki.sgf._archives import NoRecordsError
from ponnuki.sgf._reader import entries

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
    skipped_files = f"files skipped {len(set(failed).difference(with_games))}"
    return f"{skipped_files}, games skipped {games}" if games else skipped_files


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


Summary: TypeAlias = dict[str, Any]


def add_record_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="records, archives, or folders to search")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def each_game(
    paths: list[str], on_failure: Callable[[str, str], object], encoding: str | None = None
) -> Iterator[tuple[str, int, sgf.Game]]:
    """Yield each game's path and number. Warnings and failures are reported, the latter to the caller too."""
    records, named = files.find_records(paths), set(map(Path, paths))
    if not records:
        raise ValueError(f"there are no .sgf files, or other records, in {', '.join(paths)}")
    with progress("file") as report:
        for done, path in enumerate(records, 1):
            for member, index, found in entries(path, allows_pipe=path in named, encoding=encoding):
                if isinstance(found, sgf.Game):
                    yield f"{path}{member}", index + 1, found
                    for warning in found.warnings:
                        complain(f"warning: {warning}")
                elif path in named or not isinstance(found, NoRecordsError):
                    complain(describe(found))
                    on_failure(f"{path}{member}", describe(found))
            report(done, len(records))


def report_on_each(
    arguments: argparse.Namespace, summarize: Callable[[sgf.Game], Summary], as_text: Callable[[Summary], str]
) -> int:
    """Print a line for each game, and return the command's status."""
    failures = []

    def on_failure(path: str, error: str) -> None:
        failures.append(path)
        if arguments.json:
            say(json.dumps({"path": path, "error": error}))

    for path, number, game in each_game(arguments.paths, on_failure):
        summary = {"path": path, "game": number, **summarize(game), "warnings": game.warnings}
        name = path + (f", game {number}" if number > 1 else "")
        say(json.dumps(summary) if arguments.json else f"{name}: {as_text(summary)}")
    return 1 if failures else 0
