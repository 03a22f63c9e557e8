import numpy as np
import pytest
from helpers import letters, play, random_board

SEKI = """
    . X . O .
    X X X O O
    X X X O O
    X X X O O
    X X X O O
"""
WALLS = """
    . . X O .
    . . X O .
    . . X O .
    . . X O .
    {} . X O .
"""


def test_area_with_and_without_a_dead_stone(go):
    board = go.Board.from_text(WALLS.format("O"), komi=0)
    assert (board.score(), board.score(dead=["A1"]), board.score([20, "A1"])) == (-6, 5, 5)
    assert letters(board.ownership()) == "..BWW" * 4 + "W.BWW"
    assert letters(board.ownership(["A1"])) == "BBBWW" * 5
    assert board.score(dead=["D3", "A1"]) == 25


def test_territory_counts_prisoners_and_dead_stones(go):
    board = go.Board.from_text(WALLS.format("O"), rules="japanese")
    assert board.score(["A1"]) == 10 + 1 - 5 - 6.5
    play(board, "bA2 wpass bB1 wpass bpass")
    assert (board.score(), board.is_over, board.winner) == (8 + 1 - 5 - 6.5, True, None)


def test_eyes_in_a_seki_are_area_but_not_territory(go):
    assert go.Board.from_text(SEKI, komi=0).score() == 4
    board = go.Board.from_text(SEKI, rules="japanese", komi=0)
    assert (board.score(), letters(board.ownership()[0])) == (0, ".B.W.")


TERRITORY = {
    "a seki beside a living group": (
        """
        . X . O . O X . .
        X X O O O O X . .
        X X O X X X X . .
        O O O X . . . . .
        """,
        11,
    ),
    "open neutral points": (". . X . O .\n" * 4, 8 - 4),
    "two eyes beside neutral points": (
        """
        . X . X . O .
        X X X X . O .
        X X X X . O .
        """,
        2 - 3,
    ),
    "one eye each, joined through a neutral point": (
        """
        . X . O .
        X X . O .
        . . . O .
        X X . O .
        . X . O .
        """,
        2 - 5,
    ),
    "a seki with a larger eye": (
        """
        . . X . O .
        X X X O O O
        """,
        0,
    ),
    "a false eye does not end a seki": (
        """
        . X . X . O .
        X X X O O O O
        """,
        0,
    ),
}


@pytest.mark.parametrize("name", TERRITORY)
def test_territory(go, name):
    text, score = TERRITORY[name]
    assert go.Board.from_text(text, rules="japanese", komi=0).score() == score


@pytest.mark.parametrize(("komi", "winner"), [(4.5, 1), (5, 0), (5.5, -1)])
def test_the_winner(go, komi, winner):
    board = go.Board.from_text(WALLS.format("."))
    board.komi = komi
    assert board.winner is None
    assert play(board, "bpass wpass").winner == winner


@pytest.mark.parametrize(("rules", "bonus"), [("tromp-taylor", 0), ("chinese", 3), ("aga", 2)])
def test_handicap(go, rules, bonus):
    board = go.Board(19, rules, handicap=3)
    assert {go.to_vertex(point, 19) for point in board.stones.ravel().nonzero()[0]} == {"D4", "Q16", "D16"}
    assert (board.player, board.komi, board.handicap, board.moves) == (go.WHITE, 0.5, 3, [])
    assert board.score() == 361 - 0.5 - bonus
    assert go.Board(5, rules, handicap=["A1", (0, 0), 12], komi=2).score() == 25 - 2 - bonus


def test_the_backends_count_alike(use_backend):
    def counts(go):
        rng = np.random.default_rng(0)
        for number in range(400):
            board = random_board(go, rng, (3 + number % 5, 7), rng.integers(15, 70), "japanese")
            stones = np.flatnonzero(board.stones)
            dead = rng.choice(stones, number % 3)
            yield board.score(dead), board.ownership(dead).tolist()

    with use_backend("cython") as go:
        expected = list(counts(go))
    with use_backend("python") as go:
        assert list(counts(go)) == expected
