"""Hide and seek keeps the conventions of PettingZoo and Gymnasium, and its own rules."""

import copy
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

import waymind as wm
from waymind.envs.hide_and_seek_v0 import ACTIONS, parallel_env, vector_env

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # by which PettingZoo objects
OWN, OPPONENTS = 64, 70
CRATE = {"height": 1.2, "traversal": "climb"}


def house():
    """In pixels, away from the origin, with two storeys, stairs, a door and a crate."""
    legend = {"c": CRATE, "D": {"traversal": wm.Door(open_time=0.1, close_after=1)}}
    floor = wm.Level.from_text("...D..\n.c.D..\n...D..", 16, (-100, 40), legend=legend)
    level = wm.Level.join({"ground": floor, "attic": floor})
    level.add(wm.Link(*(area.to_level((-20, 64)) for area in level.areas.values()), instant=True))
    return level


LEVELS = {"yard": lambda: None, "house": house, "pixels": lambda: wm.Level(9, 5, 8, (-30, 7), tile_size=16)}


def random_actions(steps, arenas, players=8, seed=0):
    """An arena's do not depend on their number. They are held and weighted, so that agents get about."""
    menu = [*range(8), *map(ACTIONS.index, ["forward", "climb"] * 4)]
    each = [
        np.random.default_rng(seed + arena).choice(menu, (steps // 5, players)) for arena in range(arenas)
    ]
    return np.concatenate(each, axis=1).repeat(5, axis=0)


def trace(env, actions, seed=0):
    """(steps, agents, numbers): the observation, and then the reward and the flags."""
    env.reset(seed=seed)
    return np.array([np.column_stack(env.step(row)[:4]) for row in actions])


@pytest.mark.parametrize("name", LEVELS)
def test_the_tests_of_pettingzoo_pass(name):
    def make():
        return parallel_env(LEVELS[name](), hiders=2, seekers=1, max_cycles=120)

    parallel_api_test(make(), num_cycles=150)
    parallel_seed_test(make, num_cycles=150)


@pytest.mark.parametrize("name", LEVELS)
def test_observations_lie_in_their_space_and_episodes_reset_on_the_next_step(name):
    env = vector_env(3, LEVELS[name](), 1, 2, max_cycles=30, head_start=4)
    assert isinstance(env, gymnasium.vector.VectorEnv)
    assert env.metadata["autoreset_mode"] is gymnasium.vector.AutoresetMode.NEXT_STEP
    assert env.num_envs == 9
    env.action_space.seed(0)
    observations, infos = env.reset(seed=1)
    assert (observations in env.observation_space, infos, env.np_random_seed) == (True, {}, 1)
    for step in [*range(1, 31), *range(31), 0]:
        observations, rewards, terminated, truncated, _ = env.step(env.action_space.sample())
        assert observations in env.observation_space
        assert observations[0] in env.single_observation_space
        assert observations[:, OWN + 5] == pytest.approx(1 - step / 30)
        assert np.abs(rewards).tolist() == [step > 4] * 9
        assert (terminated.tolist(), truncated.tolist()) == ([False] * 9, [step == 30] * 9)


def test_a_wrapper_of_gymnasium_counts_the_episodes():
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(vector_env(2, max_cycles=10, head_start=0))
    env.reset(seed=0)
    _, rewards, _, _, infos = zip(*(env.step(np.ones(16, int)) for _ in range(10)), strict=True)
    assert infos[-1]["episode"]["l"].tolist() == [10] * 16
    assert np.array_equal(infos[-1]["episode"]["r"], np.sum(rewards, axis=0))


@pytest.mark.parametrize("level", [None, house()], ids=["yard", "house"])
def test_an_arena_is_bit_for_bit_the_same_whatever_the_others_do(level):
    actions, others = random_actions(450, 4), random_actions(450, 4, seed=50)
    others[:, 16:24] = actions[:, 16:24]
    one = trace(vector_env(4, level, max_cycles=200), actions, seed=7)
    other = trace(vector_env(4, level, max_cycles=200), others, seed=[1, 2, 9, 3])
    assert np.array_equal(one[:, 16:24], other[:, 16:24])
    assert one[:, 16:24, OWN + 2].any(), "somebody should have climbed"
    assert not np.array_equal(one[:, :8], other[:, :8])


def test_the_number_of_arenas_changes_only_the_rounding():
    actions = random_actions(400, 7)
    many, first = trace(vector_env(7), actions), trace(vector_env(1), actions[:, :8])
    assert np.array_equal(many[:, :8], first)
    last = trace(vector_env(1), actions[:, 48:], seed=6)
    np.testing.assert_allclose(many[:, 48:], last, atol=1e-5)


def test_a_parallel_environment_is_the_first_arena_of_a_vector_one():
    env, actions = parallel_env(), random_actions(100, 2)
    env.reset(seed=3)
    for row, expected in zip(actions, trace(vector_env(2), actions, seed=3), strict=True):
        outcome = env.step(dict(zip(env.agents, row[:8], strict=True)))
        assert np.array_equal(np.column_stack([list(each.values()) for each in outcome[:4]]), expected[:8])


@pytest.mark.parametrize("level", [None, house()], ids=["yard", "house"])
def test_a_seed_gives_the_same_episode_whatever_came_before_and_so_does_a_copy(level):
    env, actions = vector_env(2, level), random_actions(200, 2)
    first = trace(env, actions)
    twin = copy.deepcopy(env)
    assert np.array_equal(twin.step(actions[0])[0], env.step(actions[0])[0])
    assert np.array_equal(trace(env, actions), first)
    assert not np.array_equal(env.reset()[0], env.reset()[0])


def test_threads_change_no_bit():
    actions = random_actions(10, 200)
    assert np.array_equal(*(trace(vector_env(200, head_start=0, threads=n), actions) for n in (1, 2)))


def test_a_mask_resets_whole_arenas_which_then_end_in_their_own_time():
    env, stand = vector_env(2, None, 1, 1, max_cycles=3), np.zeros(4, int)
    env.reset(seed=0)
    before = env.step(stand)[0]
    after, _ = env.reset(options={"reset_mask": np.array([False, False, True, True])})
    assert np.array_equal(after[:2], before[:2])
    ends = [env.step(stand)[3][::2].tolist() for _ in range(4)]
    assert ends == [[False, False], [True, False], [False, True], [False, False]]


def test_a_hider_crouches_behind_a_crate_and_the_seeker_climbs_over():
    env = parallel_env(wm.Level.from_text("...c.....", legend={"c": CRATE}), 1, 1, head_start=1)
    env.reset(seed=0)
    env._task._agents.reset([(4.5, 0.5), (1.5, 0.5)], facing=0)
    env._task._sense()

    def play(hider, seeker, steps=1):
        for _ in range(steps):
            observations, rewards, *_ = env.step(
                {"hider_0": ACTIONS.index(hider), "seeker_0": ACTIONS.index(seeker)}
            )
        return observations["seeker_0"], list(rewards.values())

    seen, rewards = play("stand", "forward")
    assert (seen[OPPONENTS:], rewards) == (pytest.approx([1, 0.3, 0]), [0, 0])
    assert play("stand", "stand")[1] == [-1, 1]
    seen, rewards = play("crouch", "climb")
    assert (seen[OWN : OWN + 4].tolist(), seen[OPPONENTS:].tolist(), rewards) == (
        [1, 0, 0, 0],
        [0, 0, 0],
        [1, -1],
    )
    play("forward", "forward", 20)
    assert play("crouch", "stand", 5)[0][OWN + 3] == 1
    seen, rewards = play("crouch", "climb", 15)
    assert (seen[OWN + 2], rewards) == (1, [-1, 1])
    seen, _ = play("crouch", "stand", 40)
    assert seen[OWN + 2] == 0
    assert seen[32:64].tolist() == [0] * 15 + [1, 1] + [0] * 15


@pytest.mark.parametrize("name", LEVELS)
def test_both_render(name):
    single = parallel_env(LEVELS[name](), 1, 1, render_mode="rgb_array")
    vector = vector_env(2, LEVELS[name](), 1, 1, render_mode="rgb_array")
    single.reset(seed=5)
    vector.reset(seed=4)
    frame, frames = single.render(), vector.render()
    assert (frame.dtype, frame.shape[2], len(frames)) == (np.uint8, 3, 4)
    differences = [np.abs(frame.astype(int) - each).mean() for each in frames]
    assert differences[3] < differences[0] / 5
    with pytest.warns(UserWarning, match="render_mode"):
        assert vector_env(1).render() is None


MISUSES = {
    "arenas must be at least 1": lambda env: vector_env(0),
    "arenas must be at most": lambda env: vector_env(10**9),
    "at most 8192 cells a side": lambda env: vector_env(5000, wm.Level(200, 200)),
    "hiders must be at least 1": lambda env: parallel_env(hiders=0),
    "level must be of type Level": lambda env: parallel_env("yard.txt"),
    "room for, got 8": lambda env: parallel_env(wm.Level(1, 2)),
    "render_mode must be one of": lambda env: parallel_env(render_mode="human"),
    "call reset first": lambda env: vector_env(1).step([0] * 8),
    "no episode is under way": lambda env: parallel_env().step({}),
    "shape of actions": lambda env: env.step([0] * 3),
    "whole numbers": lambda env: env.step([0.5] * 4),
    "from 0 to 7, got 8": lambda env: env.step([0, 0, 0, 8]),
    "from 0 to 7, got -1": lambda env: env.step([0, -1, 0, 0]),
    "seed must be at least 0": lambda env: env.reset(seed=-1),
    "number of seeds must be 2 or 4": lambda env: env.reset(seed=[1, 2, 3]),
    "the same for all the agents": lambda env: env.reset(seed=9, options={"reset_mask": [1, 0, 0, 0]}),
}


@pytest.mark.parametrize("message", MISUSES)
def test_misuse_is_named_and_changes_nothing(message):
    env = vector_env(2, hiders=1, seekers=1)
    env.reset(seed=0)
    twin = copy.deepcopy(env)
    with pytest.raises(wm.WaymindError, match=message):
        MISUSES[message](env)
    assert np.array_equal(env.step([1] * 4)[0], twin.step([1] * 4)[0])
    assert np.array_equal(env.reset()[0], twin.reset()[0])


def test_a_parallel_environment_wants_an_action_for_each_agent():
    env = parallel_env(hiders=1, seekers=1)
    env.reset()
    with pytest.raises(wm.InputError, match="one for each of hider_0, seeker_0"):
        env.step({"hider_0": 0})


def test_importing_loads_neither_package():
    code = "import sys, waymind.envs; assert not {'gymnasium', 'pettingzoo'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("package", "make"), [("pettingzoo", parallel_env), ("gymnasium", lambda: vector_env(1))]
)
def test_a_missing_package_gets_a_line_that_says_what_to_install(monkeypatch, package, make):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(wm.WaymindError, match=f"needs {package}, .*: pip install pettingzoo gymnasium$"):
        make()
