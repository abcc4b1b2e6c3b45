"""From world units to pixels and back."""

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waymind.core import checks
from waymind.core.affine import Affine
from waymind.core.errors import bad_input
from waymind.core.frozen import set_fields
from waymind.core.vec2 import PointLike, Vec2
from waymind.level.areas import Area
from waymind.level.level import Level, projection_of


@dataclass(frozen=True)
class Camera:
    """Which part of the world is drawn, and how large. By default a world unit is a pixel.

    On an isometric level it looks at the map as the editor shows it, so its points are those that
    `level.to_screen` gives.

    Attributes:
        top_left: The point of the world that is at the top left corner of the picture.
        zoom: Pixels to a world unit.
        y_up: Whether y grows up the picture.
    """

    top_left: Vec2 = Vec2(0.0, 0.0)  # noqa: RUF009
    zoom: float = 1.0
    _: KW_ONLY
    y_up: bool = False

    if TYPE_CHECKING:  # any pair goes in, and a Vec2 comes out

        def __init__(self, top_left: PointLike = (0, 0), zoom: float = 1, *, y_up: bool = False) -> None: ...

    def __post_init__(self) -> None:
        set_fields(
            self,
            top_left=checks.point(self.top_left, "top_left"),
            zoom=checks.positive(self.zoom, "zoom"),
            y_up=checks.flag(self.y_up, "y_up"),
        )

    @classmethod
    def fit(cls, level: Level | Area, size: PointLike, *, y_up: bool = False) -> Self:
        """The camera that shows all of a level or an area in the middle of (width, height) pixels."""
        if not isinstance(level, Level | Area):
            raise bad_input("level", "a Level or an Area", level)
        pixels, (middle, extent) = checks.point(size, "size"), bounds_of(level)
        zoom = checks.positive(min(pixels.x / extent.x, pixels.y / extent.y), "size")
        return cls(middle - cls(zoom=zoom, y_up=y_up).to_world(pixels / 2), zoom, y_up=y_up)

    def to_screen(self, points: ArrayLike) -> NDArray[np.float64]:
        """The pixel of a point, or of each in an array of them."""
        try:
            return np.asarray((np.asarray(points, np.float64) - self.top_left) * self._scale)
        except (TypeError, ValueError):
            raise bad_input("points", "a point or an array of points", points) from None

    def to_world(self, pixel: PointLike) -> Vec2:
        """The point under a pixel, such as the mouse's."""
        (x, y), scale = checks.pair(pixel, "pixel"), self._scale
        return self.top_left + Vec2(x / scale.x, y / scale.y)

    @property
    def _scale(self) -> Vec2:
        return Vec2(self.zoom, -self.zoom if self.y_up else self.zoom)


def bounds_of(shown: Level | Area) -> tuple[Vec2, Vec2]:
    """The middle and the size of the upright box round a level or an area, as a camera sees it."""
    projection = projection_of(shown.level if isinstance(shown, Area) else shown)
    return projection(shown.origin + shown.size / 2), extent_of(shown.size, projection)


def extent_of(size: Vec2, projection: Affine) -> Vec2:
    """The width and height that a rectangle on the ground takes up, once it is projected."""
    (a, b), (c, d), _ = projection
    return Vec2(abs(a) * size.x + abs(c) * size.y, abs(b) * size.x + abs(d) * size.y)
