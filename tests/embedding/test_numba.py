import importlib
import re
import sys

import numpy as np
import pytest
from backends import using
from helpers import run_python

numba = pytest.importorskip("numba")


@pytest.fixture(scope="module")
def jitted():
    with using("cython"):
        from ponnuki.numba import area_score, legal_mask, step

    class Functions:
        plain_step = staticmethod(numba.njit(lambda board, player, action: step(board, player, action)))
        full_step = staticmethod(numba.njit(lambda b, p, a, c, n, m, s, o: step(b, p, a, c, n, m, s, o)))
        mask = staticmethod(numba.njit(lambda b, p, h: legal_mask(b, p, history=h, suicide=True)))
        mask_into = staticmethod(numba.njit(lambda b, out: legal_mask(b, 1, history=None, out=out)))
        score = staticmethod(numba.njit(lambda board, komi: area_score(board, komi)))

    return Functions


def test_results_match_the_python_functions(compiled, jitted):
    go, rng = compiled, np.random.default_rng(0)
    board, player, passes, past = np.zeros((3, 4), np.int8), 1, 0, []
    for count in range(120):
        mask = go.legal_mask(board, player, history=past, suicide=True)
        assert np.array_equal(jitted.mask(board, player, np.array(past, np.int8).reshape(-1, 3, 4)), mask)
        if past:
            assert np.array_equal(jitted.mask(board, player, numba.typed.List(past)), mask)
            expected = go.legal_mask(board, player, history=past[-1], suicide=True)
            assert np.array_equal(jitted.mask(board, player, past[-1]), expected)
        assert jitted.score(board.T, 0.5) == go.area_score(board, 0.5)
        action, cap = rng.choice(np.flatnonzero(mask)), ["auto", None, 60][count % 3]
        expected = go.step(board, player, action, passes, count, max_moves=cap, suicide=True)
        source = board.copy()
        out = source if count % 2 else np.empty_like(board)
        found = jitted.full_step(source, player, action, passes, count, cap, True, out)
        assert (found[0].tolist(), out.tolist(), found[1:]) == (*[expected[0].tolist()] * 2, expected[1:])
        past.append(board)
        board, player, _, passes, *_ = expected


def test_a_new_board_leaves_the_old_one(compiled, jitted):
    board = np.array([[1, -1, 0]], np.int8)
    after, *rest = jitted.plain_step(board, 1, 2)
    assert (after.tolist(), rest, board.tolist()) == ([[1, 0, 1]], [-1, 1, 0, 1, False], [[1, -1, 0]])


def test_errors_match_the_python_functions(compiled, jitted):
    go, board = compiled, np.array([[0, -1, 0]], np.int8)
    wrong_out, wrong_mask = np.zeros((2, 2), np.int8), np.zeros(3, bool)
    pairs = [
        (jitted.plain_step, go.step, arguments)
        for arguments in [
            *[(board, 1, action) for action in (0, 1, -1, 4, 2**32)],
            *[(board, player, 3) for player in (0, 2**32 + 1)],
            *[(bad, 1, 0) for bad in (board + 2, board[:0], np.zeros((1, 251), np.int8))],
        ]
    ]
    pairs += [
        (jitted.full_step, lambda *a: go.step(*a[:5], max_moves=a[5], out=a[7]), (board, -1, 0, *rest))
        for rest in [(-1, 0, 9, True, board), (0, 0, "never", True, board), (0, 0, 9, True, wrong_out)]
    ]
    pairs += [
        (jitted.mask, lambda b, p, h: go.legal_mask(b, p, history=h), (board, player, history))
        for player, history in [
            (0, board),
            (1, board + 2),
            (1, wrong_out),
            (1, numba.typed.List([wrong_out])),
        ]
    ]
    pairs += [
        (jitted.mask_into, lambda b, out: go.legal_mask(b, 1, history=None, out=out), (board, wrong_mask)),
        (jitted.score, go.area_score, (board, np.nan)),
        (jitted.score, go.area_score, (board + 2, 0.0)),
    ]
    for from_numba, from_python, arguments in pairs:
        with pytest.raises(ValueError) as expected:
            from_python(*arguments)
        with pytest.raises(expected.type, match=f"^{re.escape(str(expected.value))}$") as found:
            from_numba(*arguments)
        assert vars(found.value) == vars(expected.value)
    assert board.tolist() == [[0, -1, 0]]


