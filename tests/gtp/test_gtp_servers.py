"""What Go servers, GUIs and regression tools send, and what a bot does about it."""

import json
import sys
import threading
import time

import numpy as np
import pytest
from helpers import play
from test_gtp_extensions import PONNUKI, converse

STATE = {"state": lambda board, _: f"{board.to_string()} {board.move_count}"}
KO = "boardsize 5; set_position b B3 b A2 b B1 w C3 w D2 w C1 w B2; play b C2; play w B2"
SUICIDE = "boardsize 5; play b A1; play w A2; play w B2; play w C1; play b B1"
WALLS = "; ".join(f"play w D{row}; play b C{row}" for row in range(1, 6)) + "; play w pass; play b pass"
SCRIPTS = [
    KO,
    f"{KO}; play b C2; undo; undo",
    SUICIDE,
    "boardsize 5; set_position b A2 b B1; play w A1; undo",
    "boardsize 5 3; play b E3; play b C5; boardsize 3:5; play b C5; rectangular_boardsize 2 4; play w C1",
    f"boardsize 5; komi 0.5; play b B2; play w pass; play b B4; play w pass; play b A3; {WALLS}; final_score",
    f"boardsize 5; komi 0; set_position b B2 b B4; {WALLS}; get_komi; final_score; stop; clear_cache",
    f"kata-set-rules ing; boardsize 5; komi 0; set_free_handicap B2 B4; {WALLS}; final_score; kata-get-rules",
    "kata-set-rule ko situational; kata-set-rule hasButton true; kata-set-rule komi 1; kata-get-rules",
]


def outline(answer):
    return "?" if answer.startswith("?") else answer.removeprefix("=").strip().removesuffix(".0")


@pytest.mark.parametrize("script", SCRIPTS)
def test_katago_answers_in_the_same_way(compiled, katago, script):
    script, theirs = f"kata-set-rules chinese; {script}", []
    with compiled.gtp.Engine(katago) as engine:
        for command in script.split("; "):
            try:
                theirs.append(outline(engine.send(command)))
            except compiled.gtp.GtpError:
                theirs.append("?")
    assert [outline(answer) for answer in converse(compiled, script)] == theirs


@pytest.mark.parametrize(
    ("script", "state"),
    [
        (KO, "5x5 5/5/1XO2/XO1O1/1XO2 b C2 0 1/1 7.5 chinese 2"),
        (SUICIDE, "5x5 5/5/5/OO3/2O2 w - 0 0/2 7.5 chinese 5"),
        (SCRIPTS[3], "5x5 5/5/5/X4/1X3 b - 0 0/0 7.5 chinese handicap=2 0"),
        ("boardsize 3 2; set_position b A1 w C2", "2x3 2O/X2 b - 0 0/0 7.5 chinese 0"),
        (
            "boardsize 3; play b A1; play w pass; play b B1; play w C3",
            "3x3 2O/3/XX1 b - 0 0/0 7.5 chinese handicap=2 4",
        ),
        ("boardsize 3; play b A1; play w pass; play b B1; undo", "3x3 3/3/X2 b - 1 0/0 7.5 chinese 2"),
        ("boardsize 1:2; reg_genmove b", "2x1 1/1 b - 0 0/0 7.5 chinese 0"),
    ],
)
def test_the_board_after_some_commands(go, script, state):
    assert converse(go, f"{script}; state", commands=STATE, rules="chinese")[-1] == f"= {state}"


def test_the_engine_s_own_moves_obey_its_rules(go):
    script = KO.removesuffix("play w B2") + "reg_genmove w; genmove w"
    assert converse(go, script, lambda board, clock: "B2")[-2:] == ["= B2", "? illegal move"]
    assert converse(go, "reg_genmove b", lambda board, clock: "resign") == ["= resign"]


def test_katago_s_ing_rules_and_single_rules(go):
    script = "kata-set-rules GOE; kata-get-rules; kata-set-rule suicide false; kata-get-rules"
    script += "; kata-set-rule komi 1"
    _, ing, _, changed, refusal = converse(go, script)
    assert (
        json.loads(ing[2:]).items()
        >= {"ko": "POSITIONAL", "whiteHandicapBonus": "0", "suicide": True}.items()
    )
    assert (changed, refusal[:14]) == (ing.replace('"suicide":true', '"suicide":false'), "? unknown rule")


