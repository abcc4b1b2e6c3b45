"""Hops, the edges that are not walked (off-mesh links): crossings, which are found here, and links.

A crossing runs in one of the eight directions from an open node, over closed ones, to the next open node.
Every rule below reads the same from either end.
"""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Floats, are_equal, joined, new_table
from waymind.core.jit import helper, inlined, kernel
from waymind.level.directions import DIAGONAL, DX, DY
from waymind.level.rects import Rect
from waymind.level.stacks import StackTable
from waymind.paths.graph.lattice import BARRIER, BARRIER_BOARD, OPEN, SOLID, HopRow, Hops, Lattice
from waymind.paths.graph.segments import is_clear

_ROUNDING = 1e-9


class CrossingCosts(NamedTuple):
    """What the level's traversals allow and cost, in cells."""

    stacks: StackTable
    spans: Floats
    tolls: Floats
    longest: int  # the most steps that any crossing takes


@helper
def longest_crossing(span: float, width: int) -> int:
    """In steps. The body has to stand clear of either side, even of a slanted obstacle."""
    return int(span) + 2 * width + 2


@inlined
def _flags_at(lattice: Lattice, column: int, row: int) -> int:
    if 0 <= column < lattice.columns and 0 <= row < lattice.rows:
        return int(lattice.nodes[row * lattice.columns + column].flags)
    return SOLID | BARRIER


@inlined
def _steps_to_landing(lattice: Lattice, column: int, row: int, direction: int, longest: int) -> int:
    """The steps over closed nodes to an open one, or 0."""
    for steps in range(1, longest + 1):
        flags = _flags_at(lattice, column + steps * DX[direction], row + steps * DY[direction])
        if flags & (OPEN | BARRIER):
            return steps if flags & OPEN and steps > 1 else 0
    return 0


@helper
def _thickness(lattice: Lattice, column: int, row: int, axis: int, most: float) -> tuple[int, int]:
    """How many crossable cells lie in line through one, counted a little past `most`, and its free ends."""
    cells, free = -1, 0
    for direction in range(axis & 3, 8, 4):
        steps, flags = 0, SOLID
        while flags & (SOLID | BARRIER) == SOLID and steps <= most:
            steps += 1
            flags = _flags_at(lattice, column + steps * DX[direction], row + steps * DY[direction])
        cells += steps
        free += flags & SOLID == 0
    return cells, free


@inlined
def _free_sides(lattice: Lattice, column: int, row: int, direction: int, span: int) -> int:
    """If the obstacle is thinner along another line through a cell, how many ends of that line are free."""
    cells, free = _thickness(lattice, column, row, direction + 2, span)
    most = free if cells < span else 0
    if direction & 1:
        wide, free_wide = _thickness(lattice, column, row, 0, span * DIAGONAL)
        tall, free_tall = _thickness(lattice, column, row, 2, span * DIAGONAL)
        if wide != tall and min(wide, tall) < span * DIAGONAL:  # if they are equal, it lies at 45 degrees
            most = max(most, free_wide if wide < tall else free_tall)
    return most


@inlined
def _runs_along(lattice: Lattice, column: int, row: int, direction: int, cells: int) -> bool:
    """Whether a stretch of cells follows the length of an obstacle. A pit between walls has no length."""
    thin = 0
    for step in range(cells):
        free = _free_sides(
            lattice, column + step * DX[direction], row + step * DY[direction], direction, cells
        )
        if free == 2 and abs(2 * step + 1 - cells) <= 1:
            return True
        thin += free > 0
    return thin == cells


