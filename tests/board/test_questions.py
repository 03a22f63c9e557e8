"""What an engine asks about a position without playing, on plain arrays and on a Board."""

import numpy as np
import pytest
import reference
from helpers import diagram, snapshot

SHAPES = [(1, 1), (1, 7), (6, 1), (3, 4), (5, 5), (4, 9)]
KO = ".XO.\nXO.O\n.XO."  # Black takes at action 6, and White may not retake at 5


def random_games(go, shape, **rules):
    """Yield a Board and the reference's game, before each move of some random games."""
    rng = np.random.default_rng(sum(shape))
    for _ in range(2):
        board, game = go.Board(shape, go.Rules(**rules)), reference.Game(shape, **rules)
        for _ in range(3 * game.pass_action):
            yield board, game
            if board.is_over:
                break
            action = game.random_action(rng)
            board.play(action), game.play(action)


def liberties_at(position, point):
    return len(reference.liberties(position, reference.connected(position, point))) if position[point] else 0


def owner_of(position, point):
    if position[point]:
        return position[point]
    return sum(
        {position[other] for other in reference.around(position, reference.connected(position, point))}
    )


@pytest.mark.parametrize("shape", [*SHAPES, (19, 19), (2, 70)])
def test_liberty_counts_and_ownership_of_arrays(go_with_kernels, shape):
    go, rng = go_with_kernels, np.random.default_rng(1)
    shares = [(0.1, 0.8, 0.1), (0.4, 0.2, 0.4), (0, 0.4, 0.6), (0.3, 0.4, 0.3)]
    boards = np.array([rng.choice([-1, 0, 1], shape, p=share) for share in shares], np.int8)
    if boards[0].size > 200:  # the reference floods again from every point
        boards = boards[[1, 3]]
    positions = [reference.from_array(board) for board in boards]
    for function, naive in [(go.liberty_counts, liberties_at), (go.ownership, owner_of)]:
        expected = np.reshape([[naive(each, point) for point in each] for each in positions], boards.shape)
        assert function(boards).tolist() == function(boards.astype(float)).tolist() == expected.tolist()
        assert function(boards[1].tolist()).tolist() == expected[1].tolist()
        assert function(boards[1].T).tolist() == expected[1].T.tolist()
        assert function(boards[:0]).shape == (0, *shape)
    assert go.ownership(boards).sum((1, 2)).tolist() == go.area_score(boards).tolist()


@pytest.mark.parametrize("name", ["liberty_counts", "ownership"])
@pytest.mark.parametrize("board", [[[0, 2]], [[[0, 1]], [[0, 2]]], np.array([[0, 2]], np.int8)])
def test_a_cell_that_is_no_stone_is_refused(go, name, board):
    with pytest.raises(ValueError, match="2"):
        getattr(go, name)(board)


@pytest.mark.parametrize("suicide", [False, True])
@pytest.mark.parametrize("shape", SHAPES[:5])
def test_is_legal_on_arrays(go, shape, suicide):
    for board, game in random_games(go, shape, ko="simple", suicide=suicide):
        if board.is_over:
            continue
        stones, actions = board.stones, range(board.pass_action + 1)
        options = {"ko_point": board.ko_point, "suicide": suicide}
        assert [go.is_legal(stones, board.player, action, **options) for action in actions] == game.mask()
        assert go.is_legal([stones] * len(actions), board.player, actions, **options).tolist() == game.mask()


