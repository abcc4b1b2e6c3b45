"""The nearest wall to a moving body, on a level whose edges may wrap."""

import math
from typing import NamedTuple

from waymind.core.arrays import ByteGrid
from waymind.core.jit import helper, inlined
from waymind.level.clearance import offset_from_cell
from waymind.level.stacks import FREE


class Walls(NamedTuple):
    states: ByteGrid
    wraps: bool


@inlined
def is_wall(walls: Walls, column: int, row: int) -> bool:
    rows, columns = walls.states.shape
    if 0 <= column < columns and 0 <= row < rows:
        return bool(walls.states[row, column] != FREE)
    return not walls.wraps or bool(walls.states[row % rows, column % columns] != FREE)


@helper
def nearest_wall(walls: Walls, x: float, y: float, reach: float) -> tuple[float, float, float]:
    """The distance to the nearest wall, at most `reach`, and the vector from that wall to the point."""
    least, away_x, away_y = reach * reach, 0.0, 0.0
    found = False
    for row in range(math.floor(y - reach), math.floor(y + reach) + 1):
        for column in range(math.floor(x - reach), math.floor(x + reach) + 1):
            if is_wall(walls, column, row):
                dx, dy = offset_from_cell(x, y, column, row)
                if dx * dx + dy * dy < least:
                    least, away_x, away_y, found = dx * dx + dy * dy, dx, dy, True
    return math.sqrt(least) if found else reach, away_x, away_y
