"""Bad input to the functions on plain arrays."""

import numpy as np
import pytest

EMPTY = np.zeros((3, 3), np.int8)


def all_calls(go, board):
    return [
        lambda: go.step(board, 1, 0),
        lambda: go.legal_mask(board, 1, history=None),
        lambda: go.captured_stones(board, 0, 0, 1),
        lambda: go.area_score(board),
    ]


@pytest.mark.parametrize(
    ("dtype", "value"),
    [
        *[("i1", 2), ("i1", -2), ("i1", -128), ("i1", 127), ("i2", 255), ("i2", 257), ("i4", 257)],
        *[("i8", 2**32 + 1), ("i8", -(2**63)), (">i4", 2**24), ("f2", 0.5), ("f4", 0.5), ("f4", 2)],
        *[("f4", np.inf), ("f8", np.nan), ("f8", -0.5), ("f8", 5e-324), ("f8", 1 + 2**-52), ("g", 3)],
    ],
)
def test_a_wrong_cell_is_named_wherever_it_is(go_with_kernels, dtype, value):
    go = go_with_kernels
    for shape in [(1, 2), (5, 7), (9, 9)]:
        for row, col in np.ndindex(shape):
            board = np.zeros(shape, dtype, order="CF"[(row + col) % 5 == 4])
            board[row, col] = value
            for call in [*all_calls(go, board), lambda board=board: go.step(board, 1, board.size)]:
                with pytest.raises(ValueError, match=rf"board\[{row}, {col}\] must be -1, 0 or 1"):
                    call()


@pytest.mark.parametrize(
    ("board", "error", "message"),
    [
        *[(EMPTY.astype(dtype), ValueError, "dtype") for dtype in (bool, np.uint8, object, complex, "m8")],
        ([[0, 0], [0]], ValueError, "ragged"),
        ([[0, 2**70]], ValueError, "dtype"),
        ([0, 0], ValueError, "2-D"),
        (np.zeros((2, 2, 2, 2)), ValueError, "2-D"),
        (np.zeros(()), ValueError, "2-D"),
        (np.zeros((0, 3)), ValueError, "empty"),
        ([[]], ValueError, "empty"),
        (np.zeros((251, 1), np.int8), ValueError, "at most 250"),
        (np.broadcast_to(np.int8(0), (10**6, 10**6)), ValueError, "at most 250"),
        ([[0] * 10**5] * 10**5, ValueError, "at most 250"),
        ([[np.broadcast_to(np.int8(0), (10**6, 10**6))]], ValueError, "at most 250"),
        ([range(10**12)], ValueError, "at most 250"),
        *[(board, TypeError, "2-D array") for board in (None, 3, "board", {0: 1})],
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_board(go, board, error, message):
    for call in all_calls(go, board):
        with pytest.raises(error, match=message):
            call()


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        *[("action", value, ValueError) for value in (-1, -2, 10, 2**32, 2**64, np.uint64(2**64 - 1))],
        *[("action", value, TypeError) for value in (3.0, np.float64(3), "A1", None, True)],
        *[("player", value, ValueError) for value in (0, 2, -2, 2**32 + 1, 2**64 + 1)],
        *[("player", value, TypeError) for value in (1.0, "B", True)],
        *[("consecutive_passes", -1, ValueError), ("consecutive_passes", 0.0, TypeError)],
        *[("move_count", -1, ValueError), ("move_count", 2**63 - 1, ValueError)],
        *[("max_moves", -1, ValueError), ("max_moves", "never", ValueError), ("max_moves", 9.0, TypeError)],
    ],
)
def test_a_bad_number_is_named(go, name, value, error):
    with pytest.raises(error, match=f"^{name} must be"):
        go.step(**{"board": EMPTY, "player": 1, "action": 0, name: value})


def test_a_huge_integer_is_not_printed(go):
    with pytest.raises(ValueError, match="action must be from 0 to 9"):
        go.step(EMPTY, 1, 10**5000)


@pytest.mark.parametrize("komi", [np.nan, np.inf, 10**400, "7.5", None], ids=lambda komi: str(komi)[:9])
def test_bad_komi(go, komi):
    with pytest.raises(TypeError if komi in ("7.5", None) else ValueError, match="komi must be"):
        go.area_score(EMPTY, komi)


def test_a_bad_out_is_not_written(go):
    for shape, dtype, call in [
        ((3, 3), np.int8, lambda out: go.step(EMPTY, 1, 0, out=out)),
        ((10,), bool, lambda out: go.legal_mask(EMPTY, 1, history=None, out=out)),
    ]:
        read_only = np.zeros(shape, dtype)
        read_only.flags.writeable = False
        for out, message in [
            (read_only, "read-only"),
            (np.zeros((*shape, 2), dtype)[..., 0], "contiguous"),
            (np.zeros(9, dtype), "shape"),
            (np.zeros(shape, np.uint8), "dtype"),
        ]:
            with pytest.raises(ValueError, match=f"^out must.*{message}"):
                call(out)
            assert not out.any()
        with pytest.raises(TypeError, match="out must be a NumPy array"):
            call([0] * 10)


@pytest.mark.parametrize(
    ("history", "error", "message"),
    [
        (np.zeros((2, 2)), ValueError, r"history must have the board's shape \(3, 3\)"),
        ([EMPTY, np.zeros((3, 4), np.int8)], ValueError, r"history\[1\] must have"),
        ([EMPTY, EMPTY + 2], ValueError, r"history\[1\]\[0, 0\]"),
        ([EMPTY, None], TypeError, r"history\[1\]"),
        (5, TypeError, "history must be a board"),
    ],
)
def test_bad_history(go, history, error, message):
    with pytest.raises(error, match=message):
        go.legal_mask(EMPTY, 1, history=history)


@pytest.mark.parametrize("size", [0, -1, 251, (3, 0), (3, 3, 3), 9.0, "9", (9, 9.0)])
def test_bad_size(go, size):
    with pytest.raises((TypeError, ValueError), match="size must"):
        go.to_vertex(0, size)
