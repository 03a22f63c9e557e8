import io

import pytest
from helpers import run_python


def first_legal(board, clock):
    return board.legal_actions()[0]


def converse(go, script, genmove=first_legal, **options):
    """Return the answers to commands separated by semicolons."""
    output = io.StringIO()
    lines = io.StringIO(script.replace("; ", "\n") + "\n")
    go.gtp.serve(genmove, **{"name": "test", "rules": "chinese", **options}, stdin=lines, stdout=output)
    assert output.getvalue().endswith("\n\n")
    return [answer.rstrip() for answer in output.getvalue().split("\n\n")[:-1]]


def test_the_wire_format(go):
    script = "7 play WHITE PASS; # note; \t; na\x01me\r; 8\tprotocol_version # why; 9; nonsense; quit; name"
    assert converse(go, script) == ["=7", "= test", "=8 2", "?9 unknown command", "? unknown command", "="]


def test_every_command_is_listed_and_known(go):
    names = """protocol_version name version known_command list_commands quit boardsize clear_board komi play
        genmove undo fixed_handicap place_free_handicap set_free_handicap time_settings time_left final_score
        final_status_list loadsgf showboard kata-set-rules kata-get-rules kgs-rules kgs-time_settings
        kata-time_settings kata-list_time_settings kgs-genmove_cleanup rectangular_boardsize reg_genmove
        set_position clear_cache kata-set-rule get_komi stop"""
    assert sorted(converse(go, "list_commands")[0][2:].split("\n")) == sorted(names.split())
    assert converse(go, "known_command undo; known_command board") == ["= true", "= false"]


def test_a_game(go):
    script = "boardsize 3; komi 0.5; play b b3; genmove W; play B A2; play b pass; play w pass; genmove b"
    assert converse(go, script + "; final_score; undo; komi 9; final_score; showboard", rules="tromp-taylor")[
        3:
    ] == [
        *["= A3", "=", "=", "=", "= A3", "= B+8.5", "=", "=", "= 0"],
        "= \n  A B C\n3 . X .\n2 X . .\n1 . . .",
    ]


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        *[(f"boardsize {size}", "unacceptable size") for size in (0, 26, -3, "9 26", "0:9")],
        *[(f"play w {vertex}", "illegal move") for vertex in ("A1", "Z9", "A10")],
        *[(f"play w {word}", "syntax error") for word in ("foo", "I3", "resign", "3A", "A")],
        ("set_free_handicap C3 foo", "syntax error"),
        *[
            (text, "syntax error")
            for text in ("play", "play x A2", "komi nan", "komi x", "boardsize 9.0", "name 1")
        ],
        *[
            (text, "syntax error")
            for text in ("final_status_list x", "time_settings -1 0 0", "time_left b 1")
        ],
        *[(text, "board not empty") for text in ("fixed_handicap 2", "set_free_handicap C3 D4")],
        *[
            (f"set_position {pairs}", "illegal position")
            for pairs in ("b A2 w A2", "b pass", "b A2 b B1 w A1")
        ],
        *[
            (text, "syntax error")
            for text in ("set_position b", "kata-set-rule suicide 3", "boardsize 9:9:9")
        ],
        ("loadsgf missing.sgf", "cannot load file"),
    ],
)
def test_a_failed_command_changes_nothing(go, command, answer):
    commands = {"state": lambda board, _: f"{board!r} {board.hash}"}
    script = f"boardsize 9; play b A1; play w pass; play b pass; state; {command}; state"
    *_, before, refusal, after = converse(go, script, commands=commands)
    assert (refusal.partition(":")[0], after) == (f"? {answer}", before)


def test_handicaps(go):
    script = "fixed_handicap 10; fixed_handicap 3; undo; final_score; clear_board; set_free_handicap A1"
    script += "; set_free_handicap A1 a1; set_free_handicap A1 B2; boardsize 5; place_free_handicap 25"
    assert converse(go, script, dead=lambda board: []) == [
        *["? invalid number of stones", "= D4 Q16 D16", "? cannot undo", "= B+350.5", "="],
        *["? bad vertex list", "? bad vertex list", "=", "=", "? invalid number of stones"],
    ]
    for size, count in [(19, 2), (19, 13), (5, 24)]:
        answer = converse(go, f"boardsize {size}; place_free_handicap {count}")[1]
        assert len(set(answer.split()[1:])) == count


def test_dead_stones(go):
    script = "boardsize 3; komi 0; play b B2; play w A1; play w A2; final_status_list dead"
    script += "; final_status_list alive; final_status_list seki; final_score"
    assert converse(go, script, dead=lambda board: ["A1"])[5:] == ["= A2 A1", "= B2", "=", "= B+9"]
    assert converse(go, "final_score", dead=lambda board: ["A1"]) == ["? cannot score"]


