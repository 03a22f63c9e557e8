"""Measures runs of alphazero.py against GNU Go and against their own earlier networks, and plots them.

Run it with:  python examples/alphazero_strength.py run/ plain-run/ -o strength.png
It needs torch, matplotlib, and `gnugo` on the PATH. Given two runs, it also plays their last networks.
"""

import argparse
import itertools
from pathlib import Path

import numpy as np
import torch
from alphazero import PLANES, Network
from matplotlib import pyplot

from ponnuki import BLACK, WHITE, Board, gtp, search

GNU_GO = "gnugo --mode gtp --chinese-rules --positional-superko --capture-all-dead --never-resign"
VISITS = 32


def load(path: Path) -> tuple[Network, Board, int]:
    saved, network = torch.load(path, "cpu"), Network().eval()
    network.load_state_dict(saved["network"])
    return network, Board.from_string(saved["start"]), saved["evaluations"]


def openings(blank: Board, count: int) -> list[Board]:
    """Return boards with one stone of each colour off the edge, so that the games differ."""
    inner = np.arange(blank.pass_action).reshape(blank.shape)[1:-1, 1:-1].ravel()
    pairs, boards = np.random.default_rng(0).permutation(list(itertools.permutations(inner, 2))), []
    for first, second in pairs[:count]:
        boards.append(blank.copy())
        boards[-1].play(first)
        boards[-1].play(second)
    return boards


def score_against_gnu_go(network: Network, boards: list[Board]) -> float:
    bot, wins = search.Bot(network.evaluate, visits=VISITS, batch_size=2, seed=0, **PLANES), 0
    with gtp.Engine(GNU_GO) as engine:
        for opening, color in itertools.product(boards, (BLACK, WHITE)):
            board = opening.copy()
            while not board.is_over and board.move_count < 3 * board.pass_action:
                board.play((bot if board.player == color else engine).genmove(board))
            wins += board.outcome().winner == color
    return wins / (2 * len(boards))


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure and plot runs of alphazero.py.")
    parser.add_argument("runs", nargs="+", type=Path)
    parser.add_argument("--openings", type=int, default=20, help="each gives two games against GNU Go")
    parser.add_argument("-o", "--output", default="strength.png")
    arguments = parser.parse_args()
    figure, (left, right) = pyplot.subplots(1, 2, figsize=(9, 3.2), layout="constrained")
    finalists = []
    for run in arguments.runs:
        networks, blanks, evaluations = zip(*map(load, sorted(run.glob("network-*.pt"))), strict=True)
        millions, boards = np.divide(evaluations, 1e6), openings(blanks[0], 100)
        scores = [100 * score_against_gnu_go(network, boards[: arguments.openings]) for network in networks]
        gains = [
            search.match(new.evaluate, old.evaluate, boards, VISITS, seed=0, **PLANES).elo
            for old, new in itertools.pairwise(networks)
        ]
        elos = np.cumsum([0, *gains])
        print(f"{run}: {np.round(scores)} per cent against GNU Go, and {np.round(elos)} Elo", flush=True)
        left.plot(millions, scores, "o-", label=run.name)
        right.plot(millions, elos, "o-")
        finalists.append(networks[-1].evaluate)
    if len(finalists) == 2:
        print("first against second:", search.match(finalists[0], finalists[1], boards, VISITS, **PLANES))
    left.set(xlabel="millions of evaluations", ylabel="% of games won against GNU Go", ylim=(0, 100))
    right.set(xlabel="millions of evaluations", ylabel="Elo over the run's first network")
    left.legend()
    figure.savefig(arguments.output, dpi=90)


if __name__ == "__main__":
    main()
