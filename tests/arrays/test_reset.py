"""A reset agent goes on as a new one would, and others forget it."""

import copy

import pytest

import waymind as wm
from tests.world.scenes import Status, of_kind, play
from tests.world.test_any_episode import all_about, spawned_in_place_of
from tests.world.test_interrupts import Interrupter
from waymind.events import DoorOpened, Heard, Lost, PhaseChanged, Spotted

TOWN = """
    ......#.......
    ..c...D.......
    ......#...c...
    ......#.......
    ......c.......
    ......#.......
"""
# What a squad is told, and how to tell that it is in the midst of it.
DOINGS = {
    "crossing": (lambda squad: squad.go_to((9, 5)), lambda squad: any(a.elevation for a in squad)),
    "door": (lambda squad: squad.go_to((9, 1)), lambda squad: squad.world._sim._doors._doors),
    "formation": (lambda squad: squad.go_to((11, 4), formation="line"), lambda squad: squad.world.time > 0.6),
    "search": (lambda squad: squad.search((9, 2)), lambda squad: Status.MOVING in squad.statuses),
    "cover": (lambda squad: squad.take_cover((0.5, 1.5)), lambda squad: squad.crouching.any()),
    "steering": (lambda squad: squad.steer(wm.steering.Seek((5, 0))), lambda squad: squad.world.time > 0.3),
    "queue": (
        lambda squad: [squad.go_to(goal, queue=True) for goal in [(4, 1), (9, 1), (1, 1)]],
        lambda squad: len(squad[0].goals) == 2,
    ),
}


@pytest.mark.parametrize("knows_level", [True, False])
@pytest.mark.parametrize("doing", DOINGS)
def test_it_goes_on_bit_for_bit_as_a_new_agent_would(doing, knows_level):
    legend = {"c": {"height": 1.2, "traversal": "climb"}, "D": {"traversal": wm.Door(open_time=0.5)}}
    world, (order, is_amid) = wm.World(wm.Level.from_text(TOWN, legend=legend)), DOINGS[doing]
    points = [(4.5, 4.5), (3.5, 2.5), (1.5, 4.5)]
    squad = world.spawn_many(points, senses=wm.Senses(), team="squad", knows_level=knows_level)
    order(squad)
    play(world, 5, lambda: is_amid(squad))
    assert is_amid(squad)
    twin = copy.deepcopy(world)
    new = [spawned_in_place_of(twin.agent(row), points[row], 90) for row in range(2)]
    squad[:2].reset(points[:2], 90)
    assert list(map(all_about, squad[:2])) == list(map(all_about, new))
    for group in squad, twin.group([*new, twin.agent(2)]):
        play(group.world, 1, dt=0.05)
        group[:2].go_to([(12, 1), (12, 5)])
        play(group.world, 3, dt=0.05)
    assert squad.positions.tolist() == group.positions.tolist()


def watched_pair():
    world = wm.World(wm.Level(30, 6))
    pair = world.spawn_many([(2, 3), (6, 3)], senses=wm.Senses(360, notice_time=0))
    assert len(of_kind(world.step(0.1), Spotted)) == 2
    return world, pair


def test_others_forget_it_at_once_and_report_it_lost():
    world, (watcher, agent) = watched_pair()
    world.make_noise(agent.position, 9, agent)
    world.group([agent]).reset((28, 3))
    assert (watcher.sees(agent), watcher.awareness_of(agent), len(watcher.memory)) == (False, 0, 0)
    events = world.step(0.1)
    assert len(watcher.memory) == len(agent.memory) == 0
    assert of_kind(events, Lost) == [Lost(watcher, agent)]
    assert [event.source for event in of_kind(events, Heard)] == [None]


def test_those_who_are_reset_together_spot_each_other_anew():
    world, pair = watched_pair()
    pair.reset(pair.positions)
    assert [type(event) for event in world.step(0.1)] == [Spotted, Spotted]


def test_a_guard_gives_up_one_that_is_reset_and_a_tracker_does_not():
    world, (guard, thief) = watched_pair()
    guard.brain, tracker = wm.brains.Guard([guard.position]), world.spawn((2, 5))
    tracker.team = guard.team = "guards"
    tracker.go_to(thief)
    world.group([guard]).reset(guard.position)
    play(world, 0.3)
    assert guard.brain.target is thief
    world.group([thief]).reset((28, 3))
    play(world, 30, dt=0.05)
    assert guard.brain.state == "patrol"
    assert tracker.position.distance_to(thief.position) < 1.5


@pytest.mark.parametrize("has_follower", [False, True])
def test_a_door_that_it_was_opening_is_left_to_others(has_follower):
    level = wm.Level.from_text("...#..\n...D..\n...#..", legend={"D": {"traversal": wm.Door(open_time=2)}})
    world = wm.World(level)
    group = world.spawn_many([(2.5, 1.5), (0.5, 1.5)][: 1 + has_follower])
    group.go_to((5.5, 1.5))
    play(world, 1)
    group[:1].reset((2.5, 0.5))
    assert [event.agent for event in of_kind(play(world, 6), DoorOpened)] == list(group[1:])


def test_a_reset_is_made_whole_or_not_at_all():
    level = wm.Level(12, 4)
    level.add(wm.Box((4.5, 2), (1, 4), height=1, traversal="climb"))
    start = wm.World(level)
    start.spawn_many([(3.5, 1.5), (1.5, 1.5)], senses=wm.Senses(notice_time=0))
    start.spawn((1.5, 3.5), knows_level=False)
    start.agents.go_to((10, 2))
    play(start, 0.5)
    assert start.agents[0].status is Status.CROSSING
    done = copy.deepcopy(start)
    done.agents[::2].reset([(8, 1), (8, 3)])
    interrupter, outcomes = Interrupter(1), [list(map(all_about, each.agents)) for each in (start, done)]
    while True:
        world = copy.deepcopy(start)
        group = world.agents[::2]
        has_ended = interrupter.attempt(lambda group=group: group.reset([(8, 1), (8, 3)]) or True)
        assert list(map(all_about, world.agents)) in outcomes
        if has_ended:
            break
    assert [event.aborted for event in of_kind(world.step(0.01), PhaseChanged)] == [True]
