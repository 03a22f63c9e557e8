"""`ponnuki score`."""

import argparse
import collections
import re
from pathlib import Path

from ponnuki import Outcome, sgf, to_vertex
from ponnuki._support import files
from ponnuki.cli._common import (
    Summary,
    add_record_arguments,
    named_rules,
    number,
    picture_path,
    report_on_each,
    say,
)
from ponnuki.sgf._values import name_of_rules

SUMMARY = "Count finished games, dead stones and all, beside their recorded results."
EXAMPLES = """
  ponnuki score game.sgf --svg counted.svg
  ponnuki score records/ --rules japanese --json > counts.jsonl
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_record_arguments(parser)
    parser.add_argument("--rules", type=named_rules, metavar="NAME", help="in place of the record's")
    parser.add_argument("--komi", type=number, metavar="K", help="in place of the record's")
    parser.add_argument(
        "--svg", type=picture_path, metavar="OUT", help="draw each count: OUT, then OUT-2, and so on"
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.svg and not arguments.svg.parent.is_dir():
        raise ValueError(f"--svg must be in a folder that exists, and {arguments.svg.parent} does not")
    totals: collections.Counter[str] = collections.Counter()

    def summarize(game: sgf.Game) -> Summary:
        komi = game.komi if arguments.komi is None else arguments.komi
        rules = arguments.rules or game.rules
        board = game.board(rules=arguments.rules, komi=arguments.komi)
        outcome = board.outcome()
        totals["games"] += 1
        if arguments.svg:
            _draw(outcome, arguments.svg, totals["games"])
        if game.margin is not None:
            totals.update(counted=1, winner=outcome.winner == game.winner, exact=outcome.score == game.margin)
        was_cut_short = re.match(r"[BW]\+[RTF]", (game.result or "").upper()) is not None
        return {
            "score": outcome.score,
            "count": str(outcome),
            "result": game.result,
            "finished": outcome.is_finished and not was_cut_short,
            "estimated": outcome.is_estimate or was_cut_short,
            "rules": name_of_rules(board.rules),
            "komi": board.komi,
            "assumed": [name for name, known in [("rules", rules), ("komi", komi)] if known is None],
            **{
                name: [to_vertex(stone, board.shape) for stone in getattr(outcome, name)]
                for name in ("dead", "seki", "doubtful")
            },
        }

    status = report_on_each(arguments, summarize, _as_line)
    if totals["games"] > 1 and not arguments.json:
        line = f"{totals['games']} games, {totals['counted']} with a recorded score"
        if totals["counted"]:
            line += f": the same winner in {totals['winner']} and the same score in {totals['exact']}"
        say(line)
    return status


def _draw(outcome: Outcome, path: Path, serial: int) -> None:
    caption = f"Unfinished, about {outcome}" if outcome.is_estimate else str(outcome)
    picture = outcome.to_svg(caption=caption + ("; ? marks a doubtful stone" * bool(outcome.doubtful)))
    with files.written_atomically(path if serial == 1 else path.with_stem(f"{path.stem}-{serial}")) as file:
        file.write(picture.encode())


def _as_line(summary: Summary) -> str:
    how = "counted" if summary["finished"] else "unfinished, counted"
    if summary["estimated"]:
        how = "unfinished, about"
    recorded = f"recorded {summary['result']}" if summary["result"] else "no result recorded"
    stones = ", ".join(
        f"{len(summary[name])} {label}"
        for name, label in [("dead", "dead"), ("seki", "in seki"), ("doubtful", "in doubt")]
        if summary[name] or name == "dead"
    )
    guesses = {"rules": f"{summary['rules']} rules", "komi": f"komi {summary['komi']:g}"}
    assumed = " and ".join(guesses[name] for name in summary["assumed"])
    line = f"{how} {summary['count']}, {recorded}; stones: {stones}"
    return f"{line}; assumed {assumed}" if assumed else line
