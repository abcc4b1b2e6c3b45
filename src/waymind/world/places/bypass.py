"""Finds a route to room in range for one that its own gathering has cut off, round those who are at rest.

The level's lattice is too coarse for the gaps between bodies, so this is a breadth-first search of its own,
on a fine one round the walker.
"""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Ints, Longs, Record, Table, new_table
from waymind.core.jit import helper, inlined
from waymind.core.planar import norm
from waymind.level.directions import DX, DY
from waymind.level.walls import Walls
from waymind.motion.bodies import BodyRow
from waymind.motion.wall_collision import pushed_out
from waymind.paths.reachability import can_slide
from waymind.world import lifecycle
from waymind.world.navigation.place_queries import OVERLAP_SHARE, is_at_place
from waymind.world.navigation.range_survey import would_fulfil
from waymind.world.places.index import add_claim, find_claims, hand_over
from waymind.world.places.packing import Site, count_work
from waymind.world.store.places import IN_RANGE, note_no_bypass
from waymind.world.store.routes import Waypoints, set_route, write_waypoint
from waymind.world.store.tables import AgentRows, Tables, rows_of

LONGEST_BYPASS = 160  # in waypoints
_STEP_RADII = 0.5
_REACH = 40  # steps from the walker
_SIDE = 2 * _REACH + 1
_ROOT = _REACH * _SIDE + _REACH
_UNSEEN, _CLOSED = -1, -2  # in place of a node's parent
_BERTH = 1.05  # that it keeps from a body, in their radii together: a little more than avoidance does


class BypassNodeRow(Record):
    x: float
    y: float
    parent: int
    steps: int


class BypassScratch(NamedTuple):
    nodes: Table[BypassNodeRow]
    queue: Ints


def new_bypass_scratch() -> BypassScratch:
    return BypassScratch(new_table(BypassNodeRow, _SIDE * _SIDE), np.zeros(_SIDE * _SIDE, np.int32))


@helper
def seek_bypass(
    site: Site, tables: Tables, scratch: BypassScratch, waypoints: Waypoints, used: Longs, now: float
) -> None:
    """Send the site's agent to the nearest room that it can get to, or note that there is none."""
    agent = site.agent
    _close_nodes(site, tables, scratch)
    end = _search(site, scratch)
    if end == _UNSEEN:
        note_no_bypass(agent.place)
        return
    x, y, kind = scratch.nodes[end].x, scratch.nodes[end].y, agent.place.kind + 0
    if not _is_room(site, x, y):
        x, y = agent.place.x, agent.place.y
    hand_over(site.lookup, add_claim(site.lookup, x, y, agent.body.radius, kind), agent.slot)
    lifecycle.take_place(agent, kind, x, y, now)
    lifecycle.drop_route(agent)
    used[0] += _lay_route(agent, scratch.nodes, end, waypoints, used[0])


@helper
def _close_nodes(site: Site, tables: Tables, scratch: BypassScratch) -> None:
    """Clear the lattice, and close it where the walker would run into a body that will stay where it is."""
    body = site.agent.body
    for node in scratch.nodes:
        node.parent = _UNSEEN
    for slot in range(len(tables.bodies)):
        other = rows_of(tables, slot)
        if slot != site.agent.slot and (is_at_place(other) or slot == site.agent.order.target):
            _close_round(body, other.body, scratch.nodes)
    count_work(site.packing, len(tables.bodies) // 8)


@helper
def _close_round(body: BodyRow, other: BodyRow, nodes: Table[BypassNodeRow]) -> None:
    step = _STEP_RADII * body.radius
    x, y = (other.x - body.x) / step, (other.y - body.y) / step
    reach = min(_BERTH * (body.radius + other.radius) / step, norm(x, y))
    for row in range(max(math.ceil(y - reach), -_REACH), min(math.floor(y + reach), _REACH) + 1):
        for column in range(max(math.ceil(x - reach), -_REACH), min(math.floor(x + reach), _REACH) + 1):
            if other.solid and norm(column - x, row - y) < reach:
                nodes[_ROOT + row * _SIDE + column].parent = _CLOSED


@helper
def _search(site: Site, scratch: BypassScratch) -> int:
    """Returns the nearest node that is room in range or a step from its place, or else `_UNSEEN`."""
    body, place, (nodes, queue) = site.agent.body, site.agent.place, scratch
    root = nodes[_ROOT]
    root.x, root.y, root.parent, root.steps = body.x, body.y, _ROOT, 0
    queue[0], done, count = _ROOT, 0, 1
    while done < count:
        current, done = queue[done] + 0, done + 1
        node = nodes[current]
        if _is_room(site, node.x, node.y) or _can_step(site, node, place.x, place.y, body.radius):
            return current
        for move in range(8 if node.steps < LONGEST_BYPASS - 2 else 0):
            direction = 2 * (move % 4) + move // 4  # the straight ones first
            column, row = current % _SIDE + DX[direction], current // _SIDE + DY[direction]
            if 0 <= column < _SIDE and 0 <= row < _SIDE and _try_to_reach(site, nodes, current, column, row):
                queue[count] = row * _SIDE + column
                count += 1
        count_work(site.packing, 1)
    return _UNSEEN


@inlined
def _try_to_reach(site: Site, nodes: Table[BypassNodeRow], parent: int, column: int, row: int) -> bool:
    """A node that is all but clear of the walls is moved off them, so that no corridor is missed."""
    body, node = site.agent.body, nodes[row * _SIDE + column]
    if node.parent != _UNSEEN:
        return False
    step = _STEP_RADII * body.radius
    aim_x, aim_y = body.x + (column - _REACH) * step, body.y + (row - _REACH) * step
    x, y, _ = pushed_out(Walls(site.where.ground.states, False), aim_x, aim_y, body.radius)
    if norm(x - aim_x, y - aim_y) > 0.75 * step or not _can_step(site, nodes[parent], x, y, math.inf):
        return False
    node.x, node.y, node.parent, node.steps = x, y, parent, nodes[parent].steps + 1
    return True


@inlined
def _can_step(site: Site, node: BypassNodeRow, x: float, y: float, longest: float) -> bool:
    lattice, radius = site.where.reachability.lattice, 0.9 * site.agent.body.radius
    return norm(x - node.x, y - node.y) <= longest and can_slide(lattice, radius, node.x, node.y, x, y)


@helper
def _is_room(site: Site, x: float, y: float) -> bool:
    """Whether a point is in range, and nobody else's."""
    agent, index, nearby = site.agent, site.lookup, site.packing.nearby
    if agent.place.kind != IN_RANGE or not would_fulfil(agent, site.where, x, y):
        return False
    for at in range(find_claims(index, x, y, agent.body.radius, OVERLAP_SHARE, nearby)):
        if nearby[at] != index.claim_of[agent.slot]:
            return False
    return True


@helper
def _lay_route(
    agent: AgentRows, nodes: Table[BypassNodeRow], end: int, waypoints: Waypoints, first: int
) -> int:
    """Write every third node of the path to the agent's place at `first`. Returns the count of waypoints."""
    count, node = (max(nodes[end].steps, 1) + 2) // 3, end
    write_waypoint(waypoints[first + count - 1], agent.place.x, agent.place.y)
    for index in range(first + count - 2, first - 1, -1):
        node = nodes[nodes[nodes[node].parent].parent].parent
        write_waypoint(waypoints[index], nodes[node].x, nodes[node].y)
    set_route(agent.route, waypoints, first, count)
    return count
