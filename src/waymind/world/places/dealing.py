"""Deals the places of one range among those who need them.

If all fit with room to spare, they are dealt together. Or else each size is packed tight in turn: room in the
range goes first to those who have been outside it, and then to the nearest of the newcomers, and the rest get
places round it. Each lot is paired with its places so that the first to come go deepest.
"""

import math

from waymind.core.arrays import Ints
from waymind.core.assignment import uncross
from waymind.core.jit import helper, inlined
from waymind.core.planar import Pair, capped, norm
from waymind.motion.bodies import NOBODY
from waymind.paths.records import NO_TRAVERSAL
from waymind.world import lifecycle
from waymind.world.navigation.goal_range import pulled_into_range
from waymind.world.navigation.place_queries import (
    OVERLAP_SHARE,
    are_alike,
    walk_left,
)
from waymind.world.navigation.range_survey import RangeMap, would_fulfil
from waymind.world.navigation.route_queries import has_room_to_pass
from waymind.world.places.index import (
    NO_CLAIM,
    ClaimIndex,
    find_claims,
    hand_over,
    list_gathering,
    room_in,
    withdraw,
    withdraw_claim,
)
from waymind.world.places.packing import (
    MOST_DEALT,
    ROOMY_SPACING,
    SPACING,
    Approach,
    Site,
    fill_range,
    surround_range,
)
from waymind.world.places.support import review_support
from waymind.world.places.takers import Call, Deal, list_takers, mark_served, unrolled
from waymind.world.status import ARRIVED
from waymind.world.store.lives import is_on_order
from waymind.world.store.places import OUTSIDE, note_fellows, want_place
from waymind.world.store.ranges import is_wide
from waymind.world.store.routes import Waypoints
from waymind.world.store.tables import AgentRows, Tables, rows_of

_ENTRY_SAMPLES = 128


@helper
def deal_places(
    site: Site, tables: Tables, waypoints: Waypoints, deal: Deal, redeals: bool, now: float
) -> None:
    """Serve the site's agent and its like. With `redeals`, those who wait on others may take their places."""
    count, is_anyone_outside = list_gathering(site.lookup, tables, site.agent, deal.members), False
    for at in range(count):
        place = tables.places[deal.members[at]]
        note_fellows(place, count)
        is_anyone_outside |= place.kind == OUTSIDE
    may_be_roomy = is_wide(site.agent.range) and not is_anyone_outside
    for attempt in range(0 if may_be_roomy else 1, 2):
        call = Call(count, attempt == 0, redeals)
        if _try_to_deal(site, tables, waypoints, deal, call, now):
            mark_served(site, tables, deal, call)
            return


@inlined
def _try_to_deal(
    site: Site, tables: Tables, waypoints: Waypoints, deal: Deal, call: Call, now: float
) -> bool:
    """A roomy deal is made only if it gets all its takers into the range."""
    index, state = site.lookup, site.packing.state[0]
    takers, near, reserves, radius = list_takers(site, tables, waypoints, deal, call)
    first = rows_of(tables, deal.takers[0] + 0 if takers else site.agent.slot)
    for at in range(takers):
        withdraw(index, deal.takers[at] + 0)
    # The smallest body has the shortest reach, so a place that is in its range is in everyone's.
    smallest = rows_of(tables, _smallest(tables, deal, takers, site.agent.slot))
    site = Site(smallest, site.where, index, site.packing)
    entry_x, entry_y = _entry(first, waypoints, site.where)
    spacing = ROOMY_SPACING if call.is_roomy else SPACING
    is_full = fill_range(site, radius, spacing, entry_x, entry_y, min(takers + reserves, _room(index)))
    if call.is_roomy and state.places < takers:
        _withdraw_spare(site, 0)
        return False
    moved_up = _move_up(site, tables, deal, reserves, now)
    left = _drop_served(index, deal, takers)
    in_range = min(state.places - moved_up, left)
    _hand_out(site, tables, waypoints, deal, 0, moved_up, in_range, now)
    _withdraw_spare(site, moved_up + in_range)
    if is_full and not call.is_roomy:
        packed, outside = state.places, max(near - (takers - left) - in_range, 0)
        approach = _approach(site, tables, waypoints, deal, left)
        surround_range(site, approach, min(packed + min(outside, _room(index)), MOST_DEALT))
        _hand_out(site, tables, waypoints, deal, in_range, packed, state.places - packed, now)
        review_support(site, tables, deal.members, call.members, deal.queue, now)
    elif not is_full:
        _wake_those_outside(site, tables, deal, call.members)
    return True


@helper
def _wake_those_outside(site: Site, tables: Tables, deal: Deal, count: int) -> None:
    """One who has moved to a new place outside cannot rest there, since the range has room."""
    for at in range(count):
        agent = rows_of(tables, deal.members[at])
        if agent.life.is_parked and agent.life.status == ARRIVED and are_alike(site.agent, agent):
            want_place(agent.place)


@inlined
def _room(index: ClaimIndex) -> int:
    return min(MOST_DEALT, room_in(index))


@helper
def _smallest(tables: Tables, deal: Deal, takers: int, slot: int) -> int:
    for at in range(takers):
        if tables.bodies[deal.takers[at]].radius < tables.bodies[slot].radius:
            slot = deal.takers[at] + 0
    return slot


