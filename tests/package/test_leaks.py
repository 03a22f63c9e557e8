"""Every native call, and its error paths, gives back all that it takes."""

import contextlib
import ctypes
import gc
import pickle
import sys

import numpy as np
import pytest
from helpers import random_board


def heap_bytes():
    """Return what malloc has handed out, where the C library tells."""
    libc = ctypes.CDLL(None) if sys.platform == "linux" else None
    if not hasattr(libc, "mallinfo2"):
        return 0
    libc.mallinfo2.restype = type(
        "Info", (ctypes.Structure,), {"_fields_": [("sizes", ctypes.c_size_t * 10)]}
    )
    sizes = libc.mallinfo2().sizes
    return sizes[4] + sizes[7]


def clear_name_cache():
    """Empty Python's cache of attribute names, which can fill for hundreds of calls and look like a leak."""
    if sys.version_info >= (3, 13):
        sys._clear_internal_caches()
    else:
        sys._clear_type_cache()


def failing(error, call):
    """Return a call that must raise this error. Any other call must succeed."""

    def run():
        with contextlib.suppress(error):
            call()
            raise AssertionError(f"expected {error.__name__}")

    return run


def calls(go, board, stones):
    batch, point = go.Batch(9, board.shape, threads=2, max_moves=20), int(board.legal_actions()[0])
    taken, wrong, letters = board.last_move, stones + 2, ["B.", "WB"]
    # Long enough to need an index for superko.
    worn = random_board(go, np.random.default_rng(0), 5, 400, "tromp-taylor", eyes=True)
    stack = np.array([stones, stones])
    ruined = {**board.__getstate__(), "events": b"\xff" * 4}
    search = go.search.Search(board)

    def evaluate(leaves):
        return leaves.legal_mask * 1.0, np.zeros(len(leaves))

    yield from [
        lambda: go.step(stones, board.player, point, 1000, 1000),
        lambda: go.step(stones.T * 1.0, 1, stones.size, out=stones * 1.0),
        lambda: go.captured_stones(letters, 0, 1, "W"),
        lambda: go.legal_mask(stones, 1, history=[stones, stones.T]),
        lambda: go.area_score(stones),
        lambda: go.Board(5).playouts(1, policy="tactical"),
        lambda: go.step(stones.tolist(), 1, stones.size),
        lambda: go.ko_point(stones.T.T * 1.0, taken, 0),
        lambda: (go.step(stack, 1, stones.size), go.area_score(stack), go.ko_point(stack, 0, 0)),
        lambda: go.legal_mask(stack, 1, history=stack, ko_point=0),
        lambda: (board.legal_actions(), board.canonical_key(), board.ownership([taken]), board.observe()),
        lambda: go.Board.from_array(stones, rules="japanese").score(),
        failing(ValueError, lambda: go.legal_mask(stack, [1, 0], history=None)),
        failing(go.IllegalMoveError, lambda: go.step(stack, 1, taken)),
        failing(ValueError, lambda: go.Board.from_array([[1]])),
        lambda: (board.play(point), board.last_captured, board.undo()),
        lambda: worn.copy().legal_mask(),
        lambda: pickle.loads(pickle.dumps(board.copy())),
        lambda: (board.legal_mask(), board.liberty_counts(), board.stones, board.key, board.group(taken)),
        lambda: (board.pass_alive(), board.ladders(), board.playouts(1), board.score()),
        lambda: go.observe([board, board], symmetry=[1, 2]),
        lambda: (batch.reset(), batch.set_board(0, go.Board(board.shape)), batch.board(0)),
        lambda: [used.step(used.sample()) for used in [go.Batch(9, 3, threads=2)] * 20],
        lambda: (
            search.advance([search.run(evaluate, 6).action[0]]),
            search.select(),
            search.set_board(0, board),
        ),
        lambda: go.search.Search([board], root="gumbel", threads=2).run(evaluate, 3).line(0),
        failing(ValueError, lambda: search.run(lambda leaves: (evaluate(leaves)[0], [2]), 3)),
        failing(go.IllegalMoveError, lambda: go.step(stones, 1, taken)),
        failing(ValueError, lambda: go.step(stones, 1, -1)),
        failing(ValueError, lambda: go.step(stones, 1, point, out=wrong[1:])),
        failing(ValueError, lambda: go.step(wrong, 1, point)),
        failing(ValueError, lambda: go.captured_stones(stones, *divmod(taken, len(stones)), board.player)),
        failing(ValueError, lambda: go.legal_mask(stones, 1, history=[stones, wrong])),
        failing(ValueError, lambda: go.area_score(stones, np.nan)),
        failing(go.IllegalMoveError, lambda: board.play(taken)),
        failing(IndexError, lambda: go.Board(3).undo()),
        failing(RuntimeError, lambda: board.__init__()),
        failing(ValueError, lambda: go.Board.__new__(go.Board).__setstate__(ruined)),
        failing(ValueError, lambda: board.group(point)),
        failing(ValueError, lambda: batch.step([-1] * 9)),
        failing(go.IllegalMoveError, lambda: (batch.reset(), batch.step([0] * 9), batch.step([0] * 9))),
    ]


@pytest.mark.parametrize("size", [9, 33])
def test_nothing_leaks(compiled, effort, size):
    count = effort(150, 400)
    board = random_board(compiled, np.random.default_rng(0), size, 64)
    stones = board.stones

    def usage_after(call, repeats):
        for _ in range(repeats):
            call()
        gc.collect(1)
        clear_name_cache()
        references = sum(map(sys.getrefcount, (board, stones, board.rules, stones.dtype)))
        return np.array([heap_bytes() // 32, sys.getallocatedblocks(), references])

    for number, call in enumerate(calls(compiled, board, stones)):
        # Caches fill once, but a leak grows every time.
        usages = [usage_after(call, repeats) for repeats in (20, count, count)]
        assert (np.diff(usages, axis=0).min(axis=0) < count // 2).all(), (number, usages)
