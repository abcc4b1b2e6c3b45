"""Who is near whom, by a spatial hash: a copy of the bodies, sorted into square bins.

The bins tile the plane over and over, so their number follows the crowd and not the level. Bodies that
share a bin from far apart are told apart by distance.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from waymind.core.arrays import Ints, Record, Table, new_table
from waymind.core.jit import helper, inlined, kernel, trusting
from waymind.core.planar import norm
from waymind.motion.bodies import RESTING, Bodies
from waymind.motion.peers import PeerRow, copy_to_peer

# No query lists more bodies than this, so that a million on one point cannot hang a step.
MOST_CANDIDATES = 4096
_BIN_RADII = 6.0  # the side of a bin, in mean radii


class SummaryRow(Record):
    """What holds of the whole crowd."""

    count: int
    side: int  # in bins: a power of two
    bins_per_cell: float
    solid: int
    # The extremes among solid bodies.
    widest: float
    fastest: float
    heaviest: float  # of those that are not resting


class NeighbourRow(Record):
    gap: float
    peer: int


Neighbours: TypeAlias = Table[NeighbourRow]


class SpatialHash(NamedTuple):
    peers: Table[PeerRow]
    starts: Ints  # where each bin begins in `peers`
    bin_of: Ints  # the bin of each slot
    summary: Table[SummaryRow]  # one row


def new_spatial_hash(slots: int) -> SpatialHash:
    summary = new_table(SummaryRow, 1)
    side = summary["side"] = 1 << math.isqrt(slots).bit_length()
    return SpatialHash(
        new_table(PeerRow, slots), np.zeros(side * side + 1, np.int32), np.zeros(slots, np.int32), summary
    )


@kernel
@trusting
def sort_into_bins(bodies: Bodies, bins: SpatialHash) -> int:
    """A counting sort. Returns the number of bodies."""
    summary, starts = bins.summary[0], bins.starts
    _summarise(bodies, summary)
    scale, wrap = summary.bins_per_cell, summary.side - 1
    for index in range(len(starts)):
        starts[index] = 0
    for slot in range(len(bodies)):
        body = bodies[slot]
        if body.alive:
            bins.bin_of[slot] = (int(body.y * scale) & wrap) * summary.side + (int(body.x * scale) & wrap)
            starts[bins.bin_of[slot]] += 1
    for index in range(1, len(starts)):
        starts[index] += starts[index - 1]
    for slot in range(len(bodies)):
        body = bodies[slot]
        if body.alive:
            starts[bins.bin_of[slot]] -= 1
            copy_to_peer(body, slot, bins.peers[starts[bins.bin_of[slot]]])
    return int(summary.count)


@helper
def _summarise(bodies: Bodies, summary: SummaryRow) -> None:
    count, solid, radii, widest, fastest_squared, heaviest = 0, 0, 0.0, 0.0, 0.0, 0.0
    for slot in range(len(bodies)):
        body = bodies[slot]
        if body.alive:
            count += 1
            radii += body.radius
            if body.solid:
                solid += 1
                widest = max(widest, body.radius)
                speed_squared = max(body.vx**2 + body.vy**2, body.top_speed**2)
                fastest_squared = max(fastest_squared, speed_squared)
                if body.avoid_mode != RESTING:
                    heaviest = max(heaviest, body.mass)
    summary.count, summary.solid, summary.widest, summary.heaviest = count, solid, widest, heaviest
    summary.fastest = math.sqrt(fastest_squared)
    summary.bins_per_cell = 1.0 / max(_BIN_RADII * radii / max(count, 1), 0.5)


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
    summary = bins.summary[0]
    scale, side = summary.bins_per_cell, summary.side
    extent = min(reach, side / scale)
    left, top = math.floor((x - extent) * scale), math.floor((y - extent) * scale)
    columns = min(math.floor((x + extent) * scale) + 1 - left, side)
    rows = min(math.floor((y + extent) * scale) + 1 - top, side)
    left &= side - 1
    count = 0
    # A row of bins is one run of peers, or two if it wraps.
    for wrapped in range(1 + (left + columns > side)):
        first, last = (0, left + columns - side) if wrapped else (left, min(left + columns, side))
        for row in range(top, top + rows):
            start = (row & (side - 1)) * side
            begin = bins.starts[start + first]
            for index in range(begin, min(bins.starts[start + last], begin + MOST_CANDIDATES - count)):
                peer = bins.peers[np.uint64(index)]
                # No branch, since which way it would go is a toss-up.
                found[np.uint64(count)] = index
                count += ((peer.x - x) ** 2 + (peer.y - y) ** 2 <= reach * reach) & (peer.slot != slot)
    return count


@inlined
def keep_nearest(
    bins: SpatialHash, scratch: QueryScratch, found: int, x: float, y: float, radius: float, reach: float
) -> int:
    """Of those found, list in order the solid ones that leave the least gap to a disc, if under `reach`."""
    nearest, count = scratch.nearest, 0
    for index in range(found):
        peer = bins.peers[scratch.found[index]]
        gap = norm(peer.x - x, peer.y - y) - radius - peer.radius
        if gap < reach and peer.solid:
            place = min(count, len(nearest) - 1)
            count = place + 1
            while place > 0 and nearest[place - 1].gap > gap:
                nearest[place].gap, nearest[place].peer = nearest[place - 1].gap, nearest[place - 1].peer
                place -= 1
            nearest[place].gap, nearest[place].peer = gap, scratch.found[index]
            if count == len(nearest):
                reach = nearest[count - 1].gap
    return count


@helper
def find_nearest(
    bins: SpatialHash, slot: int, x: float, y: float, radius: float, reach: float, scratch: QueryScratch
) -> int:
    found = find_within(bins, slot, x, y, radius + reach + bins.summary[0].widest, scratch.found)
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
