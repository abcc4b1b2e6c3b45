"""The sight line, walked from cell to cell in cell units."""

import math
from typing import NamedTuple

from waymind.core.jit import helper, inlined
from waymind.level.frame import Frame
from waymind.level.stacks import CLEAR, OPAQUE
from waymind.sight.occluders import (
    ABOVE,
    BELOW,
    ONE_CELL,
    Occluders,
    height_of_next_face,
    is_on_level,
    opacity_at,
    passes,
    solid_sides,
)

GRAZE = 1e-10  # a line that cuts this little off a block only grazes it
NO_STOP = (math.inf, -1, -1)
ANY_LENGTH = 1 << 30


class Line(NamedTuple):
    x: float
    y: float
    height: float
    to_x: float
    to_y: float
    to_height: float


def rounding_of(frame: Frame) -> float:
    """How far, in cells, the way to world units and back can move a point."""
    left, top = frame.origin
    return 1e-15 * ((abs(left) + abs(top)) / frame.cell_size + frame.columns + frame.rows)


@inlined
def snapped(value: float, rounding: float) -> float:
    """A coordinate, put back on the edge or the middle of a cell if rounding has taken it off."""
    nearest = math.floor(2.0 * value + 0.5) * 0.5
    return nearest if abs(value - nearest) <= rounding else value


@helper
def sight_is_clear(
    occluders: Occluders, x: float, y: float, height: float, to_x: float, to_y: float, to_height: float
) -> bool:
    """Whether nothing stops the line between two points. Swapping them never changes the answer."""
    # Always from the lesser end, so that both directions round alike.
    is_forward = x < to_x or (x == to_x and (y < to_y or (y == to_y and height <= to_height)))
    line = (
        Line(x, y, height, to_x, to_y, to_height) if is_forward else Line(to_x, to_y, to_height, x, y, height)
    )
    return first_stop(occluders, line, ANY_LENGTH)[0] == math.inf


@helper
def nearest_stop(occluders: Occluders, line: Line) -> tuple[float, int, int]:
    """`first_stop`, of just those lines that `sight_is_clear` holds to be stopped."""
    x, y, height, to_x, to_y, to_height = line
    if sight_is_clear(occluders, x, y, height, to_x, to_y, to_height):
        return NO_STOP
    stop = first_stop(occluders, line, ANY_LENGTH)
    if stop[0] != math.inf:
        return stop
    # On the very limit of grazing, only the walk back finds it.
    share, column, row = first_stop(occluders, Line(to_x, to_y, to_height, x, y, height), ANY_LENGTH)
    return 1.0 - share, column, row


@inlined
def _cells_along(start: float, end: float) -> tuple[int, int, int, int]:
    """On one axis: the first cell, the step, the number of steps, and 1 if the line runs along an edge."""
    if end > start:
        return math.floor(start), 1, math.ceil(end) - 1 - math.floor(start), 0
    if end < start:
        return math.ceil(start) - 1, -1, math.ceil(start) - 1 - math.floor(end), 0
    return math.ceil(start) - 1, 0, 0, math.floor(start) + 1 - math.ceil(start)


