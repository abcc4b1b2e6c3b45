"""Pictures of the answers to commands."""

from pathlib import Path

import numpy as np
from PIL import Image

import waymind as wm
from waymind.cli.options import LevelFile
from waymind.draw.canvas import Coordinates
from waymind.draw.palette import NIGHT
from waymind.draw.pen import Pen
from waymind.draw.pictures import framed, size_for
from waymind.draw.pillow_canvas import PillowCanvas
from waymind.level.level import projection_of, set_projection

_LEAST_SHOWN = 96  # tiles


class Picture:
    """A pen on a level, and the saving of what it draws.

    It shows all of the level, unless that would dwarf the points that it is drawn `around`.
    """

    def __init__(self, file: LevelFile, level: wm.Level, around: Coordinates | None = None) -> None:
        shown = level if around is None else _surroundings(level, around)
        self._name = file.path.name
        self._canvas = PillowCanvas(size_for(shown), NIGHT)
        camera = wm.draw.Camera.fit(shown, self._canvas.size, y_up=file.grows_upward)
        self.pen = Pen(self._canvas, camera, projection=projection_of(level))

    def finished(self, caption: str) -> Image.Image:
        return framed(self.pen, self._canvas.finished(), f"{self._name}: {caption}")

    def save(self, path: Path, caption: str) -> None:
        self.finished(caption).save(path)


def _surroundings(level: wm.Level, points: Coordinates) -> wm.Level:
    """An empty level that lies over the part worth showing."""
    cells, whole = (points - level.origin) / level.cell_size, np.array([level.columns, level.rows])
    side = max(1.3 * np.ptp(cells, axis=0).max(), _LEAST_SHOWN * level.tile_size / level.cell_size)
    if 2 * side > whole.max():
        return level
    size = np.minimum(int(side), whole)
    corner = np.rint((cells.min(axis=0) + cells.max(axis=0) - size) / 2).clip(0, whole - size)
    origin = level.origin + corner * level.cell_size
    part = wm.Level(size[0], size[1], level.cell_size, origin, tile_size=level.tile_size)
    set_projection(part, projection_of(level))
    return part
