"""The geometry of a range: how far a point is from a goal, and whether an order is fulfilled there.

Nothing here changes anything.
"""

import math
from typing import NamedTuple

from waymind.core.arrays import ByteGrid, FloatGrid, IntGrid
from waymind.core.jit import helper, inlined
from waymind.core.planar import Pair, norm, with_length
from waymind.level.area_ids import AreaIds, area_id_at, is_in_area
from waymind.level.clearance import exposed_point, line_is_clear, line_meets_box
from waymind.level.grid import Grid
from waymind.level.stacks import StackTable
from waymind.motion.bodies import NOBODY, Bodies
from waymind.world.store.orders import is_escort
from waymind.world.store.ranges import Edges
from waymind.world.store.state import State
from waymind.world.store.tables import AgentRows

SLACK_RADII = 0.2  # how far out of its range one that has arrived may be, so that it does not flicker
_ARMS_LENGTH = 1.125  # how near a tracked agent is reached, in the two radii together
BESIDE_RADII = 1.25  # how near an obstacle is reached
_HAIR_CELLS = 1e-6
_OVERHANG_CELLS = 0.75  # by which an obstacle's cells may jut out of its shape: less than a wall is thick


class Ground(NamedTuple):
    states: ByteGrid
    open_states: ByteGrid  # with every door open
    area_ids: AreaIds
    stack_ids: IntGrid
    stacks: StackTable
    edges: Edges
    doorways: FloatGrid  # of the doors that will shut
    has_terrain: bool


def ground_of(state: State, grid: Grid) -> Ground:
    """Of the level's grid, or of what an explorer believes."""
    has_terrain = len(grid.stacks.terrains) > 1
    return Ground(
        grid.states,
        grid.open_states,
        grid.area_ids,
        grid.stack_ids,
        grid.stacks.table,
        state.edges.rows,
        state.doorways,
        has_terrain,
    )


@helper
def reach_of(agent: AgentRows, bodies: Bodies) -> float:
    """How far from its goal an agent's range extends: as far as was asked, or as it takes to touch."""
    order, radius = agent.order, agent.body.radius
    if is_escort(order):
        return max(order.within, SLACK_RADII * radius)
    if order.target != NOBODY:
        return max(order.within, _ARMS_LENGTH * (radius + bodies[order.target].radius))
    return max(order.within, BESIDE_RADII * radius) if agent.range.is_obstacle else order.within


@helper
def nearest_of_goal(agent: AgentRows, edges: Edges, x: float, y: float) -> tuple[float, float, float]:
    """The point of the goal's edge that is nearest to (x, y), and the distance: negative from inside."""
    range_ = agent.range
    if range_.count == 0:
        return agent.order.x, agent.order.y, norm(x - agent.order.x, y - agent.order.y)
    near_x, near_y, least, is_inside = 0.0, 0.0, math.inf, False
    for index in range(range_.first, range_.first + range_.count):
        edge = edges[index]
        dx, dy = edge.to_x - edge.x, edge.to_y - edge.y
        share = min(max(((x - edge.x) * dx + (y - edge.y) * dy) / max(dx * dx + dy * dy, 1e-30), 0.0), 1.0)
        distance = norm(edge.x + share * dx - x, edge.y + share * dy - y)
        if distance < least:
            near_x, near_y, least = edge.x + share * dx, edge.y + share * dy, distance
        if (edge.y > y) != (edge.to_y > y) and x < edge.x + (y - edge.y) * dx / dy:
            is_inside = not is_inside  # the even-odd rule
    if is_inside and range_.is_closed:
        return near_x, near_y, -least
    out_x, out_y = with_length(x - near_x, y - near_y, range_.padding)
    return near_x + out_x, near_y + out_y, least - range_.padding


@inlined
def is_in_goal_area(agent: AgentRows, ground: Ground, x: float, y: float) -> bool:
    return is_in_area(ground.area_ids, area_id_at(ground.area_ids, agent.order.x, agent.order.y), x, y)


