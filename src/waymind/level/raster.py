"""Which cells a shape covers."""

import math
from collections.abc import Set
from typing import Any

import numpy as np

from waymind.core import checks
from waymind.core.arrays import BoolGrid, Points
from waymind.core.errors import bad_input
from waymind.core.vec2 import Cell
from waymind.level.frame import Frame
from waymind.level.rects import Patch, Rect
from waymind.level.shapes import Box, Circle, Polygon, Shape

_DIGITS = 9  # cell coordinates are rounded, so that an edge meant to lie on a centre does
_PARALLEL = math.radians(5)  # as near as edges drawn by hand get


def patch_of(where: Any, frame: Frame, name: str = "where") -> Patch:
    """The cells that a user means by a shape, a cell, a collection of cells or a boolean grid."""
    if isinstance(where, Patch):
        return where
    if isinstance(where, Shape):
        return rasterize(where, frame)
    if isinstance(where, list | tuple) and any(isinstance(each, Shape) for each in where):
        raise bad_input(name, "one shape, one or more cells, or a boolean grid", where)
    if _is_list_of_cells(where, frame):
        return _many_cells([frame.locate_cell(cell, f"each cell of {name}") for cell in where])
    if checks.is_one_point(where):
        return _one_cell(*frame.locate_cell(where, name))
    return Patch(Rect(0, 0, frame.columns, frame.rows), checks.mask(where, name, frame.shape)).trimmed()


def _is_list_of_cells(where: Any, frame: Frame) -> bool:
    """Tuples of two, unless they have just the shape of the level's grid."""
    if not isinstance(where, list | Set) or (isinstance(where, list) and (len(where), 2) == frame.shape):
        return False
    return all(isinstance(cell, tuple) and len(cell) == 2 for cell in where)


def _many_cells(cells: list[Cell]) -> Patch:
    columns, rows = np.array(cells or [(0, 0)]).T
    rect = Rect(int(columns.min()), int(rows.min()), int(columns.max()) + 1, int(rows.max()) + 1)
    mask = np.zeros(rect.shape, np.bool_)
    mask[rows - rect.top, columns - rect.left] = bool(cells)
    return Patch(rect, mask)


def rasterize(shape: Shape, frame: Frame) -> Patch:
    """The cells whose centres a shape contains, unbroken where it is thin, and at least one."""
    x, y = (round(value, _DIGITS) for value in frame.to_cells(shape.center, "center"))
    if isinstance(shape, Circle):
        patch = _disc(x, y, round(shape.radius / frame.cell_size, _DIGITS), frame)
    elif isinstance(shape, Box) and not shape.angle % 180 and min(shape.size) >= frame.cell_size:
        patch = _upright(shape, frame)
    else:
        patch = _outline(shape, frame)
    if 0 <= x < frame.columns and 0 <= y < frame.rows and not patch.mask.any():
        return _one_cell(int(x), int(y))
    return patch


def _one_cell(column: int, row: int) -> Patch:
    return Patch(Rect(column, row, column + 1, row + 1), np.ones((1, 1), np.bool_))


def _bounds(left: float, top: float, right: float, bottom: float, frame: Frame) -> Rect:
    return Rect(
        min(max(math.floor(left), 0), frame.columns),
        min(max(math.floor(top), 0), frame.rows),
        min(max(math.floor(right) + 1, 0), frame.columns),
        min(max(math.floor(bottom) + 1, 0), frame.rows),
    )


def _disc(x: float, y: float, radius: float, frame: Frame) -> Patch:
    rect = _bounds(x - radius, y - radius, x + radius, y + radius, frame)
    rows, columns = np.ogrid[rect.slices]
    return Patch(rect, (columns + 0.5 - x) ** 2 <= radius**2 - (rows + 0.5 - y) ** 2)


def _upright(box: Box, frame: Frame) -> Patch:
    """What `_outline` gives for the commonest shape, many times sooner."""
    spans = []
    for middle, side, start, count in zip(box.center, box.size, frame.origin, frame.shape[::-1], strict=True):
        edges = (round((middle + half - start) / frame.cell_size, _DIGITS) for half in (-side / 2, side / 2))
        spans.append([min(max(math.ceil(edge - 0.5), 0), count) for edge in edges])
    (left, right), (top, bottom) = spans
    return Patch(Rect(left, top, right, bottom), np.ones((bottom - top, right - left), np.bool_))


