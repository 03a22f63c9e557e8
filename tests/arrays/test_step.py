import itertools
import pickle

import numpy as np
import pytest
import reference
from helpers import comb, diagram, full_but_one, json_lines, letters, set_up, spiral

CAPTURE = [[1, -1, 0], [0, 1, 0], [0, 0, 0]]
CAPTURED = [[1, 0, 1], [0, 1, 0], [0, 0, 0]]
DTYPES = ["i1", "i2", "i4", "i8", "q", "f2", "f4", "f8", "g", ">i2", ">i8", ">f4"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (([[0, 0], [0, 0]], 1, 4, 0, 0), ([[0, 0], [0, 0]], -1, 0, 1, 1, False)),
        ((CAPTURE, 1, 2, 0, 4), (CAPTURED, -1, 1, 0, 5, False)),
        (([[1, 0], [0, -1]], -1, 4, 1, 3), ([[1, 0], [0, -1]], 1, 0, 2, 4, True)),
        (([[0, 0], [0, 0]], -1, 0, 1, 7), ([[-1, 0], [0, 0]], 1, 0, 0, 8, True)),
        (([[0, 0]], 1, 0, 5, 0), ([[1, 0]], -1, 0, 0, 1, False)),
        (([[0]], 1, 1), ([[0]], -1, 0, 1, 1, False)),
    ],
)
def test_examples(go, arguments, expected):
    result = go.step(*arguments)
    assert [type(part) for part in (result, *result)] == [tuple, np.ndarray, int, int, int, int, bool]
    assert (result[0].tolist(), *result[1:]) == expected


def test_a_group_touching_the_move_twice_is_counted_once(go):
    board = diagram("""
        O O X
        O . X
        X X .
    """)
    assert go.step(board, go.BLACK, 4)[2] == 3


def test_a_stone_with_no_liberty_lives_by_capturing(go):
    board = diagram("""
        . X O X .
        X O . O X
        . X O X .
    """)
    after, _, captured, *_ = go.step(board, go.BLACK, 7)
    assert (letters(after), captured) == (".B.B.B.B.B.B.B.", 4)


def test_suicide_of_a_group_is_a_switch(go):
    board = diagram("""
        X . O
        O O .
    """)
    with pytest.raises(go.IllegalMoveError, match="Black cannot play B2: suicide"):
        go.step(board, go.BLACK, 1)
    after, _, captured, *_ = go.step(board, go.BLACK, 1, suicide=True)
    assert (letters(after), captured) == ("..WWW.", 0)
    with pytest.raises(go.IllegalMoveError, match="suicide"):
        go.step([[0, -1, 0]], go.BLACK, 0, suicide=True)


def test_the_error_names_the_move_and_pickles(go):
    with pytest.raises(ValueError, match="White cannot play A3: occupied") as caught:
        go.step(CAPTURE, go.WHITE, 0)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (type(error), error.action, error.reason) == (go.IllegalMoveError, 0, "occupied")
    assert str(error) == str(caught.value)


@pytest.mark.parametrize(
    ("max_moves", "count", "terminal"),
    [("auto", 16, False), ("auto", 17, True), (None, 2**62, False), (np.int8(5), 4, True), (5, 3, False)],
)
def test_the_move_cap(go, max_moves, count, terminal):
    assert go.step(CAPTURE, 1, 2, 0, count, max_moves=max_moves)[4:] == (count + 1, terminal)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_and_layout(go_with_kernels, dtype):
    go, board = go_with_kernels, np.array(CAPTURE, dtype)
    unaligned = np.zeros(board.nbytes + 1, np.uint8)[1:].view(dtype).reshape(3, 3)
    unaligned[:] = board
    read_only = np.frombuffer(board.tobytes(), dtype).reshape(3, 3)
    reversed_strides = board[::-1, ::-1].copy()[::-1, ::-1]
    subclass = np.ma.array(board)
    for layout in (board, np.asfortranarray(board), unaligned, read_only, reversed_strides, subclass):
        after = go.step(layout, np.int8(1), np.uint64(2))[0]
        assert (after.tolist(), after.dtype, type(after)) == (CAPTURED, board.dtype, np.ndarray)
        assert after.flags.writeable
        assert layout.tolist() == CAPTURE
        assert not np.shares_memory(go.step(layout, 1, 9)[0], layout)
    assert letters(go.step(np.broadcast_to(board[2, 2], (2, 2)), 1, 1)[0].astype(int)) == ".B.."
    assert go.step(board, 1, 2, out=board)[0] is board
    assert board.tolist() == CAPTURED


