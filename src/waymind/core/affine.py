"""Changes of coordinates that keep lines straight."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Points
from waymind.core.vec2 import Vec2

ZERO = Vec2(0.0, 0.0)


class Affine(NamedTuple):
    """A change of coordinates: where the unit vectors and the origin go."""

    x_axis: Vec2 = Vec2(1.0, 0.0)
    y_axis: Vec2 = Vec2(0.0, 1.0)
    origin: Vec2 = ZERO

    @classmethod
    def scaling(cls, size: Vec2, origin: Vec2 = ZERO) -> Affine:
        return cls(Vec2(size.x, 0.0), Vec2(0.0, size.y), origin)

    @classmethod
    def turning(cls, degrees: float, origin: Vec2 = ZERO) -> Affine:
        return cls(Vec2.from_angle(degrees), Vec2.from_angle(degrees + 90), origin)

    def __call__(self, point: Vec2) -> Vec2:
        return self.of_vector(point) + self.origin

    @property
    def determinant(self) -> float:
        """What areas are multiplied by. It is negative for a mirror image."""
        return self.x_axis.x * self.y_axis.y - self.x_axis.y * self.y_axis.x

    def of_vector(self, vector: Vec2) -> Vec2:
        (a, b), (c, d), (x, y) = self.x_axis, self.y_axis, vector
        return Vec2(a * x + c * y, b * x + d * y)

    def of_many(self, points: Points) -> Points:
        return np.asarray(points[..., :1] * self.x_axis + points[..., 1:] * self.y_axis + self.origin)

    def then(self, outer: Affine) -> Affine:
        return Affine(outer.of_vector(self.x_axis), outer.of_vector(self.y_axis), outer(self.origin))

    def inverse(self) -> Affine:
        (a, b), (c, d) = self.x_axis / self.determinant, self.y_axis / self.determinant
        undone = Affine(Vec2(d, -b), Vec2(-c, a))
        return undone._replace(origin=-undone(self.origin))


IDENTITY = Affine()
