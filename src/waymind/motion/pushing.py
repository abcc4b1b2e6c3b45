"""A body that is held up may be told to push. Those whom it goes before give ground, and pass the push on."""

import math

import numpy as np

from waymind.core.jit import helper, inlined, trailing_zeros
from waymind.core.jit.simd import bits_of
from waymind.core.planar import Pair, norm, with_length
from waymind.motion.bodies import NOBODY, Bodies, BodyRow, can_hand_on, gives_ground_to
from waymind.motion.neighbours import PUSHING_GAP_RADII, Near
from waymind.motion.orca import HalfPlaneRow
from waymind.motion.peers import PeerRow, Peers
from waymind.motion.precedence import FOLLOWS, MEETS
from waymind.motion.spatial_hash import SpatialHash


@inlined
def inherit_push(body: BodyRow, bodies: Bodies, bins: SpatialHash, near: Near, peers: Peers) -> int:
    """Take on the rank of the highest who pushes this body, to push others with. Returns that peer."""
    pusher, left = (
        NOBODY,
        bits_of((near.gap < PUSHING_GAP_RADII * body.radius) & peers.pushes & body.pushable),
    )
    while left:
        lane, left = trailing_zeros(left), left & (left - 1)
        peer, standing = bins.peers[near.peer[lane]], near.relation[lane]
        if not can_hand_on(peer.rank) or peer.rank == body.rank + 1:
            continue
        x, y = body.x - peer.x, body.y - peer.y
        is_toward = x * peer.push_x + y * peer.push_y > 0.1 * norm(x, y) * norm(peer.push_x, peer.push_y)
        goes_first = standing == FOLLOWS or (standing == MEETS and peer.rank > body.rank)
        if is_toward and goes_first and gives_ground_to(body, bodies[peer.slot]):
            pusher, body.rank = near.peer[lane], max(body.rank, peer.rank - 1)
    return pusher


@helper
def give_ground(body: BodyRow, pusher: PeerRow, plane: HalfPlaneRow) -> Pair:
    """Fill in the half-plane that keeps ahead of a push. Returns a velocity that steps out of its line."""
    plane.x, plane.y = with_length(body.x - pusher.x, body.y - pusher.y, 1.0)
    plane.least = min(plane.x * pusher.push_x + plane.y * pusher.push_y, body.top_speed)
    side = math.copysign(0.5 * body.top_speed, plane.y * pusher.push_x - plane.x * pusher.push_y)
    aside_x, aside_y = with_length(-np.float64(pusher.push_y), np.float64(pusher.push_x), side)
    return 0.5 * body.desired_vx + aside_x, 0.5 * body.desired_vy + aside_y
