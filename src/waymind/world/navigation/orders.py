"""Gives orders. One that is repeated, as games do in every frame, is amended and does not start again."""

from waymind.core.arrays import Ints, Longs, Points
from waymind.core.jit import helper, kernel, trusting
from waymind.core.planar import norm
from waymind.motion.bodies import NOBODY
from waymind.world import lifecycle
from waymind.world.status import ARRIVED
from waymind.world.store.lives import GO, is_on_order, is_resting
from waymind.world.store.orders import NO_POINTS, Order, note_drift, set_goal, write_order
from waymind.world.store.plan_options import PlanOptions
from waymind.world.store.progress import HOLD_UP_SECONDS, allow_for_moved_goal
from waymind.world.store.rests import RestRow, set_home, set_spot
from waymind.world.store.routes import request_route
from waymind.world.store.state import State
from waymind.world.store.tables import AgentRows, Tables, rows_of

_DRIFT_CELLS = 1.0  # that a goal may move and still be the same goal
_ARMS_LENGTH = 1.125  # how near a tracked agent is reached, in the two radii together


def give_order(
    state: State, slots: Longs, order: Order, points: Points = NO_POINTS, options: PlanOptions | None = None
) -> None:
    """Give one order to many. `points` has a row for each or one for all; `options` add to each body's."""
    tables = state.tables
    options_ids = tables.routes["body_options_id"][slots]
    if options is not None:
        options_ids = state.plan_options.add_for_order(options_ids, options, tables.orders["options_id"])
    state.has_requests |= order.kind == GO
    _give(tables, slots, order, points, options_ids, state.time)


def teleport(state: State, slots: Longs, points: Points) -> None:
    """Put bodies that are not crossing somewhere else. `points` has a row for each, or one for all."""
    state.has_misplaced = state.has_requests = True
    _relocate(state.tables, slots, points, state.time)


@kernel
@trusting
def _relocate(tables: Tables, slots: Longs, points: Points, now: float) -> None:
    for index in range(len(slots)):
        at = index % len(points)
        lifecycle.relocate(rows_of(tables, slots[index]), points[at, 0], points[at, 1], now)


@kernel
@trusting
def _give(tables: Tables, slots: Longs, new: Order, points: Points, options_ids: Ints, now: float) -> None:
    for index in range(len(slots)):
        agent, options_id = rows_of(tables, slots[index]), options_ids[index] + 0
        x, y = points[index % len(points), 0], points[index % len(points), 1]
        within, target_id = new.within, NOBODY
        if new.target != NOBODY:
            target = tables.bodies[new.target]
            x, y, target_id = target.x, target.y, target.id
            within = max(within, _ARMS_LENGTH * (agent.body.radius + target.radius))
        if _is_like_the_last(agent, new, within, target_id, options_id):
            if new.follows_field:
                x, y = agent.order.x, agent.order.y
            drift = 0.0 if new.target != NOBODY else norm(x - agent.order.x, y - agent.order.y)
            if _is_the_same_goal(agent, tables.rests[agent.rest.hub], x, y, drift, now):
                _amend(agent, x, y, drift, options_id, now)
                continue
        write_order(agent.order, new, index, within, target_id)
        set_goal(agent.order, x, y, options_id)
        lifecycle.begin_order(agent, new.kind, now)


@helper
def _is_like_the_last(agent: AgentRows, new: Order, within: float, target_id: int, options_id: int) -> bool:
    """Whether two orders to go somewhere differ in no more than their points and their extra costs."""
    order = agent.order
    if not (agent.life.order == new.kind == GO and order.within == within and order.partial == new.partial):
        return False
    if order.target_id != target_id or order.follows_field != new.follows_field:
        return False
    return order.options_id == options_id or not new.follows_field


@helper
def _is_the_same_goal(agent: AgentRows, hub: RestRow, x: float, y: float, drift: float, now: float) -> bool:
    """Whether a goal that lies `drift` cells from the old one gives no cause to set out anew."""
    life, body, rest = agent.life, agent.body, agent.rest
    is_creeping = now < agent.order.drifted_at + HOLD_UP_SECONDS
    if drift > _DRIFT_CELLS or (drift > 0.0 and is_resting(life) and not is_creeping):
        return False
    if life.status != ARRIVED or agent.order.target != NOBODY:
        return True
    width = 2.0 * body.radius
    if norm(x - body.x, y - body.y) <= agent.order.within + width:
        return True
    has_lost_its_gathering = rest.settled and norm(hub.spot_x - rest.spot_x, hub.spot_y - rest.spot_y) > width
    if drift > 0.0 or has_lost_its_gathering:
        return False
    return norm(body.x - rest.arrived_x, body.y - rest.arrived_y) <= width or not is_on_order(life)


@helper
def _amend(agent: AgentRows, x: float, y: float, drift: float, options_id: int, now: float) -> None:
    """Take over a goal that has drifted, or fresher costs, and keep walking."""
    order, route = agent.order, agent.route
    if agent.life.status == ARRIVED:
        if drift > 0.0:
            set_spot(agent.rest, x, y)
            set_home(agent.rest, x, y)
    elif is_on_order(agent.life) and not route.wanted:
        if order.options_id != options_id or (drift > 0.0 and route.count == 0):
            request_route(route, x, y, now)
    if drift > 0.0:
        note_drift(order, now)
        allow_for_moved_goal(agent.progress, drift)
    else:
        x, y = order.x, order.y
    set_goal(order, x, y, options_id)
