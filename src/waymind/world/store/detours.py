"""What each agent's next route is to be planned round, besides the walls."""

from waymind.core.arrays import Int32, Record
from waymind.core.jit import helper


class DetourRow(Record):
    around_bodies: bool  # those that stand still and will not make way
    door_column: Int32  # the cell of a jammed door
    door_row: Int32
    door_until: float  # when it may take that door again
    next_door_check_at: float


@helper
def plan_around_bodies(detour: DetourRow, wanted: bool) -> None:
    detour.around_bodies = wanted


@helper
def avoid_door(detour: DetourRow, column: int, row: int, until: float) -> None:
    detour.door_column, detour.door_row, detour.door_until = column, row, until


@helper
def accept_door(detour: DetourRow) -> None:
    detour.door_until = 0.0


@helper
def schedule_door_check(detour: DetourRow, when: float) -> None:
    detour.next_door_check_at = when


@helper
def clear_detour(detour: DetourRow) -> None:
    detour.around_bodies = False
    detour.door_until = detour.next_door_check_at = 0.0
