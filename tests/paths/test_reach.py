"""Movement ranges, the nearest of many goals, and flow fields by other rules of movement."""

import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import waymind as wm
from tests.paths.twins import center, dijkstra, free_cells, random_level, seeds

Status = wm.PathStatus
diagonals = st.sampled_from([None, 0.5, 1, 2**0.5, 1.5, 3])


@settings(max_examples=80)
@given(seeds, diagonals, st.booleans())
def test_reach_is_dijkstra_and_each_of_its_paths_adds_up(seed, diagonal, cut_corners):
    rng = np.random.default_rng(seed)
    level = random_level(rng, terrain=rng.random() < 0.5, links=rng.integers(4))
    extra = rng.random((level.rows, level.columns)) if rng.random() < 0.3 else None
    (start,), limit = free_cells(level, rng, 1), rng.uniform(0, 25)
    costs = dijkstra(level, start, 0.0 if extra is None else extra, diagonal, cut_corners)
    options = {"diagonal_cost": diagonal, "cut_corners": cut_corners, "extra_cost": extra}
    reach = wm.Pathfinder(level).reach(center(start), limit, **options)
    assert reach.costs == pytest.approx(np.where(costs <= limit, costs, np.inf))
    assert sorted(reach.cells.tolist()) == sorted(np.argwhere(costs <= limit)[:, ::-1].tolist())
    assert (np.diff(reach.costs[tuple(reach.cells.T[::-1])]) >= 0).all()
    for x, y in free_cells(level, rng, 3) + rng.choice(reach.cells, 3).tolist():
        path = reach.path_to(center((x, y)))
        assert (bool(path), path.cost) == (costs[y, x] <= limit, reach.costs[y, x])
        if path:
            assert path.cells[[0, -1]].tolist() == [list(start), [x, y]]
            hops = [(level.cell_at(each.entry), level.cell_at(each.exit)) for each in path.crossings]
            for a, b in pairwise(map(tuple, path.cells.tolist())):
                assert (a, b) in hops or math.dist(a, b) <= (1.5 if diagonal else 1)
                assert costs[a[::-1]] < costs[b[::-1]]


@settings(max_examples=40)
@given(seeds, diagonals)
def test_a_flow_field_follows_its_rule_for_diagonals(seed, diagonal):
    rng = np.random.default_rng(seed)
    level = random_level(rng, terrain=rng.random() < 0.5)
    goal, cell = free_cells(level, rng, 2)
    field = wm.Pathfinder(level).flow_field(center(goal), diagonal_cost=diagonal)
    assert field.costs == pytest.approx(dijkstra(level, goal, diagonal=diagonal))
    while onward := field.next_cell(cell):
        assert math.dist(cell, onward) <= (1.5 if diagonal else 1)
        cell = onward
    assert cell == goal or field.cost_at(center(cell)) == math.inf


def test_the_goals_of_a_flow_field_may_be_shapes_and_points_alike():
    finder = wm.Pathfinder(wm.Level(9, 1, 10))
    assert finder.flow_field(wm.Box((10, 5), (20, 10))).costs.tolist() == [[0, 0, *range(10, 80, 10)]]
    assert finder.flow_field([(85, 5), wm.Circle((5, 5), 1)]).costs.tolist() == [
        [0, 10, 20, 30, 40, 30, 20, 10, 0]
    ]


def test_reach_is_in_world_units_counts_its_limit_and_outlasts_edits():
    level = wm.Level(9, 9, 0.1, origin=(5, 5))
    finder = wm.Pathfinder(level)
    reach = finder.reach((5.45, 5.45), 0.3, diagonal_cost=None)
    level.set_cells((5, 4), True)
    finder.reach((5.05, 5.05), 9)
    assert len(reach.cells) == 25
    assert reach.path_to((5.75, 5.45)).cells.tolist() == [[4, 4], [5, 4], [6, 4], [7, 4]]
    assert reach.path_to((5.85, 5.45)).status is Status.UNREACHABLE


def test_reach_goes_over_fences_and_round_blocked_cells():
    level = wm.Level.from_text("..f..\n#####", legend={"f": {"traversal": "jump", "height": 1}})
    finder = wm.Pathfinder(level)
    path = finder.reach((0.5, 0.5), 9).path_to((4.5, 0.5))
    assert (path.cost, path.crossings) == (5, finder.find_cells((0, 0), (4, 0)).crossings)
    assert finder.reach((0.5, 0.5), 9, blocked=(1, 0)).cells.tolist() == [[0, 0]]
    from_a_wall = finder.reach((0.5, 1.5), 9)
    assert (from_a_wall.cells.shape, from_a_wall.path_to((0.5, 0.5)).status) == ((0, 2), Status.START_BLOCKED)


