"""LDtk projects, and the levels that they keep in files of their own."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from waymind.core import checks
from waymind.core.errors import InputError
from waymind.core.vec2 import Vec2
from waymind.formats.document import Document, Item, Label, Layer, Piece, Tiles
from waymind.formats.fields import Fields, listed, quoted, whole_numbers, within
from waymind.formats.files import Files, beside
from waymind.formats.outlines import filling

_MOST_VALUES = 2**16


def is_ldtk(record: Fields) -> bool:
    return any(key in record for key in ("defs", "levels", "worlds", "layerInstances"))


def read_ldtk(files: Files, path: Path, record: Fields, choice: str | int | None) -> Document:
    if "layerInstances" in record:
        project, levels = _project_of(files, path), [("", record)]
    else:
        project, levels = record, _levels(record)
    names = [f"{world}/{level.text('identifier', '')}".removeprefix("/") for world, level in levels]
    index = _pick(names, [level for _, level in levels], choice)
    level = levels[index][1]
    if "layerInstances" not in level:
        with within("level file", level.text("externalRelPath")):
            level = Fields(files.json(beside(path, level.text("externalRelPath"))), "the file")

    reader = _Reader(files, project.child("defs"))
    instances = level.children("layerInstances")[::-1]  # LDtk lists the top layer first
    layers = [reader.layer(instance) for instance in instances]
    grids = Counter(instance.whole("__gridSize") for instance in instances)
    grid = grids.most_common(1)[0][0] if grids else project.whole("defaultGridSize", 16, least=1)
    size = Vec2(level.whole("pxWid", least=1), level.whole("pxHei", least=1))
    return Document("LDtk", layers, size, Vec2(grid, grid), levels=names, level=names[index])


def _project_of(files: Files, level_path: Path) -> Fields:
    """The project that names a level file's values. It lies beside that file's folder."""
    path = Path(f"{level_path.absolute().parent}.ldtk")
    with within("project", path.name):
        return Fields(files.json(path) if path.is_file() else {}, "the file")


def _levels(project: Fields) -> list[tuple[str, Fields]]:
    levels = [("", level) for level in project.children("levels")]
    for world in project.children("worlds"):
        levels += [(world.text("identifier", ""), level) for level in world.children("levels")]
    if not levels:
        raise InputError("the project has no levels")
    return levels


def _pick(names: list[str], levels: list[Fields], choice: str | int | None) -> int:
    if isinstance(choice, str):
        for index, (name, level) in enumerate(zip(names, levels, strict=True)):
            aliases = (name, level.text("identifier", ""), level.text("iid", ""), str(index))
            if choice.casefold() in map(str.casefold, aliases):
                return index
    elif (choice or 0) < len(levels):
        return choice or 0
    raise InputError(f"there is no level {quoted(choice)}. The levels are {listed(names)}")


class _Reader:
    def __init__(self, files: Files, definitions: Fields) -> None:
        self._files = files
        self._layers = {layer.text("identifier", ""): layer for layer in definitions.children("layers")}
        self._layers_by_id = {layer.whole("uid", 0): layer for layer in self._layers.values()}
        self._tilesets = {tileset.whole("uid", 0): tileset for tileset in definitions.children("tilesets")}
        self._round = {
            entity.text("identifier", "")
            for entity in definitions.children("entities")
            if entity.text("renderMode", "") == "Ellipse"
        }

    def layer(self, record: Fields) -> Layer:
        name = record.text("__identifier")
        with within("layer", name):
            labels, kind = (Label((name,)),), record.text("__type")
            grid = record.whole("__gridSize", least=1)
            offset = record.vector("__pxTotalOffsetX", "__pxTotalOffsetY", 0)
            if kind == "Entities":
                items = [self._entity(entity, grid, offset) for entity in record.children("entityInstances")]
                return Layer(name, "entities", labels, items=items)
            shape = record.side("__cHei"), record.side("__cWid")
            self._files.unpack(shape[0] * shape[1])
            if kind == "IntGrid":
                return Layer(name, "IntGrid", labels, self._values(record, shape, grid, offset))
            return Layer(name, "tiles", labels, self._tiles(record, shape, grid, offset))

    def _values(self, record: Fields, shape: tuple[int, int], grid: int, offset: Vec2) -> Tiles:
        values = whole_numbers(record.get("intGridCsv"), "intGridCsv", *shape)
        used = np.unique(values)
        checks.whole(len(used), "the number of different values", limit=_MOST_VALUES)
        names: dict[int, tuple[str, ...]] = dict.fromkeys(used.tolist(), ())
        definition = self._layers.get(record.text("__identifier"))
        if definition := definition or self._layers_by_id.get(record.whole("layerDefUid", 0)):
            groups = {
                g.whole("uid"): g.text("identifier", "") for g in definition.children("intGridValuesGroups")
            }
            for position, value in enumerate(definition.children("intGridValues"), 1):
                group = groups.get(value.whole("groupUid", 0), "")
                names[value.whole("value", position, limit=2**32 - 1)] = (value.text("identifier", ""), group)
        kinds = {value: Piece((Label((*known, str(value))),)) for value, known in names.items() if value}
        return Tiles(values, kinds, Vec2(grid, grid), offset)

    def _tiles(self, record: Fields, shape: tuple[int, int], grid: int, offset: Vec2) -> Tiles:
        """Tiles are known by their tileset's tags. A cell has those of all the tiles piled in it."""
        tags = self._tags(record.whole("__tilesetDefUid", 0))
        piles: defaultdict[tuple[int, int], set[str]] = defaultdict(set)
        for tile in record.children("gridTiles") + record.children("autoLayerTiles"):
            x, y = tile.pair("px")
            piles[int(y / grid + 0.5), int(x / grid + 0.5)].update(tags.get(tile.whole("t", 0), ()))
        numbers: dict[tuple[str, ...], int] = {}
        cells = np.zeros(shape, np.uint32)
        for (row, column), pile in piles.items():
            if 0 <= row < shape[0] and 0 <= column < shape[1]:
                cells[row, column] = numbers.setdefault(tuple(sorted(pile)), len(numbers) + 1)
        kinds = {number: Piece((Label(names),)) for names, number in numbers.items()}
        return Tiles(cells, kinds, Vec2(grid, grid), offset)

    def _tags(self, tileset_id: int) -> dict[int, list[str]]:
        tags: defaultdict[int, list[str]] = defaultdict(list)
        if tileset := self._tilesets.get(tileset_id):
            for tag in tileset.children("enumTags"):
                for tile in tag.items("tileIds"):
                    tags[checks.whole(tile, "each of tileIds")].append(tag.text("enumValueId"))
        return tags

    def _entity(self, record: Fields, grid: int, offset: Vec2) -> Item:
        name = record.text("__identifier")
        with within("entity", name):
            size, pivot = record.vector("width", "height", grid), record.pair("__pivot", (0, 0))
            corner = offset + record.pair("px") - (pivot.x * size.x, pivot.y * size.y)
            outline = filling("ellipse" if name in self._round else "box", corner, size)
            properties = {
                field.text("__identifier"): _field(field.values.get("__value"), grid, offset)
                for field in record.children("fieldInstances")
            }
            tags = [checks.instance(tag, "each of __tags", str) for tag in record.items("__tags")]
            return Item(record.text("iid", ""), name, name, outline, (Label((name, *tags), properties),))


def _field(value: Any, grid: int, offset: Vec2) -> Any:
    """A field's value, with a point as the centre of its cell, and a reference as its entity's id."""
    if isinstance(value, list):
        return [_field(member, grid, offset) for member in value]
    if isinstance(value, dict) and "cx" in value:
        return offset + (Fields(value, "a point").vector("cx", "cy") + Vec2(0.5, 0.5)) * grid
    return value.get("entityIid", value) if isinstance(value, dict) else value
