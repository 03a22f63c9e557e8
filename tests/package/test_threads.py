"""Threads that share an object, and fork."""

import itertools
import os
import pickle
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from helpers import play, run_python, snapshot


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


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's /proc")
def test_workers_start_wake_after_sleeping_and_end(compiled):
    def nanoseconds_run():
        return [int(Path(f"/proc/self/task/{task}/schedstat").read_text().split()[0]) for task in workers]

    others = set(os.listdir("/proc/self/task"))
    alone, shared = (compiled.Batch(2000, 9, threads=threads, seed=0) for threads in (1, 4))
    shared.reset()
    workers = set(os.listdir("/proc/self/task")) - others
    assert len(workers) == 3
    for _ in range(3):
        # Once asleep, a worker runs only if a call wakes it.
        asleep = None
        while asleep != (asleep := nanoseconds_run()):
            time.sleep(0.05)
        first, second = (batch.step(batch.sample()) for batch in (alone, shared))
        assert np.array_equal(first.observation, second.observation)
        assert eventually(lambda asleep=asleep: all(np.greater(nanoseconds_run(), asleep)))
    del shared
    assert eventually(lambda: workers.isdisjoint(os.listdir("/proc/self/task")))


def eventually(holds):
    deadline = time.monotonic() + 20
    while not holds() and time.monotonic() < deadline:
        time.sleep(0.01)
    return holds()


def interleaved(call, meddle, moment):
    """Return what a call gives if another thread's work lands just before its nth line in the Board class."""
    lines = itertools.count()

    def trace(frame, event, argument):
        if event == "line" and next(lines) == moment:
            meddle()
        return trace if frame.f_globals["__name__"] in ("ponnuki.board", "ponnuki._judged_board") else None

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        return call()
    finally:
        sys.settrace(previous)


@pytest.mark.parametrize(
    "read",
    [
        *[repr, str, pickle.dumps, lambda board: board.winner, lambda board: board.score([])],
        *[lambda board: board.playouts(2, 0).scores.tolist(), lambda board: board.ownership().tolist()],
        *[lambda board: board.to_svg(), lambda board: board.moves],
    ],
)
def test_a_method_sees_one_moment_of_a_shared_board(go, read):
    def meddle():
        board.undo(), board.undo(), board.play(4)
        board.komi = 2.5

    answers = []
    for moment in range(20):
        board = play(go.Board(3, komi=0.5), "bpass wpass")
        before = read(board)
        answers.append(interleaved(lambda board=board: read(board), meddle, moment))
        assert answers[-1] in (before, read(board))
    assert len(set(map(repr, answers))) == 2


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_forked_during_a_call_never_hangs(go):
    script = """if True:
        import contextlib, os, signal, threading, time, ponnuki
        batch, board = ponnuki.Batch(20, 9), ponnuki.Board(9)
        def forever(work):
            while True:
                work()
        for work in (lambda: batch.step(batch.sample()), lambda: (board.play(0), board.undo())):
            threading.Thread(target=forever, args=(work,), daemon=True).start()
        for _ in range(5):
            time.sleep(0.02)
            if not (child := os.fork()):
                signal.alarm(20)
                with contextlib.suppress(RuntimeError):
                    batch.reset()
                os._exit(int(board.stones.sum()) != board.move_count)
            print(os.waitpid(child, 0)[1], end=" ", flush=True)
        os._exit(0)
    """
    assert run_python("-c", script).stdout == "0 0 0 0 0 "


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
