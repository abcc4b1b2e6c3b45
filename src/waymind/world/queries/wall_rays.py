"""How far a ray gets over free cells. It does what `free_distance` does in under half the time.

It steps along the axis that the ray follows more closely, so each step looks at two cells, and the only
branch that cannot be foreseen is the last.
"""

import numpy as np

from waymind.core.arrays import Bytes
from waymind.core.jit import inlined
from waymind.level.stacks import FREE

# The other axis is in fixed point, in which a step never skips a cell.
_BITS = 48
_ONE = 1 << _BITS


@inlined
def distance_to_wall(
    states: Bytes, columns: int, rows: int, x: float, y: float, dx: float, dy: float, limit: float
) -> float:
    """From a free cell of a level that is laid out flat, along a unit vector. It gives up past `limit`."""
    along, across = 1, columns
    if abs(dy) > abs(dx):
        x, y, dx, dy, columns, rows, along, across = y, x, dy, dx, rows, columns, across, along
    column, step, stride = int(x), 1 if dx > 0.0 else -1, 1.0 / abs(dx)
    distance = abs(column + (dx > 0.0) - x) * stride  # to the end of this column
    at, rise = int(y * _ONE) + int(distance * dy * _ONE), int(dy * stride * _ONE)
    while True:
        row = at >> _BITS
        if np.uint64(row) >= np.uint64(rows) or states[np.uint64(column * along + row * across)] != FREE:
            return min(abs((row + (dy < 0.0) - y) / dy), distance)
        column += step
        if distance >= limit:
            return np.inf
        if (
            np.uint64(column) >= np.uint64(columns)
            or states[np.uint64(column * along + row * across)] != FREE
        ):
            return distance
        distance, at = distance + stride, at + rise
