"""Threads that share an object, and fork."""

import contextlib
import itertools
import operator
import os
import pickle
import sys
import sysconfig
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


def test_two_set_ups_that_exclude_each_other_never_both_succeed(go):
    for moment in range(30):
        board = go.Board((1, 3))

        def meddle(board=board):
            with contextlib.suppress(ValueError):
                board.set_up(white=[1])

        with contextlib.suppress(ValueError):
            interleaved(lambda board=board: board.set_up(black=[0]), meddle, moment)
        assert np.count_nonzero(board.stones) == 1


def test_ctrl_c_leaves_all_the_events_applied_or_none(go, ctrl_c):
    source = go.Board(100)
    source.set_up(black=range(0, 10_000, 2))
    events = np.tile(source.events, 20 if go.BACKEND == "cython" else 1)
    for delay in (1e-4, 4e-4, 2e-3):
        board = go.Board(100)
        ctrl_c(lambda board=board: board.apply_events(events), delay)
        assert (len(board.events), np.count_nonzero(board.stones)) in ((0, 0), (len(events), 5000))


def test_threads_that_only_read_a_game_see_one_tree(go):
    text = "(;SZ[5]PB[Ann]" + ";B[aa];W[bb]" * 40 + ")"
    games = [go.sgf.loads(text) for _ in range(60 if go.BACKEND == "cython" else 10)]

    def work(rng):
        found = []
        for game in games:
            name, copy = game.black, pickle.loads(pickle.dumps(game))
            end = game.end()
            assert (name, len(copy.moves), end.board().move_count) == ("Ann", 80, 80)
            found += game.root, end, end.properties, end.children
        return found

    first, *others = in_threads(work)
    assert all(all(map(operator.is_, first, other)) for other in others)


def test_threads_that_share_an_epoch_get_each_position_once(go, tmp_path):
    with go.dataset.Writer(tmp_path) as writer:
        for _ in range(60):
            writer.append(play(go.Board(3), "bA1 wB2 bC3 wA3"), winner=1)
    data = go.dataset.open(tmp_path)
    epoch = data.batches(2, seed=0)
    taken = in_threads(lambda _: [(batch["index"].tolist(), batch["planes"].tolist()) for batch in epoch])
    alone = [(batch["index"].tolist(), batch["planes"].tolist()) for batch in data.batches(2, seed=0)]
    assert sorted(itertools.chain(*taken)) == sorted(alone)


def test_an_append_that_overlaps_close_is_refused_or_stored(go, tmp_path):
    board, writer = play(go.Board(3), "bA1"), go.dataset.Writer(tmp_path)
    writer.append(board, winner=1)

    def policies():  # these are read in the middle of `append`
        writer.close()
        yield None

    with pytest.raises(ValueError, match="closed"):
        writer.append(board, policies(), winner=1)
    assert go.dataset.open(tmp_path).games == 1


def test_threads_that_share_a_writer_lose_no_game(go, tmp_path):
    board, writer = play(go.Board(3), "bA1"), go.dataset.Writer(tmp_path, flush_every=50)

    def work(rng):
        stored = 0
        with contextlib.suppress(ValueError):
            while True:
                writer.append(board, winner=1)
                stored += 1
                if rng.random() < 0.02:
                    writer.close()
        return stored

    assert sum(in_threads(work)) == go.dataset.open(tmp_path).games


def test_threads_that_share_a_search_take_turns(go):
    search = go.search.Search([go.Board(4)] * 2)
    search.plan(60)

    def work(_):
        while search.remaining.any():
            if leaves := search.select(3):
                search.update(leaves, np.zeros(leaves.legal_mask.shape), np.zeros(len(leaves)))

    in_threads(work)
    assert search.result().visits.sum(axis=1).tolist() == [60, 60]


def test_threads_that_share_an_engine_each_get_their_own_answers(go):
    with go.gtp.Engine([sys.executable, "-m", "ponnuki", "gtp", "--random"]) as engine:

        def work(rng):
            names = rng.choice(["play", "sing"], 40).tolist()
            return [engine.send("known_command", name) for name in names] == [
                str(name == "play").lower() for name in names
            ]

        assert all(in_threads(work))


def test_threads_that_share_values_or_have_their_own_players_get_one_thread_s_answers(compiled):
    board = compiled.Board.from_string("5x7 3XO2/3XO2/1O1XO2/3XO2/3XO2 b - 0 0/0 4.5 japanese")
    outcome, stack = board.outcome(), np.stack([board.stones] * 300)

    def work(_):
        stepped = compiled.step(stack, compiled.BLACK, 0)[0]
        move = compiled.search.TreeSearch(30, seed=0).choose(board)
        solution = board.solve("B3", max_nodes=5000)
        return repr((board.outcome() == outcome, solution, board.rules.to_katago(), stepped.sum(), move))

    assert set(in_threads(work)) == {work(None)}


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="needs a free-threaded Python")
def test_importing_leaves_the_gil_off(go):
    script = "import sys; from ponnuki import dataset, gtp, search, sgf; print(sys._is_gil_enabled())"
    assert run_python("-c", script).stdout.split() == ["False"]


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
        return trace if frame.f_globals["__name__"] == "ponnuki.board" else None

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        return call()
    finally:
        sys.settrace(previous)


@pytest.mark.parametrize(
    "read",
    [
        *[repr, str, pickle.dumps, lambda board: board.winner, lambda board: board.outcome([]).score],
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
