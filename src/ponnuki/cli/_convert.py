"""`ponnuki convert`."""

from __future__ import annotations

import argparse
import itertools
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from ponnuki import sgf
from ponnuki._support import files
from ponnuki.cli._common import say
from ponnuki.cli._records import each_game

SUMMARY = "Write SGF, GIB and NGF records, from files, folders and archives, as SGF in UTF-8."
EXAMPLES = """
  ponnuki convert game.gib -o game.sgf
  ponnuki convert records.zip -o records/
"""
_CONTROL_CHARACTERS = dict.fromkeys({*range(32), *range(127, 160)} - {ord("\n")}, "\ufffd")
_LONGEST_STEM = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="records, archives, or folders to search")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="OUT",
        help="a .sgf file for all the games, or a folder for a file each (default: standard output)",
    )


def run(arguments: argparse.Namespace) -> int:
    output: Path | None = arguments.output
    failures: list[str] = []
    games = each_game(arguments.paths, lambda path, error: failures.append(path))
    texts = ((path, _standard_text(game)) for path, _, game in games)
    if output is None:
        for _, text in texts:
            sys.stdout.buffer.write(
                (text.translate(_CONTROL_CHARACTERS) if sys.stdout.isatty() else text).encode()
            )
    else:
        is_one_file = output.suffix.lower() == ".sgf" and not output.is_dir()
        count = (
            _write_one_file(texts, output, arguments.paths) if is_one_file else _write_folder(texts, output)
        )
        say(f"{output}: games {count}, files skipped {len(failures)}")
    return 1 if failures else 0


def _standard_text(game: sgf.Game) -> str:
    """Write the komi and the handicap as they were understood, so that other programs need not."""
    understood = {"KM": game.komi, "HA": game.handicap or None}
    return sgf.dumps(game, **{name: value for name, value in understood.items() if value is not None})


def _write_one_file(texts: Iterator[tuple[str, str]], output: Path, inputs: list[str]) -> int:
    if output.exists() and any(
        path.exists() and output.samefile(path) for path in files.find_records(inputs)
    ):
        raise ValueError(f"{output} is one of the inputs; choose another output")
    first, count = next(texts, None), 0
    if first is not None:
        with files.written_atomically(output) as file:
            for _, text in itertools.chain([first], texts):
                file.write(text.encode())
                count += 1
    return count


def _write_folder(texts: Iterable[tuple[str, str]], folder: Path) -> int:
    """No file is replaced, and a member's name cannot lead out of the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    serials: dict[str, Iterator[int]] = {}
    count = 0
    for path, text in texts:
        name = re.sub(r"(?i)(?:\.[a-z]{3})?(?:\.gz|\.bz2|\.xz)?$", "", Path(path).name, count=1)
        stem = re.sub(r"[^\w .+-]|^\.", "_", name)[:_LONGEST_STEM] or "game"
        numbers = serials.setdefault(stem, itertools.count(1))
        targets = (folder / (f"{stem}.sgf" if number == 1 else f"{stem}-{number}.sgf") for number in numbers)
        with files.written_atomically(next(target for target in targets if not target.exists())) as file:
            file.write(text.encode())
        count += 1
    return count
