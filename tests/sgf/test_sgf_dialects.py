"""Records as servers and editors really write them. All are made up."""

import io
import pickle
import warnings

import numpy as np
import pytest
from helpers import json_lines, letters


def read(go, data):
    """Return a game and its warnings, once it is known to mean the same after being written and pickled."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        game = go.sgf.loads(data)
        messages = " ".join(str(warning.message) for warning in caught)
        twins = (
            pickle.loads(pickle.dumps(game)),
            go.sgf.loads(go.sgf.dumps(game)),
            pickle.loads(pickle.dumps(game)),
        )
    for twin in twins:
        assert (twin.moves, twin.komi, twin.handicap) == (game.moves, game.komi, game.handicap)
        assert letters(twin.board().stones) == letters(game.board().stones)
    return game, messages


@pytest.mark.parametrize(("size", "stones"), [(19, 2), (19, 9), (9, 3)])
def test_a_handicap_with_no_stones(go, size, stones):
    game, warned = read(go, f"(;SZ[{size}]HA[{stones}];W[ab];B[ba])")
    expected = go.Board(size, handicap=stones).stones
    assert np.array_equal(game.board(0).stones, expected)
    assert np.array_equal(game.root.board().stones, expected)
    assert "usual ones are placed" in warned


@pytest.mark.parametrize("text", ["(;SZ[5]HA[2];W[aa])", "(;HA[12];W[aa])", "(;HA[2];W[dp];B[aa])"])
def test_stones_that_cannot_have_been_there_are_not_placed(go, text):
    game, warned = read(go, text)
    assert (game.board(0).stones.any(), "do not fit" in warned) == (False, True)


@pytest.mark.parametrize(("header", "warns"), [("HA[3]", False), ("HA[0]", True), ("", True)])
def test_a_handicap_as_opening_moves(go, header, warns):
    game, warned = read(go, f"(;SZ[9]{header}RU[Chinese]KM[0.5];B[cc];B[gg];B[cg];W[gc];B[ee])")
    board = game.board(strict=True)
    assert (game.handicap, board.score(), len(game.moves), bool(warned)) == (3, 4 - 1 - 3.5, 5, warns)
    assert read(go, go.sgf.dumps(board))[0].board(strict=True).handicap == 3
    assert read(go, "(;B[aa];B[bb];W[cc];W[dd])")[0].handicap == 0


def test_a_handicap_by_gtp_s_play(go):
    def score(*commands):
        output, script = io.StringIO(), ["boardsize 9", "komi 0.5", *commands, "final_score"]
        go.gtp.serve(None, rules="chinese", dead=lambda board: [], stdin=script, stdout=output)
        return output.getvalue().split()[-1]

    three = ["play b C3", "play b G3", "play b C7"]
    assert score(*three, "play w G7") == score("set_free_handicap C3 G3 C7", "play w G7") == "W+1.5"
    assert score(*three, "undo", "undo", "play w G7") == "W+0.5"


@pytest.mark.parametrize(
    ("properties", "komi", "warning"),
    [
        *[(f"AP[foxwq]KM[{value}]", komi, "") for value, komi in [(50, 0.5), (-650, -6.5), (-375, -7.5)]],
        *[(f"KM[{value}]", komi, "") for value, komi in [(550, 5.5), (275, 5.5), (-750, -7.5), (3.75, 7.5)]],
        *[
            (f"RU[Chinese]KM[{value}]", komi, "")
            for value, komi in [(350, 7), (750, 7.5), (-2.75, -5.5), (3.5, 3.5)]
        ],
        *[
            ("KO[6.5]", 6.5, ""),
            ("KO[]", None, ""),
            ("KO[6.5]KM[7]", 7, ""),
            ("KM[6.25]", 6.25, "other units"),
        ],
        *[("AP[ponnuki]KM[3.75]", 3.75, ""), ("RU[koSIMPLEscoreAREAtaxNONEsui0]KM[300]", 300, "")],
        *[
            ("KM[50]", 50, "other units"),
            ("KM[1234]", 1234, "more than the board"),
            ("SZ[9]KM[150]", 1.5, ""),
        ],
        *[("KM[0]RE[B+2.5]", 0, "half point"), ("KM[0]RE[B+2]", 0, "")],
    ],
)
def test_komi(go, properties, komi, warning):
    game, warned = read(go, f"(;{properties};B[cc])")
    assert (game.komi, warning in warned, bool(warned)) == (komi, True, bool(warning))


@pytest.mark.parametrize(
    ("text", "moves", "warning"),
    [
        (";GM[1]SZ[9];B[aa];W[bb](;B[cc])(;B[dd]))", "A9 B8 C7", "lost its first"),
        ("\ufeff\n;SZ[9];B[aa])", "A9", "lost its first"),
        ("(SZ[9];B[aa];W[bb](RN[1];B[aa];W[cc]);B[dd](;RN[2];B[ee]))", "A9 B8 D6", "diagrams"),
        ("(;SZ[9];B[aa](;RN[1];B[ee])(;W[bb]))", "A9 B8", "diagrams"),
        ("(;SZ[9]US[one[3d]]PB[a];B[aa])", "A9", "no backslash"),
        ("(;SZ[9];B[aa]\n---\n;W[bb]\r\n** (adjourned) **\r\n;B[cc])", "A9 B8 C7", "stray line"),
        ("(;SZ[9]GM[5.5];B[aa])", "A9", "names no game"),
        ("(;SZ[9];B[aa];W[jj];B[bb])", "A9 pass B8", "past the corner"),
        ("(;SZ[5:9];B[fj])", "pass", "past the corner"),
    ],
)
def test_structure(go, text, moves, warning):
    game, warned = read(go, text)
    assert " ".join(go.to_vertex(action, game.shape) for _, action in game.moves) == moves
    assert warning in warned
    with warnings.catch_warnings(action="ignore"):
        assert len(list(go.sgf.loads_all(text))) == 1


def test_a_diagram_becomes_a_variation_from_the_root(go):
    game, _ = read(go, "(SZ[9];B[aa];W[bb](RN[1];B[aa];W[cc]);B[dd])")
    assert list(game.walk())[-1].board().moves == [(1, 0), (-1, 20)]
    assert read(go, go.sgf.dumps(game))[1] == ""


@pytest.mark.parametrize(
    "comment",
    ["a :] b", "one [3d]: hi\ntwo [2k]: (yes); no\n", "see [1] (black) wins", "x [a] says [b] ", "]]"],
)
def test_bare_brackets_stay_in_their_value(go, comment):
    game, warned = read(go, f"(;B[aa]C[{comment}]BL[3];W[bb]C[{comment}])")
    assert [node.comment for node in game.walk()] == [comment] * 2
    assert (len(game.moves), game.root["BL"], "no backslash" in warned) == (2, "3", True)


def test_white_space_in_text(go):
    root = read(go, "(;PB[a\r\nb\tc]C[a\r\nb\tc\rd\\\ne]XX[a\tb])")[0].root
    assert (root["PB"], root["C"], root["XX"]) == ("a b c", "a\nb c\nde", "a\tb")


@pytest.mark.parametrize(
    ("declared", "codec", "name"),
    [
        *[
            ("ISO-8859-1", "latin-1", "Åö Éè"),
            ("ISO 8859-1", "latin-1", "ÀÉÎÕÜß"),
            ("windows-874", "cp874", "หมาก"),
        ],
        *[
            ("x-sjis", "cp932", "表"),
            ("Windows-31J", "cp932", "髙"),
            ("x-gbk", "gbk", "朶"),
            ("GB2312", "utf-8-sig", "José"),
        ],
        *[("ks_c_5601-1987", "cp949", "똠"), ("windows-950", "cp950", "功"), ("KOI8-R", "koi8-r", "Иван")],
        ("UTF-8", "gbk", "第一届世界围棋公开赛决赛第三局"),
    ],
)
def test_declared_charsets(go, declared, codec, name):
    assert read(go, f"(;CA[{declared}]PB[{name}];B[aa])".encode(codec))[0].root["PB"] == name


@pytest.mark.parametrize(
    ("codec", "text"),
    [
        ("gbk", "这是第一届世界围棋公开赛的决赛，黑棋在中盘获胜。"),
        ("cp949", "이것은 세계 바둑 대회의 결승전입니다. 흑이 불계승을 했습니다."),
        ("cp932", "これは本因坊戦の第一局です。黒の中押し勝ちでした。"),
        ("cp1251", "Это финальная партия чемпионата России по игре го."),
    ],
)
def test_a_charset_that_is_not_declared_is_guessed(go, codec, text):
    game, warned = read(go, f"(;GC[{text}];B[aa])".encode(codec))
    assert (game.root["GC"], warned) == (text, "")


def test_an_unsure_guess_is_warned_of(go):
    game, warned = read(go, "(;PB[José]SZ[9];B[aa])".encode("cp1252"))
    assert (game.shape, "is only a guess" in warned, "encoding=" in warned) == ((9, 9), True, True)


def test_results_after_a_move_count(go):
    winners = {
        "共250手 和棋": 0,
        "287手完 持碁": 0,
        "231수 끝, 무승부": 0,
        "250 moves, draw": 0,
        "withdrawn": None,
    }
    winners |= {"120 moves, White wins": -1}
    assert {result: go.sgf.loads(f"(;RE[{result}])").winner for result in winners} == winners


def test_given_information_replaces_it_anywhere(go):
    game = go.sgf.loads("(;KO[6.5];RE[B+R]C[kept];B[ee](;PB[old])(;W[aa]))")
    text = go.sgf.dumps(game, RE="W+1", PB=None, KM=None, C="new")
    assert text.endswith("RE[W+1]C[new];C[kept];B[ee](;)(;W[aa]))\n")
    assert go.sgf.loads(text).komi is None


GIB = """\\HS
\\[GAMEBLACKNAME=흑돌 (3단)\\]
\\[GAMEWHITENAME=백돌\\]
\\[GAMEINFOMAIN=GBKIND:0,GRLT:1,ZIPSU:25,GONGJE:5\\]
\\[GAMETAG=S0,G5,W1,Z25,C2020:1:02:10:00\\]
\\HE
\\GS
INI 0 1 2 &4
STO 0 2 2 0 1
SKI 0 3
STO 0 4 2 18 18
\\GE
"""
NGF = "A game\n9\nwhite one 7D*\nblack 5D\nsite\n0\n0\n6\n20170316 [09:37]\n5\nWhite wins by  resign!\n"
NGF += "2\nPMABBCDDC\nPMACWAAAA\n"


def test_gib(go):
    game, warned = read(go, GIB.replace("\n", "\r\n").encode())
    assert (game.moves, game.komi, game.result, warned) == ([(-1, 19), (1, 361), (-1, 360)], 0.5, "W+2.5", "")
    assert [game.root[name] for name in ("PB", "BR", "PW", "DT")] == ["흑돌", "3단", "백돌", "2020-01-02"]
    assert np.array_equal(game.board(0).stones, go.Board(handicap=2).stones)
    assert "cut off" in read(go, GIB[:-4])[1]


def test_ngf(go):
    game, warned = read(go, NGF)
    assert (game.shape, game.moves, game.komi, game.result, warned) == (
        (9, 9),
        [(1, 19), (-1, 81)],
        6.5,
        "W+R",
        "",
    )
    assert [game.root[name] for name in ("PW", "WR", "DT")] == ["white one", "7D*", "2017-03-16"]
    assert "cut off" in read(go, NGF[:-10])[1]


@pytest.mark.parametrize("text", [GIB, NGF], ids=["gib", "ngf"])
def test_damage_to_other_formats_raises_only_sgf_error(go, text, effort):
    rng, outcomes, count = np.random.default_rng(0), set(), effort(120, 2000)
    for place, piece in zip(
        rng.integers(len(text), size=count), rng.choice(list("9-x \n(;"), count), strict=True
    ):
        try:
            outcomes.add(bool(read(go, text[:place] + piece + text[place + 1 :])[0]))
        except go.sgf.SgfError:
            outcomes.add(False)
    assert outcomes == {True, False}


def test_real_files_in_other_formats(go, data):
    for expected in json_lines(data / "other-formats" / "expected.jsonl"):
        game, warned = read(go, (data / "other-formats" / expected["path"]).read_bytes())
        black = np.flatnonzero(game.board(0).stones).tolist()
        found = {
            "black": black,
            "komi": game.komi,
            "winner": game.winner,
            "moves": list(map(list, game.moves)),
        }
        expected = {**expected, "komi": -5} if expected["path"] == "utf8.gib" else expected  # reverse komi
        assert ({**expected, **found}, warned and "only a guess" not in warned) in [
            ({**found, **expected}, nothing) for nothing in ("", False)
        ]
        assert "\ufffd" not in go.sgf.dumps(game)


@pytest.mark.parametrize(
    ("text", "moves", "warning"),
    [
        (";B[aa];W[bb](;B[cc])(;B[dd]))", 3, "lost its first"),
        ("PB[x]PW[y];B[aa];W[bb])", 2, "lost its first"),
        ("Game 1 ;B[aa];W[bb](;B[cc])", 1, "moves come before"),
        ("(;B[aa]C[(foo [3k]) hi];W[bb])", 2, "no backslash"),
        ("(;B[aa]C[Bob [3k] Ann [2d] hi];W[bb])", 2, "no backslash"),
    ],
)
def test_no_move_is_lost_in_silence(go, text, moves, warning):
    game, warned = read(go, text)
    assert (len(game.moves), warning in warned) == (moves, True)


@pytest.mark.parametrize(
    "text", ["(;SZ[9];B[aa](;W[bb]RN[1])(;W[cc]))", "(;SZ[9](;RN[1];B[aa];W[bb])(;B[ee]))"]
)
def test_a_sound_tree_with_rn_keeps_its_main_line(go, text):
    game, warned = read(go, text)
    assert (game.moves, warned) == ([(1, 0), (-1, 10)], "")


def test_a_set_up_that_is_written_as_one_move(go):
    game, warned = read(go, "(;SZ[9];B[cc][dd][ee]AW[gg];W[ff];B[bb])")
    assert (game.moves, game.board(0).stones.sum(), "read as AB" in warned) == ([(-1, 50), (1, 10)], 2, True)
    assert game.root.children[0].move is None


def test_the_newer_header_of_gib(go):
    header = [
        "GAMEINFOMAIN=GBKIND:3,GRLT:5,ZIPSU:0,DUM:3,GONGJE:0,LINE:9",
        "GAMEINFOSUB=GNAME:Free,GDATE:2025- 3- 6-17-29-25",
        "WUSERINFO=WID:w1,WLV:18,WNICK:white1",
        "BUSERINFO=BID:b1,BLV:8,BNICK:",
    ]
    game, _ = read(
        go, "\n".join(["\\HS", *(f"\\[{field}\\]" for field in header), "\\HE\n\\GS\nSTO 0 2 1 8 8\n\\GE"])
    )
    assert (game.shape, game.moves, game.result, game.komi) == ((9, 9), [(1, 80)], "B+F", -3)
    assert [game.root[name] for name in ("PB", "BR", "PW", "WR", "DT")] == [
        "b1",
        "10K",
        "white1",
        "1D",
        "2025-03-06",
    ]


def test_joined_files_keep_a_charset_each(go):
    names = {"Shift_JIS": "井山裕太", "EUC-KR": "이세돌", "UTF-8": "柯洁"}
    data = b"\n".join(f"(;GM[1]CA[{codec}]PB[{name}];B[aa])".encode(codec) for codec, name in names.items())
    assert [game.root["PB"] for game in go.sgf.loads_all(data)] == list(names.values())


def test_text_that_is_lost_in_decoding_is_warned_of(go):
    assert "is lost" in read(go, "(;PB[a]C[b])".encode("utf-16").replace(b"b\0", b"\0\xd8"))[1]
    assert read(go, "(;PB[\ufffd])".encode())[1] == ""


@pytest.mark.parametrize(
    ("information", "warning"),
    [
        ("KM[6.3]", "other units"),
        ("KM[63]", "other units"),
        ("KM[0]KO[6.5]", "KO names another"),
        ("KM[0]RE[b+2.5]", "half point"),
        ("KM[0]RE[黒3目半勝ち]", "half point"),
        ("KO[abc]", "KO is 'abc'"),
    ],
)
def test_a_doubtful_komi_is_warned_of(go, information, warning):
    assert warning in read(go, f"(;{information};B[aa])")[1]


@pytest.mark.parametrize("record", [GIB, NGF])
def test_joined_gib_and_ngf_records_are_refused(go, record):
    with pytest.raises(go.sgf.SgfError, match="end to end"):
        go.sgf.loads(record + record)


def test_a_gib_with_a_move_missing_is_warned_of(go):
    text = "\\HS\n\\HE\n\\GS\nSTO 0 2 1 3 3\nSTO 0 4 1 5 5\n\\GE\n"
    assert "may be missing" in read(go, text)[1]


def test_an_old_ngf_keeps_its_players_without_colours(go):
    header = ["A game", "Ann", "Bob", "", "", "20010203", "9", "0", "", "6", "2"]
    notes = ["PMABBCDDC", "PMACWEFFE", "IDB[1]Good luck[EndTxt]", "IDB[2]White wins by resign[EndTxt]"]
    game = read(go, "\n".join([*(f"GI{line}" for line in header), *notes]))[0]
    assert (game.info["GC"], game.black, game.result, game.komi) == ("Ann, Bob", None, "W+R", 6.5)
