"""A separate extension, built against the installed package."""

import ctypes
import importlib.util
import os
import shutil

import numpy as np
import pytest
from backends import using
from helpers import ROOT, random_board, run_python

pytest.importorskip("Cython")
pytest.importorskip("setuptools")


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("engine")
    shutil.copy(ROOT / "examples" / "cython_engine.pyx", folder)
    environment = {**os.environ, "CFLAGS": "-O0"}
    result = run_python(
        "-m", "Cython.Build.Cythonize", "-i", "cython_engine.pyx", cwd=folder, env=environment
    )
    assert result.returncode == 0, result.stdout + result.stderr
    (library,) = [*folder.glob("*.so"), *folder.glob("*.pyd")]
    spec = importlib.util.spec_from_file_location("cython_engine", library)
    with using("cython"):
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    return module


@pytest.mark.parametrize("size", [(2, 3), 9, 40])
def test_whole_games_without_the_gil(compiled, engine, size):
    game = random_board(compiled, np.random.default_rng(0), size, 1800, compiled.Rules())
    board, mask = np.zeros(game.shape, np.int8), np.empty(game.pass_action + 1, np.uint8)
    captured = engine.replay(board, 1, np.array([action for _, action in game.moves], np.intp))
    assert (board.tolist(), captured) == (game.stones.tolist(), game.captures(1) + game.captures(-1))
    history, rewound = [], game.copy()
    while rewound.move_count:
        rewound.undo()
        history.append(rewound.stones)
    assert engine.survey(board, game.player, np.array(history), mask) == game.score()
    assert mask.tolist() == game.legal_mask().tolist()


@pytest.mark.parametrize(
    ("cells", "player", "action", "status"),
    [
        *[
            ([[0, -1, 0]], 1, 1, -1),
            ([[0, -1, 0]], 1, 0, -2),
            ([[0] * 251], 1, 0, -10),
            ([[0, 2]], 1, 0, -11),
        ],
        *[([[0, 0]], 0, 0, -12), ([[0, 0]], 1, 3, -13), ([[0, 0]], 1, -1, -13)],
    ],
)
def test_statuses(engine, cells, player, action, status):
    board = np.array(cells, np.int8)
    assert (engine.replay(board, player, np.array([action], np.intp)), board.tolist()) == (status, cells)
    if -13 < status <= -10:
        with pytest.raises(ValueError, match=f"status {status}"):
            engine.survey(board, player, board[None], np.empty(board.size + 1, np.uint8))


def test_null_pointers_and_negative_counts(compiled):
    from ponnuki import capi

    api, pointer, size = ctypes.pythonapi, ctypes.c_void_p, ctypes.c_ssize_t
    name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", api))
    address_of = ctypes.PYFUNCTYPE(pointer, ctypes.py_object, ctypes.c_char_p)(("PyCapsule_GetPointer", api))
    capsule = capi.__pyx_capi__["legal_mask"]
    signature = ctypes.CFUNCTYPE(
        ctypes.c_int, pointer, size, size, ctypes.c_int, pointer, size, ctypes.c_int, pointer
    )
    legal_mask, board, mask = (
        signature(address_of(capsule, name_of(capsule))),
        bytes(4),
        ctypes.create_string_buffer(5),
    )
    for cells, count, out in [(None, 0, mask), (board, 1, mask), (board, -1, mask), (board, 0, None)]:
        assert legal_mask(cells, 2, 2, 1, None, count, False, out) == -14
    # Black can only die here, with the stone beside it. Any number but 0 allows that.
    suicides = ctypes.create_string_buffer(5)
    assert [
        (legal_mask(b"\0\1\xff\0", 1, 4, 1, None, 0, flag, suicides), suicides.raw[0]) for flag in (0, 4)
    ] == [(0, 0), (0, 1)]
    assert (mask.raw, legal_mask(board, 2, 2, 1, None, 0, False, mask), mask.raw) == (bytes(5), 0, b"\1" * 5)


def test_a_stored_ko_point(compiled, engine):
    moves = random_board(compiled, np.random.default_rng(1), 9, 300, "chinese").moves
    game, board, mask, kos = (
        compiled.Board(9, "chinese"),
        np.zeros((9, 9), np.int8),
        np.empty(82, np.uint8),
        0,
    )
    for player, action in moves:
        game.play(action)
        assert engine.play(board, player, action, mask) == (-1 if game.ko_point is None else game.ko_point)
        assert mask.tolist() == game.legal_mask().tolist()
        kos += game.ko_point is not None
    assert kos > 0
