import copy
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import waymind as wm
from tests.paths.twins import center, free_cells, route


@pytest.fixture
def maze():
    walls = np.random.default_rng(1).random((90, 120)) < 0.25
    walls[:4, :4] = walls[-4:, -4:] = False
    return wm.Level.from_array(walls)


def test_world_units_scale_everything_and_the_ends_are_exact():
    level = wm.Level.from_text(".....\n.###.\n.....", cell_size=0.3, origin=(-7.1, 0.7))
    start, goal = (-6.97, 1.13), (-5.76, 1.17)
    path = wm.Pathfinder(level).find(start, goal, smooth=False)
    assert path.points[[0, -1]].tolist() == [list(start), list(goal)]
    assert path.cost == pytest.approx(path.length) == pytest.approx(1.8, abs=0.07)
    assert wm.Pathfinder(level).flow_field(goal).cost_at(start) == pytest.approx(1.8)


def test_a_body_has_its_own_terrain_costs():
    level = wm.Level(9, 3)
    level.paint("water", wm.Box((4.5, 1), (1, 2)), cost=10)
    finder, ends = wm.Pathfinder(level), ((0.5, 0.5), (8.5, 0.5))
    assert 8.5 < finder.find(*ends).cost < 10
    assert finder.find(*ends, wm.Body(costs={"water": 1})).cost == pytest.approx(8)
    level.paint("water", (4, 2))
    assert finder.find(*ends).cost == pytest.approx(17)
    cat = wm.Body(costs={"water": math.inf})
    assert finder.find(*ends, cat).status is wm.PathStatus.UNREACHABLE
    assert finder.find(ends[0], (4.5, 0.5), cat).status is wm.PathStatus.GOAL_BLOCKED
    assert finder.find((4.4, 0.5), ends[0], cat), "a body that has been pushed onto it can leave"


def test_a_budget_counts_expanded_cells(maze):
    finder, ends = wm.Pathfinder(maze), ((0.5, 0.5), (119.5, 89.5))
    whole = finder.find(*ends)
    assert route(finder.find(*ends, budget=whole.expanded)) == route(whole)
    for budget in 0, 10, whole.expanded - 1:
        path = finder.find(*ends, budget=budget)
        assert (path.status, path.expanded, len(path.points)) == (wm.PathStatus.OUT_OF_BUDGET, budget, 0)
    begun = finder.find(*ends, partial=True, budget=100)
    assert begun.status is wm.PathStatus.OUT_OF_BUDGET
    assert math.dist(begun.points[-1], ends[1]) < math.dist(*ends) - 5


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_find_many_equals_find(maze, threads):
    maze.add(wm.Box((60, 45), (1, 200), height=1, traversal="jump"))
    starts, goals = np.random.default_rng(2).uniform(0, maze.size, (2, 70, 2))
    finder = wm.Pathfinder(maze)
    many = finder.find_many(starts, goals, threads=threads)
    assert list(map(route, many)) == [route(finder.find(*ends)) for ends in zip(starts, goals, strict=True)]
    assert finder.find_many([], []) == finder.find_many([], (1, 1)) == []


def test_one_pathfinder_can_be_called_from_many_threads(maze):
    finder, pairs = wm.Pathfinder(maze), np.random.default_rng(3).uniform(0, maze.size, (200, 2, 2))
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda ends: route(finder.find(*ends)), pairs))
    assert found == [route(finder.find(*ends)) for ends in pairs]


def test_reachable_answers_whether_a_tower_would_seal_the_route():
    level = wm.Level.from_text("..#..\n.....\n..#..")
    finder, version = wm.Pathfinder(level), level.version
    assert finder.reachable((0.5, 0.5), (4.5, 0.5)) is True
    assert finder.reachable((0.5, 0.5), (4.5, 0.5), blocked=(2, 1)) is False
    assert finder.reachable([(0.5, 0.5), (3.5, 0.5)], (4.5, 0.5), wm.Circle((2.5, 1.5), 0.2)).tolist() == [
        0,
        1,
    ]
    assert level.version == version


