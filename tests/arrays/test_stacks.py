"""Stacks of boards, against loops over single ones."""

import numpy as np
import pytest
from helpers import random_board

FORMS = {
    "int8": lambda stack: stack,
    "int64": lambda stack: stack.astype(np.int64),
    "float32": lambda stack: stack.astype(np.float32),
    "float16": lambda stack: stack.astype(np.float16),
    "big-endian": lambda stack: stack.astype(">i2"),
    "view": lambda stack: np.repeat(stack, 2, axis=2)[:, :, ::2],
    "read-only": lambda stack: np.frombuffer(stack.tobytes(), np.int8).reshape(stack.shape),
    "lists": lambda stack: stack.tolist(),
    "list of boards": list,
}


def games(go, shape, count=30):
    """Return the last three positions of crowded games, and the players to move."""
    rng, area = np.random.default_rng(0), shape[0] * shape[1]
    boards = [
        random_board(go, rng, shape, rng.integers(area, 2 * area), "tromp-taylor", True) for _ in range(count)
    ]
    players, stacks = np.array([board.player for board in boards]), []
    for _ in range(3):
        stacks.append(np.array([board.stones for board in boards]))
        for board in boards:
            board.undo()
    return stacks, players


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("shape", "suicide"), [((3, 4), True), ((6, 6), False)])
def test_a_stack_is_its_boards(go, form, shape, suicide):
    (now, before, earlier), players = games(go, shape)
    stack, rng, rows = FORMS[form](now), np.random.default_rng(1), range(len(now))
    for history, one_row in [
        (None, lambda row: None),
        ([], lambda row: None),
        (FORMS[form](before), lambda row: before[row]),
        ([FORMS[form](before), earlier], lambda row: [before[row], earlier[row]]),
        (np.array([before, earlier]), lambda row: [before[row], earlier[row]]),
    ]:
        masks = go.legal_mask(stack, players, history=history, suicide=suicide)
        singles = [
            go.legal_mask(now[row], players[row], history=one_row(row), suicide=suicide) for row in rows
        ]
        assert (masks.dtype, masks.tolist()) == (bool, np.array(singles).tolist())

    actions = np.array([rng.choice(np.flatnonzero(mask)) for mask in masks])
    passes, counts = rng.integers(2, size=len(now)), rng.integers(10, size=len(now)).astype(np.uint8)
    results = go.step(stack, players, actions, passes, counts, max_moves=8, suicide=suicide)
    singles = [
        go.step(*row, max_moves=8, suicide=suicide)
        for row in zip(now, players, actions, passes, counts, strict=True)
    ]
    for result, column in zip(results, zip(*singles, strict=True), strict=True):
        assert result.tolist() == np.array(column).tolist()
    assert [result.dtype for result in results] == [np.asarray(stack).dtype, "i1", "i8", "i8", "i8", bool]
    assert np.array_equal(stack, now)

    komis = rng.integers(-9, 9, size=len(now)) / 2
    assert go.area_score(stack, komis).tolist() == list(map(go.area_score, now, komis))
    assert go.area_score(stack, 1).tolist() == [go.area_score(board, 1) for board in now]


def test_whole_games_with_ko_points(go_with_kernels):
    go, rng = go_with_kernels, np.random.default_rng(0)
    stack, players, kos, seen = np.zeros((25, 5, 7), np.int8), 1, None, 0
    masks = np.empty((25, 36), bool)
    for _ in range(90):
        assert go.legal_mask(stack, players, ko_point=kos, out=masks) is masks
        actions, before = (masks * rng.random(masks.shape)).argmax(axis=1), stack.copy()
        after, players, captured, *_ = go.step(stack, players, actions, out=stack)
        kos = go.ko_point(stack, actions, captured)
        singles = list(map(go.ko_point, stack, actions, captured))
        assert after is stack
        assert kos.tolist() == [-1 if point is None else point for point in singles]
        expected = go.legal_mask(stack, players, history=before)
        assert np.array_equal(go.legal_mask(stack, players, ko_point=singles), expected)
        for form in (kos[0], singles[0]):
            assert np.array_equal(go.legal_mask(stack[0], players[0], ko_point=form), expected[0])
        seen += (kos >= 0).sum()
    assert seen > 10


def test_a_stack_of_none_or_of_many(go):
    none = np.zeros((0, 2, 3), np.int16)
    assert [result.shape for result in go.step(none, 1, [])] == [(0, 2, 3), *[(0,)] * 5]
    assert go.legal_mask(none, [], history=none, ko_point=[]).shape == (0, 7)
    assert go.area_score(none, []).shape == go.ko_point(none, 0, 0).shape == (0,)
    with pytest.raises(ValueError, match="^player must be"):
        go.step(none, 0, 0)
    assert go.step([[[0, 0]]] * 300, -1, 1)[0].tolist() == [[[0, -1]]] * 300


