"""Optimal reciprocal collision avoidance (van den Berg, Guy, Lin and Manocha, 2011).

Each neighbour's velocity obstacle rules out a half-plane of velocities, and a body takes the allowed one
that is nearest to its desired velocity.
"""

import math
from typing import TypeAlias

from waymind.core.arrays import Record, Table
from waymind.core.jit import helper, inlined
from waymind.core.jit.simd import Lanes, where
from waymind.core.planar import Pair, capped


class HalfPlaneRow(Record):
    """Allows the velocities v with v . (x, y) >= least, where (x, y) is a unit vector."""

    x: float
    y: float
    least: float


HalfPlanes: TypeAlias = Table[HalfPlaneRow]

_PARALLEL = 1e-9


@inlined
def escape(
    x: Lanes, y: Lanes, vx: Lanes, vy: Lanes, reach: Lanes, horizon: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    """The quickest way out of the velocities that hit a disc at (x, y) within `horizon` seconds.

    Those form a cone with a rounded tip. Returns the outward normal where its edge is nearest to
    (vx, vy), and how deep inside that velocity is: negative if it is safe.
    """
    tip_x, tip_y = vx - x / horizon, vy - y / horizon
    from_tip, squared_distance = math.sqrt(tip_x * tip_x + tip_y * tip_y), x * x + y * y
    is_by_tip = (squared_distance <= reach * reach) | (tip_x * x + tip_y * y < -reach * from_tip)
    is_on_tip = is_by_tip & (from_tip == 0.0)
    leg = math.copysign(math.sqrt(max(squared_distance - reach * reach, 0.0)), x * vy - y * vx)
    length = where(is_by_tip, from_tip, squared_distance)
    normal_x = where(is_on_tip, 1.0, where(is_by_tip, tip_x, -x * reach - y * leg) / length)
    normal_y = where(is_on_tip, 0.0, where(is_by_tip, tip_y, x * leg - y * reach) / length)
    return normal_x, normal_y, where(is_by_tip, reach / horizon - from_tip, -(vx * normal_x + vy * normal_y))


@helper
def solve_half_planes(
    planes: HalfPlanes, count: int, desired_vx: float, desired_vy: float, speed: float
) -> Pair:
    """The velocity nearest the desired one that is no faster than `speed` and lies in the half-planes.

    They come most urgent first. One that cannot be met along with those before it is struck out of the table.
    """
    vx, vy = capped(desired_vx, desired_vy, speed)
    for index in range(count):
        plane = planes[index]
        if vx * plane.x + vy * plane.y < plane.least:
            low, high = _allowed_stretch(planes, index, speed)
            if low <= high:
                along = min(max(desired_vy * plane.x - desired_vx * plane.y, low), high)
                vx, vy = plane.x * plane.least - plane.y * along, plane.y * plane.least + plane.x * along
            else:
                plane.least = -math.inf
    return vx, vy


@inlined
def _allowed_stretch(planes: HalfPlanes, index: int, speed: float) -> Pair:
    """The part of one half-plane's edge that the speed and the earlier half-planes leave."""
    plane = planes[index]
    if abs(plane.least) > speed:
        return 1.0, -1.0
    high = math.sqrt(speed * speed - plane.least * plane.least)
    low = -high
    for earlier in range(index):
        other = planes[earlier]
        slope = other.y * plane.x - other.x * plane.y
        shortfall = other.least - plane.least * (other.x * plane.x + other.y * plane.y)
        if abs(slope) > _PARALLEL:
            low = max(low, where(slope > 0.0, shortfall / slope, -math.inf))
            high = min(high, where(slope > 0.0, math.inf, shortfall / slope))
        elif shortfall > _PARALLEL:
            return 1.0, -1.0
    return low, high
