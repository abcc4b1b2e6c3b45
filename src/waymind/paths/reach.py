"""All that a body can get to for some cost, as users get it, and the paths that lead there."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waymind.core.arrays import as_table
from waymind.core.planar import Pair
from waymind.core.vec2 import PointLike
from waymind.level.directions import DX, DY
from waymind.level.level import Level, grid_of
from waymind.level.stacks import NO_OBSTACLE
from waymind.paths.graph.lattice import OPEN, HopRow, Lattice
from waymind.paths.path import Path
from waymind.paths.records import (
    AT_GOAL,
    BY_HOP,
    FOUND,
    NO_TRAVERSAL,
    PATH_UNREACHABLE,
    START_BLOCKED,
    PathPointRow,
)
from waymind.paths.search.dijkstra import Spread

_WALK = (NO_TRAVERSAL, NO_OBSTACLE, 0.0, False, False)
_LEG_FIELDS = ["traversal", "obstacle", "height", "is_link", "is_instant"]
_SAME_PLACE = 1e-9


def on_own_node(lattice: Lattice, x: float, y: float) -> Pair:
    """A point, moved to the node of its cell if the body fits there: for some, another may be as near."""
    is_open = lattice.nodes["flags"][int(y) * lattice.columns + int(x)] & OPEN
    return (int(x) + lattice.offset, int(y) + lattice.offset) if is_open else (x, y)


class Tree:
    """The cheapest ways out from a start. It keeps what it needs of a lattice, which edits will change."""

    def __init__(self, level: Level, lattice: Lattice, spread: Spread, start: Pair) -> None:
        self._level, self._start, self._count = level, start, len(spread.nodes)
        self._columns, self._offset, self._radius = lattice.columns, lattice.offset, lattice.radius
        landings = spread.nodes[spread.headings[spread.nodes] == BY_HOP]
        taken = spread.taken[np.searchsorted(lattice.hops["source"], landings)]
        self._hops: dict[int, HopRow] = dict(zip(landings.tolist(), lattice.hops.take(taken), strict=True))

    def position(self, node: int) -> Pair:
        return node % self._columns + self._offset, node // self._columns + self._offset

    def no_path(self, status: int = PATH_UNREACHABLE) -> Path:
        status = status if self._count else START_BLOCKED
        return Path(
            grid_of(self._level).frame, status, math.inf, self._count, b"", (*self._start, *self._start)
        )

    def path(
        self, headings: Mapping[int, int] | NDArray[np.uint8], node: int, cost: float, end: Pair
    ) -> Path:
        """To a node, and from there to `end`, which is in world units as the start is."""
        frame = grid_of(self._level).frame
        backward = [(*frame.to_cells(end, "end"), *_WALK), *self._trace(headings, node)]
        rows = [(*frame.to_cells(self._start, "start"), *_WALK)]
        for row in reversed(backward):
            is_repeat = rows[-1][2] == NO_TRAVERSAL and math.dist(row[:2], rows[-1][:2]) < _SAME_PLACE
            rows[len(rows) - is_repeat :] = [row]
        packed = as_table(PathPointRow, rows).tobytes()
        path = Path(frame, FOUND, cost, self._count, packed, (*self._start, *end))
        path._name_crossings(self._level, self._radius)
        return path

    def _trace(self, headings: Mapping[int, int] | NDArray[np.uint8], node: int) -> list[Any]:
        """The path points at the turns from a node back to the start."""
        rows, last_heading = [], BY_HOP
        while True:
            heading = int(headings[node])
            if heading != last_heading or heading == BY_HOP:
                rows.append((*self.position(node), *_WALK))
            if heading == AT_GOAL:
                return rows
            if heading == BY_HOP:
                hop = self._hops[node]
                rows.append((hop["exit_x"], hop["exit_y"], *_WALK))
                rows.append((hop["entry_x"], hop["entry_y"], *(hop[name] for name in _LEG_FIELDS)))
                node = int(hop["source"])
            else:
                node += int(DY[heading]) * self._columns + int(DX[heading])
            last_heading = heading


class Reach:
    """The cells that a body can get to within some cost, from `Pathfinder.reach`.

    It describes the level as it was when it was made.
    """

    def __init__(self, level: Level, lattice: Lattice, spread: Spread, start: Pair) -> None:
        self._frame, self._tree = grid_of(level).frame, Tree(level, lattice, spread, start)
        self._nodes, self._costs, self._headings = spread.nodes, spread.costs, spread.headings[spread.nodes]

    def __repr__(self) -> str:
        return f"<Reach of {len(self._nodes)} cells>"

    @cached_property
    def costs(self) -> NDArray[np.float64]:
        """A `[y, x]` grid of the cost from the start to each cell, infinite beyond `max_cost`."""
        costs = np.full(self._frame.shape, math.inf)
        costs.flat[self._nodes] = self._costs * self._frame.cell_size
        return costs

    @cached_property
    def cells(self) -> NDArray[np.int64]:
        """The (column, row) of each cell within reach, cheapest first, as an (n, 2) array."""
        nodes = self._nodes[np.lexsort((self._nodes, self._costs))]
        return np.stack(np.divmod(nodes, self._frame.columns)[::-1], axis=1)

    def path_to(self, point: PointLike) -> Path:
        """The cheapest steps to the cell that holds a point. Out of reach, the status is `UNREACHABLE`."""
        x, y = self._frame.locate(point, "point")
        node = int(y) * self._frame.columns + int(x)
        if node not in self._heading_of:
            return self._tree.no_path()
        cost = float(self._costs[(self._nodes == node).argmax()])
        return self._tree.path(self._heading_of, node, cost, self._frame.to_world(*self._tree.position(node)))

    @cached_property
    def _heading_of(self) -> dict[int, int]:
        return dict(zip(self._nodes.tolist(), self._headings.tolist(), strict=True))
