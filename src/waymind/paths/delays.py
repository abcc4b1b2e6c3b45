"""The layout of a table of delays: what traffic adds to the cost of a move, by its direction."""

import numpy as np

from waymind.core.arrays import Ints
from waymind.core.jit import inlined

DELAY_UNIT = 1 / 64  # cells of walking: whole numbers can be added and taken off again exactly
NO_DELAYS = np.zeros(0, np.int32)
_HOP_ENTRIES = 4096  # which hops share by hashing


def new_delays(cells: int) -> Ints:
    return np.zeros(_HOP_ENTRIES + 4 * cells, np.int32)


@inlined
def edge_index(columns: int, column: int, row: int, across: int, down: int) -> int:
    """The entry for a straight step out of a cell."""
    lower = (row + min(down, 0)) * columns + column + min(across, 0)
    return _HOP_ENTRIES + 4 * lower + abs(down) + 2 * (across + down < 0)


@inlined
def opposite_of(edge: int) -> int:
    return edge ^ 2


@inlined
def beside(columns: int, edge: int, cells: int) -> int:
    """The entry for a parallel step, so many rows down or columns across."""
    return edge + 4 * cells * (1 if edge & 1 else columns)


@inlined
def hop_index(obstacle: int, middle_x: float, middle_y: float) -> int:
    """The entry for an obstacle or a link, or for a crossing of the ground's own cells."""
    key = obstacle if obstacle >= 0 else 2477 * int(middle_y + 0.25) + 61 * int(middle_x + 0.25)
    return key & (_HOP_ENTRIES - 1)
