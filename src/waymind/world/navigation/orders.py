"""Writes orders into the tables."""

import math
from typing import NamedTuple

from waymind.core.arrays import Ints, Longs, Points, Row
from waymind.core.jit import helper, inlined, kernel
from waymind.core.planar import norm
from waymind.motion.bodies import NOBODY, rank_of
from waymind.world.navigation.route_geometry import drop_route, is_resting, request_route
from waymind.world.navigation.stuck import PATIENCE
from waymind.world.store.tables import ARRIVED, GO, IDLE, MOVING, NO_ERRAND, REST, Tables

_DRIFT = 1.0  # cells that a goal may move and still be the same goal
_ARMS_LENGTH = 1.125  # how near a tracked agent is reached, in the two radii together


class Order(NamedTuple):
    kind: int
    within: float = 0.0
    partial: bool = False
    flows: bool = False
    target: int = NOBODY


@kernel
def give_orders(tables: Tables, slots: Longs, new: Order, points: Points, ways: Ints, now: float) -> None:
    """Give one order to many. `points` has a row for each, or one for all."""
    for index in range(len(slots)):
        slot = slots[index]
        body, order, route = tables.bodies[slot], tables.orders[slot], tables.routes[slot]
        courtesy = tables.courtesies[slot]
        x, y = points[index % len(points), 0], points[index % len(points), 1]
        within, target_id = new.within, NOBODY
        if new.target != NOBODY:
            target = tables.bodies[new.target]
            x, y, target_id = target.x, target.y, target.id
            within = max(within, _ARMS_LENGTH * (body.radius + target.radius))
        if _is_repeated(order, new, within, target_id, ways[index]):
            x, y = (order.x, order.y) if new.flows else (x, y)
            if _carries_on(tables, slot, x, y, ways[index], now):
                continue
        order.kind, order.x, order.y, order.way, order.count = new.kind, x, y, ways[index], 0
        order.within, order.partial, order.flows = within, new.partial, new.flows
        order.target, order.target_id = new.target, target_id
        order.status = order.reported = IDLE if new.kind == REST else MOVING
        order.rank, order.drifted_at, order.set_out = rank_of(body.mass, now, slot), -math.inf, False
        body.look, courtesy.hub, courtesy.settled = math.nan, slot, False
        courtesy.gathered, courtesy.evictions = body.radius**2, 0
        courtesy.place_x, courtesy.place_y = body.x, body.y
        _start_afresh(order, route, courtesy, now)


@helper
def _is_repeated(order: Row, new: Order, within: float, target_id: int, way: int) -> bool:
    """Whether two orders differ in no more than their points and their extra costs."""
    if not (order.kind == new.kind == GO and order.within == within and order.partial == new.partial):
        return False
    return bool(
        order.target_id == target_id and order.flows == new.flows and (order.way == way or not new.flows)
    )


@inlined
def _carries_on(tables: Tables, slot: int, x: float, y: float, way: int, now: float) -> bool:
    """Whether a goal is the old one, perhaps moved a little. Games order that again in every frame."""
    order, route, courtesy = tables.orders[slot], tables.routes[slot], tables.courtesies[slot]
    drift = 0.0 if order.target != NOBODY else norm(x - order.x, y - order.y)
    if drift > _DRIFT or (drift > 0.0 and is_resting(order) and now >= order.drifted_at + PATIENCE):
        return False
    if order.status == ARRIVED:
        if not _is_still_there(tables, slot, x, y, drift):
            return False
        if drift > 0.0:
            courtesy.place_x, courtesy.place_y = courtesy.home_x, courtesy.home_y = x, y
    elif courtesy.errand == NO_ERRAND and not route.wanted:
        if order.way != way or (drift > 0.0 and route.count == 0):
            request_route(route, x, y, now)
    order.way = way
    if drift > 0.0:
        order.x, order.y, order.drifted_at = x, y, now
        route.best += drift
    return True


@inlined
def _is_still_there(tables: Tables, slot: int, x: float, y: float, drift: float) -> bool:
    """Whether one that has arrived would gain nothing by setting out again."""
    body, order, courtesy = tables.bodies[slot], tables.orders[slot], tables.courtesies[slot]
    near = norm(x - body.x, y - body.y) <= order.within + 2.0 * body.radius
    if drift > 0.0 or near or order.target != NOBODY:
        return bool(near or order.target != NOBODY)
    hub = tables.courtesies[courtesy.hub]
    if (
        courtesy.settled
        and norm(hub.place_x - courtesy.place_x, hub.place_y - courtesy.place_y) > 2.0 * body.radius
    ):
        return False  # those whom it settled by have gone
    unmoved = norm(body.x - courtesy.rest_x, body.y - courtesy.rest_y) <= 2.0 * body.radius
    return bool(unmoved or courtesy.errand != NO_ERRAND)


@helper
def _start_afresh(order: Row, route: Row, courtesy: Row, now: float) -> None:
    drop_route(route)
    route.shuns_until = route.next_shun = 0.0
    route.detour, route.best, route.stalled, route.queued_at = False, math.inf, 0.0, math.inf
    courtesy.errand, courtesy.yielded_at, courtesy.refused_at = NO_ERRAND, -1.0, -math.inf
    if order.kind == GO and order.status != ARRIVED:
        request_route(route, order.x, order.y, now)


@kernel
def place(tables: Tables, slots: Longs, points: Points, now: float) -> None:
    """Put bodies somewhere else, from where those on their way plan again."""
    for index in range(len(slots)):
        body, order = tables.bodies[slots[index]], tables.orders[slots[index]]
        body.x, body.y, body.misplaced = points[index % len(points), 0], points[index % len(points), 1], True
        if order.kind == GO:
            done = order.status == ARRIVED and order.target == NOBODY
            order.kind = REST if done else GO
            order.status = order.reported = IDLE if done else MOVING
        _start_afresh(order, tables.routes[slots[index]], tables.courtesies[slots[index]], now)
