"""Makes up what only the exact part holds. Each agent walks on along its route, and asks for a new one."""

from waymind.core.arrays import Longs
from waymind.core.jit import helper, kernel, trusting
from waymind.level.grid import BEFORE_ANY_EDIT
from waymind.saves.reader import Cast
from waymind.world import lifecycle
from waymind.world.navigation.goal_range import reach_of
from waymind.world.status import ARRIVED
from waymind.world.store.lives import GO, TAKING, is_on_order, is_resting
from waymind.world.store.places import NO_PLACE, claim_place
from waymind.world.store.ranges import set_reach
from waymind.world.store.routes import Waypoints, note_answer, request_route, set_route
from waymind.world.store.tables import AgentRows, Tables, rows_of
from waymind.world.store.yields import note_yield


def plan_again(cast: Cast) -> None:
    """The next step takes all of the level to have been edited, and so checks every claim and route."""
    state = cast.state
    _take_up_orders(state.tables, state.waypoints.rows, cast.slots, state.time)
    cast.sim._level_version = BEFORE_ANY_EDIT


@kernel
@trusting
def _take_up_orders(tables: Tables, waypoints: Waypoints, slots: Longs, now: float) -> None:
    for slot in slots:
        agent = rows_of(tables, slot)
        route, place = agent.route, agent.place
        set_reach(agent.range, reach_of(agent, tables.bodies))
        note_answer(route, agent.order.x, agent.order.y)
        if route.count > 0:
            set_route(route, waypoints, route.first, route.count, False)
        if place.kind != NO_PLACE:
            claim_place(place, place.kind, place.x, place.y, agent.order, now)
            place.waiting_since = now
        if not is_on_order(agent.life):
            _stop_making_way(agent, now)
        if is_on_order(agent.life) and agent.life.order == GO and agent.life.status != ARRIVED:
            _ask_for_route(agent, now)


@helper
def _stop_making_way(agent: AgentRows, now: float) -> None:
    """One that rests goes back as after a nudge. One that is crossing is on its way back already."""
    if agent.life.turn == TAKING:
        request_route(agent.route, agent.route.to_x, agent.route.to_y, True, now)
    else:
        lifecycle.end_route(agent)
        if is_resting(agent.life):
            note_yield(agent.yielding, now)


@helper
def _ask_for_route(agent: AgentRows, now: float) -> None:
    """One that is bound for a shape keeps the point of it that it shows as its goal."""
    if agent.range.count > 0 and agent.place.kind == NO_PLACE:
        request_route(agent.route, agent.route.to_x, agent.route.to_y, False, now)
    else:
        lifecycle.ask_for_route(agent, now)
