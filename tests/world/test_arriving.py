import numpy as np
import pytest

import waymind as wm
from tests.world.scenes import (
    DT,
    Status,
    deepest_overlap,
    depth_in_walls,
    divided,
    have_arrived,
    keeps_out_of_walls,
    of_kind,
    play,
)
from waymind.events import Arrived, Unreachable

ORDERS = {"go_to": wm.Agent.go_to, "steer": lambda agent, goal: agent.steer(wm.steering.Arrive(goal))}

BENDS = """
    ..........#####
    ..........#####
    ########..#####
    ########..#####
    ########..#####
    ########..#####
    ########.......
    ########.......
    #############..
    #############..
    #############..
    #############..
    #############..
    #############..
    #############..
    #############..
    #############..
    #############..
    #############..
"""


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(("distance", "velocity", "seconds"), [(10, (0, 0), 4.5), (2, (0, 6), 7)])
def test_rests_on_the_goal(order, distance, velocity, seconds):
    world = wm.World(wm.Level(40, 40))
    agent = world.spawn((10, 20), wm.Body(max_speed=6, max_acceleration=4), velocity=velocity)
    goal, trace = (10 + distance, 20), []
    ORDERS[order](agent, goal)
    events = play(world, seconds, each=lambda: trace.append((*agent.position, *agent.velocity)))
    assert agent.position.distance_to(goal) < 0.05
    assert np.linalg.norm(np.diff(np.array(trace)[:, 2:], axis=0), axis=1).max() <= 4 * DT + 1e-9
    if distance == 10:
        assert max(x for x, *_ in trace) <= goal[0] + 1e-9
    position, facing = agent.position, agent.facing
    events += play(world, 10)
    assert events == [Arrived(agent)]
    assert agent.position == pytest.approx(position, abs=1e-9)
    assert agent.facing == facing


def walk_the_bends(dt):
    world = wm.World(wm.Level.from_text(BENDS))
    agent = world.spawn((0.5, 1), wm.Body(max_speed=12, max_acceleration=40))
    agent.go_to((14, 18.5))
    check = keeps_out_of_walls(world)
    while agent.status is not Status.ARRIVED and world.time < 10:
        world.step(dt)
        check()
        assert agent.velocity.x + agent.velocity.y >= -1e-9, "it turned back"
    assert agent.status is Status.ARRIVED
    return world.time


def test_the_step_rate_hardly_matters():
    times = [walk_the_bends(1 / rate) for rate in (15, 60, 240)]
    assert max(times) <= 1.1 * min(times)
    assert walk_the_bends(2) <= 4


def test_a_step_of_zero_changes_nothing():
    world = wm.World(wm.Level.from_text(BENDS))
    agent = world.spawn((0.5, 1))
    agent.go_to((14, 18.5))
    world.step(1)
    before = agent.position, agent.velocity, agent.facing, world.time
    assert world.step(0) == []
    assert (agent.position, agent.velocity, agent.facing, world.time) == before


def walk_round_the_block(goal_at):
    """The two ways round are equally long."""
    level = wm.Level(40, 21)
    level.add(wm.Box((20, 10.5), (10, 9)))
    world = wm.World(level)
    agent, sides = world.spawn((2.5, 10.5)), set()
    agent.go_to((37.5, 10.5))
    while agent.status is not Status.ARRIVED and world.time < 30:
        if goal_at:
            agent.go_to(goal_at(world.time))
        world.step(DT)
        if agent.position.x < 15:
            sides.add(agent.velocity.y > 0)
    assert len(sides) == 1
    return world.time


@pytest.mark.parametrize(
    "goal_at",
    [
        lambda time: (37.5, 10.5),
        lambda time: (37.5, 10.5 + 0.3 * np.sin(3 * time)),
        lambda time: (37.5 + 0.05 * np.sin(997 * time), 10.5 + 0.05 * np.cos(613 * time)),
    ],
)
def test_an_order_in_every_frame_costs_no_time(goal_at):
    assert walk_round_the_block(goal_at) == pytest.approx(walk_round_the_block(None), rel=0.02)