@inlined
def _stack_crossed(
    lattice: Lattice, crossing_costs: CrossingCosts, x: float, y: float, direction: int, steps: int
) -> int:
    """The tallest stack in the way from a node, or -1 if the rules forbid the crossing."""
    dx, dy = DX[direction], DY[direction]
    # A wide body may be stopped by what lies beside its middle, so try each lane that it covers.
    for lane in range(1 if direction & 1 else lattice.width):
        aside = -(lane + 1 >> 1) if lane & 1 else lane >> 1
        column = int(x + (0.5 - lattice.offset) * dx) + aside * abs(dy)
        row = int(y + (0.5 - lattice.offset) * dy) + aside * abs(dx)
        first, last, tallest = 0, 0, -1
        for step in range(steps):
            cell = (row + step * dy) * lattice.columns + column + step * dx
            if lattice.nodes[cell].flags & SOLID:
                if tallest < 0:
                    first, tallest = step, lattice.stack_ids[cell]
                last, stack = step, crossing_costs.stacks[lattice.stack_ids[cell]]
                if stack.traversal != crossing_costs.stacks[tallest].traversal:
                    return -1
                if stack.height > crossing_costs.stacks[tallest].height:
                    tallest = lattice.stack_ids[cell]
        if tallest >= 0:
            cells, widest = last - first + 1, crossing_costs.spans[crossing_costs.stacks[tallest].traversal]
            span = cells * (DIAGONAL if direction & 1 else 1.0)
            if span > widest + _ROUNDING or steps > longest_crossing(widest, lattice.width):
                return -1
            along = _runs_along(lattice, column + first * dx, row + first * dy, direction, cells)
            return -1 if along else tallest
    return -1


@kernel
def find_crossings(lattice: Lattice, crossing_costs: CrossingCosts, rect: Rect, found: Hops) -> int:
    """List the crossings that start in a rectangle. Returns how many, even if `found` holds fewer."""
    count = 0
    for row in range(rect.top, rect.bottom):
        for column in range(rect.left, rect.right):
            source = row * lattice.columns + column
            for direction in range(8 if lattice.nodes[source].flags & OPEN else 0):
                steps = _steps_to_landing(lattice, column, row, direction, crossing_costs.longest)
                if steps == 0:
                    continue
                x, y = column + lattice.offset, row + lattice.offset
                to_x, to_y = x + steps * DX[direction], y + steps * DY[direction]
                if not is_clear(lattice, BARRIER_BOARD, lattice.radius, x, y, to_x, to_y):
                    continue
                crossed = _stack_crossed(lattice, crossing_costs, x, y, direction, steps)
                if crossed >= 0 and count < len(found):
                    hop, stack = found[count], crossing_costs.stacks[crossed]
                    hop.source, hop.target = source, int(to_y) * lattice.columns + int(to_x)
                    hop.entry_x, hop.entry_y, hop.exit_x, hop.exit_y = x, y, to_x, to_y
                    hop.traversal, hop.obstacle, hop.height = stack.traversal, stack.obstacle, stack.height
                    hop.toll, hop.outward, hop.inward = crossing_costs.tolls[stack.traversal], True, True
                count += crossed >= 0
    return count


def with_crossings_renewed(
    crossings: Hops, lattice: Lattice, crossing_costs: CrossingCosts, rect: Rect
) -> Hops:
    """The table with the rows of one rectangle found anew. It is the same table if they are the same."""
    found = new_table(HopRow, 64)
    count = find_crossings(lattice, crossing_costs, rect, found)
    if count > len(found):
        found = new_table(HopRow, count)
        find_crossings(lattice, crossing_costs, rect, found)
    low, high = (bisect_left(crossings["source"], row * lattice.columns) for row in (rect.top, rect.bottom))
    if low == high and not count:
        return crossings
    band = crossings[low:high]
    columns = band["source"] % lattice.columns
    inside = (rect.left <= columns) & (columns < rect.right)
    if are_equal(band[inside], found[:count]):
        return crossings
    return joined(crossings[:low], merged(band[~inside], found[:count]), crossings[high:])


def merged(*tables: Hops) -> Hops:
    """One table, sorted by source."""
    hops = joined(*tables)
    return hops.take(np.argsort(hops["source"], kind="stable"))
