"""Where each of many lines is stopped: the one kernel behind sight lines, rays, outlines and cover."""

import enum

import numpy as np

from waymind.core.arrays import FloatGrid
from waymind.core.jit import kernel, trusting
from waymind.level.stacks import CLEAR
from waymind.sight.lines import NO_STOP, Line, first_stop, nearest_stop, sight_is_clear, snapped
from waymind.sight.occluders import Occluders

_CELLS_NEXT_DOOR = 3  # the most that a line from a centre visits among that cell and its neighbours


class Search(enum.IntEnum):
    ANY = 0  # only whether there is one
    FIRST = 1
    # The first stop near the start, not counting the start's own cell, which must be on the level.
    # It writes to the opacity for a moment, so that must not be a level's own.
    NEXT_DOOR = 2


def stops_of(occluders: Occluders, lines: FloatGrid, rounding: float, search: Search) -> FloatGrid:
    """Cast many sight lines through the grid.

    Takes (n, 6) rows of x, y, height, to_x, to_y and to_height, in cell units. Returns (n, 3) rows: the
    share of the line before its first stop, which is infinite if it is clear, and that stop's column and row.
    """
    stops = np.empty((len(lines), 3))
    _find_stops(occluders, lines, rounding, int(search), stops)
    return stops


@kernel
@trusting
def _find_stops(
    occluders: Occluders, lines: FloatGrid, rounding: float, search: int, stops: FloatGrid
) -> None:
    opacity = occluders.opacity
    for i in range(len(lines)):
        x, y = snapped(lines[i, 0], rounding), snapped(lines[i, 1], rounding)
        to_x, to_y = snapped(lines[i, 3], rounding), snapped(lines[i, 4], rounding)
        height, to_height = lines[i, 2], lines[i, 5]
        line, stop = Line(x, y, height, to_x, to_y, to_height), NO_STOP
        if search == Search.NEXT_DOOR:
            own = opacity[int(y), int(x)]
            opacity[int(y), int(x)] = CLEAR
            stop = first_stop(occluders, line, _CELLS_NEXT_DOOR)
            opacity[int(y), int(x)] = own
        elif search == Search.FIRST:
            stop = nearest_stop(occluders, line)
        elif not sight_is_clear(occluders, x, y, height, to_x, to_y, to_height):
            stop = 0.0, 0, 0
        stops[i, 0], stops[i, 1], stops[i, 2] = stop
