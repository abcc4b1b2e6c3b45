"""The geometry of a straight crossing, in cell units. It changes nothing."""

import numpy as np

from waymind.core.arrays import ByteGrid, Record
from waymind.core.jit import kernel
from waymind.core.vec2 import Vec2
from waymind.level.clearance import sweep_is_clear
from waymind.level.stacks import BLOCKED

_HALVINGS = 12


def point_in(row: Record, prefix: str = "") -> Vec2:
    """A row's `x` and `y`, or those with a prefix."""
    return Vec2(float(row[f"{prefix}x"]), float(row[f"{prefix}y"]))


def can_walk(states: ByteGrid, start: Vec2, end: Vec2, radius: float) -> bool:
    return _sweeps(states, *start, *end, radius)


def can_cross(states: ByteGrid, start: Vec2, end: Vec2, radius: float) -> bool:
    """Whether a disc meets nothing between two points but what has a traversal."""
    left, top = (max(int(min(ends) - radius) - 1, 0) for ends in zip(start, end, strict=True))
    right, bottom = (int(max(ends) + radius) + 2 for ends in zip(start, end, strict=True))
    walls = (states[top:bottom, left:right] == BLOCKED).astype(np.uint8)
    corner = Vec2(left, top)
    return can_walk(walls, start - corner, end - corner, radius)


def share_walked(states: ByteGrid, start: Vec2, end: Vec2, radius: float) -> float:
    """What share of the line a disc can walk before it touches something."""
    return _bisect(states, *start, *end, radius)


@kernel
def _bisect(states: ByteGrid, x: float, y: float, to_x: float, to_y: float, radius: float) -> float:
    low, high = 0.0, 1.0
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        is_clear = sweep_is_clear(states, x, y, x + (to_x - x) * middle, y + (to_y - y) * middle, radius)
        low, high = (middle, high) if is_clear else (low, middle)
    return low


@kernel
def _sweeps(states: ByteGrid, x: float, y: float, to_x: float, to_y: float, radius: float) -> bool:
    return sweep_is_clear(states, x, y, to_x, to_y, radius)
