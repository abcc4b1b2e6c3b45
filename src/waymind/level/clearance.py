"""Where a disc fits among the cells that stop it, in cell units. It may touch them but not overlap."""

import math

import numpy as np

from waymind.core.arrays import ByteGrid, IntGrid
from waymind.core.jit import helper, inlined
from waymind.core.planar import Pair, norm, with_length
from waymind.core.vec2 import Cell
from waymind.level.stacks import FREE

TOUCH = 1e-9  # an overlap this small is rounding, and counts as touching
_STRIDE_CELLS = 0.125


@inlined
def is_solid(states: ByteGrid, column: int, row: int) -> bool:
    """Whether a cell stops a walker. Outside the level is wall."""
    rows, columns = states.shape
    return not (0 <= column < columns and 0 <= row < rows) or bool(states[row, column] != FREE)


@inlined
def offset_from_cell(x: float, y: float, column: int, row: int) -> tuple[float, float]:
    """The vector to a point from the nearest point of a cell."""
    return x - min(max(x, column), column + 1.0), y - min(max(y, row), row + 1.0)


@helper
def disc_fits(states: ByteGrid, x: float, y: float, radius: float) -> bool:
    reach = radius - TOUCH
    if reach <= 0.0:
        return not is_solid(states, math.floor(x), math.floor(y))
    for row in range(math.floor(y - reach), math.floor(y + reach) + 1):
        for column in range(math.floor(x - reach), math.floor(x + reach) + 1):
            if is_solid(states, column, row):
                dx, dy = offset_from_cell(x, y, column, row)
                if dx * dx + dy * dy < reach * reach:
                    return False
    return True


@helper
def free_distance(states: ByteGrid, x: float, y: float, dx: float, dy: float, limit: float) -> float:
    """How far a point can go along a unit vector, up to a limit."""
    column, row, distance = math.floor(x), math.floor(y), 0.0
    while distance < limit and not is_solid(states, column, row):
        leaves_column = (column + (dx > 0.0) - x) / dx if dx != 0.0 else math.inf
        leaves_row = (row + (dy > 0.0) - y) / dy if dy != 0.0 else math.inf
        distance = min(leaves_column, leaves_row)
        if leaves_column <= leaves_row:
            column += 1 if dx > 0.0 else -1
        else:
            row += 1 if dy > 0.0 else -1
    return min(distance, limit)


@inlined
def squared_distance_to_segment(x: float, y: float, dx: float, dy: float) -> float:
    """From the point (x, y) to the segment that runs from the origin to (dx, dy)."""
    squared_length = dx * dx + dy * dy
    share = min(max((x * dx + y * dy) / squared_length, 0.0), 1.0) if squared_length > 0.0 else 0.0
    x, y = x - share * dx, y - share * dy
    return x * x + y * y


