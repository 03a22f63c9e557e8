"""What a Board offers a search: the turn, canonical keys, masks kept from move to move, and no collector."""

import gc
import pickle

import numpy as np
import pytest
from helpers import check_consistency, play, random_board, snapshot


def test_setting_the_player(go):
    board = play(go.Board(5, "chinese"), "bB3 wD4 bC4 wD2 bC2 wE3 bA5 wC3 bD3")
    before = snapshot(board)
    board.player = np.int8(go.WHITE)
    assert snapshot(board) == before
    board.player = go.BLACK
    assert (board.player, board.ko_point, board.move_count) == (go.BLACK, None, 9)
    assert snapshot(pickle.loads(pickle.dumps(board))) == snapshot(board)
    board.play("C3")
    assert board.moves[-1] == (go.BLACK, go.from_vertex("C3", 5))
    board.undo(), board.undo()
    assert (board.player, board.move_count) == (go.BLACK, 8)


@pytest.mark.parametrize("shape", [(4, 4), (3, 5)])
def test_the_canonical_key_is_the_least_over_the_symmetries(go, shape):
    rng, kos = np.random.default_rng(0), 0
    for moves in range(60):
        board = random_board(go, rng, shape, moves, "chinese", eyes=True)
        twins = [go.Board(shape, "chinese") for _ in range(8 if shape[0] == shape[1] else 4)]
        for k, twin in enumerate(twins):
            for _, action in board.moves:
                twin.play(go.symmetry.actions(action, k, shape))
        key, k = board.canonical_key()
        assert (key, k) == min((twin.key, k) for k, twin in enumerate(twins))
        assert {twin.canonical_key()[0] for twin in twins} == {key}
        kos += board.ko_point is not None
    assert kos > 0


@pytest.mark.parametrize("rules", ["chinese", "aga", "tromp-taylor"])
@pytest.mark.parametrize("shape", [(2, 5), (7, 7), (4, 34)])
def test_a_kept_mask_is_the_one_computed_afresh(go_with_kernels, effort, shape, rules):
    go, rng = go_with_kernels, np.random.default_rng(0)
    board = go.Board(shape, rules)
    for roll in rng.random(effort(1000, 2500) if go.BACKEND == "cython" else 400):
        board.resume()
        if roll < 0.04 and board.move_count:
            board.undo()
        elif roll < 0.08:
            board = board.copy()
        elif roll < 0.1:
            board.player = -board.player
        elif roll < 0.15:  # a move with no mask before it
            if board.is_legal(action := rng.integers(board.pass_action)):
                board.play(action)
        else:
            mask = board.legal_mask()
            assert mask.tolist() == [board.is_legal(action) for action in range(len(mask))]
            assert board.legal_actions().tolist() == np.flatnonzero(mask).tolist()
            board.play(rng.choice(np.flatnonzero(mask)))
        check_consistency(board)


def test_only_a_board_that_could_be_in_a_cycle_is_tracked(compiled):
    class Tagged(compiled.Board):
        pass

    board = compiled.Board(5)
    plain = [
        board,
        board.copy(),
        pickle.loads(pickle.dumps(board)),
        compiled.Board.from_array([[0]]),
        compiled.Batch(1).board(0),
    ]
    assert not any(map(gc.is_tracked, plain))
    assert all(map(gc.is_tracked, [Tagged(5), Tagged(5).copy()]))
