"""Positions and data that several test files use."""

import functools
import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "tests" / "data"
KATAGO_SETTINGS = """
rules = tromp-taylor
numSearchThreads = 1
numEigenThreadsPerModel = 1
maxVisits = 10
ponderingEnabled = false
allowResignation = false
resignThreshold = -1
logAllGTPCommunication = false
logSearchInfo = false
logToStderr = false
"""

COLORS = {"X": 1, "B": 1, "O": -1, "W": -1, ".": 0}


def diagram(text):
    rows = [line.replace(" ", "") for line in text.strip().splitlines()]
    return np.array([[COLORS[letter] for letter in row] for row in rows], np.int8)


def letters(stones):
    return "".join(".BW"[color] for color in np.ravel(stones).tolist())


@functools.cache
def json_lines(path):
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
        return [json.loads(line) for line in lines]


def set_up(record):
    stones = np.zeros((record["rows"], record["cols"]), np.int8)
    stones.put(record["black"], 1)
    stones.put(record["white"], -1)
    return stones


def spiral(side):
    """Return a white spiral wound in a black one. White's only liberty is the top left corner."""
    stones = np.ones((side, side), np.int8)
    row, col, dr, dc = 0, 0, 0, 1
    for length in [side - 1, *(length for length in range(side - 1, 0, -2) for _ in range(2))]:
        for _ in range(length):
            row, col = row + dr, col + dc
            stones[row, col] = -1
        dr, dc = dc, -dr
    stones[0, 0] = 0
    return stones


def comb(side):
    """Return one black chain that touches every empty point."""
    stones = np.zeros((side, side), np.int8)
    stones[0] = stones[:, ::3] = 1
    return stones


def full_but_one(side):
    stones = np.full((side, side), -1, np.int8)
    stones[0, 0] = 0
    return stones


def random_board(go, rng, size, moves, rules="chinese-ogs", eyes=False):
    """Return a board after up to this many random stones."""
    board = go.Board(size, rules)
    while board.move_count < moves and len(actions := board.legal_actions(eyes=eyes)) > 1:
        board.play(rng.choice(actions[:-1]))
    return board


def random_fight(go, rng):
    """Return a corner of random stones behind a black wall."""
    rows, cols = int(rng.integers(2, 4)), int(rng.integers(4, 7))
    while True:
        stones = np.zeros((7, 9), np.int8)
        stones[: rows + 1, : cols + 1] = 1
        stones[:rows, :cols] = rng.choice([0, 1, -1], (rows, cols), p=[0.33, 0.1, 0.57])
        try:
            board = go.Board.from_array(stones, int(rng.choice([1, -1])), "japanese")
        except ValueError:  # a chain has no liberty
            continue
        if (stones == -1).any():
            return board, int(rng.choice(np.flatnonzero(stones == -1)))


def run_python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, **options)


def play(board, moves):
    """Play moves written as "bC2 wpass"."""
    for move in moves.split():
        board.play(move[1:], COLORS[move[0].upper()])
    return board


def snapshot(board):
    """Return all that a board shows."""
    names = "shape rules komi handicap player move_count consecutive_passes is_over ko_point last_move"
    shown = {name: getattr(board, name) for name in (*names.split(), "last_captured", "moves", "hash", "key")}
    return {
        **shown,
        "rules": repr(board.rules),
        "stones": letters(board.stones),
        "captures": (board.captures(1), board.captures(-1)),
        "mask": board.legal_mask().tolist(),
        "liberties": board.liberty_counts().tolist(),
    }


def check_consistency(board):
    """Have the compiled core recompute all that it keeps incrementally. The fallback keeps no such state."""
    if sys.modules["ponnuki"].BACKEND == "cython":
        board._check_consistency()


def naive_planes(past, player, encoding, history=8):
    """Return planes from a list of all positions so far."""
    newest_first = (past[::-1] + [0 * past[0]] * history)[:history]
    own, opponent = ([stones == color for stones in newest_first] for color in (player, -player))
    pairs = [plane for pair in zip(own, opponent, strict=True) for plane in pair]
    black, white = (np.full(past[0].shape, player == color) for color in (1, -1))
    planes = {
        "alphazero": [*pairs, black],
        "pgx": [*pairs, white],
        "leela": [*own, *opponent, black, white],
        "openspiel": [past[-1] == 1, past[-1] == -1, past[-1] == 0, white],
    }
    return np.array(planes[encoding])


def copy_examples(folder):
    # The default, copy2, calls a function that Wine lacks.
    shutil.copytree(ROOT / "examples", folder / "examples", copy_function=shutil.copyfile)
