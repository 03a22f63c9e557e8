import numpy as np
import pytest
from helpers import random_board


@pytest.fixture
def records(go, tmp_path):
    """Enough files for three tasks, of two sizes, with a collection, a bad file and one that is cut off."""
    folder, rng = tmp_path / "records", np.random.default_rng(0)
    (folder / "deep").mkdir(parents=True)
    for number in range(140):
        board = random_board(go, rng, (3, 4) if number % 10 else 3, 5)
        go.sgf.dump(board, folder / f"{number:03}.sgf", RE=["B+R", "W+1", "0", None][number % 4])
    (folder / "deep" / "two.SGF").write_text("(;SZ[3]RE[W+R];W[aa];W[bb])(;SZ[3];B[cc])(;SZ[99])")
    (folder / "cut.sgf").write_text("(;SZ[3];B[aa]")
    (folder / "bad.sgf").write_text("nonsense")
    (folder / "notes.txt").write_text("not a record")
    return folder
