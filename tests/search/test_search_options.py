"""Leads, ownership, limits at the root, and rows that move by themselves."""

import threading
import types

import numpy as np
import pytest
from helpers import play, random_board
from test_search import by_position, indifferent


def with_lead_and_ownership(leaves):
    """Its lead and its ownership turn with the board: they are the stones, for the player to move."""
    stones = leaves.planes[:, 0] - leaves.planes[:, 1]
    return *by_position(leaves), stones.sum(axis=(1, 2)), stones


@pytest.mark.parametrize("symmetries", [False, True])
def test_lead_and_ownership_are_means_over_the_leaves(go, symmetries):
    root, seen = random_board(go, np.random.default_rng(0), 5, 7, go.Rules()), []

    def evaluate(leaves):
        for index, k in enumerate(leaves.symmetry):
            board = leaves.board(index)
            assert leaves.is_root[index] == (board.move_count == 7)
            seen.append(board.transformed(go.symmetry.inverse(k)))
        logits, *others = with_lead_and_ownership(leaves)
        logits[:, -1] = -np.inf  # with no passes no game ends, so each simulation has a leaf of its own
        return logits, *others

    search = go.search.Search(root, symmetries=symmetries, seed=0)
    result = search.run(evaluate, 40, batch_size=3)
    assert np.allclose(
        result.ownership[0], root.player * np.mean([board.stones for board in seen], axis=0), atol=1e-5
    )
    assert result.lead[0] == pytest.approx(result.ownership.sum(), abs=1e-4)
    best = search.candidates()[0]
    below = [board.stones.sum() for board in seen if board.moves[7:8] == [(root.player, best.action)]]
    assert best.lead == pytest.approx(root.player * np.mean(below))
    search.advance([best.action])
    assert search.result().lead[0] == pytest.approx(-best.lead)


def test_a_finished_position_gives_its_outcome_unless_it_is_evaluated(go):
    board = play(go.Board.from_text(". X . X O .", 1, komi=0.5), "bpass")
    only_pass, ended = np.arange(7) == 6, []
    search = go.search.Search(board)
    search.run(with_lead_and_ownership, 5, allowed=only_pass)
    assert [(move.action, move.lead, move.win_rate) for move in search.candidates()] == [(6, -1.5, 0)]

    def optimist(leaves):
        ended.extend(leaves.is_over)
        return np.zeros((1, 7)), np.where(leaves.is_over, -0.5, 0)

    assert go.search.Search(board, endings="evaluate").run(optimist, 5, allowed=only_pass).q[0, 6] == 0.5
    assert ended == [False, True]


def test_the_score_weight_steers_but_leaves_values_pure(go):
    def won_anyway(leaves):
        sign = np.where(leaves.planes[:, -1, 0, 0] > 0, 1, -1)
        black_has_centre = np.where(sign > 0, leaves.planes[:, 0, 1, 1], leaves.planes[:, 1, 1, 1])
        return np.zeros(leaves.legal_mask.shape), 0.75 * sign, 20.0 * sign * black_has_centre

    result = go.search.Search(go.Board(3), score_weight=0.5, endings="evaluate").run(won_anyway, 60)
    assert (result.action[0], result.value[0], set(result.q[result.visits > 0])) == (4, 0.75, {0.75})
    with pytest.raises(ValueError, match="must have a lead"):
        go.search.Search(go.Board(3), score_weight=0.5).run(indifferent, 1)


@pytest.mark.parametrize("root", ["puct", "gumbel"])
def test_allowed_holds_even_on_a_kept_tree(go, root):
    search, allowed = go.search.Search(go.Board(3), root=root, seed=0), np.isin(np.arange(10), [2, 9])
    search.run(by_position, 30)
    result = search.run(by_position, 10, allowed=allowed)
    assert allowed[result.action[0]]
    assert (result.policy[0, ~allowed].any(), result.visits[0, ~allowed].any()) == (False, False)
    with pytest.raises(ValueError, match="leaves none in row 0"):
        search.run(by_position, 1, allowed=np.zeros(10, bool))


def test_gumbel_without_noise_is_repeatable_and_halves_against_the_clock(compiled):
    board = compiled.Board(5)
    searches = [compiled.search.Search(board, root="gumbel", gumbel_scale=0, seed=seed) for seed in range(4)]
    assert len({search.run(by_position, 32).visits.tobytes() for search in searches}) == 1
    visits = np.sort(
        compiled.search.Search(board, root="gumbel").run(by_position, 10**9, seconds=0.5).visits[0]
    )
    assert visits[-1] > 2 * visits[-16]


