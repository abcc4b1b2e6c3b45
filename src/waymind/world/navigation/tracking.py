"""Keeps an order's goal on the agent that it tracks, and matches that agent's pace."""

import math

from waymind.core.arrays import ByteGrid
from waymind.core.jit import helper, inlined
from waymind.core.planar import capped, norm, with_length
from waymind.motion import controls
from waymind.motion.bodies import WALKING, Bodies, eye_height
from waymind.steering.laws import braking_speed
from waymind.world import lifecycle
from waymind.world.navigation.goal_range import reach_of
from waymind.world.navigation.route_queries import can_head_for
from waymind.world.status import ARRIVED
from waymind.world.store.lives import is_on_order
from waymind.world.store.orders import is_escort, move_goal, note_keeping_pace
from waymind.world.store.places import NO_PLACE
from waymind.world.store.progress import allow_for_moved_goal
from waymind.world.store.ranges import MOVED, note_goal, reset_range, set_reach
from waymind.world.store.routes import request_route
from waymind.world.store.tables import AgentRows

_STILL_SHARE = 0.05  # of the tracker's top speed, under which a target counts as standing
_CLOSING_RATE = 4.0  # the speed at which a gap is closed, in gaps a second
_LEAST_CLOSING_SHARE = 0.1  # of its top speed
_MOST_LEAD_SHARE = 0.8  # of its top speed, that goes into keeping abreast of a target that crosses its path
_EASING_SHARE = 0.9  # of the target's speed, at which one that does not keep pace drops back
_FALLEN_BEHIND_RADII = 3.0  # out of range, from where one that keeps pace has to arrive again
_TRAILING_SHARE = 0.85  # of the reach, at which one that keeps pace follows


@inlined
def track(agent: AgentRows, bodies: Bodies, now: float) -> None:
    """Move the goal to where the target is now. One that has no way there, or no nearer, tries again."""
    body, order, route, target = agent.body, agent.order, agent.route, bodies[agent.order.target]
    if not target.alive or target.id != order.target_id:
        lifecycle.lose_goal(agent)
        return
    if target.crossing:
        note_goal(agent.range, 0.0, 0.0, eye_height(target))
        return
    x, y = target.x + order.offset_x, target.y + order.offset_y
    allow_for_moved_goal(agent.progress, norm(x - order.x, y - order.y))
    move_goal(order, x, y)
    set_reach(agent.range, reach_of(agent, bodies))
    if norm(x - body.x, y - body.y) > agent.range.reach + _FALLEN_BEHIND_RADII * body.radius:
        note_keeping_pace(order, False)
    is_under_way = not target.nudged and norm(target.vx, target.vy) > _STILL_SHARE * body.top_speed
    note_goal(agent.range, target.vx * is_under_way, target.vy * is_under_way, eye_height(target))
    is_as_near_as_it_gets = agent.range.spot_kind >= MOVED or agent.place.kind == NO_PLACE
    if is_as_near_as_it_gets and route.count == 0 and is_on_order(agent.life) and not route.wanted:
        share = 0.25 if agent.life.status == ARRIVED else 0.0
        if norm(x - route.aim_x, y - route.aim_y) > max(body.radius, share * norm(x - body.x, y - body.y)):
            plan_for_goal(agent, now)


@helper
def plan_for_goal(agent: AgentRows, now: float) -> None:
    """Ask for a route to the goal as it is now, whatever had to be made do with before."""
    reset_range(agent.range)
    request_route(agent.route, agent.order.x, agent.order.y, False, now)


@inlined
def chase(agent: AgentRows, states: ByteGrid, dt: float) -> None:
    """Desire the velocity that closes on a moving goal at a constant bearing, and meets it at its speed."""
    body, order, range_ = agent.body, agent.order, agent.range
    to_x, to_y = with_length(order.x - body.x, order.y - body.y, 1.0)
    gap = max(norm(order.x - body.x, order.y - body.y) - range_.reach, 0.0)
    receding = range_.goal_vx * to_x + range_.goal_vy * to_y
    aside_x, aside_y = capped(
        range_.goal_vx - receding * to_x, range_.goal_vy - receding * to_y, _MOST_LEAD_SHARE * body.top_speed
    )
    closing = min(_CLOSING_RATE * gap, braking_speed(gap, body.acceleration, dt))
    closing += _LEAST_CLOSING_SHARE * body.top_speed
    speed = min(receding + closing, math.sqrt(body.top_speed**2 - aside_x**2 - aside_y**2))
    speed = speed if is_escort(order) else max(speed, 0.0)
    vx, vy = capped(aside_x + speed * to_x, aside_y + speed * to_y, body.top_speed)
    is_by_a_wall = body.clearance < 2.0 * body.top_speed * dt
    if is_by_a_wall and not can_head_for(
        body, states, body.x + vx, body.y + vy, min(gap, 2.0 * body.radius + 0.5)
    ):
        speed = min(max(receding, 0.0) + closing, body.top_speed)
        vx, vy = speed * to_x, speed * to_y
    controls.desire(body, vx, vy, WALKING)
    controls.expect_stop(body, gap)


@helper
def walk_along(agent: AgentRows) -> None:
    """Desire the velocity of one that is in range of a moving goal."""
    body, order, range_ = agent.body, agent.order, agent.range
    x, y = order.x - body.x, order.y - body.y
    if is_escort(order):
        vx, vy = range_.goal_vx + _CLOSING_RATE * x, range_.goal_vy + _CLOSING_RATE * y
    else:
        distance = norm(x, y)
        speed = (range_.goal_vx * x + range_.goal_vy * y) / max(distance, 1e-9)
        if order.keeps_pace:
            trail = max(
                _TRAILING_SHARE * range_.reach, range_.reach - max(order.within - 2.0 * body.radius, 0.0)
            )
            speed += _CLOSING_RATE * (distance - trail)
        else:
            speed *= _EASING_SHARE
        vx, vy = with_length(x, y, max(speed, 0.0))
    if vx != 0.0 or vy != 0.0:
        vx, vy = capped(vx, vy, body.top_speed)
        controls.desire(body, vx, vy, WALKING)
