"""The layers of an LDtk level."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from waymind.core import checks
from waymind.core.errors import InputError
from waymind.core.vec2 import Vec2
from waymind.formats.document import Item, Label, Layer, Piece, Tiles
from waymind.formats.fields import Fields, whole_numbers, within
from waymind.formats.files import Files
from waymind.formats.ldtk.tiles import Tileset, read_tiles
from waymind.formats.outlines import filling

_MOST_VALUES = 2**16
_UNDEFINED = Fields({}, "a definition")


class Definitions:
    """What a project says of its layers, tilesets and entities. A level file may have come without it."""

    def __init__(self, record: Fields) -> None:
        self._layers = {layer.text("identifier", ""): layer for layer in record.children("layers")}
        self._layers_by_id = {layer.whole("uid", 0): layer for layer in self._layers.values()}
        self._tilesets = {
            tileset.whole("uid", 0): Tileset(tileset) for tileset in record.children("tilesets")
        }
        self._entities = {entity.text("identifier", ""): entity for entity in record.children("entities")}

    def layer(self, instance: Fields) -> Fields:
        by_name = self._layers.get(instance.text("__identifier"))
        return by_name or self._layers_by_id.get(instance.whole("layerDefUid", 0), _UNDEFINED)

    def tileset(self, instance: Fields) -> Tileset:
        return self._tilesets.get(instance.whole("__tilesetDefUid", 0)) or Tileset(_UNDEFINED)

    def entity(self, name: str) -> Fields:
        return self._entities.get(name, _UNDEFINED)


def layers_of(files: Files, definitions: Definitions, instances: list[Fields]) -> list[Layer]:
    layers: list[Layer] = []
    numbers = count()
    for record in instances:
        with within("layer", record.text("__identifier")):
            layers += _Reader(files, definitions, record, numbers).layers()
    return layers


class _Reader:
    def __init__(
        self, files: Files, definitions: Definitions, record: Fields, numbers: Iterator[int]
    ) -> None:
        self._files, self._definitions, self._record = files, definitions, record
        self._numbers = numbers  # for entities, which have no ids before version 1.0
        self._grid = record.whole("__gridSize", least=1)
        self._offset = record.vector("__pxTotalOffsetX", "__pxTotalOffsetY", 0)

    def layers(self) -> Iterator[Layer]:
        record = self._record
        name, kind = record.text("__identifier"), record.text("__type")
        labels = (Label((name,)),)
        if kind == "Entities":
            items = [self._entity(entity) for entity in record.children("entityInstances")]
            yield Layer(name, "entities", labels, items=items)
        elif kind != "IntGrid":
            yield Layer(name, "tiles", labels, self._tiles(tagged_only=False))
        else:
            yield Layer(name, "IntGrid", labels, self._values())
            # Its name stands for its values. The tiles that its rules draw answer to their tags alone.
            if self._definitions.tileset(record).tags and (tiles := self._tiles(tagged_only=True)).kinds:
                yield Layer(name, "tiles", tiles=tiles)

    def _tiles(self, *, tagged_only: bool) -> Tiles:
        record, definitions = self._record, self._definitions
        pivot = definitions.layer(record).vector("tilePivotX", "tilePivotY", 0)
        tiles = read_tiles(self._files, record, definitions.tileset(record), pivot, tagged_only=tagged_only)
        return tiles._replace(origin=tiles.origin + self._offset)

    def _values(self) -> Tiles:
        record, definition = self._record, self._definitions.layer(self._record)
        if "intGrid" in record and "intGridCsv" not in record:
            raise InputError("it is from an LDtk that is too old: save the project again with 0.8 or later")
        rows, columns = record.side("__cHei"), record.side("__cWid")
        self._files.unpack(rows * columns)
        values = whole_numbers(record.get("intGridCsv"), "intGridCsv", rows, columns)
        used = np.unique(values)
        checks.whole(len(used), "the number of different values", limit=_MOST_VALUES)
        names: dict[int, tuple[str, ...]] = dict.fromkeys(used.tolist(), ())
        groups = {
            g.whole("uid"): g.text("identifier", "") for g in definition.children("intGridValuesGroups")
        }
        for position, value in enumerate(definition.children("intGridValues"), 1):
            group = groups.get(value.whole("groupUid", 0), "")
            names[value.whole("value", position, limit=2**32 - 1)] = (value.text("identifier", ""), group)
        kinds = {value: Piece((Label((*known, str(value))),)) for value, known in names.items() if value}
        return Tiles(values, kinds, Vec2(self._grid, self._grid), self._offset)

    def _entity(self, record: Fields) -> Item:
        name = record.text("__identifier")
        with within("entity", name):
            definition = self._definitions.entity(name)
            size, pivot = record.vector("width", "height", self._grid), record.pair("__pivot", (0, 0))
            corner = self._offset + record.pair("px") - (pivot.x * size.x, pivot.y * size.y)
            outline = filling(
                "ellipse" if definition.text("renderMode", "") == "Ellipse" else "box", corner, size
            )
            properties = {
                field.text("__identifier"): self._field(field.values.get("__value"))
                for field in record.children("fieldInstances")
            }
            tags = record.items("__tags") if "__tags" in record else definition.items("tags")
            label = Label(
                (name, *(checks.instance(tag, "each of its tags", str) for tag in tags)), properties
            )
            return Item(record.text("iid", "") or next(self._numbers), name, name, outline, (label,))

    def _field(self, value: Any) -> Any:
        """A field's value, with a point as the centre of its cell, and a reference as its entity's id."""
        if isinstance(value, list):
            return [self._field(member) for member in value]
        if isinstance(value, dict) and "cx" in value:
            return self._offset + (Fields(value, "a point").vector("cx", "cy") + Vec2(0.5, 0.5)) * self._grid
        return value.get("entityIid", value) if isinstance(value, dict) else value
