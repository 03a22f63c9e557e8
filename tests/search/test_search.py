import copy
import math
import zlib

import numpy as np
import pytest
import reference
from helpers import random_board


def judge(stones, player):
    """Return logits and a value that depend only on the position."""
    rng = np.random.default_rng(zlib.crc32((stones.astype(np.int8) * np.int8(player)).tobytes()))
    return (2 * rng.standard_normal(stones.size + 1)).astype(np.float32), np.float32(rng.uniform(-1, 1))


def by_position(leaves):
    answers = [judge(planes[0] - planes[1], 1) for planes in leaves.planes]
    return np.array([logits for logits, _ in answers]), np.array([value for _, value in answers])


def indifferent(leaves):
    return np.zeros(leaves.legal_mask.shape), np.zeros(len(leaves))


class NaiveNode:
    def __init__(self, game, komi):
        self.game, self.komi, self.children, self.visits = game, komi, {}, 1
        position, player = game.now["position"], game.now["player"]
        if game.now["passes"] == 2:
            self.priors, self.total = {}, player * float(np.sign(reference.area(position) - komi))
            return
        logits, value = judge(reference.to_array(position), player)
        weights = {action: math.exp(logits[action]) for action in np.flatnonzero(game.mask()).tolist()}
        self.priors = {action: weight / sum(weights.values()) for action, weight in weights.items()}
        self.total = float(value)

    def score(self, action, c_puct, fpu):
        bonus = c_puct * self.priors[action] * math.sqrt(self.visits)
        if child := self.children.get(action):
            return (-child.total / child.visits) + (bonus / (1 + child.visits))
        explored = sum(self.priors[tried] for tried in self.children)
        return (self.total / self.visits) - (fpu * math.sqrt(explored)) + bonus

    def simulate(self, c_puct, fpu):
        action = max(self.priors, key=lambda action: self.score(action, c_puct, fpu), default=None)
        if action is None:
            value = self.total / self.visits
        elif action in self.children:
            value = -self.children[action].simulate(c_puct, fpu)
        else:
            game = copy.copy(self.game)
            game.states = game.states.copy()
            game.play(action)
            self.children[action] = NaiveNode(game, self.komi)
            value = -self.children[action].total
        self.visits, self.total = self.visits + 1, self.total + value
        return value


@pytest.mark.parametrize(
    ("shape", "ko", "suicide", "c_puct", "fpu"),
    [
        ((2, 2), "positional", False, 1.25, 0.2),
        ((1, 4), "situational", True, 3, 0),
        ((3, 3), "simple", False, 1.25, 0.2),
        ((3, 4), "positional", True, 0.7, 1),
    ],
)
def test_visits_equal_a_naive_search_s(go_with_kernels, shape, ko, suicide, c_puct, fpu):
    go, rng, boards, trees = go_with_kernels, np.random.default_rng(1), [], []
    for moves in (0, 3, 8):
        game, board = reference.Game(shape, ko, suicide), go.Board(shape, go.Rules(ko, suicide), komi=0.5)
        while board.move_count < moves and not board.consecutive_passes:
            game.play(action := game.random_action(rng))
            board.play(action)
        boards.append(board)
        trees.append(NaiveNode(game, 0.5))
    search = go.search.Search(boards, c_puct=c_puct, fpu=fpu)
    for _ in range(2):  # the second time, on the subtrees that were kept
        result = search.run(by_position, 70)
        for row, tree in enumerate(trees):
            if not tree.priors:
                continue
            for _ in range(70):
                tree.simulate(c_puct, fpu)
            visits = {action: count for action, count in enumerate(result.visits[row].tolist()) if count}
            assert visits == {action: child.visits for action, child in tree.children.items()}
            assert result.value[row] == pytest.approx(tree.total / tree.visits, abs=1e-6)
            best = trees[row] = tree.children[result.action[row]]
            assert result.q[row, result.action[row]] == pytest.approx(-best.total / best.visits, abs=1e-6)
        search.advance(result.action)


@pytest.mark.parametrize("root", ["puct", "gumbel"])
@pytest.mark.parametrize("batch_size", [None, 8])
def test_it_finds_forced_wins(go, root, batch_size):
    middle = go.Board((1, 3), komi=0.5)
    ahead = go.Board.from_text(". X . X O .", -1, komi=0.5)
    ahead.play("pass")
    result = go.search.Search(middle, root=root, seed=0).run(indifferent, 300, batch_size=batch_size)
    assert (result.action[0], result.line(0)) == (1, [1, 3, 3])
    assert result.value[0] > 0.5 or root == "gumbel"
    result = go.search.Search(ahead, root=root, seed=0).run(indifferent, 300, batch_size=batch_size)
    assert result.q[0, 6] == 1
    assert result.q[0, result.action[0]] > 0.9


