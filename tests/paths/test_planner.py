"""The batched, budgeted interface that the world plans through."""

import copy
import math
import pickle
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import waymind as wm
from tests.paths.twins import center, dijkstra, free_cells, random_level, seeds
from waymind.core.arrays import dtype_of
from waymind.level.clearance import disc_fits, sweep_is_clear
from waymind.level.level import grid_of
from waymind.level.raster import patch_of
from waymind.paths.flow_field import headings_of, recipe_of
from waymind.paths.planner import UNLIMITED, Planner
from waymind.paths.records import NO_TRAVERSAL, RequestRow


def planner_for(level, **body):
    planner = Planner(grid_of(level))
    return planner, planner.profile(wm.Body(**body))


def requests_between(starts, goals, partial=False):
    return np.array(
        [(*start, *goal, partial) for start, goal in zip(starts, goals, strict=True)], dtype_of(RequestRow)
    )


def routes(results, waypoints):
    return [
        (status, cost, waypoints[first:][:count].tolist())
        for status, first, count, cost, _ in results.tolist()
    ]


def is_walkable(level, waypoints, radius):
    return all(
        a[2] != NO_TRAVERSAL or sweep_is_clear(level.cell_states, *a[:2], *b[:2], radius)
        for a, b in pairwise(waypoints)
    )


@pytest.fixture
def maze():
    walls = np.random.default_rng(1).random((100, 100)) < 0.25
    walls[:4, :4] = walls[-4:, -4:] = False
    return wm.Level.from_array(walls)


ACROSS = requests_between([(0.5, 0.5)], [(99.5, 99.5)])


@given(seeds, st.sampled_from([1, 30, 1000]), st.booleans())
def test_a_small_budget_gives_the_same_routes_later(seed, budget, partial):
    rng = np.random.default_rng(seed)
    level = random_level(rng, side=50, terrain=True, links=2, fences=2)
    planner, profile = planner_for(level)
    waiting = requests_between(*rng.uniform(0, level.size, (2, 6, 2)), partial)
    *expected, work = planner.plan(profile, waiting, UNLIMITED)
    found, total = [], 0
    while len(waiting):
        results, waypoints, spent = planner.plan(profile, waiting, budget)
        found, total, waiting = found + routes(results, waypoints), total + spent, waiting[len(results) :]
    assert (found, total) == (routes(*expected), work)


def test_a_call_stops_soon_after_its_budget(maze):
    planner, profile = planner_for(maze)
    results, _, spent = planner.plan(profile, ACROSS, 500)
    assert len(results) == 0
    assert 500 <= spent < 600


def test_another_request_or_option_drops_a_suspended_search(maze):
    planner, profile = planner_for(maze)
    wall = patch_of(wm.Box((50, 45), (1, 90)), grid_of(maze).frame)
    back = requests_between([(99.5, 99.5)], [(0.5, 0.5)])
    for requests, options in (back, {}), (ACROSS, {"closed": wall}), (ACROSS, {"extra_cost": np.eye(100)}):
        planner.plan(profile, ACROSS, 500)
        fresh = Planner(grid_of(maze)).plan(profile, requests, UNLIMITED, **options)
        assert routes(*planner.plan(profile, requests, UNLIMITED, **options)[:2]) == routes(*fresh[:2])


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_copy_continues_a_suspended_search(maze, duplicate):
    planner, profile = planner_for(maze)
    planner.plan(profile, ACROSS, 900)
    histories = []
    for level, own in duplicate((maze, planner)), (maze, planner):
        level.set_cells((50, 50), blocks_movement=True)
        calls = [own.plan(profile, ACROSS, 900) for _ in range(30)]
        histories.append([(routes(results, waypoints), spent) for results, waypoints, spent in calls])
    assert histories[0] == histories[1]
    assert any(found for found, _ in histories[0])


@pytest.mark.parametrize("seed", range(20))
def test_a_search_finishes_truly_though_the_level_is_edited_before_every_call(maze, seed):
    rng = np.random.default_rng(seed)
    planner, profile = planner_for(maze)
    for _ in range(400):
        maze.set_cells(wm.Box(rng.uniform(0, 100, 2), (2, 3)), blocks_movement=bool(rng.integers(2)))
        if found := routes(*planner.plan(profile, ACROSS, 200)[:2]):
            break
    ((status, _, waypoints),) = found
    assert wm.PathStatus(status) is wm.Pathfinder(maze).find((0.5, 0.5), (99.5, 99.5)).status
    assert is_walkable(maze, waypoints, 0.4)


