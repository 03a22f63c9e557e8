"""`ponnuki dataset`."""

from __future__ import annotations

import argparse
import concurrent.futures
import contextlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from multiprocessing.connection import Connection

from ponnuki import dataset
from ponnuki._common.encodings import ENCODINGS
from ponnuki.cli._common import at_least, complain, count_skipped, progress, say

SUMMARY = "Turn records into training data: packed games for dataset.open, or shards of planes."
EXAMPLES = """
  ponnuki dataset records/ -o data/
  ponnuki dataset records/ -o data/ --shards --encoding leela --jobs 8
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="FOLDER", help="folders to search, or SGF files")
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="the folder for the data")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--packed", action="store_true", help="store moves for dataset.open (the default)")
    kind.add_argument("--shards", action="store_true", help="store planes; the next two options imply it")
    parser.add_argument("--encoding", choices=ENCODINGS, help="of the shards (alphazero)")
    parser.add_argument("--history", type=at_least(1), metavar="N", help="positions shown (8)")
    parser.add_argument("--drop-duplicates", action="store_true", help="pack each game once")
    parser.add_argument("--ownership", action="store_true", help="pack the final ownership of counted games")
    parser.add_argument("--jobs", type=at_least(1), default=1, metavar="N", help="processes to use (1)")


def run(arguments: argparse.Namespace) -> int:
    options = {name: value for name in ("encoding", "history") if (value := getattr(arguments, name))}
    if arguments.packed and options:
        raise ValueError(f"--{min(options)} is for shards; with --packed, dataset.open chooses the planes")
    has_shards = arguments.shards or bool(options)
    for_pack = {name: True for name in ("drop_duplicates", "ownership") if getattr(arguments, name)}
    if has_shards and for_pack:
        raise ValueError(f"--{min(for_pack).replace('_', '-')} is for packed games, and not for shards")
    options |= for_pack
    with contextlib.ExitStack() as stack:
        executor = stack.enter_context(process_pool(arguments.jobs)) if arguments.jobs > 1 else None
        options |= {"executor": executor, "progress": stack.enter_context(progress("file"))}
        make = dataset.build if has_shards else dataset.pack
        manifest = make(arguments.paths, arguments.output, **options)
    for warning in manifest["warnings"]:
        complain(f"warning: {warning}")
    for skipped in manifest["skipped"]:
        complain(f"skipped: {skipped['error']}")
    if unknown := manifest["games_without_result"]:
        complain(f"warning: {unknown} of {manifest['games']} games name no result")
    counts = f"games {manifest['games']}, positions {manifest['positions']}"
    counts += f", duplicates dropped {manifest['duplicates']}" if arguments.drop_duplicates else ""
    shards = f", shards {len(manifest['shards'])}" if has_shards else ""
    failed = [entry["path"] for entry in manifest["skipped"]]
    with_games = {entry["path"] for entry in manifest["skipped"] if entry["games_kept"]}
    say(f"{arguments.output}: {counts}{shards}, {count_skipped(failed, with_games)}")
    return 0 if manifest["positions"] else 1


_TERMINATED = 128 + signal.SIGTERM


@contextlib.contextmanager
def process_pool(jobs: int) -> Iterator[concurrent.futures.Executor]:
    """Yield an executor. SIGTERM stops its workers at once, and a dead one is a ChildProcessError."""
    context = multiprocessing.get_context("spawn")
    lifeline, held_end = context.Pipe(duplex=False)

    def terminate(*details: object) -> None:
        held_end.close()
        raise SystemExit(_TERMINATED)

    with contextlib.ExitStack() as stack:
        stack.enter_context(lifeline)
        stack.enter_context(held_end)
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, terminate))
        executor = concurrent.futures.ProcessPoolExecutor(jobs, context, _start_worker, (lifeline,))
        stack.callback(executor.shutdown, cancel_futures=True)
        try:
            yield executor
        except concurrent.futures.BrokenExecutor:
            message = "a worker died, perhaps for want of memory; run again with fewer --jobs"
            raise ChildProcessError(message) from None


def _start_worker(lifeline: Connection) -> None:
    # Ctrl-C reaches the whole process group, and only the parent should answer it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_when_closed, args=(lifeline,), daemon=True).start()


def _exit_when_closed(lifeline: Connection) -> None:
    """Nothing is ever sent, so this wakes when the parent closes its end, or dies."""
    with contextlib.suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(_TERMINATED)
