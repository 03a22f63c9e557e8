"""The commands of KGS, KataGo and Leela Zero, in the server and from the client."""

import io
import json
import sys

import numpy as np
import pytest
from helpers import play

PONNUKI = [sys.executable, "-m", "ponnuki", "gtp", "--simulations", "60"]


def converse(go, script, genmove=lambda board, clock: "pass", **options):
    output = io.StringIO()
    go.gtp.serve(genmove, stdin=script.split("; "), stdout=output, **options)
    return output.getvalue().split("\n\n")[:-1]


def bot_for(go):
    def evaluate(leaves):
        count, ownership = len(leaves), leaves.planes[:, 0] - leaves.planes[:, 1]
        return np.zeros(leaves.legal_mask.shape), np.zeros(count), np.full(count, 2.0), ownership

    bot = go.search.Bot(evaluate, visits=12)
    return {"genmove": bot.genmove, "analyze": bot.analyze}


def test_rules(go):
    replies = converse(
        go, "kgs-rules chinese; kata-get-rules; kgs-rules new_zealand; kata-get-rules; kgs-rules x"
    )
    assert [go.Rules.named(replies[index][2:]).to_katago() for index in (1, 3)] == [
        go.Rules.named(name).to_katago() for name in ("chinese-kgs", "new-zealand")
    ]
    assert replies[4].startswith("?")


@pytest.mark.parametrize(
    ("commands", "fields", "budget"),
    [
        ("kgs-time_settings none", {}, None),
        ("kgs-time_settings absolute 100", {"seconds": 100}, 10),
        ("kgs-time_settings byoyomi 0 30 5; time_left b 30 2", {"periods": 2, "stones": 1}, 30),
        ("kgs-time_settings byoyomi 600 30 5", {"periods": 5, "stones": 0}, 60),
        ("kgs-time_settings canadian 0 300 25", {"stones": 25}, 12),
        ("kata-time_settings fischer 100 5", {"increment": 5}, 15),
        ("kata-time_settings fischer 100 5; time_left b 2 0", {"seconds": 2}, 1.8),
        ("kata-time_settings fischer-capped 100 5 -1 7", {"max_move_seconds": 7}, 7),
    ],
)
def test_time_controls_reach_the_clock(go, commands, fields, budget):
    clocks = []
    replies = converse(
        go, f"{commands}; genmove b; genmove b", lambda board, clock: clocks.append(clock) or "pass"
    )
    assert {reply[0] for reply in replies} == {"="}
    assert {name: getattr(clocks[0], name) for name in fields} == fields
    assert clocks[0].budget(10) == budget
    assert not clocks[0].increment or clocks[1].seconds > clocks[0].seconds


def test_bad_time_controls(go):
    script = "kgs-time_settings sand 1; kgs-time_settings byoyomi 1 2; kata-time_settings fischer -1 2"
    assert [reply[:14] for reply in converse(go, script)] == ["? syntax error"] * 3


def test_cleanup_captures_the_dead_before_it_passes(go):
    walls = "; ".join(f"play b C{row}; play w D{row}" for row in range(1, 6))
    script = f"boardsize 5; {walls}; play w A1; " + "; ".join(["kgs-genmove_cleanup b"] * 3)
    assert converse(go, script, dead=lambda board: ["A1"] if board["A1"] else [])[-3:] == [
        "= A2",
        "= B1",
        "= pass",
    ]


@pytest.mark.parametrize("is_bot", [True, False])
def test_genmove_analyze_reports_and_then_plays(go, is_bot):
    engine = (
        bot_for(go)
        if is_bot
        else {"analyze": lambda board: [[go.gtp.Candidate(action=4, visits=1, win_rate=1)]]}
    )
    script = "boardsize 3; kata-genmove_analyze b 1 allow b B2 1; showboard; lz-genmove_analyze w"
    script += "; undo" * 3
    _, katago, shown, leela, *undone = converse(go, script, **engine)
    assert (katago.split("\n")[-2][:12], katago.split("\n")[-1]) == ("info move B2", "play B2")
    assert "X" in shown
    assert leela.split("\n")[-1].startswith("play ")
    assert [reply[0] for reply in undone] == ["=", "=", "?"]


