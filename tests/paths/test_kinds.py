"""Bodies share a lattice, and one is built a part at a time, with the answers of one that is made afresh."""

import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import waymind as wm
from tests.paths.test_planner import requests_between, routes
from tests.paths.twins import center, dijkstra, free_cells, random_level, seeds
from waymind.core.arrays import are_equal
from waymind.level.clearance import sweep_is_clear
from waymind.level.level import grid_of
from waymind.paths.graph.cache import build_work
from waymind.paths.graph.lattice import OPEN, ROUGH
from waymind.paths.graph.snap import snapped
from waymind.paths.planner import UNLIMITED, WALKING_RULES, Planner
from waymind.paths.records import NO_TRAVERSAL
from waymind.paths.search.flood import IS_BROKEN, LEADS_ON, Flood

NAMES = "road", "grass", "mud", "water"
COSTS = 0.5, 1.0, 1.0, 2.0, 3.0, math.inf


def paint(level, rng):
    patch = wm.Box(rng.uniform(0, level.columns, 2), rng.uniform(1, 9, 2))
    level.paint(str(rng.choice(NAMES)), patch, cost=rng.choice(COSTS))


def any_body(rng, **fields):
    return wm.Body(costs={name: rng.choice(COSTS) for name in NAMES if rng.random() < 0.5}, **fields)


def edit(level, rng):
    place, size = rng.uniform(0, level.columns, 2), rng.uniform(1, 5, 2)
    if (choice := rng.integers(6)) == 0:
        paint(level, rng)
    elif choice == 1:
        level.add(wm.Link(place, rng.uniform(0, level.columns, 2), one_way=bool(rng.integers(2))))
    elif choice == 2 and level.obstacles():
        level.remove(level.obstacles()[rng.integers(len(level.obstacles()))])
    elif choice == 3:
        level.set_cells(wm.Box(place, size), bool(rng.integers(2)))
    else:
        level.add(wm.Box(place, (1, size[1]), traversal="jump" if choice == 4 else wm.Door()))


@given(seeds)
def test_a_shared_lattice_has_each_bodys_own_costs_and_is_rough_wherever_those_change(seed):
    rng = np.random.default_rng(seed)
    level = wm.Level.from_array(rng.random((20, 20)) < 0.1)
    planner, grid = Planner(grid_of(level)), grid_of(level)
    for _ in range(12):
        paint(level, rng)
        body = any_body(rng)
        lattice = planner.lattice(planner.profile(body))
        terrains = [grid.stacks.contents[stack].terrain for stack in grid.stack_ids.ravel()]
        costs = np.array([body.costs.get(name, cost) for name, cost, _ in terrains]).reshape(20, 20)
        flags = lattice.nodes["flags"].reshape(20, 20)
        is_open = flags & OPEN != 0
        assert (is_open == ((level.cell_states == 0) & (costs < math.inf))).all()
        assert (lattice.stack_costs[grid.stack_ids][is_open] == costs[is_open]).all()
        assert lattice.least_cost == costs[is_open].min()
        assert lattice.uniform == (len(set(costs[is_open])) == 1)
        for row, column in np.argwhere(is_open & (flags & ROUGH == 0)):
            around = np.s_[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]
            assert (costs[around][is_open[around]] == costs[row, column]).all()


@given(seeds)
def test_no_answer_depends_on_who_has_asked_before(seed):
    rng = np.random.default_rng(seed)
    level = wm.Level.from_array(rng.random((20, 20)) < 0.15)
    finder = wm.Pathfinder(level)
    for _ in range(12):
        edit(level, rng)
        body, ends = any_body(rng, radius=rng.uniform(0, 0.5)), rng.uniform(0, 20, (2, 2))
        path, fresh = (each.find(*ends, body) for each in (finder, wm.Pathfinder(level)))
        assert (path.cost, path.expanded) == (fresh.cost, fresh.expanded)
        assert path.points.tolist() == fresh.points.tolist()


