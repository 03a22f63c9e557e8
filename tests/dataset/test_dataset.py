import json
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from helpers import SAMPLES, naive_planes, random_board, run_python

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links and named pipes")


def contents(go, folder):
    return [{name: array.tolist() for name, array in shard.items()} for shard in go.dataset.read(folder)]


@pytest.mark.filterwarnings("ignore:.*cut off")
def test_every_row_matches_its_source(go, records, tmp_path):
    manifest = go.dataset.build(records, tmp_path / "data", encoding="leela", history=2, shard_size=97)
    assert manifest == json.loads((tmp_path / "data" / "manifest.json").read_text())
    assert (manifest["format"], manifest["games"], manifest["positions"]) == (1, 143, 704)
    assert [(entry["path"][-7:], entry["games_kept"]) for entry in manifest["skipped"]] == [
        ("bad.sgf", 0),
        ("two.SGF", 2),
    ]
    assert manifest["games_without_result"] == 37
    assert ["cut.sgf" in warning for warning in manifest["warnings"]] == [True]
    seen = set()
    for shard in go.dataset.read(tmp_path / "data"):
        assert len(shard["planes"]) <= 97
        for row, (source, move) in enumerate(zip(shard["game"], shard["move"], strict=True)):
            path, index = shard["source_path"][source], shard["source_index"][source]
            games = go.sgf.load_all(path)
            game = [next(games) for _ in range(index + 1)][-1]
            player, action = game.moves[move]
            past = [game.board(number).stones for number in range(move + 1)]
            assert np.array_equal(shard["planes"][row], naive_planes(past, player, "leela", 2))
            assert [shard[name][row] for name in ("player", "action", "outcome", "outcome_known")] == [
                *[player, action, player * (game.winner or 0), game.result is not None]
            ]
            seen.add((path, index, move))
    assert len(seen) == 704


def test_an_interrupted_build_resumes(go, records, tmp_path):
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    def shards_written():
        before = {path.name: path.stat().st_ino for path in folder.glob("*.npz")}
        go.dataset.build(records, folder, shard_size=200)
        return sorted(
            path.name[6:-4] for path in folder.glob("*.npz") if before.get(path.name) != path.stat().st_ino
        )

    folder = tmp_path / "data"
    with pytest.raises(KeyboardInterrupt):
        go.dataset.build(records, folder, shard_size=200, progress=interrupt)
    with pytest.raises(ValueError, match="run it again"):
        contents(go, folder)
    assert [len(shards_written()), len(shards_written())] == [4, 0]
    (folder / "shard-000001-000.npz").write_bytes(b"cut")
    (records / "bad.sgf").write_text("(;SZ[3];B[bb])")
    assert shards_written() == ["000000-000", "000001-000"]
    go.dataset.build(records, tmp_path / "fresh", shard_size=200)
    assert contents(go, folder) == contents(go, tmp_path / "fresh")
    for path in records.glob("1*.sgf"):
        path.unlink()
    manifest = go.dataset.build(records, folder, shard_size=200)
    assert {path.name for path in folder.glob("*.npz")} == {shard["file"] for shard in manifest["shards"]}


def test_a_process_pool_gives_the_same_shards(go, records, tmp_path):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        go.dataset.build(records, tmp_path / "pool", executor=pool)
    go.dataset.build(records, tmp_path / "serial")
    assert contents(go, tmp_path / "pool") == contents(go, tmp_path / "serial")


def test_a_dask_cluster_gives_the_same_data(go, records, tmp_path):
    distributed = pytest.importorskip("distributed")
    local = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with (
        distributed.LocalCluster(n_workers=2, scheduler_kwargs={"dashboard": False}, **local) as cluster,
        distributed.Client(cluster) as client,
    ):
        go.dataset.build(records, tmp_path / "dask", executor=client.get_executor())
        packed = go.dataset.pack(records, tmp_path / "dask-packed", executor=client.get_executor())
    assert packed == go.dataset.pack(records, tmp_path / "packed")  # which has the files' CRCs
    go.dataset.build(records, tmp_path / "serial")
    assert contents(go, tmp_path / "dask") == contents(go, tmp_path / "serial")


