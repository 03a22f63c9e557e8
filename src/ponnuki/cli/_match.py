"""`ponnuki match`."""

from __future__ import annotations

import argparse
import contextlib
import sys
from pathlib import Path

from ponnuki import BLACK, WHITE, Board, gtp, sgf
from ponnuki._common.handicap import most_fixed
from ponnuki.cli._common import add_rules_argument, at_least, number, progress, say, seconds
from ponnuki.cli._referee import Decision, TimeControl, play_game
from ponnuki.gtp._protocol import LONGEST_SIDE
from ponnuki.search import MatchResult
from ponnuki.search._games import move_limit

SUMMARY = "Referee games between two GTP engines, alternating colours, and save them."
EXAMPLES = """
  ponnuki match "ponnuki gtp" "ponnuki gtp --random" --games 2 --size 9
  ponnuki match "ponnuki gtp" "gnugo --mode gtp --chinese-rules --positional-superko" --size 9
  ponnuki match "ponnuki gtp" "gnugo --mode gtp" --handicap 2 --time 60 --judge "gnugo --mode gtp"
"""
_whole_seconds = at_least(0, 10**6)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", metavar="ENGINE_A", help="a command line; it has Black in the first game")
    parser.add_argument("second", metavar="ENGINE_B", help="a command line")
    parser.add_argument("--games", type=at_least(1), metavar="N", help="default: 2, or 2 for each opening")
    parser.add_argument(
        "--openings", metavar="FILE", help="records to start from, each with both colours; they set the size"
    )
    parser.add_argument("--size", type=at_least(1), default=9, metavar="N", help="default: 9")
    parser.add_argument("--komi", type=number, metavar="K", help="default: that of the rules")
    add_rules_argument(parser)
    parser.add_argument(
        "--handicap", type=at_least(0), default=0, metavar="N", help="stones for ENGINE_A, which keeps Black"
    )
    parser.add_argument("--time", type=_whole_seconds, default=0, metavar="S", help="each side's main time")
    parser.add_argument(
        "--overtime", type=_whole_seconds, default=0, metavar="S", help="each period after that"
    )
    parser.add_argument("--overtime-stones", type=at_least(1), default=1, metavar="N", help="in a period (1)")
    parser.add_argument(
        "--judge", metavar="ENGINE", help="settles disputed dead stones (default: the estimate)"
    )
    parser.add_argument("--timeout", type=seconds, default=60, metavar="S", help="for an untimed answer (60)")
    parser.add_argument("-o", "--output", default="match", metavar="OUT", help="the folder for SGF (match)")


class _Seat(contextlib.ExitStack):
    """One side's engine, started again if it has died."""

    def __init__(self, label: str, command: str, timeout: float) -> None:
        super().__init__()
        if command.partition(" ")[0] == "ponnuki":
            # This very installation, whether or not it is on the PATH.
            command = f'"{sys.executable}" -m {command}'
        self.name = self._label = label
        self._command, self._timeout = command, timeout
        self._engine: gtp.Engine | None = None

    def engine(self) -> gtp.Engine:
        if self._engine is not None:
            with contextlib.suppress(gtp.EngineError):
                self._engine.send("name")
                return self._engine
        self._engine = self.enter_context(gtp.Engine(self._command, timeout=self._timeout))
        self.name = f"{self._label} ({self._engine.send('name')})"
        return self._engine


def _openings(arguments: argparse.Namespace) -> list[Board]:
    """Return the boards that the games start from, under the rules and the komi of the match."""
    if arguments.openings:
        if arguments.handicap:
            raise ValueError("--openings and --handicap cannot be used together")
        games = sgf.load_all(arguments.openings)
        boards = [_opening(game, number, arguments) for number, game in enumerate(games, 1)]
        if not boards:
            raise ValueError(f"{arguments.openings} has no games")
        return boards
    if arguments.size > LONGEST_SIDE:
        raise ValueError(f"GTP allows a size of at most {LONGEST_SIDE}, not {arguments.size}")
    most = most_fixed((arguments.size, arguments.size))
    if arguments.handicap == 1 or arguments.handicap > most:
        choices = f"0, or from 2 to {most}" if most else "0"
        raise ValueError(f"--handicap must be {choices} on this board, not {arguments.handicap}")
    size, cap = arguments.size, move_limit(Board(arguments.size))
    return [Board(size, arguments.rules, komi=arguments.komi, handicap=arguments.handicap, max_moves=cap)]


