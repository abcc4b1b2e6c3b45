"""The adapter for Pillow, which smooths no edges: so it draws large, and reduces at the end."""

import copy
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from waymind.draw.canvas import Color, Coordinates, Rectangle
from waymind.draw.lettering import text_sprite


class PillowCanvas:
    def __init__(self, size: tuple[int, int], background: Color, oversampling: int = 3) -> None:
        self.size = size
        self.oversampling = oversampling
        self._image = Image.new("RGB", (size[0] * oversampling, size[1] * oversampling), background[:3])

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._image = self._image.copy()
        return twin

    def finished(self) -> Image.Image:
        return self._image.reduce(self.oversampling)

    def polygons(self, outlines: Sequence[Coordinates], color: Color) -> None:
        draw = ImageDraw.Draw(self._image, "RGBA")
        for outline in outlines:
            draw.polygon((outline * self.oversampling).ravel().tolist(), color)

    def lines(self, segments: Coordinates, color: Color, width: float) -> None:
        draw, pixels = ImageDraw.Draw(self._image, "RGBA"), max(round(width * self.oversampling), 1)
        for ends in (segments * self.oversampling).reshape(-1, 4).tolist():
            draw.line(ends, color, pixels)

    def discs(self, centers: Coordinates, radius: float, color: Color) -> None:
        draw, across = ImageDraw.Draw(self._image, "RGBA"), max(round(2 * radius * self.oversampling) - 1, 1)
        for x, y in np.floor(centers * self.oversampling - across / 2).tolist():
            draw.ellipse((x, y, x + across, y + across), color)

    def grid(self, colors: NDArray[np.uint8], box: Rectangle) -> None:
        left, top, right, bottom = (round(edge * self.oversampling) for edge in box)
        size = max(right - left, 1), max(bottom - top, 1)
        stretched = Image.fromarray(colors).resize(size, Image.Resampling.NEAREST)
        self._image.paste(stretched, (left, top), stretched)

    def text(self, left: float, middle: float, text: str, color: Color, size: int) -> None:
        sprite = text_sprite(text, color, size, self.oversampling)
        self._image.paste(
            sprite, (round(left) * self.oversampling, round(middle - size) * self.oversampling), sprite
        )
