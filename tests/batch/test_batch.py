import copy
import dataclasses
import os
import pickle

import numpy as np
import pytest
from helpers import SAMPLES, naive_planes, play, snapshot


def arrays(timestep):
    return {name: array.tobytes() for name, array in dataclasses.asdict(timestep).items()}


def run(batch, steps):
    return [arrays(batch.step(batch.sample())) for _ in range(steps)]


@pytest.mark.parametrize(
    ("size", "rules", "encoding", "history", "dtype", "channels_last"),
    [
        (3, "tromp-taylor", "alphazero", 8, bool, False),
        ((2, 3), "new-zealand", "leela", 8, np.uint8, True),
        (6, "tromp-taylor", "pgx", 8, np.float32, True),
        (6, "koSIMPLEscoreAREAsui0", "leela", 19, np.float32, False),
        ((5, 7), "koSITUATIONALscoreAREAsui0", "alphazero", 10, bool, True),
        (6, "koPOSITIONALscoreAREAsui0", "openspiel", 8, bool, False),
        (1, "chinese", "openspiel", 1, bool, True),
    ],
)
def test_a_batch_is_its_boards(go_with_kernels, size, rules, encoding, history, dtype, channels_last):
    go = go_with_kernels
    options = {"encoding": encoding, "history": history, "dtype": dtype, "channels_last": channels_last}
    batch = go.Batch(3, size, rules, komi=1, seed=0, **options)
    boards = [go.Board(size, rules, komi=1, max_moves="auto") for _ in range(3)]
    pasts, timestep, endings = [[board.stones] for board in boards], batch.reset(), 0
    for _ in range(150):
        actions = batch.sample()
        assert batch.step(actions, out=timestep) is timestep
        for row, (board, past) in enumerate(zip(boards, pasts, strict=True)):
            mover = board.player
            board.play(actions[row])
            assert timestep.terminated[row] == board.is_over
            assert timestep.truncated[row] == (board.is_over and board.consecutive_passes < 2)
            score = board.outcome().score if board.is_over else np.nan
            assert timestep.reward[row] == mover * np.nan_to_num(np.sign(score))
            assert np.array_equal(timestep.score[row], score, True)
            if board.is_over:
                assert snapshot(batch.finished(row)) == snapshot(board)
                endings += 1
                while board.move_count:
                    board.undo()
                past.clear()
            past.append(board.stones)
            planes = np.moveaxis(timestep.observation[row], -1 if channels_last else 0, 0)
            assert np.array_equal(planes, naive_planes(past, board.player, encoding, history))
            assert np.array_equal(timestep.legal_mask[row], board.legal_mask())
            assert timestep.player[row] == board.player
    assert endings > 3
    assert snapshot(batch.board(2)) == snapshot(boards[2])


def test_a_large_board(go):
    batch = go.Batch(2, 40, max_moves=3, seed=0)
    timesteps = [batch.step(batch.sample()) for _ in range(3)]
    assert [t.legal_mask.sum() for t in timesteps] == [2 * 1600, 2 * 1599, 2 * 1601]
    assert timesteps[2].score.tolist() == [1 - 7.5] * 2


def test_a_draw_pays_nothing(go):
    batch = go.Batch(1, 5)
    batch.set_board(0, go.Board.from_text(". . X O .\n" * 5, komi=5))
    batch.step([25])
    timestep = batch.step([25])
    assert (timestep.terminated[0], timestep.reward[0], timestep.score[0]) == (True, 0, 0)


def test_without_autoreset_a_finished_row_waits(go):
    batch = go.Batch(2, 3, autoreset=False, max_moves=4)
    batch.step([9, 0])
    ended = batch.step([9, 1])
    assert (ended.terminated.tolist(), ended.reward.tolist()) == ([True, False], [1, 0])
    assert batch.sample()[0] == 9
    batch.step([-1, 2])
    later = batch.step(np.array([99, 3], np.uint64))
    assert (later.terminated.tolist(), later.truncated.tolist()) == ([True, True], [False, True])
    assert (later.reward.tolist(), later.score[0], later.legal_mask.any()) == ([0, 1], -7.5, False)
    assert np.array_equal(later.observation[0], ended.observation[0])
    assert arrays(pickle.loads(pickle.dumps(batch)).reset([])) == arrays(batch.reset([]))
    fresh = batch.reset(where=[True, False])
    assert (fresh.terminated.tolist(), fresh.legal_mask.sum(axis=1).tolist()) == ([False, True], [10, 0])
    assert not batch.reset([1]).terminated.any()
    assert batch.finished(1).moves == [(1, 0), (-1, 1), (1, 2), (-1, 3)]


