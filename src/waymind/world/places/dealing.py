"""Deals the places of one range among those of one size who need them.

Room in the range goes first to those who have been outside it, and then to the nearest of the newcomers. The
rest get places round it. Either lot is paired with its places so that the first to come go deepest.
"""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Flags, Ints, Longs, Points, new_table
from waymind.core.assignment import uncross
from waymind.core.heap import EntryRow, Heap, pop, push
from waymind.core.jit import helper, inlined
from waymind.core.planar import Pair, capped, norm, with_length
from waymind.motion.bodies import NOBODY
from waymind.paths.records import NO_TRAVERSAL
from waymind.world import lifecycle
from waymind.world.navigation.goal_range import Ground, nearest_of_goal, pulled_into_range
from waymind.world.navigation.place_queries import (
    OVERLAP_SHARE,
    approach_distance,
    are_alike,
    is_unplaced_walker,
    may_move_up,
    needs_bypass,
    walk_left,
)
from waymind.world.navigation.range_survey import RangeMap, would_fulfil
from waymind.world.navigation.route_queries import has_room_to_pass
from waymind.world.places.index import (
    CLAIMS_A_SLOT,
    NO_CLAIM,
    ClaimIndex,
    find_claims,
    hand_over,
    list_gathering,
    withdraw,
    withdraw_claim,
)
from waymind.world.places.packing import MOST_DEALT, Approach, Site, fill_range, surround_range
from waymind.world.places.support import review_support
from waymind.world.status import ARRIVED
from waymind.world.store.lives import is_on_order
from waymind.world.store.places import NO_PLACE, OUTSIDE, note_fellows, note_reorder, want_place
from waymind.world.store.progress import HOLD_UP_SECONDS
from waymind.world.store.ranges import is_wide
from waymind.world.store.routes import Waypoints
from waymind.world.store.tables import AgentRows, Tables, rows_of

_CONVOY_RADII = 4.0  # how far a convoy may stretch back, times the root of its number
_ENTRY_SAMPLES = 128
_LARGE_RANGE_RADII = 4.0
_SAME_SIDE = 0.75  # a cosine
_CLOSING_RADII = 8.0  # from its place, where a walker is worth waiting for
_NOTHING, _THE_ABSENT, _ALL_UNFILLED = range(3)  # whose places are dealt again


class Deal(NamedTuple):
    """The working memory of one deal, besides the packing."""

    members: Ints  # the slots of the whole gathering
    takers: Ints  # of those who need a place, nearest first
    reserves: Ints  # of those outside, who may move up
    queue: Ints
    heap: Heap
    starts: Points
    ends: Points
    pairing: Longs
    is_due: Flags  # by slot: whether it still awaits a deal


def new_deal(slots: int) -> Deal:
    members, reserves = np.zeros((2, slots), np.int32)
    starts, ends = np.zeros((2, MOST_DEALT, 2))
    takers, queue, pairing = (
        np.zeros(MOST_DEALT, np.int32),
        np.zeros(CLAIMS_A_SLOT * slots, np.int32),
        np.zeros(MOST_DEALT, np.int64),
    )
    heap, is_due = new_table(EntryRow, slots), np.zeros(slots, np.bool_)
    return Deal(members, takers, reserves, queue, heap, starts, ends, pairing, is_due)


