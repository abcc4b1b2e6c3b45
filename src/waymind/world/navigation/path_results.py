"""Turns the planner's paths into routes for those who asked, and its failures into statuses."""

import math
from typing import NamedTuple, cast

import numpy as np

from waymind.core.arrays import ByteGrid, Bytes, Floats, Longs, Points
from waymind.core.jit import helper, inlined, kernel, trusting
from waymind.core.planar import norm, with_length
from waymind.level.area_ids import AreaIds, area_id_at, is_in_area
from waymind.level.clearance import sweep_is_clear
from waymind.paths import FlowField
from waymind.paths.flow_field import recipe_of
from waymind.paths.planner import Planner
from waymind.paths.records import FOUND, NO_TRAVERSAL, PARTIAL, PathPointRow, PathPoints, ResultRow, Results
from waymind.world import lifecycle
from waymind.world.navigation.place_queries import is_at_place
from waymind.world.navigation.range_survey import (
    AS_PLANNED,
    ASK_AGAIN,
    AT_NEAREST_FIT,
    AT_NEAREST_REACHED,
    IN_RANGE_AT_END,
    NO_WAY,
    judge_paths,
    range_map_of,
)
from waymind.world.store.detours import plan_around_bodies
from waymind.world.store.lives import is_on_order
from waymind.world.store.orders import move_goal
from waymind.world.store.places import STATION
from waymind.world.store.plan_options import PlanOptions
from waymind.world.store.progress import measure_from
from waymind.world.store.ranges import MOVED, NO_SPOT, SHORT, is_wide, set_spot
from waymind.world.store.routes import (
    WaypointRow,
    Waypoints,
    adopt_destination,
    advance_route,
    note_answer,
    set_route,
    write_crossing_point,
    write_waypoint,
)
from waymind.world.store.state import State
from waymind.world.store.tables import AgentRows, Tables, rows_of

_NO_GOALS = np.zeros((0, 2))
_LAST_LEG_CELLS = 1.5  # that may be added to a detour, which ends short if its destination is by a body


class RunUpRules(NamedTuple):
    states: ByteGrid  # as the planner knows them
    lengths: Floats  # the longest, in cells, by traversal


class _Answers(NamedTuple):
    slots: Longs
    results: Results
    points: PathPoints
    verdicts: Bytes


def take_paths(
    state: State,
    slots: Longs,
    results: Results,
    points: PathPoints,
    planner: Planner,
    options: PlanOptions,
    by_field: bool,
) -> int:
    """Hand each result to the slot at its index. Returns the work of finding ways into ranges."""
    tables, arena = state.tables, state.waypoints
    answers, work = _Answers(slots, results, points, np.zeros(len(slots), np.uint8)), 0
    if by_field:
        goals = recipe_of(cast(FlowField, options.flow_field)).goals if options.within else _NO_GOALS
        _adopt_field_goals(tables, answers, goals, state.grid.area_ids)
    if _mark_doubtful(tables, answers):
        work = judge_paths(
            tables, slots, results, points, range_map_of(state, planner, options), answers.verdicts
        )
    arena.reserve(len(points) + len(slots), tables.routes)
    _take_paths(tables, answers, arena.rows, arena.used, run_up_rules(state, planner), state.time)
    return work


@kernel
@trusting
def _adopt_field_goals(tables: Tables, answers: _Answers, goals: Points, area_ids: AreaIds) -> None:
    """Make each order's goal the one that the field has led to: the path's end, or the nearest of some."""
    for index in range(len(answers.slots)):
        agent, result = rows_of(tables, answers.slots[index]), answers.results[index]
        if result.count == 0:
            continue
        end = answers.points[result.first + result.count - 1]
        x, y, least, area = end.x, end.y, math.inf, area_id_at(area_ids, end.x, end.y)
        for goal in range(len(goals)):
            distance = norm(goals[goal, 0] - end.x, goals[goal, 1] - end.y)
            if distance < least and is_in_area(area_ids, area, goals[goal, 0], goals[goal, 1]):
                x, y, least = goals[goal, 0], goals[goal, 1], distance
        move_goal(agent.order, x, y)
        adopt_destination(agent.route, x, y)


@kernel
@trusting
def _mark_doubtful(tables: Tables, answers: _Answers) -> bool:
    """Mark for `judge_paths` each path toward a range that may not end in it. Returns whether any is."""
    is_any = False
    for index in range(len(answers.slots)):
        agent, result = rows_of(tables, answers.slots[index]), answers.results[index]
        if (
            result.count > 0
            and is_wide(agent.range)
            and not (agent.route.to_place or agent.detour.around_bodies)
        ):
            end = answers.points[result.first + result.count - 1]
            is_on_goal = end.x == agent.order.x and end.y == agent.order.y and agent.range.count == 0
            if agent.order.in_sight or not is_on_goal:
                answers.verdicts[index], is_any = NO_WAY, True
    return is_any


