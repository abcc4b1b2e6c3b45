"""LDtk's tiles, which are known by their tileset's tags, and may be piled up or larger than a cell."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from waymind.core import checks
from waymind.core.limits import MAX_TILE_SIDE
from waymind.core.vec2 import Vec2
from waymind.formats.document import Label, Piece, Tiles
from waymind.formats.fields import Fields, whole_numbers
from waymind.formats.files import Files
from waymind.formats.outlines import Outline, filling

_FLIPPED_X, _FLIPPED_Y = 1, 2


class Tileset:
    def __init__(self, record: Fields) -> None:
        self.tile_side = record.whole("tileGridSize", 0)
        self.tags: dict[int, tuple[str, ...]] = {}
        for tag in record.children("enumTags"):
            for tile in tag.items("tileIds"):
                tile_id = checks.whole(tile, "each of tileIds")
                self.tags[tile_id] = (*self.tags.get(tile_id, ()), tag.text("enumValueId"))


class _Tile(NamedTuple):
    tags: tuple[str, ...]
    flips: int


def read_tiles(files: Files, layer: Fields, tileset: Tileset, pivot: Vec2, *, tagged_only: bool) -> Tiles:
    grid = layer.whole("__gridSize", least=1)
    side = tileset.tile_side or grid
    # Tiles from this far off the level can reach into it.
    margin = checks.whole(math.ceil(side / grid), "a tile's side in cells", limit=MAX_TILE_SIDE) - 1
    rows, columns = layer.side("__cHei") + 2 * margin, layer.side("__cWid") + 2 * margin
    files.unpack(rows * columns)

    tiles = layer.children("gridTiles") + layer.children("autoLayerTiles")
    pixels = checks.points([checks.instance(tile.get("px"), "px", list) for tile in tiles], "px")
    places = np.floor(pixels / grid + 0.5).astype(np.int64)
    ids, flips = (whole_numbers([tile.get(key, 0) for tile in tiles], key, 1, len(tiles))[0] for key in "tf")
    piles: defaultdict[tuple[int, int], set[_Tile]] = defaultdict(set)
    for (column, row), tile_id, flip in zip(
        (places + margin).tolist(), ids.tolist(), flips.tolist(), strict=True
    ):
        tags = tileset.tags.get(tile_id, ())
        if 0 <= row < rows and 0 <= column < columns and (tags or not tagged_only):
            piles[row, column].add(_Tile(tags, 0 if side == grid else flip & (_FLIPPED_X | _FLIPPED_Y)))

    numbers: dict[frozenset[_Tile], int] = {}
    cells = np.zeros((rows, columns), np.uint32)
    for cell, pile in piles.items():
        cells[cell] = numbers.setdefault(frozenset(pile), len(numbers) + 1)
    kinds = {number: _piece(sorted(pile), grid, side, pivot) for pile, number in numbers.items()}
    return Tiles(cells, kinds, Vec2(grid, grid), Vec2(grid, grid) * -margin)


def _piece(pile: list[_Tile], grid: int, side: int, pivot: Vec2) -> Piece:
    if side == grid:
        return Piece((Label(sorted({tag for tile in pile for tag in tile.tags})),))
    return Piece(colliders=[(Label(tile.tags), _outline(tile.flips, grid, side, pivot)) for tile in pile])


def _outline(flips: int, grid: int, side: int, pivot: Vec2) -> Outline:
    """The tile and its cell have the pivot in common. A flip mirrors the tile about its cell."""
    x = 1 - pivot.x if flips & _FLIPPED_X else pivot.x
    y = 1 - pivot.y if flips & _FLIPPED_Y else pivot.y
    return filling("box", Vec2(x, y) * (grid - side), Vec2(side, side))
