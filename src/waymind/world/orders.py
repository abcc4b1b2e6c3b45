"""Writes orders into the tables."""

import math
from typing import NamedTuple

from waymind.core.arrays import Ints, Longs, Points, Row
from waymind.core.kernels import helper, kernel
from waymind.core.planar import norm
from waymind.motion.bodies import NOBODY, rank_of
from waymind.world.navigation import PATIENCE
from waymind.world.routes import drop_route, request_route
from waymind.world.tables import ARRIVED, GO, IDLE, MOVING, NO_ERRAND, REST, Tables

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
        same = order.kind == new.kind == GO and order.way == ways[index] and order.target_id == target_id
        if same and order.within == within and order.partial == new.partial:
            if (
                new.target != NOBODY
                or new.flows
                or _carries_on(body, order, route, courtesy, courtesy.settled, x, y, now)
            ):
                continue
        order.kind, order.x, order.y, order.way, order.count = new.kind, x, y, ways[index], 0
        order.within, order.partial, order.flows = within, new.partial, new.flows
        order.target, order.target_id = new.target, target_id
        order.status = order.reported = IDLE if new.kind == REST else MOVING
        order.rank, order.drifted_at, order.set_out = rank_of(body.mass, now, slot), -math.inf, False
        body.look, courtesy.hub, courtesy.settled = math.nan, slot, False
        courtesy.gathered = body.radius**2
        _start_afresh(order, route, courtesy, now)


@helper
def _carries_on(
    body: Row, order: Row, route: Row, courtesy: Row, gathered: bool, x: float, y: float, now: float
) -> bool:
    """Whether a goal is the old one, perhaps moved a little. Games order that again in every frame."""
    drift = norm(x - order.x, y - order.y)
    if drift > _DRIFT:
        return False
    if order.status == ARRIVED:
        if drift == 0.0:
            shoved = norm(body.x - courtesy.place_x, body.y - courtesy.place_y) > order.within + body.radius
            return bool(gathered or courtesy.errand != NO_ERRAND or order.within > 0.0 or not shoved)
        near = norm(x - body.x, y - body.y) <= order.within + body.radius
        if not (near and now < order.drifted_at + PATIENCE):
            return False
    elif drift > 0.0 and courtesy.errand == NO_ERRAND and route.count == 0 and not route.wanted:
        request_route(route, x, y, now)
    if drift > 0.0:
        order.x, order.y, order.drifted_at = x, y, now
        route.best += drift
    return True


@helper
def _start_afresh(order: Row, route: Row, courtesy: Row, now: float) -> None:
    drop_route(route)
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
