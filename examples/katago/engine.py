"""A GTP engine: one of KataGo's networks behind ponnuki's search. Sabaki, Lizzie and q5Go show its analysis.

Run it with:  python examples/katago/engine.py NETWORK.bin.gz --visits 200
"""

import argparse
import dataclasses
from collections.abc import Iterator

import numpy as np
from network import ROOT_OPTIMISM, Evaluator
from numpy.typing import NDArray

from ponnuki import Board, gtp
from ponnuki.search import Bot

NAME = "KataGo-network-on-ponnuki"  # Lizzie asks for leads and ownership only if the name starts like this


def main() -> None:
    parser = argparse.ArgumentParser(description="Serve a KataGo network as a GTP engine.")
    parser.add_argument("network", help="a .bin.gz file")
    parser.add_argument("--visits", type=int, default=200)
    parser.add_argument("--batch", type=int, default=1, help="leaves evaluated at once; more suit a GPU")
    parser.add_argument("--resign", type=float, help="the value, such as -0.95, below which it resigns")
    parser.add_argument("--lag", type=float, default=0.1, help="the seconds that a server adds to each move")
    parser.add_argument("--ponder", action="store_true", help="search in the opponent's time")
    parser.add_argument("--rules", default="chinese-ogs")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--seed", type=int)
    arguments = parser.parse_args()

    def analyze(board: Board, allowed: NDArray[np.bool_] | None = None) -> Iterator[gtp.Analysis]:
        """Give each candidate the deviation that the network expects of the position's score."""
        inputs = board.observe("katago", dtype=np.float32)[None], board.observe_globals()[None]
        stdev = float(evaluator.run(*inputs, [ROOT_OPTIMISM]).score_stdev[0])
        for analysis in bot.analyze(board, allowed=allowed):
            analysis[:] = [dataclasses.replace(move, score_stdev=stdev) for move in analysis]
            yield analysis

    try:
        evaluator = Evaluator(arguments.network, arguments.device)
        bot = Bot(
            evaluator,
            visits=arguments.visits,
            batch_size=arguments.batch,
            resign=arguments.resign,
            lag=arguments.lag,
            ponder=arguments.ponder,
            seed=arguments.seed,
            encoding="katago",
            symmetries=True,
            score_weight=0.3,
            reevaluate_roots=True,  # since a root has its own optimism
        )
        gtp.serve(bot.genmove, analyze=analyze, name=NAME, rules=arguments.rules)
    except (AssertionError, OSError, RuntimeError, ValueError) as error:  # torch asserts that it has CUDA
        parser.error(str(error))


if __name__ == "__main__":
    main()
