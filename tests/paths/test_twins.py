"""The pathfinder against plain searches and plain geometry, on random levels."""

import copy
import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import waymind as wm
from tests.paths.twins import (
    center,
    clearance,
    dijkstra,
    free_cells,
    random_box,
    random_level,
    route,
    sampled_cost,
    seeds,
    walked_legs,
)
from waymind.level.clearance import sweep_is_clear

radii = st.sampled_from([0, 0.2, 0.4, 0.5, 0.6, 0.75, 1.0, 1.2, 1.7])


@given(seeds, st.booleans(), st.sampled_from([0, 1, 5, 60]))
def test_costs_equal_dijkstra(seed, terrain, links):
    rng = np.random.default_rng(seed)
    level = random_level(rng, terrain=terrain, links=links)
    finder = wm.Pathfinder(level)
    start, *goals = free_cells(level, rng, 12)
    expected = dijkstra(level, start)
    for x, y in goals:
        path = finder.find(center(start), center((x, y)), smooth=False)
        assert path.cost == pytest.approx(expected[y, x], rel=1e-9)
        assert bool(path) == finder.reachable(center(start), center((x, y))) == (expected[y, x] < math.inf)
        assert finder.find(center(start), center((x, y))).cost <= path.cost + 1e-9
        assert finder.flow_field(center((x, y))).cost_at(center(start)) == pytest.approx(path.cost)


@settings(max_examples=12)
@given(seeds, st.booleans())
def test_costs_equal_dijkstra_across_many_chunks(seed, terrain):
    rng = np.random.default_rng(seed)
    level = random_level(rng, side=170, walls=0.45, terrain=terrain)
    finder = wm.Pathfinder(level)
    start, *goals = free_cells(level, rng, 40)
    expected = dijkstra(level, start)
    paths = finder.find_many(center(start), [center(goal) for goal in goals], smooth=False)
    assert [path.cost for path in paths] == pytest.approx([expected[y, x] for x, y in goals])
    np.testing.assert_allclose(finder.flow_field(center(start)).costs, expected)


@given(seeds)
def test_extra_cost_adds_to_the_cells(seed):
    rng = np.random.default_rng(seed)
    level = random_level(rng, terrain=True, links=2)
    start, goal = free_cells(level, rng, 2)
    extra = rng.choice([0, 0, 0, 0.5, 7, math.inf], (level.rows, level.columns)).astype(np.float32)
    extra[start[::-1]] = 0
    finder, expected = wm.Pathfinder(level), dijkstra(level, start, extra)[goal[::-1]]
    assert finder.find(center(start), center(goal), smooth=False, extra_cost=extra).cost == pytest.approx(
        expected
    )
    assert finder.flow_field(center(goal), extra_cost=extra).cost_at(center(start)) == pytest.approx(expected)


@given(seeds, st.sampled_from([None, 0.5, 1, 2**0.5, 1.5, 3]), st.booleans())
def test_find_cells_equals_dijkstra(seed, diagonal, cut_corners):
    rng = np.random.default_rng(seed)
    level = random_level(rng, terrain=True, links=2)
    start, *goals = free_cells(level, rng, 6)
    expected = dijkstra(level, start, diagonal=diagonal, cut_corners=cut_corners)
    for goal in goals:
        path = wm.Pathfinder(level).find_cells(start, goal, diagonal, cut_corners)
        assert path.cost == pytest.approx(expected[goal[::-1]])
        if path:
            assert (tuple(path.cells[0]), tuple(path.cells[-1])) == (start, goal)
            assert not level.cell_states[path.cells[:, 1], path.cells[:, 0]].any()
            steps = np.linalg.norm(np.diff(path.cells, axis=0), ord=np.inf if diagonal else 1, axis=1)
            assert (steps != 1).sum() <= len(path.crossings)


@given(seeds, st.sampled_from([0, 3]))
def test_partial_ends_at_the_nearest_reachable_cell(seed, links):
    rng = np.random.default_rng(seed)
    level = random_level(rng, side=80 if seed % 8 == 0 else 20, walls=0.5, links=links)
    (start,) = free_cells(level, rng, 1)
    reached = np.argwhere(dijkstra(level, start) < math.inf)[:, ::-1] + 0.5
    for goal in rng.integers(0, level.size, (5, 2)) + 0.5:
        path = wm.Pathfinder(level).find(center(start), goal, partial=True)
        nearest = np.linalg.norm(reached - goal, axis=1).min()
        assert path.status is (wm.PathStatus.PARTIAL if nearest else wm.PathStatus.FOUND)
        assert math.dist(path.points[-1], goal) == pytest.approx(nearest)


@given(seeds, radii, st.booleans())
def test_the_swept_disc_overlaps_no_wall(seed, radius, terrain):
    rng = np.random.default_rng(seed)
    level = random_level(rng, walls=0.25 if radius <= 0.5 else 0.04, terrain=terrain, links=1, fences=2)
    finder, body, states = wm.Pathfinder(level), wm.Body(radius=radius), level.cell_states
    for start, goal in np.reshape(free_cells(level, rng, 8), (4, 2, 2)) + rng.random((4, 2, 2)):
        rough, smooth = (finder.find(start, goal, body, smooth) for smooth in (False, True))
        assert smooth.cost <= rough.cost + 1e-9
        for path in filter(None, (rough, smooth)):
            assert path.points[[0, -1]].tolist() == [start.tolist(), goal.tolist()]
            tight = [tuple(end) for end in (start, goal) if clearance(states != 0, end, end) < radius]
            for a, b in walked_legs(path):
                if (
                    tuple(a) in tight
                    or tuple(b) in tight
                    or (terrain and not _fits_off_lava(level, a, b, radius))
                ):
                    assert sweep_is_clear(states, *a, *b, 2e-9)
                else:
                    assert clearance(states != 0, a, b) >= radius - 1e-9
                    assert sweep_is_clear(states, *a, *b, max(radius, 1e-8))
            for crossing in path.crossings:
                if crossing.traversal != "link":
                    assert clearance(states == 1, crossing.entry, crossing.exit) >= radius - 1e-9


