"""Tiled's tilesets: what each tile is called, how large it is drawn, and where it collides."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from waymind.core.affine import ZERO, Affine
from waymind.core.errors import bad_input
from waymind.core.vec2 import Vec2
from waymind.formats.document import Label, Piece
from waymind.formats.fields import Fields
from waymind.formats.outlines import Outline, filling
from waymind.formats.tiled.orientation import Orientation

_FLIPPED_X, _FLIPPED_Y, _TRANSPOSED = 1 << 31, 1 << 30, 1 << 29
_ID_BITS = (1 << 28) - 1  # the bit above them turns hexagons, and may be left over from a map of them

# Where a tile object's position lies in it, as shares of its size.
_ANCHORS = {
    "topleft": Vec2(0, 0),
    "top": Vec2(0.5, 0),
    "topright": Vec2(1, 0),
    "left": Vec2(0, 0.5),
    "center": Vec2(0.5, 0.5),
    "right": Vec2(1, 0.5),
    "bottomleft": Vec2(0, 1),
    "bottom": Vec2(0.5, 1),
    "bottomright": Vec2(1, 1),
}


@dataclass(frozen=True, eq=False)
class Tile:
    size: Vec2
    label: Label
    colliders: tuple[tuple[Label, Outline], ...] = ()  # in the pixels of its picture


class Tileset:
    def __init__(self, record: Fields, tiles: Mapping[int, Tile], tile_size: Vec2) -> None:
        alignment = record.text("objectalignment", "unspecified")
        if alignment not in ("unspecified", *_ANCHORS):
            raise bad_input("objectalignment", f"one of unspecified, {', '.join(_ANCHORS)}", alignment)
        self.anchor = _ANCHORS.get(alignment)
        self.offset = record.child("tileoffset").vector("x", "y", 0)
        self.fits_grid = record.text("tilerendersize", "tile") == "grid"
        self.keeps_aspect = record.text("fillmode", "stretch") == "preserve-aspect-fit"
        self.tiles = tiles
        self.plain_tile = Tile(tile_size, Label())


class Stamp(NamedTuple):
    """A tile as a map uses it: perhaps flipped."""

    tileset: Tileset
    tile: Tile
    flips: int

    def in_cell(self, orientation: Orientation) -> Piece:
        """The tile on a layer. It stands on the bottom left corner of its cell, whatever its size."""
        cell = orientation.tile
        size = cell if self.tileset.fits_grid else self.tile.size
        if self.flips & _TRANSPOSED:
            size = Vec2(size.y, size.x)
        outline, colliders = self._drawn(Vec2(0, cell.y - size.y), size)
        if orientation.is_isometric:  # what is drawn above the cell is its height, and not more ground
            to_ground = orientation.projection(rows=1).inverse()
            return Piece(
                (self.tile.label,), None, [(label, own.moved(to_ground)) for label, own in colliders]
            )
        return Piece(
            (self.tile.label,), None if outline == filling("box", ZERO, cell) else outline, colliders
        )

    def as_object(self, size: Vec2, orientation: Orientation) -> tuple[Outline, list[tuple[Label, Outline]]]:
        """The outline and the colliders of a tile object, on the screen and from its position."""
        size = Vec2(size.x or self.tile.size.x, size.y or self.tile.size.y)
        anchor = self.tileset.anchor or _ANCHORS["bottom" if orientation.is_isometric else "bottomleft"]
        corner = -Vec2(anchor.x * size.x, anchor.y * size.y)
        outline, colliders = self._drawn(corner, size)
        if orientation.is_isometric:
            # It stands on a diamond as wide as itself. An offset downward is the thickness of its base.
            side = size.x * orientation.tile.y / orientation.tile.x
            foot = orientation.projection()._replace(origin=Vec2(outline.place.origin.x, corner.y + size.y))
            outline = filling("box", Vec2(-side, -side), Vec2(side, side)).moved(foot)
        return outline, colliders

    def _drawn(self, corner: Vec2, room: Vec2) -> tuple[Outline, list[tuple[Label, Outline]]]:
        width, height = self.tile.size
        turn = Affine(origin=self.tile.size / -2)
        if self.flips & _TRANSPOSED:
            turn, width, height = turn.then(Affine(Vec2(0, 1), Vec2(1, 0))), height, width
        scale, size = Vec2(room.x / width, room.y / height), room
        if self.tileset.keeps_aspect:
            scale = Vec2(min(scale), min(scale))
            size = Vec2(width, height) * scale.x
        offset = self.tileset.offset
        center = corner + room / 2 + (offset.x * scale.x, offset.y * scale.y)
        x, y = (-1 if self.flips & flip else 1 for flip in (_FLIPPED_X, _FLIPPED_Y))
        place = turn.then(Affine.scaling(Vec2(x * scale.x, y * scale.y), center))
        colliders = [(label, outline.moved(place)) for label, outline in self.tile.colliders]
        return filling("box", center - size / 2, size), colliders


class Palette:
    """The tilesets of a map or a template, by the first global id of each."""

    def __init__(self, tilesets: Iterable[tuple[int, Tileset]]) -> None:
        self._tilesets = dict(tilesets)
        self._first_ids = sorted(self._tilesets)

    def stamp(self, global_id: int) -> Stamp:
        plain_id = global_id & _ID_BITS
        first = self._first_ids[bisect_right(self._first_ids, plain_id) - 1]
        tileset = self._tilesets[first]
        return Stamp(tileset, tileset.tiles.get(plain_id - first, tileset.plain_tile), global_id - plain_id)


def tile_records(tileset: Fields) -> dict[int, Fields]:
    """The tiles of which a tileset has something to say, by their ids."""
    if not isinstance(tileset.get("tiles", []), dict) and "tileproperties" not in tileset:
        return {tile.whole("id"): tile for tile in tileset.children("tiles")}
    # JSON before version 1.2 keeps tiles and their properties apart, under their ids.
    tiles, properties = tileset.child("tiles"), tileset.child("tileproperties")
    merged = (
        Fields(tiles.child(key).values | {"id": key, "properties": properties.get(key, {})}, "a tile")
        for key in tiles.values | properties.values
    )
    return {tile.whole("id"): tile for tile in merged}


def is_empty(global_id: int) -> bool:
    return not global_id & _ID_BITS
