"""The field of view, by spiral and ray, in cell units.

Each quadrant is swept outward ring by ring. Only the cells in a beam are looked at, and each block among
them takes its whole wedge out of the beam. Beams are kept a little too wide, and a centre that is not well
inside one is left to the sight line. So the view equals the sight line, however the wedges round.
"""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Bytes, Flags, Floats
from waymind.core.jit import inlined, kernel, release_gil_if, retake_gil, trusting
from waymind.level.stacks import CLEAR, OPAQUE
from waymind.sight.fov_quadrants import (
    EyeRow,
    Eyes,
    Quadrant,
    Ring,
    cell_of,
    open_beams,
    quadrant_of,
    ring_of,
)
from waymind.sight.fov_shadows import DOUBT_BINS, EDGE, SOLID, bin_of, cast_doubt, reach_of_shade, wedge_of
from waymind.sight.lines import GRAZE, sight_is_clear, snapped
from waymind.sight.occluders import Occluders
from waymind.sight.sectors import is_in_sector, sector_of, squared_reach

# From a centre, slopes to centres and corners no deeper than this are equal or many `EDGE`s apart.
_EXACT_DEPTH = 128.0

_MANY_CELLS = 100_000  # in the windows of one call: enough work to release the GIL for


class Canvas(NamedTuple):
    """The arrays of a sweep."""

    occluders: Occluders
    opacity: Bytes  # flattened
    scratch: Floats  # the doubts, and then two lists of beams
    seen: Flags


class Beam(NamedTuple):
    low: float
    high: float
    first: int  # the centres that it reaches in the present ring
    last: int


def scratch_for(depth: int) -> Floats:
    """A shadow between two beams is about 1 / depth wide or more, which bounds their number."""
    return np.empty(DOUBT_BINS + 4 * (3 * depth + 16))


@kernel
@trusting
def sweep_windows(
    occluders: Occluders, opacity: Bytes, rounding: float, eyes: Eyes, scratch: Floats, seen: Flags
) -> int:
    """Set the flag of every visible cell in each eye's window. Returns the last eye's rings."""
    gil = release_gil_if(len(seen) >= _MANY_CELLS)
    canvas, rings = Canvas(occluders, opacity, scratch, seen), 0
    for index in range(len(eyes)):
        eye, rings = eyes[index], 0
        x, y = snapped(eye.x, rounding), snapped(eye.y, rounding)
        for turn in range(4):
            quadrant = quadrant_of(eye, x, y, turn, occluders.opacity.shape[1])
            rings = max(rings, _sweep(canvas, eye, quadrant, turn))
        column, row = int(eye.x), int(eye.y)  # its own cell is in the sector, whichever way it faces
        is_seen = sight_is_clear(occluders, x, y, eye.height, column + 0.5, row + 0.5, eye.target_height)
        seen[eye.offset + (row - eye.top) * (eye.right - eye.left) + column - eye.left] = is_seen
        eye.rings = rings
    retake_gil(gil)
    return rings


@inlined
def _sweep(canvas: Canvas, eye: EyeRow, quadrant: Quadrant, turn: int) -> int:
    """Mark the visible cells of one quadrant, and return how many rings a beam entered."""
    scratch, depth, side = canvas.scratch, quadrant.depth.eye, quadrant.side.eye
    reach = squared_reach(eye.radius)
    is_exact = depth - math.floor(depth) == 0.5 and side - math.floor(side) == 0.5 and eye.fov >= 360.0
    beams, spare = DOUBT_BINS, (DOUBT_BINS + len(scratch)) // 2
    end = open_beams(eye.facing, eye.fov, turn, scratch, beams)
    following = ring_of(quadrant, math.floor(depth) if quadrant.step > 0 else math.ceil(depth) - 1, reach)
    doubt, rings = 0.0, 0
    while end > beams and following.first <= following.last:
        # Worked out a ring ahead, its square root is ready by the time that it is needed.
        ring, following = following, ring_of(quadrant, following.row + quadrant.step, reach)
        kept = spare
        for index in range(beams, end, 2):
            low, high = scratch[index], scratch[index + 1]
            first = max(math.ceil(side - 0.5 + low * ring.middle), ring.first_centre)
            beam = Beam(low, high, first, min(math.floor(side - 0.5 + high * ring.middle), ring.last_centre))
            kept, doubt = _shine(canvas, eye, quadrant, ring, beam, kept, doubt)
            is_doubted = doubt >= ring.middle
            if is_doubted or _has_close_call(canvas, quadrant, ring, beam, is_exact):
                _settle(canvas, eye, quadrant, ring, beam, is_doubted)
        beams, spare, end, rings = spare, beams, kept, rings + 1
    return rings


@inlined
def _opacity_at(canvas: Canvas, quadrant: Quadrant, ring: Ring, along: int) -> int:
    index = ring.row * quadrant.depth.level_stride + along * quadrant.side.level_stride
    return int(canvas.opacity[np.uint64(index)])  # unsigned, which spares a test for wrapping round


@inlined
def _flag_of(quadrant: Quadrant, ring: Ring, along: int) -> np.uint64:
    start = quadrant.window_start + ring.row * quadrant.depth.window_stride
    return np.uint64(start + along * quadrant.side.window_stride)