def test_other_data_is_never_overwritten(go, records, tmp_path):
    go.dataset.build(records / "000.sgf", tmp_path / "data")
    with pytest.raises(ValueError, match="other options"):
        go.dataset.build(records, tmp_path / "data", encoding="pgx")
    with pytest.raises(ValueError, match="from other files, such as .*000.sgf"):
        go.dataset.build(records / "001.sgf", tmp_path / "data")
    assert len(contents(go, tmp_path / "data")[0]["action"]) == 5
    assert go.dataset.build(records.glob("00[01].sgf"), tmp_path / "data")["games"] == 2
    (tmp_path / "manifest.json").write_text('{"format": 2, "shards": []}')
    with pytest.raises(ValueError, match="cannot resume"):
        go.dataset.build(records, tmp_path)
    with pytest.raises(ValueError, match="format 2"):
        contents(go, tmp_path)
    for paths, options in [([], {}), (tmp_path / "missing", {}), (records, {"encoding": "other"})]:
        with pytest.raises(ValueError, match="must"):
            go.dataset.build(paths, tmp_path / "unmade", **options)
    assert not (tmp_path / "unmade").exists()


def test_an_illegal_move_is_marked(go, tmp_path):
    (tmp_path / "game.sgf").write_text("(;SZ[3];B[aa];W[aa];B[])")
    go.dataset.build(tmp_path / "game.sgf", tmp_path / "data")
    assert contents(go, tmp_path / "data")[0]["legal"] == [True, False, True]


def test_a_stored_data_set_of_format_1_reads(go):
    (shard,) = contents(go, SAMPLES / "dataset-format-1")
    assert np.array(shard.pop("planes")).sum(axis=(2, 3)).tolist() == [[0, 0, 9], [0, 1, 0]]
    assert shard == {
        **{"action": [4, 9], "player": [1, -1], "outcome": [1, -1], "outcome_known": [True, True]},
        **{
            "legal": [True, True],
            "move": [0, 1],
            "game": [0, 0],
            "source_path": ["game.sgf"],
            "source_index": [0],
        },
    }


def oversized(path):
    with path.open("wb") as file:
        file.truncate(257 * 2**20)


@posix_only
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.symlink_to("nowhere"), "No such file"),
        (lambda path: path.symlink_to(path), "symbolic link"),
        (lambda path: path.symlink_to("/dev/zero"), "Not a regular file"),
        (lambda path: os.mkfifo(path), "Not a regular file"),
        (oversized, "at most 256 MiB"),
    ],
)
def test_a_file_that_cannot_be_opened_is_skipped_and_listed(go, tmp_path, make, cause):
    from ponnuki.cli import main

    (tmp_path / "good.sgf").write_text("(;SZ[3];B[aa])")
    make(tmp_path / "bad.sgf")
    manifest = go.dataset.build(tmp_path, tmp_path / "data")
    (skipped,) = manifest["skipped"]
    assert (manifest["games"], skipped["path"][-7:], cause in skipped["error"]) == (1, "bad.sgf", True)
    assert main(["replay", str(tmp_path)]) == 1


@posix_only
def test_a_folder_that_cannot_be_listed_is_skipped_and_listed(go, tmp_path, monkeypatch):
    def refusing(folder):
        if folder.name == "closed":
            raise PermissionError
        return iterdir(folder)

    (tmp_path / "closed").mkdir()
    (tmp_path / "good.sgf").write_text("(;SZ[3];B[aa])")
    iterdir = type(tmp_path).iterdir
    monkeypatch.setattr(type(tmp_path), "iterdir", refusing)
    manifest = go.dataset.build(tmp_path, tmp_path / "data")
    assert [skipped["path"] for skipped in manifest["skipped"]] == [str(tmp_path / "closed")]


