"""KataGo's inputs: against its own, and the same wherever they are asked for."""

import base64
import itertools
import sys

import numpy as np
import pytest
from helpers import ROOT, SAMPLES, json_lines, play, random_board

RULES = [
    "tromp-taylor",
    "japanese",
    "aga-button",
    "stone-scoring",
    "koSIMPLEscoreAREAtaxSEKIsui1button1",
    "koSITUATIONALscoreTERRITORYtaxALLsui0",
]


def wander(go, rng, size, rules, moves, passing=0.1):
    """Yield the boards of a random game with many passes, which goes on after two of them."""
    board = go.Board(size, rules, komi=rng.integers(-9, 18) / 2)
    for _ in range(moves):
        board.resume()
        stones = board.legal_actions(eyes=False)[:-1]
        board.play(rng.choice(stones) if stones.size and rng.random() > passing else "pass")
        yield board.copy()


@pytest.mark.parametrize("part", range(2))
def test_katago_s_own_vectors(go_with_kernels, data, part):
    step = 16 if go_with_kernels.BACKEND == "python" else 2
    assert_same_inputs(go_with_kernels, json_lines(data / "katago" / "inputs.jsonl.gz")[part::step])


def test_a_sample_of_katago_s_inputs(go_with_kernels):
    """The games are random ones of ours, and `katago evalsgf -dump-npz-input-to` gave their inputs."""
    assert_same_inputs(go_with_kernels, json_lines(SAMPLES / "katago-inputs.jsonl.gz"))


def assert_same_inputs(go, games):
    assert games
    for game in games:
        rules = go.Rules(**game["rules"])
        board = go.Board((game["rows"], game["cols"]), rules, komi=rules.komi, handicap=game["handicap"])
        for position in game["positions"]:
            for action in game["actions"][board.move_count : position["move"]]:
                board.play(action)
            assert np.packbits(board.observe("katago")).tobytes() == base64.b64decode(position["planes"])
            assert board.observe_globals() == pytest.approx(position["globals"], abs=1e-6)


@pytest.mark.parametrize("size", [(1, 5), 2, 3, 6, (5, 9)])
def test_the_backends_agree(use_backend, size):
    seen = {}
    for backend in ("cython", "128", "none", "python"):
        with use_backend(backend) as go:
            rng = np.random.default_rng(0)
            boards = [board for rules in RULES for board in wander(go, rng, size, rules, 70)]
            seen[backend] = go.observe(boards, "katago")[0], go.observe_globals(boards)
    for backend, part in itertools.product(("cython", "128", "none"), (0, 1)):
        assert np.array_equal(seen[backend][part], seen["python"][part])


def test_planes_from_the_board_s_own_answers(go):
    for board in wander(go, np.random.default_rng(1), 7, "chinese-ogs", 90, passing=0):
        planes, safe = board.observe("katago"), board.pass_alive()
        owners = np.where(safe, safe, board.ownership()) * board.player
        stones, liberties = board.stones * board.player, board.liberty_counts()
        assert np.array_equal(planes[1:6], [stones > 0, stones < 0, *(liberties == n for n in (1, 2, 3))])
        assert np.array_equal(planes[[14, 18, 19]], [board.ladders(), owners > 0, owners < 0])
        assert (planes[0].all(), planes[[7, 8, 20, 21]].any()) == (True, False)


@pytest.mark.parametrize("size", [9, 19, (7, 40)])
def test_remembered_ladders_equal_fresh_ones(compiled, size):
    batch = compiled.Batch(24, size, encoding="katago", seed=0, threads=2)
    earlier = [np.zeros_like(batch.reset().observation[:, 14])] * 2
    for move in range(300):
        timestep = batch.step(batch.sample(eyes=False))
        boards = [batch.board(row) for row in range(len(batch))]
        ladders = np.array([board.ladders() for board in boards])
        assert np.array_equal(timestep.observation[:, 14], ladders)
        shows_two = timestep.observation[:, 9:11].any(axis=(2, 3)).all(axis=1)
        assert np.array_equal(timestep.observation[shows_two, 16], earlier[0][shows_two])
        earlier = [earlier[1], ladders]
        if move % 10 == 0:
            assert np.array_equal(timestep.observation, [board.observe("katago") for board in boards])


@pytest.mark.parametrize(
    "options", [{}, {"channels_last": True}, {"dtype": np.float32, "channels_last": True}]
)
def test_layouts_and_symmetries(go_with_kernels, options):
    go = go_with_kernels
    board = random_board(go, np.random.default_rng(2), 9, 60)
    plain = board.observe("katago")
    expected = np.array([go.symmetry.planes(plain, k) for k in range(8)])
    planes, _ = go.observe([board] * 8, "katago", symmetry=range(8), **options)
    assert np.array_equal(np.moveaxis(planes, -1, 1) if options else planes, expected)


