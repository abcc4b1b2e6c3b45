import copy
import math

import numpy as np
import pytest

import waymind as wm
from tests.world.scenes import (
    DT,
    Status,
    depth_in_walls,
    divided,
    have_arrived,
    keeps_out_of_walls,
    of_kind,
    play,
)
from waymind.events import PhaseChanged

PHASES = {
    "jump": ["run_up", "airborne", "land", None],
    "climb": ["ascend", "cross", "descend", None],
    "crouch": ["duck", "crawl", "rise", None],
}
LADDER = wm.Traversal("ladder", [wm.Phase("up", duration=2)], capacity=1)


def fenced(traversal, angle=0, cell_size=1, **matter):
    level = wm.Level(round(20 / cell_size), round(10 / cell_size), cell_size, tile_size=1)
    fence = level.add(wm.Box((10.5, 5), (1, 30), angle, traversal=traversal, **({"height": 1} | matter)))
    return wm.World(level), fence


def walker(world, body=None):
    agent = world.spawn((4.5, 5.5), body)
    agent.go_to((16.5, 5.5))
    return agent


def phases(events):
    return [event.phase for event in of_kind(events, PhaseChanged)]


@pytest.mark.parametrize("traversal", PHASES)
@pytest.mark.parametrize(("angle", "cell_size", "dt"), [(0, 1, DT), (30, 1, DT), (45, 0.25, DT), (0, 1, 3)])
def test_the_phases_run_in_order(traversal, angle, cell_size, dt):
    world, fence = fenced(traversal, angle, cell_size)
    agent = walker(world)
    events = play(world, 12, dt=dt, each=keeps_out_of_walls(world))
    assert of_kind(events, PhaseChanged) == [
        PhaseChanged(agent, fence, traversal, p) for p in PHASES[traversal]
    ]
    assert agent.position == pytest.approx((16.5, 5.5))
    assert (agent.phase, agent.crossing, agent.elevation, agent.crouching) == (None, None, 0, False)


def trace_of(traversal, **matter):
    world, _ = fenced(traversal, **matter)
    agent, trace = walker(world), []
    play(
        world,
        10,
        each=lambda: trace.append((agent.phase, agent.position.x, agent.elevation, agent.crouching)),
    )
    return trace


def test_a_climber_is_on_top_while_it_is_over_the_obstacle():
    over = {elevation for _, x, elevation, _ in trace_of("climb", height=2.5) if 9.6 < x < 11.4}
    assert over == {2.5}


def test_a_crawler_is_down_while_it_is_under_the_obstacle():
    assert {down for _, x, _, down in trace_of("crouch", base=1, height=2) if 9.6 < x < 11.4} == {True}


def test_a_jump_clears_the_fence():
    assert min(elevation for _, x, elevation, _ in trace_of("jump") if 10.2 < x < 10.8) > 1


def test_a_jumper_that_stands_at_the_fence_backs_off_and_gathers_speed():
    world, _ = fenced("jump")
    agent, run = world.spawn((9.5, 5.5)), []
    agent.go_to((16.5, 5.5))
    play(world, 4, each=lambda: agent.phase == "run_up" and run.append((agent.position.x, agent.velocity.x)))
    assert run[0][0] < 8.7
    assert run[0][1] < 1 < 2.7 < run[-1][1]


def test_a_door_waits_for_the_game():
    opening = wm.Traversal("door", [wm.Phase("open", to="near", wait=True), wm.Phase("pass")])
    world, door = fenced(opening, height=math.inf)
    agent = walker(world)
    assert phases(play(world, 10)) == ["open"]
    assert agent.status is Status.CROSSING
    assert agent.position.x <= 9.6
    assert agent.crossing.obstacle is door
    world.level.set_enabled(door, False)
    agent.end_phase()
    events = play(world, 5)
    assert phases(events) == ["pass", None]
    assert not any(event.aborted for event in of_kind(events, PhaseChanged))
    assert agent.status is Status.ARRIVED


@pytest.mark.parametrize("how", ["teleport", "remove", "wall"])
def test_a_crossing_that_is_cut_short_ends_exactly_once(how):
    world, _ = fenced("climb")
    agent = walker(world)
    play(world, 10, lambda: agent.phase == "cross")
    if how == "teleport":
        agent.teleport((15, 2))
    elif how == "remove":
        world.remove(agent)
    else:
        world.level.add(wm.Box((11.5, 5), (1, 10)))
    events = of_kind(play(world, 5, each=keeps_out_of_walls(world)), PhaseChanged)
    assert [(event.agent, event.phase, event.aborted) for event in events] == [(agent, None, True)]
    assert how == "remove" or agent.elevation == 0


def test_an_order_in_mid_crossing_takes_hold_on_the_other_side():
    world, _ = fenced("climb")
    agent = walker(world)
    play(world, 10, lambda: agent.phase == "cross")
    agent.go_to((2, 2))
    assert phases(play(world, 15)) == ["descend", None, *PHASES["climb"]]
    assert agent.position == pytest.approx((2, 2))


def test_a_player_crosses_what_is_ahead():
    world, _ = fenced("jump")
    player, heavy = world.spawn((5, 5.2)), world.spawn((9.5, 2), wm.Body(abilities=[]))
    assert not player.cross()
    assert not heavy.cross()
    player.drive((3, 0))
    play(world, 3)
    assert player.position.x == pytest.approx(9.6)
    assert player.cross()
    assert not player.cross()
    assert phases(play(world, 2)) == PHASES["jump"]
    assert player.position.x > 12
    assert player.position.y == pytest.approx(5.2)


