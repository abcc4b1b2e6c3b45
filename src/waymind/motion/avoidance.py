"""Turns each body's desired velocity into one that keeps clear of its neighbours and of the walls.

A body queues behind those who go its way, and avoids the rest by ORCA. That alone deadlocks in a tight
crowd, where nobody can move unless another does first, so a body also keeps right, swerves and pushes.
"""

import math

import numpy as np

from waymind.core.arrays import new_table
from waymind.core.jit import inlined, kernel, release_gil_if, retake_gil, trailing_zeros, trusting
from waymind.core.jit.prefetch import prefetch
from waymind.core.jit.simd import LANES, Lanes, bits_of, where
from waymind.core.planar import Pair, capped, norm
from waymind.level.clearance import offset_from_cell
from waymind.level.walls import Walls, is_wall
from waymind.motion.blockers import note_blocker, swerved_desire
from waymind.motion.bodies import (
    LOWEST_RANK,
    NOBODY,
    RESTING,
    UNAVOIDING,
    Bodies,
    BodyRow,
    gives_ground_to,
    is_still,
)
from waymind.motion.neighbours import (
    HORIZON_RADII,
    RADIUS_MARGIN,
    Near,
    find_neighbours,
    look_at,
    peers_of,
    seconds_per_radius,
)
from waymind.motion.orca import HalfPlaneRow, HalfPlanes, escape, solve_half_planes
from waymind.motion.peers import PeerRow, Peers
from waymind.motion.precedence import FOLLOWS, LEADS
from waymind.motion.pushing import give_ground, inherit_push
from waymind.motion.queueing import keep_behind, keep_time_gap, without_jostling
from waymind.motion.spatial_hash import QueryScratch, SpatialHash, new_scratch, slot_ahead
from waymind.motion.streams import heed_streams, leave_streams, sidestep

GRAIN = 700  # bodies that are worth a thread
_MOST_WALLS = 6
_RESTING_HORIZON_RADII = 2.5  # shorter for those who stand, so that it can walk up to them
_WALL_HORIZON_SECONDS = 0.1
_IN_STEP_SHARE = 0.1  # of its desired velocity
_CLEARING_GAP_RADII = 2.0  # within this, a pusher leaves the avoiding to those it pushes


def new_workspace() -> tuple[QueryScratch, HalfPlanes]:
    """One thread's working memory."""
    return new_scratch(LANES), new_table(HalfPlaneRow, 64)


@kernel
@trusting
def avoid(
    bodies: Bodies,
    bins: SpatialHash,
    walls: Walls,
    scratch: QueryScratch,
    planes: HalfPlanes,
    dt: float,
    start: int,
    stop: int,
) -> None:
    """Accelerate a range of the binned bodies. Each reads the others' old state from the bins."""
    gil = release_gil_if(stop - start >= GRAIN)
    for index in range(start, stop):
        prefetch(bodies[slot_ahead(bins, index)])
        slot = bins.slots[index] + 0
        body = bodies[slot]
        body.is_unchanged = is_still(body)
        body.blocker, body.crowded, body.nudged = NOBODY, False, False
        body.rank = LOWEST_RANK if body.waits else body.own_rank
        body.push_x, body.push_y, body.waits = 0.0, 0.0, False
        body.push_seconds = max(body.push_seconds - dt, 0.0)
        if body.kinematic or body.crossing:
            continue
        vx, vy = body.desired_vx, body.desired_vy
        if body.solid:
            vx, vy = _avoid_neighbours(bodies, slot, bins, walls, scratch, planes, dt)
        change_x, change_y = capped(vx - body.vx, vy - body.vy, body.acceleration * dt)
        body.vx += change_x
        body.vy += change_y
        body.is_unchanged = body.is_unchanged and is_still(body)
    retake_gil(gil)


@inlined
def _avoid_neighbours(
    bodies: Bodies,
    slot: int,
    bins: SpatialHash,
    walls: Walls,
    scratch: QueryScratch,
    planes: HalfPlanes,
    dt: float,
) -> Pair:
    """Note the body's blocker, colliders and pushes, and return the velocity that it should take."""
    body = bodies[slot]
    calm = body.avoid_mode == RESTING and body.mass >= bins.summary[0].heaviest
    nearest = find_neighbours(body, slot, bins, scratch, calm, dt)
    if nearest.gap[0] == math.inf:
        leave_streams(body, dt)
        body.swerve = 0.0
        return body.desired_vx, body.desired_vy
    peers = peers_of(nearest, bins)
    near = look_at(body, nearest, peers, walls)
    pusher = inherit_push(body, bodies, bins, near, peers)
    is_streaming = heed_streams(body, near, peers, dt)
    if calm and pusher == NOBODY:
        body.swerve = 0.0
        return body.desired_vx, body.desired_vy
    found = note_blocker(body, bins, walls, near, dt)
    is_queueing = found != NOBODY and near.relation[found] == FOLLOWS
    body.waits = is_queueing and bins.peers[near.peer[found]].rank == LOWEST_RANK
    if body.avoid_mode == UNAVOIDING:
        return body.desired_vx, body.desired_vy
    plane_count = wall_count = _keep_off_walls(body, walls, planes, dt)
    is_standing = body.desired_vx == 0.0 and body.desired_vy == 0.0
    desired_vx, desired_vy = sidestep(body) if is_standing else swerved_desire(body, walls)
    if pusher != NOBODY:
        desired_vx, desired_vy = give_ground(body, bins.peers[pusher], planes[plane_count])
        plane_count += 1
    pushes = pusher != NOBODY or body.push_seconds > 0.0
    plane_count += _mind(body, bodies, bins, near, peers, pusher, pushes, planes[plane_count:], dt)
    vx, vy = body.desired_vx, body.desired_vy
    if plane_count > wall_count or pushes:
        vx, vy = solve_half_planes(planes, plane_count, desired_vx, desired_vy, body.top_speed)
    if is_queueing and is_streaming and pusher == NOBODY:
        vx, vy = without_jostling(body, vx, vy, desired_vx, desired_vy)
    if body.time_gap > 0.0 and pusher == NOBODY:
        vx, vy = keep_time_gap(body, near, peers, vx, vy)
    body.nudged = body.avoid_mode == RESTING and (vx != 0.0 or vy != 0.0)
    if pushes:
        body.push_x, body.push_y = vx, vy
    return vx, vy


