"""The steering laws, after Reynolds (1999). Each gives a desired velocity, and none minds the units.

Positions are relative to the steered body. Kernels compile these, and Python calls them as they are.
"""

import math

import numpy as np

from waymind.core.jit import helper
from waymind.core.planar import Pair, capped, norm, turned, with_length
from waymind.level.walls import Walls, nearest_wall

_FEELER_POINTS = 4


@helper
def braking_speed(distance: float, acceleration: float, dt: float) -> float:
    """The greatest speed from which steps of `dt` can still stop in `distance`, with no overshoot."""
    if dt < 1e-12:
        return math.sqrt(2.0 * acceleration * distance)
    # Each step sheds acceleration * dt, so the steps that are left cover a triangular number of units.
    unit = acceleration * dt * dt
    steps = np.floor(math.sqrt(0.25 + 2.0 * distance / unit) - 0.5)
    return float((distance / (steps + 1.0) + 0.5 * unit * steps) / dt)


@helper
def arrive(x: float, y: float, speed: float, threshold: float, acceleration: float, dt: float) -> Pair:
    """Slow down within `threshold`, or, if that is 0, as late as the body can."""
    distance = norm(x, y)
    slowed = speed * distance / threshold if threshold > 0.0 else braking_speed(distance, acceleration, dt)
    return with_length(x, y, min(speed, slowed))


@helper
def flee(x: float, y: float, speed: float, radius: float) -> Pair:
    distance = norm(x, y)
    if distance > radius:
        return 0.0, 0.0
    return with_length(-x, -y, speed) if distance > 0.0 else (speed, 0.0)


@helper
def intercept(x: float, y: float, vx: float, vy: float, speed: float, horizon: float) -> Pair:
    """Where a target that keeps its velocity can be met, looking at most `horizon` seconds ahead."""
    squared_distance, receding = x * x + y * y, x * vx + y * vy
    discriminant = receding * receding + (speed * speed - vx * vx - vy * vy) * squared_distance
    closing = math.sqrt(discriminant) - receding if discriminant >= 0.0 else 0.0
    seconds = min(squared_distance / closing, horizon) if closing > 0.0 else horizon
    return x + vx * seconds, y + vy * seconds


@helper
def evade(x: float, y: float, vx: float, vy: float, speed: float, radius: float, horizon: float) -> Pair:
    """Flee from where a threat is about to be, but never look so far ahead that it has gone past."""
    distance, closing = norm(x, y), speed + norm(vx, vy)
    if distance > radius:
        return 0.0, 0.0
    seconds = min(distance / closing, horizon) if closing > 0.0 else 0.0
    return flee(x + vx * seconds, y + vy * seconds, speed, math.inf)


@helper
def keep_station(
    x: float, y: float, vx: float, vy: float, speed: float, acceleration: float, dt: float
) -> Pair:
    """Arrive at a moving point: match its velocity, and close the gap on top of that."""
    # Half the brakes are kept in hand for the point's own turns.
    close_x, close_y = arrive(x, y, 2.0 * speed, 0.0, 0.5 * acceleration, dt)
    return capped(vx + close_x, vy + close_y, speed)


@helper
def wander(heading: Pair, speed: float, turn_rate: float, seed: int, time: float, dt: float) -> Pair:
    """Go on ahead, turning at a rate that drifts smoothly and is a function of the time alone."""
    knot = math.floor(time)
    blend = (time - knot) ** 2 * (3.0 - 2.0 * (time - knot))
    noise = _hashed(seed, knot) * (1.0 - blend) + _hashed(seed, knot + 1) * blend
    return turned(heading[0] * speed, heading[1] * speed, math.radians(turn_rate * noise * dt))


@helper
def _hashed(seed: int, counter: int) -> float:
    """From -1 to 1. The products stay under 2 ** 63, so Python and machine integers agree."""
    bits = (seed ^ (seed >> 31) ^ (counter & 0x7FFFFFFF) * 0x2545F491) & 0x7FFFFFFF
    for _ in range(3):
        bits = ((bits ^ (bits >> 15)) * 0x2C1B3C6D + 0x297A2D39) & 0x7FFFFFFF
    return bits / 0x3FFFFFFF - 1.0


@helper
def avoid_walls(
    walls: Walls, x: float, y: float, heading: Pair, radius: float, reach: float, speed: float
) -> Pair:
    """Feel ahead, and turn along and away from the first wall that the body would come close to."""
    ahead_x, ahead_y = heading
    margin = radius + min(0.5 * radius, 1.0)
    points = min(max(_FEELER_POINTS, int(reach / margin) + 1), 64)
    for point in range(points + 1):
        along = reach * point / points
        distance, away_x, away_y = nearest_wall(walls, x + ahead_x * along, y + ahead_y * along, margin)
        if distance < margin:
            away_x, away_y = with_length(away_x, away_y, 1.0) if distance > 0.0 else (-ahead_x, -ahead_y)
            if ahead_x * away_x + ahead_y * away_y > 0.1:
                continue
            side = math.copysign(1.0, ahead_y * away_x - ahead_x * away_y)
            urgency = 0.3 + 1.5 * (1.0 - point / points)
            return with_length(away_x * urgency - away_y * side, away_y * urgency + away_x * side, speed)
    return 0.0, 0.0
