"""A formation: what was asked for, the path that it marches along, and each member's part in it."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from waymind.core.arrays import Record, Table
from waymind.core.planar import Pair
from waymind.core.stateful import Saved, Stateful
from waymind.paths.planner import Profile
from waymind.world.store.plan_options import PlanOptions

SHAPES = ("keep", "line", "column", "wedge", "box")
ALL_FILES = 2**30  # on wide ground, where each lane is a file
NOT_JOINED, OFF_CORRIDOR = -1, -2  # in place of a station, before the march and after it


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


class SectionRow(Record):
    """A cross-section of the corridor. Distances to the side are from the guide, toward its right."""

    x: float
    y: float
    along: float
    heading: float  # radians
    ahead_x: float  # the same, as a unit vector
    ahead_y: float
    low: float  # the sides of the ground that is marched on
    high: float
    least_aside: float  # the same for the shape, were there room
    breadth: float
    files: int  # that the lanes are merged into
    is_hop: bool


Corridor: TypeAlias = Table[SectionRow]


class MemberRow(Record):
    slot: int
    x: float  # its offset from the centre: at the goal, or, for an escort, when the heading is 0
    y: float
    last_along: float  # from the guide's end, where it leaves for a slot that has been moved; or infinity
    station: int  # the section that its station is in
    section: int  # that the body is in
    along: float  # how far along the guide the body is
    level: float  # where the centre would be, going by this member. NaN until that is known


Members: TypeAlias = Table[MemberRow]


@dataclass(eq=False)
class Formation(Stateful):
    key: Saved[int]
    arrangement: Saved[Arrangement]
    goal: Saved[Pair]  # that it was laid out for
    members: Saved[Members]
    heading: Saved[float]  # radians: of the guide's end, or of an escort's leader
    guide: Saved[Guide]  # empty if there is no way, and for an escort
    corridor: Saved[Corridor]
    profile: Saved[Profile]  # of a body that goes only where all can
    options: Saved[PlanOptions]
    version: Saved[int]  # of the level, when the guide was last found clear
    is_escort: Saved[bool] = False
