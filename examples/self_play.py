"""Batched self-play with a NumPy policy, yielding (planes, policy, outcome) training data.

Run it with:  python examples/self_play.py --games 2000 --size 9 -o self-play.npz
It needs tqdm.
"""

import argparse
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

import ponnuki

Array = NDArray[Any]


def policy(planes: Array, legal_mask: Array) -> Array:
    """Stand in for a network: prefer points beside opposing stones, avoid own ones, and seldom pass."""
    near = np.pad(planes[:, 1] * 0.5 - planes[:, 0], ((0, 0), (1, 1), (1, 1)))
    logits = near[:, :-2, 1:-1] + near[:, 2:, 1:-1] + near[:, 1:-1, :-2] + near[:, 1:-1, 2:]
    weights = np.exp(np.pad(logits.reshape(len(planes), -1), ((0, 0), (0, 1)), constant_values=-1.5))
    weights *= legal_mask
    probabilities: Array = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    return probabilities


def self_play(batch: ponnuki.Batch, rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array]]:
    """Yield the planes, policies and outcomes of each finished game, one row for each move."""
    running: list[list[tuple[Array, Array, int]]] = [[] for _ in range(len(batch))]
    timestep = batch.reset()
    while True:
        policies = policy(timestep.observation, timestep.legal_mask)
        for row, game in enumerate(running):
            game.append((timestep.observation[row].copy(), policies[row].copy(), timestep.player[row]))
        # A race of exponential clocks draws one action from each row.
        actions = (policies / rng.exponential(size=policies.shape)).argmax(axis=1)
        batch.step(actions, out=timestep)
        for row in np.flatnonzero(timestep.terminated).tolist():
            planes, targets, players = map(np.array, zip(*running[row], strict=True))
            # The score is Black's, so each move's outcome is its sign times the mover.
            yield planes, targets, (np.sign(timestep.score[row]) * players).astype(np.float32)
            running[row].clear()


def main() -> None:
    parser = argparse.ArgumentParser(description="Generate training data by self-play.")
    parser.add_argument("--games", type=int, default=500)
    parser.add_argument("--size", type=int, default=9)
    parser.add_argument("--batch", type=int, default=128, help="games played at once")
    parser.add_argument("-o", "--output", help="an .npz file to write")
    arguments = parser.parse_args()

    finished = self_play(ponnuki.Batch(arguments.batch, arguments.size), np.random.default_rng(0))
    games = tqdm(itertools.islice(finished, arguments.games), total=arguments.games, unit="game")
    planes, policies, outcomes = map(np.concatenate, zip(*games, strict=True))
    print(f"planes {planes.shape}, policy {policies.shape}, outcome {outcomes.shape}")
    if arguments.output:
        np.savez_compressed(arguments.output, planes=planes, policy=policies, outcome=outcomes)


if __name__ == "__main__":
    main()