def test_forced_playouts_are_made_and_then_pruned(go):
    def first_move_wins(leaves):
        boards = [leaves.board(index) for index in range(len(leaves))]
        black_wins = [1 if board.moves[:1] in ([], [(1, 0)]) else -1 for board in boards]
        return np.zeros(leaves.legal_mask.shape), 0.9 * np.multiply(
            black_wins, [board.player for board in boards]
        )

    options = {"fpu": -10, "endings": "evaluate"}
    plain = go.search.Search(go.Board(3), **options).run(first_move_wins, 200)
    forced = go.search.Search([go.Board(3)] * 2, forced_playouts=2, **options).run(
        first_move_wins, 200, noise=[True, False]
    )
    assert set(forced.visits[0, 1:]) == {7}  # the square root of 2 * 0.1 * 200, rounded up
    assert np.array_equal(forced.visits[1], plain.visits[0])
    assert forced.policy[0, 0] >= plain.policy[0, 0] > forced.visits[0, 0] / 200


def test_noise_and_temperature_change_the_prior_but_not_the_network_s(go):
    boards = [go.Board(3)] * 2
    plain = go.search.Search(boards).run(by_position, 0)
    noisy = go.search.Search(boards, noise=(0.3, 0.25), seed=0).run(by_position, 1, noise=[True, False])
    warm = go.search.Search(boards, root_temperature=2).run(by_position, 3)
    assert [np.allclose(noisy.prior[row], plain.prior[row]) for row in range(2)] == [False, True]
    assert np.allclose(warm.prior[0], np.sqrt(plain.prior[0]) / np.sqrt(plain.prior[0]).sum(), atol=1e-5)
    assert np.allclose([noisy.network_prior, warm.network_prior], plain.prior, atol=1e-6)
    assert np.array_equal(warm.network_value, plain.value)


def test_the_lower_bound_prefers_a_better_move_with_fewer_visits(go):
    def evaluate(leaves):
        board, logits = leaves.board(0), np.full((1, 26), -9.0)
        logits[0, [0, 1] if leaves.is_root[0] else board.legal_actions()[0]] = (
            [1.5, 0] if leaves.is_root[0] else 9
        )
        return logits, np.array([0.2 * board.player * (board.moves[:1] == [(1, 1)])])

    by_visits, by_bound = (
        go.search.Search(go.Board(5), lcb=lcb, c_puct=3).run(evaluate, 30) for lcb in (False, True)
    )
    assert np.array_equal(by_visits.policy, by_bound.policy)
    assert (by_visits.action[0], by_bound.action[0]) == (0, 1)
    search = go.search.Search(go.Board(5), lcb=True, c_puct=3)
    search.run(evaluate, 30)
    assert [move.action for move in search.candidates()] == [1, 0]


def test_rows_move_without_disturbing_each_other(go):
    search, alone = go.search.Search([go.Board(3)] * 3), go.search.Search(go.Board(3)).run(by_position, 12)
    search.plan([12, 2, 2])
    for step in range(100):
        if not (leaves := search.select()):
            break
        if step == 3:
            assert search.remaining[1:].tolist() == [0, 0]
            search.advance([4], rows=[1])
            search.set_board(2, play(go.Board(3), "bA1"))
            search.plan(3, rows=[1, 2])
        search.update(leaves, *by_position(leaves))
    assert np.array_equal(search.result().visits[0], alone.visits[0])
    assert search.result([2]).visits.sum() == 3
    search.clear([0])
    assert (search.result().visits.sum(axis=1) > 0).tolist() == [False, True, True]


def test_leaves_go_into_the_caller_s_arrays(go):
    out = np.zeros((4, 3, 3, 3), np.uint8), np.zeros((4, 10), bool)
    leaves = go.search.Search([go.Board(3)] * 2, history=1, dtype=np.uint8).select(out=out)
    assert (len(leaves.planes), out[1].sum(), np.shares_memory(leaves.planes, out[0])) == (2, 20, True)


def test_another_thread_is_refused_during_a_run(go):
    search, errors = go.search.Search(go.Board(3)), []

    def meddle():
        for call in search.select, lambda: search.advance([0]), lambda: search.run(indifferent, 1):
            with pytest.raises(RuntimeError, match="another thread") as caught:
                call()
            errors.append(caught)

    def evaluate(leaves):
        thread = threading.Thread(target=meddle)
        thread.start()
        thread.join()
        return indifferent(leaves)

    assert search.run(evaluate, 1).visits.sum() == 1
    assert len(errors) == 6