def test_a_repeated_order_is_reported_once():
    world = wm.World(wm.Level(10, 10))
    agent = world.spawn((1, 1))
    assert play(world, 5, each=lambda: agent.go_to((5, 5))) == [Arrived(agent)]


@pytest.mark.parametrize("dt", [DT, 0.5])
def test_a_fast_player_slides_along_a_wall(dt):
    world = wm.World(divided(20, 400, 10, doors=[]))
    player = world.spawn((5, 5), wm.Body(max_speed=200))
    player.drive((140, 140))
    play(world, 1, dt=dt, each=keeps_out_of_walls(world))
    assert player.position.x == pytest.approx(9.6)
    assert player.position.y > 100


def test_no_body_slips_between_walls_that_meet_at_a_corner():
    world = wm.World(wm.Level.from_array(np.eye(8)[::-1]))
    player = world.spawn((2, 2), wm.Body(radius=0, max_speed=200))
    player.drive((100, 100))
    play(world, 1)
    assert sum(player.position) < 8


@pytest.mark.parametrize(("point", "count"), [((5, 5), 20), ((0.5, 0.5), 20), ((9.9, 5), 20), ((5, 5), 50)])
def test_a_heap_comes_apart_and_a_wall_lets_go(point, count):
    world = wm.World(divided(20, 20, 10, doors=[]))
    world.spawn_many([point] * count)
    half_in = world.spawn((9.9, 15))
    play(world, 5, each=keeps_out_of_walls(world))
    assert deepest_overlap(world.agents.positions, 0.4) < 0.02
    assert half_in.position == pytest.approx((9.6, 15))


def test_a_creeping_goal_is_reported_once_and_rested_on():
    world = wm.World(wm.Level(40, 5))
    agent = world.spawn((2, 2))
    events = play(world, 10, each=lambda: agent.go_to((5 + world.time / 2, 2))) + play(world, 2)
    assert events == [Arrived(agent)]
    assert agent.position == pytest.approx((10, 2))


@pytest.mark.parametrize("within", [0, 1])
def test_one_who_is_shoved_off_its_goal_takes_the_same_order_again(within):
    world = wm.World(wm.Level(40, 5))
    agent = world.spawn((2.5, 2.5))
    for _ in range(2):
        agent.go_to((18.5, 2.5), within)
        world.step(8)
        assert agent.position.distance_to((18.5, 2.5)) <= within + 1e-6
        agent.velocity = (-15, 5)
        world.step(1)


@pytest.mark.parametrize("how", ["teleport", "shove"])
def test_a_walker_behind_a_wall_finds_a_new_route(how):
    level = wm.Level(30, 20)
    level.add(wm.Box((17, 10.5), (14, 1)))
    level.add(wm.Box((23.5, 14), (1, 8)))
    world = wm.World(level)
    agent = world.spawn((8, 9), wm.Body(max_acceleration=20))
    agent.go_to((28, 9))
    world.step(0.1)
    if how == "teleport":
        agent.teleport((20, 14))
    else:
        agent.velocity = (14, 18)
    lowest = []
    play(world, 25, have_arrived([agent]), each=lambda: lowest.append(agent.position.y))
    assert max(lowest) > 12
    assert agent.position == pytest.approx((28, 9))


def test_a_goal_by_a_wall_is_reached_at_the_nearest_place_that_fits():
    world = wm.World(divided(20, 10, 10, doors=[]))
    agent = world.spawn((2, 5))
    agent.go_to((9.9, 5.5))
    play(world, 5)
    assert agent.status is Status.ARRIVED
    assert agent.position == pytest.approx((9.6, 5.5), abs=0.11)
    assert depth_in_walls(world.level, agent.position, 0.4) < 1e-9


def test_a_goal_in_a_wall_needs_within_or_partial():
    world = wm.World(divided(20, 10, 10, doors=[]))
    plain, near, partial = agents = world.spawn_many([(2, 1.5), (2, 5.5), (2, 8.5)])
    plain.go_to((10.5, 1.5))
    near.go_to((10.5, 5.5), within=3)
    partial.go_to((15.5, 8.5), partial=True)
    events = play(world, 5)
    assert of_kind(events, Unreachable) == [Unreachable(plain)]
    assert list(agents.statuses) == [Status.UNREACHABLE, Status.ARRIVED, Status.ARRIVED]
    assert agents.positions[:, 0] == pytest.approx([2, 7.7, 9.5], abs=0.2)


