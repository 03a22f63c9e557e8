import errno
import math
import os
import pickle
import subprocess
import sys
import threading

import numpy as np
import pytest
from helpers import play, random_board, run_python

# Writes games for ever, and says when each has been flushed. Komi and score say whose it is, and which.
ENDLESS = """
import itertools, sys, ponnuki
board = ponnuki.Board(3, komi=int(sys.argv[2]))
board.play(4), board.play(0)
writer = ponnuki.dataset.Writer(sys.argv[1], flush_every=3)
for number in itertools.count(1):
    writer.append(board, [[number] * 10] * 2, score=number)
    if number % 3 == 0:
        print(number, flush=True)
"""


def test_games_come_back_with_their_policies_and_outcomes(go, tmp_path):
    finished = play(go.Board(3, "aga", komi=0.5, handicap=[0, 8]), "wB2 bpass wpass")
    resigned = go.Board.from_array(np.eye(3, dtype=np.int8), go.WHITE)
    resigned.play(1)
    policies = np.random.default_rng(0).random((3, 10), np.float32) * (np.arange(10) % 3 == 0)
    with go.dataset.Writer(tmp_path) as writer:
        writer.append(finished, policies)
        writer.append(finished, [None, policies[1].tolist(), None], score=-2)
        writer.append(resigned, winner=go.WHITE)
        writer.append(resigned, winner=0)
        writer.append(go.Board(3), winner=0)
    data = go.dataset.open(tmp_path, encoding="katago")
    found, nothing = data[:], [0] * 10
    assert found["policy"].tolist() == [*policies.tolist(), nothing, policies[1].tolist(), *[nothing] * 3]
    assert np.array_equal(
        found["score"], [finished.outcome().score] * 3 + [-2] * 3 + [math.nan, 0], equal_nan=True
    )
    assert found["outcome"].tolist() == [finished.winner * player for player in (-1, 1, -1)] + [
        1,
        -1,
        1,
        1,
        0,
    ]
    assert (data.games, found["outcome_known"].all()) == (4, True)
    for board, row in (finished, 2), (finished, 1), (finished, 0), (resigned, 6):
        assert board.undo() == found["action"][row]
        assert np.array_equal(found["planes"][row], board.observe("katago"))
        assert np.array_equal(found["globals"][row], board.observe_globals())


def test_a_starting_ko_the_largest_board_and_sparse_policies(go, tmp_path):
    ko = go.Board.from_array([[0, 1, -1, 0], [1, 0, 1, -1], [0, 1, -1, 0]], go.WHITE, ko_point=5)
    large = go.Board(250, "japanese")
    masks = ko.legal_mask(), large.legal_mask()
    ko.play(0 if masks[0][0] else 3), large.play(62499)
    with go.dataset.Writer(tmp_path) as writer:
        writer.append(ko, winner=1)
        writer.append(large, [np.arange(62501) > 62498], winner=1)
    assert not masks[0][5]
    for board, mask in zip((ko, large), masks, strict=True):
        assert np.array_equal(go.dataset.open(tmp_path, size=board.shape)[0]["legal_mask"], mask)
    assert np.flatnonzero(go.dataset.open(tmp_path, size=250)[0]["policy"]).tolist() == [62499, 62500]
    assert (tmp_path / "250x250.games").stat().st_size < 100


def test_a_reader_sees_what_was_flushed_before_it_opened(go, tmp_path):
    board, first = (
        random_board(go, np.random.default_rng(0), 3, 2),
        go.dataset.Writer(tmp_path, flush_every=2),
    )
    second, empty = go.dataset.Writer(tmp_path), go.dataset.open(tmp_path, size=3)
    assert (len(empty), list(empty.batches(4, seed=0)), empty[:]["planes"].shape) == (0, [], (0, 17, 3, 3))
    second.append(board, score=4)
    for score in (1, 2, 3):
        first.append(board, score=score)
    early = go.dataset.open(tmp_path)
    first.close()
    del second  # as a file does, it flushes when it is dropped
    assert [data[::2]["score"].tolist() for data in (early, go.dataset.open(tmp_path))] == [
        [1, 2],
        [1, 2, 3, 4],
    ]
    with pytest.raises(ValueError, match="closed"):
        first.append(board, score=1)
    with pytest.raises(TypeError, match="each process"):
        pickle.dumps(first)


