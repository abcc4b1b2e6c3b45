"""The rings round an eye have four sides, so a view has four quadrants. Each is a stack of rows.

In a quadrant, depth runs away from the eye and side runs along a row. A slope is side over depth, from
-1 to 1, and a beam is a range of slopes that no block has darkened.
"""

import math
from typing import NamedTuple, TypeAlias

from waymind.core.arrays import Floats, Record, Table
from waymind.core.jit import helper, inlined
from waymind.sight.fov_shadows import EDGE
from waymind.sight.lines import GRAZE


class EyeRow(Record):
    x: float
    y: float
    height: float
    target_height: float
    facing: float
    fov: float
    radius: float
    # Its window, which must hold it and lie on the level, and where that starts among the flags.
    left: int
    top: int
    right: int
    bottom: int
    offset: int
    rings: int  # filled in: how many rings the sweep entered


Eyes: TypeAlias = Table[EyeRow]

_HALF_QUADRANT = 45.001  # degrees, with room for the diagonals to be well inside
_STEEPEST = math.tan(math.radians(_HALF_QUADRANT))
_DIAGONAL_SLACK = GRAZE / 8  # so that no centre falls between two quadrants


class Axis(NamedTuple):
    """Depth or side, as one of x and y."""

    eye: float
    first: int  # the window's cells
    last: int
    level_stride: int  # from one cell to the next, in the flattened level
    window_stride: int


class Quadrant(NamedTuple):
    is_upright: bool  # whether depth is along y
    step: int  # from one row to the next
    depth: Axis
    side: Axis
    window_start: int  # where cell (0, 0) would be among the flags


@inlined
def quadrant_of(eye: EyeRow, x: float, y: float, turn: int, level_columns: int) -> Quadrant:
    """The quadrant that lies `turn` right angles from +x."""
    width = eye.right - eye.left
    across, down = (
        Axis(x, eye.left, eye.right - 1, 1, 1),
        Axis(y, eye.top, eye.bottom - 1, level_columns, width),
    )
    depth, side = (down, across) if turn & 1 else (across, down)
    return Quadrant(turn & 1 == 1, 1 - (turn & 2), depth, side, eye.offset - eye.top * width - eye.left)


@inlined
def cell_of(quadrant: Quadrant, row: int, along: int) -> tuple[int, int]:
    return (along, row) if quadrant.is_upright else (row, along)


@helper
def open_beams(facing: float, fov: float, turn: int, beams: Floats, end: int) -> int:
    """List at `end` the parts of a cone that lie in a quadrant, and return the list's new end."""
    if fov >= 360.0:
        beams[end], beams[end + 1] = -_STEEPEST, _STEEPEST
        return end + 2
    middle = facing % 360.0 - 90.0 * turn
    if turn == 1 or turn == 2:  # where a growing angle is a falling slope
        middle = -middle
    for lap in range(-1, 2):
        low = max(middle + 360.0 * lap - fov / 2.0, -_HALF_QUADRANT)
        high = min(middle + 360.0 * lap + fov / 2.0, _HALF_QUADRANT)
        if low <= high:
            beams[end], beams[end + 1] = (
                math.tan(math.radians(low)) - EDGE,
                math.tan(math.radians(high)) + EDGE,
            )
            end += 2
    return end


class Ring(NamedTuple):
    """One row of a quadrant."""

    row: int
    near: float  # the depths of its two edges and of its centres
    middle: float
    far: float
    first: int  # the cells that are within the window and can shade anything within the radius
    last: int
    first_centre: int  # the cells whose centres are within the window, the radius and the quadrant
    last_centre: int


@inlined
def ring_of(quadrant: Quadrant, row: int, squared_reach: float) -> Ring:
    """It has no cells if it is past the window or the radius."""
    side, step = quadrant.side, quadrant.step
    near = max((row + (step < 0) - quadrant.depth.eye) * step, 0.0)
    middle = (row + 0.5 - quadrant.depth.eye) * step
    far = (row + (step > 0) - quadrant.depth.eye) * step
    squared = max(middle, 0.0) * middle
    if squared > squared_reach or row < quadrant.depth.first or row > quadrant.depth.last:
        return Ring(row, near, middle, far, 0, -1, 0, -1)
    breadth = min(math.sqrt(squared_reach - squared) + EDGE, far + 1.0)
    first, last = (
        max(math.floor(side.eye - breadth), side.first),
        min(math.floor(side.eye + breadth), side.last),
    )
    breadth = min(breadth, middle + _DIAGONAL_SLACK)
    low, high = (
        max(math.ceil(side.eye - breadth - 0.5), first),
        min(math.floor(side.eye + breadth - 0.5), last),
    )
    before, after = low + 0.5 - side.eye, high + 0.5 - side.eye
    low, high = (
        low + (before * before + squared > squared_reach),
        high - (after * after + squared > squared_reach),
    )
    return Ring(row, near, middle, far, first, last, low, high)
