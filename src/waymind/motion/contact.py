"""What the bodies round one make of its move: they push it out, turn it aside or stop it."""

import math

from waymind.core.jit import helper, inlined
from waymind.core.planar import Pair, capped, norm
from waymind.level.clearance import squared_distance_to_segment
from waymind.motion.bodies import Bodies, BodyRow
from waymind.motion.spatial_hash import Neighbours, direction_apart

PARTING_SPEED = 8.0  # radii a second, for bodies that were placed on top of each other
_OVERLAP_SHARE = 0.01  # of the lesser radius, by which two bodies may press into each other


@inlined
def gap_between(body: BodyRow, other: BodyRow) -> float:
    return norm(other.x - body.x, other.y - body.y) - body.radius - other.radius


@helper
def _most_overlap(body: BodyRow, other: BodyRow) -> float:
    return _OVERLAP_SHARE * min(body.radius, other.radius)


@inlined
def ease_apart(
    body: BodyRow, slot: int, bodies: Bodies, colliders: Neighbours, count: int, dt: float
) -> Pair:
    """Return the move that eases a body out of those that it lies in, and note if a crossing nudges it."""
    push_x = push_y = 0.0
    for index in range(count if body.mass < math.inf and not body.holds else 0):
        other, depth = bodies[colliders[index].slot], -colliders[index].gap
        if depth > 2.0 * _most_overlap(body, other):
            dx, dy = body.x - other.x, body.y - other.y
            away_x, away_y = direction_apart(dx, dy, norm(dx, dy), slot, colliders[index].slot)
            is_fixed = other.kinematic or other.crossing or other.holds
            share = 1.0 if is_fixed else min(other.mass / body.mass, 1.0)
            body.nudged |= other.crossing
            push_x += away_x * depth * share
            push_y += away_y * depth * share
    return capped(push_x, push_y, PARTING_SPEED * body.radius * dt)


@inlined
def is_buried(body: BodyRow, bodies: Bodies, colliders: Neighbours, count: int) -> bool:
    """Whether a body lies deeper in another than pressing can bring about.

    It then moves as if alone, or those round a heap, who only touch, would hold it in like a shell.
    """
    for index in range(count):
        if -colliders[index].gap > 4.0 * _most_overlap(body, bodies[colliders[index].slot]):
            return True
    return False


@inlined
def deflected(body: BodyRow, bodies: Bodies, colliders: Neighbours, count: int, dx: float, dy: float) -> Pair:
    """A move, less whatever would take it into other bodies."""
    for _ in range(3):
        is_clear = True
        for index in range(count):
            other = bodies[colliders[index].slot]
            x, y, reach = other.x - body.x, other.y - body.y, body.radius + other.radius
            if squared_distance_to_segment(x, y, dx, dy) < reach * reach and norm(x, y) > 0.0:
                distance = norm(x, y)
                excess = max((dx * x + dy * y) / distance - max(distance - reach, 0.0), 0.0)
                dx, dy, is_clear = dx - excess * x / distance, dy - excess * y / distance, False
        if is_clear:
            break
    return dx, dy


@inlined
def presses_into_any(
    body: BodyRow, bodies: Bodies, colliders: Neighbours, count: int, x: float, y: float
) -> bool:
    for index in range(count):
        if presses_into(body, bodies[colliders[index].slot], body.x, body.y, x, y):
            return True
    return False


@helper
def presses_into(body: BodyRow, other: BodyRow, from_x: float, from_y: float, x: float, y: float) -> bool:
    """Whether a move makes a new overlap."""
    least = body.radius + other.radius - _most_overlap(body, other)
    after = (other.x - x) ** 2 + (other.y - y) ** 2
    return after < least * least and after < (other.x - from_x) ** 2 + (other.y - from_y) ** 2
