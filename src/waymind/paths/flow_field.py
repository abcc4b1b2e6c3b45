"""A flow field, as users get it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from waymind.core.arrays import ByteGrid, Bytes, FloatGrid, Floats, Longs, Points
from waymind.core.vec2 import Cell, PointLike, Vec2
from waymind.level.body import Body
from waymind.level.directions import DX, DY
from waymind.level.grid import Grid
from waymind.level.rects import Patch
from waymind.paths.graph.lattice import NO_NODE, OPEN, SOLID, Lattice
from waymind.paths.graph.snap import snap_points
from waymind.paths.planner import Flow
from waymind.paths.records import AT_GOAL, BY_HOP, NO_HEADING
from waymind.paths.search.flood import Flood


class Recipe(NamedTuple):
    """What it takes to compute a field again, in cell units."""

    grid: Grid
    goals: Points
    body: Body
    extra_cost: FloatGrid | None
    closed: Patch | None
    diagonal_cost: float


class FlowField:
    """The cheapest way from everywhere to the nearest goal, from `Pathfinder.flow_field`.

    It describes the level as it was when it was made.
    """

    def __init__(self, recipe: Recipe, flow: Flow, lattice: Lattice) -> None:
        """The flow's arrays are taken over, and changed."""
        self._recipe = recipe
        self._frame = recipe.grid.frame
        self._offset = lattice.offset
        self._goals, self._goal_places = flow.field.goals, flow.field.goal_places
        self._costs, self._headings = flow.costs, flow.field.headings
        sources, firsts = np.unique(flow.hops["source"], return_index=True)
        by_hop = self._headings[sources] == BY_HOP
        self._hop_sources = sources[by_hop]
        self._hop_targets = flow.hops["source"][flow.field.taken[firsts[by_hop]]]
        if lattice.width > 1:
            self._costs, self._headings = _out_to_the_walls(lattice, self._costs, self._headings)
        if self._frame.cell_size != 1:
            self._costs *= self._frame.cell_size

    def __repr__(self) -> str:
        return f"<FlowField of {self._frame.columns} x {self._frame.rows} cells, {len(self._goals)} goals>"

    @property
    def costs(self) -> NDArray[np.float64]:
        """A `[y, x]` grid of the cost from each cell to its nearest goal, infinite where there is no way."""
        return self._costs.reshape(self._frame.shape)

    def cost_at(self, point: PointLike) -> float:
        """The cost from the cell that holds a point."""
        x, y = self._frame.locate(point, "point")
        return float(self._costs[int(y) * self._frame.columns + int(x)])

    def direction_at(self, point: PointLike) -> Vec2:
        """The way to go from a point, at length 1. It is zero on a goal, and where there is no way."""
        x, y = self._frame.locate(point, "point")
        node = int(y) * self._frame.columns + int(x)
        onward = self._next_node(node)
        if onward is not None:
            row, column = divmod(onward, self._frame.columns)
            return Vec2(column + self._offset - x, row + self._offset - y).normalized()
        if self._headings[node] == NO_HEADING:
            return Vec2(0.0, 0.0)
        to_x, to_y = self._goal_places[np.searchsorted(self._goals, node)].tolist()
        return Vec2(to_x - x, to_y - y).normalized()

    def next_cell(self, cell: PointLike) -> Cell | None:
        """The next step from a (column, row): a neighbour, or the far end of a crossing or a link.

        It is `None` on a goal, and where there is no way.
        """
        column, row = self._frame.locate_cell(cell, "cell")
        onward = self._next_node(row * self._frame.columns + column)
        return None if onward is None else (onward % self._frame.columns, onward // self._frame.columns)

    def _next_node(self, node: int) -> int | None:
        heading = self._headings[node]
        if heading < AT_GOAL:
            return node + int(DY[heading] * self._frame.columns + DX[heading])
        return int(self._hop_targets[self._hop_sources.searchsorted(node)]) if heading == BY_HOP else None


def recipe_of(field: FlowField) -> Recipe:
    return field._recipe


def flood_of(field: FlowField) -> Flood:
    """It shares the field's arrays."""
    return Flood.outdated(
        field._goals, field._goal_places, field._headings, field._hop_sources, field._hop_targets
    )


def headings_of(field: FlowField) -> ByteGrid:
    """A new `[y, x]` grid of eighths of a turn from +x toward +y, with 8 on a goal and 255 for no way."""
    headings, columns = field._headings.copy(), field._frame.columns
    sources, targets = field._hop_sources, field._hop_targets
    angles = np.arctan2(targets // columns - sources // columns, targets % columns - sources % columns)
    headings[sources] = np.rint(angles / (math.pi / 4)) % 8
    return headings.reshape(field._frame.shape)


def _out_to_the_walls(lattice: Lattice, costs: Floats, headings: Bytes) -> tuple[Floats, Bytes]:
    """Lead a wide body in from the free cells by the walls, whose own nodes it does not fit."""
    columns, rows = lattice.columns, lattice.rows
    flags = lattice.nodes["flags"]
    edge = np.flatnonzero((lattice.nodes["moves"] != 255) & (headings != NO_HEADING))
    for _ in range(lattice.width + 1):
        added = []
        for direction in range(0, 8, 2):
            column, row = edge % columns + DX[direction], edge // columns + DY[direction]
            inside = (column >= 0) & (column < columns) & (row >= 0) & (row < rows)
            inner, outer = edge[inside], (row * columns + column)[inside]
            is_new = (flags[outer] & (OPEN | SOLID) == 0) & (headings[outer] == NO_HEADING)
            is_new[is_new] = _leads_to_a_goal(lattice, headings, outer[is_new])
            inner, outer = inner[is_new], outer[is_new]
            costs[outer] = costs[inner] + lattice.stack_costs[lattice.stack_ids[outer]]
            headings[outer] = direction ^ 4
            added.append(outer)
        edge = np.concatenate(added)
    return costs, headings


def _leads_to_a_goal(lattice: Lattice, headings: Bytes, cells: Longs) -> NDArray[np.bool_]:
    """Whether a path from each cell's centre would start on this side of any gap that is too narrow."""
    centers = np.column_stack([cells % lattice.columns, cells // lattice.columns]).astype(np.float64) + 0.5
    nodes = np.empty(len(cells), np.int64)
    snap_points(lattice, centers, True, nodes)
    return np.asarray((nodes == NO_NODE) | (headings[nodes] != NO_HEADING))
