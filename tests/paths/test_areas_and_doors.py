"""Routes across areas and through doors, against Dijkstra's search of the same maze with no doors."""

import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings

import waymind as wm
from tests.paths.joined import change_a_door, random_body, random_joined_level, without_doors
from tests.paths.twins import center, dijkstra, free_cells, route, seeds

Status = wm.PathStatus


@settings(max_examples=60)
@given(seeds)
def test_every_query_costs_what_dijkstra_says_as_doors_and_keys_change(seed):
    rng = np.random.default_rng(seed)
    level = random_joined_level(rng, links=rng.choice([8, 60]), terrain=rng.random() < 0.5)
    finder = wm.Pathfinder(level)
    for _ in range(4):
        body = random_body(rng)
        plain = without_doors(level, body)
        start, *goals = free_cells(plain, rng, 7)
        costs, limit = dijkstra(plain, start), rng.uniform(0, 30)
        expected = [costs[y, x] for x, y in goals]
        points = [center(goal) for goal in goals]
        assert [finder.find(center(start), p, body, smooth=False).cost for p in points] == pytest.approx(
            expected
        )
        assert all(
            finder.find(center(start), p, body).cost <= c + 1e-9
            for p, c in zip(points, expected, strict=True)
        )
        assert finder.reachable(center(start), points, body=body).tolist() == np.isfinite(expected).tolist()
        assert finder.reach(center(start), limit, body).costs == pytest.approx(
            np.where(costs <= limit, costs, np.inf)
        )
        assert finder.flow_field(points, body).cost_at(center(start)) == pytest.approx(min(expected))
        nearest = finder.nearest(center(start), points, body)
        assert nearest.cost == pytest.approx(min(expected))
        if nearest:
            assert expected[nearest.goal_index] == pytest.approx(min(expected))
            assert tuple(nearest.points[-1]) == points[nearest.goal_index]
        change_a_door(level, rng)


@settings(max_examples=40)
@given(seeds)
def test_a_pathfinder_that_has_served_other_keys_answers_as_a_new_one(seed):
    rng = np.random.default_rng(seed)
    level = random_joined_level(rng, fences=2, terrain=rng.random() < 0.3)
    finder = wm.Pathfinder(level)
    for _ in range(8):
        body = random_body(rng, radius=rng.choice([0.2, 0.4, 0.4, 0.8]))
        start, goal = map(center, free_cells(level, rng, 2)) if level.nearest_free((-1, -1)) else [(0, 0)] * 2
        path = finder.find(start, goal, body, partial=True)
        assert route(path) == route(wm.Pathfinder(level).find(start, goal, body, partial=True))
        plain = wm.Pathfinder(without_doors(level, body)).find(start, goal, body, smooth=False)
        assert finder.find(start, goal, body, smooth=False).cost == pytest.approx(plain.cost)
        assert path.status is not Status.PARTIAL or level.area_at(path.points[-1]) is level.area_at(goal)
        change_a_door(level, rng)


def two_rooms(door):
    level = wm.Level.from_text("...#...\n...D...\n...#...", legend={"D": {"traversal": door}})
    return level, wm.Pathfinder(level), level.obstacles("D")[0]


@pytest.mark.parametrize(
    ("body", "passes"),
    [
        (wm.Body(), False),
        (wm.Body(keys="brass"), True),
        (wm.Body(keys=["iron", "brass"], abilities=[]), True),
        (wm.Body(keys=["iron"]), False),
        (wm.Body(keys=["brass"], opens_doors=False), False),
    ],
)
def test_a_locked_door_takes_its_key_and_an_open_one_takes_nothing(body, passes):
    level, finder, door = two_rooms(wm.Door("brass"))
    assert bool(finder.find((0.5, 1.5), (6.5, 1.5), body)) == passes
    level.set_enabled(door, False)
    assert finder.find((0.5, 1.5), (6.5, 1.5), body).cost == 6


