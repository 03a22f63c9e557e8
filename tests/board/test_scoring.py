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
    assert (board.score(), board.is_over, board.winner) == (8 + 1 - 5 - 6.5, True, go.WHITE)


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
    "a double ko, with no neutral point": (
        """
        X X X . X O O O
        . X X X O O O .
        . X X X X O O O
        X X X X O . O O
        """,
        0,
    ),
    "an open ko beside two eyes": (
        """
        . X . X O . O .
        X X X . X O O O
        X . X X O O . O
        """,
        4 - 3,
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


def test_a_named_seki_has_no_territory(go):
    board = go.Board.from_text(". . X . O .\n" * 4, rules="japanese", komi=0)
    assert (board.score(seki=["C1"]), board.score(seki=["C1", "E4"])) == (-4, 0)
    assert letters(board.ownership(seki=["E1"])) == "BBB.W." * 4
    assert go.Board.from_array(board.stones, komi=0).score(seki=["C1"]) == 4
    for options, message in [
        ({"seki": ["A1"]}, "seki must name stones"),
        ({"dead": ["C4"], "seki": ["C1"]}, "C4 cannot be both"),
    ]:
        with pytest.raises(ValueError, match=message):
            board.score(**options)


@pytest.mark.parametrize(("komi", "result"), [(0.5, "B+4.5"), (5, "0"), (6, "W+1")])
def test_the_result_is_spelled_as_in_sgf(go, komi, result):
    assert go.Board.from_text(WALLS.format("O"), komi=komi).result(["A1"]) == result


def test_the_backends_count_alike(use_backend):
    def counts(go):
        rng = np.random.default_rng(0)
        for number in range(400):
            board = random_board(go, rng, (3 + number % 5, 7), rng.integers(15, 70), "japanese")
            stones = np.flatnonzero(board.stones)
            dead = rng.choice(stones, number % 3)
            seki = stones[:1] if number % 3 == 0 else []
            yield board.score(dead, seki), board.ownership(dead, seki).tolist()

    with use_backend("cython") as go:
        expected = list(counts(go))
    with use_backend("python") as go:
        assert list(counts(go)) == expected


@pytest.mark.parametrize("tax", ["none", "seki", "all"])
@pytest.mark.parametrize("scoring", ["area", "territory"])
@pytest.mark.parametrize("friendly_pass", [False, True])
def test_a_plain_score_is_the_sum_of_each_side_s_points(compiled, scoring, tax, friendly_pass):
    rng, button = np.random.default_rng(0), scoring == "area" and friendly_pass
    rules = compiled.Rules(scoring=scoring, tax=tax, friendly_pass=friendly_pass, button=button, komi=2.1)
    for handicap in [0, ["A1", "C3"]] * 10:
        board = compiled.Board((4, 6), rules, handicap=handicap)
        while not board.is_over and board.move_count < 60:
            board.play(rng.choice(board.legal_actions(eyes=False)))
            assert board.score() == board.outcome(dead=[]).score
