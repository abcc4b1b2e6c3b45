"""A very fast or very wide body affects only its surroundings, and enters nobody."""

import numpy as np
import pytest

import waymind as wm
from tests.world.scenes import deepest_overlap, divided, keeps_out_of_walls, play, ring

DT = 0.05
BULLET = wm.Body(radius=0.1, max_speed=1000)


def lattice(columns, rows, spacing, corner):
    return np.argwhere(np.ones((columns, rows))) * spacing + np.array(corner, float)


def launch(world, points, velocity, body=BULLET):
    group = world.spawn_many(np.reshape(points, (-1, 2)), body)
    group.velocities = np.broadcast_to(velocity, (len(group), 2))
    group.drive(group.velocities)
    return group


def keeps_apart(world, among=slice(None)):
    """A check that none of some agents is in anyone by more than 1% of the lesser radius."""

    def check():
        points, radii = world.agents.positions, world.agents.radii
        distances = np.linalg.norm(points[among, None] - points, axis=2)
        distances[np.arange(len(distances)), np.arange(len(points))[among]] = np.inf
        depths = (radii[among, None] + radii - distances) / np.minimum(radii[among, None], radii)
        assert depths.max() <= 0.0101

    return check


def trace_of_a_crowd(add_outlier, side=20, threads=1):
    """Its rows and columns make many gaps equal, so that the order in which they are found would show."""
    world = wm.World(wm.Level(300, 300), threads=threads)
    starts = lattice(side, side, 1.0, (20, 20))
    crowd = world.spawn_many(starts)
    crowd.steer(wm.steering.Seek((30, 30)))
    add_outlier(world)
    play(world, 0.6, dt=DT)
    return world.agents.positions


FAR_AWAY = {
    "an idle bullet": lambda world: world.spawn((290, 290), BULLET),
    "a flying bullet": lambda world: launch(world, (5, 290), (400, 0)),
    "a volley": lambda world: launch(world, lattice(10, 50, 1, (5, 200)), (400, 0)),
    "a shoved walker": lambda world: launch(world, (5, 290), (400, 0), wm.Body()),
    "an idle giant": lambda world: world.spawn((250, 250), wm.Body(radius=40)),
    "a running giant": lambda world: launch(world, (50, 250), (200, 0), wm.Body(radius=20, max_speed=200)),
}


@pytest.mark.parametrize("outlier", FAR_AWAY)
def test_an_outlier_far_away_changes_no_bit_of_a_crowd(outlier):
    alone = trace_of_a_crowd(lambda world: None)
    assert np.array_equal(trace_of_a_crowd(FAR_AWAY[outlier])[: len(alone)], alone)


def test_threads_change_no_bit_with_outliers_in_a_crowd():
    def add(world):
        launch(world, lattice(1, 40, 2, (5, 20.3)), (900, 30))
        launch(world, (136, 60), (-30, 0), wm.Body(radius=20, max_speed=30))

    assert np.array_equal(trace_of_a_crowd(add, 95, threads=1), trace_of_a_crowd(add, 95, threads=3))


def test_a_bullet_keeps_its_speed_down_a_lane_through_a_crowd():
    world = wm.World(wm.Level(120, 40))
    world.spawn_many(lattice(80, 20, 1.1, (10, 10)))
    bullet = launch(world, (5, 10 + 9.5 * 1.1), (1000, 0))
    play(world, 0.1, dt=DT)
    assert bullet.positions[0] == pytest.approx((105, 10 + 9.5 * 1.1))


@pytest.mark.parametrize("speed", [30, 1000, 1e5])
def test_a_bullet_stops_at_the_first_body_in_its_way(speed):
    world = wm.World(wm.Level(100, 20))
    world.spawn((37.3, 10)).hold()
    bullet = launch(world, (5, 10), (speed, 0), wm.Body(radius=0.1, max_speed=speed))
    play(world, 1.5, dt=DT, each=keeps_apart(world))
    assert bullet.positions[0] == pytest.approx((36.8, 10), abs=0.01)


def test_bullets_that_meet_head_on_do_not_pass():
    world = wm.World(wm.Level(100, 20))
    pair = launch(world, [(10, 10), (90, 10)], [(1000, 0), (-1000, 0)])
    play(world, DT, dt=DT)
    assert pair.positions[1] - pair.positions[0] == pytest.approx((0.2, 0), abs=0.002)


def test_a_bullet_fired_from_inside_its_shooter_stops_at_one_who_stands_against_him():
    world = wm.World(wm.Level(100, 20))
    for x in 10, 10.85:
        world.spawn((x, 10)).hold()
    bullet = launch(world, (10.2, 10), (1000, 0))
    play(world, DT, dt=DT)
    assert bullet.positions[0, 0] <= 10.352


