"""Matches and bots."""

import math
import threading

import numpy as np
import pytest
from helpers import play
from test_self_play import by_planes, counting


def test_a_match_plays_both_colours(go):
    def passes(leaves):
        logits = np.full(leaves.legal_mask.shape, -np.inf)
        logits[:, -1] = 0
        return logits, np.zeros(len(leaves))

    boards = [
        play(go.Board(3, komi=komi, max_moves=6), moves)
        for komi, moves in [(0.5, ""), (0.5, "bA1"), (0.5, "")]
    ]
    result = go.search.match(counting, passes, boards, 4, options_a={"history": 1})
    assert (result.score, result.elo, result.repeats, len(result.boards)) == (1, math.inf, 2, 6)
    assert result.interval == pytest.approx((0.5101, 1), abs=1e-3)
    assert go.search.match(passes, counting, boards, 4, resign=-0.5).score == 0
    assert go.search.MatchResult(boards + boards[:1], [1, 1, 1, 0]).elo == pytest.approx(190.85, abs=0.01)


def test_a_bot_keeps_its_tree_and_resigns_after_three_bad_turns(go):
    evaluated = []

    def white_wins(leaves):
        evaluated.append(len(leaves))
        logits = -np.arange(leaves.legal_mask.shape[1]) * np.ones((len(leaves), 1))
        return logits, np.where(leaves.planes[:, -1, 0, 0] > 0, -1.0, 1.0)

    bot, board, moves = go.search.Bot(white_wins, visits=20, resign=-0.9), go.Board(5), []
    while (move := bot.genmove(board)) != "resign":
        board.play(move)
        moves.append(sum(evaluated))
        evaluated.clear()
    assert (board.move_count, moves[0]) == (4, 20)
    assert moves[1] < 20
    assert bot.genmove(go.Board(3), go.gtp.Clock(seconds=0), allowed=np.arange(10) == 7) == 7


@pytest.mark.parametrize("batch_size", [None, 1])
def test_a_match_is_the_same_as_two_searches_that_take_turns(go, batch_size):
    openings, threads = (
        [play(go.Board(3, komi=0.5, max_moves=9), move) for move in ("bA1", "bB1", "bB2")],
        set(),
    )
    reused = np.zeros((3, 10)), np.zeros(3)

    def into_the_same_arrays(leaves):
        threads.add(threading.get_ident())
        for array, new in zip(reused, by_planes(leaves), strict=True):
            array[: len(leaves)] = new
        return [array[: len(leaves)] for array in reused]

    result, expected = go.search.match(into_the_same_arrays, counting, openings, 6, batch_size=batch_size), []
    for evaluators in ((by_planes, counting), (counting, by_planes)):
        searches = [go.search.Search(openings), go.search.Search(openings)]
        for turn in range(8):
            actions = searches[turn % 2].run(evaluators[turn % 2], 6).action
            searches[0].advance(actions), searches[1].advance(actions)
        expected += map(searches[0].board, range(3))
    assert [board.moves for board in result.boards] == [board.moves for board in expected]
    a_wins = [board.winner == color for board, color in zip(expected, [-1] * 3 + [1] * 3, strict=True)]
    assert (result.points, threads) == (a_wins, {threading.get_ident()})
