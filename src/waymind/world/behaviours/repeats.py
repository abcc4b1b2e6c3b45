"""Tells a `steer` order that is repeated from a new one."""

from waymind.core.arrays import Flags, Longs, Table
from waymind.core.jit import helper, kernel, trusting
from waymind.world.behaviours.blend import GIVEN, PATH, BehaviourRow, BehaviourRows, PointRow
from waymind.world.store.lives import STEER, LifeRow
from waymind.world.store.orders import Order, OrderRow


@kernel
@trusting
def find_repeats(
    lives: Table[LifeRow],
    orders: Table[OrderRow],
    rows: BehaviourRows,
    points: Table[PointRow],
    slots: Longs,
    new: Order,
    is_same: Flags,
) -> None:
    """Mark the agents whose blend is like the new one, and hand on how far along any paths they are."""
    for index in range(len(slots)):
        old, first = orders[slots[index]], new.first + index * new.stride
        is_same[index] = lives[slots[index]].order == STEER and old.count == new.behaviours
        for offset in range(old.count if is_same[index] else 0):
            row, old_row = rows[first + offset], rows[old.first + offset]
            if not _are_alike(row, old_row, points):
                is_same[index] = False
            elif row.kind == PATH:
                row.passed = old_row.passed


@helper
def _are_alike(row: BehaviourRow, other: BehaviourRow, points: Table[PointRow]) -> bool:
    if (row.kind, row.priority, row.choice, row.mode) != (
        other.kind,
        other.priority,
        other.choice,
        other.mode,
    ):
        return False
    if (row.weight, row.length, row.factor) != (other.weight, other.length, other.factor):
        return False
    if (row.target_id, row.other_id, row.count) != (other.target_id, other.other_id, other.count):
        return False
    for index in range(row.count):
        point, old = points[row.first + index], points[other.first + index]
        if point.x != old.x or point.y != old.y:
            return False
    return row.kind == GIVEN or (row.x, row.y, row.other_x, row.other_y) == (
        other.x,
        other.y,
        other.other_x,
        other.other_y,
    )
