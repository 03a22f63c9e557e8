"""Plays the search's options against its defaults on 9x9, with one of KataGo's networks on both sides.

Run it with:  python -m benchmarks.strength NETWORK.bin.gz
With --save-openings it only writes the openings, for `ponnuki match --openings`.
"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ponnuki import Board, Rules, search, sgf

TRIALS: dict[str, dict[str, Any]] = {
    "lower confidence bound": {"lcb": True},
    "score weight of 0.3": {"score_weight": 0.3},
}
OPENING_MOVES, OPENING_TEMPERATURE, MAX_IMBALANCE = 4, 1.5, 0.4
Evaluate = Callable[[search.Leaves], Any]


def balanced_openings(evaluate: Evaluate, count: int, rules: str, seed: int) -> list[Board]:
    """Return distinct openings, drawn from the network's policy, in which it finds the game even."""
    openings: dict[int, Board] = {}
    rng = np.random.default_rng(seed)
    while len(openings) < count:
        games = search.Search([Board(9, Rules.named(rules))] * 64, encoding="katago", seed=rng)
        for _ in range(OPENING_MOVES):
            games.advance(games.run(evaluate, 0).sample(OPENING_TEMPERATURE))
        for row in np.flatnonzero(np.abs(games.run(evaluate, 0).value) < MAX_IMBALANCE):
            openings.setdefault(games.board(row).canonical_key()[0], games.board(row))
    return list(openings.values())[:count]


def cached(evaluate: Evaluate) -> Evaluate:
    """Remember each evaluation, since both sides of every trial search many of the same positions."""
    answers: dict[int, tuple[Any, ...]] = {}

    def evaluate_once(leaves: Any) -> Any:
        inputs = zip(leaves.planes, leaves.globals, strict=True)
        keys = [hash(planes.tobytes() + globals_.tobytes()) for planes, globals_ in inputs]
        new = [index for index, key in enumerate(keys) if key not in answers]
        if new:
            leaves.planes, leaves.globals = leaves.planes[new], leaves.globals[new]
            for index, *answer in zip(new, *evaluate(leaves)[:3], strict=True):
                answers[keys[index]] = tuple(answer)
        return [np.array(column) for column in zip(*map(answers.__getitem__, keys), strict=True)]

    return evaluate_once


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network")
    parser.add_argument("--openings", type=int, default=150, help="each gives two games")
    parser.add_argument("--simulations", type=int, default=32)
    parser.add_argument("--rules", default="chinese-ogs")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--save-openings", type=Path, metavar="FILE")
    arguments = parser.parse_args()
    sys.path.append(str(Path(__file__).parent.parent / "examples" / "katago"))
    from network import Evaluator

    evaluate = cached(Evaluator(arguments.network))
    boards = balanced_openings(evaluate, arguments.openings, arguments.rules, arguments.seed)
    if arguments.save_openings:
        arguments.save_openings.write_text("".join(map(sgf.dumps, boards)), encoding="utf-8")
        return
    for name, options in TRIALS.items():
        result = search.match(
            evaluate,
            evaluate,
            boards,
            arguments.simulations,
            options_a=options,
            resign=-0.9,
            encoding="katago",
            endings="evaluate",
        )
        print(f"{name}: {result}", flush=True)


if __name__ == "__main__":
    main()
