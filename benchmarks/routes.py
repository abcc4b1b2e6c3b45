"""Routes and flow fields."""

import math
from statistics import geometric_mean

import dijkstra3d
import nano_astar
import numpy as np
import tcod.path
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra

import waymind as wm
from benchmarks.maps import GAME_MAPS, HARD_MAPS, free_points
from benchmarks.measuring import Row, race, seconds_for, versus


def find(maps):
    gains, smoothing, unused = [], [], []
    for name, goal in zip([*GAME_MAPS, *HARD_MAPS], [None] * 4 + [40, 8], strict=True):
        ours, smoothed, theirs, fresh = _race_paths(maps.level(name), maps.queries(name))
        unused.append(theirs / fresh)
        yield versus(f"`find`, {name}", ours, "nano-astar", theirs, goal)
        if goal is None:
            gains.append(theirs / ours)
            smoothing.append(smoothed / ours)
    yield Row("`find`, mean of the first four", result=geometric_mean(gains), at_least=100)
    yield Row("the same with no landmarks", result=geometric_mean(unused[:4]), at_least=50)
    yield Row(
        "smoothed `find`, mean of the first four", "", "unsmoothed", geometric_mean(smoothing), at_most=3
    )


def _race_paths(level, queries):
    finder, grid = wm.Pathfinder(level), level.cell_states
    ends = [(level.center_of_cell(start), level.center_of_cell(goal)) for start, goal, _ in queries]

    def ours(smooth=False, budget=None):
        return [finder.find(start, goal, smooth=smooth, budget=budget).cost for start, goal in ends]

    def without_landmarks():
        return ours(budget=grid.size)

    def theirs():
        return [nano_astar.astar(grid, start[::-1], goal[::-1])[1] for start, goal, _ in queries]

    optimum = np.array([length for *_, length in queries])
    assert np.allclose([ours(), theirs(), without_landmarks()], optimum, rtol=0, atol=0.01)
    assert (ours(smooth=True) <= optimum + 0.01).all()
    times = race(ours, lambda: ours(smooth=True), theirs, without_landmarks, rounds=5)
    assert np.allclose(ours(), optimum, rtol=0, atol=0.01)
    return np.array(times) / len(queries)


def weighted(maps):
    for name in GAME_MAPS:
        level = maps.level(name)
        costs = np.random.default_rng(0).integers(1, 5, (level.rows, level.columns))
        for cost in range(2, 5):
            level.paint(f"cost {cost}", costs == cost, cost)
        ours, theirs = _race_weighted(level, maps.queries(name, 25))
        yield versus(f"`find` on costs of 1 to 4, {name}", ours, "tcod", theirs, 2)


def roads(maps):
    gains = []
    for name in GAME_MAPS:
        ours, theirs = _race_weighted(_with_roads(maps.level(name)), maps.queries(name, 40))
        yield versus(f"`find` over roads, grass and mud, {name}", ours, "tcod", theirs)
        gains.append(theirs / ours)
    yield Row("their mean", result=geometric_mean(gains), at_least=15)


def _with_roads(level):
    """Patches where smooth noise is high or low, and roads along the zero contour of smoother noise."""
    rng = np.random.default_rng(0)
    for blur, bands in (
        (8, {"mud": (0.7, 9, 3), "grass": (-9, -0.5, 1.5)}),
        (20, {"road": (-0.08, 0.08, 0.5)}),
    ):
        noise = ndimage.gaussian_filter(rng.normal(size=(level.rows, level.columns)), blur)
        noise /= noise.std()
        for name, (low, high, cost) in bands.items():
            level.paint(name, (low < noise) & (noise < high), cost)
    return level


