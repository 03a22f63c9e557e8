"""`ponnuki convert`."""

import argparse
import itertools
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from ponnuki import sgf
from ponnuki._support import files
from ponnuki.cli._common import count_skipped, each_game, say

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
        help="a .sgf file for all the games, or a folder for a file each (default, or -: standard output)",
    )
    parser.add_argument(
        "--encoding", metavar="NAME", help="the inputs' charset (default: declared or guessed)"
    )


def run(arguments: argparse.Namespace) -> int:
    output: Path | None = arguments.output
    failures: list[str] = []
    games = each_game(arguments.paths, lambda path, error: failures.append(path), arguments.encoding)
    with_games: set[str] = set()

    def converted() -> Iterator[tuple[str, str]]:
        for path, _, game in games:
            with_games.add(path)
            yield path, _standard_text(game)

    texts = converted()
    if output is None or str(output) == "-":
        for _, text in texts:
            shown = text.translate(_CONTROL_CHARACTERS) if sys.stdout.isatty() else text
            sys.stdout.buffer.write(shown.encode())
    else:
        inputs = [path for path in files.find_records(arguments.paths) if path.exists()]
        if output.suffix.lower() == ".sgf" and not output.is_dir():
            count = _write_one_file(texts, output, inputs, failures)
        else:
            count = _write_folder(texts, output, inputs)
        say(f"{output}: games {count}, {count_skipped(failures, with_games)}")
    return 1 if failures else 0


def _standard_text(game: sgf.Game) -> str:
    """Write the komi and the handicap as they were understood, so that other programs need not."""
    main_line = list(game.main_line())
    for name, number in {"KM": game.komi, "HA": game.handicap or None}.items():
        if number is not None:
            # It stays where it stood, since another branch may have its own.
            holder = next((node for node in main_line if name in node), game.root)
            holder[name] = number
    return sgf.dumps(game)


def _write_one_file(
    texts: Iterator[tuple[str, str]], output: Path, inputs: list[Path], failures: list[str]
) -> int:
    """`failures` grows as `texts` is read. If it does, a file that was there before is kept."""
    is_replaced = output.is_file()
    if is_replaced and any(map(output.samefile, inputs)):
        raise ValueError(f"{output} is one of the inputs; choose another output")
    first, count = next(texts, None), 0
    if first is not None:
        with files.written_atomically(output) as file:
            for _, text in itertools.chain([first], texts):
                file.write(text.encode())
                count += 1
            if failures and is_replaced:
                raise ValueError(f"{output} is left as it was, since not every input could be read")
    return count


def _write_folder(texts: Iterable[tuple[str, str]], folder: Path, inputs: list[Path]) -> int:
    """No file is replaced, and a member's name cannot lead out of the folder."""
    if files.is_record_name(folder.name) and not folder.is_dir():
        raise ValueError(f"{folder} cannot be written: the output is a .sgf file or a folder")
    homes = {path.parent for path in inputs if path.suffix.lower() == ".sgf"}
    if folder.is_dir() and any(map(folder.samefile, homes)):
        raise ValueError(f"{folder} holds SGF inputs, and would have each twice; choose another output")
    folder.mkdir(parents=True, exist_ok=True)
    serials: dict[str, Iterator[int]] = {}
    count = 0
    for path, text in texts:
        name = re.sub(r"(?i)(?:\.[a-z]{3}|\.sgfs)?(?:\.gz|\.bz2|\.xz)?$", "", Path(path).name, count=1)
        stem = re.sub(r"[^\w .+-]|^\.", "_", name)[:_LONGEST_STEM] or "game"
        numbers = serials.setdefault(stem, itertools.count(1))
        targets = (folder / (f"{stem}.sgf" if number == 1 else f"{stem}-{number}.sgf") for number in numbers)
        with files.written_atomically(next(target for target in targets if not target.exists())) as file:
            file.write(text.encode())
        count += 1
    return count
