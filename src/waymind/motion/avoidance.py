"""Turns each body's desired velocity into one that keeps clear of its neighbours and of the walls.

A body queues behind those who go its way, and avoids the rest by ORCA. That alone deadlocks in a tight
crowd, where nobody can move unless another does first, so a body also keeps right, swerves and pushes.
"""

import math

from waymind.core.arrays import new_table
from waymind.core.jit import inlined, kernel, release_gil_if, retake_gil, trusting
from waymind.core.planar import Pair, capped, norm
from waymind.level.clearance import offset_from_cell
from waymind.level.walls import Walls, is_wall
from waymind.motion.blockers import note_blocker, swerved_desire
from waymind.motion.bodies import LOWEST_RANK, NOBODY, RESTING, UNAVOIDING, Bodies, BodyRow, gives_ground_to
from waymind.motion.neighbours import (
    HORIZON_RADII,
    RADIUS_MARGIN,
    find_neighbours,
    is_behind_wall,
    is_beyond_its_stop,
    seconds_per_radius,
)
from waymind.motion.orca import HalfPlaneRow, HalfPlanes, escape, solve_half_planes
from waymind.motion.peers import PeerRow
from waymind.motion.precedence import FOLLOWS, LEADS, relation
from waymind.motion.pushing import give_ground, inherit_push
from waymind.motion.queueing import keep_behind, keep_time_gap, without_jostling
from waymind.motion.spatial_hash import NeighbourRow, QueryScratch, SpatialHash, new_scratch
from waymind.motion.streams import is_among_streams, measure_stream, sidestep, watch_for_oncoming

GRAIN = 700  # bodies that are worth a thread
_MOST_NEIGHBOURS = 8
_MOST_WALLS = 6
_RESTING_HORIZON_RADII = 2.5  # shorter for those who stand, so that it can walk up to them
_WALL_HORIZON_SECONDS = 0.1
_IN_STEP_SHARE = 0.1  # of its desired velocity
_CLEARING_GAP_RADII = 2.0  # within this, a pusher leaves the avoiding to those it pushes


def new_workspace() -> tuple[QueryScratch, HalfPlanes]:
    """One thread's working memory."""
    return new_scratch(_MOST_NEIGHBOURS), new_table(HalfPlaneRow, 64)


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
        slot = bins.peers[index].slot + 0
        body = bodies[slot]
        body.blocker, body.crowded, body.nudged = NOBODY, False, False
        body.rank = LOWEST_RANK if body.waits else body.own_rank
        body.push_x, body.push_y, body.waits = 0.0, 0.0, False
        body.push_seconds -= dt
        if body.kinematic or body.crossing:
            continue
        vx, vy = body.desired_vx, body.desired_vy
        if body.solid:
            vx, vy = _avoid_neighbours(bodies, slot, bins, walls, scratch, planes, dt)
        change_x, change_y = capped(vx - body.vx, vy - body.vy, body.acceleration * dt)
        body.vx += change_x
        body.vy += change_y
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
    body, summary, neighbours = bodies[slot], bins.summary[0], scratch.nearest
    calm = body.avoid_mode == RESTING and body.mass >= summary.heaviest
    count = find_neighbours(body, slot, bins, scratch, calm, dt)
    pusher = inherit_push(body, bodies, bins, neighbours, count)
    is_streaming = (body.way_x != 0.0 or body.way_y != 0.0) and is_among_streams(
        body, bins, neighbours, count
    )
    measure_stream(body, bins, neighbours, count * is_streaming)
    watch_for_oncoming(body, bins, walls, neighbours, count * is_streaming, dt)
    if count == 0 or (calm and pusher == NOBODY):
        body.swerve = 0.0
        return body.desired_vx, body.desired_vy
    for neighbour in range(count):
        neighbours[neighbour].relation = relation(body, bins.peers[neighbours[neighbour].peer])
    found = note_blocker(body, bins, walls, neighbours, count, dt)
    is_queueing = found != NOBODY and neighbours[found].relation == FOLLOWS
    body.waits = is_queueing and bins.peers[neighbours[found].peer].rank == LOWEST_RANK
    if body.avoid_mode == UNAVOIDING:
        return body.desired_vx, body.desired_vy
    plane_count = wall_count = _keep_off_walls(body, walls, planes, dt)
    is_standing = body.desired_vx == 0.0 and body.desired_vy == 0.0
    desired_vx, desired_vy = sidestep(body) if is_standing else swerved_desire(body, walls)
    if pusher != NOBODY:
        desired_vx, desired_vy = give_ground(body, bins.peers[pusher], planes[plane_count])
        plane_count += 1
    pushes = pusher != NOBODY or body.push_seconds > 0.0
    for neighbour in range(count):
        near = neighbours[neighbour]
        peer = bins.peers[near.peer]
        if near.peer != pusher and near.relation != LEADS and not is_behind_wall(body, peer, walls):
            plane_count += _mind(body, near, peer, bodies[peer.slot], pushes, planes[plane_count], dt)
    vx, vy = body.desired_vx, body.desired_vy
    if plane_count > wall_count or pushes:
        vx, vy = solve_half_planes(planes, plane_count, desired_vx, desired_vy, body.top_speed)
    if is_queueing and is_streaming and pusher == NOBODY:
        vx, vy = without_jostling(body, vx, vy, desired_vx, desired_vy)
    if body.time_gap > 0.0 and pusher == NOBODY:
        vx, vy = keep_time_gap(body, bins, neighbours, count, vx, vy)
    body.nudged = body.avoid_mode == RESTING and (vx != 0.0 or vy != 0.0)
    if pushes:
        body.push_x, body.push_y = vx, vy
    return vx, vy


