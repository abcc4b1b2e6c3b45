"""A level: its cells, its obstacles and its markers."""

import weakref
from itertools import compress
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Bytes
from waymind.core.vec2 import Vec2
from waymind.draw import doors, links
from waymind.draw.canvas import Color
from waymind.draw.grids import Mosaic, cells_in, cells_on_screen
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
    WHITE,
    faded,
)
from waymind.draw.pen import Key, Pen
from waymind.level import stacks
from waymind.level.areas import Area
from waymind.level.doors import Door
from waymind.level.level import Level, grid_of
from waymind.level.obstacles import Obstacle
from waymind.level.shapes import Link, Shape, door_of

WALL = Key("wall", "square", NIGHT)
SEE_THROUGH = Key("see-through wall", "square", NAVY)
SMOKE = Key("blocks only sight", "square", ASH)
CROSSABLE = Key("can be crossed", "square", GREEN)
COSTLY = Key("costly ground", "square", BROWN)
CHEAP = Key("cheap ground", "square", STEEL)
MARKER = Key("marker", "ring", ORANGE)

_KEYS = (WALL, SEE_THROUGH, CROSSABLE, SMOKE, COSTLY, CHEAP)  # for the codes from 1
_SOLID_COLORS = (FLOOR, *(key.color for key in _KEYS), doors.SHUT.color)
_TINTS = (
    CLEAR,
    faded(RED, 0.4),
    faded(BLUE, 0.4),
    *(faded(key.color, 0.5) for key in (*_KEYS[2:], doors.SHUT)),
)
_DOOR_CODE = len(_KEYS) + 1
_RULED_FROM = 14  # pixels to a tile
_LABELLED_FROM = 10
_MOST_LABELS = 60


class _Ground(NamedTuple):
    version: int
    solid: Mosaic
    tinted: Mosaic
    codes: Bytes
    keys: dict[str | None, tuple[Key, ...]]  # by the name of an area, once they are asked for


_grounds: weakref.WeakKeyDictionary[Level, _Ground] = weakref.WeakKeyDictionary()


def draw_cells(pen: Pen, level: Level, *, tinted: bool = False, ruled: bool = True) -> None:
    """`tinted` lets a game's own art show through."""
    ground = _ground_of(level)
    (ground.tinted if tinted else ground.solid).draw(pen, level)
    if ruled and not tinted and level.tile_size >= pen.pixels(_RULED_FROM):
        _rule_tiles(pen, level)
    for key in keys_of_cells(level, pen.area):
        pen.explain(key)


def keys_of_cells(level: Level, area: Area | None = None) -> tuple[Key, ...]:
    ground, name = _ground_of(level), area.name if area else None
    if name not in ground.keys:
        codes, known = ground.codes[cells_in(level, area).slices], _codes_of(grid_of(level).stacks)
        ground.keys[name] = tuple(key for code, key in enumerate(_KEYS, 1) if code in known and code in codes)
    return ground.keys[name]


def draw_obstacles(pen: Pen, level: Level, *, labelled: bool = True, tinted: bool = False) -> None:
    """The true outlines, which the cells only approximate, and how each obstacle is crossed."""
    obstacles = (pen.area or level).obstacles()
    all_doors = [obstacle for obstacle in obstacles if door_of(obstacle.shape)]
    shapes = [obstacle.shape for obstacle in obstacles if obstacle.enabled and not door_of(obstacle.shape)]
    solids = [shape for shape in shapes if isinstance(shape, Shape)]
    crossable = [shape for shape in solids if _crossing_of(shape)]
    pen.lines([pen.outline(shape) for shape in solids if not _crossing_of(shape)], faded(GREY, 0.6))
    pen.lines([pen.outline(shape) for shape in crossable], MINT)
    plain_links = [shape for shape in shapes if isinstance(shape, Link)]
    for link in plain_links:
        links.draw_link(pen, level, link)
    for door in all_doors:
        doors.draw_door(pen, door, tinted=tinted)
    if labelled:
        _draw_tags(pen, level, [(shape.center, _crossing_of(shape)) for shape in crossable], MINT, 0)
        instant = [link for link in plain_links if links.is_instant(level, link)]
        _draw_tags(pen, level, [tag for link in instant for tag in links.tags_of(level, link)], MINT, 16)
        tags = [tag for door in all_doors for tag in _tags_of_door(level, door)]
        _draw_tags(pen, level, tags, doors.SHUT.color, 17)
        if pen.area is None:
            _name_areas(pen, level)


