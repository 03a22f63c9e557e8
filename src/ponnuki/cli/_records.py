"""Runs a command over every game in some files and folders, and carries on past those that cannot be read."""

from __future__ import annotations

import argparse
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from ponnuki import sgf
from ponnuki._support import files
from ponnuki.cli._common import complain, describe, progress, say
from ponnuki.sgf._archives import NoRecordsError
from ponnuki.sgf._reader import entries

Summary: TypeAlias = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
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
