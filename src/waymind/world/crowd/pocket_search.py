"""The search for a pocket: the nearest place where a body is off another's route. It writes only scratch."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from waymind.core.arrays import IntGrid, Record, Table, new_table
from waymind.core.jit import helper, inlined
from waymind.core.planar import norm
from waymind.level.clearance import squared_distance_to_segment, sweep_is_clear
from waymind.level.directions import DX, DY
from waymind.motion.bodies import Bodies
from waymind.motion.spatial_hash import QueryScratch, SpatialHash, find_nearest, new_scratch
from waymind.world.navigation.goal_range import Ground
from waymind.world.navigation.route_queries import distance_to_route
from waymind.world.store.lives import YIELDING, LifeRow, makes_way_for
from waymind.world.store.routes import Waypoints
from waymind.world.store.tables import AgentRows
from waymind.world.store.yields import YieldRow

MOST_NODES = 1024
NO_POCKET = -1
HORIZON_RADII = 48.0  # how much of another's route a body clears
_MARGIN = 1.15  # by how much, in the two radii together
_REACH_CELLS = 64
# What a path to a pocket may lead through. Each is tried if the last has failed.
PAST_NOBODY, PAST_ASKER, PAST_ITS_GOAL = range(3)
_CROWD_COST = 3.0  # of stepping where another body stands, in cells


class PocketNodeRow(Record):
    column: int
    row: int
    x: float
    y: float
    cost: float
    parent: int
    done: bool
    forks: bool  # whether three moves or more lead from here


PocketNodes: TypeAlias = Table[PocketNodeRow]


class PocketScratch(NamedTuple):
    """An entry of `node_at` counts only if its node points back at it, so none is ever cleared."""

    nodes: PocketNodes
    node_at: IntGrid
    nearby: QueryScratch


def new_pocket_scratch() -> PocketScratch:
    side = 2 * _REACH_CELLS + 1
    return PocketScratch(
        new_table(PocketNodeRow, MOST_NODES), np.zeros((side, side), np.int32), new_scratch(8)
    )


class YieldRequest(NamedTuple):
    agent: AgentRows  # who is to make way
    asker: AgentRows
    chain_head: AgentRows  # whom the asker is making way for in the end, or else the asker


class Surroundings(NamedTuple):
    """What a search reads, besides the three of its request."""

    waypoints: Waypoints
    ground: Ground
    bins: SpatialHash
    bodies: Bodies
    lives: Table[LifeRow]
    yields: Table[YieldRow]
    now: float


@inlined
def find_pocket(request: YieldRequest, around: Surroundings, scratch: PocketScratch, leads: int) -> int:
    """Dijkstra's search over the places where a body fits. Returns the pocket's node, or `NO_POCKET`.

    If the path leads through the asker, that must back off in turn, which needs a fork with a branch for
    each of them. Beyond the asker's goal, a body is shut in once that has arrived.
    """
    nodes, body, past_asker = scratch.nodes, request.agent.body, leads != PAST_NOBODY
    # A body an even number of cells wide fits best on their corners, and any other on their centres.
    shift = 0.5 * (math.ceil(2.0 * body.radius - 1e-9) % 2)
    left, top = math.floor(body.x - shift), math.floor(body.y - shift)
    root = nodes[0]
    root.column, root.row, root.x, root.y, root.cost, root.parent = -1, -1, body.x, body.y, 0.0, -1
    count, current, oldest_open = 1, 0, 0
    while current != NO_POCKET:
        node = nodes[current]
        node.done, moves = True, 0
        if current and (nodes[node.parent].forks or not past_asker):
            if is_out_of_way(request, around.waypoints, node.x, node.y):
                return current
        for move in range(4):
            column, row = _REACH_CELLS + move % 2, _REACH_CELLS + move // 2
            if current:
                column, row = node.column + DX[2 * move], node.row + DY[2 * move]
            x, y = left + column - _REACH_CELLS + shift, top + row - _REACH_CELLS + shift
            if min(column, row) < 0 or max(column, row) > 2 * _REACH_CELLS:
                continue
            if sweep_is_clear(around.ground.states, node.x, node.y, x, y, body.radius * 0.99):
                moves += 1
                if _may_move(request, around.waypoints, leads, node, x, y):
                    cost = node.cost + _move_cost(request.agent, around, scratch.nearby, node, x, y)
                    count = _relax(scratch, count, current, column, row, x, y, cost)
        node.forks = moves > 2 and current > 0
        current, oldest_open = _cheapest_open(nodes, oldest_open, count)
    return NO_POCKET


@helper
def is_out_of_way(request: YieldRequest, waypoints: Waypoints, x: float, y: float) -> bool:
    """Whether the agent, at (x, y), would be clear of the routes of the asker and of the chain's head."""
    radius = request.agent.body.radius
    for other in (request.asker, request.chain_head):
        if other.slot != request.agent.slot:
            gap = distance_to_route(x, y, other.body, other.route, waypoints, HORIZON_RADII * radius)
            if gap < (radius + other.body.radius) * _MARGIN:
                return False
    return True


