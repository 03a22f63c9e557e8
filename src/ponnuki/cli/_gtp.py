"""`ponnuki gtp`."""

from __future__ import annotations

import argparse

import numpy as np

from ponnuki import Board, gtp
from ponnuki.cli._common import add_rules_argument, at_least, seconds
from ponnuki.search import TreeSearch

SUMMARY = "Be a small GTP engine: a Monte Carlo tree search on tactical playouts."
EXAMPLES = """
  ponnuki gtp --simulations 10000
  printf 'boardsize 9\\ngenmove b\\nshowboard\\n' | ponnuki gtp
"""
_SHARE_OF_BUDGET = 0.8
_LAG_SECONDS = 0.03


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--simulations", type=at_least(1), default=2000, metavar="N", help="a move (2000)")
    parser.add_argument("--seconds", type=seconds, default=5, metavar="S", help="the most for a move (5)")
    parser.add_argument("--random", action="store_true", help="play at random, but not in own eyes")
    parser.add_argument("--seed", type=at_least(0), metavar="N", help="for repeatable games")
    add_rules_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    rng = np.random.default_rng(arguments.seed)
    search = TreeSearch(arguments.simulations, rng)

    def genmove(board: Board, clock: gtp.Clock) -> int:
        if arguments.random:
            stones = board.legal_actions(eyes=False)[:-1]
            return int(rng.choice(stones)) if stones.size else board.pass_action
        budget = clock.budget(moves_to_go=10 + int((board.stones == 0).sum()) // 2)
        if budget is None:
            return search.choose(board, arguments.seconds)
        return search.choose(board, min(arguments.seconds, _SHARE_OF_BUDGET * budget - _LAG_SECONDS))

    name = "ponnuki-random" if arguments.random else "ponnuki"
    gtp.serve(genmove, name=name, rules=arguments.rules, analyze=None if arguments.random else search.analyze)
    return 0