@helper
def _entry(agent: AgentRows, waypoints: Waypoints, where: RangeMap) -> Pair:
    """Where an agent's route comes into its range, or else the nearest that it is to the range's rim."""
    body, route = agent.body, agent.route
    x, y = body.x, body.y
    if is_wide(agent.range) and route.count > 0 and not route.to_place:
        stride, index = max(0.25 * body.radius, walk_left(agent, waypoints) / _ENTRY_SAMPLES), route.first
        while index < route.first + route.count:
            point = waypoints[index]
            if index > route.first and waypoints[index - 1].traversal != NO_TRAVERSAL:
                x, y = point.x, point.y
            dx, dy = capped(point.x - x, point.y - y, stride)
            x, y = x + dx, y + dy
            if would_fulfil(agent, where, x, y):
                return x, y
            index += norm(dx, dy) < 0.999 * stride
    return pulled_into_range(agent, where.ground.edges, body.x, body.y)


@helper
def _approach(site: Site, tables: Tables, waypoints: Waypoints, deal: Deal, takers: int) -> Approach:
    """Where the takers come from: a door or stairs that the gathering could plug, or else the first."""
    for at in range(takers):
        agent = rows_of(tables, deal.takers[at])
        if agent.route.count > 1 and is_on_order(agent.life) and not agent.route.is_tight:
            bend, width = waypoints[agent.route.first + agent.route.count - 2], 2.0 * agent.body.radius
            is_near = bend.remaining < width * (2.0 + math.sqrt(takers))
            is_landing = (
                agent.route.count > 2 and waypoints[agent.route.first + agent.route.count - 3].is_instant
            )
            if is_near and (
                is_landing or not has_room_to_pass(site.where.ground.states, bend.x, bend.y, width)
            ):
                return Approach(bend.x, bend.y, True)
    body = tables.bodies[deal.takers[0] + 0 if takers else site.agent.slot]
    return Approach(body.x, body.y, False)


@helper
def _move_up(site: Site, tables: Tables, deal: Deal, reserves: int, now: float) -> int:
    """Give new places to reserves: to the nearest, or to the first in line. Returns how many were given."""
    given = min(site.packing.state[0].places, reserves)
    for number in range(given):
        claim, best, least = site.lookup.claims[site.packing.places[number]], number, math.inf
        for at in range(number, reserves):
            agent = rows_of(tables, deal.reserves[at])
            cost = norm(agent.body.x - claim.x, agent.body.y - claim.y)
            cost = cost if agent.order.settles else 1e3 * agent.place.waiting_since + cost
            if cost < least:
                best, least = at, cost
        deal.reserves[number], deal.reserves[best] = deal.reserves[best], deal.reserves[number]
        _give(site, tables, site.packing.places[number] + 0, deal.reserves[number] + 0, now)
    return given


@helper
def _drop_served(index: ClaimIndex, deal: Deal, takers: int) -> int:
    """Strike the takers who have moved up from the list. Returns how many are left."""
    left = 0
    for at in range(takers):
        if index.claim_of[deal.takers[at]] == NO_CLAIM:
            deal.takers[left] = deal.takers[at]
            left += 1
    return left


@helper
def _withdraw_spare(site: Site, given: int) -> None:
    """Take back the places that were found for one who was both a reserve and a taker."""
    for number in range(given, site.packing.state[0].places):
        withdraw_claim(site.lookup, site.packing.places[number] + 0)


@helper
def _hand_out(
    site: Site,
    tables: Tables,
    waypoints: Waypoints,
    deal: Deal,
    first_taker: int,
    first_place: int,
    count: int,
    now: float,
) -> None:
    """Pair a run of the takers with a run of the new places."""
    for at in range(count):
        claim = site.lookup.claims[site.packing.places[first_place + at]]
        deal.starts[at, 0], deal.starts[at, 1] = unrolled(
            rows_of(tables, deal.takers[first_taker + at]), waypoints
        )
        deal.ends[at, 0], deal.ends[at, 1], deal.pairing[at] = claim.x, claim.y, at
    uncross(deal.starts, deal.ends, deal.pairing, count)
    for at in range(count):
        claim = site.packing.places[first_place + deal.pairing[at]] + 0
        _give(site, tables, claim, deal.takers[first_taker + at] + 0, now)


@helper
def _give(site: Site, tables: Tables, claim_index: int, slot: int, now: float) -> None:
    claim = site.lookup.claims[claim_index]
    hand_over(site.lookup, claim_index, slot)
    displace_lesser(site.lookup, tables, claim_index, site.packing.nearby)
    lifecycle.take_place(rows_of(tables, slot), claim.kind, claim.x, claim.y, now)


@helper
def displace_lesser(index: ClaimIndex, tables: Tables, claim_index: int, nearby: Ints) -> None:
    """Have those whose lesser claims a new one overlaps look for other places."""
    claim = index.claims[claim_index]
    for at in range(find_claims(index, claim.x, claim.y, claim.radius, OVERLAP_SHARE, nearby)):
        other = index.claims[nearby[at]]
        if other.kind < claim.kind and other.slot != NOBODY:
            want_place(tables.places[other.slot])
            withdraw(index, other.slot)
