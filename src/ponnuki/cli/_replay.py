"""`ponnuki replay`."""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import Any

from ponnuki import BLACK, WHITE, sgf
from ponnuki._support import files
from ponnuki.cli._common import complain, describe, progress, say
from ponnuki.sgf._internal import breaches_of, read_file, warnings_of, write_rules

SUMMARY = "Replay records, and report each game's moves, captures, result and rule breaches."
EXAMPLES = """
  ponnuki replay game.sgf
  ponnuki replay records/ --json > report.jsonl
"""
_BREACHES_SHOWN = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="SGF files, or folders to search for them")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def run(arguments: argparse.Namespace) -> int:
    records, failures = files.find_records(arguments.paths), 0
    if not records:
        raise ValueError(f"there are no .sgf files in {', '.join(arguments.paths)}")
    named = set(map(Path, arguments.paths))
    with progress("file") as report:
        for done, path in enumerate(records, 1):
            try:
                for number, game in enumerate(read_file(path, allows_pipe=path in named), 1):
                    summary = {"path": str(path), "game": number, **_summarize(game)}
                    say(json.dumps(summary) if arguments.json else _as_line(summary))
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


def _summarize(game: sgf.Game) -> dict[str, Any]:
    board = game.board()
    return {
        "rows": game.shape[0],
        "cols": game.shape[1],
        "moves": board.move_count,
        "captures": [board.captures(BLACK), board.captures(WHITE)],
        "komi": game.komi,
        "rules": game.rules and write_rules(game.rules),
        "result": game.result,
        "breaches": [{"move": move, "reason": reason} for move, reason in breaches_of(game)],
        "warnings": warnings_of(game),
    }


def _as_line(summary: dict[str, Any]) -> str:
    name = summary["path"] + (f", game {summary['game']}" if summary["game"] > 1 else "")
    line = "{rows}x{cols}, {moves} moves, captures B {captures[0]} W {captures[1]}".format(**summary)
    breaches = [f"move {breach['move']} ({breach['reason']})" for breach in summary["breaches"]]
    if len(breaches) > _BREACHES_SHOWN:
        breaches[_BREACHES_SHOWN:] = [f"and {len(breaches) - _BREACHES_SHOWN} more"]
    rules = summary["rules"] or "default"
    illegal = f"; illegal under {rules} rules: {', '.join(breaches)}" if breaches else ""
    return f"{name}: {line}, result {summary['result'] or 'not recorded'}{illegal}"
