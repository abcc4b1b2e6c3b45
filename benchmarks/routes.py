"""Routes and flow fields."""

import math
from statistics import geometric_mean

import dijkstra3d
import nano_astar
import numpy as np
import tcod.path
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

import waymind as wm
from benchmarks.maps import GAME_MAPS, HARD_MAPS
from benchmarks.measuring import Row, race, versus


def find(maps):
    gains, smoothing = [], []
    for name, goal in zip([*GAME_MAPS, *HARD_MAPS], [None] * 4 + [8, 2], strict=True):
        ours, smoothed, theirs = _race_paths(maps.level(name), maps.queries(name))
        yield versus(f"`find`, {name}", ours, "nano-astar", theirs, goal)
        if goal is None:
            gains.append(theirs / ours)
            smoothing.append(smoothed / ours)
    yield Row("`find`, mean of the first four", result=geometric_mean(gains), at_least=50)
    yield Row(
        "smoothed `find`, mean of the first four", "", "unsmoothed", geometric_mean(smoothing), at_most=3
    )


def _race_paths(level, queries):
    finder, grid = wm.Pathfinder(level), level.cell_states
    ends = [(level.center_of_cell(start), level.center_of_cell(goal)) for start, goal, _ in queries]

    def ours(smooth=False):
        return [finder.find(start, goal, smooth=smooth).cost for start, goal in ends]

    def theirs():
        return [nano_astar.astar(grid, start[::-1], goal[::-1])[1] for start, goal, _ in queries]

    optimum = np.array([length for *_, length in queries])
    assert np.allclose([ours(), theirs()], optimum, rtol=0, atol=0.01)
    assert (ours(smooth=True) <= optimum + 0.01).all()
    return np.array(race(ours, lambda: ours(smooth=True), theirs, rounds=5)) / len(queries)


def weighted(maps):
    for name in GAME_MAPS:
        ours, theirs = _race_weighted(maps.level(name), maps.queries(name, 25))
        yield versus(f"`find` on costs of 1 to 4, {name}", ours, "tcod", theirs, 2)


def _race_weighted(level, queries):
    costs = np.random.default_rng(0).integers(1, 5, (level.rows, level.columns))
    for cost in range(2, 5):
        level.paint(f"cost {cost}", costs == cost, cost)
    costs = (costs * (level.cell_states == 0)).astype(np.int8)
    finder, graph = wm.Pathfinder(level), tcod.path.SimpleGraph(cost=costs, cardinal=70, diagonal=99)
    peer = tcod.path.Pathfinder(graph)

    def ours():
        return [finder.find(np.add(a, 0.5), np.add(b, 0.5), smooth=False).cost for a, b, _ in queries]

    def their_path(start, goal):
        peer.clear()
        peer.add_root(start[::-1])
        return peer.path_to(goal[::-1])

    def theirs():
        return [their_path(start, goal) for start, goal, _ in queries]

    # tcod cuts corners and charges the cell entered, so each is checked by its own rules.
    for (start, goal, _), cost, path in list(zip(queries, ours(), theirs(), strict=True))[::6]:
        assert math.isclose(cost, _plain_dijkstra(costs, start)[goal[::-1]])
        assert path[[0, -1], ::-1].tolist() == [list(start), list(goal)]
        assert costs[tuple(path.T)].all()
    return np.array(race(ours, theirs, rounds=3)) / len(queries)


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
