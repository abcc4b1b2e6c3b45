"""The kernels that bring a rectangle of a lattice up to date, from cells to nodes to moves."""

from waymind.core.arrays import BoolGrid, Bytes, Longs
from waymind.core.jit import inlined, kernel, trusting
from waymind.level.directions import DX, DY
from waymind.level.rects import Rect
from waymind.paths.graph.lattice import (
    BARRIER,
    HAS_HOPS,
    ONWARD,
    OPEN,
    ROUGH,
    SOLID,
    SOLID_BOARD,
    STOPS,
    STRAIGHT_MOVES,
    TURNS,
    UNEVEN,
    WALL,
    Lattice,
    NodeRow,
    cell_cost,
    first_hop,
    line_start,
)
from waymind.paths.graph.segments import is_clear

IMPASSABLE = SOLID | BARRIER | WALL


@inlined
def _set_bit(boards: Longs, start: int, index: int, value: bool) -> None:
    word = start + (index >> 6)
    boards[word] = boards[word] & ~(1 << (index & 63)) | value << (index & 63)


@kernel
def mark_cells(lattice: Lattice, rect: Rect, stack_flags: Bytes, closed_rect: Rect, closed: BoolGrid) -> bool:
    """Note which cells stop the body. Returns whether that has changed."""
    columns, rows, is_any = lattice.columns, lattice.rows, False
    for row in range(rect.top, rect.bottom):
        for column in range(rect.left, rect.right):
            cell = row * columns + column
            flags = stack_flags[lattice.stack_ids[cell]]
            if closed_rect.left <= column < closed_rect.right and closed_rect.top <= row < closed_rect.bottom:
                flags |= IMPASSABLE * closed[row - closed_rect.top, column - closed_rect.left]
            changed = (lattice.nodes[cell].flags ^ flags) & IMPASSABLE
            lattice.nodes[cell].flags ^= changed
            is_any |= changed != 0
            for board in range(3 if changed else 0):
                is_set = flags >> board & 1 != 0
                _set_bit(lattice.boards, line_start(columns, rows, board, False, row), column, is_set)
                _set_bit(lattice.boards, line_start(columns, rows, board, True, column), row, is_set)
    return is_any


@kernel
@trusting
def open_nodes(lattice: Lattice, rect: Rect) -> None:
    """Note where the body fits."""
    for row in range(rect.top, rect.bottom):
        for column in range(rect.left, rect.right):
            node = lattice.nodes[row * lattice.columns + column]
            fits = node.flags & SOLID == 0
            if fits and lattice.width > 1:
                x, y = column + lattice.offset, row + lattice.offset
                fits = is_clear(lattice, SOLID_BOARD, lattice.radius, x, y, x, y)
            node.flags = node.flags & ~OPEN | OPEN * fits


@inlined
def _moves_from(lattice: Lattice, column: int, row: int) -> tuple[int, bool]:
    """The moves from an open node, and whether it is rough."""
    node = row * lattice.columns + column
    around, is_rough = 0, False
    for direction in range(8):
        to_column, to_row = column + DX[direction], row + DY[direction]
        if 0 <= to_column < lattice.columns and 0 <= to_row < lattice.rows:
            neighbour = to_row * lattice.columns + to_column
            if lattice.nodes[neighbour].flags & OPEN:
                around |= 1 << direction
                if not lattice.uniform:
                    is_rough |= cell_cost(lattice, neighbour) != cell_cost(lattice, node)
    flanked = around << 1 & (around >> 1 | around << 7)
    return around & (STRAIGHT_MOVES | flanked), is_rough


@inlined
def _may_stop_a_scan(node: NodeRow) -> bool:
    """Whether any scan may stop at a node. Most are in the open or in a wall, and have no bit set."""
    return bool(node.flags & UNEVEN or 0 < node.moves < 255)


@inlined
def _mark_stops(lattice: Lattice, column: int, row: int, node: NodeRow) -> None:
    columns, rows = lattice.columns, lattice.rows
    for direction in range(0, 8, 2):
        vertical, backward = direction & 2 != 0, direction >> 2
        line, along, length = (column, row, rows) if vertical else (row, column, columns)
        turns = node.flags & UNEVEN | ONWARD[direction, node.moves] & ~(1 << direction) != 0
        stops = turns or (node.moves != 0 and node.moves >> direction & 1 == 0)
        for board, value in (STOPS, stops), (TURNS, turns):
            start = line_start(columns, rows, board + 2 * backward, vertical, line)
            _set_bit(lattice.boards, start, length - 1 - along if backward else along, value)


@kernel
@trusting
def join_nodes(lattice: Lattice, rect: Rect) -> None:
    """Note the moves from each node, and where straight scans stop."""
    columns, hops = lattice.columns, lattice.hops
    for row in range(rect.top, rect.bottom):
        hop = first_hop(hops, row * columns + rect.left)
        for column in range(rect.left, rect.right):
            node = lattice.nodes[row * columns + column]
            could_stop = _may_stop_a_scan(node)
            node.flags, node.moves = node.flags & (IMPASSABLE | OPEN), 0
            while hop < len(hops) and hops[hop].source == row * columns + column:
                node.flags |= HAS_HOPS
                hop += 1
            if node.flags & OPEN:
                node.moves, is_rough = _moves_from(lattice, column, row)
                node.flags |= ROUGH * is_rough
            if could_stop or _may_stop_a_scan(node):
                _mark_stops(lattice, column, row, node)
