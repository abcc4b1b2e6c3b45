"""Finds the body that is most in another's way, and the swerve by which to get round it."""

import math

from waymind.core.jit import helper, inlined, trailing_zeros
from waymind.core.jit.simd import bits_of, where
from waymind.core.planar import Pair, norm, with_length
from waymind.level.clearance import disc_fits, free_distance
from waymind.level.walls import Walls
from waymind.motion.bodies import NO_GATHERING, NOBODY, WALKING, BodyRow
from waymind.motion.neighbours import RADIUS_MARGIN, Near, seconds_per_radius
from waymind.motion.peers import PeerRow
from waymind.motion.precedence import FOLLOWS, LEADS, MEETS, SAME_WAY, agreement
from waymind.motion.spatial_hash import SpatialHash

# Swerves are tangents of half the angle.
_LEAST_SWERVE = 0.01  # enough to break a perfect tie
_FULL_SWERVE = 0.68
_SWERVE_RADII = 6.0
_SWERVING_ROOM_RADII = 2.0
# Gaps within which one who is off its line can hold a body up.
_LEADER_GAP_RADII = 1.05
_FOLLOWER_GAP_RADII = 0.1
_WEDGING_GAP_RADII = 0.25


@inlined
def note_blocker(body: BodyRow, bins: SpatialHash, walls: Walls, near: Near, dt: float) -> int:
    """Note who is in the way, and how hard the body tries to go round. Returns that neighbour's lane."""
    desired = body.desired_vx**2 + body.desired_vy**2
    is_slow = body.vx * body.desired_vx + body.vy * body.desired_vy < 0.6 * desired
    found, pass_side = _first_on_line(body, near), 0.0
    if found == NOBODY and is_slow:
        found = _wedging_neighbour(body, near)
    elif found != NOBODY and near.relation[found] == MEETS:
        pass_side = _side_to_pass(body, bins.peers[near.peer[found]], walls)
    # Round those who stand, it keeps to the side that it first chose, and so follows their outline.
    if body.swerve == 0.0 or (pass_side != 0.0 and bins.peers[near.peer[0]].avoid_mode == WALKING):
        body.pass_side = pass_side
    change = (dt if is_slow and pass_side != 0.0 else -dt) / (_SWERVE_RADII * seconds_per_radius(body))
    body.swerve = min(max(body.swerve + change, 0.0), 1.0)
    if found != NOBODY:
        body.blocker = bins.peers[near.peer[found]].slot
    return found


@inlined
def swerved_desire(body: BodyRow, walls: Walls) -> Pair:
    swerve = 0.0
    if norm(body.desired_vx, body.desired_vy) >= 0.99 * body.top_speed:  # not braking for a goal or a bend
        swerve = body.pass_side * body.swerve
        swerve = _FULL_SWERVE * (max(swerve, body.veer) if body.veer > 0.0 else swerve)
    if swerve != 0.0:
        swerve *= _share_of_room(body, walls, math.copysign(1.0, swerve))
    return _swerved(body.desired_vx, body.desired_vy, swerve + body.pass_side * _LEAST_SWERVE)


@inlined
def _share_of_room(body: BodyRow, walls: Walls, side: float) -> float:
    """From 1 in the open to 0 against a wall on that side, where a swerve would only stop it."""
    x, y = with_length(body.desired_vx, body.desired_vy, 1.0)
    aside_x, aside_y, half = -side * y, side * x, math.sqrt(0.5)
    reach = (1.0 + _SWERVING_ROOM_RADII) * body.radius
    abeam = free_distance(walls.states, body.x, body.y, aside_x, aside_y, reach)
    slanting = free_distance(
        walls.states, body.x, body.y, half * (x + aside_x), half * (y + aside_y), reach / half
    )
    return max(min(abeam, half * slanting) - body.radius, 0.0) / (reach - body.radius)


@inlined
def _first_on_line(body: BodyRow, near: Near) -> int:
    x, y = with_length(body.desired_vx, body.desired_vy, 1.0)
    is_on_line = (near.x * x + near.y * y > 0.0) & (abs(near.y * x - near.x * y) < near.reach * RADIUS_MARGIN)
    in_the_way = bits_of(is_on_line & near.is_before_stop & (near.relation != LEADS))
    return trailing_zeros(in_the_way) if in_the_way else NOBODY


@inlined
def _wedging_neighbour(body: BodyRow, near: Near) -> int:
    """One off its line: a leader if there is any, or else one whom a wall or a body turns it into."""
    leaders = bits_of((near.gap < _LEADER_GAP_RADII * body.radius) & (near.relation == FOLLOWS))
    if leaders:
        return trailing_zeros(leaders)
    reach = where(near.relation == LEADS, _FOLLOWER_GAP_RADII, _WEDGING_GAP_RADII) * body.radius
    close = bits_of(near.gap < reach)
    while close:
        lane, close = trailing_zeros(close), close & (close - 1)
        x, y = with_length(near.x[lane], near.y[lane], 2.0)
        if x * body.desired_vx + y * body.desired_vy >= -norm(body.desired_vx, body.desired_vy):
            return lane
    return NOBODY


@inlined
def _side_to_pass(body: BodyRow, peer: PeerRow, walls: Walls) -> float:
    """1 for the right, -1 for the left, or 0 if the other goes along or is getting out of the way."""
    if peer.avoid_mode != WALKING or peer.mass > body.mass:
        is_on_right = (peer.y - body.y) * body.desired_vx > (peer.x - body.x) * body.desired_vy
        return _roomier_side(body, peer, walls, -1.0 if is_on_right else 1.0)
    if agreement(body, peer) > SAME_WAY:  # to overtake
        return 1.0
    x, y = with_length(body.desired_vx, body.desired_vy, 1.0)
    is_going_along = peer.desired_vx * x + peer.desired_vy * y > SAME_WAY * norm(
        peer.desired_vx, peer.desired_vy
    )
    if is_going_along and body.gathering != NO_GATHERING:
        return 0.0
    # Everyone passes on one side, which turns a jam into a roundabout.
    return 1.0 if peer.vx * x + peer.vy * y < 0.3 * norm(body.desired_vx, body.desired_vy) else 0.0


@inlined
def _roomier_side(body: BodyRow, peer: PeerRow, walls: Walls, nearer: float) -> float:
    """The side on which to pass: the nearer, unless a wall leaves room only on the other."""
    x, y = with_length(-body.desired_vy, body.desired_vx, nearer * (body.radius + peer.radius))
    if disc_fits(walls.states, peer.x + x, peer.y + y, body.radius):
        return nearer
    return -nearer if disc_fits(walls.states, peer.x - x, peer.y - y, body.radius) else nearer


@helper
def _swerved(x: float, y: float, swerve: float) -> Pair:
    """Turned by the angle whose half has this tangent, which takes no sine or cosine."""
    scale = 1.0 / (1.0 + swerve * swerve)
    cos, sin = (1.0 - swerve * swerve) * scale, 2.0 * swerve * scale
    return x * cos - y * sin, x * sin + y * cos