@helper
def sweep_hits_cell(x: float, y: float, dx: float, dy: float, reach: float, column: int, row: int) -> bool:
    """Whether a cell comes nearer than `reach` to the segment from (x, y) to (x + dx, y + dy)."""
    left, top = column - x, row - y
    # The cell's distance from the whole line, times the segment's length.
    gap = abs((left + 0.5) * dy - (top + 0.5) * dx) - 0.5 * (abs(dx) + abs(dy))
    if gap > 0.0 and gap * gap >= reach * reach * (dx * dx + dy * dy):
        return False
    spans_x = left < max(dx, 0.0) and left + 1.0 > min(dx, 0.0)
    if gap <= 0.0 and spans_x and top < max(dy, 0.0) and top + 1.0 > min(dy, 0.0):
        return True
    for end in range(2):
        away_x, away_y = offset_from_cell(x + end * dx, y + end * dy, column, row)
        if away_x * away_x + away_y * away_y < reach * reach:
            return True
    for corner in range(4):
        if squared_distance_to_segment(left + corner % 2, top + corner // 2, dx, dy) < reach * reach:
            return True
    return False


@inlined
def columns_swept(x: float, y: float, to_x: float, to_y: float, reach: float, row: int) -> tuple[int, int]:
    """The first and the last in a row that may be within reach of a segment."""
    enter, leave, dx, dy = x, to_x, to_x - x, to_y - y
    if abs(dy) > TOUCH:  # only the part of the segment that is within reach of this row
        enter = x + dx * min(max((row - reach - y) / dy, 0.0), 1.0)
        leave = x + dx * min(max((row + 1.0 + reach - y) / dy, 0.0), 1.0)
    return math.floor(min(enter, leave) - reach), math.floor(max(enter, leave) + reach)


@helper
def sweep_is_clear(states: ByteGrid, x: float, y: float, to_x: float, to_y: float, radius: float) -> bool:
    """Whether a disc can slide straight from one point to another. Its radius must exceed `TOUCH`."""
    reach = radius - TOUCH
    dx, dy = to_x - x, to_y - y
    for row in range(math.floor(min(y, to_y) - reach), math.floor(max(y, to_y) + reach) + 1):
        first, last = columns_swept(x, y, to_x, to_y, reach, row)
        for column in range(first, last + 1):
            if is_solid(states, column, row) and sweep_hits_cell(x, y, dx, dy, reach, column, row):
                return False
    return True


@helper
def line_is_clear(states: ByteGrid, x: float, y: float, to_x: float, to_y: float) -> bool:
    """Whether nothing that stops a walker lies between two points, or touches their line."""
    return sweep_is_clear(states, x, y, to_x, to_y, 100.0 * TOUCH)


@inlined
def line_meets_box(
    x: float, y: float, to_x: float, to_y: float, left: float, top: float, right: float, bottom: float
) -> bool:
    if not (min(x, to_x) < right and max(x, to_x) > left and min(y, to_y) < bottom and max(y, to_y) > top):
        return False
    dx, dy = to_x - x, to_y - y
    aside = (left + right - 2.0 * x) * dy - (top + bottom - 2.0 * y) * dx
    return abs(aside) <= (right - left) * abs(dy) + (bottom - top) * abs(dx)


@helper
def exposed_point(
    states: ByteGrid, stack_ids: IntGrid, x: float, y: float, from_x: float, from_y: float
) -> Pair:
    """A goal's point, or, if that is in something solid, where a line from outside meets that thing."""
    distance = norm(from_x - x, from_y - y)
    out_x, out_y = with_length(from_x - x, from_y - y, 1.0)
    column, row = math.floor(x - 0.01 * out_x), math.floor(y - 0.01 * out_y)
    if not is_solid(states, column, row):
        return x, y
    rows, columns = states.shape
    thing = stack_ids[min(max(row, 0), rows - 1), min(max(column, 0), columns - 1)]
    length = 0.01
    while length < distance:
        column, row = math.floor(x + length * out_x), math.floor(y + length * out_y)
        if not (0 <= column < columns and 0 <= row < rows):
            break
        if stack_ids[row, column] != thing or not is_solid(states, column, row):
            break
        length += _STRIDE_CELLS
    return x + min(length, distance) * out_x, y + min(length, distance) * out_y


def nearest_free_cell(states: ByteGrid, x: float, y: float) -> Cell | None:
    """The free cell whose centre is nearest to a point, looked for in ever wider squares."""
    reach = 4.0
    while True:
        left, top = max(math.floor(x - reach), 0), max(math.floor(y - reach), 0)
        window = states[top : max(math.ceil(y + reach), 0), left : max(math.ceil(x + reach), 0)]
        rows, columns = np.nonzero(window == FREE)
        distances = np.hypot(columns + (left + 0.5 - x), rows + (top + 0.5 - y))
        whole_level = window.shape == states.shape
        if len(rows) and (whole_level or distances.min() <= reach):
            nearest = distances.argmin()
            return left + int(columns[nearest]), top + int(rows[nearest])
        if whole_level:
            return None
        reach *= 2
