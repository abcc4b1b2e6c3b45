"""How far a body may move in a step before it has to wait for the others.

Two bodies mind each other if their travels could close the gap between them. A travel is short, so that
nobody need look far. One who would go farther is late: it moves after the rest, and looks as it goes.
"""

import math

from waymind.core.jit import helper, inlined
from waymind.core.planar import Pair, norm
from waymind.motion.bodies import BodyRow

MOST_TRAVEL_RADII = 2.0
SLIDE_GAIN = 1.04  # a move round the corner of a wall can come out this much longer
_ROUNDING = 1.001


@inlined
def allow_travel(body: BodyRow, dt: float) -> None:
    """One that may be too fast is allowed none, and so costs the others no more than one that stands."""
    length = math.sqrt(max(body.vx**2 + body.vy**2, body.top_speed**2)) * dt
    body.travel = length * (SLIDE_GAIN * _ROUNDING) if length <= MOST_TRAVEL_RADII * body.radius else 0.0
    body.late = False


@helper
def outruns_travel(body: BodyRow, push: Pair, dt: float) -> bool:
    return body.solid and (norm(body.vx, body.vy) * dt + norm(push[0], push[1])) * SLIDE_GAIN > body.travel
