"""A group's arrays equal what its agents say one by one."""

import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings

import waymind as wm
from tests.arrays.scenes import TEAMS, random_crowd
from tests.sight.scenes import seeds


@settings(max_examples=100)
@given(seeds)
def test_the_nearest_are_those_of_agents_within(seed):
    world, group, rng = random_crowd(seed, most=60)
    k, team = rng.choice([0, 1, 3, 70]), [*TEAMS, "nobody's"][rng.integers(4)]
    distances, ids = group.nearest(k, team)
    assert distances.shape == ids.shape == (len(group), k)
    for row, agent in enumerate(group):
        others = [
            other for other in world.agents_within(agent.position, math.inf, team) if other is not agent
        ]
        found = sorted((round(agent.position.distance_to(other.position), 9), other.id) for other in others)
        expected = (found + [(math.inf, -1)] * k)[:k]
        assert ids[row].tolist() == [agent_id for _, agent_id in expected]
        assert distances[row] == pytest.approx([distance for distance, _ in expected], abs=1e-8)


@settings(max_examples=60)
@given(seeds)
def test_a_group_sees_whom_its_agents_see(seed):
    world, group, rng = random_crowd(seed)
    world.step(0.1)
    everyone = list(world.agents)
    world.remove(everyone[0])
    world.spawn(world.level.origin)  # in the same slot
    expected = np.array([[agent.sees(other) for other in everyone] for agent in group], bool)
    expected = expected.reshape(len(group), len(everyone))
    assert np.array_equal(group.sees(everyone), expected)
    assert np.array_equal(group.sees(world.group(everyone[:0:-1])), expected[:, :0:-1])
    picks = rng.integers(len(everyone), size=(len(group), 5))
    ids = np.array([agent.id for agent in everyone], np.int32)[picks]
    assert np.array_equal(group.sees(ids), np.take_along_axis(expected, picks, axis=1))
    assert not group.sees(np.array([[-1, -2, 10**9]])).any()


@settings(max_examples=100)
@given(seeds)
def test_crops_equal_their_twin(seed):
    world, group, rng = random_crowd(seed)
    level, reach, rotate = world.level, int(rng.choice([0, 2, 6])), bool(seed % 2)
    grid = rng.random((level.columns, level.rows)).T

    def value(agent, ahead, aside):
        point = agent.position + (wm.Vec2(ahead, aside) * level.cell_size).rotated(agent.facing * rotate)
        is_shown = level.contains(point) and level.area_at(point) is agent.area
        return grid[level.cell_at(point)[::-1]] if is_shown else -1

    span = range(-reach, reach + 1)
    expected = [[[value(agent, x, y) for x in span] for y in span] for agent in group]
    assert group.crops(grid, reach * level.cell_size, rotate, -1).tolist() == expected


@pytest.mark.parametrize("point", [(2, 2), (2.5, 2.5), (math.nextafter(3, 0), 2)])
@pytest.mark.parametrize("turns", range(-2, 5))
def test_a_right_angle_turns_a_crop_exactly(point, turns):
    group = wm.World(wm.Level(5, 5)).spawn_many([point], facing=90 * turns)
    grid = np.arange(25).reshape(5, 5)
    assert np.array_equal(group.crops(grid, 2.9, rotate=True)[0], np.rot90(grid, turns))


@pytest.mark.parametrize(
    ("kind", "fill", "result"),
    [
        (bool, 1, bool),
        (np.uint8, 255, np.uint8),
        (np.uint8, -1, float),
        (int, math.nan, float),
        (np.float32, math.inf, np.float32),
        (np.float32, 1e300, float),
    ],
)
def test_crops_keep_the_type_of_the_grid_if_it_holds_the_fill(kind, fill, result):
    crop = wm.World(wm.Level(1, 1)).spawn_many([(0.5, 0.5)]).crops(np.zeros((1, 1), kind), 1, fill=fill)[0]
    assert crop.dtype == result
    np.testing.assert_equal([crop[0, 0], crop[1, 1]], [fill, 0])


