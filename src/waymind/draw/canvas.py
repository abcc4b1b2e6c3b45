"""The few primitives that all drawing comes down to."""

from collections.abc import Sequence
from typing import Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import NDArray

Color: TypeAlias = tuple[int, int, int, int]
Coordinates: TypeAlias = NDArray[np.float64]
Rectangle: TypeAlias = tuple[float, float, float, float]


@runtime_checkable
class Canvas(Protocol):
    """What `paint` needs of a renderer.

    Coordinates are pixels from the top left corner, and never lie far outside. A colour is red, green,
    blue and opacity, each from 0 to 255.
    """

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height."""

    def polygons(self, outlines: Sequence[Coordinates], color: Color) -> None:
        """Fill each (n, 2) outline. It need not be convex."""

    def lines(self, segments: Coordinates, color: Color, width: float) -> None:
        """Draw straight lines, given as an (n, 2, 2) array of their ends."""

    def discs(self, centers: Coordinates, radius: float, color: Color) -> None:
        """Fill a circle round each of (n, 2) centres."""

    def grid(self, colors: NDArray[np.uint8], box: Rectangle) -> None:
        """Stretch a `[y, x]` grid of colours over (left, top, right, bottom)."""

    def text(self, left: float, middle: float, text: str, color: Color, size: int) -> None:
        """Write one line, in a font that is `size` pixels high."""
