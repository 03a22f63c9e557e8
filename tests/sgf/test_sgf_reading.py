import codecs
import copy
import gzip
import pickle
import tracemalloc
import warnings

import pytest
from helpers import SAMPLES, json_lines, letters, snapshot
from hypothesis import given, settings
from hypothesis import strategies as st

KO = "(;SZ[5]AB[bc][cb][cd]AW[db][dd][ec][cc];B[dc];W[cc])"


@pytest.mark.filterwarnings("ignore:.*read as a handicap")
@pytest.mark.parametrize(
    ("text", "stones", "moves"),
    [
        ("(;SZ[3:2];B[cb])", "... ..B", [(1, 5)]),
        ("(;SZ[3]AB[bb:cc]AW[ba:aa])", "WW. .BB .BB", []),
        ("(;SZ[2]HA[2])", ".. ..", []),
        ("(;GaMe[1]SiZe[2];Black[aa];White[bb])", "B. .W", [(1, 0), (-1, 3)]),
        ("(;SZ[2];B[tt];W[];B[aa])", "B. ..", [(1, 4), (-1, 4), (1, 0)]),
        ("From: (Lee [9p] and Cho[9p])\n(;SZ[2];B[aa])) Bye ;-)", "B. ..", [(1, 0)]),
        ("(SZ[2]B[aa]\r\n;\r\nW [bb] )", "B. .W", [(1, 0), (-1, 3)]),
        ("(;AB[aa,ba]SZ[2]SZ[2]AB[ab];)", "BB B.", []),
        ("(;AB[aa];SZ[2];W[bb])", "B. .W", [(-1, 3)]),
        ("(;SZ[2](;B[aa](;W[bb])(;W[ab]))(;B[zz]))(;SZ[9])", "B. .W", [(1, 0), (-1, 3)]),
        ("(;SZ[2]C[;B[bb\\])\\\\];B[aa])", "B. ..", [(1, 0)]),
        ("(;SZ[2]()(;B[aa]))", "B. ..", [(1, 0)]),
        ("(;SZ[2];B[aa];W[aa])", "W. ..", [(1, 0), (-1, 0)]),
        ("(;SZ[2];B[ab];B[ba];W[aa])", ".B B.", [(1, 2), (1, 1), (-1, 0)]),
        ("(;SZ[2];B[aa];AE[aa]AW[bb];W[ab];AB[ba])", ".B WW", [(1, 0), (-1, 2)]),
        ("(;SZ[2]AW[aa]AB[ab][ba])", "WB B.", []),
    ],
)
@pytest.mark.filterwarnings("ignore:.*is left out")
def test_main_lines(go, text, stones, moves):
    for data in (text, text.encode()):
        game = go.sgf.loads(data)
        assert " ".join(map(letters, game.board().stones)) == stones
        assert game.moves == game.board().moves == moves
        assert snapshot(go.sgf.loads(go.sgf.dumps(game)).board()) == snapshot(game.board())


def test_large_boards(go):
    assert go.sgf.loads("(;SZ[21];B[tt])").moves == [(1, 19 * 21 + 19)]
    assert go.sgf.loads("(;SZ[52];B[ZA])").moves == [(1, 26 * 52 + 51)]
    assert go.sgf.loads("(;)").shape == (19, 19)


@pytest.mark.filterwarnings("ignore:.*KM is")
@pytest.mark.parametrize(
    ("properties", "komi"),
    [
        *[("", None), ("KM[]", None), ("KM[0]", 0), ("KM[6,5]", 6.5), ("KM[-59.50]", -59.5), ("KM[90]", 90)],
        *[(f"AP[foxwq]KM[{value}]", 7.5) for value in (375, 750, 7.5)],
        *[(f"AP[GNU Go:3.8]KM[{value}]AP[foxwq]", 6.5) for value in (325, 650)],
        *[("KM[375]", 7.5), ("AP[foxwq]KM[550]", 5.5), ("AP[ponnuki:1]KM[375]", 375)],
    ],
)
def test_komi(go, properties, komi):
    game = go.sgf.loads(f"(;RU[Japanese]{properties})")
    assert (game.komi, game.board().komi) == (komi, komi or 0)


