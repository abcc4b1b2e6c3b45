"""The point type that waymind hands out."""

from __future__ import annotations

import math
from typing import Any, NamedTuple, Protocol, TypeAlias


class Indexable(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Any: ...


PointLike: TypeAlias = Indexable
"""Any pair of numbers: a tuple, a list, an array, a `Vec2` or a `pygame.Vector2`."""

Cell: TypeAlias = tuple[int, int]
"""A column and a row."""

_QUARTER_TURNS = ((1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0))


class Vec2(NamedTuple):
    """A point or a vector: a named tuple whose operators do arithmetic.

    Attributes:
        x: Along a row of the level.
        y: Along a column.

    Examples:
        >>> Vec2(1, 2) + (2, 2)
        Vec2(x=3, y=4)
    """

    x: float
    y: float

    @classmethod
    def from_angle(cls, degrees: float, length: float = 1.0) -> Vec2:
        """The vector that points `degrees` from +x toward +y. Quarter turns are exact."""
        quarters, rest = divmod(degrees, 90)
        radians = math.radians(degrees)
        x, y = (math.cos(radians), math.sin(radians)) if rest else _QUARTER_TURNS[int(quarters) % 4]
        return cls(x * length, y * length)

    @property
    def length(self) -> float:
        """The distance from the origin."""
        return math.hypot(self.x, self.y)

    @property
    def angle(self) -> float:
        """The direction in degrees from +x toward +y, from -180 to 180."""
        return math.degrees(math.atan2(self.y, self.x))

    def normalized(self) -> Vec2:
        """The same direction at length 1. The zero vector stays zero."""
        length = self.length
        return self / length if length else self

    def rotated(self, degrees: float) -> Vec2:
        """This vector turned from +x toward +y."""
        cos, sin = Vec2.from_angle(degrees)
        return Vec2(self.x * cos - self.y * sin, self.x * sin + self.y * cos)

    def dot(self, other: PointLike) -> float:
        """The dot product."""
        return float(self.x * other[0] + self.y * other[1])

    def distance_to(self, other: PointLike) -> float:
        """The straight distance to another point."""
        return math.hypot(self.x - other[0], self.y - other[1])

    def __add__(self, other: PointLike) -> Vec2:
        if getattr(other, "ndim", 1) > 1:
            return NotImplemented  # many points, which NumPy then adds to row by row
        return Vec2(self.x + other[0], self.y + other[1])

    def __radd__(self, other: PointLike) -> Vec2:
        return self + other

    def __sub__(self, other: PointLike) -> Vec2:
        if getattr(other, "ndim", 1) > 1:
            return NotImplemented
        return Vec2(self.x - other[0], self.y - other[1])

    def __rsub__(self, other: PointLike) -> Vec2:
        return -self + other

    def __mul__(self, factor: float) -> Vec2:  # type: ignore[override]
        return Vec2(self.x * factor, self.y * factor)

    def __rmul__(self, factor: float) -> Vec2:  # type: ignore[override]
        return self * factor

    def __truediv__(self, divisor: float) -> Vec2:
        return Vec2(self.x / divisor, self.y / divisor)

    def __neg__(self) -> Vec2:
        return Vec2(-self.x, -self.y)
