import math

import numpy as np
import pytest
from hypothesis import given, settings

import waymind as wm
from tests.sight.scenes import WALL, random_scene, seeds
from waymind.events import Heard

EARS = wm.Senses(radius=0)


def heard(world, *noise):
    world.make_noise(*noise)
    return {event.listener: event for event in world.step(0.01) if isinstance(event, Heard)}


@given(seeds)
@settings(max_examples=40)
def test_a_noise_carries_straight_where_it_can_and_else_as_far_as_a_walk(seed):
    scene = random_scene(seed, side=12, spans=[WALL], cell_size=4, origin=(-9, 3))
    level = wm.Level.from_array(scene.level.cell_states, 4, (-9, 3))
    free = [level.center_of_cell((x, y)) for y, x in np.argwhere(level.cell_states == 0).tolist()]
    world, finder = wm.World(level), wm.Pathfinder(level)
    listeners, point = world.spawn_many(free, senses=EARS), free[scene.random.integers(len(free))]
    loudness, expected = scene.random.uniform(0, 60), {}
    for listener in listeners:
        path = finder.find(point, listener.position, smooth=False)
        distance = path.length if path.status else math.inf
        if wm.line_of_sight(level, point, listener.position):
            distance = point.distance_to(listener.position)
        if distance <= loudness:
            expected[listener] = distance
    assert {who: event.distance for who, event in heard(world, point, loudness).items()} == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    ("matter", "passes"),
    [
        ({}, False),
        ({"height": 2.5}, False),
        ({"blocks_sight": False}, False),
        ({"traversal": wm.Traversal("open", [wm.Phase("push")])}, False),
        ({"height": 1.0}, True),
        ({"height": 0}, True),
        ({"height": 2.5, "traversal": "climb"}, True),
        ({"base": 1.0}, True),
        ({"blocks_movement": False}, True),
    ],
)
def test_what_stops_sound(matter, passes):
    world = wm.World(wm.Level(9, 3))
    listener, barrier = (
        world.spawn((1.5, 1.5), senses=EARS),
        world.level.add(wm.Box((4.5, 1.5), (1, 3), **matter)),
    )
    world.level.add(wm.Link((1.5, 0.5), (7.5, 0.5), cost=0.1))
    assert (listener in heard(world, (7.5, 1.5), 1e9)) == passes
    assert listener in heard(world, (4.5, 1.5), 4)
    world.level.set_enabled(barrier, False)
    assert listener in heard(world, (7.5, 1.5), 6)


def test_who_hears_and_who_remembers():
    world = wm.World(wm.Level(30, 5))
    source, friend = world.spawn_many([(1, 1), (3, 1)], senses=EARS, team="us")
    foe, _out_of_range = world.spawn_many([(5, 1), (9, 1)], senses=EARS)
    keen = world.spawn((11, 1), senses=wm.Senses(radius=0, hearing=2))
    world.spawn((1, 3), senses=wm.Senses(radius=0, hearing=0))
    world.spawn((3, 3))
    events = heard(world, (2, 1), 5, source)
    assert list(events) == [friend, foe, keen]
    assert events[foe] == Heard(foe, (2, 1), source, 5, 3)
    assert (foe.memory[source].position, foe.memory[source].sense) == ((2, 1), "sound")
    assert source not in friend.memory
    assert world.step(0.01) == []


def test_source_and_listener_may_be_removed_before_the_step():
    world = wm.World(wm.Level(9, 3))
    source, gone, listener = world.spawn_many([(1, 1), (3, 1), (5, 1)], senses=EARS)
    world.make_noise((1, 1), 9, source)
    world.remove(world.group([source, gone]))
    assert world.step(0) == []
    assert world.step(0.01) == [Heard(listener, (1, 1), source, 9, 4)]
    assert not listener.memory


@pytest.mark.parametrize("noise", [((-1, 1), 5), ((1, 1), -1), ((1, 1), math.nan), ((1, 1), 5, "me")])
def test_a_bad_noise_is_refused_and_never_heard(noise):
    world = wm.World(wm.Level(9, 3))
    world.spawn((2, 1), senses=EARS)
    with pytest.raises(wm.InputError):
        world.make_noise(*noise)
    assert world.step(0.01) == []
