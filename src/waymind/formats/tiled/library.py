"""Tiled's objects, and the tilesets and templates that they draw on."""

import os
from pathlib import Path
from typing import NamedTuple

from waymind.core import checks
from waymind.core.affine import ZERO, Affine
from waymind.core.errors import InputError
from waymind.core.vec2 import Vec2
from waymind.formats.document import Item, Label, Piece
from waymind.formats.fields import Fields, within
from waymind.formats.files import Files, beside
from waymind.formats.outlines import Outline, capsule, filling, through
from waymind.formats.tiled.classes import Classes
from waymind.formats.tiled.orientation import Orientation
from waymind.formats.tiled.records import class_of, properties_of, read_record
from waymind.formats.tiled.tilesets import Palette, Stamp, Tile, Tileset, is_empty, tile_records

COLLIDERS = "tile collisions"  # what `solid=` calls the shapes from the collision editor

_FIGURES = frozenset({"ellipse", "capsule", "point", "polygon", "polyline", "text"})
_MOST_NESTED_TEMPLATES = 16
_BUILT_IN = (":/", "qrc:/")  # tilesets inside the editor, such as that of automapping


class _Template(NamedTuple):
    record: Fields  # of its object
    tileset: Fields  # which the object's tile is from
    path: Path  # which that tileset's source is relative to


class Library:
    """Reads each tileset and template once, for maps of one orientation and one project."""

    def __init__(self, files: Files, orientation: Orientation, classes: Classes) -> None:
        self.orientation = orientation
        self._files, self._classes = files, classes
        self._tilesets: dict[str, Tileset] = {}
        self._templates: dict[tuple[Path, str], _Template] = {}
        self._pieces: dict[Stamp, Piece] = {}
        self._no_tileset = Tileset(Fields({}, "a tileset"), {}, orientation.tile)

    def palette(self, entries: list[Fields], path: Path) -> Palette:
        tilesets = [(entry.whole("firstgid", 1), self._tileset(entry, path)) for entry in entries]
        return Palette([(0, self._no_tileset), *tilesets])

    def piece(self, stamp: Stamp) -> Piece:
        if stamp not in self._pieces:
            self._pieces[stamp] = stamp.in_cell(self.orientation)
        return self._pieces[stamp]

    def layer_label(self, record: Fields, *names: str) -> Label:
        class_ = record.text("class", "")
        return self._classes.label((*names, class_), class_, properties_of(record), "layer")

    def item(self, record: Fields, path: Path, offset: Vec2, palette: Palette) -> Item:
        """An object of the map at `path`."""
        with within("object", record.get("name", "") or record.get("id", "")):
            if "template" in record:
                template = self._template(record.text("template"), path)
                if "gid" not in record and "gid" in template.record:
                    palette = self.palette([template.tileset], template.path)
                record = _overlaid(template.record, record)
            if is_empty(record.whole("gid", 0)):
                return self._figure(record, offset, self.orientation)
            return self._tile_object(record, offset, palette.stamp(record.whole("gid")))

    def _figure(self, record: Fields, offset: Vec2, orientation: Orientation) -> Item:
        name, class_ = record.text("name", ""), class_of(record)
        label = self._classes.label((name, class_), class_, properties_of(record), "object")
        place = orientation.placing_figure(record.number("rotation", 0), offset + record.vector("x", "y", 0))
        outline = _outline(record).moved(place)
        return Item(record.whole("id", 0), name, class_, outline, (label,), is_note="text" in record)

    def _tile_object(self, record: Fields, offset: Vec2, stamp: Stamp) -> Item:
        """It has its tile's properties, and with no class of its own, its tile's class."""
        name, own_class, tile = record.text("name", ""), class_of(record), stamp.tile.label
        given = {key: value for key, value in tile.properties.items() if key not in tile.defaults}
        class_ = own_class or "".join(tile.names)
        uses = ("object",) if own_class else ("object", "tile")
        own = self._classes.label((name, own_class), class_, properties_of(record), *uses, inherited=given)
        labels = Label(() if own_class else tile.names, given), own
        outline, colliders = stamp.as_object(record.vector("width", "height", 0), self.orientation)
        position = offset + record.vector("x", "y", 0)
        place = self.orientation.placing_picture(record.number("rotation", 0), position)
        colliders = [(label, collider.moved(place)) for label, collider in colliders]
        return Item(record.whole("id", 0), name, class_, outline.moved(place), labels, colliders)

    def _tileset(self, entry: Fields, path: Path) -> Tileset:
        if "source" not in entry:
            with within("tileset", entry.get("name", "")):
                return self._parse_tileset(entry, path)
        if entry.text("source").startswith(_BUILT_IN):
            return self._no_tileset
        with within("tileset", entry.text("source")):
            source = beside(path, entry.text("source"))
            key = os.path.normpath(source)
            if key not in self._tilesets:
                self._tilesets[key] = self._parse_tileset(read_record(self._files, source, "tileset"), source)
            return self._tilesets[key]

    def _parse_tileset(self, record: Fields, path: Path) -> Tileset:
        size, grid = _size(record, "tilewidth", "tileheight", self.orientation.tile), record.child("grid")
        editor = Orientation(
            _size(grid, "width", "height", size), grid.text("orientation", "") == "isometric"
        )
        tiles = {
            number: self._tile(tile, size, path, editor) for number, tile in tile_records(record).items()
        }
        return Tileset(record, tiles, size)

    def _tile(self, record: Fields, size: Vec2, path: Path, editor: Orientation) -> Tile:
        """The collision editor shows one cell of the tileset's own grid, with the picture standing on it."""
        size = _size(record, "width", "height", _size(record, "imagewidth", "imageheight", size))
        group, class_ = record.child("objectgroup"), class_of(record)
        colliders = [self._collider(shape, group, path, editor) for shape in group.children("objects")]
        if editor.is_isometric:
            to_picture = editor.projection(rows=1).then(Affine(origin=Vec2(0.0, size.y - editor.tile.y)))
            colliders = [(label, outline.moved(to_picture)) for label, outline in colliders]
        label = self._classes.label((class_,), class_, properties_of(record), "tile")
        return Tile(size, label, tuple(each for each in colliders if each[1].kind != "point"))

    def _collider(
        self, record: Fields, group: Fields, path: Path, editor: Orientation
    ) -> tuple[Label, Outline]:
        """It has what is set on all of its tile's shapes together, under what is set on itself."""
        with within("object", record.get("name", "") or record.get("id", "")):
            if "template" in record:
                record = _overlaid(self._template(record.text("template"), path).record, record)
            shape = self._figure(record, editor.on_ground(group.vector("offsetx", "offsety", 0)), editor)
        shared, (own,) = self.layer_label(group, group.text("name", "")), shape.labels
        defaults = {key: class_ for key, class_ in shared.defaults.items() if key not in own.properties}
        names = (*own.names, *shared.names, COLLIDERS)
        return Label(
            names, {**shared.properties, **own.properties}, {**defaults, **own.defaults}
        ), shape.outline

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


def _outline(record: Fields) -> Outline:
    size = record.vector("width", "height", 0)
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