@inlined
def _mind(
    body: BodyRow,
    bodies: Bodies,
    bins: SpatialHash,
    near: Near,
    peers: Peers,
    pusher: int,
    pushes: bool,
    planes: HalfPlanes,
    dt: float,
) -> int:
    """Fill in a half-plane for each neighbour that calls for one. Returns their number."""
    follows, is_apart = near.relation == FOLLOWS, (near.x != 0.0) | (near.y != 0.0)
    is_minded = where(follows, near.is_in_view & is_apart, near.is_before_stop & (near.relation != LEADS))
    x, y, depth = _escape_from(body, near, peers, dt)
    least = body.vx * x + body.vy * y
    if bits_of(follows & is_minded):
        behind_x, behind_y, behind = keep_behind(body, near, peers, dt)
        x, y, least = where(follows, behind_x, x), where(follows, behind_y, y), where(follows, behind, least)
        depth = where(follows, 0.0, depth)
    count, left = 0, bits_of(is_minded & (near.peer != pusher))
    while left:
        lane, left = trailing_zeros(left), left & (left - 1)
        peer, plane = bins.peers[np.uint64(near.peer[lane])], planes[np.uint64(count)]
        other = bodies[np.uint64(peer.slot)]  # of which only what this pass keeps may be read
        share = (
            0.0
            if pushes and _clears(body, peer, other, near.gap[lane])
            else _share_of_effort(body, peer, other)
        )
        plane.x, plane.y, plane.least = x[lane], y[lane], least[lane] + share * depth[lane]
        count += (share != 0.0) | (near.relation[lane] == FOLLOWS)
    return count


@inlined
def _clears(body: BodyRow, peer: PeerRow, other: BodyRow, gap: float) -> bool:
    """Whether a body that pushes leaves the avoiding to another."""
    is_close = gap < _CLEARING_GAP_RADII * body.radius
    return is_close and peer.pushable and peer.rank < body.rank and gives_ground_to(other, body)


@inlined
def _escape_from(body: BodyRow, near: Near, peers: Peers, dt: float) -> tuple[Lanes, Lanes, Lanes]:
    reach = near.reach * RADIUS_MARGIN
    horizon = where(peers.avoid_mode == RESTING, _RESTING_HORIZON_RADII, HORIZON_RADII) * seconds_per_radius(
        body
    )
    is_at_hand = (near.x * near.x + near.y * near.y <= reach * reach) | _are_in_step(body, peers)
    horizon = where(is_at_hand, max(dt, _WALL_HORIZON_SECONDS), horizon)
    return escape(near.x, near.y, body.vx - peers.vx, body.vy - peers.vy, reach, horizon)


@inlined
def _are_in_step(body: BodyRow, peers: Peers) -> Lanes:
    """Whether two desire much the same velocity, so that a difference in their speeds will soon pass."""
    x, y = peers.desired_vx - body.desired_vx, peers.desired_vy - body.desired_vy
    return x * x + y * y < _IN_STEP_SHARE**2 * (body.desired_vx**2 + body.desired_vy**2)


@inlined
def _share_of_effort(body: BodyRow, peer: PeerRow, other: BodyRow) -> float:
    """How much of the avoiding falls to this body. The heavier of two has right of way."""
    if body.avoid_mode == RESTING:
        is_heavier = peer.avoid_mode != RESTING and peer.mass > body.mass
        return 1.0 if is_heavier and not other.holds and gives_ground_to(body, other) else 0.0
    if peer.avoid_mode == UNAVOIDING:
        return 1.0
    if peer.avoid_mode == RESTING and (peer.mass >= body.mass or not gives_ground_to(other, body)):
        return 1.0
    return 0.5 if peer.mass == body.mass else 1.0 / (1.0 + float(body.mass / peer.mass))


@inlined
def _keep_off_walls(body: BodyRow, walls: Walls, planes: HalfPlanes, dt: float) -> int:
    """Fill in a half-plane for each face or corner that is close. Returns their number."""
    horizon = max(dt, _WALL_HORIZON_SECONDS)
    reach = body.radius + min(body.top_speed * horizon, 1.0)
    if body.radius + body.clearance >= reach:
        return 0
    count = 0
    for row in range(math.floor(body.y - reach), math.floor(body.y + reach) + 1):
        for column in range(math.floor(body.x - reach), math.floor(body.x + reach) + 1):
            if count < _MOST_WALLS and is_wall(walls, column, row):
                dx, dy = offset_from_cell(body.x, body.y, column, row)
                distance = norm(dx, dy)
                # A cell is hidden by a neighbour that lies nearer.
                if dx != 0.0 and is_wall(walls, column + (1 if dx > 0.0 else -1), row):
                    continue
                if dy != 0.0 and is_wall(walls, column, row + (1 if dy > 0.0 else -1)):
                    continue
                if 0.0 < distance < reach:
                    plane = planes[count]
                    plane.x, plane.y = dx / distance, dy / distance
                    plane.least = min(body.radius - distance, 0.0) / horizon
                    count += 1
    return count
