"""What goes into the planner and what comes out, in cell units."""

import enum
from typing import TypeAlias

from waymind.core.arrays import Int32, Record, Table


class PathStatus(enum.Enum):
    """How a search ended. Only `FOUND` is true.

    Attributes:
        FOUND: The path runs all the way to the goal.
        PARTIAL: The goal cannot be reached, and the path runs to the nearest place that can.
        UNREACHABLE: No route joins the start to the goal.
        START_BLOCKED: The start is in a wall, or the body fits nowhere near it.
        GOAL_BLOCKED: The same of the goal.
        OUT_OF_BUDGET: The search used up its budget, so there may or may not be a route.
    """

    FOUND = 0
    PARTIAL = 1
    UNREACHABLE = 2
    START_BLOCKED = 3
    GOAL_BLOCKED = 4
    OUT_OF_BUDGET = 5

    def __bool__(self) -> bool:
        return self is PathStatus.FOUND


# The same as plain numbers, for kernels.
FOUND, PARTIAL, PATH_UNREACHABLE, START_BLOCKED, GOAL_BLOCKED, OUT_OF_BUDGET = (s.value for s in PathStatus)

NO_TRAVERSAL = -1

# What a flow field holds in place of a direction.
AT_GOAL, BY_HOP, NO_HEADING = 8, 9, 255


class RequestRow(Record):
    start_x: float
    start_y: float
    goal_x: float
    goal_y: float
    partial: bool


class ResultRow(Record):
    status: int
    first: int
    count: int
    cost: float
    expanded: int


class PathPointRow(Record):
    x: float
    y: float
    # The rest describes the leg from here to the next point.
    traversal: Int32
    obstacle: int
    height: float
    is_link: bool
    is_instant: bool


Requests: TypeAlias = Table[RequestRow]
Results: TypeAlias = Table[ResultRow]
PathPoints: TypeAlias = Table[PathPointRow]
