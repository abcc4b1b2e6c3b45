"""Scans and batches of rays equal their slow twins."""

import copy
import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings

import waymind as wm
from tests.arrays.scenes import large_crowd, random_crowd
from tests.sight.scenes import random_scene, seeds


def slow_cast(level, a, b, height, target_height):
    """`raycast`, to a point that may be off the level: then as far as its edge, which stops the ray."""
    a, b = np.array(a, float), np.array(b, float)
    share = 1.0
    if not level.contains(b):
        edges = np.where(b > a, level.origin + level.size, level.origin)
        share = min((edges - a)[a != b] / (b - a)[a != b])
    end = np.clip(a + (b - a) * share, level.origin, np.subtract(level.origin + level.size, 1e-11))
    hit = wm.raycast(level, a, end, height, height + (target_height - height) * share)
    return hit.distance if hit else math.inf if share == 1 else math.dist(a, end)


def slow_wall(level, start, direction):
    """The distance to the first cell that is not free, by cutting the ray with every one."""
    origin, inverse = np.subtract(start, level.origin) / level.cell_size, 1 / np.array(direction)
    corners = np.argwhere(np.pad(level.cell_states, 1, constant_values=1))[:, ::-1] - 1
    near, far = np.sort([(corners - origin) * inverse, (corners + 1 - origin) * inverse], axis=0)
    enters, leaves = near.max(axis=1).clip(0), far.min(axis=1)
    return enters[enters < leaves].min() * level.cell_size


def slow_ray(agent, angle, radius, by):
    level, start, direction = agent.world.level, agent.position, wm.Vec2.from_angle(angle)

    def sight(length, height):
        return slow_cast(level, start, start + direction * length, agent.eye_height, height)

    wall = slow_wall(level, start, direction) if by == "movement" else sight(1e4, agent.eye_height)
    best = (wall, -2) if wall < radius else (radius, -1)
    for other in agent.world.agents:
        along, aside = (other.position - start).rotated(-angle)
        if other is agent or other.area is not agent.area or abs(aside) > other.radius:
            continue
        half = math.sqrt(other.radius**2 - aside**2)
        distance = max(along - half, 0)
        if along + half > 0 and distance < best[0]:
            if by == "movement" or (other.visibility and sight(distance, other.eye_height) == math.inf):
                best = distance, other.id
    return best


@settings(max_examples=150)
@given(seeds)
def test_a_scan_equals_its_twin(seed):
    world, group, rng = random_crowd(seed)
    rays, fov = rng.choice([1, 5, 16]), rng.choice([0, 90, 359, 360, 360])
    radius, by = [None, 3 * world.level.cell_size, math.inf][seed % 3], str(rng.choice(["movement", "sight"]))
    distances, ids = group.scan(rays, fov, radius, by)
    reach = radius or 10 * world.level.tile_size
    expected = np.array(
        [
            [slow_ray(a, a.facing + fov * ((i + 0.5) / rays - 0.5), reach, by) for i in range(rays)]
            for a in group
        ]
    )
    assert ids.tolist() == expected[..., 1].tolist()
    assert distances == pytest.approx(expected[..., 0], abs=1e-7)
    assert (distances[ids == -1] == reach).all()


@settings(max_examples=100)
@given(seeds)
def test_many_rays_equal_single_ones(seed):
    scene = random_scene(seed)
    a, b, heights = (
        np.array([draw() for _ in range(30)]) for draw in (scene.point, scene.point, scene.heights)
    )
    hits = [wm.raycast(scene.level, *each) for each in zip(a, b, *heights.T, strict=True)]
    expected = [hit.distance if hit else math.inf for hit in hits]
    assert wm.raycast_many(scene.level, a, b, *heights.T) == pytest.approx(expected, abs=1e-12)


