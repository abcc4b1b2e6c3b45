"""The pass that serves the queue of agents who want a route, as far as a counted budget goes."""

from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Flags, Ints, Longs, new_table
from waymind.core.jit import helper, kernel, trusting
from waymind.core.stateful import Saved, Stateful
from waymind.paths.kept_flows import KeptFlows
from waymind.paths.records import RequestRow, Requests
from waymind.world.navigation.detour_bodies import cells_of_standing_bodies
from waymind.world.navigation.goal_range import Ground, first_aim, ground_of
from waymind.world.navigation.groundwork import Groundwork
from waymind.world.navigation.path_results import take_paths
from waymind.world.store.lives import NOT_YIELDING
from waymind.world.store.places import STATION
from waymind.world.store.plan_options import PlanOptions
from waymind.world.store.ranges import AIMED, NO_SPOT, SURVEYED, is_wide, set_spot
from waymind.world.store.routes import RouteRow, adopt_destination
from waymind.world.store.state import State
from waymind.world.store.tables import AgentRows, Tables, rows_of

DEFAULT_BUDGET = 16_000  # about a millisecond
_BUDGET_PER_AGENT = 2  # so that a great crowd is not kept waiting
_BATCH_COST = 1000  # the Python round each call of the planner
_SKIP_COST = 500  # of finding that a batch has to wait
_LEAST_COST = 8  # of one request


class SuspendedRequest(NamedTuple):
    """One whose search ran out of budget."""

    slot: int
    wanted_at: float
    request: Requests  # one row
    options: PlanOptions


