"""Analysis, from both ends."""

import collections
import functools
import io
import re
import sys

import numpy as np
import pytest
from helpers import play

PONNUKI = [sys.executable, "-m", "ponnuki", "gtp"]
SCRIPT = """if True:
    import sys, time
    def say(text):
        sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()
    seen, is_open = [], False
    for line in sys.stdin:
        say("\\n" * is_open)
        name, is_open = line.split()[0], False
        if name == "list_commands":
            say("= lz-analyze\\n\\n")
        elif name == "lz-analyze":
            say("=\\ninfo move pass visits 1 winrate 0 pv pass\\n")
            say("info move B1 visits 7 winrate 6250 prior 500 order 0 pv B1 pass info move A1 visits 2 ")
            say("winrate 100 prior 25 pv A1 ownership 0.5 1\\r\\n")
            is_open = True
        elif name == "kata-analyze":
            say("=\\n")
            is_open = True
        elif name == "count":
            say("= one\\ntwo\\n\\n")
        elif name == "babble":
            say("=\\n")
            while True:
                say("more\\n")
        elif name == "die":
            say("=\\nlast\\n")
            sys.exit(3)
        elif name == "seen":
            say("= " + "; ".join(seen) + "\\n\\n")
            seen.clear()
        else:
            seen.append(line.strip())
            say("? no\\n\\n" if name == "refuse" else "=\\n\\n")
"""


@pytest.fixture
def engine(go):
    with go.gtp.Engine([sys.executable, "-c", SCRIPT], timeout=30) as engine:
        yield engine
        engine._process.stop()


def test_a_stream_leaves_the_engine_usable(go, engine):
    with engine.stream("lz-analyze", 10) as lines:
        assert next(lines).startswith("info move pass")
        with pytest.raises(RuntimeError, match="stream"):
            engine.send("name")
    assert list(lines) == []
    with engine.stream("count") as lines:
        assert list(lines) == ["one", "two"]
    with pytest.raises(ZeroDivisionError), engine.stream("lz-analyze"):
        raise ZeroDivisionError
    with pytest.raises(go.gtp.GtpError, match="refuse: no"), engine.stream("refuse"):
        pass
    assert engine.send("lz-analyze").startswith("info move")
    assert engine.send("count") == "one\ntwo"


def test_a_stream_that_will_not_stop(go, engine):
    with pytest.raises(go.gtp.EngineTimeoutError), engine.stream("babble", timeout=0.5):
        pass


def test_an_engine_that_dies_in_a_stream(go, engine):
    with pytest.raises(go.gtp.EngineError, match="status 3"), engine.stream("die") as lines:
        list(lines)


def test_candidates_are_typed(go, engine):
    assert engine.analyze(go.Board(2), seconds=0.2) == [
        go.gtp.Candidate(action=3, visits=7, win_rate=0.625, prior=0.05, line=[3, 4]),
        go.gtp.Candidate(action=2, visits=2, win_rate=0.01, prior=0.0025, line=[2]),
    ]
    assert engine.analyze(play(go.Board(2), "bpass wpass")) == []
    with pytest.raises(ValueError, match="seconds"):
        engine.analyze(go.Board(2), seconds=0)


def test_set_board(go, engine):
    engine.set_board(play(go.Board(9, handicap=2), "wE5 wpass"))
    assert (
        engine.send("seen")
        == "boardsize 9; clear_board; komi 0.5; set_free_handicap G7 C3; play W E5; play W pass"
    )
    engine.set_board(play(go.Board.from_text("X . O .", komi=-3), "wB1"))
    assert (
        engine.send("seen")
        == "rectangular_boardsize 4 1; clear_board; komi -3; play W C1; play B A1; play W B1"
    )
    with pytest.raises(ValueError, match="up to 25"):
        engine.set_board(go.Board(26))


def answers(go, script, analyze):
    output = io.StringIO()
    go.gtp.serve(lambda board, clock: "pass", analyze=analyze, stdin=script.split("; "), stdout=output)
    return output.getvalue().split("\n\n")[:-1]


