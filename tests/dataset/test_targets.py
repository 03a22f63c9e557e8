"""Built-in and users' targets, and choosing among positions and folders."""

import pickle
import shutil

import numpy as np
import pytest
from helpers import SAMPLES, play, random_board, snapshot


def finished_game(go, seed, size=(4, 4)):
    board = random_board(go, np.random.default_rng(seed), size, 14 + seed, go.Rules())
    board.play("pass")
    board.play("pass")
    return board


def targets_for(board):
    """Return targets whose right value can be read from each position's own arrays."""
    moves, actions = board.move_count, np.array([action for _, action in board.moves])
    one_hot = np.eye(board.pass_action + 1, dtype=np.float16)[actions]
    maps = one_hot[:, :-1].reshape(moves, 1, *board.shape).astype(bool).repeat(2, axis=1)
    return {"number": np.arange(moves), "one_hot": one_hot, "maps": maps, "pair": np.ones((moves, 2), ">u2")}


def write(go, folder, seeds, size=(4, 4), has_targets=True):
    boards = [finished_game(go, seed, size) for seed in seeds]
    with go.dataset.Writer(folder) as writer:
        for board in boards:
            row = np.ones(board.pass_action + 1)
            policies = [row if move % 3 == 0 else None for move in range(board.move_count)]
            writer.append(board, policies, targets=targets_for(board) if has_targets else None)
    return boards


@pytest.mark.parametrize("size", [(4, 4), (3, 5)])
@pytest.mark.parametrize("encoding", ["alphazero", "katago"])
def test_every_target_turns_with_the_planes(go, tmp_path, size, encoding):
    folders = [tmp_path / name for name in "abc"]
    boards = write(go, folders[0], range(2), size)
    write(go, folders[1], [], size)
    boards += write(go, folders[2], range(2, 4), size)
    data = pickle.loads(pickle.dumps(go.dataset.open(folders, encoding=encoding)))
    (batch,) = data.batches(1000, seed=0)
    assert sorted(batch["index"]) == list(range(sum(board.move_count for board in boards)))
    assert len(set(batch["symmetry"])) >= 4
    assert np.array_equal(batch["one_hot"].argmax(axis=1), batch["action"])
    assert np.array_equal(batch["maps"][:, 1].reshape(len(data), -1), batch["one_hot"][:, :-1])
    assert np.array_equal(batch["number"], batch["move"])
    assert (batch["pair"] == 1).all()
    assert (batch["targets_known"] & batch["ownership_known"]).all()
    for row, (game, move, k) in enumerate(zip(batch["game"], batch["move"], batch["symmetry"], strict=True)):
        turned = boards[game].transformed(k)
        assert np.array_equal(batch["ownership"][row], turned.ownership() * batch["player"][row])
        assert batch["next_action"][row] == [*turned.moves, (0, -1)][move + 1][1]
        board = data.board(batch["index"][row])
        assert (board.moves, board.rules) == (boards[game].moves[:move], go.Rules())
        assert np.array_equal(board.observe(encoding, symmetry=k), batch["planes"][row])


def test_games_may_lack_targets_but_not_have_others(go, tmp_path):
    (board,) = write(go, tmp_path / "a", [0], has_targets=False)
    write(go, tmp_path / "a", [0])
    found = go.dataset.open(tmp_path / "a")[:]
    assert found["targets_known"].tolist() == [False] * board.move_count + [True] * board.move_count
    assert not found["pair"][: board.move_count].any()
    values = np.zeros(board.move_count)
    with go.dataset.Writer(tmp_path / "a") as first, go.dataset.Writer(tmp_path / "b") as second:
        for targets in {"value": values}, {"policy": values}, {"value": values[1:]}, {"value": values + 0j}:
            with pytest.raises((TypeError, ValueError), match="target"):
                first.append(board, targets=targets)
        second.append(board, targets={"value": values})
    assert go.dataset.open(tmp_path / "a").games == 2
    with pytest.raises(ValueError, match="same targets"):
        go.dataset.open([tmp_path / "a", tmp_path / "b"])


def test_damage_to_any_word_of_the_targets_is_found(go, tmp_path):
    write(go, tmp_path, [0])
    path = tmp_path / "4x4.games"
    whole = path.read_bytes()
    for place in range(0, len(whole), 52):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        with pytest.raises(ValueError, match="damaged"):
            go.dataset.open(tmp_path)[:]


def test_masks_choose_positions_and_whole_games(go, tmp_path):
    write(go, tmp_path / "a", range(12))
    write(go, tmp_path / "b", range(12, 24))
    with go.dataset.Writer(tmp_path / "b") as writer:
        writer.append(finished_game(go, 3))
    data = go.dataset.open([tmp_path / "a", tmp_path / "b"], history=1)
    everything, has_policy, held_out = data[:], data.policy_mask(), data.games_mask(0.3, seed=1)
    assert np.array_equal(has_policy, everything["policy"].any(axis=1))
    assert set(everything["game"][held_out]).isdisjoint(everything["game"][~held_out])
    assert 0.1 < held_out.mean() < 0.6
    newer = go.dataset.open(tmp_path / "b")
    assert np.array_equal(newer.games_mask(0.3, seed=1), held_out[-len(newer) :])
    assert (data.games_mask(0).any(), data.games_mask(1).all()) == (False, True)
    drawn = np.concatenate(
        [batch["index"] for batch in data.batches(16, seed=0, where=has_policy, newest=100)]
    )
    assert sorted(drawn) == [index for index in np.flatnonzero(has_policy) if index >= len(data) - 100]
    with pytest.raises(ValueError, match="where must be"):
        data.batches(16, seed=0, where=has_policy[1:])


