"""A GTP engine: one of KataGo's networks, in torch, behind ponnuki's search. Sabaki can show its analysis.

Run it with:  python examples/katago/engine.py NETWORK.bin.gz --visits 200
"""

import argparse
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from network import Network

from ponnuki import Board, gtp
from ponnuki.search import Leaves, Search

LEAD_WEIGHT = 0.1  # in a value; without it, a decided game would be played at random
MAX_NODES = 500_000
REPORT_SECONDS = 0.1


class Engine:
    def __init__(self, network: Network, arguments: argparse.Namespace) -> None:
        self._network, self._arguments = network.to(arguments.device), arguments
        self._rng = np.random.default_rng(arguments.seed)
        self._search: Search | None = None

    def _ask(self, planes: Any, globals_: Any) -> Any:
        with torch.inference_mode():
            return self._network(
                *(torch.from_numpy(array).to(self._arguments.device) for array in (planes, globals_))
            )

    def _evaluate(self, leaves: Leaves) -> tuple[Any, Any]:
        outputs = self._ask(leaves.planes, leaves.globals)
        margin = torch.tanh(outputs.lead / math.sqrt(leaves.legal_mask.shape[1]))
        values = torch.lerp(outputs.win - outputs.loss, margin, LEAD_WEIGHT).clamp(-1, 1)
        return outputs.logits.cpu().numpy(), values.cpu().numpy()

    def _search_at(self, board: Board) -> Search:
        """Keep the tree from move to move."""
        if self._search is None or self._search.board(0).shape != board.shape:
            self._search = Search(
                board, encoding="katago", symmetries=True, max_nodes=MAX_NODES, seed=self._rng
            )
        self._search.set_board(0, board)
        return self._search

    def genmove(self, board: Board, clock: gtp.Clock) -> int:
        search, budget = self._search_at(board), clock.budget(moves_to_go=10 + (board.pass_action // 4))
        # As in KataGo, the root and the visits that were kept both count.
        simulations = max(self._arguments.visits - 1 - search.result().visits.sum(), 0)
        seconds = None if budget is None else 0.8 * budget
        result = search.run(self._evaluate, simulations, batch_size=self._arguments.batch, seconds=seconds)
        return int(result.action[0])

    def analyze(self, board: Board) -> Iterator[list[gtp.Candidate]]:
        search = self._search_at(board)
        while True:
            search.run(self._evaluate, MAX_NODES, batch_size=self._arguments.batch, seconds=REPORT_SECONDS)
            yield search.candidates()


def main() -> None:
    parser = argparse.ArgumentParser(description="Serve a KataGo network as a GTP engine.")
    parser.add_argument("network", help="a .bin.gz file")
    parser.add_argument("--visits", type=int, default=200)
    parser.add_argument("--batch", type=int, default=4, help="leaves evaluated at once; more suit a GPU")
    parser.add_argument("--rules", default="chinese-ogs")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--seed", type=int)
    arguments = parser.parse_args()
    if min(arguments.visits, arguments.batch) < 1:
        parser.error("--visits and --batch must be at least 1")
    try:
        engine = Engine(Network(arguments.network), arguments)
        gtp.serve(
            engine.genmove,
            name="ponnuki-katago",
            rules=arguments.rules,
            analyze=engine.analyze,
        )
    except (AssertionError, OSError, RuntimeError, ValueError) as error:  # torch asserts that it has CUDA
        parser.error(str(error))


if __name__ == "__main__":
    main()
