"""The judge, the solver and the built-in engine on realistic games, against the answers that they last gave.

These rest on heuristics, whose accuracy is measured on records that are not distributed. So a change to any
answer must be deliberate: measure it, and then run this file with `--store-answers`.

KataGo's network g170-b6c96 played the games for this test, from random openings up to the first pass.
"""

import json

import numpy as np
import pytest
from helpers import SAMPLES, random_fight


@pytest.fixture
def as_stored(request):
    """Returns a check that some answers are those in a file."""

    def check(name, answers):
        path, lines = SAMPLES / f"answers-{name}.jsonl", [json.dumps(answer) for answer in answers]
        if request.config.getoption("--store-answers"):
            path.write_text("".join(f"{line}\n" for line in lines))
        assert lines == path.read_text().splitlines()

    return check


def positions(go, rules="japanese"):
    """Yield each game in its middle, shortly before its end, at its end, and after two passes."""
    for game in go.sgf.load_all(SAMPLES / "endings.sgfs"):
        count = len(game.moves)
        yield from (game.board(moves, rules=rules) for moves in (count * 3 // 5, count - 6, count))
        board = game.board(rules=rules)
        while not board.is_over:
            board.play("pass")
        yield board


def test_the_judge(compiled, as_stored):
    def answer(board):
        outcome, estimate = board.outcome(), board.estimate(seed=1)
        counts = [outcome.black.territory, outcome.white.territory, outcome.is_estimate]
        guess = [round(estimate.score, 3), round(estimate.confidence, 3), len(estimate.dead)]
        return [str(outcome), *counts, outcome.dead, outcome.seki, outcome.doubtful, *guess]

    as_stored("judge", map(answer, positions(compiled)))


def test_the_solver(compiled, as_stored):
    def answer(board, stone):
        found = board.solve(stone, max_nodes=2000)
        sizes = [len(points) for points in (found.region, found.safe, found.exits)]
        return [found.status, found.reason, found.target, found.line, found.first_threat, found.nodes, *sizes]

    rng = np.random.default_rng(0)
    fights = [random_fight(compiled, rng) for _ in range(50)]
    games = [(board, None) for board in positions(compiled) if not board.is_over]
    as_stored("solver", [answer(*case) for case in fights + [(board, None) for board, _ in fights] + games])


@pytest.mark.parametrize("rules", ["japanese", "tromp-taylor"])
def test_the_built_in_engine(compiled, as_stored, rules):
    def answer(board):
        board.resume()
        reports = []
        move = compiled.search.TreeSearch(1, seed=0).genmove(board, report=reports.append)
        best = reports[-1][0] if reports and reports[-1] else None
        return [move, best and round(best.prior, 2), best and round(reports[-1].lead, 2)]

    boards = [board for board in positions(compiled, rules) if board.shape != (13, 13)]
    for board in boards[3::8]:
        board.undo()  # so that the opponent has just passed
    as_stored(f"engine-{rules}", map(answer, boards))


def test_the_backends_read_captures_and_play_tactically_alike(use_backend):
    def threats(go, board):
        reader = go._backend.core.CaptureReader(board.copy(), board.stones.ravel(), 10**6)
        weak = [chain for chain in board.chains() if len(chain.liberties) <= 3]
        found = [reader.threat(chain.stones[:1], chain.color) for chain in weak]
        return found, [reader.rescues(chain.stones[:1], chain.color, 2) for chain in weak], reader.moves_left

    answers = []
    for backend in ("cython", "python"):
        with use_backend(backend) as go:
            boards = [board for board in positions(go) if board.shape == (9, 9)][:28:2]
            games = [board.playouts(2, seed=0, policy="tactical").moves.tolist() for board in boards]
            answers.append([games, [threats(go, board) for board in boards[:6]]])
    assert answers[0] == answers[1]
    assert any(move is not None for found, _, _ in answers[0][1] for move in found)