def test_a_batch_and_a_search_give_the_globals(go):
    batch = go.Batch(3, 4, "aga-button", komi=2, encoding="katago", seed=0)
    timestep = batch.reset()
    for _ in range(30):
        assert batch.step(batch.sample(), out=timestep) is timestep
        boards = [batch.board(row) for row in range(3)]
        assert np.array_equal(timestep.globals, go.observe_globals(boards))
        assert np.array_equal(timestep.observation, go.observe(boards, "katago")[0])
    assert go.Batch(1, 4).reset().globals is None

    def evaluate(leaves):
        shown = [leaves.board(index) for index in range(len(leaves))]
        assert np.array_equal(leaves.globals, go.observe_globals(shown))
        assert np.array_equal(leaves.planes, go.observe(shown, "katago")[0])
        return leaves.legal_mask * 1.0, np.zeros(len(leaves))

    search = go.search.Search(boards, encoding="katago", symmetries=True, threads=2, seed=0)
    assert search.run(evaluate, 40, batch_size=9).visits.sum() == 120


def test_environments_and_data_sets_give_the_globals(go, tmp_path):
    go.dataset.build(ROOT / "examples" / "sample.sgf", tmp_path, encoding="katago")
    (shard,) = go.dataset.read(tmp_path)
    boards = [board for board, _, _ in go.sgf.load(ROOT / "examples" / "sample.sgf").replay()]
    assert np.array_equal(shard["planes"], go.observe(boards, "katago")[0])
    assert np.array_equal(shard["globals"], go.observe_globals(boards))
    pytest.importorskip("pettingzoo")
    planes, info = go.envs.gymnasium_env(5, encoding="katago").reset()
    assert (planes.shape, info["globals"][5]) == ((22, 5, 5), -7.5 / 20)
    env = go.envs.pettingzoo_env(5, encoding="katago")
    assert env.observation_space("white_0").contains(env.observe("white_0"))


def test_passes_shorten_the_history(go):
    def shown(rules, moves):
        board = go.Board(3, rules)
        for move in moves.split():
            board.resume()
            play(board, move)
        return board.observe("katago")[9:14].sum() + board.observe_globals()[
            :5
        ].sum(), board.observe_globals()[14]

    assert shown("tromp-taylor", "bA1 wB2 bpass") == (3, 1)
    assert shown("chinese", "bA1 wB2 bpass") == (0, 0)
    assert shown("chinese", "bA1 wpass bpass") == (1, 1)
    assert shown("chinese", "bA1 wB2 wC3") == (1, 0)
    assert shown("stone-scoring", "bA1 wB2 bpass") == (0, 0)
    assert shown("aga-button", "bA1 wB2 bpass") == (3, 0)


@pytest.mark.parametrize("rules", RULES)
def test_the_example_s_network_matches_katago(compiled, katago, network, rules, monkeypatch):
    torch = pytest.importorskip("torch")
    monkeypatch.syspath_prepend(ROOT / "examples" / "katago")
    model, go = __import__("network").Network(network), compiled
    with go.gtp.Engine(katago) as engine:
        games = [wander(go, np.random.default_rng(seed), 7, rules, 70) for seed in range(2)]
        # Once a game is over, KataGo would go on to its encore.
        for board in (
            board for game in games for board in itertools.takewhile(lambda b: not b.is_over, game)
        ):
            engine.set_board(board)
            words = engine.send("kata-raw-nn", 0).split()
            numbers = np.array(
                [words[words.index(name) + 1] for name in ("whiteWin", "whiteLead", "policyPass")], float
            )
            policy = np.append(np.array(words[words.index("policy") + 1 :][:49], float), numbers[2])
            inputs = board.observe("katago", dtype=np.float32), board.observe_globals()
            outputs = model(*(torch.from_numpy(array)[None] for array in inputs), torch.zeros(1))
            logits = outputs.logits[0].masked_fill(torch.from_numpy(~board.legal_mask()), -np.inf)
            assert logits.softmax(0).numpy() == pytest.approx(np.nan_to_num(policy), abs=1e-4)
            assert (outputs.win if board.player == go.WHITE else outputs.loss).item() == pytest.approx(
                numbers[0], abs=1e-4
            )
            assert -board.player * outputs.lead.item() == pytest.approx(numbers[1], abs=1e-2)


def test_the_example_passes_to_win_a_japanese_game_by_half_a_point(compiled, network):
    pytest.importorskip("torch")
    go, rows = compiled, ["....XO..."] * 4 + [".O..XO..."] + ["....XO..."] * 4
    board = play(go.Board.from_text("\n".join(rows), go.WHITE, "japanese", komi=9.5), "wpass")
    command = [
        sys.executable,
        ROOT / "examples" / "katago" / "engine.py",
        network,
        "--visits",
        "50",
        "--seed",
        "0",
    ]
    with go.gtp.Engine(command) as engine:
        engine.set_board(board)
        assert (engine.send("genmove", "B"), engine.send("final_score")) == ("pass", "B+0.5")
