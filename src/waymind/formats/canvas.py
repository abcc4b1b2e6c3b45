"""The level's grid in the file's own pixels, and which of its cells a layer's tiles cover."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from waymind.core.affine import ZERO, Affine
from waymind.core.arrays import BoolGrid
from waymind.core.errors import InputError
from waymind.core.limits import MAX_SIDE, MAX_TILE_SIDE
from waymind.core.vec2 import Vec2
from waymind.formats.document import Document, Tiles
from waymind.formats.files import Allowance
from waymind.formats.outlines import Outline
from waymind.formats.plan import Plan
from waymind.level.frame import Frame
from waymind.level.raster import rasterize
from waymind.level.rects import runs_of

_DIGITS = 9
_FINEST_EXACT_SPLIT = 8  # cells to a tile's side
_ROUGH_SPLIT = 4
_MOST_WORK = 16 * MAX_SIDE**2  # cells visited
_MOST_OBSTACLES = 2**16
_EDGE_WORK = 64  # what a cell's length of outline costs, against a cell inside it


def grids_of(plans: Sequence[Plan]) -> list[Vec2]:
    """The sizes of the tiles that have a bearing on the level."""
    return list(dict.fromkeys(plan.layer.tiles.size for plan in plans if plan.tiles and plan.layer.tiles))


def frame_of(document: Document, grids: Sequence[Vec2], subdivide: int) -> Frame:
    """The coarsest square grid that fits tiles of these sizes, split `subdivide` times."""
    grids = grids or [document.tile_size]
    sides = [int(side) for size in grids for side in size]
    exact = math.gcd(*sides)
    cell = (exact if min(sides) <= exact * _FINEST_EXACT_SPLIT else min(sides) / _ROUGH_SPLIT) / subdivide
    low, high = document.bounds or (ZERO, document.size)
    columns, rows = (math.ceil(round(length / cell, _DIGITS)) for length in high - low)
    if not 0 < min(columns, rows) <= max(columns, rows) <= MAX_SIDE:
        raise InputError(f"the level's sides must be from 1 to {MAX_SIDE} cells, got {columns} x {rows}")
    return Frame(columns, rows, cell, low, max(min(size) for size in grids))


class Budget:
    """What all the maps of one file may ask for."""

    def __init__(self) -> None:
        self.work = Allowance(_MOST_WORK, f"its tiles and shapes cover more than {_MOST_WORK} cells in all")
        self.obstacles = Allowance(
            _MOST_OBSTACLES,
            f"its tiles make over {_MOST_OBSTACLES} doors, lamps and overlaps of unlike obstacles",
        )


class Canvas:
    def __init__(self, frame: Frame, budget: Budget) -> None:
        self.frame, self._work, self._obstacles = frame, budget.work, budget.obstacles

    def blank(self) -> BoolGrid:
        self._work.spend(self.frame.rows * self.frame.columns)
        return np.zeros(self.frame.shape, np.bool_)

    def admit(self, outline: Outline) -> None:
        """Count the work of laying a shape on the level."""
        frame = self.frame
        axes = zip(zip(*outline.corners(), strict=True), frame.origin, frame.shape[::-1], strict=True)
        self._spend_on(
            *([min(max((at - start) / frame.cell_size, 0), end) for at in axis] for axis, start, end in axes)
        )

    def runs(self, cells: BoolGrid) -> NDArray[np.intp]:
        """The row, start and stop of each stretch of true cells, which is to become a box."""
        self._obstacles.spend(int(np.count_nonzero(np.diff(cells, axis=1, prepend=False) & cells)))
        return runs_of(cells)

    def corners(self, tiles: Tiles, numbers: list[int]) -> list[Vec2]:
        """Where each tile with one of these numbers starts, which is to become a lamp."""
        self._work.spend(tiles.grid.size // 8)
        chosen = np.isin(tiles.grid, numbers)
        self._obstacles.spend(int(np.count_nonzero(chosen)))
        return [Vec2(x, y) for x, y in (np.argwhere(chosen)[:, ::-1] * tiles.size + tiles.origin).tolist()]

    def cover(self, cells: BoolGrid, tiles: Tiles, numbers: list[int], outline: Outline | None) -> None:
        """Mark the cells under each tile with one of these numbers, or under a shape that it bears."""
        self._work.spend(tiles.grid.size // 8)
        chosen = np.isin(tiles.grid, numbers)
        if outline is not None:
            self._stamp(cells, tiles, chosen, outline)
            return
        (rows, from_rows), (columns, from_columns) = (self._overlap(tiles, axis) for axis in (1, 0))
        self._work.spend(len(from_rows) * len(from_columns) // 8)
        cells[rows, columns] |= chosen.take(from_rows, axis=0).take(from_columns, axis=1)

    def _overlap(self, tiles: Tiles, axis: int) -> tuple[slice, NDArray[np.intp]]:
        """Along x or y, the cells whose centres lie on a layer, and the tile that each lies in."""
        frame = self.frame
        centers = frame.origin[axis] + (np.arange(frame.shape[1 - axis]) + 0.5) * frame.cell_size
        index = np.floor(((centers - tiles.origin[axis]) / tiles.size[axis]).round(_DIGITS))
        start, stop = np.searchsorted(index, (0, tiles.grid.shape[1 - axis])).tolist()
        return slice(start, stop), index[start:stop].astype(np.intp)

    def _stamp(self, cells: BoolGrid, tiles: Tiles, chosen: BoolGrid, outline: Outline) -> None:
        """Find the shape's cells for the first tile alone, and repeat them at every other."""
        pitch = np.array(tiles.size[::-1]) / self.frame.cell_size
        places = np.rint(np.column_stack(np.divmod(np.flatnonzero(chosen), chosen.shape[1])) * pitch).astype(
            np.int64
        )
        stencil = self._stencil(outline.moved(Affine(origin=tiles.origin)))
        self._work.spend(4 * len(places) * len(stencil))
        few, many = sorted((places, stencil), key=len)
        for shift in few:
            rows, columns = (many + shift).T
            inside = (rows >= 0) & (rows < self.frame.rows) & (columns >= 0) & (columns < self.frame.columns)
            cells[rows[inside], columns[inside]] = True

    def _stencil(self, outline: Outline) -> NDArray[np.int64]:
        """The (row, column) of each cell under a shape, on the level or off it."""
        frame = self.frame
        corners = frame.many_to_cells(outline.corners(), "a tile's shape")
        left, top = (np.floor(corners.min(axis=0)) - 1).tolist()
        columns, rows = (np.ceil(corners.max(axis=0)) + 1 - (left, top)).tolist()
        if max(columns, rows) > MAX_TILE_SIDE or max(abs(left), abs(top)) > 2**40:
            raise InputError(f"a tile or its shape is over {MAX_TILE_SIDE} cells long, or far off the level")
        self._spend_on(*corners.T.tolist())
        window = Frame(int(columns), int(rows), frame.cell_size, frame.to_world(left, top), frame.tile_size)
        rect, mask = rasterize(outline.shape(), window)
        return np.asarray(np.argwhere(mask) + np.array([int(top) + rect.top, int(left) + rect.left]))

    def _spend_on(self, xs: list[float], ys: list[float]) -> None:
        edges = sum(abs(one - other) for axis in (xs, ys) for one, other in pairwise(axis))
        self._work.spend((max(xs) - min(xs)) * (max(ys) - min(ys)) + _EDGE_WORK * edges)
