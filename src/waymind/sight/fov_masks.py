"""The sets of cells that follow from a look. Each costs the area of its patch, and not the level's."""

from typing import Any

import numpy as np

from waymind.core.arrays import BoolGrid
from waymind.level.raster import Patch, Rect
from waymind.level.stacks import CLEAR, FREE
from waymind.sight.fov import Look, square_round
from waymind.sight.line_batch import Search, stops_of
from waymind.sight.lines import rounding_of, snapped
from waymind.sight.sectors import is_in_sector, sector_of
from waymind.sight.snapshots import grown, overlap, slices_within

_BAND = 1 << 18  # cells whose offsets are held at once


def eye_point(look: Look) -> tuple[float, float]:
    """The eye, exactly where the kernels put it."""
    rounding = rounding_of(look.snapshot.frame)
    return snapped(look.eye.x, rounding), snapped(look.eye.y, rounding)


def sector_rect(look: Look) -> Rect:
    return square_round(look.eye, look.eye.radius, look.snapshot.frame)


def sector_cells(look: Look, rect: Rect) -> Patch:
    eye, (x, y) = look.eye, eye_point(look)
    sector = sector_of(eye.facing, eye.fov, eye.radius)
    dx: Any = np.arange(rect.left, rect.right) + 0.5 - x
    dy: Any = np.arange(rect.top, rect.bottom)[:, None] + 0.5 - y
    mask, rows = np.empty(rect.shape, np.bool_), 1 + _BAND // (len(dx) + 1)
    for top in range(0, len(dy), rows):
        mask[top : top + rows] = is_in_sector(sector, dx, dy[top : top + rows])
    mask[slices_within(rect, overlap(rect, square_round(eye, 0, look.snapshot.frame)))] = True
    return Patch(rect, mask)


def occluded_cells(look: Look, rect: Rect) -> Patch:
    patch, light = sector_cells(look, rect), look.light
    shared = overlap(rect, light.rect)
    patch.mask[slices_within(rect, shared)] &= ~light.seen[slices_within(light.rect, shared)]
    return patch


def lit_walls(look: Look) -> Patch:
    """Over the light's own rectangle."""
    rect, seen = look.light.rect, look.light.seen
    walls = look.snapshot.occluders_in(rect).opacity != CLEAR
    return Patch(rect, walls & beside_any(seen) & sector_cells(look, rect).mask)


def firing_points(look: Look, within: Rect | None = None) -> Patch:
    """Over the square round the radius, or only the part of it that is `within` a rectangle."""
    whole = sector_rect(look)
    rect, mask = occluded_cells(look, overlap(whole, within or whole))
    if not mask.any():
        return Patch(rect, mask)
    around = overlap(whole, grown(rect, 2))  # as far as a line is followed back from a cell
    occluders, inner = look.snapshot.occluders_in(around), slices_within(around, rect)
    mask &= occluders.stacks["state"].take(occluders.stack_ids[inner]) == FREE
    mask &= beside_any(occluders.opacity != CLEAR)[inner]
    cells = np.argwhere(mask)[:, ::-1] + (rect.left - around.left, rect.top - around.top)
    x, y = eye_point(look)
    lines = np.empty((len(cells), 6))
    lines[:, :2] = cells + 0.5
    lines[:, 2:] = look.eye.target_height, x - around.left, y - around.top, look.eye.height
    stops = stops_of(occluders, lines, 0.0, Search.NEXT_DOOR)
    mask[mask] = np.isfinite(stops[:, 0]) & (np.abs(stops[:, 1:] - cells).max(axis=1) == 1)
    return Patch(rect, mask)


def beside_any(mask: BoolGrid) -> BoolGrid:
    """Where any of the eight neighbours is true."""
    beside = np.zeros_like(mask)
    beside[:, 1:] = mask[:, :-1]
    beside[:, :-1] |= mask[:, 1:]
    rows_of_three = beside | mask
    beside[1:] |= rows_of_three[:-1]
    beside[:-1] |= rows_of_three[1:]
    return beside