@inlined
def _mind(
    body: BodyRow,
    near: NeighbourRow,
    peer: PeerRow,
    other: BodyRow,
    pushes: bool,
    plane: HalfPlaneRow,
    dt: float,
) -> int:
    """Fill in a half-plane for one neighbour, or return 0. Of `other`, only what this pass keeps is read."""
    if near.relation == FOLLOWS:
        return keep_behind(body, peer, near.gap, plane, dt)
    is_pushed = pushes and peer.pushable and peer.rank < body.rank and gives_ground_to(other, body)
    if is_pushed and near.gap < _CLEARING_GAP_RADII * body.radius:
        return 0
    return _keep_off_peer(body, peer, _share_of_effort(body, peer, other), plane, dt)


@inlined
def _keep_off_peer(body: BodyRow, peer: PeerRow, share: float, plane: HalfPlaneRow, dt: float) -> int:
    if share == 0.0 or is_beyond_its_stop(body, peer):
        return 0
    x, y = peer.x - body.x, peer.y - body.y
    reach, horizon = (body.radius + peer.radius) * RADIUS_MARGIN, HORIZON_RADII * seconds_per_radius(body)
    if x * x + y * y <= reach * reach or _are_in_step(body, peer):
        horizon = max(dt, _WALL_HORIZON_SECONDS)
    elif peer.avoid_mode == RESTING:
        horizon = _RESTING_HORIZON_RADII * seconds_per_radius(body)
    plane.x, plane.y, depth = escape(x, y, body.vx - peer.vx, body.vy - peer.vy, reach, horizon)
    plane.least = body.vx * plane.x + body.vy * plane.y + share * depth
    return 1


@inlined
def _are_in_step(body: BodyRow, peer: PeerRow) -> bool:
    """Whether two desire much the same velocity, so that a difference in their speeds will soon pass."""
    apart = (peer.desired_vx - body.desired_vx) ** 2 + (peer.desired_vy - body.desired_vy) ** 2
    return apart < _IN_STEP_SHARE**2 * (body.desired_vx**2 + body.desired_vy**2)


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
