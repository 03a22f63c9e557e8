"""Indexing, names of points, one-line positions, and what things print."""

import pickle

import numpy as np
import pytest
from helpers import SAMPLES, play, random_board, snapshot


def test_indexing(go):
    board = play(go.Board((5, 7)), "bB4 wG1")
    assert [board["b4"], board[1, 1], board[8], board[np.int64(34)], board["A1"]] == [1, 1, 1, -1, 0]
    for bad in ("pass", 35, -1, (5, 0), "H1"):
        with pytest.raises(ValueError):
            board[bad]
    with pytest.raises(TypeError):
        list(board)
    assert [board.vertex(8), board.vertex(35), board.vertex((4, 6))] == ["B4", "pass", "G1"]


@pytest.mark.parametrize("size", [19, (3, 52)])
def test_converters_invert_each_other(go, size):
    area = go.Board(size).pass_action
    for to, back in (go.to_sgf, go.from_sgf), (go.to_row_col, go.from_row_col):
        assert [back(to(action, size), size) for action in range(area + 1)] == list(range(area + 1))


def test_converters(go):
    assert (go.to_sgf(go.from_vertex("D4", 19), 19), go.from_sgf("tt", 19), go.to_row_col(20, 19)) == (
        "dp",
        361,
        (1, 1),
    )
    for call, argument in (go.from_sgf, "zz"), (go.from_sgf, "a"), (go.from_row_col, (9, 0)), (go.to_sgf, 82):
        with pytest.raises(ValueError):
            call(argument, 9)


@pytest.mark.parametrize(
    "rules", ["japanese", "aga-button", "chinese", "koSIMPLEscoreAREAtaxALLsui1komi-3.5", None]
)
def test_a_string_keeps_the_whole_position(go, rules):
    rng, kos = np.random.default_rng(1), 0
    for handicap in (0, 2):
        board = go.Board((3, 4), rules or go.Rules(), handicap=[0, 5][:handicap] or 0, max_moves=None)
        while not board.is_over and board.move_count < 60:
            board.play(rng.choice(board.legal_actions()))
            twin = go.Board.from_string(board.to_string())
            same = "shape rules komi handicap player consecutive_passes is_over ko_point key stones captures"
            assert [snapshot(twin)[name] for name in same.split()] == [
                snapshot(board)[name] for name in same.split()
            ]
            assert (twin.score(), twin.to_string()) == (board.score(), board.to_string())
            kos += board.ko_point is not None
    assert kos or rules


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ((1 << 5) | 0b00110, "no liberties"),
        ((2 << 5) | 0b10000, "take a ko"),
        ((2 << 5) | 0b10101, "prisoners"),
    ],
)
def test_a_position_that_could_not_be_read_back_is_not_written(go, monkeypatch, event, cause):
    monkeypatch.setattr("ponnuki._common.one_line._MAX_PRISONERS", 2)
    board = go.Board.from_text("X . .")
    board.apply_events([event])
    with pytest.raises(ValueError, match=cause):
        board.to_string()


def test_the_prisoners_event_holds_their_number_less_one(go):
    assert go.Board.from_events([(2 << 5) | (5 << 2) | 1], 3).captures(go.BLACK) == 3


def test_stored_strings_open(go):
    lines = [
        line
        for number in (1, 2)
        for line in (SAMPLES / f"positions-format-{number}.txt").read_text().splitlines()
    ]
    boards = [go.Board.from_string(line) for line in lines]
    assert [board.to_string() for board in boards] == lines
    assert [(board.score(), board.is_over) for board in boards] == [
        (-2.5, False),
        (-1.5, False),
        (1.5, True),
        (9.25, False),
        (1.5, True),
        (-7.5, True),
    ]


