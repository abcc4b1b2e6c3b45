"""Slow, obvious versions of what the pathfinder computes, and random levels to try both on."""

import heapq
import math
from itertools import pairwise, product

import numpy as np
from hypothesis import strategies as st

import waymind as wm

seeds = st.integers(0, 2**32 - 1)


def center(cell):
    return cell[0] + 0.5, cell[1] + 0.5


def free_cells(level, rng, count):
    cells = np.argwhere((level.cell_states == 0) & np.isfinite(level.cell_costs))[:, ::-1]
    return [tuple(cell) for cell in rng.choice(cells, count).tolist()]


def random_box(level, rng, longest=8, **options):
    size = rng.uniform(0.5, 2.5), rng.uniform(1, longest)
    return wm.Box(rng.uniform(0, level.size), size, angle=rng.choice([0, 90, rng.uniform(0, 180)]), **options)


def random_level(rng, *, side=24, walls=0.3, terrain=False, links=0, fences=0):
    columns, rows = rng.integers(max(side // 3, 4), side + 1, 2).tolist()
    grid = rng.random((rows, columns)) < rng.uniform(0, walls)
    grid[0, 0] = False
    level = wm.Level.from_array(grid)
    for _ in range(rng.integers(4)):
        level.add(random_box(level, rng, side / 2))
    for _ in range(fences):
        level.add(random_box(level, rng, side, traversal=str(rng.choice(["jump", "climb"])), height=1))
    for name, cost in [("mud", 3.0), ("road", 0.5), ("lava", math.inf), ("bog", 40.0)] if terrain else []:
        if rng.random() < 0.6:
            where = rng.random((rows, columns)) < 0.1 if rng.random() < 0.3 else random_box(level, rng, side)
            level.paint(name, where, cost=cost)
    if not ((level.cell_states == 0) & np.isfinite(level.cell_costs)).any():
        return random_level(rng, side=side, walls=walls, terrain=terrain, links=links, fences=fences)
    for _ in range(links):
        start, end = free_cells(level, rng, 2)
        if start != end:
            one_way = bool(rng.random() < 0.5)
            level.add(wm.Link(center(start), center(end), cost=rng.uniform(0.1, 12), one_way=one_way))
    return level


def dijkstra(level, start, extra=0.0, diagonal=2**0.5, cut_corners=False):
    """The cost from one cell to each other, for a body that fits in a cell and crosses nothing."""
    costs = level.cell_costs + extra
    is_open = np.pad((level.cell_states == 0) & np.isfinite(costs), (0, 1))
    links = [link.shape for link in level.obstacles() if isinstance(link.shape, wm.Link) and link.enabled]
    ways = [(level.cell_at(link.start), level.cell_at(link.end), link.cost) for link in links]
    ways += [(b, a, cost) for (a, b, cost), link in zip(ways, links, strict=True) if not link.one_way]
    found, heap = np.full(costs.shape, math.inf), [(0.0, start)]
    while heap:
        cost, (x, y) = heapq.heappop(heap)
        if found[y, x] <= cost or not is_open[y, x]:
            continue
        found[y, x] = cost
        for dx, dy in product((-1, 0, 1), repeat=2):
            sides = is_open[y, x + dx], is_open[y + dy, x]
            length = diagonal if dx and dy else 1
            if is_open[y + dy, x + dx] and length and (any(sides) if cut_corners else all(sides)):
                heapq.heappush(
                    heap, (cost + length * (costs[y, x] + costs[y + dy, x + dx]) / 2, (x + dx, y + dy))
                )
        for source, target, toll in ways:
            if source == (x, y):
                heapq.heappush(heap, (cost + toll, target))
    return found


def clearance(solid, a, b):
    """How near a segment comes to a solid cell or the edge of the level, judged at many points along it."""
    rows, columns = np.nonzero(np.pad(solid, 1, constant_values=True))
    x, y = np.linspace(a, b, 12 * math.ceil(math.dist(a, b)) + 2).T[:, :, None]
    return np.hypot(x - np.clip(x, columns - 1, columns), y - np.clip(y, rows - 1, rows)).min()


def walked_legs(path):
    crossed = {(*np.round(c.entry, 9), *np.round(c.exit, 9)) for c in path.crossings}
    return [(a, b) for a, b in pairwise(path.points) if (*a.round(9), *b.round(9)) not in crossed]


def sampled_cost(costs, points, samples=4000):
    shares = (np.arange(samples)[:, None] + 0.5) / samples
    total = 0.0
    for a, b in pairwise(points):
        x, y = (a + shares * (b - a)).astype(int).T
        total += costs[y, x].mean() * math.dist(a, b)
    return total


def route(path):
    """All that a user can tell of a path, in a form to compare."""
    crossings = [(c.traversal, c.entry, c.exit) for c in path.crossings]
    return path.status, path.cost, path.points.tolist(), crossings, path.expanded
