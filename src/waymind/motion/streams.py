"""What a body learns of the stream that it walks in: how wide it is, and whether another comes against it.

Each body adds to what its neighbours found in the last step, so word travels farther than any can see.
"""

from waymind.core.jit import inlined
from waymind.core.planar import Pair, with_length
from waymind.level.walls import Walls
from waymind.motion.bodies import BodyRow
from waymind.motion.neighbours import is_behind_wall, seconds_per_radius
from waymind.motion.precedence import SAME_WAY, agreement, is_in_front
from waymind.motion.spatial_hash import Neighbours, SpatialHash

# Offsets from a neighbour, in their two radii together.
_ABREAST = 1.5  # the most along the way
_IN_LINE = 1.6  # the most across it
_LANE = 1.2
_WIDEST_STREAM_RADII = 24.0  # on either side
_ALONG = 0.7  # a cosine
_ORDERLY_SHARE = 0.6
_FULL_STREAM_RADII = 6.0  # an oncoming stream of less extent calls for less veering
_FADING_RADII = 200.0  # how far back word of an oncoming stream carries
_RISING_RADII = 1.0  # that are walked while it begins to veer
_FALLING_RADII = 4.0
_SIDESTEP_SHARE = 0.5  # of its top speed


@inlined
def is_among_streams(body: BodyRow, bins: SpatialHash, neighbours: Neighbours, count: int) -> bool:
    """Whether most of those round it go along its way or against it, and do not mill about."""
    across = 0
    for neighbour in range(count):
        across += 0.0 < abs(agreement(body, bins.peers[neighbours[neighbour].peer])) < _ALONG
    return count - across >= _ORDERLY_SHARE * count


@inlined
def measure_stream(body: BodyRow, bins: SpatialHash, neighbours: Neighbours, count: int) -> None:
    """Note how far those who go its way extend to either side of it, and behind it."""
    left = right = behind = 0.0
    ahead_x, ahead_y = with_length(body.desired_vx, body.desired_vy, 1.0)
    for neighbour in range(count):
        peer = bins.peers[neighbours[neighbour].peer]
        x, y, reach = peer.x - body.x, peer.y - body.y, body.radius + peer.radius
        if agreement(body, peer) <= SAME_WAY:
            continue
        if is_in_front(body, peer):
            behind = max(behind, _LANE * reach + peer.stream_behind)
        if abs(x * ahead_x + y * ahead_y) < _ABREAST * reach:
            aside = y * ahead_x - x * ahead_y
            if aside > 0.5 * reach:
                right = max(right, min(aside, _LANE * reach) + peer.stream_right)
            elif aside < -0.5 * reach:
                left = max(left, min(-aside, _LANE * reach) + peer.stream_left)
    widest = _WIDEST_STREAM_RADII * body.radius
    body.stream_left, body.stream_right = min(left, widest), min(right, widest)
    body.stream_behind = min(behind, widest)


@inlined
def watch_for_oncoming(
    body: BodyRow, bins: SpatialHash, walls: Walls, neighbours: Neighbours, count: int, dt: float
) -> None:
    """Begin to veer if another stream is in its way, or if those in front of it veer."""
    if not body.may_veer:
        body.veer = 0.0
        return
    wanted = 0.0
    for neighbour in range(count):
        peer = bins.peers[neighbours[neighbour].peer]
        x, y, reach = peer.x - body.x, peer.y - body.y, body.radius + peer.radius
        ahead, aside = x * body.way_x + y * body.way_y, abs(y * body.way_x - x * body.way_y)
        if ahead <= 0.0 or aside >= _IN_LINE * reach or is_behind_wall(body, peer, walls):
            continue
        if agreement(body, peer) > SAME_WAY and is_in_front(peer, body):
            wanted = max(wanted, peer.veer - ahead / (_FADING_RADII * body.radius))
        elif agreement(body, peer) <= SAME_WAY and aside < reach and peer.mass >= body.mass:
            extent = peer.stream_left + peer.stream_right + peer.stream_behind
            wanted = max(wanted, min(extent / (_FULL_STREAM_RADII * body.radius), 1.0))
    radii = dt / seconds_per_radius(body)
    body.veer = min(max(wanted, body.veer - radii / _FALLING_RADII), body.veer + radii / _RISING_RADII)


@inlined
def sidestep(body: BodyRow) -> Pair:
    """The velocity with which one that waits its turn keeps right."""
    speed = _SIDESTEP_SHARE * body.veer * body.top_speed
    return -body.way_y * speed, body.way_x * speed
