"""Darkness and lamplight, as a shade and a glow over the cells, and the lamps."""

import numpy as np

from waymind.draw.grids import Mosaic, cells_on_screen
from waymind.draw.palette import GREY, NIGHT, YELLOW, faded
from waymind.draw.pen import Key, Pen
from waymind.level.body import STANDING_HEIGHT
from waymind.level.lamps import Lamp
from waymind.level.level import Level, grid_of
from waymind.level.rects import Rect
from waymind.sight.light import light_over

LIT = Key("lamp", "target", YELLOW)
OUT = Key("lamp that is out", "ring", GREY)

_SHADES = 24
_WARMEST = 0.3
_DEEPEST = 0.55  # so that what is in the dark can still be made out
_MARK = 5  # pixels of radius


def draw_darkness(pen: Pen, level: Level) -> None:
    rows, columns = cells_on_screen(pen, level)
    if level.ambient_light < 1 and rows.start < rows.stop and columns.start < columns.stop:
        grid = grid_of(level)
        light = light_over(grid, Rect(columns.start, rows.start, columns.stop, rows.stop), STANDING_HEIGHT)
        for share, color, most in (
            (1 - light, NIGHT, _DEEPEST),
            (light - level.ambient_light, YELLOW, _WARMEST),
        ):
            codes = np.zeros(grid.frame.shape, np.uint8)
            codes[rows, columns] = np.rint(share * _SHADES)
            Mosaic(codes, [faded(color, most * shade / _SHADES) for shade in range(_SHADES + 1)]).draw(
                pen, level
            )


def draw_lamps(pen: Pen, level: Level) -> None:
    for obstacle in (pen.area or level).obstacles():
        if isinstance(lamp := obstacle.shape, Lamp):
            key = LIT if obstacle.enabled else OUT
            pen.dots(lamp.center, _MARK, NIGHT)
            pen.hoops(lamp.center, _MARK, key.color, 1.5)
            if obstacle.enabled:
                pen.dots(lamp.center, _MARK / 2, key.color)
            pen.explain(key)
