"""AlphaZero on a small board: self-play, a replay buffer and training, from nothing.

Run it with:  python examples/alphazero.py --size 7 --minutes 8
It needs torch. Now and then the network plays the same search without one, and the result is printed.
"""

import argparse
import collections
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import nn

import ponnuki
from ponnuki.search import Leaves, Search

Evaluator = Callable[[Leaves], tuple[Any, Any]]
HISTORY, WIDTH, BLOCKS = 2, 32, 3
GAMES, SIMULATIONS = 128, 16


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


def learn(network: Network, optimizer: Any, planes: Any, policy: Any, outcome: Any) -> None:
    logits, values = network.train()(torch.from_numpy(planes))
    policy_loss = nn.functional.cross_entropy(logits, torch.from_numpy(policy))
    optimizer.zero_grad()
    (policy_loss + nn.functional.mse_loss(values, torch.from_numpy(outcome).float())).backward()
    optimizer.step()
    network.eval()


def main() -> None:
    parser = argparse.ArgumentParser(description="Learn Go by self-play.")
    parser.add_argument("--size", type=int, default=7)
    parser.add_argument("--komi", type=float, default=7.5)
    parser.add_argument("--minutes", type=float, default=8)
    parser.add_argument("--tests", type=int, default=8, help="how many times to measure the network")
    arguments = parser.parse_args()

    torch.manual_seed(0)
    network = Network().eval()
    optimizer = torch.optim.AdamW(network.parameters(), 3e-3)
    blank = ponnuki.Board(arguments.size, komi=arguments.komi, max_moves="auto")
    search, started, games = new_search([blank] * GAMES, 0), time.monotonic(), 0
    policies: list[list[Any]] = [[] for _ in range(GAMES)]
    replay: collections.deque[Any] = collections.deque(maxlen=40000)
    rng = np.random.default_rng(0)
    for test in range(arguments.tests + 1):
        while time.monotonic() - started < 60 * arguments.minutes * test / arguments.tests:
            result = search.run(network.evaluate, SIMULATIONS)
            for row, is_over in enumerate(search.advance(result.action)):
                policies[row].append(result.policy[row])
                if is_over:
                    board = search.board(row)
                    winner = board.winner
                    for policy in reversed(policies[row]):
                        board.undo()
                        replay.append(
                            (board.observe(history=HISTORY, dtype=np.float32), policy, winner * board.player)
                        )
                    search.set_board(row, blank)
                    policies[row], games = [], games + 1
            for _ in range(2 if len(replay) > 1000 else 0):
                planes, policy, outcome = map(
                    np.array, zip(*[replay[i] for i in rng.integers(len(replay), size=256)])
                )
                ks = rng.integers(8, size=256)
                learn(
                    network,
                    optimizer,
                    ponnuki.symmetry.planes(planes, ks),
                    ponnuki.symmetry.policy(policy, ks, arguments.size),
                    outcome,
                )
        minutes, share = (time.monotonic() - started) / 60, win_rate(network.evaluate, blank)
        print(f"{minutes:4.1f} minutes, {games:5} games: the network wins {share:.0%}", flush=True)


if __name__ == "__main__":
    main()
