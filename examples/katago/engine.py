"""A GTP engine: one of KataGo's networks behind ponnuki's search. Sabaki and Lizzie can show its analysis.

Run it with:  python examples/katago/engine.py NETWORK.bin.gz --visits 200
"""

import argparse

from network import Evaluator

from ponnuki import gtp
from ponnuki.search import Bot


def main() -> None:
    parser = argparse.ArgumentParser(description="Serve a KataGo network as a GTP engine.")
    parser.add_argument("network", help="a .bin.gz file")
    parser.add_argument("--visits", type=int, default=200)
    parser.add_argument("--batch", type=int, default=1, help="leaves evaluated at once; more suit a GPU")
    parser.add_argument("--resign", type=float, help="the value, such as -0.95, below which it resigns")
    parser.add_argument("--rules", default="chinese-ogs")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--seed", type=int)
    arguments = parser.parse_args()
    try:
        bot = Bot(
            Evaluator(arguments.network, arguments.device),
            visits=arguments.visits,
            batch_size=arguments.batch,
            resign=arguments.resign,
            seed=arguments.seed,
            encoding="katago",
            symmetries=True,
            score_weight=0.3,
        )
        gtp.serve(bot.genmove, analyze=bot.analyze, name="ponnuki-katago", rules=arguments.rules)
    except (AssertionError, OSError, RuntimeError, ValueError) as error:  # torch asserts that it has CUDA
        parser.error(str(error))


if __name__ == "__main__":
    main()
