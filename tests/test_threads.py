"""Threads that share an object, and fork."""

import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import run_python, snapshot


def in_threads(work, count=4):
    interval, barrier = sys.getswitchinterval(), threading.Barrier(count)
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(count) as pool:
            return list(
                pool.map(lambda seed: (barrier.wait(), work(np.random.default_rng(seed)))[1], range(count))
            )
    finally:
        sys.setswitchinterval(interval)


def test_threads_that_share_a_board(go):
    board = go.Board(5, "chinese")
    readers = [
        *[
            board.legal_mask,
            board.liberty_counts,
            board.pass_alive,
            board.ladders,
            board.observe,
            board.score,
        ],
        *[
            lambda: board.playouts(1),
            lambda: board.last_captured,
            lambda: board.moves,
            lambda: board.copy().key,
        ],
    ]

    def work(rng):
        net_moves = 0
        for roll in rng.integers(45, size=30_000 if go.BACKEND == "cython" else 600).tolist():
            try:
                if roll < 25:
                    board.play(roll)
                    net_moves += 1
                elif roll < 35:
                    board.undo()
                    net_moves -= 1
                else:
                    readers[roll - 35]()
            except (go.IllegalMoveError, IndexError):
                pass
        return net_moves

    assert sum(in_threads(work)) == board.move_count
    replayed = go.Board(5, "chinese")
    for player, action in board.moves:
        replayed.play(action, player)
    assert snapshot(replayed) == snapshot(board)


def test_threads_that_share_a_batch(go):
    batch = go.Batch(24, 9, "chinese", max_moves=None, autoreset=False, threads=2)

    def work(rng):
        steps = 0
        for point in rng.permutation(81).tolist():
            try:
                batch.step([point] * 24)
                steps += 1
                batch.sample(), batch.board(3).undo()
            except (RuntimeError, go.IllegalMoveError):
                pass
        return steps

    steps = sum(in_threads(work))
    assert steps == batch.board(0).move_count > 0
    assert all(snapshot(batch.board(row)) == snapshot(batch.board(0)) for row in range(24))


def test_a_second_thread_is_refused_during_a_step(compiled):
    batch = compiled.Batch(2000, 19)

    def work(_):
        deadline = time.monotonic() + 60
        while not refused and time.monotonic() < deadline:
            try:
                batch.sample()
            except RuntimeError as error:
                refused.append(str(error))

    refused = []
    in_threads(work, 2)
    assert refused[0] == "another thread is using this Batch"


def test_workers_wake_after_sleeping(compiled):
    batches = [compiled.Batch(64, 5, threads=threads, seed=0) for threads in (1, 4)]
    for _ in range(10):
        first, second = (batch.step(batch.sample()) for batch in batches)
        assert np.array_equal(first.observation, second.observation)
        time.sleep(0.005)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_steps_with_threads(go):
    script = """if True:
        import os, ponnuki
        batch, unused = (ponnuki.Batch(32, 5, threads=2, seed=0) for _ in range(2))
        batch.step(batch.sample()), unused.reset()
        child = os.fork()
        os.write(1, b"%d " % sum(batch.step(batch.sample()).observation.sum() for _ in range(20)))
        del batch, unused
        if child:
            assert os.waitpid(child, 0)[1] == 0
    """
    result = run_python("-c", script)
    assert result.returncode == 0, result.stderr
    first, second = result.stdout.split()
    assert first == second
