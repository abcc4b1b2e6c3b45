"""The state of a search. All of it lives in arrays, so a search can stop at any node and go on later."""

from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from waymind.core.arrays import Layout, Table, record
from waymind.paths.graph.lattice import DIAGONAL

UNLIMITED = 2**62


class Rules(NamedTuple):
    smooth: bool = True
    exact_goal: bool = False  # whether a route ends on its goal even if the body does not fit there
    most_expanded: int = UNLIMITED
    diagonal_cost: float = DIAGONAL  # infinite for four-way moves
    cut_corners: bool = False
    status_only: bool = False


# The phases of a job.
NEW, AIMING, CHECKING, SEARCHING, TRACING, DONE = range(6)

# Why a kernel has come back.
CARRY_ON, PAUSED, NEEDS_REGIONS, NEEDS_HEAP, NEEDS_TRAIL = range(5)

JOB = record(
    answered=np.int64,  # requests
    written=np.int64,  # waypoints
    phase=np.int64,
    status=np.int64,
    cost=np.float64,
    is_straight=np.bool_,
    steps_traced=np.int64,
    room_needed=np.int64,  # in the trail
    # Work, in units of about 50 ns.
    spent=np.int64,
    budget=np.int64,
    # The nodes at the ends, and the places near the requested points where the body fits.
    start=np.int64,
    start_x=np.float64,
    start_y=np.float64,
    goal=np.int64,
    goal_x=np.float64,
    goal_y=np.float64,
    goal_column=np.int64,
    goal_row=np.int64,
    # The search.
    stamp=np.int64,
    heap_size=np.int64,
    expanded=np.int64,
    nearest=np.int64,  # of the expanded nodes, to the goal
    nearest_distance=np.int64,
    checked=np.bool_,  # whether the regions have said that the goal can be reached
    region_mark=np.int64,
    # The estimate.
    straight_cost=np.float64,
    diagonal_cost=np.float64,
    portal_count=np.int64,
    portal_floor=np.float64,
    # A search that goes on after an edit may be led astray.
    edited=np.bool_,
    restarts=np.int64,
)
Jobs: TypeAlias = Annotated[Table, Layout(JOB)]
