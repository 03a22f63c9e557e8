"""`ponnuki match`."""

from __future__ import annotations

import argparse
import collections
import contextlib
import sys
from pathlib import Path

from ponnuki import BLACK, WHITE, Board, gtp, sgf
from ponnuki.cli._common import add_rules_argument, at_least, progress, say, seconds
from ponnuki.cli._referee import Outcome, play_game
from ponnuki.gtp._protocol import LONGEST_SIDE

SUMMARY = "Referee games between two GTP engines, alternating colours, and save them."
EXAMPLES = """
  ponnuki match "ponnuki gtp" "ponnuki gtp --random" --games 2 --size 9
  ponnuki match "ponnuki gtp" "gnugo --mode gtp --chinese-rules --positional-superko" --size 9
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", metavar="ENGINE_A", help="a command line; it has Black in the first game")
    parser.add_argument("second", metavar="ENGINE_B", help="a command line")
    parser.add_argument("--games", type=at_least(1), default=2, metavar="N", help="default: 2")
    parser.add_argument("--size", type=at_least(1), default=9, metavar="N", help="default: 9")
    parser.add_argument("--komi", type=float, metavar="K", help="default: that of the rules")
    add_rules_argument(parser)
    parser.add_argument("--timeout", type=seconds, default=60, metavar="S", help="for each answer (60)")
    parser.add_argument("-o", "--output", default="match", metavar="OUT", help="the folder for SGF (match)")


class _Seat(contextlib.ExitStack):
    """One side's engine, started again if it has died."""

    def __init__(self, label: str, command: str, timeout: float) -> None:
        super().__init__()
        if command.partition(" ")[0] == "ponnuki":
            # This very installation, whether or not it is on the PATH.
            command = f'"{sys.executable}" -m {command}'
        self.label, self._command, self._timeout = label, command, timeout
        self._engine: gtp.Engine | None = None

    def engine(self) -> gtp.Engine:
        if self._engine is not None:
            with contextlib.suppress(gtp.EngineError):
                self._engine.send("name")
                return self._engine
        self._engine = self.enter_context(gtp.Engine(self._command, timeout=self._timeout))
        self.name = f"{self.label} ({self._engine.send('name')})"
        return self._engine


def run(arguments: argparse.Namespace) -> int:
    if arguments.size > LONGEST_SIDE:
        raise ValueError(f"GTP allows a size of at most {LONGEST_SIDE}, not {arguments.size}")
    blank = Board(arguments.size, arguments.rules, komi=arguments.komi, max_moves=3 * arguments.size**2 + 20)
    folder = Path(arguments.output)
    wins: collections.Counter[_Seat | None] = collections.Counter()
    with (
        _Seat("A", arguments.first, arguments.timeout) as first,
        _Seat("B", arguments.second, arguments.timeout) as second,
        progress("game") as report,
    ):
        for number in range(1, arguments.games + 1):
            seats = {BLACK: first, WHITE: second} if number % 2 else {BLACK: second, WHITE: first}
            engines = {player: seat.engine() for player, seat in seats.items()}
            folder.mkdir(parents=True, exist_ok=True)
            board = blank.copy()
            outcome = play_game(board, engines)
            path = _claim_path(folder)
            names = {"PB": seats[BLACK].name, "PW": seats[WHITE].name}
            sgf.dump(board, path, **names, RE=outcome.result, GC=outcome.remark or None)
            wins[seats.get(outcome.winner)] += 1
            say(f"{path}: Black {names['PB']}, White {names['PW']}, {_describe(outcome, board)}")
            report(number, arguments.games)
    say(f"{first.name} won {wins[first]}, {second.name} won {wins[second]}, {wins[None]} drawn")
    return 0


def _claim_path(folder: Path) -> Path:
    """Create an empty file under the first free name, which no other match can then take."""
    number = 1
    while True:
        path = folder / f"game-{number:03}.sgf"
        with contextlib.suppress(FileExistsError):
            path.touch(exist_ok=False)
            return path
        number += 1


def _describe(outcome: Outcome, board: Board) -> str:
    return f"{outcome.result} after {board.move_count} moves" + (
        f" ({outcome.remark})" if outcome.remark else ""
    )
