"""What a notebook shows of each result, and the options for print."""

import dataclasses
import html
import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import ROOT, play, random_board
from test_diagrams import KO, drawn

PROBLEM = "(;SZ[19]AB[ac][bc][cc][dc][ec][eb][ea]AW[ab][bb][cb][db][da]C[Kill it.](;B[ba])(;B[aa])(;B[]))"


def fills(svg, kind):
    return [each.get("fill") for each in ElementTree.fromstring(svg) if each.get("class") == kind]


def coordinates(svg):
    return {each.text for each in ElementTree.fromstring(svg) if each.text and not each.get("class")}


def test_a_picture_is_a_string_that_displays(go):
    picture = go.Board(3).to_svg()
    assert isinstance(picture, str)
    assert picture._repr_svg_() == picture == go.Board(3)._repr_svg_()


def test_print_style_size_and_coordinates(go):
    board, overlay = play(go.Board(5), "bC3 wB2"), np.linspace(-1, 1, 25)
    picture = board.to_svg(style="print", size=600, coordinates=False, ownership=overlay, policy=overlay)
    root = ElementTree.fromstring(picture)
    assert set(re.findall("#\\w+", picture)) == {"#000000", "#ffffff"}
    assert (root.get("width"), root.get("height"), coordinates(picture)) == ("600", "600", set())
    inner, edge = root.findall("{*}path")
    assert (edge.get("d").count("M"), inner.get("d").count("M")) == (4, 6)
    assert float(edge.get("stroke-width")) > 2 * float(inner.get("stroke-width"))
    for options in ({"style": "oak"}, {"size": 0}, {"analysis": [1]}):
        with pytest.raises((TypeError, ValueError), match=next(iter(options))):
            board.to_svg(**options)


def test_text_is_wrapped_by_its_width_and_keeps_its_line_breaks(go):
    text = "黒先で白を殺す問題です。" * 4
    picture = go.Board(9).to_svg(caption=f"{text}\nA second line", labels={"E5": "55\n<k"})
    *japanese, last = drawn(picture, "note")
    assert ("".join(japanese), last, drawn(picture, "label")) == (text, "A second line", ["55", "<k"])
    assert 200 < 11 * max(map(len, japanese)) < int(ElementTree.fromstring(picture).get("width"))


def test_an_outcome_and_an_estimate_show_their_numbers(go):
    board = go.sgf.load(ROOT / "examples" / "sample.sgf").board()
    outcome = board.outcome()
    for result in (outcome, board.estimate()):
        picture = result._repr_svg_()
        assert ("W+22.5" in drawn(picture, "note")[0], picture.count("opacity")) == (True, 4)
        assert len(drawn(picture, "stone")) == np.count_nonzero(board.stones)
        assert fills(picture, "ownership").count("#f8f8f4") == outcome.white.territory
    assert f"Black {outcome.black.total:g}, White {outcome.white.total:g}" in outcome.to_svg()
    assert drawn(outcome.to_svg(caption="mine"), "note") == ["mine"]
    assert "estimate" in play(go.Board(5, "japanese"), "bC3 wB2").outcome().to_svg()


def test_a_problem_and_its_solution_are_cropped_to_their_corner(go):
    root = go.sgf.loads(PROBLEM).root
    picture, corner = root._repr_svg_(), {*"ABCDEFG", *map(str, range(15, 20))}
    assert (drawn(picture, "label"), coordinates(picture)) == (["a", "b"], corner)
    assert " ".join(drawn(picture, "note")) == "Kill it. Next: Black B19 (a), Black A19 (b), Black pass"
    assert len(coordinates(go.sgf.loads("(;B[dd])").end()._repr_svg_())) == 38
    solution = root.board().solve()
    picture = solution._repr_svg_()
    assert (drawn(picture, "label")[0], drawn(picture, "mark")) == ("1", ["mark triangle"])
    assert (drawn(picture, "note")[-2:], coordinates(picture)) == (
        ["Black to play", "White's group: dead"],
        corner,
    )
    assert fills(picture, "stone")[:2].count("#161616") >= 1


