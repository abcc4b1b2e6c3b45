"""An area: one of the maps that a level was joined from."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from waymind.core import checks
from waymind.core.errors import OffLevelError, bad_input
from waymind.core.vec2 import Vec2
from waymind.level.obstacles import Obstacle, cells_of
from waymind.level.rects import Rect, overlap
from waymind.level.shapes import Link, Markers

if TYPE_CHECKING:
    from waymind.level.level import Level


class Area:
    """A storey, an interior or any other map of a level, from `level.areas`."""

    def __init__(self, level: Level, name: str, rect: Rect, own_origin: Vec2) -> None:
        self._level = level
        self._name = name
        self._rect = rect
        self._own_origin = own_origin  # of the map that it is a copy of
        self._markers = Markers()

    def __repr__(self) -> str:
        rows, columns = self._rect.shape
        return f"<Area {self._name!r} of {columns} x {rows} cells>"

    @property
    def level(self) -> Level:
        """The level that it is part of."""
        return self._level

    @property
    def name(self) -> str:
        """What it was called in `Level.join`, or in its world file."""
        return self._name

    @property
    def origin(self) -> Vec2:
        """Where its first cell starts on the level."""
        return self._level._frame.corner_of(self._rect.left, self._rect.top)

    @property
    def size(self) -> Vec2:
        """The width and height in world units."""
        return Vec2(*self._rect.shape[::-1]) * self._level.cell_size

    @property
    def markers(self) -> Markers:
        """Those that came with its map, in the level's coordinates. It is called as `level.markers` is."""
        return self._markers

    def obstacles(self, name: str | None = None) -> list[Obstacle]:
        """Those of `level.obstacles(name)` that lie in it, and the links that have an end in it."""
        return [obstacle for obstacle in self._level.obstacles(name) if self._holds(obstacle)]

    def to_level(self, point: Any) -> Any:
        """Where a point of its own map is on the level. An (n, 2) array gives an array."""
        return self._moved(point, self._own_origin, self.origin)

    def from_level(self, point: Any) -> Any:
        """Where a point of the level is on its own map. An (n, 2) array gives an array."""
        return self._moved(point, self.origin, self._own_origin)

    def _holds(self, obstacle: Obstacle) -> bool:
        shape, patch = obstacle.shape, cells_of(obstacle)
        if patch and patch.mask.size:
            return min(overlap(patch.rect, self._rect).shape) > 0
        points = (shape.start, shape.end) if isinstance(shape, Link) else (shape.center,)
        return any(self._level.area_at(point) is self for point in points)

    def _moved(self, point: Any, origin: Vec2, new_origin: Vec2) -> Any:
        points = checks.points(point, "point")
        offsets = points - origin
        is_outside = ((offsets < 0) | (offsets >= self.size)).any(axis=1)
        if is_outside.any():
            (left, top), (right, bottom) = origin, origin + self.size
            expected = (
                f"in the area {self._name!r}, with {left:g} <= x < {right:g} and {top:g} <= y < {bottom:g}"
            )
            raise bad_input("point", expected, tuple(points[is_outside][0].tolist()), OffLevelError)
        moved = np.asarray(offsets + new_origin)
        return Vec2(*moved[0].tolist()) if checks.is_one_point(point) else moved


def rect_of(area: Area) -> Rect:
    return area._rect
