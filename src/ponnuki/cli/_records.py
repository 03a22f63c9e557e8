"""Runs a command over every game in some files and folders, and carries on past those that cannot be read."""

from __future__ import annotations

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from ponnuki import sgf
from ponnuki._support import files
from ponnuki.cli._common import complain, describe, progress, say
from ponnuki.sgf._internal import read_file, warnings_of

Summary: TypeAlias = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="SGF files, or folders to search for them")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def report_on_each(
    arguments: argparse.Namespace, summarize: Callable[[sgf.Game], Summary], as_text: Callable[[Summary], str]
) -> int:
    """Print a line for each game, and return the command's status."""
    records, failures = files.find_records(arguments.paths), 0
    if not records:
        raise ValueError(f"there are no .sgf files in {', '.join(arguments.paths)}")
    named = set(map(Path, arguments.paths))
    with progress("file") as report:
        for done, path in enumerate(records, 1):
            try:
                for number, game in enumerate(read_file(path, allows_pipe=path in named), 1):
                    summary = {
                        "path": str(path),
                        "game": number,
                        **summarize(game),
                        "warnings": warnings_of(game),
                    }
                    name = str(path) + (f", game {number}" if number > 1 else "")
                    say(json.dumps(summary) if arguments.json else f"{name}: {as_text(summary)}")
                    for warning in summary["warnings"]:
                        complain(f"warning: {warning}")
            except BrokenPipeError:
                raise
            except (OSError, sgf.SgfError) as error:
                failures += 1
                complain(describe(error))
                if arguments.json:
                    say(json.dumps({"path": str(path), "error": describe(error)}))
            report(done, len(records))
    return 1 if failures else 0
