"""Who is near whom: a copy of the bodies, sorted into square bins.

The bins tile the plane over and over, so their number follows the crowd and not the level. Bodies that
share a bin from far apart are told apart by distance.
"""

import math
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from waymind.core.arrays import Ints, Layout, Row, Table, record
from waymind.core.jit import helper, inlined, kernel, trusting
from waymind.core.planar import norm
from waymind.motion.bodies import RESTING, Bodies

# No query lists more bodies than this, so that a million on one point cannot hang a step.
MOST_CANDIDATES = 4096
_BIN_RADII = 6.0  # the side of a bin, in mean radii

PEER = record(
    x=np.float64,
    y=np.float64,
    vx=np.float64,
    vy=np.float64,
    radius=np.float64,
    slot=np.int32,
    pushes=np.bool_,
    manner=np.uint8,
    solid=np.bool_,
    pliant=np.bool_,
    mass=np.float64,
    push_x=np.float32,
    push_y=np.float32,
    rank=np.int64,
)
CENSUS = record(
    count=np.int64,
    side=np.int64,  # in bins: a power of two
    bins_per_cell=np.float64,
    solid=np.int64,
    # The extremes among solid bodies.
    widest=np.float64,
    fastest=np.float64,
    heaviest=np.float64,  # of those that are not resting
)
NEIGHBOUR = record(gap=np.float64, peer=np.int64)
Neighbours: TypeAlias = Annotated[Table, Layout(NEIGHBOUR)]


class Bins(NamedTuple):
    peers: Annotated[Table, Layout(PEER)]
    starts: Ints  # where each bin begins in `peers`
    homes: Ints  # the bin of each slot
    census: Annotated[Table, Layout(CENSUS)]  # one row


def empty_bins(slots: int) -> Bins:
    census = np.zeros(1, CENSUS)
    side = census["side"] = 1 << math.isqrt(slots).bit_length()
    return Bins(np.zeros(slots, PEER), np.zeros(side * side + 1, np.int32), np.zeros(slots, np.int32), census)


@kernel
@trusting
def sort_into_bins(bodies: Bodies, bins: Bins) -> int:
    """A counting sort. Returns the number of bodies."""
    census, starts = bins.census[0], bins.starts
    _take_census(bodies, census)
    scale, wrap = census.bins_per_cell, census.side - 1
    for index in range(len(starts)):
        starts[index] = 0
    for slot in range(len(bodies)):
        body = bodies[slot]
        if body.alive:
            bins.homes[slot] = (int(body.y * scale) & wrap) * census.side + (int(body.x * scale) & wrap)
            starts[bins.homes[slot]] += 1
    for index in range(1, len(starts)):
        starts[index] += starts[index - 1]
    for slot in range(len(bodies)):
        body = bodies[slot]
        if body.alive:
            starts[bins.homes[slot]] -= 1
            peer = bins.peers[starts[bins.homes[slot]]]
            peer.x, peer.y, peer.vx, peer.vy = body.x, body.y, body.vx, body.vy
            peer.radius, peer.mass, peer.slot = body.radius, body.mass, slot
            peer.manner, peer.solid = body.manner, body.solid
            peer.pushes = body.push_x != 0.0 or body.push_y != 0.0
            peer.push_x, peer.push_y, peer.rank, peer.pliant = (
                body.push_x,
                body.push_y,
                body.rank,
                body.pliant,
            )
    return int(census.count)


@helper
def _take_census(bodies: Bodies, census: Row) -> None:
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
                if body.manner != RESTING:
                    heaviest = max(heaviest, body.mass)
    census.count, census.solid, census.widest, census.heaviest = count, solid, widest, heaviest
    census.fastest = math.sqrt(fastest_squared)
    census.bins_per_cell = 1.0 / max(_BIN_RADII * radii / max(count, 1), 0.5)


class Scratch(NamedTuple):
    """One thread's working memory for queries."""

    found: Ints
    nearest: Neighbours


def new_scratch(nearest: int) -> Scratch:
    # Cut from a longer array, so that two threads never write to one cache line.
    return Scratch(np.zeros(MOST_CANDIDATES + 1, np.int32), np.zeros(nearest + 16, NEIGHBOUR)[:nearest])


@inlined
def find_within(bins: Bins, slot: int, x: float, y: float, reach: float, found: Ints) -> int:
    """List the peers, but for the one in `slot`, whose centres are within reach of a point."""
    census = bins.census[0]
    scale, side = census.bins_per_cell, census.side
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
    bins: Bins, scratch: Scratch, found: int, x: float, y: float, radius: float, reach: float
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
    bins: Bins, slot: int, x: float, y: float, radius: float, reach: float, scratch: Scratch
) -> int:
    found = find_within(bins, slot, x, y, radius + reach + bins.census[0].widest, scratch.found)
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
def flock_around(bins: Bins, slot: int, x: float, y: float, radius: float, found: Ints) -> Flock:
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