@pytest.mark.parametrize(
    ("results", "winner"),
    [
        ("B+R|B+3.5|b+time|Black wins by 2|257手完, 黒中押し勝ち", 1),
        ("W+Resign|W+|白胜1又1/4子", -1),
        ("Jigo|0|Draw", 0),
        ("Void|?|Unfinished|Both lose", None),
    ],
)
def test_results(go, results, winner):
    for result in results.split("|"):
        game = go.sgf.loads(f"(;KM[6.5]RE[{result}])")
        assert (game.result, game.winner) == (result, winner)


def test_rules_and_handicap(go):
    for text, name in [("Chinese", "chinese"), ("JP", "japanese"), ("NZ", "new-zealand"), ("AGA", "aga")]:
        assert go.sgf.loads(f"(;RU[{text}])").rules == go.Rules.named(name)
    game = go.sgf.loads("(;RU[koSITUATIONALscoreAREAtaxNONEsui1button1whbN-1]HA[2]AB[dd][pp])")
    assert (game.rules, game.handicap) == (
        go.Rules(
            "situational", True, handicap_bonus="n-1", button=True, cleanup=True, komi=7, handicap_komi=0.5
        ),
        2,
    )
    assert (game.board().player, game.board().score()) == (go.WHITE, 361 - 1 - 0.5)
    game = go.sgf.loads("(;RU[House])")
    assert (game.rules, game.result, game.winner, game.handicap) == (None, None, None, 0)
    assert go.sgf.loads("(;PL[W])").board().player == go.WHITE


def test_replay_yields_each_position_with_its_mover(go):
    game = go.sgf.loads("(;SZ[3];W[aa];W[ba];B[];W[];AB[cc];B[bb])")
    positions = list(game.replay())
    assert [(player, action) for _, player, action in positions] == game.moves
    for number, (board, player, action) in enumerate(positions):
        assert (board.player, board.move_count, board.is_legal(action)) == (player, number, True)
        assert (letters(board.stones), player) == (
            letters(game.board(number).stones),
            game.board(number).player,
        )
    with pytest.raises(ValueError, match="move must be from 0 to 5, not 6"):
        game.board(6)


def test_strict_replay_names_the_first_illegal_move(go):
    game = go.sgf.loads(KO)
    assert (game.board().captures(1), game.board().captures(-1), game.board(1, True).move_count) == (1, 1, 1)
    for replay in (lambda: game.board(strict=True), lambda: list(game.replay(strict=True))):
        with pytest.raises(go.sgf.SgfError, match="move 2: White cannot play C3: ko") as caught:
            replay()
        assert isinstance(pickle.loads(pickle.dumps(caught.value)), go.IllegalMoveError)
    with pytest.raises(go.sgf.SgfError, match="move 2: White cannot play C3: ko"):
        go.sgf.loads(KO.replace(";W", ";PL[W];W")).board(strict=True)
    with pytest.raises(go.sgf.SgfError, match="move 2: Black plays out of turn"):
        go.sgf.loads("(;B[aa];B[bb])").board(strict=True)
    for legal in ("(;W[aa]PL[B];B[bb])", "(;B[aa];PL[B];B[bb])", "(;B[];W[];B[aa])"):
        assert go.sgf.loads(legal).board(strict=True).stones.any()


NAMES = {
    "shift_jis": ["表", "井山 裕太", "ゾウの能力"],
    "gbk": ["古力", "柯洁 九段", "朶"],
    "big5": ["周俊勳", "許功"],
    "euc_kr": ["이세돌", "박정환 9단"],
    "latin-1": ["José", "Müller ß", "é"],
    "cp1251": ["Александр"],
    "utf-8": ["黒石", "José"],
    "iso2022_jp": ["本因坊 秀策 ぽま"],
}


@pytest.mark.parametrize("charset", NAMES)
@pytest.mark.filterwarnings("ignore:.*only a guess")
def test_no_charset_loses_a_move(go, charset):
    for name in NAMES[charset]:
        for declared in (charset, None, "UTF-8", "UTF-16", "rot13", "?"):
            declaration = f"CA[{declared}]" if declared else ""
            data = f"(;PB[{name}]SZ[9]{declaration}C[{name}];B[cc]C[{name}];W[dd])".encode(charset)
            game = go.sgf.loads(data)
            assert (game.shape, len(game.moves)) == ((9, 9), 2), (name, declared)
            if declared == charset:
                assert game.root["PB"] == name
        assert go.sgf.loads(data, encoding=charset).root["C"] == name


