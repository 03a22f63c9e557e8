"""`ponnuki show`."""

import argparse
import re
import textwrap

from ponnuki import BLACK, WHITE, sgf, to_vertex
from ponnuki._diagrams import figures, text
from ponnuki._diagrams.figures import figure_of
from ponnuki._support import files
from ponnuki._support.constants import COLOR_NAMES
from ponnuki.cli._common import at_least, complain, picture_path, say
from ponnuki.sgf._reader import entries

SUMMARY = "Show a position from a record, as text or as a picture."
EXAMPLES = """
  ponnuki show game.sgf
  ponnuki show game.sgf --move 40 --svg move-40.svg
  ponnuki show game.sgf --moves 1-50 --svg figure-1.svg
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a record, or a collection of them")
    parser.add_argument(
        "--game", type=at_least(1), metavar="N", help="which game of a collection (the first)"
    )
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--move", type=at_least(0), metavar="N", help="after N moves (default: the end)")
    which.add_argument("--moves", type=_span, metavar="A-B", help="these moves, numbered as in a book")
    parser.add_argument("--svg", type=picture_path, metavar="OUT", help="also write a picture to this file")


def _span(words: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,9})-([0-9]{1,9})", words)
    if not (match and 1 <= int(match[1]) <= int(match[2])):
        raise argparse.ArgumentTypeError(f"must be a first and a last move, as in 1-50, not {words}")
    return int(match[1]), int(match[2])


def _chosen_game(path: str, number: int | None) -> sgf.Game:
    """Return a game of a file, counted from 1.

    With no number it is the first, with a note if there are more.
    """
    found, count = entries(path), 0
    for count, entry in enumerate(found, 1):
        if count == (number or 1):
            if isinstance(entry.found, Exception):
                raise entry.found
            for warning in entry.found.warnings:
                complain(f"warning: {warning}")
            if number is None and next(found, None):
                complain(f"{path} has more games; this is the first, and --game picks another")
            return entry.found
        if isinstance(entry.found, OSError):
            raise entry.found
    raise ValueError(f"--game must be at most {count}, the number of games in {path}, not {number}")


def run(arguments: argparse.Namespace) -> int:
    game = _chosen_game(arguments.file, arguments.game)
    span = arguments.moves and figures.span_of(arguments.moves, len(game.moves))
    board = game.board(span[1] if span else arguments.move)
    if arguments.svg:
        with files.written_atomically(arguments.svg) as file:
            file.write(board.to_svg(numbers=arguments.moves or False).encode())
    for player, symbol, name in [(BLACK, "X", game.black), (WHITE, "O", game.white)]:
        who = f"{name}, " if name else ""
        say(f"{COLOR_NAMES[player]} ({symbol}): {who}{board.captures(player)} captured")
    if span:
        figure = figure_of(board, tuple(arguments.moves), first_number=None, coordinates=True)
        notes = textwrap.wrap(", ".join(figure.notes), 100)
        print(text.render(figure.stones, figure.numbers), *notes, sep="\n")
    else:
        print(board)
    status = f"Move {board.move_count} of {len(game.moves)}"
    for player, action in board.moves[-1:]:
        status += f": {COLOR_NAMES[player]} {to_vertex(action, board.shape)}"
    say(f"{status}. Result: {game.result or 'not recorded'}")
    return 0
