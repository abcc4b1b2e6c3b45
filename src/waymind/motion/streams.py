"""What a body learns of the stream that it walks in: how wide it is, and whether another comes against it.

Each body adds to what its neighbours found in the last step, so word travels farther than any can see.
"""

from waymind.core.jit import helper, inlined
from waymind.core.jit.simd import count_of, greatest, where
from waymind.core.planar import Pair, with_length
from waymind.motion.bodies import BodyRow
from waymind.motion.neighbours import Near, seconds_per_radius
from waymind.motion.peers import Peers
from waymind.motion.precedence import SAME_WAY, agreement, is_in_front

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
def heed_streams(body: BodyRow, near: Near, peers: Peers, dt: float) -> bool:
    """Measure its stream and watch for another, if it is among streams. Returns whether it is."""
    if (body.way_x == 0.0 and body.way_y == 0.0) or _do_most_mill_about(body, near, peers):
        leave_streams(body, dt)
        return False
    _measure_stream(body, near, peers)
    _veer_toward(body, _veer_called_for(body, near, peers), dt)
    return True


@inlined
def leave_streams(body: BodyRow, dt: float) -> None:
    body.stream_left = body.stream_right = body.stream_behind = 0.0
    if body.veer != 0.0:
        _veer_toward(body, 0.0, dt)


@inlined
def _do_most_mill_about(body: BodyRow, near: Near, peers: Peers) -> bool:
    """Whether too few of those round it go along its way or against it."""
    cosine, count = abs(agreement(body, peers)), count_of(near.is_there)
    return count - count_of(near.is_there & (cosine > 0.0) & (cosine < _ALONG)) < _ORDERLY_SHARE * count


@inlined
def _measure_stream(body: BodyRow, near: Near, peers: Peers) -> None:
    """Note how far those who go its way extend to either side of it, and behind it."""
    ahead_x, ahead_y = with_length(body.desired_vx, body.desired_vy, 1.0)
    goes_along, lane = near.is_there & (agreement(body, peers) > SAME_WAY), _LANE * near.reach
    is_abreast = goes_along & (abs(near.x * ahead_x + near.y * ahead_y) < _ABREAST * near.reach)
    aside = near.y * ahead_x - near.x * ahead_y
    right = where(is_abreast & (aside > 0.5 * near.reach), min(aside, lane) + peers.stream_right, 0.0)
    left = where(is_abreast & (aside < -0.5 * near.reach), min(-aside, lane) + peers.stream_left, 0.0)
    behind = where(goes_along & is_in_front(body, peers), lane + peers.stream_behind, 0.0)
    widest = _WIDEST_STREAM_RADII * body.radius
    body.stream_left = min(max(0.0, greatest(left)), widest)
    body.stream_right = min(max(0.0, greatest(right)), widest)
    body.stream_behind = min(max(0.0, greatest(behind)), widest)


@inlined
def _veer_called_for(body: BodyRow, near: Near, peers: Peers) -> float:
    """By another stream that is in its way, or by those in front of it who veer."""
    ahead, aside = near.x * body.way_x + near.y * body.way_y, abs(near.y * body.way_x - near.x * body.way_y)
    is_in_line = near.is_in_view & (ahead > 0.0) & (aside < _IN_LINE * near.reach)
    goes_along = agreement(body, peers) > SAME_WAY
    leads = is_in_line & goes_along & is_in_front(peers, body)
    is_oncoming = is_in_line & ~goes_along & (aside < near.reach) & (peers.mass >= body.mass)
    extent = peers.stream_left + peers.stream_right + peers.stream_behind
    share = where(leads, ahead, extent) / (where(leads, _FADING_RADII, _FULL_STREAM_RADII) * body.radius)
    return max(0.0, greatest(where(leads, peers.veer - share, where(is_oncoming, min(share, 1.0), 0.0))))


@helper
def _veer_toward(body: BodyRow, wanted: float, dt: float) -> None:
    radii = dt / seconds_per_radius(body)
    veer = min(max(wanted, body.veer - radii / _FALLING_RADII), body.veer + radii / _RISING_RADII)
    body.veer = veer if body.may_veer else 0.0


@inlined
def sidestep(body: BodyRow) -> Pair:
    """The velocity with which one that waits its turn keeps right."""
    speed = _SIDESTEP_SHARE * body.veer * body.top_speed
    return -body.way_y * speed, body.way_x * speed
