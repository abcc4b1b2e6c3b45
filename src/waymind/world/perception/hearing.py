"""Noises, which carry round walls and over whatever is low, as far as a walk of their loudness."""

import math
from collections import deque

import numpy as np

from waymind.core.arrays import ByteGrid, Floats, IntGrid, Longs, Points, new_table
from waymind.core.atomic import atomically
from waymind.core.jit import kernel
from waymind.core.stateful import Saved, Stateful
from waymind.level.body import STANDING_HEIGHT
from waymind.level.directions import DIAGONAL, DX, DY
from waymind.level.grid import Grid
from waymind.level.rects import Rect, cells_touched
from waymind.level.shapes import Matter
from waymind.level.stacks import CLEAR, OPAQUE
from waymind.sight.line_batch import Search, stops_of
from waymind.sight.occluders import occluders_of
from waymind.world.perception.contacts import ContactRow
from waymind.world.perception.sensors import Sensors
from waymind.world.perception.system import Perception
from waymind.world.store.reports import Noise, NoiseReport
from waymind.world.store.state import State


class Hearing(Stateful):
    noises: Saved[deque[Noise]]  # made since the last step

    def __init__(self) -> None:
        self.noises = deque()

    def spread_noises(self, state: State, perception: Perception) -> None:
        """Report each noise to all who hear it, and let them remember where its source was."""
        while self.noises:
            noise, ids = self.noises[0], state.tables.bodies["id"]
            x, y = state.frame.to_cells(noise.point, "point")
            source = None if noise.source_id is None else state.slot_of.get(noise.source_id)
            slots, distances = _listeners(state, perception.sensors, x, y, noise.loudness, source)
            if source is not None and len(slots):
                news = new_table(ContactRow, 1)
                news["target"], news["target_id"], news["by_sound"] = source, noise.source_id, True
                news["time"], news["x"], news["y"] = state.time, x, y
                perception.tell(state, slots, news)
            listeners = zip(ids[slots].tolist(), (distances * state.frame.cell_size).tolist(), strict=True)
            atomically((state.reports.append, NoiseReport(noise, list(listeners))), (self.noises.popleft,))


def _listeners(
    state: State, sensors: Sensors, x: float, y: float, loudness: float, source: int | None
) -> tuple[Longs, Floats]:
    """The slots that hear a noise, other than its source's, and how many cells it travels to each."""
    bodies = state.tables.bodies
    reaches = sensors["hearing"][: len(bodies)] * (loudness / state.frame.cell_size)
    if source is not None:
        reaches[source] = 0.0
    slots = np.flatnonzero((reaches > 0) & ((bodies["x"] - x) ** 2 + (bodies["y"] - y) ** 2 <= reaches**2))
    if not len(slots):
        return slots, np.zeros(0)
    ears = np.column_stack([bodies["x"][slots], bodies["y"][slots]])
    distances = distances_by_air(state.grid, x, y, ears, float(reaches[slots].max()))
    hears = distances <= reaches[slots]
    return slots[hears], distances[hears]


def distances_by_air(grid: Grid, x: float, y: float, ears: Points, limit: float) -> Floats:
    """How far sound travels to each of some points within `limit` of it. Past that, it may say infinity.

    Where the straight line is open it is exact. Elsewhere it is the walk from cell to cell.
    """
    rect = cells_touched(grid.frame, x - limit - 1, y - limit - 1, x + limit + 1, y + limit + 1)
    walls, x, y, ears = _soundproof(grid, rect), x - rect.left, y - rect.top, ears - (rect.left, rect.top)
    walls[int(y), int(x)] = CLEAR  # a knock on a door is heard on both sides
    lines = np.zeros((len(ears), 6))
    lines[:, :2], lines[:, 3:5] = (x, y), ears
    is_indirect = (
        stops_of(occluders_of(grid)._replace(opacity=walls), lines, 0.0, Search.ANY)[:, 0] < math.inf
    )
    distances: Floats = np.hypot(ears[:, 0] - x, ears[:, 1] - y)
    if is_indirect.any():
        walks = np.full(walls.size, math.inf)
        _spread(walls, int(x), int(y), limit, np.empty((2, walls.size), np.int32), walks)
        columns, rows = ears[is_indirect].astype(np.int64).T
        distances[is_indirect] = np.maximum(distances[is_indirect], walks[rows * walls.shape[1] + columns])
    return distances


def _soundproof(grid: Grid, rect: Rect) -> ByteGrid:
    stack_ids = grid.stack_ids[rect.slices]
    opacities = np.zeros(len(grid.stacks.contents), np.uint8)
    opacities[stack_ids] = OPAQUE
    for stack_id in np.flatnonzero(opacities).tolist():
        if not any(_stops_sound(matter) for _, matter in grid.stacks.layers(stack_id)):
            opacities[stack_id] = CLEAR
    return opacities.take(stack_ids)


def _stops_sound(matter: Matter) -> bool:
    """Walls, doors and glass do. Smoke does not, nor what has a gap under it, is low or can be got over."""
    is_tall = matter.height == math.inf or (matter.height > STANDING_HEIGHT and matter.traversal is None)
    return matter.blocks_movement and matter.base == 0 and is_tall


@kernel
def _spread(walls: ByteGrid, column: int, row: int, limit: float, queues: IntGrid, walks: Floats) -> None:
    """Dijkstra's search. Moves have only two lengths, so a plain queue for each stays in order."""
    rows, columns = walls.shape
    queues[0, 0], walks[row * columns + column] = row * columns + column, 0.0
    straight, straight_end, diagonal, diagonal_end = 0, 1, 0, 0
    while straight < straight_end or diagonal < diagonal_end:
        if diagonal == diagonal_end or (
            straight < straight_end and walks[queues[0, straight]] <= walks[queues[1, diagonal]]
        ):
            cell, straight = queues[0, straight], straight + 1
        else:
            cell, diagonal = queues[1, diagonal], diagonal + 1
        row, column = cell // columns, cell % columns
        for direction in range(8):
            to_row, to_column = row + DY[direction], column + DX[direction]
            if not (0 <= to_row < rows and 0 <= to_column < columns):
                continue
            target, walk = to_row * columns + to_column, walks[cell] + (DIAGONAL if direction & 1 else 1.0)
            is_shut = walls[to_row, to_column] | walls[row, to_column] | walls[to_row, column]
            if walk < walks[target] and walk <= limit and not is_shut:
                walks[target] = walk
                if direction & 1:
                    queues[1, diagonal_end], diagonal_end = target, diagonal_end + 1
                else:
                    queues[0, straight_end], straight_end = target, straight_end + 1