def test_writers_share_a_folder_with_a_reader_and_lose_no_flushed_game_when_killed(go, tmp_path):
    command, flushed = [sys.executable, "-c", ENDLESS, str(tmp_path)], {}
    writers = [subprocess.Popen([*command, str(komi)], stdout=subprocess.PIPE) for komi in range(2)]
    try:
        for _ in range(10):
            flushed = {komi: int(writer.stdout.readline()) for komi, writer in enumerate(writers)}
            newest = go.dataset.open(tmp_path)[-6:]
            assert np.array_equal(newest["policy"][:, 0], newest["score"])
    finally:
        for writer in writers:
            writer.kill(), writer.communicate()
    for path in tmp_path.glob("3x3.*"):  # what a kill in the middle of a flush leaves
        path.write_bytes(path.read_bytes() + b"half a game")
    with go.dataset.Writer(tmp_path) as writer:
        writer.append(play(go.Board(3, komi=2), "bA1 wB2"), score=1)
    found = go.dataset.open(tmp_path)[::2]
    for komi, least in {**flushed, 2: 1}.items():
        scores = found["score"][found["komi"] == komi].tolist()
        assert scores == list(range(1, max(len(scores), least) + 1))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_does_not_write_its_parent_s_games_again(go, tmp_path):
    script = """
import os, sys, ponnuki
board, writer = ponnuki.Board(3), ponnuki.dataset.Writer(sys.argv[1])
board.play(4)
writer.append(board, score=1)
if os.fork():
    os.wait()
else:
    writer.append(board, score=2)
"""
    assert run_python("-c", script, tmp_path).returncode == 0
    assert go.dataset.open(tmp_path)[:]["score"].tolist() == [2, 1]


def test_bad_games_are_refused_and_leave_no_trace(go, tmp_path):
    board, row = play(go.Board(3), "bA1"), [0.1] * 10
    with go.dataset.Writer(tmp_path) as writer:
        for error, cause, policies, options in [
            (ValueError, "not over", None, {}),
            (ValueError, "each of 1 moves, not 2", [row, row], {"winner": 1}),
            (ValueError, r"policies\[0\] must be 10 numbers", [row[1:]], {"winner": 1}),
            (ValueError, "must be 10 numbers", [["a"] * 10], {"winner": 1}),
            *[(ValueError, "finite and not", [[bad] * 10], {"winner": 1}) for bad in (-1, math.nan, 1e99)],
            (TypeError, "policies", 3, {"winner": 1}),
            (ValueError, "winner", None, {"winner": 2}),
            (ValueError, "Black's lead", None, {"winner": -1, "score": 3}),
            (ValueError, "finite", None, {"score": math.nan}),
            (TypeError, "score", None, {"score": "B+3"}),
        ]:
            with pytest.raises(error, match=cause):
                writer.append(board, policies, **options)
        with pytest.raises(TypeError, match="Board"):
            writer.append(board.stones)
    assert len(go.dataset.open(tmp_path)) == 0


def one_move(go, size=3):
    board = go.Board(size)
    board.play(0)
    return board


