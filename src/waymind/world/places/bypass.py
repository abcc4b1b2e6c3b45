"""Finds a route to room in range for one that its own gathering has cut off, round those who are at rest.

The level's lattice is too coarse for the gaps between bodies, so this is a breadth-first search of its own,
on a fine one round the walker.
"""

from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Ints, Longs, Record, Table, new_table
from waymind.core.jit import helper, inlined
from waymind.core.planar import norm
from waymind.level.clearance import squared_distance_to_segment
from waymind.level.directions import DX, DY
from waymind.level.walls import Walls
from waymind.motion.bodies import NOBODY
from waymind.motion.wall_collision import pushed_out
from waymind.paths.reachability import can_slide
from waymind.world import lifecycle
from waymind.world.navigation.range_survey import would_fulfil
from waymind.world.places.index import ClaimRow, add_claim, find_claims, hand_over
from waymind.world.places.packing import Site, count_work
from waymind.world.store.lives import is_resting
from waymind.world.store.places import IN_RANGE, NO_PLACE, note_no_bypass
from waymind.world.store.progress import forget_stall
from waymind.world.store.routes import Waypoints, set_route, write_waypoint
from waymind.world.store.tables import Tables, rows_of

LONGEST_BYPASS = 160  # in waypoints
_STEP_RADII = 0.5
_REACH = 40  # steps from the walker
_SIDE = 2 * _REACH + 1
_ROOT = _REACH * _SIDE + _REACH
_LONGEST_LEG_RADII = 3.5  # so short that avoidance takes it on trust
_UNSEEN = -1  # in place of a node's parent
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
    end = _search(site, tables, scratch)
    if end == _UNSEEN:
        note_no_bypass(agent.place)
        return
    x, y, kind = scratch.nodes[end].x, scratch.nodes[end].y, agent.place.kind + 0
    if not _is_room(site, scratch.nodes[end]):
        x, y = agent.place.x, agent.place.y
    hand_over(site.lookup, add_claim(site.lookup, x, y, agent.body.radius, kind), agent.slot)
    lifecycle.take_place(agent, kind, x, y, now)
    lifecycle.drop_route(agent)
    forget_stall(agent.progress)
    used[0] += _lay_route(site, tables, scratch, end, waypoints, used[0])


@helper
def _search(site: Site, tables: Tables, scratch: BypassScratch) -> int:
    """Returns the nearest node that is room in range or a step from its place, or else `_UNSEEN`."""
    body, (nodes, queue) = site.agent.body, scratch
    for node in nodes:
        node.parent = _UNSEEN
    root = nodes[_ROOT]
    root.x, root.y, root.parent, root.steps = body.x, body.y, _ROOT, 0
    queue[0], done, count = _ROOT, 0, 1
    while done < count:
        current, done = queue[done] + 0, done + 1
        node = nodes[current]
        if _is_room(site, node) or _leads_to_place(site, tables, node):
            return int(current)
        for move in range(8 if node.steps < LONGEST_BYPASS - 2 else 0):
            direction = 2 * (move % 4) + move // 4  # the straight ones first
            column, row = current % _SIDE + DX[direction], current // _SIDE + DY[direction]
            if (
                0 <= column < _SIDE
                and 0 <= row < _SIDE
                and _try_to_reach(site, tables, nodes, current, column, row)
            ):
                queue[count] = row * _SIDE + column
                count += 1
        count_work(site.packing, 3)
    return _UNSEEN


@inlined
def _try_to_reach(
    site: Site, tables: Tables, nodes: Table[BypassNodeRow], parent: int, column: int, row: int
) -> bool:
    """A node that is all but clear of the walls is moved off them, so that no corridor is missed."""
    body, node = site.agent.body, nodes[row * _SIDE + column]
    if node.parent != _UNSEEN:
        return False
    step = _STEP_RADII * body.radius
    aim_x, aim_y = body.x + (column - _REACH) * step, body.y + (row - _REACH) * step
    x, y, _ = pushed_out(Walls(site.where.ground.states, False), aim_x, aim_y, body.radius)
    if norm(x - aim_x, y - aim_y) > 0.75 * step or not _can_step(site, tables, nodes[parent], x, y, _BERTH):
        return False
    node.x, node.y, node.parent, node.steps = x, y, parent, nodes[parent].steps + 1
    return True


@helper
def _can_step(site: Site, tables: Tables, node: BypassNodeRow, x: float, y: float, berth: float) -> bool:
    """Whether a move is clear of walls, and either keeps a berth from each body at rest or leaves it."""
    index, nearby, radius = site.lookup, site.packing.nearby, site.agent.body.radius
    dx, dy = x - node.x, y - node.y
    for at in range(find_claims(index, node.x, node.y, radius + norm(dx, dy), berth, nearby)):
        claim = index.claims[nearby[at]]
        to_x, to_y = claim.x - node.x, claim.y - node.y
        least = min(berth * (radius + claim.radius), norm(to_x, to_y) - 1e-9)
        if squared_distance_to_segment(to_x, to_y, dx, dy) < least**2 and _stays_put(site, tables, claim):
            return False
    return can_slide(site.where.reachability.lattice, 0.97 * radius, node.x, node.y, x, y)


@helper
def _stays_put(site: Site, tables: Tables, claim: ClaimRow) -> bool:
    if claim.slot == NOBODY or claim.slot == site.agent.slot:
        return False
    other = rows_of(tables, claim.slot)
    return other.place.kind == NO_PLACE or is_resting(other.life)


@helper
def _is_room(site: Site, node: BypassNodeRow) -> bool:
    """Whether a node is in range, and nobody else's."""
    agent, index, nearby = site.agent, site.lookup, site.packing.nearby
    if agent.place.kind != IN_RANGE or not would_fulfil(agent, site.where, node.x, node.y):
        return False
    for at in range(find_claims(index, node.x, node.y, agent.body.radius, 1.0, nearby)):
        if index.claims[nearby[at]].slot != agent.slot:
            return False
    return True


@helper
def _leads_to_place(site: Site, tables: Tables, node: BypassNodeRow) -> bool:
    """Whether it is a short straight walk from a node to the agent's own place, which may be a tight fit."""
    place = site.agent.place
    is_near = norm(place.x - node.x, place.y - node.y) <= 2.0 * site.agent.body.radius
    return is_near and _can_step(site, tables, node, place.x, place.y, 1.0)


@helper
def _lay_route(
    site: Site, tables: Tables, scratch: BypassScratch, end: int, waypoints: Waypoints, first: int
) -> int:
    """Write the path to the agent's place at `first`, pulled taut. Returns the count of waypoints."""
    agent, (nodes, bends) = site.agent, scratch
    count, x, y, node = 0, agent.place.x, agent.place.y, end
    while node != _ROOT:
        before = nodes[nodes[node].parent]
        is_short = norm(before.x - x, before.y - y) <= _LONGEST_LEG_RADII * agent.body.radius
        if not (is_short and _can_step(site, tables, before, x, y, _BERTH)):
            bends[count], x, y = node, nodes[node].x, nodes[node].y
            count += 1
        node = nodes[node].parent
    for index in range(count):
        bend = nodes[bends[count - 1 - index]]
        write_waypoint(waypoints[first + index], bend.x, bend.y)
    write_waypoint(waypoints[first + count], agent.place.x, agent.place.y)
    set_route(agent.route, waypoints, first, count + 1, True)
    return count + 1