def test_set_board_brings_its_history_and_takes_the_batch_s_rules(go):
    board = play(go.Board(5, "japanese"), "bC2 wA2 bD1 wB2 bB1 wE5 bA1 wC1")
    batch = go.Batch(2, 5, go.Rules(handicap_bonus="n"))
    batch.set_board(1, board)
    batch.set_board(0, go.Board(5, handicap=[0, 1]))
    timestep = batch.reset([])
    assert np.array_equal(timestep.observation[1], board.observe())
    assert np.flatnonzero(timestep.legal_mask[1] != board.legal_mask()).tolist() == [go.from_vertex("B1", 5)]
    batch.step([25, 25])
    assert batch.step([25, 25]).score[0] == batch.finished(0).score() == 25 - 0.5 - 2
    assert (board.move_count, batch.finished(1).move_count, batch.board(0).handicap) == (8, 10, 0)


def test_sample_is_uniform(go):
    count = 4000 if go.BACKEND == "cython" else 400
    batch, board = go.Batch(count, (2, 5), seed=0), go.Board.from_text(". X . O .\nX X . . O")
    for row in range(count):
        batch.set_board(row, board)
    for eyes in (True, False):
        counts, mask = np.bincount(batch.sample(eyes=eyes), minlength=11), board.legal_mask(eyes=eyes)
        assert np.array_equal(counts > 0, mask)
        assert np.abs(counts[mask] - count / mask.sum()).max() < 4 * (count / mask.sum()) ** 0.5


def test_one_seed_gives_one_result_on_any_threads_and_backend(use_backend):
    results = []
    for backend, threads in [("python", 2), ("cython", 1), ("cython", 2), ("cython", 3), ("cython", 64)]:
        with use_backend(backend) as go:
            results.append(run(go.Batch(45, 4, threads=threads, seed=7), 50))
    assert all(result == results[0] for result in results)
    with use_backend("cython") as go:
        assert run(go.Batch(45, 4, seed=8), 50) != results[0]


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda batch: pickle.loads(pickle.dumps(batch))])
def test_a_copy_goes_on_alike(go, clone):
    rules = "aga" if go.BACKEND == "cython" else "tromp-taylor"  # the fallback judges endings slowly
    batch = go.Batch(10, 3, rules, encoding="leela", dtype=np.float32, channels_last=True, threads=2)
    run(batch, 25)
    twin = clone(batch)
    assert twin.finished(9).moves == batch.finished(9).moves
    assert run(twin, 25) == run(batch, 25)


def test_a_stored_pickle_of_format_1_loads(go):
    batch = pickle.loads((SAMPLES / "batch-format-1.pickle").read_bytes())
    assert (len(batch), batch.finished(0).moves, batch.board(1).moves) == (
        2,
        [(1, 9), (-1, 9)],
        [(1, 4), (-1, 0)],
    )
    assert batch.sample().tolist() == [7, 3]
    assert batch.reset([]).observation.shape == (2, 3, 3, 6)


@pytest.mark.parametrize("threads", [1, 3])
def test_a_refused_step_changes_nothing(go, threads):
    batch = go.Batch(40, 3, threads=threads)
    out, good = batch.step([0] * 40), np.ones(40, int)
    before, inside_the_mask = arrays(out), out.legal_mask.ravel()[3:43].view(np.int8)

    def bad(row, action):
        return [*good[:row].tolist(), action, *[0] * (39 - row)]

    for error, message, actions, target in [
        (go.IllegalMoveError, "^row 29: White cannot play A3: occupied$", bad(29, 0), out),
        *[(ValueError, r"actions\[7\] must be from 0 to 9", bad(7, a), out) for a in (-1, 10, 2**32, 2**64)],
        (ValueError, r"actions\[0\]", np.full(40, 2**64 - 1, np.uint64), out),
        (TypeError, "must be an integer", good * 1.0, out),
        (TypeError, "must be an integer", good > 0, out),
        (TypeError, r"actions\[7\] must be an integer", [1] * 7 + [True] * 33, out),
        (ValueError, "truncated must not share", good, dataclasses.replace(out, truncated=out.terminated)),
        (ValueError, "legal_mask and out.player", good, dataclasses.replace(out, player=inside_the_mask)),
        (ValueError, r"shape \(40,\)", good[1:], out),
        (ValueError, r"shape \(40,\)", good[:, None], out),
        (TypeError, "out must be a Timestep", good, out.observation),
        (ValueError, "out.observation must have shape", good, go.Batch(40, 4).reset()),
        (ValueError, "out.score must have dtype", good, dataclasses.replace(out, score=out.reward)),
        (
            ValueError,
            "out.player must be C-contiguous",
            good,
            dataclasses.replace(out, player=out.player[::-1]),
        ),
    ]:
        with pytest.raises(error, match=message):
            batch.step(actions, out=target)
        assert arrays(out) == arrays(batch.reset([])) == before
    for actions in (good.astype(np.uint64), good.astype(">i2") + 1, np.repeat(good + 2, 2)[::2]):
        batch.step(actions)
    assert batch.board(39).moves == [(1, 0), (-1, 1), (1, 2), (-1, 3)]