@pytest.mark.parametrize(("moves", "owner"), [("bA1 wA2", "#161616"), ("bA1", "#f8f8f4")])
def test_an_analysis_draws_the_mover_s_ownership_in_the_mover_s_colour(go, moves, owner):
    def evaluate(leaves):  # the player to move at the root owns all
        signs = np.array([leaves.board(index).player * board.player for index in range(len(leaves))])
        return np.zeros(leaves.legal_mask.shape), signs / 2, 3 * signs, signs[:, None, None] * np.ones((4, 4))

    board = play(go.Board(4), moves)
    search = go.search.Search(board, seed=0)
    search.run(evaluate, 6)
    analysis = search.candidates()
    picture = analysis._repr_svg_()
    assert (
        set(fills(picture, "ownership"))
        == set(fills(board.to_svg(analysis=analysis), "ownership"))
        == {owner}
    )
    assert drawn(picture, "visits") == [str(move.visits) for move in analysis]
    assert set(drawn(picture, "win-rate")) == {"75.0"}
    assert "win rate 75.0%, lead +3.0" in " ".join(drawn(picture, "note"))
    with pytest.raises(ValueError, match="this position"):
        go.Board(4).to_svg(analysis=analysis)


def test_an_analysis_prints_as_a_table(go):
    first = go.gtp.Candidate(
        action=4, visits=1200, win_rate=0.6, lead=1.5, prior=0.25, line=[4, 0], shape=(3, 3)
    )
    others = [go.gtp.Candidate(action=1, visits=0, win_rate=0.1)] * 6
    lines = repr(go.gtp.Analysis([first, *others], board=go.Board(3))).splitlines()
    assert lines[:4] == [
        "Black to play: win rate 60.0%, lead +1.5, 1,200 visits",
        "move   visits  win rate    lead   prior  line",
        "B2      1,200     60.0%    +1.5   25.0%  B2 A3",
        "1           0     10.0%            0.0%",
    ]
    assert (len(lines), lines[-1], repr(go.gtp.Analysis())) == (8, "and 2 more", "0 visits")
    assert go.gtp.Analysis()._repr_svg_() is None


def test_a_long_game_s_viewer_is_small(compiled):
    board = random_board(compiled, np.random.default_rng(0), 19, 300)
    page = compiled.sgf.Game.from_board(board)._repr_html_()
    assert (board.move_count, len(page) < 100_000) == (300, True)
    assert "<b>White: A &amp; B, Result: W+R</b>" in compiled.sgf.loads("(;PW[A & B]RE[W+R])").to_html()
    assert re.findall(r"https?:[^\"]*|src=|href=", page) == ["http://www.w3.org/2000/svg"]


DRIVER = """<pre id="seen"></pre><script>
const viewer = document.querySelectorAll(".ponnuki-viewer")[1], seen = [];
const part = name => viewer.querySelector("." + name);
const press = key => () => viewer.dispatchEvent(new KeyboardEvent("keydown", {key}));
const slide = () => { part("slider").value = 2; part("slider").dispatchEvent(new Event("input")); };
for (const act of [() => {}, press("End"), slide, () => part("variations").children[1].click(),
                   press("ArrowUp"), press("ArrowLeft"), press("ArrowRight"), press("Home")]) {
  act();
  const stones = [...viewer.querySelectorAll(".stone")].map(stone => stone.getAttribute("fill")[1]).join("");
  seen.push([part("move").textContent, stones, part("comment").textContent, part("label")?.textContent]);
}
slide();
const buttons = [...part("variations").children].map(button => button.textContent);
const stone = viewer.querySelectorAll(".stone")[1], ring = part("last-move");
const places = [stone, ring].map(circle => ["cx", "cy", "r"].map(name => Number(circle.getAttribute(name))));
document.getElementById("seen").textContent = JSON.stringify([seen, document.images.length, buttons, places]);
</script>"""


