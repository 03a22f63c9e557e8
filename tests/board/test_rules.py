"""Ko, superko and suicide on a Board, and the rule sets."""

import dataclasses
import pickle

import numpy as np
import pytest
from helpers import SAMPLES, json_lines, letters, play, set_up

TRIPLE = "bC2 wA2 bD1 wB2 bB1 wE5 bA1 wC1"
KO = "bB3 wD4 bC4 wD2 bC2 wE3 bA5 wC3 bD3"


def reason(go, board, vertex):
    """Return why a move is illegal, after checking that all three ways of asking agree."""
    action = go.from_vertex(vertex, board.shape)
    try:
        board.copy().play(vertex)
        found = None
    except go.IllegalMoveError as error:
        found = error.reason
    assert board.is_legal(vertex) == board.legal_mask()[action] == (found is None)
    return found


@pytest.mark.parametrize(
    ("ko", "expected"), [("simple", None), ("situational", None), ("positional", "superko")]
)
def test_sending_two_and_returning_one(go, ko, expected):
    assert reason(go, play(go.Board(5, go.Rules(ko)), TRIPLE), "B1") == expected


@pytest.mark.parametrize(("ko", "expected"), [("simple", None), ("situational", "superko")])
def test_the_state_after_a_pass_counts(go, ko, expected):
    assert reason(go, play(go.Board(5, go.Rules(ko)), TRIPLE + " bB1 wpass"), "A1") == expected


def test_a_capture_of_two_makes_no_ko(go):
    board = play(go.Board(5, "chinese"), "bA1 wA2 bC2 wB2 bD1 wC1 bB1 wC1 bB1")
    assert (board.captures(go.BLACK), board.captures(go.WHITE)) == (2, 2)


@pytest.mark.parametrize("ko", ["simple", "positional", "situational"])
def test_an_immediate_retake_is_ko_under_every_rule(go, ko):
    board = play(go.Board(5, go.Rules(ko)), KO)
    assert board.ko_point == go.from_vertex("C3", 5)
    with pytest.raises(go.IllegalMoveError, match="^White cannot play C3: ko$"):
        board.play("C3")
    board.play("A1")
    assert board.ko_point is None
    board.undo()
    assert reason(go, board, "C3") == reason(go, pickle.loads(pickle.dumps(board)), "C3") == "ko"
    assert board.is_legal("C3", go.BLACK)
    assert reason(go, play(board, "wpass"), "C3") is None


@pytest.mark.parametrize(("ko", "expected"), [("simple", None), ("positional", "superko")])
def test_a_pass_lifts_a_ko_and_erases_no_history(go, ko, expected):
    board = play(go.Board(5, go.Rules(ko)), KO + " wpass bpass")
    assert reason(go, board, "C3") == reason(go, board, "pass") == "game-over"
    board.resume()
    assert reason(go, board, "C3") == expected


def test_suicide(go):
    moves = "bA1 wA2 bE5 wB2 bE4 wC1"
    assert reason(go, play(go.Board(5), moves), "B1") == "suicide"
    board = play(go.Board(5, "tromp-taylor"), moves)
    assert board.play("B1") == 0
    assert (board.last_captured, board.captures(go.WHITE), board.captures(go.BLACK)) == ([20, 21], 2, 0)
    assert reason(go, go.Board.from_text(". O .", rules="tromp-taylor"), "A1") == "suicide"


def test_superko_applies_to_a_suicide(go):
    board = go.Board.from_text(". . O . O", rules="tromp-taylor")
    assert reason(go, play(board, "bA1 wpass"), "B1") == "superko"


def perft(board, depth):
    actions = board.legal_actions().tolist()
    if depth == 1:
        return len(actions)
    total = 0
    for action in actions:
        board.play(action)
        total += perft(board, depth - 1)
        board.undo()
    return total


@pytest.mark.parametrize(
    ("size", "suicide", "counts"),
    [
        (2, False, [5, 21, 68, 156, 316, 604, 1088, 2184, 4184, 8024, 13800, 23560]),
        (2, True, [5, 21, 68, 156, 316, 604, 1088, 2184, 4184, 8024, 13800, 23560]),
        (3, True, [10, 91, 738, 5281, 33384, 180768, 857576, 3474312]),
        (3, False, [10, 91, 738, 5281, 33384, 179712, 842696, 3271208]),
        (5, True, [26, 651, 15650, 361041, 7984104]),
        (19, False, [362, 130683, 47046242]),
    ],
)
def test_perft(go, effort, size, suicide, counts):
    limit = effort(1_000_000, 10**8) if go.BACKEND == "cython" else effort(6_000, 200_000)
    affordable = [count for count in counts if count < limit]
    board = go.Board(size, go.Rules(suicide=suicide))
    assert [perft(board, depth + 1) for depth in range(len(affordable))] == affordable


