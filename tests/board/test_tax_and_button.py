import dataclasses
import pickle

import numpy as np
import pytest
import reference
from helpers import SAMPLES, check_consistency, play, snapshot

# Two living groups, and on the right a seki in which only White has an eye that counts.
TAXED = """
    . X . X O . O . O X . O .
    X X X X O O O O O X X O O
"""


def test_new_names(go):
    spellings = {
        name: go.Rules.named(name).to_katago() for name in ("stone-scoring", "aga-button", "ing", "japanese")
    }
    assert spellings == {
        "stone-scoring": "koSIMPLEscoreAREAtaxALLsui0fpok1",
        "aga-button": "koSITUATIONALscoreAREAtaxNONEsui0button1whbN-1fpok1",
        "ing": "koSITUATIONALscoreAREAtaxNONEsui1whbNfpok1",
        "japanese": "koSIMPLEscoreTERRITORYtaxSEKIsui0",
    }
    assert all(go.Rules.named(spelling).to_katago() == spelling for spelling in spellings.values())
    assert go.Rules.named(spellings["aga-button"]) == go.Rules.named("aga-button")


def test_the_usual_tax_follows_the_scoring(go):
    japanese = pickle.loads(pickle.dumps(go.Rules.named("japanese")))
    for rules, changes, tax in [
        (go.Rules(), {}, "none"),
        (japanese, {}, "seki"),
        (japanese, {"scoring": "area"}, "none"),
        (go.Rules(tax="none"), {"scoring": "territory"}, "seki"),
        (go.Rules(), {"scoring": "territory", "tax": "none"}, "none"),
        (go.Rules(tax="all"), {"scoring": "territory"}, "all"),
    ]:
        assert dataclasses.replace(rules, **changes).effective_tax == tax
    assert (go.Rules(tax="none"), dataclasses.replace(japanese, tax="seki")) == (go.Rules(), japanese)
    for fields in ({"tax": "some"}, {"button": 1}, {"button": True, "scoring": "territory"}):
        with pytest.raises((TypeError, ValueError), match=next(iter(fields))):
            go.Rules(**fields)


@pytest.mark.parametrize(
    ("scoring", "scores"),
    [("area", {"none": -3, "seki": -2, "all": -2}), ("territory", {"none": -1, "seki": 0, "all": 0})],
)
def test_taxes(go, scoring, scores):
    for tax, score in scores.items():
        rules = go.Rules(scoring=scoring, tax=tax, komi=0)
        assert go.Board.from_text(TAXED, rules=rules).score() == score
        assert go.Board.from_text(". X . X .", rules=rules).score() == (3 + (2 * (scoring == "area"))) - (
            2 * (tax == "all")
        )


def test_the_button(go):
    board = go.Board(3, "aga-button", komi=0)
    assert board.score() == 0.5  # it is there for the player to move
    start = snapshot(play(board, "bB2"))
    play(board, "wpass bpass")
    assert (board.is_over, board.consecutive_passes, board.score()) == (False, 1, 8.5)
    assert play(board.copy(), "wpass").is_over
    board.undo(), board.undo()
    assert snapshot(board) == start
    assert play(board.copy(), "wpass bA1 wC3").key != play(board, "bpass bA1 wC3").key


@pytest.mark.parametrize("ko", ["positional", "situational"])
def test_superko_forgets_what_came_before_the_button(go, ko):
    rng = np.random.default_rng(0)
    for before in (0, 5, 16, 47, 130):
        board, game = go.Board((2, 3), go.Rules(ko, button=True)), reference.Game((2, 3), ko)
        while board.move_count < before + 150 and not board.is_over:
            assert board.legal_mask().tolist() == game.mask()
            stones = board.legal_actions()[:-1]
            action = rng.choice(stones) if stones.size and board.move_count != before else 6
            takes_button = action == 6 and all(action < 6 for _, action in board.moves)
            board.play(action), game.play(action)
            if takes_button:
                game.states = [{**game.now, "passes": 0}]
        check_consistency(board)


@pytest.mark.parametrize("rules", ["stone-scoring", "aga-button", "koPOSITIONALscoreAREAtaxSEKIsui1button1"])
def test_batches_records_and_pickles_carry_them(go, rules):
    batch = go.Batch(2, 4, rules, seed=1, max_moves=40)
    for _ in range(45):
        timestep = batch.step(batch.sample(eyes=False))
        for row in np.flatnonzero(timestep.terminated):
            board = batch.finished(row)
            for twin in (board, pickle.loads(pickle.dumps(board)), go.sgf.loads(go.sgf.dumps(board)).board()):
                assert (twin.rules, twin.outcome().score) == (go.Rules.named(rules), timestep.score[row])


def test_a_batch_counts_the_passes_of_another_board_by_its_own_rules(go):
    batch = go.Batch(1, 3, "aga-button")
    batch.set_board(0, play(go.Board(3), "bpass"))
    assert [batch.step([9]).terminated[0] for _ in range(2)] == [False, True]


def test_a_stored_pickle_of_format_2_loads(go):
    board = pickle.loads((SAMPLES / "board-format-2.pickle").read_bytes())
    assert (board.rules, board.score()) == (go.Rules(tax="all", button=True, friendly_pass=True), -1)


def test_the_backends_tax_alike(use_backend):
    answers = {}
    for backend in ("cython", "python"):
        with use_backend(backend) as go:
            rng, answers[backend] = np.random.default_rng(0), []
            for _ in range(120):
                board = go.Board(
                    5,
                    go.Rules(
                        scoring=rng.choice(["area", "territory"]).item(),
                        tax=rng.choice(["none", "seki", "all"]).item(),
                    ),
                )
                for _ in range(rng.integers(10, 50)):
                    board.resume(), board.play(rng.choice(board.legal_actions(eyes=False)))
                named = rng.permutation(np.flatnonzero(board.stones))[:1]
                answers[backend].append(
                    (board.score(), board.score(named), board.ownership(seki=named).tolist())
                )
    assert answers["cython"] == answers["python"]


@pytest.mark.parametrize("tax", ["none", "seki", "all"])
@pytest.mark.parametrize("button", [False, True])
def test_scores_match_katago_s(compiled, katago, tax, button):
    go, rng = compiled, np.random.default_rng(0)
    with go.gtp.Engine(katago) as engine:
        for _ in range(40):
            board = go.Board(
                7, go.Rules(tax=tax, button=button, handicap_bonus="n"), handicap=rng.choice([0, 2])
            )
            stop = rng.integers(40, 120)
            while not board.is_over:
                stones = board.legal_actions(eyes=False)[:-1]
                board.play(rng.choice(stones) if stones.size and board.move_count < stop else "pass")
            engine.set_board(board)
            dead = np.flatnonzero(board.pass_alive() * board.stones < 0)  # KataGo takes these off by itself
            assert board.result(dead) == engine.send("final_score").replace(".0", "")