def test_the_viewer_in_a_browser(compiled, tmp_path):
    browser = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    text = "'\"></script><img src=x>黒&amp;"
    record = f"(;SZ[3]PB[{text}]C[{text}];B[ba];W[aa](;B[ab]LB[cc:{text}];W[])(;B[cc]C[Slow.];W[zz];B[bb]))"
    page = tmp_path / "viewer.html"
    page.write_text(compiled.sgf.Game(5).to_html() + compiled.sgf.loads(record).to_html() + DRIVER)
    options = [
        "--headless",
        "--no-sandbox",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        f"--user-data-dir={tmp_path}",
    ]
    environment = os.environ | {"LD_PRELOAD": ""}  # the browser hangs under AddressSanitizer
    command = [browser, *options, "--dump-dom", page.as_uri()]
    shown = subprocess.run(command, capture_output=True, env=environment, timeout=120)
    seen, images, buttons, places = json.loads(
        html.unescape(re.search('id="seen">(.*)</pre>', shown.stdout.decode())[1])
    )
    start, second, capture = (
        ["Start", "", text, None],
        ["2. White A3", "1f", "", "a"],
        ["3. Black A2", "11", "", text],
    )
    end, variation = ["4. White pass", "11", "", None], ["3. Black C1", "1f1", "Slow.", None]
    assert (seen, images) == ([start, end, second, variation, capture, second, capture, start], 0)
    assert (buttons, places) == (["3. Black A2 (a)", "3. Black C1 (b)"], [[34, 34, 11.3], [34, 34, 6]])


def test_small_conveniences(go, tmp_path):
    root = go.sgf.loads("(;SZ[3];B[aa](;W[bb];B[cc])(;W[ab]))").root
    assert [node.move for node in root.children[0].children[0].walk()] == [(-1, 4), (1, 8)]
    (tmp_path / "folder").mkdir()
    for size, name in ((3, "b.sgf"), (4, "folder/a.sgf")):
        go.sgf.dump(go.Board(size), tmp_path / name)
    paths = [tmp_path / "folder", str(tmp_path / "b.sgf")]
    assert [game.shape[0] for game in go.sgf.load_all(paths)] == [4, 3]
    with pytest.raises(ValueError, match="from_string"):
        go.Board.from_text(go.Board(3).to_string())
    with pytest.raises(ValueError, match=r"player"):
        go.Board(3).play((-1, 4))


def test_the_gallery_shows_what_is_drawn_today(compiled, monkeypatch):
    """After a change to the drawing, run scripts/draw_gallery.py and look at the pictures."""
    monkeypatch.chdir(ROOT)
    names, page = {}, (ROOT / "docs" / "gallery.md").read_text("utf-8")
    blocks = re.findall(r"(?s)```python\n(.*?)\n```(?:\n\n!\[[^]]*\]\((\S+)\))?", page)
    for code, picture in blocks:
        if "analysis" not in picture:  # a search's numbers depend on the processor's rounding
            statements, _, expression = code.rpartition("\n") if picture else (code, "", "")
            exec(statements, names)
            if picture:
                assert f"{eval(expression, names)._repr_svg_()}\n" == (ROOT / "docs" / picture).read_text(
                    "utf-8"
                )
    assert len(blocks) > 8


def test_the_discs_of_an_analysis(go):
    visits = [2_500_000, 999_500, 625_000, 10_000, 9999, 0, 5]
    moves = [
        go.gtp.Candidate(action=point, visits=count, win_rate=0.123) for point, count in enumerate(visits)
    ]

    def parts(kind, **options):
        picture = go.Board((2, 6)).to_svg(analysis=go.gtp.Analysis(moves), crop=("A2", "F2"), **options)
        return ElementTree.fromstring(picture).findall(f"*[@class='{kind}']")

    assert [text.text for text in parts("visits")] == ["2.5M", "1.0M", "625k", "10k", "9999", "0"]
    hues = [f"hsl({hue},70%,68%)" for hue in (76, 60, 8, 8, 0)]
    assert [disc.get("fill") for disc in parts("candidate")] == ["#6fdcf0", *hues]
    assert [disc.get("fill") for disc in parts("candidate", style="print")] == ["#c0c0c0", *["#e8e8e8"] * 5]
    disc, rate, count = (parts(kind)[1] for kind in ("candidate", "win-rate", "visits"))
    places = [disc.get(name) for name in ("cx", "cy", "r")], (rate.get("x"), rate.get("y")), count.get("y")
    assert (places, rate.text) == ((["58", "34", "11.3"], ("58", "34"), "41.5"), "12.3")


