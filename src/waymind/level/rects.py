"""Rectangles of cells, and sets of cells within them."""

from collections.abc import Iterable
from math import floor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from waymind.core.arrays import BoolGrid
from waymind.level.frame import Frame


class Rect(NamedTuple):
    """The cells from (left, top) up to, and not including, (right, bottom)."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top, self.right - self.left

    def shifted(self, columns: int, rows: int) -> "Rect":
        return Rect(self.left + columns, self.top + rows, self.right + columns, self.bottom + rows)


class Patch(NamedTuple):
    """A set of cells, as a mask over the rectangle that bounds them."""

    rect: Rect
    mask: BoolGrid

    def trimmed(self) -> "Patch":
        """The same cells in the smallest rectangle."""
        if self.mask.size and self.mask.all():
            return self
        inner = bounds_of_true(self.mask)
        if not all(inner.shape):
            return Patch(inner, np.zeros((0, 0), np.bool_))
        return Patch(inner.shifted(*self.rect[:2]), self.mask[inner.slices].copy())

    def flipped(self, rows: int) -> "Patch":
        """The same cells in a grid of so many rows that is turned upside down."""
        left, top, right, bottom = self.rect
        return Patch(Rect(left, rows - bottom, right, rows - top), self.mask[::-1].copy())

    def joined(self, other: "Patch") -> "Patch":
        rect = around([self.rect, other.rect])
        mask = np.zeros(rect.shape, np.bool_)
        for patch in self, other:
            mask[patch.rect.shifted(-rect.left, -rect.top).slices] |= patch.mask
        return Patch(rect, mask)


def slices_within(outer: Rect, inner: Rect) -> tuple[slice, slice]:
    """Where a rectangle lies in an array that covers a larger one."""
    left, top = inner.left - outer.left, inner.top - outer.top
    rows, columns = inner.shape
    return slice(top, top + rows), slice(left, left + columns)


def overlap(one: Rect, other: Rect) -> Rect:
    """The cells in both rectangles, which may be none."""
    left, top = max(one.left, other.left), max(one.top, other.top)
    return Rect(left, top, max(min(one.right, other.right), left), max(min(one.bottom, other.bottom), top))


def around(rects: Iterable[Rect]) -> Rect:
    """The smallest rectangle that holds one or more others."""
    lefts, tops, rights, bottoms = zip(*rects, strict=True)
    return Rect(min(lefts), min(tops), max(rights), max(bottoms))


def bounds_of_true(cells: BoolGrid) -> Rect:
    """The smallest rectangle that holds the true cells of a grid. With none, it is empty."""
    rows, columns = np.flatnonzero(cells.any(axis=1)), np.flatnonzero(cells.any(axis=0))
    if not len(rows):
        return Rect(0, 0, 0, 0)
    return Rect(int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1)


def runs_of(cells: BoolGrid) -> NDArray[np.intp]:
    """The row, start and stop of each stretch of true cells, in reading order."""
    rows, columns = np.nonzero(np.diff(cells, axis=1, prepend=False, append=False))
    return np.column_stack([rows[::2], columns[::2], columns[1::2]])


def blocks_of(runs: NDArray[np.intp]) -> list[Rect]:
    """Runs, with those that lie exactly under each other as one rectangle."""
    tops: dict[tuple[int, int, int], int] = {}
    for row, left, right in runs.tolist():
        tops[left, right, row + 1] = tops.pop((left, right, row), row)
    blocks = [Rect(left, top, right, bottom) for (left, right, bottom), top in tops.items()]
    return sorted(blocks, key=lambda block: (block.top, block.left))


def grown(rect: Rect, cells: int) -> Rect:
    return Rect(rect.left - cells, rect.top - cells, rect.right + cells, rect.bottom + cells)


def cells_touched(frame: Frame, left: float, top: float, right: float, bottom: float) -> Rect:
    """The cells of a level that a box touches. It is in cell units, and may be infinite."""
    return Rect(
        floor(left) if left > 0 else 0,
        floor(top) if top > 0 else 0,
        floor(right) + 1 if right < frame.columns else frame.columns,
        floor(bottom) + 1 if bottom < frame.rows else frame.rows,
    )
