"""Tiled's worlds: maps that are placed by hand, or by the numbers in their files' names."""

import math
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from waymind.core import checks
from waymind.core.errors import InputError, bad_input
from waymind.core.vec2 import Vec2
from waymind.formats.choice import EVERY_LEVEL, check_count, chosen
from waymind.formats.document import Document, Placed, WorldDocument
from waymind.formats.fields import Fields, parsed, within
from waymind.formats.files import beside
from waymind.formats.tiled.maps import MapReader

_MAP_SUFFIXES = (".tmx", ".tmj", ".json", ".xml")
_MOST_PATTERNS = 256
_LONGEST_PATTERN = 500
_MOST_REPEATS = 10_000  # all counts such as {3} multiplied, since each is compiled as so many copies
_SECONDS_TO_MATCH = 2  # a pattern can take for ever, by backtracking


class _Entry(NamedTuple):
    path: Path
    reference: str
    corner: Vec2


def read_world(
    reader: MapReader, path: Path, record: Fields, choice: str | int | None
) -> Document | WorldDocument:
    entries = _entries(path, record)
    names = _names(entries)
    if choice in (None, EVERY_LEVEL):
        maps = zip(names, entries, strict=True)
        placed = [Placed(name, _read_map(reader, path, entry), entry.corner) for name, entry in maps]
        return WorldDocument("Tiled world", placed, names)
    index = chosen([(name, entry.reference) for name, entry in zip(names, entries, strict=True)], choice)
    return _read_map(reader, path, entries[index])._replace(levels=names, level=names[index])


def _read_map(reader: MapReader, world: Path, entry: _Entry) -> Document:
    with within("map", entry.reference):
        if os.path.abspath(entry.path) == os.path.abspath(world):
            raise InputError("the world includes itself")
        if entry.path.suffix.lower() == ".world":
            raise InputError("it is a world, and a world holds only maps")
        return reader.read(entry.path)


def _entries(path: Path, world: Fields) -> list[_Entry]:
    check_count(len(world.items("maps")))
    checks.whole(len(world.items("patterns")), "the number of patterns", limit=_MOST_PATTERNS)
    entries = [
        _Entry(beside(path, entry.text("fileName")), entry.text("fileName"), entry.vector("x", "y", 0))
        for entry in world.children("maps")
    ]
    is_placed = {os.path.abspath(each) for each in (path, *(entry.path for entry in entries))}
    for entry in _matches(path.parent, world.children("patterns")):
        if os.path.abspath(entry.path) not in is_placed:
            is_placed.add(os.path.abspath(entry.path))
            entries.append(entry)
            check_count(len(entries))
    if not entries:
        raise InputError("the world lists no map, and no map in its folder matches a pattern")
    return entries


def _names(entries: list[_Entry]) -> list[str]:
    """A map goes by its file's stem, or if another file has that too, by what the world calls it."""
    files: dict[str, set[Path]] = {}
    for entry in entries:
        files.setdefault(entry.path.stem, set()).add(entry.path)
    return [entry.path.stem if len(files[entry.path.stem]) == 1 else entry.reference for entry in entries]


def _matches(folder: Path, patterns: list[Fields]) -> Iterator[_Entry]:
    if not patterns:
        return
    # Backups, pictures and the hidden twins that macOS leaves may have a map's name in theirs.
    files = sorted(file for file in folder.glob("[!.]*") if file.suffix.lower() in _MAP_SUFFIXES)
    deadline = time.monotonic() + _SECONDS_TO_MATCH
    for pattern in patterns:
        with within("pattern", pattern.text("regexp")):
            step, offset = (
                pattern.vector("multiplierX", "multiplierY", 1),
                pattern.vector("offsetX", "offsetY", 0),
            )
            for file, (x, y) in _numbered(files, pattern.text("regexp"), deadline):
                yield _Entry(file, file.name, offset + Vec2(x * step.x, y * step.y))


def _numbered(files: list[Path], expression: str, deadline: float) -> Iterator[tuple[Path, Vec2]]:
    """The files whose names hold the expression, with the two numbers that it captures."""
    import regex  # unlike `re`, it reads Tiled's dialect and can be given a time limit

    checks.whole(len(expression), "its length", limit=_LONGEST_PATTERN)
    if math.prod(max(int(count), 1) for count in regex.findall(r"\{\s*([0-9]+)", expression)) > _MOST_REPEATS:
        raise InputError("it asks for too many repeats")
    try:
        compiled = regex.compile(expression)
        if compiled.groups != 2:
            raise bad_input("the number of its groups", "2, for x and y", compiled.groups)
        for file in files:
            if match := compiled.search(file.name, timeout=max(deadline - time.monotonic(), 1e-3)):
                yield (
                    file,
                    checks.point([parsed(part) for part in match.groups()], f"the place of {file.name}"),
                )
    except regex.error as error:
        raise InputError(f"it is no regular expression: {error}") from None
    except TimeoutError:
        raise InputError(f"it takes over {_SECONDS_TO_MATCH} seconds to match") from None
