"""`ponnuki gtp`."""

import argparse

import numpy as np

from ponnuki import Board, gtp
from ponnuki.cli._common import add_rules_argument, at_least, number, seconds
from ponnuki.search import TreeSearch
from ponnuki.search._bot import USUAL_LAG

SUMMARY = "Be a small GTP engine: a Monte Carlo tree search on tactical playouts."
EXAMPLES = """
  ponnuki gtp --simulations 10000
  printf 'boardsize 9\\ngenmove b\\nshowboard\\n' | ponnuki gtp
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--simulations", type=at_least(1), default=2000, metavar="N", help="a move (2000)")
    parser.add_argument("--seconds", type=seconds, default=5, metavar="S", help="the most for a move (5)")
    parser.add_argument("--resign", type=number, metavar="V", help="below this value, such as -0.95 (never)")
    parser.add_argument(
        "--lag", type=number, default=USUAL_LAG, metavar="S", help="lost on each move (%(default)s)"
    )
    parser.add_argument("--ponder", action="store_true", help="search in the opponent's time")
    parser.add_argument("--random", action="store_true", help="play at random, but not in own eyes")
    parser.add_argument("--seed", type=at_least(0), metavar="N", help="for repeatable games")
    add_rules_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    rng = np.random.default_rng(arguments.seed)

    def move_at_random(board: Board, clock: gtp.Clock) -> int:
        stones = board.legal_actions(eyes=False)[:-1]
        return int(rng.choice(stones)) if stones.size else board.pass_action

    if arguments.random:
        gtp.serve(move_at_random, name="ponnuki-random", rules=arguments.rules)
    else:
        options = {name: getattr(arguments, name) for name in ("seconds", "resign", "lag", "ponder")}
        bot = TreeSearch(arguments.simulations, rng, **options)
        gtp.serve(bot.genmove, analyze=bot.analyze, rules=arguments.rules)
    return 0
