"""What mypy makes of a user's program."""

import re

import pytest
from helpers import ROOT, run_python

PROGRAM = """
from typing import assert_type
import numpy as np
from numpy.typing import NDArray
import ponnuki

stones, player, captured, passes, moves, is_over = ponnuki.step(np.zeros((9, 9), np.int8), 1, 40)
assert_type((player, captured, passes, moves, is_over), tuple[int, int, int, int, bool])
assert_type(ponnuki.ko_point(stones, 40, captured), int | None)
assert_type(ponnuki.area_score(np.zeros((9, 9), np.int8)), float)
stack = ponnuki.step(np.zeros((4, 9, 9), np.int8), 1, np.arange(4))
assert_type(stack[5], NDArray[np.bool_])
board = ponnuki.Board(9, "japanese")
assert_type(board["E5"], int)
board.observe(["own", "legal"])
ponnuki.Board(9, "japnese")  # wrong
board.observe("alphago")  # wrong
board.observe(["own", "eyes"])  # wrong
board.playouts(1, policy="heavy")  # wrong
board.solve("E5").status == "living"  # wrong
ponnuki.sgf.loads("(;)").board(rules="chines")  # wrong
player.upper()  # wrong
"""


def test_mypy_knows_the_results_and_refuses_misspelt_options(compiled, tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "program.py").write_text(PROGRAM)
    output = run_python(
        "-m", "mypy", "--strict", "--follow-imports=silent", "program.py", cwd=tmp_path
    ).stdout
    wrong = {number for number, line in enumerate(PROGRAM.splitlines(), 1) if line.endswith("# wrong")}
    assert set(map(int, re.findall(r"program.py:(\d+): error", output))) == wrong, output


def test_the_guides_pass_a_type_checker(compiled, tmp_path):
    pytest.importorskip("mypy")
    for guide in (ROOT / "docs" / "guides").glob("*.md"):
        code = "\n".join(re.findall(r"(?s)```python\n(.*?)```", guide.read_text("utf-8")))
        (tmp_path / f"guide_{guide.stem.replace('-', '_')}.py").write_text(code, "utf-8")
    # Only ponnuki's and NumPy's types are in question, and the others take long to read.
    others = ",".join(f"{name}.*" for name in ("torch", "jax", "dask", "distributed", "matplotlib", "pandas"))
    (tmp_path / "mypy.ini").write_text(f"[mypy]\n[mypy-{others}]\nfollow_imports = skip\n")
    options = ["--check-untyped-defs", "--ignore-missing-imports", "--follow-imports=silent"]
    checked = run_python("-m", "mypy", *options, ".", cwd=tmp_path)
    assert checked.stdout.startswith("Success"), checked.stdout
