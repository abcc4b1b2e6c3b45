"""A path while it is being made: read off a search or a flow field, and at last written as path points.

Adding to a full trail counts the point but drops it, so the caller looks at the count once, at the end.
"""

import math
from typing import NamedTuple, TypeAlias

from waymind.core.arrays import Bytes, Longs, Points, Record, Table
from waymind.core.jit import helper, inlined
from waymind.level.directions import DX, DY
from waymind.level.stacks import NO_OBSTACLE
from waymind.paths.graph.lattice import ANY_DIRECTION, Hops, Lattice, first_hop, position, toll_of
from waymind.paths.graph.segments import hop_cost, line_cost
from waymind.paths.records import AT_GOAL, BY_HOP, NO_HEADING, NO_TRAVERSAL, PathPoints
from waymind.paths.search.astar import ARRIVAL_BITS, Visits
from waymind.paths.search.job import JobRow

NO_HOP = -1
BROKEN = -1  # in place of a count: a hop that the path took is gone


class MarkRow(Record):
    """Both ends of a hop name it, so a trail reads the same backward."""

    x: float
    y: float
    hop: int
    cost: float


Trail: TypeAlias = Table[MarkRow]


class Field(NamedTuple):
    """A flow field, by node. It is empty when paths are to be searched for."""

    headings: Bytes
    taken: Longs  # at a node's first hop: the row of the hop that it takes, as seen from the far end
    goals: Longs  # sorted
    goal_places: Points


@helper
def add(trail: Trail, count: int, x: float, y: float, hop: int) -> int:
    if count < len(trail):
        trail[count].x, trail[count].y, trail[count].hop = x, y, hop
    return count + 1


@helper
def reverse(trail: Trail, count: int) -> None:
    for index in range(count >> 1):
        a, b = trail[index], trail[count - 1 - index]
        a.x, a.y, a.hop, b.x, b.y, b.hop = b.x, b.y, b.hop, a.x, a.y, a.hop


@inlined
def _cheapest_hop(lattice: Lattice, source: int, target: int) -> int:
    best, least = NO_HOP, math.inf
    for index in range(first_hop(lattice.hops, source), first_hop(lattice.hops, source + 1)):
        hop = lattice.hops[index]
        if hop.outward and not hop.is_barred and hop.target == target:
            cost = hop_cost(lattice, hop)
            if cost < least:
                best, least = index, cost
    return best


@inlined
def trace_search(lattice: Lattice, visits: Visits, job: JobRow, trail: Trail, count: int) -> int:
    """Add the turns of a search's path, from its goal back to its start."""
    node, heading = job.goal, ANY_DIRECTION
    while node != job.start:
        parent, arrival = visits[node].parent + 0, visits[node].mark & ARRIVAL_BITS
        x, y = position(lattice, node)
        if arrival != heading or arrival == ANY_DIRECTION:
            count = add(trail, count, x, y, NO_HOP)
        heading = arrival
        if arrival == ANY_DIRECTION:
            index = _cheapest_hop(lattice, parent, node)
            if index == NO_HOP:
                return BROKEN
            hop = lattice.hops[index]
            count = add(
                trail, add(trail, count, hop.exit_x, hop.exit_y, index), hop.entry_x, hop.entry_y, index
            )
        elif not arrival & 1:
            from_x, from_y = position(lattice, parent)
            diagonals = min(abs(x - from_x), abs(y - from_y))
            if diagonals > 0.0:  # the jump began with them
                x, y = (
                    from_x + math.copysign(diagonals, x - from_x),
                    from_y + math.copysign(diagonals, y - from_y),
                )
                count, heading = add(trail, count, x, y, NO_HOP), ANY_DIRECTION
        node = parent
    x, y = position(lattice, node)
    return add(trail, count, x, y, NO_HOP)


@inlined
def trace_field(lattice: Lattice, field: Field, job: JobRow, trail: Trail, count: int) -> int:
    """Add the turns of the path down a flow field, and its goal."""
    node, last_heading, steps = job.start, NO_HEADING, 0
    while True:
        heading = field.headings[node]
        if heading != last_heading or heading == BY_HOP:
            x, y = position(lattice, node)
            count = add(trail, count, x, y, NO_HOP)
        last_heading, steps = heading, steps + 1
        if heading == AT_GOAL:
            break
        if heading == BY_HOP:
            index = field.taken[first_hop(lattice.hops, node)]
            hop = lattice.hops[index]
            count = add(
                trail, add(trail, count, hop.exit_x, hop.exit_y, index), hop.entry_x, hop.entry_y, index
            )
            node = hop.source
        else:
            node += DY[heading] * lattice.columns + DX[heading]
    job.steps_traced = steps
    low, high = 0, len(field.goals) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if field.goals[middle] < node else (low, middle)
    return add(trail, count, field.goal_places[low, 0], field.goal_places[low, 1], NO_HOP)


@helper
def price(lattice: Lattice, trail: Trail, count: int) -> float:
    """Note at each point the cost of the trail so far, and return the whole."""
    total = trail[0].cost = 0.0
    for index in range(1, count):
        before, mark = trail[index - 1], trail[index]
        is_hop = mark.hop != NO_HOP and mark.hop == before.hop
        if is_hop:
            total += toll_of(lattice, lattice.hops[mark.hop])
        if not (is_hop and lattice.hops[mark.hop].is_link):
            total += line_cost(lattice, before.x, before.y, mark.x, mark.y)
        mark.cost = total
    return total


@inlined
def write_path_points(
    hops: Hops, trail: Trail, count: int, gap: float, path_points: PathPoints, first: int
) -> int:
    """Copy a trail, without the walks that are no longer than `gap`. Returns the count of path points."""
    last = first - 1
    for index in range(count):
        mark = trail[index]
        repeats = index > 0 and path_points[last].traversal == NO_TRAVERSAL
        repeats = repeats and max(abs(mark.x - path_points[last].x), abs(mark.y - path_points[last].y)) <= gap
        last += not repeats
        point = path_points[last]
        if not repeats or last > first:
            point.x, point.y = mark.x, mark.y
        point.traversal, point.obstacle, point.height = NO_TRAVERSAL, NO_OBSTACLE, 0.0
        point.is_link = point.is_instant = False
        if mark.hop != NO_HOP and index + 1 < count and trail[index + 1].hop == mark.hop:
            hop = hops[mark.hop]
            point.traversal, point.obstacle = hop.traversal, hop.obstacle
            point.height, point.is_link, point.is_instant = hop.height, hop.is_link, hop.is_instant
    return last + 1 - first
