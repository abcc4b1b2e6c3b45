"""Where each of many lines is stopped: the one kernel behind sight lines, rays, outlines and cover."""

import enum
import math

import numpy as np

from waymind.core.arrays import FloatGrid
from waymind.core.kernels import kernel
from waymind.level.stacks import CLEAR
from waymind.sight.blocks import Occluders
from waymind.sight.lines import ANY_LENGTH, Line, any_stop, first_stop, snapped

_CELLS_NEXT_DOOR = 3  # the most that a line from a centre visits among that cell and its neighbours


class Search(enum.IntEnum):
    ANY = 0
    FIRST = 1
    # The first stop near the start, not counting the start's own cell, which must be on the level.
    # It writes to the opacity for a moment, so that must not be a level's own.
    NEXT_DOOR = 2


def stops_of(occluders: Occluders, lines: FloatGrid, rounding: float, search: Search) -> FloatGrid:
    """For each row (x, y, height, to_x, to_y, to_height): the share before the stop, and its column and row.

    The share is infinite where there is no stop.
    """
    stops = np.empty((len(lines), 3))
    _find_stops(occluders, lines, rounding, int(search), stops)
    return stops


@kernel
def _find_stops(
    occluders: Occluders, lines: FloatGrid, rounding: float, search: int, stops: FloatGrid
) -> None:
    for i in range(len(lines)):
        x, y = snapped(lines[i, 0], rounding), snapped(lines[i, 1], rounding)
        to_x, to_y = snapped(lines[i, 3], rounding), snapped(lines[i, 4], rounding)
        line = Line(x, y, lines[i, 2], to_x, to_y, lines[i, 5])
        if search == Search.NEXT_DOOR:
            own = occluders.opacity[int(y), int(x)]
            occluders.opacity[int(y), int(x)] = CLEAR
            stop = first_stop(occluders, line, _CELLS_NEXT_DOOR)
            occluders.opacity[int(y), int(x)] = own
        else:
            stop = any_stop(occluders, line)  # it alone says whether there is one, so that all searches agree
            if search == Search.FIRST and stop[0] != math.inf:
                first = first_stop(occluders, line, ANY_LENGTH)
                stop = stop if first[0] == math.inf else first
        stops[i, 0], stops[i, 1], stops[i, 2] = stop