def test_step_refuses_the_retake_of_a_ko_only_if_it_is_given(go):
    taken = go.step(diagram(KO), go.BLACK, 6)[0]
    with pytest.raises(go.IllegalMoveError) as caught:
        go.step(taken, go.WHITE, 5, ko_point=5)
    assert (caught.value.reason, caught.value.action) == ("ko", 5)
    for ko in (None, -1, 0):
        assert go.step(taken, go.WHITE, 5, ko_point=ko)[2] == 1
    with pytest.raises(go.IllegalMoveError, match="row 1: "):
        go.step([taken, taken], go.WHITE, 5, ko_point=[-1, 5])
    assert go.is_legal([taken, taken], go.WHITE, 5, ko_point=[-1, 5]).tolist() == [True, False]
    assert go.Board.from_array(taken, go.WHITE, ko_point=-1).is_legal(5)
    with pytest.raises(TypeError, match="ko is not forgotten"):
        go.is_legal(taken, go.WHITE, 5)
    for call in (go.step, go.is_legal):
        with pytest.raises(ValueError, match="ko_point"):
            call(taken, go.WHITE, 5, ko_point=-2)
        with pytest.raises(ValueError, match="action"):
            call(taken, go.WHITE, 13, ko_point=None)


@pytest.mark.parametrize("rules", [{"ko": "simple", "suicide": False}, {"ko": "positional", "suicide": True}])
@pytest.mark.parametrize("shape", SHAPES[:5])
def test_a_board_answers_as_the_reference_does(go, shape, rules):
    for board, game in random_games(go, shape, **rules):
        position, before = game.now["position"], snapshot(board)
        for action, point in enumerate(position):
            assert board[action] == board[point] == board[board.vertex(action)] == position[point]
            assert board.why_illegal(action) == game.objection(action)
            for player in [None, -board.player] if position[point] == 0 else []:
                after = reference.put(position, point, player or board.player)[0]
                assert board.liberties_after(action, player) == liberties_at(after, point)
        stones = [point for point in position if position[point]]
        firsts = sorted({min(reference.connected(position, point)) for point in stones})
        assert board.chains() == [board.group(point) for point in firsts]
        assert snapshot(board) == before


def test_questions_about_a_point_that_has_no_answer(go):
    board = go.Board.from_text(KO)
    assert board.why_illegal("D1") == "suicide"
    assert board.why_illegal("D1", go.WHITE) is board.why_illegal("pass") is None
    for move in (1, "pass"):
        with pytest.raises(ValueError, match="empty point"):
            board.liberties_after(move)
    for point in ("pass", 12, 13, -1, (3, 0), (0, 4), (-1, 0), "E1", "A4", "A0"):
        with pytest.raises(ValueError, match=r"point|vertex|row|col"):
            board[point]


def test_the_passed_plane_shows_whether_the_last_move_was_a_pass(go):
    board, seen = go.Board(3), []
    for move in ("B2", "pass", "A1", "pass", "pass", None):
        seen.append(int(board.observe(["passed"]).sum()))
        if move:
            board.play(move)
    assert seen == [0, 0, 9, 0, 9, 9]


@pytest.mark.parametrize("channels_last", [False, True])
@pytest.mark.parametrize("dtype", [np.int8, np.float16])
def test_small_dtypes_hold_the_same_planes(go_with_kernels, dtype, channels_last):
    go = go_with_kernels
    for size in (2, 9):
        board = go.Board(size)
        board.play(0), board.play(3)
        for encoding in ("alphazero", "katago", ["ones"]):
            planes = board.observe(encoding, dtype=dtype, channels_last=channels_last)
            assert planes.dtype == dtype
            assert planes.tolist() == board.observe(encoding, channels_last=channels_last).tolist()
    batch, plain = (
        go.Batch(3, 5, dtype=dtype, channels_last=channels_last),
        go.Batch(3, 5, channels_last=channels_last),
    )
    assert batch.step([0, 1, 25]).observation.tolist() == plain.step([0, 1, 25]).observation.tolist()


@pytest.mark.parametrize("replacement", ["empty", "white"])
def test_superko_sees_a_stone_that_a_set_up_took_away(go, replacement):
    board = go.Board(5)
    board.play("C3")
    board.play("pass")
    board.set_up(**{replacement: ["C3"]})
    board.set_up(empty=["C3"])
    assert (board.why_illegal("C3"), np.flatnonzero(~board.legal_mask()).tolist()) == ("superko", [12])
