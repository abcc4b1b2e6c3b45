"""From a path to a level."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from waymind.core.errors import InputError, LevelFileError, bad_input
from waymind.formats.build import Builder
from waymind.formats.canvas import Budget, Canvas, frame_of, grids_of
from waymind.formats.csv_grids import read_csv
from waymind.formats.document import Document, WorldDocument
from waymind.formats.fields import Fields, within
from waymind.formats.files import Files
from waymind.formats.ldtk.projects import is_ldtk, read_ldtk
from waymind.formats.plain import read_moving_ai, read_text
from waymind.formats.plan import Plan, plan_of
from waymind.formats.report import Report, mismatch, report_on
from waymind.formats.request import PICTURE_SUFFIXES, ROS_SUFFIXES, Request, Solid
from waymind.formats.tiled.maps import MapReader
from waymind.formats.tiled.records import of_kind
from waymind.formats.tiled.worlds import read_world
from waymind.formats.worlds import WorldBuilder
from waymind.level.level import Level
from waymind.level.text import Legend
from waymind.level.traversals import Traversal

_XML = (".tmx", ".xml")
_LDTK = (".ldtk", ".ldtkl")
_JSON = (".tmj", ".json", ".world", *_LDTK)
SUFFIXES = (*_XML, *_JSON, ".map", ".txt", ".csv", *ROS_SUFFIXES, *PICTURE_SUFFIXES)


def load_level(
    path: str | os.PathLike[str],
    solid: Solid | None = None,
    y_up: bool = False,
    scale: float = 1,
    subdivide: int = 1,
    *,
    level: str | int | None = None,
    traversals: Iterable[Traversal] | Mapping[str, Traversal] | None = None,
    legend: Legend | None = None,
    properties: bool = True,
    project: str | os.PathLike[str] | bool | None = True,
) -> Level:
    """Read a Tiled map or world, an LDtk project, a picture, a drawing, or a CSV, ROS or Moving AI map.

    World units are the editor's pixels. Objects that are not in the way become `level.markers`.

    Args:
        path: The file. Its suffix picks the reader.
        solid: What the walls are: one or more names of layers, objects, classes, IntGrid values or true
            properties, in any letter case and with the wildcards `*` and `?`. For a picture they are
            colours, for a drawing characters, and for a CSV grid values. `None` takes what is called
            collision, wall or solid, or has a true `solid` or `collides` property. `[]` takes nothing.
        y_up: Whether y grows upward from the bottom of the map, as in arcade. A ROS map's always does.
        scale: World units to a pixel. Heights are not scaled.
        subdivide: Cells to a tile's side, for shapes that are finer than the tiles.
        level: Which level of an LDtk project or a Tiled world, by name, id or index; or `"*"` for all, as
            `areas`. By default, a project's first, and all of a world.
        traversals: Your own traversals, which `traversal` properties may then name.
        legend: What the characters of a drawing mean, as for `Level.from_text`.
        properties: Whether the properties `height`, `base`, `traversal`, `blocks_sight`,
            `blocks_movement` and `cost` make obstacles and terrain, and whether there are lamps.
        project: The `.tiled-project` that has the defaults of classes: a path, `None` for none, or `True`
            for the nearest beside or above the map.

    Raises:
        LevelFileError: The file cannot be read, or nothing in it matches `solid`.
    """
    request = Request(path, solid, y_up, scale, subdivide, level, traversals, legend, properties, project)
    with _blaming(request.path):
        source = _read(request)
        plans = _planned(source, request)
        if problem := mismatch(list(chain(*plans)), request.rules):
            raise InputError(problem)
        return _built(source, plans, request)[0]


def inspect_level(
    path: str | os.PathLike[str], solid: Solid | None = None, **options: Any
) -> tuple[Level, Report]:
    """`load_level` with a report, in which a `solid` that matches nothing is a `problem` and no error."""
    request = Request(path, solid, **options)
    with _blaming(request.path):
        source = _read(request)
        plans = _planned(source, request)
        level, notes = _built(source, plans, request)
        return level, report_on(source, list(chain(*plans)), request.rules, notes)


def _planned(source: Document | WorldDocument, request: Request) -> list[list[Plan]]:
    """For each map, those of its layers."""
    if request.level is not None and not source.levels:
        raise bad_input(
            "level", "left out, as only an LDtk project or a Tiled world has several", request.level
        )
    if isinstance(request.project, Path) and not source.format.startswith("Tiled"):
        raise bad_input("project", "left out for all but Tiled's files", str(request.project))
    if isinstance(source, Document):
        return [[plan_of(layer, request.rules) for layer in source.layers]]
    plans = []
    for placed in source.maps:
        with within("level", placed.name):
            plans.append([plan_of(layer, request.rules) for layer in placed.document.layers])
    return plans


def _built(
    source: Document | WorldDocument, plans: list[list[Plan]], request: Request
) -> tuple[Level, Iterable[str]]:
    """The level, and notes on the maps that could not stay where they were."""
    if isinstance(source, WorldDocument):
        builder = WorldBuilder(source, plans, request)
        return builder.build(), builder.notes()
    canvas = Canvas(frame_of(source, grids_of(plans[0]), request.subdivide), Budget())
    return Builder(source, plans[0], request, canvas).build(), []


def _read(request: Request) -> Document | WorldDocument:
    files, path, suffix = Files(), request.path, request.suffix
    if suffix in _XML:
        return MapReader(files, request.project).read(path)
    if suffix in _JSON:
        return _read_json(files, request)
    if suffix == ".map":
        return read_moving_ai(files.text(path))
    if suffix == ".txt":
        return read_text(files.text(path), request.legend)
    if suffix == ".csv":
        return read_csv(files.text(path), request.rules)
    if suffix in PICTURE_SUFFIXES:
        from waymind.formats.pictures import read_picture  # Pillow is slow to import

        return read_picture(files.bytes(path), request.colours)
    if suffix in ROS_SUFFIXES:
        from waymind.formats.ros import read_ros

        return read_ros(files, path)
    if os.path.isdir(path):
        raise InputError("it is a folder, and a level is a file")
    raise bad_input("the suffix", f"one of {' '.join(SUFFIXES)}", path.suffix)


def _read_json(files: Files, request: Request) -> Document | WorldDocument:
    path, record = request.path, Fields(files.json(request.path), "the file")
    if request.suffix in _LDTK or is_ldtk(record):
        return read_ldtk(files, path, record, request.level)
    reader = MapReader(files, request.project)
    if request.suffix == ".world" or record.get("type", "") == "world":
        return read_world(reader, path, of_kind(record, "world"), request.level)
    return reader.parse(path, of_kind(record, "map"))


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """Turn whatever is wrong in a file into one line that names it."""
    try:
        yield
    except (InputError, RecursionError) as error:
        cause = "its contents are nested too deeply" if isinstance(error, RecursionError) else error
        raise LevelFileError(" ".join(f"{path}: {cause}".splitlines())) from None
