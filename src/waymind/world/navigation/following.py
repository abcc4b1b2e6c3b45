"""Walks a body along its route: round the bends, up to crossings, and to rest at the end."""

import math

from waymind.core.arrays import ByteGrid
from waymind.core.jit import helper, inlined
from waymind.core.planar import norm, turned, with_length
from waymind.level.clearance import squared_distance_to_segment, sweep_is_clear
from waymind.motion import controls
from waymind.motion.bodies import WALKING, BodyRow
from waymind.paths.records import NO_TRAVERSAL
from waymind.steering.laws import braking_speed
from waymind.world import lifecycle
from waymind.world.navigation.arrival import try_to_end_route
from waymind.world.navigation.goal_range import Ground
from waymind.world.navigation.lanes import away_from_walls, choose_berth, join_stream
from waymind.world.navigation.route_queries import can_head_for
from waymind.world.navigation.stuck import watch_for_sticking
from waymind.world.navigation.tracking import chase, plan_for_goal
from waymind.world.store.lives import BARRED, DENIED, NO_TURN, RETURNING, YIELDING, is_on_order
from waymind.world.store.places import ON_POINT
from waymind.world.store.progress import watch_pace
from waymind.world.store.ranges import MOVED, NO_SPOT, is_goal_moving, set_spot
from waymind.world.store.routes import WaypointRow, Waypoints, advance_route, move_end, schedule_check
from waymind.world.store.tables import AgentRows

_CHECK_SECONDS = 0.25  # between two looks at whether the route is still in reach
_KEEP_UP_SECONDS = 0.125
_CLOSE_RADII = 8.0
_QUEUE_RADII = 6.0  # how far from a crossing a body waits for its turn
_STRAIGHT_AHEAD = 0.95  # a cosine


@inlined
def follow_route(agent: AgentRows, waypoints: Waypoints, ground: Ground, now: float, dt: float) -> None:
    """Desire the velocity toward the next waypoint, unless it is at the end or must wait for its turn."""
    body, life, order, route, states = agent.body, agent.life, agent.order, agent.route, ground.states
    is_bound_for_goal = is_on_order(life) and not route.to_place
    if is_bound_for_goal and not (route.wanted or order.follows_field):
        if (order.x != route.aim_x or order.y != route.aim_y) and _is_time_to_keep_up(agent, now, dt):
            _keep_up_with_goal(agent, waypoints[route.first], states, now)
    elif route.count == 1 and life.yielding == RETURNING and agent.place.kind == ON_POINT:
        _try_to_move_end(agent, waypoints[route.first], agent.place.x, agent.place.y, states)  # it may creep
    while route.count > 1 and _has_passed(
        agent, waypoints[route.first], waypoints[route.first + 1], states, dt
    ):
        advance_route(route)
        schedule_check(route, now)
    point = waypoints[route.first]
    if try_to_end_route(agent, point, ground, now, dt):
        return
    distance = norm(point.x - body.x, point.y - body.y)
    if point.traversal != NO_TRAVERSAL:
        _approach_crossing(agent, point, waypoints[route.first + 1], now, dt)
        if life.turn == DENIED:
            return
    if life.passage == BARRED:
        controls.desire(body, 0.0, 0.0, WALKING)
        join_stream(agent, waypoints)
        lifecycle.excuse_wait(agent)
        return
    if (
        is_bound_for_goal
        and is_goal_moving(agent.range)
        and route.count == 1
        and agent.range.spot_kind == NO_SPOT
    ):
        chase(agent, states, dt)
    else:
        _head_for(agent, point, states, dt)
        join_stream(agent, waypoints)
    watch_pace(agent.progress, body, dt)
    if life.yielding != YIELDING:
        watch_for_sticking(agent, distance + point.remaining, now, dt)
    if now >= route.next_check_at:
        schedule_check(route, now + _CHECK_SECONDS)
        way = ground.open_states if route.opens_doors else states
        if not route.wanted and not can_head_for(body, way, point.x, point.y, 2.0 + 2.0 * body.radius):
            regain_route(agent, now)
        else:
            choose_berth(agent, waypoints, states)


@inlined
def _approach_crossing(agent: AgentRows, start: WaypointRow, end: WaypointRow, now: float, dt: float) -> None:
    body = agent.body
    distance = norm(start.x - body.x, start.y - body.y)
    if agent.life.turn == NO_TURN and distance < _QUEUE_RADII * body.radius:
        lifecycle.ask_turn(agent, now + distance / max(body.top_speed, 1e-3))
    lifecycle.await_turn(agent)
    if not (body.strafes or start.is_instant) and distance <= 0.25 * body.radius:
        controls.aim_facing(body, math.degrees(math.atan2(end.y - start.y, end.x - start.x)))


