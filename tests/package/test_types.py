"""What mypy makes of a user's program."""

import re

import pytest
from helpers import run_python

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
