"""Finds free places by packing discs, each against one that is there already: an advancing front.

So every place touches another, on the same side of every wall, whatever the sizes of the bodies. The range
is filled first, from where the walkers come into it. Then the packing grows outward from those in it.
"""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Ints, Record, Table, new_table
from waymind.core.heap import EntryRow, Heap, pop, push
from waymind.core.jit import helper, inlined
from waymind.core.planar import Pair, norm, turned, with_length
from waymind.level.clearance import sweep_is_clear
from waymind.level.walls import Walls
from waymind.motion.wall_collision import pushed_out
from waymind.paths.reachability import can_slide, is_marked, mark_from
from waymind.world.navigation.goal_range import cells_round_range, nearest_of_goal, pulled_into_range
from waymind.world.navigation.place_queries import CLOSE_GOALS, OVERLAP_SHARE, TOUCHING_RADII
from waymind.world.navigation.range_survey import RangeMap, spot_by_node, would_fulfil
from waymind.world.navigation.route_queries import has_room_to_pass
from waymind.world.places.index import (
    CLAIMS_A_SLOT,
    NO_CLAIM,
    ClaimIndex,
    ClaimRow,
    add_claim,
    begin_search,
    find_claims,
    is_visited,
    visit,
)
from waymind.world.store.places import IN_RANGE, ON_POINT, OUTSIDE, SHUT_OUT
from waymind.world.store.ranges import is_wide
from waymind.world.store.tables import AgentRows

MOST_DEALT = 256  # places, to one gathering at one time
SPACING = 1.06  # between neighbours, in their radii together: a little more than avoidance keeps
ROOMY_SPACING = 1.3  # where there is room for all
_WAITING_SPACING = 1.6  # for those who wait their turn, so that one who is done can get out
_DIRECTIONS = 12
# What a cell from the walkers costs, in cells from the range. Behind a door, the far side fills first.
_NEAR_SIDE_BIAS, _WAITING_BIAS, _DOOR_BIAS = 0.3, 0.45, -0.5
_DOOR_TOLL_RADII = 16.0  # for a place in a door or beyond one
_FARTHEST_PART_CELLS = 48.0  # of a range that is in parts


class SpotRow(Record):
    """A point that was free when it was offered."""

    x: float
    y: float
    depth: float


class PackingRow(Record):
    """What is being packed, and how far that has got."""

    kind: int  # of claim
    radius: float
    spacing: float
    from_x: float  # where the walkers come from
    from_y: float
    bias: float
    angle: float  # of the first direction
    waiting: int  # in the heap
    spots: int
    fillers: int
    places: int
    work: int


class Packing(NamedTuple):
    state: Table[PackingRow]  # one row
    heap: Heap  # of spots, and of claims as -1 - index
    spots: Table[SpotRow]
    fillers: Ints  # the claims that take up the range
    places: Ints  # the new claims
    nearby: Ints


def new_packing(slots: int) -> Packing:
    spots = _DIRECTIONS * MOST_DEALT + 2 * slots
    return Packing(
        new_table(PackingRow, 1),
        new_table(EntryRow, spots + CLAIMS_A_SLOT * slots),
        new_table(SpotRow, spots),
        np.zeros(CLAIMS_A_SLOT * slots, np.int32),
        np.zeros(MOST_DEALT, np.int32),
        np.zeros(64, np.int32),
    )


class Approach(NamedTuple):
    x: float
    y: float
    is_door: bool


class Site(NamedTuple):
    """Where places are packed: the range of one agent, who stands for all its like."""

    agent: AgentRows
    where: RangeMap
    lookup: ClaimIndex
    packing: Packing


@inlined
def reset_work(packing: Packing) -> None:
    packing.state[0].work = 0


@inlined
def count_work(packing: Packing, work: int) -> None:
    packing.state[0].work += work


@helper
def fill_range(
    site: Site, radius: float, spacing: float, entry_x: float, entry_y: float, wanted: int
) -> bool:
    """Claim up to so many places in range, nearest to an entry first. Returns whether the range is full."""
    agent, state = site.agent, site.packing.state[0]
    state.kind = IN_RANGE if is_wide(agent.range) else ON_POINT
    state.radius, state.spacing, state.bias = radius, spacing, 1.0
    state.from_x, state.from_y = entry_x, entry_y
    state.angle = math.atan2(entry_y - agent.order.y, entry_x - agent.order.x)
    state.waiting = state.spots = state.fillers = state.places = 0
    begin_search(site.lookup)
    if state.kind == ON_POINT:
        _offer_seed(site, agent.range.spot_x, agent.range.spot_y)
        if agent.place.access == SHUT_OUT and state.fillers == 0:
            _count_neighbours_as_fillers(site)
        return not _pack(site, wanted)
    if would_fulfil(agent, site.where, entry_x, entry_y):
        _offer_seed(site, entry_x, entry_y)
    if _pack(site, wanted):
        return False
    _offer_other_parts(site)
    return not _pack(site, wanted)


