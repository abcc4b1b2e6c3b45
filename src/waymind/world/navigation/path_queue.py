"""The pass that serves the queue of agents who want a route, as far as a counted budget goes."""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import ByteGrid, Floats, Longs, Row
from waymind.core.jit import helper, inlined, kernel, trusting
from waymind.core.planar import norm, with_length
from waymind.level.clearance import sweep_is_clear
from waymind.motion.bodies import NOBODY
from waymind.paths import records
from waymind.paths.records import FOUND, PARTIAL, REQUEST, Requests, Results
from waymind.world.exploration import Explorer
from waymind.world.navigation.detour_bodies import cells_of_obstacles
from waymind.world.navigation.detour_doors import accepts_other_door, with_shunned_door
from waymind.world.navigation.route_geometry import drop_route, measure
from waymind.world.store.plan_options import Way
from waymind.world.store.state import State
from waymind.world.store.tables import (
    ARRIVED,
    MOVING,
    NO_ERRAND,
    STUCK,
    UNREACHABLE,
    WAITING,
    Tables,
    Waypoints,
)

DEFAULT_BUDGET = 16_000  # about a millisecond
_BUDGET_PER_AGENT = 2  # so that a great crowd is not kept waiting
_BATCH_COST = 1000  # the Python round each call of the planner
_LEAST_COST = 8  # of one request


class Search(NamedTuple):
    """One that ran out of budget."""

    slot: int
    wanted_at: float
    request: Requests  # one row
    way: Way


