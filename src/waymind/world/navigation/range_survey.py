"""Finds where a range can be entered, when the path toward its goal does not end in it."""

import math
from typing import NamedTuple

from waymind.core.arrays import Bytes, Longs
from waymind.core.jit import helper, kernel, trusting
from waymind.core.planar import norm
from waymind.paths.planner import Planner
from waymind.paths.reachability import Reachability, can_slide, is_marked, mark_from
from waymind.paths.records import FOUND, PathPointRow, PathPoints, ResultRow, Results
from waymind.sight.occluders import Occluders, occluders_of
from waymind.world.navigation.goal_range import (
    Ground,
    cells_round_range,
    ground_of,
    is_in_goal_area,
    is_in_range,
    nearest_of_goal,
    pulled_into_range,
)
from waymind.world.navigation.range_sight import sees_goal_from
from waymind.world.store.plan_options import PlanOptions
from waymind.world.store.ranges import SURVEYED, allow_walls_between, set_spot
from waymind.world.store.state import State
from waymind.world.store.tables import AgentRows, Tables, rows_of

# What is to become of a path.
AS_PLANNED, IN_RANGE_AT_END, AT_NEAREST_FIT, AT_NEAREST_REACHED, NO_WAY, ASK_AGAIN = range(6)

_LAST_BENDS = 3  # of a path, from which a firing position is looked for


class RangeMap(NamedTuple):
    """All that it takes to judge a point of a range for one kind of body."""

    ground: Ground
    occluders: Occluders
    reachability: Reachability


def range_map_of(state: State, planner: Planner, options: PlanOptions) -> RangeMap:
    reachability = planner.reachability(options.profile(planner), options.closed_cells)
    return RangeMap(ground_of(state, planner.grid), occluders_of(planner.grid), reachability)


@helper
def would_fulfil(agent: AgentRows, where: RangeMap, x: float, y: float) -> bool:
    """Whether the body would be in its wide range at a point, sight and all."""
    if not is_in_range(agent, where.ground, x, y, 0.0):
        return False
    return not agent.order.in_sight or sees_goal_from(agent, where.ground, where.occluders, x, y)


@helper
def spot_by_node(agent: AgentRows, where: RangeMap, column: int, row: int) -> tuple[bool, float, float]:
    """Whether a marked node is in range, or a step from it, and the point that is."""
    lattice = where.reachability.lattice
    node_x, node_y = column + lattice.offset, row + lattice.offset
    x, y = pulled_into_range(agent, where.ground.edges, node_x, node_y)
    if norm(x - node_x, y - node_y) > 1.0 or not can_slide(lattice, agent.body.radius, node_x, node_y, x, y):
        return False, x, y
    return would_fulfil(agent, where, x, y), x, y


@kernel
@trusting
def judge_paths(
    tables: Tables, slots: Longs, results: Results, points: PathPoints, where: RangeMap, verdicts: Bytes
) -> int:
    """Replace each verdict that is not `AS_PLANNED` with the right one. Returns the nodes looked at."""
    work = 0
    for index in range(len(results)):
        if verdicts[index] == AS_PLANNED:
            continue
        agent, result = rows_of(tables, slots[index]), results[index]
        end = points[result.first + result.count - 1]
        if agent.order.in_sight and agent.range.spot_kind != SURVEYED:
            work += _seek_nearer_sight(agent, where, points[result.first : result.first + result.count])
            if agent.range.spot_kind == SURVEYED:
                verdicts[index] = ASK_AGAIN
                continue
        if would_fulfil(agent, where, end.x, end.y):
            verdicts[index] = IN_RANGE_AT_END
            continue
        if agent.range.spot_kind != SURVEYED:
            work += _survey(agent, where)
            if agent.range.spot_kind == SURVEYED:
                verdicts[index] = ASK_AGAIN
                continue
        verdicts[index] = _make_do(agent, where.ground, result, end)
    return work


@helper
def _survey(agent: AgentRows, where: RangeMap) -> int:
    """Aim at the nearest point in range that the body can get to, if any. Returns the nodes looked at."""
    body, least = agent.body, math.inf
    mark_from(where.reachability, body.x, body.y)
    left, top, right, bottom = cells_round_range(agent, where.ground, body.x, body.y, math.inf)
    for row in range(top, bottom):
        for column in range(left, right):
            distance = norm(column + 0.5 - body.x, row + 0.5 - body.y)
            if distance < least and is_marked(where.reachability, column, row):
                will_do, x, y = spot_by_node(agent, where, column, row)
                if will_do:
                    least = distance
                    set_spot(agent.range, SURVEYED, x, y)
    return max(right - left, 0) * max(bottom - top, 0)


@helper
def _seek_nearer_sight(agent: AgentRows, where: RangeMap, path: PathPoints) -> int:
    """Aim at the nearest firing position that is a straight walk off the end of a path. Returns the work.

    The path itself may lead round a low wall that could be shot over, or on through smoke.
    """
    x, y = pulled_into_range(agent, where.ground.edges, path[0].x, path[0].y)
    if len(path) <= 2 and would_fulfil(agent, where, x, y):
        return 0
    lattice, first = where.reachability.lattice, max(len(path) - 1 - _LAST_BENDS, 0)
    left, top, right, bottom = cells_round_range(agent, where.ground, path[first].x, path[first].y, math.inf)
    least, walked = math.inf, 0.0
    for index in range(first, len(path) - 1):
        bend = path[index]
        for row in range(top, bottom):
            for column in range(left, right):
                x, y = column + lattice.offset, row + lattice.offset
                walk = walked + norm(x - bend.x, y - bend.y)
                if walk < least and would_fulfil(agent, where, x, y):
                    if can_slide(lattice, agent.body.radius, bend.x, bend.y, x, y):
                        least = walk
                        set_spot(agent.range, SURVEYED, x, y)
        walked += norm(path[index + 1].x - bend.x, path[index + 1].y - bend.y)
    return max(right - left, 0) * max(bottom - top, 0) * (len(path) - 1 - first)


@helper
def _make_do(agent: AgentRows, ground: Ground, result: ResultRow, end: PathPointRow) -> int:
    """The verdict on a path when no part of the range, as it was asked for, can be reached."""
    if not is_in_goal_area(agent, ground, end.x, end.y):
        return NO_WAY
    if not agent.order.in_sight:
        if nearest_of_goal(agent, ground.edges, end.x, end.y)[2] <= agent.range.reach:
            allow_walls_between(agent.range)
            return IN_RANGE_AT_END
        if result.status == FOUND:
            return AT_NEAREST_FIT
    return AT_NEAREST_REACHED if agent.order.partial else NO_WAY
