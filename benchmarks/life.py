"""How often `solve` and `dead_stones` are right about life and death, beside GNU Go on the same positions.

Each line of an input is a JSON object. A problem from a `book` has its `size`, the `black` and `white` stones
as vertices, `player`, and perhaps a `target`, the first `moves` that work and the `statuses` that fit.

Any other has `size`, `stones` (a string of B, W and .) and `target` (an
action). A problem also has `player` and its solutions' first `moves`. An eye shape has `attacker_first` and
`owner_first` ("alive", "dead" or "ko"), and perhaps `attacker_first_moves` and `owner_first_moves`.
"""

from __future__ import annotations

import argparse
import collections
import gzip
import json
import shutil
import time
from pathlib import Path
from typing import Any

import numpy as np

import ponnuki
from benchmarks.report import duration, side_by_side, tally


class Ours:
    def solve(self, board: ponnuki.Board, target: int | None) -> tuple[str, int | None]:
        solution = board.solve(target)
        return solution.status, solution.line[0] if solution.line else None

    def is_dead(self, board: ponnuki.Board, target: int) -> bool:
        return target in board.dead_stones()


class GnuGo:
    def __init__(self, engine: ponnuki.gtp.Engine) -> None:
        self._engine = engine

    def solve(self, board: ponnuki.Board, target: int) -> tuple[str, int | None]:
        self._engine.set_board(board)
        defends = board[target] == board.player
        code, *move = self._engine.send(
            "owl_defend" if defends else "owl_attack", board.vertex(target)
        ).split()
        success, failure = ("alive", "dead") if defends else ("dead", "alive")
        status = {"0": failure, "1": success}.get(code, "ko")
        return status, ponnuki.from_vertex(move[0], board.shape) if move else None

    def is_dead(self, board: ponnuki.Board, target: int) -> bool:
        self._engine.set_board(board)
        return self._engine.send("dragon_status", board.vertex(target)).startswith("dead")


def board_for(case: dict[str, Any], player: int) -> ponnuki.Board:
    cells = [{"B": 1, "W": -1, ".": 0}[cell] for cell in case["stones"]]
    return ponnuki.Board.from_array(np.reshape(cells, (case["size"], -1)), player, "japanese")


def measure_book(cases: list[dict[str, Any]], reader: Ours | GnuGo) -> dict[str, str]:
    """Return a book's rows. We get no target. GNU Go needs one, and gets ours where the book has none."""
    found, wrong_statuses, seconds = [], [], []
    for case in cases:
        board = ponnuki.Board(tuple(case["size"]), "japanese")
        board.set_up(case["black"], case["white"])
        board.player = case["player"]
        target = ponnuki.from_vertex(case["target"], board.shape) if case["target"] else None
        started = time.perf_counter()
        if isinstance(reader, Ours):
            status, move = reader.solve(board, None)
        else:
            target = board.solve(max_nodes=20_000).target if target is None else target
            started = time.perf_counter()
            status, move = reader.solve(board, target)
        seconds.append(time.perf_counter() - started)
        if case["moves"]:
            found.append(move is not None and board.vertex(move) in case["moves"])
        if case["statuses"] and status != "unknown":
            wrong_statuses.append(status not in case["statuses"])
    book = cases[0]["book"]
    return {
        f"{book}: the first move": tally(found),
        f"{book}: statuses that contradict the book": tally(wrong_statuses),
        f"{book}: median and longest time": ", ".join(map(duration, np.percentile(seconds, [50, 100]))),
    }


def measure(cases: list[dict[str, Any]], reader: Ours | GnuGo) -> dict[str, str]:
    hits: dict[str, list[bool]] = collections.defaultdict(list)
    seconds, books = [], collections.defaultdict(list)
    for case in cases:
        if "book" in case:
            books[case["book"]].append(case)
            continue
        target = case["target"]
        if "moves" in case:
            started = time.perf_counter()
            _, move = reader.solve(board_for(case, case["player"]), target)
            seconds.append(time.perf_counter() - started)
            hits["published problems: the first move"].append(move in case["moves"])
            continue
        owner = 1 if case["stones"][target] == "B" else -1
        if "ko" in (case["attacker_first"], case["owner_first"]):
            continue
        for side, player in (("attacker_first", -owner), ("owner_first", owner)):
            status, move = reader.solve(board_for(case, player), target)
            is_right = status == case[side] and move in case.get(f"{side}_moves", [move])
            hits["eye shapes with no ko: the status, and a first move that works"].append(is_right)
            if case["attacker_first"] == case["owner_first"]:
                is_dead = reader.is_dead(board_for(case, player), target)
                hits["settled eye shapes: dead or not"].append(is_dead == (case[side] == "dead"))
    rows = {name: tally(found) for name, found in hits.items()}
    for book in books.values():
        rows |= measure_book(book, reader)
    return rows | ({"median time for a problem": duration(float(np.median(seconds)))} if seconds else {})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.life", description=__doc__)
    parser.add_argument(
        "files", nargs="+", type=Path, help="JSON lines, perhaps gzipped; every second is used"
    )
    parser.add_argument("--books", nargs="+", help="only the problems of these books")
    arguments, cases = parser.parse_args(), []
    for path in arguments.files:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        cases += [json.loads(line) for line in data.splitlines()][1::2]
    cases = [case for case in cases if not arguments.books or case.get("book") in arguments.books]
    columns = {"ponnuki": measure(cases, Ours())}
    if program := shutil.which("gnugo") or shutil.which("gnugo", path="/usr/games"):
        with ponnuki.gtp.Engine([program, "--mode", "gtp"], timeout=600) as engine:
            columns["GNU Go"] = measure(cases, GnuGo(engine))
    print(side_by_side(columns))


if __name__ == "__main__":
    main()