@pytest.mark.parametrize("is_written", [False, True])
def test_an_interrupted_flush_writes_each_game_once(go, tmp_path, monkeypatch, is_written):
    append = go.dataset._store.Store.append

    def interrupted(*arguments):
        monkeypatch.undo()
        if is_written:
            append(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(go.dataset._store.Store, "append", interrupted)
    with pytest.raises(KeyboardInterrupt), go.dataset.Writer(tmp_path, flush_every=1) as writer:
        writer.append(one_move(go), winner=1)
    assert go.dataset.open(tmp_path).games == 1


def test_a_finalizer_or_a_handler_can_interrupt_a_flush(go, tmp_path, monkeypatch):
    append, writer, dropped = go.dataset._store.Store.append, go.dataset.Writer(tmp_path), []

    def interrupted(*arguments):
        monkeypatch.undo()
        dropped.clear()
        writer.append(one_move(go), score=3)
        writer.close()
        return append(*arguments)

    def flush():
        # Free-threaded Python finalizes an object at once only in the thread that made it.
        dropped.append(go.dataset.Writer(tmp_path))
        dropped[0].append(one_move(go), score=2)
        writer.flush()

    writer.append(one_move(go), score=1)
    monkeypatch.setattr(go.dataset._store.Store, "append", interrupted)
    flushing = threading.Thread(target=flush, daemon=True)
    flushing.start()
    flushing.join(30)
    assert go.dataset.open(tmp_path)[:]["score"].tolist() == [1, 2, 3]


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_a_worker_flushes_as_it_ends(go, tmp_path):
    code = f"""
import multiprocessing, ponnuki
board = ponnuki.Board(3)
board.play(0)
writers = [ponnuki.dataset.Writer({str(tmp_path)!r})]
def work():
    writers.append(ponnuki.dataset.Writer({str(tmp_path)!r}))
    for writer in writers:
        writer.append(board, winner=1)
worker = multiprocessing.get_context("fork").Process(target=work)
worker.start()
worker.join()
"""
    run_python("-c", code, check=True)
    assert go.dataset.open(tmp_path).games == 2


def test_one_damaged_size_does_not_hold_up_another(go, tmp_path):
    writer = go.dataset.Writer(tmp_path)
    writer.append(one_move(go), winner=1)
    writer.flush()
    assert len(go.dataset.open(tmp_path, size=5)) == 0
    stored = (tmp_path / "3x3.games").read_bytes()
    (tmp_path / "3x3.games").write_bytes(b"")
    for size in 2, 3, 5:
        writer.append(one_move(go, size), winner=1)
    with pytest.raises(ValueError, match="has been cut"):
        writer.flush()
    assert [go.dataset.open(tmp_path, size=size).games for size in (2, 5)] == [1, 1]
    (tmp_path / "3x3.games").write_bytes(stored)
    writer.close()
    assert go.dataset.open(tmp_path, size=3).games == 2


@pytest.mark.parametrize("policies", [None, [np.ones(10)]])
def test_an_index_that_points_at_another_game_is_refused(go, tmp_path, policies):
    with go.dataset.Writer(tmp_path) as writer:
        for score in range(4):
            writer.append(one_move(go), policies, score=score)
    with open(tmp_path / "3x3.index", "r+b") as index:
        index.seek(48 + (2 * 16) + 8)
        index.write(bytes(8))
    with pytest.raises(ValueError, match="damaged"):
        go.dataset.open(tmp_path)[2]


def test_healthy_data_is_not_called_damaged(go, tmp_path):
    records, packed, played = tmp_path / "records", tmp_path / "packed", tmp_path / "played"
    records.mkdir()
    (records / "b.sgf").write_text("(;SZ[3];B[aa])")
    go.dataset.pack(records, packed)
    stored = pickle.dumps(go.dataset.open(packed))
    (records / "a.sgf").write_text("(;SZ[3];B[aa];W[bb])")
    go.dataset.pack(records, packed)
    with pytest.raises(ValueError, match="packed again"):
        pickle.loads(stored)
    with go.dataset.Writer(played) as writer:
        writer.append(one_move(go), winner=1)
    with pytest.raises(ValueError, match=r"a Writer's games; choose another folder$"):
        go.dataset.pack(records, played)


def test_a_folder_that_has_lost_both_files_of_a_size_is_refused(go, tmp_path):
    writer = go.dataset.Writer(tmp_path, flush_every=1)
    for size in (3, 4):
        writer.append(play(go.Board(size), "bA1"), winner=1)
    for path in tmp_path.glob("3x3.*"):
        path.unlink()
    for call in (
        lambda: go.dataset.open(tmp_path),
        lambda: writer.append(play(go.Board(3), "bA1"), winner=1),
    ):
        with pytest.raises(ValueError, match="3x3.index is missing"):
            call()
    writer._closer.detach()
    writer._buffer._games.clear()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_forked_during_a_flush_does_not_keep_the_lock(go, tmp_path):
    script = """
import os, sys, time, ponnuki
from ponnuki.dataset import Writer, _store
board, writer, append = ponnuki.Board(3), Writer(sys.argv[1], flush_every=1), _store.Store.append
board.play(0)
lifeline, held_end = os.pipe()
def fork_and_append(*call):
    if os.fork() == 0:
        os.close(held_end), os.read(lifeline, 1), os._exit(0)
    _store.Store.append = append
    append(*call)
_store.Store.append = fork_and_append
writer.append(board, winner=1), writer.append(board, winner=1)
"""
    assert (run_python("-c", script, tmp_path).returncode, go.dataset.open(tmp_path).games) == (0, 2)


@pytest.mark.parametrize("code", ["ENOLCK", "EOPNOTSUPP"])
def test_a_folder_with_no_locks_still_has_one_writer_at_a_time(go, tmp_path, monkeypatch, code):
    def refuse(*_):
        raise OSError(getattr(errno, code), code)

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    (tmp_path / "a.sgf").write_text("(;SZ[9];B[ee])")
    with go.dataset._folder.locked(tmp_path / "packed"), pytest.raises(ValueError, match="another build"):
        go.dataset.pack(tmp_path / "a.sgf", tmp_path / "packed")
    assert go.dataset.pack(tmp_path / "a.sgf", tmp_path / "packed")["games"] == 1
    with go.dataset.Writer(tmp_path / "played") as writer:
        writer.append(go.sgf.load(tmp_path / "a.sgf").board(), winner=1)
    assert go.dataset.open(tmp_path / "played").games == 1
