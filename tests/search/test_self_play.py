"""Self-play, matches and bots."""

import itertools
import math

import numpy as np
import pytest
from helpers import play


def counting(leaves):
    """Prefer the side with more stones, and seldom pass."""
    logits = np.zeros(leaves.legal_mask.shape)
    logits[:, -1] = -2
    return logits, np.tanh((leaves.planes[:, 0] - leaves.planes[:, 1]).sum(axis=(1, 2)) / 2)


def test_games_are_whole_and_a_writer_takes_them(go, tmp_path):
    def new_board():
        return play(go.Board(3, komi=0.5, max_moves=20), "bB2")

    def some_games():
        options = {
            "simulations": 8,
            "fast_simulations": 2,
            "full_share": 0.4,
            "forced_playouts": 2,
            "history": 1,
        }
        return list(
            itertools.islice(go.search.self_play(counting, new_board, games=4, seed=3, **options), 10)
        )

    games = some_games()
    assert [game.board.moves for game in some_games()] == [game.board.moves for game in games]
    assert len({tuple(game.board.moves) for game in games}) > 5
    with go.dataset.Writer(tmp_path) as writer:
        for game in games:
            assert (game.board.is_over, game.outcome) == (True, game.board.outcome())
            assert (game.policies[0], np.isnan(game.values).nonzero()[0].tolist()) == (None, [0])
            writer.append(game, targets={"value": game.values})
    found = go.dataset.open(tmp_path)[:]
    has_policy = found["policy"].any(axis=1)
    assert 0.2 < has_policy.mean() < 0.55
    assert np.allclose(found["policy"][has_policy].sum(axis=1), 1)
    assert not found["policy"][~found["legal_mask"]].any()


@pytest.mark.parametrize("pad", [False, True])
def test_batches_stay_full(compiled, pad):
    sizes = []

    def evaluate(leaves):
        assert (
            len(leaves)
            == len(leaves.planes)
            == len(leaves.rows)
            == len(leaves.keys)
            == (48 if pad else leaves.count)
        )
        assert len(set(leaves.rows)) == leaves.count
        sizes.append(leaves.count)
        return counting(leaves)

    options = {
        "games": 48,
        "simulations": 60,
        "fast_simulations": 10,
        "full_share": 0.25,
        "pad": pad,
        "seed": 0,
    }
    next(compiled.search.self_play(evaluate, lambda: compiled.Board(9, max_moves=30), **options))
    assert 0.9 * 48 <= np.mean(sizes) < 48


def test_resignation(go, tmp_path):
    def black_wins(leaves):
        return counting(leaves)[0], np.where(leaves.planes[:, -1, 0, 0] > 0, 0.99, -0.99)

    options = {"games": 4, "simulations": 2, "resign": -0.9, "no_resign_share": 0.3, "seed": 0}
    games = list(
        itertools.islice(go.search.self_play(black_wins, lambda: go.Board(4, max_moves=4), **options), 30)
    )
    resigned = [game for game in games if game.outcome.resigned]
    assert 10 < len(resigned) < 30
    assert {game.would_resign for game in games} == {go.WHITE}
    assert {(str(game.outcome), game.board.move_count, len(game.policies)) for game in resigned} == {
        ("B+R", 1, 1)
    }
    with go.dataset.Writer(tmp_path) as writer:
        writer.append(resigned[0])
    position = go.dataset.open(tmp_path)[0]
    assert (position["outcome"], math.isnan(position["score"]), position["ownership_known"]) == (
        1,
        True,
        False,
    )


def test_a_game_that_could_cycle_is_stopped(go):
    def never_passes(leaves):
        logits = np.zeros(leaves.legal_mask.shape)
        logits[:, -1] = -30
        return logits, np.zeros(len(leaves))

    games = go.search.self_play(never_passes, lambda: go.Board(2, go.Rules("simple")), games=1, simulations=1)
    assert next(games).board.move_count == 32


@pytest.mark.parametrize(
    "options", [{"full_share": 0.5}, {"simulations": 0}, {"resign": 0.5}, {"temperature": -1}, {"c_puct": -1}]
)
def test_bad_options_are_refused_at_once(go, options):
    with pytest.raises(ValueError, match=min(options)):
        go.search.self_play(counting, lambda: go.Board(3), **{"simulations": 2, "games": 1, **options})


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
