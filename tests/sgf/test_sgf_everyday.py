"""Game information, the main line, and folders."""

import datetime

import pytest


@pytest.mark.filterwarnings("ignore:.*no komi")
def test_information_does_not_build_the_tree(go):
    game = go.sgf.loads(
        "(;SZ[9]PB[ Black ]PW[]BR[3d]C[x]RE[W+2.5];DT[2020-02-03,04]B[aa](;W[bb]EV[A])(;W[cc]GN[B]))"
    )
    assert (game.black, game.white, game.margin, game.date) == (
        "Black",
        None,
        -2.5,
        datetime.date(2020, 2, 3),
    )
    info = {"PB": "Black", "BR": "3d", "RE": "W+2.5", "DT": "2020-02-03,04", "EV": "A"}
    assert (game.info, game._root) == (info, None)
    game.root["PW"], game.root["RE"] = "White", "B+R"
    assert (game.white, game.margin, game.info["EV"]) == ("White", None, "A")


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("2001/2/3", 3),
        ("2001年2月3日", 3),
        ("20010203", 3),
        ("2001.02.03 10:00", 3),
        ("2001-02", None),
        ("2001-02-30", None),
    ],
)
def test_dates(go, text, day):
    assert go.sgf.loads(f"(;DT[{text}])").date == (day and datetime.date(2001, 2, day))


def test_the_main_line_and_children(go):
    game = go.sgf.loads("(;SZ[3];B[aa](;W[bb];B[])(;B[cc]))")
    _, first, second, last = game.main_line()
    assert (game.end(), second.child("pass"), first.child("B2"), first.child(0)) == (last, last, second, None)
    assert (first.child((go.BLACK, "C1")), first.child((go.WHITE, "C1"))) == (first.children[1], None)


def test_load_all_takes_a_folder(go, tmp_path):
    with pytest.raises(go.sgf.SgfError, match="no .sgf files"):
        list(go.sgf.load_all(tmp_path))
    (tmp_path / "deep").mkdir()
    for name, text in {
        "a.sgf": "(;PB[a])(;PB[b])",
        "bad.sgf": "?",
        "deep/c.SGF": "(;PB[c])",
        "d.txt": "(;)",
    }.items():
        (tmp_path / name).write_text(text)
    errors = []
    assert [game.black for game in go.sgf.load_all(tmp_path, on_error=errors.append)] == ["a", "b", "c"]
    assert ["bad.sgf" in str(error) for error in errors] == [True]
    with pytest.raises(go.sgf.SgfError, match="bad.sgf"):
        list(go.sgf.load_all(str(tmp_path)))


def test_earlier_prisoners_cause_no_warning(go):
    board = go.Board.from_string("5x5 5/5/5/5/5 b - 0 3/0 6.5 japanese")
    assert go.sgf.loads(go.sgf.dumps(board, RE="B+R")).komi == 3.5


def test_a_node_that_gets_a_new_parent_leaves_the_old_one(go):
    game = go.sgf.loads("(;SZ[5](;B[aa];W[bb])(;B[cc]))")
    first, second = game.root.children
    second.children.append(first.children[0])
    assert (first.children, game.moves) == ([], [(1, 0)])
    assert second.children[0].board().moves == [(1, 12), (-1, 6)]


def test_black_keeps_the_turn_in_a_handicap_position(go):
    board = go.Board(9, handicap=2)
    board.player = go.BLACK
    assert go.sgf.loads(go.sgf.dumps(board)).board().player == go.BLACK