def test_other_bad_input(go):
    batch, planes = go.Batch(2, 3, max_moves=3), np.empty((1, 17, 3, 3), bool)
    for error, message, call in [
        *[(ValueError, "count", lambda count=count: go.Batch(count)) for count in (0, -1, 10**12, 2**64)],
        (TypeError, "count", lambda: go.Batch(2.0)),
        (ValueError, "threads", lambda: go.Batch(2, threads=0)),
        (ValueError, "max_moves", lambda: go.Batch(2, max_moves=0)),
        (ValueError, "i must be from 0 to 1", lambda: batch.board(2)),
        (ValueError, "no game has ended in row 1", lambda: batch.finished(1)),
        (ValueError, "where", lambda: batch.reset([True])),
        (TypeError, r"where\[0\]", lambda: batch.reset([True, 0])),
        (
            ValueError,
            "share memory",
            lambda: go.observe([go.Board(3)], out=(planes, planes.reshape(1, -1)[:, :10])),
        ),
        (ValueError, "dtype bool", lambda: batch.reset([1, 1])),
        (ValueError, r"where\[0\]", lambda: batch.reset([2])),
        (TypeError, "board must be a Board", lambda: batch.set_board(0, np.zeros((3, 3)))),
        (ValueError, "shape", lambda: batch.set_board(0, go.Board(4))),
        (ValueError, "two passes", lambda: batch.set_board(0, play(go.Board(3), "bpass wpass"))),
        (ValueError, "max_moves", lambda: batch.set_board(0, play(go.Board(3), "bA1 wB1 bC1"))),
        (AttributeError, "_core", lambda: go.Batch.__new__(go.Batch).sample()),
        (ValueError, "format 3", lambda: batch.__setstate__({"format": 3})),
        (
            ValueError,
            "damaged",
            lambda: go.Batch(1).__setstate__({**batch.__getstate__(), "games": [(1, 2)]}),
        ),
    ]:
        with pytest.raises(error, match=message):
            call()
    assert len(batch) == 2


def test_a_count_that_cannot_fit_in_memory(go):
    if not hasattr(os, "sysconf"):
        pytest.skip("the size of memory is unknown here")
    with pytest.raises(ValueError, match="count of 1000000000 needs about"):
        go.Batch(10**9)


def test_sampling_can_keep_the_pass_for_last(go):
    batch = go.Batch(200, (1, 3), seed=0)
    assert set(batch.sample(passes=False).tolist()) == {0, 1, 2}
    batch.step([1] * 200)
    assert set(batch.sample(passes=False).tolist()) == {3}


def test_each_row_has_its_own_komi(go):
    batch = go.Batch(3, 2, komi=[0.5, -3, 7])
    batch.set_board(2, go.Board(2, komi=1))
    for expected in [-0.5, 3, -1], [-0.5, 3, -7]:
        batch = pickle.loads(pickle.dumps(batch))
        batch.step([4] * 3)
        assert batch.step([4] * 3).score.tolist() == expected
    with pytest.raises(ValueError, match="one for each of 3 rows"):
        go.Batch(3, 2, komi=[1, 2])


def test_a_pickle_of_format_2(go):
    batch = pickle.loads((SAMPLES / "batch-format-2.pickle").read_bytes())
    assert [(batch.board(row).komi, batch.board(row).moves) for row in range(2)] == [
        (0.5, [(1, 4)]),
        (-3, [(1, 0)]),
    ]
