"""What a walker does when the body in its way is at its place, or is of its own gathering.

One place in a gathering is as good as another, so its members do not push past each other. They stop where
they are, trade places, or go round.
"""

from waymind.core.arrays import ByteGrid
from waymind.core.jit import helper, inlined
from waymind.core.planar import norm
from waymind.motion import controls
from waymind.motion.bodies import NOBODY
from waymind.motion.precedence import FOLLOWS, relation
from waymind.world import lifecycle
from waymind.world.navigation.goal_range import Ground, stands_in_range
from waymind.world.navigation.place_queries import (
    OVERLAP_SHARE,
    TOUCHING_RADII,
    are_goals_close,
    claims_places,
    holds_spot,
    is_at_place,
    shares_range,
    spot_of,
)
from waymind.world.navigation.route_queries import has_room_to_pass
from waymind.world.status import ARRIVED, STUCK
from waymind.world.store.lives import DENIED, YIELDING, can_make_way, is_on_order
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
    strength_of,
    want_place,
)
from waymind.world.store.progress import HOLD_UP_SECONDS
from waymind.world.store.ranges import is_wide
from waymind.world.store.routes import Waypoints
from waymind.world.store.tables import AgentRows

_MOST_SETBACKS = 12  # after which it turns nobody out, so that a gathering always comes to rest
_UNWEDGING_SECONDS = 4.0  # that two who are wedged try making way for


@helper
def try_to_sort_out_places(
    agent: AgentRows, blocker: AgentRows, waypoints: Waypoints, ground: Ground, now: float
) -> bool:
    """Returns whether that has dealt with the hold-up, so that nobody need push or make way."""
    if agent.place.kind == STATION or blocker.life.turn == DENIED:  # who only queues there
        return False
    is_target = blocker.slot == agent.order.target and not is_escort(agent.order)
    is_fellow = claims_places(agent) and _are_fellows(agent, blocker) and not blocker.body.crossing
    is_lesser = agent.place.kind > strength_of(blocker.place)
    if _covers_end(blocker, agent, waypoints) and not (is_fellow and is_lesser):
        return _give_up_end(agent, blocker)
    if not (is_fellow or is_target):
        return False
    if is_fellow and agent.place.kind == NO_PLACE and is_at_place(blocker):
        want_place(agent.place)  # the gathering has grown out to meet it
        return True
    if agent.place.kind == NO_PLACE or (is_fellow and blocker.place.kind == NO_PLACE):
        return is_target or (agent.route.count == 1 and agent.order.target != NOBODY)  # or a pack would shove
    is_wedged = _are_wedged(agent, blocker)
    has_tried = agent.place.kind == OUTSIDE or agent.progress.stalled_seconds > _UNWEDGING_SECONDS
    if is_target or is_at_place(blocker) or (is_wedged and has_tried):
        return _meet_rester(agent, blocker, ground, now)
    if is_wedged:
        return _try_to_stop_in_range(agent, ground, now)
    return _try_to_trade(agent, blocker, ground.states, now) or _try_to_follow(agent, blocker, ground.states)


@inlined
def _are_fellows(agent: AgentRows, blocker: AgentRows) -> bool:
    """Where there is no room for all on their own points, those whose points lie close are one gathering."""
    if OUTSIDE in (agent.place.kind, blocker.place.kind) and are_goals_close(agent, blocker):
        return True
    return shares_range(agent, blocker)


@inlined
def _are_wedged(agent: AgentRows, blocker: AgentRows) -> bool:
    """Whether the blocker is as good as at rest, though it is on its way."""
    is_mutual = blocker.body.blocker == agent.slot and agent.progress.stalled_seconds > 5.0 * HOLD_UP_SECONDS
    return is_mutual or agent.life.status == STUCK


@helper
def _try_to_follow(agent: AgentRows, blocker: AgentRows, states: ByteGrid) -> bool:
    """Keep behind one who will soon stop. Only a place in range, or a door, is worth pushing for."""
    body, other = agent.body, blocker.body
    if relation(body, other) == FOLLOWS:
        return True
    is_narrow = not has_room_to_pass(states, other.x, other.y, body.radius + other.radius)
    is_same_way = body.desired_vx * other.desired_vx + body.desired_vy * other.desired_vy > 0.0
    if is_narrow and not (is_same_way and agent.place.kind == OUTSIDE and blocker.life.yielding != YIELDING):
        return False
    if agent.place.kind != OUTSIDE or agent.route.count > 1 or is_narrow:
        controls.push_for(body, 2.0 * HOLD_UP_SECONDS)
    return True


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
    elif agent.place.kind > strength_of(blocker.place):
        want_place(blocker.place)
    else:
        want_place(agent.place)
    return True


