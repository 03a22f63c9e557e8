"""Self-play."""

import itertools
import math
import pickle
import threading
import time

import numpy as np
import pytest
from helpers import SAMPLES, play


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


def by_planes(leaves):
    """Give each position its own uneven logits, value and lead."""
    weights = np.random.default_rng(0).normal(size=(leaves.planes[0].size, leaves.legal_mask.shape[1] + 1))
    numbers = np.sin(leaves.planes.reshape(len(leaves), -1) @ weights.round(2))
    return 2 * numbers[:, 1:], numbers[:, 0]


def with_leads(leaves):
    logits, values = by_planes(leaves)
    return logits, values, 3 * logits[:, 0]


def summary(games):
    return [
        (game.board.moves, game.values.tolist(), [p if p is None else p.tolist() for p in game.policies])
        for game in games
    ]


def small_run(go, evaluate=by_planes, **options):
    usual = {"games": 4, "simulations": 4, "fast_simulations": 2, "full_share": 0.5, "history": 1, "seed": 0}
    return go.search.self_play(evaluate, go.Board(3, max_moves=6).copy, **usual | options)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"forced_playouts": 2},
        {"lcb": True},
        {"score_weight": 0.5, "forced_playouts": 4, "lcb": True},
        {"root": "gumbel", "gumbel_scale": 0},
        {"root": "gumbel", "gumbel_scale": 0, "score_weight": 0.5},
    ],
)
@pytest.mark.parametrize(("full_share", "fast"), [(1, 3), (0, 0), (0, 7)])
def test_each_move_and_its_targets_are_those_of_a_search(go, options, full_share, fast):
    start, options = go.Board(3, max_moves=7), {"noise": None, "history": 1, **options}
    counts = {"simulations": 40, "fast_simulations": fast, "full_share": full_share}
    game = next(go.search.self_play(with_leads, start.copy, games=1, temperature=0, **counts, **options))
    search = go.search.Search(start, **options)
    for (_, action), policy, value in zip(game.board.moves, game.policies, game.values, strict=True):
        if full_share:
            search.clear()
        result = search.run(with_leads, 40 if full_share else fast, noise=bool(full_share))
        assert (action, value) == (result.action[0], pytest.approx(result.value[0], abs=1e-6))
        assert policy == pytest.approx(result.policy[0], abs=1e-5) if full_share else policy is None
        search.advance(action)


def test_a_full_search_starts_afresh_and_a_fast_one_has_no_noise(go):
    moves_seen = []

    def likes_low_actions(leaves):
        board = leaves.board(0)
        moves_seen.append((board.move_count, bool(leaves.is_root[0])))
        return -3.0 * np.arange(26)[None], np.zeros(1)

    options = {
        "games": 1,
        "simulations": 6,
        "fast_simulations": 2,
        "full_share": 0.5,
        "temperature": 0,
        "seed": 1,
    }
    game = next(
        go.search.self_play(likes_low_actions, go.Board(5, max_moves=12).copy, noise=(0.1, 1), **options)
    )
    roots, board, is_best = (
        [count for count, is_root in moves_seen if is_root],
        go.Board(5),
        {True: [], False: []},
    )
    for (_, action), policy in zip(game.board.moves, game.policies, strict=True):
        is_best[policy is None].append(action == board.legal_actions()[0])
        assert policy is None or board.move_count in roots
        assert policy is None or np.allclose(6 * policy, np.round(6 * policy))
        board.play(action)
    assert (all(is_best[True]), all(is_best[False]), len(roots) < 12) == (True, False, True)


@pytest.mark.parametrize(("noise", "alpha"), [({}, 10.83 / 4), ({"noise": (0.3, 0.25)}, 0.3)])
def test_the_noise_is_dirichlet_over_the_legal_moves(go, noise, alpha):
    """With no exploration but by the prior, the visits show the noisy prior of three points and the pass."""
    start = go.Board.from_text(". . . O\nO O O O\n" + "O . O O\nO O O O\n" * 2, max_moves=1)
    is_compiled = go.BACKEND == "cython"
    games, simulations, tolerance = (3000, 200, 0.1) if is_compiled else (25, 70, 0.5)

    def flat(leaves):
        return np.zeros(leaves.legal_mask.shape), np.zeros(len(leaves))

    options = {"c_puct": 1e6, "history": 1, "seed": 0, **noise}
    run = go.search.self_play(flat, start.copy, games=games, simulations=simulations, **options)
    shares = np.array([game.policies[0][start.legal_mask()] for game in itertools.islice(run, games)])
    expected = 0.25**2 * (0.25 * 0.75) / ((4 * alpha) + 1)
    assert (shares.shape[1], shares.var()) == (4, pytest.approx(expected, rel=tolerance))


