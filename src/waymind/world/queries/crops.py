"""Which cells lie in a square window round each of some bodies."""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import IntGrid, Ints, Longs
from waymind.core.jit import inlined, kernel, release_gil_if, retake_gil, trusting
from waymind.core.threads import run_in_parts
from waymind.level.area_ids import AreaIds, area_id_at, is_in_area
from waymind.motion.bodies import Bodies, BodyRow
from waymind.sight.lines import snapped
from waymind.world.store.state import State

NO_CELL = -1
_GRAIN = 50_000  # cells that are worth a thread


class _Window(NamedTuple):
    reach: int  # cells from the middle to the edge
    rotates: bool
    columns: int  # of the level
    rows: int


def cells_round(state: State, slots: Longs, reach: int, rotates: bool) -> IntGrid:
    """A row for each body: the flat index of each cell of its window, or `NO_CELL` outside its area."""
    frame, size = state.frame, (2 * reach + 1) ** 2
    window = _Window(reach, rotates, frame.columns, frame.rows)
    scene, cells = (state.tables.bodies, state.grid.area_ids, window), np.empty((len(slots), size), np.int32)
    run_in_parts(
        lambda _, start, stop: _list_cells(*scene, slots[start:stop], cells[start:stop]),
        len(slots),
        state.threads,
        _GRAIN // size + 1,
    )
    return cells


@kernel
@trusting
def _list_cells(bodies: Bodies, area_ids: AreaIds, window: _Window, slots: Longs, cells: IntGrid) -> None:
    gil = release_gil_if(cells.size >= _GRAIN)
    for index in range(len(slots)):
        _list_round(bodies[slots[index]], area_ids, window, cells[index])
    retake_gil(gil)


@inlined
def _list_round(body: BodyRow, area_ids: AreaIds, window: _Window, cells: Ints) -> None:
    angle = math.radians(body.facing % 360.0) if window.rotates else 0.0
    cos, sin = snapped(math.cos(angle), 1e-15), snapped(math.sin(angle), 1e-15)  # right angles are exact
    own_column, own_row = int(body.x), int(body.y)
    area, index = area_id_at(area_ids, body.x, body.y), 0
    for aside in range(-window.reach, window.reach + 1):
        for ahead in range(-window.reach, window.reach + 1):
            column = own_column + _cells_moved(body.x - own_column, ahead * cos - aside * sin)
            row = own_row + _cells_moved(body.y - own_row, ahead * sin + aside * cos)
            is_shown = 0 <= column < window.columns and 0 <= row < window.rows
            is_shown = is_shown and is_in_area(area_ids, area, float(column), float(row))
            cells[index] = row * window.columns + column if is_shown else NO_CELL
            index += 1


@inlined
def _cells_moved(start: float, move: float) -> int:
    """The floor of their sum, for a start from 0 to 1. A whole move is never rounded into the next cell."""
    whole = math.floor(move)
    return whole + (start + (move - whole) >= 1.0)
