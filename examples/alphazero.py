"""AlphaZero on a small board: self-play, a replay buffer and training, from nothing.

Run it with:  python examples/alphazero.py --size 7 --minutes 8
It needs torch. Now and then the network plays the same search without one, and the result is printed.
"""

import argparse
import itertools
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch import nn

import ponnuki
from ponnuki import dataset
from ponnuki.search import Leaves, Search

Evaluator = Callable[[Leaves], tuple[Any, Any]]
HISTORY, WIDTH, BLOCKS = 2, 32, 3
GAMES, SIMULATIONS = 128, 16
MOVES_A_ROUND, STEPS_A_ROUND, BATCH_SIZE = 8, 16, 256
WINDOW = 40_000  # the newest positions, which are the ones to learn from


def layer(inputs: int) -> Any:
    return nn.Sequential(nn.Conv2d(inputs, WIDTH, 3, padding=1), nn.BatchNorm2d(WIDTH), nn.ReLU())


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.stem = layer((2 * HISTORY) + 1)
        self.blocks = nn.ModuleList(layer(WIDTH) for _ in range(BLOCKS))
        self.points, self.whole = nn.Conv2d(WIDTH, 1, 1), nn.Linear(WIDTH, 2)

    def forward(self, planes: Any) -> tuple[Any, Any]:
        features = self.stem(planes.contiguous(memory_format=torch.channels_last))
        for block in self.blocks:
            features = features + block(features)
        passing, value = self.whole(features.mean((2, 3))).unbind(1)
        return torch.cat([self.points(features).flatten(1), passing[:, None]], 1), value.tanh()

    def evaluate(self, leaves: Leaves) -> tuple[Any, Any]:
        with torch.inference_mode():
            logits, values = self(torch.from_numpy(leaves.planes))
        return logits.numpy(), values.numpy()


def no_network(leaves: Leaves) -> tuple[Any, Any]:
    """Know nothing, so that only the games which end within the tree guide the search."""
    return np.zeros(leaves.legal_mask.shape), np.zeros(len(leaves))


def new_search(boards: list[ponnuki.Board], seed: int) -> Search:
    return Search(boards, history=HISTORY, root="gumbel", symmetries=True, seed=seed)


def win_rate(evaluate: Evaluator, blank: ponnuki.Board, games: int = 32) -> float:
    """Play the same search without a network, this many times with each colour."""
    wins = 0
    for color in (ponnuki.BLACK, ponnuki.WHITE):
        ours, theirs = new_search([blank] * games, 1), new_search([blank] * games, 2)
        player, is_over = ponnuki.BLACK, False
        while not is_over:
            search, judge = (ours, evaluate) if player == color else (theirs, no_network)
            actions = search.run(judge, SIMULATIONS).action
            theirs.advance(actions)
            player, is_over = -player, bool(ours.advance(actions).all())
        wins += sum(ours.board(row).winner == color for row in range(games))
    return wins / (2 * games)


def self_play(evaluate: Evaluator, blank: ponnuki.Board, writer: dataset.Writer) -> Iterator[None]:
    """Make a move in every game at each step, and write down those that end."""
    search = new_search([blank] * GAMES, 0)
    policies: list[list[Any]] = [[] for _ in range(GAMES)]
    while True:
        result = search.run(evaluate, SIMULATIONS)
        for row, is_over in enumerate(search.advance(result.action)):
            policies[row].append(result.policy[row])
            if is_over:
                writer.append(search.board(row), policies[row])
                search.set_board(row, blank)
                policies[row] = []
        yield


def learn(network: Network, optimizer: Any, batch: dict[str, Any]) -> None:
    planes, policy, outcome = (torch.from_numpy(batch[name]) for name in ("planes", "policy", "outcome"))
    logits, values = network.train()(planes)
    loss = nn.functional.cross_entropy(logits, policy) + nn.functional.mse_loss(values, outcome.float())
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    network.eval()


def train(blank: ponnuki.Board, folder: str, minutes: float, tests: int) -> None:
    torch.manual_seed(0)
    network, rng, started = Network().eval(), np.random.default_rng(0), time.monotonic()
    optimizer = torch.optim.AdamW(network.parameters(), 3e-3)
    with dataset.Writer(folder) as writer:
        moves = self_play(network.evaluate, blank, writer)
        for test in range(tests + 1):
            while time.monotonic() - started < 60 * minutes * (test / tests):
                for _ in range(MOVES_A_ROUND):
                    next(moves)
                replay = dataset.open(folder, history=HISTORY, dtype=np.float32, size=blank.shape)
                epoch = replay.batches(BATCH_SIZE, seed=rng, newest=WINDOW)
                for batch in itertools.islice(epoch, STEPS_A_ROUND):
                    learn(network, optimizer, batch)
            games = dataset.open(folder, size=blank.shape).games
            spent, share = (time.monotonic() - started) / 60, win_rate(network.evaluate, blank)
            print(f"{spent:4.1f} minutes, {games:5} games: the network wins {share:.0%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Learn Go by self-play.")
    parser.add_argument("--size", type=int, default=7)
    parser.add_argument("--komi", type=float, default=7.5)
    parser.add_argument("--minutes", type=float, default=8)
    parser.add_argument("--tests", type=int, default=8, help="how many times to measure the network")
    parser.add_argument("--games", metavar="FOLDER", help="where to keep the games (default: nowhere)")
    arguments = parser.parse_args()
    blank = ponnuki.Board(arguments.size, komi=arguments.komi, max_moves="auto")
    with tempfile.TemporaryDirectory() as scratch:
        train(blank, arguments.games or scratch, arguments.minutes, max(arguments.tests, 1))


if __name__ == "__main__":
    main()
