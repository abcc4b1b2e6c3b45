"""Moves the late bodies: the very fast, and those with too many round them to note.

Each goes in short strides while everyone else stands, so it need only know who is beside its path.
"""

import math
from typing import NamedTuple

from waymind.core.arrays import Ints
from waymind.core.jit import helper, inlined, kernel, trusting
from waymind.core.planar import norm
from waymind.level.walls import Walls
from waymind.motion.bodies import NOBODY, Bodies, BodyRow
from waymind.motion.contact import PARTING_SPEED, ease_apart, gap_between, is_buried, presses_into
from waymind.motion.live_bins import LiveBins, file, file_all, find_live, take_out
from waymind.motion.movement import advance
from waymind.motion.spatial_hash import QueryScratch, SpatialHash, insert_by_gap
from waymind.motion.travel import MOST_TRAVEL_RADII, SLIDE_GAIN

MOST_COLLIDERS = 24
_STRIDE_RADII = 4.0
_BLIND_STRIDE_RADII = 0.5  # too short to pass through anyone
_LEAST_STRIDE_RADII = 0.05
_OPEN_STRIDES = 32  # the most that a move is cut into where there is room
_MOST_STRIDES = 256


class Stride(NamedTuple):
    length: float
    found: int  # how many are within that
    colliders: int  # the nearest of those
    has_all: bool


@kernel
@trusting
def move_the_late(
    bodies: Bodies,
    bins: SpatialHash,
    live: LiveBins,
    walls: Walls,
    bounces: bool,
    scratch: QueryScratch,
    dt: float,
) -> None:
    file_all(live, bins, bodies)
    for slot in range(len(bodies)):
        body = bodies[slot]
        if body.alive and body.late:
            take_out(live, bins, body, slot)
            _move_in_strides(slot, bodies, bins, live, walls, bounces, scratch, dt)
            file(live, bins, body, slot)


@inlined
def _move_in_strides(
    slot: int,
    bodies: Bodies,
    bins: SpatialHash,
    live: LiveBins,
    walls: Walls,
    bounces: bool,
    scratch: QueryScratch,
    dt: float,
) -> None:
    body, left = bodies[slot], dt
    whole = norm(body.vx, body.vy) * dt
    longest = max(_STRIDE_RADII * body.radius, whole / _OPEN_STRIDES)
    is_slow = (
        whole <= MOST_TRAVEL_RADII * body.radius
    )  # or else it would leave one body only to enter another
    for _ in range(_MOST_STRIDES):
        speed = (norm(body.vx, body.vy) + PARTING_SPEED * body.radius) * SLIDE_GAIN
        stride = _look_round(body, bodies, bins, live, scratch, min(longest, speed * left))
        seconds = left if stride.length >= 0.999999 * speed * left else stride.length / speed
        push = ease_apart(body, slot, bodies, scratch.nearest, stride.colliders, seconds)
        minds = not (is_slow and is_buried(body, bodies, scratch.nearest, stride.colliders))
        x, y = body.x, body.y
        count = stride.colliders * minds
        advance(body, bodies, walls, bounces, scratch.nearest, count, push, math.inf, seconds)
        if minds and stride.found > stride.colliders:
            _go_back_if_pressing(body, bodies, scratch.found, stride.found, x, y)
        left -= seconds
        if left <= 0.0 or not stride.has_all:
            break


@inlined
def _look_round(
    body: BodyRow, bodies: Bodies, bins: SpatialHash, live: LiveBins, scratch: QueryScratch, length: float
) -> Stride:
    """List those within a stride, and shorten it if they are too many."""
    while True:
        found, has_all = find_live(live, bins, body.x, body.y, body.radius + length, scratch.found)
        count = 0
        for other in scratch.found[:found]:
            count = insert_by_gap(scratch.nearest, count, gap_between(body, bodies[other]), NOBODY, other)
        is_least = length < _LEAST_STRIDE_RADII * body.radius
        if has_all or is_least or is_buried(body, bodies, scratch.nearest, count):
            break
        length *= 0.5
    if found > count:
        length = min(length, max(scratch.nearest[count - 1].gap, _BLIND_STRIDE_RADII * body.radius))
    return Stride(length, found, count, has_all)


@helper
def _go_back_if_pressing(body: BodyRow, bodies: Bodies, found: Ints, count: int, x: float, y: float) -> None:
    """Undo a stride from (x, y) that has met one who was not among its colliders."""
    for index in range(count):
        if presses_into(body, bodies[found[index]], x, y, body.x, body.y):
            body.x, body.y, body.vx, body.vy, body.clearance = x, y, 0.0, 0.0, 0.0
            return
