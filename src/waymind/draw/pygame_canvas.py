"""The adapter for pygame and pygame-ce."""

import functools
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import pygame
from numpy.typing import NDArray
from PIL import Image

from waymind.core import checks
from waymind.draw.canvas import Color, Coordinates, Rectangle
from waymind.draw.lettering import text_sprite

_SUBPIXELS = 4
_CRISP = 3  # pixels to a cell, from which its edges are kept sharp


class PygameCanvas:
    def __init__(self, surface: pygame.Surface) -> None:
        self._surface = checks.instance(surface, "surface", pygame.Surface)
        self.size = surface.get_size()

    def polygons(self, outlines: Sequence[Coordinates], color: Color) -> None:
        with self._sheet(np.concatenate(outlines), color) as (sheet, corner):
            for outline in outlines:
                points = outline - corner
                pygame.draw.polygon(sheet, color[:3], np.rint(points).tolist())
                pygame.draw.aalines(sheet, color[:3], True, points.tolist())

    def lines(self, segments: Coordinates, color: Color, width: float) -> None:
        # A wide line is thin smooth ones side by side, close enough to leave no gaps.
        along = segments[:, 1] - segments[:, 0]
        across = along[:, ::-1] * (1, -1) / np.maximum(np.hypot(*along.T), 1e-9)[:, None]
        spread = max(width - 1, 0)
        offsets = np.linspace(-spread / 2, spread / 2, 1 + math.ceil(spread / 0.7))
        strands = (segments + offsets[:, None, None, None] * across[:, None]).reshape(-1, 2, 2)
        with self._sheet(strands.reshape(-1, 2), color) as (sheet, corner):
            for start, end in (strands - corner).tolist():
                pygame.draw.aaline(sheet, color[:3], start, end)

    def discs(self, centers: Coordinates, radius: float, color: Color) -> None:
        radius = round(radius * _SUBPIXELS) / _SUBPIXELS
        corners, shifts = np.divmod(np.rint((centers - radius) * _SUBPIXELS).astype(int), _SUBPIXELS)
        sprites = (_disc(radius, color, x, y) for x, y in shifts.tolist())
        self._surface.blits(list(zip(sprites, corners.tolist(), strict=True)), False)

    def grid(self, colors: NDArray[np.uint8], box: Rectangle) -> None:
        left, top, right, bottom = map(round, box)
        cells = _surface_of(Image.fromarray(colors))
        is_crisp = right - left >= _CRISP * colors.shape[1]
        stretch = pygame.transform.scale if is_crisp else pygame.transform.smoothscale
        self._surface.blit(stretch(cells, (max(right - left, 1), max(bottom - top, 1))), (left, top))

    def text(self, left: float, middle: float, text: str, color: Color, size: int) -> None:
        letters = _surface_of(text_sprite(text, color, size))
        self._surface.blit(letters, (round(left), round(middle - size)))

    @contextmanager
    def _sheet(self, points: Coordinates, color: Color) -> Iterator[tuple[pygame.Surface, Coordinates]]:
        """What to draw on, and where its first pixel's centre is. `pygame.draw` itself blends nothing."""
        if color[3] == 255:
            yield self._surface, np.full(2, 0.5)
            return
        low, high = np.floor(points.min(axis=0)) - 2, np.ceil(points.max(axis=0)) + 2
        area = pygame.Rect(*low, *(high - low)).clip(self._surface.get_rect())
        sheet = pygame.Surface(area.size, pygame.SRCALPHA)
        sheet.fill((*color[:3], 0))  # or smoothed edges would darken
        yield sheet, np.add(area.topleft, 0.5)
        sheet.set_alpha(color[3])
        self._surface.blit(sheet, area)


def _surface_of(image: Image.Image) -> pygame.Surface:
    """With its channels in the order that pygame blends fastest."""
    return pygame.image.frombuffer(image.tobytes("raw", "BGRA"), image.size, "BGRA")


@functools.lru_cache(maxsize=512)
def _disc(radius: float, color: Color, shift_x: int, shift_y: int) -> pygame.Surface:
    side = math.ceil(2 * radius) + 2
    offsets = np.arange(side) + 0.5 - radius
    distances = np.hypot(offsets - shift_x / _SUBPIXELS, offsets[:, None] - shift_y / _SUBPIXELS)
    pixels = np.full((side, side, 4), (*color[2::-1], 0), np.uint8)
    pixels[..., 3] = np.clip(radius + 0.5 - distances, 0, 1) * color[3]
    return pygame.image.frombuffer(pixels.tobytes(), (side, side), "BGRA").copy()