def _outline(shape: Box | Polygon, frame: Frame) -> Patch:
    points = ((np.array(shape.points) - frame.origin) / frame.cell_size).round(_DIGITS)
    if isinstance(shape, Polygon) and not shape.closed:
        points = np.concatenate([points, points[-2:0:-1]])  # there and back: an outline with no inside
    (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
    rect = _bounds(left, top, right, bottom, frame)
    points -= (rect.left, rect.top)
    inside, slivers, arms = _scan(points, *rect.shape)
    thin = _is_thin(points)
    if isinstance(shape, Box) and not thin:
        return Patch(rect, inside)
    _, more_slivers, more_arms = _scan(points[:, ::-1], *rect.shape[::-1])
    slivers |= more_slivers.T
    if thin:
        return Patch(rect, inside | slivers)
    return Patch(rect, _without_tips(inside, slivers) | arms | more_arms.T)


def _scan(points: Points, rows: int, columns: int) -> tuple[BoolGrid, BoolGrid, BoolGrid]:
    """Cut an outline along each row of centres.

    Returns the cells whose centres are inside, and those that hold a sliver: a stretch of the inside
    that slips between two centres, and so would let a body step across the shape. Last come the slivers
    between parallel edges, which belong to a thin arm and never to a corner.
    """
    row, x, heading = _row_crossings(points, rows)
    row, enter, leave = row[::2], x[::2], x[1::2]
    first, stop = np.ceil(enter - 0.5), np.ceil(leave - 0.5)
    toggles = np.zeros((rows, columns + 1), np.bool_)
    for column in first, stop:
        np.logical_xor.at(toggles, (row, column.clip(0, columns).astype(np.intp)), True)
    middle = (enter + leave) / 2
    slips = (first == stop) & (middle >= 0) & (middle < columns)
    is_parallel = np.abs(heading[::2] - heading[1::2]) < _PARALLEL
    slivers, arms = np.zeros((2, rows, columns), np.bool_)
    for cells, chosen in (slivers, slips), (arms, slips & is_parallel):
        cells[row[chosen], middle[chosen].astype(np.intp)] = True
    return np.logical_xor.accumulate(toggles[:, :-1], axis=1), slivers, arms


def _row_crossings(points: Points, rows: int) -> tuple[Any, Any, Any]:
    """The row, the x and the edge's angle wherever an edge meets a row of centres, in reading order."""
    following = np.concatenate([points[1:], points[:1]])
    falls = points[:, 1:] < following[:, 1:]
    low, high = np.where(falls, points, following), np.where(falls, following, points)
    first, stop = (np.ceil(end[:, 1] - 0.5).clip(0, rows).astype(np.intp) for end in (low, high))
    counts = stop - first
    edge = np.repeat(np.arange(len(points)), counts)
    row = np.arange(len(edge)) + (stop - counts.cumsum())[edge]
    start, run = low[edge], (high - low)[edge]
    x = start[:, 0] + (row + 0.5 - start[:, 1]) * run[:, 0] / run[:, 1]
    order = np.lexsort((x, row))
    return row[order], x[order], np.arctan2(run[order, 1], run[order, 0])


def _is_thin(points: Points) -> bool:
    """Whether the rectangle of the same area and perimeter is under a cell wide."""
    dx, dy = (np.concatenate([points[1:], points[:1]]) - points).T
    perimeter = np.hypot(dx, dy).sum()
    area = abs(points[:, 0] @ dy - points[:, 1] @ dx) / 2
    return bool(perimeter - math.sqrt(max(perimeter**2 - 16 * area, 0)) < 4 - 1e-6)


def _without_tips(inside: BoolGrid, slivers: BoolGrid) -> BoolGrid:
    """Keep the slivers of a thick polygon's thin parts, and drop those that its corners leave."""
    core, covered = np.pad(inside, 1), np.pad(inside | slivers, 1)
    for row, column in np.argwhere(slivers & ~inside):
        around = np.s_[row : row + 3, column : column + 3]
        if core[around].any() and not _joins_pieces(covered[around]):
            covered[row + 1, column + 1] = False
    return covered[1:-1, 1:-1].copy()


def _joins_pieces(block: BoolGrid) -> bool:
    """Whether the middle of 3 x 3 cells is all that holds its neighbours together."""
    ring = block.ravel()[[1, 2, 5, 8, 7, 6, 3, 0, 1]].tolist()  # sides at the even places
    return sum(not ring[side] and (ring[side + 1] or ring[side + 2]) for side in (0, 2, 4, 6)) > 1
