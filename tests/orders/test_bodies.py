"""Bodies that are changed, and bodies that cannot strafe."""

from dataclasses import replace

import numpy as np
import pytest

import waymind as wm
from tests.world.scenes import Status, divided, have_arrived, keeps_out_of_walls, of_kind, play, ring
from waymind.events import Arrived, Unreachable

TANK = wm.Body(strafes=False, turn_rate=90)


def test_a_new_body_keeps_the_id_the_order_the_memory_and_all_that_does_not_differ():
    world = wm.World(wm.Level(30, 9))
    group, enemy = world.spawn_many([(2, 4)], senses=wm.Senses(), team="a"), world.spawn((8, 6), team="b")
    agent = group[0]
    agent.go_to((25, 4))
    agent.max_speed = 2
    world.step(1)
    agent.body = replace(agent.body, radius=0.7)
    assert (agent.radius, agent.max_speed, agent.body.radius) == (0.7, 2, 0.7)
    assert list(group) == [agent]
    assert agent.sees(enemy)
    assert Arrived(agent) in world.step(12)


def test_a_body_that_grows_leaves_the_wall_and_takes_a_door_that_it_fits():
    world = wm.World(divided(20, 14, 10, [0, 9, 10, 11]))
    agent = world.spawn((2, 0.5))
    agent.go_to((18, 2))
    world.step(0.5)
    agent.body = wm.Body(radius=1.2)
    assert play(world, 15, each=keeps_out_of_walls(world)) == [Arrived(agent)]


def test_an_ability_that_is_gained_opens_a_way():
    level = wm.Level(20, 9)
    level.add(wm.Box((10.5, 4.5), (1, 9), height=1, traversal="jump"))
    world = wm.World(level)
    agent = world.spawn((2, 4), wm.Body(abilities=()))
    agent.go_to((18, 4))
    assert world.step(2) == [Unreachable(agent)]
    agent.body = wm.Body()
    play(world, 10, lambda: agent.status is Status.CROSSING)
    agent.body = wm.Body(abilities=(), radius=0.6)
    assert of_kind(world.step(10), Arrived) == [Arrived(agent)]


@pytest.mark.parametrize("body", [None, "big", wm.Body(radius=100), wm.Body(abilities=["fly"])])
def test_a_body_that_will_not_do_changes_nothing(body):
    agent = wm.World(wm.Level(9, 9)).spawn((4, 4))
    with pytest.raises(wm.InputError):
        agent.body = body
    assert agent.body == wm.Body()
    assert agent.radius == 0.4


@pytest.mark.parametrize("field", [{"yields_to": "friends"}, {"strafes": "no"}])
def test_a_wrong_field_is_named(field):
    with pytest.raises(wm.InputError, match=next(iter(field))):
        wm.Body(**field)


def moves_as_it_faces(group, dt):
    last = [group.positions, group.facings]

    def check():
        moves, turns = group.positions - last[0], (group.facings - last[1] + 180) % 360 - 180
        last[:] = group.positions, group.facings
        ahead = np.column_stack([np.cos(np.radians(last[1])), np.sin(np.radians(last[1]))])
        assert moves == pytest.approx(ahead * np.hypot(*moves.T)[:, None], abs=1e-6)
        assert np.abs(turns).max() <= 90 * dt + 1e-6

    return check


@pytest.mark.parametrize("rate", [20, 60, 144])
@pytest.mark.parametrize("goal", [(3, 5), (5, 5.5), (18, 2)])
def test_a_tank_moves_only_the_way_that_it_faces_and_gets_to_its_goal(goal, rate):
    world = wm.World(divided(20, 14, 10, [9]))
    tank = world.spawn((5, 5), TANK)
    tank.go_to(goal)
    assert play(world, 16, dt=1 / rate, each=moves_as_it_faces(world.agents, 1 / rate)) == [Arrived(tank)]
    assert tank.position.distance_to(goal) < 0.02


def test_tanks_swap_across_a_ring():
    world = wm.World(wm.Level(30, 30))
    tanks = world.spawn_many(ring(15, 10, 10), TANK)
    tanks.go_to(30 - tanks.positions)
    play(world, 60, have_arrived(tanks), each=moves_as_it_faces(tanks, 1 / 60))
    assert have_arrived(tanks)()


@pytest.mark.parametrize("order", [lambda t: t.drive((-3, 0)), lambda t: t.steer(wm.steering.Seek((1, 10)))])
def test_a_tank_that_is_driven_or_steered_turns_before_it_goes(order):
    world = wm.World(wm.Level(30, 20))
    tank = world.spawn((25, 10), TANK)
    order(tank)
    play(world, 1, each=moves_as_it_faces(world.agents, 1 / 60))
    assert tank.position == (25, 10)
    play(world, 4, each=moves_as_it_faces(world.agents, 1 / 60))
    assert tank.position.x < 18