@helper
def surround_range(site: Site, approach: Approach, wanted: int) -> None:
    """After `fill_range`, claim places against those in the range, until there are so many in all."""
    state, claims, settles = site.packing.state[0], site.lookup.claims, site.agent.order.settles
    state.kind, state.from_x, state.from_y, state.angle = OUTSIDE, approach.x, approach.y, 0.0
    state.spacing, state.bias = (SPACING, _NEAR_SIDE_BIAS) if settles else (_WAITING_SPACING, _WAITING_BIAS)
    if approach.is_door and settles:
        state.bias = _DOOR_BIAS
    state.waiting = state.spots = 0
    begin_search(site.lookup)
    for at in range(state.fillers):
        filler = site.packing.fillers[at] + 0
        _queue_claim(site, filler, _gap(site, claims[filler].x, claims[filler].y))
    _pack(site, wanted)


@helper
def _pack(site: Site, wanted: int) -> bool:
    """Claim the best free spots, until one is found that is not wanted. Returns whether there was."""
    packing, state = site.packing, site.packing.state[0]
    is_open = state.kind == OUTSIDE or site.agent.place.access != SHUT_OUT
    while state.waiting > 0:
        node = packing.heap[0].node
        if node >= 0:
            spot = packing.spots[node]
            is_free = is_open and not _is_taken(site, spot.x, spot.y, NO_CLAIM)
            if is_free and state.places == wanted:
                return True
        pop(packing.heap, state.waiting)
        state.waiting -= 1
        if node < 0 and state.kind != ON_POINT:
            _offer_round(site, -1 - node)
        elif node >= 0 and is_free:
            claim = packing.places[state.places] = add_claim(
                site.lookup, spot.x, spot.y, state.radius, state.kind
            )
            state.places += 1
            _queue_claim(site, claim, spot.depth)
    return False


@helper
def _offer_seed(site: Site, x: float, y: float) -> None:
    """Offer a point in range where the body fits. If it is taken, go on from those who take it."""
    state, nearby = site.packing.state[0], site.packing.nearby
    is_free = True
    for at in range(find_claims(site.lookup, x, y, state.radius, _least_spacing(state), nearby)):
        if site.lookup.claims[nearby[at]].kind >= state.kind:
            is_free = False
            if not is_visited(site.lookup, nearby[at] + 0):
                _queue_claim(site, nearby[at] + 0, 0.0)
    if is_free and can_slide(site.where.reachability.lattice, site.agent.body.radius, x, y, x, y):
        _queue_spot(site, x, y, 0.0)


@helper
def _count_neighbours_as_fillers(site: Site) -> None:
    """For one whose point is free, but hemmed in by those on other points."""
    nearby, x, y = site.packing.nearby, site.agent.range.spot_x, site.agent.range.spot_y
    for at in range(find_claims(site.lookup, x, y, site.agent.body.radius, CLOSE_GOALS, nearby)):
        claim = site.lookup.claims[nearby[at]]
        if claim.kind == ON_POINT and claim.slot != site.agent.slot:
            if _are_joined(site, claim, x, y, site.agent.body.radius):
                _queue_claim(site, nearby[at] + 0, 0.0)


@helper
def _offer_other_parts(site: Site) -> None:
    """Offer the nodes of a range that the packing has not come to, as behind a wall or at another window."""
    agent, where = site.agent, site.where
    mark_from(where.reachability, agent.body.x, agent.body.y)
    left, top, right, bottom = cells_round_range(
        agent, where.ground, agent.body.x, agent.body.y, _FARTHEST_PART_CELLS
    )
    for row in range(top, bottom):
        for column in range(left, right):
            if is_marked(where.reachability, column, row):
                count_work(site.packing, 1)
                will_do, x, y = spot_by_node(agent, where, column, row)
                if will_do:
                    _offer_seed(site, x, y)


@helper
def _offer_round(site: Site, parent: int) -> None:
    """Offer the free spots that touch a claim."""
    state, claim, states = site.packing.state[0], site.lookup.claims[parent], site.where.ground.states
    distance = (state.radius + claim.radius) * state.spacing
    is_roomy = state.kind == OUTSIDE and has_room_to_pass(states, claim.x, claim.y, 2.0 * state.radius)
    dx, dy = turned(distance, 0.0, state.angle)
    count_work(site.packing, _DIRECTIONS)
    for _ in range(_DIRECTIONS):
        dx, dy = turned(dx, dy, 2.0 * math.pi / _DIRECTIONS)
        x, y = _fitted(site, claim, claim.x + dx, claim.y + dy, distance)
        if _is_taken(site, x, y, parent) or not _can_stand(site, claim, x, y):
            continue
        depth = _depth_from(site, claim, x, y)
        if is_roomy and not has_room_to_pass(states, x, y, 2.0 * state.radius):
            depth += _DOOR_TOLL_RADII * state.radius
        _queue_spot(site, x, y, depth)


