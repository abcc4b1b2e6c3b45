"""Picks the few bodies that one has to mind in this step."""

import numpy as np

from waymind.core.arrays import Ints
from waymind.core.jit import helper, inlined
from waymind.core.planar import norm, with_length
from waymind.level.clearance import squared_distance_to_segment
from waymind.level.walls import Walls, is_wall
from waymind.motion.bodies import BodyRow
from waymind.motion.peers import PeerRow
from waymind.motion.spatial_hash import (
    Neighbours,
    QueryScratch,
    SpatialHash,
    find_near,
    insert_by_gap,
    keep_nearest,
)

# Horizons are the time that it takes a body to walk so many of its radii.
HORIZON_RADII = 6.0  # how far it looks ahead at others that move
PUSHING_GAP_RADII = 0.6  # how near a push is felt
_LOOKAHEAD_RADII = 7.0
_MOST_LOOKAHEAD_RADII = 32.0  # for one so fast that it looks two steps ahead, or a long time gap
_IGNORE_BEYOND_RADII = 2.5  # those who would pass wider than this are left out
_LAST_STEPS_RADII = 4.0
RADIUS_MARGIN = 1.04  # bodies steer as if this much wider, so that they seldom touch


@inlined
def find_neighbours(
    body: BodyRow, slot: int, bins: SpatialHash, scratch: QueryScratch, calm: bool, dt: float
) -> int:
    """List the nearest of those who are close or on course to be, and note whom the body could touch."""
    reach = max(PUSHING_GAP_RADII * body.radius, 2.0 * body.travel) if calm else _lookahead(body, dt)
    while True:
        found, has_all = find_near(
            bins, slot, body.x, body.y, body.radius + reach, body.radius + body.travel, scratch.found
        )
        if has_all or reach < PUSHING_GAP_RADII * body.radius:
            break
        reach *= 0.25  # or those who were left out might be the nearest
    kept, touching = _sift(body, bins, scratch.found, found)
    body.crowded = touching > 0
    body.late = touching > min(len(body.colliders) - 1, len(scratch.nearest)) or not has_all
    body.collider_count = 0 if body.late else touching
    if body.collider_count:
        _order_colliders(body, bins, scratch.nearest, touching)
    return keep_nearest(bins, scratch, kept, body.x, body.y, body.radius, reach)


@inlined
def _lookahead(body: BodyRow, dt: float) -> float:
    closing = max(2.0 * norm(body.vx, body.vy) * dt, body.time_gap * body.top_speed)
    return min(max(closing, _LOOKAHEAD_RADII * body.radius), _MOST_LOOKAHEAD_RADII * body.radius)


@inlined
def _sift(body: BodyRow, bins: SpatialHash, found: Ints, count: int) -> tuple[int, int]:
    """Keep those who are on course to be close, and note those whom it could touch. Returns both numbers."""
    horizon = HORIZON_RADII * seconds_per_radius(body)
    margin = body.radius + max(_IGNORE_BEYOND_RADII * body.radius, body.time_gap * body.top_speed)
    extent = body.radius + body.travel
    here_x, here_y, desired_vx, desired_vy, kept = body.x, body.y, body.desired_vx, body.desired_vy, 0
    colliders, touching = body.colliders, 0
    for index in found[:count]:
        peer = bins.peers[np.uint32(index)]
        dx, dy = (desired_vx - peer.vx) * horizon, (desired_vy - peer.vy) * horizon
        x, y = peer.x - here_x, peer.y - here_y
        share = min(max((x * dx + y * dy) / (dx * dx + dy * dy + 1e-30), 0.0), 1.0)
        found[np.uint64(kept)] = index
        kept += (x - share * dx) ** 2 + (y - share * dy) ** 2 < (margin + peer.radius) ** 2
        colliders[np.uint64(min(touching, len(colliders) - 1))] = index  # the last is only a spare
        touching += (x * x + y * y < (extent + peer.radius + peer.travel) ** 2) & peer.solid
    return kept, touching


@inlined
def _order_colliders(body: BodyRow, bins: SpatialHash, nearest: Neighbours, count: int) -> None:
    """Turn the peers that `_sift` noted into slots, nearest first."""
    for index in range(count):
        peer = bins.peers[np.uint32(body.colliders[index])]
        gap = norm(peer.x - body.x, peer.y - body.y) - body.radius - peer.radius
        insert_by_gap(nearest, index, gap, body.colliders[index], peer.slot)
    for index in range(count):
        body.colliders[index] = nearest[index].slot


@helper
def seconds_per_radius(body: BodyRow) -> float:
    """The seconds that a body takes to walk its own radius, within reason."""
    return float(min(max(body.radius / body.top_speed, 0.08), 0.5))


@inlined
def is_beyond_its_stop(body: BodyRow, peer: PeerRow) -> bool:
    """Whether a body is on its last few steps, and they do not take it into a neighbour."""
    if body.stop_distance > _LAST_STEPS_RADII * body.radius:
        return False
    dx, dy = with_length(body.desired_vx, body.desired_vy, body.stop_distance)
    reach = 0.995 * (body.radius + peer.radius)
    return squared_distance_to_segment(peer.x - body.x, peer.y - body.y, dx, dy) >= reach * reach


@inlined
def is_behind_wall(body: BodyRow, peer: PeerRow, walls: Walls) -> bool:
    return is_wall(walls, int(0.5 * (body.x + peer.x)), int(0.5 * (body.y + peer.y)))
