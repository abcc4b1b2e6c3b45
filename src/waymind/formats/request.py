"""The arguments of a load, checked before the file is opened: their faults are not the file's."""

import os
from collections.abc import Iterable, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any, TypeAlias

from waymind.core import checks
from waymind.core.errors import bad_input
from waymind.core.limits import MAX_SIDE
from waymind.core.names import folded
from waymind.formats.rules import PLAIN_NAMES, Rules
from waymind.level.stacks import WALL
from waymind.level.text import Symbol, read_legend
from waymind.level.traversals import Traversal

PICTURE_SUFFIXES = (
    ".png",
    ".bmp",
    ".gif",
    ".jpg",
    ".jpeg",
    ".webp",
    ".tga",
    ".tif",
    ".tiff",
    ".pbm",
    ".pgm",
    ".ppm",
)
ROS_SUFFIXES = (".yaml", ".yml")

Solid: TypeAlias = str | int | Iterable[str | int | tuple[int, int, int]]


class Request:
    def __init__(
        self,
        path: Any,
        solid: Any,
        y_up: Any = False,
        scale: Any = 1,
        subdivide: Any = 1,
        level: Any = None,
        traversals: Any = None,
        legend: Any = None,
        properties: Any = True,
        project: Any = True,
    ) -> None:
        self.path = _path(path, "path", "a file's path")
        self.project = _project(project)
        self.suffix = self.path.suffix.lower()
        self.y_up = checks.flag(y_up, "y_up")
        self.scale = checks.positive(scale, "scale")
        self.subdivide = checks.whole(subdivide, "subdivide", least=1, limit=MAX_SIDE)
        self.level = level if level is None or isinstance(level, str) else checks.whole(level, "level")
        self.traversals = _by_name(traversals)
        if legend is not None and self.suffix != ".txt":
            raise bad_input("legend", "left out for all but a .txt drawing", legend)
        self.legend = read_legend(legend)
        self.colours: list[str] = []

        is_picture = self.suffix in PICTURE_SUFFIXES
        names = _names(solid, is_picture)
        if names and (is_picture or self.suffix == ".txt"):
            # These have colours and characters for names. Their readers call what is chosen a wall.
            chosen, names = [name for name in names if folded(name) not in PLAIN_NAMES], None
            if is_picture:
                self.colours = chosen
            else:
                self.legend |= dict.fromkeys("".join(chosen), Symbol(WALL))
        self.rules = Rules(names, self.traversals, checks.flag(properties, "properties"), self.scale)


def _path(value: Any, name: str, expected: str) -> Path:
    try:
        return Path(os.fsdecode(value))
    except TypeError:
        raise bad_input(name, expected, value) from None


def _project(value: Any) -> Path | bool:
    if value is None or isinstance(value, bool) or (isinstance(value, str) and not value):
        return bool(value)
    return _path(value, "project", "a Tiled project's path, True for the nearest, or None")


def _names(solid: Any, are_colours: bool) -> list[str] | None:
    if solid is None:
        return None
    entries = list(solid) if checks.is_collection(solid) else [solid]
    if are_colours and entries and isinstance(entries[0], Integral):
        entries = [entries]
    return [_name(entry, are_colours) for entry in entries]


def _name(entry: Any, is_colour: bool) -> str:
    if isinstance(entry, str):
        return entry
    if (
        is_colour
        and (checks.is_collection(entry) or isinstance(entry, bytes))
        and len(channels := list(entry)) in (3, 4)
    ):
        return "#" + "".join(
            f"{checks.whole(c, 'each channel of solid', limit=255):02x}" for c in channels[:3]
        )
    if not is_colour and isinstance(entry, Integral) and not isinstance(entry, bool):
        return str(entry)
    raise bad_input("solid", f"a {'colour' if is_colour else 'name'}, or a list of them", entry)


def _by_name(traversals: Any) -> dict[str, Traversal]:
    if isinstance(traversals, Mapping):
        return {
            checks.instance(name, "each key of traversals", str): _traversal(traversal)
            for name, traversal in traversals.items()
        }
    several = traversals if checks.is_collection(traversals) else [] if traversals is None else [traversals]
    return {traversal.name: traversal for traversal in map(_traversal, several)}


def _traversal(value: object) -> Traversal:
    return checks.instance(value, "each of traversals", Traversal)
