"""A picture of where the agents of a trial waited."""

from collections.abc import Mapping

import numpy as np
from PIL import Image

from waymind.cli.options import LevelFile
from waymind.cli.stills import Picture
from waymind.cli.trials.places import Place, centers_of
from waymind.cli.trials.report import mean_waits
from waymind.cli.trials.trial import Outcome, Trial
from waymind.core.arrays import Points
from waymind.core.vec2 import Cell
from waymind.draw import levels
from waymind.draw.grids import Mosaic
from waymind.draw.palette import CLEAR, MINT, RED, SKY, WHITE, YELLOW, faded, mixed
from waymind.draw.pen import Key, Pen
from waymind.level.level import Level

_FROM, _TO = Key("from", "frame", SKY), Key("to", "frame", MINT)
_STRAGGLER = Key("never arrived", "cross", WHITE)
# Ever lighter, so that the order shows without colour too.
_SHADES = (
    *(faded(RED, share / 8) for share in range(1, 9)),
    *(mixed(RED, YELLOW, share / 8) for share in range(1, 9)),
)
_SIDES = np.array([[(0, 0), (1, 0)], [(0, 1), (1, 1)], [(0, 0), (0, 1)], [(1, 0), (1, 1)]])  # of a cell
_EXPLAINED = (4, 8, 16)  # shades, counted from 1
_LEAST_SCALE = 1.0  # seconds for the last shade, so that merely setting out looks like no jam


def heatmap(file: LevelFile, trial: Trial, outcomes: Mapping[int, Outcome]) -> Image.Image:
    level, waits = trial.level, mean_waits(outcomes)
    ends = np.reshape([each.position for run in outcomes.values() for each in run.stragglers], (-1, 2))
    cells = np.vstack([*(place.cells for place in trial.origins + trial.goals), *waits])
    picture = Picture(file, level, around=np.vstack([centers_of(level, cells), ends]))
    pen = picture.pen
    levels.draw_cells(pen, level)
    _draw_waits(pen, level, waits)
    levels.draw_obstacles(pen, level)
    _draw_places(pen, level, trial.origins, _FROM)
    _draw_places(pen, level, trial.goals, _TO)
    _draw_stragglers(pen, ends)
    runs = "one run" if len(outcomes) == 1 else f"the mean of {len(outcomes)} runs"
    return picture.finished(f"where {trial.agents} waited, in {runs}")


def _draw_waits(pen: Pen, level: Level, waits: Mapping[Cell, float]) -> None:
    if not waits:
        return
    (columns, rows), seconds = np.transpose(list(waits)), np.array(list(waits.values()))
    most = max(seconds.max(), _LEAST_SCALE)
    codes = np.zeros((level.rows, level.columns), np.uint8)
    codes[rows, columns] = np.rint(seconds / most * len(_SHADES))
    Mosaic(codes, (CLEAR, *_SHADES)).draw(pen, level)
    for shade in _EXPLAINED:
        pen.explain(Key(f"{most * shade / len(_SHADES):.3g} s", "square", _SHADES[shade - 1]))


def _draw_places(pen: Pen, level: Level, places: list[Place], key: Key) -> None:
    """One line round all their cells: the sides that no two of them share."""
    cells = np.unique(np.vstack([place.cells for place in places]), axis=0)
    sides, counts = np.unique((cells[:, None, None] + _SIDES).reshape(-1, 4), axis=0, return_counts=True)
    pen.segments(sides[counts == 1].reshape(-1, 2) * level.cell_size + level.origin, key.color, 2)
    pen.explain(key)


def _draw_stragglers(pen: Pen, ends: Points) -> None:
    if len(ends):
        pen.crosses(ends, 3, _STRAGGLER.color, 1.5)
        pen.explain(_STRAGGLER)