class Planning:
    """Serves the oldest request first. A search that outlasts the budget goes on in the next step."""

    def __init__(self, budget: int | None) -> None:
        self._budget = budget
        self._suspended: Search | None = None

    def run(self, state: State, explorers: dict[int, Explorer]) -> None:
        bodies, routes = state.tables.bodies, state.tables.routes
        budget = self._budget or DEFAULT_BUDGET + _BUDGET_PER_AGENT * len(state.slot_of)
        queue = np.flatnonzero(routes["wanted"])
        queue = queue[~bodies["crossing"][queue]]
        queue = queue[np.argsort(routes["wanted_at"][queue], kind="stable")]
        state.has_requests = len(queue) > 0
        queue = queue[: 1 + budget // _LEAST_COST]
        kinds = _batch_kinds(state.tables, queue, state.time)
        while budget > 0 and len(queue):
            batch = kinds == kinds[0]
            spent, finished = self._serve(state, explorers, queue[batch], budget)
            if not finished:
                return
            queue, kinds, budget = queue[~batch], kinds[~batch], budget - spent - _BATCH_COST

    def _serve(
        self, state: State, explorers: dict[int, Explorer], slots: Longs, budget: int
    ) -> tuple[int, bool]:
        """Plan for agents that share their options. Returns what that cost, and whether all were served."""
        tables, head = state.tables, int(slots[0])
        route = tables.routes[head]
        on_order = tables.courtesies[head]["errand"] == NO_ERRAND
        way = state.ways[int(tables.orders[head]["way"] if on_order else route["own_way"])]
        requests = np.empty(len(slots), REQUEST)
        _write_requests(tables, slots, requests)
        old = self._suspended
        if old and (old.slot, old.wanted_at) == (head, route["wanted_at"]):
            # The agent may have moved since, or been given fresher costs, but the search must not start over.
            if all(old.request[name] == requests[name][0] for name in ("goal_x", "goal_y")):
                requests[:1] = old.request
                if old.way is not way and old.way.flow_field is way.flow_field:
                    way, requests = old.way, requests[:1]

        planner = explorers[head].planner if head in explorers else state.ways.planner
        closed = cells_of_obstacles(state, head) if route["detour"] else None
        if route["shuns_until"] > state.time:
            closed = with_shunned_door(closed, route)
        results, found, spent = way.plan(planner, requests, budget, closed)

        done = len(results)
        self._suspended = None
        if done < len(requests):
            slot, request = int(slots[done]), requests[done : done + 1].copy()
            self._suspended = Search(slot, float(tables.routes[slot]["wanted_at"]), request, way)
        arena, per_tile = state.waypoints, state.frame.cells_per_tile
        arena.reserve(len(found), tables.routes)
        run_ups = np.array([known.run_up * per_tile for known in state.grid.stacks.traversals.known])
        states = planner.grid.states
        arena.used = _take_routes(
            tables, slots, results, found, arena.rows, arena.used, states, run_ups, state.time
        )
        return spent, done == len(slots)


def _batch_kinds(tables: Tables, slots: Longs, now: float) -> Longs:
    """A number for each request, equal for those that can be planned in one call."""
    routes = tables.routes
    on_order = tables.courtesies["errand"][slots] == NO_ERRAND
    ways = np.where(on_order, tables.orders["way"][slots], routes["own_way"][slots])
    return np.where(
        routes["explores"][slots] | (routes["shuns_until"][slots] > now),
        -1 - slots,
        2 * ways.astype(np.int64) + routes["detour"][slots],
    )


@kernel
@trusting
def _write_requests(tables: Tables, slots: Longs, requests: Requests) -> None:
    for index in range(len(slots)):
        slot, request = slots[index], requests[index]
        body, order, route = tables.bodies[slot], tables.orders[slot], tables.routes[slot]
        request.start_x, request.start_y, request.goal_x, request.goal_y = (
            body.x,
            body.y,
            route.to_x,
            route.to_y,
        )
        on_order = tables.courtesies[slot].errand == NO_ERRAND
        request.partial = on_order and (order.partial or order.within > 0.0)


@kernel
@trusting
def _take_routes(
    tables: Tables,
    slots: Longs,
    results: Results,
    found: records.Waypoints,
    waypoints: Waypoints,
    used: int,
    states: ByteGrid,
    run_ups: Floats,
    now: float,
) -> int:
    """Hand the planner's answers to those who asked. Returns the new number of waypoints in use."""
    for index in range(len(results)):
        slot, result = slots[index], results[index]
        body, order, route = tables.bodies[slot], tables.orders[slot], tables.routes[slot]
        courtesy = tables.courtesies[slot]
        route.aim_x, route.aim_y = route.to_x, route.to_y
        if route.shuns_until > now and not accepts_other_door(body, route, result):
            continue
        if not _will_do(order, route, result, found):
            _take_failure(order, route, courtesy)
            continue
        drop_route(route)
        route.short = result.status == PARTIAL
        route.first, route.count = used, result.count
        used += result.count
        for step in range(result.count):
            _copy_waypoint(
                found, result.first + step, waypoints, route.first + step, step, states, run_ups, body
            )
        measure(waypoints, route.first, route.count)
        if route.detour and waypoints[route.first].remaining > route.best + 8.0 * body.radius:
            route.best = math.inf  # progress is now measured along a longer way
        length = waypoints[route.first].remaining
        _skip_what_is_behind(body, route, waypoints)
        if courtesy.errand == NO_ERRAND and order.status == ARRIVED and route.short and length < body.radius:
            drop_route(route)  # it is still as near as it can get
            continue
        if courtesy.errand == NO_ERRAND:
            if order.flows:
                end = waypoints[used - 1]
                order.x, order.y = route.to_x, route.to_y = end.x, end.y
            order.status, order.set_out = STUCK if order.status == STUCK else MOVING, True
    return used


@helper
def _skip_what_is_behind(body: Row, route: Row, waypoints: Waypoints) -> None:
    """A route starts where the body was when the search began, which may be some steps ago."""
    start = waypoints[route.first]
    left = start.remaining - norm(body.x - start.x, body.y - start.y)
    while (
        route.count > 1 and waypoints[route.first].traversal < 0 and waypoints[route.first].remaining >= left
    ):
        route.first, route.count = route.first + 1, route.count - 1


@helper
def _will_do(order: Row, route: Row, result: Row, found: records.Waypoints) -> bool:
    if result.status != PARTIAL:
        return bool(result.status == FOUND)
    end = found[result.first + result.count - 1]
    close = norm(end.x - route.to_x, end.y - route.to_y) <= order.within
    return bool(close or (order.partial and not route.detour))


@helper
def _take_failure(order: Row, route: Row, courtesy: Row) -> None:
    if route.detour:  # there is no way round the bodies in the way, so go as far as them
        route.detour = False
        return
    drop_route(route)
    route.best = math.inf
    if courtesy.errand != NO_ERRAND:
        courtesy.errand, courtesy.yielded_at = NO_ERRAND, -1.0
    elif order.status != ARRIVED or order.target != NOBODY:
        order.status = WAITING if order.set_out and not route.explores else UNREACHABLE


@inlined
def _copy_waypoint(
    found: records.Waypoints,
    source: int,
    waypoints: Waypoints,
    target: int,
    step: int,
    states: ByteGrid,
    run_ups: Floats,
    body: Row,
) -> None:
    """Where a crossing needs a run-up, its start is drawn back as far as there is room."""
    old, point = found[source], waypoints[target]
    point.x, point.y, point.traversal, point.run_up = old.x, old.y, old.traversal, 0.0
    point.is_link, point.obstacle, point.height = old.traversal >= 0 and old.is_link, old.obstacle, old.height
    if old.traversal < 0 or old.is_link or run_ups[old.traversal] == 0.0:
        return
    if step > 0 and found[source - 1].traversal >= 0:
        return  # it takes off from where it has just landed
    before, after = found[source - min(step, 1)], found[source + 1]
    for quarters in range(4, 0, -1):
        length = 0.25 * quarters * run_ups[old.traversal]
        back_x, back_y = with_length(old.x - after.x, old.y - after.y, length)
        x, y = old.x + back_x, old.y + back_y
        if sweep_is_clear(states, old.x, old.y, x, y, body.radius):
            if sweep_is_clear(states, before.x, before.y, x, y, body.radius):
                point.x, point.y, point.run_up = x, y, length
                return