@pytest.mark.parametrize("mud", [1, 3])
def test_bodies_that_differ_in_finite_costs_are_one_kind(mud):
    level = wm.Level(30, 3)
    level.paint("mud", wm.Box((15, 1.5), (2, 3)), cost=mud)
    finder = wm.Pathfinder(level)
    for cost in np.linspace(1.5, 9, 40).tolist():
        body = wm.Body(costs={"mud": cost, f"unknown {cost}": 2})
        assert finder.find((0.5, 1.5), (29.5, 1.5), body).cost == pytest.approx(27 + 2 * cost)
    assert len(finder._planner._caches) == 1


@pytest.mark.parametrize(("speckles", "costs"), [(1, {"mud": 7}), (4, {"gravel": 1, "mud": 7})])
def test_ground_that_is_even_for_a_body_is_jumped_over(speckles, costs):
    level = wm.Level(90, 90)
    level.paint("gravel", np.random.default_rng(0).random((90, 90)) < 0.5, cost=speckles)
    level.paint("mud", (89, 0), cost=3)
    level.add(wm.Box((45, 40), (2, 80)))
    assert wm.Pathfinder(level).find((5, 5), (80, 20), wm.Body(costs=costs)).expanded < 30


@given(seeds)
def test_the_ends_of_links_are_fitted_to_each_radius(seed):
    rng = np.random.default_rng(seed)
    level = wm.Level.from_array(rng.random((12, 12)) < 0.3)
    points = rng.uniform(0, 11.4, (30, 2, 2))
    points = np.where(rng.random(points.shape) < 0.3, points.round(), points)
    ends = {level.add(wm.Link(*pair, cost=1)).id: pair for pair in points}
    planner = Planner(grid_of(level))
    for radius in 0.5, 0, *rng.uniform(0, 0.5, 3):
        level.set_cells(tuple(rng.integers(12, size=2).tolist()), bool(rng.integers(2)))
        lattice, expected = planner.lattice(planner.profile(wm.Body(radius))), set()
        for link, pair in ends.items():
            nodes, places = snapped(lattice, pair, are_starts=False)
            for way in (1, -1) if len(nodes) == 2 else ():
                expected.add((link, *nodes[::way], *places[::way].ravel()))
        fields = ["obstacle", "source", "target", "entry_x", "entry_y", "exit_x", "exit_y"]
        assert set(lattice.hops[fields].tolist()) == expected