def test_reach_and_nearest_look_at_no_more_than_they_must():
    finder = wm.Pathfinder(wm.Level(600, 600))
    assert finder.reach((300.5, 300.5), 4).path_to((301, 301)).expanded < 60
    assert finder.nearest((300.5, 300.5), [(9, 9), (304.5, 300.5)]).expanded < 120


@settings(max_examples=40)
@given(seeds)
def test_nearest_ends_in_the_cheapest_cell_beside_any_goal(seed):
    rng = np.random.default_rng(seed)
    level = random_level(rng, terrain=True, links=2)
    (start,), goals = free_cells(level, rng, 1), rng.integers(0, (level.columns, level.rows), (4, 2))
    costs = np.pad(dijkstra(level, start), (0, 1), constant_values=math.inf)
    beside = [
        min(costs[y + dy, x + dx] for dx, dy in [(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]) for x, y in goals
    ]
    path = wm.Pathfinder(level).nearest(center(start), goals + 0.5, within=1)
    assert path.cost == pytest.approx(min(beside))
    if path:
        assert beside[path.goal_index] == pytest.approx(min(beside))
        assert math.dist(path.points[-1], goals[path.goal_index] + 0.5) <= 1


def test_nearest_does_not_reach_through_a_wall_or_into_another_area():
    level = wm.Level.join({"here": wm.Level.from_text("..#.\n..#.\n...."), "there": wm.Level.from_text("#.")})
    finder, (here, there) = wm.Pathfinder(level), level.areas.values()
    path = finder.nearest(here.to_level((1.5, 0.5)), here.to_level([(3.5, 0.5)]), within=2)
    assert here.from_level(path.points[-1]) == (3.5, 2.5)
    assert not finder.nearest(here.to_level((1.5, 0.5)), [there.to_level((0.5, 0.5))], within=99)


def test_nearest_says_why_it_has_no_path():
    finder = wm.Pathfinder(wm.Level.from_text(".#."))
    cases = [
        ((0.5, 0.5), []),
        ((0.5, 0.5), [(2.5, 0.5)]),
        ((0.5, 0.5), [(1.5, 0.5)]),
        ((1.5, 0.5), [(0.5, 0.5)]),
    ]
    paths = [finder.nearest(*case) for case in cases]
    assert [path.status.name for path in paths] == [
        "UNREACHABLE",
        "UNREACHABLE",
        "GOAL_BLOCKED",
        "START_BLOCKED",
    ]
    assert {(path.goal_index, path.cost, len(path.points)) for path in paths} == {(None, math.inf, 0)}


def test_nearest_runs_from_the_very_start_to_the_very_goal():
    finder, ends = wm.Pathfinder(wm.Level(9, 3, 2)), [(1.2, 3.1), (14.9, 2.9)]
    path = finder.nearest(ends[0], [(17, 5), ends[1]])
    assert (path.goal_index, path.points[[0, -1]].tolist()) == (1, [list(end) for end in ends])
    assert path.cost == pytest.approx(path.length)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda finder: finder.reach((1, 1), -1), wm.InputError, "max_cost"),
        (lambda finder: finder.reach((1, 1), math.nan), wm.InputError, "max_cost"),
        (lambda finder: finder.reach((-1, 1), 1), wm.OffLevelError, "start"),
        (lambda finder: finder.reach((1, 1), 1, diagonal_cost=0), wm.InputError, "diagonal_cost"),
        (lambda finder: finder.reach((1, 1), 1).path_to((999, 1)), wm.OffLevelError, "point"),
        (lambda finder: finder.nearest((1, 1), [(1, 1), (1, 999)]), wm.OffLevelError, r"goals\[1\]"),
        (lambda finder: finder.nearest((1, 1), [(1, 1)], within=-1), wm.InputError, "within"),
        (lambda finder: finder.nearest((1, 1), [(1, 1)] * 999, within=1e9), wm.LimitError, "within range"),
        (lambda finder: finder.flow_field((1, 1), diagonal_cost=-1), wm.InputError, "diagonal_cost"),
    ],
)
def test_bad_input_is_refused_by_name(call, error, cause):
    with pytest.raises(error, match=cause):
        call(wm.Pathfinder(wm.Level(200, 200)))


@pytest.mark.parametrize("radius", [0.9, 1.4])
def test_the_reach_of_a_wide_body_is_even_about_its_start(radius):
    costs = wm.Pathfinder(wm.Level(13, 13)).reach((6.5, 6.5), 3, wm.Body(radius)).costs
    assert costs[6, 6] == 0
    assert costs == pytest.approx(costs[::-1, ::-1])


def test_a_blocked_shape_keeps_to_its_area():
    level = wm.Level.join({name: wm.Level(5, 5) for name in "ab"})
    a, b = level.areas.values()
    assert wm.Pathfinder(level).reachable(*b.to_level([(1, 1), (4, 4)]), wm.Circle(a.to_level((4, 4)), 99))