def test_a_server_reports_until_the_next_command(go):
    def analyze(board):
        while True:
            best = go.gtp.Candidate(
                action=0, visits=9, win_rate=0.75, lead=board.player, prior=0.5, line=np.array([0, 361])
            )
            yield [best, go.gtp.Candidate(action=1, visits=1, win_rate=0)]

    script = "7 kata-analyze w 100 maxmoves 1 pvVisits true; lz-analyze interval 500; name; lz-analyze"
    katago, leela, name, at_the_end = (answer.split("\n")[:2] for answer in answers(go, script, analyze))
    assert katago == [
        "=7",
        "info move A19 visits 9 winrate 0.750000 scoreMean -1.000 scoreStdev 0.000 scoreLead -1.000 "
        "prior 0.500000 lcb 0.426854 order 0 pv A19 pass",
    ]
    assert (
        leela
        == at_the_end
        == [
            "=",
            "info move A19 visits 9 winrate 7500 prior 5000 lcb 4269 order 0 pv A19 pass "
            "info move B19 visits 1 winrate 0 prior 0 lcb 0 order 1 pv B19",
        ]
    )
    assert name == ["= ponnuki"]


def test_a_server_outlives_a_bad_request_and_a_failing_search(go, capsys):
    script = "lz-analyze b interval x; lz-analyze maxmoves; lz-analyze avoid b A1; kata-analyze; name"
    replies = answers(go, script, lambda board: [["a move"]])
    assert [reply[:8] for reply in replies] == ["? syntax", "? syntax", "? syntax", "=", "= ponnuk"]
    assert "gtp.Candidate" in capsys.readouterr().err
    assert answers(go, "known_command lz-analyze", None) == ["= false"]


def check_analysis(go, command):
    board = go.Board.from_text(
        ". . . X O .\nX X X X O O\nX X X X O .\nO O O O O O\n. O . O . O\nO O O O O .", komi=-12.5
    )
    with go.gtp.Engine(command) as engine:
        candidates = engine.analyze(board, seconds=1.5)
        assert engine.send("protocol_version") == "2"
    best = candidates[0]
    assert (go.to_vertex(best.action, 6), best.line[0]) == ("B6", best.action)
    assert all(0 <= each.win_rate <= 1 and 0 <= each.prior <= 1 for each in candidates)
    return best


def test_the_built_in_engine_analyses(compiled):
    assert check_analysis(compiled, PONNUKI).visits > 10


def test_katago_analyses(compiled, katago):
    assert np.isfinite(check_analysis(compiled, katago).lead)


def test_an_engine_with_no_analysis(go):
    with go.gtp.Engine([*PONNUKI, "--random"]) as engine, pytest.raises(go.gtp.GtpError, match="neither"):
        engine.analyze(go.Board(9))


def test_ctrl_c_or_silence_ends_only_the_stream(engine, ctrl_c):
    with engine.stream("lz-analyze") as lines:
        assert ctrl_c(lambda: list(lines), 0.1)
    assert (engine.send("kata-analyze", timeout=1), engine.send("count")) == ("", "one\ntwo")


@pytest.mark.parametrize(("handicap", "komi"), [(4, 0.5), (0, 40)])
def test_katago_analyses_an_uneven_game_without_bias_and_then_plays_as_before(
    compiled, katago, handicap, komi
):
    board = compiled.Board(13, "japanese", handicap=handicap, komi=komi)
    board.play("G7"), board.play("C3"), board.play("pass")
    settings = "nnRandomize=false,searchFactorAfterOnePass=0.5"

    def lead_in_play(engine):
        return float(re.findall(r"scoreLead (\S+)", engine.send("kata-search_analyze", 100))[0])

    with compiled.gtp.Engine([*katago, "-override-config", f"{settings},playoutDoublingAdvantage=0"]) as fair:
        expected = fair.analyze(board, visits=12).lead
    with compiled.gtp.Engine([*katago, "-override-config", settings]) as engine:
        engine.set_board(board)
        before, parameters = lead_in_play(engine), engine.send("kata-get-params")
        analysis = engine.analyze(board, visits=12)
        assert (analysis.visits, analysis.lead) == (12, pytest.approx(expected, abs=0.01))
        assert (lead_in_play(engine), engine.send("kata-get-params")) == (before, parameters)
        for _ in range(2):
            board.undo()
        board.set_up(empty=["G7"])
        engine.analyze(board, visits=150)
        opening = engine.analyze(board, visits=12)
        assert opening.visits < 150  # it starts afresh
        assert (opening.visits >= 12, opening.lead) == (
            True,
            pytest.approx(engine.analyze(board, 0.2).lead, abs=5),
        )
    assert abs(before - expected) > 2