@inlined
def _shine(
    canvas: Canvas, eye: EyeRow, quadrant: Quadrant, ring: Ring, beam: Beam, kept: int, doubt: float
) -> tuple[int, float]:
    """Flag the open centres that a beam reaches in a ring, and list at `kept` what gets past its blocks.

    Within its own ring a block hides no centre but its own. Returns the list's new end, and the new doubt.
    """
    side, beams, low, high = quadrant.side.eye, canvas.scratch, beam.low, beam.high
    along = max(math.floor(side + min(low * ring.near, low * ring.far)), ring.first)
    last = min(math.floor(side + max(high * ring.near, high * ring.far)), ring.last)
    if along > last:
        return kept, doubt  # the beam has left the window or the radius
    while along <= last:
        start = along
        while along <= last and _opacity_at(canvas, quadrant, ring, along) == CLEAR:
            along += 1
        for lit in range(max(start, beam.first), min(along, beam.last + 1)):
            canvas.seen[_flag_of(quadrant, ring, lit)] = True
        if along > last:
            break
        start, shade = along, SOLID
        while along <= last and _opacity_at(canvas, quadrant, ring, along) == OPAQUE:
            along += 1
        if along == start:  # a low or raised block
            column, row = cell_of(quadrant, ring.row, start)
            shade = reach_of_shade(canvas.occluders, column, row, eye.height, eye.target_height)
            canvas.seen[_flag_of(quadrant, ring, start)] |= (
                shade != SOLID and beam.first <= start <= beam.last
            )
            along += 1
        dark_from, dark_to = wedge_of(start - side, along - side, ring.near, ring.far)
        # What the sight line forgives as grazing is a wide angle at a corner that all but touches the eye.
        blur = EDGE if ring.near > 0.01 else max(8.0 * GRAZE / (ring.near or ring.far), EDGE)
        if shade > 0.0 or (shade == SOLID and blur > EDGE):
            until = shade * (ring.far + EDGE) if shade > 0.0 else math.inf
            doubt = cast_doubt(canvas.scratch, dark_from - blur, dark_to + blur, until, doubt)
        dark_from, dark_to = dark_from + blur, dark_to - blur
        is_cut = (shade == SOLID) & (dark_from < min(dark_to, high)) & (dark_to > low)
        beams[kept], beams[kept + 1] = low, dark_from
        kept, low = kept + 2 * (is_cut & (low <= dark_from)), dark_to if is_cut else low
    beams[kept], beams[kept + 1] = low, high
    return kept + 2 * (low <= high), doubt


@inlined
def _is_on_edge(quadrant: Quadrant, ring: Ring, beam: Beam, along: int) -> bool:
    offset, depth = along + 0.5 - quadrant.side.eye, ring.middle
    return (
        (offset < (beam.low + 3.0 * EDGE) * depth)
        | (offset > (beam.high - 3.0 * EDGE) * depth)
        | (depth <= 0.5)
    )


@inlined
def _has_close_call(canvas: Canvas, quadrant: Quadrant, ring: Ring, beam: Beam, is_exact: bool) -> bool:
    """Whether the first or the last centre in a beam needs the sight line."""
    if beam.first > beam.last:
        return False
    if is_exact and ring.middle < _EXACT_DEPTH and beam.high - beam.low > 4.0 * EDGE:
        # A line on the edge grazes a corner exactly. Only a gap of no width could stop it, and one in an
        # earlier ring would have left the beam no width. One in this ring lies on a diagonal.
        if (
            abs(beam.high - 1.0) < 2.0 * EDGE
            and _opacity_at(canvas, quadrant, ring, max(beam.last - 1, ring.first)) != CLEAR
        ):
            return True
        return (
            abs(beam.low + 1.0) < 2.0 * EDGE
            and _opacity_at(canvas, quadrant, ring, min(beam.first + 1, ring.last)) != CLEAR
        )
    return _is_on_edge(quadrant, ring, beam, beam.first) | _is_on_edge(quadrant, ring, beam, beam.last)


@inlined
def _settle(
    canvas: Canvas, eye: EyeRow, quadrant: Quadrant, ring: Ring, beam: Beam, is_doubted: bool
) -> None:
    """Let the sight line decide the centres on a beam's edges, and those that are in doubt."""
    side, depth = quadrant.side.eye, quadrant.depth.eye
    x, y = (side, depth) if quadrant.is_upright else (depth, side)
    for along in range(beam.first, beam.last + 1):
        flag, is_on_edge = _flag_of(quadrant, ring, along), _is_on_edge(quadrant, ring, beam, along)
        is_in_doubt = (
            is_doubted
            and canvas.scratch[bin_of((along + 0.5 - side) / max(ring.middle, EDGE))] >= ring.middle
        )
        if (is_on_edge or is_in_doubt) and canvas.seen[flag]:
            column, row = cell_of(quadrant, ring.row, along)
            to_x, to_y = column + 0.5, row + 0.5
            is_seen = sight_is_clear(canvas.occluders, x, y, eye.height, to_x, to_y, eye.target_height)
            if is_seen and is_on_edge and eye.fov < 360.0:
                is_seen = is_in_sector(sector_of(eye.facing, eye.fov, eye.radius), to_x - x, to_y - y)
            canvas.seen[flag] = is_seen