@kernel
@trusting
def _take_paths(
    tables: Tables, answers: _Answers, waypoints: Waypoints, used: Longs, rules: RunUpRules, now: float
) -> None:
    for index in range(len(answers.slots)):
        agent, result = rows_of(tables, answers.slots[index]), answers.results[index]
        route, verdict = agent.route, answers.verdicts[index] + 0
        if verdict == ASK_AGAIN:
            continue
        write_path(answers.points, result.first, result.count, waypoints, used[0], rules, agent.body.radius)
        count = result.count
        if agent.detour.around_bodies and result.status != FOUND:
            if count == 0 or not _can_walk_on(agent, waypoints[used[0] + count - 1], rules.states):
                plan_around_bodies(agent.detour, False)  # and the request stands, for a route as far as them
                continue
            write_waypoint(waypoints[used[0] + count], route.to_x, route.to_y)
            count, verdict = count + 1, _verdict_on_found(agent)
        elif verdict == AS_PLANNED:
            verdict = _verdict_on(agent, result)
        if not route.to_place:
            is_goal = not is_wide(agent.range) or agent.range.spot_kind == NO_SPOT
            note_answer(
                route, route.to_x if is_goal else agent.order.x, route.to_y if is_goal else agent.order.y
            )
        if verdict == NO_WAY:
            lifecycle.fail_route(agent, now)
        else:
            _start_route(agent, verdict, waypoints, used[0], count)
            used[0] += count


@helper
def _can_walk_on(agent: AgentRows, end: WaypointRow, states: ByteGrid) -> bool:
    """Whether it is a short straight walk from the end of a detour to its destination."""
    route, radius = agent.route, agent.body.radius
    is_near = norm(route.to_x - end.x, route.to_y - end.y) <= _LAST_LEG_CELLS + 2.0 * radius
    return is_near and sweep_is_clear(states, end.x, end.y, route.to_x, route.to_y, radius)


@helper
def _verdict_on(agent: AgentRows, result: ResultRow) -> int:
    if result.status == FOUND or (result.status == PARTIAL and agent.place.kind == STATION):
        return _verdict_on_found(agent)
    return AT_NEAREST_REACHED if result.status == PARTIAL and agent.order.partial else NO_WAY


@inlined
def _verdict_on_found(agent: AgentRows) -> int:
    return IN_RANGE_AT_END if agent.route.to_place or is_wide(agent.range) else AT_NEAREST_FIT


@helper
def _start_route(
    agent: AgentRows,
    verdict: int,
    waypoints: Waypoints,
    first: int,
    count: int,
) -> None:
    """Follow the waypoints that have been written for a path."""
    body, route, range_ = agent.body, agent.route, agent.range
    lifecycle.drop_route(agent)
    set_route(route, waypoints, first, count, False)
    start, end = waypoints[first], waypoints[first + count - 1]
    if agent.detour.around_bodies and start.remaining > agent.progress.least_remaining + 8.0 * body.radius:
        measure_from(agent.progress, math.inf)
    # The path starts where the body was when the search began, which may be some steps ago.
    left = start.remaining - norm(body.x - start.x, body.y - start.y)
    while route.count > 1 and _is_behind(waypoints[route.first], left):
        advance_route(route)
    if not is_on_order(agent.life):
        return
    if verdict != IN_RANGE_AT_END:
        is_no_nearer = start.remaining < body.radius or (end.x == range_.spot_x and end.y == range_.spot_y)
        set_spot(range_, MOVED if verdict == AT_NEAREST_FIT else SHORT, end.x, end.y)
        if verdict == AT_NEAREST_REACHED and is_no_nearer and is_at_place(agent):
            lifecycle.drop_route(agent)
            return
    lifecycle.set_out(agent)


@helper
def _is_behind(point: WaypointRow, remaining: float) -> bool:
    return point.traversal == NO_TRAVERSAL and point.remaining >= remaining


def run_up_rules(state: State, planner: Planner) -> RunUpRules:
    lengths = [known.run_up * state.frame.cells_per_tile for known in state.grid.stacks.traversals.known]
    return RunUpRules(planner.grid.states, np.array(lengths))


@helper
def write_path(
    points: PathPoints,
    first: int,
    count: int,
    waypoints: Waypoints,
    at: int,
    rules: RunUpRules,
    radius: float,
) -> None:
    for step in range(count):
        _copy_point(points, first, step, waypoints[at + step], rules, radius)


@inlined
def _copy_point(
    points: PathPoints, first: int, step: int, waypoint: WaypointRow, rules: RunUpRules, radius: float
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
