"""Moves and turns bodies, so that none enters a wall or another body."""

import math

from waymind.core.arrays import Ints
from waymind.core.jit import helper, inlined, kernel, release_gil_if, retake_gil, trusting
from waymind.core.jit.prefetch import prefetch, prefetch_start
from waymind.core.planar import Pair, capped, norm, turned
from waymind.level.walls import Walls, nearest_wall
from waymind.motion.bodies import UNAVOIDING, Bodies, BodyRow
from waymind.motion.contact import deflected, ease_apart, gap_between, is_buried, presses_into_any
from waymind.motion.spatial_hash import Neighbours
from waymind.motion.travel import longest_move, outruns_travel
from waymind.motion.wall_collision import slide

GRAIN = 4000  # bodies that are worth a thread
_FETCH_AHEAD = 4  # bodies
_CLEARANCE_CELLS = 1.5  # cells round a body that it measures its clearance in
_LEAST_ALIGNMENT = 0.8  # a cosine: for a sharper turn, a body that cannot strafe stops


@kernel
@trusting
def move(
    bodies: Bodies,
    walls: Walls,
    bounces: bool,
    colliders: Neighbours,
    waiting: Ints,
    crowded: bool,
    dt: float,
    start: int,
    stop: int,
) -> tuple[int, int]:
    """Move those with room in a range of slots, or else the crowded in a range of `waiting`.

    Those with room to spare may move all at once. The crowded must go one at a time, each against
    where the others are by then, which is why no two can end up overlapping. The late are left.
    Returns the range of `waiting` in which it has listed those who have yet to move.
    """
    gil = release_gil_if(stop - start >= GRAIN)
    end = start
    for index in range(start, stop):
        slot = waiting[index] if crowded else index
        ahead = min(index + 2 * _FETCH_AHEAD, stop - 1)
        prefetch(bodies[waiting[ahead] if crowded else ahead])
        if crowded:
            _fetch_colliders(bodies[waiting[min(index + _FETCH_AHEAD, stop - 1)]], bodies)
        body = bodies[slot]
        if body.alive:
            if body.crowded == crowded and not body.late:
                _move_or_wait(body, slot, bodies, walls, bounces, colliders, dt)
            waiting[end] = slot
            end += body.late | (body.crowded & (not crowded))
    retake_gil(gil)
    return start, end


@inlined
def _fetch_colliders(body: BodyRow, bodies: Bodies) -> None:
    """Most have one or two. Any row will do in place of one that it lacks."""
    for index in range(2):
        prefetch_start(bodies[body.colliders[index] * (index < body.collider_count)])


@inlined
def _move_or_wait(
    body: BodyRow, slot: int, bodies: Bodies, walls: Walls, bounces: bool, colliders: Neighbours, dt: float
) -> None:
    if body.kinematic or body.crossing:
        _turn(body, dt)
    elif outruns_travel(body, dt):
        body.late = True
    else:
        count = body.collider_count * body.crowded
        for index in range(count):
            other = body.colliders[index]
            colliders[index].slot, colliders[index].gap = other, gap_between(body, bodies[other])
        # A push is cut short, and makes nobody late: out of turn, one could rattle between two for ever.
        push = ease_apart(body, slot, bodies, colliders, count, dt)
        count *= not is_buried(body, bodies, colliders, count)
        advance(body, bodies, walls, bounces, colliders, count, push, longest_move(body), dt)


@inlined
def advance(
    body: BodyRow,
    bodies: Bodies,
    walls: Walls,
    bounces: bool,
    colliders: Neighbours,
    count: int,
    push: Pair,
    longest: float,
    dt: float,
) -> None:
    """Move a body by its velocity and a push, as far as the walls and its colliders let it, and turn it."""
    rows, columns = walls.states.shape
    dx, dy = body.vx * dt, body.vy * dt
    if bounces:
        dx, body.vx = _bounced(body.x, dx, body.vx, body.radius, columns)
        dy, body.vy = _bounced(body.y, dy, body.vy, body.radius, rows)
    dx, dy = capped(dx + push[0], dy + push[1], longest)
    has_turned = False
    if dx != 0.0 or dy != 0.0:
        body.is_unchanged = False
        free_x, free_y = deflected(body, bodies, colliders, count, dx, dy)
        x, y, hindered = _slide_past_walls(body, walls, free_x, free_y)
        must_turn = not body.strafes and push[0] == 0.0 and push[1] == 0.0
        if must_turn and not _turn_along(body, x - body.x, y - body.y, dt):
            x, y = _roll_on(body, walls, x - body.x, y - body.y)
            hindered, body.clearance = True, 0.0
        if presses_into_any(body, bodies, colliders, count, x, y):
            x, y, hindered, body.clearance = body.x, body.y, True, 0.0
        if hindered or free_x != dx or free_y != dy:
            body.vx, body.vy = capped((x - body.x) / dt, (y - body.y) / dt, norm(body.vx, body.vy))
        body.x, body.y = (_wrapped(x, columns), _wrapped(y, rows)) if walls.wraps else (x, y)
        has_turned = must_turn and (free_x != 0.0 or free_y != 0.0)
    if not has_turned:
        _turn(body, dt)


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
    if abs(degrees) < 179.0:  # as most are, and division is slow
        return degrees
    return degrees - 360.0 * math.floor(degrees / 360.0 + 0.5)
