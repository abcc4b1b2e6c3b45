"""The state of a search. All of it lives in arrays, so a search can stop at any node and go on later."""

from typing import NamedTuple, TypeAlias

from waymind.core.arrays import Record, Table
from waymind.core.jit import inlined
from waymind.level.directions import DIAGONAL

UNLIMITED = 2**62


class Rules(NamedTuple):
    smooth: bool = True
    exact_goal: bool = False  # whether a path ends on its goal even if the body does not fit there
    most_expanded: int = UNLIMITED
    diagonal_cost: float = DIAGONAL  # infinite for four-way moves
    cut_corners: bool = False
    status_only: bool = False
    weight: float = 1.0  # of the heuristic: a path may cost so many times the least


# The phases of a job.
NEW, AIMING, CHECKING, SEARCHING, TRACING, DONE = range(6)

# Why a kernel has come back.
CARRY_ON, PAUSED, NEEDS_REGIONS, NEEDS_HEAP, NEEDS_TRAIL = range(5)


class JobRow(Record):
    answered: int  # requests
    written: int  # path points
    phase: int
    status: int
    cost: float
    is_straight: bool
    steps_traced: int
    room_needed: int  # in the trail
    # Work, in units of about 50 ns.
    spent: int
    budget: int
    # The nodes at the ends, and the places near the requested points where the body fits.
    start: int
    start_x: float
    start_y: float
    goal: int
    goal_x: float
    goal_y: float
    goal_column: int
    goal_row: int
    goal_area: int
    # The search.
    stamp: int
    heap_size: int
    expanded: int
    nearest: int  # of the expanded nodes, to the goal
    nearest_distance: int
    checked: bool  # whether the regions have said that the goal can be reached
    region_mark: int
    rounder: float  # see `rounded`
    # The heuristic.
    straight_cost: float
    diagonal_cost: float
    portal_count: int
    portal_floor: float
    is_inexact: bool  # too dear a path for exact sums, so that landmarks could change which is found
    # A search that goes on after an edit may be led astray.
    edited: bool
    restarts: int


Jobs: TypeAlias = Table[JobRow]


@inlined
def rounded(job: JobRow, cost: float) -> float:
    """To about ten digits of the least cost. Sums of such costs are exact, so equal paths really tie."""
    return float(cost + job.rounder - job.rounder)
