"""captured_stones, legal_mask, area_score and the vertex helpers."""

import numpy as np
import pytest
import reference
from helpers import diagram


@pytest.mark.parametrize(
    ("rows", "point", "expected"),
    [
        (".... .WB. .WB. ....", (0, 1), []),
        (".... .WW. .WW. ....", (0, 1), []),
        (".B. BWB ...", (2, 1), [(1, 1)]),
        (".B. BWB .B.", (2, 1), [(1, 1)]),
        (".B. BWB .B.", (1, 1), [(1, 1)]),
        ("WWB W.B BB.", (1, 1), [(0, 0), (0, 1), (1, 0)]),
        (".W.", (0, 0), []),
    ],
)
def test_captured_stones(go, rows, point, expected):
    strings = rows.split()
    lists = [list(row) for row in strings]
    numbers = diagram("\n".join(strings))
    for board in (strings, tuple(strings), lists, np.array(lists), rows.lower().split(), numbers.tolist()):
        for color in ("B", "b", go.BLACK):
            assert go.captured_stones(board, *point, color) == expected
    assert go.captured_stones(-numbers, *point, "W") == expected
    assert lists == [list(row) for row in strings]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (([".W."], 0, 1, "B"), ValueError, "Black cannot play B1: occupied"),
        ((["..", ".X"], 0, 0, "B"), ValueError, r"board\[1, 1\] must be 'B', 'W' or '.', not 'X'"),
        (([[".", "BW"]], 0, 0, "B"), ValueError, r"board\[0, 1\]"),
        (([[".", 1]], 0, 0, "B"), ValueError, r"board\[0, 1\]"),
        ((["..", "."], 0, 0, "B"), ValueError, "ragged"),
        ((["..", 7], 0, 0, "B"), ValueError, r"board\[1\]"),
        (([], 0, 0, "B"), ValueError, "empty"),
        (([""], 0, 0, "B"), ValueError, "empty"),
        ((["." * 251], 0, 0, "B"), ValueError, "250"),
        (([".."], -1, 0, "B"), ValueError, "row must be from 0 to 0, not -1"),
        (([".."], 0, 2, "B"), ValueError, "col must be from 0 to 1, not 2"),
        (([".."], 0.0, 0, "B"), TypeError, "row"),
        (([".."], 0, 0, "."), ValueError, "color"),
        (([".."], 0, 0, 0), ValueError, "color"),
        ((None, 0, 0, "B"), TypeError, "board"),
    ],
)
def test_captured_stones_refuses(go, arguments, error, message):
    with pytest.raises(error, match=message):
        go.captured_stones(*arguments)


def test_legal_mask_takes_every_form_of_history(go):
    before = diagram("""
        . X O .
        X O . O
        . X O .
    """)
    board = go.step(before, go.BLACK, 6)[0]
    both = np.stack([before, board])
    for history in (before, before.tolist(), [before], both, both.tolist(), iter(both), before * 1.0):
        assert np.flatnonzero(go.legal_mask(board, go.WHITE, history=history)).tolist() == [3, 11, 12]
    for history in (None, [], (), both[:0], board):
        assert np.flatnonzero(go.legal_mask(board, go.WHITE, history=history)).tolist() == [3, 5, 11, 12]
    with pytest.raises(TypeError, match="history"):
        go.legal_mask(board, go.WHITE)


@pytest.mark.parametrize("ko", ["simple", "positional"])
@pytest.mark.parametrize("suicide", [False, True])
@pytest.mark.parametrize("shape", [(1, 4), (2, 2), (2, 3), (3, 3)])
def test_legal_mask_against_the_reference(go, shape, ko, suicide):
    rng = np.random.default_rng(1)
    out = np.empty(shape[0] * shape[1] + 1, bool)
    for _ in range(8):
        game, boards = reference.Game(shape, ko, suicide), []
        while game.now["passes"] < 2 and len(boards) < 40:
            board = reference.to_array(game.now["position"])
            history = boards[-1] if ko == "simple" and boards else boards
            assert go.legal_mask(board, game.now["player"], history=history, suicide=suicide, out=out) is out
            assert out.tolist() == game.mask()
            boards.append(board)
            game.play(game.random_action(rng))


@pytest.mark.parametrize(
    ("text", "area"), [(".", 0), (". .\n. .", 0), (". X .", 3), (". X . O", 1), (". O . O X", -3)]
)
def test_area_score(go, text, area):
    assert repr(go.area_score(diagram(text))) == repr(float(area))
    assert go.area_score(diagram(text), komi=np.float32(7.5)) == area - 7.5


@pytest.mark.parametrize(
    ("action", "size", "vertex"),
    [
        *[(0, 19, "A19"), (8, 19, "J19"), (288, 19, "D4"), (361, 19, "pass"), (14, (3, 5), "E1")],
        *[(24, (1, 30), "Z1"), (25, (1, 30), "AA1"), (26, (1, 30), "AB1"), (249, 250, "JZ250")],
    ],
)
def test_vertices(go, action, size, vertex):
    assert go.to_vertex(action, size) == vertex
    assert go.from_vertex(vertex, size) == go.from_vertex(vertex.swapcase(), size) == action


def test_every_column_has_its_own_name(go):
    assert [go.from_vertex(go.to_vertex(a, (2, 250)), (2, 250)) for a in range(501)] == list(range(501))


@pytest.mark.parametrize("vertex", ["I5", "A0", "A10", "K1", "", "5A", "A-1", "A1x", "A١", "ſ1"])
def test_a_bad_vertex_is_refused(go, vertex):
    with pytest.raises(ValueError, match="from A1 to J9"):
        go.from_vertex(vertex, 9)