def test_finished_games_are_scored_by_their_own_rules(go):
    two_eyes_each = ". X . X X O . O .\nX X X X X O O O O"
    boards = [go.Board.from_text(two_eyes_each, -1, rules, komi=1.5) for rules in ("chinese", "japanese")]
    boards.append(go.Board.from_text(two_eyes_each, -1, "chinese", komi=2))
    for board in boards:
        board.play("pass")
    assert go.search.Search(boards).run(indifferent, 60).q[:, -1].tolist() == [1, -1, 0]


def test_the_move_cap_ends_games_in_the_tree(go):
    result = go.search.Search(go.Board(2, komi=0.5, max_moves=1)).run(indifferent, 50)
    assert (result.visits.sum(), result.value[0] > 0.9, len(result.line(0))) == (50, True, 1)


@pytest.mark.parametrize("shape", [(4, 4), (3, 5)])
@pytest.mark.parametrize("options", [{}, {"encoding": "leela", "history": 10, "channels_last": True}])
def test_leaves_show_their_boards(go_with_kernels, shape, options):
    go, rng = go_with_kernels, np.random.default_rng(2)
    boards, seen = [random_board(go, rng, shape, moves) for moves in (0, 12, 30)], set()

    def evaluate(leaves):
        shown = [leaves.board(index) for index in range(len(leaves))]
        planes, masks = go.observe(shown, dtype=np.float32, **options)
        assert np.array_equal(leaves.planes, planes)
        assert np.array_equal(leaves.legal_mask, masks)
        seen.update(board.moves[:2][-1] for row, board in zip(leaves.rows, shown, strict=True) if row == 1)
        return indifferent(leaves)

    go.search.Search(boards, symmetries=True, seed=0, **options).run(evaluate, 30, batch_size=10)
    assert len(seen) >= 2


def test_symmetries_are_undone(go):
    def beside_stones(leaves):
        """Its answers turn with the board."""
        walled = np.pad(leaves.planes[:, 0] + (3 * leaves.planes[:, 1]), ((0, 0), (1, 1), (1, 1)))
        near = walled[:, :-2, 1:-1] + walled[:, 2:, 1:-1] + walled[:, 1:-1, :-2] + walled[:, 1:-1, 2:]
        return np.pad(near.reshape(len(leaves), -1), ((0, 0), (0, 1))), np.zeros(len(leaves))

    boards = [random_board(go, np.random.default_rng(3), 5, 9)] * 32
    plain, turned = (
        go.search.Search(boards, symmetries=on, seed=0).run(beside_stones, 0) for on in (False, True)
    )
    assert np.allclose(plain.prior, turned.prior)


def test_simulations_for_each_row_and_finished_boards(go):
    over = go.Board(3, komi=0.5)
    over.play("pass"), over.play("pass")
    search = go.search.Search([go.Board(3), over, go.Board(3), go.Board(3)])
    result = search.run(by_position, [25, 25, 7, 0], batch_size=6)
    assert result.visits.sum(axis=1).tolist() == [25, 0, 7, 0]
    assert np.allclose(result.policy.sum(axis=1), [1, 0, 1, 1])
    assert np.allclose(result.policy[0], result.visits[0] / 25)
    assert np.array_equal(result.policy[3], result.prior[3])
    assert (result.value[1], result.line(1), result.action[1], result.sample()[1]) == (-1, [], 9, 9)
    assert search.advance([0, 0, 0, 9]).tolist() == [False, True, False, False]


def test_a_move_with_no_logit_is_never_tried(go):
    def only_the_first_row(leaves):
        logits = np.full(leaves.legal_mask.shape, -np.inf)
        logits[:, [0, 1, 2, 9]] = [-1e30, 0, 0, 0]
        return logits, np.zeros(len(leaves))

    result = go.search.Search(go.Board(3), noise=(0.3, 0.25), seed=0).run(only_the_first_row, 100)
    assert np.flatnonzero(result.prior[0]).tolist() == [0, 1, 2, 9]
    assert not result.visits[0, 3:9].any()


def test_noise_is_dirichlet_over_the_legal_moves(go):
    board = go.Board.from_text("X . . .")
    priors = go.search.Search([board] * 1500, noise=(0.5, 0.4), seed=0).run(indifferent, 1).prior
    noise = (priors[:, 1:] - (0.6 / 4)) / 0.4
    assert not priors[:, 0].any()
    assert np.allclose(noise.sum(axis=1), 1, atol=1e-5)
    assert noise.var() == pytest.approx((0.25 * 0.75) / ((4 * 0.5) + 1), rel=0.08)


def test_sampling(go):
    result = go.search.Search([go.Board(2)] * 40, seed=0).run(by_position, 20)
    assert np.array_equal(result.sample(0), result.action)
    assert np.array_equal(result.sample(np.full(40, 1e-9)), result.action)
    for temperature in (1, 2):
        drawn = np.concatenate([result.sample(temperature) for _ in range(200)])
        weights = result.policy[0] ** (1 / temperature)
        assert np.allclose(np.bincount(drawn, minlength=5) / len(drawn), weights / weights.sum(), atol=0.02)


