"""Small random levels full of ties: low walls, beams, and points on edges and corners."""

import math
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

import waymind as wm

WALL = (0, math.inf)
SPANS = [WALL, WALL, WALL, (0, 0.5), (0, 1), (0, 1.5), (1, 1.5), (1, math.inf), (1.5, 2), (0.5, 1)]
HEIGHTS = [0, 0.5, 0.75, 1, 1.25, 1.5, 2, 2.5]


class Scene(NamedTuple):
    level: wm.Level
    blocks: dict  # from a cell to the (base, top) of each block in it
    random: np.random.Generator

    def point(self):
        """In cell units. Most lie on a coarse lattice, so that lines hit corners."""
        steps = self.random.choice([1, 2, 2, 4, 2**20])
        return tuple(
            float(self.random.integers(side * steps) / steps) for side in self.level._frame.shape[::-1]
        )

    def heights(self):
        first, second = self.random.choice(HEIGHTS, 2).tolist()
        return (first, first) if self.random.random() < 0.3 else (first, second)


def random_scene(seed, side=7, spans=SPANS, **frame):
    random = np.random.default_rng(seed)
    columns, rows = random.integers(1, side + 1, 2).tolist()
    level, blocks = wm.Level(columns, rows, **frame), {}
    for _ in range(int(columns * rows * random.choice([0.05, 0.15, 0.4, 0.8]))):
        cell = int(random.integers(columns)), int(random.integers(rows))
        base, top = spans[random.integers(len(spans))]
        if cell in blocks:
            level.add(wm.Circle(level.center_of_cell(cell), 0, base=base, height=top))
        else:
            level.set_cells(cell, bool(random.random() < 0.9), True, base=base, height=top)
        blocks.setdefault(cell, []).append((base, top))
    return Scene(level, blocks, random)


seeds = st.integers(0, 2**32)
