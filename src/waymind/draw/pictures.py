"""The calls that users make, and the order in which things are drawn."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from waymind.core import checks
from waymind.core.affine import IDENTITY
from waymind.core.errors import bad_input
from waymind.core.vec2 import Vec2
from waymind.draw import agents, answers, goals, lamps, levels, searches
from waymind.draw.camera import Camera, bounds_of, extent_of
from waymind.draw.canvas import Canvas
from waymind.draw.grids import cells_in
from waymind.draw.legend import TITLE_HEIGHT, Legend, draw_title
from waymind.draw.palette import NIGHT
from waymind.draw.pen import Pen
from waymind.level.areas import Area
from waymind.level.level import Level, projection_of
from waymind.paths import FlowField, Path, Reach
from waymind.sight import View, Views
from waymind.tactics.positions import Positions
from waymind.world.handles.agent import Agent
from waymind.world.handles.group import Group
from waymind.world.handles.scans import Scan
from waymind.world.world import World

if TYPE_CHECKING:
    import pygame
    from PIL import Image

LAYERS = (
    "cells",
    "obstacles",
    "markers",
    "flow",
    "cones",
    "firing_points",
    "routes",
    "velocities",
    "agents",
    "status",
)
"""The names that `show` takes, from the bottom up."""

Subject: TypeAlias = Level | World | Group | Agent
Answer: TypeAlias = Path | View | FlowField | Reach | Positions | Scan
Extra: TypeAlias = Answer | NDArray[Any] | Iterable[Answer]

_PART_OF = {"light": "cells", "likelihood": "routes"}  # layers that come with another, or can be shown alone
_LONGEST_SIDE = 900  # pixels, by default
_NARROWEST = 420
_LARGEST_TILE = 56
_LARGEST_IMAGE = 8192
_MOST_NAMES = 12  # of areas, in an error


def overlay(
    surface: pygame.Surface,
    subject: Subject,
    *extras: Extra,
    camera: Camera | None = None,
    show: Collection[str] = LAYERS,
    area: Area | str | None = None,
) -> None:
    """Draw over a pygame surface. Cells are only tinted, so that the game's own art shows through.

    Args:
        surface: What to draw on, after the game has drawn its frame.
        subject: A level; a world; or a group or an agent, for the level and those agents alone.
        extras: Paths, views, flow fields, reaches, positions, scans, and `[y, x]` grids such as `exposure`.
        camera: Where the surface is on the level. By default a world unit is a pixel, of the level or of
            the `area`'s own map.
        show: Which of `LAYERS` to draw.
        area: The one area to draw, or its name. By default, all.
    """
    from waymind.draw.pygame_canvas import PygameCanvas

    paint(PygameCanvas(surface), subject, *extras, camera=camera, show=show, area=area)


def paint(
    canvas: Canvas,
    subject: Subject,
    *extras: Extra,
    camera: Camera | None = None,
    show: Collection[str] = LAYERS,
    area: Area | str | None = None,
) -> None:
    """`overlay`, for any renderer that has been given the methods of a `Canvas`."""
    if not isinstance(canvas, Canvas):
        raise bad_input("canvas", "an object with size, polygons, lines, discs, grid and text", canvas)
    level, _ = _parts_of(subject)
    own, camera = _checked_area(area, level), _checked_camera(camera)
    if own and camera is None:
        camera = _camera_on_own_map(own)
    draw_all(Pen(canvas, camera, own, projection_of(level)), subject, extras, show, tinted=True)


def image(
    subject: Subject,
    *extras: Extra,
    size: tuple[int, int] | None = None,
    camera: Camera | None = None,
    show: Collection[str] = LAYERS,
    y_up: bool = False,
    title: str | None = None,
    legend: bool = True,
    area: Area | str | None = None,
) -> Image.Image:
    """A picture as a Pillow image, which a notebook shows and `save` writes to a file.

    Args:
        subject: As for `overlay`, as are `extras`, `show` and `area`.
        size: The (width, height) in pixels, without the title and the legend. By default it suits the level.
        camera: What part to show. By default, all of the level or the area.
        y_up: Whether y grows up the picture, if there is no `camera` to say.
        title: A line to write above it.
        legend: Whether to explain the marks below it.
    """
    from waymind.draw.pillow_canvas import PillowCanvas

    level, _ = _parts_of(subject)
    own = _checked_area(area, level)
    size = size_for(own or level) if size is None else _checked_size(size)
    canvas = PillowCanvas(size, NIGHT, 3 if max(size) <= 2048 else 1)
    camera = _checked_camera(camera) or Camera.fit(own or level, size, y_up=y_up)
    pen = Pen(canvas, camera, own, projection_of(level))
    draw_all(pen, subject, extras, show)
    return framed(pen, canvas.finished(), title, legend=checks.flag(legend, "legend"))


def framed(pen: Pen, picture: Image.Image, title: str | None, *, legend: bool = True) -> Image.Image:
    """A picture between its title and a legend of what the pen drew."""
    from waymind.draw.pillow_canvas import PillowCanvas

    key = Legend(pen.keys if legend else (), picture.width)
    top = 0 if title is None else TITLE_HEIGHT
    frame = PillowCanvas(
        (picture.width, top + picture.height + key.height), NIGHT, 2 if picture.width <= 2048 else 1
    )
    if title is not None:
        draw_title(frame, checks.instance(title, "title", str))
    key.draw(frame, top + picture.height)
    whole = frame.finished()
    whole.paste(picture, (0, top))
    return whole


def size_for(shown: Level | Area, longest: int = _LONGEST_SIDE) -> tuple[int, int]:
    """About so many pixels along the longer side, and a whole number of them to a cell if they show."""
    level, area = (shown.level, shown) if isinstance(shown, Area) else (shown, None)
    rows, columns = cells_in(level, area).shape
    width, height = extent_of(Vec2(columns, rows), projection_of(level))
    to_a_cell = min(longest / max(width, height), _LARGEST_TILE * level.cell_size / level.tile_size)
    if to_a_cell >= 1.5:
        to_a_cell = round(to_a_cell)
    return max(math.ceil(width * to_a_cell), _NARROWEST), max(math.ceil(height * to_a_cell), 24)


def draw_all(
    pen: Pen, subject: Subject, extras: Iterable[Extra], show: Collection[str], *, tinted: bool = False
) -> None:
    (level, group), layers = _parts_of(subject), _checked_layers(show)
    listed = [each for extra in extras for each in _checked_extras(extra, level)]
    if "cells" in layers:
        levels.draw_cells(pen, level, tinted=tinted)
    if "light" in layers:
        lamps.draw_darkness(pen, level)
        lamps.draw_lamps(pen, level)
    if "likelihood" in layers and group:
        searches.draw_likelihoods(pen, group)
    for grid in (each for each in listed if isinstance(each, np.ndarray)):
        answers.draw_heat(pen, level, grid)
    for reach in (each for each in listed if isinstance(each, Reach) and "routes" in layers):
        answers.draw_reach(pen, level, reach)
    if "obstacles" in layers:
        levels.draw_obstacles(pen, level, tinted=tinted)
    if "markers" in layers:
        levels.draw_markers(pen, level)
    for field in (each for each in listed if isinstance(each, FlowField) and "flow" in layers):
        answers.draw_flow(pen, level, field)
    for view in (each for each in listed if isinstance(each, View)):
        answers.draw_view(pen, level, view, cone="cones" in layers, firing_points="firing_points" in layers)
    for path in (each for each in listed if isinstance(each, Path) and "routes" in layers):
        answers.draw_path(pen, level, path)
    for places in (each for each in listed if isinstance(each, Positions) and "routes" in layers):
        answers.draw_positions(pen, level, places)
    for scan in (each for each in listed if isinstance(each, Scan) and "cones" in layers):
        answers.draw_scan(pen, scan)
    if group:
        draw_agents(pen, group, layers)


def draw_agents(pen: Pen, group: Group, layers: set[str]) -> None:
    present = agents.in_area(pen, group)  # but a route may lead here from anywhere
    if layers & {"cones", "firing_points"}:
        agents.draw_sight(pen, present, cones="cones" in layers, firing_points="firing_points" in layers)
    if "routes" in layers:
        agents.draw_routes(pen, group)
        goals.draw_goals(pen, group)
    if "velocities" in layers and len(present):
        agents.draw_velocities(pen, present)
    if "agents" in layers:
        agents.draw_bodies(pen, group)
    if "status" in layers:
        agents.draw_statuses(pen, present)


def _camera_on_own_map(area: Area) -> Camera:
    if projection_of(area.level) == IDENTITY:
        return Camera(area.origin - area.from_level(area.origin))
    middle, extent = bounds_of(area)  # an editor puts the box round an isometric map at the origin
    return Camera(middle - extent / 2)


def _parts_of(subject: object) -> tuple[Level, Group | None]:
    match subject:
        case Level():
            return subject, None
        case World():
            return subject.level, subject.agents
        case Group():
            return subject.world.level, subject
        case Agent():
            return subject.world.level, subject.world.group([subject])
    hint = ", with the area as `area=`" if isinstance(subject, Area) else ""
    raise bad_input("subject", f"a Level, World, Group or Agent{hint}", subject)


def _checked_area(area: object, level: Level) -> Area | None:
    if area is None:
        return None
    if not level.areas:
        raise bad_input("area", "None on a level that has no areas", area)
    if isinstance(area, Area):
        if area.level is not level:
            raise bad_input("area", "one of this level's, and not of another", area.name)
        return area
    if not isinstance(area, str) or area not in level.areas:
        names = [*map(repr, level.areas)]
        listed = ", ".join(names[:_MOST_NAMES] + ["..."] * (len(names) > _MOST_NAMES))
        raise bad_input("area", f"an Area or the name of one ({listed})", area)
    return level.areas[area]


def _checked_extras(extra: Any, level: Level) -> list[Any]:
    if isinstance(extra, np.ndarray):
        return [checks.grid(extra, "a grid to draw", (level.rows, level.columns))]
    are_many = isinstance(extra, list | tuple | Views) and not isinstance(extra, Scan)
    listed = list(extra) if are_many else [extra]
    if not all(isinstance(each, Answer) for each in listed):
        raise bad_input(
            "each extra",
            "a Path, View, FlowField, Reach, Positions or Scan, a list of them, or a NumPy grid",
            extra,
        )
    for reach in (each for each in listed if isinstance(each, Reach)):
        checks.grid(reach.costs, "the costs of a Reach to draw", (level.rows, level.columns))
    return listed


def _checked_layers(show: Any) -> set[str]:
    names = list(show) if checks.is_collection(show) else [show]
    layers = {checks.one_of(name, "each name in show", (*LAYERS, *_PART_OF)) for name in names}
    return layers | {part for part, layer in _PART_OF.items() if layer in layers}


def _checked_camera(camera: object) -> Camera | None:
    return None if camera is None else checks.instance(camera, "camera", Camera)


def _checked_size(size: Any) -> tuple[int, int]:
    if not checks.is_one_point(size):
        raise bad_input("size", "a pair (width, height)", size)
    width, height = (checks.whole(side, "each side of size", least=1, limit=_LARGEST_IMAGE) for side in size)
    return width, height
