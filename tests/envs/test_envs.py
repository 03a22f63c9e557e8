import copy
import pickle

import numpy as np
import pytest
from helpers import SAMPLES

pytest.importorskip("pettingzoo")
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CLONES = [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))]


@pytest.mark.parametrize("options", [{}, {"dtype": np.float32, "handicap": [0, 1], "max_moves": 9}])
def test_pettingzoo_s_own_checks(go, options):
    from pettingzoo.test import api_test, render_test, seed_test

    def make(**more):
        return go.envs.pettingzoo_env(5, **options, **more)

    api_test(make(), num_cycles=200)
    seed_test(make, num_cycles=50)
    render_test(make)


@pytest.mark.parametrize("options", [{}, {"player": -1, "dtype": np.float32, "illegal": "lose"}])
def test_gymnasium_s_own_checks(go, options):
    from gymnasium.utils.env_checker import check_env

    check_env(go.envs.gymnasium_env(5, render_mode="rgb_array", **options))


def test_a_pettingzoo_game(go):
    env = go.envs.pettingzoo_env(3, komi=0.5, render_mode="ansi")
    env.reset()
    env.step(4)
    with pytest.raises(go.IllegalMoveError):
        env.step(4)
    black, white = env.observe("black_0"), env.observe("white_0")
    assert np.array_equal(white["observation"], env.board.observe(channels_last=True))
    assert (black["observation"][1, 1, 0], black["action_mask"].sum(), white["action_mask"].sum()) == (
        True,
        0,
        9,
    )
    for twin in [clone(env) for clone in CLONES]:
        assert twin.render() == str(env.board)
        rewards = {}
        for agent in twin.agent_iter():
            _, rewards[agent], terminated, truncated, info = twin.last()
            twin.step(None if terminated else 9)
        assert (rewards, truncated, info) == ({"black_0": 1, "white_0": -1}, False, {"score": 8.5})
    assert env.board.move_count == 1


def test_a_gymnasium_game(go):
    env = go.envs.gymnasium_env(3, lambda board: board.legal_actions()[0], player=go.WHITE, max_moves=4)
    planes, info = env.reset()
    assert (planes[1, 0, 0], info["action_mask"].tolist()) == (True, [0] + [1] * 9)
    with pytest.raises(go.IllegalMoveError):
        env.step(0)
    assert env.step(8)[1:4] == (0, False, False)
    assert env.step(7)[1:4] == (1, True, True)
    with pytest.raises(Exception, match="reset"):
        env.step(9)
    env = go.envs.gymnasium_env(3, illegal="lose")
    env.reset(seed=0), env.step(0)
    assert env.step(0)[1:3] == (-1, True)


@pytest.mark.parametrize("clone", CLONES)
def test_a_gymnasium_copy_meets_the_same_opponent(go, clone):
    env = go.envs.gymnasium_env(9)
    env.reset(seed=1), env.step(0)
    twin = clone(env)
    for _ in range(5):
        action = env.action_masks().argmax()
        assert np.array_equal(env.step(action)[0], twin.step(action)[0])


@pytest.mark.parametrize(("name", "numpy_major"), [("envs-format-1-numpy-1", 1), ("envs-format-1", 2)])
def test_stored_pickles_of_format_1_load(go, name, numpy_major):
    if int(np.__version__.partition(".")[0]) < numpy_major:
        pytest.skip("NumPy 1 cannot load the random generators that NumPy 2 pickles")
    for env in pickle.loads((SAMPLES / f"{name}.pickle").read_bytes()):
        env.step(8)
        assert [action for _, action in env.board.moves if action in (4, 8)] == [4, 8]


def test_the_picture(go):
    env = go.envs.pettingzoo_env((2, 3), render_mode="rgb_array")
    env.step(0), env.step(5)
    picture = env.render()
    assert (picture.shape, picture.dtype) == ((50, 75, 3), np.uint8)
    assert picture[7, 7].max() < 50 < picture[7, 32].min() < 240 < picture[32, 57].min()


def test_bad_options(go):
    for error, options in [
        (ValueError, {"render_mode": "3d"}),
        (ValueError, {"max_moves": 1}),
        (TypeError, {"kom": 1}),
    ]:
        for make in (go.envs.pettingzoo_env, go.envs.gymnasium_env):
            with pytest.raises(error, match=next(iter(options))):
                make(5, **options)


def test_pettingzoo_after_the_end(go):
    env = go.envs.pettingzoo_env(3, max_moves=2)
    env.step(0), env.step(1)
    assert (env.terminations, env.truncations) == (dict.fromkeys(env.agents, True),) * 2
    env.step(None), env.step(None)
    for action in (None, 2):
        with pytest.raises(RuntimeError, match=r"call reset\(\)"):
            env.step(action)


def test_both_agents_planes_match_openspiel(go):
    state = pytest.importorskip("pyspiel").load_game("go", {"board_size": 3}).new_initial_state()
    env = go.envs.pettingzoo_env(3, encoding="openspiel", channels_last=False)
    for action in (4, 0, 9):
        env.step(action), state.apply_action(action)
        for number, agent in enumerate(env.possible_agents):
            assert env.observe(agent)["observation"].ravel().tolist() == state.observation_tensor(number)


@pytest.mark.parametrize(
    "damage", [{"board": None}, {"start": 3}, {"_plane_options": ("other", 1, "bool", 0)}]
)
def test_a_damaged_pickle_fails_when_it_is_loaded(go, damage):
    game = go.envs.pettingzoo_env(3)._game
    with pytest.raises(ValueError, match="damaged"):
        copy.copy(game).__setstate__(game.__getstate__() | damage)
