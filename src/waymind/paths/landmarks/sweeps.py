"""The kernel that sweeps a table of distances until no two neighbours differ by more than their edge."""

import numpy as np

from waymind.core.arrays import BoolGrid, Record, Table
from waymind.core.jit import inlined, kernel, trusting
from waymind.core.jit.simd.rows import LANE_MAX, LaneRows, raise_row
from waymind.level.directions import DIAGONAL, DX, DY
from waymind.paths.graph.lattice import ROUGH, Lattice, cell_cost, cell_of, move_cost
from waymind.paths.graph.segments import hop_cost

BLOCK = 16  # nodes on a side, which are swept together
_BLOCK_WORK = 96
# The first of four directions in a row: west and those above, or those below and west.
_FROM_ABOVE, _FROM_BELOW, _EAST = 4, 1, 0


class PassRow(Record):
    """A pass takes each stale block, and then each hop."""

    turn: int
    position: int
    is_unsettled: bool
    is_done: bool


@inlined
def _units(cost: float, scale: float) -> int:
    return int(min(cost * scale, LANE_MAX))


@inlined
def _draw_from(lattice: Lattice, nearness: LaneRows, scale: float, node: int, first: int, count: int) -> int:
    """Bring a node as near as its neighbours in some directions allow. Returns the lanes that rose."""
    here, lanes = lattice.nodes[np.uint64(node)], 0
    moves, is_rough = here.moves, here.flags & ROUGH
    if moves == 0:
        return 0
    ground = lattice.least_cost if lattice.uniform else cell_cost(lattice, node)
    for turn in range(count):
        direction = first + turn & 7
        is_open = moves >> direction & 1  # or else it draws from itself, which spares a branch
        cost = move_cost(lattice, node, ground, direction) if is_rough and is_open else ground
        other = node + (DY[direction] * lattice.columns + DX[direction]) * np.int64(is_open)
        lanes |= raise_row(nearness, node, other, _units(cost * DIAGONAL if direction & 1 else cost, scale))
    return lanes


@inlined
def _mark_round(stale: BoolGrid, column: int, row: int) -> None:
    """Mark the blocks of a node and of its neighbours."""
    rows, columns = stale.shape
    top, bottom = max(row - 1, 0) // BLOCK, min((row + 1) // BLOCK, rows - 1)
    left, right = max(column - 1, 0) // BLOCK, min((column + 1) // BLOCK, columns - 1)
    stale[top, left] = stale[top, right] = stale[bottom, left] = stale[bottom, right] = True


@inlined
def _sweep_rows(
    lattice: Lattice, nearness: LaneRows, stale: BoolGrid, scale: float, left: int, rows: range, side: int
) -> bool:
    """Draw each row of a block from the one before, and along it both ways. Returns whether any node rose."""
    count, has_risen = min(BLOCK, lattice.columns - left), False
    for row in rows:
        first, risen = row * lattice.columns + left, 0
        for step in range(count):
            risen |= (_draw_from(lattice, nearness, scale, first + step, side, 4) != 0) << step
        for step in range(count - 1, -1, -1):
            risen |= (_draw_from(lattice, nearness, scale, first + step, _EAST, 1) != 0) << step
        if risen:  # which concerns the blocks to the sides only if it is at an end of the row
            _mark_round(stale, left + 1 - (risen & 1), row)
            _mark_round(stale, left + BLOCK - 2 + (risen >> BLOCK - 1), row)
            has_risen = True
    return has_risen


@inlined
def _sweep_block(
    lattice: Lattice, nearness: LaneRows, stale: BoolGrid, scale: float, strip: int, band: int
) -> None:
    """Down and then up. It is settled if nothing rises on the way up."""
    left, top, bottom = strip * BLOCK, band * BLOCK, min((band + 1) * BLOCK, lattice.rows)
    _sweep_rows(lattice, nearness, stale, scale, left, range(top, bottom), _FROM_ABOVE)
    upward = range(bottom - 1, top - 1, -1)
    stale[band, strip] = _sweep_rows(lattice, nearness, stale, scale, left, upward, _FROM_BELOW)


@inlined
def _block_in_turn(stale: BoolGrid, turn: int, position: int) -> tuple[int, int]:
    """Passes set out from each corner in turn, so that distances run on in every direction."""
    (bands, strips), (strip, band) = stale.shape, cell_of(position, stale.shape[1])
    return strips - 1 - strip if turn + 1 & 2 else strip, bands - 1 - band if turn & 1 else band


@inlined
def _sweep_hop(lattice: Lattice, nearness: LaneRows, stale: BoolGrid, scale: float, index: int) -> bool:
    hop, has_risen = lattice.hops[index], False
    if hop.outward and not hop.is_barred:
        # The walks to the ends of a link are left out, as they differ between bodies that share a table.
        drop = _units(hop.toll if hop.is_link else hop_cost(lattice, hop), scale)
        for node, other in (hop.source, hop.target), (hop.target, hop.source):
            if raise_row(nearness, node, other, drop):
                column, row = cell_of(node, lattice.columns)
                _mark_round(stale, column, row)
                has_risen = True
    return has_risen


@kernel
@trusting
def sweep(
    lattice: Lattice, nearness: LaneRows, stale: BoolGrid, passes: Table[PassRow], scale: float, budget: int
) -> int:
    """Returns the work done. Two calls come to the same as one whose budget is the sum of their work."""
    state, blocks, spent = passes[0], stale.size, 0
    while spent < budget and not state.is_done:
        position, state.position = state.position, state.position + 1
        if position < blocks:
            strip, band = _block_in_turn(stale, state.turn, position)
            if stale[band, strip]:
                _sweep_block(lattice, nearness, stale, scale, strip, band)
                state.is_unsettled, spent = True, spent + _BLOCK_WORK
        elif position < blocks + len(lattice.hops):
            state.is_unsettled |= _sweep_hop(lattice, nearness, stale, scale, position - blocks)
            spent += 1
        else:
            state.is_done, state.is_unsettled = not state.is_unsettled, False
            state.turn, state.position, spent = state.turn + 1, 0, spent + 1 + (blocks >> 4)
    return spent