def test_find_cells_fits_one_cell_of_a_subdivided_level():
    level = wm.Level.from_array(np.zeros((1, 4)), 0.25, tile_size=1)
    assert wm.Pathfinder(level).find_cells((0, 0), (3, 0)).cells.tolist() == [[0, 0], [1, 0], [2, 0], [3, 0]]


def test_many_kinds_of_body_share_one_pathfinder(maze):
    finder, ends = wm.Pathfinder(maze), ((1.5, 1.5), (118.5, 88.5))
    maze.add(wm.Link((3.9, 3.9), (116.1, 86.1), cost=1))
    for index in [*range(70), 0]:
        body = wm.Body(radius=0.1 + index % 9 / 10, costs={f"terrain {index // 2}": 2} if index % 5 else None)
        assert route(finder.find(*ends, body)) == route(wm.Pathfinder(maze).find(*ends, body))


def test_long_routes_and_wide_searches_get_the_room_that_they_need():
    walls = np.zeros((3, 2001), bool)
    walls[:2, 1::4] = walls[1:, 3::4] = True
    assert (
        wm.Pathfinder(wm.Level.from_array(walls)).find((0.5, 0.5), (2000.5, 0.5), smooth=False).cost >= 4000
    )
    finder, extra = wm.Pathfinder(wm.Level(400, 400)), np.random.default_rng(0).random((400, 400)) ** 8 * 1e5
    cost = finder.find((200.5, 200.5), (0.5, 0.5), smooth=False, extra_cost=extra).cost
    assert finder.flow_field((200.5, 200.5), extra_cost=extra).costs[0, 0] == pytest.approx(cost)


@pytest.mark.parametrize("shape", [(1, 1), (1, 64), (65, 1), (128, 64)])
@pytest.mark.parametrize("wall", [False, True])
def test_levels_of_awkward_sizes(shape, wall):
    level = wm.Level.from_array(np.full(shape, wall))
    finder, far = wm.Pathfinder(level), np.nextafter(level.size, 0)
    for smooth in False, True:
        assert (
            bool(finder.find((0, 0), far, smooth=smooth))
            == bool(finder.find(far, (0, 0), smooth=smooth))
            != wall
        )
    assert not finder.find((0, 0), far, wm.Body(radius=33), partial=True)
    assert np.isinf(finder.flow_field(far).costs).all() == wall


def test_results_are_snapshots_and_survive_copying(maze):
    maze.add(wm.Box((60, 45), (1, 200), height=1, traversal="jump"))
    finder, ends = wm.Pathfinder(maze), ((0.5, 0.5), (119.5, 89.5))
    path, field = finder.find(*ends), finder.flow_field(ends[1])
    copies = copy.deepcopy((finder, path, field)), pickle.loads(pickle.dumps((finder, path, field)))
    maze.add(wm.Box((30, 45), (1, 200)))
    assert not finder.find(*ends)
    for other_finder, other_path, other_field in copies:
        assert route(other_finder.find(*ends)) == route(other_path) == route(path)
        np.testing.assert_array_equal(other_field.costs, field.costs)


@pytest.mark.parametrize("radius", [0.4, 0.6, 1.2])
def test_a_flow_field_leads_from_every_free_cell_to_the_nearest_goal(radius):
    level = wm.Level(30, 14)
    level.add(wm.Box((10.5, 7), (1, 14), height=1, traversal="jump"))
    level.add(wm.Box((21, 4), (2, 8)))
    goals = [(26.5, 2.5), (26.5, 11.5)]
    field = wm.Pathfinder(level).flow_field(goals, wm.Body(radius=radius))
    assert (np.isinf(field.costs) == (level.cell_states != 0)).all()
    for cell in free_cells(level, np.random.default_rng(0), 40):
        while onward := field.next_cell(cell):
            assert field.cost_at(center(onward)) < field.cost_at(center(cell))
            assert field.direction_at(center(cell)).length == pytest.approx(1)
            cell = onward
        assert field.cost_at(center(cell)) == 0
        assert min(math.dist(center(cell), goal) for goal in goals) < 1.5


