"""`ponnuki show`."""

from __future__ import annotations

import argparse
import re
import textwrap

from ponnuki import BLACK, WHITE, _internal, sgf, text, to_vertex
from ponnuki._game import figures
from ponnuki._support import files
from ponnuki._support.constants import COLOR_NAMES
from ponnuki.cli._common import at_least, picture_path, say

SUMMARY = "Show a position from a record, as text or as a picture."
EXAMPLES = """
  ponnuki show game.sgf
  ponnuki show game.sgf --move 40 --svg move-40.svg
  ponnuki show game.sgf --moves 1-50 --svg figure-1.svg
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a record; its first game is shown")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--move", type=at_least(0), metavar="N", help="after N moves (default: the end)")
    which.add_argument("--moves", type=_span, metavar="A-B", help="these moves, numbered as in a book")
    parser.add_argument("--svg", type=picture_path, metavar="OUT", help="also write a picture to this file")


def _span(words: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,9})-([0-9]{1,9})", words)
    if not (match and 1 <= int(match[1]) <= int(match[2])):
        raise argparse.ArgumentTypeError(f"must be a first and a last move, as in 1-50, not {words}")
    return int(match[1]), int(match[2])


def run(arguments: argparse.Namespace) -> int:
    game = sgf.load(arguments.file)
    span = arguments.moves and figures.span_of(arguments.moves, len(game.moves))
    board = game.board(span[1] if span else arguments.move)
    if arguments.svg:
        with files.written_atomically(arguments.svg) as file:
            file.write(board.to_svg(numbers=arguments.moves or False).encode())
    for player, symbol, name in [(BLACK, "X", "PB"), (WHITE, "O", "PW")]:
        who = f"{game.root[name]}, " if game.root.get(name) else ""
        say(f"{COLOR_NAMES[player]} ({symbol}): {who}{board.captures(player)} captured")
    if span:
        figure = _internal.figure_of(board, *arguments.moves)
        print(
            text.render(figure.stones, figure.numbers), *textwrap.wrap(", ".join(figure.notes), 100), sep="\n"
        )
    else:
        print(board)
    status = f"Move {board.move_count} of {len(game.moves)}"
    for player, action in board.moves[-1:]:
        status += f": {COLOR_NAMES[player]} {to_vertex(action, board.shape)}"
    say(f"{status}. Result: {game.result or 'not recorded'}")
    return 0
