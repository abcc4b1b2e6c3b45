"""The answers to queries: views, paths, flow fields, positions, scans and grids of numbers."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waymind.draw.canvas import Color, Coordinates
from waymind.draw.grids import Mosaic, cells_in, cells_on_screen, centers_of
from waymind.draw.links import crosses_instantly, has_instant_links, instant_legs
from waymind.draw.palette import BLUE, CLEAR, GREY, MINT, NIGHT, PINK, RED, SKY, VIOLET, WHITE, YELLOW, faded
from waymind.draw.pen import Key, Pen, legs_of
from waymind.level.level import Level
from waymind.level.shapes import door_of
from waymind.paths import Crossing, FlowField, Path, Reach
from waymind.sight import View
from waymind.tactics.positions import Positions
from waymind.world.fans import NOTHING, WALL
from waymind.world.handles.scans import Scan

CONE = Key("view cone", "cone", faded(YELLOW, 0.55))
SEEN = Key("visible", "square", faded(YELLOW, 0.4))
EYE = Key("eye", "disc", WHITE)
FIRING_POINT = Key("firing point", "diamond", PINK)
ROUTE = Key("route", "line", SKY)
CROSSING = Key("crossing", "dashes", WHITE)
START = Key("start", "disc", SKY)
GOAL = Key("goal", "ring", SKY)
REACH = Key("within reach", "square", faded(BLUE, 0.4))
POSITION = Key("position", "disc", MINT)
BEST_POSITION = Key("best position", "target", MINT)
FLOW = Key("flow", "arrow", GREY)
RAY_TO_NOTHING = Key("ray", "line", faded(GREY, 0.5))
RAY_TO_WALL = Key("ray to a wall", "line", faded(MINT, 0.6))
RAY_TO_AGENT = Key("ray to an agent", "line", RED)

_ARROW_SPACING = 22  # pixels, at least
_SHADES = 8
_DOT_SIZES = (1.0, 0.8, 0.6, 0.4)  # for each quarter of a ranking
_BORDERED_FROM = 3  # pixels to a cell


def draw_view(pen: Pen, level: Level, view: View, *, cone: bool = True, firing_points: bool = True) -> None:
    if not pen.holds(view.eye)[0]:
        return
    if cone:
        Mosaic(view.visible.view(np.uint8), (CLEAR, SEEN.color)).draw(pen, level)
        pen.lines([view.polygon], faded(YELLOW, 0.8), closed=True)
        pen.explain(SEEN)
    if firing_points:
        draw_firing_points(pen, level, centers_of(level, view.firing_points, cells_on_screen(pen, level)))
    pen.dots(view.eye, 6.5, NIGHT)
    pen.dots(view.eye, 5, EYE.color)
    pen.explain(EYE)


def draw_firing_points(pen: Pen, level: Level, points: Coordinates) -> None:
    if pen.holds(points).any():
        size = min(max(0.4 * level.cell_size * pen.lens.scale, 1.6), 6)
        pen.diamonds(points, size, FIRING_POINT.color)
        pen.explain(FIRING_POINT)


def draw_path(pen: Pen, level: Level, path: Path, color: Color = SKY) -> None:
    if not pen.holds(path.points).any():
        return
    legs = legs_of(path.points)
    instant = [crossing for crossing in path.crossings if crosses_instantly(level, crossing)]
    legs = legs[~_are_among(legs, instant) & pen.holds(legs[:, 0])]
    is_crossed = _are_among(legs, [crossing for crossing in path.crossings if not _is_door(crossing)])
    pen.segments(legs[~is_crossed], color, 2.5)
    pen.dots(path.points, 1.25, color)
    pen.explain(ROUTE)
    draw_crossings(pen, legs[is_crossed], 2.5)
    draw_ends(pen, path.points[0], path.points[-1], color)


def draw_ends(pen: Pen, start: Any, goal: Any, color: Color = SKY) -> None:
    pen.dots(start, 5.5, color)
    pen.hoops(goal, 6, color, 2)
    for point, key in (start, START), (goal, GOAL):
        if pen.holds(point)[0]:
            pen.explain(key)


def draw_crossings(pen: Pen, legs: Coordinates, width: float) -> None:
    if len(legs):
        pen.segments(legs, CROSSING.color, width, dashed=True)
        pen.explain(CROSSING)


def draw_flow(pen: Pen, level: Level, field: FlowField) -> None:
    step = math.ceil(pen.pixels(_ARROW_SPACING) / level.cell_size)
    rows, columns = (
        range(part.start // step * step + step // 2, part.stop, step) for part in cells_on_screen(pen, level)
    )
    cells = np.reshape([(column + 0.5, row + 0.5) for row in rows for column in columns], (-1, 2))
    points = cells * level.cell_size + level.origin
    if has_instant_links(level):  # an arrow at one would point to wherever its other end happens to lie
        points = points[~_leave_instantly(level, field, points)]
    headings = np.reshape([field.direction_at(point) for point in points.tolist()], (-1, 2))
    flows = headings.any(axis=1)
    halves = headings[flows] * min(0.3 * step * level.cell_size, pen.pixels(12))
    pen.arrows(points[flows] - halves, points[flows] + halves, faded(FLOW.color, 0.8), head=4)
    pen.explain(FLOW)


def draw_reach(pen: Pen, level: Level, reach: Reach) -> None:
    """A tint, and a line along the edges of the cells where it ends."""
    is_within = np.isfinite(reach.costs)
    if not is_within[cells_in(level, pen.area).slices].any():
        return
    Mosaic(is_within.view(np.uint8), (CLEAR, REACH.color)).draw(pen, level)
    if level.cell_size >= pen.pixels(_BORDERED_FROM):
        rows, columns = cells_on_screen(pen, level)
        border = _border_of(is_within[rows, columns]) + np.array([columns.start, rows.start])
        pen.segments(border * level.cell_size + level.origin, BLUE, 1.5)
    pen.explain(REACH)


def draw_positions(pen: Pen, level: Level, places: Positions) -> None:
    """A dot for each, which shrinks down the ranking, and a ring round the best."""
    if not pen.holds(places.positions).any():
        return
    largest = min(max(0.3 * level.cell_size * pen.lens.scale, 1.5), 6)
    for points, share in zip(np.array_split(places.positions, len(_DOT_SIZES)), _DOT_SIZES, strict=True):
        pen.dots(points, share * largest, POSITION.color)
    pen.explain(POSITION)
    if pen.holds(places.positions[0])[0]:
        pen.hoops(places.positions[0], largest + 4, BEST_POSITION.color, 2)
        pen.explain(BEST_POSITION)


def draw_scan(pen: Pen, scan: Scan) -> None:
    """A line for each ray, with a dot where it has met something."""
    is_here = pen.holds(scan.starts)
    ends, ids = scan.ends[is_here], scan.ids[is_here]
    rays = np.stack(np.broadcast_arrays(scan.starts[is_here, None], ends), axis=2)
    for key, is_such in (
        (RAY_TO_NOTHING, ids == NOTHING),
        (RAY_TO_WALL, ids == WALL),
        (RAY_TO_AGENT, ids >= 0),
    ):
        if is_such.any():
            pen.segments(rays[is_such], key.color)
            pen.explain(key)
            if key is not RAY_TO_NOTHING:
                pen.dots(ends[is_such], 2, key.color)


def draw_heat(pen: Pen, level: Level, grid: NDArray[Any]) -> None:
    """A tint that deepens with the value. Zero, less and infinity have none."""
    counted, part = np.zeros(grid.shape, np.bool_), cells_in(level, pen.area).slices
    counted[part] = np.isfinite(grid[part]) & (grid[part] > 0)
    if not counted.any():
        return
    values = grid[counted].astype(np.float64)
    codes = np.zeros(grid.shape, np.uint8)
    codes[counted] = np.ceil(values / values.max() * _SHADES)
    shades = [faded(VIOLET, 0.1 + 0.5 * shade / _SHADES) for shade in range(1, _SHADES + 1)]
    Mosaic(codes, (CLEAR, *shades)).draw(pen, level)
    if values.min() < values.max():
        pen.explain(Key(f"value {values.min():.3g}", "square", shades[codes[counted].min() - 1]))
    pen.explain(Key("true" if grid.dtype == bool else f"value {values.max():.3g}", "square", shades[-1]))


def _leave_instantly(level: Level, field: FlowField, points: Coordinates) -> NDArray[np.bool_]:
    cells = map(level.cell_at, points.tolist())
    steps = np.reshape([(cell, field.next_cell(cell) or cell) for cell in cells], (-1, 2, 2))
    is_hop = np.abs(steps[:, 1] - steps[:, 0]).max(axis=1) > 1
    return np.asarray(is_hop & instant_legs(level, (steps + 0.5) * level.cell_size + level.origin))


def _is_door(crossing: Crossing) -> bool:
    return crossing.obstacle is not None and door_of(crossing.obstacle.shape) is not None


def _are_among(legs: Coordinates, crossings: list[Crossing]) -> NDArray[np.bool_]:
    crossed = np.reshape([(crossing.entry, crossing.exit) for crossing in crossings], (-1, 2, 2))
    return np.asarray(np.isclose(legs[:, None], crossed, rtol=1e-12).all(axis=(2, 3)).any(axis=1))


def _border_of(mask: NDArray[np.bool_]) -> Coordinates:
    """The (n, 2, 2) edges between the true cells and all others, in cells."""
    upright = np.argwhere(np.diff(mask, axis=1, prepend=False, append=False))[:, None, ::-1]
    flat = np.argwhere(np.diff(mask, axis=0, prepend=False, append=False))[:, None, ::-1]
    return np.concatenate([upright + np.array([(0, 0), (0, 1.0)]), flat + np.array([(0, 0), (1.0, 0)])])
