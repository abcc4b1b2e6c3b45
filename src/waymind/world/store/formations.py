"""A formation: what was asked for, the path that it marches along, and each member's part in it."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from waymind.core.arrays import Record, Table
from waymind.paths.planner import Profile
from waymind.world.store.plan_options import PlanOptions

SHAPES = ("keep", "line", "column", "wedge", "box")


class Arrangement(NamedTuple):
    """As the game asked for it, in cell units. Equal ones are one order, repeated."""

    shape: str | tuple[tuple[float, ...], ...]  # a name, or offsets
    facing: float | None
    spacing: float | None


class GuideRow(Record):
    x: float
    y: float
    along: float  # cells from the start. A link has no length
    is_hop: bool  # whether the leg from here is crossed, and not walked


Guide: TypeAlias = Table[GuideRow]


class MemberRow(Record):
    slot: int
    x: float  # its offset from the centre: at the goal, or, for an escort, when the heading is 0
    y: float
    along: float  # how far along the guide its station is. NaN until it has joined, infinite once it has left
    level: float  # where the centre would be, going by this member
    hurries_until: float  # the level before which it does not wait, so as to clear a choke


Members: TypeAlias = Table[MemberRow]


@dataclass(eq=False)
class Formation:
    key: int
    arrangement: Arrangement
    members: Members
    heading: float  # radians: of the guide's end, or of an escort's leader
    guide: Guide  # empty if there is no way, and for an escort
    profile: Profile  # of a body that goes only where all can
    options: PlanOptions
    version: int  # of the level, when the guide was last found clear
    is_escort: bool = False
