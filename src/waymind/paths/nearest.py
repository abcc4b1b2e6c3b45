"""The path to the nearest of many goals, by one flood from the start."""

import math

import numpy as np

from waymind.core.arrays import ByteGrid, IntGrid, Longs, Points
from waymind.core.errors import LimitError, bad_input
from waymind.core.jit import kernel
from waymind.core.planar import Pair, norm
from waymind.level.area_ids import area_id_at, is_in_area
from waymind.level.clearance import exposed_point, line_is_clear
from waymind.level.level import Level, grid_of
from waymind.paths.graph.lattice import NO_NODE, OPEN, Lattice
from waymind.paths.graph.segments import line_cost
from waymind.paths.graph.snap import snap_points
from waymind.paths.path import Path
from waymind.paths.planner import Planner
from waymind.paths.reach import Tree
from waymind.paths.records import GOAL_BLOCKED, PATH_UNREACHABLE
from waymind.paths.search.job import Rules

_MOST_CELLS = 20_000_000  # in the squares round all the goals
_ROUNDING = 1e-9


def path_to_nearest(
    level: Level, planner: Planner, lattice: Lattice, start: Pair, goals: Points, within: float
) -> Path:
    """`start` and `goals` are in world units and on the level, and `within` is in cells."""
    grid = grid_of(level)
    places, here = grid.frame.many_to_cells(goals, "goals"), grid.frame.to_cells(start, "start")
    ends, owners = _ends_of(lattice, grid.states, grid.stack_ids, places, within)
    spread = planner.flood(lattice, Rules(), here, math.inf if len(ends) else 0.0, ends)
    tree, reached = Tree(level, lattice, spread, start), np.flatnonzero(np.isin(spread.nodes, ends))
    if not len(reached):
        return tree.no_path(PATH_UNREACHABLE if len(ends) or not len(goals) else GOAL_BLOCKED)
    best = reached[spread.costs[reached].argmin()]
    node, cost = int(spread.nodes[best]), float(spread.costs[best])
    last = tree.position(node)
    gap, goal = min((math.dist(last, places[goal]), goal) for goal in owners[ends == node].tolist())
    end = grid.frame.to_world(*last)
    if gap > within:
        end, cost = goals[goal].tolist(), cost + line_cost(lattice, *last, *places[goal].tolist())
    cost += line_cost(lattice, *here, *tree.position(int(spread.nodes[0])))
    path = tree.path(spread.headings, node, float(cost), end)
    path._goal_index = goal
    return path


def _ends_of(
    lattice: Lattice, states: ByteGrid, stack_ids: IntGrid, goals: Points, within: float
) -> tuple[Longs, Longs]:
    """The nodes at which a path may end, and the goal of each: the goal's own node, and those in range."""
    own = np.zeros(len(goals), np.int64)
    snap_points(lattice, goals.copy(), False, own)
    side = 2 * math.ceil(within) + 1
    room = len(goals) * min(side, lattice.columns) * min(side, lattice.rows)
    if room > _MOST_CELLS:
        raise bad_input("the cells within range of all the goals", f"at most {_MOST_CELLS}", room, LimitError)
    found = np.empty((2, room), np.int32)
    count = _list_in_range(lattice, states, stack_ids, goals, within + _ROUNDING, found) if within else 0
    (owners,) = (own != NO_NODE).nonzero()
    return np.concatenate([own[owners], found[0, :count]]), np.concatenate([owners, found[1, :count]])


@kernel
def _list_in_range(
    lattice: Lattice, states: ByteGrid, stack_ids: IntGrid, goals: Points, within: float, found: IntGrid
) -> int:
    """List each open node that is near a goal with no wall between, and that goal. Returns the count."""
    count = 0
    for index in range(len(goals)):
        x, y = goals[index, 0], goals[index, 1]
        area = area_id_at(lattice.area_ids, x, y)
        for row in range(int(max(y - within, 0.0)), int(min(y + within + 1.0, lattice.rows))):
            for column in range(int(max(x - within, 0.0)), int(min(x + within + 1.0, lattice.columns))):
                node, at_x, at_y = (
                    row * lattice.columns + column,
                    column + lattice.offset,
                    row + lattice.offset,
                )
                is_near = norm(at_x - x, at_y - y) <= within and is_in_area(
                    lattice.area_ids, area, at_x, at_y
                )
                if is_near and lattice.nodes[node].flags & OPEN and count < found.shape[1]:
                    goal_x, goal_y = exposed_point(states, stack_ids, x, y, at_x, at_y)
                    if line_is_clear(states, at_x, at_y, goal_x, goal_y):
                        found[0, count], found[1, count] = node, index
                        count += 1
    return count
