"""Pass-alive groups, ladders and playouts."""

import itertools
import math
import threading
import time

import numpy as np
import pytest
import reference
from helpers import full_but_one, letters, random_board, snapshot


@pytest.mark.parametrize(
    ("row", "forbidden", "allowed"),
    [
        (".B.B.", "BBBBB", "BBBBB"),
        (".B.B..", "......", "......"),
        (".B.BB.W", "BBBBBBB", "......."),
        (".B.B.WW", "BBBB...", "......."),
    ],
)
def test_pass_alive_on_one_row(go, row, forbidden, allowed):
    for suicide, expected in [(False, forbidden), (True, allowed)]:
        board = go.Board.from_text(row, rules=go.Rules(suicide=suicide))
        assert letters(board.pass_alive()) == expected
        assert letters(-go.Board.from_array(-board.stones.T, rules=board.rules).pass_alive()) == expected


def uncapturable(position, owner, suicide):
    """Return the owner's stones that survive every sequence of opposing moves."""
    safe = {point for point, color in position.items() if color == owner}
    seen, pending = set(), [position]
    while pending and safe:
        current = pending.pop()
        for point in (point for point, color in current.items() if color == 0):
            after, captured, lost = reference.put(current, point, -owner)
            if (suicide or not lost) and (key := tuple(after.values())) not in seen:
                safe -= captured
                seen.add(key)
                pending.append(after)
    return safe


@pytest.mark.parametrize("suicide", [False, True])
@pytest.mark.parametrize("shape", [(1, 7), (2, 4), (3, 3), (3, 4)])
def test_pass_alive_against_an_exhaustive_capture_search(go, shape, suicide):
    rng, alive = np.random.default_rng(0), 0
    for _ in range(150):
        stones = rng.choice([1, 0, -1], shape, p=[0.55, 0.33, 0.12])
        position = reference.from_array(stones)
        chains = (reference.connected(position, point) for point in position if position[point])
        if all(reference.liberties(position, chain) for chain in chains):
            marks = go.Board.from_array(stones, rules=go.Rules(suicide=suicide)).pass_alive()
            found = set(map(tuple, np.argwhere((marks == 1) & (stones == 1)).tolist()))
            assert found == uncapturable(position, 1, suicide)
            alive += bool(found)
    assert alive > 2


def test_the_largest_checkerboard(go):
    stones = np.indices((250, 250)).sum(axis=0) % 2
    board = go.Board.from_array(stones)
    assert (board.pass_alive() == 1).all()
    assert not board.ladders().any()
    # On one row each stone needs both its eyes, so a gap unravels it all, a chain at a time.
    assert not go.Board.from_text(".X" * 124 + "..").pass_alive().any()


def ladder(side):
    stones = np.zeros((side, side), np.int8)
    stones[1, 1] = -1
    stones[0, 1] = stones[1, 0] = stones[0, 2] = 1
    return stones


@pytest.mark.parametrize("side", [9, 19, 250])
def test_a_ladder_across_the_board_and_its_breaker(go, effort, side):
    side = min(side, effort(60, side)) if go.BACKEND == "python" else side
    stones = ladder(side)
    assert go.Board.from_array(stones).ladders()[1, 1]
    stones[side - 3, side - 3] = -1
    assert not go.Board.from_array(stones).ladders()[1, 1]


def test_a_chain_in_atari_escapes_by_capturing(go):
    text = """
        . . . . .
        . {} . . .
        O X O . .
        X O X . .
        . . . . .
    """
    assert not go.Board.from_text(text.format(".")).ladders()[3, 1]
    board = go.Board.from_text("""
        . . . . .
        . X X . .
        X O . X .
    """)
    assert np.argwhere(board.ladders() & (board.stones == go.WHITE)).tolist() == [[2, 1]]


def test_the_backends_exhaust_a_budget_alike(use_backend):
    answers = {}
    for backend in ("cython", "python"):
        with use_backend(backend) as go:
            boards = [random_board(go, np.random.default_rng(seed), 7, 25 + seed) for seed in range(25)]
            boards.append(go.Board.from_array(ladder(9)))
            budgets = [*range(1, 12), 20, 30, 40, 25_000]
            caught = np.zeros((len(budgets), len(boards), *boards[0].shape), bool)
            for (row, budget), (col, board) in itertools.product(enumerate(budgets), enumerate(boards)):
                go._backend.core.find_ladders(board, budget, caught[row, col])
            answers[backend] = caught.sum(axis=(2, 3))
    assert (answers["cython"] == answers["python"]).all()
    assert answers["cython"][:, -1].tolist() == sorted(answers["cython"][:, -1])
    assert answers["cython"][[0, -1], -1].tolist() == [0, 2]


