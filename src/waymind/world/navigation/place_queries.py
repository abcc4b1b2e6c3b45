"""Questions about places: who holds one, who shares a goal, and who needs one. None changes anything."""

import math

from waymind.core.jit import helper, inlined
from waymind.core.planar import Pair, norm
from waymind.motion.bodies import NO_GATHERING, NOBODY
from waymind.world.navigation.detour_bodies import stands_still
from waymind.world.status import ARRIVED
from waymind.world.store.lives import GO, YIELDING, can_make_way, is_on_order, is_resting
from waymind.world.store.orders import is_escort
from waymind.world.store.places import CUT_OFF, NO_PLACE, OUTSIDE, SHUT_OUT, STATION
from waymind.world.store.ranges import is_goal_moving, is_wide
from waymind.world.store.routes import Waypoints
from waymind.world.store.tables import AgentRows

TOUCHING_RADII = 0.4  # the gap between two bodies that rest against each other, in their mean radius
OVERLAP_SHARE = 0.995  # of the two radii together, under which two places cannot both be stood on
_APPROACH_RADII = 12.0  # from its range, where a walker needs to know its place
_APPROACH_SECONDS = 0.5
CLOSE_GOALS = 3.0  # in their radii together
_SIZE_CLASSES = 6.0  # to a doubling of the radius


@helper
def holds_spot(agent: AgentRows) -> bool:
    """Whether it keeps others off some ground: its claim, its home, or where it stands fast."""
    body = agent.body
    if not (body.alive and body.solid):
        return False
    if agent.place.kind >= OUTSIDE:
        return not agent.place.wanted
    return is_resting(agent.life) or (stands_still(body) and not can_make_way(body, agent.life))


@helper
def spot_of(agent: AgentRows) -> Pair:
    is_kept = agent.place.kind >= OUTSIDE or (is_resting(agent.life) and not agent.body.kinematic)
    return (agent.place.x, agent.place.y) if is_kept else (agent.body.x, agent.body.y)


@inlined
def is_at_place(agent: AgentRows) -> bool:
    return agent.place.kind >= OUTSIDE and is_resting(agent.life) and is_on_order(agent.life)


@inlined
def claims_places(agent: AgentRows) -> bool:
    """Whether its order is one that ends at a place of its own."""
    body = agent.body
    is_last_leg = agent.life.order == GO and agent.order.passing_radii == 0.0
    return is_last_leg and body.solid and not body.kinematic and agent.place.kind != STATION


@helper
def shares_range(agent: AgentRows, other: AgentRows) -> bool:
    """Whether two are in one gathering: any place of the one would do for the other, if it fits."""
    order, its = agent.order, other.order
    if (order.x, order.y, order.within) != (its.x, its.y, its.within) or not claims_places(other):
        return False
    if (order.target_id, agent.range.key, order.in_sight) != (its.target_id, other.range.key, its.in_sight):
        return False
    range_, its_range = agent.range, other.range
    if is_wide(range_) or is_wide(its_range):
        return is_wide(range_) == is_wide(its_range) and range_.through_walls == its_range.through_walls
    apart = norm(range_.spot_x - its_range.spot_x, range_.spot_y - its_range.spot_y)
    return apart < agent.body.radius + other.body.radius


@helper
def are_goals_close(agent: AgentRows, other: AgentRows) -> bool:
    """Whether two are bound for plain points so near that those who gather round them mingle."""
    if is_wide(agent.range) or is_wide(other.range) or not claims_places(other):
        return False
    apart = norm(agent.order.x - other.order.x, agent.order.y - other.order.y)
    return apart < CLOSE_GOALS * (agent.body.radius + other.body.radius)


@helper
def are_alike(agent: AgentRows, other: AgentRows) -> bool:
    """Whether two of one gathering are dealt their places together."""
    size = math.floor(_SIZE_CLASSES * math.log2(agent.body.radius))
    if size != math.floor(_SIZE_CLASSES * math.log2(other.body.radius)):
        return False
    is_same_access = (agent.place.access == SHUT_OUT) == (other.place.access == SHUT_OUT)
    return is_same_access and agent.order.settles == other.order.settles


@inlined
def gathering_of(agent: AgentRows) -> int:
    """A number for its goal, by which avoidance knows its gathering. A rare clash does no harm."""
    order = agent.order
    if agent.life.order != GO or is_escort(order):
        return NO_GATHERING
    if order.target != NOBODY:
        return 1 + order.target_id
    return -1 - (int(order.x * 2.0**16) << 31 | int(order.y * 2.0**16))


@inlined
def walk_left(agent: AgentRows, waypoints: Waypoints) -> float:
    """The cells to the end of its route."""
    if agent.route.count == 0:
        return 0.0
    point = waypoints[agent.route.first]
    return norm(point.x - agent.body.x, point.y - agent.body.y) + point.remaining


@inlined
def approach_distance(agent: AgentRows) -> float:
    """How far from the end of its route a walker needs to know its place."""
    body = agent.body
    return agent.range.reach + max(_APPROACH_RADII * body.radius, _APPROACH_SECONDS * body.top_speed)


@inlined
def is_unplaced_walker(agent: AgentRows) -> bool:
    """Whether it has a route to a goal that keeps still, and no place there yet."""
    is_walking = agent.route.count > 0 and is_on_order(agent.life) and not agent.route.wanted
    return agent.place.kind == NO_PLACE and is_walking and not is_goal_moving(agent.range)


@inlined
def may_move_up(agent: AgentRows) -> bool:
    """Whether one with a place outside its range takes any room that comes free in it."""
    if agent.place.kind != OUTSIDE:
        return False
    return (
        agent.life.status != ARRIVED
        or agent.place.is_reordered
        or agent.range.reach > 0.0
        or is_wide(agent.range)
    )


@inlined
def needs_bypass(agent: AgentRows) -> bool:
    return agent.place.access == CUT_OFF and not agent.place.wanted and agent.life.yielding != YIELDING


@inlined
def may_need_place(agent: AgentRows, waypoints: Waypoints) -> bool:
    """Whether the pass that deals out places should look at it."""
    if not claims_places(agent):
        return False
    if agent.place.kind != NO_PLACE:
        return agent.place.wanted or needs_bypass(agent) or agent.life.is_parked or may_move_up(agent)
    if not is_unplaced_walker(agent):
        return False
    return agent.body.blocker != NOBODY or walk_left(agent, waypoints) <= approach_distance(agent)
