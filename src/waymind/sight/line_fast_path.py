"""A short cut past the sight line's rule, for the lines that leave no doubt.

Between moving bodies nearly every line misses all edges and corners, and meets only cells that are
wholly clear or wholly opaque. Those can be settled with two reads a cell, in a fraction of the time.
"""

import numpy as np

from waymind.core.arrays import Bytes
from waymind.core.jit import inlined
from waymind.level.stacks import CLEAR, OPAQUE, PARTLY_OPAQUE

IN_DOUBT = PARTLY_OPAQUE

# Coordinates are in fixed point. Over the longest line, their error stays well under the margin.
_BITS = 40
_ONE = 1 << _BITS
_MARGIN = _ONE >> 20


@inlined
def classify_line(opacity: Bytes, columns: int, x: float, y: float, to_x: float, to_y: float) -> int:
    """`CLEAR`, `OPAQUE` or `IN_DOUBT`, for a line between two points on a level that is laid out flat."""
    along, across = 1, columns
    if abs(to_y - y) > abs(to_x - x):
        x, y, to_x, to_y, along, across = y, x, to_y, to_x, columns, 1
    if to_x < x:
        x, y, to_x, to_y = to_x, to_y, x, y
    if _is_near_edge(int(x * _ONE)) | _is_near_edge(int(y * _ONE)):
        return IN_DOUBT
    if _is_near_edge(int(to_x * _ONE)) | _is_near_edge(int(to_y * _ONE)):
        return IN_DOUBT
    met = opacity[int(x) * along + int(y) * across] | opacity[int(to_x) * along + int(to_y) * across]
    # The line is no steeper than a diagonal, so each other cell on it lies next to where it passes a whole x.
    slope = (to_y - y) / max(to_x - x, 1e-30)
    at, rise = int((y + (int(x) + 1 - x) * slope) * _ONE), int(slope * _ONE)
    for column in range(int(x), int(to_x)):
        if _is_near_edge(at):
            return IN_DOUBT
        cell = column * along + (at >> _BITS) * across
        met |= opacity[np.uint64(cell)] | opacity[np.uint64(cell + along)]
        if met & OPAQUE:
            break
        at += rise
    return OPAQUE if met & OPAQUE else IN_DOUBT if met else CLEAR


@inlined
def _is_near_edge(coordinate: int) -> bool:
    return (coordinate + _MARGIN) & (_ONE - 1) < 2 * _MARGIN
