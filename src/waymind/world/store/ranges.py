"""Where each agent's order is fulfilled: round a point or an agent, in a shape, or beside an obstacle."""

from typing import NamedTuple, TypeAlias

from waymind.core.arrays import Record, Table, UInt8
from waymind.core.jit import helper
from waymind.level.body import STANDING_HEIGHT

POINT_GOAL = 0  # in place of an outline's key

# What a range's spot is.
NO_SPOT = 0
AIMED = 1  # a point in range to plan to, since the goal itself is not one
SURVEYED = 2  # the same, found by looking at every node in range
MOVED = 3  # the range itself: the nearest to the goal that the body fits
SHORT = 4  # the same, but the nearest that it can get to


class EdgeRow(Record):
    x: float
    y: float
    to_x: float
    to_y: float


Edges: TypeAlias = Table[EdgeRow]


class Outline(NamedTuple):
    """A goal with an extent: a run of edges, in any order, and all within some padding of them."""

    key: int = POINT_GOAL  # equal for equal outlines
    first: int = 0
    edges: int = 0
    padding: float = 0.0
    is_closed: bool = False
    is_obstacle: bool = False


NO_OUTLINE = Outline()


class RangeRow(Record):
    reach: float  # how far from the goal it extends
    count: int  # the outline's edges
    spot_kind: UInt8
    through_walls: bool  # whether a wall may lie between, as there is no place where none does
    has_sight: bool  # whether the body sees the goal, for an order that needs it to
    is_closed: bool
    is_obstacle: bool
    spot_x: float
    spot_y: float
    goal_vx: float  # zero, unless the goal is an agent under way
    goal_vy: float
    goal_height: float
    first: int
    padding: float
    key: int


@helper
def set_outline(range_: RangeRow, outline: Outline) -> None:
    """Start on a new goal, which stands still."""
    range_.key, range_.first, range_.count = outline.key, outline.first, outline.edges
    range_.padding, range_.is_closed = outline.padding, outline.is_closed
    range_.is_obstacle = outline.is_obstacle
    note_goal(range_, 0.0, 0.0, STANDING_HEIGHT)
    note_sight(range_, False)


@helper
def set_reach(range_: RangeRow, reach: float) -> None:
    range_.reach = reach


@helper
def note_goal(range_: RangeRow, vx: float, vy: float, height: float) -> None:
    range_.goal_vx, range_.goal_vy, range_.goal_height = vx, vy, height


@helper
def note_sight(range_: RangeRow, has_sight: bool) -> None:
    range_.has_sight = has_sight


@helper
def set_spot(range_: RangeRow, kind: int, x: float, y: float) -> None:
    range_.spot_kind, range_.spot_x, range_.spot_y = kind, x, y


@helper
def allow_walls_between(range_: RangeRow) -> None:
    range_.through_walls = True


@helper
def reset_range(range_: RangeRow) -> None:
    """Go back to the range that was asked for."""
    range_.spot_kind, range_.through_walls = NO_SPOT, False


@helper
def is_wide(range_: RangeRow) -> bool:
    """Whether there is more to it than one point."""
    return range_.spot_kind < MOVED and (range_.reach > 0.0 or range_.count > 0)


@helper
def is_goal_moving(range_: RangeRow) -> bool:
    return range_.goal_vx != 0.0 or range_.goal_vy != 0.0
