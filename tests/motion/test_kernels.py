"""Each kernel of the motion layer against a slow, obvious twin."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import waymind as wm
from tests.world.scenes import deepest_overlap, depth_in_walls, play
from waymind.core.arrays import Floats, Ints, new_table
from waymind.core.jit import kernel
from waymind.level.area_ids import NO_AREAS
from waymind.level.walls import Walls
from waymind.motion.bodies import BodyRow, rank_of
from waymind.motion.orca import HalfPlaneRow, escape, solve_half_planes
from waymind.motion.spatial_hash import (
    QueryScratch,
    SpatialHash,
    find_nearest,
    flock_around,
    new_scratch,
    new_spatial_hash,
    sort_into_bins,
)
from waymind.motion.travel import SLIDE_GAIN
from waymind.motion.wall_collision import put_out_of_walls, slide

seeds = st.integers(0, 10**6)


@kernel
def compiled_nearest(
    bins: SpatialHash, slot: int, x: float, y: float, radius: float, reach: float, scratch: QueryScratch
):
    return find_nearest(bins, slot, x, y, radius, reach, scratch)


@kernel
def compiled_flock(bins: SpatialHash, slot: int, x: float, y: float, radius: float, found: Ints):
    return flock_around(bins, slot, x, y, radius, found)[:]


@kernel
def compiled_slide(walls: Walls, move: Floats, radius: float):
    return slide(walls, move[0], move[1], move[2], move[3], radius)


def scattered(seed, spread):
    rng = np.random.default_rng(seed)
    bodies = new_table(BodyRow, rng.integers(2, 120))
    for name in "x", "y":
        bodies[name] = rng.uniform(0, spread, len(bodies))
    bodies["vx"], bodies["vy"] = rng.normal(size=(2, len(bodies)))
    bodies["radius"] = rng.choice([0.1, 0.4, 2], len(bodies))
    bodies["alive"], bodies["solid"] = rng.random((2, len(bodies))) < 0.9
    bins = new_spatial_hash(len(bodies))
    assert sort_into_bins(bodies, bins, 0.05) == bodies["alive"].sum()
    offsets = np.column_stack([bodies["x"] - bodies["x"][0], bodies["y"] - bodies["y"][0]])
    others = bodies["alive"] & (np.arange(len(bodies)) > 0)
    return bodies, bins, offsets, others


@given(seeds, st.sampled_from([3, 30, 8000]), st.sampled_from([0, 1, 7, 1e9]))
def test_the_nearest_are_those_that_sorting_all_gives(seed, spread, reach):
    bodies, bins, offsets, others = scattered(seed, spread)
    scratch = new_scratch(8)
    count = compiled_nearest(bins, 0, bodies["x"][0], bodies["y"][0], 0.4, reach, scratch)
    gaps = np.hypot(*offsets.T) - 0.4 - bodies["radius"]
    expected = [
        slot for slot in gaps.argsort() if others[slot] and bodies["solid"][slot] and gaps[slot] < reach
    ]
    assert bins.peers["slot"][scratch.nearest["peer"][:count]].tolist() == expected[:8]


@given(seeds, st.sampled_from([3, 30, 8000]), st.sampled_from([0.5, 6, 1e9]))
def test_a_flock_is_the_sum_over_all_within_the_radius(seed, spread, radius):
    bodies, bins, offsets, others = scattered(seed, spread)
    distances = np.hypot(*offsets.T)
    near = others & (distances <= radius)
    repulsion = -offsets[near] * (1 / distances[near] - 1 / radius)[:, None]
    expected = near.sum(), *offsets[near].sum(0), bodies["vx"][near].sum(), bodies["vy"][near].sum()
    flock = compiled_flock(bins, 0, bodies["x"][0], bodies["y"][0], radius, new_scratch(1).found)
    assert flock == pytest.approx((*expected, *repulsion.sum(0)), abs=1e-6)


def closest_approach(position, velocity, horizon):
    return np.linalg.norm(position - np.linspace(0, horizon, 4000)[:, None] * velocity, axis=1).min()


@given(seeds)
def test_the_escape_just_grazes_and_all_beyond_it_is_safe(seed):
    rng = np.random.default_rng(seed)
    position, velocity = rng.uniform(-4, 4, (2, 2))
    assume(np.hypot(*position) > 1.05)
    *normal, depth = escape(*position, *velocity, 1.0, 2.0)
    edge = velocity + depth * np.array(normal)
    assert closest_approach(position, edge, 2) == pytest.approx(1, abs=0.01)
    assert (depth > 0) == (closest_approach(position, velocity, 2) < 1) or abs(depth) < 0.01
    for other in rng.uniform(-5, 5, (10, 2)):
        assert (other - edge) @ normal < 0 or closest_approach(position, other, 2) > 0.999


@given(seeds, st.integers(0, 8))
def test_the_allowed_velocity_is_as_near_as_any_on_a_fine_grid(seed, count):
    rng = np.random.default_rng(seed)
    planes, angles, desired = new_table(HalfPlaneRow, count), rng.uniform(0, 7, count), rng.uniform(-3, 3, 2)
    planes["x"], planes["y"], planes["least"] = np.cos(angles), np.sin(angles), rng.uniform(-2, 1, count)
    normals, least = np.column_stack([planes["x"], planes["y"]]), planes["least"].copy()
    grid = np.mgrid[-2:2:150j, -2:2:150j].reshape(2, -1).T
    allowed = grid[(np.hypot(*grid.T) <= 2) & (grid @ normals.T >= least).all(axis=1)]
    velocity = np.array(solve_half_planes(planes.view(np.recarray), count, *desired, 2.0))
    assert np.hypot(*velocity) <= 2 + 1e-9
    if len(allowed):
        assert (normals @ velocity >= least - 1e-9).all()
        assert np.hypot(*(velocity - desired)) <= np.hypot(*(allowed - desired).T).min() + 1e-9
    else:
        assert normals[0] @ velocity >= least[0] - 1e-9, "the most urgent still holds"


@given(seeds, st.sampled_from([0.02, 0.4, 0.5, 1.2]), st.sampled_from([0.05, 1, 30]))
def test_a_slide_ends_clear_of_walls_and_on_the_same_side_of_them(seed, radius, length):
    rng = np.random.default_rng(seed)
    level = wm.Level.from_array(rng.random((12, 12)) < (0.35 if radius < 1 else 0.04))
    starts = rng.uniform(0, 12, (200, 2))
    for start in starts[depth_in_walls(level, starts, radius) == 0][:10]:
        move = rng.normal(size=2) * length
        x, y, _ = compiled_slide(Walls(level.cell_states, False), np.array([*start, *move]), radius)
        assert depth_in_walls(level, (x, y), radius) < 1e-8
        assert wm.Pathfinder(level).reachable(start, (x, y), body=wm.Body(radius=0))
        line = np.linspace(start, start + move, 3000)
        if ((line >= 0) & (line < 12)).all() and not depth_in_walls(level, line, radius + 0.02).any():
            assert (x, y) == pytest.approx(start + move)


@pytest.mark.parametrize("radius", [0.1, 0.4, 1.2])
def test_a_slide_round_a_corner_gains_no_more_than_travel_allows_for(radius):
    walls, rng = Walls(wm.Level.from_array(np.pad([[True]], 5)).cell_states, False), np.random.default_rng(0)
    for angle, heading, length in rng.uniform(0.01, [np.pi / 2, 2 * np.pi, 2 * radius], (3000, 3)):
        start = 6 + radius * np.array([np.cos(angle), np.sin(angle)])
        move = length * np.array([np.cos(heading), np.sin(heading)])
        x, y, _ = compiled_slide(walls, np.array([*start, *move]), radius)
        assert np.hypot(*((x, y) - start)) <= length * SLIDE_GAIN + 1e-9


@given(seeds, st.sampled_from([0.1, 0.4, 0.9, 2.2]))
def test_a_body_in_a_wall_is_put_no_farther_than_the_nearest_place_on_the_half_grid(seed, radius):
    rng = np.random.default_rng(seed)
    level = wm.Level.from_array(rng.random((10, 10)) < (0.4 if radius < 1 else 0.05))
    places = np.mgrid[0:10:0.5, 0:10:0.5].reshape(2, -1).T
    places = places[depth_in_walls(level, places, radius) == 0]
    bodies, starts = new_table(BodyRow, 20), rng.uniform(0, 10, (20, 2))
    bodies["x"], bodies["y"], bodies["radius"], bodies["alive"], bodies["misplaced"] = *starts.T, radius, 1, 1
    put_out_of_walls(bodies, Walls(level.cell_states, False), level.cell_states, NO_AREAS)
    ends = np.column_stack([bodies["x"], bodies["y"]])
    fits = depth_in_walls(level, ends, radius) < 1e-8
    assert (fits | (ends == starts).all(axis=1)).all()
    if len(places):
        nearest = np.linalg.norm(starts[:, None] - places, axis=2).min(axis=1)
        assert fits.all()
        assert (np.hypot(*(ends - starts).T) <= nearest + radius).all()


@pytest.mark.parametrize("dt", [1 / 240, 1 / 20])
@pytest.mark.parametrize("speed", [3, 20])
def test_players_who_ram_each_other_never_overlap(dt, speed):
    world = wm.World(wm.Level(20, 20))
    players = world.spawn_many(np.argwhere(np.ones((8, 8))) * 2 + 3.01, wm.Body(max_speed=speed))

    def ram():
        players.drive((10 - players.positions) * 100)
        assert deepest_overlap(players.positions, 0.4) <= 0.0101 * 0.4

    play(world, 4, dt=dt, each=ram)
    assert np.hypot(*(players.positions - 10).T).max() < 5


def test_rank_is_mass_and_then_age():
    ranks = [rank_of(np.inf, 9e5, 5), rank_of(2, 9e5, 999_999), rank_of(1, 0, 999_999), rank_of(1, 1, 0)]
    assert ranks == sorted(set(ranks), reverse=True)
    assert -(2**63) < rank_of(1e-12, 9e5, 999_999) < ranks[0] < 2**63
