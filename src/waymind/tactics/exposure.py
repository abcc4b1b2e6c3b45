"""How many eyes see each cell."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waymind.core.arrays import IntGrid
from waymind.core.threads import thread_count
from waymind.level.body import STANDING_HEIGHT
from waymind.level.grid import Grid
from waymind.level.level import Level, grid_of
from waymind.sight.arguments import checked_eyes
from waymind.sight.fov import each_visible
from waymind.sight.fov_quadrants import Eyes


def exposure(
    level: Level,
    eyes: ArrayLike,
    facing: ArrayLike = 0,
    fov: ArrayLike = 360,
    radius: ArrayLike | None = None,
    height: ArrayLike = STANDING_HEIGHT,
    target_height: ArrayLike = STANDING_HEIGHT,
    *,
    threads: int | None = None,
) -> NDArray[np.int32]:
    """A new `[y, x]` grid of how many of the eyes see each cell. The arguments are those of `fields_of_view`.

    Scale it and pass it to a pathfinder as `extra_cost`, and the route sneaks past the eyes.
    """
    grid = grid_of(level)
    table = checked_eyes(grid.frame, eyes, facing, fov, radius, height, target_height)
    return count_eyes(grid, table, thread_count(threads))


def count_eyes(grid: Grid, eyes: Eyes, threads: int) -> IntGrid:
    """`exposure`, unchecked, for a table of eyes that has been through `frame_windows`."""
    counts = np.zeros(grid.frame.shape, np.int32)
    for visible in each_visible(grid, eyes, threads):
        counts[visible.rect.slices] += visible.seen
    return counts
