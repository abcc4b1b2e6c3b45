"""Shadows as wedges of slopes, within one quadrant of a view.

A block that is solid at every height of the view's lines darkens its whole wedge. One that only some of
those lines meet, such as a low wall, puts its wedge in doubt for as far as it can matter, and there the
sight line decides.
"""

import math

from waymind.core.arrays import Floats
from waymind.core.jit import helper, inlined
from waymind.sight.occluders import Occluders

EDGE = 1e-6  # of slope: so near the edge of a wedge, rounding could go either way
SOLID = -1.0
DOUBT_BINS = 256  # the slopes from -1 to 1 are split evenly, each part with the depth at which its doubt ends


@helper
def reach_of_shade(occluders: Occluders, column: int, row: int, height: float, target_height: float) -> float:
    """How many times its own distance a low or raised block can shade: 0 if never, or else `SOLID`."""
    lowest, highest = min(height, target_height), max(height, target_height)
    slack = 1e-8 * highest
    stack, reach = occluders.stack_ids[row, column], 0.0
    for span in range(occluders.stacks[stack].span_count):
        base, top = occluders.spans[stack, span, 0], occluders.spans[stack, span, 1]
        if base < lowest - slack and top > highest + slack:
            return SOLID
        if base <= highest + slack and top >= lowest - slack:
            # The farther the target, the closer to the eye's own height its line passes the block.
            clearance = max(base - height, height - top) - slack
            reach = max(reach, (highest - lowest + slack) / clearance if clearance > 0.0 else math.inf)
    return reach


@inlined
def wedge_of(first: float, last: float, near: float, far: float) -> tuple[float, float]:
    """The slopes that meet a block, given its two sides and its two depths."""
    near = max(near, 1e-200)
    return first / (far if first >= 0.0 else near), last / (far if last <= 0.0 else near)


@inlined
def bin_of(slope: float) -> int:
    return int(min(max((slope + 1.0) * (DOUBT_BINS / 2), 0.0), DOUBT_BINS - 1.0))


@helper
def cast_doubt(doubts: Floats, low: float, high: float, depth: float, deepest: float) -> float:
    """Leave the slopes from `low` to `high` to the sight line, as far out as `depth`.

    Takes and returns the depth at which the last doubt ends. While that is 0, the bins hold nothing of use.
    """
    if deepest == 0.0:
        for index in range(DOUBT_BINS):
            doubts[index] = 0.0
    for index in range(bin_of(low), bin_of(high) + 1):
        doubts[index] = max(doubts[index], depth)
    return max(deepest, depth)