def landmarks(maps):
    """What a table takes to make, and what is left of its gain while a crate is moved before each query."""
    level, ends = (
        _with_roads(maps.level("Aftershock")),
        np.add([q[:2] for q in maps.queries("Aftershock")], 0.5),
    )
    finder, places = wm.Pathfinder(level), iter(free_points(level, 1000, np.random.default_rng(0)))
    crate = level.add(wm.Box(next(places), (1, 1)))

    def find_all(budget=None, moves=False):
        costs = []
        for start, goal in ends:
            if moves:
                level.move(crate, next(places))
            costs.append(finder.find(start, goal, smooth=False, budget=budget).cost)
        return costs

    every_cell = level.cell_states.size
    find_all(every_cell)
    plain, first = seconds_for(lambda: find_all(every_cell)), seconds_for(find_all)
    yield versus("the first 100 routes over roads, landmarks made", first, "with none", plain, 1)
    (edited,) = race(lambda: find_all(moves=True), rounds=3)
    assert find_all() == find_all(every_cell)
    yield versus("100 more, with a crate moved before each", edited, "with none", plain, 1)


def _race_weighted(level, queries):
    costs = level.cell_costs * (level.cell_states == 0)
    graph = tcod.path.SimpleGraph(cost=(2 * costs).astype(np.int8), cardinal=70, diagonal=99)
    finder, peer = wm.Pathfinder(level), tcod.path.Pathfinder(graph)

    def ours():
        return [finder.find(np.add(a, 0.5), np.add(b, 0.5), smooth=False).cost for a, b, _ in queries]

    def their_path(start, goal):
        peer.clear()
        peer.add_root(start[::-1])
        return peer.path_to(goal[::-1])

    def theirs():
        return [their_path(start, goal) for start, goal, _ in queries]

    times = np.array(race(ours, theirs, rounds=3)) / len(queries)
    # tcod cuts corners and charges the cell entered, so each is checked by its own rules.
    for (start, goal, _), cost, path in list(zip(queries, ours(), theirs(), strict=True))[::6]:
        assert math.isclose(cost, _plain_dijkstra(costs, start)[goal[::-1]])
        assert path[[0, -1], ::-1].tolist() == [list(start), list(goal)]
        assert costs[tuple(path.T)].all()
    return times


def flow(maps):
    for name in [*GAME_MAPS, *HARD_MAPS]:
        ours, theirs = _race_fields(maps.level(name), maps.queries(name)[-1][1])
        yield versus(f"`flow_field`, {name}", ours, "dijkstra3d", theirs, 5)


def _race_fields(level, goal):
    finder, land = wm.Pathfinder(level), level.cell_states == 0
    by_x = np.asfortranarray(land.T)

    def ours():
        return finder.flow_field(level.center_of_cell(goal)).costs

    def theirs():
        return dijkstra3d.euclidean_distance_field(by_x, goal).T

    exact = _plain_dijkstra(land.astype(float), goal)
    reached = np.isfinite(exact)
    assert np.allclose(ours(), exact)
    # The peer cuts corners, which can only shorten a way.
    assert (theirs().reshape(land.shape)[reached] <= exact[reached] + 0.01).all()
    return race(ours, theirs)


def _plain_dijkstra(costs, start):
    """By waymind's rules, with SciPy. A cost of 0 is a wall."""
    padded, nodes = np.pad(costs.astype(float), 1), np.arange(costs.size).reshape(costs.shape)
    rows, columns = costs.shape
    edges = []
    for dx, dy in (1, 0), (0, 1), (1, 1), (-1, 1):
        there, beside, below = (
            padded[1 + y : 1 + y + rows, 1 + x : 1 + x + columns] for x, y in ((dx, dy), (dx, 0), (0, dy))
        )
        is_open = costs * there * beside * below > 0
        weights = math.hypot(dx, dy) * (costs + there) / 2
        edges.append((weights[is_open], nodes[is_open], nodes[is_open] + dy * columns + dx))
    weights, sources, targets = map(np.concatenate, zip(*edges, strict=True))
    graph = sparse.csr_array((weights, (sources, targets)), shape=(costs.size,) * 2)
    return dijkstra(graph, directed=False, indices=nodes[start[::-1]]).reshape(costs.shape)
