"""Jump point search: on even ground, run past every node where no shortest route has to turn.

Of equally short routes, only the one that takes its diagonal moves first is followed. That argument needs
the eight neighbours of a node to cost the same and to be its only ways on, so a run also stops at nodes
that are rough or have hops, and the search takes single steps from those.
"""

from typing import Annotated, TypeAlias

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from waymind.core.arrays import Layout, Row, Table, record
from waymind.core.kernels import inlined
from waymind.paths.lattice import (
    DIAGONAL,
    DX,
    DY,
    HAS_HOPS,
    ROUGH,
    STOPS_AHEAD,
    Lattice,
    cell_cost,
    line_start,
)

ANY_WAY = 8  # in place of a direction of arrival: at the start, or by a hop
UNEVEN = ROUGH | HAS_HOPS
LONGEST_DIAGONAL = 256
MOST_JUMPS = 4 * (2 * LONGEST_DIAGONAL + 2)

SUCCESSOR = record(node=np.int64, cost=np.float64, arrival=np.int64)
Successors: TypeAlias = Annotated[Table, Layout(SUCCESSOR)]


def _onward_moves() -> Table:
    moves = np.arange(256)
    table = np.full((ANY_WAY + 1, 256), 255)
    for arrival in range(8):
        turn = [1 << (arrival + eighths) % 8 for eighths in range(8)]
        table[arrival] = turn[0] | (turn[1] | turn[-1] if arrival % 2 else 0)
        for side in () if arrival % 2 else (1, -1):
            past_a_corner = (moves & turn[2 * side] != 0) & (moves & turn[3 * side] == 0)
            table[arrival, past_a_corner] |= turn[side] | turn[2 * side]
    return np.array(table & moves, np.uint8)


ONWARD = _onward_moves()  # [arrival, a node's moves]: the moves that are worth making


@inlined
def may_turn(node: Row, direction: int) -> bool:
    """Whether a route that comes straight to a node may have to turn there."""
    return bool((node.flags & UNEVEN) | (ONWARD[direction, node.moves] & ~(1 << direction)))


@inlined
def _run(lattice: Lattice, job: Row, column: int, row: int, direction: int) -> int:
    """How far it is straight on to the goal or to a turning, or 0 if there is only a dead end."""
    vertical, backward = direction & 2 != 0, direction >> 2
    line, along, length = (column, row, lattice.rows) if vertical else (row, column, lattice.columns)
    aside, to_goal = job.goal_row - row, job.goal_column - column
    if vertical:
        aside, to_goal = to_goal, aside
    if backward:
        along, to_goal = length - 1 - along, -to_goal
    start = line_start(lattice.columns, lattice.rows, STOPS_AHEAD + backward, vertical, line)
    stop = along + 1
    word = lattice.boards[start + (stop >> 6)] >> (stop & 63)
    while word == 0:  # the last open node of a line is always a stop
        stop = (stop | 63) + 1
        word = lattice.boards[start + (stop >> 6)]
    steps: int = stop + trailing_zeros(word) - along
    if aside == 0 and 0 < to_goal <= steps:
        return int(to_goal)
    end = (row + steps * DY[direction]) * lattice.columns + column + steps * DX[direction]
    return steps if may_turn(lattice.nodes[end], direction) else 0


@inlined
def list_jumps(lattice: Lattice, job: Row, node: int, arrival: int, successors: Successors) -> int:
    """List the turnings that lie straight on, or diagonally and then straight on. Returns how many."""
    columns, cost, count = lattice.columns, cell_cost(lattice, node), 0
    from_row = node // columns
    from_column = node - from_row * columns
    # Without a bound, a short route in the open would scan the whole level.
    longest = min(max(abs(job.goal_column - from_column), abs(job.goal_row - from_row)), LONGEST_DIAGONAL)
    onward = np.int64(ONWARD[arrival, lattice.nodes[node].moves])
    while onward:
        heading = trailing_zeros(onward)
        onward &= onward - 1
        column, row, here, diagonals = from_column, from_row, node, 0
        runs = 1 << heading
        while True:
            if heading & 1:
                column, row, diagonals = column + DX[heading], row + DY[heading], diagonals + 1
                here = row * columns + column
                if here == job.goal or lattice.nodes[here].flags & UNEVEN or diagonals > longest:
                    found = successors[count]
                    found.node, found.cost, found.arrival = here, diagonals * DIAGONAL * cost, heading
                    count += 1
                    break
                runs = ONWARD[heading, lattice.nodes[here].moves] & ~(1 << heading)
            while runs:
                direction = trailing_zeros(runs)
                runs &= runs - 1
                steps = _run(lattice, job, column, row, direction)
                if steps:
                    found = successors[count]
                    found.node = here + steps * (DY[direction] * columns + DX[direction])
                    found.cost, found.arrival = (diagonals * DIAGONAL + steps) * cost, direction
                    count += 1
            if not heading & 1 & (lattice.nodes[here].moves >> heading):
                break
        job.spent += diagonals >> 1
    return count
