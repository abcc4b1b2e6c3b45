"""The field of view, by spiral and ray, in cell units.

The rings round an eye have four sides, and so the view has four quarters. Each is swept outward a row at a
time, keeping the beams: the ranges of slope that no block has darkened. Only cells in a beam are looked at.
Beams are kept a little too wide, and a centre that is not well inside one is left to the sight line. So
the view equals the sight line in every cell, however the wedges round.
"""

import math
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from waymind.core.arrays import ByteGrid, Flags, Floats, Layout, Row, Table, record
from waymind.core.kernels import helper, inlined, long_kernel
from waymind.level.stacks import CLEAR, OPAQUE
from waymind.sight.blocks import Occluders
from waymind.sight.lines import GRAZE, sight_is_clear, snapped
from waymind.sight.sectors import is_in_sector, sector_of, squared_reach
from waymind.sight.shadows import DOUBT_BINS, EDGE, bin_of, cast_doubt, reach_of_shade, wedge_of

EYE = record(
    x=np.float64,
    y=np.float64,
    height=np.float64,
    target_height=np.float64,
    facing=np.float64,
    fov=np.float64,
    radius=np.float64,
    # Its window, which must hold it and lie on the level, and where that starts among the flags.
    left=np.int64,
    top=np.int64,
    right=np.int64,
    bottom=np.int64,
    offset=np.int64,
    rings=np.int64,  # filled in: how many rings the light entered
)
Eyes: TypeAlias = Annotated[Table, Layout(EYE)]

_HALF_QUARTER = 45.001  # degrees, with room for the diagonals to be well inside
_DIAGONAL_SLACK = GRAZE / 8  # so that no centre falls between two quarters


class Quarter(NamedTuple):
    """A quarter's own axes: depth runs away from the eye, and side along each row."""

    is_upright: bool  # whether depth is along y
    step: int  # of the cell's index, from one row to the next
    x: float
    y: float
    side: float  # of the eye
    first: int  # the window's cells along a row
    last: int


def scratch_for(side: int) -> Floats:
    """Room for the doubts and two lists of beams. A shadow between beams is at least 1 / depth wide."""
    return np.empty(DOUBT_BINS + 4 * (3 * side + 16))


@long_kernel
def light_windows(occluders: Occluders, eyes: Eyes, rounding: float, scratch: Floats, seen: Flags) -> None:
    """Set the flag of every visible cell in each eye's window. The flags must start clear."""
    for index in range(len(eyes)):
        eye = eyes[index]
        x, y = snapped(eye.x, rounding), snapped(eye.y, rounding)
        column, row = int(eye.x), int(eye.y)
        is_seen = sight_is_clear(occluders, x, y, eye.height, column + 0.5, row + 0.5, eye.target_height)
        seen[eye.offset + (row - eye.top) * (eye.right - eye.left) + column - eye.left] = is_seen
        eye.rings = 0
        for turn in range(4):
            step = 1 if turn < 2 else -1
            if turn & 1:
                quarter = Quarter(True, step, x, y, x, eye.left, eye.right - 1)
            else:
                quarter = Quarter(False, step, x, y, y, eye.top, eye.bottom - 1)
            eye.rings = max(eye.rings, _sweep(occluders, eye, quarter, scratch, seen))


@inlined
def _open_beams(eye: Row, quarter: Quarter, scratch: Floats) -> int:
    """List the parts of the eye's cone that lie in a quarter, and return where the list ends."""
    facing = eye.facing % 360.0
    off_axis = (facing - 90.0 * quarter.is_upright - 180.0 * (quarter.step < 0)) * quarter.step
    off_axis = ((-off_axis if quarter.is_upright else off_axis) + 180.0) % 360.0 - 180.0
    half = eye.fov / 2.0
    end = DOUBT_BINS
    for turn in range(-1, 2):
        middle = off_axis + 360.0 * turn if half < 180.0 else 360.0 * turn
        low, high = max(middle - half, -_HALF_QUARTER), min(middle + half, _HALF_QUARTER)
        if low <= high:
            scratch[end], scratch[end + 1] = (
                math.tan(math.radians(low)) - EDGE,
                math.tan(math.radians(high)) + EDGE,
            )
            end += 2
    return end


@inlined
def _cell_of(quarter: Quarter, row: int, along: int) -> tuple[int, int]:
    return (along, row) if quarter.is_upright else (row, along)


@inlined
def _opacity_of(opacity: ByteGrid, quarter: Quarter, row: int, along: int) -> int:
    x, y = _cell_of(quarter, row, along)
    return int(opacity[np.uint64(y), np.uint64(x)])  # unsigned, which spares a test for wrapping round


@inlined
def _sweep(occluders: Occluders, eye: Row, quarter: Quarter, scratch: Floats, seen: Flags) -> int:
    """Light one quarter, and return how many rows the light entered."""
    depth = quarter.y if quarter.is_upright else quarter.x
    top, bottom = (eye.top, eye.bottom) if quarter.is_upright else (eye.left, eye.right)
    row = math.floor(depth) if quarter.step > 0 else math.ceil(depth) - 1
    reach = squared_reach(eye.radius)
    beams, spare = DOUBT_BINS, (DOUBT_BINS + len(scratch)) // 2
    end = _open_beams(eye, quarter, scratch)
    for index in range(DOUBT_BINS):
        scratch[index] = 0.0
    doubt, rings = 0.0, 0  # the depth at which the last doubt ends
    while top <= row < bottom and end > beams:
        near = max((row + (quarter.step < 0) - depth) * quarter.step, 0.0)
        far = (row + (quarter.step > 0) - depth) * quarter.step
        middle = (row + 0.5 - depth) * quarter.step
        if near * near > reach:
            break
        first, last = _centres_in_reach(quarter, middle, reach)
        breadth = math.sqrt(reach - near * near)
        kept = spare
        for beam in range(beams, end, 2):
            low, high = scratch[beam], scratch[beam + 1]
            kept, doubt = _cast_shadows(
                occluders, eye, quarter, row, near, far, breadth, low, high, scratch, kept, doubt
            )
            if first <= last:
                _light_centres(
                    occluders, eye, quarter, row, middle, first, last, low, high, scratch, doubt, seen
                )
        beams, spare, end = spare, beams, kept
        row, rings = row + quarter.step, rings + 1
    return rings