@pytest.mark.parametrize("radius", [0.6, 1.2, 1.7])
@pytest.mark.parametrize("goal", [(2.5, 4.5), (12.5, 4.5)])
def test_a_flow_field_does_not_leak_through_a_door_that_is_too_narrow(radius, goal):
    walls = np.zeros((9, 15), bool)
    walls[:, 7] = np.arange(9) != 4
    field = wm.Pathfinder(wm.Level.from_array(walls)).flow_field(goal, wm.Body(radius=radius))
    near, far = (field.costs[:, :7], field.costs[:, 8:])[:: 1 if goal[0] < 7 else -1]
    assert np.isfinite(near).all()
    assert np.isinf(far).all()


def test_a_flow_field_points_nowhere_on_a_goal_or_where_there_is_no_way():
    field = wm.Pathfinder(wm.Level.from_text("...#.")).flow_field([(0.5, 0.5), (3.5, 0.5)])
    assert field.costs.tolist() == [[0, 1, 2, math.inf, math.inf]]
    assert [field.direction_at((x + 0.5, 0.5)) for x in (0, 1, 3, 4)] == [(0, 0), (-1, 0), (0, 0), (0, 0)]
    assert [field.next_cell((x, 0)) for x in (0, 1, 4)] == [None, (0, 0), None]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": (math.nan, 1)}, "start must be finite"),
        ({"goal": 3}, "goal must be a pair"),
        ({"body": 0.4}, "body must be of type Body"),
        ({"body": wm.Body(abilities=["fly"])}, "an ability must be .* got 'fly'"),
        ({"body": wm.Body(radius=65)}, "at most 64"),
        (
            {"blocked": [wm.Circle((1, 1), 1)] * 2},
            "blocked must be one shape, one or more cells, or a boolean grid",
        ),
        ({"smooth": "yes"}, "smooth must be true or false"),
        ({"partial": None}, "partial must be true or false"),
        ({"extra_cost": np.zeros((5, 3))}, r"shape of extra_cost must be \(3, 5\)"),
        ({"extra_cost": np.full((3, 5), -1)}, "extra_cost must be zero or more"),
        ({"extra_cost": np.full((3, 5), math.nan)}, "extra_cost must be a number"),
        ({"extra_cost": np.eye(3, 5) * 1e300}, "extra_cost must be infinity, or finite"),
        ({"blocked": np.zeros((5, 3))}, "shape of blocked"),
        ({"budget": -1}, "budget must be at least 0"),
        ({"budget": 1.5}, "budget must be a whole number"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(options, message):
    finder, ends = wm.Pathfinder(wm.Level(5, 3)), {"start": (0.5, 0.5), "goal": (4.5, 0.5)}
    with pytest.raises(wm.InputError, match=message):
        finder.find(**ends | options)
    assert finder.find(**ends).cost == 4


def test_the_other_queries_refuse_bad_input():
    finder = wm.Pathfinder(wm.Level(5, 3))
    for call, message in [
        (lambda: wm.Pathfinder(np.zeros((3, 3))), "level must be of type Level"),
        (lambda: finder.find_many(np.ones((3, 2)), np.ones((2, 2))), "number of goals must be 1 or 3"),
        (lambda: finder.find_many((1, 1), (1, 1), threads=0), "threads must be at least 1"),
        (lambda: finder.find_cells((0.5, 0), (1, 1)), "start_cell must be a pair of whole numbers"),
        (lambda: finder.find_cells((0, 0), (1, 1), 0), "diagonal_cost must be positive"),
        (lambda: finder.reachable([(1, 1), (9, 1)], (1, 1)), r"starts\[1\] must be on the level"),
        (lambda: finder.flow_field((1, 1)).cost_at((5, 0)), "point must be on the level"),
    ]:
        with pytest.raises(wm.InputError, match=message):
            call()
