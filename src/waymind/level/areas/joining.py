"""Copies levels into one, side by side, with a wall between."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from waymind.core import checks
from waymind.core.affine import Affine
from waymind.core.arrays import IntGrid
from waymind.core.errors import InputError, bad_input
from waymind.core.limits import MAX_AREAS
from waymind.core.vec2 import Cell, Vec2
from waymind.level.areas.area import Area
from waymind.level.areas.layout import Layout, lay_out
from waymind.level.areas.table import AreaTable
from waymind.level.lamps import Lamp
from waymind.level.rects import Patch, Rect
from waymind.level.shapes import Link, Marker, Markers, Matter, Polygon, Shape, with_points_moved
from waymind.level.stacks import WALL, Stack

if TYPE_CHECKING:
    from waymind.level.level import Level

Joined = TypeVar("Joined", bound="Level")
Crossable = TypeVar("Crossable", bound=Matter | Link)


def join(kind: type[Joined], parts: list[tuple[str, Level]]) -> Joined:
    return join_at(kind, parts, lay_out([(part.columns, part.rows) for _, part in parts]))


def join_at(
    kind: type[Joined], parts: list[tuple[str, Level]], layout: Layout, *, qualified: bool = False
) -> Joined:
    """With `qualified`, a part's own areas are named after it too."""
    corners, size, origin = layout
    first = parts[0][1]
    level = kind(*size, first.cell_size, origin, tile_size=first.tile_size)
    level.ambient_light, level._projection = first.ambient_light, first._projection
    stack_ids = np.full(size[::-1], level._grid.stacks.intern(Stack(WALL)), np.int32)
    areas = []
    for (name, part), corner in zip(parts, corners, strict=True):
        stack_ids[_whole(part).shifted(*corner).slices] = _ground_of(part, level)
        areas += _areas_of(name, part, level, corner, f"{name}/" if qualified and part.areas else "")
    level._areas = AreaTable(areas, level._frame)
    level._grid.fill_stacks(stack_ids, level._areas.ids)
    for (_, part), corner in zip(parts, corners, strict=True):
        _copy_obstacles(part, level, corner)
    level.markers = [marker for area in areas for marker in area.markers]
    return level


def repeated(part: Level, count: int) -> Level:
    """Copies of one level, whose areas are named by the copy's number, and then by any name of their own."""
    checks.whole(count * max(len(part.areas), 1), "the number of areas", limit=MAX_AREAS)
    parts = [(str(copy), part) for copy in range(count)]
    return join_at(type(part), parts, lay_out([(part.columns, part.rows)] * count), qualified=True)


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


def _areas_of(name: str, part: Level, level: Level, corner: Cell, prefix: str) -> list[Area]:
    """A part that was itself joined brings its own."""
    whole = Area(part, name, _whole(part), part.origin)
    whole._markers = part.markers
    areas = []
    for old in part.areas.values() or [whole]:
        areas.append(Area(level, prefix + old.name, old._rect.shifted(*corner), old._own_origin))
        areas[-1]._markers = Markers(_moved_marker(marker, part, level, corner) for marker in old.markers)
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


def _moved_marker(marker: Marker, part: Level, level: Level, corner: Cell) -> Marker:
    """One on the edge of a cell stays in that cell, and does not slip into the wall beside it."""
    offset, (x, y) = _offset(part, level, corner), part._frame.to_cells(marker.position, "a marker")
    cell = corner[0] + math.floor(x), corner[1] + math.floor(y)
    return replace(
        marker,
        position=level._frame.rounded_into(cell, offset + marker.position),
        shape=marker.shape and _moved(marker.shape, offset),
        properties=with_points_moved(marker.properties, Affine(origin=offset)),
    )
