"""Walks a body along its route: round the bends, up to crossings, and to rest at the end."""

from waymind.core.arrays import ByteGrid, Row
from waymind.core.jit import helper, inlined
from waymind.core.planar import capped, norm, with_length
from waymind.level.clearance import sweep_is_clear
from waymind.motion.bodies import WALKING
from waymind.steering.laws import braking_speed
from waymind.world.navigation.route_geometry import drop_route, is_resting, request_route
from waymind.world.navigation.stuck import PATIENCE, watch_pace, watch_progress
from waymind.world.store.tables import (
    ARRIVED,
    ASKING,
    DENIED,
    MOVING,
    NO_ERRAND,
    NO_TURN,
    STUCK,
    WAITING,
    YIELDING,
    Waypoints,
)

_CHECK_SECONDS = 0.25  # between two looks at whether the route is still in reach
_QUEUE_RADII = 6.0  # how far from a crossing a body waits for its turn
CLOSE = 0.5  # radii from a spot that count as on it
_GRAZE = 0.8  # the share of its radius that must clear a corner: sliding does the rest


@inlined
def follow(
    body: Row,
    order: Row,
    route: Row,
    courtesy: Row,
    waypoints: Waypoints,
    states: ByteGrid,
    now: float,
    dt: float,
) -> None:
    on_order = courtesy.errand == NO_ERRAND
    if on_order and not (route.wanted or order.flows) and (order.x != route.aim_x or order.y != route.aim_y):
        _keep_up_with_goal(body, order, route, waypoints, states, now)
    _pass_waypoints(body, route, waypoints, states, dt)
    point = waypoints[route.first]
    x, y = point.x - body.x, point.y - body.y
    distance = norm(x, y)
    if _has_arrived(body, order, route, on_order, distance, point.remaining, now, dt):
        arrive(body, order, route, courtesy, point.x, point.y)
        return
    if point.traversal >= 0 and not _may_approach(body, order, route, distance, now):
        return
    speed = body.top_speed
    if (distance + point.slack - speed * dt) * 2.0 * body.acceleration < speed * speed:
        speed = min(speed, braking_speed(distance + point.slack, body.acceleration, dt))
    body.wish_x, body.wish_y = with_length(x, y, speed)
    body.manner = WALKING
    watch_pace(body, route, dt)
    if courtesy.errand != YIELDING:
        watch_progress(body, order, route, courtesy, distance + point.remaining, now, dt)
    if now >= route.next_check:
        route.next_check = now + _CHECK_SECONDS
        if not route.wanted and not can_head_for(body, states, point.x, point.y, 2.0 + 2.0 * body.radius):
            _regain_route(order, route, courtesy, now)


@helper
def can_head_for(body: Row, states: ByteGrid, x: float, y: float, reach: float) -> bool:
    dx, dy = capped(x - body.x, y - body.y, reach)
    return sweep_is_clear(states, body.x, body.y, body.x + dx, body.y + dy, body.radius * _GRAZE)


@helper
def _regain_route(order: Row, route: Row, courtesy: Row, now: float) -> None:
    """A body has been pushed behind a wall."""
    if courtesy.errand == YIELDING:
        drop_route(route)
    elif courtesy.errand == NO_ERRAND:
        request_route(route, order.x, order.y, now)
    else:
        request_route(route, courtesy.home_x, courtesy.home_y, now)


@inlined
def _keep_up_with_goal(
    body: Row, order: Row, route: Row, waypoints: Waypoints, states: ByteGrid, now: float
) -> None:
    """Bend the last leg to a goal that has drifted. From afar, a drift is not worth a change of mind."""
    point = waypoints[route.first]
    remaining = norm(point.x - body.x, point.y - body.y) + point.remaining
    drift = norm(order.x - route.to_x, order.y - route.to_y)
    if drift > max(1.0, 0.25 * remaining):
        request_route(route, order.x, order.y, now)
    elif route.count == 1:
        if not route.short and sweep_is_clear(states, point.x, point.y, order.x, order.y, body.radius):
            point.x, point.y = route.aim_x, route.aim_y = order.x, order.y
        elif now >= route.next_check:
            request_route(route, order.x, order.y, now)


@inlined
def _pass_waypoints(body: Row, route: Row, waypoints: Waypoints, states: ByteGrid, dt: float) -> None:
    """Turn to the next waypoint once the body is at this one, or can cut the corner or is round it."""
    while route.count > 1 and waypoints[route.first].traversal < 0:
        point, after = waypoints[route.first], waypoints[route.first + 1]
        x, y = body.x - point.x, body.y - point.y
        distance = norm(x, y)
        if distance > body.top_speed * dt:
            near = distance < 0.5 + body.radius
            beyond = distance < 8.0 * body.radius and x * (after.x - point.x) + y * (after.y - point.y) > 0.0
            reach = distance + 2.0 + 2.0 * body.radius
            if not ((near or beyond) and can_head_for(body, states, after.x, after.y, reach)):
                return
        route.first += 1
        route.count -= 1


@helper
def _has_arrived(
    body: Row,
    order: Row,
    route: Row,
    on_order: bool,
    distance: float,
    remaining: float,
    now: float,
    dt: float,
) -> bool:
    if route.count == 1:
        # A spot close by will do if the body is kept from the very one, or if that will not keep still.
        close = distance < CLOSE * body.radius and (
            min(route.stalled, 2.0 * route.slowed) > 0.5 or now < order.drifted_at + PATIENCE
        )
        if close or (distance < 1e-6 and norm(body.vx, body.vy) <= body.acceleration * dt * 1.001):
            return not (route.wanted and on_order)
    if not on_order or order.within == 0.0:
        return False
    if order.flows:
        return bool(distance + remaining <= order.within)
    # Near as the crow flies is not enough where a wall lies between.
    close = distance + remaining <= 1.5 * order.within
    return bool(close and norm(order.x - body.x, order.y - body.y) <= order.within)


@helper
def arrive(body: Row, order: Row, route: Row, courtesy: Row, x: float, y: float) -> None:
    """End a route that led to (x, y)."""
    drop_route(route)
    route.stalled = 0.0
    if courtesy.errand == YIELDING:
        return
    if courtesy.errand == NO_ERRAND:
        order.status = ARRIVED
        courtesy.place_x, courtesy.place_y = x, y
        if order.within > 0.0:
            x, y = body.x, body.y
    courtesy.rest_x, courtesy.rest_y = body.x, body.y
    courtesy.errand, courtesy.yielded_at = NO_ERRAND, -1.0
    courtesy.home_x, courtesy.home_y = x, y


@helper
def _may_approach(body: Row, order: Row, route: Row, distance: float, now: float) -> bool:
    """Ask for a turn at the crossing ahead, and hold back until it is granted."""
    if route.turn == NO_TURN and distance < _QUEUE_RADII * body.radius:
        route.turn, route.queued_at = ASKING, min(route.queued_at, now + distance / max(body.top_speed, 1e-3))
    if not is_resting(order) and order.status != STUCK:
        order.status = WAITING if route.turn == DENIED else MOVING
    if route.turn == DENIED:
        route.stalled = route.slowed = 0.0
    return bool(route.turn != DENIED)
