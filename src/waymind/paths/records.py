"""What goes into the planner and what comes out, in cell units."""

import enum
from typing import Annotated, TypeAlias

import numpy as np

from waymind.core.arrays import Layout, Table, record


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
FOUND, PARTIAL, UNREACHABLE, START_BLOCKED, GOAL_BLOCKED, OUT_OF_BUDGET = (s.value for s in PathStatus)

WALKING = -1  # in place of a traversal

REQUEST = record(
    start_x=np.float64, start_y=np.float64, goal_x=np.float64, goal_y=np.float64, partial=np.bool_
)
RESULT = record(status=np.int64, first=np.int64, count=np.int64, cost=np.float64, expanded=np.int64)
WAYPOINT = record(
    x=np.float64,
    y=np.float64,
    # The rest describes the leg from here to the next waypoint.
    traversal=np.int32,
    obstacle=np.int64,
    height=np.float64,
    is_link=np.bool_,
)

Requests: TypeAlias = Annotated[Table, Layout(REQUEST)]
Results: TypeAlias = Annotated[Table, Layout(RESULT)]
Waypoints: TypeAlias = Annotated[Table, Layout(WAYPOINT)]


def joined(*tables: Table) -> Table:
    """A new table of all the rows. They go as bytes: NumPy copies records slowly, a field at a time."""
    return np.concatenate([table.view(np.uint8) for table in tables]).view(tables[0].dtype)