def test_katago_is_told_of_a_starting_ko_and_the_true_bonus(compiled, katago):
    go = compiled
    ko = go.Board.from_text(". X O .\nX O . O\n. X O .\n. . . .", ko_point=6)
    with go.gtp.Engine(katago) as engine:
        assert all(ko.is_legal(candidate.action) for candidate in engine.analyze(ko, 0.2))
        rules = go.Rules(handicap_bonus="n")
        boards = [go.Board(5, rules, handicap=points) for points in ([12], [6, 18])]
        boards += [
            play(go.Board(5, rules), "bB2 wpass bD4"),
            play(go.Board(5, rules, handicap=[6, 18]), "wpass bC3"),
        ]
        for board in [*boards, go.Board.from_text("X . .\n. X .\n. . .", go.WHITE, rules)]:
            engine.set_board(play(board, "wpass bpass"))
            assert engine.send("final_score") == board.result()


@pytest.mark.parametrize("side", ["BLACK", "WHITE", "SIDETOMOVE"])
def test_katago_s_win_rates_are_for_the_mover_whatever_its_settings(compiled, katago, side):
    go = compiled
    with go.gtp.Engine([*katago, "-override-config", f"reportAnalysisWinratesAs={side}"]) as engine:
        board = go.Board(7, komi=-20)
        blacks = engine.analyze(board, 0.05)[0]
        whites = engine.analyze(play(board, "bD4"), 0.05)[0]
    assert (blacks.win_rate > 0.9, blacks.lead > 0, whites.win_rate < 0.1, whites.lead < 0) == (True,) * 4


CHATTERING = r"""
import os, select, sys
while line := os.read(0, 999):
    os.write(1, b"= lz-analyze\n" if line.startswith(b"list_commands") else b"=\n")
    while line.startswith(b"lz-analyze") and not select.select([0], [], [], 0)[0]:
        os.write(1, b"thinking...\n")
    os.write(1, b"\n")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="selects on a pipe")
def test_an_engine_that_never_reports_runs_out_of_time(go):
    with go.gtp.Engine([sys.executable, "-c", CHATTERING], timeout=1) as engine:
        engine.send("name", timeout=60)
        with pytest.raises(go.gtp.EngineTimeoutError):
            engine.analyze(go.Board(3), seconds=0.1)


def test_ctrl_c_anywhere_in_a_stream_leaves_the_engine_usable(go, ctrl_c):
    with go.gtp.Engine([sys.executable, "-c", CHATTERING]) as engine:
        for attempt in range(60):
            with engine.stream("lz-analyze", timeout=30) as lines:
                assert ctrl_c(functools.partial(collections.deque, lines, 0), 0.001 + (attempt / 50_000))
            assert engine.send("list_commands") == "lz-analyze"


def test_an_interval_may_be_a_fraction(go):
    def analyze(board):
        yield [go.gtp.Candidate(action=0, visits=1, win_rate=0.5)]

    output = io.StringIO()
    commands = ["kata-analyze b 2.5", "kata-analyze interval .5"]
    go.gtp.serve(None, analyze=analyze, stdin=commands, stdout=output)
    assert output.getvalue().count("info move A19") == 2