@helper
def first_stop(occluders: Occluders, line: Line, most_cells: int) -> tuple[float, int, int]:
    """The share of a line that lies before its first stop, and the cell that stops it; or `NO_STOP`.

    A line is first stopped at its start, where it crosses into another cell, or where it meets a top or
    an underside, so the rule is asked only there. The walk gives up after `most_cells`.
    """
    opacity = occluders.opacity
    column, step_x, columns_left, beside_x = _cells_along(line.x, line.to_x)
    row, step_y, rows_left, beside_y = _cells_along(line.y, line.to_y)
    width, depth = abs(line.to_x - line.x), abs(line.to_y - line.y)
    on_edge = beside_x + beside_y > 0
    tolerance = GRAZE * min(width, depth)
    entered = 0.0
    is_empty = not on_edge and opacity_at(opacity, column, row) == CLEAR
    for _ in range(most_cells):
        gap_x, gap_y = abs(column + (step_x > 0) - line.x), abs(row + (step_y > 0) - line.y)
        lead = gap_x * depth - gap_y * width  # negative if the next column comes before the next row
        crosses_x = columns_left > 0 and (rows_left == 0 or lead <= tolerance)
        crosses_y = rows_left > 0 and (columns_left == 0 or lead >= -tolerance)
        next_column, next_row = column + step_x * crosses_x, row + step_y * crosses_y
        ahead = opacity_at(opacity, next_column, next_row)
        is_plain = is_empty
        if crosses_x and crosses_y and is_empty:
            side = opacity_at(opacity, next_column, row)
            is_plain = side == CLEAR or opacity_at(opacity, column, next_row) == CLEAR
        if not is_plain or ahead != CLEAR:
            left = gap_x / width if crosses_x else gap_y / depth if crosses_y else 1.0
            if is_plain and ahead == OPAQUE:
                return left, next_column, next_row
            if not is_empty:
                stop = _stop_within(occluders, line, entered, left, column, row, beside_x, beside_y)
                if stop[0] != math.inf:
                    return stop
            if crosses_x or crosses_y:
                across_x, across_y = next_column - column + beside_x, next_row - row + beside_y
                stop = _stop_at(occluders, line, left, column, row, across_x, across_y)
                if stop[0] != math.inf:
                    return stop
            entered, is_empty = left, not on_edge and ahead == CLEAR
        if not (crosses_x or crosses_y):
            break
        column, row = next_column, next_row
        columns_left, rows_left = columns_left - crosses_x, rows_left - crosses_y
    return NO_STOP


@helper
def _stop_within(
    occluders: Occluders,
    line: Line,
    entered: float,
    left: float,
    column: int,
    row: int,
    beside_x: int,
    beside_y: int,
) -> tuple[float, int, int]:
    """The first stop between two crossings, in a cell or along its edge with the cells beside it."""
    rise = line.to_height - line.height
    stop = _stop_at(occluders, line, entered, column, row, beside_x, beside_y) if entered == 0 else NO_STOP
    start, end = line.height + rise * (entered + GRAZE), line.height + rise * (left - GRAZE)
    while stop[0] == math.inf and (end - start) * rise > 0.0:
        face = end
        for beside_row in range(row, row + beside_y + 1):
            for beside_column in range(column, column + beside_x + 1):
                face = height_of_next_face(occluders, beside_column, beside_row, start, face)
        if face != end:
            stop = _stop_at(occluders, line, (face - line.height) / rise, column, row, beside_x, beside_y)
        start = face
    return stop


@helper
def _stop_at(
    occluders: Occluders, line: Line, share: float, column: int, row: int, across_x: int, across_y: int
) -> tuple[float, int, int]:
    """Ask the rule at one point, where a cell meets those that lie across x and y from it, if any."""
    dx, dy, rise = line.to_x - line.x, line.to_y - line.y, line.to_height - line.height
    height = line.height + rise * share
    slack = GRAZE * abs(rise) + 1e-15 * height * (rise != 0.0)
    # Nothing lies before the start, so a line that slopes from there meets only the side that it goes to.
    second = BELOW if rise < 0.0 else ABOVE
    first = second if share == 0.0 and rise != 0.0 else BELOW + ABOVE - second
    solid = blamable = 0
    for cell in range(4):
        at_column, at_row = column + across_x * (cell & 1), row + across_y * (cell >> 1)
        sides = solid_sides(occluders, at_column, at_row, height, slack)
        solid |= ((sides & first != 0) | (sides & second != 0) << 4) << cell
        blamable |= is_on_level(occluders.opacity, at_column, at_row) * ONE_CELL << cell
    if passes(solid, dx, dy, rise):
        return NO_STOP
    if across_x * dx != 0.0 and across_y * dy != 0.0 and not passes(solid & ~(ONE_CELL << 3), dx, dy, rise):
        blamable &= ~(ONE_CELL << 3)  # a diagonal gap stops the line before the cell behind it can
    culprit, nearer_side = 0, 2 if abs(dx) >= abs(dy) else 1
    for cell in (3 - nearer_side, nearer_side, 3):
        if solid & blamable & ONE_CELL << cell:
            culprit = cell
    return share, column + across_x * (culprit & 1), row + across_y * (culprit >> 1)
