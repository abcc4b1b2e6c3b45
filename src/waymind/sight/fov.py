"""Fields of view in cell units, unchecked, for the public views and for the layers above."""

import functools
import struct
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import BoolGrid, Flags, Longs, dtype_of, table_over
from waymind.core.limits import MAX_SIDE
from waymind.core.threads import run_in_parts
from waymind.level.frame import Frame
from waymind.level.grid import Grid
from waymind.level.rects import Patch, Rect, cells_touched, grown, overlap, slices_within
from waymind.sight.fov_quadrants import EyeRow, Eyes
from waymind.sight.fov_sweep import scratch_for
from waymind.sight.snapshots import SightCache, Snapshot, sight_cache_of

NEAR_RADIUS = 96  # cells: up to here a window is the square round the radius, and beyond it is fitted
_CELLS_AT_ONCE = 1 << 23  # of windows, so that memory does not grow with the number of eyes
_CELLS_A_THREAD = 150_000  # of windows, to be worth a hand-off


class _ThreadScratch(threading.local):
    """A thread's own scratch, and its table for one eye. Made anew, they would slow a view by a tenth."""

    def __init__(self) -> None:
        self.scratch = scratch_for(MAX_SIDE)
        row = bytearray(dtype_of(EyeRow).itemsize)
        self.eyes = table_over(EyeRow, row)
        self.write_eye = functools.partial(struct.Struct("7d4q").pack_into, row, 0)


_local = _ThreadScratch()


class Eye(NamedTuple):
    """A point on the level in cell units, angles in degrees, and a radius in cells that may be infinite."""

    x: float
    y: float
    height: float
    target_height: float
    facing: float
    fov: float
    radius: float


@dataclass(slots=True)
class VisibleCells:
    """What an eye sees. The rectangle holds every visible cell and every lit wall."""

    rect: Rect
    seen: BoolGrid
    rings: int  # no line at the eye's height gets farther than this many cells along x or y


@dataclass(slots=True)
class RawView:
    """The visible cells, and enough of the level to work out the rest of the view at any later time."""

    eye: Eye
    visible: VisibleCells
    snapshot: Snapshot


def view_from(grid: Grid, eye: Eye) -> RawView:
    cache = sight_cache_of(grid)
    rect = square_round(eye, eye.radius, grid.frame)
    visible = _sweep_within(cache, eye, rect) if eye.radius <= NEAR_RADIUS else _sweep_far(cache, eye)
    return RawView(eye, visible, cache.snapshot(rect))


def square_round(eye: Eye, reach: float, frame: Frame) -> Rect:
    """The cells of the level that come within `reach` of an eye along both axes."""
    return cells_touched(frame, eye.x - reach, eye.y - reach, eye.x + reach, eye.y + reach)


def _sweep_within(cache: SightCache, eye: Eye, rect: Rect) -> VisibleCells:
    left, top, right, bottom = rect
    seen = np.zeros((bottom - top, right - left), np.bool_)
    _local.write_eye(*eye, *rect)
    rings = cache.sweep_windows(_local.eyes, _local.scratch, seen.ravel())
    return VisibleCells(rect, seen, rings)


def _sweep_far(cache: SightCache, eye: Eye) -> VisibleCells:
    """Try ever wider windows, so that it costs how far the eye sees and not how far it might."""
    widest, reach = square_round(eye, eye.radius, cache.frame), NEAR_RADIUS
    while True:
        visible = _sweep_within(cache, eye, square_round(eye, min(reach, eye.radius), cache.frame))
        if visible.rect == widest or visible.rings < reach:
            return _fitted(visible, eye, cache.frame)
        reach *= 8


def _fitted(visible: VisibleCells, eye: Eye, frame: Frame) -> VisibleCells:
    """The same cells in the rectangle that just holds them, with a cell to spare for the walls round them."""
    rect = overlap(visible.rect, square_round(eye, visible.rings + 1, frame))
    lit = Patch(rect, visible.seen[slices_within(visible.rect, rect)]).trimmed()
    rect = overlap(visible.rect, grown(lit.rect if lit.mask.size else square_round(eye, 0, frame), 1))
    return VisibleCells(rect, visible.seen[slices_within(visible.rect, rect)].copy(), visible.rings)


class VisibleCellsBatch:
    """What many eyes see. The windows of the near-sighted lie end to end in one array."""

    def __init__(self, grid: Grid, eyes: Eyes, threads: int) -> None:
        """The eyes must have been through `frame_windows`. Their table is kept."""
        is_near = eyes["radius"] <= NEAR_RADIUS
        near, far = eyes if is_near.all() else eyes[is_near], np.flatnonzero(~is_near).tolist()
        self._eyes, cache = eyes, sight_cache_of(grid)
        self._seen = _sweep_near(cache, near, threads)
        self._far: dict[int, VisibleCells] = {}
        if far:
            eyes[is_near] = near

            def sweep_far(_: int, start: int, stop: int) -> None:
                self._far.update(
                    {index: _sweep_far(cache, Eye._make(eyes.item(index)[:7])) for index in far[start:stop]}
                )

            run_in_parts(sweep_far, len(far), threads, grain=4)

    def __getitem__(self, index: int) -> tuple[Eye, VisibleCells]:
        row = self._eyes.item(index)
        eye, (left, top, right, bottom, offset, rings) = Eye._make(row[:7]), row[7:]
        if index in self._far:
            return eye, self._far[index]
        seen = np.ndarray((bottom - top, right - left), np.bool_, self._seen, offset)
        return eye, VisibleCells(Rect(left, top, right, bottom), seen, rings)

    def __iter__(self) -> Iterator[tuple[Eye, VisibleCells]]:
        return map(self.__getitem__, range(len(self._eyes)))


def each_visible(grid: Grid, eyes: Eyes, threads: int) -> Iterator[VisibleCells]:
    """What each eye sees, worked out in batches that bound the memory. They must have their windows."""
    batches = areas_of(eyes).cumsum() // _CELLS_AT_ONCE
    for start, stop in pairwise([0, *(np.flatnonzero(np.diff(batches)) + 1).tolist(), len(eyes)]):
        for _, visible in VisibleCellsBatch(grid, eyes[start:stop], threads):
            yield visible


def frame_windows(eyes: Eyes, frame: Frame) -> None:
    """Give each eye in a table the window that `square_round` would."""
    for axis, low, high, side in ("x", "left", "right", frame.columns), ("y", "top", "bottom", frame.rows):
        eyes[low] = np.maximum(eyes[axis] - eyes["radius"], 0)
        eyes[high] = np.minimum(np.floor(eyes[axis] + eyes["radius"]) + 1, side)


def areas_of(eyes: Eyes) -> Longs:
    return np.asarray((eyes["right"] - eyes["left"]) * (eyes["bottom"] - eyes["top"]))


def _sweep_near(cache: SightCache, eyes: Eyes, threads: int) -> Flags:
    areas = areas_of(eyes)
    eyes["offset"] = areas.cumsum() - areas
    seen = np.zeros(areas.sum(), np.bool_)

    def sweep(_: int, start: int, stop: int) -> None:
        cache.sweep_windows(eyes[start:stop], _local.scratch, seen)

    run_in_parts(sweep, len(eyes), threads, grain=1 + _CELLS_A_THREAD * len(eyes) // (len(seen) + 1))
    return seen
