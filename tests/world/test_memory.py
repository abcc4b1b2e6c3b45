import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings

import waymind as wm
from tests.sight.scenes import seeds

EYES = wm.Senses(360, 5, notice_time=0, memory_time=10)


@pytest.fixture
def world():
    return wm.World(wm.Level(60, 10, cell_size=2, origin=(-10, 0)))


def test_it_keeps_the_last_sighting_which_fades_and_is_forgotten(world):
    guard, thief = world.spawn((5, 5), senses=EYES), world.spawn((8, 5), velocity=(2, 0))
    thief.drive((2, 0))
    world.step(0.5)
    fresh = guard.memory[thief]
    assert fresh == wm.Recollection(thief, thief.position, (2, 0), world.time, 0, 1, "sight", False)
    thief.teleport((50, 5))
    world.step(4)
    faded = guard.memory.latest()
    assert (faded.position, faded.time) == (fresh.position, fresh.time)
    assert (faded.age, faded.strength) == pytest.approx((4, 0.6))
    world.step(6.1)
    assert (dict(guard.memory), guard.memory.latest(), guard.memory.get(thief)) == ({}, None, None)


@pytest.mark.parametrize(("memory_time", "remembers"), [(0, False), (math.inf, True)])
def test_the_shortest_and_the_longest_memory(world, memory_time, remembers):
    guard = world.spawn((5, 5), senses=wm.Senses(notice_time=0, memory_time=memory_time))
    thief = world.spawn((8, 5))
    world.step(0.1)
    assert guard.memory[thief].strength == 1
    thief.visibility = 0
    world.step(100)
    assert (thief in guard.memory) == remembers


def test_forgetting_one_or_all(world):
    guard, (first, second) = world.spawn((5, 5), senses=EYES), world.spawn_many([(8, 5), (5, 8)])
    world.step(0.1)
    first.visibility = 0
    world.step(0.1)
    assert list(guard.memory) == [second, first]
    guard.memory.forget(first)
    assert list(guard.memory) == [second]
    guard.memory.forget()
    assert not guard.memory
    assert world.step(0.1) == []
    assert list(guard.memory) == [second]


def test_sharing_reaches_the_team_or_those_named_and_spots_no_one(world):
    scout = world.spawn((5, 5), senses=EYES, team="us")
    friend, stranger = world.spawn((50, 5), team="us"), world.spawn((70, 5), senses=EYES)
    thief = world.spawn((8, 5))
    world.step(0.1)
    scout.memory.share()
    assert (friend.memory[thief].position, friend.memory[thief].shared) == ((8, 5), True)
    assert (scout.memory[thief].shared, len(stranger.memory), friend.sees(thief)) == (False, 0, False)
    scout.memory.share([stranger, thief])
    assert (list(stranger.memory), list(thief.memory)) == ([thief], [])
    assert world.step(1) == []
    assert friend.memory[thief].age == pytest.approx(1)
    assert "thief" not in friend.memory
    with pytest.raises(wm.InputError):
        scout.memory.share(["friend"])


@given(seeds)
@settings(max_examples=30)
def test_noises_sharing_and_removals_against_plain_dictionaries(seed):
    random, world, known = np.random.default_rng(seed), wm.World(wm.Level(30, 1)), {}
    for _ in range(40):
        while len(known) < 6:
            point = random.uniform(1, 29), 0.5
            known[world.spawn(point, wm.Body(avoids=False), wm.Senses(radius=0, memory_time=0.55))] = {}
        agent, *others = random.permutation(np.array(list(known), object))
        action = random.integers(4)
        if action == 0:
            world.remove(agent)
            del known[agent]
        elif action == 1:
            agent.memory.share(others[:3] * 2)
            for listener in others[:3]:
                for target, time in known[agent].items():
                    if target is not listener:
                        known[listener][target] = max(time, known[listener].get(target, 0))
        else:
            world.make_noise(agent.position, 8, agent)
            time = world.time
            for event in world.step(0.1):
                known[event.listener][agent] = time
        for each, times in known.items():
            expected = {
                other: time for other, time in times.items() if other in known and world.time - time < 0.55
            }
            assert {other: recollection.time for other, recollection in each.memory.items()} == expected


def test_a_world_does_not_grow_as_agents_come_and_go(world):
    def size_after(rounds):
        for _ in range(rounds):
            world.spawn(
                (5, 5), wm.Body(avoids=False), wm.Senses(notice_time=0, memory_time=math.inf), team=None
            )
            world.step(0.01)
            if len(world.agents) > 5:
                world.remove(world.agents[0])
        return len(pickle.dumps(world))

    assert size_after(300) * 1.02 > size_after(1000)
