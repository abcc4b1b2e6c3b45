"""Grids of cells as pictures, at a cost that follows the screen and not the level."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waymind.draw.canvas import Color, Coordinates
from waymind.draw.grids.cells import cells_in, cells_on_screen
from waymind.draw.grids.slanting import draw_slanted
from waymind.draw.pen import Pen
from waymind.level.level import Level
from waymind.level.rects import Rect


class Mosaic:
    """A `[y, x]` grid of small numbers, each of which stands for a colour. The last serves for any more."""

    def __init__(self, codes: NDArray[Any], colors: Sequence[Color]) -> None:
        self._codes = codes
        self._colors = np.array(colors, np.uint8)
        self._coarse: dict[tuple[int, Rect], NDArray[np.uint8]] = {}

    def draw(self, pen: Pen, level: Level) -> None:
        block = 2 ** max(math.floor(math.log2(pen.pixels(1) / level.cell_size) + 0.5), 0)
        rows, columns = cells_on_screen(pen, level)
        if rows.start >= rows.stop or columns.start >= columns.stop:
            return
        # Blocks are counted from the area's corner, so that none takes in a cell from outside it.
        rect = cells_in(level, pen.area)
        first = np.array([rect.left, rect.top])
        low = (np.array([columns.start, rows.start]) - first) // block
        high = -((first - np.array([columns.stop, rows.stop])) // block)
        part = np.s_[low[1] : high[1], low[0] : high[0]]
        colors = (
            self._colors.take(self._codes[rect.slices][part], 0, mode="clip")
            if block == 1
            else self._averaged(block, rect)[part]
        )
        corners = np.minimum(first + np.array([low, high]) * block, (rect.right, rect.bottom))
        ends = corners * level.cell_size + level.origin
        if pen.lens.is_slanted:
            draw_slanted(pen, colors, ends, block * level.cell_size)
        elif min(pen.canvas.size) < level.cell_size * pen.lens.scale:
            _draw_one_by_one(pen, level, colors, corners[0])
        else:
            _draw_stretched(pen, colors, ends)

    def _averaged(self, block: int, rect: Rect) -> NDArray[np.uint8]:
        """The mean colour of each square of cells, so that a thin wall fades and does not vanish."""
        if (block, rect) not in self._coarse:
            codes = self._codes[rect.slices]
            rows, columns = (np.arange(0, side, block) for side in codes.shape)
            counts = np.outer(*map(np.diff, map(np.append, (rows, columns), codes.shape)))
            paint = np.zeros((len(rows), len(columns), 4), np.float32)
            for code, color in enumerate(self._colors):
                if color[3] and (here := codes == code).any():
                    by_column = np.array(
                        [here[row : row + block].sum(axis=0, dtype=np.int32) for row in rows]
                    )
                    cover = np.add.reduceat(by_column, columns, axis=1) / counts * color[3]
                    paint += cover[..., None] * np.append(color[:3], 1)
            paint[..., :3] /= np.maximum(paint[..., 3:], 1e-6)
            self._coarse[block, rect] = np.rint(paint).astype(np.uint8)
        return self._coarse[block, rect]


def _draw_stretched(pen: Pen, colors: NDArray[np.uint8], ends: Coordinates) -> None:
    (left, top), (right, bottom) = pen.lens.to_pixels(ends).tolist()
    if pen.camera.y_up:
        colors, top, bottom = colors[::-1], bottom, top
    pen.canvas.grid(np.ascontiguousarray(colors), (left, top, right, bottom))


def _draw_one_by_one(pen: Pen, level: Level, colors: NDArray[np.uint8], first: NDArray[Any]) -> None:
    """For cells that are larger than the canvas, and so could not be stretched whole."""
    for row, column in np.ndindex(colors.shape[:2]):
        left, top = level.origin + (first + np.array([column, row])) * level.cell_size
        pen.rectangle(
            left, top, left + level.cell_size, top + level.cell_size, tuple(colors[row, column].tolist())
        )
