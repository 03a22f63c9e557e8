"""A packed data set either gives the right answer or raises ValueError."""

import contextlib
import shutil
import sys

import numpy as np
import pytest
from helpers import SAMPLES, random_board

NAMES = ("3x3.index", "3x3.games")


@pytest.fixture
def folder(go, tmp_path):
    rng = np.random.default_rng(0)
    with go.dataset.Writer(tmp_path) as writer:
        for moves in (9, 2, 3):
            board = random_board(go, rng, 3, moves)
            writer.append(board, rng.random((board.move_count, 10)) < 0.2, score=1.5)
    return tmp_path


def test_every_changed_byte_is_noticed(go, folder, monkeypatch):
    monkeypatch.setattr(go.dataset._store, "_PAUSES", [0])
    for path in (folder / name for name in NAMES):
        whole = path.read_bytes()
        for place in range(len(whole)):
            path.write_bytes(whole[:place] + bytes([whole[place] ^ (1 << (place % 8))]) + whole[place + 1 :])
            with pytest.raises(ValueError, match="damaged|format"):
                go.dataset.open(folder)[:]
        path.write_bytes(whole)
    assert len(go.dataset.open(folder)[:]["action"]) == 14


@pytest.mark.parametrize("name", NAMES)
def test_a_cut_or_missing_file_is_noticed_at_once(go, folder, name):
    whole = (folder / name).read_bytes()
    for length in (len(whole) - 1, len(whole) - 16, 48, 7, 0, None):
        (folder / name).unlink() if length is None else (folder / name).write_bytes(whole[:length])
        with pytest.raises(ValueError, match=f"{name} is (damaged|missing)"):
            go.dataset.open(folder)
        writer = go.dataset.Writer(folder)
        writer.append(random_board(go, np.random.default_rng(0), 3, 1), winner=1)
        with pytest.raises(ValueError, match=f"{name} is (damaged|missing)"):
            writer.flush()
        (folder / name).write_bytes(whole)
        writer.close()
        whole = (folder / name).read_bytes()
    assert go.dataset.open(folder).games == 9


@pytest.mark.skipif(sys.platform == "win32", reason="a mapped file cannot be cut there")
@pytest.mark.parametrize("name", NAMES)
def test_a_file_that_is_cut_while_it_is_open(go, folder, name):
    data = go.dataset.open(folder)
    (folder / name).write_bytes(b"")
    with pytest.raises(ValueError, match="cut"):
        data[0]


def test_a_pack_that_has_lost_a_size_or_is_too_new(go, tmp_path):
    sample = SAMPLES / "packed-format-1" / "records"
    folder = shutil.copytree(sample, tmp_path / "data", copy_function=shutil.copyfile)
    for path in folder.glob("5x5.*"):
        path.unlink()
    with pytest.raises(ValueError, match="5x5.index is missing"):
        go.dataset.open(folder)
    (folder / "manifest.json").write_text('{"format": 4, "packed": "records"}')
    with pytest.raises(ValueError, match="format 4"):
        go.dataset.open(folder)


@pytest.mark.parametrize("encoding", ["alphazero", "katago"])
def test_nonsense_with_right_checksums_stays_within_bounds(go, folder, encoding):
    """The sanitizers are the judge of this one."""
    rng, path = np.random.default_rng(1), folder / "3x3.games"
    whole, refused = np.fromfile(path, "<u4"), 0
    sealed = 9 + int(whole[2]) + int(whole[3])
    first_policy_end = sealed + int(whole[sealed - int(whole[3])])
    for _ in range(60 if go.BACKEND == "python" else 400):
        words = whole.copy()
        for place in rng.integers(2, first_policy_end, rng.integers(1, 4)):
            words[place] ^= np.uint32(
                rng.choice([1 << rng.integers(32), rng.integers(512), rng.integers(2**32)])
            )
        for start, end in (0, sealed), (sealed, first_policy_end):
            checksum = go._backend.core.checksum(words[start + 2 : end].tobytes())
            words[start : start + 2] = checksum % 2**32, checksum >> 32
        path.write_bytes(words.tobytes())
        refused += 1
        with contextlib.suppress(ValueError):
            actions = next(go.dataset.open(folder, encoding=encoding).batches(14, seed=0))["action"]
            assert 0 <= actions.min() <= actions.max() <= 9
            refused -= 1
    assert 10 < refused < (55 if go.BACKEND == "python" else 380)


def test_an_index_from_a_newer_release_is_not_called_damaged(go, folder, monkeypatch):
    monkeypatch.setattr(go.dataset._store, "_PAUSES", [0])
    index = bytearray((folder / "3x3.index").read_bytes())
    index[len(go.dataset._store._MAGIC)] = 9
    (folder / "3x3.index").write_bytes(index)
    with pytest.raises(ValueError, match="has format 9"):
        go.dataset.open(folder)


def test_an_index_whose_entries_do_not_add_up_is_named(go, folder):
    index = folder / "3x3.index"
    index.write_bytes(index.read_bytes()[:-16] + bytes(16))
    with pytest.raises(ValueError, match="3x3.index is damaged: its entries do not add up"):
        go.dataset.open(folder)
