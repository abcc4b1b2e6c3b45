"""Turns the planner's paths into routes for those who asked, and its failures into statuses."""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import ByteGrid, Floats, Longs
from waymind.core.jit import helper, inlined, kernel, trusting
from waymind.core.planar import norm, with_length
from waymind.level.clearance import sweep_is_clear
from waymind.paths.records import FOUND, NO_TRAVERSAL, PARTIAL, PathPointRow, PathPoints, ResultRow, Results
from waymind.world import lifecycle
from waymind.world.navigation.detour_doors import is_other_door_worth_it, take_other_door
from waymind.world.status import ARRIVED
from waymind.world.store.detours import accept_door, plan_around_bodies
from waymind.world.store.lives import is_on_order
from waymind.world.store.orders import move_goal
from waymind.world.store.progress import measure_from
from waymind.world.store.routes import (
    WaypointRow,
    Waypoints,
    adopt_end,
    advance_route,
    note_answer,
    set_route,
    write_crossing_point,
    write_waypoint,
)
from waymind.world.store.state import State
from waymind.world.store.tables import AgentRows, Tables, rows_of


class _RunUpRules(NamedTuple):
    states: ByteGrid  # as the planner knows them
    lengths: Floats  # the longest, in cells, by traversal


def take_paths(state: State, slots: Longs, results: Results, points: PathPoints, states: ByteGrid) -> None:
    """Hand each result to the slot at its index. `states` are the cells that they were planned on."""
    arena, per_tile = state.waypoints, state.frame.cells_per_tile
    arena.reserve(len(points), state.tables.routes)
    run_ups = np.array([known.run_up * per_tile for known in state.grid.stacks.traversals.known])
    rules = _RunUpRules(states, run_ups)
    _take_paths(state.tables, slots, results, points, arena.rows, arena.used, rules, state.time)


@kernel
@trusting
def _take_paths(
    tables: Tables,
    slots: Longs,
    results: Results,
    points: PathPoints,
    waypoints: Waypoints,
    used: Longs,
    rules: _RunUpRules,
    now: float,
) -> None:
    for index in range(len(results)):
        agent, result = rows_of(tables, slots[index]), results[index]
        note_answer(agent.route)
        if agent.detour.door_until > now:
            if not is_other_door_worth_it(agent, result):
                accept_door(agent.detour)  # and the request stands, for the plain route
                continue
            take_other_door(agent, result)
        if _will_do(agent, result, points):
            for step in range(result.count):
                _copy_point(points, result.first, step, waypoints[used[0] + step], rules, agent.body.radius)
            _start_route(agent, result, waypoints, used[0])
            used[0] += result.count
        elif agent.detour.around_bodies:  # there is no path round them, so ask for one as far as them
            plan_around_bodies(agent.detour, False)
        else:
            lifecycle.fail_route(agent)


@helper
def _will_do(agent: AgentRows, result: ResultRow, points: PathPoints) -> bool:
    if result.status != PARTIAL:
        return result.status == FOUND
    end = points[result.first + result.count - 1]
    is_in_range = norm(end.x - agent.route.to_x, end.y - agent.route.to_y) <= agent.order.within
    return is_in_range or (agent.order.partial and not agent.detour.around_bodies)


@helper
def _start_route(agent: AgentRows, result: ResultRow, waypoints: Waypoints, first: int) -> None:
    """Follow the waypoints that have been written for a result."""
    body, route = agent.body, agent.route
    lifecycle.drop_route(agent)
    set_route(route, waypoints, first, result.count, result.status == PARTIAL)
    start, end = waypoints[first], waypoints[first + result.count - 1]
    if agent.detour.around_bodies and start.remaining > agent.progress.least_remaining + 8.0 * body.radius:
        measure_from(agent.progress, math.inf)
    # The path starts where the body was when the search began, which may be some steps ago.
    left = start.remaining - norm(body.x - start.x, body.y - start.y)
    while route.count > 1 and _is_behind(waypoints[route.first], left):
        advance_route(route)
    if not is_on_order(agent.life):
        return
    if agent.life.status == ARRIVED and route.is_partial and start.remaining < body.radius:
        lifecycle.drop_route(agent)  # it is still as near as it can get
        return
    if agent.order.follows_field:
        move_goal(agent.order, end.x, end.y)
        adopt_end(route, end)
    lifecycle.set_out(agent)


@helper
def _is_behind(point: WaypointRow, remaining: float) -> bool:
    return point.traversal == NO_TRAVERSAL and point.remaining >= remaining


@inlined
def _copy_point(
    points: PathPoints, first: int, step: int, waypoint: WaypointRow, rules: _RunUpRules, radius: float
) -> None:
    """Write a waypoint for one point of the path that starts at `first`."""
    point, before = points[first + step], points[first + max(step - 1, 0)]
    if point.traversal == NO_TRAVERSAL:
        write_waypoint(waypoint, point.x, point.y)
        return
    has_just_landed = step > 0 and before.traversal != NO_TRAVERSAL
    longest = 0.0 if point.is_link or has_just_landed else rules.lengths[point.traversal]
    x, y, run_up = _run_up(rules.states, before, point, points[first + step + 1], longest, radius)
    write_crossing_point(waypoint, point, x, y, run_up)


@helper
def _run_up(
    states: ByteGrid,
    before: PathPointRow,
    entry: PathPointRow,
    exit: PathPointRow,
    longest: float,
    radius: float,
) -> tuple[float, float, float]:
    """Where a crossing starts, drawn back from its entry as far as there is room, and by how much."""
    for quarters in range(4 if longest else 0, 0, -1):
        length = 0.25 * quarters * longest
        back_x, back_y = with_length(entry.x - exit.x, entry.y - exit.y, length)
        x, y = entry.x + back_x, entry.y + back_y
        if sweep_is_clear(states, entry.x, entry.y, x, y, radius):
            if sweep_is_clear(states, before.x, before.y, x, y, radius):
                return x, y, length
    return entry.x, entry.y, 0.0
