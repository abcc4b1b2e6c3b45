"""From the ground to pixels and back: through a level's projection, and then through a camera."""

import math

import numpy as np
from numpy.typing import ArrayLike

from waymind.core.affine import IDENTITY, ZERO, Affine
from waymind.core.vec2 import PointLike, Vec2
from waymind.draw.camera import Camera
from waymind.draw.canvas import Coordinates


class Lens:
    """A camera on a level that may be isometric.

    Attributes:
        is_slanted: Whether there is a projection, so that cells need not be upright squares.
        scale: Pixels to a world unit. On slanted ground, it is the mean over all directions.
        radii: Half the width and height in pixels of a circle on the ground with a radius of 1.
    """

    def __init__(self, camera: Camera, projection: Affine = IDENTITY) -> None:
        self._camera, self._projection = camera, projection
        (a, b), (c, d), _ = projection
        mean = math.sqrt(abs(projection.determinant))
        self._slant = Affine(projection.x_axis / mean, projection.y_axis / mean, ZERO)
        self.is_slanted = projection != IDENTITY
        self.scale = camera.zoom * mean
        self.radii = Vec2(math.hypot(a, c), math.hypot(b, d)) * camera.zoom

    @property
    def is_mirrored(self) -> bool:
        """Whether a turn from +x toward +y shows as anticlockwise."""
        return self._camera.y_up != (self._projection.determinant < 0)

    def to_pixels(self, points: ArrayLike) -> Coordinates:
        """The (n, 2) pixels of any array of points."""
        places = np.reshape(points, (-1, 2))
        return self._camera.to_screen(self._projection.of_many(places) if self.is_slanted else places)

    def to_ground(self, pixel: PointLike) -> Vec2:
        point = self._camera.to_world(pixel)
        return self._projection.inverse()(point) if self.is_slanted else point

    def slanted(self, offsets: Coordinates) -> Coordinates:
        """The shape that offsets on the ground show as, with the same area."""
        return self._slant.of_many(offsets) if self.is_slanted else offsets

    def upright(self, offsets: Coordinates) -> Coordinates:
        """The offsets on the ground that show as this shape."""
        return self._slant.inverse().of_many(offsets) if self.is_slanted else offsets
