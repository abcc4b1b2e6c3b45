"""The places that `--from` and `--to` name, and the ground that each stands for."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

import waymind as wm
from waymind.core.arrays import BoolGrid, Longs, Points
from waymind.level.level import grid_of
from waymind.level.obstacles import cells_of, cells_under
from waymind.level.rects import Rect, grown, overlap
from waymind.level.shapes import Shape, name_test
from waymind.level.stacks import FREE

_MOST_NAMES = 12  # in an error


class Place(NamedTuple):
    goal: Shape | wm.Obstacle
    cells: Longs  # (n, 2): the column and row of each free cell that counts as being there
    within: float = 0.0  # how near to a solid goal is there


def places_named(level: wm.Level, patterns: Sequence[str], option: str) -> list[Place]:
    """The markers of these names or classes, and the obstacles of these names. Each pattern must match."""
    named: list[tuple[Sequence[str], Shape | wm.Obstacle]] = [
        ((marker.name, marker.class_), _shape_of(marker, level.tile_size)) for marker in level.markers
    ]
    named += [((each.name,), each) for each in level.obstacles() if isinstance(each.shape, Shape)]
    places: dict[int, Place] = {}
    for pattern in patterns:
        test = name_test(pattern, option)
        matches = [index for index, (names, _) in enumerate(named) if any(map(test, filter(None, names)))]
        if not matches:
            known = _listed(name for names, _ in named for name in names)
            raise wm.InputError(f"{option} {pattern!r} matches no marker or obstacle: the level has {known}")
        for index in matches:
            places[index] = _place_at(level, named[index][1])
            if not len(places[index].cells):
                raise wm.InputError(f"{option} {pattern!r} matches a place with no free ground at or by it")
    return [places[index] for index in sorted(places)]


def mask_of(level: wm.Level, places: Iterable[Place]) -> BoolGrid:
    mask = np.zeros((level.rows, level.columns), np.bool_)
    for place in places:
        mask[place.cells[:, 1], place.cells[:, 0]] = True
    return mask


def centers_of(level: wm.Level, cells: Longs) -> Points:
    return np.asarray((cells + 0.5) * level.cell_size + level.origin)


def cells_at(level: wm.Level, points: Points) -> tuple[Longs, Longs]:
    """The rows and the columns of (n, 2) points, to index a grid with."""
    cells = ((points - level.origin) // level.cell_size).clip(0, (level.columns - 1, level.rows - 1))
    columns, rows = cells.astype(np.int64).T
    return rows, columns


def _shape_of(marker: wm.Marker, tile: float) -> Shape:
    """One that is smaller than a tile becomes a tile, or a crowd would jam on the marker itself."""
    match marker.shape:
        case wm.Circle(radius=radius) as shape if 2 * radius >= tile:
            return shape
        case wm.Box(points=points) | wm.Polygon(points=points) as shape if np.ptp(points, 0).max() >= tile:
            return shape
    return wm.Box(marker.position, (tile, tile))


def _place_at(level: wm.Level, goal: Shape | wm.Obstacle) -> Place:
    """Its ground is the free cells under it, or if there are none, those within a tile of it."""
    grid = grid_of(level)
    patch = cells_of(goal) if isinstance(goal, wm.Obstacle) else cells_under(goal, grid)
    if patch is None or not patch.mask.any():
        return Place(goal, np.zeros((0, 2), np.int64))
    reach = max(round(level.tile_size / level.cell_size), 1)
    rect = overlap(grown(patch.rect, reach), Rect(0, 0, level.columns, level.rows))
    is_free, is_near = grid.states[rect.slices] == FREE, np.zeros(rect.shape, np.bool_)
    is_near[patch.rect.shifted(-rect.left, -rect.top).slices] = patch.mask
    if is_solid := not (is_near & is_free).any():
        for _ in range(reach):
            wider = np.pad(is_near, 1)
            is_near = is_near | wider[:-2, 1:-1] | wider[2:, 1:-1] | wider[1:-1, :-2] | wider[1:-1, 2:]
    cells = np.argwhere(is_near & is_free)[:, ::-1] + rect[:2]
    return Place(goal, cells, level.tile_size if is_solid else 0.0)


def _listed(names: Iterable[str]) -> str:
    known = sorted(set(filter(None, names)))
    more = f" and {len(known) - _MOST_NAMES} more" if len(known) > _MOST_NAMES else ""
    return ", ".join(map(repr, known[:_MOST_NAMES])) + more or "none with a name"
