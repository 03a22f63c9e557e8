from xml.etree import ElementTree

import pytest
from helpers import play

KO = "bB3 wC3 bA2 wD2 bB1 wC1 bC2 wB2 bpass wE5 bC2"


def drawn(svg, kind):
    elements = [each for each in ElementTree.fromstring(svg) if kind in each.get("class", "").split()]
    return [each.text or each.get("class") for each in elements]


def test_a_numbered_figure(go):
    board = play(go.Board(5), KO)
    whole, part = board.to_svg(numbers=True), board.to_svg(numbers=(8, 50))
    assert drawn(whole, "label") == ["1", "2", "3", "4", "5", "6", "7", "8", "10"]
    assert (drawn(whole, "note"), len(drawn(whole, "stone"))) == (["9 passes, 11 at 7"], 9)
    assert (drawn(part, "label"), drawn(part, "note")) == (["8", "10"], ["9 passes, 11 at C2"])
    assert board.to_svg(numbers=range(1, 4)) == play(go.Board(5), KO[:11]).to_svg(numbers=True)


def test_a_crop_draws_only_what_is_in_it(go):
    svg = play(go.Board(5), KO).to_svg(
        crop=("A1", "B3"), marks={"A2": "square", "E5": "circle"}, labels={"D4": "x"}
    )
    assert (len(drawn(svg, "stone")), drawn(svg, "mark"), drawn(svg, "label")) == (3, ["mark square"], [])
    assert {each.text for each in ElementTree.fromstring(svg) if each.text} == set("AB123")


def test_a_node_draws_its_markup_and_text_stays_text(go):
    node = go.sgf.loads(
        '(;SZ[5]AB[aa]TR[aa:ba][zz]MA[cc]LB[dd:</text><a b="&\x00][ee:1\\:2]TW[bb]VW[aa:ed])'
    ).root
    svg = node.to_svg()
    assert drawn(svg, "mark") == ["mark triangle", "mark triangle", "mark cross"]
    assert (drawn(svg, "label"), len(drawn(svg, "ownership"))) == (['</text><a b="&\\x00'], 1)
    assert drawn(node.to_svg(crop=None), "label")[1] == "1:2"


@pytest.mark.parametrize(
    "options",
    [
        {"numbers": 3},
        {"numbers": (0, 2)},
        {"marks": {"A1": "star"}},
        {"labels": {"pass": "a"}},
        {"labels": ["A1"]},
        {"crop": "A1"},
    ],
    ids=str,
)
def test_bad_options(go, options):
    with pytest.raises((TypeError, ValueError), match=next(iter(options))[:-1]):
        play(go.Board(5), KO).to_svg(**options)


def test_show_numbers_moves(go, tmp_path, capsys):
    from ponnuki.cli import main

    go.sgf.dump(board := play(go.Board(5), KO), tmp_path / "a.sgf")
    assert main(["show", str(tmp_path / "a.sgf"), "--moves", "1-50", "--svg", str(tmp_path / "a.svg")]) == 0
    assert "2  X3  O8  X7  O4   .\n1   .  X5  O6   .   .\n9 passes, 11 at 7\n" in capsys.readouterr().out
    assert (tmp_path / "a.svg").read_text() == board.to_svg(numbers=True)


def test_a_crop_hides_the_notes_of_points_outside_it(go):
    svg = play(go.Board(5), KO).to_svg(numbers=True, crop=("D4", "E5"))
    assert drawn(svg, "note") == ["9 passes"]


def test_a_view_is_inherited_and_a_label_hides_a_mark(go):
    game = go.sgf.loads("(;SZ[5]AB[ee]VW[aa:bb];TR[aa]LB[aa:a\u3000b];VW[])")
    _, inheriting, cleared = (node.to_svg() for node in game.walk())
    assert (len(drawn(inheriting, "stone")), len(drawn(cleared, "stone"))) == (0, 1)
    assert (drawn(inheriting, "label"), drawn(inheriting, "mark")) == (["a b"], [])


def test_a_row_that_only_starts_like_the_column_letters_is_not_dropped(go):
    with pytest.raises(ValueError, match="row 1 holds 'A'"):
        go.Board.from_text("A X .\n. . .")