def test_moves_are_drawn_by_the_temperature(compiled):
    def draws(temperature, moves=0):
        start = compiled.Board((1, 100), max_moves=moves + 1)
        for point in range(moves):
            start.play(10 + (2 * point))

        def two_moves(leaves):
            logits = np.full(leaves.legal_mask.shape, -np.inf)
            logits[:, :2] = np.log([2, 1])
            return logits, np.zeros(len(leaves))

        options = {"simulations": 1, "fast_simulations": 0, "full_share": 0, "history": 1, "seed": 0}
        run = compiled.search.self_play(two_moves, start.copy, games=2000, temperature=temperature, **options)
        return np.mean([game.board.last_move for game in itertools.islice(run, 2000)])

    # By default the temperature starts at 0.8, and is halfway to 0.2 after as many moves as the area's root.
    found = [draws(1), draws(lambda moves: moves / 4, 2), draws(None), draws(None, 10), draws(0)]
    assert found == pytest.approx([1 / 3, 1 / 5, 1 / (1 + (2**1.25)), 1 / 5, 0], abs=0.03)


def test_gumbel_noise_draws_from_the_prior(go):
    def two_moves(leaves):
        return np.tile([math.log(3), 0, -np.inf, -np.inf], (len(leaves), 1)), np.zeros(len(leaves))

    start = go.Board((1, 3), max_moves=1)
    run = go.search.self_play(two_moves, start.copy, games=300, simulations=1, root="gumbel", seed=0)
    assert 0.17 < np.mean([game.board.last_move for game in itertools.islice(run, 300)]) < 0.33


@pytest.mark.parametrize("batch_size", [1, 2, 3, 9])
def test_a_seed_gives_the_same_games_however_the_run_is_timed(go, batch_size):
    sizes, rows, callers = [], set(), set()

    def slow_and_watchful(leaves):
        before = leaves.planes.copy()
        time.sleep(0.0005 * (len(sizes) % 3))
        assert np.array_equal(before, leaves.planes)
        assert np.array_equal(before[0], leaves.board(0).observe(history=1))
        sizes.append(len(leaves)), rows.update(leaves.rows.tolist()), callers.add(threading.get_ident())
        return by_planes(leaves)

    expected = summary(itertools.islice(small_run(go, batch_size=batch_size), 8))
    out = np.empty((2 * batch_size, 3, 3, 3), np.float32), np.empty((2 * batch_size, 10), bool)
    run, games = small_run(go, slow_and_watchful, batch_size=batch_size, threads=2, out=out), []
    while len(games) < 8:
        games += run.play(seconds=0.003) + run.play(evaluations=3)
        run.state()
    assert summary(games[:8]) == expected
    assert (max(sizes), rows, callers) == (batch_size, {0, 1, 2, 3}, {threading.get_ident()})


def test_the_next_batch_is_prepared_while_the_evaluator_works(go):
    moved = threading.Event()

    def waits_for_the_other_half(leaves):
        assert leaves.rows[0] == 0 or moved.wait(30)
        return by_planes(leaves)

    options = {"fast_simulations": 0, "full_share": 0, "temperature": lambda moves: moved.set() or 0}
    run = small_run(go, waits_for_the_other_half, games=2, batch_size=1, **options)
    run.play(evaluations=2)
    assert run.stats.moves == 2
    with pytest.raises(ValueError, match="room for two batches"):
        small_run(go, batch_size=2, out=(np.empty((2, 3, 3, 3), np.float32), np.empty((2, 10), bool)))


@pytest.mark.parametrize("batch_size", [2, 4])
def test_an_error_loses_nothing(go, batch_size):
    calls = itertools.count()

    def unreliable(leaves):
        if (call := next(calls)) % 5 == 2:
            raise (MemoryError, KeyboardInterrupt)[call % 2]
        return by_planes(leaves)

    run, games, errors = small_run(go, unreliable, batch_size=batch_size), [], 0
    while len(games) < 6:
        try:
            games += run.play(evaluations=8)
        except (MemoryError, KeyboardInterrupt):
            errors += 1
    assert errors > 5
    assert summary(games[:6]) == summary(itertools.islice(small_run(go, batch_size=batch_size), 6))