def _opening(game: sgf.Game, number: int, arguments: argparse.Namespace) -> Board:
    board, name = game.board(rules=arguments.rules), f"game {number} of {arguments.openings}"
    if board.shape[0] != board.shape[1] or board.shape[0] > LONGEST_SIDE:
        raise ValueError(f"{name} must be on a square board of at most {LONGEST_SIDE}, not {board.shape}")
    if board.is_over:
        raise ValueError(f"{name} is over, so it cannot be an opening")
    return Board.from_events(
        board.events,
        board.shape,
        arguments.rules,
        komi=arguments.komi,
        handicap=board.handicap,
        max_moves=move_limit(board),
    )


def run(arguments: argparse.Namespace) -> int:
    openings, control, folder = _openings(arguments), _time_control(arguments), Path(arguments.output)
    games, disputes = arguments.games or 2 * len(openings), 0
    boards: list[Board] = []
    points: list[float] = []
    with (
        _Seat("A", arguments.first, arguments.timeout) as first,
        _Seat("B", arguments.second, arguments.timeout) as second,
        _Seat("judge", arguments.judge or "", arguments.timeout) as judge,
        progress("game") as report,
    ):
        if arguments.judge:
            judge.engine()  # a judge that cannot start is better found now than at the first dispute
        for game in range(1, games + 1):
            is_swapped = game % 2 == 0 and not arguments.handicap
            seats = {BLACK: second, WHITE: first} if is_swapped else {BLACK: first, WHITE: second}
            engines = {player: seat.engine() for player, seat in seats.items()}
            folder.mkdir(parents=True, exist_ok=True)
            board = openings[((game - 1) // 2) % len(openings)].copy()
            outcome = play_game(board, engines, control, judge.engine if arguments.judge else None)
            path = _claim_path(folder)
            names = {"PB": seats[BLACK].name, "PW": seats[WHITE].name}
            sgf.dump(
                board,
                path,
                **names,
                **_time_properties(control),
                RE=outcome.result,
                GC=outcome.remark or None,
            )
            boards.append(board)
            points.append(float(seats[outcome.winner] is first) if outcome.winner else 0.5)
            disputes += outcome.is_disputed
            say(f"{path}: Black {names['PB']}, White {names['PW']}, {_describe(outcome, board)}")
            report(game, games)
    result = MatchResult(boards, points)
    low, high = result.interval
    if result.repeats:
        say(f"{result.repeats} of the {games} games are repeats, which narrow no interval; try --openings")
    say(
        f"{first.name} win rate {result.score:.1%}, 95% interval {low:.1%} to {high:.1%}; {disputes} disputed"
    )
    say(f"{first.name} won {points.count(1)}, {second.name} won {points.count(0)}, {points.count(0.5)} drawn")
    return 0


def _time_control(arguments: argparse.Namespace) -> TimeControl | None:
    if arguments.overtime_stones > 1 and not arguments.overtime:
        raise ValueError("--overtime-stones needs --overtime")
    if not (arguments.time or arguments.overtime):
        return None
    return TimeControl(
        arguments.time, arguments.overtime, arguments.overtime_stones if arguments.overtime else 0
    )


def _time_properties(control: TimeControl | None) -> dict[str, object]:
    if control is None:
        return {}
    overtime = f"{control.period_stones}/{control.period_seconds} Canadian" if control.period_stones else None
    return {"TM": control.main_seconds, "OT": overtime}


def _claim_path(folder: Path) -> Path:
    """Create an empty file under the first free name, which no other match can then take."""
    serial = 1
    while True:
        path = folder / f"game-{serial:03}.sgf"
        with contextlib.suppress(FileExistsError):
            path.touch(exist_ok=False)
            return path
        serial += 1


def _describe(outcome: Decision, board: Board) -> str:
    return f"{outcome.result} after {board.move_count} moves" + (
        f" ({outcome.remark})" if outcome.remark else ""
    )
