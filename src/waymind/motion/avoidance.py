"""Turns each body's wish into a velocity that keeps clear of its neighbours and of the walls.

ORCA alone freezes in a tight crowd, where nobody can move unless another does first. So a body that is
held up swerves, and an impatient one pushes: those of lower rank give ground, and pass the push on.
"""

import math

import numpy as np

from waymind.core.arrays import Row
from waymind.core.jit import helper, inlined, kernel, release_gil_if, retake_gil, trusting
from waymind.core.planar import Pair, capped, norm, with_length
from waymind.level.clearance import offset_from_cell
from waymind.level.walls import Walls, is_wall
from waymind.motion.bodies import HEEDLESS, NOBODY, RESTING, WALKING, Bodies, can_hand_on
from waymind.motion.orca import HALF_PLANE, HalfPlanes, escape, nearest_allowed
from waymind.motion.spatial_hash import Bins, Neighbours, Scratch, find_within, keep_nearest, new_scratch

GRAIN = 700  # bodies that are worth a thread
_MOST_NEIGHBOURS = 8
_MOST_WALLS = 6
# Horizons are the time that it takes a body to walk so many of its radii.
_HORIZON = 6.0  # how far it looks ahead at others that move
_RESTING_HORIZON = 2.5  # and at those that do not, so that it can walk up to them
_WALL_HORIZON = 0.1  # seconds
_LOOKAHEAD = 7.0  # radii
_BERTH = 2.5  # radii: those who would pass wider than this are left out
_ELBOW_ROOM = 1.04  # bodies steer as if this much wider, so that they seldom touch
# Swerves are tangents of half the angle.
_LEAST_SWERVE = 0.01  # enough to break a perfect tie
_FULL_SWERVE = 0.68
_SWERVE_TIME = 6.0
_PUSHING_GAP = 0.6  # radii: how near a push is felt
_HEEDED_GAP = 2.0  # radii: within this, a pusher leaves the avoiding to those it pushes


def new_workspace() -> tuple[Scratch, HalfPlanes]:
    """One thread's working memory."""
    return new_scratch(_MOST_NEIGHBOURS), np.zeros(64, HALF_PLANE)


