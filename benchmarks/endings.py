"""How often `final_score` and `dead_stones` agree with the players, beside GNU Go on the same games.

Each line of the input is a JSON object: `kind`, `rows`, `cols`, `stones` (a string of B, W and .), `player`,
`captures`, `komi`, `handicap`, `rules`, and the truth: `score`, or `dead` with perhaps `either`, or both.
"""

from __future__ import annotations

import argparse
import collections
import gzip
import json
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import ponnuki
from benchmarks.report import duration, side_by_side, tally
from ponnuki.rules import bonus_for


class Answer(NamedTuple):
    score: float
    dead: set[int]
    seconds: float


def board_for(ending: dict[str, Any]) -> ponnuki.Board:
    """Return the position, with its prisoners or its handicap bonus folded into the komi."""
    rules, (black, white) = ponnuki.Rules.named(ending["rules"]), ending["captures"]
    lead = black - white if rules.scoring == "territory" else -bonus_for(rules, ending["handicap"])
    stones = np.reshape([{"B": 1, "W": -1, ".": 0}[cell] for cell in ending["stones"]], (ending["rows"], -1))
    return ponnuki.Board.from_array(stones, ending["player"], rules, komi=ending["komi"] - lead)


def ours(board: ponnuki.Board) -> Answer:
    started = time.perf_counter()
    score, seconds = board.final_score(), time.perf_counter() - started
    return Answer(score, set(board.dead_stones()), seconds)


def gnugo(program: str) -> Callable[[ponnuki.Board], Answer]:
    def ask(board: ponnuki.Board) -> Answer:
        rules = "--chinese-rules" if board.rules.scoring == "area" else "--japanese-rules"
        with (
            tempfile.TemporaryDirectory() as folder,
            ponnuki.gtp.Engine([program, "--mode", "gtp", rules], timeout=600) as engine,
        ):
            ponnuki.sgf.dump(
                board, path := Path(folder, "ending.sgf"), RU=None, PL="B" if board.player > 0 else "W"
            )
            engine.send("loadsgf", path)
            engine.send("komi", board.komi)
            started = time.perf_counter()
            result, seconds = engine.send("final_score"), time.perf_counter() - started
            dead = {
                ponnuki.from_vertex(vertex, board.shape)
                for vertex in engine.send("final_status_list", "dead").split()
            }
        return Answer(float(result.replace("B+", "").replace("W+", "-")), dead, seconds)

    return ask


def measure(endings: list[dict[str, Any]], ask: Callable[[ponnuki.Board], Answer]) -> dict[str, str]:
    hits: dict[str, list[bool]] = collections.defaultdict(list)
    seconds = []
    for ending in endings:
        answer = ask(board_for(ending))
        if "dead" in ending:
            mistakes = answer.dead.symmetric_difference(ending["dead"]).difference(ending.get("either", ()))
            hits["dead stones exactly as marked"].append(not mistakes)
        if ending["score"] is not None:
            hits["all games: exact score"].append(answer.score == ending["score"])
            hits[f"{ending['kind']} games: exact score"].append(answer.score == ending["score"])
            hits[f"{ending['kind']} games: winner"].append(np.sign(answer.score) == np.sign(ending["score"]))
        if ending["rows"] == 19:
            seconds.append(answer.seconds)
    rows = {name: tally(found) for name, found in hits.items()}
    return {**rows, "mean time for a 19x19 game": duration(statistics.mean(seconds))}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.endings", description=__doc__)
    parser.add_argument("file", type=Path, help="endings, as gzipped JSON lines; every second one is used")
    parser.add_argument("--alone", action="store_true", help="leave out GNU Go, which takes some minutes")
    arguments = parser.parse_args()
    with gzip.open(arguments.file) as lines:
        # The others were used for tuning.
        endings = [json.loads(line) for line in lines][1::2]
    endings = [ending for ending in endings if ending["rows"] == ending["cols"] <= 19]  # as GNU Go needs
    columns = {"ponnuki": measure(endings, ours)}
    if not arguments.alone and (program := shutil.which("gnugo") or shutil.which("gnugo", path="/usr/games")):
        columns["GNU Go"] = measure(endings, gnugo(program))
    print(side_by_side(columns))


if __name__ == "__main__":
    main()
