"""Turns each body's desired velocity into one that keeps clear of its neighbours and of the walls.

ORCA alone deadlocks in a tight crowd, where nobody can move unless another does first. So a body that is
held up swerves, and may be told to push: those of lower rank give ground, and pass the push on.
"""

import math

import numpy as np

from waymind.core.arrays import new_table
from waymind.core.jit import helper, inlined, kernel, release_gil_if, retake_gil, trusting
from waymind.core.planar import Pair, capped, norm, with_length
from waymind.level.clearance import disc_fits, offset_from_cell, squared_distance_to_segment
from waymind.level.walls import Walls, is_wall
from waymind.motion.bodies import (
    NOBODY,
    RESTING,
    UNAVOIDING,
    WALKING,
    Bodies,
    BodyRow,
    can_hand_on,
    gives_ground_to,
)
from waymind.motion.neighbours import HORIZON_RADII, PUSHING_GAP_RADII, find_neighbours, seconds_per_radius
from waymind.motion.orca import HalfPlaneRow, HalfPlanes, escape, solve_half_planes
from waymind.motion.peers import PeerRow
from waymind.motion.spatial_hash import (
    Neighbours,
    QueryScratch,
    SpatialHash,
    new_scratch,
)

GRAIN = 700  # bodies that are worth a thread
_MOST_NEIGHBOURS = 8
_MOST_WALLS = 6
_RESTING_HORIZON_RADII = 2.5  # shorter for those who stand, so that it can walk up to them
_WALL_HORIZON_SECONDS = 0.1
_LAST_STEPS_RADII = 4.0
_IN_STEP_SHARE = 0.1  # of its desired velocity
_RADIUS_MARGIN = 1.04  # bodies steer as if this much wider, so that they seldom touch
# Swerves are tangents of half the angle.
_LEAST_SWERVE = 0.01  # enough to break a perfect tie
_FULL_SWERVE = 0.68
_SWERVE_RADII = 6.0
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
        body.rank, body.push_x, body.push_y = body.own_rank, 0.0, 0.0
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
    pusher = _inherit_push(body, bodies, bins, neighbours, count)
    if count == 0 or (calm and pusher == NOBODY):
        body.swerve = 0.0
        return body.desired_vx, body.desired_vy
    swerve = _note_blocker(body, bins, walls, neighbours, count, dt)
    if body.avoid_mode == UNAVOIDING:
        return body.desired_vx, body.desired_vy
    plane_count = wall_count = _keep_off_walls(body, walls, planes, dt)
    desired_vx, desired_vy = _swerved(body.desired_vx, body.desired_vy, swerve)
    if pusher != NOBODY:
        desired_vx, desired_vy = _give_ground(body, bins.peers[pusher], planes[plane_count])
        plane_count += 1
    pushes = pusher != NOBODY or body.push_seconds > 0.0
    for neighbour in range(count):
        peer = bins.peers[neighbours[neighbour].peer]
        other = bodies[peer.slot]  # only what this pass does not write is read of it
        pushed = pushes and peer.pushable and peer.rank < body.rank and gives_ground_to(other, body)
        if neighbours[neighbour].peer == pusher or (
            pushed and neighbours[neighbour].gap < _CLEARING_GAP_RADII * body.radius
        ):
            continue
        if not is_wall(walls, int(0.5 * (body.x + peer.x)), int(0.5 * (body.y + peer.y))):
            plane_count += _keep_off_peer(
                body, peer, _share_of_effort(body, peer, other), planes[plane_count], dt
            )
    if plane_count == wall_count and not pushes:
        return body.desired_vx, body.desired_vy
    vx, vy = solve_half_planes(planes, plane_count, desired_vx, desired_vy, body.top_speed)
    body.nudged = body.avoid_mode == RESTING and (vx != 0.0 or vy != 0.0)
    if pushes:
        body.push_x, body.push_y = vx, vy
    return vx, vy


@inlined
def _inherit_push(
    body: BodyRow, bodies: Bodies, bins: SpatialHash, neighbours: Neighbours, count: int
) -> int:
    """Take on the rank of the highest who pushes this body, to push others with. Returns that peer."""
    pusher = NOBODY
    for neighbour in range(count if body.pushable else 0):
        if neighbours[neighbour].gap >= PUSHING_GAP_RADII * body.radius:
            break
        peer = bins.peers[neighbours[neighbour].peer]
        x, y = body.x - peer.x, body.y - peer.y
        if (
            peer.pushes
            and peer.rank > body.rank + 1
            and can_hand_on(peer.rank)
            and gives_ground_to(body, bodies[peer.slot])
        ):
            if x * peer.push_x + y * peer.push_y > 0.1 * norm(x, y) * norm(peer.push_x, peer.push_y):
                pusher, body.rank = neighbours[neighbour].peer, peer.rank - 1
    return pusher


@helper
def _give_ground(body: BodyRow, pusher: PeerRow, plane: HalfPlaneRow) -> Pair:
    """Fill in the half-plane that keeps ahead of a push. Returns a velocity that steps out of its line."""
    plane.x, plane.y = with_length(body.x - pusher.x, body.y - pusher.y, 1.0)
    plane.least = min(plane.x * pusher.push_x + plane.y * pusher.push_y, body.top_speed)
    side = math.copysign(0.5 * body.top_speed, plane.y * pusher.push_x - plane.x * pusher.push_y)
    aside_x, aside_y = with_length(-np.float64(pusher.push_y), np.float64(pusher.push_x), side)
    return 0.5 * body.desired_vx + aside_x, 0.5 * body.desired_vy + aside_y


