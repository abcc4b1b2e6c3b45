"""Picks the few bodies that one has to mind in this step."""

import numpy as np

from waymind.core.jit import helper, inlined
from waymind.motion.bodies import BodyRow
from waymind.motion.spatial_hash import QueryScratch, SpatialHash, find_within, keep_nearest

# Horizons are the time that it takes a body to walk so many of its radii.
HORIZON_RADII = 6.0  # how far it looks ahead at others that move
PUSHING_GAP_RADII = 0.6  # how near a push is felt
_LOOKAHEAD_RADII = 7.0
_IGNORE_BEYOND_RADII = 2.5  # those who would pass wider than this are left out


@inlined
def find_neighbours(
    body: BodyRow, slot: int, bins: SpatialHash, scratch: QueryScratch, calm: bool, closing: float
) -> int:
    """List the nearest of those who are close or on course to be, and note whom the body could touch."""
    reach = max(closing, (PUSHING_GAP_RADII if calm else _LOOKAHEAD_RADII) * body.radius)
    found = find_within(
        bins, slot, body.x, body.y, body.radius + reach + bins.summary[0].widest, scratch.found
    )
    horizon = HORIZON_RADII * seconds_per_radius(body)
    margin = body.radius + max(closing, _IGNORE_BEYOND_RADII * body.radius)
    here_x, here_y, desired_vx, desired_vy, kept = body.x, body.y, body.desired_vx, body.desired_vy, 0
    for index in scratch.found[:found]:
        peer = bins.peers[np.uint32(index)]
        dx, dy = (desired_vx - peer.vx) * horizon, (desired_vy - peer.vy) * horizon
        x, y = peer.x - here_x, peer.y - here_y
        share = min(max((x * dx + y * dy) / (dx * dx + dy * dy + 1e-30), 0.0), 1.0)
        scratch.found[np.uint64(kept)] = index
        kept += (x - share * dx) ** 2 + (y - share * dy) ** 2 < (margin + peer.radius) ** 2
    count = keep_nearest(bins, scratch, kept, here_x, here_y, body.radius, reach)
    touching = 0
    while touching < count and scratch.nearest[touching].gap < closing:
        body.colliders[min(touching, len(body.colliders) - 1)] = bins.peers[
            scratch.nearest[touching].peer
        ].slot
        touching += 1
    body.collider_count, body.crowded = touching, touching > 0
    return count


@helper
def seconds_per_radius(body: BodyRow) -> float:
    """The seconds that a body takes to walk its own radius, within reason."""
    return float(min(max(body.radius / body.top_speed, 0.08), 0.5))
