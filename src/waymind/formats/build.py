"""From plans in the file's pixels to a level in world units."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from waymind.core.affine import IDENTITY, ZERO, Affine
from waymind.core.arrays import BoolGrid
from waymind.core.vec2 import Vec2
from waymind.formats.canvas import Canvas
from waymind.formats.document import Document, Item, Tiles
from waymind.formats.fields import within
from waymind.formats.lamps import moved_lamp
from waymind.formats.outlines import Outline
from waymind.formats.plan import Plan
from waymind.formats.request import Request
from waymind.level.lamps import Lamp
from waymind.level.level import Level, add_block, add_obstacle, set_projection
from waymind.level.raster import rasterize
from waymind.level.rects import Patch, Rect, blocks_of
from waymind.level.shapes import Marker, Matter, door_of, with_points_moved
from waymind.level.stacks import WALL, Terrain

_Patches = list[tuple[Tiles, list[int], Outline | None]]


class Units(NamedTuple):
    """How a file's pixels, whose y grows downward, become world units."""

    scale: float
    y_up: bool
    origin: Vec2 = ZERO

    def to_world(self, bottom: float) -> Affine:
        """With `y_up`, y grows from the row of pixels at `bottom`."""
        if self.y_up:
            return Affine.scaling(Vec2(self.scale, -self.scale), self.origin + Vec2(0.0, bottom * self.scale))
        return Affine.scaling(Vec2(self.scale, self.scale), self.origin)

    def projection(self, in_pixels: Affine, ground_bottom: float, screen_bottom: float) -> Affine:
        if in_pixels == IDENTITY:
            return IDENTITY
        return self.to_world(ground_bottom).inverse().then(in_pixels).then(self.to_world(screen_bottom))


class Builder:
    def __init__(self, document: Document, plans: Sequence[Plan], request: Request, canvas: Canvas) -> None:
        self._document, self._plans, self._request, self._canvas = document, plans, request, canvas
        scale, pose = request.scale, document.pose
        self._units = (
            Units(scale * pose.resolution, True, pose.origin * scale) if pose else Units(scale, request.y_up)
        )
        self._to_world = self._units.to_world(document.size.y)

    def build(self) -> Level:
        for plan in self._plans:
            for _, effect in plan.objects:
                if effect.outline:
                    self._canvas.admit(effect.outline)
        ground = self._patches(
            self._plans, lambda filling: isinstance(filling, Matter) and not door_of(filling)
        )
        walls = self._cells(ground.pop((WALL, ""), []))
        level = self._level_of(walls)
        self._lay_ground(level, walls, ground)
        markers = []
        for plan in self._plans:
            with within("layer", plan.layer.name):
                self._lay_tiles(level, plan)
                self._lay_objects(level, plan)
                self._lay_lamps(level, plan)
                markers += [self._marker(item, plan.layer.name) for item in plan.markers]
        level.markers = tuple(markers)
        return level

    def _level_of(self, walls: BoolGrid) -> Level:
        frame, units = self._canvas.frame, self._units
        projection, size = self._document.projection, self._document.size
        origin = self._to_world(frame.to_world(0, frame.rows if units.y_up else 0))
        level = Level.from_array(
            walls, frame.cell_size * units.scale, origin, tile_size=frame.tile_size * units.scale
        )
        set_projection(level, units.projection(projection, size.y, projection(size).y))
        for traversal in self._request.traversals.values():
            level.define(traversal)
        return level

    def _patches(
        self, plans: Sequence[Plan], wanted: Callable[[Any], bool]
    ) -> dict[tuple[Any, str], _Patches]:
        """The tiles of each filling, and for a door, of each name."""
        patches: defaultdict[tuple[Any, str], _Patches] = defaultdict(list)
        for plan in plans:
            if tiles := plan.layer.tiles:
                for effect, numbers in plan.tiles.items():
                    if wanted(effect.filling):
                        patches[effect.filling, effect.door_name].append((tiles, numbers, effect.outline))
        return patches

    def _cells(self, patches: _Patches) -> BoolGrid:
        cells = self._canvas.blank()
        for patch in patches:
            self._canvas.cover(cells, *patch)
        return cells[::-1] if self._units.y_up else cells

    def _lay_ground(self, level: Level, walls: BoolGrid, ground: dict[tuple[Matter, str], _Patches]) -> None:
        """A cell's ground is one thing, so what else lies there, such as a beam over a crate, is boxes."""
        taken = np.zeros_like(walls)
        for (matter, _), patches in ground.items():
            cells = self._cells(patches) & ~walls
            level.set_cells(cells & ~taken, **vars(matter))
            for row, start, stop in self._canvas.runs(cells & taken).tolist():
                add_block(level, Rect(start, row, stop, row + 1), matter)
            taken |= cells

    def _lay_tiles(self, level: Level, plan: Plan) -> None:
        """Those that are not the ground's matter: terrain, and doors, of which each block is one."""
        above = self._patches([plan], lambda filling: isinstance(filling, Terrain) or bool(door_of(filling)))
        for (filling, name), patches in above.items():
            if isinstance(filling, Terrain):
                level.paint(filling.name, self._cells(patches), filling.cost, filling.speed)
            else:
                for block in blocks_of(self._canvas.runs(self._cells(patches))):
                    add_block(level, block, filling, name)

    def _lay_objects(self, level: Level, plan: Plan) -> None:
        for item, (filling, outline, *_) in plan.objects:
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
        return rasterize(outline.shape(), frame).trimmed().flipped(frame.rows) if self._units.y_up else None

    def _lay_lamps(self, level: Level, plan: Plan) -> None:
        """One off the map lights nothing."""
        for lamp, corner in self._lamps_of(plan):
            placed = moved_lamp(lamp, Affine(origin=corner).then(self._to_world))
            if level.contains(placed.center):
                level.add(placed)

    def _lamps_of(self, plan: Plan) -> Iterator[tuple[Lamp, Vec2]]:
        yield from ((lamp, ZERO) for lamp in plan.lamps)
        for lamp, numbers in plan.tile_lamps:
            if tiles := plan.layer.tiles:
                yield from ((lamp, corner) for corner in self._canvas.corners(tiles, numbers))

    def _marker(self, item: Item, layer: str) -> Marker:
        outline = item.outline.moved(self._to_world)
        shape = None if outline.kind == "point" else outline.shape(name=item.name)
        properties = {key: value for label in item.labels for key, value in label.properties.items()}
        placed = with_points_moved(properties, self._to_world)
        return Marker(item.id, item.name, item.class_, outline.position(), shape, placed, layer)
