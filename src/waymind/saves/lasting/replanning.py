"""Makes up what only the exact part holds. Each agent walks on along its route, and asks for a new one."""

from waymind.core.arrays import Longs
from waymind.core.jit import helper, kernel, trusting
from waymind.level.grid import BEFORE_ANY_EDIT
from waymind.saves.reader import Cast
from waymind.world import lifecycle
from waymind.world.navigation.goal_range import reach_of
from waymind.world.status import ARRIVED
from waymind.world.store.lives import GO, NOT_YIELDING, TAKING, is_on_order, is_resting
from waymind.world.store.places import NO_PLACE, claim_place
from waymind.world.store.ranges import set_reach
from waymind.world.store.routes import Waypoints, note_answer, request_route, set_route
from waymind.world.store.tables import AgentRows, Tables, rows_of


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
            _stop_making_way(agent)
        if not is_on_order(agent.life) or (agent.life.order == GO and agent.life.status != ARRIVED):
            _ask_for_route(agent, now)


@helper
def _stop_making_way(agent: AgentRows) -> None:
    """One that was resting goes back to its place, after any crossing that it is on."""
    if not (is_resting(agent.life) and agent.life.turn == TAKING):
        lifecycle.drop_route(agent)
    if not is_resting(agent.life):
        agent.life.yielding = NOT_YIELDING


@helper
def _ask_for_route(agent: AgentRows, now: float) -> None:
    """One that is bound for a shape keeps the point of it that it shows as its goal."""
    if agent.range.count > 0 and agent.place.kind == NO_PLACE and is_on_order(agent.life):
        request_route(agent.route, agent.route.to_x, agent.route.to_y, False, now)
    else:
        lifecycle.ask_for_route(agent, now)
