"""Looks over each route now and then, and replaces its next stretch if another has less traffic."""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Ints, Longs, new_table, with_room
from waymind.core.jit import helper, inlined, kernel, trusting
from waymind.core.planar import with_length
from waymind.core.stateful import Derived, Saved, Stateful
from waymind.motion.bodies import NOBODY, BodyRow
from waymind.paths.delays import new_delays
from waymind.paths.records import NO_TRAVERSAL, PathPoints, RequestRow, Requests
from waymind.world import lifecycle
from waymind.world.navigation.path_queue import options_ids_of
from waymind.world.navigation.path_results import RunUpRules, run_up_rules, write_path
from waymind.world.store.lives import GRANTED, YIELDING
from waymind.world.store.orders import NO_FORMATION
from waymind.world.store.routes import Waypoints, schedule_review
from waymind.world.store.state import State
from waymind.world.store.tables import AgentRows, Tables, rows_of
from waymind.world.traffic.bookings import (
    HORIZON_CELLS,
    BookingRow,
    Bookings,
    Ledger,
    book,
    cancel,
    delay_along,
    post,
    turn_costs_of,
)
from waymind.world.traffic.portals import length_of_leg, new_portals

_REVIEW_SECONDS = 1.5  # between two looks at one route
_SWEEP_SECONDS = 0.25  # between two looks for the routes that are due
_LEAST_GAIN_RADII = 10.0  # of delay, for which a body changes its mind
_MOST_EXPANDED = 8192
# Work, in the planner's units.
_BUDGETS_A_SECOND = 15
_MOST_SAVED_STEPS = 4  # of credit, after which it works in a busy step too
_SEARCH_COST = 1500  # the Python round each search
_REVIEW_COST = 10  # and one for each cell of the route


class Rerouting(Stateful):
    """Sweeps over the slots as far as a counted budget goes. What a search overdraws is paid back.

    It can wait, so it leaves a step that has other work to that, and catches up in a quiet one.
    """

    _budget: Saved[int]
    _credit: Saved[float]
    _next_slot: Saved[int]
    _bookings: Saved[Bookings]
    _ledger: Derived[Ledger | None]

    def __init__(self, budget: int) -> None:
        self._budget, self._credit, self._next_slot = budget, 0.0, 0
        self._bookings = new_table(BookingRow, 0)
        self._make_unsaved()

    def _make_unsaved(self) -> None:
        self._ledger = None

    def make_room(self, slots: int) -> None:
        self._bookings = with_room(self._bookings, slots)

    def on_remove(self, state: State, slot: int) -> None:
        if self._bookings["count"][slot]:
            _cancel(self._bookings, slot, self._ledger_of(state))

    def review(self, state: State, dt: float, is_busy: bool) -> None:
        tables, slots = state.tables, len(state.tables.bodies)
        allowance = self._budget * _BUDGETS_A_SECOND * dt
        self._credit = min(self._credit, _MOST_SAVED_STEPS * allowance * is_busy) + allowance
        if self._next_slot >= slots and (state.time + dt) // _SWEEP_SECONDS != state.time // _SWEEP_SECONDS:
            self._next_slot = 0
        if is_busy and self._credit <= _MOST_SAVED_STEPS * allowance:
            return
        while self._credit > 0 and self._next_slot < slots and len(state.slot_of) > 1:
            ledger, request = self._ledger_of(state), new_table(RequestRow, 1)
            sweep = _Sweep(self._next_slot, self._credit, state.time)
            stop, work, is_delayed = _review(
                tables, state.waypoints.rows, self._bookings, ledger, request, sweep
            )
            if is_delayed:
                work += _SEARCH_COST + self._reroute(state, stop - 1, request, ledger)
            self._next_slot, self._credit = stop, self._credit - work

    def _reroute(self, state: State, slot: int, request: Requests, ledger: Ledger) -> int:
        """Search with the agent's own booking taken off. Returns the work done."""
        tables, arena, planner = state.tables, state.waypoints, state.plan_options.planner
        options = state.plan_options[int(options_ids_of(tables, np.array([slot]))[0])]
        points, spent = options.plan_round_delays(planner, request, ledger.delays, _MOST_EXPANDED)
        arena.reserve(len(points) + int(tables.routes["count"][slot]), tables.routes)
        rules = run_up_rules(state, planner)
        _adopt(tables, slot, points, arena.rows, arena.used, rules, self._bookings, ledger, state.time)
        return spent + options.refit_cost

    def _ledger_of(self, state: State) -> Ledger:
        known = state.grid.stacks.traversals.known
        if self._ledger is None or len(self._ledger.turn_costs) != len(known):
            delays = new_delays(state.grid.states.size)
            _post_all(self._bookings, delays, state.frame.columns)
            self._ledger = Ledger(state.grid.open_states, delays, turn_costs_of(known), new_portals())
        elif self._ledger.states is not state.grid.open_states:
            self._ledger = self._ledger._replace(states=state.grid.open_states)
        return self._ledger


