"""Lets many who are sent to one spot settle round it, instead of fighting over it.

Through transitions, it ends routes, changes rests, and has bodies push, swerve or halt.
"""

import math

from waymind.core.arrays import ByteGrid
from waymind.core.jit import helper
from waymind.core.planar import norm
from waymind.motion import controls
from waymind.motion.bodies import NOBODY, WALKING
from waymind.world import lifecycle
from waymind.world.navigation.route_queries import has_room_to_pass
from waymind.world.status import ARRIVED
from waymind.world.store.lives import YIELDING, can_make_way, is_resting
from waymind.world.store.progress import HOLD_UP_SECONDS
from waymind.world.store.rests import RestRow, join_gathering, loosen_gathering, set_home, set_settled
from waymind.world.store.routes import Waypoints
from waymind.world.store.tables import AgentRows

PUSH_SECONDS = 2.0 * HOLD_UP_SECONDS  # that a body pushes for, each time that it is found to be held up
_PACKING = 0.4  # the share of the ground that a gathering is content to fill
_CIRCLING_SECONDS = 5.0  # that a body spends going round it in search of a place nearer in


@helper
def shares_goal(agent: AgentRows, blocker: AgentRows, waypoints: Waypoints) -> bool:
    """Whether a blocker holds the spot at the end of the agent's route, or is walking to it."""
    other, goal = blocker.body, waypoints[agent.route.first + agent.route.count - 1]
    if other.crossing or blocker.life.yielding == YIELDING:
        return False
    if not can_make_way(other, blocker.life):
        x, y = other.x, other.y
    elif is_resting(blocker.life):
        x, y = blocker.rest.spot_x, blocker.rest.spot_y
    elif other.avoid_mode == WALKING:
        x, y = blocker.route.to_x, blocker.route.to_y
    else:
        return False  # it is only waiting
    return norm(goal.x - x, goal.y - y) < agent.body.radius + other.radius


@helper
def try_to_gather(
    agent: AgentRows, blocker: AgentRows, hub: RestRow, waypoints: Waypoints, states: ByteGrid, now: float
) -> bool:
    """Settle beside one that shares the goal, or press on for a place nearer in.

    Returns false if the goal is still round a bend and the other walks, so that it is a jam like any other.
    """
    body, route, stalled = agent.body, agent.route, agent.progress.stalled_seconds
    reach, ahead = body.radius + blocker.body.radius, waypoints[route.first]
    distance = norm(ahead.x - body.x, ahead.y - body.y) + ahead.remaining
    is_walking = blocker.body.avoid_mode == WALKING
    if not is_walking:
        set_settled(blocker.rest, blocker.life.status == ARRIVED)
    elif distance >= (4.0 * reach if stalled > 0.5 * _CIRCLING_SECONDS else reach):
        is_tracking = agent.order.target != NOBODY
        controls.push_for(body, 0.0 if is_tracking else PUSH_SECONDS)  # or it would shove the one it tracks
        return route.count == 1
    if stalled < _CIRCLING_SECONDS and distance > 1.25 * reach:
        if route.count > 1 or not has_room_to_pass(states, body.x, body.y, reach):  # it would plug a door
            controls.push_for(body, PUSH_SECONDS)
            loosen_gathering(hub, now + PUSH_SECONDS)
            return True
        is_snug = is_walking or distance <= math.sqrt((hub.gathered_area + body.radius**2) / _PACKING)
        if not is_snug or now < hub.loose_until + HOLD_UP_SECONDS:
            controls.force_swerve(body, 1.0)
            return True
    goal = waypoints[route.first + route.count - 1]
    lifecycle.end_route(agent, goal.x, goal.y)
    controls.halt(body)
    set_home(agent.rest, body.x, body.y)
    join_gathering(agent.rest, hub, blocker.rest.hub, body.radius)
    return True
