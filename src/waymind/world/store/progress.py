"""How well each agent is getting on: its pace from moment to moment, and its headway along its route."""

from waymind.core.arrays import Record
from waymind.core.jit import helper
from waymind.motion.bodies import BodyRow

HOLD_UP_SECONDS = 0.2  # of being held up, before a body does something about it
_SLOW_SHARE = 0.4  # of its desired velocity


class ProgressRow(Record):
    least_remaining: float  # cells: the least that has been left to walk
    stalled_seconds: float  # since that last fell
    slow_seconds: float  # of going much slower than it desires


@helper
def watch_pace(progress: ProgressRow, body: BodyRow, dt: float) -> None:
    desired_squared = body.desired_vx**2 + body.desired_vy**2
    if body.vx * body.desired_vx + body.vy * body.desired_vy < _SLOW_SHARE * desired_squared:
        progress.slow_seconds += dt
    else:
        progress.slow_seconds = max(min(progress.slow_seconds, 1.0) - 3.0 * dt, 0.0)


@helper
def watch_headway(progress: ProgressRow, remaining: float, least_gain: float, dt: float) -> None:
    """Count a step as stalled, unless it has brought the body nearer than ever by `least_gain` cells."""
    progress.stalled_seconds += dt
    if remaining < progress.least_remaining - least_gain:
        progress.least_remaining, progress.stalled_seconds = remaining, 0.0


@helper
def measure_from(progress: ProgressRow, remaining: float) -> None:
    """Count headway from this distance, as the route has changed. With infinity, from wherever it is."""
    progress.least_remaining = remaining


@helper
def allow_for_moved_goal(progress: ProgressRow, distance: float) -> None:
    progress.least_remaining += distance


@helper
def forget_stall(progress: ProgressRow) -> None:
    progress.stalled_seconds = 0.0


@helper
def forget_slowness(progress: ProgressRow) -> None:
    progress.slow_seconds = 0.0