@inlined
def _head_for(agent: AgentRows, point: WaypointRow, states: ByteGrid, dt: float) -> None:
    body, is_last = agent.body, agent.route.count == 1
    x, y = point.x + agent.route.berth_x - body.x, point.y + agent.route.berth_y - body.y
    distance = norm(x, y)
    is_on_course = x * body.vx + y * body.vy > _STRAIGHT_AHEAD * distance * norm(body.vx, body.vy)
    goes_on = (
        is_last and is_on_order(agent.life) and agent.order.passing_radii > 0.0 and not agent.route.to_place
    )
    speed = body.top_speed if goes_on and is_on_course else _speed_within(body, distance + point.slack, dt)
    if not is_last and point.traversal == NO_TRAVERSAL:
        speed = min(speed, distance / dt)
    if is_on_order(agent.life) and agent.order.pace < body.max_speed:
        speed = min(speed, body.top_speed * agent.order.pace / body.max_speed)
    if not body.strafes:
        is_lining_up = (
            point.traversal != NO_TRAVERSAL and not point.is_instant and distance <= 0.25 * body.radius
        )
        speed = 0.0 if is_lining_up else min(speed, _turning_speed(body, x, y))
    if body.wall_margin > 0.0 and not agent.route.is_tight:
        x, y = away_from_walls(body, states, x, y, distance)
    vx, vy = with_length(x, y, speed)
    controls.desire(body, vx, vy, WALKING)
    if (is_last and not goes_on) or agent.route.is_tight:
        controls.expect_stop(body, distance)


@inlined
def _speed_within(body: BodyRow, distance: float, dt: float) -> float:
    """The highest speed from which a body can still stop in a distance."""
    speed = body.top_speed
    if (distance - speed * dt) * 2.0 * body.acceleration < speed * speed:
        return min(speed, braking_speed(distance, body.acceleration, dt))
    return speed


@helper
def _turning_speed(body: BodyRow, x: float, y: float) -> float:
    """The highest speed at which a body that cannot strafe can turn onto an offset, and not circle it."""
    ahead_x, ahead_y = turned(1.0, 0.0, math.radians(body.facing))
    aside = abs(x * ahead_y - y * ahead_x)
    return 0.25 * math.radians(body.turn_rate) * (x * x + y * y) / aside if aside > 0.0 else math.inf


@helper
def regain_route(agent: AgentRows, now: float) -> None:
    """Plan again for a body that has been pushed behind a wall. One that was making way just stops."""
    if agent.life.yielding == YIELDING:
        lifecycle.drop_route(agent)
    else:
        lifecycle.ask_for_route(agent, now)


@inlined
def _is_time_to_keep_up(agent: AgentRows, now: float, dt: float) -> bool:
    """Those who are far from a target under way all do so in the same steps, and are planned for at once."""
    body, order = agent.body, agent.order
    if not is_goal_moving(agent.range) or int((now + dt) / _KEEP_UP_SECONDS) != int(now / _KEEP_UP_SECONDS):
        return True
    return max(abs(order.x - body.x), abs(order.y - body.y)) < agent.range.reach + _CLOSE_RADII * body.radius


@inlined
def _keep_up_with_goal(agent: AgentRows, point: WaypointRow, states: ByteGrid, now: float) -> None:
    """Bend the last leg to a goal that has drifted. From afar, a drift is not worth a change of mind."""
    body, order, route, kind = agent.body, agent.order, agent.route, agent.range.spot_kind
    remaining = norm(point.x - body.x, point.y - body.y) + point.remaining
    if norm(order.x - route.planned_x, order.y - route.planned_y) > max(1.0, 0.25 * remaining):
        plan_for_goal(agent, now)
    elif route.count == 1:
        if kind in (NO_SPOT, MOVED) and _try_to_move_end(agent, point, order.x, order.y, states):
            set_spot(agent.range, kind, order.x, order.y)
        elif now >= route.next_check_at:
            plan_for_goal(agent, now)


@inlined
def _try_to_move_end(agent: AgentRows, end: WaypointRow, x: float, y: float, states: ByteGrid) -> bool:
    is_clear = sweep_is_clear(states, end.x, end.y, x, y, agent.body.radius)
    if is_clear:
        move_end(agent.route, end, x, y)
    return is_clear


@inlined
def _has_passed(
    agent: AgentRows, point: WaypointRow, after: WaypointRow, states: ByteGrid, dt: float
) -> bool:
    """Whether a body is at a bend, or can cut the corner, or is round it."""
    if point.traversal != NO_TRAVERSAL:
        return False
    body = agent.body
    x, y = body.x - point.x - agent.route.berth_x, body.y - point.y - agent.route.berth_y
    distance = norm(x, y)
    reach = distance + 2.0 + 2.0 * body.radius
    if distance <= body.top_speed * dt:  # a long stride may still be on the wrong side of the corner
        return distance <= 0.5 * body.radius or can_head_for(body, states, after.x, after.y, reach)
    if agent.route.is_tight:
        return distance < 0.25 * body.radius
    if agent.detour.around_bodies:  # a short cut may lead back to those that it is going round
        if squared_distance_to_segment(x, y, after.x - point.x, after.y - point.y) > body.radius**2:
            return False
    is_near = distance < 0.5 + body.radius - body.wall_margin
    is_beyond = distance < 8.0 * body.radius and x * (after.x - point.x) + y * (after.y - point.y) > 0.0
    return (is_near or is_beyond) and can_head_for(body, states, after.x, after.y, reach)
