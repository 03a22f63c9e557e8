"""Learns Go on a small board from nothing, by the self-play recipe of the KataGo paper. It needs torch.

Run it with:  python examples/alphazero.py run/
It saves a checkpoint after each generation, with the games that are in flight, and the same command resumes
from the last one. With --plain it is AlphaZero: a full search for every move, no forced playouts, and no
extra targets. --device cuda is for a GPU, though none has run it yet. To measure a run, see
alphazero_strength.py.
"""

import argparse
import itertools
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from tqdm import trange

import ponnuki
from ponnuki import dataset, search

PLANES: dict[str, Any] = {
    "encoding": ["own", "opponent", "ones", "black_to_move", "liberties", "legal"],
    "history": 1,
    "dtype": np.uint8,
}
CHANNELS, WIDTH, BLOCKS = 9, 32, 3
SIMULATIONS, FAST_SIMULATIONS, FULL_SHARE = 64, 12, 0.25
BATCH_SIZE = 128
GAMES_AT_ONCE = 2 * BATCH_SIZE  # so that the search prepares one batch while the network works on another
ROUNDS, STEPS_PER_ROUND = 10, 40  # in each generation
WINDOW = 3  # the newest generations, which are the ones to learn from


def layer(inputs: int) -> Any:
    return nn.Sequential(nn.Conv2d(inputs, WIDTH, 3, padding=1), nn.BatchNorm2d(WIDTH), nn.ReLU())


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.stem, self.blocks = layer(CHANNELS), nn.ModuleList(layer(WIDTH) for _ in range(BLOCKS))
        self.points, self.whole = nn.Conv2d(WIDTH, 3, 1), nn.Linear(WIDTH, 3)

    def forward(self, planes: Any) -> tuple[Any, Any, Any, Any]:
        """Return the logits of the move and of the reply, the value, and the ownership."""
        inputs = torch.from_numpy(planes).to(self.whole.weight.device)
        features = self.stem(inputs.to(torch.float32, memory_format=torch.channels_last))
        for block in self.blocks:
            features = features + block(features)
        points, whole = self.points(features), self.whole(features.mean((2, 3)))
        move, reply = torch.cat([points[:, :2].flatten(2), whole[:, :2, None]], 2).unbind(1)
        return move, reply, whole[:, 2].tanh(), points[:, 2].tanh()

    def evaluate(self, leaves: search.Leaves) -> tuple[Any, Any]:
        with torch.inference_mode():
            logits, _, values, _ = self(leaves.planes)
        return logits.cpu().numpy(), values.cpu().numpy()


def learn(network: Network, optimizer: Any, batch: dict[str, Any], is_plain: bool) -> None:
    logits, replies, values, ownership = network.train()(batch["planes"])
    targets = {name: torch.from_numpy(array).to(logits.device) for name, array in batch.items()}
    loss = functional.cross_entropy(logits, targets["policy"])
    loss += functional.mse_loss(values, targets["outcome"].float())
    if not is_plain:
        loss += 1.5 * functional.mse_loss(ownership, targets["ownership"].float())
        loss += 0.15 * functional.cross_entropy(replies, targets["next_action"].long(), ignore_index=-1)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    network.eval()


def train(run: Path, blank: ponnuki.Board, options: argparse.Namespace) -> None:
    torch.manual_seed(options.seed)
    network, checkpoints = Network().to(options.device).eval(), sorted(run.glob("network-*.pt"))
    optimizer, games_in_flight = torch.optim.AdamW(network.parameters(), 3e-3), None
    if checkpoints:
        saved = torch.load(checkpoints[-1], options.device)
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
        games_in_flight = pickle.loads(saved["self_play"]) if "self_play" in saved else None
    recipe: dict[str, Any] = {
        "fast_simulations": FAST_SIMULATIONS,
        "full_share": FULL_SHARE,
        "forced_playouts": 2,
    }
    rng = np.random.default_rng([options.seed, len(checkpoints)])
    games = search.self_play(
        network.evaluate,
        blank.copy,
        games=GAMES_AT_ONCE,
        batch_size=BATCH_SIZE,
        simulations=SIMULATIONS,
        symmetries=True,
        state=games_in_flight,
        seed=rng,
        **PLANES,
        **({} if options.plain else recipe),
    )
    for generation in range(len(checkpoints) + 1, options.generations + 1):
        window = [run / f"games-{number:03}" for number in range(1, generation + 1)][-WINDOW:]
        for _ in trange(ROUNDS, desc=f"generation {generation}", unit="round", leave=False, disable=None):
            with dataset.Writer(window[-1]) as writer:
                for game in games.play(evaluations=options.evaluations // ROUNDS):
                    writer.append(game)
            data = dataset.open(window, size=blank.shape, **PLANES)
            batches = data.batches(BATCH_SIZE, seed=rng, where=data.policy_mask())
            for batch in itertools.islice(batches, STEPS_PER_ROUND):
                learn(network, optimizer, batch, options.plain)
        checkpoint = {
            "network": network.state_dict(),
            "optimizer": optimizer.state_dict(),
            "self_play": pickle.dumps(games.state()),
            "evaluations": games.stats.evaluations,
            "start": blank.to_string(),
        }
        torch.save(checkpoint, run / "draft.pt")
        (run / "draft.pt").replace(run / f"network-{generation:03}.pt")
        print(f"generation {generation}: {games.stats}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Learn Go by self-play.")
    parser.add_argument("run", type=Path, help="the folder for the games and the checkpoints")
    parser.add_argument("--size", type=int, default=7)
    parser.add_argument("--komi", type=float, default=8.5)
    parser.add_argument("--rules", type=ponnuki.Rules.named, default=ponnuki.Rules(), help="such as japanese")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--generations", type=int, default=6)
    parser.add_argument("--evaluations", type=int, default=800_000, help="of the network, in a generation")
    parser.add_argument("--plain", action="store_true", help="leave out KataGo's improvements")
    parser.add_argument("--device", default="cpu", help="for the network, such as cuda or mps")
    arguments = parser.parse_args()
    blank = ponnuki.Board(arguments.size, arguments.rules, komi=arguments.komi, max_moves="auto")
    train(arguments.run, blank, arguments)


if __name__ == "__main__":
    main()