@kernel
@trusting
def avoid(
    bodies: Bodies,
    bins: Bins,
    walls: Walls,
    scratch: Scratch,
    lines: HalfPlanes,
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
        body.impatience -= dt
        if body.kinematic or body.crossing:
            continue
        vx, vy = body.wish_x, body.wish_y
        if body.solid:
            vx, vy = _among_others(body, slot, bins, walls, scratch, lines, dt)
        change_x, change_y = capped(vx - body.vx, vy - body.vy, body.acceleration * dt)
        body.vx += change_x
        body.vy += change_y
    retake_gil(gil)


@inlined
def _among_others(
    body: Row, slot: int, bins: Bins, walls: Walls, scratch: Scratch, lines: HalfPlanes, dt: float
) -> Pair:
    census, neighbours = bins.census[0], scratch.nearest
    calm = body.manner == RESTING and body.mass >= census.heaviest
    count = _find_neighbours(body, slot, bins, scratch, calm, 2.0 * census.fastest * dt)
    pusher = _pusher_of(body, bins, neighbours, count)
    if count == 0 or (calm and pusher == NOBODY):
        body.swerve = 0.0
        return body.wish_x, body.wish_y
    swerve = _note_blocker(body, bins, neighbours, count, dt)
    if body.manner == HEEDLESS:
        return body.wish_x, body.wish_y
    planes = wall_planes = _keep_off_walls(body, walls, lines, dt)
    wish_x, wish_y = _swerved(body.wish_x, body.wish_y, swerve)
    if pusher != NOBODY:
        wish_x, wish_y = _give_ground(body, bins.peers[pusher], lines[planes])
        planes += 1
    pushes = pusher != NOBODY or body.impatience > 0.0
    for neighbour in range(count):
        peer = bins.peers[neighbours[neighbour].peer]
        pushed = pushes and peer.pliant and peer.rank < body.rank
        if neighbours[neighbour].peer == pusher or (
            pushed and neighbours[neighbour].gap < _HEEDED_GAP * body.radius
        ):
            continue
        if not is_wall(walls, int(0.5 * (body.x + peer.x)), int(0.5 * (body.y + peer.y))):
            planes += _keep_off_peer(body, peer, lines[planes], dt)
    if planes == wall_planes and not pushes:
        return body.wish_x, body.wish_y
    vx, vy = nearest_allowed(lines, planes, wish_x, wish_y, body.top_speed)
    body.nudged = body.manner == RESTING and (vx != 0.0 or vy != 0.0)
    if pushes:
        body.push_x, body.push_y = vx, vy
    return vx, vy


@inlined
def _find_neighbours(body: Row, slot: int, bins: Bins, scratch: Scratch, calm: bool, closing: float) -> int:
    """List the nearest of those who are close or on course to be, and note whom the body could touch."""
    reach = max(closing, (_PUSHING_GAP if calm else _LOOKAHEAD) * body.radius)
    found = find_within(
        bins, slot, body.x, body.y, body.radius + reach + bins.census[0].widest, scratch.found
    )
    horizon, margin = _HORIZON * _beat(body), body.radius + max(closing, _BERTH * body.radius)
    here_x, here_y, wish_x, wish_y, kept = body.x, body.y, body.wish_x, body.wish_y, 0
    for index in scratch.found[:found]:
        peer = bins.peers[np.uint32(index)]
        dx, dy = (wish_x - peer.vx) * horizon, (wish_y - peer.vy) * horizon
        x, y = peer.x - here_x, peer.y - here_y
        share = min(max((x * dx + y * dy) / (dx * dx + dy * dy + 1e-30), 0.0), 1.0)
        scratch.found[np.uint64(kept)] = index
        kept += (x - share * dx) ** 2 + (y - share * dy) ** 2 < (margin + peer.radius) ** 2
    count = keep_nearest(bins, scratch, kept, here_x, here_y, body.radius, reach)
    touching = 0
    while touching < count and scratch.nearest[touching].gap < closing:
        body.contacts[min(touching, len(body.contacts) - 1)] = bins.peers[scratch.nearest[touching].peer].slot
        touching += 1
    body.contact_count, body.crowded = touching, touching > 0
    return count


@inlined
def _pusher_of(body: Row, bins: Bins, neighbours: Neighbours, count: int) -> int:
    """The highest in rank of those who push this body, whose rank it inherits to push others with."""
    pusher = NOBODY
    for neighbour in range(count if body.pliant else 0):
        if neighbours[neighbour].gap >= _PUSHING_GAP * body.radius:
            break
        peer = bins.peers[neighbours[neighbour].peer]
        x, y = body.x - peer.x, body.y - peer.y
        if peer.pushes and peer.rank > body.rank + 1 and can_hand_on(peer.rank):
            if x * peer.push_x + y * peer.push_y > 0.1 * norm(x, y) * norm(peer.push_x, peer.push_y):
                pusher, body.rank = neighbours[neighbour].peer, peer.rank - 1
    return pusher


@helper
def _give_ground(body: Row, pusher: Row, plane: Row) -> Pair:
    """Fill in the half-plane that keeps ahead of a push. Returns a wish that steps out of its line."""
    plane.x, plane.y = with_length(body.x - pusher.x, body.y - pusher.y, 1.0)
    plane.least = min(plane.x * pusher.push_x + plane.y * pusher.push_y, body.top_speed)
    side = math.copysign(0.5 * body.top_speed, plane.y * pusher.push_x - plane.x * pusher.push_y)
    aside_x, aside_y = with_length(-np.float64(pusher.push_y), np.float64(pusher.push_x), side)
    return 0.5 * body.wish_x + aside_x, 0.5 * body.wish_y + aside_y


@inlined
def _note_blocker(body: Row, bins: Bins, neighbours: Neighbours, count: int, dt: float) -> float:
    """Find who is in the way, and return the angle by which to try going round them."""
    wish = norm(body.wish_x, body.wish_y)
    hand = 0.0
    for neighbour in range(count if wish > 0.0 else 0):
        peer = bins.peers[neighbours[neighbour].peer]
        ahead = ((peer.x - body.x) * body.wish_x + (peer.y - body.y) * body.wish_y) / wish
        aside = ((peer.y - body.y) * body.wish_x - (peer.x - body.x) * body.wish_y) / wish
        if ahead > 0.0 and abs(aside) < (body.radius + peer.radius) * _ELBOW_ROOM:
            body.blocker = peer.slot
            if peer.manner != WALKING:
                hand = -1.0 if aside > 0.0 else 1.0
            elif peer.vx * body.wish_x + peer.vy * body.wish_y < 0.3 * wish * wish:
                hand = 1.0  # everyone passes on one side, which turns a jam into a roundabout
            break
    held_up = hand != 0.0 and body.vx * body.wish_x + body.vy * body.wish_y < 0.6 * wish * wish
    # Round those who stand, it keeps to the side that it first chose, and so follows their outline.
    if body.swerve == 0.0 or (hand != 0.0 and bins.peers[neighbours[0].peer].manner == WALKING):
        body.hand = hand
    body.swerve = min(max(body.swerve + (dt if held_up else -dt) / (_SWERVE_TIME * _beat(body)), 0.0), 1.0)
    if wish < body.top_speed * 0.99:  # it is braking for its goal, or for a bend
        return float(body.hand * _LEAST_SWERVE)
    return float(body.hand * (_LEAST_SWERVE + _FULL_SWERVE * body.swerve))


@inlined
def _keep_off_peer(body: Row, peer: Row, plane: Row, dt: float) -> int:
    """Fill in a half-plane for one neighbour. Returns 0 if none is needed."""
    share = _share_of_effort(body, peer)
    if share == 0.0:
        return 0
    x, y = peer.x - body.x, peer.y - body.y
    reach, horizon = (body.radius + peer.radius) * _ELBOW_ROOM, _HORIZON * _beat(body)
    if x * x + y * y <= reach * reach:
        horizon = max(dt, _WALL_HORIZON)
    elif peer.manner == RESTING:
        horizon = _RESTING_HORIZON * _beat(body)
    plane.x, plane.y, depth = escape(x, y, body.vx - peer.vx, body.vy - peer.vy, reach, horizon)
    plane.least = body.vx * plane.x + body.vy * plane.y + share * depth
    return 1


@helper
def _swerved(x: float, y: float, swerve: float) -> Pair:
    """Turned by the angle whose half has this tangent, which takes no sine or cosine."""
    scale = 1.0 / (1.0 + swerve * swerve)
    cos, sin = (1.0 - swerve * swerve) * scale, 2.0 * swerve * scale
    return x * cos - y * sin, x * sin + y * cos


@helper
def _beat(body: Row) -> float:
    """The seconds that a body takes to walk its own radius, within reason."""
    return float(min(max(body.radius / body.top_speed, 0.08), 0.5))


@helper
def _share_of_effort(body: Row, peer: Row) -> float:
    """How much of the avoiding falls to this body. The heavier of two has right of way."""
    if body.manner == RESTING:
        return 1.0 if peer.manner != RESTING and peer.mass > body.mass else 0.0
    if peer.manner == HEEDLESS or (peer.manner == RESTING and peer.mass >= body.mass):
        return 1.0
    return 0.5 if peer.mass == body.mass else 1.0 / (1.0 + float(body.mass / peer.mass))


@inlined
def _keep_off_walls(body: Row, walls: Walls, planes: HalfPlanes, dt: float) -> int:
    """Fill in a half-plane for each face or corner that is close. Returns their number."""
    horizon = max(dt, _WALL_HORIZON)
    reach = body.radius + min(body.top_speed * horizon, 1.0)
    if body.radius + body.room >= reach:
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
