"""From world units to pixels and back."""

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waymind.core import checks
from waymind.core.errors import bad_input
from waymind.core.frozen import set_fields
from waymind.core.vec2 import PointLike, Vec2
from waymind.level.areas import Area
from waymind.level.level import Level


@dataclass(frozen=True)
class Camera:
    """Which part of the world is drawn, and how large. By default a world unit is a pixel.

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
        pixels = checks.point(size, "size")
        zoom = checks.positive(min(pixels.x / level.size.x, pixels.y / level.size.y), "size")
        middle = level.origin + level.size / 2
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