@helper
def _meet_rester(agent: AgentRows, blocker: AgentRows, ground: Ground, now: float) -> bool:
    """Stop here, trade or seek a bypass. One at rest is asked aside only if it has to wait its turn."""
    place = agent.place
    may_trade = blocker.slot != agent.order.target and place.setbacks < _MOST_SETBACKS
    if place.kind == OUTSIDE:
        is_plug = may_trade and _plugs_a_door(agent, blocker, ground.states)
        if is_plug and _try_to_trade(agent, blocker, ground.states, now):
            note_setback(place, OPEN)
        elif not _is_worth_going_round(agent):
            _park_against(agent, blocker, ground, now)
    elif place.access == NO_BYPASS:
        if may_trade and blocker.place.access != SHUT_OUT and shares_range(agent, blocker):
            note_setback(place, OPEN)
            return _try_to_turn_out(agent, blocker, now)
        note_setback(place, SHUT_OUT)
        _stop_here(agent, ground, now)
    elif not (place.access == CUT_OFF or place.wanted or _is_on_bypass(agent)):
        note_setback(place, CUT_OFF if place.setbacks < 2 * _MOST_SETBACKS else NO_BYPASS)
    return True


@helper
def _is_worth_going_round(agent: AgentRows) -> bool:
    """Whether it is getting on toward a place far better than here. Or else a file would end as a tail."""
    body, place, order = agent.body, agent.place, agent.order
    excess = norm(body.x - order.x, body.y - order.y) - norm(place.x - order.x, place.y - order.y)
    is_getting_on = agent.progress.stalled_seconds < 8.0 * HOLD_UP_SECONDS and body.swerve < 1.0
    return excess > 2.0 * body.radius and is_getting_on


@helper
def _plugs_a_door(agent: AgentRows, blocker: AgentRows, states: ByteGrid) -> bool:
    """Whether by stopping here it would keep the rest from roomy ground that the gathering extends to."""
    body, width = agent.body, 2.0 * agent.body.radius
    if blocker.place.kind != OUTSIDE or has_room_to_pass(states, body.x, body.y, width):
        return False
    return has_room_to_pass(states, agent.place.x, agent.place.y, width)


@inlined
def _is_on_bypass(agent: AgentRows) -> bool:
    """Whether it is getting along one, however slowly."""
    return agent.route.is_tight and agent.progress.stalled_seconds < 2.0 * HOLD_UP_SECONDS


@helper
def _park_against(agent: AgentRows, blocker: AgentRows, ground: Ground, now: float) -> None:
    """Make its place where it is, once it has come up to the blocker."""
    body, (x, y) = agent.body, spot_of(blocker)
    apart = norm(x - body.x, y - body.y) / (body.radius + blocker.body.radius)
    if apart <= 1.0 + 0.45 * TOUCHING_RADII or not agent.order.settles:
        _stop_here(agent, ground, now)


@helper
def _stop_here(agent: AgentRows, ground: Ground, now: float) -> None:
    if not _try_to_stop_in_range(agent, ground, now):
        lifecycle.park(agent, agent.body.x, agent.body.y, now)
        controls.halt(agent.body)


@helper
def _try_to_stop_in_range(agent: AgentRows, ground: Ground, now: float) -> bool:
    is_in_range = is_wide(agent.range) and stands_in_range(agent, ground, 0.0)
    if is_in_range:
        lifecycle.arrive(agent, IN_RANGE, agent.body.x, agent.body.y, now)
        controls.halt(agent.body)
    return is_in_range


@helper
def _try_to_trade(agent: AgentRows, blocker: AgentRows, states: ByteGrid, now: float) -> bool:
    """Swap places, if that shortens their walks and turns nobody out of the range."""
    body, other, mine, its = agent.body, blocker.body, agent.place, blocker.place
    would_fit = body.radius == other.radius or mine.kind == its.kind == OUTSIDE  # those are only a guide
    loser = agent if mine.kind > its.kind else blocker
    if not (would_fit and _may_swap(agent, blocker)) or (
        mine.kind != its.kind and loser.life.status == ARRIVED
    ):
        return False
    is_shorter = (body.x - other.x) * (mine.x - its.x) + (body.y - other.y) * (mine.y - its.y) < 0.0
    is_round_a_bend = agent.route.count > 1 and is_at_place(blocker)
    if is_shorter or (is_round_a_bend and not has_room_to_pass(states, other.x, other.y, 2.0 * body.radius)):
        _swap(agent, blocker, now)
        return True
    return False


@helper
def _try_to_turn_out(agent: AgentRows, blocker: AgentRows, now: float) -> bool:
    """Have the blocker move on into the range. The wider of the two is dealt a place that it fits."""
    if not _may_swap(agent, blocker):
        return False
    _swap(agent, blocker, now)
    if agent.body.radius != blocker.body.radius:
        want_place(agent.place if agent.body.radius > blocker.body.radius else blocker.place)
    return True


@helper
def _may_swap(agent: AgentRows, blocker: AgentRows) -> bool:
    mine, its = agent.place, blocker.place
    if mine.wanted or its.wanted or not can_make_way(blocker.body, blocker.life):
        return False
    if not (mine.kind == its.kind == OUTSIDE or shares_range(agent, blocker)):
        return False
    takes_turns = not (agent.order.settles and blocker.order.settles)
    return mine.kind == its.kind or not (takes_turns or SHUT_OUT in (mine.access, its.access))


@helper
def _swap(agent: AgentRows, blocker: AgentRows, now: float) -> None:
    kind, x, y = agent.place.kind + 0, agent.place.x, agent.place.y
    lifecycle.take_place(agent, blocker.place.kind + 0, blocker.place.x, blocker.place.y, now)
    lifecycle.take_place(blocker, kind, x, y, now)