@pytest.mark.parametrize(("cols", "games"), [(1, 1), (2, 9), (3, 907)])
def test_published_counts_of_games(go, cols, games):
    def count(board):
        children = [(board.copy(), action) for action in board.legal_actions()]
        return board.is_over + sum(count(child) for child, action in children if child.play(action) >= 0)

    assert count(go.Board((1, cols), "tromp-taylor")) == games


def check_vector(go, game):
    board = go.Board((game["rows"], game["cols"]), go.Rules(game["ko"], game["suicide"], komi=0))
    # The fallback's mask is slow on large boards, so it is sampled there.
    every = 1 if go.BACKEND == "cython" else 1 + board.pass_action // 25
    keys = []

    def check_mask():
        if board.move_count % every == 0:
            mask = (board.legal_mask().view(np.uint8) + ord("0")).tobytes().decode()
            assert mask == ("0" * len(mask) if board.is_over else game["masks"][board.move_count] + "1")

    for action in game["actions"]:
        board.resume()
        check_mask()
        keys.append(board.key)
        board.play(action)
    check_mask()
    assert letters(board.stones) == game["final"]
    assert [board.captures(go.BLACK), board.captures(go.WHITE)] == game["captures"]
    assert board.score() == game["area"]
    assert board.liberty_counts().ravel().tolist() == game["liberties"]
    assert letters(board.pass_alive()) == game["pass_alive"]
    assert "".join(map(str, board.ladders().ravel().astype(int))) == game["laddered"]
    for action in reversed(game["actions"]):
        assert (board.undo(), board.key) == (action, keys.pop())
        check_mask()
    assert (board.hash, board.captures(go.BLACK), board.captures(go.WHITE)) == (0, 0, 0)


def test_sample_vectors_forwards_and_undone(go_with_kernels):
    for game in json_lines(SAMPLES / "rules-sample.jsonl.gz"):
        check_vector(go_with_kernels, game)


@pytest.mark.parametrize("part", range(3))
def test_all_vectors_forwards_and_undone(go_with_kernels, data, part):
    for game in json_lines(data / "vectors" / "rules.jsonl.gz")[part::3]:
        check_vector(go_with_kernels, game)


def test_board_agrees_with_step_on_real_games(go, data):
    for record in json_lines(data / "records" / "moves.jsonl"):
        stones, player = set_up(record), record["first"]
        board = go.Board.from_array(stones, player, go.Rules("simple", suicide=True, komi=0))
        for action in record["actions"]:
            board.resume()
            _, player, captured, *_ = go.step(stones, player, action, suicide=True, out=stones)
            assert (board.play(action), board.player) == (captured, player)
        assert letters(board.stones) == letters(stones) == record["final"]
        assert [board.captures(1), board.captures(-1), board.score()] == [*record["captures"], record["area"]]


@pytest.mark.parametrize(
    ("names", "fields"),
    [
        ("tromp-taylor Tromp_Taylor", ("positional", True, "area", 7.5, "none")),
        ("chinese Chinese", ("simple", False, "area", 7.5, "n")),
        ("chinese-ogs chinese-kgs", ("positional", False, "area", 7.5, "n")),
        ("japanese korean", ("simple", False, "territory", 6.5, "none")),
        ("aga bga french", ("situational", False, "area", 7.5, "n-1")),
        ("new-zealand", ("situational", True, "area", 7, "none")),
    ],
)
def test_named_rules(go, names, fields):
    for name in names.split():
        rules = go.Rules.named(name)
        assert dataclasses.astuple(rules)[:5] == fields
        assert go.Board(9, name).rules == pickle.loads(pickle.dumps(rules)) == rules


def test_rules_are_frozen_and_checked(go):
    with pytest.raises(dataclasses.FrozenInstanceError):
        go.Rules().komi = 0
    for field, value in [("ko", "super"), ("scoring", "stone"), ("handicap_bonus", "1"), ("komi", np.nan)]:
        with pytest.raises(ValueError, match=f"^{field} must be"):
            go.Rules(**{field: value})
    with pytest.raises(TypeError, match="suicide"):
        go.Rules(suicide="no")
    with pytest.raises(ValueError, match="'japanese'.*not 'tibetan'"):
        go.Rules.named("tibetan")
