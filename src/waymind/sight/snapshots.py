"""What a view keeps of the level, so that the grids it makes later show the level as it was."""

from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from waymind.core.arrays import IntGrid
from waymind.core.stateful import unpickled
from waymind.level.area_ids import AreaIds
from waymind.level.frame import Frame
from waymind.level.grid import Grid
from waymind.level.rects import Rect, slices_within
from waymind.level.stacks import Spans, StackTable
from waymind.sight.fov_sweep import sweep_windows
from waymind.sight.lines import rounding_of
from waymind.sight.occluders import Occluders, occluders_of

_WHOLE_LEVEL_SHARE = 0.25  # views that cover this much share one copy of the whole level
_SMALL_LEVEL = 2**20  # cells: so quick to copy that views taken one by one may add up to that share


class Snapshot(NamedTuple):
    """The stacks in a rectangle of cells, at one version. It is never written to, so views can share it."""

    frame: Frame
    stacks: StackTable
    spans: Spans
    rect: Rect
    stack_ids: NDArray[Any]
    area_ids: AreaIds

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickled, (Snapshot, *self)

    def occluders_in(self, rect: Rect) -> Occluders:
        """New arrays for a part of the rectangle, in which that part's first cell is (0, 0)."""
        stack_ids: IntGrid = self.stack_ids[slices_within(self.rect, rect)].astype(np.int32)
        return Occluders(self.stacks["opacity"].take(stack_ids), stack_ids, self.stacks, self.spans)


class SightCache:
    """What all the views of a grid at one version share."""

    def __init__(self, grid: Grid) -> None:
        self.frame, self.version = grid.frame, grid.version
        self.sweep_windows = partial(
            sweep_windows, occluders_of(grid), grid.opacity.ravel(), rounding_of(grid.frame)
        )
        self._stack_ids, self._area_ids = grid.stack_ids, grid.area_ids
        self._tables = grid.stacks.table.copy(), grid.stacks.spans.copy()
        self._whole: Snapshot | None = None
        self._copied = 0

    def snapshot(self, rect: Rect) -> Snapshot:
        """One that holds a rectangle."""
        if self._whole is not None:
            return self._whole
        area = (rect.right - rect.left) * (rect.bottom - rect.top)
        self._copied += area
        is_small = self._stack_ids.size <= _SMALL_LEVEL
        return self.shared_snapshot(self._copied if is_small else area) or self._copy(rect)

    def shared_snapshot(self, area: int) -> Snapshot | None:
        """One of the whole level, if there is one or if views of this many cells in all are worth one."""
        if self._whole is None and area >= _WHOLE_LEVEL_SHARE * self._stack_ids.size:
            self._whole = self._copy(Rect(0, 0, self.frame.columns, self.frame.rows))
        return self._whole

    def _copy(self, rect: Rect) -> Snapshot:
        stacks, spans = self._tables
        stack_ids = self._stack_ids[rect.slices].astype(np.uint8 if len(stacks) <= 256 else np.int32)
        return Snapshot(self.frame, stacks, spans, rect, stack_ids, self._area_ids[rect.slices])


_caches: WeakKeyDictionary[Grid, SightCache] = WeakKeyDictionary()  # spares copies, and changes no answer


def sight_cache_of(grid: Grid) -> SightCache:
    cache = _caches.get(grid)
    if cache is None or cache.version != grid.version:
        cache = _caches[grid] = SightCache(grid)
    return cache
