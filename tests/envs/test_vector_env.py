import copy
import pickle

import numpy as np
import pytest

gymnasium = pytest.importorskip("gymnasium")


def first_stone(board):
    """An opponent that depends only on the position, and passes now and then."""
    actions = board.legal_actions()
    return actions[board.hash % len(actions)]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"player": -1, "max_moves": 9, "dtype": np.float32, "channels_last": True},
        {"handicap": [0, 5], "encoding": "katago", "rules": "aga-button"},
        {"handicap": [0, 5], "player": -1, "encoding": "openspiel", "rules": "japanese"},
        {"illegal": "lose"},
        {"illegal": "lose", "player": -1},
    ],
)
def test_it_matches_single_environments_in_a_loop(go, options):
    ours, rng = go.envs.vector_env(6, (3, 4), first_stone, **options), np.random.default_rng(0)
    singles = gymnasium.vector.SyncVectorEnv(
        [lambda: go.envs.gymnasium_env((3, 4), first_stone, last_pass=True, **options)] * 6
    )
    assert (ours.observation_space, ours.action_space) == (singles.observation_space, singles.action_space)
    found, expected, episodes = ours.reset(seed=0), singles.reset(seed=0), 0
    for _ in range(80):
        for array, wanted in zip(found[:-1], expected[:-1], strict=True):
            assert (array.dtype, array.tolist()) == (wanted.dtype, wanted.tolist())
        info, wanted = found[-1], expected[-1]
        if "illegal" in wanted:
            wanted["action_mask"][wanted["_illegal"], :-1] = 0
        assert {name: info[name].tolist() for name in info} == {
            name: wanted[name].tolist() for name in wanted
        }
        assert np.array_equal(ours.action_masks(), info["action_mask"])
        assert [ours.board(row).moves for row in range(6)] == [env.board.moves for env in singles.envs]
        is_careless = rng.random((6, 1)) < (0.2 if "illegal" in options else 0)
        actions = (rng.random((6, 13)) * (info["action_mask"] | is_careless)).argmax(axis=1)
        found, expected = ours.step(actions), singles.step(actions)
        episodes += found[2].sum()
    assert episodes > 20


def test_the_random_opponent_follows_the_seed_and_passes_only_when_it_must(go):
    def games(env):
        _, info = env.reset(seed=3)
        env.action_space.seed(0)
        finished = []
        for _ in range(40):
            _, _, terminated, _, info = env.step(env.action_space.sample(tuple(info["action_mask"])))
            assert info["action_mask"][terminated].tolist() == [[0] * 9 + [1]] * terminated.sum()
            finished += [env.board(row) for row in np.flatnonzero(terminated)]
        return finished

    boards = games(go.envs.vector_env(8, 3))
    assert [board.moves for board in games(go.envs.vector_env(8, 3, threads=2))] == [b.moves for b in boards]
    passes = 0
    for board in boards:
        while board.move_count:
            if (board.undo(), board.player) == (9, go.WHITE):
                assert board.legal_actions(eyes=False).tolist() == [9]
                passes += 1
    assert passes > 3


def test_one_call_can_answer_in_every_row(go):
    def opponent(timestep):
        assert timestep.legal_mask.any(axis=1).all()
        return timestep.legal_mask.argmax(axis=1)

    env = go.envs.vector_env(2, 3, batch_opponent=opponent, max_moves=3, render_mode="ansi")
    env.reset()
    env.step([0, 4])
    for twin in (env, copy.deepcopy(env)):
        assert twin.step([8, 8])[2].all()
        assert [twin.board(row).moves for row in range(2)] == [
            [(1, 0), (-1, 1), (1, 8)],
            [(1, 4), (-1, 0), (1, 8)],
        ]
        assert twin.render() == (str(twin.board(0)), str(twin.board(1)))
    assert pickle.loads(pickle.dumps(go.envs.vector_env(2, 3))).reset()[0].shape == (2, 17, 3, 3)


def test_bad_steps(go):
    env = go.envs.vector_env(2, 3, lambda board: 0)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step([4, 4])
    env.reset(), env.step([4, 4])
    for error, actions in [
        (go.IllegalMoveError, [5, 4]),
        (ValueError, [5]),
        (ValueError, [5, 10]),
        (TypeError, [5, 1.0]),
    ]:
        with pytest.raises(error):
            env.step(actions)
        assert env.board(0).move_count == 2
    with pytest.raises(go.IllegalMoveError):
        env.step([5, 5])  # the opponent's answer is the illegal one
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step([6, 6])
    with pytest.raises(ValueError, match="both"):
        go.envs.vector_env(2, 3, print, batch_opponent=print)


@pytest.mark.parametrize("mode", [None, "sync"])
def test_the_ids(go, mode):
    assert go.envs.vector_env
    assert gymnasium.make("ponnuki/Go9x9-v0").reset()[0].shape == (17, 9, 9)
    env = gymnasium.make_vec("ponnuki.envs:ponnuki/Go-v0", 3, mode, size=3, max_moves=2)
    assert isinstance(env, gymnasium.vector.SyncVectorEnv) == (mode == "sync")
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(env)
    env.reset(seed=0)
    info = env.step(np.array([4, 4, 4]))[-1]
    assert (info["action_mask"].tolist(), info["episode"]["l"].tolist()) == ([[0] * 9 + [1]] * 3, [1] * 3)


