"""From the maps of a world to one level, of which they are the areas."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from waymind.core.affine import ZERO, Affine
from waymind.core.errors import InputError
from waymind.core.limits import MAX_SIDE
from waymind.core.vec2 import Cell, Vec2
from waymind.formats.build import Builder, Units
from waymind.formats.canvas import Budget, Canvas, frame_of, grids_of
from waymind.formats.document import Document, Placed, WorldDocument
from waymind.formats.fields import quoted, within
from waymind.formats.plan import Plan
from waymind.formats.request import Request
from waymind.formats.sheets import Footprint, Sheets, sheets_of
from waymind.level.areas.joining import join_at
from waymind.level.areas.layout import GAP, Layout, lay_out
from waymind.level.frame import Frame
from waymind.level.level import Level, set_projection
from waymind.level.rects import Rect, around, bounds_of_true, overlap

_DIGITS = 6  # of a place in cells


class WorldBuilder:
    """The sheets of a world are laid out apart, and the first has the editor's coordinates."""

    def __init__(self, world: WorldDocument, plans: Sequence[Sequence[Plan]], request: Request) -> None:
        self._request, self._units = request, Units(request.scale, request.y_up)
        self._names, self._plans = _distinct(world.maps), plans
        self._order = sorted(range(len(world.maps)), key=lambda index: _precedence(world.maps[index]))
        self._maps = [world.maps[index] for index in self._order]  # as all the lists below are
        grids = grids_of(list(chain(*plans))) or [placed.document.tile_size for placed in self._maps]
        self._frames = [_frame_of(placed, grids, request.subdivide) for placed in self._maps]
        self._cell, self._projection = self._frames[0].cell_size, self._maps[0].document.projection
        self._corners = [self._ground_corner(placed) for placed in self._maps]
        self._starts = [at + frame.origin for at, frame in zip(self._corners, self._frames, strict=True)]
        self._anchor = self._usual_start()
        self._footprints = [self._footprint(index) for index in range(len(self._maps))]
        self._sheets = sheets_of(self._footprints)

    def build(self) -> Level:
        corners, size, origin = self._layout(self._sheets)
        in_file_order = np.argsort(self._order).tolist()
        budget = Budget()
        parts = [
            (name, self._level(index, budget)) for name, index in zip(self._names, in_file_order, strict=True)
        ]
        level = join_at(Level, parts, Layout([corners[index] for index in in_file_order], size, origin))
        set_projection(level, self._units.projection(self._projection, *self._bottoms()))
        return level

    def notes(self) -> Iterator[str]:
        for index, placed in enumerate(self._maps):
            if placed.corner is not None and any(self._phase(self._starts[index] - self._anchor)):
                yield f"{quoted(placed.name)} lies off the grid, and is moved to the nearest cell"
            if index in self._sheets.overlaps:
                other = self._maps[self._sheets.overlaps[index]]
                yield f"{quoted(placed.name)} overlaps {quoted(other.name)}, and is laid apart"

    def _ground_corner(self, placed: Placed) -> Vec2:
        """An isometric map is placed on the screen."""
        own = placed.document.projection
        if own[:2] != self._projection[:2]:
            expected = f"the orientation and the shape of tile of {quoted(self._maps[0].name)}"
            raise InputError(f"{quoted(placed.name)} must have {expected}")
        return self._projection.inverse()(own.origin + (placed.corner or ZERO))

    def _usual_start(self) -> Vec2:
        """A point where lines of the grid cross, so that as few maps as can be are off it."""
        phases = [self._phase(start) for start in self._starts]
        return self._starts[phases.index(Counter(phases).most_common(1)[0][0])]

    def _phase(self, point: Vec2) -> tuple[float, ...]:
        return tuple(round(at / self._cell % 1, _DIGITS) % 1 for at in point)

    def _nearest_lines(self, point: Vec2) -> Cell:
        x, y = (point - self._anchor) / self._cell
        return math.floor(x + 0.5), math.floor(y + 0.5)

    def _footprint(self, index: int) -> Footprint:
        """Each edge goes to the nearest line of the grid, so that maps that touch still do, and no more."""
        placed, frame = self._maps[index], self._frames[index]
        whole = Rect(0, 0, frame.columns, frame.rows).shifted(*self._nearest_lines(self._starts[index]))
        low, high = (self._nearest_lines(self._corners[index] + at) for at in _painted(placed.document))
        core = overlap(Rect(*low, *high), whole)
        plane = None if placed.corner is None else (placed.world, placed.depth)
        return Footprint(core if all(core.shape) else whole, whole, plane)

    def _layout(self, sheets: Sheets) -> Layout:
        bounds = [around(sheets.rects[index] for index in sheet) for sheet in sheets.members]
        for rows, columns in (rect.shape for rect in bounds):
            if max(rows, columns) + GAP > MAX_SIDE:
                limit = f"at most {MAX_SIDE - GAP} cells a side"
                raise InputError(f"the world must span {limit}, got {columns} x {rows}")
        apart, y_up = lay_out([rect.shape[::-1] for rect in bounds]), self._units.y_up
        corners = [(0, 0)] * len(self._maps)
        for sheet, whole, (left, top) in zip(sheets.members, bounds, apart.corners, strict=True):
            for index in sheet:
                own = sheets.rects[index]
                down = whole.bottom - own.bottom if y_up else own.top - whole.top
                corners[index] = left + own.left - whole.left, top + down
        start = self._anchor + Vec2(bounds[0].left, bounds[0].bottom if y_up else bounds[0].top) * self._cell
        origin = self._units.to_world(self._bottoms()[0])(start)
        size = apart.size if len(bounds) > 1 else bounds[0].shape[::-1]  # one needs no wall after it
        return Layout(corners, size, origin - Vec2(*apart.corners[0]) * self._cell * self._units.scale)

    def _bottoms(self) -> tuple[float, float]:
        """Where the lowest map of the first sheet ends, on the ground and on the screen."""
        ends = [self._corners[index] + self._maps[index].document.size for index in self._sheets.members[0]]
        return max(end.y for end in ends), max(self._projection(end).y for end in ends)

    def _level(self, index: int, budget: Budget) -> Level:
        placed, frame, whole = self._maps[index], self._frames[index], self._footprints[index].whole
        kept = self._sheets.rects[index].shifted(-whole.left, -whole.top)
        frame = replace(frame, columns=kept.shape[1], rows=kept.shape[0], origin=frame.to_world(*kept[:2]))
        with within("level", placed.name):
            plans = self._plans[self._order[index]]
            return Builder(placed.document, plans, self._request, Canvas(frame, budget)).build()


