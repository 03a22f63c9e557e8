"""`Engine.analyze(visits=...)` with a stand-in for KataGo, which logs what it is told."""

import sys

import pytest

STAND_IN = """
import sys
log, komi = open(sys.argv[1], "w"), "7.5"
settings = {"maxVisits": "500", "maxTime": "3", "playoutDoublingAdvantage": sys.argv[2]}
for line in sys.stdin:
    print(line, end="", file=log, flush=True)
    name, *words = line.split()
    answer = ""
    if name == "list_commands":
        answer = "kata-analyze kata-search_analyze set_position"
    elif name == "komi":
        komi = words[0]
    elif name == "get_komi":
        answer = komi
    elif name == "kata-list-params":
        answer = " ".join(settings)
    elif name == "kata-get-param":
        answer = settings[words[0]]
    elif name == "kata-set-param":
        settings[words[0]] = words[1]
    elif name.endswith("analyze"):
        visits = settings["maxVisits"]
        answer = f"\\ninfo move A1 visits 1 winrate 0.5 pv A1 rootInfo visits {visits} scoreLead {komi}"
    print(f"= {answer}\\n", flush=True)
    if name == "quit":
        break
"""


@pytest.fixture
def analyzed(go, tmp_path):
    def analyze(board, advantage="0"):
        command = [sys.executable, "-S", "-c", STAND_IN, tmp_path / "log", advantage]
        with go.gtp.Engine(command) as engine:
            analysis = engine.analyze(board, visits=20)
        return analysis, (tmp_path / "log").read_text().splitlines()

    return analyze


@pytest.mark.parametrize(("komi", "opposite"), [(6.5, "komi 150"), (7, "komi -150")])
def test_it_searches_once_with_the_opposite_komi_and_then_puts_the_settings_back(
    go, analyzed, komi, opposite
):
    analysis, log = analyzed(go.Board(9, komi=komi), advantage="1.5")
    assert (analysis.visits, analysis.lead) == (20, komi)
    kinds = ("komi", "kata-set-param", "kata-search_analyze", "clear_cache")
    search = ["clear_cache", "kata-search_analyze B 50 rootInfo true ownership true"]
    told = [
        line.removeprefix("kata-set-param ")
        for line in log[log.index("get_komi") :]
        if line.startswith(kinds)
    ]
    assert told == [
        *["maxTime 1000000000.0", "maxVisits 2", "playoutDoublingAdvantage 0", opposite, *search],
        *[f"komi {komi:.1f}", "maxVisits 20", *search],
        *["maxTime 3", "maxVisits 500", "playoutDoublingAdvantage 1.5", f"komi {komi}"],
    ]


@pytest.mark.parametrize(
    ("size", "handicap", "komi", "white_moves", "is_exact"),
    [
        (9, 0, 5.5, 0, True),
        (9, 0, 5, 0, False),
        (9, 0, 9, 0, False),
        (7, 0, 0, 0, True),
        (8, 0, 0, 0, False),
        (9, 2, 21, 0, True),
        (9, 3, 21, 0, False),
        (9, 3, 36.5, 0, True),
        (9, 3, 0.5, 1, True),
    ],
)
def test_an_uneven_game_is_watched_until_white_has_a_stone(
    go, analyzed, size, handicap, komi, white_moves, is_exact
):
    board = go.Board(size, handicap=handicap, komi=komi)
    for point in range(white_moves):
        board.play(point)
    analysis, log = analyzed(board)
    assert analysis.visits == (20 if is_exact else 500)
    assert not any("playoutDoublingAdvantage 0" in line for line in log)


def test_a_ko_is_sent_as_the_capture_that_made_it(go, analyzed):
    board = go.Board.from_text(". X O .\nX . X O\n. X O .", go.WHITE, ko_point="B2")
    assert "set_position B B3 W C3 B A2 W B2 W D2 B B1 W C1" in (log := analyzed(board)[1])
    assert "play B C2" in log