def test_with_no_opinion_of_its_own_an_engine_uses_the_estimate(go, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [".X.O.OX...", "XXOOOOX.O.", "XXOXXXX...", "OOOX......"]
    go.sgf.dump(go.Board.from_text("\n".join(rows), komi=0), "game.sgf")
    script = "loadsgf game.sgf; final_score; final_status_list dead"
    script += "; final_status_list seki; final_status_list alive"
    _, score, dead, seki, alive = converse(go, script, rules="japanese")
    assert (score, dead, alive) == ("= B+16", "= J3", "= G4 G3 D2 E2 F2 G2 D1")
    assert [line.split()[0] for line in seki[2:].splitlines()] == ["B4", "D4"]


def test_loadsgf_stops_before_a_move(go, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "game.sgf").write_text("(;SZ[3]KM[2];B[aa];W[bb];B[cc])")
    (tmp_path / "large.sgf").write_text("(;SZ[26])")
    script = "loadsgf game.sgf 2; final_score; loadsgf game.sgf; undo; final_score; loadsgf large.sgf"
    assert converse(go, script, dead=lambda board: []) == [
        "= white",
        "= B+7",
        "= white",
        "=",
        "= W+2",
        "? cannot load file",
    ]


def test_an_engine_s_faults_and_prints_do_not_break_the_protocol(go, capsys):
    moves = iter([lambda: 1 / 0, lambda: "A19", lambda: "A19", lambda: 999, lambda: "Resign"])

    def genmove(board, clock):
        print("thinking")
        board.play("K10")
        return next(moves)()

    commands = {
        "echo": lambda board, words: "\n\n\x1b".join(words),
        "count": lambda board, _: board.move_count,
    }
    answers = converse(go, "genmove b; " * 5 + "echo a =b; count", genmove, commands=commands)
    assert [answer[:14] for answer in answers] == [
        *["? ZeroDivision", "= A19", "? illegal move", "? ValueError: ", "= resign", "= a\n\\x1b=b", "= 1"]
    ]
    assert capsys.readouterr().out == ""
    with pytest.raises(ValueError, match="single words"):
        converse(go, "name", commands={"two words": print})


def test_the_clock(go):
    clocks = []

    def genmove(board, clock):
        clocks.append(clock)
        return "pass"

    script = "genmove b; time_settings 600 30 2; genmove b; time_left b 20 2; genmove b; genmove b; genmove b"
    converse(go, script + "; time_settings 0 10 1; genmove w; time_settings 0 1 0; genmove w", genmove)
    assert [clock.stones for clock in clocks] == [0, 0, 2, 1, 2, 1, 0]
    assert [clock.budget(10) for clock in clocks] == [None, 60, 10, pytest.approx(20, abs=5), 15, 10, None]
    converse(go, "time_settings 100 30 2; time_left b 0 0; genmove b; genmove b", genmove)
    assert [(clock.stones, clock.budget(10) > 10) for clock in clocks[-2:]] == [(0, True), (1, True)]


@pytest.mark.parametrize(
    ("settings", "answer"),
    [("time_settings 0 1 0", "= pass"), ("time_settings 0 0 0", "= pass"), ("name", "= resign")],
)
def test_time_left_starts_no_clock_in_an_untimed_game(go, settings, answer):
    def genmove(board, clock):
        return "pass" if clock.budget(1) is None else "resign"

    assert converse(go, f"{settings}; time_left b 0 0; genmove b", genmove)[-1] == answer


def test_bytes_that_are_not_text(go):
    result = run_python("-m", "ponnuki", "gtp", input="\udcff\r\nname\r\n", errors="surrogateescape")
    assert (result.returncode, result.stdout) == (0, "? unknown command\n\n= ponnuki\n\n")


def test_a_line_past_the_limit_is_refused_without_being_held(go):
    class Endless(io.TextIOBase):
        pieces = 0

        def readline(self, size):
            self.pieces += 1
            if self.pieces > 1:
                assert output.getvalue().startswith("?7 syntax error: a line may have at most 1,048,576")
            return "7 name ".ljust(size, "x") if self.pieces < 50 else ["\n", "name\n", ""][self.pieces - 50]

    output = io.StringIO()
    go.gtp.serve(first_legal, stdin=Endless(), stdout=output)
    assert output.getvalue().split("\n\n")[1:] == ["= ponnuki", ""]
    lines = ["name".ljust(2**20), "name #".ljust(2**21), "name".ljust(2**20 + 1)]
    assert [answer[:8] for answer in converse(go, "; ".join(lines))] == ["= test", "= test", "? syntax"]


def test_a_refused_quit_does_not_quit(go):
    assert converse(go, f"quit{' ' * 2**20}x; name")[1] == "= test"
