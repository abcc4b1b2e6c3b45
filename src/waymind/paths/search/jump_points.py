"""Jump point search: on even ground, run past every node where no shortest path has to turn.

Of equally short paths, only the one that takes its diagonal moves first is followed. That argument needs
the eight neighbours of a node to cost the same and to be its only edges, so a scan also stops at nodes
that are rough or have hops, and the search takes single steps from those.
"""

from typing import TypeAlias

import numpy as np

from waymind.core.arrays import Longs, Record, Table
from waymind.core.jit import inlined, trailing_zeros
from waymind.level.directions import DIAGONAL, DX, DY
from waymind.paths.graph.lattice import STOPS, TURNS, UNEVEN, Lattice, cell_cost, cell_of, line_start
from waymind.paths.search.job import JobRow, rounded

LONGEST_DIAGONAL = 256
_OVERSHOOT = 16
MOST_JUMPS = 4 * (2 * LONGEST_DIAGONAL + 2)


class SuccessorRow(Record):
    node: int
    cost: float
    arrival: int


Successors: TypeAlias = Table[SuccessorRow]


@inlined
def _scan(boards: Longs, start: int, to_turns: int, along: int, to_goal: int) -> int:
    """How far it is along a line of a board to the goal or to a turning, or 0 if there is only a dead end."""
    stop = along + 1
    word = boards[np.uint64(start + (stop >> 6))] >> (stop & 63)
    while word == 0:  # the last open node of a line is always a stop
        stop = (stop | 63) + 1
        word = boards[np.uint64(start + (stop >> 6))]
    stop += trailing_zeros(word)
    if 0 < to_goal <= stop - along:
        return to_goal
    return int((stop - along) * (boards[np.uint64(start + to_turns + (stop >> 6))] >> (stop & 63) & 1))


@inlined
def note(successors: Successors, count: int, node: int, cost: float, arrival: int) -> int:
    found = successors[np.uint64(count)]
    found.node, found.cost, found.arrival = node, cost, arrival
    return count + 1


@inlined
def list_jumps(lattice: Lattice, job: JobRow, node: int, onward: int, successors: Successors) -> int:
    """List the turnings on some headings: straight on, or diagonally and then straight. Returns the count."""
    columns, rows, boards = lattice.columns, lattice.rows, lattice.boards
    to_turns = line_start(columns, rows, TURNS - STOPS, False, 0)
    ground, count = cell_cost(lattice, node), 0
    straight, diagonal = rounded(job, ground), rounded(job, ground * DIAGONAL)
    from_column, from_row = cell_of(node, columns)
    while onward:
        heading = trailing_zeros(onward)
        onward &= onward - 1
        dx, dy = DX[heading], DY[heading]
        # Everything from here on is mirrored, so that both coordinates grow.
        sideways, upright = (4 if dx < 0 else 0), (6 if dy < 0 else 2)
        x, y = (
            (columns - 1 - from_column if dx < 0 else from_column),
            (rows - 1 - from_row if dy < 0 else from_row),
        )
        goal_x, goal_y = (job.goal_column - from_column) * (dx | 1), (job.goal_row - from_row) * (dy | 1)
        row = line_start(columns, rows, STOPS + 2 * (dx < 0), False, from_row)
        column = line_start(columns, rows, STOPS + 2 * (dy < 0), True, from_column)
        # A diagonal breaks off soon after it stops nearing the goal, or a short path would scan the level.
        longest = min(max(min(goal_x, goal_y), 0) + _OVERSHOOT, LONGEST_DIAGONAL)
        here, steps, scans = node, 0, 1 << heading
        while True:
            if heading & 1:
                here, steps = here + dy * columns + dx, steps + 1
                row, column = row + dy * (columns + 63 >> 6), column + dx * (rows + 63 >> 6)
                scans = lattice.nodes[np.uint64(here)].moves
                if (
                    steps == goal_x == goal_y
                    or lattice.nodes[np.uint64(here)].flags & UNEVEN
                    or steps > longest
                ):
                    count = note(successors, count, here, steps * diagonal, heading)
                    break
            if scans >> sideways & 1:
                scan = _scan(boards, row, to_turns, x + steps, goal_x - steps if steps == goal_y else 0)
                if scan:
                    count = note(
                        successors, count, here + scan * dx, steps * diagonal + scan * straight, sideways
                    )
            if scans >> upright & 1:
                scan = _scan(boards, column, to_turns, y + steps, goal_y - steps if steps == goal_x else 0)
                if scan:
                    end = here + scan * dy * columns
                    count = note(successors, count, end, steps * diagonal + scan * straight, upright)
            if not heading & 1 & scans >> heading:
                break
        job.spent += steps >> 1
    return count
