"""Questions about routes and the room along them, in cell units. None changes anything."""

import math

from waymind.core.arrays import ByteGrid
from waymind.core.jit import helper
from waymind.core.planar import capped, norm
from waymind.level.clearance import disc_fits, squared_distance_to_segment, sweep_is_clear
from waymind.motion.bodies import BodyRow
from waymind.world.store.routes import RouteRow, Waypoints

_GRAZE = 0.8  # the share of its radius that must clear a corner: sliding does the rest


@helper
def can_head_for(body: BodyRow, states: ByteGrid, x: float, y: float, reach: float) -> bool:
    """Whether no wall is in the first `reach` cells of the straight line to a point."""
    dx, dy = capped(x - body.x, y - body.y, reach)
    return sweep_is_clear(states, body.x, body.y, body.x + dx, body.y + dy, body.radius * _GRAZE)


@helper
def has_room_to_pass(states: ByteGrid, x: float, y: float, reach: float) -> bool:
    """Whether a disc of radius `reach`, as wide as two bodies, fits at a point or beside it."""
    for spot in range(9):
        if disc_fits(states, x + 0.6 * reach * (spot % 3 - 1), y + 0.6 * reach * (spot // 3 - 1), reach):
            return True
    return False


@helper
def distance_to_route(
    x: float, y: float, body: BodyRow, route: RouteRow, waypoints: Waypoints, horizon: float
) -> float:
    """How near a point is to the ground that a body is about to walk, up to `horizon` cells along it."""
    from_x, from_y = body.x, body.y
    if route.count == 0:  # a player, who is taken to go straight on for a second
        squared = squared_distance_to_segment(x - from_x, y - from_y, body.desired_vx, body.desired_vy)
        return math.sqrt(squared)
    least = math.inf
    for index in range(route.first, route.first + route.count):
        if (
            index > route.first and waypoints[index - 1].is_link
        ):  # it walks none of the ground between the ends
            from_x, from_y = waypoints[index].x, waypoints[index].y
        dx, dy = waypoints[index].x - from_x, waypoints[index].y - from_y
        leg = norm(dx, dy)
        share = horizon / leg if leg > horizon else 1.0
        least = min(least, squared_distance_to_segment(x - from_x, y - from_y, dx * share, dy * share))
        from_x, from_y, horizon = waypoints[index].x, waypoints[index].y, horizon - leg
        if horizon <= 0.0:
            break
    return math.sqrt(least)
