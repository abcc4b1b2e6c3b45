"""Links. One that a body does not travel along is a mark at each end, and no line is drawn across it."""

import numpy as np
from numpy.typing import NDArray

from waymind.core.vec2 import Vec2
from waymind.draw.canvas import Coordinates
from waymind.draw.grids import area_ids_at
from waymind.draw.palette import MINT, NIGHT
from waymind.draw.pen import Key, Pen
from waymind.level.level import Level, grid_of, share_area
from waymind.level.shapes import Link
from waymind.paths import Crossing

LINK = Key("link", "dashes", MINT)
ENTRANCE = Key("instant link", "target", MINT)
EXIT = Key("end of a one-way link", "ring", MINT)

_MARK = 6  # pixels of radius
_FITTING = 1.5  # cells: how far past a body's radius the end of a link may be moved, to where the body fits


def is_instant(level: Level, link: Link) -> bool:
    return link.instant or not share_area(level, link.start, link.end)


def has_instant_links(level: Level) -> bool:
    return bool(grid_of(level).links["is_instant"].any())


def crosses_instantly(level: Level, crossing: Crossing) -> bool:
    shape = crossing.obstacle and crossing.obstacle.shape
    return isinstance(shape, Link) and is_instant(level, shape)


def instant_legs(level: Level, legs: Coordinates, radius: float = 0) -> NDArray[np.bool_]:
    """Which of (n, 2, 2) legs lead into another area, or from one end of an instant link to the other."""
    found = np.asarray(area_ids_at(level, legs[:, 0]) != area_ids_at(level, legs[:, 1]))
    if not has_instant_links(level):
        return found
    grid = grid_of(level)
    links = grid.links[grid.links["is_instant"]]
    cells = np.stack([links[name] for name in ("start_x", "start_y", "end_x", "end_y")], axis=1)
    ends = cells.reshape(-1, 2, 2) * level.cell_size + level.origin
    ends = np.concatenate([ends, ends[~links["one_way"], ::-1]])
    ends = ends[area_ids_at(level, ends[:, 0]) == area_ids_at(level, ends[:, 1])]
    slack = np.minimum(radius + _FITTING * level.cell_size, np.hypot(*(ends[:, 0] - ends[:, 1]).T) / 2)
    misses = np.linalg.norm(legs[:, None] - ends, axis=3).max(axis=2)
    return np.asarray(found | (misses < slack).any(axis=1))


def draw_link(pen: Pen, level: Level, link: Link) -> None:
    if not is_instant(level, link):
        pen.segments([link.start, link.end], LINK.color, 1.5, dashed=True)
        pen.dots([link.start] if link.one_way else [link.start, link.end], 3.5, LINK.color)
        tail = link.end - (link.end - link.start).normalized() * pen.pixels(8)
        pen.arrows(tail, link.end, LINK.color, 1.5, 8)
        pen.explain(LINK)
        return
    for point, key in (link.start, ENTRANCE), (link.end, EXIT if link.one_way else ENTRANCE):
        if pen.holds(point)[0]:
            pen.dots(point, _MARK, NIGHT)
            pen.hoops(point, _MARK, key.color, 1.5)
            if key is ENTRANCE:
                pen.dots(point, _MARK / 2, key.color)
            pen.explain(key)


def tags_of(level: Level, link: Link) -> list[tuple[Vec2, str]]:
    """For each end of an instant link, the area at the other. Within one area, the link's name pairs them."""
    first, last = level.area_at(link.start), level.area_at(link.end)
    if first is None or last is None or first is last:
        return [(link.start, link.name), (link.end, link.name)]
    return [(link.start, f"to {last.name}"), (link.end, f"{'from' if link.one_way else 'to'} {first.name}")]
