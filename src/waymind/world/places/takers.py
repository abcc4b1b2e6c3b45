"""Who takes part in a deal: the takers, who need a place, and the reserves, who may move up."""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Flags, Ints, Longs, Points, new_table
from waymind.core.heap import EntryRow, Heap, pop, push
from waymind.core.jit import helper, inlined
from waymind.core.planar import Pair, with_length
from waymind.world.navigation.goal_range import Ground, nearest_of_goal
from waymind.world.navigation.place_queries import (
    approach_distance,
    are_alike,
    is_unplaced_walker,
    may_move_up,
    needs_bypass,
    walk_left,
)
from waymind.world.places.index import (
    CLAIMS_A_SLOT,
)
from waymind.world.places.packing import MOST_DEALT, Site
from waymind.world.status import ARRIVED
from waymind.world.store.lives import is_on_order
from waymind.world.store.places import NO_PLACE, OUTSIDE, note_reorder
from waymind.world.store.progress import HOLD_UP_SECONDS
from waymind.world.store.ranges import is_wide
from waymind.world.store.routes import Waypoints
from waymind.world.store.tables import AgentRows, Tables, rows_of

_CONVOY_RADII = 4.0  # how far a convoy may stretch back, times the root of its number
_STREAM_GAP_RADII = 24.0  # between two walkers, that parts one stream from the next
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


class Call(NamedTuple):
    """Whom a deal is for."""

    members: int  # how many the gathering has
    is_roomy: bool  # whether it is for all sizes
    redeals: bool


@helper
def list_takers(
    site: Site, tables: Tables, waypoints: Waypoints, deal: Deal, call: Call
) -> tuple[int, int, int, float]:
    """Returns the numbers of takers, of near ones among them, and of reserves; and the widest radius."""
    needy = reserves = 0
    radius = site.agent.body.radius
    redealt = _what_to_redeal(tables, waypoints, deal, call.members) if call.redeals else _NOTHING
    for at in range(call.members):
        agent = rows_of(tables, deal.members[at])
        if not _is_called(site, agent, call):
            continue
        place = agent.place
        is_unfilled = place.kind >= OUTSIDE and agent.life.status != ARRIVED
        is_redealt = is_unfilled and redealt >= (_ALL_UNFILLED if agent.life.is_parked else _THE_ABSENT)
        if (place.wanted and place.kind >= OUTSIDE) or is_unplaced_walker(agent) or is_redealt:
            push(deal.heap, needy, _distance_to_go(agent, waypoints, site.where.ground), agent.slot)
            needy, radius = needy + 1, max(radius, agent.body.radius)
        if may_move_up(agent) and not is_redealt:
            deal.reserves[reserves] = agent.slot
            reserves, radius = reserves + 1, max(radius, agent.body.radius)
    takers, near = _take_nearest(tables, waypoints, deal, needy)
    return takers, near, reserves, radius


@helper
def mark_served(site: Site, tables: Tables, deal: Deal, call: Call) -> None:
    for at in range(call.members):
        agent = rows_of(tables, deal.members[at])
        if _is_called(site, agent, call):
            deal.is_due[agent.slot] = False
            note_reorder(agent.place, False)


@inlined
def _is_called(site: Site, agent: AgentRows, call: Call) -> bool:
    return (call.is_roomy or are_alike(site.agent, agent)) and not (
        agent.body.crossing or needs_bypass(agent)
    )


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
def _take_nearest(tables: Tables, waypoints: Waypoints, deal: Deal, needy: int) -> tuple[int, int]:
    """Take a stream of the needy off the heap, nearest first. Returns its length, and that of its convoy.

    The first must leave room in range for the whole stream. Only the convoy needs places outside yet.
    """
    takers, near, front, last = 0, 0, -math.inf, -math.inf
    for size in range(needy, 0, -1):
        distance, agent = deal.heap[0].key, rows_of(tables, deal.heap[0].node)
        pop(deal.heap, size)
        if takers == MOST_DEALT or (
            takers and _comes_another_way(agent, rows_of(tables, deal.takers[0] + 0), waypoints)
        ):
            continue
        radius, is_near = agent.body.radius, walk_left(agent, waypoints) <= approach_distance(agent)
        is_due = agent.place.wanted or agent.place.kind != NO_PLACE or is_near
        is_in_convoy = is_due or distance <= front + _CONVOY_RADII * radius * math.sqrt(takers)
        if is_in_convoy or distance <= last + _STREAM_GAP_RADII * radius:
            deal.takers[takers], last = agent.slot, distance
            takers += 1
            near, front = takers if is_in_convoy else near, distance if is_due else front
    return takers, near


@helper
def _comes_another_way(agent: AgentRows, first: AgentRows, waypoints: Waypoints) -> bool:
    """Whether a walker will enter a large range far from where the first does."""
    is_large = agent.range.count > 0 or agent.range.reach > _LARGE_RANGE_RADII * agent.body.radius
    if agent.place.kind != NO_PLACE or not (is_large and is_wide(agent.range)):
        return False
    (x, y), (first_x, first_y) = unrolled(agent, waypoints), unrolled(first, waypoints)
    x, y = with_length(x - agent.order.x, y - agent.order.y, 1.0)
    first_x, first_y = with_length(first_x - agent.order.x, first_y - agent.order.y, 1.0)
    return x * first_x + y * first_y < _SAME_SIDE


@helper
def unrolled(agent: AgentRows, waypoints: Waypoints) -> Pair:
    """Where a body would be if its route had no bends, and ran the way that it ends."""
    route = agent.route
    if route.count < 2 or not is_on_order(agent.life):
        return agent.body.x, agent.body.y
    bend, end = waypoints[route.first + route.count - 2], waypoints[route.first + route.count - 1]
    dx, dy = with_length(bend.x - end.x, bend.y - end.y, walk_left(agent, waypoints))
    return end.x + dx, end.y + dy
