"""Each rule that ends a jam, in a scene that only that rule resolves."""

import numpy as np
import pytest

import waymind as wm
from tests.world.scenes import DT, Status, have_arrived, of_kind, play
from waymind.events import Stuck


def test_one_who_is_refused_is_stuck_in_two_seconds_and_the_queue_behind_it_in_twelve():
    world = wm.World(wm.Level(12, 1))
    world.spawn((6.5, 0.5), wm.Body(max_speed=0))
    first, second = world.spawn_many([(5.6, 0.5), (4.8, 0.5)])
    world.group([first, second]).go_to([(11.5, 0.5), (9.5, 0.5)])
    stuck_at = {}
    while world.time < 20:
        stuck_at |= {event.agent: world.time for event in of_kind(world.step(DT), Stuck)}
    assert stuck_at == {first: pytest.approx(2.5, abs=0.5), second: pytest.approx(12.5, abs=0.5)}


def test_one_who_keeps_walking_but_gets_no_nearer_is_stuck_in_thirty_seconds():
    world = wm.World(wm.Level(30, 5))
    walker = world.spawn((9.5, 2.5))
    walker.go_to((28, 2.5))

    def throw_back():
        if walker.position.x > 10:
            walker.velocity = (-12 - world.time / 10, 0)

    play(world, 3.5, each=throw_back)  # by now it has been as near as it ever gets
    assert play(world, 29, each=throw_back) == []
    assert play(world, 2, each=throw_back) == [Stuck(walker)]
    play(world, 10)
    assert walker.status is Status.ARRIVED


def test_one_who_does_not_take_its_turn_at_a_ladder_loses_it():
    level, ladder = wm.Level(20, 10), wm.Traversal("ladder", [wm.Phase("up", duration=1)], capacity=1)
    level.add(wm.Box((10.5, 5), (1, 10), traversal=ladder))
    world = wm.World(level)
    dawdler, climber = world.spawn((8, 2.5), kinematic=True), world.spawn((5.5, 7.5))
    dawdler.go_to((15, 2.5))
    climber.go_to((15, 7.5))
    play(world, 1.2)
    assert climber.status is Status.WAITING
    play(world, 6)
    assert climber.status is Status.ARRIVED


def test_those_whose_goals_are_in_each_others_way_each_end_on_their_own_and_rest():
    world = wm.World(wm.Level.from_text("..####\n......"))
    group, goals = (
        world.spawn_many([(2.5, 1.5), (0.5, 0.5), (5.5, 1.5)]),
        [(1.5, 1.5), (2.5, 1.5), (1.5, 0.5)],
    )
    group.go_to(goals)
    world.step(80)
    assert have_arrived(group)()
    for _ in range(20):
        world.step(1)
        assert group.positions == pytest.approx(np.array(goals), abs=0.01)


def test_two_who_would_turn_each_other_out_for_ever_stop_and_the_one_that_is_off_its_goal_is_stuck():
    world = wm.World(wm.Level.from_text("##.##\n....."))
    group, goals = (
        world.spawn_many([(2.5, 1.5), (4.5, 1.5), (1.5, 1.5)]),
        [(1.5, 1.5), (2.5, 0.5), (3.5, 1.5)],
    )
    group.go_to(goals)
    world.step(100)
    rested = group.positions
    for _ in range(20):
        world.step(1)
        assert group.positions == pytest.approx(rested, abs=0.01)
    for agent, goal in zip(group, goals, strict=True):
        assert agent.status is (Status.ARRIVED if agent.position.distance_to(goal) < 0.06 else Status.STUCK)
