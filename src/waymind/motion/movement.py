"""Moves and turns bodies, so that none enters a wall or another body."""

import math

from waymind.core.jit import helper, inlined, kernel, release_gil_if, retake_gil, trusting
from waymind.core.planar import Pair, capped, norm, turned
from waymind.level.clearance import squared_distance_to_segment
from waymind.level.walls import Walls, nearest_wall
from waymind.motion.bodies import UNAVOIDING, Bodies, BodyRow
from waymind.motion.spatial_hash import Neighbours, QueryScratch, SpatialHash, direction_apart, find_nearest
from waymind.motion.wall_collision import slide

GRAIN = 4000  # bodies that are worth a thread
MOST_COLLIDERS = 24
_CLEARANCE_CELLS = 1.5  # cells round a body that it measures its clearance in
_OVERLAP_SHARE = 0.005  # the share of their radii by which two bodies may press into each other
_LEAST_ALIGNMENT = 0.8  # a cosine: for a sharper turn, a body that cannot strafe stops
_PARTING_SPEED = 8.0  # radii a second, for bodies that were placed on top of each other


@kernel
@trusting
def move(
    bodies: Bodies,
    bins: SpatialHash,
    walls: Walls,
    bounces: bool,
    scratch: QueryScratch,
    crowded: bool,
    dt: float,
    start: int,
    stop: int,
) -> int:
    """Move the bodies in a range of slots that are, or are not, crowded. Returns how many others there are.

    Those with room to spare may move all at once. The crowded must go one at a time, each against
    where the others are by then, which is why no two can end up overlapping.
    """
    gil = release_gil_if(stop - start >= GRAIN)
    others = 0
    for slot in range(start, stop):
        body = bodies[slot]
        if body.crowded != crowded:
            others += 1
        elif body.alive:
            has_turned = False
            if not (body.kinematic or body.crossing):
                count = _find_colliders(body, slot, bins, scratch, dt) if crowded else 0
                has_turned = _advance(body, slot, bodies, walls, bounces, scratch.nearest, count, dt)
            if not has_turned:
                _turn(body, dt)
    retake_gil(gil)
    return others


@inlined
def _find_colliders(body: BodyRow, slot: int, bins: SpatialHash, scratch: QueryScratch, dt: float) -> int:
    """List the slots of the bodies that this one could touch. Avoidance has noted them, if they are few."""
    if body.collider_count <= len(body.colliders):
        for index in range(body.collider_count):
            scratch.nearest[index].peer = body.colliders[index]
        return int(body.collider_count + 0)
    summary = bins.summary[0]
    reach = 2.0 * (summary.fastest + _PARTING_SPEED * summary.widest) * dt
    count = find_nearest(bins, slot, body.x, body.y, body.radius, reach, scratch)
    for index in range(count):
        scratch.nearest[index].peer = bins.peers[scratch.nearest[index].peer].slot
    return count


@inlined
def _advance(
    body: BodyRow,
    slot: int,
    bodies: Bodies,
    walls: Walls,
    bounces: bool,
    colliders: Neighbours,
    count: int,
    dt: float,
) -> bool:
    """Move a body. Returns whether it had to turn for that, as one does that cannot strafe."""
    rows, columns = walls.states.shape
    dx, dy = body.vx * dt, body.vy * dt
    if bounces:
        dx, body.vx = _bounced(body.x, dx, body.vx, body.radius, columns)
        dy, body.vy = _bounced(body.y, dy, body.vy, body.radius, rows)
    push_x, push_y = _ease_apart(body, slot, bodies, colliders, count, dt)
    dx, dy = dx + push_x, dy + push_y
    if _is_buried(body, bodies, colliders, count):
        count = 0  # or those round a heap, who only touch, would hold it in like a shell
    if dx == 0.0 and dy == 0.0:
        return False
    free_x, free_y = _deflected(body, bodies, colliders, count, dx, dy)
    x, y, hindered = _slide_past_walls(body, walls, free_x, free_y)
    must_turn = not body.strafes and push_x == 0.0 and push_y == 0.0
    if must_turn and not _turn_along(body, x - body.x, y - body.y, dt):
        x, y = _roll_on(body, walls, x - body.x, y - body.y)
        hindered, body.clearance = True, 0.0
    if _presses_into_any(body, bodies, colliders, count, x, y):
        x, y, hindered, body.clearance = body.x, body.y, True, 0.0
    if hindered or free_x != dx or free_y != dy:
        body.vx, body.vy = capped((x - body.x) / dt, (y - body.y) / dt, norm(body.vx, body.vy))
    body.x, body.y = (_wrapped(x, columns), _wrapped(y, rows)) if walls.wraps else (x, y)
    return must_turn and (free_x != 0.0 or free_y != 0.0)


@helper
def _turn_along(body: BodyRow, dx: float, dy: float, dt: float) -> bool:
    """Turn toward the direction of a move. Returns whether the body then faces it."""
    return (dx == 0.0 and dy == 0.0) or _turn_toward(body, math.degrees(math.atan2(dy, dx)), dt)


@helper
def _roll_on(body: BodyRow, walls: Walls, dx: float, dy: float) -> Pair:
    """Where a body gets to with the part of a move that lies straight ahead. A wall stops it."""
    ahead_x, ahead_y = turned(1.0, 0.0, math.radians(body.facing))
    length = dx * ahead_x + dy * ahead_y
    if length < _LEAST_ALIGNMENT * norm(dx, dy):
        return body.x, body.y
    x, y, met = slide(walls, body.x, body.y, ahead_x * length, ahead_y * length, body.radius)
    return (body.x, body.y) if met else (x, y)


