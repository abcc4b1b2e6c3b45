"""Straight lines over a lattice: whether the body can follow one, and at what cost."""

import math

from waymind.core.jit import helper, trailing_zeros
from waymind.level.clearance import sweep_hits_cell
from waymind.paths.graph.lattice import HopRow, Lattice, cell_cost, line_start, position, step_delay, toll_of
from waymind.paths.graph.profile import SLACK


@helper
def is_clear(
    lattice: Lattice, board: int, radius: float, x: float, y: float, to_x: float, to_y: float
) -> bool:
    """Whether a disc can slide between two points and overlap no cell of a board."""
    reach = radius - SLACK
    if min(min(x, to_x), min(y, to_y)) < reach:
        return False
    if max(x, to_x) + reach >= lattice.columns or max(y, to_y) + reach >= lattice.rows:
        return False
    vertical = abs(to_y - y) > abs(to_x - x)
    if vertical:  # read the board along the line, where one word covers most of it
        x, y, to_x, to_y = y, x, to_y, to_x
    dx, dy = to_x - x, to_y - y
    left, right = min(x, to_x), max(x, to_x)
    slope, spread = 0.0, right - left
    if abs(dy) > SLACK:
        slope = dx / dy
        spread = abs(slope) * (0.5 + reach)
    for row in range(int(min(y, to_y) - reach), int(max(y, to_y) + reach) + 1):
        middle = x + (row + 0.5 - y) * slope
        column = int(max(middle - spread, left) - reach)
        last = int(min(middle + spread, right) + reach)
        start = line_start(lattice.columns, lattice.rows, board, vertical, row)
        while column <= last:
            word = lattice.boards[start + (column >> 6)] >> (column & 63)
            if word == 0:
                column = (column | 63) + 1
                continue
            column += trailing_zeros(word)
            if column <= last and sweep_hits_cell(x, y, dx, dy, reach, column, row):
                return False
            column += 1
    return True


@helper
def line_cost(lattice: Lattice, x: float, y: float, to_x: float, to_y: float) -> float:
    """The sum of a line's length in each cell times that cell's cost."""
    dx, dy = to_x - x, to_y - y
    length = math.sqrt(dx * dx + dy * dy)
    if lattice.uniform:
        return length * lattice.least_cost
    column, row = int(x), int(y)
    total = share = delay = 0.0
    while share < 1.0 and 0 <= column < lattice.columns and 0 <= row < lattice.rows:
        leaves_column = (column + (dx > 0.0) - x) / dx if dx != 0.0 else 1.0
        leaves_row = (row + (dy > 0.0) - y) / dy if dy != 0.0 else 1.0
        leaves = min(min(leaves_column, leaves_row), 1.0)
        total += (leaves - share) * cell_cost(lattice, row * lattice.columns + column)
        share = leaves
        across = (1 if dx > 0.0 else -1) if leaves_column == leaves else 0
        down = (1 if dy > 0.0 else -1) if leaves_row == leaves else 0
        if len(lattice.delays) and share < 1.0 and 0 <= column + across < lattice.columns and row + down >= 0:
            delay += step_delay(lattice, column, row, across, down)
        column, row = column + across, row + down
    return total * length + delay


@helper
def hop_cost(lattice: Lattice, hop: HopRow) -> float:
    """From node to node, with the walks to and from the ends of a link."""
    x, y = position(lattice, hop.source)
    to_x, to_y = position(lattice, hop.target)
    cost: float = toll_of(lattice, hop)
    if hop.is_link:
        cost += line_cost(lattice, x, y, hop.entry_x, hop.entry_y)
        x, y = hop.exit_x, hop.exit_y
    return cost + line_cost(lattice, x, y, to_x, to_y)
