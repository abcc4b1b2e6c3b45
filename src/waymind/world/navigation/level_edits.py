"""Finds whom an edit of the level affects, and asks for new routes for them. Nobody else plans again."""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import ByteGrid, FloatGrid
from waymind.core.jit import helper, kernel, trusting
from waymind.level.clearance import sweep_is_clear
from waymind.level.grid import Grid
from waymind.motion import controls
from waymind.motion.bodies import Bodies, BodyRow
from waymind.paths.records import NO_TRAVERSAL
from waymind.world.status import ARRIVED
from waymind.world.store.lives import GO, RETURNING, is_on_order
from waymind.world.store.progress import measure_from
from waymind.world.store.routes import RouteRow, Waypoints, request_route
from waymind.world.store.state import State
from waymind.world.store.tables import Tables, rows_of

_MOST_RECTS = 32  # more are taken as one


class _Edits(NamedTuple):
    states: ByteGrid  # as they are now
    rects: FloatGrid  # (n, 4) rows of left, top, right and bottom, which hold every edited cell
    has_terrain: bool  # whether an edit may have changed a cost


def catch_up_with_level(state: State, version: int) -> None:
    """Deal with the edits since a version of the level."""
    rects = _dirty_rects(state.grid, version)
    if state.walls.wraps:  # a body at one edge reaches round to the other
        rects = np.array([[0.0, 0.0, state.frame.columns, state.frame.rows]])
    state.has_misplaced = True
    _mark_misplaced(state.tables.bodies, rects)
    review_routes(state, state.grid, version, range(len(state.tables.bodies)), explorers=False)


def review_routes(state: State, grid: Grid, version: int, slots: range, *, explorers: bool) -> None:
    """Check routes against the edits of a grid since a version: the level's, or an explorer's own."""
    edits = _Edits(grid.states, _dirty_rects(grid, version), len(grid.stacks.terrains) > 1)
    state.has_requests = True
    _review(state.tables, state.waypoints.rows, edits, explorers, state.time, slots.start, slots.stop)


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
@trusting
def _mark_misplaced(bodies: Bodies, rects: FloatGrid) -> None:
    for slot in range(len(bodies)):
        body = bodies[slot]
        if _touches(rects, body.x, body.y, body.x, body.y, body.radius + 2.0):
            controls.mark_misplaced(body)


@kernel
@trusting
def _review(
    tables: Tables, waypoints: Waypoints, edits: _Edits, explorers: bool, now: float, start: int, stop: int
) -> None:
    for slot in range(start, stop):
        agent = rows_of(tables, slot)
        life, order, route = agent.life, agent.order, agent.route
        if not agent.body.alive or route.explores != explorers or route.wanted:
            continue
        if life.yielding == RETURNING:
            if _is_affected(agent.body, route, waypoints, edits):
                request_route(route, route.to_x, route.to_y, now)
        elif is_on_order(life) and life.order == GO and (life.status != ARRIVED or route.is_partial):
            # Any edit may open a path for one that has none, or a better one down a flow field.
            if (route.count == 0 or route.is_partial) and not order.follows_field:
                request_route(route, order.x, order.y, now)
            elif order.follows_field or _is_affected(agent.body, route, waypoints, edits):
                measure_from(agent.progress, math.inf)
                request_route(route, order.x, order.y, now)


@helper
def _is_affected(body: BodyRow, route: RouteRow, waypoints: Waypoints, edits: _Edits) -> bool:
    """Whether the edits block a route, or may have changed a crossing on it or what it costs."""
    x, y, crosses = body.x, body.y, False
    for index in range(route.first, route.first + route.count):
        point = waypoints[index]
        if _touches(edits.rects, x, y, point.x, point.y, body.radius):
            if crosses or edits.has_terrain:
                return True
            if not sweep_is_clear(edits.states, x, y, point.x, point.y, 0.99 * body.radius):
                return True
        x, y, crosses = point.x, point.y, point.traversal != NO_TRAVERSAL
    return False
