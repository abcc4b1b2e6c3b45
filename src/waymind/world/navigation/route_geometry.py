"""Small operations on routes that several passes share."""

import math

from waymind.core.arrays import ByteGrid, Row
from waymind.core.jit import helper
from waymind.core.planar import norm
from waymind.level.clearance import disc_fits, squared_distance_to_segment
from waymind.motion.bodies import NOBODY, rank_of
from waymind.world.store.tables import (
    ARRIVED,
    DRIVE,
    GO,
    NO_ERRAND,
    NO_TURN,
    REST,
    RETURNING,
    STEER,
    UNREACHABLE,
    Waypoints,
)

_MOST_EVICTIONS = 5
_SWING = 0.3  # how far a body may swing wide of a bend, in cells


@helper
def request_route(route: Row, x: float, y: float, now: float) -> None:
    """Join the planner's queue. The old route is followed until the new one comes."""
    if not route.wanted:
        route.wanted, route.wanted_at = True, now
    route.to_x, route.to_y = x, y


@helper
def drop_route(route: Row) -> None:
    route.count, route.wanted, route.turn, route.occupant, route.slowed = 0, False, NO_TURN, NOBODY, 0.0


@helper
def is_resting(order: Row) -> bool:
    """Whether an order leaves a body with nowhere to go."""
    return bool(order.kind == REST or (order.kind == GO and order.status in (ARRIVED, UNREACHABLE)))


@helper
def resume(slot: int, body: Row, order: Row, route: Row, courtesy: Row, now: float) -> None:
    """Go back to where the order leads, or to where the body was resting."""
    drop_route(route)
    gathered = courtesy.settled and courtesy.hub != slot
    if is_resting(order) and (gathered or courtesy.evictions > _MOST_EVICTIONS):
        # One place in a gathering is as good as another, and two must not turn each other out for ever.
        courtesy.errand, courtesy.yielded_at, courtesy.settled, courtesy.evictions = NO_ERRAND, -1.0, True, 0
        courtesy.rest_x, courtesy.rest_y = courtesy.home_x, courtesy.home_y = body.x, body.y
    elif is_resting(order):
        courtesy.errand, route.best, order.rank = RETURNING, math.inf, rank_of(body.mass, now, slot)
        request_route(route, courtesy.home_x, courtesy.home_y, now)
    else:
        courtesy.errand = NO_ERRAND
        if order.kind == GO:
            request_route(route, order.x, order.y, now)


@helper
def can_make_way(body: Row, order: Row) -> bool:
    if body.kinematic or body.crossing or body.mass == math.inf or body.max_speed == 0.0:
        return False
    return bool(order.kind != DRIVE and order.kind != STEER)


@helper
def has_room_to_pass(states: ByteGrid, x: float, y: float, reach: float) -> bool:
    """Whether a disc as wide as two bodies fits at a point, or beside it."""
    for spot in range(9):
        if disc_fits(states, x + 0.6 * reach * (spot % 3 - 1), y + 0.6 * reach * (spot // 3 - 1), reach):
            return True
    return False


@helper
def measure(waypoints: Waypoints, first: int, count: int) -> None:
    """Work back from a route's end to fill in what is left to walk, and how fast each bend can be taken."""
    waypoints[first + count - 1].remaining = waypoints[first + count - 1].slack = 0.0
    for index in range(first + count - 2, first - 1, -1):
        before, point, after = waypoints[max(index - 1, first)], waypoints[index], waypoints[index + 1]
        in_x, in_y, out_x, out_y = (
            point.x - before.x,
            point.y - before.y,
            after.x - point.x,
            after.y - point.y,
        )
        leg = norm(out_x, out_y)
        cosine = (in_x * out_x + in_y * out_y) / max(norm(in_x, in_y) * leg, 1e-12)
        # A turn at speed v changes the velocity by v * sqrt(2 - 2 cos), and the body swings wide meanwhile.
        point.slack = min(_SWING / max(2.0 - 2.0 * cosine, 1e-9), after.slack + leg)
        point.remaining = after.remaining + (0.0 if point.is_link else leg)


@helper
def distance_to_way(x: float, y: float, body: Row, route: Row, waypoints: Waypoints, horizon: float) -> float:
    """How near a point is to the ground that a body is about to walk, up to `horizon` along it."""
    from_x, from_y = body.x, body.y
    if route.count == 0:  # a player, who is taken to go straight on for a second
        return math.sqrt(squared_distance_to_segment(x - from_x, y - from_y, body.wish_x, body.wish_y))
    least = math.inf
    for index in range(route.first, route.first + route.count):
        dx, dy = waypoints[index].x - from_x, waypoints[index].y - from_y
        leg = norm(dx, dy)
        share = horizon / leg if leg > horizon else 1.0
        least = min(least, squared_distance_to_segment(x - from_x, y - from_y, dx * share, dy * share))
        from_x, from_y, horizon = waypoints[index].x, waypoints[index].y, horizon - leg
        if horizon <= 0.0 or waypoints[index].is_link:
            break
    return math.sqrt(least)
