"""`ponnuki replay`."""

import argparse
from typing import Any

from ponnuki import BLACK, WHITE, sgf
from ponnuki.cli._common import add_record_arguments, report_on_each
from ponnuki.sgf._game import breaches_of
from ponnuki.sgf._values import name_of_rules

SUMMARY = "Replay records, and report each game's moves, captures, result and rule breaches."
EXAMPLES = """
  ponnuki replay game.sgf
  ponnuki replay records/ --json > report.jsonl
"""
_BREACHES_SHOWN = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_record_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    return report_on_each(arguments, _summarize, _as_line)


def _summarize(game: sgf.Game) -> dict[str, Any]:
    board = game.board()
    return {
        "rows": game.shape[0],
        "cols": game.shape[1],
        "moves": board.move_count,
        "captures": [board.captures(BLACK), board.captures(WHITE)],
        "komi": game.komi,
        "rules": game.rules and name_of_rules(game.rules),
        "result": game.result,
        "breaches": [{"move": move, "reason": reason} for move, reason in breaches_of(game)],
    }


def _as_line(summary: dict[str, Any]) -> str:
    line = "{rows}x{cols}, {moves} moves, captures B {captures[0]} W {captures[1]}".format(**summary)
    breaches = [f"move {breach['move']} ({breach['reason']})" for breach in summary["breaches"]]
    if len(breaches) > _BREACHES_SHOWN:
        breaches[_BREACHES_SHOWN:] = [f"and {len(breaches) - _BREACHES_SHOWN} more"]
    rules = summary["rules"] or "the assumed"
    illegal = f"; illegal under {rules} rules: {', '.join(breaches)}" if breaches else ""
    return f"{line}, result {summary['result'] or 'not recorded'}{illegal}"
