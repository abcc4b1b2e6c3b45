"""Lists the portals along a route: the lines of cell edges that it crosses between two near walls."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from waymind.core.arrays import ByteGrid, Record, Table, new_table
from waymind.core.jit import helper, inlined
from waymind.core.planar import norm
from waymind.level.clearance import free_distance, is_solid
from waymind.level.directions import DX, DY
from waymind.level.stacks import FREE
from waymind.paths.delays import edge_index
from waymind.paths.records import NO_TRAVERSAL
from waymind.world.store.routes import Waypoints

PASSING_RADII = 4.16  # the span that two bodies need
MOST_PORTALS = 256


class PortalRow(Record):
    edge: int  # the step through its first cell, which is the same for all who go through it that way
    span: int  # cells
    distance: float  # along the route
    column: int  # of the cell that the route enters by it
    row: int
    follows_on: bool  # whether the step before was through a portal too


Portals: TypeAlias = Table[PortalRow]


class Leg(NamedTuple):
    x: float
    y: float
    to_x: float
    to_y: float
    walked: float  # cells of the route before it


def new_portals() -> Portals:
    return new_table(PortalRow, MOST_PORTALS)


@helper
def list_portals(
    states: ByteGrid, x: float, y: float, route: Waypoints, widest: float, reach: float, portals: Portals
) -> int:
    """Those with a span under `widest`, in the first `reach` cells from a point. Crossings have none."""
    count, walked, is_walked = 0, 0.0, True
    for index in range(len(route)):
        point = route[index]
        if is_walked:
            count = list_on_leg(states, Leg(x, y, point.x, point.y, walked), widest, reach, portals, count)
        walked += length_of_leg(x, y, route, index)
        if walked >= reach:
            break
        x, y, is_walked = point.x, point.y, point.traversal == NO_TRAVERSAL
    return count


@inlined
def length_of_leg(x: float, y: float, route: Waypoints, index: int) -> float:
    """Of the one from a point to a waypoint. A link has none."""
    return 0.0 if index > 0 and route[index - 1].is_link else norm(route[index].x - x, route[index].y - y)


@helper
def list_on_leg(states: ByteGrid, leg: Leg, widest: float, reach: float, portals: Portals, count: int) -> int:
    """Add to the list those on one leg, and return the new count."""
    x, y, to_x, to_y, walked = leg
    dx, dy, column, row = to_x - x, to_y - y, int(x), int(y)
    length = norm(dx, dy)
    for _ in range(abs(int(to_x) - column) + abs(int(to_y) - row)):
        leaves_column = (column + (dx > 0.0) - x) / dx if column != int(to_x) else math.inf
        leaves_row = (row + (dy > 0.0) - y) / dy if row != int(to_y) else math.inf
        distance = walked + length * min(leaves_column, leaves_row)
        if distance > reach or count == len(portals):
            break
        across = (1 if dx > 0.0 else -1) if leaves_column <= leaves_row else 0
        down = 0 if across else (1 if dy > 0.0 else -1)
        edge, span = 0, 0
        if not _is_wide_open(states, column, row, across, down, math.ceil(widest)):
            edge, span = portal_at(states, column, row, across, down, widest)
        if 0 < span < widest:
            portal = portals[count]
            portal.follows_on = count > 0 and _adjoin(portals[count - 1], span, distance)
            portal.edge, portal.span, portal.distance = edge, span, distance
            portal.column, portal.row = column + across, row + down
            count += 1
        column, row = column + across, row + down
    return count


@inlined
def _adjoin(before: PortalRow, span: int, distance: float) -> bool:
    """Whether there is no room between two portals, as in a corridor or at its bend."""
    return distance - before.distance < 1.5 * max(span, before.span)


@inlined
def portal_at(
    states: ByteGrid, column: int, row: int, across: int, down: int, widest: float
) -> tuple[int, int]:
    """The edge and the span of the portal that a step goes through. The span is counted up to `widest`."""
    side_x, side_y, span = abs(down), abs(across), 0
    while span < widest and _is_open(states, column + span * side_x, row + span * side_y, across, down):
        span += 1
    while 0 < span < widest and _is_open(states, column - side_x, row - side_y, across, down):
        column, row, span = column - side_x, row - side_y, span + 1
    return edge_index(states.shape[1], column, row, across, down), span


@inlined
def _is_wide_open(states: ByteGrid, column: int, row: int, across: int, down: int, span: int) -> bool:
    """A quick test that a step has no portal: so many cells to one side are free, before it and after."""
    rows, columns = states.shape
    left, top = min(column, column + across), min(row, row + down)
    width, height = (2, span) if across else (span, 2)
    if left < 0 or top < 0 or left + width > columns or top + height > rows:
        return False
    step_x, step_y, seen = abs(down), abs(across), FREE
    for index in range(span):
        x, y = left + index * step_x, top + index * step_y
        seen |= states[np.uint64(y), np.uint64(x)] | states[np.uint64(y + step_x), np.uint64(x + step_y)]
    return seen == FREE


@inlined
def _is_open(states: ByteGrid, column: int, row: int, across: int, down: int) -> bool:
    return not (is_solid(states, column, row) or is_solid(states, column + across, row + down))


@helper
def leads_to_fork(portal: PortalRow, states: ByteGrid) -> bool:
    """Whether three ways or more lead off from just beyond a portal."""
    x, y, depth, ways = portal.column + 0.5, portal.row + 0.5, portal.span + 0.5, 0
    for direction in range(0, 8, 2):
        ways += free_distance(states, x, y, float(DX[direction]), float(DY[direction]), depth) == depth
    return ways > 2