@helper
def is_in_range(agent: AgentRows, ground: Ground, x: float, y: float, slack: float) -> bool:
    """Whether a point is in a wide range, or within some slack of it. Sight is left to `range_sight`."""
    goal_x, goal_y, gap = nearest_of_goal(agent, ground.edges, x, y)
    if gap > agent.range.reach + slack or not is_in_goal_area(agent, ground, x, y):
        return False
    if gap <= 0.0 or agent.range.through_walls:
        return True
    if len(ground.doorways) and _is_through_doorway(ground.doorways, agent.body.radius, x, y, goal_x, goal_y):
        return False
    if agent.order.in_sight:
        return True
    if agent.range.is_obstacle:  # its own cells are no wall between
        dx, dy = with_length(x - goal_x, y - goal_y, min(gap, _OVERHANG_CELLS))
        if line_is_clear(ground.states, x, y, goal_x + dx, goal_y + dy):
            return True
    goal_x, goal_y = exposed_point(ground.states, ground.stack_ids, goal_x, goal_y, x, y)
    return line_is_clear(ground.states, x, y, goal_x, goal_y)


@helper
def _is_through_doorway(
    doorways: FloatGrid, radius: float, x: float, y: float, goal_x: float, goal_y: float
) -> bool:
    """Whether a door will shut on a body or between it and a goal that is not at that door itself."""
    for index in range(len(doorways)):
        left, top, right, bottom = (
            doorways[index, 0],
            doorways[index, 1],
            doorways[index, 2],
            doorways[index, 3],
        )
        outside = max(max(left - goal_x, goal_x - right), max(top - goal_y, goal_y - bottom))
        by = min(radius, outside - _HAIR_CELLS)
        if by > 0.0 and line_meets_box(x, y, goal_x, goal_y, left - by, top - by, right + by, bottom + by):
            return True
    return False


@inlined
def stands_in_range(agent: AgentRows, ground: Ground, slack: float) -> bool:
    """Whether the body is in its wide range, with the goal in sight if it must be."""
    body, order, range_ = agent.body, agent.order, agent.range
    if range_.count == 0 and (body.x - order.x) ** 2 + (body.y - order.y) ** 2 > (range_.reach + slack) ** 2:
        return False  # as for most, in every step
    return (range_.has_sight or not order.in_sight) and is_in_range(agent, ground, body.x, body.y, slack)


@helper
def pulled_into_range(agent: AgentRows, edges: Edges, x: float, y: float) -> Pair:
    """A point, moved toward the goal as far as it takes to be just inside the range's rim."""
    goal_x, goal_y, gap = nearest_of_goal(agent, edges, x, y)
    reach, inset = agent.range.reach, 0.1 * agent.body.radius
    excess = gap - (max(reach - inset, 0.5 * reach) if reach > 0.0 else -inset)
    if excess <= 0.0 or gap <= 0.0:
        return x, y
    dx, dy = with_length(goal_x - x, goal_y - y, excess)
    return x + dx, y + dy


@helper
def first_aim(agent: AgentRows, edges: Edges) -> Pair:
    """Where to plan to: just inside the near side of a shape, or just outside that of an obstacle."""
    body = agent.body
    x, y, gap = nearest_of_goal(agent, edges, body.x, body.y)
    if gap <= 0.0:
        return body.x, body.y
    depth = (-1.1 if agent.range.is_obstacle else 0.1) * body.radius
    dx, dy = with_length(x - body.x, y - body.y, depth)
    return x + dx, y + dy


@helper
def cells_round_range(
    agent: AgentRows, ground: Ground, x: float, y: float, most: float
) -> tuple[int, int, int, int]:
    """The left, top, right and bottom of the cells that a range may touch, within `most` of a point."""
    range_ = agent.range
    left, top, right, bottom = agent.order.x, agent.order.y, agent.order.x, agent.order.y
    for index in range(range_.first, range_.first + range_.count):
        edge = ground.edges[index]
        left, right = min(left, min(edge.x, edge.to_x)), max(right, max(edge.x, edge.to_x))
        top, bottom = min(top, min(edge.y, edge.to_y)), max(bottom, max(edge.y, edge.to_y))
    rows, columns = ground.states.shape
    margin = range_.reach + range_.padding + 1.0
    return (
        int(max(max(left - margin, x - most), 0.0)),
        int(max(max(top - margin, y - most), 0.0)),
        int(min(min(right + margin, x + most) + 1.0, columns)),
        int(min(min(bottom + margin, y + most) + 1.0, rows)),
    )
