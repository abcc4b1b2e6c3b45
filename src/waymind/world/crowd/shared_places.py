"""What a walker does when the body in its way is at its place, or is of its own gathering.

One place in a gathering is as good as another, so its members do not push past each other. They stop where
they are, trade places, or go round.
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
from waymind.world.store.places import (
    CUT_OFF,
    IN_RANGE,
    NO_BYPASS,
    NO_PLACE,
    OPEN,
    OUTSIDE,
    SHUT_OUT,
    STATION,
    note_setback,
    release_place,
    want_place,
)
from waymind.world.store.ranges import is_wide
from waymind.world.store.routes import Waypoints
from waymind.world.store.tables import AgentRows

_MOST_SETBACKS = 12  # after which it turns nobody out, so that a gathering always comes to rest


@helper
def try_to_sort_out_places(
    agent: AgentRows, blocker: AgentRows, waypoints: Waypoints, ground: Ground, now: float
) -> bool:
    """Returns whether that has dealt with the hold-up, so that nobody need push or make way."""
    if agent.place.kind == STATION:
        return False
    if _covers_end(blocker, agent, waypoints):
        return _give_up_end(agent, blocker)
    is_target = blocker.slot == agent.order.target and not is_escort(agent.order)
    is_fellow = claims_places(agent) and shares_range(agent, blocker) and not blocker.body.crossing
    if not (is_fellow or is_target):
        return False
    if agent.place.kind == NO_PLACE or (is_fellow and blocker.place.kind == NO_PLACE):
        return is_target or (agent.route.count == 1 and agent.order.target != NOBODY)  # or a pack would shove
    if is_target or is_at_place(blocker):
        return _meet_rester(agent, blocker, ground, now)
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
def _meet_rester(agent: AgentRows, blocker: AgentRows, ground: Ground, now: float) -> bool:
    """Stop here, trade or seek a bypass. Only as a last resort is one who is at rest asked aside."""
    body, place = agent.body, agent.place
    is_target, may_insist = blocker.slot == agent.order.target, place.setbacks < _MOST_SETBACKS
    if place.kind == OUTSIDE:
        if may_insist and not is_target and _plugs_a_door(agent, blocker, ground.states):
            note_setback(place, OPEN)
            return _try_to_trade(agent, blocker, ground.states, now)
        _park_against(agent, blocker, now)
    elif place.access == CUT_OFF or place.wanted:
        pass
    elif place.access == NO_BYPASS and (is_target or not may_insist or blocker.place.access == SHUT_OUT):
        note_setback(place, SHUT_OUT)
        lifecycle.park(agent, body.x, body.y, now)
    elif place.access == NO_BYPASS:
        note_setback(place, OPEN)
        return _try_to_trade(agent, blocker, ground.states, now)
    elif not may_insist:
        note_setback(place, CUT_OFF if place.setbacks < 2 * _MOST_SETBACKS else NO_BYPASS)
    else:
        is_in_range = place.kind == IN_RANGE and stands_in_range(agent, ground, 0.0)
        has_traded = not (is_in_range or is_target) and _try_to_trade(agent, blocker, ground.states, now)
        note_setback(place, OPEN if has_traded else CUT_OFF)
    return True


@helper
def _plugs_a_door(agent: AgentRows, blocker: AgentRows, states: ByteGrid) -> bool:
    """Whether by stopping here it would keep the rest from roomy ground that the gathering extends to."""
    body, width = agent.body, 2.0 * agent.body.radius
    if blocker.place.kind != OUTSIDE or has_room_to_pass(states, body.x, body.y, width):
        return False
    return has_room_to_pass(states, agent.place.x, agent.place.y, width)


@helper
def _park_against(agent: AgentRows, blocker: AgentRows, now: float) -> None:
    """Make its place where it is, once it has come up to the blocker."""
    body, (x, y) = agent.body, spot_of(blocker)
    apart = norm(x - body.x, y - body.y) / (body.radius + blocker.body.radius)
    if apart <= 1.0 + 0.45 * TOUCHING_RADII or not agent.order.settles:
        lifecycle.park(agent, body.x, body.y, now)
        controls.halt(body)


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
    if mine.kind != its.kind and (not is_fair or SHUT_OUT in (mine.access, its.access)):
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
