"""Finding the cells that a picture needs."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from waymind.core.vec2 import Vec2
from waymind.draw.canvas import Coordinates
from waymind.draw.pen import Pen
from waymind.level.areas import Area, rect_of
from waymind.level.level import Level, grid_of
from waymind.level.rects import Rect, overlap


def cells_on_screen(pen: Pen, level: Level) -> tuple[slice, slice]:
    """The rows and the columns that show, even in part."""
    rows, columns = _cells_among(level, pen.ground_corners)
    return overlap(Rect(columns.start, rows.start, columns.stop, rows.stop), cells_in(level, pen.area)).slices


def cells_in(level: Level, area: Area | None) -> Rect:
    """Those of an area, or else all."""
    return Rect(0, 0, level.columns, level.rows) if area is None else rect_of(area)


def area_ids_at(level: Level, points: Coordinates) -> NDArray[np.uint16]:
    """A number for each of (n, 2) points, which is the same for those in one area."""
    if not level.areas:
        return np.zeros(len(points), np.uint16)
    cells = ((points - level.origin) // level.cell_size).clip(0, (level.columns - 1, level.rows - 1))
    columns, rows = cells.astype(np.int64).T
    return np.asarray(grid_of(level).area_ids[rows, columns])


def cells_round(level: Level, point: Vec2, reach: float) -> tuple[slice, slice]:
    return _cells_among(level, [point - (reach, reach), point + Vec2(reach, reach)])


def _cells_among(level: Level, corners: Sequence[Vec2]) -> tuple[slice, slice]:
    def span(axis: int, count: int) -> slice:
        low, *_, high = sorted((end[axis] - level.origin[axis]) / level.cell_size for end in corners)
        return slice(min(max(math.floor(low), 0), count), min(max(math.ceil(high), 0), count))

    return span(1, level.rows), span(0, level.columns)


def centers_of(level: Level, grid: NDArray[np.bool_], part: tuple[slice, slice]) -> Coordinates:
    """The centres of the true cells in a part of a grid."""
    cells = np.argwhere(grid[part])[:, ::-1] + (part[1].start + 0.5, part[0].start + 0.5)
    return np.asarray(cells * level.cell_size + level.origin)
