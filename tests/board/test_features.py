"""Encodings that are lists of features."""

import numpy as np
import pytest
from helpers import play, random_board

FEATURES = (
    "own opponent empty ones black_to_move liberties last_moves ko legal would_capture ladders pass_alive"
)


def expected_planes(go, board, history):
    player, stones, liberties, legal = board.player, board.stones, board.liberty_counts(), board.legal_mask()
    earlier, past = board.copy(), [stones]
    while earlier.move_count and len(past) < history:
        earlier.undo()
        past.append(earlier.stones)
    past += [0 * stones] * history
    recent = [action for _, action in reversed(board.moves)] + [-1] * history
    points = np.arange(board.pass_action).reshape(board.shape)
    captures = [legal[point] and board.copy().play(point) > 0 for point in range(board.pass_action)]
    is_ko = points == (-1 if board.ko_point is None else board.ko_point)
    return {
        "own": [position == player for position in past[:history]],
        "opponent": [position == -player for position in past[:history]],
        "empty": [stones == 0],
        "ones": [points >= 0],
        "black_to_move": [np.full(board.shape, player == go.BLACK)],
        "liberties": [liberties == 1, liberties == 2, liberties == 3, liberties >= 4],
        "last_moves": [points == action for action in recent[:history]],
        "ko": [is_ko],
        "legal": [legal[:-1].reshape(board.shape)],
        "would_capture": [np.reshape(captures, board.shape)],
        "ladders": [board.ladders()],
        "pass_alive": [board.pass_alive() == player, board.pass_alive() == -player],
    }


@pytest.mark.parametrize("channels_last", [False, True])
def test_each_feature_shows_what_the_board_says(go_with_kernels, channels_last):
    go, rng = go_with_kernels, np.random.default_rng(0)
    boards = [random_board(go, rng, (5, 7), moves, "chinese") for moves in (0, 1, 20, 33, 45, 60)]
    boards.append(play(go.Board((5, 7), "chinese"), "bB3 bC4 bC2 wD4 wD2 wE3 wC3 bD3"))
    for board in boards:
        names, k = rng.permutation(FEATURES.split()).tolist(), int(rng.integers(4))
        by_name = expected_planes(go, board, 3)
        planes = go.symmetry.planes([plane for name in names for plane in by_name[name]], k)
        found = board.observe(names, history=3, symmetry=k, channels_last=channels_last, dtype=np.uint8)
        assert np.array_equal(np.moveaxis(found, -1, 0) if channels_last else found, planes)


def test_every_producer_takes_a_list(go, tmp_path):
    options = {"encoding": FEATURES.split(), "history": 2}
    batch = go.Batch(2, 5, seed=0, **options)
    for _ in range(12):
        timestep = batch.step(batch.sample(passes=False))
    board = batch.board(1)
    planes = board.observe(**options)
    assert np.array_equal(timestep.observation[1], planes)
    assert np.array_equal(go.search.Search(board, **options).select().planes[0], planes)
    board.play("pass")
    with go.dataset.Writer(tmp_path) as writer:
        writer.append(board, winner=0)
    assert np.array_equal(go.dataset.open(tmp_path, **options)[-1]["planes"], planes)


@pytest.mark.parametrize("encoding", [[], ["own", "own"], ["eyes"], ["_katago_moves"]])
def test_bad_lists(go, encoding):
    with pytest.raises(ValueError, match="feature"):
        go.Board(3).observe(encoding)


@pytest.mark.parametrize("shape", [(5, 13), (8, 11), (1, 89), 9, 19])
def test_channels_last_holds_the_same_planes_at_any_alignment(compiled, shape):
    boards = [random_board(compiled, np.random.default_rng(moves), shape, moves) for moves in range(30, 38)]
    for encoding in (
        ["own", "opponent", "ones"],
        ["ones", "own", "black_to_move", "opponent"],
        ["own", "empty"],
    ):
        for history in (1, 2, 5, 8):
            first, _ = compiled.observe(boards, encoding=encoding, history=history)
            last, _ = compiled.observe(boards, encoding=encoding, history=history, channels_last=True)
            assert np.array_equal(last, first.transpose(0, 2, 3, 1))