def test_a_single_environment_s_last_mask_stays_empty_unless_asked(go):
    env = go.envs.gymnasium_env(3, max_moves=2)
    env.reset()
    assert not env.step(4)[-1]["action_mask"].any()


def test_any_integer_will_do_for_a_finished_row(go):
    def passes(timestep):
        return np.where(timestep.terminated, -1, 9)

    envs = go.envs.vector_env(2, 3, batch_opponent=passes, max_moves=3)
    envs.reset(seed=0)
    assert envs.step([9, 0])[2].tolist() == [True, False]
    assert envs.step([-1, 1])[2].tolist() == [False, True]
    with pytest.raises(ValueError, match="actions"):
        envs.step([-1, 1])
    with pytest.raises(TypeError, match="one integer for all the rows"):
        envs.reset(seed=[1, 2])


def test_gymnasium_s_own_options(go):
    for mode in ("rgb_array_list", "ansi_list"):
        env = gymnasium.make("ponnuki.envs:ponnuki/Go-v0", size=3, render_mode=mode)
        env.reset(seed=0), env.step(0)
        assert len(env.render()) == 2
    envs = gymnasium.make_vec("ponnuki/Go9x9-v0", 2, max_episode_steps=2)
    masks, ends = envs.reset(seed=0)[1]["action_mask"], []
    for _ in range(6):
        _, rewards, terminated, truncated, info = envs.step(masks.argmax(axis=1))
        masks = info["action_mask"]
        ends.append((truncated.all(), terminated.any() or rewards.any(), envs.board(0).move_count))
    assert ends == [(False, False, 2), (True, False, 4), (False, False, 0)] * 2
    with pytest.raises(TypeError, match="no option 'sise'; those of its game are komi"):
        go.envs.vector_env(2, sise=3)


def test_no_action_is_legal_after_a_forfeit(go):
    env = go.envs.gymnasium_env(3, illegal="lose", opponent=lambda board: "pass")
    env.reset(), env.step(0)
    assert (env.step(0)[4]["action_mask"].any(), env.action_masks().any()) == (False, False)
    assert env.reset()[1]["action_mask"].all() and env.action_masks().all()  # noqa: PT018


@pytest.mark.parametrize("player", [1, -1])
@pytest.mark.parametrize("mode", ["SameStep", "Disabled"])
def test_the_other_autoreset_modes_match_gymnasium_s_own(go, mode, player):
    def opponent(board):
        return board.legal_actions()[-1 if board.move_count > 2 else 0]

    ours = go.envs.vector_env(3, 3, opponent, player=player, autoreset_mode=mode)
    makers = [lambda: go.envs.gymnasium_env(3, opponent, player=player, last_pass=True)] * 3
    theirs, rng = gymnasium.vector.SyncVectorEnv(makers, autoreset_mode=mode), np.random.default_rng(0)
    assert ours.metadata["autoreset_mode"].value == mode
    assert np.array_equal(ours.reset(seed=0)[0], theirs.reset(seed=0)[0])
    endings = 0
    for _ in range(25):
        actions = [rng.choice(np.flatnonzero(mask)) for mask in ours.action_masks()]
        (*found, info), (*expected, their_info) = ours.step(actions), theirs.step(actions)
        assert all(map(np.array_equal, found, expected))
        assert np.array_equal(info["action_mask"], their_info["action_mask"])
        ended = found[2] | found[3]
        endings += ended.sum()
        if ended.any() and mode == "SameStep":
            assert all(map(np.array_equal, info["final_obs"][ended], their_info["final_obs"][ended]))
            assert np.array_equal(info["final_info"]["score"], their_info["final_info"]["score"])
        elif ended.any():
            with pytest.raises(gymnasium.error.ResetNeeded):
                ours.step(actions)
            assert np.array_equal(*(env.reset(options={"reset_mask": ended})[0] for env in (ours, theirs)))
    assert endings > 5


@pytest.mark.parametrize("make", ["gymnasium_env", "vector_env"])
def test_the_human_mode_prints_each_step_and_opponents_are_checked(go, capsys, make):
    count, action = ([2], [0, 0]) if make == "vector_env" else ([], 0)
    with pytest.raises(TypeError, match="opponent must be a function"):
        getattr(go.envs, make)(*count, 2, 3)
    env = getattr(go.envs, make)(*count, 2, lambda board: "pass", render_mode="human")
    env.reset()
    env.step(action)
    assert capsys.readouterr().out.count("2 X .") == max([1, *count])


def test_a_reset_mask_is_checked_and_leaves_other_ended_games_on_show(go):
    env = go.envs.vector_env(2, 2, lambda board: "pass", autoreset_mode="Disabled")
    with pytest.raises(Exception, match="for all the rows"):
        env.reset(options={"reset_mask": np.array([True, False])})
    with pytest.raises(ValueError, match="an array of 2 bools"):
        env.reset(options={"reset_mask": [True, False]})
    env.reset()
    env.step([4, 4])
    masks = env.reset(options={"reset_mask": np.array([True, False])})[1]["action_mask"]
    assert (masks.tolist(), env.render()) == ([[1] * 5, [0, 0, 0, 0, 1]], None)
