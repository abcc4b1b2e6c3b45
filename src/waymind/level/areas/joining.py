"""Copies levels into one, side by side, with a wall between."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from waymind.core import checks
from waymind.core.arrays import IntGrid
from waymind.core.errors import InputError, LimitError, bad_input
from waymind.core.frozen import FrozenMapping
from waymind.core.limits import MAX_AREAS, MAX_SIDE
from waymind.core.vec2 import Cell, Vec2
from waymind.level.areas.area import Area
from waymind.level.lamps import Lamp
from waymind.level.rects import Patch, Rect
from waymind.level.shapes import Link, Marker, Markers, Matter, Polygon, Shape
from waymind.level.stacks import WALL, Stack

if TYPE_CHECKING:
    from waymind.level.level import Level

Joined = TypeVar("Joined", bound="Level")
Crossable = TypeVar("Crossable", bound=Matter | Link)

GAP = 4  # cells of wall after each area, on either axis


def join(kind: type[Joined], parts: list[tuple[str, Level]]) -> Joined:
    first = parts[0][1]
    corners, columns, rows = _lay_out([(part.columns + GAP, part.rows + GAP) for _, part in parts])
    level = kind(columns, rows, first.cell_size, tile_size=first.tile_size)
    level.ambient_light, level._projection = first.ambient_light, first._projection
    stack_ids = np.full((rows, columns), level._grid.stacks.intern(Stack(WALL)), np.int32)
    area_ids = np.zeros((rows, columns), np.uint16)
    for (name, part), corner in zip(parts, corners, strict=True):
        stack_ids[_whole(part).shifted(*corner).slices] = _ground_of(part, level)
        for area in _areas_of(name, part, level, corner):
            level._areas.append(area)
            area_ids[area._rect.slices] = len(level._areas)
    level._grid.fill_stacks(stack_ids, area_ids)
    for (_, part), corner in zip(parts, corners, strict=True):
        _copy_obstacles(part, level, corner)
    level.markers = [marker for area in level._areas for marker in area.markers]
    return level


def repeated(part: Level, count: int) -> Level:
    """Copies of one level, whose areas are named by the copy's number, and then by any name of their own."""
    own_names = [f"/{name}" for name in part.areas] or [""]
    checks.whole(count * len(own_names), "the number of areas", limit=MAX_AREAS)
    level = join(type(part), [("", part)] * count)
    for area, (copy, name) in zip(level._areas, product(range(count), own_names), strict=True):
        area._name = f"{copy}{name}"
    level._areas_by_name = FrozenMapping({area.name: area for area in level._areas})
    return level


def checked_parts(levels: Any, kind: type[Level]) -> list[tuple[str, Level]]:
    """The names and the levels of a user's mapping, or of a list of pairs."""
    pairs = levels.items() if isinstance(levels, Mapping) else levels
    parts = list(pairs) if checks.is_collection(pairs) else []
    if not parts or not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in parts):
        raise bad_input("levels", "a dictionary of one or more levels, by name", levels)
    names: set[str] = set()
    for name, part in parts:
        checks.instance(name, "an area's name", str)
        checks.instance(part, f"levels[{name!r}]", kind)
        if part.cell_size != parts[0][1].cell_size:
            expected = f"{parts[0][1].cell_size:g}, as that of {parts[0][0]!r} is"
            raise bad_input(f"the cell size of {name!r}", expected, part.cell_size)
        for own in part.areas or [name]:
            if own in names:
                raise InputError(f"each area must have a name of its own, but {own!r} is used twice")
            names.add(own)
    checks.whole(len(names), "the number of areas", limit=MAX_AREAS)
    return parts


def _lay_out(sizes: list[Cell]) -> tuple[list[Cell], int, int]:
    """Shelves about as long as the whole is high, the tallest first. Returns the corners, and the size."""
    square = math.isqrt(sum(columns * rows for columns, rows in sizes))
    for width in max(min(square, MAX_SIDE), *(columns for columns, _ in sizes)), MAX_SIDE:
        corners, left, top, right, bottom = [(0, 0)] * len(sizes), 0, 0, 0, 0
        for index, (columns, rows) in sorted(enumerate(sizes), key=lambda each: -each[1][1]):
            if left and left + columns > width:
                left, top = 0, bottom
            corners[index], left = (left, top), left + columns
            right, bottom = max(right, left), max(bottom, top + rows)
        if max(right, bottom) <= MAX_SIDE:
            return corners, right, bottom
    raise LimitError(
        f"the joined level must be at most {MAX_SIDE} cells a side, with {GAP} after each area, "
        f"but these need {right} x {bottom}"
    )


def _whole(part: Level) -> Rect:
    return Rect(0, 0, part.columns, part.rows)


def _offset(part: Level, level: Level, corner: Cell) -> Vec2:
    return level._frame.corner_of(*corner) - part.origin


def _ground_of(part: Level, level: Level) -> IntGrid:
    """The part's cells with no obstacles, as stacks of the level."""
    old, new = part._grid.stacks, level._grid.stacks
    for traversal in old.traversals.known:
        new.traversals.index(traversal)
    level._terrains |= part._terrains
    ids = np.zeros(len(old.contents), np.int32)
    ids[part._grid.stack_ids] = 1
    for stack_id in ids.nonzero()[0].tolist():
        ground, terrain, _ = old.contents[stack_id]
        ids[stack_id] = new.intern(Stack(_with_own_traversal(ground, part, level), terrain))
    return ids[part._grid.stack_ids]


def _with_own_traversal(matter: Crossable, part: Level, level: Level) -> Crossable:
    """Two parts may mean different traversals by one name."""
    if not isinstance(matter.traversal, str):
        return matter
    old, new = part._grid.stacks.traversals, level._grid.stacks.traversals
    meant = old.known[old.index(matter.traversal)]
    return matter if new.index(matter.traversal) == new.index(meant) else replace(matter, traversal=meant)


def _areas_of(name: str, part: Level, level: Level, corner: Cell) -> list[Area]:
    """A part that was itself joined brings its own."""
    whole = Area(part, name, _whole(part), part.origin)
    whole._markers = part.markers
    areas = []
    for old in part._areas or [whole]:
        areas.append(Area(level, old.name, old._rect.shifted(*corner), old._own_origin))
        areas[-1]._markers = Markers(
            _moved_marker(marker, _offset(part, level, corner)) for marker in old.markers
        )
    return areas


def _copy_obstacles(part: Level, level: Level, corner: Cell) -> None:
    offset = _offset(part, level, corner)
    for old in part.obstacles():
        shape = old.shape if isinstance(old.shape, Lamp) else _with_own_traversal(old.shape, part, level)
        if isinstance(shape, Lamp):
            new = level._add(replace(shape, center=shape.center + offset), None)
        elif isinstance(shape, Link):
            new = level._add(replace(shape, start=shape.start + offset, end=shape.end + offset), None)
        else:
            cells = old._patch and Patch(old._patch.rect.shifted(*corner), old._patch.mask)
            new = level._add(_moved(shape, offset), cells)
        new._angle = old.angle
        level.set_enabled(new, old.enabled)


def _moved(shape: Shape, offset: Vec2) -> Shape:
    if isinstance(shape, Polygon):
        return replace(shape, points=tuple(point + offset for point in shape.points))
    return replace(shape, center=shape.center + offset)


def _moved_marker(marker: Marker, offset: Vec2) -> Marker:
    shape = marker.shape and _moved(marker.shape, offset)
    return replace(marker, position=offset + marker.position, shape=shape)
