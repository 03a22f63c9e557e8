import numpy as np
import pytest

SETTLED = """
    . X O . O .
    X X O O O O
    . X O . O .
    X X O O O O
"""


@pytest.fixture
def search(go):
    from ponnuki.search import TreeSearch

    return TreeSearch(40 if go.BACKEND == "python" else 400, seed=0)


@pytest.mark.parametrize("player", [1, -1])
def test_it_passes_when_the_game_is_decided(go, search, player):
    board = go.Board.from_text(SETTLED, player)
    assert search.choose(board) == board.pass_action


@pytest.mark.parametrize("rules", ["japanese", "chinese"])
def test_it_passes_when_that_wins_once_the_dead_stones_are_off(go, search, rules):
    def choice(komi):
        board = go.Board.from_string(f"5x7 3XO2/3XO2/1O1XO2/3XO2/3XO2 b - 1 0/0 {komi} {rules}")
        return board.vertex(search.genmove(board, allowed=np.arange(36) % 35 == 0))

    assert choice(4.5) == "pass"
    assert choice(6.5) == "A5" or rules == "japanese"  # it plays on in a lost game


def test_under_territory_scoring_it_keeps_out_of_its_own_territory(compiled):
    board = compiled.Board.from_string("5x7 1X1XO1O/3XO2/1X1XOOO/3XO2/1X1XO1O b - 0 0/0 5.5 japanese")
    assert board.result() == "B+0.5"
    assert {compiled.search.TreeSearch(300, seed).choose(board) for seed in range(5)} == {35}


def test_it_finds_the_point_that_makes_two_eyes(go, search):
    board = go.Board.from_text(
        """
        . . . X O .
        X X X X O O
        X X X X O .
        """,
        komi=0.5,
    )
    assert go.to_vertex(search.choose(board), board.shape) == "B3"
    assert board.move_count == 0


def test_it_takes_dead_stones_before_it_passes(go, search):
    board = go.Board.from_text(
        """
        . X . X O . O
        X X X X O O O
        . O . X O . O
        X X X X O O O
        """,
        komi=2.5,
    )
    assert search.dead_stones(board) == [go.from_vertex("B2", board.shape)]
    assert go.to_vertex(search.choose(board), board.shape) in ("A2", "C2")


def test_its_priors_favour_a_capture_over_the_edge(go):
    from ponnuki.search import TreeSearch

    board = go.Board.from_text(". . . . .\n. . X . .\n. X O X .\n. . . . .\n. . . . .")
    for analysis in TreeSearch(seed=0).analyze(board):
        if analysis:
            break
    favourite = max(analysis, key=lambda move: move.prior)
    assert (board.vertex(favourite.action), favourite.prior > 0.2) == ("C2", True)


def test_with_no_time_it_still_moves_at_once(go):
    from ponnuki.search import TreeSearch

    board = go.Board(9)
    assert board.is_legal(TreeSearch(simulations=10**12).choose(board, seconds=0))


def test_it_does_not_pass_in_mid_game_for_being_ahead(compiled):
    board = compiled.Board.from_text(
        """
        . X . . X . .
        . . . O X X .
        O . O . O O .
        X O . O X . .
        X O . . O . .
        . . X . . . O
        . X . . . . X
        """,
        compiled.WHITE,
    )
    assert 49 not in {compiled.search.TreeSearch(200, seed).choose(board) for seed in range(20)}