def _fits_off_lava(level, a, b, radius):
    return min(clearance(np.isinf(level.cell_costs), end, end) for end in (a, b)) >= radius - 1e-9


@given(seeds, radii)
def test_a_segment_costs_its_length_in_each_cell(seed, radius):
    rng = np.random.default_rng(seed)
    level = random_level(rng, walls=0.05)
    for cost in 0.5, 2, 3:
        level.paint(f"costs {cost}", random_box(level, rng, 20), cost=cost)
    start, goal = free_cells(level, rng, 2) + rng.random((2, 2))
    for smooth in False, True:
        if path := wm.Pathfinder(level).find(start, goal, wm.Body(radius=radius), smooth):
            assert path.cost == pytest.approx(sampled_cost(level.cell_costs, path.points), rel=5e-3)
            assert path.length == pytest.approx(sum(math.dist(a, b) for a, b in pairwise(path.points)))


@given(seeds, radii)
def test_jumps_find_what_single_steps_find(seed, radius):
    rng = np.random.default_rng(seed)
    level = random_level(rng, side=40, walls=0.03, terrain=True, links=2, fences=4)
    finder, body = wm.Pathfinder(level), wm.Body(radius=radius)
    starts, goals = np.reshape(free_cells(level, rng, 16), (2, 8, 2)) + 0.5
    nothing = np.zeros((level.rows, level.columns))
    jumped, stepped = (finder.find_many(starts, goals, body, False, extra_cost=e) for e in (None, nothing))
    assert [path.cost for path in jumped] == pytest.approx([path.cost for path in stepped])
    assert finder.reachable(starts, goals, body=body).tolist() == [bool(path) for path in stepped]


@given(seeds, radii)
def test_crossings_work_both_ways(seed, radius):
    rng = np.random.default_rng(seed)
    level = random_level(rng, walls=0.03, fences=6)
    finder, body = wm.Pathfinder(level), wm.Body(radius=radius)
    starts, goals = np.reshape(free_cells(level, rng, 16), (2, 8, 2)) + 0.5
    there, back = finder.find_many(starts, goals, body, False), finder.find_many(goals, starts, body, False)
    assert [path.cost for path in there] == pytest.approx([path.cost for path in back])


def edit_at_random(level, rng):
    obstacles = [o for o in level.obstacles() if not isinstance(o.shape, wm.Link)]
    match rng.integers(7):
        case 0:
            level.add(random_box(level, rng, 40))
        case 1:
            level.add(random_box(level, rng, 40, traversal=str(rng.choice(["jump", "crouch"])), height=1))
        case 2 if obstacles:
            level.move(rng.choice(obstacles), rng.uniform(0, level.size))
        case 3 if level.obstacles():
            level.remove(rng.choice(level.obstacles()))
        case 4:
            level.paint("paint", random_box(level, rng), cost=rng.choice([0.5, 1, 4, math.inf]))
        case 5:
            level.add(wm.Link(*rng.uniform(0, level.size, (2, 2)), cost=2, one_way=bool(rng.integers(2))))
        case _:
            level.set_cells(random_box(level, rng), blocks_movement=bool(rng.integers(2)))


@settings(max_examples=40)
@given(seeds, radii)
def test_an_edited_level_answers_as_a_fresh_one(seed, radius):
    rng = np.random.default_rng(seed)
    level = random_level(rng, side=140, walls=0.4 if radius <= 0.5 else 0.04, fences=2)
    finder, body = wm.Pathfinder(level), wm.Body(radius=radius)
    for _ in range(8):
        for _ in range(rng.integers(1, 4)):
            edit_at_random(level, rng)
        fresh = wm.Pathfinder(copy.deepcopy(level))
        starts, goals = rng.uniform(0, level.size, (2, 10, 2))
        kept, anew = (f.find_many(starts, goals, body, partial=True) for f in (finder, fresh))
        assert list(map(route, kept)) == list(map(route, anew))
        np.testing.assert_array_equal(*(f.flow_field(goals, body).costs for f in (finder, fresh)))


@given(seeds, radii)
@example(70, 1.2)  # a straight line passes a gap that no two nodes do
def test_blocked_is_a_wall_for_one_query(seed, radius):
    rng = np.random.default_rng(seed)
    level = random_level(rng, walls=0.05, links=1, fences=2)
    finder, body, tower = wm.Pathfinder(level), wm.Body(radius=radius), random_box(level, rng, 30)
    starts, goals = np.reshape(free_cells(level, rng, 12), (2, 6, 2)) + 0.5
    before = list(map(route, finder.find_many(starts, goals, body)))
    built = copy.deepcopy(level)
    built.add(tower)
    expected = wm.Pathfinder(built).find_many(starts, goals, body)
    assert list(map(route, finder.find_many(starts, goals, body, blocked=tower))) == list(
        map(route, expected)
    )
    assert finder.reachable(starts, goals, tower, body=body).tolist() == list(map(bool, expected))
    assert list(map(route, finder.find_many(starts, goals, body))) == before