@helper
def deal_places(
    site: Site, tables: Tables, waypoints: Waypoints, deal: Deal, redeals: bool, now: float
) -> None:
    """Serve the site's agent and its like. With `redeals`, those who wait on others may take their places."""
    index, state = site.lookup, site.packing.state[0]
    count = list_gathering(index, tables, site.agent, deal.members)
    for at in range(count):
        note_fellows(tables.places[deal.members[at]], count)
    takers, reserves, radius = _sort_members(site, tables, waypoints, deal, count, redeals)
    first = rows_of(tables, deal.takers[0] + 0 if takers else site.agent.slot)
    for at in range(takers):
        withdraw(index, deal.takers[at] + 0)
    # The smallest body has the shortest reach, so a place that is in its range is in everyone's.
    site = Site(
        rows_of(tables, _smallest(tables, deal, takers, site.agent.slot)), site.where, index, site.packing
    )
    entry_x, entry_y = _entry(first, waypoints, site.where)
    is_full = fill_range(site, radius, entry_x, entry_y, min(takers + reserves, _room(index)))
    moved_up = _move_up(site, tables, deal, reserves, now)
    takers = _drop_served(index, deal, takers)
    in_range = min(state.places - moved_up, takers)
    _hand_out(site, tables, waypoints, deal, 0, moved_up, in_range, now)
    _withdraw_spare(site, moved_up + in_range)
    if is_full:
        packed, approach = state.places, _approach(site, tables, waypoints, deal, takers)
        surround_range(site, approach, min(packed + min(takers - in_range, _room(index)), MOST_DEALT))
        _hand_out(site, tables, waypoints, deal, in_range, packed, state.places - packed, now)
        review_support(site, tables, deal.members, count, deal.queue, now)
    else:
        for at in range(count):
            agent = rows_of(tables, deal.members[at])
            if agent.life.is_parked and agent.life.status == ARRIVED and are_alike(site.agent, agent):
                want_place(agent.place)


@inlined
def _room(index: ClaimIndex) -> int:
    return min(MOST_DEALT, len(index.claims) - index.summary[0].count)


@helper
def _sort_members(
    site: Site, tables: Tables, waypoints: Waypoints, deal: Deal, count: int, redeals: bool
) -> tuple[int, int, float]:
    """List the takers and the reserves among the agent's like. Returns their numbers and widest radius."""
    needy = reserves = 0
    radius = site.agent.body.radius
    redealt = _what_to_redeal(tables, waypoints, deal, count) if redeals else _NOTHING
    for at in range(count):
        agent = rows_of(tables, deal.members[at])
        if not are_alike(site.agent, agent) or agent.body.crossing or needs_bypass(agent):
            continue
        place, radius = agent.place, max(radius, agent.body.radius)
        is_unfilled = place.kind >= OUTSIDE and agent.life.status != ARRIVED
        is_redealt = is_unfilled and redealt >= (_ALL_UNFILLED if agent.life.is_parked else _THE_ABSENT)
        if (place.wanted and place.kind >= OUTSIDE) or is_unplaced_walker(agent) or is_redealt:
            push(deal.heap, needy, _distance_to_go(agent, waypoints, site.where.ground), agent.slot)
            needy += 1
        if may_move_up(agent) and not is_redealt:
            deal.reserves[reserves] = agent.slot
            reserves += 1
        deal.is_due[agent.slot] = False
        note_reorder(place, False)
    return _list_takers(tables, waypoints, deal, needy), reserves, radius


@helper
def _what_to_redeal(tables: Tables, waypoints: Waypoints, deal: Deal, count: int) -> int:
    """Nothing, unless some have parked short of the rest, and nobody is about to close the gap."""
    is_anyone_waiting, is_range_filled = False, True
    for at in range(count):
        agent = rows_of(tables, deal.members[at])
        if agent.life.is_parked:
            is_anyone_waiting |= agent.life.status != ARRIVED and agent.order.settles
        elif agent.place.kind >= OUTSIDE and agent.life.status != ARRIVED:
            is_near = (
                agent.route.count > 0 and walk_left(agent, waypoints) <= _CLOSING_RADII * agent.body.radius
            )
            if is_near and agent.progress.stalled_seconds < 5.0 * HOLD_UP_SECONDS:
                return _NOTHING
            is_range_filled &= agent.place.kind == OUTSIDE
    if not is_anyone_waiting:
        return _NOTHING
    return _ALL_UNFILLED if is_range_filled else _THE_ABSENT


