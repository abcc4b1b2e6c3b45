"""How far sound travels: round walls, over what is low, through doors at a price, and by instant links."""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import ByteGrid, Floats, IntGrid, Longs, Points, new_table
from waymind.core.heap import EntryRow, Heap, pop, push
from waymind.core.jit import inlined, kernel
from waymind.level.area_ids import area_id_at
from waymind.level.body import STANDING_HEIGHT
from waymind.level.directions import DIAGONAL, DX, DY
from waymind.level.doors import muffle_in_cells
from waymind.level.grid import Grid
from waymind.level.rects import Rect, cells_touched
from waymind.level.shapes import Matter, door_of
from waymind.level.stacks import CLEAR, NO_OBSTACLE, OPAQUE
from waymind.sight.line_batch import Search, stops_of
from waymind.sight.occluders import occluders_of

_STRAIGHT, _DIAGONAL, _INTO_DOOR = range(3)  # the kinds of move, each with its own queue


class _Acoustics(NamedTuple):
    """A rectangle of cells, as sound meets them."""

    walls: ByteGrid  # doors among them
    stack_ids: IntGrid
    doors: Longs  # by stack: the id of a door that is all that stops sound there, or `NO_OBSTACLE`
    muffles: Floats  # by stack


def distances_by_air(grid: Grid, x: float, y: float, ears: Points, limit: float) -> Floats:
    """How far sound travels to each of some points. Past `limit`, it may say infinity.

    The far end of each link that it gets to is a source in turn, nearest first. None is one-way to sound.
    """
    links = grid.links[grid.links["is_instant"]]
    if not len(links):
        return _distances_in_area(grid, x, y, ears, limit)
    ends = np.column_stack([links[name] for name in ("start_x", "start_y", "end_x", "end_y")]).reshape(-1, 2)
    points, tolls = np.concatenate([ends, ears]), np.repeat(links["cost"] + links["muffle"], 2)
    distances, other_ends, so_far = np.full(len(points), math.inf), np.arange(len(ends)) ^ 1, 0.0
    while so_far <= limit:
        least = so_far + np.hypot(points[:, 0] - x, points[:, 1] - y)
        near = np.flatnonzero((least <= limit) & (least < distances))
        found = so_far + _distances_in_area(grid, x, y, points[near], limit - so_far)
        distances[near] = np.minimum(distances[near], found)
        by_link = distances[other_ends] + tolls
        by_link[by_link >= distances[: len(ends)]] = math.inf
        end = int(by_link.argmin())
        (x, y), so_far = ends[end].tolist(), float(by_link[end])
        distances[end] = min(distances[end], so_far)
    return distances[len(ends) :]


def _distances_in_area(grid: Grid, x: float, y: float, ears: Points, limit: float) -> Floats:
    """For points within `limit`. Where the straight line is open it is exact, and elsewhere a walk."""
    rect = cells_touched(grid.frame, x - limit - 1, y - limit - 1, x + limit + 1, y + limit + 1)
    if area := area_id_at(grid.area_ids, x, y):
        if not (grid.area_ids[ears[:, 1].astype(np.intp), ears[:, 0].astype(np.intp)] == area).any():
            return np.full(len(ears), math.inf)
    acoustics, x, y, ears = (
        _acoustics_of(grid, rect),
        x - rect.left,
        y - rect.top,
        ears - (rect.left, rect.top),
    )
    walls = acoustics.walls
    walls[int(y), int(x)] = CLEAR  # a knock on a door is heard on both sides
    lines = np.zeros((len(ears), 6))
    lines[:, :2], lines[:, 3:5] = (x, y), ears
    is_indirect = (
        stops_of(occluders_of(grid)._replace(opacity=walls), lines, 0.0, Search.ANY)[:, 0] < math.inf
    )
    distances: Floats = np.hypot(ears[:, 0] - x, ears[:, 1] - y)
    if is_indirect.any():
        walks, queues = np.full(walls.size, math.inf), np.empty((2, walls.size), np.int32)
        door_cells = np.count_nonzero(acoustics.doors.take(acoustics.stack_ids) >= 0) if grid.has_doors else 0
        _spread(acoustics, int(x), int(y), limit, queues, new_table(EntryRow, 8 * int(door_cells) + 1), walks)
        columns, rows = ears[is_indirect].astype(np.int64).T
        distances[is_indirect] = np.maximum(distances[is_indirect], walks[rows * walls.shape[1] + columns])
    return distances