def test_negative_zero_is_empty(go):
    assert go.step(-np.zeros((6, 6)), 1, 0)[0].sum() == 1


def test_out_may_overlap_the_board(go):
    memory = np.array([*CAPTURE, [0, 0, 0]], np.int8)
    assert go.step(memory[:3], 1, 2, out=memory[1:])[0].tolist() == CAPTURED


def test_an_illegal_move_in_place_changes_nothing(go):
    board = diagram("X . O\nO O .")
    with pytest.raises(go.IllegalMoveError):
        go.step(board, 1, 1, out=board)
    assert letters(board) == "B.WWW."


@pytest.mark.parametrize("seed", range(12))
def test_any_position_against_the_reference(go, seed):
    rng = np.random.default_rng(seed)
    shape = tuple(rng.integers(1, 8, 2))
    for _ in range(8):
        board = rng.choice([1, -1, 0], shape, p=[0.4, 0.4, 0.2]).astype(rng.choice(DTYPES))
        position = reference.from_array(board)
        assert go.area_score(board, 0.5) == reference.area(position) - 0.5
        for player, suicide in itertools.product((1, -1), (False, True)):
            mask = go.legal_mask(board, player, history=None, suicide=suicide)
            assert not mask[:-1][board.ravel() != 0].any()
            for action in np.flatnonzero(board == 0):
                point = divmod(int(action), int(shape[1]))
                after, captured, lost = reference.put(position, point, player)
                assert go.captured_stones(board, *point, player) == sorted(captured)
                assert mask[action] == (not lost or (suicide and len(lost) > 1))
                if mask[action]:
                    result = go.step(board, player, action, suicide=suicide)
                    assert (reference.from_array(result[0]), result[2]) == (after, len(captured))
                else:
                    with pytest.raises(go.IllegalMoveError):
                        go.step(board, player, action, suicide=suicide)


@pytest.mark.parametrize(
    ("shape", "count"),
    [
        *[((1, 2), 5), ((1, 3), 15), ((1, 4), 41), ((2, 2), 57), ((2, 3), 489), ((2, 4), 4125)],
        *[((3, 3), 12675), ((3, 4), 321689)],
    ],
)
def test_published_counts_of_legal_positions(go, effort, shape, count):
    """Tromp and Farnebäck's counts. Every legal position can be reached without a capture."""
    if count > 20_000 and effort(True, go.BACKEND == "python"):
        pytest.skip("needs the compiled core, and --thorough")
    layer, total = [np.zeros(shape, np.int8)], 0
    while layer:
        total += len(layer)
        found = {}
        for board, player in itertools.product(layer, (1, -1)):
            for action in go.legal_mask(board, player, history=None)[:-1].nonzero()[0].tolist():
                after, _, captured, *_ = go.step(board, player, action)
                if not captured:
                    found[after.tobytes()] = after
        layer = list(found.values())
    assert total == count


@pytest.mark.parametrize("build", [spiral, full_but_one])
def test_the_largest_captures(go, build):
    board = build(250)
    white = np.argwhere(board == -1)
    after, _, captured, *_ = go.step(board, go.BLACK, 0)
    assert captured == len(white) > 31_000
    assert go.area_score(after) == 62_500
    assert go.captured_stones(board, 0, 0, "B") == list(map(tuple, white.tolist()))
    assert np.flatnonzero(go.legal_mask(board, go.BLACK, history=[board])).tolist() == [0, 62_500]


def test_the_largest_comb(go):
    board = comb(250)
    assert go.legal_mask(board, go.WHITE, history=None).sum() == (board == 0).sum() + 1
    assert go.step(board, go.WHITE, 62_498)[2] == 0
    assert go.area_score(board) == 62_500


def test_real_games(go, data):
    records = json_lines(data / "records" / "moves.jsonl")
    assert records
    for record in records:
        board, player, captures = set_up(record), record["first"], {1: 0, -1: 0}
        for action in record["actions"]:
            before = np.count_nonzero(board) + (action < board.size)
            board, player, captured, *_ = go.step(board, player, action, suicide=True)
            captures[-player] += captured
            captures[player] += before - captured - np.count_nonzero(board)
        found = (letters(board), [captures[1], captures[-1]], go.area_score(board))
        assert found == (record["final"], record["captures"], record["area"]), record["path"]