@helper
def _fitted(site: Site, parent: ClaimRow, x: float, y: float, distance: float) -> Pair:
    """A point, slid round its parent until it is clear of the walls, and in range if it should be."""
    state, ground = site.packing.state[0], site.where.ground
    for attempt in range(3):
        if attempt:
            dx, dy = with_length(x - parent.x, y - parent.y, distance)
            x, y = parent.x + dx, parent.y + dy
        if state.kind == IN_RANGE:
            x, y = pulled_into_range(site.agent, ground.edges, x, y)
        x, y, _ = pushed_out(Walls(ground.states, False), x, y, state.radius)
        if norm(x - parent.x, y - parent.y) > 0.99 * distance:
            break
    return x, y


@helper
def _can_stand(site: Site, parent: ClaimRow, x: float, y: float) -> bool:
    """Whether the body fits at a point, on its parent's side of everything, and in range if it should be."""
    state, lattice = site.packing.state[0], site.where.reachability.lattice
    if not (can_slide(lattice, state.radius, x, y, x, y) and _are_joined(site, parent, x, y, state.radius)):
        return False
    if state.kind == OUTSIDE:  # a wall may have pushed it off its parent
        return _are_neighbours(state, norm(x - parent.x, y - parent.y) / (state.radius + parent.radius))
    return would_fulfil(site.agent, site.where, x, y)


@inlined
def _are_neighbours(state: PackingRow, apart: float) -> bool:
    """`apart` is in their radii together."""
    return apart <= max(1.0 + 0.5 * TOUCHING_RADII, 1.1 * state.spacing)


@inlined
def _are_joined(site: Site, claim: ClaimRow, x: float, y: float, radius: float) -> bool:
    return sweep_is_clear(site.where.ground.states, claim.x, claim.y, x, y, 0.5 * min(radius, claim.radius))


@helper
def _is_taken(site: Site, x: float, y: float, parent: int) -> bool:
    """Whether a claim that cannot be displaced is in the way. The front goes on from it, given a parent."""
    state, nearby, claims = site.packing.state[0], site.packing.nearby, site.lookup.claims
    is_taken = False
    for at in range(find_claims(site.lookup, x, y, state.radius, _least_spacing(state), nearby)):
        other = claims[nearby[at]]
        if other.kind >= state.kind:
            is_taken = True
            if parent != NO_CLAIM and not is_visited(site.lookup, nearby[at] + 0):
                if _leads_on(site, claims[parent], other):
                    _queue_claim(site, nearby[at] + 0, _depth_from(site, claims[parent], other.x, other.y))
    return is_taken


@helper
def _leads_on(site: Site, parent: ClaimRow, other: ClaimRow) -> bool:
    """Whether the front goes on from one claim to the next: through a range, or from touch to touch."""
    state = site.packing.state[0]
    if not _are_joined(site, parent, other.x, other.y, other.radius):
        return False
    if state.kind == IN_RANGE:
        return _gap(site, other.x, other.y) < site.agent.range.reach + state.radius + other.radius
    return _are_neighbours(
        state, norm(other.x - parent.x, other.y - parent.y) / (other.radius + parent.radius)
    )


@inlined
def _least_spacing(state: PackingRow) -> float:
    return OVERLAP_SHARE if state.kind == ON_POINT else 0.98 * state.spacing


@inlined
def _gap(site: Site, x: float, y: float) -> float:
    range_ = site.agent.range
    if is_wide(range_):
        return nearest_of_goal(site.agent, site.where.ground.edges, x, y)[2]
    return norm(x - range_.spot_x, y - range_.spot_y)


@helper
def _depth_from(site: Site, parent: ClaimRow, x: float, y: float) -> float:
    """The distance from the goal, except that it keeps growing where the front turns back round a wall."""
    if site.packing.state[0].kind != OUTSIDE:
        return 0.0
    return parent.depth + abs(_gap(site, x, y) - _gap(site, parent.x, parent.y))


@helper
def _queue_spot(site: Site, x: float, y: float, depth: float) -> None:
    packing, state = site.packing, site.packing.state[0]
    if state.spots < len(packing.spots):
        spot = packing.spots[state.spots]
        spot.x, spot.y, spot.depth = x, y, depth
        _queue(packing, state.spots, x, y, depth)
        state.spots += 1


@helper
def _queue_claim(site: Site, claim: int, depth: float) -> None:
    packing, state = site.packing, site.packing.state[0]
    visit(site.lookup, claim, depth)
    _queue(packing, -1 - claim, site.lookup.claims[claim].x, site.lookup.claims[claim].y, depth)
    if state.kind != OUTSIDE:
        packing.fillers[state.fillers] = claim
        state.fillers += 1


@inlined
def _queue(packing: Packing, node: int, x: float, y: float, depth: float) -> None:
    state = packing.state[0]
    push(packing.heap, state.waiting, depth + state.bias * norm(x - state.from_x, y - state.from_y), node)
    state.waiting += 1
