"""The kernels of traffic against slow, obvious twins."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import waymind as wm
from tests.paths.twins import seeds
from waymind.core.arrays import ByteGrid, new_table
from waymind.core.jit import kernel
from waymind.level.clearance import free_distance
from waymind.level.level import grid_of
from waymind.motion.bodies import Bodies, BodyRow
from waymind.motion.precedence import FOLLOWS, LEADS, MEETS, relation
from waymind.paths.delays import DELAY_UNIT, edge_index, new_delays
from waymind.paths.planner import Planner
from waymind.paths.records import RequestRow
from waymind.world.traffic.portals import Leg, Portals, list_on_leg, new_portals

SIDE = 10


@kernel
def _free_distance(states: ByteGrid, x: float, y: float, angle: float, limit: float) -> float:
    return free_distance(states, x, y, math.cos(angle), math.sin(angle), limit)


@kernel
def _list_on_leg(
    states: ByteGrid, x: float, y: float, u: float, v: float, widest: float, out: Portals
) -> int:
    return list_on_leg(states, Leg(x, y, u, v, 0.0), widest, math.inf, out, 0)


@kernel
def _relations(bodies: Bodies) -> tuple[int, int]:
    return relation(bodies[0], bodies[1]), relation(bodies[1], bodies[0])


def steps_along(start, end):
    """Each step from cell to cell, with its distance, from where the line cuts the grid's lines."""
    axes = np.flatnonzero(end - start)
    cuts = [(line - start[axis]) / (end - start)[axis] for axis in axes for line in range(SIDE + 1)]
    cuts = sorted({0, 1, *(cut for cut in cuts if 0 < cut < 1)})
    cells = [np.floor(start + (end - start) * (a + b) / 2).astype(int) for a, b in itertools.pairwise(cuts)]
    distances = np.array(cuts[1:-1]) * math.dist(start, end)
    return [(a, b - a, far) for (a, b), far in zip(itertools.pairwise(cells), distances, strict=True)]


def is_free(walls, cell):
    return 0 <= cell.min() <= cell.max() < SIDE and not walls[cell[1], cell[0]]


@given(seeds, st.floats(0, 8))
def test_free_distance_is_that_to_the_first_solid_sample(seed, limit):
    rng = np.random.default_rng(seed)
    walls, start, angle = rng.random((SIDE, SIDE)) < 0.2, rng.uniform(0, SIDE, 2), rng.uniform(0, 7)
    found, direction = (
        _free_distance(walls.astype(np.uint8), *start, angle, limit),
        (np.cos(angle), np.sin(angle)),
    )

    def is_free_at(distance):
        return is_free(walls, np.floor(start + distance * np.array(direction)).astype(int))

    assert found == 0 or all(is_free_at(distance) for distance in np.linspace(0, found * (1 - 1e-9), 100))
    assert found == limit or not is_free_at(found + 1e-9)


@given(seeds, st.floats(0.5, 6))
def test_portals_are_the_short_runs_of_open_edges_that_a_line_crosses(seed, widest):
    rng = np.random.default_rng(seed)
    walls, (start, end), expected = rng.random((SIDE, SIDE)) < 0.25, rng.uniform(0, SIDE, (2, 2)), []
    for cell, step, distance in steps_along(start, end):
        row = [cell + offset * np.abs(step[::-1]) for offset in range(-SIDE, SIDE + 1)]
        is_open = [is_free(walls, each) and is_free(walls, each + step) for each in row]
        first, stop = SIDE + 1 - is_open[SIDE::-1].index(False), is_open.index(False, SIDE)
        if 0 < stop - first < widest:
            expected.append((edge_index(SIDE, *row[first], *step), stop - first, pytest.approx(distance)))
    portals = new_portals()
    count = _list_on_leg(walls.astype(np.uint8), *start, *end, widest, portals)
    assert portals[["edge", "span", "distance"]][:count].tolist() == expected


@pytest.mark.parametrize("weight", [1.0, 1.3])
@given(seed=seeds)
def test_a_path_round_delays_is_no_dearer_than_the_cheapest_by_steps(weight, seed):
    """Delays lie on two lines across the level, as they do on portals, and differ by direction."""
    rng, delays = np.random.default_rng(seed), new_delays(SIDE * SIDE)
    walls = np.zeros((SIDE, SIDE), bool)
    for column in 3, 6:
        walls[:, column] = True
        for row in rng.choice(range(0, SIDE, 2), 3, replace=False):
            walls[row, column] = False
            for across in 1, -1:
                delays[edge_index(SIDE, column, row, across, 0)] = rng.integers(0, 8 / DELAY_UNIT)

    def delay_of(cell, step):
        return delays[edge_index(SIDE, *cell, *step)] * DELAY_UNIT

    graph = np.where(np.eye(SIDE * SIDE), 0, np.inf)
    for cell, step in itertools.product(np.argwhere(~walls.T), np.argwhere(np.ones((3, 3))) - 1):
        if step.any() and all(is_free(walls, cell + step * part) for part in ((1, 0), (0, 1), (1, 1))):
            delay = 0 if step.all() else delay_of(cell, step)
            graph[cell @ (1, SIDE), (cell + step) @ (1, SIDE)] = np.hypot(*step) + delay
    ends = rng.permutation([(1, rng.integers(SIDE)), (8, rng.integers(SIDE))])
    planner, request = Planner(grid_of(wm.Level.from_array(walls))), new_table(RequestRow, 1)
    request[0] = *(ends.ravel() + 0.5), False
    points, _ = planner.plan_round_delays(planner.profile(wm.Body()), request, None, delays, 1000, weight)
    legs = list(itertools.pairwise(np.column_stack([points["x"], points["y"]]) + np.array([1e-7, 3e-7])))
    cost = sum(
        math.dist(*leg) + sum(delay_of(cell, step) for cell, step, _ in steps_along(*leg)) for leg in legs
    )
    for middle in range(SIDE * SIDE):  # Floyd and Warshall
        graph = np.minimum(graph, graph[:, [middle]] + graph[middle])
    least = graph[tuple(ends @ (1, SIDE))]
    assert 0.7 * least < cost <= weight * least + 1e-6


@given(seeds)
def test_two_bodies_agree_on_who_leads(seed):
    rng, bodies = np.random.default_rng(seed), new_table(BodyRow, 2)
    for name in "x", "y", "vx", "vy", "desired_vx", "desired_vy":
        bodies[name] = rng.permutation([0, 1, 3])[:2]
    angles = rng.choice([0, 0, 0.5, 3], 2)
    bodies["way_x"], bodies["way_y"], bodies["mass"] = (
        np.cos(angles),
        np.sin(angles),
        rng.choice([1, 1, 2], 2),
    )
    answers = _relations(bodies)
    assert answers in {(MEETS, MEETS), (LEADS, FOLLOWS), (FOLLOWS, LEADS)}
    if answers[0] == LEADS:
        way = np.cos(angles).sum(), np.sin(angles).sum()
        assert np.dot(way, (bodies["x"][0] - bodies["x"][1], bodies["y"][0] - bodies["y"][1])) >= -1e-6
        assert bodies["mass"][0] >= bodies["mass"][1]
