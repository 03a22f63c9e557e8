"""`ponnuki match`."""

import argparse
import contextlib
import itertools
import json
import signal
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

from ponnuki import BLACK, WHITE, Board, sgf
from ponnuki._common.handicap import most_fixed
from ponnuki.cli._common import add_rules_argument, at_least, number, progress, say, seconds
from ponnuki.cli._referee import TimeControl
from ponnuki.cli._tournament import Finished, Pairing, Tournament
from ponnuki.gtp._protocol import LONGEST_SIDE
from ponnuki.search import MatchResult
from ponnuki.search._games import move_limit

SUMMARY = "Referee games between each pair of some GTP engines, save them, and rank the engines."
EXAMPLES = """
  ponnuki match "ponnuki gtp" "ponnuki gtp --random" --games 2 --size 9
  ponnuki match "ponnuki gtp" "gnugo --mode gtp --chinese-rules --positional-superko" --size 9
  ponnuki match "./new" "./old" "gnugo --mode gtp" --names new old gnugo --games 100 --jobs 4
  ponnuki match "ponnuki gtp" "gnugo --mode gtp" --handicap 2 --time 60 --judge "gnugo --mode gtp"
"""
_whole_seconds = at_least(0, 10**6)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("engines", nargs="+", metavar="ENGINE", help="two or more command lines")
    parser.add_argument("--names", nargs="+", metavar="NAME", help="one for each engine")
    parser.add_argument("--games", type=at_least(1), metavar="N", help="for each pair (2 for each opening)")
    parser.add_argument("--jobs", type=at_least(1), default=1, metavar="N", help="games to play at once (1)")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each game")
    parser.add_argument(
        "--openings", metavar="FILE", help="records to start from, each with both colours; they set the size"
    )
    parser.add_argument("--size", type=at_least(1), default=9, metavar="N", help="default: 9")
    parser.add_argument("--komi", type=number, metavar="K", help="default: that of the rules")
    add_rules_argument(parser)
    parser.add_argument(
        "--handicap", type=at_least(0), default=0, metavar="N", help="for the first of each pair, as Black"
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
    terms = {"komi": arguments.komi, "handicap": board.handicap, "max_moves": move_limit(board)}
    return Board.from_events(board.events, board.shape, arguments.rules, **terms)


def run(arguments: argparse.Namespace) -> int:
    commands, names = arguments.engines, arguments.names or []
    if len(commands) < 2:
        raise ValueError("a match needs two or more engines")
    if not all(name and name.isprintable() for name in names):
        raise ValueError("--names must be printable text, and not empty")
    if names and not len(set(names)) == len(names) == len(commands):
        raise ValueError(f"--names must be {len(commands)} different names, one for each engine")
    openings = _openings(arguments)
    rounds = range(arguments.games or 2 * len(openings))
    pairings = []
    for game, pair in itertools.product(rounds, itertools.combinations(range(len(commands)), 2)):
        black, white = pair[::-1] if game % 2 and not arguments.handicap else pair
        pairings.append(Pairing(black, white, openings[(game // 2) % len(openings)]))
    tournament = Tournament(commands, names, arguments.judge, _time_control(arguments), arguments.timeout)
    Path(arguments.output).mkdir(parents=True, exist_ok=True)
    try:
        with _hang_up_as_ctrl_c(), progress("game") as report:

            def on_game(game: Finished) -> None:
                _save_and_print(game, tournament, arguments, len(pairings))
                report(len(tournament.games), len(pairings))

            tournament.play(pairings, arguments.jobs, on_game)
    finally:
        for line in _standings(tournament):
            say(line, sys.stderr if arguments.json else sys.stdout)
    return 0


@contextlib.contextmanager
def _hang_up_as_ctrl_c() -> Iterator[None]:
    """Stop the engines on `kill` or a closed terminal too. They are in sessions of their own."""
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for kind in signal.Signals:
                if kind.name in ("SIGTERM", "SIGHUP") and signal.getsignal(kind) is signal.SIG_DFL:
                    stack.callback(signal.signal, kind, signal.signal(kind, signal.default_int_handler))
        yield


def _save_and_print(
    game: Finished, tournament: Tournament, arguments: argparse.Namespace, total: int
) -> None:
    black, white, decision = tournament.names[game.black], tournament.names[game.white], game.decision
    path, times = _claim_path(Path(arguments.output)), _time_properties(tournament.control)
    sgf.dump(game.board, path, PB=black, PW=white, **times, RE=decision.result, GC=decision.remark or None)
    fields = {
        "path": str(path),
        "black": black,
        "white": white,
        "result": decision.result,
        "winner": {BLACK: black, WHITE: white}.get(decision.winner),
        "moves": game.board.move_count,
        "disputed": decision.is_disputed,
        "remark": decision.remark,
    }
    remark = f" ({decision.remark})" if decision.remark else ""
    line = f"{path}: Black {black}, White {white}, {decision.result} after {fields['moves']} moves{remark}"
    say(json.dumps(fields) if arguments.json else f"{line}; {len(tournament.games)} of {total} done")
    sys.stdout.flush()


def _standings(tournament: Tournament) -> Iterator[str]:
    """Yield a table of the engines, best first, and then the tally of each pair."""
    names, games = tournament.names, tournament.games
    results = {engine: result for engine in names if (result := _result_for(engine, games)).points}
    width = max(map(len, ["engine", *names.values()]))
    if results:
        yield f"{'engine':{width}}  games   score  95% interval      Elo  95% interval"
    for engine, result in sorted(results.items(), key=lambda item: (-item[1].score, item[0])):
        scores = "{:.1%} to {:.1%}".format(*result.interval)
        elos = "{:+.0f} to {:+.0f}".format(*result.elo_interval)
        figures = f"{len(result.points):5}  {result.score:6.1%}  {scores:15} {result.elo:+5.0f}  {elos}"
        yield f"{names[engine]:{width}}  {figures}"
    for first, second in itertools.combinations(sorted(results), 2):
        if between := [game for game in games if {game.black, game.white} == {first, second}]:
            result, disputes = _result_for(first, between), sum(game.decision.is_disputed for game in between)
            if result.repeats:
                advice = "which narrow no interval; try --openings"
                yield f"{result.repeats} of the {len(between)} games are repeats, {advice}"
            interval = "95% interval {:.1%} to {:.1%}".format(*result.interval)
            pair = f"{names[first]} against {names[second]}"
            yield f"{pair}: win rate {result.score:.1%}, {interval}; {disputes} disputed"
            wins, losses, draws = map(result.points.count, (1, 0, 0.5))
            yield f"{names[first]} won {wins}, {names[second]} won {losses}, {draws} drawn"


def _result_for(engine: int, games: list[Finished]) -> MatchResult:
    own = [game for game in games if engine in (game.black, game.white)]
    points = [(1 + (game.decision.winner * (BLACK if game.black == engine else WHITE))) / 2 for game in own]
    return MatchResult([game.board for game in own], points)


def _time_control(arguments: argparse.Namespace) -> TimeControl | None:
    if arguments.overtime_stones > 1 and not arguments.overtime:
        raise ValueError("--overtime-stones needs --overtime")
    if not (arguments.time or arguments.overtime):
        return None
    stones = arguments.overtime_stones if arguments.overtime else 0
    return TimeControl(arguments.time, arguments.overtime, stones)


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