@pytest.mark.parametrize(("kind", "budget"), [("byoyomi 7200 60 5", 60), ("canadian 7200 60 5", 0)])
def test_no_seconds_left_is_a_whole_period_only_under_byo_yomi(go, kind, budget):
    script = f"kgs-time_settings {kind}; time_left b 0 5; genmove b"
    assert (
        converse(go, script, lambda board, clock: int(clock.budget(100)))[-1]
        == f"= {go.to_vertex(budget, 19)}"
    )


@pytest.mark.parametrize(("reports", "answer"), [(0, "?7 ZeroDivisionError"), (1, "=7\ninfo move A19")])
def test_an_error_in_genmove_analyze_still_ends_the_answer(go, reports, answer):
    def genmove(board, clock, report):
        for _ in range(reports):
            report([go.gtp.Candidate(action=0, visits=1, win_rate=0.5)])
        return 1 / 0

    first, second = converse(go, "7 kata-genmove_analyze b; undo", genmove, analyze=lambda board: [])
    assert (first.startswith(answer), first.endswith("\nplay cancelled"), second) == (
        True,
        reports,
        "? cannot undo",
    )


def test_reports_have_real_bounds_and_a_deviation(go):
    moves = [
        go.gtp.Candidate(action=0, visits=100, win_rate=0.5, lead=1),
        go.gtp.Candidate(action=1, visits=9, win_rate=0.5, lead=2, lcb=0.25, score_stdev=7),
        go.gtp.Candidate(action=2, visits=1, win_rate=0.5, lcb=-1),
    ]
    (answer,) = converse(go, "kata-analyze", analyze=lambda board: [moves])
    analysis = go.gtp._reports.read_report("kata-analyze", answer, (19, 19))
    assert [(move.lcb, move.score_stdev) for move in analysis] == [(0.403832, None), (0.25, 7), (0, None)]
    assert answer.count(" scoreStdev ") == 2
    assert go.gtp._reports.for_opponent(analysis)[1].lcb == 0.75
    search = go.search.Search(go.Board(3))
    search.run(lambda leaves: (np.where(np.arange(10) == 4, 0, -30.0)[None], np.zeros(1)), 4)
    assert search.candidates()[0].lcb == pytest.approx((1 - (5 * np.sqrt(2 / 65 / 4))) / 2)


def test_the_lag_comes_off_each_move(go):
    evaluations = []

    def evaluate(leaves):
        evaluations.append(len(leaves))
        return np.zeros(leaves.legal_mask.shape), np.zeros(len(leaves))

    for lag, expected in ((0, 20), (80, 1)):
        evaluations.clear()
        go.search.Bot(evaluate, visits=20, lag=lag).genmove(go.Board(5), go.gtp.Clock(seconds=100, stones=1))
        assert len(evaluations) == expected


@pytest.mark.parametrize(
    ("handicap", "loser", "lead", "move"),
    [(0, -1, None, 5), (2, 1, None, 5), (2, -1, None, 34), (2, -1, -100, 14), (2, -1, -15, 24)],
)
def test_white_gets_time_to_catch_up_on_a_handicap(go, handicap, loser, lead, move):
    def evaluate(leaves):
        signs = np.array([1.0 if leaves.board(index).player == loser else -1 for index in range(len(leaves))])
        logits = -np.arange(50.0) * np.ones((len(leaves), 1))
        return (logits, -signs) if lead is None else (logits, -signs, lead * signs)

    bot, board = go.search.Bot(evaluate, visits=2, resign=-0.9, history=1), go.Board(7, handicap=handicap)
    while (action := bot.genmove(board)) != "resign":
        board.play(action)
    assert (board.player, board.move_count) == (loser, move)


def test_a_bot_ponders_and_keeps_that_tree(go):
    callers = []

    def evaluate(leaves):
        callers.append(threading.current_thread())
        return -3.0 * np.arange(26)[None], np.zeros(1)

    def pondered():
        return len(callers) - callers.count(threading.current_thread())

    bot, board, deadline = go.search.Bot(evaluate, visits=10, ponder=True), go.Board(5), time.monotonic() + 30
    board.play(bot.genmove(board))
    while pondered() < 40 and time.monotonic() < deadline:
        time.sleep(0.002)
    board.play(1)
    assert (bot.genmove(board), callers.count(threading.current_thread()), pondered() >= 40) == (2, 10, True)
    assert converse(go, "clear_cache", bot.genmove) == ["= "]
    assert not any(thread.is_alive() for thread in set(callers) - {threading.current_thread()})
    board.play(2)
    bot.genmove(board)
    bot.clear_cache()
    assert callers.count(threading.current_thread()) == 20