@pytest.mark.parametrize("charset", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_unicode_files(go, charset):
    assert go.sgf.loads("(;CA[GB2312]SZ[9]PB[黒石];B[aa])".encode(charset)).root["PB"] == "黒石"


def test_a_damaged_character_loses_nothing_else(go):
    with pytest.warns(go.sgf.SgfWarning, match="is lost"):
        game = go.sgf.loads(codecs.BOM_UTF8 + "(;PB[黒石]PW[白石".encode()[:-1] + b"];B[aa])")
    assert (game.root["PB"], game.moves) == ("黒石", [(1, 0)])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "empty"),
        ("hello", "no SGF game"),
        ("(;SZ[9]\n;B[aa];W[b", "line 2, column 8: the game is cut off"),
        ("(;SZ[9];B[aa];W", "cut off"),
        ("(;C[a\\", "cut off"),
        ("(;C[a]b;B[aa])", "line 1, column 7: expected a property"),
        ("(;[aa])", "expected a property"),
        ("(;GM[3])", "not a game of Go"),
        ("(;SZ[53])", "1 to 52"),
        ("(;SZ[0])", "1 to 52"),
        ("(;SZ[big])", "SZ must be"),
        ("(;SZ[9]SZ[13])", "ambiguous"),
        ("(;SZ[5];B[aa];W[bb];B[fg];W[cc])", r"move 3: 'B\[fg\]' is not a point of the 5x5 board"),
        ("(;SZ[5];B[aa]C[x];W[\x1b])", r"move 2: 'W\[\\x1b\]'"),
        ("(;SZ[5]" + ";B[aa];W[tt]" * 20 + ";B[af])", r"move 41: 'B\[af\]'"),
        ("(;SZ[5]AB[aa:tt])", "set-up: .* is not a point"),
        ("\\HS\n\\[GAMEINFOMAIN=GBKIND:3\\]\n\\HE\nSTO 0 2 1 3 33", "line 4: .* not a point"),
        ("Rated game\n19\nPMABBREER\n", "NGF"),
        (gzip.compress(b"(;)", mtime=0)[:-9], "damaged"),
        (b"7z\xbc\xaf", "7z archive"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_faults_are_named(go, tmp_path, data, message):
    path = tmp_path / "game.sgf"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    with pytest.raises(go.sgf.SgfError, match=f"game.sgf: .*{message}"):
        go.sgf.load(path)


@pytest.mark.parametrize(
    ("text", "message", "moves"),
    [
        ("(;B[aa];W[bb]", "cut off", 2),
        ("(;B[aa]);W[bb])", "moves follow", 1),
        ("(;B[aa](;W[bb]);B[cc])", "nodes follow a variation", 2),
        ("(;B[aa]W[bb])", "several moves", 2),
        ("(;B[aa](;GM[1];B[bb]))", "another game", 2),
        ("(;KM[6.5]KM[7.5])", "KM has several values", 0),
        ("(;KM[nan])", "not a number", 0),
        ("(;HA[999])", "not a count", 0),
    ],
)
def test_doubts_are_warned_of(go, text, message, moves):
    with pytest.warns(go.sgf.SgfWarning, match=message):
        assert len(go.sgf.loads(text).moves) == moves


def test_bad_arguments(go):
    with pytest.raises(TypeError, match="bytes or a string"):
        go.sgf.loads(None)
    with pytest.raises(ValueError, match="encoding must name"):
        go.sgf.loads(b"(;)", encoding="klingon")
    with pytest.raises(go.sgf.SgfError, match="not in ascii"):
        go.sgf.loads(b"(;C[\xff])", encoding="ascii")


def test_collections(go, tmp_path):
    path = tmp_path / "games.sgf"
    path.write_text("(;SZ[5])\nRound two\n(;SZ[7];B[aa])(;SZ[99])")
    games = go.sgf.load_all(path)
    assert [go.sgf.load(path).shape, next(games).shape, next(games).shape] == [(5, 5), (5, 5), (7, 7)]
    with pytest.raises(go.sgf.SgfError, match="games.sgf, game 3: "):
        next(games)


def test_limits(go, effort, monkeypatch, tmp_path):
    monkeypatch.setattr(go.sgf._scanner, "MAX_ITEMS", effort(1000, go.sgf._scanner.MAX_ITEMS))
    with (tmp_path / "huge.sgf").open("wb") as file:
        file.truncate(2**28 + 1)
    with pytest.raises(go.sgf.SgfError, match="at most 256 MiB"):
        go.sgf.load(tmp_path / "huge.sgf")
    for text in ("(;" + ";B[aa]" * 2_100_000, "(;SZ[52]AB" + "[aa:ZZ]" * 1000 + ")"):
        with pytest.raises(go.sgf.SgfError, match="at most 2,000,000"):
            go.sgf.loads(text)


def test_deep_nesting_and_long_comments(go):
    game = go.sgf.loads("(;SZ[9]C[" + "\\]x" * 100_000 + "]" + "(;B[](;W[]" * 2500 + ")" * 5001)
    assert (len(game.moves), game.board().move_count, game.root["C"]) == (5000, 5000, "]x" * 100_000)
    text = go.sgf.dumps(game)
    for clone in (copy.deepcopy, lambda original: pickle.loads(pickle.dumps(original))):
        twin = clone(game)
        twin.root = clone(game.root)
        assert go.sgf.dumps(twin) == text


def test_a_stored_pickle_of_format_1_loads(go):
    game, node = pickle.loads((SAMPLES / "sgf-format-1.pickle").read_bytes())
    assert (game.moves, game.komi, node["LB"]) == ([(1, 0), (-1, 6)], 2, ["aa:x:y"])
    assert go.sgf.dumps(game).endswith("KM[2]LB[aa:x\\:y];B[aa](;W[bb])(;W[cc]))\n")


PIECES = [
    b"(",
    b")",
    b";",
    b"[",
    b"]",
    b"\\",
    b":",
    b"B",
    b"W[]",
    b"AB[aa:ee]",
    b"AE[cc]",
    b"SZ[",
    b"PL[",
    b"HA[",
]
PIECES += [
    b"KM[",
    b"CA[",
    b"1e99",
    b"\0",
    b"\xff\xfe",
    b"\x95\\",
    b"\x1b$B",
    b"\n",
    b"\xc2\xb2",
    b"utf-16",
    b"-",
]


def test_mutations_raise_only_sgf_error(go, effort):
    original = "(;CA[UTF-8]HA[2]KM[5]RE[B+R]PB[黒]".encode() + KO[2:-1].encode() + b"(;B[aa]C[\\]])(;B[]))"
    edit = st.tuples(
        st.integers(0, len(original)), st.integers(0, 4), st.sampled_from(PIECES) | st.binary(max_size=3)
    )

    @settings(max_examples=effort(120, 1000))
    @given(st.lists(edit, min_size=1, max_size=3))
    def check(edits):
        data = original
        for place, length, piece in edits:
            data = data[:place] + piece + data[place + length :]
        with warnings.catch_warnings(action="ignore", category=go.sgf.SgfWarning):
            try:
                game = go.sgf.loads(data)
            except go.sgf.SgfError:
                return
            again = go.sgf.loads(go.sgf.dumps(game).encode())
        assert (again.moves, letters(again.board().stones)) == (game.moves, letters(game.board().stones))
        assert len(list(game.replay())) == len(game.moves)

    check()


@pytest.mark.filterwarnings("ignore:.*(several values|KM is|HA is|handicap|usual komi|only a guess)")
def test_real_records(go, data):
    for expected in json_lines(data / "records" / "expected.jsonl"):
        game = go.sgf.load(data / "records" / expected["path"])
        written = go.sgf.dumps(game)
        again = go.sgf.loads(written.encode())
        assert go.sgf.dumps(again) == written
        for board in (game.board(), again.board()):
            found = {
                **dict(zip(("rows", "cols"), board.shape, strict=True)),
                "moves": board.move_count,
                "captures": [board.captures(1), board.captures(-1)],
                "final": letters(board.stones),
                "area": go.area_score(board.stones),
            }
            assert {**expected, **found} == expected
        if go.BACKEND == "cython" or "first_breach" in expected:
            check_strict_replay(go, game, expected.get("first_breach", {}))


def check_strict_replay(go, game, breaches):
    rules = game.board(0).rules
    enforced = {"occupied", "same_colour_twice", "simple_ko", f"{rules.ko}_superko"}
    enforced |= set() if rules.suicide else {"suicide"}
    if moves := [move for rule, move in breaches.items() if rule in enforced]:
        with pytest.raises(go.sgf.SgfError, match=f": move {min(moves)}: "):
            game.board(strict=True)
    else:
        assert game.board(strict=True).moves == game.moves


@pytest.mark.parametrize(("unit", "message"), [("aa,", "at most 100,000 points"), ("aa:", "not a point")])
def test_limits_on_one_long_list_of_points(go, unit, message, monkeypatch):
    monkeypatch.setattr("ponnuki.sgf._values.MAX_ITEMS", 100_000)
    text = "(;SZ[19]AB[" + unit * 300_000 + "])"
    tracemalloc.start()
    try:
        with pytest.raises(go.sgf.SgfError, match=message):
            go.sgf.loads(text)
        assert tracemalloc.get_traced_memory()[1] < 12.5e6
    finally:
        tracemalloc.stop()


def test_other_rules_and_komi_for_a_record_s_boards(go):
    game = go.sgf.loads("(;SZ[3];B[ba];W[cc];B[ab];W[bc];B[];W[aa])")
    assert (game.board(rules="japanese").rules, game.board(2, rules="japanese").komi) == (
        go.Rules.named("japanese"),
        0,
    )
    assert {(board.rules.ko, board.komi) for board, *_ in game.replay(rules="aga", komi=2)} == {
        ("situational", 2)
    }
    assert (game.rules, game.komi, game.board().komi) == (None, None, 0)
    assert go.sgf.loads("(;KM[3])").board(rules="japanese").komi == 3
    suicide = go.sgf.loads("(;SZ[3]AB[ca][bb][ab]AW[aa];W[ba])")
    assert suicide.board(strict=True, rules="new-zealand").move_count == 1
    with pytest.raises(go.sgf.SgfError, match="suicide"):
        suicide.board(strict=True)
    with pytest.raises(ValueError, match="komi"):
        game.board(komi=float("nan"))


@pytest.mark.parametrize(
    ("games", "place"), [(2, "line 4, column 3"), (20_000, "line 2 of the game, column 3")]
)
def test_an_error_s_place_is_counted_from_the_game_only_far_into_a_file(go, games, place):
    errors, text = [], f"(;SZ[2]C[{'x' * 5 * games}])\n(;SZ[2])\n(;SZ[3]\n;B!)"
    list(go.sgf.loads_all(text, on_error=errors.append))
    assert f"{place[:-1]}2:" in str(errors[0])


def test_a_name_with_a_space_before_its_bracket_is_prose_in_a_comment(go):
    with pytest.warns(go.sgf.SgfWarning, match="no backslash"):
        game = go.sgf.loads("(;C[Bob [2k] Ann [3k] hello];B[aa])")
    assert (game.root.comment, len(game.moves)) == ("Bob [2k] Ann [3k] hello", 1)


def test_a_game_that_has_lost_its_parenthesis_is_found_after_another(go):
    with pytest.warns(go.sgf.SgfWarning, match="lost its first"):
        assert [game.shape[0] for game in go.sgf.loads_all("(;SZ[2];B[aa])\n;SZ[3];B[bb])")] == [2, 3]


def test_a_handicap_of_moves_may_follow_a_turn_or_cover_most_of_the_board(go):
    assert go.sgf.loads("(;SZ[5]HA[2]PL[B];B[aa];B[bb];W[cc])").handicap == 2
    stones = "".join(f";PL[B];B[{point}]" for point in ("aa", "ba", "ca", "ab", "bb"))
    game = go.sgf.loads(f"(;SZ[3:2]HA[5]{stones};W[])")
    assert [player for _, player, _ in game.replay(strict=True)] == [1] * 5 + [-1]


@pytest.mark.parametrize("padding", ["", " "])
def test_a_long_record_keeps_its_charset_wherever_its_sample_ends(go, padding):
    comment = padding + "黒先白死" * 30_000
    with warnings.catch_warnings(action="error"):
        game = go.sgf.loads(f"(;CA[Shift_JIS]SZ[9]KM[6.5]PB[碁]C[{comment}])".encode("shift_jis"))
    assert (game.black, game.root.comment) == ("碁", comment)
