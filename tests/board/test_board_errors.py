"""Bad input to a Board."""

import contextlib
import pickle

import numpy as np
import pytest
from helpers import play, random_board, snapshot


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"size": 251}, ValueError, "size"),
        ({"size": 9.0}, TypeError, "size"),
        ({"rules": None}, TypeError, "rules"),
        ({"rules": "tibetan"}, ValueError, "rules"),
        ({"komi": np.nan}, ValueError, "komi"),
        ({"max_moves": -1}, ValueError, "max_moves"),
        *[({"handicap": count}, ValueError, "2 to 9") for count in (-1, 1, 10)],
        ({"handicap": 2.0}, TypeError, "handicap"),
        ({"handicap": "D4"}, TypeError, "handicap"),
        ({"size": 8, "handicap": 5}, ValueError, "2 to 4"),
        ({"size": 5, "handicap": 2}, ValueError, "0 or a list"),
        ({"handicap": ["D4", "d4"]}, ValueError, "extra D4"),
        ({"handicap": ["D4", "pass"]}, ValueError, "extra pass"),
        ({"size": (1, 2), "handicap": [0, 1]}, ValueError, "liberty"),
    ],
)
def test_bad_construction(go, options, error, message):
    with pytest.raises(error, match=message):
        go.Board(**options)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("O X\nX .", {}, "group at A2 has no liberties"),
        ("X .\n.", {}, "row 2 has 1 points"),
        ("X ?", {}, "holds '?'"),
        ("\n", {}, "no rows"),
        (". .", {"player": 0}, "player"),
        *[(". X . O .", {"ko_point": point}, "ko_point") for point in (0, 1, 2, 5, 6)],
    ],
)
def test_bad_positions(go, text, options, message):
    with pytest.raises(ValueError, match=message):
        go.Board.from_text(text, **options)
    with pytest.raises(ValueError, match=r"stones\[0, 1\]"):
        go.Board.from_array([[0, 257]])


def test_a_call_that_raises_changes_nothing(go):
    board = play(go.Board(3), "bB3 wC1 bA2")
    before = snapshot(board)
    for error, call, arguments in [
        *[
            (ValueError, board.play, [move])
            for move in (-1, 10, 2**64, "A3", "B3", "D1", (0, 3), (-1, 0), (1,))
        ],
        *[(TypeError, board.play, [move]) for move in (4.0, None, True, (1.0, 1), b"B2")],
        (ValueError, board.play, [4, 0]),
        (ValueError, board.is_legal, [10]),
        (ValueError, board.captures, [0]),
        (ValueError, board.group, ["B2"]),
        (ValueError, board.group, ["pass"]),
        (ValueError, board.score, [["B2"]]),
        (ValueError, board.ownership, [["pass"]]),
        (TypeError, board.score, ["B3"]),
        (ValueError, board.playouts, [0]),
        (ValueError, board.playouts, [10**12]),
        (ValueError, board.playouts, [1, -1]),
        (TypeError, board.playouts, [1, 0.5]),
        (ValueError, setattr, [board, "komi", np.inf]),
        (ValueError, setattr, [board, "player", 0]),
        (TypeError, setattr, [board, "player", True]),
        (ValueError, lambda: board.legal_mask(out=np.zeros(9, bool)), []),
        (RuntimeError, board.__init__, [19]),
        (ValueError, board.__setstate__, [None]),
    ]:
        with pytest.raises(error):
            call(*arguments)
        assert snapshot(board) == before


def test_new_without_init(go):
    board = go.Board.__new__(go.Board)
    arguments = {"play": [0], "is_legal": [0], "captures": [1], "group": [0], "playouts": [1]}
    arguments |= {"apply_events": [[]], "transformed": [1], "with_rules": ["aga"]}
    arguments |= {"ladder": [0], "solve": [0], "vertex": [0], "why_illegal": [0], "liberties_after": [0]}
    for name in dir(go.Board):
        if not name.startswith(("_", "from_")) and name not in ("komi", "rules"):
            with pytest.raises((RuntimeError, AttributeError)):
                getattr(board, name)(*arguments.get(name, []))
    for call in (str, pickle.dumps, lambda board: go.observe([board])):
        with pytest.raises(RuntimeError, match="never initialized"):
            call(board)


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("format", 5, "format 5.*upgrade"),
        ("format", None, "damaged"),
        ("shape", (300, 3), "damaged"),
        ("rules", ("ko",), "damaged"),
        ("handicap", -1, "damaged"),
        ("events", b"abc", "damaged"),
        *[
            ("events", np.array([event], "<i4").tobytes(), "damaged")
            for event in (0, 3, -31, 321, 292, 20, 41)
        ],
    ],
)
def test_a_damaged_or_newer_pickle(go, field, value, message):
    with pytest.raises(ValueError, match=message):
        go.Board.__new__(go.Board).__setstate__({**go.Board(3).__getstate__(), field: value})


def test_any_history_is_refused_or_usable(go):
    rng = np.random.default_rng(0)
    state, usable = random_board(go, rng, 4, 30).__getstate__(), 0
    for _ in range(300):
        events = np.frombuffer(state["events"], "<i4").copy()
        events[rng.integers(len(events), size=2)] ^= 1 << rng.integers(10, size=2)
        board = go.Board.__new__(go.Board)
        with contextlib.suppress(ValueError):
            board.__setstate__({**state, "events": events.tobytes()})
            board.ladders(), board.pass_alive(), board.playouts(1), board.observe(), board.score()
            while board.move_count:
                snapshot(board)
                board.undo()
            usable += 1
    assert 50 < usable < 300
