"""Lets many who are sent to one spot settle round it, instead of fighting over it."""

import math

from waymind.core.arrays import Row
from waymind.core.kernels import helper, inlined
from waymind.core.planar import norm
from waymind.motion.bodies import WALKING
from waymind.world.navigation import IMPATIENCE, arrive
from waymind.world.routes import can_make_way, is_resting
from waymind.world.tables import YIELDING, Tables, Waypoints

_PACKING = 0.4  # the share of the ground that a gathering is content to fill
_GATHERING_SECONDS = 5.0  # that a body spends going round it in search of a place nearer in


@inlined
def gathers(tables: Tables, waypoints: Waypoints, slot: int, blocker: int) -> bool:
    """Whether the blocker is after the same spot. If so, settle by it, or look for room nearer in."""
    body, route, courtesy = tables.bodies[slot], tables.routes[slot], tables.courtesies[slot]
    other, theirs = tables.bodies[blocker], tables.courtesies[blocker]
    goal, reach = waypoints[route.first + route.count - 1], body.radius + other.radius
    x, y = _spot_of(other, tables.orders[blocker], tables.routes[blocker], theirs)
    if norm(goal.x - x, goal.y - y) >= reach or other.crossing or theirs.errand == YIELDING:
        return False
    distance, hub = norm(goal.x - body.x, goal.y - body.y), tables.courtesies[theirs.hub]
    snug = distance <= max(math.sqrt((hub.gathered + body.radius**2) / _PACKING), 1.25 * reach)
    if other.manner != WALKING:
        theirs.settled = is_resting(tables.orders[blocker])
        if not theirs.settled and can_make_way(other, tables.orders[blocker]):
            return False  # it is only waiting
    elif distance >= (4.0 * reach if route.stalled > 0.5 * _GATHERING_SECONDS else reach):
        body.impatience = IMPATIENCE
        return bool(route.count == 1)
    if snug or other.manner == WALKING or route.stalled > _GATHERING_SECONDS:
        arrive(body, tables.orders[slot], route, courtesy, goal.x, goal.y)
        body.vx, body.vy, courtesy.home_x, courtesy.home_y = 0.0, 0.0, body.x, body.y
        hub.gathered += 0.0 if courtesy.settled and courtesy.hub == theirs.hub else body.radius**2
        courtesy.settled, courtesy.hub = True, theirs.hub
    else:
        body.swerve = 1.0
    return True


@helper
def _spot_of(body: Row, order: Row, route: Row, courtesy: Row) -> tuple[float, float]:
    """The point that a body is going to, or holds."""
    if not can_make_way(body, order):
        return body.x, body.y
    return (courtesy.place_x, courtesy.place_y) if is_resting(order) else (route.to_x, route.to_y)
