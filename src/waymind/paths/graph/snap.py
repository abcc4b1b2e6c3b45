"""How a body gets from any point onto the lattice."""

import math

import numpy as np

from waymind.core.arrays import Longs, Points
from waymind.core.jit import helper, kernel
from waymind.level.clearance import offset_from_cell
from waymind.paths.graph.lattice import (
    NO_NODE,
    OPEN,
    SOLID,
    SOLID_BOARD,
    WALL,
    WALL_BOARD,
    Lattice,
    first_hop,
)
from waymind.paths.graph.profile import POINT_RADIUS, SLACK
from waymind.paths.graph.segments import is_clear

_INSET = POINT_RADIUS / 10  # takes a point off the edge of its cell, so that "away from a wall" has a meaning
_HAIR = _INSET / 2  # the radius of a mere line
_PUSHES = 4
_ESCAPE = 32  # cells: how far a body looks for the way off ground that it should keep off


@helper
def _pushed_clear(lattice: Lattice, x: float, y: float) -> tuple[float, float]:
    """Push the body out of the deepest overlap, a few times over. It may still not fit."""
    radius = lattice.radius
    for _ in range(_PUSHES):
        x = min(max(x, radius), lattice.columns - radius)
        y = min(max(y, radius), lattice.rows - radius)
        nearest, push_x, push_y = radius - SLACK, 0.0, 0.0
        for row in range(max(int(y - radius), 0), min(int(y + radius) + 1, lattice.rows)):
            for column in range(max(int(x - radius), 0), min(int(x + radius) + 1, lattice.columns)):
                if lattice.nodes[row * lattice.columns + column].flags & SOLID:
                    dx, dy = offset_from_cell(x, y, column, row)
                    distance = math.sqrt(dx * dx + dy * dy)
                    if 0.0 < distance < nearest:
                        nearest = distance
                        push_x, push_y = dx * (radius / distance - 1.0), dy * (radius / distance - 1.0)
        x, y = x + push_x, y + push_y
    return x, y


@helper
def _nearest_node(lattice: Lattice, board: int, radius: float, x: float, y: float, rings: int) -> int:
    """The nearest open node that a disc can slide to, looked for ring by ring."""
    own_column, own_row = int(x + 0.5 - lattice.offset), int(y + 0.5 - lattice.offset)
    found, nearest = NO_NODE, math.inf
    for ring in range(rings + 1):
        if found != NO_NODE and nearest <= ring - 0.5:
            break
        for row in range(max(own_row - ring, 0), min(own_row + ring + 1, lattice.rows)):
            column = own_column - ring
            while column <= own_column + ring:
                node = row * lattice.columns + column
                if 0 <= column < lattice.columns and lattice.nodes[node].flags & OPEN:
                    to_x, to_y = column + lattice.offset, row + lattice.offset
                    distance = math.sqrt((to_x - x) * (to_x - x) + (to_y - y) * (to_y - y))
                    if distance < nearest and is_clear(lattice, board, radius, x, y, to_x, to_y):
                        found, nearest = node, distance
                column += 1 if abs(row - own_row) == ring else 2 * ring
    return found


@helper
def snap_to_lattice(lattice: Lattice, x: float, y: float, is_start: bool) -> tuple[int, float, float]:
    """The node for a point, or `NO_NODE`, and the nearest place where the body fits on the way to it."""
    if not (0.0 <= x < lattice.columns and 0.0 <= y < lattice.rows):
        return NO_NODE, x, y
    flags = lattice.nodes[int(y) * lattice.columns + int(x)].flags
    if flags & (WALL if is_start else SOLID):
        return NO_NODE, x, y
    node = _nearest_node(lattice, SOLID_BOARD, lattice.radius, x, y, 1)
    if node != NO_NODE:
        return node, x, y
    return _snap_from_overlap(lattice, x, y, flags + 0)


@helper
def _snap_from_overlap(lattice: Lattice, x: float, y: float, flags: int) -> tuple[int, float, float]:
    """For a point from which the body can slide to no node. `flags` are those of its cell."""
    x = min(max(x, int(x) + _INSET), int(x) + 1.0 - _INSET)
    y = min(max(y, int(y) + _INSET), int(y) + 1.0 - _INSET)
    rings = lattice.width // 2 + 1
    fit_x, fit_y = _pushed_clear(lattice, x, y)
    is_near = max(abs(fit_x - x), abs(fit_y - y)) <= rings
    if is_near and is_clear(lattice, WALL_BOARD, _HAIR, x, y, fit_x, fit_y):
        node = _nearest_node(lattice, SOLID_BOARD, lattice.radius, fit_x, fit_y, 1)
        if node != NO_NODE:
            return node, fit_x, fit_y
    node = _nearest_node(lattice, WALL_BOARD, _HAIR, x, y, rings + (_ESCAPE if flags & SOLID else 0))
    return node, node % lattice.columns + lattice.offset, node // lattice.columns + lattice.offset


@kernel
def snap_points(lattice: Lattice, points: Points, are_starts: bool, nodes: Longs) -> None:
    """Find the node for each point, and move the point to where the body fits."""
    for i in range(len(points)):
        nodes[i], points[i, 0], points[i, 1] = snap_to_lattice(
            lattice, points[i, 0], points[i, 1], are_starts
        )


@kernel
def fit_points(lattice: Lattice, points: Points) -> None:
    """Move points on open cells as `snap_points` does, for a body that is one cell wide.

    Wherever that fits, it can slide to the middle of its cell, so no node has to be looked for.
    """
    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        if not is_clear(lattice, SOLID_BOARD, lattice.radius, x, y, x, y):
            _, points[i, 0], points[i, 1] = _snap_from_overlap(lattice, x, y, 0)


def snapped(lattice: Lattice, points: Points, *, are_starts: bool) -> tuple[Longs, Points]:
    """The nodes and the places where the body fits, for those of the points that have them."""
    places, nodes = np.array(points, np.float64, order="C"), np.zeros(len(points), np.int64)
    snap_points(lattice, places, are_starts, nodes)
    return nodes[nodes != NO_NODE], places[nodes != NO_NODE]


@helper
def hops_by_row(lattice: Lattice, y: float, reach: float) -> tuple[int, int]:
    """A range of the hops that holds all whose entries are within reach of a row."""
    reach += lattice.width + 2.0  # no end of a link is snapped to a node that is farther off
    first, stop = int(y - reach) * lattice.columns, int(y + reach + 1.0) * lattice.columns
    return first_hop(lattice.hops, first), first_hop(lattice.hops, stop)
