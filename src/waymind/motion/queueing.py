"""How a body keeps behind those who go its way: it slows down, and neither swerves nor pushes."""

import math

from waymind.core.jit import inlined, trailing_zeros
from waymind.core.jit.simd import Lanes, bits_of
from waymind.core.planar import Pair, capped, norm
from waymind.motion.bodies import BodyRow
from waymind.motion.neighbours import Near
from waymind.motion.peers import Peers
from waymind.motion.precedence import SAME_WAY, agreement, is_in_front

_STANDOFF_RADII = 0.85  # behind one who stands, or a queue would form arches in a door
_CLOSING_SECONDS = 0.1
# Cosines of the angle off its course, between which a queueing body goes from standing to sliding by.
_STANDING_COSINE = 0.7
_SLIDING_COSINE = 0.9


@inlined
def keep_behind(body: BodyRow, near: Near, leaders: Peers, dt: float) -> tuple[Lanes, Lanes, Lanes]:
    """Half-planes that always allow standing still, so that a queue drives nobody back.

    That of a leader on the very same point is not a number.
    """
    x, y = body.x - leaders.x, body.y - leaders.y
    distance = math.sqrt(x * x + y * y)
    x, y = x / distance, y / distance
    receding = max(-(leaders.vx * x + leaders.vy * y), 0.0)
    standoff = _STANDOFF_RADII * body.radius * max(1.0 - receding / max(body.top_speed, 1e-9), 0.0)
    room = max(near.gap - standoff, 0.0)
    return x, y, -receding - min(room / max(dt, _CLOSING_SECONDS), math.sqrt(body.acceleration * room))


@inlined
def without_jostling(body: BodyRow, vx: float, vy: float, desired_vx: float, desired_vy: float) -> Pair:
    """Wait rather than slide far off course round the one in front, unless that is to keep right."""
    cosine = (vx * desired_vx + vy * desired_vy) / max(norm(vx, vy) * norm(desired_vx, desired_vy), 1e-12)
    share = min(max((cosine - _STANDING_COSINE) / (_SLIDING_COSINE - _STANDING_COSINE), body.veer), 1.0)
    return vx * share, vy * share


@inlined
def keep_time_gap(body: BodyRow, near: Near, peers: Peers, vx: float, vy: float) -> Pair:
    """Slow a velocity until the first body on its line is `time_gap` away (Tordeux and others, 2016)."""
    is_on_line = (near.x * vx + near.y * vy > 0.0) & (
        abs(near.x * vy - near.y * vx) < near.reach * norm(vx, vy)
    )
    leaders = bits_of(
        near.is_there & is_on_line & (agreement(body, peers) > SAME_WAY) & is_in_front(peers, body)
    )
    if leaders:
        return capped(vx, vy, max(near.gap[trailing_zeros(leaders)], 0.0) / body.time_gap)
    return vx, vy