def test_one_bad_row_is_named_and_nothing_is_written(go):
    stack = np.zeros((40, 19, 19), np.int8)
    stack[:, 0, :3], stack[:, 1, 1] = [-1, 0, -1], -1
    spoiled, before, mask = stack.copy(), stack.copy(), np.zeros((40, 362), bool)
    spoiled[37, 2, 3] = 7

    def but(good, bad):
        return [good] * 37 + [bad] + [good] * 2

    for error, message, call in [
        (
            go.IllegalMoveError,
            "Black cannot play A19: occupied",
            lambda: go.step(stack, 1, but(99, 0), out=stack),
        ),
        (
            go.IllegalMoveError,
            "Black cannot play B19: suicide",
            lambda: go.step(stack, 1, but(99, 1), out=stack),
        ),
        *[
            (
                ValueError,
                "action must be from 0 to 361",
                lambda bad=bad: go.step(stack, 1, but(99, bad), out=stack),
            )
            for bad in (-1, 362, 2**32 + 99, 2**64)
        ],
        (TypeError, "action must be an integer", lambda: go.step(stack, 1, but(99, True), out=stack)),
        (TypeError, "action must be an integer", lambda: go.step(stack, 1, but(99, 9.0), out=stack)),
        (ValueError, "player must be", lambda: go.step(stack, but(1, 0), 99, out=stack)),
        (ValueError, "consecutive_passes must be", lambda: go.step(stack, 1, 99, but(0, -1), out=stack)),
        (ValueError, "move_count must be", lambda: go.step(stack, 1, 99, 0, but(0, 2**63 - 1), out=stack)),
        (ValueError, r"board\[2, 3\] must be", lambda: go.step(spoiled, 1, 99, out=stack)),
        (ValueError, r"board\[2, 3\] must be", lambda: go.area_score(spoiled * 1.0)),
        (ValueError, r"history\[2, 3\] must be", lambda: go.legal_mask(stack, 1, history=spoiled, out=mask)),
        (ValueError, "player must be", lambda: go.legal_mask(stack, but(1, 2), history=None, out=mask)),
        (ValueError, "ko_point must be", lambda: go.legal_mask(stack, 1, ko_point=but(-1, 361), out=mask)),
        (ValueError, "komi must be a finite", lambda: go.area_score(stack, but(0.5, np.nan))),
        (ValueError, "captured must be", lambda: go.ko_point(stack, 0, but(0, -1))),
        (ValueError, "board must be the one after", lambda: go.ko_point(stack, but(0, 1), 1)),
    ]:
        with pytest.raises(error, match=f"^row 37: {message}"):
            call()
        assert np.array_equal(stack, before)
        assert not mask.any()


def test_what_does_not_fit_a_stack(go):
    stack = np.zeros((3, 2, 2), np.int8)
    for error, message, call in [
        (ValueError, "one for each of 3 boards", lambda: go.step(stack, 1, [0, 1])),
        (ValueError, "one for each of 3 boards", lambda: go.step(stack, [[1], 1, 1], 0)),
        (ValueError, "one for each of 3 boards", lambda: go.area_score(stack, np.zeros((3, 1)))),
        (ValueError, "out must have shape", lambda: go.step(stack, 1, 0, out=stack[0])),
        (
            ValueError,
            "history must have the stack's shape",
            lambda: go.legal_mask(stack, 1, history=stack[0]),
        ),
        (ValueError, r"history\[1\] must have", lambda: go.legal_mask(stack, 1, history=[stack, stack[1:]])),
        (ValueError, "each board needs a point", lambda: go.area_score(stack[:, :0])),
        (ValueError, "at most 250", lambda: go.area_score(np.zeros((1, 1, 251), np.int8))),
        (ValueError, "signed", lambda: go.area_score(stack.astype(bool))),
        (ValueError, "2-D", lambda: go.captured_stones(stack, 0, 0, 1)),
        (TypeError, "history= or ko_point=", lambda: go.legal_mask(stack, 1)),
        (TypeError, "history= or ko_point=", lambda: go.legal_mask(stack[0], 1)),
        (TypeError, "ko_point must be an integer", lambda: go.legal_mask(stack[0], 1, ko_point="A1")),
        (ValueError, "ko_point must be from 0 to 3", lambda: go.legal_mask(stack[0], 1, ko_point=-2)),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_suicide_is_one_flag_and_an_error_knows_its_row(go):
    stack = np.array([[[0, 0, -1, 0]], [[1, 0, -1, 0]]], np.int8)
    for call in (
        lambda **flag: go.step(stack, 1, 1, **flag),
        lambda **flag: go.legal_mask(stack, 1, history=None, **flag),
    ):
        with pytest.raises(TypeError, match="one flag"):
            call(suicide=[False, False])
    with pytest.raises(go.IllegalMoveError) as caught:
        go.step(stack, 1, 1)
    assert caught.value.row == 1
