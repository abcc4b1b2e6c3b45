import math

import numpy as np
import pytest

import waymind as wm
from tests.world.scenes import DT, Status, depth_in_walls, divided, play
from waymind import steering

GHOST = wm.Body(avoids=False)


@pytest.fixture
def world():
    return wm.World(wm.Level(60, 60), seed=4)


def desired(world, agent, *behaviours):
    agent.steer(*behaviours)
    world.step(1e-6)
    return agent.desired_velocity


@pytest.mark.parametrize("cell_size", [1, 16])
def test_a_behaviour_desires_what_its_law_does(cell_size):
    world = wm.World(wm.Level(400, 400, cell_size, origin=(-64, -32)))
    me, target, velocity = (10, 10), (40, 50), (0, -9)
    body = wm.Body(max_speed=20, max_acceleration=2, avoids=False)
    agent, other = world.spawn(me, body), world.spawn(target, body, velocity=velocity)
    for behaviour, law in [
        (steering.Seek(other), steering.seek(me, target, 20)),
        (steering.Flee(target), steering.flee(me, target, 20)),
        (steering.Flee(other, radius=49), (0, 0)),
        (steering.Arrive(target, threshold=100), steering.arrive(me, target, 20, 100)),
        (steering.Arrive(target), steering.arrive(me, target, 20, max_acceleration=2)),
        (steering.Pursue(other), steering.pursue(me, target, velocity, 20)),
        (steering.Evade(other), steering.evade(me, target, velocity, 20)),
        (steering.OffsetPursuit(other, (5, 0)), steering.keep_station(me, (45, 50), velocity, 20, 2)),
        (steering.Interpose(other, (0, 0)), steering.keep_station(me, (20, 25), (0, -4.5), 20, 2)),
    ]:
        assert desired(world, agent, behaviour) == pytest.approx(law, abs=1e-3), behaviour


def test_seek_overshoots_where_arrive_does_not(world):
    body = wm.Body(max_speed=6, max_acceleration=10, avoids=False)
    pair, farthest = world.spawn_many([(10, 10)] * 2, body), []
    pair[0].steer(steering.Seek((20, 10)))
    pair[1].steer(steering.Arrive((20, 10), threshold=4))
    events = play(world, 10, each=lambda: farthest.append(pair.positions[:, 0]))
    assert np.max(farthest, axis=0) == pytest.approx((21.8, 20), abs=0.1)
    assert events == [wm.events.Arrived(pair[1])]


def test_weights_blend_and_priorities_choose(world):
    agent = world.spawn((30, 30))
    east, south, calm = (
        steering.Seek((50, 30), weight=4),
        steering.Seek((30, 50), weight=3),
        steering.Flee((0, 0), 1),
    )
    assert desired(world, agent, east, south) == pytest.approx((2.4, 1.8), abs=1e-3)
    assert desired(world, agent, steering.Priority(east, south)) == pytest.approx((3, 0), abs=1e-3)
    assert desired(world, agent, steering.Priority(calm, [east, south], east)) == pytest.approx(
        (2.4, 1.8), abs=1e-3
    )
    assert desired(world, agent, steering.Priority(calm, east, south), south) == pytest.approx(
        (2.4, 1.8), abs=1e-3
    )


def test_followers_hold_a_formation_round_a_turn(world):
    leader, wings = world.spawn((10, 10), wm.Body(max_speed=2)), world.spawn_many([(5, 5), (5, 15)])
    wings.steer(steering.OffsetPursuit(leader, [(-2, -2), (-2, 2)]))
    leader.drive((2, 0))
    world.step(8)
    leader.drive((0, 2))
    world.step(12)
    assert wings.positions - leader.position == pytest.approx(np.array([(2, -2), (-2, -2)]), abs=0.05)


@pytest.mark.parametrize(
    ("mode", "visits"),
    [("once", [0, 1, 2]), ("loop", [0, 1, 2, 0, 1, 2]), ("to_and_fro", [0, 1, 2, 1, 0, 1])],
)
def test_a_path_is_followed(world, mode, visits):
    points, seen = np.array([(10, 10), (16, 10), (16, 16)]), []
    agent = world.spawn((8, 8))
    agent.steer(steering.FollowPath(points, mode))

    def note():
        seen.extend(
            i for i in np.flatnonzero(np.hypot(*(points - agent.position).T) < 0.6) if seen[-1:] != [i]
        )

    play(world, 20, each=note)
    assert seen[:6] == visits
    assert (agent.status is Status.ARRIVED) == (mode == "once")


def test_paths_and_behaviours_survive_the_churn_of_other_orders(world):
    steady, fickle = world.spawn((5, 5), GHOST), world.spawn((40, 40), GHOST)
    steady.steer(steering.FollowPath([(5, 15), (15, 15)]))
    play(world, 8, each=lambda: fickle.steer(steering.FollowPath(np.full((9, 2), 50.0)), lambda _: (0, 0)))
    assert steady.position == pytest.approx((15, 15))
    assert len(world._sim._behaviours._rows.rows) < 50