@settings(max_examples=100)
@given(seeds)
def test_the_edge_stops_a_ray_that_is_aimed_off_the_level(seed):
    level, _, rng = random_scene(seed, cell_size=16, origin=(-40, 3))
    a = level.origin + rng.random((20, 2)) * level.size
    b, heights = a + rng.normal(size=(20, 2)) * rng.choice([50, 1e4, 1e11]), rng.uniform(0, 2, (2, 20))
    expected = [slow_cast(level, *each) for each in zip(a, b, *heights, strict=True)]
    assert wm.raycast_many(level, a, b, *heights) == pytest.approx(expected, abs=1e-6)


def test_one_point_serves_all_rays_however_far_they_are_aimed():
    level = wm.Level(4, 4, cell_size=1e-9)
    ends = [(1e12, 1e-9), (1e-9, -1e12), (2e-9, 2e-9)]
    assert wm.raycast_many(level, (1e-9, 1e-9), ends) * 1e9 == pytest.approx([3, 1, math.inf])
    assert wm.raycast_many(level, (0, 0), np.zeros((0, 2))).shape == (0,)


@pytest.mark.parametrize("start", [(1.5, 1.5), (2, 2), (1, 1.5), (0, 0)])
@pytest.mark.parametrize("by", ["movement", "sight"])
def test_no_ray_slips_between_walls_that_meet_at_a_corner(start, by):
    level = wm.Level.from_array(np.eye(6)[::-1])
    group = wm.World(level).spawn_many([start], facing=22.5)
    scan = group.scan(8, radius=math.inf, by=by)  # along the axes and the diagonals
    assert (scan.ids == -2).all()
    assert (scan.ends.sum(axis=2) <= 6 + 1e-9).all()
    assert (scan.ends >= -1e-9).all()


def test_a_crate_stops_movement_and_hides_only_one_who_crouches():
    level = wm.Level(12, 3)
    level.add(wm.Box((4.5, 1.5), (1, 3), height=1.3, traversal="climb"))
    pair = wm.World(level).spawn_many([(1.5, 1.5), (5.5, 1.5)])

    def ahead(by):
        distances, ids = pair[:1].scan(1, by=by)
        return round(distances.item(), 9), ids.item()

    assert (ahead("movement"), ahead("sight")) == ((2.5, -2), (3.6, 1))
    pair.crouching = [False, True]
    assert ahead("sight") == (10, -1)
    pair.crouching = [True, False]
    assert ahead("sight") == (2.5, -2)


def test_a_scan_is_a_snapshot_that_can_be_copied():
    group = wm.World(wm.Level(8, 8, 2, (1, 1))).spawn_many([(5, 5)], facing=90)
    scan = group.scan(1)
    group.positions, group.facings = (9, 9), 0
    for each in scan, copy.deepcopy(scan), pickle.loads(pickle.dumps(scan)):
        assert each.starts.tolist() == [[5, 5]]
        assert each.ends[0, 0] == pytest.approx((5, 17))


def test_threads_change_no_bit():
    def answers(threads):
        crowd = large_crowd(threads)
        level, starts = crowd.world.level, crowd.positions.repeat(4, axis=0)
        rays = wm.raycast_many(level, starts, starts[::-1] * 2, threads=threads)
        crops = crowd.crops(level.cell_states, 5, rotate=True)
        return [
            each.tobytes()
            for each in (*crowd.scan(), *crowd.scan(by="sight"), *crowd.nearest(5), crops, rays)
        ]

    assert answers(1) == answers(3)


def test_a_scan_is_drawn_in_its_own_area():
    level = wm.Level.join({"a": wm.Level(6, 6), "b": wm.Level(6, 6)})
    group = wm.World(level).spawn_many(level.areas["a"].to_level([(2, 2), (4, 2)]))

    def colors(*extras, area):
        picture = wm.draw.image(level, *extras, area=area, legend=False)
        return np.array(picture.convert("RGB")).reshape(-1, 3).astype(int)

    scan = group.scan(radius=3)
    assert np.array_equal(colors(scan, area="b"), colors(area="b"))
    assert np.array_equal(colors(scan, area="a"), colors([scan], area="a"))
    is_red = [(each[:, 0] > each[:, 2] + 100).any() for each in (colors(scan, area="a"), colors(area="a"))]
    assert is_red == [True, False]
