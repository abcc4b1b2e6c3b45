"""Finds the shut doors that are in the way of a moving disc, in cell units."""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import ByteGrid, IntGrid, Longs
from waymind.core.jit import helper, kernel, trusting
from waymind.core.planar import Pair
from waymind.level.clearance import TOUCH, columns_swept, sweep_hits_cell
from waymind.level.grid import Grid
from waymind.level.stacks import FREE, NO_OBSTACLE, StackTable

_MOST_DOORS = 256  # on one straight line


class Doorways(NamedTuple):
    states: ByteGrid
    stack_ids: IntGrid
    stacks: StackTable


def doorways_of(grid: Grid) -> Doorways:
    return Doorways(grid.states, grid.stack_ids, grid.stacks.table)


def doors_between(grid: Grid, start: Pair, end: Pair, radius: float) -> list[int]:
    """Their ids. Of two doors in one cell, it lists the older."""
    found = np.empty(_MOST_DOORS, np.int64)
    doors: list[int] = found[: _list_doors(doorways_of(grid), *start, *end, radius, found)].tolist()
    return doors


@kernel
@trusting
def _list_doors(
    doorways: Doorways, x: float, y: float, to_x: float, to_y: float, radius: float, found: Longs
) -> int:
    return list_doors(doorways, x, y, to_x, to_y, radius, found)


@helper
def list_doors(
    doorways: Doorways, x: float, y: float, to_x: float, to_y: float, radius: float, found: Longs
) -> int:
    """List as many as there is room for, each once, and return their count."""
    (rows, columns), reach, count = doorways.states.shape, max(radius - TOUCH, TOUCH), 0
    top, bottom = math.floor(min(y, to_y) - reach), math.floor(max(y, to_y) + reach)
    for row in range(max(top, 0), min(bottom + 1, rows)):
        first, last = columns_swept(x, y, to_x, to_y, reach, row)
        for column in range(max(first, 0), min(last + 1, columns)):
            if doorways.states[row, column] != FREE:
                door = doorways.stacks[doorways.stack_ids[row, column]].door
                is_new = door != NO_OBSTACLE and count < len(found) and not _is_listed(found, count, door)
                if is_new and sweep_hits_cell(x, y, to_x - x, to_y - y, reach, column, row):
                    found[count] = door
                    count += 1
    return count


@helper
def _is_listed(found: Longs, count: int, door: int) -> bool:
    for index in range(count):
        if found[index] == door:
            return True
    return False
