"""The sector: what is near enough to an eye, and close enough to its facing, to be seen at all."""

import math
from typing import NamedTuple

from waymind.core.jit import inlined

RIM = 1e-11  # a point that is outside by this share of its distance is on the rim, and so inside


class Sector(NamedTuple):
    facing_x: float
    facing_y: float
    cos_half: float  # of the field of view
    sin_half: float
    radius: float


@inlined
def sector_of(facing: float, fov: float, radius: float) -> Sector:
    """From angles in degrees and a radius in cells, which may be infinite."""
    heading, half = math.radians(facing % 360.0), math.radians(fov / 2.0)
    return Sector(math.cos(heading), math.sin(heading), math.cos(half), math.sin(half), radius)


@inlined
def is_in_sector(sector: Sector, dx: float, dy: float) -> bool:
    """Whether a point at this offset from the eye is in the sector. The eye itself always is.

    Called from Python, it takes arrays of offsets too.
    """
    return (dx * dx + dy * dy <= squared_reach(sector.radius)) & _is_in_cone(sector, dx, dy)


@inlined
def squared_reach(radius: float) -> float:
    return radius * radius * (1.0 + 2.0 * RIM)


@inlined
def _is_in_cone(sector: Sector, dx: float, dy: float) -> bool:
    ahead = dx * sector.facing_x + dy * sector.facing_y
    aside = abs(dy * sector.facing_x - dx * sector.facing_y)
    is_within = aside * sector.cos_half - ahead * sector.sin_half <= RIM * (abs(ahead) + aside)
    # Straight behind is on the same line as straight ahead, which only a cone of no width confuses.
    return is_within & ((ahead >= 0.0) | (sector.cos_half < 0.5))
