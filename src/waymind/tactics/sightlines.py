"""Sight lines from many places to a few eyes, in cell units. An eye is a row of x, y and height."""

import numpy as np

from waymind.core.arrays import Bytes, FloatGrid, Longs, Points
from waymind.core.jit import kernel
from waymind.level.grid import Grid
from waymind.level.stacks import CLEAR
from waymind.sight.line_fast_path import IN_DOUBT, classify_line
from waymind.sight.lines import rounding_of, sight_is_clear, snapped
from waymind.sight.occluders import Occluders, occluders_of

NO_EYE = -1


def first_seen(grid: Grid, places: Points, height: float, eyes: FloatGrid) -> Longs:
    """For each place, the index of the first eye that has a sight line to it at a height, or `NO_EYE`."""
    return _firsts(grid, places, height, eyes, is_seen=True)


def first_unseen(grid: Grid, places: Points, height: float, eyes: FloatGrid) -> Longs:
    """The same, of the first eye that has none."""
    return _firsts(grid, places, height, eyes, is_seen=False)


def _firsts(grid: Grid, places: Points, height: float, eyes: FloatGrid, *, is_seen: bool) -> Longs:
    firsts = np.full(len(places), NO_EYE, np.int64)
    places, eyes = np.ascontiguousarray(places), np.ascontiguousarray(eyes)
    occluders, rounding = occluders_of(grid), rounding_of(grid.frame)
    _find_firsts(occluders, grid.opacity.ravel(), rounding, places, height, eyes, is_seen, firsts)
    return firsts


@kernel
def _find_firsts(
    occluders: Occluders,
    flat_opacity: Bytes,
    rounding: float,
    places: Points,
    height: float,
    eyes: FloatGrid,
    is_seen: bool,
    firsts: Longs,
) -> None:
    columns = occluders.opacity.shape[1]
    for eye in range(len(eyes)):
        eye_x, eye_y = snapped(eyes[eye, 0], rounding), snapped(eyes[eye, 1], rounding)
        for place in range(len(places)):
            if firsts[place] != NO_EYE:
                continue
            x, y = places[place, 0], places[place, 1]
            verdict = classify_line(flat_opacity, columns, x, y, eye_x, eye_y)
            is_clear = verdict == CLEAR
            if verdict == IN_DOUBT:
                is_clear = sight_is_clear(occluders, x, y, height, eye_x, eye_y, eyes[eye, 2])
            if is_clear == is_seen:
                firsts[place] = eye