def test_errors_are_the_same_under_a_debugger(compiled, jitted):
    def trace(frame, event, argument):
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        with pytest.raises(compiled.IllegalMoveError, match="occupied"):
            (lambda: jitted.plain_step(np.ones((1, 2), np.int8), 1, 0))()
    finally:
        sys.settrace(earlier)


def test_wrong_types_are_refused_when_compiling(compiled, jitted):
    with pytest.raises(numba.TypingError, match="board must be a 2-D int8 array"):
        jitted.plain_step(np.zeros((3, 3)), 1, 0)
    with pytest.raises(numba.TypingError, match="action must be an integer"):
        jitted.plain_step(np.zeros((3, 3), np.int8), 1, 0.0)


def test_caching_across_processes(compiled, tmp_path):
    script = tmp_path / "engine.py"
    script.write_text("""if True:
        import numba, numpy as np
        from ponnuki.numba import area_score, legal_mask, step

        @numba.njit(cache=True, nogil=True)
        def play(board, action):
            step(board, 1, action, out=board)
            return area_score(board), legal_mask(board, -1, history=None).sum()

        board = np.zeros((3, 3), np.int8)
        print(play(board, 4), len(play.stats.cache_hits))
        try:
            play(board, 4)
        except ValueError as error:
            print(error)
    """)
    outputs = [run_python("-W", "error", script).stdout for _ in range(2)]
    assert outputs == [f"(9.0, 9) {hits}\nBlack cannot play B2: occupied\n" for hits in (0, 1)]


def test_every_released_symbol_still_resolves(compiled):
    """Code in Numba's cache calls these by name."""
    from llvmlite import binding

    importlib.import_module("ponnuki.numba")
    for name in ("step", "legal_mask", "ko_point", "area_score"):
        assert binding.address_of_symbol(f"ponnuki_{name}_v1")


def test_an_engine_that_stores_a_ko_point(compiled):
    from ponnuki.numba import ko_point, legal_mask, step

    @numba.njit
    def masks_after(board, actions):
        player, ko, masks = 1, None, np.empty((len(actions), board.size + 1), np.bool_)
        for move, action in enumerate(actions):
            board, player, captured, _, _, _ = step(board, player, action, ko_point=ko)
            ko = ko_point(board, action, captured)
            masks[move] = legal_mask(board, player, ko_point=ko)
        return masks

    game, rng, expected, kos = compiled.Board(4, "chinese"), np.random.default_rng(0), [], 0
    while game.move_count < 300:
        game.play(rng.choice(game.legal_actions()[:-1] if game.legal_mask()[:-1].any() else [16]))
        expected.append(game.legal_mask().tolist())
        kos += game.ko_point is not None
    empty = np.zeros((4, 4), np.int8)
    assert kos > 0
    assert masks_after(empty, np.array([action for _, action in game.moves])).tolist() == expected
    with pytest.raises(ValueError, match="ko_point must be from 0 to 15"):
        numba.njit(lambda board: legal_mask(board, 1, ko_point=16))(empty)
    barred = numba.njit(lambda board, ko: step(board, 1, 3, ko_point=ko)[0])
    assert barred(empty, -1)[0, 3] == barred(empty, 2)[0, 3] == 1
    with pytest.raises(compiled.IllegalMoveError, match="D4: ko"):
        barred(empty, 3)
    with pytest.raises(ValueError, match="ko_point must be from 0 to 15"):
        barred(empty, 16)
    with pytest.raises(ValueError, match="left no stone"):
        numba.njit(lambda board: ko_point(board, 3, 1))(empty)
    with pytest.raises(numba.TypingError, match="history= or ko_point="):
        numba.njit(lambda board: legal_mask(board, 1))(empty)


def test_suicide_is_refused_unless_it_is_asked_for(compiled, jitted):
    with pytest.raises(compiled.IllegalMoveError, match="suicide"):
        jitted.plain_step(np.array([[1, 0, -1, 0]], np.int8), 1, 1)
