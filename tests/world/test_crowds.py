import math

import numpy as np
import pytest

import waymind as wm
from tests.real_levels import DATA, needs_real_levels, scenarios
from tests.world.scenes import (
    Status,
    deepest_overlap,
    divided,
    have_arrived,
    keeps_out_of_walls,
    of_kind,
    play,
    ring,
)
from waymind.events import Stuck

CORRIDOR = """
    ....##########....
    ....##########....
    ..................
    ....##########....
    ....##########....
"""


def test_a_room_empties_through_a_door():
    world = wm.World(divided(40, 12, 12, doors=[5, 6]))
    crowd = world.spawn_many([(1 + 1.1 * (i // 10), 1 + 1.1 * (i % 10)) for i in range(60)])
    crowd.go_to((32, 6))
    play(world, 60, lambda: crowd.positions[:, 0].min() > 13.4, each=keeps_out_of_walls(world))
    assert crowd.positions[:, 0].min() > 13.4


@pytest.mark.parametrize(("count", "radius", "seconds"), [(2, 5, 8), (16, 8, 20)])
def test_symmetry_is_broken(count, radius, seconds):
    world = wm.World(wm.Level(30, 30))
    starts = ring(15, radius, count).round(12)
    group = world.spawn_many(starts)
    group.go_to(30 - starts)
    play(world, seconds, have_arrived(group))
    assert have_arrived(group)()
    assert group.positions == pytest.approx(30 - starts, abs=0.05)


@pytest.mark.parametrize(
    "starts", [[(1.5, 2.5), (16.5, 2.5)], [(8.5, 2.5), (9.5, 2.5)], [(0.5, 0.5), (5.5, 2.5)]]
)
def test_one_backs_out_of_a_corridor(starts):
    world = wm.World(wm.Level.from_text(CORRIDOR))
    pair = world.spawn_many(starts)
    pair.go_to([(16.5, 2.5), (1.5, 2.5)])
    events = play(world, 30, have_arrived(pair), each=keeps_out_of_walls(world))
    assert have_arrived(pair)()
    assert not of_kind(events, Stuck)


@pytest.mark.parametrize("inset", [0, 2])
def test_with_nowhere_to_yield_both_are_stuck_and_keep_trying(inset):
    walls = np.array([[0] * 12, [1] * 12])
    world = wm.World(wm.Level.from_array(walls))
    ends = [(0.5 + inset, 0.5), (11.5 - inset, 0.5)]
    pair = world.spawn_many(ends)
    pair.go_to(ends[::-1])
    assert set(play(world, 10)) == {Stuck(pair[0]), Stuck(pair[1])}
    assert list(pair.statuses) == [Status.STUCK] * 2
    world.level.set_cells((3, 1))
    play(world, 20)
    assert have_arrived(pair)()


@pytest.mark.parametrize("first", [0, 1])
def test_two_trade_places_in_a_dead_end(first):
    world = wm.World(wm.Level.from_text("...#####\n........\n...#####"))
    places = [(5.5, 1.5), (7.5, 1.5)]
    pair = world.spawn_many(places)
    for index in first, 1 - first:
        pair[index].go_to(places[1 - index])
        world.step(0.1)
    play(world, 30)
    assert pair.positions == pytest.approx(np.array(places[::-1]), abs=0.21)


@pytest.mark.parametrize("formation", ["block", "file", "ring"])
def test_a_group_settles_round_one_point(formation):
    starts = {
        "block": [(2 + i // 5, 18 + i % 5) for i in range(25)],
        "file": [(1 + i, 20) for i in range(25)],
        "ring": ring((30, 20), 9, 25),
    }
    world = wm.World(wm.Level(40, 40))
    group = world.spawn_many(starts[formation])
    group.go_to((30, 20))
    play(world, 20, have_arrived(group))
    assert have_arrived(group)()
    assert np.linalg.norm(group.positions - (30, 20), axis=1).max() <= 4
    settled = group.positions
    assert play(world, 10) == []
    assert np.linalg.norm(group.positions - settled, axis=1).max() < 0.01


def test_an_idle_agent_steps_out_of_a_door_and_goes_back():
    world = wm.World(divided(21, 20, 10, doors=[5]))
    idle, walker = world.spawn((10.5, 5.5)), world.spawn((5.5, 5.5))
    walker.go_to((15.5, 5.5))
    play(world, 8, have_arrived([walker]), each=keeps_out_of_walls(world))
    assert walker.status is Status.ARRIVED
    assert play(world, 5) == []
    assert idle.status is Status.IDLE
    assert idle.position == pytest.approx((10.5, 5.5), abs=0.01)


@pytest.mark.parametrize("options", [{"body": wm.Body(mass=math.inf)}, {"kinematic": True}])
def test_an_immovable_body_in_a_door_is_walked_round(options):
    world = wm.World(divided(21, 20, 10, doors=[5, 15]))
    statue, walker = world.spawn((10.5, 5.5), **options), world.spawn((5.5, 5.5))
    walker.go_to((15.5, 5.5))
    play(world, 3)
    assert walker.route[:, 1].max() > 15
    play(world, 15)
    assert walker.status is Status.ARRIVED
    assert statue.position == (10.5, 5.5)


def test_an_immovable_body_in_the_only_door_makes_a_walker_stuck():
    world = wm.World(divided(21, 10, 10, doors=[5]))
    statue, walker = world.spawn((10.5, 5.5), wm.Body(mass=math.inf)), world.spawn((5.5, 5.5))
    walker.go_to((15.5, 5.5))
    assert play(world, 8) == [Stuck(walker)]
    world.remove(statue)
    play(world, 4)
    assert walker.status is Status.ARRIVED


@pytest.mark.parametrize("light_moves", [True, False])
def test_the_heavier_has_right_of_way(light_moves):
    world = wm.World(wm.Level(20, 10))
    heavy, light = world.spawn((2, 5), wm.Body(mass=20)), world.spawn((12, 5))
    heavy.go_to((18, 5))
    if light_moves:
        light.go_to((2, 5))
    strays = []
    play(world, 10, each=lambda: strays.append(np.abs(world.agents.positions[:, 1] - 5)))
    of_heavy, of_light = np.max(strays, axis=0)
    assert of_heavy < of_light / 3
    assert light.position == pytest.approx((2, 5) if light_moves else (12, 5), abs=0.01)


def test_a_body_that_does_not_avoid_passes_through_others():
    world = wm.World(wm.Level(20, 10))
    ghost, other = world.spawn((2, 5), wm.Body(avoids=False)), world.spawn((18, 5))
    ghost.go_to((18, 5))
    other.go_to((2, 5))
    heights = set()
    play(world, 6, each=lambda: heights.update(world.agents.positions[:, 1]))
    assert heights == {5}
    assert have_arrived([ghost, other])()


def test_others_go_round_a_kinematic_body_that_the_game_moves():
    world = wm.World(wm.Level(20, 10))
    cart, walker = world.spawn((18, 5), kinematic=True), world.spawn((2, 5))
    walker.go_to((18, 5))
    while world.time < 7:
        cart.position = placed = (18 - 2 * world.time, 5)
        world.step(1 / 60)
        assert cart.position == placed
        assert walker.position.distance_to(placed) > 0.78
    assert cart.velocity == pytest.approx((-2, 0))
    assert walker.status is Status.ARRIVED


def test_250_swap_across_a_circle():
    world = wm.World(wm.Level(420, 420))
    starts = ring(210, 200, 250)
    group = world.spawn_many(starts, wm.Body(radius=1.5, max_speed=2))
    group.go_to(420 - starts)

    def are_home():
        assert deepest_overlap(group.positions, 1.5) <= 0.05 * 1.5
        return np.linalg.norm(group.positions - (420 - starts), axis=1).max() <= 1.5

    play(world, 320, are_home, dt=0.25)
    assert are_home()


def count_home(level, starts, goals):
    world = wm.World(level)
    group = world.spawn_many(starts, wm.Body(radius=0.35, max_speed=3))
    group.go_to(goals)
    play(world, 180, dt=0.25, each=keeps_out_of_walls(world))
    return np.count_nonzero(np.linalg.norm(group.positions - goals, axis=1) <= 0.25)


@needs_real_levels
@pytest.mark.parametrize("name", ["den312d", "room-64-64-8"])
def test_a_hundred_reach_their_goals_on_the_multi_agent_benchmark(name):
    rows = scenarios(DATA / "movingai" / "mapf" / f"{name}-random-1.scen")[:100]
    starts, goals = (np.array([row[end] for row in rows]) + 0.5 for end in (0, 1))
    assert count_home(wm.load_level(DATA / "movingai" / "mapf" / f"{name}.map"), starts, goals) >= 98


def test_a_group_sent_just_behind_a_door_goes_in_and_comes_to_rest():
    world = wm.World(divided(30, 13, 10, doors=[6]))
    group = world.spawn_many([(14 + i % 5, 4 + i // 5) for i in range(25)])
    group.go_to((7.5, 6.5))
    play(world, 90, have_arrived(group))
    world.step(2)
    settled = group.positions
    assert settled[:, 0].max() < 10
    assert world.step(10) == []
    assert group.positions == pytest.approx(settled, abs=0.01)


def test_a_group_that_tracks_an_idle_agent_settles_round_it():
    world = wm.World(wm.Level(40, 40))
    leader, group = world.spawn((20, 20)), world.spawn_many([(2 + i % 5, 2 + i // 5) for i in range(15)])
    group.go_to(leader)
    assert sorted(event.agent.id for event in world.step(60)) == group.ids.tolist()
    assert leader.position == pytest.approx((20, 20))


def test_some_of_a_crowd_turn_to_a_second_door_when_the_first_jams():
    world = wm.World(divided(30, 20, 15, doors=[6, 17]))
    starts = np.array([(x + 0.5, y + 0.5) for x in (*range(8, 13), *range(18, 23)) for y in range(3, 10)])
    crowd, lowest = world.spawn_many(starts), []
    crowd.go_to(starts * (-1, 1) + (31, 0))
    play(world, 120, have_arrived(crowd), dt=0.1, each=lambda: lowest.append(crowd.positions[:, 1]))
    assert have_arrived(crowd)()
    assert np.count_nonzero(np.max(lowest, axis=0) > 17) >= 5
