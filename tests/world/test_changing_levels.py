import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import waymind as wm
from tests.world.scenes import Status, divided, have_arrived, keeps_out_of_walls, play
from waymind.events import Arrived, Unreachable


def two_doors():
    level = divided(21, 20, 10, doors=[5, 15])
    doors = [level.add(wm.Box((10.5, y), (1, 1))) for y in (5.5, 15.5)]
    for door in doors:
        level.set_enabled(door, False)
    return wm.World(level), level, doors


def test_a_body_takes_only_the_corridors_that_it_fits():
    drawing = "...#####\n.......#\n...###.#\n######.#\n#####...\n#####...\n#####..."
    for radius, status in (0.45, Status.ARRIVED), (0.6, Status.UNREACHABLE):
        world = wm.World(wm.Level.from_text(drawing))
        agent = world.spawn((1.5, 1.5), wm.Body(radius))
        agent.go_to((6.5, 5.5))
        play(world, 8, each=keeps_out_of_walls(world))
        assert agent.status is status
        assert agent.position == pytest.approx((6.5, 5.5) if radius < 0.5 else (1.5, 1.5))


@pytest.mark.parametrize(("radius", "width"), [(0.5, 1), (0.6, 2), (1.4, 3)])
def test_a_body_walks_through_a_door_just_as_wide_as_itself(radius, width):
    world = wm.World(divided(21, 20, 10, doors=range(8, 8 + width)))
    agent = world.spawn((7, 2), wm.Body(radius))
    agent.go_to((14, 3))
    play(world, 12, each=keeps_out_of_walls(world))
    assert agent.status is Status.ARRIVED


def test_a_walker_reroutes_waits_and_resumes():
    world, level, (near, far) = two_doors()
    agent = world.spawn((2.5, 5.5))
    agent.go_to((18.5, 5.5))
    play(world, 5, lambda: agent.position.x >= 7)
    level.set_enabled(near, True)
    play(world, 0.1)
    assert agent.route[:, 1].max() > 15
    level.set_enabled(far, True)
    play(world, 2)
    assert (agent.status, agent.velocity) == (Status.WAITING, (0, 0))
    level.set_enabled(near, False)
    assert play(world, 8, each=keeps_out_of_walls(world)) == [Arrived(agent)]


def test_a_door_that_shuts_on_a_body_pushes_it_out():
    world, level, (door, _) = two_doors()
    agent = world.spawn((10.6, 5.5))
    play(world, 0.1)
    level.set_enabled(door, True)
    play(world, 0.1, each=keeps_out_of_walls(world))
    assert agent.position.distance_to((10.6, 5.5)) < 1


def test_an_unreachable_goal_is_set_out_for_once_a_way_opens():
    world = wm.World(divided(21, 9, 10, doors=[]))
    agent = world.spawn((2, 2))
    agent.go_to((18, 2))
    assert play(world, 1) == [Unreachable(agent)]
    world.level.set_cells((3, 8), True)
    assert play(world, 1) == []
    world.level.set_cells((10, 4))
    assert play(world, 8) == [Arrived(agent)]


def test_only_those_whose_routes_an_edit_affects_plan_again(monkeypatch):
    world, level, (near, _) = two_doors()
    pair = world.spawn_many([(2.5, 5.5), (2.5, 15.5)])
    pair.go_to([(18.5, 5.5), (18.5, 15.5)])
    play(world, 0.5)
    planner, planned = world._sim.state.plan_options.planner, []
    plan = planner.plan

    def spy(profile, requests, *arguments, **options):
        planned.extend(requests["goal_y"])
        return plan(profile, requests, *arguments, **options)

    monkeypatch.setattr(planner, "plan", spy)
    level.add(wm.Box((6, 15.5), (3, 3), blocks_movement=False))
    level.set_enabled(near, True)
    play(world, 0.5)
    assert planned == [5.5]


def test_a_walker_turns_off_for_mud_that_appears_ahead():
    world = wm.World(wm.Level(30, 11))
    agent = world.spawn((2.5, 5.5))
    agent.go_to((28.5, 5.5))
    play(world, 1)
    world.level.paint("mud", wm.Box((15, 5.5), (6, 5)), cost=9)
    play(world, 0.1)
    assert np.abs(agent.route[:, 1] - 5.5).max() > 2


def test_a_flow_field_is_kept_fresh():
    world, level, (near, _) = two_doors()
    level.set_enabled(near, True)
    crowd = world.spawn_many([(2.5, 4.5), (2.5, 6.5)])
    crowd.go_to(wm.Pathfinder(level).flow_field([(18.5, 5.5), (18.5, 0.5)]))
    play(world, 0.2)
    assert crowd[0].route[:, 1].max() > 15
    level.set_enabled(near, False)
    play(world, 9, have_arrived(crowd))
    assert np.linalg.norm(crowd.positions - (18.5, 5.5), axis=1).max() < 1.2