def _frame_of(placed: Placed, grids: list[Vec2], subdivide: int) -> Frame:
    with within("level", placed.name):
        return frame_of(placed.document, grids, subdivide)


def _precedence(placed: Placed) -> tuple[int, int, int]:
    return placed.world, abs(placed.depth), placed.depth


def _painted(document: Document) -> tuple[Vec2, Vec2]:
    """A map's low and high corners. An infinite one is saved in chunks, whose blank parts do not count."""
    if document.bounds is None:
        return ZERO, document.size
    corners: list[Vec2] = []
    for tiles in (layer.tiles for layer in document.layers if layer.tiles and layer.tiles.kinds):
        left, top, right, bottom = bounds_of_true(tiles.grid != 0)
        to_pixels = Affine.scaling(tiles.size, tiles.origin)
        corners += to_pixels(Vec2(left, top)), to_pixels(Vec2(right, bottom))
    xs, ys = zip(*corners or document.bounds, strict=True)
    return Vec2(min(xs), min(ys)), Vec2(max(xs), max(ys))


def _distinct(maps: Sequence[Placed]) -> list[str]:
    """Their names, with a number after each that an earlier map has."""
    names: dict[str, None] = {}
    uses: Counter[str] = Counter()
    for placed in maps:
        name = placed.name
        while name in names:
            uses[placed.name] += 1
            name = f"{placed.name}#{uses[placed.name] + 1}"
        names[name] = None
    return list(names)
