"""A task of one's own gets both interfaces, and arenas are true copies."""

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test

import waymind as wm
from tests.envs.test_hide_and_seek import house
from waymind import envs


class Race(envs.Task):
    """Each counts up by its actions, and the first to 3 ends the episode."""

    players, observation_size, action_count = ("a", "b"), 1, 2

    def __init__(self, count):
        self.arenas, self.counts = envs.Arenas(wm.Level(2, 2), count), np.zeros((count, 2))

    def reset(self, arenas, generators):
        self.counts[arenas] = 0

    def step(self, actions):
        self.counts += actions
        return self.counts, self.counts.max(axis=1) >= 3, [False] * len(self.arenas)

    def observe(self):
        return self.counts[..., None] / 4


def test_an_arena_that_terminates_is_reset_alone():
    env = envs.as_vector_env(Race(2), "rgb_array")
    env.reset()
    steps = [env.step(actions) for actions in ([1, 0, 0, 0], *[[1, 0, 0, 1]] * 4)]
    assert [step[1].tolist() for step in steps[2:]] == [[3, 0, 0, 2], [0, 0, 0, 3], [1, 0, 0, 0]]
    assert [step[2].tolist() for step in steps[2:]] == [[1, 1, 0, 0], [0, 0, 1, 1], [0, 0, 0, 0]]
    assert steps[3][0].ravel().tolist() == [0, 0, 0, 0.75]
    assert len(env.render()) == 4
    parallel_api_test(envs.as_parallel_env(Race(1)))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"players": ("a", "a")}, "different names"),
        ({"observation_size": 2}, "what a task observes"),
        ({"step": lambda actions: (0, False, False)}, "what a task's step returns"),
        ({"arenas": envs.Arenas(wm.Level(2, 2), 2)}, "1 for a parallel environment"),
    ],
)
def test_a_task_that_breaks_its_word_is_told(change, message):
    def play(env):
        env.reset()
        env.step({"a": 0, "b": 0})

    task = Race(1)
    vars(task).update(change)
    with pytest.raises(wm.InputError, match=message):
        play(envs.as_parallel_env(task))


@pytest.mark.parametrize("level", [house(), wm.Level.from_array(np.eye(5), 3, (-8, 20))])
def test_offsets_lead_to_the_same_place_in_each_arena(level):
    arenas = envs.Arenas(level, 5)
    points = arenas.random_points(0, 30) - arenas.offsets[0]
    assert all(map(level.is_free, points))
    for arena, offset in enumerate(arenas.offsets):
        assert arenas.random_points(arena, 30) == pytest.approx(points + offset)
        assert all(map(arenas.level.is_free, points + offset))
        assert set(map(arenas.level.area_at, points + offset)) == set(arenas.areas_of(arena))
    assert [area.name for area in arenas.areas_of(4)] in (["4"], ["4/ground", "4/attic"])
    with pytest.raises(wm.InputError, match="arena must be at most 4"):
        arenas.picture(5)
