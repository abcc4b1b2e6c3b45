"""`find_positions`, against a twin made of `line_of_sight` and a plain Dijkstra."""

import heapq
import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import waymind as wm
from tests.paths.joined import random_body, random_joined_level, without_doors
from tests.paths.twins import center, dijkstra, free_cells, seeds
from tests.sight.scenes import SPANS

frames = st.sampled_from([(1, (0, 0)), (16, (-100, 48)), (0.1, (5.3, -0.7)), (2.5, (1000.1, 3))])


def walls_and_crates(rng, cell_size, origin):
    level = wm.Level(*rng.integers(8, 17, 2).tolist(), cell_size, origin)
    for _ in range(rng.integers(2, 14)):
        base, top = SPANS[rng.integers(len(SPANS))]
        cell = int(rng.integers(level.columns)), int(rng.integers(level.rows))
        level.set_cells(cell, True, True, base=base, height=top)
    return level


def nodes_that_fit(level, radius):
    """In cell units: the centres of cells for a body an odd number of cells wide, or else their corners."""
    offset = math.ceil(2 * radius) % 2 / 2
    rows, columns = np.nonzero(np.pad(level.cell_states != 0, 1, constant_values=True))
    nodes = ((x + offset, y + offset) for x, y in product(range(level.columns), range(level.rows)))
    return {
        (x, y)
        for x, y in nodes
        if np.hypot(x - np.clip(x, columns - 1, columns), y - np.clip(y, rows - 1, rows)).min() >= radius
    }


def walk(nodes, start):
    costs, heap = {}, [(0.0, start)]
    while heap:
        cost, (x, y) = heapq.heappop(heap)
        if (x, y) not in costs:
            costs[x, y] = cost
            for dx, dy in product((-1, 0, 1), repeat=2):
                if {(x + dx, y), (x, y + dy), (x + dx, y + dy)} <= nodes:
                    heapq.heappush(heap, (cost + math.hypot(dx, dy), (x + dx, y + dy)))
    return costs


def twin(level, costs, within, body, sees, hidden_from):
    """The cost of each place that passes, from the cost of every place."""

    def is_seen(place, height, other):
        point, eye = (other.position, other.eye_height) if isinstance(other, wm.Agent) else (other, 1.6)
        return wm.line_of_sight(level, point, place, eye, height)

    return {
        place: cost
        for place, cost in costs.items()
        if cost <= within
        and all(is_seen(place, body.height, other) for other in sees)
        and not any(is_seen(place, body.crouch_height, other) for other in hidden_from)
    }


def listed(places):
    return [tuple(position) for position in places.positions.tolist()]


def assert_same(places, expected):
    assert len(places) == len(expected)
    assert dict(zip(listed(places), places.costs, strict=True)) == pytest.approx(expected)
    assert (np.diff(places.costs) >= 0).all()
    assert np.array_equal(places.scores, -places.costs)


def random_observers(world, rng):
    """Points and agents, most of them on a coarse lattice, so that lines hit corners."""
    level, observers = world.level, []
    for _ in range(rng.integers(3)):
        steps = rng.choice([1, 2, 4, 2**20])
        cells = rng.integers(1, np.multiply((level.columns, level.rows), steps)) / steps
        observer = tuple(cells * level.cell_size + level.origin)
        if rng.random() < 0.5:
            observer = world.spawn(observer, wm.Body(height=rng.choice([1.0, 1.6, 3.0])))
            observer.crouching = bool(rng.random() < 0.4)
        observers.append(observer)
    return observers


@settings(max_examples=150)
@given(seeds, frames, st.sampled_from([0.4, 0.45, 0.7, 0.95, 1.2]))
def test_the_places_are_the_twins_for_any_frame_and_width(seed, frame, radius):
    rng = np.random.default_rng(seed)
    level = walls_and_crates(rng, *frame)
    size, world, nodes = level.cell_size, wm.World(level), nodes_that_fit(level, radius)
    body = wm.Body(radius * size, height=rng.choice([1.6, 2.5]), crouch_height=rng.choice([0.3, 0.8]))
    sees, hidden_from = random_observers(world, rng), random_observers(world, rng)
    start, within = sorted(nodes)[rng.integers(len(nodes))], rng.uniform(0, 20) * size
    costs = {tuple(level.origin + wm.Vec2(*n) * size): c * size for n, c in walk(nodes, start).items()}
    near, options = next(iter(costs)), {"within": within, "body": body, "sees": sees}
    places = wm.find_positions(wm.Pathfinder(level), near, hidden_from=hidden_from, **options)
    assert_same(places, twin(level, costs, hidden_from=hidden_from, **options))


@settings(max_examples=40)
@given(seeds)
def test_the_places_are_the_twins_with_areas_links_doors_and_terrain(seed):
    rng = np.random.default_rng(seed)
    level, body = random_joined_level(rng, doors=4, terrain=True), random_body(rng)
    start, *others = free_cells(level, rng, 4)
    grid = dijkstra(without_doors(level, body), start)
    costs = {center((x, y)): grid[y, x] for y, x in np.argwhere(level.cell_states == 0).tolist()}
    options = {
        "within": rng.uniform(5, 60),
        "body": body,
        "sees": [center(start)] if rng.random() < 0.3 else [],
        "hidden_from": [*map(center, others)],
    }
    places = wm.find_positions(wm.Pathfinder(level), center(start), **options)
    assert_same(places, twin(level, costs, **options))


