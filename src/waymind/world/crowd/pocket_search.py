"""The search for a pocket: the nearest place where a body is out of another's way."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from waymind.core.arrays import ByteGrid, IntGrid, Layout, Row, Table, record
from waymind.core.jit import helper, inlined
from waymind.core.planar import norm
from waymind.level.clearance import squared_distance_to_segment, sweep_is_clear
from waymind.motion.spatial_hash import Bins, Scratch, find_nearest, new_scratch
from waymind.world.navigation.route_geometry import can_make_way, distance_to_way
from waymind.world.store.tables import YIELDING, Tables, Waypoints

MOST_NODES = 1024
HORIZON = 48.0  # how much of another's way a body clears, in its own radii
MARGIN = 1.15  # by how much, in the two radii together
_REACH = 64  # cells
_CROWD_COST = 3.0  # of stepping where another body stands, in cells

NODE = record(
    column=np.int64,
    row=np.int64,
    x=np.float64,
    y=np.float64,
    cost=np.float64,
    parent=np.int64,
    done=np.bool_,
    forks=np.bool_,  # whether three ways or more meet here
)


class Pockets(NamedTuple):
    """Scratch. An entry of `node_at` counts only if its node points back at it, so none is ever cleared."""

    nodes: Annotated[Table, Layout(NODE)]
    node_at: IntGrid
    nearby: Scratch


def new_pockets() -> Pockets:
    side = 2 * _REACH + 1
    return Pockets(np.zeros(MOST_NODES, NODE), np.zeros((side, side), np.int32), new_scratch(2))


class Scene(NamedTuple):
    """All that making way looks at."""

    tables: Tables
    waypoints: Waypoints
    states: ByteGrid
    bins: Bins
    pockets: Pockets


@inlined
def find_pocket(scene: Scene, slot: int, asker: int, past_asker: bool) -> int:
    """Dijkstra's search over the places where a body fits. Returns the pocket's node, or -1.

    With `past_asker` the way may lead through the asker, who must then back off in turn. That needs a
    fork, with a branch for each of them.
    """
    nodes, body = scene.pockets.nodes, scene.tables.bodies[slot]
    # A body an even number of cells wide fits best on their corners, and any other on their centres.
    shift = 0.5 * (math.ceil(2.0 * body.radius - 1e-9) % 2)
    left, top = math.floor(body.x - shift), math.floor(body.y - shift)
    root = nodes[0]
    root.column, root.row, root.x, root.y, root.cost, root.parent = -1, -1, body.x, body.y, 0.0, -1
    count, current, oldest_open = 1, 0, 0
    while current >= 0:
        node = nodes[current]
        node.done, ways = True, 0
        if current and (nodes[node.parent].forks or not past_asker):
            if is_out_of_way(scene.tables, scene.waypoints, slot, asker, node.x, node.y):
                return current
        for way in range(4):
            column, row = _REACH + way % 2, _REACH + way // 2
            if current:
                column, row = node.column + (1, 0, -1, 0)[way], node.row + (0, 1, 0, -1)[way]
            x, y = left + column - _REACH + shift, top + row - _REACH + shift
            if min(column, row) < 0 or max(column, row) > 2 * _REACH:
                continue
            if sweep_is_clear(scene.states, node.x, node.y, x, y, body.radius * 0.99):
                ways += 1
                cost = node.cost + _step_cost(scene, slot, asker, past_asker, node, x, y)
                count = _relax(scene.pockets, count, current, column, row, x, y, cost)
        node.forks = ways > 2 and current > 0
        current, oldest_open = _cheapest_open(nodes, oldest_open, count)
    return -1


@helper
def is_out_of_way(tables: Tables, waypoints: Waypoints, slot: int, asker: int, x: float, y: float) -> bool:
    """Whether a body at (x, y) would be clear of the asker's way, and of the way of whom that serves."""
    body = tables.bodies[slot]
    theirs = tables.courtesies[asker]
    for other in (asker, theirs.patron if theirs.errand == YIELDING else asker):
        if other != slot:
            way = distance_to_way(
                x, y, tables.bodies[other], tables.routes[other], waypoints, HORIZON * body.radius
            )
            if way < (body.radius + tables.bodies[other].radius) * MARGIN:
                return False
    return True


@inlined
def _step_cost(scene: Scene, slot: int, asker: int, past_asker: bool, node: Row, x: float, y: float) -> float:
    tables = scene.tables
    body, other = tables.bodies[slot], tables.bodies[asker]
    reach = 0.9 * (body.radius + other.radius)
    if not past_asker:
        if _runs_into(node, x, y, other.x, other.y, reach):
            return math.inf
        # Beyond the asker's goal, a body would be shut in once the asker has arrived.
        route, courtesy = tables.routes[asker], tables.courtesies[asker]
        if route.count > 0 and (courtesy.errand != YIELDING or courtesy.swaps):
            goal = scene.waypoints[route.first + route.count - 1]
            if norm(goal.x - body.x, goal.y - body.y) > reach and _runs_into(
                node, x, y, goal.x, goal.y, reach
            ):
                return math.inf
    cost = norm(x - node.x, y - node.y)
    for index in range(find_nearest(scene.bins, slot, x, y, 0.9 * body.radius, 0.0, scene.pockets.nearby)):
        there = scene.bins.peers[scene.pockets.nearby.nearest[index].peer].slot
        if not can_make_way(tables.bodies[there], tables.orders[there]):
            return math.inf
        cost += _CROWD_COST
    return cost


@helper
def _runs_into(node: Row, to_x: float, to_y: float, x: float, y: float, reach: float) -> bool:
    """Whether a step brings a body nearer to (x, y) than `reach`, and nearer than it was."""
    nearest = math.sqrt(squared_distance_to_segment(x - node.x, y - node.y, to_x - node.x, to_y - node.y))
    return nearest < min(reach, 0.99 * norm(x - node.x, y - node.y))


@inlined
def _relax(
    pockets: Pockets, count: int, parent: int, column: int, row: int, x: float, y: float, cost: float
) -> int:
    """Offer a way to a place, and return the new number of nodes."""
    known = pockets.node_at[row, column]
    if known < count and pockets.nodes[known].column == column and pockets.nodes[known].row == row:
        node = pockets.nodes[known]
        if cost < node.cost:
            node.cost, node.parent = cost, parent
        return count
    if cost == math.inf or count == MOST_NODES:
        return count
    pockets.node_at[row, column] = count
    node = pockets.nodes[count]
    node.column, node.row, node.x, node.y, node.cost, node.parent, node.done = (
        column,
        row,
        x,
        y,
        cost,
        parent,
        False,
    )
    return count + 1


@helper
def _cheapest_open(nodes: Table, oldest_open: int, count: int) -> tuple[int, int]:
    """A plain scan: the frontier is small, and lies at the end of the list."""
    while oldest_open < count and nodes[oldest_open].done:
        oldest_open += 1
    cheapest = -1
    for index in range(oldest_open, count):
        if not nodes[index].done and (cheapest < 0 or nodes[index].cost < nodes[cheapest].cost):
            cheapest = index
    return cheapest, oldest_open