def test_prisoners_from_a_string_survive_everything(go, tmp_path):
    board = go.Board.from_string("2x3 XO1/3 b - 0 40/3 6.5 japanese")
    board.play("B1")
    board.play("pass")
    assert board.play("C2") == 1
    for twin in pickle.loads(pickle.dumps(board)), board.transformed(3), board.with_rules("korean"):
        assert (twin.captures(1), twin.captures(-1)) == (41, 3)
    assert go.sgf.loads(go.sgf.dumps(board)).board().score() == board.score()
    with go.dataset.Writer(tmp_path) as writer:
        writer.append(board, winner=1)
    data = go.dataset.open(tmp_path)
    assert (data.board(2).captures(1), data[2]["action"]) == (40, 2)
    board.apply_events(go.Board.from_string("2x3 3/3 b - 0 0/2 0 japanese").events)
    board.undo()
    assert (board.captures(1), board.captures(-1)) == (40, 3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2x2 2/2 b - 0 0/0 7.5", "needs 8 fields"),
        ("2by2 2/2 b - 0 0/0 7.5 default", "size"),
        ("2x2 2/B1 b - 0 0/0 7.5 default", "stones"),
        ("2x2 2 b - 0 0/0 7.5 default", "1 rows"),
        ("2x2 2/X2 b - 0 0/0 7.5 default", "row 2"),
        ("2x2 XX/XX b - 0 0/0 7.5 default", "no liberties"),
        ("2x2 2/2 x - 0 0/0 7.5 default", "turn"),
        ("2x2 2/2 b C9 0 0/0 7.5 default", "ko point"),
        ("2x2 2/2 b A1 0 0/0 7.5 default", "take a ko"),
        ("2x2 2/2 b - 3 0/0 7.5 default", "passes"),
        ("2x2 2/2 b - 0 -1/0 7.5 default", "prisoners"),
        ("2x2 2/2 b - 0 0/0 nan default", "komi"),
        ("2x2 2/2 b - 0 0/0 7.5 japnese", "rules"),
        ("2x2 2/2 b - 0 0/0 7.5 default button=b", "button"),
        ("2x2 2/2 b - 0 0/0 7.5 default more", "may follow"),
    ],
)
def test_a_bad_string_names_its_fault(go, text, cause):
    with pytest.raises(ValueError, match=cause):
        go.Board.from_string(text)


def test_results_print_vertices(go):
    board = go.Board.from_text(". X . X O . O\nX X X X O O O\n. O . X O . O\nX X X X O O O", rules="japanese")
    assert repr(board.group("B2")) == "Group(color=-1, stones=[B2], liberties=[A2, C2])"
    assert pickle.loads(pickle.dumps(board.group("B2"))) == (-1, [15], [14, 16])
    assert "dead=[B2]" in repr(board.outcome())
    assert "dead=[B2]" in repr(board.estimate())
    search = go.search.Search(go.Board(1))
    search.run(lambda leaves: (np.zeros((1, 2)), np.zeros(1)), 1)
    assert "action=pass" in repr(search.candidates()[0])


def test_a_variation_is_numbered_from_one_and_a_caption_stays_text(go):
    board = random_board(go, np.random.default_rng(0), 9, 12)
    picture = board.to_svg(numbers=(11, 12), first_number=1, caption="<b>_&\x1b")
    assert [line.split(">")[-2] for line in picture.splitlines() if 'class="label"' in line] == [
        "1</text",
        "2</text",
    ]
    assert "&lt;b&gt;_&amp;\\x1b" in picture


def test_a_line_keeps_the_result(compiled):
    boards = [game.board() for game in compiled.sgf.load_all(SAMPLES / "katago-games.sgfs")]
    boards += [play(compiled.Board(5, "chinese"), moves) for moves in ("bC3 wpass", "bC3 wB2 bpass")]
    lines = [board.to_string() for board in boards]
    assert any(line.endswith("cleanup=begun") for line in lines)
    for board, line in zip(boards, lines, strict=True):
        again = compiled.Board.from_string(line)
        assert (again.result(), again.to_string()) == (board.result(), line)


def test_what_depends_on_the_size_takes_rows_and_columns_apart(go):
    assert go.Board((2, 5), max_moves="auto").max_moves == 20
    assert go.Board.from_events([], (5, 2), max_moves="auto").max_moves == 20
    assert [len(line) for line in str(go.Board((1, 26))).splitlines()] == [1 + (26 * 3)] * 2
    assert [len(line) for line in str(go.Board((10, 25))).splitlines()] == [2 + (25 * 2)] * 11
    assert go.Board(2).to_svg(numbers=(1, 1)) == go.Board(2).to_svg()


def test_what_katago_s_json_leaves_out_is_as_in_tromp_taylor(go):
    assert go.Rules.named("{}") == go.Rules.named("tromp-taylor")
