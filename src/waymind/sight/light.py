"""How light it is: the ambient light, and that of each lamp with a sight line to the place."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waymind.core import checks
from waymind.core.arrays import BoolGrid, FloatGrid, Floats, Points, new_table
from waymind.core.jit import helper, inlined, kernel
from waymind.level.body import STANDING_HEIGHT
from waymind.level.grid import Grid
from waymind.level.lamps import LampRow, Lamps
from waymind.level.level import Level, grid_of
from waymind.level.rects import Rect
from waymind.sight.fov import each_visible, frame_windows
from waymind.sight.fov_quadrants import EyeRow
from waymind.sight.lines import rounding_of, sight_is_clear, snapped
from waymind.sight.occluders import Occluders, occluders_of
from waymind.sight.sectors import is_in_sector, sector_of


class Lights(NamedTuple):
    """What kernels need to know of a level's light. An edit may replace its tables."""

    ambient: float
    lamps: Lamps
    occluders: Occluders
    rounding: float


def lights_of(grid: Grid) -> Lights:
    return Lights(grid.lighting.ambient, grid.lighting.lamps, occluders_of(grid), rounding_of(grid.frame))


def light_at(level: Level, points: ArrayLike, height: ArrayLike = STANDING_HEIGHT) -> Any:
    """The light, from 0 to 1, at a height over one point, or as an array over each of (n, 2) points."""
    grid = grid_of(level)
    places = grid.frame.locate_many(points, "points")
    heights = np.zeros(len(places)) + checks.number_or_each(height, len(places), "height")
    checks.non_negative(float(heights.min(initial=0)), "height")
    light = np.empty(len(places))
    _measure(lights_of(grid), places, heights, light)
    return float(light[0]) if checks.is_one_point(points) else light


def light_map(level: Level, height: float = STANDING_HEIGHT) -> NDArray[np.float64]:
    """A new `[y, x]` grid of the light at a height over the middle of each cell.

    Scale it and pass it to a pathfinder as `extra_cost`, and the route keeps to the dark.
    """
    grid = grid_of(level)
    return light_over(grid, Rect(0, 0, *grid.frame.shape[::-1]), checks.non_negative(height, "height"))


def light_over(grid: Grid, rect: Rect, height: float) -> FloatGrid:
    """`light_map`, unchecked, for a rectangle of cells."""
    light, lamps = np.full(rect.shape, grid.lighting.ambient), grid.lighting.lamps
    x, y, radius = lamps["x"], lamps["y"], lamps["radius"]
    is_near = (
        (x + radius > rect.left)
        & (x - radius < rect.right)
        & (y + radius > rect.top)
        & (y - radius < rect.bottom)
    )
    lamps = lamps[is_near & grid.lighting.has_dark]
    if not len(lamps):
        return light
    eyes = new_table(EyeRow, len(lamps))
    for name in "x", "y", "height", "radius":
        eyes[name] = lamps[name]
    eyes["target_height"], eyes["fov"] = height, 360.0
    frame_windows(eyes, grid.frame)
    for index, visible in enumerate(each_visible(grid, eyes, 1)):
        _shine(lights_of(grid), lamps, index, visible.rect, visible.seen, height, rect, light)
    return light


@kernel
def _measure(lights: Lights, places: Points, heights: Floats, light: Floats) -> None:
    for index in range(len(places)):
        x, y = snapped(places[index, 0], lights.rounding), snapped(places[index, 1], lights.rounding)
        light[index] = light_on(lights, x, y, heights[index])


@helper
def light_on(lights: Lights, x: float, y: float, height: float) -> float:
    light = lights.ambient
    for lamp in lights.lamps:
        if light < 1.0:
            light += light_from(lights, lamp, x, y, height)
    return min(light, 1.0)


@inlined
def light_from(lights: Lights, lamp: LampRow, x: float, y: float, height: float) -> float:
    from_x, from_y = snapped(lamp.x, lights.rounding), snapped(lamp.y, lights.rounding)
    light = _unshaded(lamp, x - from_x, y - from_y)
    if light > 0.0 and sight_is_clear(lights.occluders, from_x, from_y, lamp.height, x, y, height):
        return light
    return 0.0


@inlined
def _unshaded(lamp: LampRow, dx: float, dy: float) -> float:
    """A lamp's light at an offset from it, were nothing in the way."""
    squared = dx * dx + dy * dy
    if squared >= lamp.radius * lamp.radius:
        return 0.0
    if lamp.fov < 360.0 and not is_in_sector(sector_of(lamp.facing, lamp.fov, lamp.radius), dx, dy):
        return 0.0
    return lamp.brightness * (1.0 - math.sqrt(squared) / lamp.radius)


@kernel
def _shine(
    lights: Lights,
    lamps: Lamps,
    index: int,
    window: Rect,
    seen: BoolGrid,
    height: float,
    rect: Rect,
    light: FloatGrid,
) -> None:
    """Add a lamp's light to the cells of a rectangle, given those that it has in view all round."""
    lamp = lamps[index]
    x, y = snapped(lamp.x, lights.rounding), snapped(lamp.y, lights.rounding)
    for row in range(max(window.top, rect.top), min(window.bottom, rect.bottom)):
        for column in range(max(window.left, rect.left), min(window.right, rect.right)):
            added = 0.0
            if column == int(lamp.x) and row == int(lamp.y):  # which a view holds even if no line gets there
                added = light_from(lights, lamp, column + 0.5, row + 0.5, height)
            elif seen[row - window.top, column - window.left]:
                added = _unshaded(lamp, column + 0.5 - x, row + 0.5 - y)
            cell = row - rect.top, column - rect.left
            light[cell] = min(light[cell] + added, 1.0)
