"""A Tiled map's layers."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from waymind.core.affine import ZERO
from waymind.core.vec2 import Vec2
from waymind.formats.document import Document, Labels, Layer, Tiles
from waymind.formats.fields import Fields, within
from waymind.formats.files import Allowance, Files
from waymind.formats.tiled.classes import Classes, Projects
from waymind.formats.tiled.grids import read_grid
from waymind.formats.tiled.library import Library
from waymind.formats.tiled.orientation import Orientation, orientation_of
from waymind.formats.tiled.records import read_record
from waymind.formats.tiled.tilesets import is_empty

_MOST_KINDS = 2**18


class MapReader:
    """Reads maps that may share their tilesets, templates and project."""

    def __init__(self, files: Files, project: Path | bool) -> None:
        self._files, self._projects = files, Projects(project)
        self._libraries: dict[tuple[Orientation, Classes], Library] = {}

    def read(self, path: Path) -> Document:
        return self.parse(path, read_record(self._files, path, "map"))

    def parse(self, path: Path, record: Fields) -> Document:
        orientation, classes = orientation_of(record), self._projects.classes_for(path)
        infinite, cell = record.number("infinite", 0), orientation.cell
        columns, rows = ((record.whole if infinite else record.side)(key) for key in ("width", "height"))
        size = Vec2(columns * cell.x, rows * cell.y)
        if (orientation, classes) not in self._libraries:
            self._libraries[orientation, classes] = Library(self._files, orientation, classes)
        reader = _LayerReader(self._files, path, record, self._libraries[orientation, classes])
        layers = list(reader.layers(record, (), ZERO))
        return Document(
            "Tiled",
            layers,
            size,
            cell,
            _bounds(layers, size, cell) if infinite else None,
            projection=orientation.projection(rows),
            project=str(classes.path) if classes.path else None,
            notes=classes.notes,
        )


class _LayerReader:
    def __init__(self, files: Files, path: Path, record: Fields, library: Library) -> None:
        self._files, self._path, self._map, self._library = files, path, record, library
        self._palette = library.palette(record.children("tilesets"), path)
        self._kinds = Allowance(_MOST_KINDS, f"the layers use more than {_MOST_KINDS} different tiles")

    def layers(self, group: Fields, labels: Labels, offset: Vec2) -> Iterator[Layer]:
        """Every layer under a group. Hidden ones count: that is how collision layers are usually kept."""
        for record in group.children("layers"):
            name = record.text("name", "")
            with within("layer", name):
                own_offset = offset + self._library.orientation.on_ground(
                    record.vector("offsetx", "offsety", 0)
                )
                layer = self._layer(
                    record, name, (*labels, self._library.layer_label(record, name)), own_offset
                )
            yield layer
            if layer.kind == "group":
                yield from self.layers(record, layer.labels, own_offset)

    def _layer(self, record: Fields, name: str, labels: Labels, offset: Vec2) -> Layer:
        match record.text("type"):
            case "tilelayer":
                return Layer(name, "tiles", labels, self._tiles(record, offset))
            case "objectgroup":
                objects = record.children("objects")
                items = [self._library.item(entry, self._path, offset, self._palette) for entry in objects]
                return Layer(name, "objects", labels, items=items)
            case "group":
                return Layer(name, "group", labels)
            case other:
                return Layer(name, other.removesuffix("layer"))

    def _tiles(self, record: Fields, offset: Vec2) -> Tiles:
        grid, (column, row) = read_grid(self._files, record, self._map)
        used = np.unique(grid)
        self._kinds.spend(len(used))
        ids = [global_id for global_id in used.tolist() if not is_empty(global_id)]
        kinds = {global_id: self._library.piece(self._palette.stamp(global_id)) for global_id in ids}
        size = self._library.orientation.cell
        return Tiles(grid, kinds, size, offset + Vec2(column * size.x, row * size.y))


def _bounds(layers: list[Layer], size: Vec2, tile: Vec2) -> tuple[Vec2, Vec2]:
    """The whole tiles that hold an infinite map's chunks and objects."""
    corners = []
    for tiles in (layer.tiles for layer in layers if layer.tiles and layer.tiles.grid.size):
        rows, columns = tiles.grid.shape
        corners += [tiles.origin, tiles.origin + Vec2(columns * tiles.size.x, rows * tiles.size.y)]
    corners = corners or [ZERO, size]
    for item in (item for layer in layers for item in layer.items):
        corners += item.outline.corners()
        corners.append(item.outline.place.origin + tile * 1e-6)  # a level excludes its high edges
    in_tiles = np.array(corners) / tile
    low, high = np.floor(in_tiles.min(axis=0)) * tile, np.ceil(in_tiles.max(axis=0)) * tile
    return Vec2(*low.tolist()), Vec2(*high.tolist())
