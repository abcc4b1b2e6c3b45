"""What a scan is asked for, and what it reads, in cell units."""

from typing import NamedTuple

import numpy as np

from waymind.core.arrays import FloatGrid, Floats, LongGrid

# In place of an agent's id.
NOTHING, WALL = -1, -2


class Fan(NamedTuple):
    rays: int
    fov: float
    radius: float
    by_sight: bool


class Readings(NamedTuple):
    """Each has a row for each body."""

    distances: FloatGrid
    ids: LongGrid
    poses: FloatGrid  # the x, y and facing that it scanned from


def ray_angles(rays: int, fov: float) -> Floats:
    """The degrees from a body's facing to each of its rays."""
    return fov * ((np.arange(rays) + 0.5) / rays - 0.5)
