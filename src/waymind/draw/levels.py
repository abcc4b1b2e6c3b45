"""A level: its cells, its obstacles and its markers."""

import weakref
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Bytes
from waymind.core.vec2 import Vec2
from waymind.draw.canvas import Color, Coordinates
from waymind.draw.grids import Mosaic, cells_on_screen
from waymind.draw.palette import (
    ASH,
    BLUE,
    BROWN,
    CLEAR,
    FLOOR,
    GREEN,
    GREY,
    MINT,
    NAVY,
    NIGHT,
    ORANGE,
    RED,
    STEEL,
    faded,
)
from waymind.draw.pen import Key, Pen
from waymind.level import stacks
from waymind.level.level import Level, grid_of
from waymind.level.shapes import Circle, Link, Polygon, Shape

WALL = Key("wall", "square", NIGHT)
SEE_THROUGH = Key("see-through wall", "square", NAVY)
SMOKE = Key("blocks only sight", "square", ASH)
CROSSABLE = Key("can be crossed", "square", GREEN)
COSTLY = Key("costly ground", "square", BROWN)
CHEAP = Key("cheap ground", "square", STEEL)
LINK = Key("link", "dashes", MINT)
MARKER = Key("marker", "ring", ORANGE)

_KEYS = (WALL, SEE_THROUGH, CROSSABLE, SMOKE, COSTLY, CHEAP)  # for the codes from 1
_SOLID_COLORS = (FLOOR, *(key.color for key in _KEYS))
_TINTS = (CLEAR, faded(RED, 0.4), faded(BLUE, 0.4), *(faded(key.color, 0.5) for key in _KEYS[2:]))
_RULED_FROM = 14  # pixels to a tile
_LABELLED_FROM = 10
_MOST_LABELS = 60


class _Ground(NamedTuple):
    version: int
    solid: Mosaic
    tinted: Mosaic
    keys: tuple[Key, ...]


_grounds: weakref.WeakKeyDictionary[Level, _Ground] = weakref.WeakKeyDictionary()


def draw_cells(pen: Pen, level: Level, *, tinted: bool = False, ruled: bool = True) -> None:
    """`tinted` lets a game's own art show through."""
    ground = _ground_of(level)
    (ground.tinted if tinted else ground.solid).draw(pen, level)
    if ruled and not tinted and level.tile_size >= pen.pixels(_RULED_FROM):
        _rule_tiles(pen, level)
    for key in ground.keys:
        pen.explain(key)


def keys_of_cells(level: Level) -> tuple[Key, ...]:
    return _ground_of(level).keys


def draw_obstacles(pen: Pen, level: Level, *, labelled: bool = True) -> None:
    """The true outlines, which the cells only approximate, and how each obstacle is crossed."""
    shapes = [obstacle.shape for obstacle in level.obstacles() if obstacle.enabled]
    solids = [shape for shape in shapes if not isinstance(shape, Link)]
    crossable = [shape for shape in solids if shape.traversal]
    pen.lines([outline_of(pen, shape) for shape in solids if not shape.traversal], faded(GREY, 0.6))
    pen.lines([outline_of(pen, shape) for shape in crossable], MINT)
    for link in (shape for shape in shapes if isinstance(shape, Link)):
        pen.segments([link.start, link.end], LINK.color, 1.5, dashed=True)
        pen.discs([link.start] if link.one_way else [link.start, link.end], pen.pixels(3.5), LINK.color)
        pen.arrows(
            link.end - (link.end - link.start).normalized() * pen.pixels(8), link.end, LINK.color, 1.5, 8
        )
        pen.explain(LINK)
    if labelled:
        tags = [(shape.center, getattr(shape.traversal, "name", str(shape.traversal))) for shape in crossable]
        _draw_tags(pen, level, tags, MINT, 0)


def draw_markers(pen: Pen, level: Level) -> None:
    if markers := level.markers:
        pen.lines([outline_of(pen, marker.shape) for marker in markers if marker.shape], faded(ORANGE, 0.6))
        pen.rings([marker.position for marker in markers], pen.pixels(4), MARKER.color, 1.5)
        tags = [(marker.position, name) for marker in markers if (name := marker.name or marker.class_)]
        _draw_tags(pen, level, tags, MARKER.color, 15)
        pen.explain(MARKER)


def outline_of(pen: Pen, shape: Shape) -> Coordinates:
    """The points of a line round a shape, which ends where it began unless the shape is open."""
    if isinstance(shape, Circle):
        return pen.arc(shape.center, shape.radius)
    is_open = isinstance(shape, Polygon) and not shape.closed
    return np.array(shape.points if is_open else (*shape.points, shape.points[0]))


def _draw_tags(pen: Pen, level: Level, tags: list[tuple[Vec2, str]], color: Color, lift: float) -> None:
    shown = [tag for tag, shows in zip(tags, pen.shows([point for point, _ in tags]), strict=True) if shows]
    if level.tile_size >= pen.pixels(_LABELLED_FROM) or len(shown) <= _MOST_LABELS // 4:
        for point, text in shown[:_MOST_LABELS]:
            pen.label(point, text, color, size=11, lift=lift)


def _ground_of(level: Level) -> _Ground:
    ground = _grounds.get(level)
    if ground is None or ground.version != level.version:
        grid = grid_of(level)
        by_stack = _codes_of(grid.stacks)
        codes = by_stack[grid.stack_ids]
        keys = tuple(key for code, key in enumerate(_KEYS, 1) if code in by_stack and code in codes)
        ground = _Ground(level.version, Mosaic(codes, _SOLID_COLORS), Mosaic(codes, _TINTS), keys)
        _grounds[level] = ground
    return ground


def _codes_of(known: stacks.Stacks) -> Bytes:
    """The code of each stack: that of the first key that fits it, or 0 for plain floor."""
    state, costs = known.table["state"], known.costs()
    stops_sight = known.table["opacity"] != stacks.CLEAR
    fits = {
        WALL: (state == stacks.BLOCKED) & stops_sight,
        SEE_THROUGH: state == stacks.BLOCKED,
        CROSSABLE: state == stacks.TRAVERSABLE,
        SMOKE: stops_sight,
        COSTLY: costs > 1,
        CHEAP: costs < 1,
    }
    return np.select([fits[key] for key in _KEYS], range(1, len(_KEYS) + 1)).astype(np.uint8)


def _rule_tiles(pen: Pen, level: Level) -> None:
    rows, columns = cells_on_screen(pen, level)
    step = max(round(level.tile_size / level.cell_size), 1)
    down = [[(x, 0), (x, level.rows)] for x in range(columns.start, columns.stop) if x and not x % step]
    across = [[(0, y), (level.columns, y)] for y in range(rows.start, rows.stop) if y and not y % step]
    pen.segments(np.reshape(down + across, (-1, 2)) * level.cell_size + level.origin, faded(NIGHT, 0.16))