@posix_only
def test_linked_folders_are_followed_once(go, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("records/real", "elsewhere"):
        os.makedirs(name)
        (tmp_path / name / "game.sgf").write_text("(;SZ[3];B[aa])")
    os.symlink("real", "records/alias")
    os.symlink("../elsewhere", "records/link")
    os.symlink("../records", "elsewhere/loop")
    go.dataset.build("records", "data")
    assert contents(go, "data")[0]["source_path"] == ["records/link/game.sgf", "records/real/game.sgf"]


def test_a_second_build_is_refused_while_the_first_runs(go, records, tmp_path):
    folder, refusals = tmp_path / "data", []

    def intrude(done, total):
        if done == 0:
            with pytest.raises(ValueError, match="another build is running"):
                go.dataset.build(records, folder)
            refusals.append(run_python("-m", "ponnuki", "dataset", records, "-o", folder, "--shards").stderr)

    assert go.dataset.build(records, folder, progress=intrude)["games"] == 143
    assert ["another build is running" in refusal for refusal in refusals] == [True]


def test_a_killed_build_leaves_no_lock(go, records, tmp_path):
    script = "import sys, ponnuki; ponnuki.dataset.build(*sys.argv[1:], progress=lambda *_: input('held\\n'))"
    command = [sys.executable, "-c", script, records, tmp_path / "data"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "held\n"
        process.kill()
        process.wait()
    assert go.dataset.build(records, tmp_path / "data")["games"] == 143


def test_damaged_notes_are_redone_or_named(go, tmp_path):
    record, folder = tmp_path / "game.sgf", tmp_path / "data"
    record.write_text("(;SZ[3];B[aa])")
    go.dataset.build(record, folder)
    for text in ["{}", "[", '{"settings": {}, "sources": 3}', "[" * 100_000]:
        (folder / ".receipts" / "build.json").write_text(text)
        with pytest.raises(ValueError, match="build.json is missing or damaged"):
            go.dataset.build(record, folder)
    shard = folder / "shard-000000-000.npz"
    shard.write_bytes(shard.read_bytes()[:-40])
    with pytest.raises(ValueError, match="shard-000000-000.npz is damaged"):
        contents(go, folder)


@pytest.mark.skipif(not hasattr(os, "sysconf"), reason="the size of memory is unknown here")
def test_a_history_that_cannot_fit_in_memory_leaves_the_folder_usable(go, tmp_path):
    (tmp_path / "game.sgf").write_text("(;B[aa])")
    with pytest.raises(ValueError, match="history of 10000.* needs about"):
        go.dataset.build(tmp_path / "game.sgf", tmp_path / "data", history=10_000, shard_size=10**7)
    assert go.dataset.build(tmp_path / "game.sgf", tmp_path / "data")["positions"] == 1


@pytest.mark.parametrize("leaves_a_mount_point", [False, True])
def test_a_folder_that_has_gone_missing_takes_no_games_with_it(go, tmp_path, leaves_a_mount_point):
    folders = [tmp_path / "here", tmp_path / "mounted"]
    for folder in folders:
        folder.mkdir()
        (folder / "game.sgf").write_text("(;SZ[3];B[aa])")
    go.dataset.build(folders, tmp_path / "data")
    folders[1].rename(tmp_path / "away")
    if leaves_a_mount_point:
        folders[1].mkdir()
    with pytest.raises(ValueError, match="from other files"):
        go.dataset.build(folders, tmp_path / "data")
    assert len(contents(go, tmp_path / "data")[0]["action"]) == 2


@posix_only
def test_a_file_with_several_names_is_taken_once(go, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.sgf").write_text("(;SZ[3];B[aa])")
    (tmp_path / "in" / "b.sgf").symlink_to("a.sgf")
    assert go.dataset.build(["in", tmp_path / "in" / "a.sgf"], "data")["games"] == 1


@posix_only
def test_reading_the_lock_file_does_not_release_it(go, tmp_path):
    (tmp_path / "a.sgf").write_text("(;SZ[3];B[aa])")
    complaints = []

    def back_up_and_intrude(done, total):
        if not done:
            (tmp_path / "data" / ".receipts" / "lock").read_bytes()
            complaints.append(
                run_python("-m", "ponnuki", "dataset", "a.sgf", "-o", "data", "--shards", cwd=tmp_path).stderr
            )

    go.dataset.build(tmp_path / "a.sgf", tmp_path / "data", progress=back_up_and_intrude)
    assert "another build is running" in complaints[0]


def test_building_again_mends_a_damaged_shard(go, tmp_path):
    (tmp_path / "game.sgf").write_text(go.sgf.dumps(random_board(go, np.random.default_rng(0), 5, 20)))
    path = tmp_path / "out" / go.dataset.build(tmp_path / "game.sgf", tmp_path / "out")["shards"][0]["file"]
    whole = path.read_bytes()
    for place in (8, 100, 400):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 255]) + whole[place + 1 :])
        go.dataset.build(tmp_path / "game.sgf", tmp_path / "out")
        assert next(go.dataset.read(tmp_path / "out"))["planes"].shape == (20, 17, 5, 5)


def test_a_shard_is_whole_however_its_planes_are_read(go, tmp_path, monkeypatch):
    monkeypatch.setattr("ponnuki.dataset._export._READ_AT_ONCE", 3)
    boards = [random_board(go, np.random.default_rng(seed), 4, 9) for seed in range(2)]
    go.sgf.dump(boards, tmp_path / "games.sgf")
    go.dataset.build(tmp_path / "games.sgf", tmp_path / "shards", shard_size=11)
    go.dataset.pack(tmp_path / "games.sgf", tmp_path / "packed")
    shards, expected = list(go.dataset.read(tmp_path / "shards")), go.dataset.open(tmp_path / "packed")[:]
    assert [shard["game"].tolist() for shard in shards] == [[0] * 9 + [1] * 2, [0] * 7]
    for name in ("planes", "action", "move"):
        assert np.array_equal(np.concatenate([shard[name] for shard in shards]), expected[name])