def test_an_analysis_keeps_its_own_point_of_view(go):
    board, shown = go.Board((1, 2)), go.Board((1, 2))
    board.player = go.WHITE
    analysis = go.gtp.Analysis(ownership=np.ones((1, 2)), board=board)
    assert shown.to_svg(analysis=analysis) == shown.to_svg(ownership=-np.ones((1, 2)))


def test_a_solution_s_caption_says_why_and_who(go):
    ko = go.Board.from_text(". . . O X .\n. O O O X .\nO O X X X .\nX X X . . .\n" + ". . . . . .\n" * 3)
    notes = ElementTree.fromstring(ko.solve().to_svg()).findall("*[@class='note']")
    assert " ".join(note.text for note in notes).endswith("ko, and White must find the first threat")
    assert "(budget)" in ko.solve(max_nodes=1).to_svg()


def test_a_result_keeps_its_own_markup_beside_the_user_s(go):
    outcome = go.sgf.load(ROOT / "examples" / "sample.sgf").board().outcome()
    plain, picture = (
        outcome.to_svg(),
        dataclasses.replace(outcome, doubtful=outcome.dead).to_svg(labels={"A1": "a"}),
    )
    assert drawn(picture, "label") == [*"????a"]
    assert (
        len(drawn(picture, "ownership")) == len(drawn(plain, "ownership")) - 5
    )  # a square would hide a label
    solution = go.sgf.loads(PROBLEM).root.board().solve()
    assert sorted(drawn(solution.to_svg(marks={"G19": "cross"}), "mark")) == ["mark cross", "mark triangle"]
    with pytest.raises(TypeError, match="to_svg takes labels, .* not 'colour'"):
        solution.to_svg(colour="red")


@pytest.mark.parametrize(
    ("caption", "lines"),
    [
        (None, []),
        ("Al\xadpha\u200dGo\x07", ["Alpha\u200dGo\\x07"]),
        ("black to kill the white one", ["black to kill the white", "one"]),
        ("BLACK TO KILL IT IN A KO", ["BLACK TO KILL IT IN A", "KO"]),
        ("W" * 16, ["W" * 15, "W"]),
        ("黒" * 13 + "。", ["黒" * 12, "黒。"]),
        ("黒" * 11 + "KataGo", ["黒" * 11, "KataGo"]),
        ("a" * 20 + " lead\xa0-4.6", ["a" * 20, "lead -4.6"]),
    ],
)
def test_a_caption_breaks_where_a_reader_expects(go, caption, lines):
    assert drawn(go.Board(3).to_svg(caption=caption), "note") == lines


def test_without_coordinates_a_note_names_a_stone_by_a_letter(go):
    board = play(go.Board(5), KO)
    picture = board.to_svg(numbers=(8, 50), coordinates=False)
    assert (drawn(picture, "label"), drawn(picture, "note")) == (["8", "10", "A"], ["9 passes, 11 at A"])
    assert drawn(board.to_svg(numbers=True, coordinates=False), "note") == ["9 passes, 11 at 7"]


def test_a_node_displays_even_if_a_variation_is_off_the_board(go):
    root = go.sgf.loads("(;SZ[5]LB[bb:a](;B[aa])(;B[zz])(;C[No move.])(;B[bb]))").root
    assert " ".join(drawn(root._repr_svg_(), "note")) == "Next: Black A5 (b), Black B4 (a)"
    assert drawn(root.children[0]._repr_svg_(), "note") == []


def test_a_label_hides_a_candidate(go):
    analysis = go.gtp.Analysis(
        [go.gtp.Candidate(action=point, visits=point, win_rate=0.5) for point in (1, 2)]
    )
    assert drawn(go.Board(3).to_svg(analysis=analysis, labels={1: "a"}), "visits") == ["2"]
