"""A Tiled map's layers."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from waymind.core.affine import ZERO
from waymind.core.errors import bad_input
from waymind.core.vec2 import Vec2
from waymind.formats.document import Document, Label, Layer, Piece, Tiles
from waymind.formats.fields import Fields, within
from waymind.formats.files import Allowance, Files
from waymind.formats.tiled.grids import read_grid
from waymind.formats.tiled.library import Library
from waymind.formats.tiled.records import label_of
from waymind.formats.tiled.tilesets import Stamp, is_empty

_MOST_KINDS = 2**18


def read_tiled(files: Files, path: Path, record: Fields) -> Document:
    orientation = record.text("orientation", "orthogonal")
    if orientation != "orthogonal":
        raise bad_input("the map's orientation", "orthogonal", orientation)
    infinite = record.number("infinite", 0)
    columns, rows = ((record.whole if infinite else record.side)(key) for key in ("width", "height"))
    tile_size = Vec2(record.whole("tilewidth", least=1), record.whole("tileheight", least=1))
    size = Vec2(columns * tile_size.x, rows * tile_size.y)
    layers = list(_Reader(files, path, record, tile_size).layers(record, (), ZERO))
    return Document("Tiled", layers, size, tile_size, _bounds(layers, size, tile_size) if infinite else None)


class _Reader:
    def __init__(self, files: Files, path: Path, record: Fields, tile_size: Vec2) -> None:
        self._files, self._path, self._map, self._tile_size = files, path, record, tile_size
        self._library = Library(files, tile_size)
        self._palette = self._library.palette(record.children("tilesets"), path)
        self._pieces: dict[Stamp, Piece] = {}
        self._kinds = Allowance(_MOST_KINDS, f"the layers use more than {_MOST_KINDS} different tiles")

    def layers(self, group: Fields, labels: tuple[Label, ...], offset: Vec2) -> Iterator[Layer]:
        """Every layer under a group. Hidden ones count: that is how collision layers are usually kept."""
        for record in group.children("layers"):
            name = record.text("name", "")
            with within("layer", name):
                own_offset = offset + record.vector("offsetx", "offsety", 0)
                layer = self._layer(record, name, (*labels, label_of(record, name)), own_offset)
            yield layer
            if layer.kind == "group":
                yield from self.layers(record, layer.labels, own_offset)

    def _layer(self, record: Fields, name: str, labels: tuple[Label, ...], offset: Vec2) -> Layer:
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
        kinds = {global_id: self._piece(global_id) for global_id in used.tolist() if not is_empty(global_id)}
        size = self._tile_size
        return Tiles(grid, kinds, size, offset + Vec2(column * size.x, row * size.y))

    def _piece(self, global_id: int) -> Piece:
        stamp = self._palette.stamp(global_id)
        if stamp not in self._pieces:
            self._pieces[stamp] = stamp.in_cell(self._tile_size)
        return self._pieces[stamp]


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
