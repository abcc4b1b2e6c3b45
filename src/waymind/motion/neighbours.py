"""Picks the few bodies that one has to mind in this step."""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.jit import helper, inlined, trailing_zeros
from waymind.core.jit.simd import (
    LANES,
    Lanes,
    bits_of,
    count_of,
    first_lanes,
    flags_of,
    lanes_at,
    shifted_in,
    swapped,
    where,
)
from waymind.core.planar import norm, with_length
from waymind.level.clearance import squared_distance_to_segment
from waymind.level.walls import Walls, is_wall
from waymind.motion.bodies import BodyRow
from waymind.motion.peers import Peers, peers_at
from waymind.motion.precedence import relation
from waymind.motion.spatial_hash import Neighbours, QueryScratch, SpatialHash, find_near, insert_by_gap

# Horizons are the time that it takes a body to walk so many of its radii.
HORIZON_RADII = 6.0  # how far it looks ahead at others that move
PUSHING_GAP_RADII = 0.6  # how near a push is felt
_LOOKAHEAD_RADII = 7.0
_MOST_LOOKAHEAD_RADII = 32.0  # for one so fast that it looks two steps ahead, or a long time gap
_IGNORE_BEYOND_RADII = 2.5  # those who would pass wider than this are left out
_LAST_STEPS_RADII = 4.0
RADIUS_MARGIN = 1.04  # bodies steer as if this much wider, so that they seldom touch

_INDICES = 2**32  # a tag is a peer's slot times this, plus its index


class Nearest(NamedTuple):
    """Up to eight peers, one to a lane, the nearest first. Ties go by slot."""

    gap: Lanes  # infinite in a lane that is not taken
    tag: Lanes


class Near(NamedTuple):
    """What is known of the nearest."""

    peer: Lanes  # the index of each in the spatial hash
    gap: Lanes
    x: Lanes  # the offset from the body
    y: Lanes
    reach: Lanes  # their two radii together
    relation: Lanes
    is_there: Lanes
    is_in_view: Lanes  # there, and not behind a wall
    is_before_stop: Lanes  # in view, and not beyond where the body will stop


@inlined
def find_neighbours(
    body: BodyRow, slot: int, bins: SpatialHash, scratch: QueryScratch, calm: bool, dt: float
) -> Nearest:
    """The nearest of those who are close or on course to be. It also notes whom the body could touch."""
    reach = max(PUSHING_GAP_RADII * body.radius, 2.0 * body.travel) if calm else _lookahead(body, dt)
    while True:
        found, has_all = find_near(
            bins, slot, body.x, body.y, body.radius + reach, body.radius + body.travel, scratch.found
        )
        if has_all or reach < PUSHING_GAP_RADII * body.radius:
            break
        reach *= 0.25  # or those who were left out might be the nearest
    for spare in range(LANES):  # lanes past the end must name some peer
        scratch.found[np.uint64(found + spare)] = 0
    none = flags_of(0)
    nearest, touching = Nearest(where(none, 0.0, math.inf), where(none, 0, 0)), 0
    for first in range(0, found, LANES):
        indices = lanes_at(scratch.found, first)
        peers = peers_at(bins.peers, indices)
        x, y, extent = (
            peers.x - body.x,
            peers.y - body.y,
            body.radius + body.travel + peers.radius + peers.travel,
        )
        gap, tag = math.sqrt(x * x + y * y) - body.radius - peers.radius, peers.slot * _INDICES + indices
        is_solid = first_lanes(found - first) & peers.solid
        could_touch = is_solid & (x * x + y * y < extent * extent)
        touching = _add_colliders(scratch.nearest, touching, gap, peers.slot, bits_of(could_touch))
        is_minded = is_solid & (gap < reach) & _comes_close(body, peers)
        nearest = _merged(nearest, Nearest(where(is_minded, gap, math.inf), tag))
    body.crowded = touching > 0
    body.late = touching >= len(body.colliders) or not has_all
    body.collider_count = 0 if body.late else touching
    for index in range(body.collider_count + 0):
        body.colliders[index] = scratch.nearest[index].slot
    return nearest


@inlined
def _lookahead(body: BodyRow, dt: float) -> float:
    closing = max(2.0 * norm(body.vx, body.vy) * dt, body.time_gap * body.top_speed)
    return min(max(closing, _LOOKAHEAD_RADII * body.radius), _MOST_LOOKAHEAD_RADII * body.radius)


@inlined
def _comes_close(body: BodyRow, peers: Peers) -> Lanes:
    horizon = HORIZON_RADII * seconds_per_radius(body)
    margin = body.radius + max(_IGNORE_BEYOND_RADII * body.radius, body.time_gap * body.top_speed)
    dx, dy = (body.desired_vx - peers.vx) * horizon, (body.desired_vy - peers.vy) * horizon
    x, y, reach = peers.x - body.x, peers.y - body.y, margin + peers.radius
    share = min(max((x * dx + y * dy) / (dx * dx + dy * dy + 1e-30), 0.0), 1.0)
    x, y = x - share * dx, y - share * dy
    return x * x + y * y < reach * reach