def test_a_path_names_the_shut_doors_on_it_in_order():
    level = wm.Level.from_text(".D.E.F.", legend={name: {"traversal": wm.Door()} for name in "DEF"})
    level.set_enabled(level.obstacles("E")[0], False)
    path = wm.Pathfinder(level).find((6.5, 0.5), (0.5, 0.5))
    assert [(each.obstacle.name, each.traversal) for each in path.crossings] == [("F", "door"), ("D", "door")]


def test_two_doors_in_one_cell_take_both_keys():
    level, finder, door = two_rooms(wm.Door("brass"))
    level.add(wm.Box(door.shape.center, (1, 1), traversal=wm.Door("iron")))
    found = [
        bool(finder.find((1, 1), (6, 1), wm.Body(keys=keys)))
        for keys in (["brass"], ["iron"], ["brass", "iron"])
    ]
    assert found == [False, False, True]


def test_five_hundred_keys_share_one_lattice_and_use_up_no_traversals():
    level = wm.Level(1001, 1)
    for key in range(500):
        level.add(wm.Box((2 * key + 1.5, 0.5), (1, 1), traversal=wm.Door(key)))
    finder = wm.Pathfinder(level)
    for key in range(0, 499, 7):
        reach = finder.reach((2 * key + 0.5, 0.5), math.inf, wm.Body(keys=[key]))
        assert reach.cells[:, 0].tolist() == [2 * key, 2 * key + 1, 2 * key + 2]
    assert finder.find((0.5, 0.5), (1000.5, 0.5), wm.Body(keys=range(500))).cost == 1000
    assert len(finder._planner._caches) == 1


def test_an_instant_link_costs_a_tile_and_has_no_length():
    level = wm.Level.join({name: wm.Level(4, 1, 8, tile_size=16) for name in "ab"})
    a, b = level.areas.values()
    level.add(wm.Link(a.to_level((28, 4)), b.to_level((4, 4)), instant=True))
    path = wm.Pathfinder(level).find(a.to_level((4, 4)), b.to_level((28, 4)), wm.Body(radius=2))
    assert (path.cost, path.length, len(path.cells)) == (24 + 16 + 24, 48, 8)


def test_a_partial_path_never_ends_in_a_neighbouring_area():
    level = wm.Level.join({"street": wm.Level(9, 9), "cell": wm.Level.from_text("....#.\n....#.")})
    street, cell = level.areas.values()
    finder, ends = wm.Pathfinder(level), (street.to_level((1, 1)), cell.to_level((5.5, 0.5)))
    assert finder.find(*ends, partial=True).status is Status.UNREACHABLE
    level.add(wm.Link(street.to_level((4.5, 4.5)), cell.to_level((0.5, 0.5)), instant=True))
    assert cell.from_level(finder.find(*ends, partial=True).points[-1]) == (3.5, 0.5)


def test_hundreds_of_links_do_not_flatten_the_heuristic():
    """A town with a house behind each of its 150 doors: the search must not look into them."""
    level = wm.Level.join({"town": wm.Level(300, 20), **{f"{n}": wm.Level(8, 8) for n in range(150)}})
    town, *houses = level.areas.values()
    for n, house in enumerate(houses):
        level.add(wm.Link(town.to_level((2 * n + 0.5, 0.5)), house.to_level((0.5, 0.5)), instant=True))
    path = wm.Pathfinder(level).find(houses[70].to_level((6.5, 0.5)), houses[80].to_level((6.5, 0.5)))
    assert (path.cost, path.expanded < 40) == (6 + 1 + 20 + 1 + 6, True)


def test_a_copy_of_a_level_keeps_its_areas_and_its_locks():
    rng = np.random.default_rng(3)
    level = random_joined_level(rng)
    twin, body = pickle.loads(pickle.dumps(level)), wm.Body(keys=["iron"])
    assert [(a.name, a.origin, a.level) for a in twin.areas.values()] == [
        (a.name, a.origin, twin) for a in level.areas.values()
    ]
    start = center(free_cells(level, rng, 1)[0])
    assert np.array_equal(*(wm.Pathfinder(each).reach(start, 99, body).costs for each in (level, twin)))