@inlined
def _centres_in_reach(quarter: Quarter, depth: float, reach: float) -> tuple[int, int]:
    """The first and the last cell of a row whose centre is in the quarter, the window and the radius."""
    if depth <= 0.0 or depth * depth > reach:
        return 0, -1
    breadth = min(depth + _DIAGONAL_SLACK, math.sqrt(reach - depth * depth) + EDGE)
    first = max(math.ceil(quarter.side - breadth - 0.5), quarter.first)
    last = min(math.floor(quarter.side + breadth - 0.5), quarter.last)
    before, after = first + 0.5 - quarter.side, last + 0.5 - quarter.side
    return first + (before * before + depth * depth > reach), last - (after * after + depth * depth > reach)


@inlined
def _cast_shadows(
    occluders: Occluders,
    eye: Row,
    quarter: Quarter,
    row: int,
    near: float,
    far: float,
    breadth: float,
    low: float,
    high: float,
    scratch: Floats,
    kept: int,
    doubt: float,
) -> tuple[int, float]:
    """List at `kept` what a row's blocks leave of a beam. Returns the list's new end, and the new doubt."""
    along = max(math.floor(quarter.side + max(min(low * near, low * far), -breadth)), quarter.first)
    last = min(math.floor(quarter.side + min(max(high * near, high * far), breadth)), quarter.last)
    if along > last:
        return kept, doubt  # the beam has left the window or the radius
    per_near, per_far = 1.0 / max(near, 1e-200), 1.0 / far
    # What the sight line forgives as grazing is a wide angle at a corner that all but touches the eye.
    blur = 4.0 * GRAZE * (per_near if near > 0.0 else per_far)
    while along <= last:
        if _opacity_of(occluders.opacity, quarter, row, along) == CLEAR:
            along += 1
            continue
        start, shade = along, _shade_of(occluders, eye, quarter, row, along)
        along += 1
        while along <= last and _shade_of(occluders, eye, quarter, row, along) == shade:
            along += 1
        dark_from, dark_to = wedge_of(start - quarter.side, along - quarter.side, per_near, per_far)
        if shade > 0.0 or (shade < 0.0 and blur > EDGE / 2):
            until = shade * (far + EDGE) if shade > 0.0 else math.inf
            cast_doubt(scratch, dark_from - blur - EDGE, dark_to + blur + EDGE, until)
            doubt = max(doubt, until)
        dark_from, dark_to = dark_from + max(blur, EDGE), dark_to - max(blur, EDGE)
        if shade < 0.0 and dark_from < min(dark_to, high) and dark_to > low:
            if low <= dark_from:
                scratch[kept], scratch[kept + 1] = low, dark_from
                kept += 2
            low = dark_to
    if low <= high:
        scratch[kept], scratch[kept + 1] = low, high
        kept += 2
    return kept, doubt


@inlined
def _shade_of(occluders: Occluders, eye: Row, quarter: Quarter, row: int, along: int) -> float:
    """As `reach_of_shade`, for any cell."""
    opacity = _opacity_of(occluders.opacity, quarter, row, along)
    if opacity <= OPAQUE:
        return -1.0 if opacity == OPAQUE else 0.0
    x, y = _cell_of(quarter, row, along)
    return reach_of_shade(occluders, x, y, eye.height, eye.target_height)


@inlined
def _light_centres(
    occluders: Occluders,
    eye: Row,
    quarter: Quarter,
    row: int,
    depth: float,
    first: int,
    last: int,
    low: float,
    high: float,
    doubts: Floats,
    doubt: float,
    seen: Flags,
) -> None:
    """Flag the centres of a row that a beam reaches. A block in the row can hide no centre but its own."""
    from_side, to_side = quarter.side + low * depth - 0.5, quarter.side + high * depth - 0.5
    margin = 3.0 * EDGE * depth if depth > 0.5 else 2.0
    sure_from, sure_to = math.ceil(from_side + margin), math.floor(to_side - margin)
    width = eye.right - eye.left
    stride = 1 if quarter.is_upright else width
    x, y = _cell_of(quarter, row, 0)
    start = eye.offset + (y - eye.top) * width + x - eye.left
    for along in range(max(math.ceil(from_side), first), min(math.floor(to_side), last) + 1):
        is_seen = _shade_of(occluders, eye, quarter, row, along) >= 0.0
        is_doubted = doubt >= depth and doubts[bin_of((along + 0.5 - quarter.side) / depth)] >= depth
        if is_seen and (is_doubted or along < sure_from or along > sure_to):
            x, y = _cell_of(quarter, row, along)
            is_seen = _sees_centre(occluders, eye, quarter, x, y)
        if is_seen:
            seen[np.uint64(start + along * stride)] = True


@helper
def _sees_centre(occluders: Occluders, eye: Row, quarter: Quarter, column: int, row: int) -> bool:
    x, y = column + 0.5, row + 0.5
    if eye.fov < 360.0 and not is_in_sector(
        sector_of(eye.facing, eye.fov, eye.radius), x - quarter.x, y - quarter.y
    ):
        return False
    return sight_is_clear(occluders, quarter.x, quarter.y, eye.height, x, y, eye.target_height)