@helper
def _distance_to_go(agent: AgentRows, waypoints: Waypoints, ground: Ground) -> float:
    """To the goal: along its route as far as the last bend, and then straight on."""
    route, x, y, walk = agent.route, agent.body.x, agent.body.y, 0.0
    if route.count > 1 and is_on_order(agent.life):
        bend = waypoints[route.first + route.count - 2]
        x, y, walk = bend.x, bend.y, walk_left(agent, waypoints) - bend.remaining
    return walk + nearest_of_goal(agent, ground.edges, x, y)[2]


@helper
def _list_takers(tables: Tables, waypoints: Waypoints, deal: Deal, needy: int) -> int:
    """Take the needy off the heap, nearest first. Those far behind, or from another side, can wait."""
    takers, front = 0, -math.inf
    for size in range(needy, 0, -1):
        distance, agent = deal.heap[0].key, rows_of(tables, deal.heap[0].node)
        pop(deal.heap, size)
        is_near = walk_left(agent, waypoints) <= approach_distance(agent)
        is_due = agent.place.wanted or agent.place.kind != NO_PLACE or is_near
        is_in_convoy = distance <= front + _CONVOY_RADII * agent.body.radius * math.sqrt(takers)
        if takers and _comes_another_way(agent, rows_of(tables, deal.takers[0] + 0), waypoints):
            continue
        if (is_due or is_in_convoy) and takers < MOST_DEALT:
            deal.takers[takers] = agent.slot
            takers += 1
            front = distance if is_due else front
    return takers


@helper
def _comes_another_way(agent: AgentRows, first: AgentRows, waypoints: Waypoints) -> bool:
    """Whether a walker will enter a large range far from where the first does."""
    is_large = agent.range.count > 0 or agent.range.reach > _LARGE_RANGE_RADII * agent.body.radius
    if agent.place.kind != NO_PLACE or not (is_large and is_wide(agent.range)):
        return False
    (x, y), (first_x, first_y) = _unrolled(agent, waypoints), _unrolled(first, waypoints)
    x, y = with_length(x - agent.order.x, y - agent.order.y, 1.0)
    first_x, first_y = with_length(first_x - agent.order.x, first_y - agent.order.y, 1.0)
    return x * first_x + y * first_y < _SAME_SIDE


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
    """Where the takers come from: a door that the gathering could plug, or else where the first is."""
    for at in range(takers):
        agent = rows_of(tables, deal.takers[at])
        if agent.route.count > 1 and is_on_order(agent.life) and not agent.route.is_tight:
            bend, width = waypoints[agent.route.first + agent.route.count - 2], 2.0 * agent.body.radius
            is_near = bend.remaining < width * (2.0 + math.sqrt(takers))
            if is_near and not has_room_to_pass(site.where.ground.states, bend.x, bend.y, width):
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
        deal.starts[at, 0], deal.starts[at, 1] = _unrolled(
            rows_of(tables, deal.takers[first_taker + at]), waypoints
        )
        deal.ends[at, 0], deal.ends[at, 1], deal.pairing[at] = claim.x, claim.y, at
    uncross(deal.starts, deal.ends, deal.pairing, count)
    for at in range(count):
        claim = site.packing.places[first_place + deal.pairing[at]] + 0
        _give(site, tables, claim, deal.takers[first_taker + at] + 0, now)


@helper
def _unrolled(agent: AgentRows, waypoints: Waypoints) -> Pair:
    """Where a body would be if its route had no bends, and ran the way that it ends."""
    route = agent.route
    if route.count < 2 or not is_on_order(agent.life):
        return agent.body.x, agent.body.y
    bend, end = waypoints[route.first + route.count - 2], waypoints[route.first + route.count - 1]
    dx, dy = with_length(bend.x - end.x, bend.y - end.y, walk_left(agent, waypoints))
    return end.x + dx, end.y + dy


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
