import json
import math
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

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
    assert len(stored(tmp_path / "packed")) == 5


def test_an_interrupted_pack_resumes(go, records, tmp_path):
    def interrupt(done, total):
        if done == 128:
            raise KeyboardInterrupt

    def files_done_at_the_start():
        reports = []
        go.dataset.pack(records, folder, progress=lambda *report: reports.append(report))
        assert reports[-1][0] == reports[-1][1]
        go.dataset.pack(records, tmp_path / "fresh")
        assert stored(folder) == stored(tmp_path / "fresh")
        return reports[0][0]

    folder = tmp_path / "data"
    with pytest.raises(KeyboardInterrupt):
        go.dataset.pack(records, folder, progress=interrupt)
    with pytest.raises(ValueError, match="run it again"):
        go.dataset.open(folder, size=3)
    with pytest.raises(ValueError, match="other options"):
        go.dataset.build(records, folder)
    part = folder / "shard-000001-000.part"
    part.write_bytes(bytes(part.stat().st_size))  # as after a power cut
    assert [files_done_at_the_start(), files_done_at_the_start()] == [64, 143]
    (folder / "3x3.games").write_bytes((folder / "3x3.games").read_bytes()[::-1])
    assert files_done_at_the_start() == 0
    (records / "bad.sgf").write_text("(;SZ[5];B[bb])")
    assert files_done_at_the_start() == 0
    (records / "bad.sgf").unlink()
    assert files_done_at_the_start() == 0


@pytest.mark.parametrize("fatal", ["_store.append", "_pack._crcs", "_job.Job.finish"])
def test_a_pack_that_is_killed_while_it_joins_its_parts_resumes(go, records, tmp_path, fatal):
    script = f"""
import os, sys
from ponnuki.dataset import _job, _pack, _store, pack
{fatal} = lambda *arguments, **options: os._exit(9)
pack(*sys.argv[1:])
"""
    assert run_python("-c", script, records, tmp_path / "data").returncode == 9
    with pytest.raises(ValueError, match="run it again"):
        go.dataset.open(tmp_path / "data", size=3)
    reports = []
    go.dataset.pack(records, tmp_path / "data", progress=lambda *report: reports.append(report))
    go.dataset.pack(records, tmp_path / "fresh")
    assert (reports, stored(tmp_path / "data")) == ([(143, 143)], stored(tmp_path / "fresh"))


def test_a_process_pool_gives_the_same_files(go, records, tmp_path, monkeypatch):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        go.dataset.pack(records, tmp_path / "pool", executor=pool)
    monkeypatch.setattr(go.dataset._pack, "_MAX_BYTES_HELD", 500)  # so each task writes many parts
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
