"""World units against cell units. Kernels work in cell units, where cell (c, r) starts at (c, r)."""

import math
from dataclasses import dataclass
from typing import Any

from waymind.core import checks
from waymind.core.arrays import Points
from waymind.core.errors import InputError, OffLevelError, bad_input
from waymind.core.vec2 import Cell, Vec2

_MOST_STEPS = 16  # each of the least that a number can change by


@dataclass(frozen=True, slots=True)
class Frame:
    """Where the grid lies in the world."""

    columns: int
    rows: int
    cell_size: float
    origin: Vec2
    tile_size: float

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def cells_per_tile(self) -> float:
        return self.tile_size / self.cell_size

    def to_cells(self, point: Any, name: str) -> tuple[float, float]:
        """A user's point in cell units, on the level or off it."""
        x, y = checks.pair(point, name)
        left, top = self.origin
        return (x - left) / self.cell_size, (y - top) / self.cell_size

    def locate(self, point: Any, name: str) -> tuple[float, float]:
        """A user's point in cell units. It must be on the level."""
        x, y = self.to_cells(point, name)
        if 0 <= x < self.columns and 0 <= y < self.rows:
            return x, y
        raise self._off_level(name, point)

    def many_to_cells(self, points: Any, name: str) -> Points:
        return (checks.points(points, name) - self.origin) / self.cell_size

    def locate_many(self, points: Any, name: str) -> Points:
        located = self.many_to_cells(points, name)
        off_level = (located < 0) | (located >= (self.columns, self.rows))
        if off_level.any():
            index = int(off_level.any(axis=1).argmax())
            raise self._off_level(f"{name}[{index}]", tuple(checks.points(points, name)[index].tolist()))
        return located

    def locate_cell(self, cell: Any, name: str) -> Cell:
        column, row = checks.cell(cell, name)
        if 0 <= column < self.columns and 0 <= row < self.rows:
            return column, row
        raise bad_input(name, f"from (0, 0) to ({self.columns - 1}, {self.rows - 1})", cell, OffLevelError)

    def to_world(self, x: float, y: float) -> Vec2:
        left, top = self.origin
        return Vec2(left + float(x) * self.cell_size, top + float(y) * self.cell_size)

    def corner_of(self, column: int, row: int) -> Vec2:
        """The first point of a cell, which rounding never puts in the cell before."""
        x, y = self.to_world(column, row)
        return self.rounded_into((column, row), Vec2(x, y))

    def rounded_into(self, cell: Cell, point: Vec2) -> Vec2:
        """A point of a cell, put back if rounding has left it just outside."""
        axes = zip(point, self.origin, cell, strict=True)
        return Vec2(*(_rounded_into(index, at, start, self.cell_size) for at, start, index in axes))

    def many_to_world(self, points: Points) -> Points:
        return points * self.cell_size + self.origin

    def _off_level(self, name: str, point: object) -> InputError:
        low, high = self.origin, self.to_world(self.columns, self.rows)
        expected = f"on the level, with {low.x:g} <= x < {high.x:g} and {low.y:g} <= y < {high.y:g}"
        return bad_input(name, expected, point, OffLevelError)


def _rounded_into(index: int, at: float, start: float, cell_size: float) -> float:
    step = math.ulp(max(abs(at), abs(at - start)))  # a finer one could be lost in the subtraction
    for _ in range(_MOST_STEPS):
        if not (error := index - math.floor((at - start) / cell_size)):
            break
        at += math.copysign(step, error)
    return at
