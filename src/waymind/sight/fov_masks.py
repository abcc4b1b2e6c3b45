"""The sets of cells that follow from a view. Each costs the area of its patch, and not the level's."""

from typing import Any

import numpy as np

from waymind.core.arrays import BoolGrid
from waymind.level.area_ids import area_id_at
from waymind.level.rects import Patch, Rect, grown, overlap, slices_within
from waymind.level.stacks import CLEAR, FREE
from waymind.sight.fov import RawView, square_round
from waymind.sight.line_batch import Search, stops_of
from waymind.sight.lines import rounding_of, snapped
from waymind.sight.sectors import is_in_sector, sector_of

_BAND = 1 << 18  # cells whose offsets are held at once


def eye_point(view: RawView) -> tuple[float, float]:
    """The eye, exactly where the kernels put it."""
    rounding = rounding_of(view.snapshot.frame)
    return snapped(view.eye.x, rounding), snapped(view.eye.y, rounding)


def sector_rect(view: RawView) -> Rect:
    return square_round(view.eye, view.eye.radius, view.snapshot.frame)


def sector_cells(view: RawView, rect: Rect) -> Patch:
    eye, (x, y) = view.eye, eye_point(view)
    sector = sector_of(eye.facing, eye.fov, eye.radius)
    dx: Any = np.arange(rect.left, rect.right) + 0.5 - x
    dy: Any = np.arange(rect.top, rect.bottom)[:, None] + 0.5 - y
    mask, rows = np.empty(rect.shape, np.bool_), 1 + _BAND // (len(dx) + 1)
    for top in range(0, len(dy), rows):
        mask[top : top + rows] = is_in_sector(sector, dx, dy[top : top + rows])
    mask[slices_within(rect, overlap(rect, square_round(eye, 0, view.snapshot.frame)))] = True
    held, area_ids = view.snapshot.rect, view.snapshot.area_ids
    if area := area_id_at(area_ids, eye.x - held.left, eye.y - held.top):
        mask &= area_ids[slices_within(held, rect)] == area
    return Patch(rect, mask)


def occluded_cells(view: RawView, rect: Rect) -> Patch:
    patch, visible = sector_cells(view, rect), view.visible
    shared = overlap(rect, visible.rect)
    patch.mask[slices_within(rect, shared)] &= ~visible.seen[slices_within(visible.rect, shared)]
    return patch


def lit_walls(view: RawView) -> Patch:
    """Over the rectangle of the visible cells."""
    rect, seen = view.visible.rect, view.visible.seen
    walls = view.snapshot.occluders_in(rect).opacity != CLEAR
    return Patch(rect, walls & beside_any(seen) & sector_cells(view, rect).mask)


def firing_points(view: RawView, within: Rect | None = None) -> Patch:
    """Over the square round the radius, or only the part of it that is `within` a rectangle."""
    whole = sector_rect(view)
    rect, mask = occluded_cells(view, overlap(whole, within or whole))
    if not mask.any():
        return Patch(rect, mask)
    around = overlap(whole, grown(rect, 2))  # as far as a line is followed back from a cell
    occluders, inner = view.snapshot.occluders_in(around), slices_within(around, rect)
    mask &= occluders.stacks["state"].take(occluders.stack_ids[inner]) == FREE
    mask &= beside_any(occluders.opacity != CLEAR)[inner]
    cells = np.argwhere(mask)[:, ::-1] + (rect.left - around.left, rect.top - around.top)
    x, y = eye_point(view)
    lines = np.empty((len(cells), 6))
    lines[:, :2] = cells + 0.5
    lines[:, 2:] = view.eye.target_height, x - around.left, y - around.top, view.eye.height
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
