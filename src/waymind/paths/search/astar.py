"""A* over a lattice: by jumps on even ground, and by single steps elsewhere.

Which of several cheapest paths it finds does not depend on landmarks. Costs are summed exactly, a node jumps
on from each of its cheapest arrivals, and its parent is chosen by a rule and not by who came first. That
settles every node whose estimate is under the cost of the path. For the others that lie on such a path the
plain estimate is already exact, so landmarks leave their order alone.

A search that cannot jump keeps the plain heap, since a turn-based game's moves hang on how its ties fall.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from waymind.core.arrays import Int32, Record, Table, UInt32
from waymind.core.heap import Heap, pop, push
from waymind.core.jit import helper, inlined, trailing_zeros
from waymind.level.area_ids import is_in_area
from waymind.level.directions import DIAGONAL, DX, DY
from waymind.paths.graph.lattice import (
    ANY_DIRECTION,
    HAS_HOPS,
    ONWARD,
    STRAIGHT_MOVES,
    UNEVEN,
    HopRow,
    Lattice,
    cell_cost,
    cell_of,
    first_hop,
    move_cost,
    step_delay,
)
from waymind.paths.graph.segments import hop_cost
from waymind.paths.search.heuristic import Bounds, Portals, least_by_landmarks, least_rest
from waymind.paths.search.job import NEEDS_HEAP, PAUSED, JobRow, Rules, rounded
from waymind.paths.search.jump_points import SuccessorRow, Successors, list_jumps, note
from waymind.paths.search.open_list import NODE_MASK, add_open, drop_first, ranked

# A visit's mark holds how it was reached from its parent, a bit for each direction in which it was reached
# as cheaply, and the stamp of its search, so that nothing is cleared between searches.
ARRIVAL_BITS = 15
_TIES_SHIFT = 4
_EXPANDED = 1 << 12
STAMP_SHIFT = 13
_LAST_STAMP = 2 ** (32 - STAMP_SHIFT) - 1
_TIE_BITS = np.array([1 << direction for direction in range(8)] + [255]) << _TIES_SHIFT  # by arrival


class VisitRow(Record):
    cost: float
    parent: Int32
    mark: UInt32


Visits: TypeAlias = Table[VisitRow]

CHEAPER = 1 - 1e-13  # by more than rounding
_RANKS_A_STEP = 16
_TIE_BREAK = 1 + 1e-11  # of equally good nodes, take the one nearer to the goal

# How a search ends, besides the reasons for which any kernel comes back.
GOAL_REACHED, EXHAUSTED, AT_LIMIT = range(-3, 0)


class Frontier(NamedTuple):
    visits: Visits
    heap: Heap
    successors: Successors
    portals: Portals


@inlined
def _new_mark(job: JobRow, arrival: int) -> int:
    return int(job.stamp << STAMP_SHIFT | _TIE_BITS[np.uint64(arrival)] | arrival)


@inlined
def open_search(frontier: Frontier, job: JobRow) -> None:
    if job.stamp == _LAST_STAMP:
        job.stamp = 0
        for visit in frontier.visits:
            visit.mark = 0
    job.stamp += 1
    visit = frontier.visits[job.start]
    visit.cost, visit.parent, visit.mark = 0.0, job.start, _new_mark(job, ANY_DIRECTION)
    frontier.heap[0].key, frontier.heap[0].node, job.heap_size = 0.0, job.start, 1
    job.nearest, job.nearest_distance = job.start, 2**62


@inlined
def _moves_past_corners(lattice: Lattice, node: int) -> int:
    """The diagonals that two straight moves also make: past one corner, but never between two."""
    moves = 0
    for direction in range(0, 8, 2):
        if lattice.nodes[node].moves >> direction & 1:
            onward = lattice.nodes[node + DY[direction] * lattice.columns + DX[direction]].moves
            moves |= (onward >> (direction + 2 & 7) & 1) << direction + 1
            moves |= (onward >> (direction - 2 & 7) & 1) << (direction - 1 & 7)
    return moves


@inlined
def moves_allowed(lattice: Lattice, rules: Rules, node: int) -> int:
    moves = lattice.nodes[node].moves + 0
    if rules.diagonal_cost == math.inf:
        return moves & STRAIGHT_MOVES
    return moves | _moves_past_corners(lattice, node) if rules.cut_corners else moves


@inlined
def is_hop_allowed(rules: Rules, hop: HopRow) -> bool:
    is_diagonal = not hop.is_link and hop.entry_x != hop.exit_x and hop.entry_y != hop.exit_y
    return not (hop.is_barred or (is_diagonal and rules.diagonal_cost > DIAGONAL))


@inlined
def can_prune(lattice: Lattice, rules: Rules) -> bool:
    """Whether the argument of jump point search holds on even ground."""
    is_octile = rules.diagonal_cost == DIAGONAL and not rules.cut_corners
    return is_octile and len(lattice.extra_costs) == len(lattice.delays) == 0


@inlined
def _list_steps(lattice: Lattice, rules: Rules, job: JobRow, node: int, successors: Successors) -> int:
    moves, own_cost, count = moves_allowed(lattice, rules, node), cell_cost(lattice, node), 0
    for direction in range(8):
        if moves >> direction & 1:
            cost = move_cost(lattice, node, own_cost, direction) * (
                rules.diagonal_cost if direction & 1 else 1.0
            )
            target = node + DY[direction] * lattice.columns + DX[direction]
            count = note(successors, count, target, rounded(job, cost), direction)
    if len(lattice.delays):
        column, row = cell_of(node, lattice.columns)
        for index in range(count):
            step = successors[index]
            step.cost += step_delay(lattice, column, row, DX[step.arrival], DY[step.arrival])
    return count


@inlined
def _list_hops(
    lattice: Lattice, rules: Rules, job: JobRow, node: int, successors: Successors, count: int
) -> int:
    for index in range(first_hop(lattice.hops, node), first_hop(lattice.hops, node + 1)):
        hop = lattice.hops[index]
        if hop.outward and is_hop_allowed(rules, hop):
            count = note(successors, count, hop.target, rounded(job, hop_cost(lattice, hop)), ANY_DIRECTION)
    return count


@inlined
def _onward(lattice: Lattice, node: int, mark: int) -> int:
    """The headings worth a jump, after any of the cheapest arrivals."""
    moves, ties, onward = lattice.nodes[np.uint64(node)].moves, mark >> _TIES_SHIFT & 255, 0
    if ties == 255:
        return moves + 0
    while ties:
        onward |= ONWARD[np.uint64(trailing_zeros(ties)), np.uint64(moves)]
        ties &= ties - 1
    return onward


@inlined
def _note_tie(lattice: Lattice, visits: Visits, parent: int, found: SuccessorRow) -> bool:
    """Take note of an arrival as cheap as the best. Returns whether the node has to be expanded again."""
    visit = visits[np.uint64(found.node)]
    so_far, rival, old = visits[parent].cost, visits[np.uint64(visit.parent)].cost, visit.mark + 0
    mark = old | _TIE_BITS[np.uint64(found.arrival)]
    if rival < so_far < visit.cost or (so_far == rival < visit.cost and parent < visit.parent):
        visit.parent, mark = parent, mark & ~ARRIVAL_BITS | found.arrival
    is_due = old & _EXPANDED != 0 and not lattice.nodes[np.uint64(found.node)].flags & UNEVEN
    is_due = is_due and _onward(lattice, found.node, mark) != _onward(lattice, found.node, old)
    visit.mark = mark & ~_EXPANDED if is_due else mark
    return is_due


@inlined
def _relax_jumps(
    lattice: Lattice, frontier: Frontier, bounds: Bounds, job: JobRow, parent: int, count: int
) -> None:
    """List as open each successor that has now been reached more cheaply, or has new ways onward."""
    so_far, ranks = frontier.visits[parent].cost, _RANKS_A_STEP / lattice.least_cost
    for index in range(count):
        found = frontier.successors[index]
        visit, cost = frontier.visits[np.uint64(found.node)], so_far + found.cost
        to_beat = visit.cost * CHEAPER if visit.mark & _EXPANDED else visit.cost
        if visit.mark >> STAMP_SHIFT != job.stamp or cost < to_beat:
            visit.cost, visit.parent, visit.mark = cost, parent, _new_mark(job, found.arrival)
        elif not (cost == visit.cost and _note_tie(lattice, frontier.visits, parent, found)):
            continue
        rest = max(_estimate(lattice, frontier, job, found.node), least_by_landmarks(bounds, job, found.node))
        add_open(frontier.heap, job.heap_size, cost + rest, ranked(found.node, rest * ranks))
        job.heap_size += 1


@inlined
def _relax_steps(lattice: Lattice, frontier: Frontier, job: JobRow, parent: int, count: int) -> None:
    """The same for a search with no jumps, and so no landmarks. Of equal ways, the first is kept."""
    so_far = frontier.visits[parent].cost
    for index in range(count):
        found = frontier.successors[index]
        visit, cost = frontier.visits[np.uint64(found.node)], so_far + found.cost
        if visit.mark >> STAMP_SHIFT != job.stamp or cost < visit.cost * CHEAPER:
            visit.cost, visit.parent, visit.mark = cost, parent, _new_mark(job, found.arrival)
            rest = _estimate(lattice, frontier, job, found.node)
            push(frontier.heap, job.heap_size, cost + rest * _TIE_BREAK, found.node)
            job.heap_size += 1


@inlined
def _estimate(lattice: Lattice, frontier: Frontier, job: JobRow, node: int) -> float:
    job.spent += 1 + (job.portal_count > 16)
    column, row = cell_of(node, lattice.columns)
    return least_rest(lattice, job, frontier.portals, column, row)


@helper
def advance(
    lattice: Lattice, frontier: Frontier, bounds: Bounds, rules: Rules, job: JobRow, most_expanded: int
) -> int:
    """Expand nodes until the search ends or has to stop, and say why."""
    visits, heap, successors, _ = frontier
    can_jump = can_prune(lattice, rules)
    while job.heap_size > 0:
        node = heap[0].node & NODE_MASK
        if node == job.goal:
            return GOAL_REACHED
        if job.expanded >= most_expanded:
            return AT_LIMIT
        if job.spent >= job.budget:
            return PAUSED
        if job.heap_size + len(successors) > len(heap):
            return NEEDS_HEAP
        if can_jump:
            drop_first(heap, job.heap_size)
        else:
            pop(heap, job.heap_size)
        job.heap_size -= 1
        if visits[node].mark & _EXPANDED:
            continue
        visits[node].mark |= _EXPANDED
        job.expanded += 1
        job.spent += 4
        column, row = cell_of(node, lattice.columns)
        across, down = column - job.goal_column, row - job.goal_row
        if across * across + down * down < job.nearest_distance:
            if is_in_area(lattice.area_ids, job.goal_area, column, row):
                job.nearest, job.nearest_distance = node, across * across + down * down
        flags = lattice.nodes[node].flags
        if can_jump and not flags & UNEVEN:
            count = list_jumps(lattice, job, node, _onward(lattice, node, visits[node].mark + 0), successors)
        else:
            count = _list_steps(lattice, rules, job, node, successors)
            if flags & HAS_HOPS:
                count = _list_hops(lattice, rules, job, node, successors, count)
        if can_jump:
            _relax_jumps(lattice, frontier, bounds, job, node, count)
        else:
            _relax_steps(lattice, frontier, job, node, count)
    return EXHAUSTED
