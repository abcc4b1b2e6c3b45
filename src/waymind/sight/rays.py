"""Sight lines and ray casts, as users ask for them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waymind.core import checks
from waymind.core.arrays import FloatGrid, Points
from waymind.core.errors import bad_input
from waymind.core.threads import thread_count
from waymind.core.vec2 import Cell, PointLike, Vec2
from waymind.level.body import STANDING_HEIGHT
from waymind.level.frame import Frame
from waymind.level.grid import Grid
from waymind.level.level import Level, grid_of, obstacle_of
from waymind.level.obstacles import Obstacle
from waymind.sight.arguments import one_or_each
from waymind.sight.line_batch import Search, stops_of
from waymind.sight.lines import rounding_of
from waymind.sight.occluders import occluders_of
from waymind.sight.ray_batch import distances_of


@dataclass(frozen=True, slots=True)
class Hit:
    """Where a ray was stopped.

    Attributes:
        point: The place, on the ray.
        cell: The (column, row) of the block that stopped it.
        obstacle: What that block belongs to, or `None` for the level's own walls.
        distance: From the ray's start to `point`, over the ground.
        height: How high the ray was there.
    """

    point: Vec2
    cell: Cell
    obstacle: Obstacle | None
    distance: float
    height: float


def line_of_sight(
    level: Level,
    a: PointLike | ArrayLike,
    b: PointLike | ArrayLike,
    height: ArrayLike = STANDING_HEIGHT,
    target_height: ArrayLike = STANDING_HEIGHT,
) -> Any:
    """Whether an eye at `a` and `height` sees `b` at `target_height`. If so, `b` sees `a` too.

    A line is stopped by the inside of a block or by a gap of no width between two, and not by grazing one.

    Returns:
        A bool. If `a`, `b` or both are (n, 2) arrays, n booleans; each height may then be n numbers too.
    """
    grid = grid_of(level)
    if checks.is_one_point(a) and checks.is_one_point(b):
        line = _one_line(grid.frame, a, b, height, target_height)
        return _stops(grid, np.array([line]), Search.ANY).item(0) == math.inf
    lines = _many_lines(grid.frame.locate_many(a, "a"), grid.frame.locate_many(b, "b"), height, target_height)
    return _stops(grid, lines, Search.ANY)[:, 0] == math.inf


def raycast(
    level: Level,
    a: PointLike,
    b: PointLike,
    height: float = STANDING_HEIGHT,
    target_height: float = STANDING_HEIGHT,
) -> Hit | None:
    """The first thing that stops the line from `a` to `b`, or `None` if `line_of_sight` is true."""
    grid = grid_of(level)
    line = _one_line(grid.frame, a, b, height, target_height)
    share, column, row = _stops(grid, np.array([line]), Search.FIRST)[0].tolist()
    if share == math.inf:
        return None
    x, y, height, to_x, to_y, to_height = line
    dx, dy, cell = (to_x - x) * share, (to_y - y) * share, (int(column), int(row))
    height += (to_height - height) * share
    obstacle = obstacle_of(level, _blocker_at(grid, cell, height))
    distance = math.hypot(dx, dy) * grid.frame.cell_size
    return Hit(grid.frame.to_world(x + dx, y + dy), cell, obstacle, distance, height)


def raycast_many(
    level: Level,
    a: PointLike | ArrayLike,
    b: PointLike | ArrayLike,
    height: ArrayLike = STANDING_HEIGHT,
    target_height: ArrayLike = STANDING_HEIGHT,
    *,
    threads: int | None = None,
) -> NDArray[np.float64]:
    """The `distance` of each of n ray casts, which is infinite where the line is clear.

    Each of `a`, `b` and the heights is one for all, or one for each. `b` may be off the level, whose edge
    then stops the ray. `threads` is how many it may use: by default, one for each core.
    """
    grid = grid_of(level)
    frame = grid.frame
    lines = _many_lines(frame.locate_many(a, "a"), frame.many_to_cells(b, "b"), height, target_height)
    distances = distances_of(occluders_of(grid), lines, rounding_of(frame), thread_count(threads))
    return distances * frame.cell_size


def _one_line(frame: Frame, a: Any, b: Any, height: Any, target_height: Any) -> tuple[float, ...]:
    return (
        *frame.locate(a, "a"),
        checks.non_negative(height, "height"),
        *frame.locate(b, "b"),
        checks.non_negative(target_height, "target_height"),
    )


def _many_lines(starts: Points, ends: Points, height: Any, target_height: Any) -> FloatGrid:
    count = len(ends) if len(starts) == 1 else len(starts)
    if len(ends) not in (1, count):
        raise bad_input("the number of points in b", f"1, or {count} as in a", len(ends))
    lines = np.empty((count, 6))
    lines[:, 0:2], lines[:, 2] = starts, one_or_each(height, "height", count, checks.non_negative)
    lines[:, 3:5], lines[:, 5] = ends, one_or_each(target_height, "target_height", count, checks.non_negative)
    return lines


def _blocker_at(grid: Grid, cell: Cell, height: float) -> int:
    """The id of what blocks sight in a cell at a height. Of several, the one that was added last."""
    layers = grid.stacks.layers(int(grid.stack_ids[cell[::-1]]))
    return min(
        (max(matter.base - height, height - matter.height, 1e-9 * height), -obstacle, obstacle)
        for obstacle, matter in layers
        if matter.blocks_sight and matter.base < matter.height
    )[-1]


def _stops(grid: Grid, lines: FloatGrid, search: Search) -> FloatGrid:
    return stops_of(occluders_of(grid), lines, rounding_of(grid.frame), search)