def test_minibatches_go_into_the_caller_s_arrays(go, tmp_path):
    write(go, tmp_path, range(2))
    data = go.dataset.open(tmp_path, dtype=np.uint8)
    out = {name: np.full_like(array, 9) for name, array in data[:10].items()}
    for found, expected in zip(data.batches(10, seed=0, out=out), data.batches(10, seed=0), strict=True):
        assert all(np.array_equal(found[name], expected[name]) for name in expected)
        assert all(np.shares_memory(found[name], out[name]) for name in out)
    with pytest.raises(ValueError, match="must have shape"):
        data.batches(11, seed=0, out=out)


def test_pack_drops_duplicates_and_adds_ownership(go, tmp_path):
    board = go.Board(5, "chinese", komi=0.5, handicap=["A1", "B2"])
    play(board, " ".join(f"wD{row} bC{row}" for row in range(1, 6)))
    records = [board, play(board.transformed(5), "wpass bpass"), play(board.copy(), "wE1")]
    results = [board.result(), board.result(), "B+R"]
    (tmp_path / "a.sgf").write_text(
        "".join(go.sgf.dumps(one, RE=end) for one, end in zip(records, results, strict=True))
    )
    assert go.dataset.pack(tmp_path / "a.sgf", tmp_path / "data")["games"] == 3
    manifest = go.dataset.pack(tmp_path / "a.sgf", tmp_path / "data", drop_duplicates=True, ownership=True)
    assert [manifest[name] for name in ("games", "duplicates", "games_with_ownership")] == [2, 1, 1]
    data = go.dataset.open(tmp_path / "data")
    assert (data[0]["ownership_known"], data[-1]["ownership_known"]) == (True, False)
    assert np.array_equal(data[0]["ownership"], -board.ownership())
    assert data.source(1) == (str(tmp_path / "a.sgf"), 2)
    assert snapshot(data.board(-1)) == snapshot(go.sgf.loads(go.sgf.dumps(board)).board())


def test_format_2_opens_alone_and_with_format_1(go, tmp_path, monkeypatch):
    shutil.copytree(SAMPLES / "packed-format-2", tmp_path / "new", copy_function=shutil.copyfile)
    monkeypatch.chdir(tmp_path / "new")
    data = pickle.loads((tmp_path / "new" / "positions.pickle").read_bytes())
    found = data[:]
    assert found["action"].tolist() == [4, 9, 9]
    assert found["value"].tolist() == [0.5, -0.25, 1]
    assert found["policy"].sum(axis=1).tolist() == [10, 0, 0]
    assert found["ownership"][:, 0, 0].tolist() == [1, -1, 1]
    records = go.dataset.open("records")
    assert (records.source(0), records[0]["ownership_known"]) == (("games.sgf", 0), True)
    old = go.dataset.open(SAMPLES / "packed-format-1" / "self-play")
    both = go.dataset.open([SAMPLES / "packed-format-1" / "self-play", "self-play"])[:]
    assert both["targets_known"].tolist() == [False] * len(old) + [True] * 3
    assert np.array_equal(both["planes"][: len(old)], old[:]["planes"])


def test_an_earlier_format_gets_its_named_rules_back(go):
    data = go.dataset.open(SAMPLES / "packed-format-1" / "records")
    assert go.Rules.named("aga-button") in {data.board(index).rules for index in range(len(data))}


def test_format_3_opens_with_its_rules(go):
    data = go.dataset.open(SAMPLES / "packed-format-3")
    assert [data.board(index).rules for index in range(3)] == [
        go.Rules.named(name) for name in ("ing", "new-zealand", "aga")
    ]
    assert data[:]["action"].tolist() == [4, 4, 4]


@pytest.mark.parametrize("bonus", ["none", "n", "n-1"])
def test_an_even_game_keeps_its_handicap_rule(go, tmp_path, bonus):
    board = go.Board(3, go.Rules("situational", suicide=True, friendly_pass=True, handicap_bonus=bonus))
    board.play(4)
    with go.dataset.Writer(tmp_path) as writer:
        writer.append(board, winner=1)
    assert go.dataset.open(tmp_path).board(0).rules.to_katago() == board.rules.to_katago()


@pytest.mark.parametrize("channels", [1, 3])
def test_a_target_with_its_channels_last_turns_too(go, tmp_path, channels):
    board, planes = go.Board(3), {"encoding": "openspiel", "channels_last": True}
    rows = []
    for move in ("A1", "B1", "C2", "B3", "A2"):
        rows.append(board.observe(**planes)[..., :channels])
        board.play(move)
    with go.dataset.Writer(tmp_path) as writer:
        writer.append(board, winner=1, targets={"stones": rows})
    for seed in range(4):
        batch = next(go.dataset.open(tmp_path, **planes).batches(5, seed=seed))
        assert np.array_equal(batch["stones"], batch["planes"][..., :channels])


def test_a_game_keeps_its_side_however_it_is_stored(go, tmp_path):
    for name, winner in (("won", 1), ("lost", -1)):
        with go.dataset.Writer(tmp_path / name) as writer:
            for point in range(25):
                board = go.Board(5)
                board.play(point)
                writer.append(board, winner=winner)
    won, lost = (go.dataset.open(tmp_path / name).games_mask(0.5) for name in ("won", "lost"))
    assert (won.tolist(), 5 < won.sum() < 20) == (lost.tolist(), True)
