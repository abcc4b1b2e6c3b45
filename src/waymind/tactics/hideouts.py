"""The search for cover, in cell units and unchecked. A threat is a row of x, y and the height of its eye."""

import math
from typing import TypeAlias

import numpy as np

from waymind.core.arrays import Flags, FloatGrid, IntGrid, Record, Table, new_table
from waymind.level.body import Body
from waymind.level.directions import DX, DY
from waymind.level.grid import Grid
from waymind.level.rects import Rect, grown, slices_within
from waymind.paths.planner import Lattice, Planner
from waymind.sight.fov import Eye, view_from
from waymind.sight.fov_masks import beside_any, firing_points
from waymind.tactics.sightlines import NO_EYE, first_seen

NO_THREAT = NO_EYE


class HideoutRow(Record):
    x: float
    y: float
    cost: float
    must_crouch: bool
    threat: int  # the one that it can fire at
    fire_x: float
    fire_y: float


Hideouts: TypeAlias = Table[HideoutRow]


def find_hideouts(
    planner: Planner, body: Body, start: tuple[float, float], threats: FloatGrid, limit: float
) -> Hideouts:
    """The nodes behind cover that no threat sees at crouching height, cheapest first."""
    grid, profile = (
        planner.grid,
        planner.profile(body)._replace(keys=None),
    )  # a door that it opened would hide nothing
    cells, costs = planner.spread(profile, *start, limit)
    if not len(cells):
        return new_table(HideoutRow, 0)
    lattice = planner.lattice(profile)
    places = cells.astype(np.float64) + lattice.offset
    kept = np.flatnonzero(_are_behind_cover(grid, cells, lattice.width // 2, threats, body.crouch_height))
    kept = kept[first_seen(grid, places[kept], body.crouch_height, threats) == NO_THREAT]
    kept = kept[np.lexsort((*cells[kept].T, costs[kept]))]
    places = places[kept]

    hideouts = new_table(HideoutRow, len(kept))
    hideouts["x"], hideouts["y"] = hideouts["fire_x"], hideouts["fire_y"] = places.T
    hideouts["cost"], hideouts["threat"] = costs[kept], first_seen(grid, places, body.height, threats)
    hideouts["must_crouch"] = hideouts["threat"] != NO_THREAT
    _find_steps_out(grid, lattice, hideouts, body.height, threats)
    return hideouts


def _are_behind_cover(grid: Grid, cells: IntGrid, margin: int, threats: FloatGrid, height: float) -> Flags:
    """Which cells are a firing point against some threat, or as near to one as a wide body gets."""
    rect = grown(Rect(*cells.min(axis=0).tolist(), *(cells.max(axis=0) + 1).tolist()), margin)
    behind = np.zeros(rect.shape, np.bool_)
    for x, y, eye_height in threats.tolist():
        radius = math.hypot(max(x - rect.left, rect.right - x), max(y - rect.top, rect.bottom - y)) + 2
        patch = firing_points(view_from(grid, Eye(x, y, eye_height, height, 0.0, 360.0, radius)), rect)
        behind[slices_within(rect, patch.rect)] |= patch.mask
    for _ in range(margin):
        behind |= beside_any(behind)
    return behind[cells[:, 1] - rect.top, cells[:, 0] - rect.left]


def _find_steps_out(
    grid: Grid, lattice: Lattice, hideouts: Hideouts, height: float, threats: FloatGrid
) -> None:
    """For those that see no threat, find the nearest node that does, straight or diagonally within a tile."""
    directions = np.repeat([0, 2, 4, 6, 1, 3, 5, 7], len(hideouts))
    owners = np.tile(np.arange(len(hideouts)), 8)
    places = np.column_stack([hideouts["x"], hideouts["y"]])[owners]
    for _ in range(max(round(grid.frame.cells_per_tile), 1)):
        columns, rows = places.astype(np.int64).T
        can_move = lattice.nodes["moves"][rows * lattice.columns + columns] >> directions & 1 == 1
        goes_on = can_move & (hideouts["threat"][owners] == NO_THREAT)
        directions, owners = directions[goes_on], owners[goes_on]
        places = places[goes_on] + np.column_stack([DX[directions], DY[directions]])
        seen = first_seen(grid, places, height, threats)
        clear = np.flatnonzero(seen != NO_THREAT)
        solved, firsts = np.unique(owners[clear], return_index=True)
        hideouts["threat"][solved] = seen[clear[firsts]]
        hideouts["fire_x"][solved], hideouts["fire_y"][solved] = places[clear[firsts]].T