def test_one_game_fills_two_batches_at_once(go):
    search = go.search.Search(go.Board(9))
    search.plan(40)
    root = search.select(16)
    assert (len(root), len(search.select(16))) == (1, 0)
    search.update(root, *indifferent(root))
    batches = [search.select(16) for _ in range(4)]
    assert [len(leaves) for leaves in batches] == [16, 16, 8, 0]
    assert len({leaves.board(i).key for leaves in batches for i in range(len(leaves))}) == 40
    for leaves in reversed(batches):
        search.update(leaves, *indifferent(leaves))
    assert search.result().visits.sum() == 40


def test_set_board_keeps_a_subtree_only_of_the_same_game(go):
    search = go.search.Search([go.Board(3)] * 3)
    line, nodes = search.run(by_position, 200).line(0), search.nodes
    same, other_komi = go.Board(3), go.Board(3, komi=0.5)
    for action in line[:2]:
        same.play(action), other_komi.play(action)
    search.set_board(0, same)
    search.set_board(1, other_komi)
    assert search.result().line(0) == line[2:]
    assert (1 < search.nodes[0] < nodes[0], *search.nodes[1:]) == (True, 0, nodes[2])
    assert (search.board(0).moves, search.board(1).komi) == (same.moves, 0.5)
    search.board(0).play("pass")
    assert search.board(0).moves == same.moves


@pytest.mark.parametrize("root", ["puct", "gumbel"])
def test_max_nodes_bounds_a_tree_through_a_whole_game(go, root):
    search = go.search.Search(go.Board(3, max_moves=12), root=root, max_nodes=25, seed=0)
    while True:
        before = search.result().visits.sum()
        result = search.run(by_position, 100, batch_size=4)
        assert result.visits.sum() == before + 100
        assert search.nodes[0] <= 25 + 10
        if search.advance(result.action).all():
            break


@pytest.mark.parametrize("root", ["puct", "gumbel"])
def test_a_seed_gives_one_result_on_any_threads_and_backend(use_backend, root):
    outcomes = []
    for backend, threads, seed in [("cython", 1, 5), ("cython", 3, 5), ("python", 2, 5), ("cython", 1, 6)]:
        with use_backend(backend) as go:
            options = {"root": root, "noise": (0.3, 0.25), "symmetries": True, "threads": threads}
            search = go.search.Search([go.Board(4)] * 12, seed=seed, **options)
            for _ in range(2):
                result = search.run(by_position, 20, batch_size=40)
                search.advance(result.sample())
            outcomes.append(result.visits.tolist())
    assert outcomes[0] == outcomes[1] == outcomes[2] != outcomes[3]


def test_seconds_stop_a_search(go):
    search = go.search.Search(go.Board(9))
    assert search.run(indifferent, 10**12, seconds=0).prior.any()
    assert 0 < search.run(indifferent, 10**12, seconds=0.05).visits.sum() < 10**9


@pytest.mark.parametrize("simulations", [16, 50])
def test_gumbel_matches_mctx(go, simulations, monkeypatch):
    mctx, jax = pytest.importorskip("mctx"), pytest.importorskip("jax")
    rng, rows, actions = np.random.default_rng(simulations), 6, 50
    logits = (2 * rng.standard_normal((rows, actions))).astype(np.float32)
    worth, own_values = rng.uniform(-1, 1, (rows, actions)), rng.uniform(-1, 1, rows).astype(np.float32)
    logits[:, -1] = -30

    # Every position below a root's move has that move's worth, so the search below the root plays no part.
    def evaluate(leaves):
        values = []
        for index, row in enumerate(leaves.rows):
            board = leaves.board(index)
            values.append(board.player * worth[row, board.moves[0][1]] if board.moves else own_values[row])
        return logits[leaves.rows], np.array(values)

    def expand(_, __, action, known):
        value = -jax.numpy.where(known == 9, jax.numpy.asarray(worth)[np.arange(rows), action], known)
        return mctx.RecurrentFnOutput(
            reward=np.zeros(rows), discount=-np.ones(rows), prior_logits=logits, value=value
        ), value

    search = go.search.Search([go.Board(7)] * rows, root="gumbel", seed=0)
    result = search.run(evaluate, simulations)
    monkeypatch.setattr(jax.random, "gumbel", lambda *_, **__: search._roots.arrays.gumbels)
    root = mctx.RootFnOutput(prior_logits=logits, value=own_values, embedding=np.full(rows, 9, np.float32))
    theirs = mctx.gumbel_muzero_policy(None, jax.random.PRNGKey(0), root, expand, simulations)
    assert np.array_equal(result.visits, theirs.search_tree.summary().visit_counts)
    assert np.array_equal(result.action, theirs.action)
    assert np.allclose(result.policy, theirs.action_weights, atol=1e-4)


def test_no_more_simulations_keep_gumbel_s_choice(go):
    search = go.search.Search([go.Board(5)] * 4, root="gumbel", seed=0)
    assert np.array_equal(search.run(by_position, 32).action, search.run(by_position, 0).action)
