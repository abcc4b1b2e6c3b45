"""The pass that serves the queue of agents who want a route, as far as a counted budget goes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Flags, Ints, Longs, new_table
from waymind.core.jit import helper, kernel, trusting
from waymind.core.stateful import Saved, Stateful
from waymind.paths.planner import Planner
from waymind.paths.records import RequestRow, Requests
from waymind.world.navigation.detour_bodies import cells_of_standing_bodies
from waymind.world.navigation.goal_range import Ground, first_aim, ground_of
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

    def serve(self, state: State, own_planner: Callable[[int], Planner | None]) -> bool:
        """`own_planner` gives that of a slot which does not plan on the level. Returns whether any asked."""
        bodies, routes = state.tables.bodies, state.tables.routes
        budget = self._budget or DEFAULT_BUDGET + _BUDGET_PER_AGENT * len(state.slot_of)
        queue = np.flatnonzero(routes["wanted"])
        queue = queue[~bodies["crossing"][queue]]
        state.has_requests = len(queue) > 0
        if not len(queue):
            return False
        queue = queue[np.argsort(routes["wanted_at"][queue], kind="stable")]
        queue = queue[: 1 + budget // _LEAST_COST]
        options_ids = options_ids_of(state.tables, queue)
        batches = _batch_numbers(state.tables, queue, options_ids)
        while budget > 0 and len(queue):
            batch, options = batches == batches[0], state.plan_options[int(options_ids[0])]
            planner = own_planner(int(queue[0])) or state.plan_options.planner
            budget -= self._serve_batch(state, planner, options, queue[batch], budget) + _BATCH_COST
            budget -= options.refit_cost
            queue, options_ids, batches = queue[~batch], options_ids[~batch], batches[~batch]
        return True

    def _serve_batch(
        self, state: State, planner: Planner, options: PlanOptions, slots: Longs, budget: int
    ) -> int:
        """Plan for agents of like options. Returns the work done, or all the budget if one is left out."""
        tables, head = state.tables, int(slots[0])
        requests = new_table(RequestRow, len(slots))
        _write_requests(tables, slots, ground_of(state, planner.grid), requests)
        old = self._suspended
        if old and _is_still_wanted(old, head, tables.routes[head]):
            # The agent may have moved since, or been given fresher costs, but the search must not start over.
            requests[:1] = old.request
            if old.options.flow_field is options.flow_field and not old.options.is_like(options):
                options, requests = old.options, requests[:1]

        by_field = options.flow_field is not None and bool(_go_by_field(tables, slots[:1])[0])
        if by_field:
            results, points, spent = options.follow_field(planner, requests, budget)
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
        return spent if done == len(slots) else budget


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