def test_within_does_not_count_through_a_wall():
    world = wm.World(divided(20, 20, 10, doors=[18]))
    agent = world.spawn((9, 2))
    agent.go_to((12, 2), within=4)
    play(world, 20, have_arrived([agent]))
    assert agent.position.x > 11


def test_a_tracked_agent_is_followed_until_it_is_removed():
    world = wm.World(divided(30, 20, 15, doors=[2, 3]))
    dog, owner = world.spawn((2, 15)), world.spawn((10, 15))
    dog.go_to(owner, within=2)
    assert play(world, 4) == [Arrived(dog)]
    assert owner.position == (10, 15)
    owner.go_to((28, 18))
    play(world, 20)
    assert dog.status is Status.ARRIVED
    assert dog.position.distance_to((28, 18)) < 2.5
    world.remove(owner)
    world.spawn((20, 2))  # takes the slot
    play(world, 1)
    assert dog.status is Status.IDLE


@pytest.mark.parametrize("size", [0.25, 32])
def test_defaults_scale_with_the_tile(size):
    def trace(cell_size):
        world = wm.World(wm.Level.from_text(BENDS, cell_size, origin=(-8 * cell_size, 0)))
        agent = world.spawn(np.array([-7.5, 1]) * cell_size)
        agent.go_to(np.array([6, 18.5]) * cell_size)
        world.step(5)
        return agent.position / cell_size

    assert trace(size) == trace(1)


def test_terrain_slows_a_body():
    level = wm.Level(40, 1)
    level.paint("mud", np.ones((1, 40)), speed=0.5)
    world = wm.World(level)
    walker, player = world.spawn((1, 0.5)), world.spawn((20, 0.5))
    walker.go_to((15, 0.5))
    player.drive((3, 0))
    world.step(1)
    assert world.agents.velocities == pytest.approx(np.array([(1.5, 0), (1.5, 0)]))


@pytest.mark.parametrize(("edges", "x", "vx"), [("stop", 9.6, 0), ("bounce", 7.2, -3), ("wrap", 2, 3)])
def test_edges(edges, x, vx):
    world = wm.World(wm.Level(10, 10), edges=edges)
    agent = world.spawn((9, 5), wm.Body(max_acceleration=1e-6), velocity=(3, 0))
    play(world, 1)
    assert (agent.position.x, agent.velocity.x) == pytest.approx((x, vx), abs=1e-3)


def test_a_wall_on_the_far_side_of_a_wrapping_edge_holds():
    world = wm.World(divided(10, 10, 0, doors=[]), edges="wrap")
    agent = world.spawn((8, 5))
    agent.drive((3, 0))
    play(world, 2)
    assert agent.position.x == pytest.approx(9.6)


def test_facing_turns_at_the_turn_rate():
    world = wm.World(wm.Level(20, 20))
    agent = world.spawn((10, 10), wm.Body(turn_rate=45))
    agent.drive((0, 1))
    world.step(1)
    assert agent.facing == pytest.approx(45)
    agent.stop()
    agent.face(-10)
    world.step(1)
    assert agent.facing == pytest.approx(0, abs=1e-9)
    world.step(1)
    assert agent.facing == -10


@pytest.mark.parametrize("radius", [0.1, 0.4])
def test_a_body_that_covers_a_cell_in_a_step_skips_no_bend(radius):
    rng = np.random.default_rng(0)
    for _ in range(60):
        level = wm.Level.from_array(rng.random((12, 12)) < 0.25)
        start, goal = rng.choice(np.argwhere(level.cell_states == 0)[:, ::-1] + 0.5, 2)
        world, body = wm.World(level), wm.Body(radius, max_speed=20)
        agent = world.spawn(start, body)
        agent.go_to(goal, partial=True)
        play(world, 5, dt=0.05)
        assert agent.status is Status.ARRIVED
