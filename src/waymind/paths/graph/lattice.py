"""The graph that paths are searched on, as kernels see it.

There is one node to a cell, and both have the index `row * columns + column`. A body that needs an odd
number of cells to pass has its nodes at their centres, and any other at their low corners, so a row of
nodes runs down the middle of the narrowest corridor that it fits. A node is open if the body fits there.
The body can then slide along any move between open nodes that cuts no corner.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from waymind.core.arrays import ByteGrid, Floats, Int32, Ints, Longs, Record, Table, UInt8, UInt16
from waymind.core.jit import helper, inlined
from waymind.level.area_ids import AreaIds
from waymind.level.directions import DX, DY
from waymind.paths.delays import DELAY_UNIT, edge_index, hop_index

STRAIGHT_MOVES = 0b01010101
ANY_DIRECTION = 8  # in place of a direction of arrival: at the start, or by a hop

NO_NODE = -1

# The flags of a cell,
SOLID = 1  # the body cannot walk on it
BARRIER = 2  # nor cross it by a traversal
WALL = 4  # solid for a better reason than the cost of its terrain
# and of its node.
OPEN = 8
ROUGH = 16  # a neighbour has another cost
HAS_HOPS = 32
UNEVEN = ROUGH | HAS_HOPS


class NodeRow(Record):
    flags: UInt8
    moves: UInt8  # a bit for each direction
    piece: UInt16  # which connected piece of its chunk it is in


Nodes: TypeAlias = Table[NodeRow]


class HopRow(Record):
    """A hop joins two nodes by a crossing or a link. It has a row at either end."""

    source: int
    target: int
    entry_x: float
    entry_y: float
    exit_x: float
    exit_y: float
    toll: float  # the whole cost of a link, or what a crossing adds to the walk
    height: float
    obstacle: int
    traversal: Int32
    is_link: bool
    is_instant: bool
    is_barred: bool  # by a door that the body cannot open
    outward: bool  # whether it can be taken from the source
    inward: bool  # and from the target


Hops: TypeAlias = Table[HopRow]


class LinkHops(NamedTuple):
    """The hops that are links, and an index of them by the area of their source."""

    hops: Hops
    order: Longs
    firsts: Longs  # where each area starts in `order`, and one more


# A board holds a bit for each cell, once by rows and once by columns, to be read 64 at a time.
SOLID_BOARD, BARRIER_BOARD, WALL_BOARD = range(3)  # in the order of their flags
# Then a pair for straight scans toward +x or +y, and a mirrored pair for those toward -x or -y.
STOPS = 3  # where a scan ends
TURNS = 4  # the stops that are no dead ends
BOARDS = 7


def _onward_moves() -> ByteGrid:
    """The pruning rule of jump point search (Harabor and Grastien, 2011), with no cutting of corners."""
    moves = np.arange(256)
    table = np.full((ANY_DIRECTION + 1, 256), 255)
    for arrival in range(8):
        turn = [1 << (arrival + eighths) % 8 for eighths in range(8)]
        table[arrival] = turn[0] | (turn[1] | turn[-1] if arrival % 2 else 0)
        for side in () if arrival % 2 else (1, -1):
            past_a_corner = (moves & turn[2 * side] != 0) & (moves & turn[3 * side] == 0)
            table[arrival, past_a_corner] |= turn[side] | turn[2 * side]
    return np.array(table & moves, np.uint8)


ONWARD = _onward_moves()  # [arrival, a node's moves]: the moves that are worth making


class Lattice(NamedTuple):
    nodes: Nodes
    boards: Longs
    hops: Hops  # sorted by source
    stack_ids: Ints
    stack_costs: Floats
    extra_costs: Floats  # by cell, or empty
    delays: Ints  # see `paths/delays.py`, or empty
    area_ids: AreaIds
    columns: int
    rows: int
    width: int  # of the body, in whole cells
    offset: float  # from a cell's low corner to its node
    radius: float
    least_cost: float
    uniform: bool  # whether every cell has that cost


@inlined
def line_start(columns: int, rows: int, board: int, vertical: bool, line: int) -> int:
    """The first word of a row of a board, or of a column."""
    row_words, column_words = (columns + 63) >> 6, (rows + 63) >> 6
    start = board * (rows * row_words + columns * column_words)
    return start + (rows * row_words + line * column_words if vertical else line * row_words)


@inlined
def cell_of(node: int, columns: int) -> tuple[int, int]:
    row = int((node + 0.5) / columns)  # exact at these sizes, and much quicker than dividing integers
    return node - row * columns, row


@inlined
def position(lattice: Lattice, node: int) -> tuple[float, float]:
    column, row = cell_of(node, lattice.columns)
    return column + lattice.offset, row + lattice.offset


@inlined
def cell_cost(lattice: Lattice, cell: int) -> float:
    index = np.uint64(cell)  # here and in other hot loops, this spares the test for a negative index
    cost: float = lattice.stack_costs[np.uint32(lattice.stack_ids[index])]
    if len(lattice.extra_costs):
        cost += lattice.extra_costs[index]
    return cost


@inlined
def move_cost(lattice: Lattice, node: int, own_cost: float, direction: int) -> float:
    """The mean cost of the ground under a move."""
    across, down = DX[np.uint64(direction)], DY[np.uint64(direction)] * lattice.columns
    if lattice.offset == 0.0:  # from corner to corner, it lies in one cell
        return cell_cost(lattice, node + min(across, 0) + min(down, 0))
    return 0.5 * (own_cost + cell_cost(lattice, node + across + down))


@inlined
def step_delay(lattice: Lattice, column: int, row: int, across: int, down: int) -> float:
    """What traffic adds to a step out of a cell. A diagonal one goes across and then down."""
    units = lattice.delays[edge_index(lattice.columns, column, row, across, 0)] if across else 0
    if down:
        units += lattice.delays[edge_index(lattice.columns, column + across, row, 0, down)]
    return float(units * DELAY_UNIT)


@inlined
def toll_of(lattice: Lattice, hop: HopRow) -> float:
    """With what traffic adds."""
    if len(lattice.delays) == 0:
        return hop.toll
    index = hop_index(hop.obstacle, 0.5 * (hop.entry_x + hop.exit_x), 0.5 * (hop.entry_y + hop.exit_y))
    return float(hop.toll + lattice.delays[index] * DELAY_UNIT)


@helper
def first_hop(hops: Hops, node: int) -> int:
    """The first row whose source is this node or a later one."""
    low, high = 0, len(hops)
    while low < high:
        middle = (low + high) >> 1
        if hops[middle].source < node:
            low = middle + 1
        else:
            high = middle
    return low
