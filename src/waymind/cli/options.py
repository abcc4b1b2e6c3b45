"""The arguments that commands share."""

import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

import waymind as wm
from waymind.formats.load import inspect_level
from waymind.formats.report import Report
from waymind.formats.request import ROS_SUFFIXES
from waymind.level.text import Legend

_LEVEL = "Level options"
_ADVICE = {
    "pass solid=[]": 'pass --solid ""',
    "with solid=": "with --solid",
    "pass properties=False": "pass --no-properties",
    ", or in traversals=": "",
    "with project=": "with --project",
}

LevelPath = Annotated[
    Path,
    typer.Argument(metavar="LEVEL", help="A Tiled, LDtk, CSV, ROS or Moving AI map, a picture or a drawing."),
]
Solid = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME",
        help='A layer, object, class or colour that is wall. Repeatable. * is a wildcard, and "" is none.',
        rich_help_panel=_LEVEL,
    ),
]
Which = Annotated[
    str | None,
    typer.Option(
        "--level",
        metavar="NAME",
        help='Which level of a project or a world, by name or index; "*" for all.',
        rich_help_panel=_LEVEL,
    ),
]
YUp = Annotated[bool, typer.Option("--y-up", help="Let y grow upward.", rich_help_panel=_LEVEL)]
Scale = Annotated[float, typer.Option(help="World units to a pixel of the map.", rich_help_panel=_LEVEL)]
Subdivide = Annotated[int, typer.Option(help="Cells to a tile's side.", rich_help_panel=_LEVEL)]
NoProperties = Annotated[
    bool,
    typer.Option(
        "--no-properties", help="Ignore properties such as height and cost.", rich_help_panel=_LEVEL
    ),
]
Project = Annotated[
    str | None,
    typer.Option(
        metavar="FILE",
        help='The Tiled project that has the defaults of classes, or "" for none.',
        show_default="the nearest",
        rich_help_panel=_LEVEL,
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print the report as JSON.")]
Still = Annotated[Path | None, typer.Option(metavar="FILE.png", help="Save a picture.")]
Film = Annotated[
    Path | None, typer.Option(metavar="FILE.gif|.png", help="Save an animation, or its last moment.")
]
Seed = Annotated[int, typer.Option(min=0, help="Decides all that is random.")]

LONGEST_RUN = 86_400  # seconds


@dataclass(frozen=True)
class LevelFile:
    """A level file, and how to read it."""

    path: Path
    solid: list[str] | None
    which: str | None
    y_up: bool
    scale: float
    subdivide: int
    no_properties: bool
    project: str | None = None

    @property
    def grows_upward(self) -> bool:
        """Whether y does, as it was asked to or as a ROS map's always does."""
        return self.y_up or self.path.suffix.lower() in ROS_SUFFIXES

    def load(self, legend: Legend | None = None) -> wm.Level:
        return wm.load_level(self.path, legend=legend, **self._options())

    def inspect(self) -> tuple[wm.Level, Report]:
        return inspect_level(self.path, **self._options())

    def _options(self) -> dict[str, Any]:
        return {
            "solid": [name for name in self.solid if name] if self.solid else None,
            "level": int(self.which) if self.which and self.which.isdecimal() else self.which,
            "y_up": self.y_up,
            "scale": self.scale,
            "subdivide": self.subdivide,
            "properties": not self.no_properties,
            "project": True if self.project is None else self.project,
        }


def in_options(message: str) -> str:
    """The library's advice, with its keywords turned into options."""
    for keyword, option in _ADVICE.items():
        message = message.replace(keyword, option)
    return message


def parse_point(text: str, name: str) -> wm.Vec2:
    try:
        x, y = map(float, text.split(","))
    except ValueError:
        raise typer.BadParameter(f"expected X,Y such as 12,7.5, got {text!r}", param_hint=name) from None
    return wm.Vec2(x, y)


def check_seconds(seconds: float | None) -> None:
    if seconds is not None and not (math.isfinite(seconds) and 0 < seconds <= LONGEST_RUN):
        message = f"expected more than 0 and at most {LONGEST_RUN}, got {seconds:g}"
        raise typer.BadParameter(message, param_hint="--seconds")


def check_output(
    path: Path | None, *suffixes: str, source: Path | None = None, option: str = "--out"
) -> None:
    """Refuse a file that could not be written, before the work that would go into it."""
    if path is None:
        return
    if path.suffix.lower() not in suffixes:
        problem = f"must end in {' or '.join(suffixes)}"
    elif path.is_dir():
        problem = "is a folder"
    elif not path.parent.is_dir():
        problem = "is in a folder that does not exist"
    elif not os.access(path if path.exists() else path.parent, os.W_OK):
        problem = "cannot be written"
    elif source is not None and path.exists() and source.exists() and path.samefile(source):
        problem = "is the level itself"
    else:
        return
    raise typer.BadParameter(f"{path} {problem}", param_hint=option)
