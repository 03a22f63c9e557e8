"""`ponnuki show`."""

from __future__ import annotations

import argparse

from ponnuki import BLACK, WHITE, sgf, to_vertex
from ponnuki._support import files
from ponnuki._support.constants import COLOR_NAMES
from ponnuki.cli._common import at_least, picture_path, say

SUMMARY = "Show a position from a record, as text or as a picture."
EXAMPLES = """
  ponnuki show game.sgf
  ponnuki show game.sgf --move 40 --svg move-40.svg
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="an SGF file; its first game is shown")
    parser.add_argument("--move", type=at_least(0), metavar="N", help="after N moves (default: the end)")
    parser.add_argument("--svg", type=picture_path, metavar="OUT", help="also write a picture to this file")


def run(arguments: argparse.Namespace) -> int:
    game = sgf.load(arguments.file)
    board = game.board(arguments.move)
    if arguments.svg:
        with files.written_atomically(arguments.svg) as file:
            file.write(board.to_svg().encode())
    for player, symbol, name in [(BLACK, "X", "PB"), (WHITE, "O", "PW")]:
        who = f"{game.root[name]}, " if game.root.get(name) else ""
        say(f"{COLOR_NAMES[player]} ({symbol}): {who}{board.captures(player)} captured")
    print(board)
    status = f"Move {board.move_count} of {len(game.moves)}"
    for player, action in board.moves[-1:]:
        status += f": {COLOR_NAMES[player]} {to_vertex(action, board.shape)}"
    say(f"{status}. Result: {game.result or 'not recorded'}")
    return 0
