"""The blocks that stop sight, and the one rule by which they stop a line at a point.

Eight octants meet at any point, each solid or open. A line passes the point if a nudge, however small,
would take it through open octants alone. So it may graze a face or a corner, but it cannot pass through
the inside of a block, nor through a gap of no width between two.
"""

from typing import NamedTuple

from waymind.core.arrays import ByteGrid, IntGrid
from waymind.core.jit import helper, inlined
from waymind.level.grid import Grid
from waymind.level.stacks import CLEAR, OPAQUE, Spans, StackTable

# A set of octants is a byte. Bit 0 is where the line comes from. The octant across x from any other is
# 1 bit further on, across y 2 bits, and across the height 4 bits.
BEFORE_X, BEFORE_Y, BEFORE_HEIGHT = 0x55, 0x33, 0x0F
EVERY_OCTANT = 0xFF
ONE_CELL = 0x11  # the two octants of the cell that the line comes from

BELOW, ABOVE = 0x01, 0x10


class Occluders(NamedTuple):
    """What sight reads of a grid. An edit may replace its tables, so keep none across one."""

    opacity: ByteGrid
    stack_ids: IntGrid
    stacks: StackTable
    spans: Spans


def occluders_of(grid: Grid) -> Occluders:
    return Occluders(grid.opacity, grid.stack_ids, grid.stacks.table, grid.stacks.spans)


@inlined
def is_on_level(opacity: ByteGrid, column: int, row: int) -> bool:
    rows, columns = opacity.shape
    return bool((column >= 0) & (column < columns) & (row >= 0) & (row < rows))


@inlined
def opacity_at(opacity: ByteGrid, column: int, row: int) -> int:
    """Outside the level is wall."""
    return int(opacity[row, column]) if is_on_level(opacity, column, row) else OPAQUE


@helper
def solid_sides(occluders: Occluders, column: int, row: int, height: float, slack: float) -> int:
    """Whether a cell is solid just `BELOW` a height and just `ABOVE` it, as bits."""
    opacity = opacity_at(occluders.opacity, column, row)
    if opacity == CLEAR:
        return 0
    if opacity == OPAQUE:
        return BELOW | ABOVE
    stack, sides = occluders.stack_ids[row, column], 0
    for span in range(occluders.stacks[stack].span_count):
        base, top = occluders.spans[stack, span, 0], occluders.spans[stack, span, 1]
        sides |= BELOW * (base < height - slack <= top) | ABOVE * (base <= height + slack < top)
    return sides


@helper
def height_of_next_face(occluders: Occluders, column: int, row: int, start: float, end: float) -> float:
    """The first top or underside in a cell between two heights, or else `end`."""
    if is_on_level(occluders.opacity, column, row):
        stack = occluders.stack_ids[row, column]
        for face in range(2 * occluders.stacks[stack].span_count):
            height = occluders.spans[stack, face >> 1, face & 1]
            if start < height < end or end < height < start:
                end = height
    return end


@helper
def passes(solid: int, dx: float, dy: float, rise: float) -> bool:
    """Whether open octants lead from where a line comes to where it goes, never turning back."""
    # Along an axis on which the line does not move, it may keep to either side but cannot change.
    still_x, still_y, level = EVERY_OCTANT * (dx == 0), EVERY_OCTANT * (dy == 0), EVERY_OCTANT * (rise == 0)
    reached = ~solid & (BEFORE_X | still_x) & (BEFORE_Y | still_y) & (BEFORE_HEIGHT | level)
    for _ in range(3):
        onward = (reached & BEFORE_X & ~still_x) << 1 | (reached & BEFORE_Y & ~still_y) << 2
        reached |= (onward | (reached & BEFORE_HEIGHT & ~level) << 4) & ~solid
    return reached & (~BEFORE_X | still_x) & (~BEFORE_Y | still_y) & (~BEFORE_HEIGHT | level) != 0
