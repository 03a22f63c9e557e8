"""One ladder, move by move."""

import numpy as np
import pytest
from helpers import play, random_board

START = "bD5 bE6 bF4 wE5"


def test_a_ladder_runs_to_the_edge_unless_it_is_broken(go):
    board = play(go.Board(9), START)
    line = board.ladder("E5")
    assert len(line) > 10
    broken = board.copy()
    broken.set_up(white=["C3", "G7"])
    assert broken.ladder("E5") is None
    for action in line:
        board.play(action)
    assert board["E5"] == go.EMPTY


def test_the_owner_may_start(go):
    board = play(go.Board(9), START)
    line = board.ladder("E5")
    board.play(line[0])
    assert board.ladder("E5") == line[1:]
    board.undo()
    board.player = go.WHITE
    assert board.ladder("E5") is None
    with pytest.raises(ValueError, match="no stone at A1"):
        board.ladder("A1")


def test_a_ladder_across_the_largest_board(compiled):
    board = compiled.Board(250)
    board.set_up(black=[(1, 2), (2, 1), (3, 3)], white=[(2, 2), (0, 4), (4, 0)])
    board.set_up(black=[(1, 3), (3, 2)], empty=[(3, 3), (0, 4), (4, 0)])
    board.player = compiled.WHITE
    assert len(board.ladder((2, 2))) > 900


def test_lines_capture_and_agree_with_ladders(go):
    rng, caught, differing = np.random.default_rng(0), 0, 0
    for _ in range(12):
        board = random_board(go, rng, 7, 24, "japanese")
        laddered, liberties = board.ladders().ravel(), board.liberty_counts().ravel()
        for stone in np.flatnonzero((liberties == 1) | (liberties == 2)).tolist():
            trial = board.copy()
            trial.player = board[stone] if liberties[stone] == 1 else -board[stone]
            line = trial.ladder(stone)
            differing += (line is not None) != laddered[stone]
            for action in line or ():
                trial.play(action)
            assert (trial[stone] == go.EMPTY) == (line is not None)
            caught += line is not None
    assert caught > 30
    assert differing <= caught // 20  # they treat some kos differently


def test_the_end_of_the_game_does_not_stop_reading(go):
    boards = [go.Board(9, max_moves=cap) for cap in (None, 0, 3)]
    for board in boards:
        board.set_up(black=["D5", "E6", "F6", "D4"], white=["E5"])
    assert boards[0].ladder("E5") == boards[1].ladder("E5") == boards[2].ladder("E5") is not None
    after_a_pass = go.Board.from_string("5x5 5/5/XX3/1X3/OX3 w - 1 0/0 6.5 japanese")
    for action in after_a_pass.ladder("A1"):  # White cannot resist, and a pass would end the game
        after_a_pass.play(action)
    assert (after_a_pass.move_count, after_a_pass["A1"]) == (3, 0)
    assert go.Board.from_string("5x5 5/5/XX3/1X3/OX3 w - 0 0/0 6.5 japanese").ladder("A1") == [25, 15]
