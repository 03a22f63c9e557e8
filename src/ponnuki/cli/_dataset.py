"""`ponnuki dataset`."""

from __future__ import annotations

import argparse
import contextlib

from ponnuki import dataset
from ponnuki._game.encodings import ENCODINGS
from ponnuki.cli._common import at_least, complain, progress, say
from ponnuki.cli._workers import process_pool

SUMMARY = "Turn records into training data. Run it again to resume."
EXAMPLES = """
  ponnuki dataset records/ -o data/
  ponnuki dataset records/ -o data/ --encoding leela --jobs 8
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="FOLDER", help="folders to search, or SGF files")
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="the folder for the shards")
    parser.add_argument("--encoding", choices=ENCODINGS, default="alphazero", help="default: %(default)s")
    parser.add_argument("--history", type=at_least(1), default=8, metavar="N", help="positions shown (8)")
    parser.add_argument("--jobs", type=at_least(1), default=1, metavar="N", help="processes to use (1)")


def run(arguments: argparse.Namespace) -> int:
    with contextlib.ExitStack() as stack:
        executor = stack.enter_context(process_pool(arguments.jobs)) if arguments.jobs > 1 else None
        manifest = dataset.build(
            arguments.paths,
            arguments.output,
            encoding=arguments.encoding,
            history=arguments.history,
            executor=executor,
            progress=stack.enter_context(progress("file")),
        )
    for warning in manifest["warnings"]:
        complain(f"warning: {warning}")
    for skipped in manifest["skipped"]:
        complain(f"skipped: {skipped['error']}")
    shards, left_out = len(manifest["shards"]), len(manifest["skipped"])
    counts = f"games {manifest['games']}, positions {manifest['positions']}, shards {shards}"
    say(f"{arguments.output}: {counts}, files skipped {left_out}")
    return 0 if manifest["positions"] else 1
