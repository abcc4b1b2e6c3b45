"""Lets many who are sent to one spot settle round it, instead of fighting over it."""

import math

from waymind.core.arrays import ByteGrid, Row
from waymind.core.jit import helper, inlined
from waymind.core.planar import norm
from waymind.motion.bodies import NOBODY, WALKING
from waymind.world.navigation.following import arrive
from waymind.world.navigation.route_geometry import can_make_way, has_room_to_pass, is_resting
from waymind.world.navigation.stuck import IMPATIENCE, PATIENCE
from waymind.world.store.tables import ARRIVED, YIELDING, Tables, Waypoints

_PACKING = 0.4  # the share of the ground that a gathering is content to fill
_GATHERING_SECONDS = 5.0  # that a body spends going round it in search of a place nearer in


@inlined
def gathers(
    tables: Tables, waypoints: Waypoints, states: ByteGrid, slot: int, blocker: int, now: float
) -> bool:
    """Whether the blocker is after the same spot. If so, settle by it, or look for room nearer in."""
    body, route, courtesy = tables.bodies[slot], tables.routes[slot], tables.courtesies[slot]
    other, theirs = tables.bodies[blocker], tables.courtesies[blocker]
    goal, reach = waypoints[route.first + route.count - 1], body.radius + other.radius
    x, y = _spot_of(other, tables.orders[blocker], tables.routes[blocker], theirs)
    if norm(goal.x - x, goal.y - y) >= reach or other.crossing or theirs.errand == YIELDING:
        return False
    ahead, hub = waypoints[route.first], tables.courtesies[theirs.hub]
    distance = norm(ahead.x - body.x, ahead.y - body.y) + ahead.remaining
    if other.manner != WALKING:
        if not is_resting(tables.orders[blocker]) and can_make_way(other, tables.orders[blocker]):
            return False  # it is only waiting
        theirs.settled = tables.orders[blocker].status == ARRIVED
    elif distance >= (4.0 * reach if route.stalled > 0.5 * _GATHERING_SECONDS else reach):
        body.impatience = IMPATIENCE * (tables.orders[slot].target == NOBODY)  # or it would shove its quarry
        return bool(route.count == 1)
    if route.stalled < _GATHERING_SECONDS and distance > 1.25 * reach:
        if _is_in_a_gateway(body, route, states, reach):
            body.impatience, hub.loose_until = IMPATIENCE, now + IMPATIENCE
            return True
        snug = distance <= math.sqrt((hub.gathered + body.radius**2) / _PACKING) or other.manner == WALKING
        if not snug or now < hub.loose_until + PATIENCE:
            body.swerve = 1.0
            return True
    arrive(body, tables.orders[slot], route, courtesy, goal.x, goal.y)
    body.vx, body.vy, courtesy.home_x, courtesy.home_y = 0.0, 0.0, body.x, body.y
    hub.gathered += 0.0 if courtesy.settled and courtesy.hub == theirs.hub else body.radius**2
    courtesy.settled, courtesy.hub = True, theirs.hub
    return True


@helper
def _is_in_a_gateway(body: Row, route: Row, states: ByteGrid, reach: float) -> bool:
    """Whether a body is still round a corner from the spot, or would plug a door if it stopped."""
    return bool(route.count > 1) or not has_room_to_pass(states, body.x, body.y, reach)


@helper
def _spot_of(body: Row, order: Row, route: Row, courtesy: Row) -> tuple[float, float]:
    """The point that a body is going to, or holds."""
    if not can_make_way(body, order):
        return body.x, body.y
    return (courtesy.place_x, courtesy.place_y) if is_resting(order) else (route.to_x, route.to_y)
