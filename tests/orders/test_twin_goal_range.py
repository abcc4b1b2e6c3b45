"""The geometry of ranges, against plain geometry in complex numbers."""

import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

import waymind as wm
from tests.paths.twins import clearance, random_box, seeds
from waymind.core.jit import kernel
from waymind.world.navigation.goal_range import (
    Ground,
    cells_round_range,
    ground_of,
    is_in_range,
    nearest_of_goal,
    pulled_into_range,
)
from waymind.world.store.tables import Tables, rows_of

SIDE = 14
kinds = st.sampled_from(["point", "box", "circle", "polygon", "line"])


@kernel
def compiled_survey(tables: Tables, ground: Ground, x: float, y: float):
    agent = rows_of(tables, 0)
    return (
        nearest_of_goal(agent, ground.edges, x, y),
        is_in_range(agent, ground, x, y, 0.0),
        pulled_into_range(agent, ground.edges, x, y),
        cells_round_range(agent, ground, x, y, 1e9),
    )


def surveyor(level, goal, within=0):
    """A function of a point: the nearest of the goal, if it is in range, it pulled into range, and bounds."""
    world = wm.World(level)
    world.spawn((1, 1)).go_to(goal, within)
    state = world._sim.state
    return lambda point: compiled_survey(state.tables, ground_of(state, state.grid), *map(float, point))


def random_goal(rng, kind):
    """Corners lie on half cells now and then, as the points that are tried do, to bring about ties."""
    corners = rng.uniform(1, SIDE - 1, (rng.integers(3, 8), 2))
    corners = (2 * corners).round() / 2 if rng.random() < 0.5 else corners
    if kind == "box":
        return wm.Box(corners[0], rng.choice([0, 1, 5], 2), angle=rng.choice([0, 90, 33]))
    if kind == "circle":
        return wm.Circle(corners[0], rng.choice([0, 0.7, 4]))
    return tuple(corners[0]) if kind == "point" else wm.Polygon(corners, closed=kind == "polygon")


def random_points(rng):
    return np.vstack([rng.uniform(0, SIDE, (12, 2)), rng.integers(1, 2 * SIDE, (12, 2)) / 2])


def gap_to(goal, point):
    """From the goal's edge, and negative inside."""
    if isinstance(goal, tuple):
        return np.hypot(*np.subtract(point, goal))
    if isinstance(goal, wm.Circle):
        return gap_to(tuple(goal.center), point) - goal.radius
    starts = (np.array(goal.points) - point) @ [1, 1j]
    is_closed, ends = getattr(goal, "closed", True), np.roll(starts, -1)
    if not is_closed:
        starts, ends = starts[:-1], ends[:-1]
    shares = (-starts / np.where(starts == ends, 1, ends - starts)).real.clip(0, 1)
    distance = np.abs(starts + shares * (ends - starts)).min()
    is_inside = is_closed and distance > 0 and round(np.angle(ends / starts).sum() / (2 * np.pi)) % 2
    return -distance if is_inside else distance


@settings(max_examples=15)
@given(seeds, kinds)
def test_the_nearest_point_of_a_goal_is_on_its_edge_and_as_far_as_geometry_says(seed, kind):
    rng = np.random.default_rng(seed)
    goal = random_goal(rng, kind)
    survey = surveyor(wm.Level(SIDE, SIDE), goal)
    for point in random_points(rng):
        x, y, gap = survey(point)[0]
        assert gap == pytest.approx(gap_to(goal, point), abs=1e-9)
        if tuple(point) != getattr(goal, "center", None):  # from where no one point of a rim is nearest
            assert np.hypot(*point - (x, y)) == pytest.approx(abs(gap), abs=1e-9)
            assert gap_to(goal, (x, y)) == pytest.approx(0, abs=1e-9)


@settings(max_examples=15)
@given(seeds, st.sampled_from(["box", "circle", "polygon", "line"]))
def test_beside_an_obstacle_is_counted_from_its_cells(seed, kind):
    rng, level = np.random.default_rng(seed), wm.Level(SIDE, SIDE)
    obstacle = level.add(random_goal(rng, kind))
    cells, survey = np.argwhere(level.cell_states != 0)[:, ::-1], surveyor(level, obstacle)
    assume(len(cells))
    for point in random_points(rng):
        distance = np.hypot(*(point - point.clip(cells, cells + 1)).T).min()
        assert max(survey(point)[0][2], 0) == pytest.approx(distance, abs=1e-9)


@settings(max_examples=15)
@given(seeds, kinds, st.sampled_from([0, 0.4, 3]))
def test_a_point_is_in_range_if_it_is_near_enough_with_no_wall_between(seed, kind, within):
    rng = np.random.default_rng(seed)
    goal, walls = random_goal(rng, kind), rng.random((SIDE, SIDE)) < 0.15
    survey = surveyor(wm.Level.from_array(walls), goal, within)
    for point in rng.uniform(0, SIDE, (40, 2)):
        (x, y, _), is_in, _, (left, top, right, bottom) = survey(point)
        gap = gap_to(goal, point)
        if not 0 < gap <= within:
            assert is_in == (gap <= 0)
        elif clearance(walls, point, (x, y)) > 0.1:
            assert is_in
        elif clearance(walls, (x, y), (x, y)) > 0.02 and clearance(walls, point, point) > 0:
            assert not (is_in and clearance(walls, point, (x, y)) == 0)
        assert gap > within or (left <= point[0] < right and top <= point[1] < bottom)


@example(509173, 2)
@settings(max_examples=15)
@given(seeds, st.sampled_from([0, 2]))
def test_an_obstacle_is_not_a_wall_between_itself_and_those_beside_it(seed, within):
    rng, level = np.random.default_rng(seed), wm.Level(SIDE, SIDE)
    survey = surveyor(level, level.add(random_box(level, rng)), within)
    for point in rng.uniform(0, SIDE, (60, 2)):
        (*nearest, gap), is_in, *_ = survey(point)
        if level.is_free(point) and level.contains(nearest):
            assert is_in == (gap <= max(within, 1.25 * 0.4))


@settings(max_examples=15)
@given(seeds, kinds, st.sampled_from([0.01, 0.4, 3]))
def test_a_point_is_pulled_just_into_range_and_no_farther(seed, kind, within):
    rng = np.random.default_rng(seed)
    goal = random_goal(rng, kind)
    survey = surveyor(wm.Level(SIDE, SIDE), goal, within)
    for point in random_points(rng):
        pulled = survey(point)[2]
        assert gap_to(goal, pulled) <= within
        assert np.hypot(*point - pulled) <= max(gap_to(goal, point) - within + 0.05, 0)