def test_extra_cost_bends_a_route():
    world, *_ = two_doors()
    danger = np.zeros((20, 21))
    danger[:10, 10] = 100
    agent = world.spawn((2.5, 5.5))
    agent.go_to((18.5, 5.5), extra_cost=danger)
    danger[:] = 0
    play(world, 0.1)
    assert agent.route[:, 1].max() > 15


def test_a_thousand_orders_are_spread_over_steps():
    rng = np.random.default_rng(0)
    level = wm.Level.from_array(rng.random((128, 128)) < 0.2)
    free = rng.permutation(np.argwhere(level.cell_states == 0))[:2000, ::-1] + 0.5
    world = wm.World(level)
    crowd = world.spawn_many(free[:1000], wm.Body(avoids=False, max_speed=0))
    crowd.go_to(free[1000:])

    def waiting():
        return sum(agent.status is Status.MOVING and not len(agent.route) for agent in crowd)

    world.step(1 / 60)
    assert 500 < waiting() < 1000
    world.step(30)
    assert waiting() == 0


def test_a_search_that_outlasts_the_budget_ends_though_the_level_keeps_changing():
    level = wm.Level.from_array(np.random.default_rng(1).random((64, 64)) < 0.2)
    start, goal = level.nearest_free((3, 3)), level.nearest_free((60, 60))
    crate = level.add(wm.Box((0.5, 63.5), (1, 1)))
    world = wm.World(level, planning_budget=50)
    agent = world.spawn(start)
    agent.go_to(goal)
    play(world, 60, have_arrived([agent]), dt=0.05, each=lambda: level.set_enabled(crate, not crate.enabled))
    assert agent.status is Status.ARRIVED


def test_an_explorer_heads_straight_for_a_wall_that_it_has_not_seen():
    level = divided(60, 40, 40, doors=[38])
    world = wm.World(level)
    explorer = world.spawn((2.5, 2.5), knows_level=False)
    explorer.go_to((55.5, 2.5))
    play(world, 1)
    assert explorer.route[:, 1].max() == pytest.approx(2.5)
    assert explorer.explored[2, 5]
    assert not explorer.explored[:, 40].any()
    play(world, 60, have_arrived([explorer]), each=keeps_out_of_walls(world))
    assert explorer.status is Status.ARRIVED


@settings(max_examples=25)
@given(seed=st.integers(0, 10**6), radius=st.sampled_from([0.2, 0.4, 0.7]))
def test_an_explorer_reaches_just_the_goals_that_can_be_reached(seed, radius):
    rng = np.random.default_rng(seed)
    density = 0.33 if radius < 0.5 else 0.08
    level = wm.Level.from_array(rng.random((20, 20)) < density)
    level.set_cells(rng.random((20, 20)) < 0.03, blocks_movement=True)  # glass
    level.set_cells(rng.random((20, 20)) < 0.05, True, True, height=3, traversal="climb")
    for corner in (2, 2), (18, 18):
        level.set_cells(wm.Box(corner, (2, 2)))
    body, world = wm.Body(radius), wm.World(level)
    explorer = world.spawn((2, 2), body, knows_level=False)
    explorer.go_to((18, 18))
    events = play(world, 200, lambda: explorer.status in (Status.ARRIVED, Status.UNREACHABLE), dt=0.1)
    reachable = wm.Pathfinder(level).find((2, 2), (18, 18), body)
    assert events[-1] == (Arrived if reachable else Unreachable)(explorer)
    assert not any(getattr(event, "aborted", False) for event in events)


def test_one_who_stopped_short_goes_on_when_the_way_opens():
    world = wm.World(divided(21, 5, 10, doors=[]))
    agent = world.spawn((2.5, 2.5))
    agent.go_to((18.5, 2.5), partial=True)
    assert world.step(5) == [Arrived(agent)]
    world.level.set_cells((0, 0), True)
    assert world.step(1) == []
    world.level.set_cells((10, 2))
    assert world.step(5) == [Arrived(agent)]
    assert agent.position == pytest.approx((18.5, 2.5))


def test_fresh_costs_in_every_frame_do_not_hold_a_walker_up():
    world, rng = wm.World(divided(64, 64, 32, doors=[62]), planning_budget=2000), np.random.default_rng(0)
    agent = world.spawn((20.5, 1.5))
    play(
        world,
        50,
        have_arrived([agent]),
        each=lambda: agent.go_to((44.5, 1.5), extra_cost=0.1 * rng.random((64, 64))),
    )
    assert agent.status is Status.ARRIVED


def test_a_wall_built_across_a_wrapping_edge_pushes_a_body_out():
    world = wm.World(wm.Level(10, 10), edges="wrap")
    agent = world.spawn((9.9, 5.5))
    world.step(0.1)
    world.level.set_cells((0, 5), True)
    world.step(0.1)
    assert agent.position == pytest.approx((9.6, 5.5))