@pytest.mark.parametrize("batch_size", [2, 4])
@pytest.mark.parametrize("culprit", ["values", "new_board", "shape", "temperature"])
def test_a_run_goes_on_after_a_bad_answer(go, batch_size, culprit):
    calls = {name: itertools.count() for name in ("values", "new_board", "shape", "temperature")}

    def is_bad(name):
        return name == culprit and next(calls[name]) == 5

    run = go.search.self_play(
        lambda leaves: (by_planes(leaves)[0], np.full(len(leaves), np.nan if is_bad("values") else 0)),
        lambda: go.Board(2 if is_bad("shape") else 3, max_moves=0 if is_bad("new_board") else 4),
        games=4,
        batch_size=batch_size,
        simulations=3,
        temperature=lambda moves: -1 if is_bad("temperature") else 1,
    )
    with pytest.raises(ValueError, match=culprit):
        run.play(evaluations=1000)
    games = run.play(evaluations=100)
    assert len(games) == run.stats.games > 4
    assert all(np.allclose(3 * policy, np.round(3 * policy)) for game in games for policy in game.policies)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # Ctrl-C in a finalizer
@pytest.mark.parametrize("batch_size", [2, 4])
def test_ctrl_c_loses_no_game_wherever_it_lands(go, ctrl_c, batch_size):
    run, games = small_run(go, batch_size=batch_size), []
    delays = np.random.default_rng(0).uniform(0.0001, 0.002, 150)
    assert sum(ctrl_c(lambda: games.extend(run.play(seconds=0.1)), delay) for delay in delays) > 100
    games += run.play(evaluations=200)
    running = run.state()["games"]
    assert len(games) == run.stats.games == len({id(game.policies) for game in games})
    assert sum(game.board.move_count for game in games) + sum(len(game["values"]) for game in running) == (
        run.stats.moves
    )
    assert all(len(game.values) == len(game.policies) == game.board.move_count for game in games)


def test_play_keeps_to_its_budget_and_the_stats_add_up(go):
    sizes = []

    def slow(leaves):
        sizes.append(len(leaves)), time.sleep(0.001)
        return by_planes(leaves)

    run = go.search.self_play(
        slow, go.Board(2, komi=0, max_moves=6).copy, games=3, simulations=3, pad=False, seed=0
    )
    assert (run.play(evaluations=0), run.play(seconds=0), sizes, run.stats.mean_batch) == ([], [], [], 0)
    games = run.play(seconds=100, evaluations=200)
    assert 200 <= sum(sizes) < 203
    games += (more := run.play())
    stats, winners = run.stats, [game.outcome.winner for game in games]
    boards = [game.board for game in games] + [game["board"] for game in run.state()["games"]]
    actions = [action for board in boards for _, action in board.moves]
    assert (stats.evaluations, stats.mean_batch, len(more) > 0) == (sum(sizes), np.mean(sizes), True)
    assert (stats.games, stats.black_wins, stats.white_wins) == (
        len(games),
        winners.count(1),
        winners.count(-1),
    )
    assert (stats.moves, stats.pass_share) == (len(actions), actions.count(4) / len(actions))
    assert (stats.evaluator_seconds >= 0.001 * len(sizes), 0 < stats.search_seconds < 100) == (True, True)
    assert str(stats).startswith(
        f"{len(games)} games (Black won {winners.count(1)}, White {winners.count(-1)}), "
    )


@pytest.mark.parametrize("games", [2, 4, 7])
def test_a_saved_run_goes_on_with_the_same_games(go, games):
    run = small_run(go, resign=-0.6, no_resign_share=0.5, batch_size=2)
    run.play(evaluations=50)
    next(run)
    state = pickle.loads(pickle.dumps(run.state()))
    resumed = small_run(go, resign=-0.6, games=games, state=state)
    assert (resumed.stats.games, resumed.stats.moves) == (run.stats.games, run.stats.moves)
    later = summary(resumed.play(evaluations=600))
    assert sum(len(game["values"]) for game in state["games"]) > 4
    for game in state["games"]:
        policies = [policy and np.frombuffer(policy, "<f4").tolist() for policy in game["policies"]]
        start, count = (game["board"].moves, np.float32(game["values"]).tolist(), policies), len(policies)
        assert start in [tuple(part[:count] for part in one) for one in later]
    assert later[:10] != summary(itertools.islice(small_run(go, resign=-0.6, games=games), 10))


