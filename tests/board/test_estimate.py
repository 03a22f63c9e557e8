"""Dead stones, sekis and final scores, and the tactical playouts behind them."""

import numpy as np
import pytest
from helpers import diagram, json_lines, play, random_board, snapshot

# Small letters are dead stones.
ENDINGS = {
    "stones left inside": (
        """
        . . . X O . .
        . o . X O x .
        . o . X O . .
        . . . X O . .
        . . . X O . .
        . . . X O . .
        """,
        (18 + 2) - (12 + 1),
    ),
    "a group with one eye": (
        """
        . o . X . X O . O
        o o X X . X O O O
        X X X . . X O . O
        . . . . . X O O O
        """,
        (14 + 3) - 2,
    ),
    "a bulky five with its vital point taken": (
        """
        . X . o X . X O . O
        . . o o X . X O O O
        o o o X X . X O . O
        X X X X . . X O O O
        """,
        None,
    ),
}
CONNECTION = """
    . O . O . X . . .
    . O O X X X . . .
    . . O O X . . . .
    . . . O X . . . .
    . . . O X . . . .
"""
SEKI = """
    . X . O . O X . .
    X X O O O O X . .
    X X O X X X X . .
    O O O X . . . . .
"""
RACE = """
    . O . O . . X X O O . X . X .
    O O O O O O X X O O X X X X X
    . O . O O O O O X X X X . X .
"""


def marked(go, text, rules="japanese"):
    cells = "".join(text.split())
    dead = [point for point, cell in enumerate(cells) if cell.islower()]
    return go.Board.from_array(diagram(text.upper()), rules=rules, komi=0), dead


@pytest.mark.parametrize("name", ENDINGS)
def test_dead_stones_and_the_final_score(go, name):
    text, score = ENDINGS[name]
    board, dead = marked(go, text)
    before, estimate = snapshot(board), board.estimate()
    assert board.dead_stones() == estimate.dead == dead
    assert board.final_score() == estimate.score == (board.score(dead) if score is None else score)
    assert (estimate.is_finished, estimate.seki, estimate.confidence > 0.8) == (
        True,
        [],
        not estimate.doubtful,
    )
    assert (estimate.ownership.take(dead) * board.stones.take(dead) < 0).all()
    assert snapshot(board) == before
    by_area = marked(go, text, "chinese")[0]
    assert by_area.final_score() == by_area.score(dead)


@pytest.mark.parametrize("player", [1, -1])
def test_a_forced_connection_costs_a_point_of_territory(go, player):
    board, _ = marked(go, CONNECTION)
    board.player = player
    # A stone of either colour on E5 leaves D5 in atari, so White must connect at C5.
    assert (board.dead_stones(), board.final_score()) == ([], board.score() + 1)
    assert board.move_count == 0


@pytest.mark.parametrize("player", [1, -1])
def test_the_last_ko_is_connected(go, player):
    board, _ = marked(go, ". . X . X O . .\n. . X X O O . .\n. . . X O . . .\n. . . X O . . .")
    board.player = player
    assert (board.score(), board.final_score()) == (1, 0)


def test_a_dead_stone_is_not_joined_to_a_living_group(go):
    text = ". . X O . . .\n. . X O O . .\n. X O . O . .\n. . X O O . .\n. . X X O . ."
    outcome = go.Board.from_text(text, go.WHITE, "japanese", komi=0).outcome()
    assert (outcome.ownership[:, -1].tolist(), abs(outcome.score) < 4) == ([go.WHITE] * 5, True)


def test_the_count_never_gives_away_a_stone_that_it_calls_alive(compiled):
    rng = np.random.default_rng(0)
    for _ in range(400):
        board = random_board(compiled, rng, 7, rng.integers(35, 55), "japanese")
        outcome, living = board.outcome(), board.stones
        living.put(outcome.dead, 0)
        if outcome.is_finished:
            assert min(outcome.black.territory, outcome.white.territory) >= 0
            assert not (outcome.ownership * living < 0).any()


def test_prisoners_komi_and_the_handicap_bonus_count(go):
    board = play(
        marked(go, ENDINGS["stones left inside"][0])[0],
        "bA5 wpass bA4 wpass bB6 wpass bB3 wpass bC5 wpass bC4",
    )
    board.komi = 0.5
    assert (board.captures(go.BLACK), board.final_score()) == (2, (12 + 2) - (12 + 1) - 0.5)
    assert go.Board(7, "chinese", handicap=4).final_score() == 49 - 0.5 - 4


@pytest.mark.parametrize("rules", ["japanese", "chinese"])
def test_a_seki_is_alive_and_named(go, rules):
    board, _ = marked(go, SEKI, rules)
    estimate = board.estimate()
    in_seki = board.group("B4").stones + board.group("D4").stones
    assert (estimate.dead, estimate.seki, estimate.score) == ([], sorted(in_seki), board.score())


def test_a_double_ko_is_a_seki(go):
    board, _ = marked(go, "X X X . X O O O\n. X X X O O O .\nX X X X X O O O\nX X X X O . O O")
    assert (board.estimate().seki, board.final_score()) == (np.flatnonzero(board.stones).tolist(), 0)