def test_a_subclass_survives_a_symmetry_and_its_play_is_not_the_search_s(go):
    calls = []

    class Watched(go.Board):
        def play(self, *arguments):
            calls.append(arguments)
            return super().play(*arguments)

    search = go.search.Search([Watched(3)] * 8, symmetries=True, seed=0)
    search.run(by_position, 3)
    assert not calls
    leaves = search.select()
    assert leaves.symmetry.any()
    assert {type(leaves.board(index)) for index in range(len(leaves))} == {Watched}


def test_the_action_is_allowed_even_if_the_network_rules_it_out(go):
    def only_passes(leaves):
        return np.where(np.arange(10) == 9, 0, -np.inf)[None], np.zeros(1)

    assert go.search.Search(go.Board(3)).run(only_passes, 5, allowed=np.arange(10) == 4).action == [4]


def test_reports_do_not_disturb_a_bot_s_halving(go, monkeypatch):
    monkeypatch.setattr("ponnuki.search._bot.REPORT_SECONDS", 1e-4)
    reports, bot = [], go.search.Bot(by_position, visits=65, root="gumbel")
    bot.genmove(go.Board(5), report=reports.append)
    plain = go.search.Search(go.Board(5), root="gumbel", gumbel_scale=0).run(by_position, 64)
    assert reports[-1][0].visits == plain.visits.max()


def test_padding_repeats_the_last_leaf_in_every_respect(go):
    search = go.search.Search([go.Board(3), play(go.Board(3), "bA1")], symmetries=True, seed=0)
    leaves = search.select(5, pad=True)
    assert (leaves.count, leaves.rows.tolist(), leaves.is_root.all()) == (2, [0, 1, 1, 1, 1], True)
    assert set(leaves.symmetry[1:].tolist()) == {leaves.symmetry[1]}
    assert leaves.board(4).moves == leaves.board(1).moves != leaves.board(0).moves


def test_a_line_is_an_action_and_then_the_most_visited_moves(go):
    search = go.search.Search(go.Board((1, 3), komi=0))
    result = search.run(indifferent, 100)
    assert search.line(0, 1) == result.line(0) == [1, 3, 3]


def test_a_phase_of_halving_waits_for_all_its_evaluations(go):
    search = go.search.Search(go.Board(5), root="gumbel", seed=0)
    search.plan(64)
    sizes = []
    while leaves := search.select(64):
        sizes.append(len(leaves))
        search.update(leaves, *indifferent(leaves))
    assert sizes[:3] == [1, 16, 16]  # the root, 16 moves once, and the best 8 twice
    assert search.nodes.tolist() == [65]


def test_a_timed_halving_reaches_its_last_phase(go, monkeypatch):
    evaluated = []
    monkeypatch.setattr(
        "ponnuki.search._search.time", types.SimpleNamespace(monotonic=lambda: len(evaluated))
    )
    search = go.search.Search(go.Board(5), root="gumbel", seed=0)
    result = search.run(lambda leaves: evaluated.append(1) or indifferent(leaves), 10**6, seconds=200)
    best, second, third = np.sort(result.visits[0])[::-1][:3]
    assert (best - second <= 1, second > third + 15) == (True, True)


def test_a_timed_halving_keeps_the_plan_that_it_made_early(go, monkeypatch):
    """A plan that changed in a later phase would bring back moves that had been dropped."""

    def moves_tried(cost_of):
        costs, first_moves = [], []
        monkeypatch.setattr(
            "ponnuki.search._search.time", types.SimpleNamespace(monotonic=lambda: sum(costs))
        )

        def evaluate(leaves):
            costs.append(cost_of(len(costs)))
            first_moves.append(leaves.board(0).moves[:1])
            return indifferent(leaves)

        go.search.Search(go.Board(5), root="gumbel", seed=0).run(evaluate, 10**6, seconds=200)
        return first_moves

    steady, slowing = moves_tried(lambda count: 1), moves_tried(lambda count: 1 if count < 45 else 2)
    assert slowing == steady[: len(slowing)]


def test_a_bot_reports_while_it_thinks(go, monkeypatch):
    evaluated, reports = [], []
    clock = types.SimpleNamespace(monotonic=lambda: len(evaluated) / 100)
    monkeypatch.setattr("ponnuki.search._search.time", clock)
    bot = go.search.Bot(lambda leaves: evaluated.append(1) or by_position(leaves), visits=40, batch_size=1)
    bot.genmove(go.Board(5), report=reports.append)
    visits = [report.visits for report in reports]
    assert (visits == sorted(visits), visits[0] < 10, visits[-1]) == (True, True, 40)
