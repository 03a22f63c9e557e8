import json
import math
import multiprocessing
import shutil
from concurrent.futures import Future, ProcessPoolExecutor

import numpy as np
import pytest
from helpers import run_python


def stored(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_the_manifest(go, records, tmp_path):
    manifest = go.dataset.pack(records, tmp_path / "packed")
    built = go.dataset.build(records, tmp_path / "built")
    assert manifest == json.loads((tmp_path / "packed" / "manifest.json").read_text())
    for name in ("games", "games_without_result", "positions", "skipped", "warnings"):
        assert manifest[name] == built[name] != 0
    assert [(size["shape"], size["games"]) for size in manifest["sizes"]] == [([3, 3], 17), ([3, 4], 126)]
    data = go.dataset.open(tmp_path / "packed", size=3)
    assert [data.source(game) for game in (0, 16)] == [
        (str(records / "000.sgf"), 0),
        (str(records / "deep" / "two.SGF"), 1),
    ]


def test_packing_again_redoes_only_a_folder_that_has_changed(go, records, tmp_path):
    def interrupt(done, total):
        if done == 128:
            raise KeyboardInterrupt

    def was_packed_afresh():
        reports = []
        go.dataset.pack(records, folder, progress=lambda *report: reports.append(report))
        assert reports[-1][0] == reports[-1][1]
        shutil.rmtree(tmp_path / "fresh", ignore_errors=True)
        go.dataset.pack(records, tmp_path / "fresh")
        assert stored(folder) == stored(tmp_path / "fresh")
        return reports[0][0] == 0

    folder = tmp_path / "data"
    with pytest.raises(KeyboardInterrupt):
        go.dataset.pack(records, folder, progress=interrupt)
    with pytest.raises(ValueError, match="run it again"):
        go.dataset.open(folder, size=3)
    assert [was_packed_afresh(), was_packed_afresh()] == [True, False]
    (folder / "3x3.games").write_bytes((folder / "3x3.games").read_bytes()[::-1])
    assert was_packed_afresh()
    (records / "bad.sgf").write_text("(;SZ[5];B[bb])")
    assert was_packed_afresh()
    (records / "bad.sgf").unlink()
    assert was_packed_afresh()


@pytest.mark.parametrize(
    ("fatal", "games"),
    [("_store.Store.summary", 17), ("_pack._publish", 17), ("_store.Store.linked_to_usual_name", 18)],
)
def test_a_pack_that_is_killed_leaves_the_old_games_or_the_new(go, records, tmp_path, fatal, games):
    script = f"""
import os, sys
from ponnuki.dataset import _pack, _store, pack
{fatal} = lambda *arguments, **options: os._exit(9)
pack(*sys.argv[1:])
"""
    go.dataset.pack(records, tmp_path / "data")
    (records / "bad.sgf").write_text("(;SZ[3];B[bb])")
    assert run_python("-c", script, records, tmp_path / "data").returncode == 9
    assert go.dataset.open(tmp_path / "data", size=3).games == games
    assert go.dataset.pack(records, tmp_path / "data")["sizes"][0]["games"] == 18


def test_packing_again_while_the_old_files_cannot_be_deleted(go, records, tmp_path, monkeypatch):
    def refuse_open_files(path, missing_ok=False):
        if path.suffix != ".tmp":
            raise PermissionError  # as Windows does

    go.dataset.pack(records, tmp_path / "data")
    reader = go.dataset.open(tmp_path / "data", size=3)
    (records / "bad.sgf").write_text("(;SZ[3];B[bb])")
    monkeypatch.setattr(type(tmp_path), "unlink", refuse_open_files)
    go.dataset.pack(records, tmp_path / "data")
    assert (len(reader[:]["action"]) + 1, reader.source(16)[1]) == (
        len(go.dataset.open(tmp_path / "data", size=3)),
        1,
    )


def test_a_task_that_outlives_its_call_writes_nothing(go, records, tmp_path):
    class Unstoppable:
        def submit(self, *call):
            late.append(call)
            (future := Future()).set_exception(KeyboardInterrupt())
            return future

    for make in (go.dataset.pack, go.dataset.build):
        late, folder = [], tmp_path / make.__name__
        with pytest.raises(KeyboardInterrupt):
            make(records, folder, executor=Unstoppable())
        before = set(folder.rglob("*"))
        assert [bool(function(*arguments)) for function, *arguments in late] == [True] * 3
        assert set(folder.rglob("*")) == before


def test_a_bad_game_is_listed_and_the_rest_are_kept(go, tmp_path):
    good = "(;SZ[3];B[aa])\n"
    (tmp_path / "self-play.sgfs").write_text(f"{good}(;SZ[3];B[zz])\n{good}(;SZ[3];B[aa\n{good}")
    manifest = go.dataset.pack(tmp_path, tmp_path / "data")
    assert (manifest["games"], [entry["games_kept"] for entry in manifest["skipped"]]) == (3, [3, 3])


def test_a_process_pool_gives_the_same_files(go, records, tmp_path, monkeypatch):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        go.dataset.pack(records, tmp_path / "pool", executor=pool)
    monkeypatch.setattr(go.dataset._pack, "_MAX_BUFFERED_BYTES", 500)  # so it writes many times
    go.dataset.pack(records, tmp_path / "serial")
    assert stored(tmp_path / "pool") == stored(tmp_path / "serial")


def test_kinds_of_data_set_are_kept_apart(go, records, tmp_path):
    game, dataset = records / "000.sgf", go.dataset
    makers = {
        "built": lambda folder: dataset.build(game, folder),
        "packed": lambda folder: dataset.pack(game, folder),
        "written": dataset.Writer,
    }
    for name, make in makers.items():
        make(tmp_path / name)
        before = stored(tmp_path / name)
        for other in makers.keys() - {name}:
            with pytest.raises(ValueError, match="holds"):
                makers[other](tmp_path / name)
        assert stored(tmp_path / name) == before
    with pytest.raises(ValueError, match="for dataset.read"):
        dataset.open(tmp_path / "built")
    with pytest.raises(ValueError, match="for dataset.open"):
        next(dataset.read(tmp_path / "packed"))
    with pytest.raises(FileNotFoundError):
        dataset.open(tmp_path / "missing")


def test_results_and_komi(go, tmp_path):
    scores = {"B+3.5": 3.5, "w+12": -12, "W+0,5 points": -0.5, "B+1.75": 3.5, "0": 0, "Draw": 0}
    scores |= dict.fromkeys(["B+R", "W+Time", "B+", "B+0", "?", "B+2 stones", "B+1e99"], math.nan)
    text = "".join(f"(;SZ[3]KM[{komi}]RE[{result}];W[aa])" for komi, result in enumerate(scores))
    (tmp_path / "games.sgf").write_text(f"{text}(;SZ[3]RU[Japanese];B[aa])(;SZ[3])")
    assert go.dataset.pack(tmp_path / "games.sgf", tmp_path / "data")["games_without_result"] == 3
    found = go.dataset.open(tmp_path / "data")[:]
    assert np.array_equal(found["score"], [*scores.values(), math.nan], equal_nan=True)
    assert found["komi"].tolist() == [*range(len(scores)), 0]
    assert found["outcome"][:7].tolist() == [-1, 1, 1, -1, 0, 0, -1]


def test_a_worker_hands_on_its_games_once_they_fill_a_chunk(go, tmp_path, monkeypatch):
    """That bounds the memory for a file of any size."""
    monkeypatch.setattr("ponnuki.dataset._records._MAX_CHUNK_BYTES", 500)
    made, chunk = [], go.dataset._records.Chunk
    monkeypatch.setattr("ponnuki.dataset._records.Chunk", lambda: made.append(chunk()) or made[-1])
    short, long = "(;SZ[9]KM[7];B[aa])", "(;SZ[9]KM[7]" + ";B[];W[]" * 200 + ")"
    (tmp_path / "games.sgf").write_text(short + long + short + short)
    go.dataset.pack(tmp_path / "games.sgf", tmp_path / "packed")
    assert [len(each.games) for each in made] == [2, 2]