@inlined
def _slide_past_walls(body: BodyRow, walls: Walls, dx: float, dy: float) -> tuple[float, float, bool]:
    """Slide, but look at the walls only once the clearance that the body last measured is used up."""
    body.clearance -= norm(dx, dy)
    if body.clearance >= 0.0:
        return body.x + dx, body.y + dy, False
    x, y, met = slide(walls, body.x, body.y, dx, dy, body.radius)
    body.clearance = (
        0.0 if met else max(nearest_wall(walls, x, y, body.radius + _CLEARANCE_CELLS)[0] - body.radius, 0.0)
    )
    return x, y, met


@helper
def _bounced(position: float, move: float, velocity: float, radius: float, size: int) -> Pair:
    """A move and a velocity along one axis, mirrored in the level's edge if they reach it."""
    edge = radius if move < 0.0 else size - radius
    if (position + move - edge) * move > 0.0:
        return 2.0 * (edge - position) - move, -velocity
    return move, velocity


@helper
def _wrapped(position: float, size: int) -> float:
    position -= size * math.floor(position / size)
    return position if 0.0 <= position < size else 0.0  # rounding can land on the far edge


@inlined
def _ease_apart(
    body: BodyRow, slot: int, bodies: Bodies, colliders: Neighbours, count: int, dt: float
) -> Pair:
    """Return the move that eases a body out of those that it lies in, and note if a crossing nudges it."""
    push_x = push_y = 0.0
    for index in range(count if body.mass < math.inf and not body.holds else 0):
        other = bodies[colliders[index].peer]
        dx, dy = body.x - other.x, body.y - other.y
        distance, reach = norm(dx, dy), body.radius + other.radius
        if distance < reach * (1.0 - 2.0 * _OVERLAP_SHARE):
            away_x, away_y = direction_apart(dx, dy, distance, slot, colliders[index].peer)
            is_fixed = other.kinematic or other.crossing or other.holds
            share = 1.0 if is_fixed else min(other.mass / body.mass, 1.0)
            body.nudged |= other.crossing
            push_x += away_x * (reach - distance) * share
            push_y += away_y * (reach - distance) * share
    return capped(push_x, push_y, _PARTING_SPEED * body.radius * dt)


@inlined
def _is_buried(body: BodyRow, bodies: Bodies, colliders: Neighbours, count: int) -> bool:
    """Whether a body lies deeper in another than pressing can bring about."""
    for index in range(count):
        other = bodies[colliders[index].peer]
        if norm(other.x - body.x, other.y - body.y) < (body.radius + other.radius) * (
            1.0 - 4.0 * _OVERLAP_SHARE
        ):
            return True
    return False


@inlined
def _deflected(
    body: BodyRow, bodies: Bodies, colliders: Neighbours, count: int, dx: float, dy: float
) -> Pair:
    """A move, less whatever would take it into other bodies."""
    for _ in range(3):
        for index in range(count):
            other = bodies[colliders[index].peer]
            x, y, reach = other.x - body.x, other.y - body.y, body.radius + other.radius
            distance = norm(x, y)
            if distance > 0.0 and squared_distance_to_segment(x, y, dx, dy) < reach * reach:
                excess = max((dx * x + dy * y) / distance - max(distance - reach, 0.0), 0.0)
                dx, dy = dx - excess * x / distance, dy - excess * y / distance
    return dx, dy


@inlined
def _presses_into_any(
    body: BodyRow, bodies: Bodies, colliders: Neighbours, count: int, x: float, y: float
) -> bool:
    """Whether a move makes a new overlap."""
    for index in range(count):
        other = bodies[colliders[index].peer]
        reach = body.radius + other.radius
        before = norm(other.x - body.x, other.y - body.y)
        if norm(other.x - x, other.y - y) < min(before, reach * (1.0 - _OVERLAP_SHARE)):
            return True
    return False


@helper
def _turn(body: BodyRow, dt: float) -> None:
    """Turn toward where a body was told to look, or else the way it goes or is trying to."""
    target = body.target_facing
    if math.isnan(target):
        x, y = body.vx, body.vy
        steered_by_game = body.avoid_mode == UNAVOIDING and not body.kinematic
        if steered_by_game or x * x + y * y < (0.3 * body.top_speed) ** 2:
            x, y = body.desired_vx, body.desired_vy
        if x * x + y * y <= (0.02 * body.top_speed) ** 2 or (
            body.desired_vx == 0.0 and body.desired_vy == 0.0
        ):
            return
        target = math.degrees(math.atan2(y, x))
    _turn_toward(body, target, dt)


@helper
def _turn_toward(body: BodyRow, target: float, dt: float) -> bool:
    """Returns whether it gets there."""
    turn, most = _signed(target - body.facing), body.turn_rate * dt
    body.facing = target if abs(turn) <= most else _signed(body.facing + math.copysign(most, turn))
    return abs(turn) <= most


@helper
def _signed(degrees: float) -> float:
    """The same angle, from -180 to 180."""
    return degrees - 360.0 * math.floor(degrees / 360.0 + 0.5)
