"""Goes through the bodies round a point in square rings of bins, so that a search can stop early."""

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
    total = max(column + 1, bounds.columns - column, row + 1, bounds.rows - row)
    return Rings(column, row, total, min(x - column, column + 1 - x, y - row, row + 1 - y))


@inlined
def least_distance(grid: TargetGrid, rings: Rings, ring: int) -> float:
    """No centre in this ring or beyond it is nearer, in cells."""
    return (ring - 1 + rings.margin - _SLACK_BINS) / grid.bounds[0].bins_per_cell


@inlined
def runs_in(ring: int) -> int:
    """The top and the bottom of a ring are a run of targets each, and so is every bin of its sides."""
    return max(4 * ring, 1)


@inlined
def run_of(grid: TargetGrid, rings: Rings, ring: int, run: int) -> tuple[int, int]:
    """Where one of a ring's runs starts and stops in `grid.targets`."""
    bounds, side = grid.bounds[0], ring if run & 1 else -ring
    if run < 2:
        row, left, right = rings.row + side, rings.column - ring, rings.column + ring + 1
    else:
        row, left, right = rings.row - ring + (run >> 1), rings.column + side, rings.column + side + 1
    left, right = max(left, 0), min(right, bounds.columns)
    if left >= right or not 0 <= row < bounds.rows:
        return 0, 0
    return grid.starts[row * bounds.columns + left] + 0, grid.starts[row * bounds.columns + right] + 0
