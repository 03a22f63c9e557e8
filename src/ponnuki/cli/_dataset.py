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
  ponnuki dataset records/ -o data/ --packed
  ponnuki dataset records/ -o data/ --encoding leela --jobs 8
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="FOLDER", help="folders to search, or SGF files")
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="the folder for the data")
    parser.add_argument("--packed", action="store_true", help="store moves for dataset.open, not shards")
    parser.add_argument("--encoding", choices=ENCODINGS, help="of the shards (alphazero)")
    parser.add_argument("--history", type=at_least(1), metavar="N", help="positions shown (8)")
    parser.add_argument("--jobs", type=at_least(1), default=1, metavar="N", help="processes to use (1)")


def run(arguments: argparse.Namespace) -> int:
    options = {name: value for name in ("encoding", "history") if (value := getattr(arguments, name))}
    if arguments.packed and options:
        raise ValueError(f"--{min(options)} is for shards; with --packed, dataset.open chooses the planes")
    with contextlib.ExitStack() as stack:
        executor = stack.enter_context(process_pool(arguments.jobs)) if arguments.jobs > 1 else None
        options |= {"executor": executor, "progress": stack.enter_context(progress("file"))}
        if arguments.packed:
            manifest = dataset.pack(arguments.paths, arguments.output, **options)
        else:
            manifest = dataset.build(arguments.paths, arguments.output, **options)
    for warning in manifest["warnings"]:
        complain(f"warning: {warning}")
    for skipped in manifest["skipped"]:
        complain(f"skipped: {skipped['error']}")
    if unknown := manifest["games_without_result"]:
        complain(f"warning: {unknown} of {manifest['games']} games name no result")
    counts = f"games {manifest['games']}, positions {manifest['positions']}"
    shards = "" if arguments.packed else f", shards {len(manifest['shards'])}"
    say(f"{arguments.output}: {counts}{shards}, files skipped {len(manifest['skipped'])}")
    return 0 if manifest["positions"] else 1
