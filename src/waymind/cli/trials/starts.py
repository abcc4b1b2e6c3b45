"""Where the crowd of a trial starts."""

import contextlib
from collections.abc import Iterator

import numpy as np

import waymind as wm
from waymind.cli.trials.places import centers_of
from waymind.core.arrays import BoolGrid, Points
from waymind.level.body import DEFAULT_BODY, radius_in_cells
from waymind.level.level import grid_of

_ON_FOOT = wm.Body(abilities=(), opens_doors=False)
_GROWTH = 1.25
_MOST_TO_A_TILE = 2  # more than the densest packing, so there is no need to try


def starts_on(level: wm.Level, ground: BoolGrid, exits: BoolGrid, count: int, seed: int) -> Points:
    """Random points on the ground, at which no bodies overlap. If it is too small, they spill round it."""
    frame = grid_of(level).frame
    spacing = 2 * radius_in_cells(DEFAULT_BODY, frame) * frame.cell_size
    for room in _ever_wider(level, ground, exits, count):
        if count <= _MOST_TO_A_TILE * np.count_nonzero(room) / frame.cells_per_tile**2:
            with contextlib.suppress(wm.InputError):
                return level.random_points(count, seed, inside=room, spacing=spacing)
    raise wm.InputError(f"there is no room for {count} agents at --from, or on the ground that it leads to")


def _ever_wider(level: wm.Level, ground: BoolGrid, exits: BoolGrid, count: int) -> Iterator[BoolGrid]:
    """The ground, and then more and more of what is nearest by foot: past no wall, fence, door or exit."""
    yield ground
    centers = centers_of(level, np.argwhere(ground)[:, ::-1])
    costs = wm.Pathfinder(level).flow_field(centers, _ON_FOOT, blocked=exits).costs
    ranked = np.sort(costs[np.isfinite(costs)])
    cells = max(len(centers), count * (level.tile_size / level.cell_size) ** 2)
    while (cells := cells * _GROWTH) < len(ranked):
        yield ground | (costs <= ranked[int(cells)])
    yield ground | np.isfinite(costs)
