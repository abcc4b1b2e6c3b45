"""Chooses where a member goes next: where much is likely, the walk is short, and no other is bound."""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Floats, Longs, Points
from waymind.core.jit import helper, kernel, trusting
from waymind.motion.bodies import NOBODY
from waymind.paths.planner import NO_ENDS, WALKING_RULES
from waymind.world.perception.sensors import Sensors
from waymind.world.searches.ground import Ground, cells_near, is_unsearched, unsearched_cells, weight_of
from waymind.world.searches.looking import Scenery, could_see, scenery_of
from waymind.world.searches.searchers import Errand
from waymind.world.store.state import State

_CHOICE_TILES = 12.0  # how much farther than it must a member thinks of going
_SETTING_OUT_TILES = 4.0  # added to every walk, or the next cell would always win
_PATCH_TILES = 2  # to each side of a cell: what is likely to be seen along with it
_APART_TILES = 8.0  # another's focus makes all that is nearer than this less worth while
_CROWDED_SHARE = 0.02  # of its worth, that is left to the focus itself
_EARLY_SHARE = 0.1  # of its weight, that a cell has before the target can have got there


class Reached(NamedTuple):
    """The nodes that a member can walk to."""

    nodes: Longs
    costs: Floats
    offset: float  # from a cell's low corner to its node


def choose_errand(
    state: State, sensors: Sensors, slot: int, ground: Ground, front: float, taken: Points
) -> Errand | None:
    """`taken` holds the members' foci. Returns `None` if it can get to see nothing more."""
    planner, scenery, body = state.plan_options.planner, scenery_of(state.grid), state.tables.bodies[slot]
    options = state.plan_options[state.tables.routes[slot]["body_options_id"]]
    lattice, start = planner.lattice(options.profile(planner)), (body["x"], body["y"])
    if body["crossing"]:
        start = state.tables.crossings[slot]["exit_x"], state.tables.crossings[slot]["exit_y"]

    def flood(limit: float, ends: Longs = NO_ENDS) -> Reached:
        nodes, costs, _, _ = planner.flood(lattice, WALKING_RULES, start, limit, ends)
        return Reached(nodes, costs, lattice.offset)

    def errand(reached: Reached, index: int, cell: int) -> Errand:
        row, column = divmod(cell, lattice.columns)
        y, x = divmod(reached.nodes.item(index), lattice.columns)
        lookout = x + lattice.offset, y + lattice.offset
        return Errand(column + 0.5, row + 0.5, *lookout, reached.costs.item(index))

    leeway = _CHOICE_TILES * scenery.tile
    reached = flood(leeway)
    best = best_place(ground, scenery, reached, front, taken)
    if best == NOBODY:
        rows, columns = unsearched_cells(ground, scenery.states).nonzero()
        if not len(rows):
            return None
        ends = (rows + ground.top) * lattice.columns + columns + ground.left
        reached = flood(math.inf, ends)
        nearest = float(reached.costs[np.isin(reached.nodes, ends)].min(initial=math.inf))
        if nearest == math.inf:  # what is left lies beyond a pit, or bars, or a gap that is too narrow for it
            index, cell = nearest_lookout(ground, scenery, reached, sensors, slot, _eye_on_foot(state, slot))
            return None if index == NOBODY else errand(reached, index, cell)
        reached = flood(nearest + leeway)
        best = best_place(ground, scenery, reached, front, taken)
    return errand(reached, best, reached.nodes.item(best))


def _eye_on_foot(state: State, slot: int) -> float:
    """The height of its eye once it is off any crossing."""
    body = state.tables.bodies[slot]
    return float(body["crouch_height"] if body["crouching"] else body["height"])


@kernel
@trusting
def best_place(ground: Ground, scenery: Scenery, reached: Reached, front: float, taken: Points) -> int:
    """The index of the unsearched node that is most worth the walk, or `NOBODY`."""
    best, most = NOBODY, -1.0
    for index in range(len(reached.nodes)):
        row, column = divmod(reached.nodes[index], scenery.states.shape[1])
        if is_unsearched(ground, scenery.states, column, row):
            # The root keeps a lone cell from being left for a long walk back.
            worth = math.sqrt(_weight_round(ground, scenery, column, row, front))
            worth *= _share_left(taken, column + 0.5, row + 0.5, _APART_TILES * scenery.tile)
            worth /= reached.costs[index] + _SETTING_OUT_TILES * scenery.tile
            if worth > most:
                best, most = index, worth
    return best


@helper
def _weight_round(ground: Ground, scenery: Scenery, column: int, row: int, front: float) -> float:
    """The weights of the unsearched cells in a patch, a tile apart."""
    total, stride = 0.0, max(int(scenery.tile), 1)
    for down in range(-_PATCH_TILES, _PATCH_TILES + 1):
        for across in range(-_PATCH_TILES, _PATCH_TILES + 1):
            x, y = column + across * stride, row + down * stride
            if is_unsearched(ground, scenery.states, x, y):
                walk = ground.walks[y - ground.top, x - ground.left]
                total += weight_of(walk, scenery.tile) * (1.0 if walk <= front else _EARLY_SHARE)
    return total


@helper
def _share_left(taken: Points, x: float, y: float, apart: float) -> float:
    share = 1.0
    for index in range(len(taken)):
        squared = (taken[index, 0] - x) ** 2 + (taken[index, 1] - y) ** 2
        share *= min(_CROWDED_SHARE + squared / apart**2, 1.0)
    return share


@kernel
@trusting
def nearest_lookout(
    ground: Ground, scenery: Scenery, reached: Reached, sensors: Sensors, slot: int, height: float
) -> tuple[int, int]:
    """The index of the cheapest node from which an unsearched cell can be seen, or `NOBODY`, and the cell."""
    best, best_cell, least = NOBODY, NOBODY, math.inf
    for index in range(len(reached.nodes)):
        if reached.costs[index] < least:
            row, column = divmod(reached.nodes[index], scenery.states.shape[1])
            x, y = column + reached.offset, row + reached.offset
            cell = _cell_in_sight(ground, scenery, sensors, slot, x, y, height)
            if cell != NOBODY:
                best, best_cell, least = index, cell, reached.costs[index]
    return best, best_cell


@helper
def _cell_in_sight(
    ground: Ground, scenery: Scenery, sensors: Sensors, slot: int, x: float, y: float, height: float
) -> int:
    left, top, right, bottom = cells_near(ground, x, y, sensors[slot].radius)
    for row in range(top, bottom):
        for column in range(left, right):
            if is_unsearched(ground, scenery.states, column, row):
                if could_see(scenery, sensors[slot], x, y, height, column, row):
                    return int(row * scenery.states.shape[1] + column)
    return NOBODY
