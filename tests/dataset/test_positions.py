import collections
import itertools
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import SAMPLES, random_board

RULES = [
    "Japanese",
    "Chinese-OGS",
    "tromp-taylor",
    "AGA",
    "New-Zealand",
    "AGA-Button",
    "stone-scoring",
    "ing",
]


def odd_record(go, rng, shape):
    """Return a random game, mostly legal, with set-up, passes and now and then a move that breaks a rule."""
    rules, area = rng.choice(RULES), shape[0] * shape[1]
    oddness = rng.choice([0, 0, 0.05])

    def point(action):
        return "" if action == area else chr(97 + (action % shape[1])) + chr(97 + (action // shape[1]))

    result = rng.choice(["B+2.5", "W+R", "?"])
    text = f"(;SZ[{shape[1]}:{shape[0]}]RU[{rules}]KM[{rng.integers(9)}.5]RE[{result}]"
    if rng.random() < 0.3:
        text += f"HA[2]AB[{point(0)}][{point(area - 1)}]" + ("AW[ba]" if rng.random() < 0.5 else "")
    for _ in range(rng.integers(60)):
        board = go.sgf.loads(f"{text})").board()
        board.resume()
        if rng.random() < oddness:
            text += f";{rng.choice(['B', 'W', 'AB', 'AW', 'AE'])}[{point(rng.integers(area))}]"
        else:
            text += f";{'B' if board.player == go.BLACK else 'W'}[{point(rng.choice(board.legal_actions()))}]"
    return f"{text})"


def expected_of(go, games, **options):
    boards, players, actions = zip(*[position for game in games for position in game.replay()], strict=True)
    planes, masks = go.observe(boards, **options)
    winners = [game.winner for game in games for _ in game.moves]
    expected = {
        "planes": planes,
        "legal_mask": masks,
        "action": np.array(actions, np.int32),
        "player": np.array(players, np.int8),
        "legal": masks[np.arange(len(masks)), actions],
        "outcome": np.array([winner or 0 for winner in winners], np.int8) * np.array(players, np.int8),
        "outcome_known": np.array([winner is not None for winner in winners]),
        "komi": np.array([board.komi for board in boards], np.float32),
    }
    return expected | ({"globals": go.observe_globals(boards)} if options.get("encoding") == "katago" else {})


def assert_same(found, expected, rows=slice(None)):
    assert found.keys() >= expected.keys()
    assert all((name in found) == (name in expected) for name in ("policy", "globals"))
    for name, array in expected.items():
        assert found[name].dtype == array.dtype, name
        assert np.array_equal(found[name], array[rows], equal_nan=True), name


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("shape", [(2, 2), (3, 3), (2, 5), (5, 5)])
def test_every_position_is_as_a_replay_has_it(go_with_kernels, effort, tmp_path, shape):
    go, rng = go_with_kernels, np.random.default_rng(shape)
    text = "".join(odd_record(go, rng, shape) for _ in range(3 if go.BACKEND == "python" else effort(8, 80)))
    (tmp_path / "games.sgf").write_text(text)
    go.dataset.pack(tmp_path / "games.sgf", tmp_path / "data")
    for options in [
        {},
        {"encoding": "leela", "history": 3, "dtype": np.float32, "channels_last": True},
        {"encoding": "pgx", "history": 19, "dtype": np.uint8},
        {"encoding": "openspiel"},
        {"encoding": "katago"},
    ]:
        data = go.dataset.open(tmp_path / "data", **options)
        expected, order = expected_of(go, list(go.sgf.loads_all(text)), **options), rng.permutation(len(data))
        assert_same(data[:], expected)
        assert_same(data[order], expected, order)


def test_a_game_too_long_for_hints_on_a_board_too_large_for_a_bitboard(compiled, tmp_path):
    go = compiled
    board = random_board(go, np.random.default_rng(0), 34, 1300)
    go.sgf.dump(board, tmp_path / "game.sgf")
    go.dataset.pack(tmp_path / "game.sgf", tmp_path / "data")
    assert board.move_count == 1300
    assert_same(go.dataset.open(tmp_path / "data")[:], expected_of(go, [go.sgf.load(tmp_path / "game.sgf")]))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_real_games_match_their_shards(compiled, data, tmp_path):
    files = [
        file
        for folder in (data / "records" / "games").iterdir()
        for file in sorted(folder.glob("*.sgf"))[:12]
    ]
    compiled.dataset.pack(files, tmp_path / "packed"), compiled.dataset.build(files, tmp_path / "built")
    done = collections.Counter()
    for shard in compiled.dataset.read(tmp_path / "built"):
        shape, count = shard["planes"].shape[2:], len(shard["action"])
        found = compiled.dataset.open(tmp_path / "packed", size=shape)[done[shape] : done[shape] + count]
        done[shape] += count
        for name in ("planes", "action", "player", "legal", "outcome", "outcome_known"):
            assert np.array_equal(found[name], shard[name]), name
    assert done[19, 19] > 5000


@pytest.fixture
def positions(go, records, tmp_path):
    go.dataset.pack(records, tmp_path / "data")
    return go.dataset.open(tmp_path / "data", size=3, history=2)


def test_a_mix_of_sizes_needs_a_choice(go, positions, tmp_path):
    assert (len(positions), positions.games, positions.shape) == (74, 17, (3, 3))
    assert len(go.dataset.open(tmp_path / "data", size=(3, 4))) == 630
    for size in (None, 9):
        with pytest.raises(ValueError, match=r"\(3x3, 3x4\)"):
            go.dataset.open(tmp_path / "data", size=size)


def test_indexing(positions):
    everything, every_third = positions[:], np.arange(74) % 3 == 0
    arrays = [[], [3, -1, 3], np.array([[1, 2], [70, 4]], np.uint8), every_third, range(5)]
    for index in [0, -74, np.int8(73), *np.s_[5:9, ::-7, 9:5, 60 : 2**70], *arrays]:
        assert_same(positions[index], everything, index)
    assert [one["action"] for one in positions] == everything["action"].tolist()
    for index in [74, -75, 2**70, [0, 74], np.array([2**63], np.uint64), every_third[1:]]:
        with pytest.raises(IndexError):
            positions[index]
    for index in [1.0, True, "planes", None, (1, 2), [1, True], [0.5]]:
        with pytest.raises(TypeError, match="index must"):
            positions[index]


def written(go, folder, shape, games):
    """Each policy has its position's number at the pass, and a weight at the move."""
    rng, count = np.random.default_rng(0), 0
    with go.dataset.Writer(folder) as writer:
        for _ in range(games):
            board = random_board(go, rng, shape, 20)
            policies = np.eye(board.pass_action + 1)[[action for _, action in board.moves]]
            policies[:, -1], count = range(count, count + len(policies)), count + len(policies)
            writer.append(board, policies, winner=1)


def numbers_in(batches):
    return [int(number) for batch in batches for number in batch["policy"][:, -1]]


@pytest.mark.parametrize(
    ("shape", "encoding"), [((4, 4), "alphazero"), ((3, 5), "leela"), ((4, 4), "katago")]
)
def test_an_epoch_turns_everything_together(go, tmp_path, shape, encoding):
    written(go, tmp_path, shape, 8)
    data = go.dataset.open(tmp_path, encoding=encoding)
    plain, count, used = data[:], 8 if shape[0] == shape[1] else 4, set()
    replies = plain["next_action"]
    turned = [
        {
            **plain,
            "planes": go.symmetry.planes(plain["planes"], k),
            "action": go.symmetry.actions(plain["action"], k, shape),
            "next_action": np.where(replies < 0, -1, go.symmetry.actions(replies.clip(0), k, shape)),
            "ownership": go.symmetry.planes(plain["ownership"], k),
            **{name: go.symmetry.policy(plain[name], k, shape) for name in ("legal_mask", "policy")},
        }
        for k in range(count)
    ]
    for batch in data.batches(32, seed=1):
        for row, number in enumerate(numbers_in([batch])):
            fitting = [
                k
                for k in range(count)
                if all(
                    np.array_equal(batch[name][row], turned[k][name][number], equal_nan=True)
                    for name in batch.keys() - {"symmetry"}
                )
            ]
            assert batch["symmetry"][row] in fitting
            used.add(fitting[0])
    assert len(used) == count
    batch = next(data.batches(32, seed=1, symmetries=False))
    assert_same(batch, plain, numbers_in([batch]))


def test_an_interrupted_minibatch_is_read_again(go, tmp_path, monkeypatch):
    written(go, tmp_path, 4, 6)
    data = go.dataset.open(tmp_path)
    epoch = data.batches(7, seed=5)
    with monkeypatch.context() as patch:
        patch.setattr(type(epoch), "__getitem__", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            next(epoch)
    assert sorted(numbers_in(list(epoch))) == list(range(len(data)))


def test_an_epoch_gives_each_position_once_however_it_is_shared(go, tmp_path, monkeypatch):
    written(go, tmp_path, 4, 6)
    monkeypatch.setattr(go.dataset._epoch, "_DRAWN_AT_ONCE", 30)
    data = go.dataset.open(tmp_path)
    epoch = data.batches(7, seed=5)
    assert len(epoch) == -(-len(data) // 7)
    batches = list(epoch)
    assert sorted(numbers_in(batches)) == list(range(len(data))) != numbers_in(batches)
    assert numbers_in(data.batches(7, seed=6)) != numbers_in(batches)
    for worker in range(3):
        share = pickle.loads(pickle.dumps(data.batches(7, seed=5, worker=worker, workers=3)))
        for found, expected in zip(share, batches[worker::3], strict=True):
            assert_same(found, expected)
    with ThreadPoolExecutor(4) as pool:
        assert numbers_in(pool.map(epoch.__getitem__, range(len(epoch)))) == numbers_in(batches)
    assert sorted(numbers_in(data.batches(7, seed=5, newest=10))) == list(range(len(data)))[-10:]
    for options in [{"worker": 1}, {"workers": 0}, {"newest": -1}, {"seed": None, "workers": 2}]:
        with pytest.raises(ValueError, match=next(iter(options))):
            data.batches(7, **{"seed": 0, **options})


def test_the_shuffle_is_uniform(compiled):
    shuffle = compiled.dataset._epoch.Shuffle
    orders = collections.Counter(tuple(shuffle(4, key).span(0, 4).tolist()) for key in range(600))
    assert orders.keys() == set(itertools.permutations(range(4)))
    assert sum((count - 25) ** 2 / 25 for count in orders.values()) < 50  # chi-squared, with 23 degrees
    order = shuffle(100_003, 0).span(0, 100_003)
    assert np.array_equal(np.sort(order), np.arange(100_003))
    for first, second in [(np.arange(100_003), order), (order[:-1], order[1:])]:
        cells = np.histogram2d(first, second, 10)[0]
        assert ((cells - 1000) ** 2 / 1000).sum() < 140  # with about 81
    assert 10**12 > shuffle(10**12, 0).span(0, 100).max() > 10**11


def test_a_pickle_is_a_path_and_keeps_its_length(go, tmp_path):
    written(go, tmp_path / "data", 4, 30)
    data = go.dataset.open(tmp_path / "data", history=2, dtype=np.float32)
    stored, before = pickle.dumps(data), data[-50:]
    written(go, tmp_path / "data", 4, 1)
    assert len(stored) < 300 + len(str(tmp_path))
    assert_same(pickle.loads(stored)[-50:], before)
    written(go, tmp_path / "other", 4, 1)
    with pytest.raises(ValueError, match="fewer games"):
        pickle.loads(pickle.dumps(data, 0).replace(b"data\n", b"other\n"))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_it_works_as_it_is_in_a_torch_data_loader(go, tmp_path):
    torch = pytest.importorskip("torch")
    written(go, tmp_path, 4, 5)
    data = go.dataset.open(tmp_path, dtype=np.float32)
    workers = {"num_workers": 2, "multiprocessing_context": "fork" if sys.platform == "linux" else "spawn"}
    batches = list(torch.utils.data.DataLoader(data, 16, shuffle=True, **workers))
    assert sorted(numbers_in(batches)) == list(range(len(data)))
    assert_same({name: batches[0][name].numpy() for name in batches[0]}, data[:], numbers_in(batches[:1]))
    shared = torch.utils.data.DataLoader(data.batches(16, seed=0), batch_size=None, **workers)
    assert numbers_in(shared) == numbers_in(data.batches(16, seed=0))


def test_the_stored_samples_of_format_1_read(go, monkeypatch):
    monkeypatch.chdir(SAMPLES)
    games = list(go.sgf.load_all("packed-format-1/games.sgf"))
    # The sample keeps the rules and the komi that its games were given when it was packed.
    games[2].root["RU"], games[2].root["KM"], games[3].root["KM"] = "koSITUATIONALscoreAREAsui1", "7", "7.5"
    for game in games:
        game.refresh()
    for encoding in ("alphazero", "katago"):
        found = go.dataset.open("packed-format-1/records", encoding=encoding)[:]
        assert_same(found, expected_of(go, games, encoding=encoding))
    assert found["score"][0] == -3.5
    played = pickle.loads((SAMPLES / "packed-format-1" / "positions.pickle").read_bytes())[:]
    assert (played["action"].tolist(), played["outcome"].tolist()) == ([4, 9, 9], [1, -1, 1])
    assert played["policy"].tolist() == [[0.25, 0, 0, 0, 0.625, 0, 0, 0, 0, 0.125], [0] * 10, [0] * 9 + [1]]
    assert (played["planes"].shape, played["score"].tolist()) == ((3, 3, 3, 5), [8.5] * 3)
