"""Who is near whom, by a spatial hash: a copy of the bodies, sorted into the square bins of their tiers."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from waymind.core.arrays import Floats, Int32, Ints, Record, Table, new_table
from waymind.core.jit import helper, inlined, kernel, release_gil_if, retake_gil, trusting
from waymind.core.jit.prefetch import prefetch
from waymind.core.jit.simd import LANES, first_lanes, lanes_from, list_lanes
from waymind.core.planar import norm
from waymind.core.threads import run_on_ranges
from waymind.level.area_ids import NO_AREAS, AreaIds, area_id_at, is_in_area
from waymind.motion.bodies import NOBODY, RESTING, Bodies
from waymind.motion.peers import PeerRow, copy_to_peer
from waymind.motion.tiers import (
    MOST_TIERS,
    TierRow,
    Tiers,
    bin_at,
    bin_at_point,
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
_GRAIN = 4000  # bodies that are worth a thread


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


Neighbours: TypeAlias = Table[NeighbourRow]


class SpatialHash(NamedTuple):
    peers: Table[PeerRow]
    # Their columns again, for searching eight at a time, and so with some to spare.
    xs: Floats
    ys: Floats
    slots: Ints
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
        np.zeros(slots + 2 * LANES),
        np.zeros(slots + 2 * LANES),
        np.zeros(slots + 2 * LANES, np.int32),
        starts,
        np.zeros(slots, np.int32),
        new_table(TierRow, MOST_TIERS),
        summary,
        area_ids,
    )


def sort_into_bins(bodies: Bodies, bins: SpatialHash, dt: float, threads: int = 1) -> int:
    """Allow each body its travel for a step, and file a copy of it. Returns their number."""
    count = _sort_slots(bodies, bins, dt)
    if count >= 2 * _GRAIN:
        run_on_ranges(_copy_part, (bodies, bins), count, threads, _GRAIN)
    return count


@kernel
@trusting
def _sort_slots(bodies: Bodies, bins: SpatialHash, dt: float) -> int:
    """By counting. The rows are large, so it reads them once, and parks their points in `xs` and `ys`.

    It copies them too, unless they are enough to share among threads.
    """
    summary, starts, tiers = bins.summary[0], bins.starts, bins.tiers
    _summarise(bodies, bins, dt)
    for index in range(summary.bin_count + 1):
        starts[index] = 0
    for slot in range(len(bodies)):
        if bins.bin_of[slot] != NOBODY:
            tier = tiers[tier_of(tiers, bodies[slot].radius) if summary.tier_count > 1 else 0]
            bins.bin_of[slot] = bin_at_point(tier, bins.xs[slot], bins.ys[slot])
            starts[bins.bin_of[slot]] += 1
    for index in range(summary.bin_count):
        starts[index + 1] += starts[index]
    for slot in range(len(bodies)):
        if bins.bin_of[slot] != NOBODY:
            starts[bins.bin_of[slot]] -= 1
            bins.slots[starts[bins.bin_of[slot]]] = slot
    _copy_to_peers(bodies, bins, 0, summary.count * (summary.count < 2 * _GRAIN))
    return int(summary.count)


@kernel
@trusting
def _copy_part(bodies: Bodies, bins: SpatialHash, start: int, stop: int) -> None:
    gil = release_gil_if(True)
    _copy_to_peers(bodies, bins, start, stop)
    retake_gil(gil)


@helper
def _copy_to_peers(bodies: Bodies, bins: SpatialHash, start: int, stop: int) -> None:
    for index in range(start, stop):
        prefetch(bodies[slot_ahead(bins, index)])
        body = bodies[bins.slots[index]]
        bins.xs[index], bins.ys[index] = body.x, body.y
        copy_to_peer(body, bins.slots[index], bins.peers[index])


@inlined
def slot_ahead(bins: SpatialHash, index: int) -> int:
    """One to prefetch, for a pass that goes in the order of the peers, where rows lie anywhere."""
    return int(bins.slots[index + LANES])


@inlined
def _summarise(bodies: Bodies, bins: SpatialHash, dt: float) -> None:
    """Most crowds are one tier, and take one pass."""
    summary, tiers = bins.summary[0], bins.tiers
    empty_tiers(tiers, math.inf)
    first, solid, widest, heaviest = tiers[0], 0, 0.0, 0.0
    for slot in range(len(bodies)):
        body = bodies[slot]
        bins.xs[slot], bins.ys[slot], bins.bin_of[slot] = body.x, body.y, 0 if body.alive else NOBODY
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


def new_found() -> Ints:
    """Room for all the peers that a query can list."""
    return np.empty(MOST_CANDIDATES + LANES, np.int32)


def new_scratch(nearest: int) -> QueryScratch:
    # Cut from a longer array, so that two threads never write to one cache line.
    return QueryScratch(new_found(), new_table(NeighbourRow, nearest + 16)[:nearest])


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
            # Two at a time, since a run seldom needs more, and so the end of the loop can be foreseen.
            for index in range(begin, end, 2 * LANES):
                count = _add_lanes(bins, index, end, slot, x, y, reach, found, count)
                count = _add_lanes(bins, index + LANES, end, slot, x, y, reach, found, count)
    return count, fits


@inlined
def _add_lanes(
    bins: SpatialHash,
    index: int,
    end: int,
    slot: int,
    x: float,
    y: float,
    reach: float,
    found: Ints,
    count: int,
) -> int:
    dx, dy = lanes_from(bins.xs, index) - x, lanes_from(bins.ys, index) - y
    is_other = first_lanes(end - index) & (lanes_from(bins.slots, index) != slot)
    return list_lanes(found, count, index, is_other & (dx * dx + dy * dy <= reach * reach))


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


@helper
def find_nearest(
    bins: SpatialHash, slot: int, x: float, y: float, radius: float, reach: float, scratch: QueryScratch
) -> int:
    """List in order the solid peers that leave the least gap to a disc, if under `reach`."""
    count, (found, _) = 0, find_near(bins, slot, x, y, radius + reach, 0.0, scratch.found)
    for index in scratch.found[:found]:
        peer = bins.peers[np.uint32(index)]
        gap = norm(peer.x - x, peer.y - y) - radius - peer.radius
        if (gap < reach) & peer.solid:
            count = insert_by_gap(scratch.nearest, count, gap, index + 0, peer.slot + 0)
    return count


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
