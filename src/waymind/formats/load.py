"""From a path to a level."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from waymind.core.errors import InputError, LevelFileError, bad_input
from waymind.formats.build import Builder
from waymind.formats.document import Document
from waymind.formats.fields import Fields
from waymind.formats.files import Files
from waymind.formats.ldtk import is_ldtk, read_ldtk
from waymind.formats.plain import read_moving_ai, read_text
from waymind.formats.plan import Plan, plan_of
from waymind.formats.report import Report, mismatch, report_on
from waymind.formats.request import PICTURE_SUFFIXES, Request, Solid
from waymind.formats.tiled.maps import read_tiled
from waymind.formats.tiled.records import of_kind, read_record
from waymind.level.level import Level
from waymind.level.text import Legend
from waymind.level.traversals import Traversal

_XML = (".tmx", ".xml")
_LDTK = (".ldtk", ".ldtkl")
_JSON = (".tmj", ".json", *_LDTK)
SUFFIXES = (*_XML, *_JSON, ".map", ".txt", *PICTURE_SUFFIXES)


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
) -> Level:
    """Read a Tiled map, an LDtk project, a Moving AI map, a picture or a text drawing.

    World units are the editor's pixels. Objects that are not in the way become `level.markers`.

    Args:
        path: The file. Its suffix picks the reader.
        solid: What the walls are: one or more names of layers, objects, classes, IntGrid values or true
            properties, in any letter case and with the wildcards `*` and `?`. For a picture they are
            colours, and for a drawing characters. `None` takes what is called collision, wall or solid,
            or has a true `solid` or `collides` property. `[]` takes nothing.
        y_up: Whether y grows upward from the bottom of the map, as in arcade.
        scale: World units to a pixel. Heights are not scaled.
        subdivide: Cells to a tile's side, for shapes that are finer than the tiles.
        level: Which level of an LDtk project, by name, id or index. By default, the first.
        traversals: Your own traversals, which `traversal` properties may then name.
        legend: What the characters of a drawing mean, as for `Level.from_text`.
        properties: Whether the properties `height`, `base`, `traversal`, `blocks_sight`,
            `blocks_movement` and `cost` make obstacles and terrain.

    Raises:
        LevelFileError: The file cannot be read, or nothing in it matches `solid`.
    """
    request = Request(path, solid, y_up, scale, subdivide, level, traversals, legend, properties)
    with _blaming(request.path):
        document, plans = _planned(request)
        if problem := mismatch(document, plans, request.rules):
            raise InputError(problem)
        return Builder(document, plans, request).build()


def inspect_level(
    path: str | os.PathLike[str], solid: Solid | None = None, **options: Any
) -> tuple[Level, Report]:
    """`load_level` with a report, in which a `solid` that matches nothing is a `problem` and no error."""
    request = Request(path, solid, **options)
    with _blaming(request.path):
        document, plans = _planned(request)
        return Builder(document, plans, request).build(), report_on(document, plans, request.rules)


def _planned(request: Request) -> tuple[Document, list[Plan]]:
    document = _read(request)
    if request.level is not None and not document.levels:
        raise bad_input("level", "left out, as only an LDtk project has several", request.level)
    return document, [plan_of(layer, request.rules) for layer in document.layers]


def _read(request: Request) -> Document:
    files, path, suffix = Files(), request.path, request.suffix
    if suffix in _XML:
        return read_tiled(files, path, read_record(files, path, "map"))
    if suffix in _JSON:
        record = Fields(files.json(path), "the file")
        if suffix in _LDTK or is_ldtk(record):
            return read_ldtk(files, path, record, request.level)
        return read_tiled(files, path, of_kind(record, "map"))
    if suffix == ".map":
        return read_moving_ai(files.text(path))
    if suffix == ".txt":
        return read_text(files.text(path), request.legend)
    if suffix in PICTURE_SUFFIXES:
        from waymind.formats.pictures import read_picture  # Pillow is slow to import

        return read_picture(files.bytes(path), request.colours)
    if os.path.isdir(path):
        raise InputError("it is a folder, and a level is a file")
    raise bad_input("the suffix", f"one of {' '.join(SUFFIXES)}", path.suffix)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """Turn whatever is wrong in a file into one line that names it."""
    try:
        yield
    except (InputError, RecursionError) as error:
        cause = "its contents are nested too deeply" if isinstance(error, RecursionError) else error
        raise LevelFileError(" ".join(f"{path}: {cause}".splitlines())) from None
