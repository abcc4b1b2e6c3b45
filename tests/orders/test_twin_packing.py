"""What packing and the search for a bypass lead to, against a search of every point for room."""

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

import waymind as wm
from tests.paths.twins import seeds
from tests.world.scenes import depth_in_walls, have_arrived, keeps_out_of_walls, play

GOAL = np.array([10.5, 6.5])
POINTS = np.mgrid[0:16:0.125, 0:13:0.125].reshape(2, -1).T


def gaps(points, radius, group):
    """From each disc to each body, in their radii together."""
    return np.linalg.norm(points[:, None] - group.positions, axis=2) / (group.radii + radius)


def gather(world, group, within):
    group.go_to(GOAL, within)
    play(world, 60, have_arrived(group), dt=0.05, each=keeps_out_of_walls(world))
    for _ in range(20):  # one who has made way may not be back yet
        before = group.positions
        world.step(3)
        if (group.positions == before).all():
            break
    assert (group.positions == before).all()
    assert have_arrived(group)()


@settings(max_examples=8)
@example(5555993, 14, 1.2, 16)
@given(seeds, st.integers(2, 16), st.sampled_from([0.5, 1.2, 2.5]), st.sampled_from([16, 12]))
def test_nobody_is_left_outside_a_range_with_room_and_all_outside_touch_the_rest(
    seed, count, within, columns
):
    rng, level = np.random.default_rng(seed), wm.Level(columns, 13)
    world, radius = wm.World(level), rng.choice([0.3, 0.4])
    starts = rng.permutation(np.mgrid[0:4, 0:13].reshape(2, -1).T + 0.5)[:count]
    group = world.spawn_many(starts, wm.Body(radius=radius))
    gather(world, group, within)
    apart = gaps(group.positions, radius, group) + 9 * np.eye(count)
    assert apart.min() > 0.98
    is_joined = np.hypot(*(group.positions - GOAL).T) <= within + 0.25 * radius
    if not is_joined.all():
        points = POINTS[(np.hypot(*(POINTS - GOAL).T) < within - 0.1) & (POINTS[:, 0] < columns)]
        points = points[depth_in_walls(level, points, radius) == 0]
        assert gaps(points, radius, group).min(axis=1).max() < 1.25
    for _ in range(count):
        is_joined |= (apart[:, is_joined] < 1.3).any(axis=1)
    assert is_joined.all()


@settings(max_examples=5)
@given(seeds, st.integers(3, 7))
def test_a_latecomer_gets_to_the_room_behind_a_rank_that_rests_in_its_range(seed, count):
    rng, world = np.random.default_rng(seed), wm.World(wm.Level(16, 13))
    angles = np.pi + (np.arange(count) - (count - 1) / 2) * 0.44
    rank = world.spawn_many(GOAL + 1.95 * np.column_stack([np.cos(angles), np.sin(angles)]))
    gather(world, rank, 2)
    world.spawn(rng.uniform((1, 5), (4, 8)))
    gather(world, world.agents, 2)
    assert np.hypot(*(world.agents.positions - GOAL).T).max() <= 2 + 0.1
    assert (gaps(world.agents.positions, 0.4, world.agents) + 9 * np.eye(count + 1)).min() > 0.98
