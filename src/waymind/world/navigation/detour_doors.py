"""Sends those who have long been held up at a door round by another, if that is not much farther."""

import numpy as np

from waymind.core.arrays import ByteGrid, Row
from waymind.core.jit import helper
from waymind.core.planar import capped, norm
from waymind.level.raster import Patch, Rect
from waymind.paths.records import FOUND
from waymind.world.navigation.route_geometry import has_room_to_pass, request_route
from waymind.world.store.tables import Waypoints

_TOLERANCE = 2.5  # seconds without headway
_LONGEST_DETOUR = 8.0  # seconds of extra walking
_SHUNNING = 8.0  # seconds for which the door is then avoided
_LOOKS = 12  # places along the route, half a cell apart


@helper
def shun_jammed_door(body: Row, route: Row, waypoints: Waypoints, states: ByteGrid, now: float) -> None:
    if route.stalled < _TOLERANCE or now < route.next_shun or route.wanted:
        return
    route.next_shun = now + _TOLERANCE
    x, y, index = body.x, body.y, route.first
    for _ in range(_LOOKS):
        point = waypoints[index]
        dx, dy = capped(point.x - x, point.y - y, 0.5)
        x, y = x + dx, y + dy
        if not has_room_to_pass(states, x, y, 2.0 * body.radius):
            if norm(x - body.x, y - body.y) > 1.0 + body.radius:  # one who is in the door goes on through
                route.shunned_x, route.shunned_y, route.shuns_until = int(x), int(y), now + _SHUNNING
                request_route(route, route.to_x, route.to_y, now)
            return
        if norm(point.x - x, point.y - y) < 1e-9:
            index += 1
            if index == route.first + route.count or point.traversal >= 0:
                return


def with_shunned_door(closed: Patch | None, route: Row) -> Patch:
    column, row = int(route["shunned_x"]), int(route["shunned_y"])
    door = Patch(Rect(column, row, column + 1, row + 1), np.ones((1, 1), np.bool_))
    return closed.joined(door) if closed else door


@helper
def accepts_other_door(body: Row, route: Row, result: Row) -> bool:
    """Judge a route that shuns a door. If it is turned down, the plain one is asked for again."""
    if result.status != FOUND or result.cost > route.best + _LONGEST_DETOUR * body.max_speed:
        route.shuns_until, route.wanted = 0.0, True
        return False
    if route.stalled >= _TOLERANCE and result.cost > route.best + 8.0 * body.radius:
        route.best = result.cost + 1.0  # headway is now measured along a longer way
    return True
