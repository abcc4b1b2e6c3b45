"""Notices when a body is held up, and when it is stuck."""

from waymind.core.arrays import Row
from waymind.core.jit import helper
from waymind.motion.bodies import NOBODY
from waymind.world.store.tables import (
    MOVING,
    STUCK,
)

PATIENCE = 0.2  # seconds of being held up before a body does something about it
IMPATIENCE = 2.0 * PATIENCE  # and then of pushing
# Seconds without progress before a body is stuck: after a refusal, at a standstill, and in any case.
_STUCK_REFUSED, _STUCK_STILL, _STUCK_ANYWAY = 2.0, 12.0, 30.0


@helper
def is_held_up(body: Row, route: Row) -> bool:
    slow = max(route.slowed, 0.5 * route.stalled) > PATIENCE
    return bool(route.occupant != NOBODY or (slow and body.blocker != NOBODY))


@helper
def watch_pace(body: Row, route: Row, dt: float) -> None:
    wish_squared = body.wish_x**2 + body.wish_y**2
    if body.vx * body.wish_x + body.vy * body.wish_y < 0.4 * wish_squared:
        route.slowed += dt
    else:
        route.slowed = max(min(route.slowed, 1.0) - 3.0 * dt, 0.0)


@helper
def watch_progress(
    body: Row, order: Row, route: Row, courtesy: Row, left: float, now: float, dt: float
) -> None:
    route.stalled += dt
    headway = body.radius if order.status == STUCK else min(0.25 * body.radius, PATIENCE * body.top_speed)
    if left < route.best - headway:
        route.best, route.stalled = left, 0.0
        if order.status == STUCK:
            order.status = MOVING
    elif order.status == STUCK:
        body.swerve = 0.0
    elif order.status == MOVING:
        limit = _STUCK_REFUSED if now < courtesy.refused_at + _STUCK_REFUSED else _STUCK_STILL
        stopped = route.slowed > 0.5 * _STUCK_REFUSED or limit == _STUCK_REFUSED
        if (stopped and route.stalled > limit) or route.stalled > _STUCK_ANYWAY:
            order.status = STUCK
