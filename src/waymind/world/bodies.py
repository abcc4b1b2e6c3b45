"""Gives an agent another body."""

import math

import numpy as np

from waymind.core.atomic import see_through
from waymind.core.jit import kernel, trusting
from waymind.level.body import Body
from waymind.motion import controls
from waymind.world.navigation.goal_range import reach_of
from waymind.world.navigation.place_queries import is_at_place
from waymind.world.navigation.tracking import plan_for_goal
from waymind.world.store.crossings import set_solid_after
from waymind.world.store.lives import GO, is_on_order
from waymind.world.store.orders import rank_from, set_goal
from waymind.world.store.progress import measure_from
from waymind.world.store.ranges import SHORT, set_reach
from waymind.world.store.routes import set_up_routes
from waymind.world.store.state import State
from waymind.world.store.tables import Tables, rows_of


def change_body(state: State, slot: int, body: Body) -> None:
    """Only what differs from the old one takes hold. Raises if the body does not suit the level."""
    tables, options = state.tables, state.plan_options
    old, new = (controls.measures_of(each, state.frame) for each in (state.body_specs[slot], body))
    changed = {name: value for name, value in new.items() if value != old[name]}
    old_id, order_id = int(tables.routes[slot]["body_options_id"]), int(tables.orders[slot]["options_id"])
    body_id = options.add_for_body(body, tables.routes["body_options_id"])
    if order_id == old_id or tables.lives[slot]["order"] != GO:
        order_id = body_id
    else:
        order_id = int(
            options.add_for_order(np.array([body_id]), options[order_id], tables.orders["options_id"])[0]
        )

    def change() -> None:
        state.has_misplaced = state.has_requests = True
        state.has_immovable |= body.mass == math.inf
        controls.set_measures(tables.bodies, slot, changed)
        set_up_routes(tables.routes, slot, body_id, tables.routes[slot]["explores"], body.opens_doors)
        _go_on(tables, slot, order_id, "mass" in changed, body.avoids, state.time)
        state.body_specs[slot] = body

    see_through(change)


@kernel
@trusting
def _go_on(tables: Tables, slot: int, options_id: int, is_reranked: bool, is_solid: bool, now: float) -> None:
    """Bring the order into line with the new body, and plan again if other ways are open to it."""
    agent = rows_of(tables, slot)
    life, order = agent.life, agent.order
    is_replanned = life.order == GO and is_on_order(life) and order.options_id != options_id
    set_goal(order, order.x, order.y, options_id)
    set_reach(agent.range, reach_of(agent, tables.bodies))
    set_solid_after(agent.crossing, is_solid)
    if is_reranked:
        rank_from(order, agent.body.mass, slot, now)
    if is_replanned and (agent.range.spot_kind == SHORT or not is_at_place(agent)):
        measure_from(agent.progress, math.inf)
        plan_for_goal(agent, now)
