import pickle

import numpy as np
import pytest

import waymind as wm

WEST, EAST = (2.5, 6.5), (21.5, 6.5)


@pytest.fixture
def world():
    level = wm.Level(24, 13)
    level.add(wm.Box((11.5, 6.5), (1, 5), height=1.2))
    return wm.World(level)


def test_three_agents_get_three_hidden_places_and_new_ones_when_the_threat_walks_round(world):
    threat = world.spawn(WEST, senses=wm.Senses(360, 50, notice_time=0), team="them")
    squad = world.spawn_many([(15.5, 5.5), (15.5, 6.5), (15.5, 7.5)], team="us")
    earlier = set()
    for stand in WEST, EAST:
        threat.go_to(stand)
        world.step(10)
        places = [agent.take_cover(threat).position for agent in squad]
        assert len(set(places) - earlier) == 3
        earlier = set(places)
        world.step(10)
        assert squad.positions == pytest.approx(np.array(places), abs=0.05)
        assert threat.seen == []


def test_those_left_over_get_none_and_keep_their_orders(world):
    squad = world.spawn_many([(15.5, 2.5 + row) for row in range(9)])
    squad.go_to((20, 6))
    covers = squad.take_cover(WEST)
    assert covers[-1] is None
    assert [agent.cover for agent in squad] == covers
    assert [agent.goal for agent in squad] == [cover.position if cover else (20, 6) for cover in covers]


@pytest.mark.parametrize("release", [wm.Agent.stop, lambda a: a.go_to((1, 1)), lambda a: a.world.remove(a)])
def test_the_next_order_or_a_removal_releases_a_claim(world, release):
    first, second = world.spawn_many([(15.5, 6.5), (16.5, 6.5)])
    best = first.take_cover(WEST).position
    assert second.take_cover(WEST).position != best
    release(first)
    assert second.take_cover(WEST).position == best


def test_it_crouches_on_arrival_may_rise_to_fire_and_stands_for_the_next_order(world):
    agent = world.spawn((15.5, 6.5))
    arrivals = []
    for _ in range(120):
        cover = agent.take_cover(WEST)
        assert agent.crouching == bool(arrivals)
        arrivals += world.step(1 / 30)
    assert len(arrivals) == 1
    agent.crouching = False
    assert agent.take_cover(WEST).position == cover.position
    assert not agent.crouching
    agent.crouching = True
    agent.stop()
    assert (agent.crouching, agent.cover) == (False, None)


def test_one_that_is_already_there_crouches_and_one_that_sneaks_stays_down(world):
    there, sneak = world.spawn_many([(12.5, 6.5), (15.5, 4.5)])
    there.go_to(there.position)
    sneak.crouching = True
    world.step(1)
    world.agents.take_cover(WEST)
    world.step(3)
    assert there.crouching
    world.agents.stop()
    assert (there.crouching, sneak.crouching) == (False, True)


def test_places_leave_room_for_wide_bodies_and_for_those_who_stand_there(world):
    idler = world.spawn((12.5, 6.5))
    squad = world.spawn_many([(16, 4), (16, 9)], wm.Body(0.9))
    first, second = (cover.position for cover in squad.take_cover(WEST))
    assert first.distance_to(second) >= 1.8
    assert min(idler.position.distance_to(place) for place in (first, second)) >= 1.3


def test_threats_may_be_points_agents_or_a_mixture(world):
    agent, threats = world.spawn((15.5, 6.5)), world.spawn_many([WEST, (2.5, 7.5)])
    forms = [
        WEST,
        np.array(WEST),
        [WEST],
        threats[0],
        threats,
        list(threats),
        [threats[0], WEST],
        threats.positions,
    ]
    assert {agent.take_cover(form).position for form in forms} == {(12.5, 6.5)}
    assert agent.take_cover([]) is None
    assert agent.take_cover([WEST, EAST], score=lambda cover: -cover.cost) is None


def test_bad_threats_change_nothing(world):
    agent, gone = world.spawn_many([(15.5, 6.5), WEST])
    cover = agent.take_cover(gone)
    world.remove(gone)
    for bad in gone, None, "west", (-1, 0), [(1, 2, 3)], np.array(3), wm.World(world.level).spawn(WEST):
        with pytest.raises(wm.WaymindError):
            agent.take_cover(bad)
    assert pickle.loads(pickle.dumps(agent)).cover == agent.cover == cover
