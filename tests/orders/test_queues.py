"""Orders that are queued behind others."""

import numpy as np
import pytest

import waymind as wm
from tests.world.scenes import Status, divided, have_arrived, of_kind, play
from waymind.events import Arrived, Reached, Unreachable

POINTS = [(8, 3), (14, 5), (20, 3), (20, 12)]


def walker_with_queue(goals, level=None, body=None):
    walker = wm.World(level or wm.Level(30, 16)).spawn((2, 3), body)
    for goal in goals:
        walker.go_to(goal, queue=True)
    return walker


@pytest.mark.parametrize("rate", [10, 60, 144])
@pytest.mark.parametrize("strafes", [True, False])
def test_the_earlier_goals_are_passed_without_stopping(strafes, rate):
    walker = walker_with_queue(POINTS, body=wm.Body(strafes=strafes))
    world, events = walker.world, []
    assert walker.goals == POINTS
    while walker.status is Status.MOVING:
        for event in world.step(1 / rate):
            events.append(event)
            assert walker.goals == POINTS[len(events) :]
            assert walker.position.distance_to(POINTS[len(events) - 1]) < 0.35
            assert len(events) > 2 or walker.velocity.length > 2.5
    assert events == [*(Reached(walker, point) for point in POINTS[:-1]), Arrived(walker)]
    assert world.time < 10.2


def test_a_leg_that_is_queued_in_every_frame_is_added_once():
    walker = walker_with_queue(POINTS[:1])
    events = play(walker.world, 10, each=lambda: walker.go_to(POINTS[1], queue=True))
    assert events == [Reached(walker, POINTS[0]), Arrived(walker)]


def test_a_goal_may_come_again_later_in_a_queue():
    walker = walker_with_queue(POINTS[:2] * 2)
    assert [event.goal for event in of_kind(walker.world.step(12), Reached)] == (POINTS[:2] * 2)[:3]


@pytest.mark.parametrize(
    "order", [wm.Agent.stop, wm.Agent.hold, lambda a: a.go_to((2, 9)), lambda a: a.go_to(POINTS[0])]
)
def test_an_order_that_is_not_queued_clears_the_queue(order):
    walker = walker_with_queue(POINTS)
    walker.world.step(0.5)
    order(walker)
    assert len(walker.goals) <= 1
    assert not of_kind(walker.world.step(20), Reached)
    assert walker.position.x < 8.01


def test_one_who_has_arrived_starts_on_a_queued_leg_at_once():
    walker = walker_with_queue(POINTS[:1])
    walker.world.step(5)
    walker.go_to(POINTS[1], queue=True)
    assert walker.goals == [POINTS[1]]
    assert walker.world.step(5) == [Arrived(walker)]


def test_each_leg_has_its_own_goal_and_options():
    level = wm.Level(40, 16)
    well, zone = level.add(wm.Box((20, 12), (2, 2))), wm.Circle((12, 3), 2)
    field = wm.Pathfinder(level).flow_field([(30.5, 3.5)])
    walker = walker_with_queue([zone, well, field], level)
    friend = walker.world.spawn((36, 12))
    walker.go_to(friend, queue=True)
    walker.go_to((2, 12), within=20, queue=True)
    assert walker.goals == [zone, well, field, friend, (2, 12)]
    events = walker.world.step(30)
    assert events == [*(Reached(walker, goal) for goal in (zone, well, field, friend)), Arrived(walker)]
    assert walker.position.distance_to((2, 12)) == pytest.approx(20, abs=0.4)


def test_a_leg_with_no_way_is_reported_and_waited_at():
    level = divided(30, 16, 12, [])
    walker = walker_with_queue([(8, 3), (20, 3), (4, 12)], level)
    assert walker.world.step(20) == [Reached(walker, (8, 3)), Unreachable(walker)]
    assert walker.goals == [(20, 3), (4, 12)]
    assert walker.position.x < 9
    level.set_cells((12, 3))
    assert walker.world.step(20) == [Reached(walker, (20, 3)), Arrived(walker)]


@pytest.mark.parametrize("seconds", [0, 2.5])
def test_a_leg_whose_agent_or_obstacle_is_removed_is_skipped(seconds):
    level = wm.Level(30, 16)
    crate = level.add(wm.Box((20, 12), (2, 2)))
    walker = walker_with_queue([(8, 3)], level)
    world, enemy = walker.world, walker.world.spawn((26, 3))
    for goal in enemy, crate, (2, 12):
        walker.go_to(goal, queue=True)
    events = play(world, seconds)
    world.remove(enemy)
    events += play(world, seconds)
    level.remove(crate)
    assert enemy not in walker.goals
    assert crate not in walker.goals
    assert events + world.step(15) == [Reached(walker, (8, 3)), Arrived(walker)]
    assert walker.position == pytest.approx((2, 12))


def test_a_waypoint_that_someone_stands_on_is_passed():
    walker = walker_with_queue(POINTS)
    walker.world.spawn(POINTS[1]).hold()
    assert len(walker.world.step(13)) == 4
    assert walker.status is Status.ARRIVED


def test_a_crowd_passes_its_waypoints_without_a_jam():
    world = wm.World(wm.Level(40, 30))
    crowd = world.spawn_many([(2 + x, 4 + y) for x in range(5) for y in range(5)])
    for point in (30, 6), (30, 24), (8, 24):
        crowd.go_to(point, queue=True)
    events = play(world, 35, have_arrived(crowd))
    assert len(of_kind(events, Reached)) == 50
    assert len(events) == 75


def test_a_queue_outlasts_a_teleport_and_a_crossing():
    level = wm.Level(30, 16)
    level.add(wm.Box((11.5, 8), (1, 16), height=1, traversal="jump"))
    walker = walker_with_queue(POINTS, level)
    walker.teleport((25, 14))
    play(walker.world, 10, lambda: walker.status is Status.CROSSING)
    walker.go_to((3, 3), queue=True)
    assert [event.goal for event in of_kind(walker.world.step(30), Reached)] == POINTS
    assert walker.position == pytest.approx((3, 3))


def test_waypoints_that_are_given_as_one_goal_are_refused_with_advice():
    walker = walker_with_queue(POINTS[:1])
    for who in walker, walker.world.spawn_many(np.array(POINTS[:2])):
        with pytest.raises(wm.InputError, match=r"one point.*queue=True"):
            who.go_to(POINTS)
    assert walker.goals == POINTS[:1]
