"""Who is near whom, by a spatial hash: a copy of the bodies, sorted into the square bins of their tiers."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from waymind.core.arrays import Int32, Ints, Record, Table, new_table
from waymind.core.jit import helper, inlined, kernel, trusting
from waymind.core.planar import norm
from waymind.level.area_ids import NO_AREAS, AreaIds, area_id_at, is_in_area
from waymind.motion.bodies import RESTING, Bodies
from waymind.motion.peers import PeerRow, copy_to_peer
from waymind.motion.tiers import (
    MOST_TIERS,
    TierRow,
    Tiers,
    bin_at,
    bin_of,
    bins_round,
    count_in,
    empty_tiers,
    fits_first_tier,
    lay_out_bins,
    tier_of,
)
from waymind.motion.travel import allow_travel

# No query lists more bodies than this, so that a million on one point cannot hang a step.
MOST_CANDIDATES = 4096


class SummaryRow(Record):
    """What holds of the whole crowd."""

    count: int
    solid: int
    heaviest: float  # of the solid bodies that are not resting
    most_side: int  # of a tier, in bins
    tier_count: int
    bin_count: int


class NeighbourRow(Record):
    gap: float
    peer: Int32
    slot: Int32
    relation: int  # which avoidance fills in: see `precedence.py`


Neighbours: TypeAlias = Table[NeighbourRow]


class SpatialHash(NamedTuple):
    peers: Table[PeerRow]
    starts: Ints  # where each bin begins in `peers`
    bin_of: Ints  # the bin of each slot
    tiers: Tiers
    summary: Table[SummaryRow]  # one row
    area_ids: AreaIds  # no query looks beyond its own area


def new_spatial_hash(slots: int, area_ids: AreaIds = NO_AREAS) -> SpatialHash:
    summary = new_table(SummaryRow, 1)
    side = summary["most_side"] = 1 << math.isqrt(slots).bit_length()
    starts = np.zeros(MOST_TIERS * side * side + 1, np.int32)
    return SpatialHash(
        new_table(PeerRow, slots),
        starts,
        np.zeros(slots, np.int32),
        new_table(TierRow, MOST_TIERS),
        summary,
        area_ids,
    )


@kernel
@trusting
def sort_into_bins(bodies: Bodies, bins: SpatialHash, dt: float) -> int:
    """Allow each body its travel for a step, and sort them by counting. Returns their number."""
    summary, starts = bins.summary[0], bins.starts
    _summarise(bodies, summary, bins.tiers, dt)
    for index in range(summary.bin_count + 1):
        starts[index] = 0
    for slot in range(len(bodies)):
        body = bodies[slot]
        if body.alive:
            bins.bin_of[slot] = bin_of(bins.tiers, body)
            starts[bins.bin_of[slot]] += 1
    for index in range(summary.bin_count):
        starts[index + 1] += starts[index]
    for slot in range(len(bodies)):
        body = bodies[slot]
        if body.alive:
            starts[bins.bin_of[slot]] -= 1
            copy_to_peer(body, slot, bins.peers[starts[bins.bin_of[slot]]])
    return int(summary.count)


@helper
def _summarise(bodies: Bodies, summary: SummaryRow, tiers: Tiers, dt: float) -> None:
    """Most crowds are one tier, and take one pass."""
    empty_tiers(tiers, math.inf)
    first, solid, widest, heaviest = tiers[0], 0, 0.0, 0.0
    for slot in range(len(bodies)):
        body = bodies[slot]
        if body.alive:
            allow_travel(body, dt)
            count_in(first, body)
            widest = max(widest, body.radius)
            solid += body.solid
            if body.solid and body.avoid_mode != RESTING:
                heaviest = max(heaviest, body.mass)
    summary.count, summary.solid, summary.heaviest = first.count, solid, heaviest
    mean_radius = first.radii / max(first.count, 1)
    if not fits_first_tier(widest, mean_radius):
        empty_tiers(tiers, mean_radius)
        for slot in range(len(bodies)):
            if bodies[slot].alive:
                count_in(tiers[tier_of(tiers, bodies[slot].radius)], bodies[slot])
    summary.tier_count, summary.bin_count = lay_out_bins(tiers, summary.most_side)


class QueryScratch(NamedTuple):
    """One thread's working memory for queries."""

    found: Ints
    nearest: Neighbours


def new_scratch(nearest: int) -> QueryScratch:
    # Cut from a longer array, so that two threads never write to one cache line.
    return QueryScratch(
        np.zeros(MOST_CANDIDATES + 1, np.int32), new_table(NeighbourRow, nearest + 16)[:nearest]
    )


@inlined
def find_within(bins: SpatialHash, slot: int, x: float, y: float, reach: float, found: Ints) -> int:
    """List the peers, but for the one in `slot`, whose centres are within reach of a point."""
    count = 0
    for index in range(bins.summary[0].tier_count):
        count, _ = _add_within(bins, bins.tiers[index], slot, x, y, reach, found, count)
    return _keep_to_area(bins, x, y, found, count) if len(bins.area_ids) else count


