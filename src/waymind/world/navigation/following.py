"""Walks a body along its route: round the bends, up to crossings, and to rest at the end."""

from waymind.core.arrays import ByteGrid
from waymind.core.jit import helper, inlined
from waymind.core.planar import norm, with_length
from waymind.level.clearance import sweep_is_clear
from waymind.motion import controls
from waymind.motion.bodies import WALKING, BodyRow
from waymind.paths.records import NO_TRAVERSAL
from waymind.steering.laws import braking_speed
from waymind.world import lifecycle
from waymind.world.navigation.route_queries import can_head_for
from waymind.world.navigation.stuck import watch_for_sticking
from waymind.world.store.lives import DENIED, NO_TURN, RETURNING, YIELDING, is_on_order
from waymind.world.store.progress import HOLD_UP_SECONDS, watch_pace
from waymind.world.store.routes import (
    WaypointRow,
    Waypoints,
    advance_route,
    move_end,
    request_route,
    schedule_check,
)
from waymind.world.store.tables import AgentRows

ON_SPOT_RADII = 0.5  # how near to a spot counts as on it
_CHECK_SECONDS = 0.25  # between two looks at whether the route is still in reach
_QUEUE_RADII = 6.0  # how far from a crossing a body waits for its turn


@inlined
def follow_route(agent: AgentRows, waypoints: Waypoints, states: ByteGrid, now: float, dt: float) -> None:
    """Desire the velocity toward the next waypoint, unless it has arrived or must wait for its turn."""
    body, life, order, route = agent.body, agent.life, agent.order, agent.route
    if is_on_order(life) and not (route.wanted or order.follows_field):
        if order.x != route.aim_x or order.y != route.aim_y:
            _keep_up_with_goal(agent, waypoints[route.first], states, now)
    while route.count > 1 and _has_passed(
        body, waypoints[route.first], waypoints[route.first + 1], states, dt
    ):
        advance_route(route)
    point = waypoints[route.first]
    x, y = point.x - body.x, point.y - body.y
    distance = norm(x, y)
    if _has_arrived(agent, distance, point.remaining, now, dt):
        lifecycle.end_route(agent, point.x, point.y)
        return
    if point.traversal != NO_TRAVERSAL:
        if life.turn == NO_TURN and distance < _QUEUE_RADII * body.radius:
            lifecycle.ask_turn(agent, now + distance / max(body.top_speed, 1e-3))
        lifecycle.await_turn(agent)
        if life.turn == DENIED:
            return
    vx, vy = with_length(x, y, _speed_within(body, distance + point.slack, dt))
    controls.desire(body, vx, vy, WALKING)
    watch_pace(agent.progress, body, dt)
    if life.yielding != YIELDING:
        watch_for_sticking(agent, distance + point.remaining, now, dt)
    if now >= route.next_check_at:
        schedule_check(route, now + _CHECK_SECONDS)
        if not route.wanted and not can_head_for(body, states, point.x, point.y, 2.0 + 2.0 * body.radius):
            _regain_route(agent, now)


@inlined
def _speed_within(body: BodyRow, distance: float, dt: float) -> float:
    """The highest speed from which a body can still stop in a distance."""
    speed = body.top_speed
    if (distance - speed * dt) * 2.0 * body.acceleration < speed * speed:
        return min(speed, braking_speed(distance, body.acceleration, dt))
    return speed


@helper
def _regain_route(agent: AgentRows, now: float) -> None:
    """Plan again for a body that has been pushed behind a wall. One that was making way just stops."""
    if agent.life.yielding == YIELDING:
        lifecycle.drop_route(agent)
    elif agent.life.yielding == RETURNING:
        request_route(agent.route, agent.rest.home_x, agent.rest.home_y, now)
    else:
        request_route(agent.route, agent.order.x, agent.order.y, now)


@inlined
def _keep_up_with_goal(agent: AgentRows, point: WaypointRow, states: ByteGrid, now: float) -> None:
    """Bend the last leg to a goal that has drifted. From afar, a drift is not worth a change of mind."""
    body, order, route = agent.body, agent.order, agent.route
    remaining = norm(point.x - body.x, point.y - body.y) + point.remaining
    drift = norm(order.x - route.to_x, order.y - route.to_y)
    if drift > max(1.0, 0.25 * remaining):
        request_route(route, order.x, order.y, now)
    elif route.count == 1:
        if not route.is_partial and sweep_is_clear(states, point.x, point.y, order.x, order.y, body.radius):
            move_end(route, point, order.x, order.y)
        elif now >= route.next_check_at:
            request_route(route, order.x, order.y, now)


@inlined
def _has_passed(body: BodyRow, point: WaypointRow, after: WaypointRow, states: ByteGrid, dt: float) -> bool:
    """Whether a body is at a bend, or can cut the corner, or is round it."""
    if point.traversal != NO_TRAVERSAL:
        return False
    x, y = body.x - point.x, body.y - point.y
    distance = norm(x, y)
    if distance <= body.top_speed * dt:
        return True
    is_near = distance < 0.5 + body.radius
    is_beyond = distance < 8.0 * body.radius and x * (after.x - point.x) + y * (after.y - point.y) > 0.0
    reach = distance + 2.0 + 2.0 * body.radius
    return (is_near or is_beyond) and can_head_for(body, states, after.x, after.y, reach)


@inlined
def _has_arrived(agent: AgentRows, distance: float, remaining: float, now: float, dt: float) -> bool:
    """Takes the distance to the next waypoint, and from that to the end."""
    body, order, progress, on_order = agent.body, agent.order, agent.progress, is_on_order(agent.life)
    if agent.route.count == 1:
        # A spot close by will do if the body is kept from the very one, or if that will not keep still.
        is_close_enough = distance < ON_SPOT_RADII * body.radius and (
            min(progress.stalled_seconds, 2.0 * progress.slow_seconds) > 0.5
            or now < order.drifted_at + HOLD_UP_SECONDS
        )
        if is_close_enough or (distance < 1e-6 and norm(body.vx, body.vy) <= body.acceleration * dt * 1.001):
            return not (agent.route.wanted and on_order)
    if not on_order or order.within == 0.0:
        return False
    if order.follows_field:
        return distance + remaining <= order.within
    # Near as the crow flies is not enough where a wall lies between.
    is_short_walk = distance + remaining <= 1.5 * order.within
    return is_short_walk and norm(order.x - body.x, order.y - body.y) <= order.within