def test_a_game_that_had_ended_is_saved_too(go):
    run = small_run(go, games=3, full_share=0, fast_simulations=0, fill_before_pass=1, temperature=0)
    next(run)
    resumed = small_run(go, state=run.state())
    assert summary(resumed.play(evaluations=0)) == summary(ended := run.play(evaluations=0))
    assert len(ended) == 2


def test_a_stored_state_of_format_1_loads(go):
    state = pickle.loads((SAMPLES / "self-play-format-1.pickle").read_bytes())
    run = small_run(go, state=state, games=1)
    first, stored = next(run), state["games"][0]
    assert (len(stored["values"]), run.stats.evaluations > 30) == (2, True)
    assert (first.board.moves[:2], first.values[:2].tolist()) == (
        stored["board"].moves,
        pytest.approx(stored["values"]),
    )
    for damage, message in [({"format": 2}, "too new"), ({"games": [stored | {"values": []}]}, "damaged")]:
        with pytest.raises(ValueError, match=message):
            small_run(go, state=state | damage)


def test_a_value_that_rounding_took_past_one_counts_as_one(go):
    def evaluate(leaves):
        value = np.full(len(leaves), 1.004)
        return by_planes(leaves)[0], value, value, np.full((len(leaves), 3, 3), -1.004)

    result = go.search.Search(go.Board(3)).run(evaluate, 0)
    assert (result.value[0], result.ownership.min()) == (1, -1)


def test_leaves_have_one_key_exactly_if_they_have_the_same_inputs(go):
    seen = []

    def evaluate(leaves):
        inputs = zip(leaves.planes, leaves.legal_mask, leaves.globals, strict=True)
        seen.extend(zip(leaves.keys.tolist(), (b"".join(map(bytes, one)) for one in inputs), strict=True))
        return by_planes(leaves)

    boards = [go.Board(3), go.Board(3), go.Board(3, komi=-2)]
    go.search.Search(boards, encoding="katago").run(evaluate, 30, pad=True)
    keys, inputs = zip(*seen, strict=True)
    assert len(set(keys)) == len(set(inputs)) == len(set(seen)) < len(seen)


@pytest.mark.parametrize("call", ["state", "play", "__next__"])
def test_a_run_refuses_a_call_from_within_its_own(go, call):
    def temperature(moves):  # it runs in the middle of a move, as a signal handler may
        if moves == 2 and not refusals:
            with pytest.raises(RuntimeError, match="signal handler") as caught:
                getattr(run, call)()
            refusals.append(caught.value)
        return 1

    refusals, run = [], small_run(go, temperature=temperature)
    expected = summary(itertools.islice(small_run(go, temperature=1), 6))
    assert (summary(itertools.islice(run, 6)), len(refusals)) == (expected, 1)


def test_a_run_whose_new_board_fails_can_still_be_saved(go):
    boards = iter([go.Board(2, max_moves=4)] * 2)
    run = go.search.self_play(counting, boards.__next__, games=2, simulations=2, seed=0)
    with pytest.raises(RuntimeError, match="StopIteration"):
        list(run)
    resumed = go.search.self_play(counting, go.Board(2).copy, games=2, simulations=2, state=run.state())
    ended, stats = resumed.play(evaluations=0), resumed.stats
    assert stats.games == stats.black_wins + stats.white_wins == len(ended) > run.stats.games
    assert stats.moves == run.stats.moves


def test_a_state_that_cannot_be_resumed_is_refused_at_once(go):
    state = small_run(go).state()
    with pytest.raises(ValueError, match="state's shape"):
        go.search.self_play(counting, go.Board(5).copy, games=2, simulations=2, state=state)
    with pytest.raises(TypeError, match="not its pickle"):
        small_run(go, state=pickle.dumps(state))
    with pytest.raises(ValueError, match="damaged"):
        small_run(go, state=state | {"games": []})


@pytest.mark.parametrize("player", [1, -1])
def test_a_state_keeps_who_would_have_resigned(go, player):
    state = small_run(go).state()
    state["games"][0]["would_resign"] = player
    assert small_run(go, state=state).state()["games"][0]["would_resign"] == player


def test_a_game_and_a_match_print_briefly(go):
    assert "array" not in repr(next(small_run(go)))
    assert "[" not in repr(go.search.match(counting, counting, go.Board(2), 2))
