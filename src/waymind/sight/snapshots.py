"""What a view keeps of the level, so that the grids it makes later show the level as it was."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from waymind.core.arrays import IntGrid
from waymind.level.frame import Frame
from waymind.level.grid import Grid
from waymind.level.raster import Rect
from waymind.level.stacks import Spans, StackTable
from waymind.sight.blocks import Occluders

_WHOLE_LEVEL_SHARE = 0.25  # views that cover this much share one copy of the whole level


class Snapshot(NamedTuple):
    """The stacks in a rectangle of cells, at one version. It is never written to, so views can share it."""

    frame: Frame
    version: int
    stacks: StackTable
    spans: Spans
    rect: Rect
    stack_ids: NDArray[Any]

    def occluders_in(self, rect: Rect) -> Occluders:
        """New arrays for a part of the rectangle, in which that part's first cell is (0, 0)."""
        stack_ids: IntGrid = self.stack_ids[slices_within(self.rect, rect)].astype(np.int32)
        return Occluders(self.stacks["opacity"].take(stack_ids), stack_ids, self.stacks, self.spans)


_latest: WeakKeyDictionary[Grid, Snapshot] = WeakKeyDictionary()  # spares copies, and changes no answer


def snapshot_of(grid: Grid, rect: Rect, area: int) -> Snapshot:
    """A snapshot that holds a rectangle. `area` is how many cells the caller's views span in all."""
    frame, latest = grid.frame, _latest.get(grid)
    is_fresh = latest is None or latest.version != grid.version
    if latest is None or is_fresh:
        stacks, spans = grid.stacks.table.copy(), grid.stacks.spans.copy()
    elif latest.stack_ids.shape == frame.shape:
        return latest
    else:
        stacks, spans = latest.stacks, latest.spans
    is_whole = area >= _WHOLE_LEVEL_SHARE * frame.columns * frame.rows
    if is_whole:
        rect = Rect(0, 0, frame.columns, frame.rows)
    stack_ids = grid.stack_ids[rect.slices].astype(np.uint8 if len(stacks) <= 256 else np.int32)
    snapshot = Snapshot(frame, grid.version, stacks, spans, rect, stack_ids)
    if is_fresh or is_whole:
        _latest[grid] = snapshot
    return snapshot


def slices_within(outer: Rect, inner: Rect) -> tuple[slice, slice]:
    """Where a rectangle lies in an array that covers a larger one."""
    left, top = inner.left - outer.left, inner.top - outer.top
    rows, columns = inner.shape
    return slice(top, top + rows), slice(left, left + columns)


def overlap(one: Rect, other: Rect) -> Rect:
    """The cells in both rectangles, which may be none."""
    left, top = max(one.left, other.left), max(one.top, other.top)
    return Rect(left, top, max(min(one.right, other.right), left), max(min(one.bottom, other.bottom), top))


def grown(rect: Rect, cells: int) -> Rect:
    return Rect(rect.left - cells, rect.top - cells, rect.right + cells, rect.bottom + cells)