def test_a_group_is_not_killed_by_a_wall_that_is_as_weak(go):
    board, _ = marked(go, "X X X . X O O O\n. X X X O O O .\n. X X X X O O O\nX X X X O . O O")
    assert board.dead_stones() == []


def test_mid_game(go):
    estimate = go.Board(7, "chinese", handicap=2).estimate()
    assert (estimate.is_finished, estimate.dead, estimate.seki) == (False, [], [])
    assert 0 < estimate.score < 40
    assert 0 < estimate.confidence < 0.7
    assert estimate.ownership.shape == (7, 7)


def test_any_position_gets_whole_chains_that_are_not_pass_alive(go):
    rng = np.random.default_rng(0)
    for number in range(150 if go.BACKEND == "cython" else 8):
        shape, rules = (1 + number % 6, 5), ["japanese", "tromp-taylor"][number % 2]
        board = random_board(go, rng, shape, rng.integers(60), rules)
        estimate = board.estimate(number)
        for stones in (estimate.dead, estimate.seki, estimate.doubtful):
            assert stones == sorted({stone for point in stones for stone in board.group(point).stones})
        assert not (board.pass_alive() == board.stones).take(estimate.dead).any()
        assert set(estimate.dead).isdisjoint(estimate.seki)
        assert board.dead_stones(number) == estimate.dead


def test_a_record_s_stones_with_no_liberty_are_dead(go):
    board = go.sgf.loads("(;SZ[5]RU[Japanese]AB[ba][ab][bb][cc][dd]AW[aa])").board()
    assert (board.dead_stones(), board.final_score()) == ([0], 20 + 1)


def test_the_largest_board_gets_few_playouts(compiled, monkeypatch):
    core, counts = compiled._backend.core, []
    run_playouts = core.run_playouts

    def counting(board, key, is_tactical, scores, *outputs):
        counts.append(len(scores))
        run_playouts(board, key, is_tactical, scores, *outputs)

    monkeypatch.setattr(core, "run_playouts", counting)
    random_board(compiled, np.random.default_rng(0), 250, 3000, "japanese").estimate()
    assert 1 <= sum(counts) <= 4


def test_reading_stops_when_its_budget_is_spent(go, monkeypatch):
    board, _ = marked(go, CONNECTION)
    monkeypatch.setattr("ponnuki._analysis.finishing._MAX_WORK", 19 * 19)  # which allows one move
    assert board.final_score() == board.score()


def test_the_backends_give_the_same_answers(use_backend):
    def answers(go):
        rng = np.random.default_rng(0)
        for number in range(40):
            board = random_board(go, rng, (2 + number % 7, 9 - number % 5), 2 * number, "japanese")
            playouts = board.playouts(6, number, policy="tactical")
            yield playouts.scores.tolist(), playouts.moves.tolist(), playouts.ownership.tolist()
            if number % 8 == 3:
                yield repr(board.estimate(number))

    with use_backend("cython") as go:
        expected = list(answers(go))
    with use_backend("python") as go:
        assert list(answers(go)) == expected


def test_tactical_playouts_respect_seki_and_answer_ataris(go):
    seki = marked(go, SEKI)[0]
    tactical, uniform = (seki.playouts(40, 0, policy).ownership[0, 1:4] for policy in ("tactical", "uniform"))
    assert np.round(tactical).tolist() == [1, 0, -1]
    assert uniform[0] == uniform[2]
    # White has just put four stones in atari, and whoever captures first keeps the middle.
    race = play(go.Board.from_text(RACE, go.WHITE), "wE3")
    tactical, uniform = (race.playouts(30, 0, policy).ownership[0, 6] for policy in ("tactical", "uniform"))
    assert tactical > 0.8 > uniform
    with pytest.raises(ValueError, match="policy must be one of"):
        seki.playouts(1, policy="clever")


def test_real_endings(compiled, data):
    def board_for(game):
        rules, (black, white) = compiled.Rules.named(game["rules"]), game["captures"]
        lead = (
            black - white
            if rules.scoring == "territory"
            else -compiled.rules.bonus_for(rules, game["handicap"])
        )
        stones = diagram(game["stones"]).reshape(game["rows"], game["cols"])
        return compiled.Board.from_array(stones, game["player"], rules, komi=game["komi"] - lead)

    endings = json_lines(data / "endings" / "endings.jsonl.gz")[1::2]
    for kind, least_exact, least_winners in [("amateur", 0.9, 0.97), ("professional", 0.6, 0.9)]:
        games = [ending for ending in endings if ending["kind"] == kind]
        found, truth = np.array([(board_for(game).final_score(), game["score"]) for game in games]).T
        assert np.mean(found == truth) >= least_exact
        assert np.mean(np.sign(found) == np.sign(truth)) >= least_winners


def test_a_group_behind_an_open_border_is_doubtful_and_not_in_seki(go, data):
    board = go.sgf.load(data / "records/games/cwi-pro-19x19/Oza68P13.sgf").board(rules="japanese")
    estimate = board.estimate()
    assert (estimate.seki, len(estimate.doubtful) >= 19) == ([], True)