class _Sweep(NamedTuple):
    first: int
    budget: float
    now: float


@kernel
@trusting
def _post_all(bookings: Bookings, delays: Ints, columns: int) -> None:
    for slot in range(len(bookings)):
        post(bookings[slot], delays, columns, 1)


@kernel
@trusting
def _cancel(bookings: Bookings, slot: int, ledger: Ledger) -> None:
    cancel(bookings[slot], ledger.delays, ledger.states.shape[1])


@kernel
@trusting
def _review(
    tables: Tables, waypoints: Waypoints, bookings: Bookings, ledger: Ledger, request: Requests, sweep: _Sweep
) -> tuple[int, float, bool]:
    """Renew the bookings that are due. Returns the next slot, the work done, and whether it has a request.

    That is for the slot before, whose route is delayed and whose booking is left empty.
    """
    work = 0.0
    for slot in range(sweep.first, len(tables.bodies)):
        agent = rows_of(tables, slot)
        if not agent.body.alive or sweep.now < agent.route.next_review_at:
            continue
        if work >= sweep.budget:
            return slot, work, False
        schedule_review(agent.route, sweep.now + _REVIEW_SECONDS)
        body, route = agent.body, waypoints[agent.route.first : agent.route.first + agent.route.count]
        cancel(bookings[slot], ledger.delays, ledger.states.shape[1])
        _, x, y, reach = _end_of_stretch(body, route)
        work += _REVIEW_COST + min(reach, HORIZON_CELLS)
        if _may_reroute(agent) and delay_along(body, route, reach, ledger) > _LEAST_GAIN_RADII * body.radius:
            asked = request[0]
            asked.start_x, asked.start_y, asked.goal_x, asked.goal_y = body.x, body.y, x, y
            return slot + 1, work, True
        book(bookings[slot], body, route, ledger)
    return len(tables.bodies), work, False


@inlined
def _may_reroute(agent: AgentRows) -> bool:
    """Not once its turn has come, or if its route is anything but its own cheapest way to a fixed point."""
    life, order, route = agent.life, agent.order, agent.route
    if route.count == 0 or route.wanted or agent.body.crossing or life.turn >= GRANTED:
        return False
    if route.explores or route.is_tight or agent.detour.around_bodies or life.yielding == YIELDING:
        return False
    return not order.follows_field and order.formation == NO_FORMATION and order.target == NOBODY


@helper
def _end_of_stretch(body: BodyRow, route: Waypoints) -> tuple[int, float, float, float]:
    """The point on a route at the horizon: the index of the next waypoint, its x and y, and how far it is."""
    x, y, walked = body.x, body.y, 0.0
    for index in range(len(route)):
        point, leg = route[index], length_of_leg(x, y, route, index)
        if walked + leg > HORIZON_CELLS and (index == 0 or route[index - 1].traversal == NO_TRAVERSAL):
            length = max(HORIZON_CELLS - walked, 0.0)
            dx, dy = with_length(point.x - x, point.y - y, length)
            return index, x + dx, y + dy, walked + length
        x, y, walked = point.x, point.y, walked + leg
    return len(route), x, y, walked


@kernel
@trusting
def _adopt(
    tables: Tables,
    slot: int,
    points: PathPoints,
    waypoints: Waypoints,
    used: Longs,
    rules: RunUpRules,
    bookings: Bookings,
    ledger: Ledger,
    now: float,
) -> None:
    """Take a path in place of the stretch if it has much less delay, and book whichever route results."""
    agent = rows_of(tables, slot)
    body, old = agent.body, waypoints[agent.route.first : agent.route.first + agent.route.count]
    rejoin, x, y, reach = _end_of_stretch(body, old)
    first, count = used[0], len(points)
    if count > 1 and points[count - 1].x == x and points[count - 1].y == y:
        write_path(points, 0, count, waypoints, first, rules, body.radius)
        delay = delay_along(body, waypoints[first : first + count], math.inf, ledger)
        if delay < delay_along(body, old, reach, ledger) - _LEAST_GAIN_RADII * body.radius:
            for index in range(rejoin, len(old)):
                waypoints[first + count] = old[index]
                count += 1
            lifecycle.change_route(agent, waypoints, first, count)
            schedule_review(agent.route, now + _REVIEW_SECONDS)
            used[0] += count
    book(bookings[slot], body, waypoints[agent.route.first : agent.route.first + agent.route.count], ledger)
