"""What a walker does when the body in its way is at its place, or is of its own gathering.

One place in a gathering is as good as another, so those of one trade places, and do not push past each
other: target swapping, as in TSWAP (Okumura and Défago, 2022).
"""

from waymind.core.arrays import ByteGrid
from waymind.core.jit import helper
from waymind.core.planar import norm
from waymind.motion import controls
from waymind.motion.bodies import NOBODY
from waymind.world import lifecycle
from waymind.world.navigation.goal_range import Ground, stands_in_range
from waymind.world.navigation.place_queries import (
    OVERLAP_SHARE,
    TOUCHING_RADII,
    claims_places,
    holds_spot,
    is_at_place,
    shares_range,
    spot_of,
)
from waymind.world.navigation.route_queries import has_room_to_pass
from waymind.world.status import ARRIVED
from waymind.world.store.lives import can_make_way, is_on_order
from waymind.world.store.orders import is_escort
from waymind.world.store.places import IN_RANGE, NO_PLACE, OUTSIDE, STATION, release_place, want_place
from waymind.world.store.ranges import is_wide
from waymind.world.store.routes import Waypoints
from waymind.world.store.tables import AgentRows


@helper
def try_to_sort_out_places(
    agent: AgentRows, blocker: AgentRows, waypoints: Waypoints, ground: Ground, now: float
) -> bool:
    """Returns whether that has dealt with the hold-up, so that nobody need push or make way."""
    if agent.place.kind == STATION:
        return False
    if _covers_end(blocker, agent, waypoints):
        return _give_up_end(agent, blocker)
    if not (claims_places(agent) and shares_range(agent, blocker)) or blocker.body.crossing:
        return blocker.slot == agent.order.target and not is_escort(agent.order)
    if agent.place.kind == NO_PLACE or blocker.place.kind == NO_PLACE:
        return agent.route.count == 1 and agent.order.target != NOBODY  # or the pack would shove its quarry
    if is_at_place(blocker) and _try_to_stop_here(agent, blocker, ground, now):
        return True
    return _try_to_trade(agent, blocker, ground.states, now)


@helper
def _covers_end(blocker: AgentRows, agent: AgentRows, waypoints: Waypoints) -> bool:
    """Whether a blocker keeps the agent off the end of its route for good."""
    end, (x, y) = waypoints[agent.route.first + agent.route.count - 1], spot_of(blocker)
    return holds_spot(blocker) and norm(end.x - x, end.y - y) < OVERLAP_SHARE * (
        agent.body.radius + blocker.body.radius
    )


@helper
def _give_up_end(agent: AgentRows, blocker: AgentRows) -> bool:
    """Make do without the end of the route, unless the blocker's claim to it is the lesser."""
    if agent.place.kind == NO_PLACE and not is_on_order(agent.life):
        lifecycle.end_route(agent)
        release_place(agent.place, agent.body)
    elif agent.order.passing_radii > 0.0:
        if agent.route.count > 1 or (is_wide(agent.range) and blocker.slot != agent.order.target):
            return False
        lifecycle.pass_goal(agent.life)
    elif agent.place.kind > blocker.place.kind >= OUTSIDE:
        want_place(blocker.place)
    else:
        want_place(agent.place)
    return True


@helper
def _try_to_stop_here(agent: AgentRows, blocker: AgentRows, ground: Ground, now: float) -> bool:
    """Make its place where it is, if that is as good. It may first have to come up to the blocker."""
    body, other, place = agent.body, blocker.body, agent.place
    if place.kind == IN_RANGE and stands_in_range(agent, ground, 0.0):
        lifecycle.arrive(agent, IN_RANGE, body.x, body.y, now)
        return True
    if place.kind != OUTSIDE:
        return False
    width = 2.0 * body.radius
    plugs_a_door = not has_room_to_pass(ground.states, body.x, body.y, width)
    if (
        plugs_a_door
        and blocker.place.kind == OUTSIDE
        and has_room_to_pass(ground.states, place.x, place.y, width)
    ):
        return False
    apart = norm(blocker.place.x - body.x, blocker.place.y - body.y) / (body.radius + other.radius)
    if apart <= 1.0 + 0.45 * TOUCHING_RADII or not agent.order.settles:
        lifecycle.park(agent, body.x, body.y, now)
        controls.halt(body)
    return True


@helper
def _try_to_trade(agent: AgentRows, blocker: AgentRows, states: ByteGrid, now: float) -> bool:
    """Swap places, if that shortens their walks and turns nobody out of the range."""
    body, other, mine, its = agent.body, blocker.body, agent.place, blocker.place
    if body.radius != other.radius or mine.wanted or its.wanted or not can_make_way(other, blocker.life):
        return False
    is_fair = (
        agent.order.settles
        and blocker.order.settles
        and (mine.kind > its.kind or blocker.life.status != ARRIVED)
    )
    if mine.kind != its.kind and not is_fair:
        return False
    is_shorter = (body.x - other.x) * (mine.x - its.x) + (body.y - other.y) * (mine.y - its.y) < 0.0
    is_round_a_bend = agent.route.count > 1 and is_at_place(blocker)
    if not (
        is_shorter or (is_round_a_bend and not has_room_to_pass(states, other.x, other.y, 2.0 * body.radius))
    ):
        return False
    if mine.kind > its.kind and agent.life.status == ARRIVED:
        return False
    kind, x, y = mine.kind + 0, mine.x, mine.y
    lifecycle.take_place(agent, its.kind + 0, its.x, its.y, now)
    lifecycle.take_place(blocker, kind, x, y, now)
    return True
