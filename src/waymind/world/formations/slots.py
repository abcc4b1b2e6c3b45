"""Moves the slots that are in a wall, or beyond one, to the nearest room on the goal's side."""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Flags, FloatGrid, Floats, Points
from waymind.core.jit import helper, kernel
from waymind.core.planar import Pair, norm
from waymind.paths.planner import Lattice, Planner, Profile
from waymind.paths.reachability import can_slide

_DETOUR_CELLS = 1.5  # that the walk from the centre to a slot may take, besides the grid's own
_GRID_SHARE = 1.09  # how much longer than a straight line a walk from node to node may be
_SPACING = 1.1  # between a slot that is moved and any other, in their radii together


class _Walks(NamedTuple):
    """The cost of walking from the centre to each node of a rectangle of cells."""

    costs: FloatGrid
    left: float  # where its first node is
    top: float
    center_x: float  # the node that the walks start from
    center_y: float


def fit_slots(planner: Planner, profile: Profile, center: Pair, slots: Points, radii: Floats) -> None:
    """Change them in place. `profile` is that of the widest body."""
    is_placed = np.zeros(len(slots), np.bool_)
    if _mark_plain(planner.lattice(profile), *center, slots, radii, is_placed):
        return
    # Were they all in one file, the walk would still reach to its end.
    farthest = np.hypot(*(slots - center).T).max()
    limit = _GRID_SHARE * farthest + 3.0 * radii[~is_placed].sum() ** 0.75 + 4.0
    crossing = _by_distance(planner, profile)
    walking = crossing._replace(abilities=0) if len(planner.lattice(profile).hops) else crossing
    for profile in dict.fromkeys([walking, crossing]):  # beyond a fence, only if this side is too small
        cost = limit * planner.lattice(profile).least_cost
        cells, costs = planner.spread(profile, *center, cost, keeps_to_area=True)
        if len(cells) >= (np.ceil(2.0 * _SPACING * radii) ** 2).sum():
            break
    if len(cells):
        low, offset = np.array([axis.min() for axis in cells.T]), planner.lattice(profile).offset
        grid = np.full(([axis.max() for axis in cells.T] - low + 1)[::-1], math.inf)
        grid[cells[:, 1] - low[1], cells[:, 0] - low[0]] = costs / planner.lattice(profile).least_cost
        left, top = (low + offset).tolist()
        walks = _Walks(grid, left, top, *(cells[costs.argmin()] + offset).tolist())
        _fit(planner.lattice(profile), walks, slots, radii, is_placed)
    else:
        slots[~is_placed] = center


def _by_distance(planner: Planner, profile: Profile) -> Profile:
    """The profile to which all ground that it may use costs the same, so that a cost is a length."""
    own, terrains = dict(profile.costs), planner.grid.stacks.terrains
    barred = {terrain.name for terrain in terrains if own.get(terrain.name, terrain.cost) == math.inf}
    even = {t.name: 1.0 for t in terrains if t.name not in barred and own.get(t.name, t.cost) != 1.0}
    return profile._replace(costs=tuple(sorted((own | even).items())))


@kernel
def _mark_plain(lattice: Lattice, x: float, y: float, slots: Points, radii: Floats, is_placed: Flags) -> bool:
    """Mark those that can be walked to straight from the centre. Returns whether all can."""
    are_all = True
    for index in range(len(slots)):
        is_placed[index] = can_slide(lattice, radii[index], x, y, slots[index, 0], slots[index, 1])
        are_all &= is_placed[index]
    return are_all


@kernel
def _fit(lattice: Lattice, walks: _Walks, slots: Points, radii: Floats, is_placed: Flags) -> None:
    for index in range(len(slots)):
        x, y = slots[index, 0], slots[index, 1]
        column, row = _nearest_node(walks, x, y)
        if not is_placed[index] and _detour(walks, column, row) <= _DETOUR_CELLS:  # behind a tree, say
            is_placed[index] = can_slide(lattice, radii[index], walks.left + column, walks.top + row, x, y)
    for index in range(len(slots)):
        if not is_placed[index]:
            slots[index, 0], slots[index, 1] = _nearest_room(walks, slots, radii, is_placed, index)
            is_placed[index] = True


@helper
def _nearest_node(walks: _Walks, x: float, y: float) -> tuple[int, int]:
    rows, columns = walks.costs.shape
    column, row = (
        min(max(x - walks.left + 0.5, 0.0), columns - 1),
        min(max(y - walks.top + 0.5, 0.0), rows - 1),
    )
    return int(column), int(row)


@helper
def _detour(walks: _Walks, column: int, row: int) -> float:
    straight = norm(walks.left + column - walks.center_x, walks.top + row - walks.center_y)
    return max(float(walks.costs[row, column]) - _GRID_SHARE * straight, 0.0)


@helper
def _nearest_room(walks: _Walks, slots: Points, radii: Floats, is_placed: Flags, index: int) -> Pair:
    """The free node nearest to a slot, ring by ring, with any detour from the centre counted double."""
    rows, columns = walks.costs.shape
    from_x, from_y = slots[index, 0], slots[index, 1]
    own_column, own_row = _nearest_node(walks, from_x, from_y)
    best_x, best_y, least = walks.center_x, walks.center_y, math.inf
    for ring in range(max(rows, columns)):
        if ring - 1 > least:
            break
        for row in range(max(own_row - ring, 0), min(own_row + ring + 1, rows)):
            for column in range(
                own_column - ring, own_column + ring + 1, 1 if abs(row - own_row) == ring else 2 * ring
            ):
                if 0 <= column < columns and walks.costs[row, column] < math.inf:
                    x, y = walks.left + column, walks.top + row
                    cost = norm(x - from_x, y - from_y) + 2.0 * _detour(walks, column, row)
                    if cost < least and _has_room(slots, radii, is_placed, index, x, y):
                        best_x, best_y, least = x, y, cost
    return best_x, best_y


@helper
def _has_room(slots: Points, radii: Floats, is_placed: Flags, index: int, x: float, y: float) -> bool:
    for other in range(len(slots)):
        reach = _SPACING * (radii[index] + radii[other])
        if is_placed[other] and (slots[other, 0] - x) ** 2 + (slots[other, 1] - y) ** 2 < reach * reach:
            return False
    return True
