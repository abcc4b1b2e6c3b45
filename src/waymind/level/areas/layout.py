"""Where the maps of a level lie in its one grid."""

import math
from typing import NamedTuple

from waymind.core.affine import ZERO
from waymind.core.errors import LimitError
from waymind.core.limits import MAX_SIDE
from waymind.core.vec2 import Cell, Vec2

GAP = 4  # cells of wall after each area, on either axis


class Layout(NamedTuple):
    corners: list[Cell]  # of maps that do not overlap. Those that touch are open to each other
    size: Cell
    origin: Vec2 = ZERO


def lay_out(sizes: list[Cell]) -> Layout:
    """Apart, on shelves about as long as the whole is high, the tallest first."""
    sizes = [(columns + GAP, rows + GAP) for columns, rows in sizes]
    square = math.isqrt(sum(columns * rows for columns, rows in sizes))
    for width in max(min(square, MAX_SIDE), *(columns for columns, _ in sizes)), MAX_SIDE:
        corners, left, top, right, bottom = [(0, 0)] * len(sizes), 0, 0, 0, 0
        for index, (columns, rows) in sorted(enumerate(sizes), key=lambda each: -each[1][1]):
            if left and left + columns > width:
                left, top = 0, bottom
            corners[index], left = (left, top), left + columns
            right, bottom = max(right, left), max(bottom, top + rows)
        if max(right, bottom) <= MAX_SIDE:
            return Layout(corners, (right, bottom))
    raise LimitError(
        f"the joined level must be at most {MAX_SIDE} cells a side, with {GAP} after each area, "
        f"but these need {right} x {bottom}"
    )
