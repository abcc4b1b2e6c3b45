"""Goes through the bodies round a point in square rings of bins, so that a search can stop early.

Ring 0 is the point's own bin with the eight round it, which nearly every search needs.
"""

from typing import NamedTuple

from waymind.core.jit import inlined
from waymind.world.perception.vision import TargetGrid

_SLACK_BINS = 1e-6  # for rounding


class Rings(NamedTuple):
    column: int  # of the bin in the middle
    row: int
    total: int  # that it takes to cover the grid
    margin: float  # from the point to the edge of its bin, in bins


@inlined
def rings_round(grid: TargetGrid, x: float, y: float) -> Rings:
    """The point must be that of a body in the grid."""
    bounds = grid.bounds[0]
    x, y = (x - bounds.left) * bounds.bins_per_cell, (y - bounds.top) * bounds.bins_per_cell
    column, row = int(x), int(y)
    total = max(column, bounds.columns - 1 - column, row, bounds.rows - 1 - row, 1)
    return Rings(column, row, total, min(x - column, column + 1 - x, y - row, row + 1 - y))


@inlined
def least_distance(grid: TargetGrid, rings: Rings, ring: int) -> float:
    """No centre in this ring or beyond it is nearer, in cells."""
    return (ring + rings.margin - _SLACK_BINS) / grid.bounds[0].bins_per_cell if ring else 0.0


@inlined
def runs_in(ring: int) -> int:
    """Each whole row of a ring is a run of targets, and so is every bin of its sides."""
    return 4 * (ring + 1) if ring else 3


@inlined
def run_of(grid: TargetGrid, rings: Rings, ring: int, run: int) -> tuple[int, int]:
    """Where one of a ring's runs starts and stops in `grid.targets`."""
    bounds, out = grid.bounds[0], ring + 1
    side = out if run & 1 else -out
    if run < 2 or ring == 0:
        row, left, right = rings.row + side * (run < 2), rings.column - out, rings.column + out + 1
    else:
        row, left, right = rings.row - out + (run >> 1), rings.column + side, rings.column + side + 1
    left, right = max(left, 0), min(right, bounds.columns)
    if left >= right or not 0 <= row < bounds.rows:
        return 0, 0
    return grid.starts[row * bounds.columns + left] + 0, grid.starts[row * bounds.columns + right] + 0
