"""Gives orders. One that is repeated, as games do in every frame, is amended and does not start again."""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Flags, Ints, Longs, Points
from waymind.core.jit import helper, kernel, trusting
from waymind.core.planar import norm
from waymind.motion import controls
from waymind.motion.bodies import NOBODY
from waymind.world import lifecycle
from waymind.world.navigation.goal_range import reach_of
from waymind.world.status import ARRIVED
from waymind.world.store.lives import GO, ON_LEG, REST, STEER, is_on_order, is_resting
from waymind.world.store.orders import (
    NO_POINTS,
    Order,
    amend_order,
    is_like,
    move_goal,
    note_drift,
    set_goal,
    set_offset,
    write_order,
)
from waymind.world.store.places import NO_PLACE, ON_POINT, OUTSIDE, claim_place, note_reorder
from waymind.world.store.plan_options import PlanOptions
from waymind.world.store.progress import HOLD_UP_SECONDS, allow_for_moved_goal
from waymind.world.store.ranges import MOVED, reset_range, set_outline, set_reach, set_spot
from waymind.world.store.state import State
from waymind.world.store.tables import AgentRows, Tables, rows_of

DRIFT_CELLS = 1.0  # that a goal may move and still be the same goal
_NO_REPEATS = np.zeros(1, np.bool_)


class _Given(NamedTuple):
    """What differs from agent to agent. Each has a row for each, or one for all."""

    points: Points
    options_ids: Ints
    is_same_blend: Flags


def give_order(
    state: State,
    slots: Longs,
    order: Order,
    points: Points = NO_POINTS,
    options: PlanOptions | None = None,
    is_same_blend: Flags = _NO_REPEATS,
) -> None:
    """Give one order to many. `points` has a row for each or one for all; `options` add to each body's."""
    tables = state.tables
    options_ids = tables.routes["body_options_id"][slots]
    if options is not None:
        options_ids = state.plan_options.add_for_order(options_ids, options, tables.orders["options_id"])
    state.has_firing_orders |= order.in_sight
    state.has_requests |= _give(tables, slots, order, _Given(points, options_ids, is_same_blend), state.time)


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
def _give(tables: Tables, slots: Longs, new: Order, given: _Given, now: float) -> bool:
    """Returns whether anyone has asked for a route."""
    has_asked = False
    for index in range(len(slots)):
        agent, options_id = rows_of(tables, slots[index]), given.options_ids[index] + 0
        x, y = given.points[index % len(given.points), 0], given.points[index % len(given.points), 1]
        offset_x, offset_y, target_id, had_asked = x, y, NOBODY, agent.route.wanted
        if new.target != NOBODY:
            target = tables.bodies[new.target]
            x, y, target_id = target.x + offset_x, target.y + offset_y, target.id
        if agent.life.order == new.kind and agent.order.search == new.search and not new.afresh:
            if new.kind == GO:
                is_repeat = _try_to_amend(agent, new, x, y, target_id, options_id, now)
            elif new.kind == STEER:
                is_repeat = bool(given.is_same_blend[index % len(given.is_same_blend)])
            else:
                is_repeat = _try_to_keep_on(agent, new, x, y)
            if is_repeat:
                amend_order(agent.order, new, index)
                has_asked |= agent.route.wanted and not had_asked
                continue
        write_order(agent.order, new, index, target_id)
        set_goal(agent.order, x, y, options_id)
        if new.target != NOBODY:
            set_offset(agent.order, offset_x, offset_y)
        set_outline(agent.range, new.outline)
        set_reach(agent.range, reach_of(agent, tables.bodies))
        controls.hold_ground(agent.body, new.holds)
        lifecycle.begin_order(agent, new.kind, now)
        has_asked |= agent.route.wanted
    return has_asked


@helper
def _try_to_keep_on(agent: AgentRows, new: Order, x: float, y: float) -> bool:
    """Whether an order to rest or to drive goes on with the last. A player may change course in it."""
    if new.kind == REST:
        return agent.body.holds == new.holds
    if x != agent.order.x or y != agent.order.y:
        move_goal(agent.order, x, y)
        controls.aim_facing(agent.body, math.nan)
    return True


@helper
def _try_to_amend(
    agent: AgentRows, new: Order, x: float, y: float, target_id: int, options_id: int, now: float
) -> bool:
    """Take over a goal that has drifted, or fresher costs, and keep walking. Returns whether that will do."""
    order, route = agent.order, agent.route
    if not is_like(order, new, target_id) or agent.range.key != new.outline.key or agent.life.leg != ON_LEG:
        return False
    if new.follows_field and order.options_id != options_id:
        return False
    drift = 0.0 if new.target != NOBODY or new.follows_field else norm(x - order.x, y - order.y)
    if drift > 0.0 and not _is_the_same_goal(agent, x, y, drift, now):
        return False
    is_replanned = order.options_id != options_id or (drift > 0.0 and route.count == 0)
    if drift > 0.0:
        _drift(agent, x, y, drift, now)
    set_goal(order, order.x, order.y, options_id)
    note_reorder(agent.place, agent.place.kind == OUTSIDE)
    is_at_rest = agent.life.status == ARRIVED or agent.life.is_parked
    if is_replanned and is_on_order(agent.life) and not (route.wanted or is_at_rest):
        lifecycle.ask_for_route(agent, now)
    return True


@helper
def _is_the_same_goal(agent: AgentRows, x: float, y: float, drift: float, now: float) -> bool:
    """Whether a goal that lies `drift` cells from the old one gives no cause to set out anew."""
    life, body = agent.life, agent.body
    is_creeping = now < agent.order.drifted_at + HOLD_UP_SECONDS
    if drift > DRIFT_CELLS or (is_resting(life) and not is_creeping):
        return False
    if life.status != ARRIVED or agent.place.kind != ON_POINT:
        return True
    return norm(x - body.x, y - body.y) <= 2.0 * body.radius


@helper
def _drift(agent: AgentRows, x: float, y: float, drift: float, now: float) -> None:
    move_goal(agent.order, x, y)
    note_drift(agent.order, now)
    allow_for_moved_goal(agent.progress, drift)
    if agent.life.status == ARRIVED and agent.place.kind == ON_POINT:
        claim_place(agent.place, ON_POINT, x, y, agent.order, now)
        set_spot(agent.range, MOVED, x, y)
    elif agent.route.count == 0 and agent.place.kind == NO_PLACE:
        reset_range(agent.range)
