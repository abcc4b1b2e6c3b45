"""Who is near whom: a copy of the bodies, sorted into square bins.

The bins tile the plane over and over, so their number follows the crowd and not the level. Bodies that
share a bin from far apart are told apart by distance.
"""

import math
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from waymind.core.arrays import Ints, Layout, Row, Table, record
from waymind.core.kernels import helper, inlined, kernel, trusting
from waymind.core.planar import norm
from waymind.motion.bodies import RESTING, Bodies

# No query looks at more bodies than this, so that a million on one point cannot hang a step.
MOST_CANDIDATES = 4096
_BIN_RADII = 4.0  # the side of a bin, in mean radii

PEER = record(
    x=np.float64,
    y=np.float64,
    vx=np.float64,
    vy=np.float64,
    radius=np.float64,
    mass=np.float64,
    push_x=np.float32,
    push_y=np.float32,
    rank=np.int64,
    slot=np.int32,
    pushes=np.bool_,
    manner=np.uint8,
    solid=np.bool_,
    pliant=np.bool_,
)
CENSUS = record(
    count=np.int64,
    side=np.int64,  # in bins: a power of two
    bins_per_cell=np.float64,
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
    count, radii, widest, fastest_squared, heaviest = 0, 0.0, 0.0, 0.0, 0.0
    for slot in range(len(bodies)):
        body = bodies[slot]
        if body.alive:
            count += 1
            radii += body.radius
            if body.solid:
                widest = max(widest, body.radius)
                speed_squared = max(body.vx**2 + body.vy**2, body.top_speed**2)
                fastest_squared = max(fastest_squared, speed_squared)
                if body.manner != RESTING:
                    heaviest = max(heaviest, body.mass)
    census.count, census.widest, census.heaviest = count, widest, heaviest
    census.fastest = math.sqrt(fastest_squared)
    census.bins_per_cell = 1.0 / max(_BIN_RADII * radii / max(count, 1), 0.5)


Window = tuple[int, int, int, int]


@inlined
def window_around(bins: Bins, x: float, y: float, reach: float) -> tuple[Window, int]:
    """The bins within reach of a point, and the number of runs of peers in them."""
    census = bins.census[0]
    scale, side = census.bins_per_cell, census.side
    reach = min(reach, side / scale)
    left, top = math.floor((x - reach) * scale), math.floor((y - reach) * scale)
    columns = min(math.floor((x + reach) * scale) + 1 - left, side)
    rows = min(math.floor((y + reach) * scale) + 1 - top, side)
    left &= side - 1
    # A row of bins is one run, or two if it wraps.
    return (left, left + columns, top, rows), rows if left + columns <= side else 2 * rows


@inlined
def run_of_peers(bins: Bins, window: Window, run: int) -> tuple[int, int]:
    left, right, top, rows = window
    side = bins.census[0].side
    if run >= rows:
        run, left, right = run - rows, 0, right - side
    row = ((top + run) & (side - 1)) * side
    first = np.int64(bins.starts[row + left])
    return first, min(bins.starts[row + min(right, side)], first + MOST_CANDIDATES)  # type: ignore[return-value]


@helper
def find_nearest(
    bins: Bins, slot: int, x: float, y: float, radius: float, reach: float, out: Neighbours
) -> int:
    """List the other solid bodies that leave the least gap to a disc, in order, if it is under `reach`."""
    count = 0
    window, runs = window_around(bins, x, y, radius + reach + bins.census[0].widest)
    for run in range(runs):
        first, stop = run_of_peers(bins, window, run)
        for index in range(first, stop):
            peer = bins.peers[index]
            dx, dy, limit = peer.x - x, peer.y - y, radius + reach + peer.radius
            if dx * dx + dy * dy < limit * limit and peer.solid and peer.slot != slot:
                gap = norm(dx, dy) - radius - peer.radius
                place = min(count, len(out) - 1)
                count = place + 1
                while place > 0 and out[place - 1].gap > gap:
                    out[place].gap, out[place].peer = out[place - 1].gap, out[place - 1].peer
                    place -= 1
                out[place].gap, out[place].peer = gap, index
                if count == len(out):
                    reach = out[count - 1].gap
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


@helper
def flock_around(bins: Bins, slot: int, x: float, y: float, radius: float) -> Flock:
    size = 0
    offset_x = offset_y = vx = vy = repulsion_x = repulsion_y = 0.0
    window, runs = window_around(bins, x, y, radius)
    for run in range(runs):
        first, stop = run_of_peers(bins, window, run)
        for index in range(first, stop):
            peer = bins.peers[index]
            dx, dy = peer.x - x, peer.y - y
            if dx * dx + dy * dy <= radius * radius and peer.slot != slot:
                size += 1
                offset_x, offset_y, vx, vy = offset_x + dx, offset_y + dy, vx + peer.vx, vy + peer.vy
                distance = norm(dx, dy)
                away_x, away_y = direction_apart(-dx, -dy, distance, slot, np.int64(peer.slot))  # type: ignore[arg-type]
                repulsion_x += away_x * (1.0 - distance / radius)
                repulsion_y += away_y * (1.0 - distance / radius)
    return Flock(size, offset_x, offset_y, vx, vy, repulsion_x, repulsion_y)


@helper
def direction_apart(dx: float, dy: float, distance: float, slot: int, other: int) -> tuple[float, float]:
    """The unit vector along (dx, dy). Two bodies on one point get opposite ones, different for each pair."""
    if distance > 1e-12:
        return dx / distance, dy / distance
    angle = 2.399963 * (slot + other) + (math.pi if slot < other else 0.0)  # the golden angle
    return math.cos(angle), math.sin(angle)