def test_setters_and_codes_agree_with_agents():
    level = wm.Level(12, 4)
    level.add(wm.Box((4.5, 2), (1, 4), base=1, traversal="crouch"))
    group = wm.World(level).spawn_many([(3.5, 0.5), (1.5, 2.5), (8.5, 2.5)])
    group.face(45)
    group.facings, group.crouching, group.visibility = [0, 10, 20], [0, 1, 0], 0.5
    assert group[0].cross()
    group[2].go_to((10, 2))
    group.world.step(0.01)
    assert group.facings[1] == 10
    assert group.crouching.tolist() == [agent.crouching for agent in group] == [True, True, False]
    assert group.visibility.tolist() == [agent.visibility for agent in group] == [0.5] * 3
    assert group.status_codes.tolist() == [agent.status.value for agent in group] == [3, 0, 1]


def test_an_empty_group_gives_empty_arrays():
    nobody = wm.World(wm.Level(3, 3)).agents
    nobody.facings, nobody.crouching, nobody.visibility = [], [], []
    nobody.reset(np.zeros((0, 2)))
    answers = nobody.scan().ids, nobody.nearest(2)[0], nobody.sees(nobody), nobody.crops(np.eye(3), 1)
    assert [answer.shape for answer in answers] == [(0, 32), (0, 2), (0, 0), (0, 3, 3)]


STRANGER = wm.World(wm.Level(3, 3)).spawn_many([(1, 1)])
MISUSES = {
    "rays must be at least 1": lambda group: group.scan(0),
    "times rays must be at most": lambda group: group.scan(10**9),
    "fov must be from 0 to 360": lambda group: group.scan(fov=361),
    "radius must be zero or more": lambda group: group.scan(radius=-1),
    "by must be one of movement, sight": lambda group: group.scan(by="smell"),
    "k must be a whole number": lambda group: group.nearest(1.5),
    "times k must be at most": lambda group: group.nearest(10**9),
    "team must be hashable": lambda group: group.nearest(1, []),
    "an agent of this world": lambda group: group.sees(STRANGER),
    "a collection of agents": lambda group: group.sees(group[0]),
    "array of whole numbers": lambda group: group.sees(np.zeros((2, 2))),
    "rows in others must be 1 or 2": lambda group: group.sees(np.zeros((3, 2), int)),
    "shape of grid": lambda group: group.crops(np.eye(3), 1),
    "cells in a crop must be at most": lambda group: group.crops(np.eye(4), 1e12),
    "fill must be one number": lambda group: group.crops(np.eye(4), 1, fill=[1, 2]),
    "rotate must be true or false": lambda group: group.crops(np.eye(4), 1, "yes"),
    "every value of facings": lambda group: setattr(group, "facings", [0, math.nan]),
    "every value of crouching": lambda group: setattr(group, "crouching", [1, 2]),
    "rows in crouching": lambda group: setattr(group, "crouching", [True] * 3),
    "every value of visibility": lambda group: setattr(group, "visibility", [2, -1]),
    r"points\[1\] must be on the level": lambda group: group.reset([(1, 1), (9, 9)]),
    "rows in points": lambda group: group.reset([(1, 1)] * 3),
    "every value of facing ": lambda group: group.reset((1, 1), math.inf),
    r"a\[0\] must be on the level": lambda group: wm.raycast_many(group.world.level, (9, 9), (1, 1)),
    "every value of b": lambda group: wm.raycast_many(group.world.level, (1, 1), (1, math.inf)),
}


@pytest.mark.parametrize("message", MISUSES)
def test_misuse_is_named_and_changes_nothing(message):
    group = wm.World(wm.Level(4, 4)).spawn_many([(1, 1), (3, 3)])
    list(group)  # handles are made on first use
    before = pickle.dumps(group.world)
    with pytest.raises(wm.InputError, match=message):
        MISUSES[message](group)
    assert pickle.dumps(group.world) == before
