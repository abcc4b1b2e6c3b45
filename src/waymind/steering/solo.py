"""The single-agent laws as plain functions, for games that have their own physics."""

import math

from waymind.core import checks
from waymind.core.errors import bad_input
from waymind.core.planar import capped, with_length
from waymind.core.vec2 import PointLike, Vec2
from waymind.steering import laws


def seek(position: PointLike, target: PointLike, max_speed: float) -> Vec2:
    """The desired velocity straight at a target."""
    return Vec2(*with_length(*_offset(position, target), _speed(max_speed)))


def flee(position: PointLike, target: PointLike, max_speed: float, *, radius: float | None = None) -> Vec2:
    """The desired velocity straight away from a target, or zero if it is beyond `radius`."""
    return Vec2(*laws.flee(*_offset(position, target), _speed(max_speed), _radius(radius)))


def arrive(
    position: PointLike,
    target: PointLike,
    max_speed: float,
    threshold: float | None = None,
    *,
    max_acceleration: float | None = None,
    dt: float = 0.0,
) -> Vec2:
    """The desired velocity that comes to rest on a target.

    It slows within `threshold`. Without one it brakes as late as `max_acceleration` allows, and given
    your step `dt` it stops on the target exactly.
    """
    x, y = _offset(position, target)
    if threshold is not None:
        return Vec2(*laws.arrive(x, y, _speed(max_speed), checks.positive(threshold, "threshold"), 0.0, 0.0))
    if max_acceleration is None:
        raise bad_input("max_acceleration", "given where there is no threshold", None)
    return Vec2(*laws.arrive(x, y, _speed(max_speed), 0.0, *_brakes(max_acceleration, dt)))


def pursue(
    position: PointLike,
    target: PointLike,
    target_velocity: PointLike,
    max_speed: float,
    *,
    horizon: float = 3.0,
) -> Vec2:
    """The desired velocity toward where a moving target can be met, up to `horizon` seconds ahead."""
    speed, horizon = _speed(max_speed), checks.non_negative(horizon, "horizon")
    x, y = laws.intercept(*_offset(position, target), *_velocity(target_velocity), speed, horizon)
    return Vec2(*with_length(x, y, speed))


def evade(
    position: PointLike,
    target: PointLike,
    target_velocity: PointLike,
    max_speed: float,
    *,
    radius: float | None = None,
    horizon: float = 3.0,
) -> Vec2:
    """The desired velocity away from where a moving target is about to be."""
    limits = _speed(max_speed), _radius(radius), checks.non_negative(horizon, "horizon")
    return Vec2(*laws.evade(*_offset(position, target), *_velocity(target_velocity), *limits))


def keep_station(
    position: PointLike,
    target: PointLike,
    target_velocity: PointLike,
    max_speed: float,
    max_acceleration: float,
    *,
    dt: float = 0.0,
) -> Vec2:
    """The desired velocity that reaches a moving point and stays on it.

    This is `OffsetPursuit` for a point beside a leader, and `Interpose` for one between two others.
    """
    limits = _speed(max_speed), *_brakes(max_acceleration, dt)
    return Vec2(*laws.keep_station(*_offset(position, target), *_velocity(target_velocity), *limits))


def wander(
    velocity: PointLike, max_speed: float, time: float, dt: float, *, turn_rate: float = 150.0, seed: int = 0
) -> Vec2:
    """The desired velocity on a smooth random curve, which `seed` picks and your clock `time` runs along."""
    heading = Vec2.from_angle(checks.point(velocity, "velocity").angle)
    turn_rate, seed = checks.non_negative(turn_rate, "turn_rate"), checks.whole(seed, "seed")
    time, dt = checks.number(time, "time"), checks.non_negative(dt, "dt")
    return Vec2(*laws.wander(heading, _speed(max_speed), turn_rate, seed, time, dt))


def accelerate(velocity: PointLike, desired: PointLike, max_acceleration: float, dt: float) -> Vec2:
    """A velocity, moved toward the desired one by at most `max_acceleration * dt`."""
    old = checks.point(velocity, "velocity")
    acceleration, dt = _brakes(max_acceleration, dt)
    return old + capped(*(checks.point(desired, "desired") - old), acceleration * dt)


def _offset(position: PointLike, target: PointLike) -> Vec2:
    return checks.point(target, "target") - checks.point(position, "position")


def _velocity(target_velocity: PointLike) -> Vec2:
    return checks.point(target_velocity, "target_velocity")


def _speed(max_speed: float) -> float:
    return checks.non_negative(max_speed, "max_speed")


def _radius(radius: float | None) -> float:
    return math.inf if radius is None else checks.non_negative(radius, "radius", infinite=True)


def _brakes(max_acceleration: float, dt: float) -> tuple[float, float]:
    return checks.positive(max_acceleration, "max_acceleration"), checks.non_negative(dt, "dt")
