"""The ground of a search: how far each cell is from the point by foot, and which have been cleared."""

import math
from typing import Any, NamedTuple

import numpy as np

from waymind.core.arrays import BoolGrid, ByteGrid, FloatGrid, Floats, Longs
from waymind.core.jit import inlined
from waymind.level.rects import Rect, slices_within
from waymind.level.stacks import FREE

_HALVING_TILES = 8.0  # a place so far from the point is half as likely as the point


class Ground(NamedTuple):
    """Grids over the rectangle of the level that has its low corner at `left` and `top`."""

    left: int
    top: int
    walks: FloatGrid  # infinite where the target cannot be
    cleared: BoolGrid
    glimpsed: BoolGrid  # where a member has gone for a closer look, which it does once


def no_ground(column: int, row: int) -> Ground:
    return _blank(Rect(column, row, column + 1, row + 1))


def _blank(rect: Rect) -> Ground:
    flags = np.zeros(rect.shape, np.bool_)
    return Ground(rect.left, rect.top, np.full(rect.shape, math.inf), flags, flags.copy())


def rect_of(ground: Ground) -> Rect:
    rows, columns = ground.walks.shape
    return Rect(ground.left, ground.top, ground.left + columns, ground.top + rows)


def with_walks(old: Ground, columns: Longs, rows: Longs, walks: Floats, front: float) -> Ground:
    """A new ground with the walks to some cells. Wherever the target may have got to, it may still be."""
    kept = rect_of(old)
    rect = Rect(
        int(columns.min(initial=kept.left)),
        int(rows.min(initial=kept.top)),
        int(columns.max(initial=kept.right - 1)) + 1,
        int(rows.max(initial=kept.bottom - 1)) + 1,
    )
    new, part = _blank(rect), slices_within(rect, kept)
    new.walks[rows - rect.top, columns - rect.left] = walks
    np.minimum(new.walks[part], old.walks, out=new.walks[part], where=old.walks <= front)
    new.cleared[part], new.glimpsed[part] = old.cleared, old.glimpsed
    return new


def unsearched_cells(ground: Ground, states: ByteGrid) -> BoolGrid:
    """`is_unsearched`, for all of the ground."""
    return np.asarray((ground.walks < math.inf) & ~ground.cleared & (states[rect_of(ground).slices] == FREE))


def likelihood_of(ground: Ground, states: ByteGrid, front: float, tile: float) -> FloatGrid:
    """A new grid of the level, for a target that has had time to walk as far as `front`."""
    is_likely = unsearched_cells(ground, states) & (ground.walks <= front)
    weights, likelihood = weight_of(ground.walks, tile) * is_likely, np.zeros(states.shape)
    likelihood[rect_of(ground).slices] = weights / (weights.sum() or 1.0)
    return likelihood


@inlined
def weight_of(walk: Any, tile: float) -> Any:
    """Of one walk, or from Python also of an array of them."""
    return 1.0 / (1.0 + walk / (_HALVING_TILES * tile))


@inlined
def holds(ground: Ground, column: int, row: int) -> bool:
    rows, columns = ground.walks.shape
    return bool(0 <= row - ground.top < rows and 0 <= column - ground.left < columns)


@inlined
def is_unsearched(ground: Ground, states: ByteGrid, column: int, row: int) -> bool:
    """Whether the target is in a cell for all that is known, or may yet get there."""
    cell = row - ground.top, column - ground.left
    if not holds(ground, column, row) or ground.cleared[cell]:
        return False
    return bool(ground.walks[cell] < math.inf and states[row, column] == FREE)


@inlined
def cells_near(ground: Ground, x: float, y: float, reach: float) -> tuple[int, int, int, int]:
    """The left, top, right and bottom of its cells that are within `reach` of a point along both axes."""
    rows, columns = ground.walks.shape
    left, right = max(x - reach, ground.left), min(x + reach + 1.0, ground.left + columns)
    top, bottom = max(y - reach, ground.top), min(y + reach + 1.0, ground.top + rows)
    return int(left), int(top), int(right), int(bottom)