def _acoustics_of(grid: Grid, rect: Rect) -> _Acoustics:
    stack_ids, stacks = np.ascontiguousarray(grid.stack_ids[rect.slices]), grid.stacks
    count = len(stacks.contents)
    opacities, doors, muffles = (
        np.zeros(count, np.uint8),
        np.full(count, NO_OBSTACLE, np.int64),
        np.zeros(count),
    )
    opacities[stack_ids] = OPAQUE
    for stack_id in np.flatnonzero(opacities).tolist():
        if any(_stops_sound(matter) for _, matter in stacks.layers(stack_id)):
            continue
        if shut := stacks.doors(stack_id):
            doors[stack_id] = min(shut)
            muffles[stack_id] = sum(muffle_in_cells(door, grid.frame) for door in shut.values())
        else:
            opacities[stack_id] = CLEAR
    return _Acoustics(opacities.take(stack_ids), stack_ids, doors, muffles)


def _stops_sound(matter: Matter) -> bool:
    """Walls and glass do. Smoke does not, nor what has a gap under it, is low or can be got over."""
    is_tall = matter.height == math.inf or (matter.height > STANDING_HEIGHT and matter.traversal is None)
    return matter.blocks_movement and matter.base == 0 and is_tall and not door_of(matter)


@kernel
def _spread(
    acoustics: _Acoustics, column: int, row: int, limit: float, queues: IntGrid, heap: Heap, walks: Floats
) -> None:
    """Dijkstra's search. Plain moves have only two lengths, so a plain queue for each stays in order."""
    columns = acoustics.walls.shape[1]
    queues[0, 0], walks[row * columns + column] = row * columns + column, 0.0
    straight, straight_end, diagonal, diagonal_end, heap_size = 0, 1, 0, 0, 0
    while straight < straight_end or diagonal < diagonal_end or heap_size > 0:
        by_straight = walks[queues[0, straight]] if straight < straight_end else math.inf
        by_diagonal = walks[queues[1, diagonal]] if diagonal < diagonal_end else math.inf
        if heap_size > 0 and heap[0].key < min(by_straight, by_diagonal):
            cell = heap[0].node
            pop(heap, heap_size)
            heap_size -= 1
        elif by_straight <= by_diagonal:
            cell, straight = queues[0, straight], straight + 1
        else:
            cell, diagonal = queues[1, diagonal], diagonal + 1
        for direction in range(8):
            length, kind = _move(acoustics, cell % columns, cell // columns, direction)
            target, walk = cell + DY[direction] * columns + DX[direction], walks[cell] + length
            if walk > limit or walk == math.inf or walk >= walks[target]:
                continue
            walks[target] = walk
            if kind == _STRAIGHT:
                queues[0, straight_end], straight_end = target, straight_end + 1
            elif kind == _DIAGONAL:
                queues[1, diagonal_end], diagonal_end = target, diagonal_end + 1
            else:
                push(heap, heap_size, walk, target)
                heap_size += 1


@inlined
def _move(acoustics: _Acoustics, column: int, row: int, direction: int) -> tuple[float, int]:
    """Its length, which is infinite if it is stopped, and its kind. A door is passed by straight moves."""
    walls, stack_ids, doors, muffles = acoustics
    to_row, to_column = row + DY[direction], column + DX[direction]
    if not (0 <= to_row < walls.shape[0] and 0 <= to_column < walls.shape[1]):
        return math.inf, _STRAIGHT
    if direction & 1:
        is_stopped = walls[to_row, to_column] | walls[row, to_column] | walls[to_row, column]
        return math.inf if is_stopped else DIAGONAL, _DIAGONAL
    if not walls[to_row, to_column]:
        return 1.0, _STRAIGHT
    stack = stack_ids[to_row, to_column]
    if doors[stack] == NO_OBSTACLE:
        return math.inf, _STRAIGHT
    return 1.0 + (0.0 if doors[stack] == doors[stack_ids[row, column]] else muffles[stack]), _INTO_DOOR