def test_a_flow_and_a_planned_path_lead_round_a_wall():
    world = wm.World(divided(20, 12, 10, doors=[9, 10]))
    finder, pair = wm.Pathfinder(world.level), world.spawn_many([(2, 2)] * 2, GHOST)
    pair[0].steer(steering.FollowFlow(finder.flow_field((17.5, 2.5))))
    pair[1].steer(steering.FollowPath(finder.find((2, 2), (17.5, 2.5))))
    world.step(12)
    assert pair.positions == pytest.approx(np.array([(17.5, 2.5)] * 2), abs=0.01)


def test_wanderers_roam_by_the_seed_and_keep_off_the_walls():
    def roam(seed, *first):
        level = wm.Level(20, 20)
        level.add(wm.Circle((10, 10), 3))
        world, trace = wm.World(level, seed), []
        group = world.spawn_many([(4, 4)] * 6, GHOST)
        group.steer(steering.Priority(*first, steering.Wander()))
        play(world, 30, each=lambda: trace.append(group.positions))
        return np.array(trace), np.mean(depth_in_walls(level, trace, 0.41) > 0)

    (trace, scraping), (again, _), (other, _) = (roam(seed, steering.AvoidWalls()) for seed in (1, 1, 2))
    assert np.array_equal(trace, again)
    assert not np.allclose(trace, other)
    assert trace.std(axis=0).min() > 1.5
    assert len(np.unique(trace[-1], axis=0)) == 6
    assert scraping < 0.002 < 0.1 < roam(1)[1]


def test_the_social_behaviours_heed_their_radius(world):
    agent = world.spawn((30, 30), GHOST)
    world.spawn_many([(31, 30), (30, 34)], GHOST, velocity=[(0, 1), (1, 0)])
    assert desired(world, agent, steering.Separation(2)) == pytest.approx((-1.5, 0), abs=1e-3)
    assert desired(world, agent, steering.Alignment(2)) == pytest.approx((0, 3), abs=1e-3)
    assert desired(world, agent, steering.Cohesion(2)) == pytest.approx((1.5, 0), abs=1e-3)
    assert desired(world, agent, steering.Cohesion(5)) == pytest.approx((0.3, 1.2), abs=1e-3)
    assert desired(world, agent, steering.Cohesion(0.5), steering.Alignment(0.5)) == (0, 0)


def test_a_flock_lines_up():
    world, rng = wm.World(wm.Level(16, 16), edges="wrap"), np.random.default_rng(0)
    birds = world.spawn_many(rng.uniform(0, 16, (80, 2)), GHOST, velocity=rng.normal(size=(80, 2)))
    birds.steer(steering.Separation(), steering.Alignment(), steering.Cohesion())
    world.step(30)
    assert np.hypot(*birds.velocities.mean(axis=0)) > 2


def test_face_looks_one_way_while_it_goes_another(world):
    agent = world.spawn((30, 30))
    agent.steer(steering.Seek((50, 30)), steering.Face((33, 0)))
    play(world, 1)
    assert agent.velocity == pytest.approx((3, 0))
    assert agent.facing == pytest.approx(-90, abs=1)


def test_a_removed_target_is_no_longer_chased(world):
    hunter, prey = world.spawn((5, 5)), world.spawn((50, 50))
    hunter.steer(steering.Seek(prey))
    world.remove(prey)
    world.spawn((50, 5))
    world.step(1)
    assert hunter.position == (5, 5)


def test_a_function_gets_arrays_of_those_who_still_have_its_order(world):
    calls = []

    def downhill(agents):
        calls.append((agents.ids.tolist(), agents.dt))
        return agents.positions * (0.1, 0)

    group = world.spawn_many([(10, 10), (20, 20), (25, 30)])
    group.steer(steering.Custom(downhill, weight=0.5))
    world.step(DT)
    assert [agent.desired_velocity for agent in group] == [(0.5, 0), (1, 0), (1.25, 0)]
    group[0].stop()
    world.remove(group[1])
    world.step(1)
    group.stop()
    world.step(1)
    assert calls == [([0, 1, 2], DT), ([2], 1)]


@pytest.mark.parametrize("result", [[(math.nan, 0)] * 2, np.zeros((3, 2)), None])
def test_a_function_with_a_bad_result_stops_the_step_before_it_starts(world, result):
    pair, walker = world.spawn_many([(10, 10), (20, 20)]), world.spawn((5, 5))
    walker.drive((1, 0))
    pair.steer(lambda _: result)
    with pytest.raises(wm.InputError, match="steering function"):
        world.step(1)
    assert (world.time, walker.position) == (0, (5, 5))
