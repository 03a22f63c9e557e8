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