def draw_markers(pen: Pen, level: Level) -> None:
    is_held = pen.holds([marker.position for marker in level.markers])
    if markers := list(compress(level.markers, is_held)):
        pen.lines([pen.outline(marker.shape) for marker in markers if marker.shape], faded(ORANGE, 0.6))
        pen.hoops([marker.position for marker in markers], 4, MARKER.color, 1.5)
        tags = [(marker.position, marker.name or marker.class_) for marker in markers]
        _draw_tags(pen, level, tags, MARKER.color, 15)
        pen.explain(MARKER)


def _crossing_of(shape: Shape) -> str:
    """The name of its traversal, if it has one."""
    traversal = shape.traversal
    if traversal is None or isinstance(traversal, Door):
        return ""
    return traversal if isinstance(traversal, str) else traversal.name


def _tags_of_door(level: Level, door: Obstacle) -> list[tuple[Vec2, str]]:
    shape, lock = door.shape, doors.lock_of(door)
    tags = links.tags_of(level, shape) if isinstance(shape, Link) else [(shape.center, "")]
    return [(point, ", ".join(filter(None, (text, lock)))) for point, text in tags]


def _name_areas(pen: Pen, level: Level) -> None:
    """Each in the wall that follows it, or where there is none, just inside."""
    outward = 11 if pen.camera.y_up else -11
    tags: dict[int, list[tuple[Vec2, str]]] = {outward: [], -outward: []}
    for area in level.areas.values():
        foot = area.origin + Vec2(area.size.x / 2, area.size.y)
        beyond = foot + Vec2(0, level.cell_size / 2)
        has_wall = level.contains(beyond) and level.area_at(beyond) is None
        tags[outward if has_wall else -outward].append((foot, area.name))
    for lift, each in tags.items():
        _draw_tags(pen, level, each, WHITE, lift)


def _draw_tags(pen: Pen, level: Level, tags: list[tuple[Vec2, str]], color: Color, lift: float) -> None:
    shown = [tag for tag in compress(tags, pen.shows([point for point, _ in tags])) if tag[1]]
    if level.tile_size >= pen.pixels(_LABELLED_FROM) or len(shown) <= _MOST_LABELS // 4:
        for point, text in shown[:_MOST_LABELS]:
            pen.label(point, text, color, size=11, lift=lift)


def _ground_of(level: Level) -> _Ground:
    ground = _grounds.get(level)
    if ground is None or ground.version != level.version:
        grid = grid_of(level)
        codes = _codes_of(grid.stacks)[grid.stack_ids]
        ground = _Ground(level.version, Mosaic(codes, _SOLID_COLORS), Mosaic(codes, _TINTS), codes, {})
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
    codes = np.select([fits[key] for key in _KEYS], range(1, len(_KEYS) + 1))
    is_door = (known.table["door"] != stacks.NO_OBSTACLE) & (state != stacks.BLOCKED)
    return np.where(is_door, _DOOR_CODE, codes).astype(np.uint8)


def _rule_tiles(pen: Pen, level: Level) -> None:
    rows, columns = cells_on_screen(pen, level)
    step = max(round(level.tile_size / level.cell_size), 1)
    left, top, right, bottom = cells_in(level, pen.area)
    xs = [x for x in range(columns.start, columns.stop) if x > left and not (x - left) % step]
    ys = [y for y in range(rows.start, rows.stop) if y > top and not (y - top) % step]
    down, across = [[(x, top), (x, bottom)] for x in xs], [[(left, y), (right, y)] for y in ys]
    pen.segments(np.reshape(down + across, (-1, 2)) * level.cell_size + level.origin, faded(NIGHT, 0.16))