@helper
def _may_move(
    request: YieldRequest, waypoints: Waypoints, leads: int, node: PocketNodeRow, x: float, y: float
) -> bool:
    body, asker = request.agent.body, request.asker
    reach = 0.9 * (body.radius + asker.body.radius)
    if leads == PAST_NOBODY and _runs_into(node, x, y, asker.body.x, asker.body.y, reach):
        return False
    is_going_on = asker.route.count > 0 and (asker.life.yielding != YIELDING or asker.yielding.swaps)
    if leads == PAST_ITS_GOAL or not is_going_on:
        return True
    goal = waypoints[asker.route.first + asker.route.count - 1]
    return norm(goal.x - body.x, goal.y - body.y) <= reach or not _runs_into(
        node, x, y, goal.x, goal.y, reach
    )


@helper
def _runs_into(node: PocketNodeRow, to_x: float, to_y: float, x: float, y: float, reach: float) -> bool:
    """Whether a move brings a body nearer to (x, y) than `reach`, and nearer than it was."""
    nearest = math.sqrt(squared_distance_to_segment(x - node.x, y - node.y, to_x - node.x, to_y - node.y))
    return nearest < min(reach, 0.99 * norm(x - node.x, y - node.y))


@inlined
def _move_cost(
    agent: AgentRows, around: Surroundings, nearby: QueryScratch, node: PocketNodeRow, x: float, y: float
) -> float:
    """Its length, and more for each body at its end. Infinite if it runs into one that will not make way."""
    cost = length = norm(x - node.x, y - node.y)
    radius = 0.9 * agent.body.radius
    for index in range(find_nearest(around.bins, agent.slot, x, y, radius, length, nearby)):
        there = around.bins.peers[nearby.nearest[index].peer]
        is_cornered = around.now < around.yields[there.slot].cornered_until
        if not is_cornered and makes_way_for(around.bodies[there.slot], around.lives[there.slot], agent.body):
            cost += _CROWD_COST * (nearby.nearest[index].gap < 0.0)
        elif _runs_into(node, x, y, there.x, there.y, radius + there.radius):
            return math.inf
    return cost


@inlined
def _relax(
    scratch: PocketScratch, count: int, parent: int, column: int, row: int, x: float, y: float, cost: float
) -> int:
    """Offer a path to a place, and return the new number of nodes."""
    known: int = scratch.node_at[row, column]
    if known < count and scratch.nodes[known].column == column and scratch.nodes[known].row == row:
        node = scratch.nodes[known]
        if cost < node.cost:
            node.cost, node.parent = cost, parent
        return count
    if cost == math.inf or count == MOST_NODES:
        return count
    scratch.node_at[row, column] = count
    node = scratch.nodes[count]
    node.column, node.row, node.x, node.y = column, row, x, y
    node.cost, node.parent, node.done = cost, parent, False
    return count + 1


@helper
def _cheapest_open(nodes: PocketNodes, oldest_open: int, count: int) -> tuple[int, int]:
    """That node, and the first that is open. A plain scan: the frontier is small, and ends the list."""
    while oldest_open < count and nodes[oldest_open].done:
        oldest_open += 1
    cheapest = NO_POCKET
    for index in range(oldest_open, count):
        if not nodes[index].done and (cheapest == NO_POCKET or nodes[index].cost < nodes[cheapest].cost):
            cheapest = index
    return cheapest, oldest_open
