"""The levels of an LDtk project, and where they lie in its worlds."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from waymind.core.errors import InputError
from waymind.core.vec2 import Vec2
from waymind.formats.choice import EVERY_LEVEL, check_count, chosen
from waymind.formats.document import Document, Placed, WorldDocument
from waymind.formats.fields import Fields, parsed, quoted, within
from waymind.formats.files import Files, beside
from waymind.formats.ldtk.layers import Definitions, layers_of

_OLDEST = (0, 8)
_LINEAR_LAYOUTS = ("LinearHorizontal", "LinearVertical")  # whose levels have an order, and no place


class _Entry(NamedTuple):
    record: Fields
    world: Fields  # or the project, if that is its one world
    world_index: int
    world_name: str

    @property
    def identifier(self) -> str:
        return self.record.text("identifier", "")

    @property
    def name(self) -> str:
        return f"{self.world_name}/{self.identifier}".removeprefix("/")


def is_ldtk(record: Fields) -> bool:
    return any(key in record for key in ("defs", "levels", "worlds", "layerInstances"))


def read_ldtk(files: Files, path: Path, record: Fields, choice: str | int | None) -> Document | WorldDocument:
    is_level_file = "layerInstances" in record
    project = _project_of(files, path) if is_level_file else record
    _check_version(project.text("jsonVersion", "") or record.child("__header__").text("appVersion", ""))
    entries = [_Entry(record, project, 0, "")] if is_level_file else _entries(project)
    names, reader = [entry.name for entry in entries], _Reader(files, path, project)
    if choice == EVERY_LEVEL:
        return WorldDocument("LDtk", reader.placed(entries), names)
    aliases = [(entry.name, entry.identifier, entry.record.text("iid", "")) for entry in entries]
    index = chosen(aliases, choice)
    return reader.level(entries[index].record)._replace(levels=names, level=names[index])


class _Reader:
    def __init__(self, files: Files, path: Path, project: Fields) -> None:
        self._files, self._path, self._project = files, path, project
        self._definitions = Definitions(project.child("defs"))

    def placed(self, entries: list[_Entry]) -> list[Placed]:
        check_count(len(entries))
        uses, maps = Counter(entry.identifier for entry in entries), []
        for entry in entries:
            name = entry.identifier if uses[entry.identifier] == 1 else entry.name
            with within("level", name):
                depth = entry.record.whole("worldDepth", 0, least=-(2**32))
                maps.append(Placed(name, self.level(entry.record), _corner(entry), entry.world_index, depth))
        return maps

    def level(self, record: Fields) -> Document:
        if "layerInstances" not in record:
            with within("level file", source := record.text("externalRelPath")):
                record = Fields(self._files.json(beside(self._path, source)), "the file")
        instances = record.children("layerInstances")[::-1]  # LDtk lists the top layer first
        layers = layers_of(self._files, self._definitions, instances)
        grids = Counter(instance.whole("__gridSize") for instance in instances)
        grid = grids.most_common(1)[0][0] if grids else self._project.whole("defaultGridSize", 16, least=1)
        size = Vec2(record.whole("pxWid", least=1), record.whole("pxHei", least=1))
        return Document("LDtk", layers, size, Vec2(grid, grid))


def _project_of(files: Files, level_path: Path) -> Fields:
    """The project that names a level file's values. It lies beside that file's folder."""
    for suffix in ".ldtk", ".json":
        path = Path(f"{level_path.absolute().parent}{suffix}")
        if path.is_file():
            with within("project", path.name):
                return Fields(files.json(path), "the file")
    return Fields({}, "the project")


def _check_version(version: str) -> None:
    numbers = tuple(parsed(part) for part in version.split(".")[:2])
    if all(isinstance(number, float) for number in numbers) and numbers < _OLDEST:
        raise InputError(f"LDtk {quoted(version)} is too old: save the project again with 0.8 or later")


def _entries(project: Fields) -> list[_Entry]:
    entries = [_Entry(level, project, 0, "") for level in project.children("levels")]
    for index, world in enumerate(project.children("worlds"), 1):
        entries += [
            _Entry(level, world, index, world.text("identifier", "")) for level in world.children("levels")
        ]
    if not entries:
        raise InputError("the project has no levels")
    return entries


def _corner(entry: _Entry) -> Vec2 | None:
    if entry.world.text("worldLayout", "") in _LINEAR_LAYOUTS or "worldX" not in entry.record:
        return None
    return entry.record.vector("worldX", "worldY")
