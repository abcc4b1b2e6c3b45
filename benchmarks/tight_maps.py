"""Seeded maps of the kinds that multi-agent pathfinding is tried on, as grids of walls."""

import numpy as np

from benchmarks.pibt import choices_of, steps_from


def warehouse(blocks=5, aisles=14, margin=8):
    """Shelves of 10 x 2 cells, with aisles one cell wide, and open floor at either end."""
    shelves = np.tile(np.pad(np.ones((2, 10), bool), ((0, 1), (0, 1))), (aisles, blocks))
    return np.pad(shelves, ((1, 0), (margin, margin - 1)))


def maze(size, width, seed=0):
    """`size` x `size` junctions, with one way between any two, by corridors `width` cells wide."""
    rng, pitch = np.random.default_rng(seed), width + 1
    walls = np.ones((size * pitch + 1,) * 2, bool)
    unseen, trail = set(np.ndindex(size, size)) - {(0, 0)}, [(0, 0)]
    while trail:
        x, y = trail[-1]
        onward = [cell for cell in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)) if cell in unseen]
        if not onward:
            trail.pop()
            continue
        trail.append(onward[rng.integers(len(onward))])
        unseen.remove(trail[-1])
        (left, top), (right, bottom) = np.sort(trail[-2:], axis=0) * pitch
        walls[top + 1 : bottom + pitch, left + 1 : right + pitch] = False
    return walls


def rooms(size, pitch, seed=0):
    """`size` x `size` rooms. Four walls in five have a door one cell wide."""
    rng = np.random.default_rng(seed)
    walls = np.zeros((size * pitch + 1,) * 2, bool)
    walls[::pitch] = walls[:, ::pitch] = True
    for side in walls, walls.T:
        for wall, room in np.ndindex(size - 1, size):
            side[(wall + 1) * pitch, room * pitch + rng.integers(1, pitch)] = rng.random() < 0.2
    return walls


def trips(walls, count, seed=0):
    """Starts and goals as (column, row), each distinct, in the largest region."""
    choices, rng = choices_of(walls), np.random.default_rng(seed)
    region = max((steps_from(cell, choices) for cell in list(choices)[::50]), key=len)
    cells = np.array(sorted(divmod(cell, walls.shape[1])[::-1] for cell in region))
    return rng.permutation(cells)[:count], rng.permutation(cells)[:count]
