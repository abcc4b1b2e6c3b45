"""Finds whom an edit of the level affects. Nobody else plans again."""

import math

import numpy as np

from waymind.core.arrays import ByteGrid, FloatGrid, Row
from waymind.core.jit import helper, inlined, kernel
from waymind.level.clearance import sweep_is_clear
from waymind.level.grid import Grid
from waymind.world.navigation.route_geometry import request_route
from waymind.world.store.state import State
from waymind.world.store.tables import ARRIVED, GO, NO_ERRAND, RETURNING, Tables, Waypoints

_MOST_RECTS = 32  # more are taken as one


def catch_up(state: State, version: int) -> None:
    """Deal with the edits since a version of the level."""
    rects = _dirty_rects(state.grid, version)
    if state.walls.wraps:  # a body at one edge reaches round to the other
        rects = np.array([[0.0, 0.0, state.frame.columns, state.frame.rows]])
    _mark_misplaced(state.tables, rects)
    state.has_misplaced = True
    review_routes(state, state.grid, version, 0, len(state.tables.bodies), explorers=False)


def review_routes(state: State, grid: Grid, version: int, start: int, stop: int, *, explorers: bool) -> None:
    """Check a range of slots against the edits of a grid: the level, or what an explorer believes."""
    priced = len(grid.stacks.terrains) > 1
    rects, waypoints = _dirty_rects(grid, version), state.waypoints.rows
    _review(state.tables, waypoints, grid.states, rects, priced, explorers, state.time, start, stop)
    state.has_requests = True


def _dirty_rects(grid: Grid, version: int) -> FloatGrid:
    rects = np.array(grid.changes_since(version), np.float64).reshape(-1, 4)
    if len(rects) > _MOST_RECTS:
        return np.concatenate([rects[:, :2].min(axis=0), rects[:, 2:].max(axis=0)]).reshape(1, 4)
    return rects


@helper
def _touches(rects: FloatGrid, x: float, y: float, to_x: float, to_y: float, radius: float) -> bool:
    """Whether a swept disc may reach into any rectangle. Near a corner it can err toward yes."""
    for index in range(len(rects)):
        left, top = rects[index, 0] - radius, rects[index, 1] - radius
        right, bottom = rects[index, 2] + radius, rects[index, 3] + radius
        if min(x, to_x) < right and max(x, to_x) > left and min(y, to_y) < bottom and max(y, to_y) > top:
            dx, dy = to_x - x, to_y - y
            aside = (left + right - 2.0 * x) * dy - (top + bottom - 2.0 * y) * dx
            if abs(aside) <= (right - left) * abs(dy) + (bottom - top) * abs(dx):
                return True
    return False


@kernel
def _mark_misplaced(tables: Tables, rects: FloatGrid) -> None:
    for slot in range(len(tables.bodies)):
        body = tables.bodies[slot]
        body.misplaced |= _touches(rects, body.x, body.y, body.x, body.y, body.radius + 2.0)


@kernel
def _review(
    tables: Tables,
    waypoints: Waypoints,
    states: ByteGrid,
    rects: FloatGrid,
    priced: bool,
    explorers: bool,
    now: float,
    start: int,
    stop: int,
) -> None:
    for slot in range(start, stop):
        body, order, route = tables.bodies[slot], tables.orders[slot], tables.routes[slot]
        errand = tables.courtesies[slot].errand
        if not body.alive or route.explores != explorers or route.wanted:
            continue
        if errand == RETURNING:
            if _is_affected(body, route, waypoints, states, rects, priced):
                request_route(route, route.to_x, route.to_y, now)
        elif errand == NO_ERRAND and order.kind == GO and (order.status != ARRIVED or route.short):
            # Any edit may open a way for one that has none, or a better one for a flow.
            hopeful = route.count == 0 or route.short or order.flows
            if hopeful or _is_affected(body, route, waypoints, states, rects, priced):
                route.best = route.best if hopeful and not order.flows else math.inf
                request_route(route, order.x, order.y, now)


@inlined
def _is_affected(
    body: Row, route: Row, waypoints: Waypoints, states: ByteGrid, rects: FloatGrid, priced: bool
) -> bool:
    """Whether the edits block a route, or may have changed a crossing on it or what it costs."""
    x, y, crosses = body.x, body.y, False
    for index in range(route.first, route.first + route.count):
        point = waypoints[index]
        if _touches(rects, x, y, point.x, point.y, body.radius):
            if crosses or priced or not sweep_is_clear(states, x, y, point.x, point.y, 0.99 * body.radius):
                return True
        x, y, crosses = point.x, point.y, point.traversal >= 0
    return False