def test_allow_avoid_ownership_and_root_info(go):
    script = (
        "boardsize 3; play b A3; kata-analyze w avoid w B2,pass 1 avoid b A1 9 rootInfo true ownership true"
    )
    script += "; kata-analyze allow w A1,C1 1 allow b A2 1; lz-analyze allow w A3 1; lz-analyze avoid w Z9 1"
    avoiding, allowing, *refused = converse(go, script, **bot_for(go))[2:]
    analysis = go.gtp._reports.read_report("kata-analyze", avoiding.split("\n")[-1], (3, 3))
    assert {move.action for move in analysis}.isdisjoint([4, 9])
    assert analysis.visits == 1 + sum(move.visits for move in analysis)
    assert analysis.ownership[0, 0] < -0.5
    assert {part.split()[0] for part in allowing.split("info move ")[1:]} <= {"A1", "C1"}
    assert [reply[0] for reply in refused] == ["?", "?"]


def test_lizzie_accepts_the_version(go):
    (answer,) = converse(go, "version", **bot_for(go))
    assert int(answer.split()[1].split(".")[1]) >= 15
    assert go.__version__ in answer


def test_the_client_stops_at_visits(compiled):
    with compiled.gtp.Engine(PONNUKI) as engine:
        analysis = engine.analyze(play(compiled.Board(5, komi=0.5), "bC3"), visits=200)
    assert analysis.visits >= 200
    assert (analysis.win_rate < 0.5, analysis.lead < 0, analysis.ownership[2, 2] < 0) == (True, True, True)


def test_katago_repeats_an_analysis_and_answers_as_we_do(compiled, katago):
    board = play(compiled.Board(7, komi=0.5), "bD4")
    options = ["-override-config", "nnRandomize=false,reportAnalysisWinratesAs=BLACK"]
    with compiled.gtp.Engine([*katago, *options]) as theirs, compiled.gtp.Engine(PONNUKI) as ours:
        first, second = (theirs.analyze(board, visits=30) for _ in range(2))
        assert (first, first.visits, theirs.send("kata-get-param maxVisits")) == (second, 30, "10")
        assert (first.win_rate < 0.2, first.lead < 0, first.ownership[3, 3] < 0) == (True, True, True)
        for name in ("chinese", "japanese", "aga", "new_zealand"):
            answers = [
                (engine.send("kgs-rules", name), engine.send("kata-get-rules")) for engine in (theirs, ours)
            ]
            assert json.loads(answers[0][1]) == json.loads(answers[1][1])
        for engine in theirs, ours:
            assert "fischer-capped" in engine.send("kata-list_time_settings")
            engine.set_board(board)
            *_, report, move = engine.send("kata-genmove_analyze w 500 allow w A1 1 rootInfo true").split(
                "\n"
            )
            assert (report.split()[:3], move, " rootInfo visits " in report) == (
                ["info", "move", "A1"],
                "play A1",
                True,
            )


def test_a_match_takes_openings_and_counts_repeats(compiled, tmp_path, capsys):
    import ponnuki.cli

    (tmp_path / "openings.sgf").write_text("(;SZ[3];B[bb])(;SZ[4]AB[aa]AW[bb];W[cc])")
    passer = f'"{sys.executable}" -c "from ponnuki import gtp; gtp.serve(lambda board, clock: \'pass\')"'
    options = ["--openings", str(tmp_path / "openings.sgf"), "--games", "6", "-o", str(tmp_path / "out")]
    assert ponnuki.cli.main(["match", passer, passer, *options, "--rules", "tromp-taylor"]) == 0
    games = list(compiled.sgf.load_all(tmp_path / "out"))
    assert [game.moves[0] for game in games] == [(1, 4)] * 2 + [(-1, 10)] * 2 + [(1, 4)] * 2
    assert "2 of the 6 games are repeats" in capsys.readouterr().out
