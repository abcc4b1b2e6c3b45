"""Searches among bodies of all sizes and speeds, against looking at everyone."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from waymind.core.arrays import Ints, Points, new_table
from waymind.core.jit import kernel
from waymind.core.jit.simd import count_of
from waymind.motion.bodies import Bodies, BodyRow
from waymind.motion.live_bins import LiveBins, file, file_all, find_live, new_live_bins, take_out
from waymind.motion.neighbours import find_neighbours, peers_of
from waymind.motion.spatial_hash import (
    MOST_CANDIDATES,
    QueryScratch,
    SpatialHash,
    find_near,
    new_scratch,
    new_spatial_hash,
    sort_into_bins,
)

DT = 0.05
seeds, spreads = st.integers(0, 10**6), st.sampled_from([5, 40, 8000])


@kernel
def compiled_near(bins: SpatialHash, x: float, y: float, reach: float, touch: float, found: Ints):
    return find_near(bins, -1, x, y, reach, touch, found)


@kernel
def compiled_neighbours(bodies: Bodies, slot: int, bins: SpatialHash, scratch: QueryScratch, calm: bool):
    nearest = find_neighbours(bodies[slot], slot, bins, scratch, calm, DT)
    slots = peers_of(nearest, bins).slot
    for lane in range(8):
        scratch.nearest[lane].slot = slots[lane]
    return count_of(nearest.gap < np.inf)


@kernel
def compiled_live(bodies: Bodies, bins: SpatialHash, live: LiveBins, ends: Points, reach: float, found: Ints):
    """Move everyone, and then search round the first."""
    file_all(live, bins, bodies)
    for slot in range(len(bodies)):
        body = bodies[slot]
        if body.alive and body.solid:
            take_out(live, bins, body, slot)
            body.x, body.y = ends[slot, 0], ends[slot, 1]
            file(live, bins, body, slot)
    return find_live(live, bins, ends[0, 0], ends[0, 1], reach, found)


def binned(points, radii, speeds=3.0, solid=True, alive=True):
    bodies = new_table(BodyRow, len(points))
    bodies["x"], bodies["y"] = np.transpose(points)
    bodies["radius"], bodies["top_speed"], bodies["solid"], bodies["alive"] = radii, speeds, solid, alive
    bins = new_spatial_hash(len(bodies))
    sort_into_bins(bodies, bins, DT)
    return bodies, bins


def motley(seed, spread):
    rng = np.random.default_rng(seed)
    count = rng.integers(2, 300)
    radii = rng.choice([0.05, 0.4, 2, 8, 40], count, p=[0.2, 0.74, 0.04, 0.01, 0.01])
    speeds = radii * rng.choice([1, 10, 39, 5000], count)
    return binned(rng.uniform(0, spread, (count, 2)), radii, speeds, *rng.random((2, count)) < 0.9)


def edges_from(bodies, x, y):
    """Infinite for those that cannot be touched."""
    distances = np.hypot(bodies["x"] - x, bodies["y"] - y) - bodies["radius"]
    return np.where(bodies["alive"] & bodies["solid"], distances, np.inf)


def near(bins, x, y, reach, touch):
    found = new_scratch(1).found
    count, has_all = compiled_near(bins, x, y, reach, touch, found)
    assert has_all
    return bins.peers["slot"][found[:count]].tolist()


def neighbours_of_the_first(bodies, bins):
    scratch = new_scratch(8)
    count = compiled_neighbours(bodies, 0, bins, scratch, False)
    return scratch.nearest["slot"][:count].tolist()


def lattice(side, spacing):
    return np.argwhere(np.ones((side, side))) * spacing + 50.0


@given(seeds, spreads, st.sampled_from([0, 1, 7, 1e9]), st.sampled_from([0, 2]))
def test_all_who_are_near_or_can_come_so_are_found_once(seed, spread, reach, touch):
    bodies, bins = motley(seed, spread)
    x, y = bodies["x"][0], bodies["y"][0]
    edges, found = edges_from(bodies, x, y), near(bins, x, y, reach, touch)
    assert len(set(found)) == len(found)
    assert set(found) >= set(np.flatnonzero((edges < reach) | (edges - bodies["travel"] < touch)))


@given(seeds, spreads, st.booleans())
def test_a_body_notes_all_that_it_could_touch_or_else_is_late(seed, spread, calm):
    bodies, bins = motley(seed, spread)
    for slot in np.flatnonzero(bodies["alive"])[:20]:
        compiled_neighbours(bodies, slot, bins, new_scratch(8), calm)
        body = bodies[slot]
        gaps = edges_from(bodies, body["x"], body["y"]) - body["radius"]
        expected = set(np.flatnonzero(gaps < body["travel"] + bodies["travel"])) - {slot}
        assert body["late"] == (len(expected) >= len(body["colliders"]))
        assert body["crowded"] == bool(expected)
        assert body["late"] or set(body["colliders"][: body["collider_count"]]) == expected


@given(seeds, spreads, st.sampled_from([0, 1, 7, 1e9]))
def test_live_bins_find_bodies_where_they_have_moved_to(seed, spread, reach):
    bodies, bins = motley(seed, spread)
    ends, found = np.random.default_rng(seed + 1).uniform(0, spread, (len(bodies), 2)), new_scratch(1).found
    count, has_all = compiled_live(bodies, bins, new_live_bins(bins), ends, reach, found)
    assert has_all
    assert sorted(found[:count]) == np.flatnonzero(edges_from(bodies, *ends[0]) < reach).tolist()


@pytest.mark.parametrize(("radius", "speed"), [(0.1, 1000), (0.4, 1000), (40, 3), (40, 700)])
@pytest.mark.parametrize("place", [(390, 390), (30, 60)])
def test_an_outlier_widens_no_search_in_the_crowd(radius, speed, place):
    points = lattice(20, 1.0)
    alone = near(binned(points, 0.4)[1], 60, 60, 0.64, 0.6)
    _, bins = binned([*points, place], [0.4] * 400 + [radius], [3] * 400 + [speed])
    assert set(near(bins, 60, 60, 0.64, 0.6)) - {400} == set(alone)


def test_a_giant_with_thousands_in_view_minds_the_nearest():
    points = lattice(80, 1.0)
    assert len(points) > MOST_CANDIDATES
    bodies, bins = binned([(90.2, 151), *points], [20] + [0.4] * len(points))
    assert neighbours_of_the_first(bodies, bins) == edges_from(bodies, 90.2, 151).argsort()[1:9].tolist()


@given(seeds, st.sampled_from([0.0625, 0.25, 1]), st.integers(2, 60))
def test_a_body_minds_the_nearest_eight_and_ties_go_by_slot(seed, grain, count):
    points = 50 + np.round(np.random.default_rng(seed).uniform(-2, 2, (count, 2)) / grain) * grain
    bodies, bins = binned(points, 0.5)
    distances = np.sqrt(((points - points[0]) ** 2).sum(axis=1))
    close = [slot for slot in range(1, count) if distances[slot] < 2.25]
    assert neighbours_of_the_first(bodies, bins) == sorted(close, key=lambda it: (distances[it], -it))[:8]


def test_one_in_a_heap_too_big_to_list_is_late():
    bodies, bins = binned([(50, 50)] + [(50.9, 50)] * 5000, 0.4, solid=np.arange(5001) < 2)
    bodies["x"][0] += 0.3
    neighbours_of_the_first(bodies, bins)
    assert bodies["late"][0]


@pytest.mark.parametrize(("speed", "gap", "minds"), [(3, 5, False), (60, 5, True), (1000, 20, False)])
def test_a_fast_body_looks_two_steps_ahead_within_reason(speed, gap, minds):
    bodies, bins = binned([(10, 10), (10.8 + gap, 10)], 0.4, speed)
    bodies["vx"][0], bodies["desired_vx"][0] = speed, 1000
    assert neighbours_of_the_first(bodies, bins) == [1] * minds
