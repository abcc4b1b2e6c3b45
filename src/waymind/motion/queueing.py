"""How a body keeps behind those who go its way: it slows down, and neither swerves nor pushes."""

import math

from waymind.core.jit import inlined
from waymind.core.planar import Pair, capped, norm
from waymind.motion.bodies import BodyRow
from waymind.motion.orca import HalfPlaneRow
from waymind.motion.peers import PeerRow
from waymind.motion.precedence import SAME_WAY, agreement, is_in_front
from waymind.motion.spatial_hash import Neighbours, SpatialHash

_STANDOFF_RADII = 0.85  # behind one who stands, or a queue would form arches in a door
_CLOSING_SECONDS = 0.1
# Cosines of the angle off its course, between which a queueing body goes from standing to sliding by.
_STANDING_COSINE = 0.7
_SLIDING_COSINE = 0.9


@inlined
def keep_behind(body: BodyRow, leader: PeerRow, gap: float, plane: HalfPlaneRow, dt: float) -> int:
    """Fill in a half-plane that always allows standing still, so that a queue drives nobody back."""
    x, y = body.x - leader.x, body.y - leader.y
    distance = norm(x, y)
    if distance == 0.0:
        return 0
    plane.x, plane.y = x / distance, y / distance
    receding = max(-(leader.vx * plane.x + leader.vy * plane.y), 0.0)
    standoff = _STANDOFF_RADII * body.radius * max(1.0 - receding / max(body.top_speed, 1e-9), 0.0)
    room = max(gap - standoff, 0.0)
    closing = min(room / max(dt, _CLOSING_SECONDS), math.sqrt(body.acceleration * room))
    plane.least = -receding - closing
    return 1


@inlined
def without_jostling(body: BodyRow, vx: float, vy: float, desired_vx: float, desired_vy: float) -> Pair:
    """Wait rather than slide far off course round the one in front, unless that is to keep right."""
    cosine = (vx * desired_vx + vy * desired_vy) / max(norm(vx, vy) * norm(desired_vx, desired_vy), 1e-12)
    share = min(max((cosine - _STANDING_COSINE) / (_SLIDING_COSINE - _STANDING_COSINE), body.veer), 1.0)
    return vx * share, vy * share


@inlined
def keep_time_gap(
    body: BodyRow, bins: SpatialHash, neighbours: Neighbours, count: int, vx: float, vy: float
) -> Pair:
    """Slow a velocity until the first body on its line is `time_gap` away (Tordeux and others, 2016)."""
    speed = norm(vx, vy)
    for neighbour in range(count):
        peer = bins.peers[neighbours[neighbour].peer]
        x, y = peer.x - body.x, peer.y - body.y
        is_on_line = x * vx + y * vy > 0.0 and abs(x * vy - y * vx) < (body.radius + peer.radius) * speed
        if is_on_line and agreement(body, peer) > SAME_WAY and is_in_front(peer, body):
            return capped(vx, vy, max(neighbours[neighbour].gap, 0.0) / body.time_gap)
    return vx, vy
