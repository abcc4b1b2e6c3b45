"""How far a body may move in a step before it has to wait for the others.

Two bodies mind each other if their travels could close the gap between them. A travel is short, so that
nobody need look far. One who would go farther is late: it moves after the rest, and looks as it goes.
"""

import math

from waymind.core.jit import helper, inlined
from waymind.core.planar import norm
from waymind.motion.bodies import BodyRow

MOST_TRAVEL_RADII = 2.0
SLIDE_GAIN = 1.04  # a move round the corner of a wall can come out this much longer
_LEAST_SPEED = 4.0  # radii a second, so that even the slowest can be eased out of another
_ROUNDING = 1.001


@inlined
def allow_travel(body: BodyRow, dt: float) -> None:
    """One that may be too fast is allowed the least, and so costs the others no more than a slow one."""
    length = math.sqrt(max(body.vx**2 + body.vy**2, body.top_speed**2)) * dt
    if length > MOST_TRAVEL_RADII * body.radius:
        length = 0.0
    body.travel = max(length, _LEAST_SPEED * body.radius * dt) * (SLIDE_GAIN * _ROUNDING)
    body.late = False


@helper
def longest_move(body: BodyRow) -> float:
    """That keeps it within its travel."""
    return body.travel * (1.0 / SLIDE_GAIN) if body.solid else math.inf


@helper
def outruns_travel(body: BodyRow, dt: float) -> bool:
    return norm(body.vx, body.vy) * dt > longest_move(body)