class PathQueue(Stateful):
    """Serves the oldest request first. A search that outlasts the budget goes on in the next step."""

    _budget: Saved[int | None]
    _suspended: Saved[SuspendedRequest | None]

    def __init__(self, budget: int | None) -> None:
        self._budget = budget
        self._suspended = None

    def serve(self, state: State, dt: float, own_flows: dict[int, KeptFlows]) -> bool:
        """`own_flows` has, by slot, those who do not plan on the level. Returns whether there was any work.

        Groundwork gets half the budget and whatever requests leave, so that neither holds up the other.
        """
        budget = self._budget or DEFAULT_BUDGET + _BUDGET_PER_AGENT * len(state.slot_of)
        groundwork, queue = Groundwork(state, own_flows), _queue_of(state.tables)
        is_due = groundwork.is_due()
        has_work = state.has_requests = len(queue) > 0 or is_due
        reserved = budget // 2 if is_due else 0
        budget = max(self._serve_queue(state, groundwork, queue, budget - reserved), 0) + reserved
        while groundwork.is_due():
            budget, has_finished = groundwork.advance(budget, dt)
            if has_finished:  # and is served from at once, as the next edit may spoil it
                budget = self._serve_queue(state, groundwork, _queue_of(state.tables), max(budget, 1))
            if budget <= 0 or not has_finished:
                break
        return has_work

    def _serve_queue(self, state: State, groundwork: Groundwork, queue: Longs, budget: int) -> int:
        """Returns what is left of the budget."""
        if not len(queue):
            return budget
        queue = queue[: 1 + budget // _LEAST_COST]
        options_ids = options_ids_of(state.tables, queue)
        batches = _batch_numbers(state.tables, queue, options_ids)
        while budget > 0 and len(queue):
            batch, options = batches == batches[0], state.plan_options[int(options_ids[0])]
            flows, slots = groundwork.flows_of(int(queue[0])), queue[batch]
            by_field = options.flow_field is not None and bool(_go_by_field(state.tables, slots[:1])[0])
            if groundwork.is_done_for(flows, options, by_field):
                budget -= self._serve_batch(state, flows, options, slots, by_field, budget) + _BATCH_COST
                budget -= options.refit_cost
            else:
                budget -= _SKIP_COST
            queue, options_ids, batches = queue[~batch], options_ids[~batch], batches[~batch]
        return budget

    def _serve_batch(
        self, state: State, flows: KeptFlows, options: PlanOptions, slots: Longs, by_field: bool, budget: int
    ) -> int:
        """Plan for agents of like options. Returns the work done, or all the budget if one is left out."""
        tables, planner, head, wasted = state.tables, flows.planner, int(slots[0]), 0
        requests = new_table(RequestRow, len(slots))
        _write_requests(tables, slots, ground_of(state, planner.grid), requests)
        old = self._suspended
        if old and _is_still_wanted(old, head, tables.routes[head]):
            # The agent may have moved since, or been given fresher costs, but the search must not start over.
            requests[:1] = old.request
            if (
                not by_field
                and old.options.flow_field is options.flow_field
                and not old.options.is_like(options)
            ):
                options, requests = old.options, requests[:1]

        if by_field:
            key, profile = options.flow_key(planner), options.profile(planner)
            field, is_answered, wasted = flows.leads(
                key, profile, requests, tables.routes["wanted_at"][slots], state.time, budget
            )
            if not is_answered.any():
                return wasted
            served = np.flatnonzero(is_answered)
            results, points, spent = flows.follow(key, profile, field, requests.take(served), budget)
            served = np.append(served, np.arange(len(is_answered), len(slots)))
            slots, requests = slots[served], requests.take(served)
        else:
            avoided = (
                cells_of_standing_bodies(state, slots) if tables.detours[head]["around_bodies"] else None
            )
            results, points, spent = options.plan(planner, requests, budget, avoided)

        done, self._suspended = len(results), None
        if done < len(requests):
            slot, request = int(slots[done]), requests[done : done + 1].copy()
            self._suspended = SuspendedRequest(
                slot, float(tables.routes[slot]["wanted_at"]), request, options
            )
        spent += take_paths(state, slots[:done], results, points, planner, options, by_field)
        return spent + wasted if done == len(slots) else budget


def _queue_of(tables: Tables) -> Longs:
    """Those who want a route and can take one, oldest first."""
    queue = np.flatnonzero(tables.routes["wanted"])
    queue = queue[~tables.bodies["crossing"][queue]]
    return np.asarray(queue[np.argsort(tables.routes["wanted_at"][queue], kind="stable")])


def _is_still_wanted(old: SuspendedRequest, slot: int, route: RouteRow) -> bool:
    asked = old.slot, old.wanted_at, old.request[0]["goal_x"], old.request[0]["goal_y"]
    return bool(asked == (slot, route["wanted_at"], route["to_x"], route["to_y"]))


def options_ids_of(tables: Tables, slots: Longs) -> Ints:
    """An order's options hold for its own route, and not for one back home."""
    on_order = tables.lives["yielding"][slots] == NOT_YIELDING
    return np.where(on_order, tables.orders["options_id"][slots], tables.routes["body_options_id"][slots])


def _batch_numbers(tables: Tables, slots: Longs, options_ids: Ints) -> Longs:
    """A number for each request, equal for those that can be planned in one call."""
    # Who will make way depends on the team.
    detour = tables.detours["around_bodies"][slots] * (1 + tables.bodies["team"][slots].astype(np.int64))
    shared = options_ids.astype(np.int64) << 32 | detour << 1 | _go_by_field(tables, slots)
    return np.where(tables.routes["explores"][slots], -1 - slots, shared)


def _go_by_field(tables: Tables, slots: Longs) -> Flags:
    """Which requests a flow field answers. One for a given point, or round something, takes a search."""
    by_field: Flags = tables.orders["follows_field"][slots]
    if by_field.any():
        by_field &= ~tables.routes["to_place"][slots] & (tables.ranges["spot_kind"][slots] != SURVEYED)
        by_field &= ~tables.detours["around_bodies"][slots]
    return by_field


@kernel
@trusting
def _write_requests(tables: Tables, slots: Longs, ground: Ground, requests: Requests) -> None:
    for index in range(len(slots)):
        agent, request = rows_of(tables, slots[index]), requests[index]
        is_for_range = not agent.route.to_place and is_wide(agent.range)
        if is_for_range:
            _aim(agent, ground)
        request.start_x, request.start_y = agent.body.x, agent.body.y
        request.goal_x, request.goal_y = agent.route.to_x, agent.route.to_y
        is_partial = not agent.route.to_place and (agent.order.partial or agent.range.reach > 0.0)
        request.partial = (
            is_partial or is_for_range or agent.place.kind == STATION or agent.detour.around_bodies
        )


@helper
def _aim(agent: AgentRows, ground: Ground) -> None:
    """Plan to a point in range, where the goal itself is not one."""
    range_ = agent.range
    if range_.count > 0 and range_.spot_kind == NO_SPOT:
        (x, y), (rows, columns) = first_aim(agent, ground.edges), ground.states.shape
        set_spot(range_, AIMED, min(max(x, 0.0), columns - 1e-6), min(max(y, 0.0), rows - 1e-6))
    if range_.spot_kind != NO_SPOT:
        adopt_destination(agent.route, range_.spot_x, range_.spot_y)