@settings(max_examples=60)
@given(seeds, st.sampled_from([0, 0.5, 1, 2, 2.3, 5, 1e6]), st.sampled_from([None, 0, 1, 4, 10**6]))
def test_ranking_and_spacing_are_greedy_within_each_area(seed, spacing, count):
    rng = np.random.default_rng(seed)
    level = random_joined_level(rng, doors=0)
    ask = wm.Pathfinder(level), center(free_cells(level, rng, 1)[0])

    def score(positions, _costs):
        return positions.sum(axis=1) % 3  # with many ties

    everything, expected = wm.find_positions(*ask, within=30), []
    for place, cost in sorted(
        zip(listed(everything), everything.costs, strict=True), key=lambda each: -(sum(each[0]) % 3)
    ):
        rivals = (other for other, _ in expected if math.dist(place, other) < spacing)
        if not any(level.area_at(other) == level.area_at(place) for other in rivals):
            expected.append((place, cost))
    places = wm.find_positions(*ask, within=30, score=score, count=count, spacing=spacing)
    assert list(zip(listed(places), places.costs, strict=True)) == expected[:count]
    assert np.array_equal(places.scores, score(places.positions, places.costs))


@pytest.fixture
def finder():
    level = wm.Level(20, 12)
    level.add(wm.Box((10.5, 2.5), (1, 1), height=1.2))
    level.add(wm.Box((10.5, 8.5), (1, 5)))
    return wm.Pathfinder(level)


def test_points_and_agents_may_come_in_any_form(finder):
    points = [(2.5, 5.5), (4.5, 9.5)]
    group = wm.World(finder.level).spawn_many(points)

    def hidden_from(threats):
        return listed(wm.find_positions(finder, (14, 5), hidden_from=threats))

    one, both, none = hidden_from(points[:1]), hidden_from(points), hidden_from(None)
    assert 0 < len(both) < len(one) < len(none)
    for form in points[0], list(points[0]), np.array(points[0], np.float32), group[0], group[:1]:
        assert hidden_from(form) == one
    for form in group, tuple(group), iter(group), group.positions, (points[0], group[1]), set(points):
        assert hidden_from(form) == both
    for form in [], group[:0], np.zeros((0, 2)):
        assert hidden_from(form) == none


def test_a_walk_of_just_within_and_a_gap_of_just_spacing_count():
    finder = wm.Pathfinder(wm.Level(9, 1, 0.1))
    assert len(wm.find_positions(finder, (0.05, 0.05), within=0.3)) == 4
    assert len(wm.find_positions(finder, (0.05, 0.05), within=math.inf, spacing=3 * 0.1)) == 3


def test_the_default_walk_is_twelve_tiles():
    finder = wm.Pathfinder(wm.Level(60, 2, 8, tile_size=16))
    assert wm.find_positions(finder, (8, 8)).costs.max() == 12 * 16


def test_a_score_may_be_boolean_infinite_or_destructive(finder):
    def in_place(positions, costs):
        positions -= 100
        costs *= -1
        return costs

    plain = wm.find_positions(finder, (14, 5))
    for score in in_place, lambda _, costs: costs < 3, lambda _, costs: [-math.inf] * len(costs):
        places = wm.find_positions(finder, (14, 5), score=score)
        assert (listed(places), places.costs.tolist()) == (listed(plain), plain.costs.tolist())


def test_a_score_may_ask_the_same_finder(finder):
    def room_around(positions, _costs):
        return [len(wm.find_positions(finder, position, within=1)) for position in positions]

    scores = wm.find_positions(finder, (11.5, 8.5), within=1, score=room_around).scores
    assert scores.tolist() == [5, 4, 4, 4]


@pytest.mark.parametrize("options", [{"near": (10.5, 8.5)}, {"near": (14, 5), "sees": (10.5, 8.5)}])
def test_with_no_places_the_arrays_are_empty_and_nothing_is_scored(finder, options):
    places = wm.find_positions(finder, score=lambda *_: pytest.fail("scored"), spacing=2, **options)
    assert not places
    assert (places.positions.shape, places.costs.shape, places.scores.shape) == ((0, 2), (0,), (0,))


def test_a_removed_agent_is_refused(finder):
    world = wm.World(finder.level)
    enemy = world.spawn((2, 5))
    world.remove(enemy)
    with pytest.raises(wm.RemovedError):
        wm.find_positions(finder, (14, 5), sees=enemy)


@pytest.mark.parametrize(
    "bad",
    [
        {"finder": None},
        {"near": (-1, 0)},
        {"within": -1},
        {"within": math.nan},
        {"body": 3},
        {"sees": (20, 5)},
        {"sees": (1, 2, 3)},
        {"sees": "12"},
        {"sees": 7},
        {"hidden_from": [(1, math.nan)]},
        {"hidden_from": [(1, 1), None]},
        {"hidden_from": np.ones((2, 3))},
        {"count": 1.5},
        {"count": -1},
        {"spacing": -1},
        {"spacing": math.nan},
        {"score": 3},
        {"score": lambda _, costs: costs * math.nan},
        {"score": lambda positions, _: positions},
        {"score": lambda *_: 1},
        {"score": lambda *_: None},
    ],
)
def test_bad_input_is_refused(finder, bad):
    with pytest.raises(wm.InputError, match=next(iter(bad))):
        wm.find_positions(**{"finder": finder, "near": (14, 5)} | bad)