@inlined
def _note_blocker(
    body: BodyRow, bins: SpatialHash, walls: Walls, neighbours: Neighbours, count: int, dt: float
) -> float:
    """Find who is in the way, and return the swerve by which to try going round them."""
    desired_speed = norm(body.desired_vx, body.desired_vy)
    pass_side = 0.0
    for neighbour in range(count if desired_speed > 0.0 else 0):
        peer = bins.peers[neighbours[neighbour].peer]
        ahead = ((peer.x - body.x) * body.desired_vx + (peer.y - body.y) * body.desired_vy) / desired_speed
        aside = ((peer.y - body.y) * body.desired_vx - (peer.x - body.x) * body.desired_vy) / desired_speed
        if ahead > 0.0 and abs(aside) < (body.radius + peer.radius) * _RADIUS_MARGIN:
            if _is_beyond_its_stop(body, peer):
                continue
            body.blocker = peer.slot
            if peer.avoid_mode != WALKING:
                pass_side = _roomier_side(body, peer, walls, -1.0 if aside > 0.0 else 1.0)
            elif peer.vx * body.desired_vx + peer.vy * body.desired_vy < 0.3 * desired_speed * desired_speed:
                pass_side = 1.0  # everyone passes on one side, which turns a jam into a roundabout
            break
    is_slow = body.vx * body.desired_vx + body.vy * body.desired_vy < 0.6 * desired_speed * desired_speed
    if is_slow and body.blocker == NOBODY:
        body.blocker = _wedging_body(body, bins, neighbours, count)
    # Round those who stand, it keeps to the side that it first chose, and so follows their outline.
    if body.swerve == 0.0 or (pass_side != 0.0 and bins.peers[neighbours[0].peer].avoid_mode == WALKING):
        body.pass_side = pass_side
    change = (dt if is_slow and pass_side != 0.0 else -dt) / (_SWERVE_RADII * seconds_per_radius(body))
    body.swerve = min(max(body.swerve + change, 0.0), 1.0)
    if desired_speed < body.top_speed * 0.99:  # it is braking for its goal, or for a bend
        return float(body.pass_side * _LEAST_SWERVE)
    return float(body.pass_side * (_LEAST_SWERVE + _FULL_SWERVE * body.swerve))


@inlined
def _wedging_body(body: BodyRow, bins: SpatialHash, neighbours: Neighbours, count: int) -> int:
    """The slot of one who is not on its line, but whom a wall or another body turns it into."""
    for neighbour in range(count):
        if neighbours[neighbour].gap >= 0.25 * body.radius:
            break
        peer = bins.peers[neighbours[neighbour].peer]
        x, y = with_length(peer.x - body.x, peer.y - body.y, 2.0)
        if x * body.desired_vx + y * body.desired_vy >= -norm(body.desired_vx, body.desired_vy):  # not behind
            return peer.slot + 0
    return NOBODY


@inlined
def _roomier_side(body: BodyRow, peer: PeerRow, walls: Walls, nearer: float) -> float:
    """The side to pass one who stands on: the nearer, unless a wall leaves room only on the other."""
    x, y = with_length(-body.desired_vy, body.desired_vx, nearer * (body.radius + peer.radius))
    if disc_fits(walls.states, peer.x + x, peer.y + y, body.radius):
        return nearer
    return -nearer if disc_fits(walls.states, peer.x - x, peer.y - y, body.radius) else nearer


@inlined
def _keep_off_peer(body: BodyRow, peer: PeerRow, share: float, plane: HalfPlaneRow, dt: float) -> int:
    """Fill in a half-plane for one neighbour. Returns 0 if none is needed."""
    if share == 0.0 or _is_beyond_its_stop(body, peer):
        return 0
    x, y = peer.x - body.x, peer.y - body.y
    reach, horizon = (body.radius + peer.radius) * _RADIUS_MARGIN, HORIZON_RADII * seconds_per_radius(body)
    if x * x + y * y <= reach * reach or _are_in_step(body, peer):
        horizon = max(dt, _WALL_HORIZON_SECONDS)
    elif peer.avoid_mode == RESTING:
        horizon = _RESTING_HORIZON_RADII * seconds_per_radius(body)
    plane.x, plane.y, depth = escape(x, y, body.vx - peer.vx, body.vy - peer.vy, reach, horizon)
    plane.least = body.vx * plane.x + body.vy * plane.y + share * depth
    return 1


@inlined
def _is_beyond_its_stop(body: BodyRow, peer: PeerRow) -> bool:
    """Whether a body is on its last few steps, and they do not take it into a neighbour."""
    if body.stop_distance > _LAST_STEPS_RADII * body.radius:
        return False
    dx, dy = with_length(body.desired_vx, body.desired_vy, body.stop_distance)
    reach = 0.995 * (body.radius + peer.radius)
    return squared_distance_to_segment(peer.x - body.x, peer.y - body.y, dx, dy) >= reach * reach


@inlined
def _are_in_step(body: BodyRow, peer: PeerRow) -> bool:
    """Whether two desire much the same velocity, so that a difference in their speeds will soon pass."""
    apart = (peer.desired_vx - body.desired_vx) ** 2 + (peer.desired_vy - body.desired_vy) ** 2
    return apart < _IN_STEP_SHARE**2 * (body.desired_vx**2 + body.desired_vy**2)


@helper
def _swerved(x: float, y: float, swerve: float) -> Pair:
    """Turned by the angle whose half has this tangent, which takes no sine or cosine."""
    scale = 1.0 / (1.0 + swerve * swerve)
    cos, sin = (1.0 - swerve * swerve) * scale, 2.0 * swerve * scale
    return x * cos - y * sin, x * sin + y * cos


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