def test_a_route_ends_where_the_body_fits():
    planner, profile = planner_for(wm.Level(10, 10), radius=0.7)
    _, waypoints, _ = planner.plan(profile, requests_between([(5, 5)], [(9.9, 5)]), 100)
    np.testing.assert_allclose(waypoints[["x", "y"]].tolist(), [(5, 5), (9.3, 5)])


def test_requests_that_make_no_sense_get_a_status():
    planner, profile = planner_for(wm.Level(10, 10))
    starts, goals = [(math.nan, 1), (1, 1), (-1, 1)], [(1, 1), (math.inf, math.nan), (1, 1)]
    for partial, middle in (False, "GOAL_BLOCKED"), (True, "PARTIAL"):
        results, _, _ = planner.plan(profile, requests_between(starts, goals, partial), 1000)
        assert [wm.PathStatus(s).name for s in results["status"]] == [
            "START_BLOCKED",
            middle,
            "START_BLOCKED",
        ]


@given(seeds, st.sampled_from([0.4, 0.7, 1.2]))
def test_routes_read_off_a_flow_are_walkable_and_no_dearer_than_it(seed, radius):
    rng = np.random.default_rng(seed)
    level = random_level(rng, walls=0.2 if radius < 0.5 else 0.02, links=3, fences=2)
    level.paint("mud", wm.Circle(rng.uniform(0, level.size), 4), cost=3)
    planner, profile = planner_for(level, radius=radius)
    goal, *starts = map(center, free_cells(level, rng, 8))
    requests = requests_between(starts, [goal] * 7)
    flow = pickle.loads(pickle.dumps(planner.flow(profile, np.array([goal]))))
    followed, searched = planner.follow(flow, requests, UNLIMITED), planner.plan(profile, requests, UNLIMITED)
    for (status, cost, waypoints), other in zip(routes(*followed[:2]), routes(*searched[:2]), strict=True):
        assert bool(wm.PathStatus(status)) == bool(wm.PathStatus(other[0]))
        if waypoints:
            x, y = waypoints[0][:2]
            assert waypoints[-1] == pytest.approx(other[2][-1])
            assert is_walkable(
                level, waypoints[0 if disc_fits(level.cell_states, x, y, radius) else 1 :], radius
            )
            assert radius > 0.5 or cost <= flow.costs[int(y) * level.columns + int(x)] + 1e-9


@given(seeds, st.sampled_from([0, 3.3, 9.1, math.inf]))
def test_spread_equals_dijkstra_up_to_its_limit(seed, limit):
    rng = np.random.default_rng(seed)
    level = random_level(rng, terrain=True, links=3)
    planner, profile = planner_for(level)
    for start in free_cells(level, rng, 2):
        expected = dijkstra(level, start)
        cells, costs = planner.spread(profile, *center(start), limit)
        assert len(cells) == np.count_nonzero(np.isfinite(expected) & (expected <= limit))
        np.testing.assert_allclose(costs, expected[cells[:, 1], cells[:, 0]])


def test_a_profile_can_ignore_terrain():
    level = wm.Level(4, 1)
    level.paint("lava", (1, 0), cost=math.inf)
    planner = Planner(grid_of(level))
    cells, costs = planner.spread(planner.profile(wm.Body(), ignores_terrain=True), 0.5, 0.5, 2)
    assert (cells[:, 0].tolist(), costs.tolist()) == ([0, 1, 2], [0, 1, 2])


@pytest.mark.parametrize("seed", range(6))
def test_regions_are_what_dijkstra_reaches(seed):
    rng = np.random.default_rng(seed)
    level = wm.Level.from_array(rng.random((70, 140)) < 0.4)
    planner, profile = planner_for(level)
    labels = planner.regions(profile)
    assert ((labels == 0) == (level.cell_states != 0)).all()
    for x, y in free_cells(level, rng, 3):
        assert ((labels == labels[y, x]) == np.isfinite(dijkstra(level, (x, y)))).all()


def test_a_users_field_gives_its_headings_and_its_recipe():
    level = wm.Level.from_text("..#.#.", cell_size=2)
    level.add(wm.Link((7, 1), (3, 1)))
    field = wm.Pathfinder(level).flow_field((1, 1))
    assert headings_of(field).tolist() == [[8, 4, 255, 4, 255, 255]]
    recipe = recipe_of(field)
    assert (recipe.grid, recipe.goals.tolist(), recipe.body) == (grid_of(level), [[0.5, 0.5]], wm.Body())
