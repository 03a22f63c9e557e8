"""What a search and self-play make of the end of a game, under rules that take dead stones off."""

import itertools

import numpy as np
import pytest

ONE_DEAD_STONE = "5x7 3XO2/3XO2/1O1XO2/3XO2/3XO2 {} - 0 0/0 4.5 {}"  # Black wins once B3 is off
PLAYED_OUT = "3x8 1X1XO1O1/XXXXOOOO/O1X1OX1O {} - 0 0/0 0 {}"  # and here White does


def only_passing(leaves):
    """Rule out all but the pass, and find Black ahead by 0.25 and three points, and owning nothing."""
    assert not leaves.is_over.any()
    logits = np.full(leaves.legal_mask.shape, -np.inf)
    logits[:, -1] = 0
    players = np.array([leaves.board(index).player for index in range(len(leaves))])
    return logits, 0.25 * players, 3 * players, np.zeros((len(leaves), *leaves.planes.shape[2:]))


@pytest.mark.parametrize("rules", ["chinese", "japanese"])
def test_a_deep_ending_keeps_the_evaluation_until_the_root_can_bring_it_about(go, rules, monkeypatch):
    board = go.Board.from_string(ONE_DEAD_STONE.format("w", rules))
    search = go.search.Search(board)
    with monkeypatch.context() as patch:
        patch.delattr(go._backend.core, "run_playouts")
        result = search.run(only_passing, 9)
    assert (result.q[0, -1], result.lead[0], result.ownership.any()) == (-0.25, -3, False)

    search.advance([35])
    assert (search.result().visits.sum(), search.result().value[0], search.result().lead[0]) == (0, 0.25, 3)
    result, score = search.run(only_passing, 3), {"chinese": 0.5, "japanese": 1.5}[rules]
    assert (result.visits[0, -1], result.q[0, -1]) == (3, 1)
    assert (result.value[0], result.lead[0]) == ((0.25 + 3) / 4, (3 + (3 * score)) / 4)


@pytest.mark.parametrize("rules", ["chinese", "japanese"])
def test_a_deep_ending_that_is_played_out_is_counted(go, rules):
    result = go.search.Search(go.Board.from_string(PLAYED_OUT.format("b", rules))).run(only_passing, 5)
    ended = go.Board.from_string(PLAYED_OUT.format("b", rules).replace("- 0", "- 2"))
    assert result.q[0, -1] == pytest.approx((0.25 + (4 * ended.winner)) / 5)


def test_a_deep_ending_is_counted_if_every_stone_counts(go):
    board = go.Board.from_string(ONE_DEAD_STONE.format("b", "koSIMPLEscoreAREAtaxALLsui0"))
    assert go.search.Search(board).run(only_passing, 5).q[0, -1] == pytest.approx((0.25 - 4) / 5)


def fond_of_passing(leaves):
    logits = np.zeros(leaves.legal_mask.shape)
    logits[:, -1] = 9
    return logits, np.zeros(len(leaves))


def stones_at_each_pass(game):
    board, counts = game.board.copy(), []
    while board.move_count:
        if board.undo() == board.pass_action:
            counts.append(np.count_nonzero(board.stones))
    return counts


@pytest.mark.parametrize(
    ("rules", "share", "stones"),
    [
        ("japanese", None, 4),
        ("chinese", 0.5, 6),
        ("chinese", 0, 0),
        ("tromp-taylor", None, 0),
        ("tromp-taylor", 0.25, 3),
    ],
)
def test_self_play_fills_part_of_the_board_before_it_passes(go, rules, share, stones):
    new_board, count = go.Board((3, 4), rules).copy, 3 if go.BACKEND == "cython" else 1
    games = go.search.self_play(
        fond_of_passing, new_board, games=count, simulations=2, fill_before_pass=share, seed=0
    )
    games = list(itertools.islice(games, 2 * count))
    assert min(count for game in games for count in stones_at_each_pass(game)) == stones
    assert all(game.outcome == game.board.outcome() for game in games)


@pytest.mark.parametrize(("size", "evaluate"), [(1, fond_of_passing), (3, only_passing)])
def test_self_play_passes_early_if_there_is_no_other_move(go, size, evaluate):
    game = next(go.search.self_play(evaluate, go.Board(size, "chinese").copy, games=2, simulations=3))
    assert game.board.moves == [(go.BLACK, size * size), (go.WHITE, size * size)]
    assert [policy[-1] for policy in game.policies] == [1, 1]


def test_a_game_that_is_stopped_is_over_and_counted(compiled):
    def never_passing(leaves):
        return -fond_of_passing(leaves)[0], np.zeros(len(leaves))

    blank = compiled.Board(3, "chinese")
    games = itertools.islice(compiled.search.self_play(never_passing, blank.copy, simulations=2, seed=0), 50)
    boards = [game.board for game in games] + compiled.search.match(
        never_passing, never_passing, blank, 2
    ).boards
    assert all(board.is_over and not board.outcome().is_estimate for board in boards)
    assert {board.max_moves for board in boards} >= {(3 * 9) + 20}


def test_a_row_whose_allowed_moves_are_all_ruled_out_holds_up_no_one(go):
    allowed = np.ones((3, 10), bool)
    allowed[0, -1] = False
    result = go.search.Search([go.Board(3)] * 3).run(only_passing, 7, allowed=allowed, batch_size=1)
    assert result.visits.sum(axis=1).tolist() == [0, 7, 7]
    bot, reports = go.search.Bot(only_passing, visits=5), []
    assert bot.genmove(go.Board(3), allowed=np.arange(10) == 4, report=reports.append) == 4
