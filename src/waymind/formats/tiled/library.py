"""Tiled's objects, and the tilesets and templates that they draw on."""

import os
from pathlib import Path
from typing import NamedTuple

from waymind.core import checks
from waymind.core.affine import ZERO, Affine
from waymind.core.errors import InputError
from waymind.core.vec2 import Vec2
from waymind.formats.document import Item, Label
from waymind.formats.fields import Fields, within
from waymind.formats.files import Files, beside
from waymind.formats.outlines import Outline, capsule, filling, through
from waymind.formats.tiled.records import class_of, properties_of, read_record
from waymind.formats.tiled.tilesets import Palette, Tile, Tileset, is_empty, tile_records

COLLIDERS = "tile collisions"  # what `solid=` calls the shapes from the collision editor

_FIGURES = frozenset({"ellipse", "capsule", "point", "polygon", "polyline", "text"})
_MOST_NESTED_TEMPLATES = 16


class _Template(NamedTuple):
    record: Fields  # of its object
    tileset: Fields  # which the object's tile is from
    path: Path  # which that tileset's source is relative to


class Library:
    """Reads each tileset and template of one map once."""

    def __init__(self, files: Files, tile_size: Vec2) -> None:
        self._files = files
        self._tile_size = tile_size
        self._tilesets: dict[str, Tileset] = {}
        self._templates: dict[tuple[Path, str], _Template] = {}
        self._no_tileset = Tileset(Fields({}, "a tileset"), {}, tile_size)

    def palette(self, entries: list[Fields], path: Path) -> Palette:
        tilesets = [(entry.whole("firstgid", 1), self._tileset(entry, path)) for entry in entries]
        return Palette([(0, self._no_tileset), *tilesets])

    def item(self, record: Fields, path: Path, offset: Vec2, palette: Palette | None) -> Item:
        """An object of the file at `path`. With no palette, it is a collider, and never a tile."""
        with within("object", record.get("name", "") or record.get("id", "")):
            if "template" in record:
                template = self._template(record.text("template"), path)
                if palette and "gid" not in record and "gid" in template.record:
                    palette = self.palette([template.tileset], template.path)
                record = _overlaid(template.record, record)
            name, class_, size = (
                record.text("name", ""),
                class_of(record),
                record.vector("width", "height", 0),
            )
            labels: tuple[Label, ...] = (Label((name, class_), properties_of(record)),)
            colliders: list[tuple[Label, Outline]] = []
            if palette and not is_empty(record.whole("gid", 0)):
                stamp = palette.stamp(record.whole("gid"))
                outline, colliders = stamp.as_object(size)
                inherited = Label((), stamp.tile.label.properties) if class_ else stamp.tile.label
                labels, class_ = (inherited, *labels), class_ or "".join(inherited.names)
            else:
                outline = _figure(record, size)
            place = Affine.turning(record.number("rotation", 0), offset + record.vector("x", "y", 0))
            colliders = [(label, collider.moved(place)) for label, collider in colliders]
            identity = record.whole("id", 0)
            return Item(identity, name, class_, outline.moved(place), labels, colliders, "text" in record)

    def _tileset(self, entry: Fields, path: Path) -> Tileset:
        if "source" not in entry:
            with within("tileset", entry.get("name", "")):
                return self._parse_tileset(entry, path)
        with within("tileset", entry.text("source")):
            source = beside(path, entry.text("source"))
            key = os.path.normpath(source)
            if key not in self._tilesets:
                self._tilesets[key] = self._parse_tileset(read_record(self._files, source, "tileset"), source)
            return self._tilesets[key]

    def _parse_tileset(self, record: Fields, path: Path) -> Tileset:
        size = _size(record, "tilewidth", "tileheight", self._tile_size)
        tiles = {tile_id: self._tile(tile, size, path) for tile_id, tile in tile_records(record).items()}
        return Tileset(record, tiles, size)

    def _tile(self, record: Fields, size: Vec2, path: Path) -> Tile:
        group = record.child("objectgroup")
        offset = group.vector("offsetx", "offsety", 0)
        shapes = [self.item(shape, path, offset, None) for shape in group.children("objects")]
        colliders = tuple(
            (Label((shape.name, shape.class_, COLLIDERS), shape.labels[0].properties), shape.outline)
            for shape in shapes
            if shape.outline.kind != "point"
        )
        size = _size(record, "width", "height", _size(record, "imagewidth", "imageheight", size))
        return Tile(size, Label((class_of(record),), properties_of(record)), colliders)

    def _template(self, reference: str, user: Path, including: tuple[str, ...] = ()) -> _Template:
        if (user, reference) in self._templates:
            return self._templates[user, reference]
        with within("template", reference):
            path = beside(user, reference)
            if os.path.normpath(path) in including or len(including) == _MOST_NESTED_TEMPLATES:
                raise InputError("it includes itself, or too many others")
            file = read_record(self._files, path, "template")
            template = _Template(Fields(file.get("object"), "object"), file.child("tileset"), path)
            if "template" in template.record:
                own = template.record
                base = self._template(own.text("template"), path, (*including, os.path.normpath(path)))
                template = (template if "gid" in own else base)._replace(record=_overlaid(base.record, own))
        self._templates[user, reference] = template
        return template


def _overlaid(template: Fields, own: Fields) -> Fields:
    """An object with whatever it leaves unsaid taken from its template."""
    replaced = {"id", "x", "y", *(_FIGURES if _FIGURES & own.values.keys() else ())}
    inherited = {key: value for key, value in template.values.items() if key not in replaced}
    merged = {
        "class": class_of(own) or class_of(template),
        "properties": properties_of(template) | properties_of(own),
    }
    return Fields(inherited | own.values | merged, "an object")


def _figure(record: Fields, size: Vec2) -> Outline:
    for key in "polygon", "polyline":
        if key in record:
            return through([point.vector("x", "y") for point in record.children(key)], key == "polygon")
    if record.get("point", False):
        return Outline("point")
    if record.get("capsule", False):
        return capsule(size)
    return filling("ellipse" if record.get("ellipse", False) else "box", ZERO, size)


def _size(record: Fields, width: str, height: str, default: Vec2) -> Vec2:
    x, y = record.vector(width, height, 0)
    return Vec2(checks.positive(x or default.x, width), checks.positive(y or default.y, height))