def test_a_pondering_engine_quits_at_once(compiled):
    with compiled.gtp.Engine([*PONNUKI, "--ponder"]) as engine:
        assert engine.genmove(compiled.Board(5)) in range(25)
    assert engine._process.child.returncode == 0


@pytest.mark.parametrize("reevaluates", [False, True])
def test_a_kept_root_can_get_a_root_s_priors(go, reevaluates):
    def evaluate(leaves):
        return np.where(leaves.is_root[:, None], -2.0, 2.0) * np.arange(-9, 1) * -1, np.zeros(len(leaves))

    search = go.search.Search(go.Board(3), reevaluate_roots=reevaluates)
    first = search.run(evaluate, 8)
    search.advance(first.action)
    result = search.run(evaluate, 1)
    assert (result.visits.sum(), result.prior.argmax()) == (first.visits.max(), 9 if reevaluates else 0)


def test_genmove_sends_only_what_is_new(go):
    script = """if True:
        import sys
        heard, moves = [], ["A3", "B3", "resign", "C3", "pass", "Z9"]
        for line in sys.stdin:
            word = line.split()[0]
            answer = {"heard": "; ".join(heard)}.get(word, "")
            heard = [] if word in ("heard", "list_commands") else [*heard, line.strip()]
            mark = "?" if word == "set_free_handicap" else "="
            print(mark, moves.pop(0) if word == "genmove" else answer, end="\\n\\n", flush=True)
            if word == "quit":
                break
    """
    board, start = go.Board(3, komi=0.5), "boardsize 3; clear_board; komi 0.5"
    with go.gtp.Engine([sys.executable, "-S", "-c", script]) as engine:
        board.play(engine.genmove(board))
        board.play("B2")
        engine.send("time_left b 5 0")
        assert (engine.genmove(board), board.move_count) == (1, 2)
        assert engine.genmove(board) == "resign"  # its last move was not played, so it must start again
        moves = "play B A3; play W B2"
        assert engine.send("heard") == (
            f"{start}; genmove B; time_left b 5 0; play W B2; genmove B; {start}; {moves}; genmove B"
        )
        assert engine.genmove(board) == 2  # after a command that it does not know, it starts again too
        assert engine.genmove(play(go.Board(3, handicap=["A1", "B1"]), "wC3")) == 9
        handicap = "set_free_handicap A1 B1; play B A1; play B B1; play W C3"
        assert engine.send("heard") == f"{start}; {moves}; genmove B; {start}; {handicap}; genmove B"
        with pytest.raises(go.gtp.GtpError, match="genmove B: vertex must be"):
            engine.genmove(board)


def test_a_bot_is_told_to_stop_at_each_new_game_and_at_the_end(go):
    class Bot:
        def analyze(self, board):
            yield []

        def clear_cache(self):
            heard.append("cleared")

    heard, commands = [], ["genmove b", "clear_cache", "genmove w", "clear_board", "genmove b", "quit"]
    go.gtp.serve(lambda *_: heard.append("moved") or "pass", analyze=Bot().analyze, stdin=commands)
    assert heard == ["moved", "cleared"] * 3


def test_a_bad_rule_is_named(go):
    assert converse(go, "kata-set-rule ko x") == ["? the rule ko cannot be 'x' here"]


@pytest.mark.parametrize(("size", "moves"), [(3, 14), (19, 190)])
def test_a_bot_spreads_its_time_over_the_moves_that_it_may_still_make(go, size, moves):
    class Watched(go.gtp.Clock):
        def budget(self, moves_to_go):
            asked.append(moves_to_go)
            return 0.01

    asked, flat = [], lambda leaves: (np.zeros(leaves.legal_mask.shape), np.zeros(len(leaves)))
    go.search.Bot(flat, visits=2).genmove(go.Board(size), Watched(seconds=10))
    assert asked == [moves]
