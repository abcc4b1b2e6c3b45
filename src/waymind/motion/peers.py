"""Bodies as their neighbours see them: a copy, so that all can change course at once."""

from typing import NamedTuple

from waymind.core.arrays import Float32, Int32, Record, UInt8
from waymind.core.jit import inlined
from waymind.core.jit.simd import Lanes, lane_gatherer
from waymind.motion.bodies import BodyRow


class PeerRow(Record):
    """A body as its neighbours see it, from before anyone has changed course in this step."""

    x: float
    y: float
    vx: float
    vy: float
    radius: float
    travel: float
    slot: Int32
    pushes: bool
    avoid_mode: UInt8
    solid: bool
    pushable: bool
    mass: float
    push_x: Float32
    push_y: Float32
    rank: int
    desired_vx: Float32
    desired_vy: Float32
    way_x: Float32
    way_y: Float32
    stream_left: Float32
    stream_right: Float32
    stream_behind: Float32
    veer: Float32


class Peers(NamedTuple):
    """Eight peers, one to a lane. A field that a kernel does not use costs it nothing."""

    x: Lanes
    y: Lanes
    vx: Lanes
    vy: Lanes
    radius: Lanes
    travel: Lanes
    slot: Lanes
    pushes: Lanes
    avoid_mode: Lanes
    solid: Lanes
    mass: Lanes
    desired_vx: Lanes
    desired_vy: Lanes
    way_x: Lanes
    way_y: Lanes
    stream_left: Lanes
    stream_right: Lanes
    stream_behind: Lanes
    veer: Lanes


peers_at = lane_gatherer(Peers)


@inlined
def copy_to_peer(body: BodyRow, slot: int, peer: PeerRow) -> None:
    peer.x, peer.y, peer.vx, peer.vy = body.x, body.y, body.vx, body.vy
    peer.radius, peer.mass, peer.slot = body.radius, body.mass, slot
    peer.avoid_mode, peer.solid = body.avoid_mode, body.solid
    peer.desired_vx, peer.desired_vy = body.desired_vx, body.desired_vy
    peer.pushes = body.push_x != 0.0 or body.push_y != 0.0
    peer.push_x, peer.push_y = body.push_x, body.push_y
    peer.rank, peer.pushable = body.rank, body.pushable
    peer.travel = body.travel
    peer.way_x, peer.way_y = body.way_x, body.way_y
    peer.stream_left, peer.stream_right = body.stream_left, body.stream_right
    peer.stream_behind, peer.veer = body.stream_behind, body.veer
