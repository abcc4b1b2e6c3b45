"""From the maps of a world to one level, of which they are the areas."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from waymind.core.affine import ZERO
from waymind.core.errors import InputError
from waymind.core.limits import MAX_SIDE
from waymind.core.vec2 import Vec2
from waymind.formats.build import Builder, Units
from waymind.formats.canvas import Budget, Canvas, frame_of, grids_of
from waymind.formats.document import Placed, WorldDocument
from waymind.formats.fields import quoted, within
from waymind.formats.plan import Plan
from waymind.formats.request import Request
from waymind.level.areas.joining import join_at
from waymind.level.areas.layout import GAP, Layout, lay_out
from waymind.level.frame import Frame
from waymind.level.level import Level, set_projection
from waymind.level.rects import Rect, around

_TOLERANCE = 1e-6  # cells


class WorldBuilder:
    """Maps that can keep their places beside each other are a sheet. The sheets are laid out apart.

    The first sheet has the editor's coordinates.
    """

    def __init__(self, world: WorldDocument, plans: Sequence[Sequence[Plan]], request: Request) -> None:
        self._maps, self._plans, self._request = world.maps, plans, request
        self._units = Units(request.scale, request.y_up)
        self.notes: list[str] = []
        grids = grids_of([plan for own in plans for plan in own]) or [
            m.document.tile_size for m in self._maps
        ]
        self._frames = [_frame_of(placed, grids, request.subdivide) for placed in self._maps]
        self._cell = self._frames[0].cell_size
        self._order = sorted(range(len(self._maps)), key=lambda index: _precedence(self._maps[index]))
        first = self._order[0]
        self._projection = self._maps[first].document.projection
        self._corners = [self._ground_corner(placed) for placed in self._maps]
        self._anchor = self._corners[first] + self._frames[first].origin  # where the lines of the grid cross
        self._rects = [self._rect_of(index) for index in range(len(self._maps))]

    def build(self) -> Level:
        sheets = self._sheets()
        for sheet in sheets:
            self._complete_last_cells(sheet)
        layout = self._layout(sheets)
        level = join_at(Level, list(zip(_distinct(self._maps), self._levels(), strict=True)), layout)
        set_projection(level, self._units.projection(self._projection, *self._bottoms(sheets[0])))
        return level

    def _ground_corner(self, placed: Placed) -> Vec2:
        """An isometric map is placed on the screen."""
        own = placed.document.projection
        if own[:2] != self._projection[:2]:
            first = quoted(self._maps[self._order[0]].name)
            raise InputError(
                f"{quoted(placed.name)} must have the orientation and the shape of tile of {first}"
            )
        return self._projection.inverse()(own.origin + (placed.corner or ZERO))

    def _rect_of(self, index: int) -> Rect:
        """Each edge goes to the nearest line of the grid, so that maps that touch still do, and no more."""
        placed, frame = self._maps[index], self._frames[index]
        low, high = placed.document.bounds or (ZERO, placed.document.size)
        start, end = ((self._corners[index] + at - self._anchor) / self._cell for at in (low, high))
        left, top, right, bottom = (math.floor(at + 0.5) for at in (*start, *end))
        if placed.corner is not None and start.distance_to((left, top)) > _TOLERANCE:
            self.notes.append(f"{quoted(placed.name)} lies off the grid, and is moved to the nearest cell")
        columns, rows = min(max(right - left, 1), frame.columns), min(max(bottom - top, 1), frame.rows)
        return Rect(left, top, left + columns, top + rows)

    def _sheets(self) -> list[list[int]]:
        """Each map is on the first sheet of its world and depth that has its place free."""
        sheets: list[list[int]] = []
        planes: dict[tuple[int, int], list[list[int]]] = {}
        rects = np.array(self._rects)
        for index in self._order:
            placed = self._maps[index]
            plane = [] if placed.corner is None else planes.setdefault((placed.world, placed.depth), [])
            covered = set(_overlapping(rects, self._rects[index]))
            sheet = next((sheet for sheet in plane if covered.isdisjoint(sheet)), None)
            if plane and sheet is not plane[0]:
                other = quoted(self._maps[next(each for each in plane[0] if each in covered)].name)
                self.notes.append(f"{quoted(placed.name)} overlaps {other}, and is laid apart")
            if sheet is None:
                plane.append(sheet := [])
                sheets.append(sheet)
            sheet.append(index)
        return sheets

    def _complete_last_cells(self, sheet: list[int]) -> None:
        """A map that ends within a cell gets all of it, as it does alone, unless a neighbour has it."""
        rects = np.array([self._rects[index] for index in sheet])
        for place, index in enumerate(sheet):
            rect, frame = self._rects[index], self._frames[index]
            for edge in {"right": rect.left + frame.columns}, {"bottom": rect.top + frame.rows}:
                whole = rect._replace(**edge)
                if whole != rect and _overlapping(rects, whole) == [place]:
                    rects[place] = self._rects[index] = rect = whole

    def _layout(self, sheets: list[list[int]]) -> Layout:
        bounds = [around(self._rects[index] for index in sheet) for sheet in sheets]
        for rows, columns in (rect.shape for rect in bounds):
            if max(rows, columns) + GAP > MAX_SIDE:
                raise InputError(
                    f"the world must span at most {MAX_SIDE - GAP} cells a side, got {columns} x {rows}"
                )
        apart, y_up = lay_out([rect.shape[::-1] for rect in bounds]), self._units.y_up
        corners = [(0, 0)] * len(self._maps)
        for sheet, whole, (left, top) in zip(sheets, bounds, apart.corners, strict=True):
            for index in sheet:
                own = self._rects[index]
                down = whole.bottom - own.bottom if y_up else own.top - whole.top
                corners[index] = left + own.left - whole.left, top + down
        start = self._anchor + Vec2(bounds[0].left, bounds[0].bottom if y_up else bounds[0].top) * self._cell
        origin = self._units.to_world(self._bottoms(sheets[0])[0])(start)
        return Layout(corners, apart.size, origin - Vec2(*apart.corners[0]) * self._cell * self._units.scale)

    def _bottoms(self, sheet: list[int]) -> tuple[float, float]:
        """Where the lowest map ends, on the ground and on the screen."""
        ends = [self._corners[index] + self._maps[index].document.size for index in sheet]
        return max(end.y for end in ends), max(self._projection(end).y for end in ends)

    def _levels(self) -> Iterator[Level]:
        budget = Budget()
        for placed, plans, frame, rect in zip(
            self._maps, self._plans, self._frames, self._rects, strict=True
        ):
            rows, columns = rect.shape
            canvas = Canvas(replace(frame, columns=columns, rows=rows), budget)
            with within("level", placed.name):
                level = Builder(placed.document, plans, self._request, canvas).build()
            yield level


def _frame_of(placed: Placed, grids: list[Vec2], subdivide: int) -> Frame:
    with within("level", placed.name):
        return frame_of(placed.document, grids, subdivide)


def _precedence(placed: Placed) -> tuple[int, int, int]:
    return placed.world, abs(placed.depth), placed.depth


def _overlapping(rects: NDArray[np.int64], rect: Rect) -> list[int]:
    overlaps = (rects[:, :2] < rect[2:]).all(axis=1) & (rects[:, 2:] > rect[:2]).all(axis=1)
    indices: list[int] = np.flatnonzero(overlaps).tolist()
    return indices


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