def test_playouts_depend_only_on_the_seed(go):
    board = random_board(go, np.random.default_rng(0), (4, 6), 8)
    before, result = snapshot(board), board.playouts(30, seed=5)
    assert snapshot(board) == before
    assert (result.scores.shape, result.moves.shape, result.ownership.shape) == ((30,), (30,), (4, 6))
    assert result.ownership.sum() == pytest.approx(result.scores.mean() + board.komi)
    assert (board.playouts(30, np.int64(5)).moves == result.moves).all()
    for seed in (6, None, 2**64 + 5):
        assert (board.playouts(30, seed).moves != result.moves).any()
    rng = np.random.default_rng(1)
    first, second = board.playouts(30, rng), board.playouts(30, rng)
    assert (first.moves != second.moves).any()
    assert (first.moves == board.playouts(30, np.random.default_rng(1)).moves).all()


def test_the_backends_play_the_same_playouts(use_backend):
    results = []
    for backend in ("cython", "python"):
        with use_backend(backend) as go:
            starts = [(1, 0), (2, 0), ((1, 6), 1), (3, 4), (5, 20), (9, 70), (19, 0), (33, 900)]
            boards = [random_board(go, np.random.default_rng(0), *start) for start in starts]
            played = [board.playouts(2 + 1000 // board.pass_action, seed=1) for board in boards]
            results.append([(p.scores.tolist(), p.moves.tolist(), p.ownership.tolist()) for p in played])
    assert results[0] == results[1]
    assert max(results[0][1][1]) == 12, "some 2x2 playouts should reach the cap"


def exact_outcomes(board, chance, passes, outcomes, moves=0):
    """Add up the probability of each (score, length) under a uniform draw."""
    if passes == 2 or moves == 3 * board.pass_action:
        outcomes[board.score(), moves] = outcomes.get((board.score(), moves), 0) + chance
        return outcomes
    actions = board.legal_actions(eyes=False)[:-1].tolist() or [board.pass_action]
    for action in actions:
        board.play(action)
        exact_outcomes(board, chance / len(actions), board.consecutive_passes, outcomes, moves + 1)
        board.undo()
    return outcomes


@pytest.mark.parametrize(
    ("text", "player", "ko_point"),
    [(". . . .", 1, None), (". .\n. .", 1, None), (". X O . .", 1, None), ("X . X . O", -1, "B1")],
)
def test_the_draw_is_uniform_and_respects_ko(go, text, player, ko_point):
    board = go.Board.from_text(text, player, "chinese", ko_point=ko_point)
    expected = exact_outcomes(board, 1, 0, {})
    count = 200_000 if go.BACKEND == "cython" else 2_000
    result = board.playouts(count, seed=0)
    outcomes = sorted(zip(result.scores.tolist(), result.moves.tolist(), strict=True))
    found = {outcome: len(list(group)) for outcome, group in itertools.groupby(outcomes)}
    assert found.keys() <= expected.keys()
    for outcome, chance in expected.items():
        error = math.sqrt(count * chance * abs(1 - chance))
        assert abs(found.get(outcome, 0) - count * chance) <= 4.5 * error + 1


@pytest.mark.parametrize(
    ("size", "moves", "wins", "table_error"), [(9, 111.0, 0.421, 0.0007), (19, 455.2, 0.466, 0.002)]
)
def test_playouts_match_libego(go, size, moves, wins, table_error):
    count = (10_000_000 if go.BACKEND == "cython" else 20_000) // size**2
    result = go.Board(size).playouts(count, seed=0)
    assert abs((result.scores > 0).mean() - wins) < 3.5 * math.hypot(table_error, 0.5 / count**0.5)
    assert (
        abs(result.moves.mean() - moves) < 3.5 * result.moves.std() * (count**-0.5 + 2 * table_error) + 0.05
    )


def test_playouts_ignore_the_rules_and_the_end_of_the_game(go):
    boards = [go.Board(5, rules, komi=2) for rules in ("japanese", "tromp-taylor")]
    boards[1].play("pass"), boards[1].play("pass")
    assert (boards[0].playouts(20, 0).scores == boards[1].playouts(20, 0).scores).all()


def test_a_playout_on_the_largest_board(go):
    stones = full_but_one(250)
    stones[-1, -1] = 0
    result = go.Board.from_array(stones, komi=0).playouts(1)
    assert (result.scores.tolist(), result.moves.tolist()) == ([-62_500], [2])


def test_playouts_answer_ctrl_c(go, ctrl_c):
    board = go.Board(19)
    assert ctrl_c(lambda: board.playouts(5_000_000), 0.1)
    assert board.playouts(1).moves[0] > 300


def test_playouts_let_other_threads_run(compiled):
    ticks, thread = 0, threading.Thread(target=compiled.Board(19).playouts, args=(10_000,))
    thread.start()
    while thread.is_alive():
        ticks += 1
        time.sleep(0.001)
    assert ticks > 5