@inlined
def _add_colliders(colliders: Neighbours, count: int, gaps: Lanes, slots: Lanes, chosen: int) -> int:
    """Returns how many there have been, even if the list has no room for them all."""
    while chosen:
        lane, chosen = trailing_zeros(chosen), chosen & (chosen - 1)
        insert_by_gap(colliders, min(count, len(colliders)), gaps[lane], 0, slots[lane] + 0)
        count += 1
    return count


@inlined
def _merged(nearest: Nearest, more: Nearest) -> Nearest:
    """The nearest eight of both, of which the second may be in any order, by Batcher's bitonic network."""
    more = _exchanged(_exchanged(_exchanged(more, 1, 0xAA), 3, 0xCC), 1, 0xAA)
    more = _exchanged(_exchanged(_exchanged(more, 7, 0xF0), 2, 0xCC), 1, 0xAA)
    gap, tag = swapped(more.gap, 7), swapped(more.tag, 7)
    both = Nearest(min(nearest.gap, gap), where(gap < nearest.gap, tag, nearest.tag))
    both = _exchanged(_exchanged(_exchanged(both, 4, 0xF0), 2, 0xCC), 1, 0xAA)
    # A tie, among those kept or with one that is dropped, may have gone the wrong way.
    last = both.gap[LANES - 1]
    is_tied = ((max(nearest.gap, gap) == last) & (last < math.inf)) | (
        (both.gap == shifted_in(-math.inf, both.gap)) & (both.gap < math.inf)
    )
    return _inserted(nearest, more) if bits_of(is_tied) else both


@inlined
def _exchanged(own: Nearest, pattern: int, farther: int) -> Nearest:
    """Of each lane and its partner by a pattern the nearer, but for the lanes with a bit in `farther`."""
    partner = swapped(own.gap, pattern)
    gap = where(flags_of(farther), max(own.gap, partner), min(own.gap, partner))
    return Nearest(gap, where(gap == own.gap, own.tag, swapped(own.tag, pattern)))


@inlined
def _inserted(nearest: Nearest, more: Nearest) -> Nearest:
    """The slow way to merge, which alone puts ties in order. `more` is sorted by gap."""
    gaps, tags = nearest
    for lane in range(count_of(more.gap < math.inf)):
        gap, tag = more.gap[lane], more.tag[lane]
        stays = (gaps < gap) | ((gaps == gap) & (tags > tag))
        tags = where(stays, tags, where(shifted_in(True, stays), tag, shifted_in(tag, tags)))
        gaps = min(gaps, max(shifted_in(gap, gaps), gap))
    return Nearest(gaps, tags)


@inlined
def peers_of(nearest: Nearest, bins: SpatialHash) -> Peers:
    return peers_at(bins.peers, nearest.tag & (_INDICES - 1))


@inlined
def look_at(body: BodyRow, nearest: Nearest, peers: Peers, walls: Walls) -> Near:
    is_there, reach = nearest.gap < math.inf, body.radius + peers.radius
    x, y = peers.x - body.x, peers.y - body.y
    middle_x, middle_y = 0.5 * (body.x + peers.x), 0.5 * (body.y + peers.y)
    hidden = 0
    for lane in range(count_of(is_there)):
        hidden |= is_wall(walls, int(middle_x[lane]), int(middle_y[lane])) << lane
    is_in_view = is_there & flags_of(~hidden)
    return Near(
        nearest.tag & (_INDICES - 1),
        nearest.gap,
        x,
        y,
        reach,
        relation(body, peers),
        is_there,
        is_in_view,
        is_in_view & flags_of(~_beyond_its_stop(body, x, y, reach)),
    )


@helper
def seconds_per_radius(body: BodyRow) -> float:
    """The seconds that a body takes to walk its own radius, within reason."""
    return float(min(max(body.radius / body.top_speed, 0.08), 0.5))


@inlined
def _beyond_its_stop(body: BodyRow, x: Lanes, y: Lanes, reach: Lanes) -> int:
    """For a body on its last few steps, the bits of the neighbours that they do not take it into."""
    beyond = 0
    if body.stop_distance <= _LAST_STEPS_RADII * body.radius:
        dx, dy = with_length(body.desired_vx, body.desired_vy, body.stop_distance)
        for lane in range(LANES):
            least = 0.995 * reach[lane]
            beyond |= (squared_distance_to_segment(x[lane], y[lane], dx, dy) >= least * least) << lane
    return beyond