@given(seeds, st.sampled_from([0.4, 0.8, 1.5]), st.integers(1, 30))
def test_a_lattice_that_is_built_in_parts_through_edits_is_as_one_built_at_once(seed, radius, parts):
    rng = np.random.default_rng(seed)
    level = wm.Level.from_array(rng.random((70, 70)) < 0.03)
    for _ in range(20):
        edit(level, rng)
    planner, fresh = Planner(grid_of(level)), Planner(grid_of(level))
    profile = planner.profile(any_body(rng, radius=radius))
    for part in range(rng.integers(parts + 1)):
        work = build_work(planner.grid, planner.kind_of(profile))
        planner.lattice_cache(profile).build(work * (part + 1) // parts)
        edit(level, rng)
    assert (planner.regions(profile) == fresh.regions(profile)).all()
    ours, theirs = planner.lattice(profile), fresh.lattice(profile)
    assert are_equal(ours.nodes[["flags", "moves"]], theirs.nodes[["flags", "moves"]])
    assert are_equal(ours.hops, theirs.hops)
    assert (ours.boards == theirs.boards).all()


@given(seeds, st.sampled_from([1, 7, 200]))
def test_a_field_that_is_flooded_in_parts_gives_the_cheapest_paths(seed, budget):
    rng = np.random.default_rng(seed)
    level = random_level(rng, terrain=True, links=3)
    goal, *starts = free_cells(level, rng, 8)
    planner, requests = Planner(grid_of(level)), requests_between(map(center, starts), [(0, 0)] * 7)
    profile = planner.profile(wm.Body())
    lattice = planner.lattice(profile)
    flood = Flood(lattice, np.array([center(goal)], float), 0, 0.0)
    while not flood.is_finished:
        costs = flood.costs.reshape(level.rows, level.columns)
        assert flood.advance(planner.flooder(), lattice, WALKING_RULES, budget) <= budget + 32
    for start in starts:
        assert costs[start[::-1]] == pytest.approx(dijkstra(level, start)[goal[::-1]])
    field, outcomes, _ = flood.walk(lattice, WALKING_RULES, requests, UNLIMITED)
    results = planner.trace(profile, lattice, field, requests, UNLIMITED)[0]
    assert IS_BROKEN not in outcomes
    assert (results["cost"] <= np.array([costs[start[::-1]] for start in starts]) + 1e-9).all()


@given(seeds, st.booleans())
def test_no_path_down_an_old_or_a_made_up_field_meets_a_wall(seed, is_made_up):
    rng = np.random.default_rng(seed)
    level, radius = wm.Level.from_array(rng.random((20, 20)) < 0.1), 0.4
    planner = Planner(grid_of(level))
    profile = planner.profile(wm.Body(radius))
    flood = Flood(planner.lattice(profile), rng.uniform(0, 20, (3, 2)), 0, 0.0)
    while not flood.is_finished:
        edit(level, rng)
        flood.advance(planner.flooder(), planner.lattice(profile), WALKING_RULES, 40)
    if is_made_up:
        flood.headings[rng.integers(400, size=100)] = rng.integers(12, size=100)
    edit(level, rng)
    lattice = planner.lattice(profile)
    starts = np.argwhere(lattice.nodes["flags"].reshape(20, 20) & OPEN)[::9, ::-1] + 0.5
    requests = requests_between(starts, starts)
    field, outcomes, _ = flood.walk(lattice, WALKING_RULES, requests, UNLIMITED, mends=seed % 3 > 0)
    results, points, _ = planner.trace(profile, lattice, field, requests[outcomes == LEADS_ON], UNLIMITED)
    for _, _, waypoints in routes(results, points):
        for a, b in pairwise(waypoints):
            assert a[2] != NO_TRAVERSAL or sweep_is_clear(planner.grid.open_states, *a[:2], *b[:2], radius)


@given(seeds)
def test_an_old_field_is_mended_round_a_crate_wherever_that_is_put(seed):
    rng, level = np.random.default_rng(seed), wm.Level(40, 40)
    planner, crate = Planner(grid_of(level)), level.add(wm.Box((20, 20), rng.uniform(1, 7, 2)))
    profile = planner.profile(wm.Body())
    flood = Flood(planner.lattice(profile), np.array([[38.5, 20.5]]), 0, 0.0)
    flood.advance(planner.flooder(), planner.lattice(profile), WALKING_RULES, UNLIMITED)
    requests = requests_between([(0.5, y + 0.5) for y in range(40)], [(0, 0)] * 40)
    for _ in range(5):
        level.move(crate, rng.uniform(9, 31, 2))
        outcomes = flood.walk(planner.lattice(profile), WALKING_RULES, requests, UNLIMITED, mends=True)[1]
        assert (outcomes == LEADS_ON).all()


def test_a_flood_whose_heap_has_to_grow_goes_on_where_it_was():
    level = wm.Level(40, 40)
    level.paint("bog", np.random.default_rng(0).random((40, 40)) < 0.5, cost=500)
    finder = wm.Pathfinder(level)
    flooder = finder._planner.flooder()
    flooder._heap = flooder._heap[:1].copy()
    assert finder.flow_field([(20.5, 20.5)]).costs == pytest.approx(dijkstra(level, (20, 20)))
    assert len(flooder._heap) > 100
