"""When an order is fulfilled, and when it no longer is. Both are facts about where the body is."""

import math

from waymind.core.jit import helper, inlined
from waymind.core.planar import norm
from waymind.motion.bodies import NOBODY
from waymind.world import lifecycle
from waymind.world.navigation.goal_range import SLACK_RADII, Ground, is_in_range, stands_in_range
from waymind.world.status import ARRIVED
from waymind.world.store.lives import YIELDING, is_on_order
from waymind.world.store.orders import note_drift
from waymind.world.store.places import IN_RANGE, NO_PLACE, ON_POINT, OUTSIDE, STATION, claim_place, move_place
from waymind.world.store.progress import HOLD_UP_SECONDS
from waymind.world.store.ranges import is_wide, reset_range
from waymind.world.store.routes import WaypointRow
from waymind.world.store.tables import AgentRows
from waymind.world.store.yields import NEVER_YIELDED, note_yield

_OFF_PLACE_RADII = 0.125  # how far from its place a resting body may be
_CREEPING_RADII = 0.5  # how near to a goal that will not keep still counts as on it
_HAIR_RADII = 0.03  # how near to a point counts as on it, for a body that is hemmed in or cannot strafe
_RETURN_SECONDS = 2.0 * HOLD_UP_SECONDS  # after the last nudge


@inlined
def try_to_end_route(agent: AgentRows, point: WaypointRow, ground: Ground, now: float, dt: float) -> bool:
    """Arrive, park or just stop, if the body has got to where that is due. `point` is its next waypoint."""
    body, life, kind = agent.body, agent.life, agent.place.kind
    if is_on_order(life) and agent.order.passing_radii > 0.0:
        if _has_reached(agent, point, ground, dt):
            lifecycle.pass_goal(life)
        if kind != STATION:
            return False
    elif is_on_order(life) and kind == NO_PLACE and is_wide(agent.range):
        if stands_in_range(agent, ground, 0.0):
            lifecycle.arrive(agent, IN_RANGE, body.x, body.y, now)
            return True
    if not _is_at_end(agent, point, now, dt) or (agent.route.wanted and life.yielding != YIELDING):
        return False
    if life.yielding == YIELDING or kind == STATION or (kind == NO_PLACE and not is_on_order(life)):
        lifecycle.end_route(agent)
    elif kind == OUTSIDE:
        lifecycle.park(agent, point.x, point.y, now)
    elif not is_wide(agent.range):
        lifecycle.arrive(agent, ON_POINT, point.x, point.y, now)
    elif stands_in_range(agent, ground, SLACK_RADII * body.radius):
        lifecycle.arrive(agent, IN_RANGE, body.x, body.y, now)
    else:
        reset_range(agent.range)
        lifecycle.lose_place(agent, now)
    return True


@inlined
def _is_at_end(agent: AgentRows, point: WaypointRow, now: float, dt: float) -> bool:
    body = agent.body
    if agent.route.count > 1:
        return False
    distance = norm(point.x - body.x, point.y - body.y)
    if distance < _CREEPING_RADII * body.radius and now < agent.order.drifted_at + HOLD_UP_SECONDS:
        return True
    is_nimble = body.strafes and agent.progress.slow_seconds < HOLD_UP_SECONDS
    is_on_it = distance < (1e-6 if is_nimble else _HAIR_RADII * body.radius)
    return is_on_it and norm(body.vx, body.vy) <= body.acceleration * dt * 1.001


@helper
def _has_reached(agent: AgentRows, point: WaypointRow, ground: Ground, dt: float) -> bool:
    """Whether one with another leg to go is near enough to this one's goal."""
    body, route = agent.body, agent.route
    if agent.place.kind == STATION or route.to_place:
        return False
    reach = max(agent.order.passing_radii * body.radius, body.top_speed * dt)
    if is_wide(agent.range):
        return stands_in_range(
            agent, ground, 0.0 if agent.range.count else max(reach - agent.range.reach, 0.0)
        )
    return route.count == 1 and norm(point.x - body.x, point.y - body.y) <= reach


@inlined
def follow_moved_goal(agent: AgentRows, ground: Ground, now: float) -> None:
    """Give up a claim that the goal has moved away from."""
    order, place, radius = agent.order, agent.place, agent.body.radius
    moved = norm(order.x - place.anchor_x, order.y - place.anchor_y)
    if moved == 0.0 or (order.target != NOBODY and not is_wide(agent.range)):
        return
    if place.kind == IN_RANGE:
        if agent.life.status == ARRIVED and _is_left_in_peace(agent):
            return  # the body's own position decides
        is_kept = is_in_range(agent, ground, place.x, place.y, SLACK_RADII * radius)
    else:
        is_kept = place.kind == OUTSIDE and moved <= radius
    if not is_kept:
        reset_range(agent.range)
        lifecycle.lose_place(agent, now)


@inlined
def rest(agent: AgentRows, ground: Ground, now: float) -> None:
    """Keep a resting body at its place. With none, it is at home wherever it was last left in peace."""
    body, order, place = agent.body, agent.order, agent.place
    if body.nudged and not body.holds:
        note_yield(agent.yielding, now)
    elif agent.yielding.yielded_at != NEVER_YIELDED:
        if now > agent.yielding.yielded_at + _RETURN_SECONDS:
            lifecycle.resume(agent, now)
    elif place.kind == NO_PLACE:
        move_place(place, body.x, body.y)
    elif place.kind == IN_RANGE:
        _rest_in_range(agent, ground, now)
    elif body.vx == 0.0 and body.vy == 0.0:
        if -math.inf < order.drifted_at < now - HOLD_UP_SECONDS:  # a creeping goal has come to rest
            note_drift(order, -math.inf)
            lifecycle.resume(agent, now)
        elif norm(place.x - body.x, place.y - body.y) > _OFF_PLACE_RADII * body.radius:
            lifecycle.resume(agent, now)


@helper
def _rest_in_range(agent: AgentRows, ground: Ground, now: float) -> None:
    """Any point in range will do. One that is shoved out goes back, and one that is left behind sets out."""
    body, order, place = agent.body, agent.order, agent.place
    has_goal_moved = order.x != place.anchor_x or order.y != place.anchor_y
    has_moved = body.x != place.x or body.y != place.y
    if not (has_goal_moved or has_moved or order.in_sight):
        return
    if stands_in_range(agent, ground, SLACK_RADII * body.radius):
        claim_place(place, IN_RANGE, body.x, body.y, order, now)
    elif has_goal_moved or not has_moved:
        reset_range(agent.range)
        lifecycle.lose_place(agent, now)
    elif body.vx == 0.0 and body.vy == 0.0:
        lifecycle.resume(agent, now)


@inlined
def _is_left_in_peace(agent: AgentRows) -> bool:
    return is_on_order(agent.life) and agent.yielding.yielded_at == NEVER_YIELDED
