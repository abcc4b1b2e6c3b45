"""Text in Pillow's own font, so that it measures and looks the same on every canvas."""

from __future__ import annotations

import functools
import math
import unicodedata
from typing import TYPE_CHECKING

from waymind.draw.canvas import Color

if TYPE_CHECKING:
    from PIL import Image, ImageFont


@functools.lru_cache(maxsize=1024)
def text_width(text: str, size: int) -> float:
    return _font(size * 4).getlength(_unaccented(text)) / 4


@functools.lru_cache(maxsize=1024)
def text_sprite(text: str, color: Color, size: int, scale: int = 1) -> Image.Image:
    """A line of text on a clear ground, centred in its height, at `scale` pixels to one."""
    from PIL import Image, ImageDraw

    # Set large and then reduced: at a small size, hinting spaces the letters unevenly.
    width, height = math.ceil(text_width(text, size)) + 1, 2 * size
    mask = Image.new("L", (width * 4, height * 4))
    ImageDraw.Draw(mask).text((0, height * 2), _unaccented(text), color[3], _font(size * 4), anchor="lm")
    sprite = Image.new("RGBA", (width * scale, height * scale), color)
    sprite.putalpha(mask.resize(sprite.size, Image.Resampling.LANCZOS))
    return sprite


def _unaccented(text: str) -> str:
    """The font has no accents, and one line has no breaks."""
    letters = unicodedata.normalize("NFKD", " ".join(text.splitlines()))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@functools.cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    from PIL import ImageFont

    return ImageFont.load_default(size)