def test_a_player_jumps_neither_along_a_fence_nor_into_a_wall():
    level = wm.Level(20, 10)
    level.add(wm.Box((5, 2.5), (2, 1), traversal="jump", height=1))
    level.add(wm.Box((10.5, 7), (1, 6), traversal="jump", height=1))
    level.add(wm.Box((11.5, 7), (1, 6)))
    world = wm.World(level)
    assert not world.spawn((3.5, 2.5)).cross()
    assert not world.spawn((9.5, 7.5)).cross()
    assert world.spawn((4.5, 1.5), facing=90).cross()


def test_a_link_takes_the_time_of_its_cost_and_may_be_one_way():
    level = divided(20, 5, 10, doors=[])
    level.add(wm.Link((8.5, 2.5), (12.5, 2.5), cost=9, one_way=True))
    world = wm.World(level)
    there, back = world.spawn((8.5, 2.5)), world.spawn((18, 1))
    there.go_to((12.5, 2.5))
    back.go_to((2, 2))
    play(world, 10, have_arrived([there]))
    assert world.time == pytest.approx(3, abs=0.15)
    assert back.status is Status.UNREACHABLE


def ladder_scene(as_link):
    level = divided(21, 11, 10, doors=[] if as_link else [5])
    shape = wm.Box((10.5, 5.5), (1, 1), traversal=LADDER)
    level.add(wm.Link((9.5, 5.5), (11.5, 5.5), traversal=LADDER) if as_link else shape)
    world = wm.World(level)
    starts = np.array([(6.5, 3.5), (6.5, 5.5), (6.5, 7.5), (14.5, 3.5), (14.5, 5.5), (14.5, 7.5)])
    climbers = world.spawn_many(starts)
    climbers.go_to(np.column_stack([np.where(starts[:, 0] < 10, 19, 2), starts[:, 1]]))
    return world, climbers


@pytest.mark.parametrize("as_link", [False, True])
def test_a_ladder_serves_one_at_a_time(as_link):
    world, climbers = ladder_scene(as_link)
    heavy = world.spawn((2, 9), wm.Body(abilities=["jump"]))
    heavy.go_to((19, 9))
    seen = set()

    def check():
        seen.update(climbers.statuses)
        assert np.count_nonzero(climbers.statuses == Status.CROSSING) <= 1
        keeps_out_of_walls(world)()

    events = play(world, 40, have_arrived(climbers), each=check)
    assert have_arrived(climbers)()
    assert phases(events) == ["up", None] * 6
    assert Status.WAITING in seen
    assert (heavy.status, heavy.position) == (Status.UNREACHABLE, (2, 9))


@pytest.mark.parametrize("as_link", [False, True])
def test_an_edit_spares_a_climb_and_a_removal_frees_the_ladder(as_link):
    world, climbers = ladder_scene(as_link)

    def next_climber():
        play(world, 10, lambda: any(agent.phase and agent.crossing.progress > 0.4 for agent in climbers))
        return next(agent for agent in climbers if agent.phase)

    first = next_climber()
    world.level.add(wm.Box((3, 0.5), (2, 1)))
    assert not of_kind(play(world, 3, lambda: not first.phase), PhaseChanged)[0].aborted
    world.remove(next_climber())
    play(world, 40, have_arrived(climbers))
    assert len(climbers) == 5
    assert have_arrived(climbers)()


def test_two_crowds_jump_one_fence():
    world, _ = fenced("jump")
    starts = np.array([(x, y + 0.5) for x in (2, 4, 17, 19) for y in range(1, 9)], float)
    crowd = world.spawn_many(starts)
    crowd.go_to(starts * (-1, 1) + (21, 0))
    play(world, 45, have_arrived(crowd), each=keeps_out_of_walls(world))
    assert have_arrived(crowd)()


def test_a_crossing_on_a_flow_field_is_taken():
    world, _ = fenced("climb")
    agent = world.spawn((4.5, 5.5))
    agent.go_to(wm.Pathfinder(world.level).flow_field((16.5, 2.5)))
    assert phases(play(world, 12)) == PHASES["climb"]
    assert agent.position == pytest.approx((16.5, 2.5))


def test_progress_grows_from_entry_to_exit():
    world, fence = fenced("climb")
    agent, crossings = walker(world), []
    play(world, 10, each=lambda: agent.crossing and crossings.append(copy.copy(agent.crossing)))
    progress = [crossing.progress for crossing in crossings]
    assert progress == sorted(progress)
    assert progress[0] < 0.05 < 0.95 < progress[-1]
    assert {(c.obstacle, c.entry, c.exit) for c in crossings} == {(fence, (9.5, 5.5), (11.5, 5.5))}
    assert depth_in_walls(world.level, crossings[0].exit, 0.4) == 0


@pytest.mark.parametrize("x", [9.5, 11.5])
@pytest.mark.parametrize("mass", [1, math.inf])
def test_nobody_jumps_through_one_who_stands_in_the_lane(x, mass):
    world, _ = fenced("jump")
    agent, bystander = walker(world), world.spawn((x, 5.5), wm.Body(mass=mass))
    gaps = []
    play(world, 15, each=lambda: gaps.append(agent.position.distance_to(bystander.position)))
    assert min(gaps) > 0.7
    assert agent.status is Status.ARRIVED
    assert bystander.position == pytest.approx((x, 5.5), abs=0.01)


def test_two_do_not_land_on_one_spot_between_two_fences():
    level = wm.Level(17, 3)
    for x in 7.5, 9.5:
        level.add(wm.Box((x, 1.5), (1, 3), height=1, traversal="jump"))
    world, gaps = wm.World(level), []
    pair = world.spawn_many([(2.5, 0.5), (14.5, 0.5)])
    pair.go_to(pair.positions[::-1])
    play(world, 20, each=lambda: gaps.append(pair[0].position.distance_to(pair[1].position)))
    assert have_arrived(pair)()
    assert min(gaps) > 0.7
