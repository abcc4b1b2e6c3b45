"""What each agent's next route is to be planned round, besides the walls."""

from waymind.core.arrays import Record
from waymind.core.jit import helper


class DetourRow(Record):
    around_bodies: bool  # those that stand still and will not make way


@helper
def plan_around_bodies(detour: DetourRow, wanted: bool) -> None:
    detour.around_bodies = wanted
