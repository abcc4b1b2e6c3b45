"""What the world keeps for each agent besides its body: a table for each pass, a row for each slot."""

import enum
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from waymind.core.arrays import Layout, Table, record, with_room
from waymind.motion.bodies import BODY, Bodies


class AgentStatus(enum.Enum):
    """How an agent's order is going."""

    IDLE = 0
    """It has no order."""
    MOVING = 1
    """It is on its way, or about to be."""
    WAITING = 2
    """It is queueing at a crossing, or its way has been shut and it will go on when one opens."""
    CROSSING = 3
    """It is running the phases of a traversal."""
    ARRIVED = 4
    """It has reached its goal."""
    UNREACHABLE = 5
    """There is no way to its goal. It sets out if an edit opens one."""
    STUCK = 6
    """Other bodies keep it from going on. It keeps trying."""


IDLE, MOVING, WAITING, CROSSING, ARRIVED, UNREACHABLE, STUCK = (status.value for status in AgentStatus)

# Kinds of order.
REST, DRIVE, STEER, GO = range(4)

ORDER = record(
    kind=np.uint8,
    status=np.uint8,
    reported=np.uint8,  # the status that the last event told of
    partial=np.bool_,
    flows=np.bool_,  # whether it follows a flow field
    set_out=np.bool_,  # whether it has ever had a route
    way=np.int32,  # which options its routes are planned with
    x=np.float64,  # the goal, or the velocity to drive at
    y=np.float64,
    within=np.float64,
    target=np.int64,  # the slot of the agent that it tracks
    target_id=np.int64,
    rank=np.int64,
    drifted_at=np.float64,  # when the goal last moved a little
    first=np.int64,  # its behaviours
    count=np.int64,
)

# Turns at a crossing.
NO_TURN, ASKING, DENIED, GRANTED, READY = range(5)

ROUTE = record(
    first=np.int64,  # the waypoints that are still ahead
    count=np.int64,
    wanted=np.bool_,  # whether it is queueing for the planner
    detour=np.bool_,  # whether to plan round the bodies that will not make way
    short=np.bool_,  # whether it ends short of the goal
    explores=np.bool_,  # whether it is planned on what the agent has seen
    turn=np.uint8,
    own_way=np.int32,  # the options of its body, with nothing added by an order
    to_x=np.float64,  # where it was planned to
    to_y=np.float64,
    aim_x=np.float64,  # where the goal was when its end was last set
    aim_y=np.float64,
    wanted_at=np.float64,
    queued_at=np.float64,
    occupant=np.int64,  # who stands in the lane of the crossing that it is about to start
    shunned_x=np.int32,  # the cell of a jammed door, which it plans round
    shunned_y=np.int32,
    shuns_until=np.float64,
    next_shun=np.float64,  # when it may next look for another door
    next_check=np.float64,
    best=np.float64,  # the least that has been left to walk
    stalled=np.float64,  # seconds since that last fell
    slowed=np.float64,  # seconds of going much slower than it wishes
)

WAYPOINT = record(
    x=np.float64,
    y=np.float64,
    remaining=np.float64,  # from here to the end
    slack=np.float64,  # how much braking may be left until after this point
    # The rest describes a crossing that starts here.
    traversal=np.int32,  # -1 for none
    is_link=np.bool_,
    obstacle=np.int64,
    height=np.float64,
    run_up=np.float64,  # how far this point lies before the entry
)
Waypoints: TypeAlias = Annotated[Table, Layout(WAYPOINT)]

# Errands, which interrupt an order.
NO_ERRAND, YIELDING, RETURNING = range(3)

COURTESY = record(
    errand=np.uint8,
    swaps=np.bool_,  # whether its way to a pocket leads through the asker
    rank=np.int64,  # what it has borrowed to yield with
    patron=np.int64,  # the slot at the head of the chain that it yields to
    asker=np.int64,  # whom it yields to
    asker_id=np.int64,
    gate_x=np.float64,  # where it leaves the asker's way
    gate_y=np.float64,
    yielded_at=np.float64,
    next_ask=np.float64,
    refused_at=np.float64,  # when it last met a body that could not make way
    evictions=np.int32,  # how often in a row the same asker has sent it away from home
    loose_until=np.float64,  # on the hub: until when the whole gathering gives ground
    rest_x=np.float64,  # where it was when it arrived
    rest_y=np.float64,
    home_x=np.float64,  # where it rests
    home_y=np.float64,
    place_x=np.float64,  # the point that it has gathered at with others
    place_y=np.float64,
    settled=np.bool_,  # whether it has, so that those who come later must not push it
    hub=np.int64,  # the first to have arrived there
    gathered=np.float64,  # on the hub: the sum of the squared radii of all who have
)

PASSAGE = record(
    # The whole crossing.
    start_x=np.float64,
    start_y=np.float64,
    exit_x=np.float64,
    exit_y=np.float64,
    key=np.int64,  # what capacity is counted by
    capacity=np.int64,
    is_link=np.bool_,
    avoids=np.bool_,  # whether the body is solid when it is not in the middle of a link
    # The current phase, in shares of the way from start to exit.
    begins=np.float64,
    ends=np.float64,
    share=np.float64,
    ease=np.float64,  # its speed at the start over its mean speed
    aside_x=np.float64,  # how far off the line it starts
    aside_y=np.float64,
    low=np.float64,  # elevations
    high=np.float64,
    arc=np.float64,
    duration=np.float64,
    elapsed=np.float64,
    waits=np.bool_,
)


class Tables(NamedTuple):
    bodies: Bodies
    orders: Annotated[Table, Layout(ORDER)]
    routes: Annotated[Table, Layout(ROUTE)]
    courtesies: Annotated[Table, Layout(COURTESY)]
    passages: Annotated[Table, Layout(PASSAGE)]


def empty_tables() -> Tables:
    return Tables(*(np.zeros(0, dtype) for dtype in (BODY, ORDER, ROUTE, COURTESY, PASSAGE)))


def grown(tables: Tables, slots: int) -> Tables:
    return Tables(*(with_room(table, slots) for table in tables))
