"""Finds whom an edit of the level affects, and asks for new routes for them. Nobody else plans again."""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import FloatGrid, Longs
from waymind.core.jit import helper, kernel, trusting
from waymind.level.clearance import line_meets_box, sweep_is_clear
from waymind.level.grid import Grid
from waymind.motion import controls
from waymind.motion.bodies import Bodies, BodyRow
from waymind.paths.records import NO_TRAVERSAL
from waymind.world import lifecycle
from waymind.world.navigation.goal_range import SLACK_RADII, Ground, ground_of, is_in_range
from waymind.world.navigation.tracking import plan_for_goal
from waymind.world.store.lives import GO, RETURNING, is_on_order
from waymind.world.store.places import IN_RANGE, NO_PLACE, STATION, forget_setbacks
from waymind.world.store.progress import measure_from
from waymind.world.store.ranges import SHORT
from waymind.world.store.routes import RouteRow, Waypoints, request_again
from waymind.world.store.state import State
from waymind.world.store.tables import AgentRows, Tables, rows_of

_MOST_RECTS = 32  # more are taken as one


class _Edits(NamedTuple):
    ground: Ground  # as it is now
    rects: FloatGrid  # (n, 4) rows of left, top, right and bottom, which hold every edited cell
    may_open: bool  # a way: false if all that they did was to shut doors
    may_block: bool  # and false if it was to open them
    are_unlocked_swings: bool  # which are nothing to a body that opens doors
    shift_fields: bool  # at once. On a large level they are made again first, in steps to come


def catch_up_with_level(state: State, version: int) -> None:
    """Deal with the edits since a version of the level."""
    state.plan_options.planner.note_edits()
    rects = _dirty_rects(state.grid, version)
    if state.walls.wraps:  # a body at one edge reaches round to the other
        rects = np.array([[0.0, 0.0, state.frame.columns, state.frame.rows]])
    state.has_misplaced = True
    _mark_misplaced(state.tables.bodies, rects)
    review_routes(state, state.grid, version, range(len(state.tables.bodies)), explorers=False)


def review_routes(state: State, grid: Grid, version: int, slots: range, *, explorers: bool) -> None:
    """Check routes against the edits of a grid since a version: the level's, or an explorer's own."""
    swings = grid.swings_since(version)
    edits = _Edits(
        ground_of(state, grid),
        _dirty_rects(grid, version),
        any(swing is None or swing.opens for swing in swings),
        any(swing is None or not swing.opens for swing in swings),
        all(swing and swing.door.key is None for swing in swings),
        state.plan_options.planner.is_small,
    )
    state.has_requests = True
    _review(
        state.tables, state.waypoints.rows, edits, explorers, state.time, np.arange(slots.start, slots.stop)
    )


def review_field_routes(state: State, grid: Grid, slots: Longs) -> None:
    """The flow field that some agents follow has been made again, and may show them other ways."""
    edits = _Edits(ground_of(state, grid), np.zeros((0, 4)), True, True, False, True)
    _review(state.tables, state.waypoints.rows, edits, grid is not state.grid, state.time, slots)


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
        if line_meets_box(x, y, to_x, to_y, left, top, right, bottom):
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
    tables: Tables, waypoints: Waypoints, edits: _Edits, explorers: bool, now: float, slots: Longs
) -> None:
    for slot in slots:
        agent = rows_of(tables, slot)
        life, route = agent.life, agent.route
        if not agent.body.alive or route.explores != explorers or route.wanted:
            continue
        if life.yielding == RETURNING:
            if _is_affected(agent.body, route, waypoints, edits):
                request_again(route, now)
        elif is_on_order(life) and life.order == GO:
            _review_order(agent, waypoints, edits, now)


@helper
def _review_order(agent: AgentRows, waypoints: Waypoints, edits: _Edits, now: float) -> None:
    route, place = agent.route, agent.place
    if _touches(edits.rects, place.x, place.y, agent.order.x, agent.order.y, agent.range.reach + 1.0):
        forget_setbacks(place)
    may_open = edits.may_open and not (edits.are_unlocked_swings and route.opens_doors)
    # One that has been dealt a place keeps it, or edits in every frame would let no crowd settle.
    may_shift = edits.shift_fields and agent.order.follows_field and place.kind == NO_PLACE
    if place.kind == STATION:
        if _is_affected(agent.body, route, waypoints, edits):
            request_again(route, now)
    elif agent.range.spot_kind == SHORT or (route.count == 0 and place.kind == NO_PLACE):
        if may_open or _is_affected(agent.body, route, waypoints, edits):
            plan_for_goal(agent, now)  # an edit anywhere may open a way for one that has none
    elif route.count == 0:
        slack = SLACK_RADII * agent.body.radius
        if place.kind == IN_RANGE and not is_in_range(agent, edits.ground, place.x, place.y, slack):
            lifecycle.lose_place(agent, now)
    elif (may_shift and may_open and edits.may_block) or _is_affected(agent.body, route, waypoints, edits):
        measure_from(agent.progress, math.inf)
        plan_for_goal(agent, now)


@helper
def _is_affected(body: BodyRow, route: RouteRow, waypoints: Waypoints, edits: _Edits) -> bool:
    """Whether the edits block a route, or may have changed a crossing on it or what it costs."""
    if not edits.may_block or (edits.are_unlocked_swings and route.opens_doors):
        return False
    x, y, crosses = body.x, body.y, False
    for index in range(route.first, route.first + route.count):
        point = waypoints[index]
        if _touches(edits.rects, x, y, point.x, point.y, body.radius):
            if crosses or edits.ground.has_terrain:
                return True
            if not sweep_is_clear(edits.ground.states, x, y, point.x, point.y, 0.99 * body.radius):
                return True
        x, y, crosses = point.x, point.y, point.traversal != NO_TRAVERSAL
        if point.is_link:  # only its ends count
            if _touches(edits.rects, x, y, x, y, body.radius):
                return True
            x, y = waypoints[index + 1].x, waypoints[index + 1].y
    return False