def test_a_long_stride_passes_through_nobody_in_a_thicket():
    world = wm.World(wm.Level(100, 20))
    world.spawn_many(np.r_[lattice(7, 5, 0.21, (8, 8.9)), [(12, 10)]], wm.Body(radius=0.1)).hold()
    bullet = launch(world, (9, 10), (4000, 0), wm.Body(radius=0.1, max_speed=4000))
    play(world, DT, dt=DT)
    assert bullet.positions[0] == pytest.approx((11.8, 10), abs=0.01)


@pytest.mark.parametrize("speed", [15, 120])
def test_fast_bodies_in_a_jam_stay_apart_and_get_through(speed):
    world = wm.World(divided(30, 16, 14, doors=[7, 8]))
    crowd = world.spawn_many(lattice(9, 11, 1.3, (1, 1)), wm.Body(max_speed=speed))
    crowd.go_to((24, 8))
    apart, outside = keeps_apart(world), keeps_out_of_walls(world)
    play(world, 10, dt=DT, each=lambda: (apart(), outside()))
    assert (crowd.positions[:, 0] > 15).mean() > 0.4


@pytest.mark.parametrize("seed", range(4))
def test_bodies_of_all_sizes_that_are_shoved_about_stay_apart(seed):
    rng, world = np.random.default_rng(seed), wm.World(wm.Level(40, 40))
    world.spawn((30, 20), wm.Body(radius=8))
    for point in lattice(14, 16, 1.4, (1.5, 8)):
        radius, speed = rng.choice([0.1, 0.4, 0.65]), rng.choice([1, 4, 14, 300])
        world.spawn(point, wm.Body(radius=radius, max_speed=speed, strafes=bool(rng.random() < 0.8)))
    everyone, apart, outside = world.agents, keeps_apart(world), keeps_out_of_walls(world)
    for _ in range(60):
        everyone.drive((20 - everyone.positions) * 100)
        shoves = rng.normal(size=(len(everyone), 2)) * rng.choice([10, 500])
        everyone.velocities = np.where(rng.random((len(everyone), 1)) < 0.1, shoves, everyone.velocities)
        play(world, DT, dt=DT, each=lambda: (apart(), outside()))


def test_a_giant_is_stopped_by_one_ahead_though_dozens_behind_are_nearer():
    world = wm.World(wm.Level(100, 100))
    behind = ring(50, 20.41, 140)
    world.spawn_many([*behind[behind[:, 0] < 45], (73, 50)]).hold()
    giant = launch(world, (50, 50), (30, 0), wm.Body(radius=20, max_speed=30))
    play(world, 2, dt=DT, each=keeps_apart(world))
    assert giant.positions[0] == pytest.approx((52.6, 50), abs=0.05)


def test_a_giant_hurled_at_thousands_enters_none():
    world = wm.World(wm.Level(200, 260))
    world.spawn_many(lattice(100, 100, 0.85, (58, 10)))
    giant = launch(world, (100, 140), (0, -3000), wm.Body(radius=40, max_speed=3000))
    play(world, 0.2, dt=DT, each=keeps_apart(world, slice(-1, None)))
    assert giant.positions[0, 1] < 135


def test_walkers_go_round_a_giant():
    world = wm.World(wm.Level(100, 100))
    world.spawn((50, 50), wm.Body(radius=20))
    crowd = world.spawn_many(lattice(5, 10, 1.2, (20, 30)))
    crowd.go_to(crowd.positions + np.array([55, 0]))
    play(world, 40, dt=DT, each=keeps_apart(world))
    assert crowd.positions[:, 0].min() > 70


@pytest.mark.parametrize("speed", [0.01, 3, 1000])
def test_a_heap_parts_whatever_its_speed(speed):
    for count in 145, 163, 196:
        world = wm.World(wm.Level(60, 60))
        heap = world.spawn_many(np.full((count, 2), 30.0), wm.Body(max_speed=speed))
        play(world, 10)
        assert deepest_overlap(heap.positions, 0.4) <= 0.0401 * 0.4


def test_a_slow_body_is_not_eased_into_one_beyond_its_travel():
    world = wm.World(wm.Level(20, 20))
    world.spawn((9.7, 10)).hold()
    world.spawn((10, 10), wm.Body(max_speed=0.01))
    world.spawn((10.61, 10), wm.Body(radius=0.1, max_speed=0.01))
    play(world, DT, dt=DT, each=keeps_apart(world, slice(2, None)))