@inlined
def find_near(
    bins: SpatialHash, slot: int, x: float, y: float, reach: float, touch: float, found: Ints
) -> tuple[int, bool]:
    """List the solid peers whose edges are within `reach`, or can travel to within `touch`, and some others.

    The flag says whether there was room for all.
    """
    count, has_all = 0, True
    for index in range(bins.summary[0].tier_count):
        tier = bins.tiers[index]
        if tier.widest > 0.0:
            extent = tier.widest + max(reach, touch + tier.longest_travel)
            count, fits = _add_within(bins, tier, slot, x, y, extent, found, count)
            has_all &= fits
    return _keep_to_area(bins, x, y, found, count) if len(bins.area_ids) else count, has_all


@helper
def _keep_to_area(bins: SpatialHash, x: float, y: float, found: Ints, count: int) -> int:
    area, kept = area_id_at(bins.area_ids, x, y), 0
    for index in found[:count]:
        found[kept] = index
        kept += is_in_area(bins.area_ids, area, bins.peers[index].x, bins.peers[index].y)
    return kept


@inlined
def _add_within(
    bins: SpatialHash, tier: TierRow, slot: int, x: float, y: float, reach: float, found: Ints, count: int
) -> tuple[int, bool]:
    left, top, columns, rows = bins_round(tier, x, y, reach)
    side, fits = tier.side, True
    left &= side - 1
    # A row of bins is one run of peers, or two if it wraps.
    for wrapped in range(1 + (left + columns > side)):
        first, last = (0, left + columns - side) if wrapped else (left, min(left + columns, side))
        for row in range(top, top + rows):
            start = bin_at(tier, 0, row)
            begin, end = bins.starts[np.uint64(start + first)] + 0, bins.starts[np.uint64(start + last)] + 0
            if end - begin > MOST_CANDIDATES - count:
                end, fits = begin + MOST_CANDIDATES - count, False
            for index in range(begin, end):
                peer = bins.peers[np.uint64(index)]
                # No branch, since which way it would go is a toss-up.
                found[np.uint64(count)] = index
                count += ((peer.x - x) ** 2 + (peer.y - y) ** 2 <= reach * reach) & (peer.slot != slot)
    return count, fits


@inlined
def insert_by_gap(nearest: Neighbours, count: int, gap: float, peer: int, slot: int) -> int:
    """Add to a sorted list, which drops its farthest if it is full. Returns the new count.

    Ties go by slot, so that how the bins fall, which the whole crowd has a say in, changes nothing.
    """
    place = min(count, len(nearest) - 1)
    if place < count and _comes_before(nearest[place], gap, slot):
        return count
    count = place + 1
    while place > 0 and not _comes_before(nearest[np.uint64(place - 1)], gap, slot):
        nearest[np.uint64(place)] = nearest[np.uint64(place - 1)]
        place -= 1
    row = nearest[np.uint64(place)]
    row.gap, row.peer, row.slot = gap, peer, slot
    return count


@inlined
def _comes_before(row: NeighbourRow, gap: float, slot: int) -> bool:
    return row.gap <= gap and (row.gap < gap or row.slot > slot)


@inlined
def keep_nearest(
    bins: SpatialHash, scratch: QueryScratch, found: int, x: float, y: float, radius: float, reach: float
) -> int:
    """Of those found, list in order the solid ones that leave the least gap to a disc, if under `reach`."""
    count = 0
    for index in scratch.found[:found]:
        peer = bins.peers[np.uint32(index)]
        gap = norm(peer.x - x, peer.y - y) - radius - peer.radius
        if (gap < reach) & peer.solid:
            count = insert_by_gap(scratch.nearest, count, gap, index, peer.slot)
    return count


@helper
def find_nearest(
    bins: SpatialHash, slot: int, x: float, y: float, radius: float, reach: float, scratch: QueryScratch
) -> int:
    found, _ = find_near(bins, slot, x, y, radius + reach, 0.0, scratch.found)
    return keep_nearest(bins, scratch, found, x, y, radius, reach)


class Flock(NamedTuple):
    """Sums over the bodies within a radius of one."""

    size: int
    offset_x: float
    offset_y: float
    vx: float
    vy: float
    repulsion_x: float  # unit vectors away from each, fading to nothing at the radius
    repulsion_y: float


@inlined
def flock_around(bins: SpatialHash, slot: int, x: float, y: float, radius: float, found: Ints) -> Flock:
    size = find_within(bins, slot, x, y, radius, found)
    offset_x = offset_y = vx = vy = repulsion_x = repulsion_y = 0.0
    for index in range(size):
        peer = bins.peers[np.uint32(found[index])]
        dx, dy = peer.x - x, peer.y - y
        offset_x, offset_y, vx, vy = offset_x + dx, offset_y + dy, vx + peer.vx, vy + peer.vy
        away_x, away_y = direction_apart(-dx, -dy, norm(dx, dy), slot, peer.slot + 0)
        repulsion_x, repulsion_y = repulsion_x + away_x, repulsion_y + away_y
    return Flock(
        size, offset_x, offset_y, vx, vy, repulsion_x + offset_x / radius, repulsion_y + offset_y / radius
    )


@helper
def direction_apart(dx: float, dy: float, distance: float, slot: int, other: int) -> tuple[float, float]:
    """The unit vector along (dx, dy). Two bodies on one point get opposite ones, different for each pair."""
    if distance > 1e-12:
        scale = 1.0 / distance
        return dx * scale, dy * scale
    angle = 2.399963 * (slot + other) + (math.pi if slot < other else 0.0)  # the golden angle
    return math.cos(angle), math.sin(angle)
