"""Planes and symmetries."""

import numpy as np
import pytest
from helpers import naive_planes, random_board

ENCODINGS = ["alphazero", "pgx", "leela", "openspiel"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("history", [1, 3, 8, 9, 16, 21])
def test_planes_against_past_positions(go_with_kernels, encoding, history):
    go, rng = go_with_kernels, np.random.default_rng(history)
    for size in (1, (2, 3), (4, 8), (5, 7)):
        board = go.Board(size, "tromp-taylor", handicap=[] if size == 1 else [1])
        past = [board.stones]
        for move in range(45):
            expected = naive_planes(past, board.player, encoding, history)
            dtype, last = [bool, np.uint8, np.float32][move % 3], move % 2 == 1
            planes = board.observe(encoding, history=history, dtype=dtype, channels_last=last)
            assert planes.dtype == dtype
            assert np.array_equal(np.moveaxis(planes, -1, 0) if last else planes, expected)
            board.resume()
            board.play(rng.choice(board.legal_actions()))
            past.append(board.stones)


@pytest.mark.parametrize("size", [9, 19])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_the_usual_sizes_at_every_alignment(go_with_kernels, encoding, size):
    board = random_board(go_with_kernels, np.random.default_rng(0), size, size * size)
    rewound = board.copy()
    past = [board.stones, *(rewound.stones for _ in range(7) if rewound.undo() >= 0)][::-1]
    planes = naive_planes(past, board.player, encoding)
    for start in range(32, 64):
        for last, expected in [(False, planes), (True, np.moveaxis(planes, 0, -1))]:
            memory = np.full(planes.size + 128, 7, np.uint8)
            out = memory[start : start + planes.size].reshape(expected.shape)
            board.observe(encoding, dtype=np.uint8, channels_last=last, out=out)
            assert np.array_equal(out, expected)
            assert (memory == 7).sum() == 128


def test_pgx_planes_match_pgx(go):
    jax, pgx = pytest.importorskip("jax"), pytest.importorskip("pgx")
    env = pgx.make("go_9x9")
    step, state = jax.jit(env.step), env.init(jax.random.PRNGKey(0))
    game, board = random_board(go, np.random.default_rng(0), 9, 100), go.Board(9, "chinese")
    assert game.captures(1) + game.captures(-1) > 5
    for _, action in [*game.moves, (0, 81)]:
        board.play(action)
        state = step(state, action)
        assert np.array_equal(board.observe("pgx", channels_last=True), state.observation)


def test_openspiel_planes_match_openspiel(go):
    pyspiel = pytest.importorskip("pyspiel")
    state, board = pyspiel.load_game("go", {"board_size": 9}).new_initial_state(), go.Board(9)
    for _, action in random_board(go, np.random.default_rng(0), 9, 100).moves:
        board.play(action)
        state.apply_action(action)
        assert board.observe("openspiel").ravel().tolist() == state.observation_tensor(0)


@pytest.mark.parametrize(("size", "k"), [(6, k) for k in range(8)] + [((3, 5), k) for k in range(4)])
def test_transforming_moves_and_planes_commute(go, size, k):
    symmetry = go.symmetry
    board, mirror = random_board(go, np.random.default_rng(k), size, 30), go.Board(size, "chinese-ogs")
    board.play("pass")
    for player, action in board.moves:
        mirror.play(symmetry.actions(action, k, size), player)
    assert np.array_equal(symmetry.planes(board.stones, k), mirror.stones)
    assert np.array_equal(symmetry.policy(board.legal_mask(), k, size), mirror.legal_mask())
    for last in (False, True):
        planes, expected = (b.observe(history=10, channels_last=last) for b in (board, mirror))
        assert np.array_equal(symmetry.planes(planes, k, last), expected)
        assert np.array_equal(board.observe(history=10, channels_last=last, symmetry=k), expected)
        assert np.array_equal(symmetry.planes(expected, symmetry.inverse(k), last), planes)
        assert not np.shares_memory(symmetry.planes(planes, k, last), planes)


def test_the_numbering_of_symmetries(go):
    images = [go.symmetry.planes([[1, 2], [3, 4]], k).ravel().tolist() for k in range(8)]
    assert ["".join(map(str, image)) for image in images] == [
        "1234",
        "3412",
        "2143",
        "4321",
        "1324",
        "3142",
        "2413",
        "4231",
    ]


def test_observe_with_a_symmetry_for_each_row(go):
    rng, symmetry = np.random.default_rng(0), go.symmetry
    boards, ks = [random_board(go, rng, 5, moves) for moves in range(16)], rng.permutation(16) % 8
    planes, masks = go.observe(boards, "leela", dtype=np.float32)
    assert np.array_equal(planes, [board.observe("leela") for board in boards])
    assert np.array_equal(masks, [board.legal_mask() for board in boards])
    out = np.empty_like(planes), np.empty_like(masks)
    turned = go.observe(iter(boards), "leela", dtype=np.float32, symmetry=ks, out=out)
    assert turned[0] is out[0]
    assert np.array_equal(out[0], symmetry.planes(planes, ks))
    assert np.array_equal(out[1], symmetry.policy(masks, ks, 5))
    assert np.array_equal(symmetry.policy(out[1], symmetry.inverse(ks), 5), masks)
    actions = rng.integers(26, size=(16, 3))
    moved = symmetry.actions(actions, ks, 5)
    assert np.array_equal(np.take_along_axis(out[1], moved, 1), np.take_along_axis(masks, actions, 1))


def test_bad_input(go):
    board, wide, symmetry = go.Board(3), go.Board((2, 3)), go.symmetry
    for error, message, call in [
        (ValueError, "encoding must be one of", lambda: board.observe("minigo")),
        (ValueError, "history must be", lambda: board.observe(history=0)),
        (ValueError, "history must be", lambda: board.observe(history=10**9)),
        (ValueError, "dtype must be", lambda: board.observe(dtype=float)),
        (TypeError, "dtype must be", lambda: board.observe(dtype="planes")),
        (ValueError, "symmetry must be from 0 to 7", lambda: board.observe(symmetry=8)),
        (TypeError, "symmetry must be", lambda: board.observe(symmetry=1.0)),
        (ValueError, "0 to 3 on a 2x3 board", lambda: wide.observe(symmetry=4)),
        (ValueError, "out must have dtype", lambda: board.observe(out=np.zeros((17, 3, 3)))),
        (ValueError, r"boards\[1\] must have", lambda: go.observe([board, wide])),
        (TypeError, r"boards\[0\] must be a Board", lambda: go.observe([board.stones])),
        (TypeError, "boards must be a list", lambda: go.observe(board)),
        (ValueError, "at least one", lambda: go.observe([])),
        (ValueError, "each of 1 rows", lambda: go.observe([board], symmetry=[0, 1])),
        (TypeError, "pair of arrays", lambda: go.observe([board], out=np.zeros((1, 17, 3, 3), bool))),
        (ValueError, "k must be from 0 to 7", lambda: symmetry.inverse(-1)),
        (ValueError, "0 to 3", lambda: symmetry.actions(0, 5, (2, 3))),
        (ValueError, r"a\[1\] must be from 0 to 9", lambda: symmetry.actions([0, 10], 1, 3)),
        (ValueError, "last axis", lambda: symmetry.policy(np.zeros(8), 1, 3)),
        (ValueError, "axes", lambda: symmetry.planes(np.zeros(9), 1)),
        (ValueError, "one number", lambda: symmetry.planes(np.zeros((3, 3)), [0, 1, 2])),
    ]:
        with pytest.raises(error, match=message):
            call()
