"""From plans in the file's pixels to a level in world units."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from waymind.core.affine import Affine
from waymind.core.arrays import BoolGrid
from waymind.core.vec2 import Vec2
from waymind.formats.canvas import Canvas, frame_of
from waymind.formats.document import Document, Item, Tiles
from waymind.formats.fields import within
from waymind.formats.lamps import lamp_of
from waymind.formats.outlines import Outline
from waymind.formats.plan import Plan
from waymind.formats.request import Request
from waymind.level.level import Level, add_obstacle
from waymind.level.raster import rasterize
from waymind.level.rects import Patch
from waymind.level.shapes import Box, Marker, Matter, Polygon
from waymind.level.stacks import WALL, Terrain

_Patches = list[tuple[Tiles, list[int], Outline | None]]


class Builder:
    def __init__(self, document: Document, plans: Sequence[Plan], request: Request) -> None:
        grids = [plan.layer.tiles.size for plan in plans if plan.tiles and plan.layer.tiles]
        self._canvas = Canvas(frame_of(document, grids, request.subdivide))
        self._plans, self._request, scale = plans, request, request.scale
        mirrored = Affine.scaling(Vec2(scale, -scale), Vec2(0.0, document.size.y * scale))
        self._to_world = mirrored if request.y_up else Affine.scaling(Vec2(scale, scale))

    def build(self) -> Level:
        for plan in self._plans:
            for _, effect in plan.objects:
                if effect.outline:
                    self._canvas.admit(effect.outline)
        ground = self._patches(self._plans)
        frame = self._canvas.frame
        walls = self._cells(ground.pop(WALL, []))
        origin = self._to_world(frame.to_world(0, frame.rows if self._request.y_up else 0))
        cell_size, tile_size = frame.cell_size * self._request.scale, frame.tile_size * self._request.scale
        level = Level.from_array(walls, cell_size, origin, tile_size=tile_size)
        for traversal in self._request.traversals.values():
            level.define(traversal)
        self._lay_ground(level, walls, {key: ground[key] for key in ground if isinstance(key, Matter)})
        markers = []
        for plan in self._plans:
            with within("layer", plan.layer.name):
                self._lay_layer(level, plan)
                markers += [self._place(level, item, plan.layer.name) for item in plan.markers]
        level.markers = tuple(markers)
        return level

    def _patches(self, plans: Sequence[Plan]) -> dict[Matter | Terrain, _Patches]:
        patches: defaultdict[Matter | Terrain, _Patches] = defaultdict(list)
        for plan in plans:
            if tiles := plan.layer.tiles:
                for effect, numbers in plan.tiles.items():
                    patches[effect.filling].append((tiles, numbers, effect.outline))
        return patches

    def _cells(self, patches: _Patches) -> BoolGrid:
        cells = self._canvas.blank()
        for patch in patches:
            self._canvas.cover(cells, *patch)
        return cells[::-1] if self._request.y_up else cells

    def _lay_ground(self, level: Level, walls: BoolGrid, ground: dict[Matter, _Patches]) -> None:
        """A cell's ground is one thing, so what else lies there, such as a beam over a crate, is boxes."""
        taken = np.zeros_like(walls)
        for matter, patches in ground.items():
            cells = self._cells(patches) & ~walls
            level.set_cells(cells & ~taken, **vars(matter))
            for row, start, stop in self._canvas.runs(cells & taken):
                first, last = level.center_of_cell((start, row)), level.center_of_cell((stop - 1, row))
                level.add(Box((first + last) / 2, Vec2(stop - start, 1) * level.cell_size, **vars(matter)))
            taken |= cells

    def _lay_layer(self, level: Level, plan: Plan) -> None:
        for filling, patches in self._patches([plan]).items():
            if isinstance(filling, Terrain):
                level.paint(filling.name, self._cells(patches), filling.cost, filling.speed)
        for item, (filling, outline, _) in plan.objects:
            drawn = outline or item.outline
            placed, cells = drawn.moved(self._to_world), self._mirrored_cells(drawn)
            if isinstance(filling, Terrain):
                where: Any = cells or placed.shape()
                level.paint(filling.name, where, filling.cost, filling.speed)
            else:
                name = item.name or item.class_ or plan.layer.name
                add_obstacle(level, placed.shape(name=name, **vars(filling)), cells)

    def _mirrored_cells(self, outline: Outline) -> Patch | None:
        """Found before mirroring, or an edge that lies on a row of centres would change sides."""
        frame = self._canvas.frame
        return rasterize(outline.shape(), frame).trimmed().flipped(frame.rows) if self._request.y_up else None

    def _place(self, level: Level, item: Item, layer: str) -> Marker:
        """A lamp is a marker too. One off the map lights nothing."""
        marker = self._marker(item, layer)
        with within("object", item.name or item.id):
            if level.contains(marker.position) and (lamp := lamp_of(marker, self._request)):
                level.add(lamp)
        return marker

    def _marker(self, item: Item, layer: str) -> Marker:
        outline = item.outline.moved(self._to_world)
        shape = None if outline.kind == "point" else outline.shape(name=item.name)
        position = shape.center if shape else outline.place.origin
        if isinstance(shape, Polygon) and not shape.closed:
            position = shape.points[0]
        properties = {key: value for label in item.labels for key, value in label.properties.items()}
        return Marker(item.id, item.name, item.class_, position, shape, self._placed(properties), layer)

    def _placed(self, value: Any) -> Any:
        """A copy of a property's value, with its points in the world."""
        if isinstance(value, dict):
            return {key: self._placed(member) for key, member in value.items()}
        if isinstance(value, list):
            return [self._placed(member) for member in value]
        return self._to_world(value) if isinstance(value, Vec2) else value
