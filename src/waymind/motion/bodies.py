"""The table of bodies: one row for each slot that an agent may take."""

import math
from typing import Annotated, TypeAlias

import numpy as np

from waymind.core.arrays import Layout, Table, record
from waymind.core.jit import helper

NOBODY = -1

# A disc of no size would slip between two walls that meet at a corner.
LEAST_RADIUS = 0.02

# How a body takes part in avoidance.
WALKING = 0  # shares the effort with those it meets
RESTING = 1  # makes way only for a heavier body
HEEDLESS = 2  # goes where the player or a crossing takes it

LOWEST_RANK = -(2**63)
LONGEST_CHAIN = 32  # of bodies that a rank is handed through

# What neighbours look at comes first, and what few passes need comes last, for the sake of the cache.
BODY = record(
    x=np.float64,
    y=np.float64,
    vx=np.float64,
    vy=np.float64,
    radius=np.float64,
    mass=np.float64,
    top_speed=np.float64,  # on the terrain where it stands
    alive=np.bool_,
    solid=np.bool_,  # whether it avoids and touches others
    kinematic=np.bool_,
    crossing=np.bool_,
    manner=np.uint8,
    pliant=np.bool_,  # whether it gives ground when it is pushed
    crowded=np.bool_,  # whether it could touch another body in this step
    nudged=np.bool_,  # whether it has just made way while resting
    rank=np.int64,  # with what it has inherited from a body that pushes it
    push_x=np.float64,  # the velocity that it pushes with, or passes a push on with
    push_y=np.float64,
    own_rank=np.int64,  # see `rank_of`
    impatience=np.float64,  # for how many more seconds it pushes lower ranks out of its way
    blocker=np.int64,  # the slot of the body that is most in its way
    wish_x=np.float64,  # the velocity that its orders ask for
    wish_y=np.float64,
    max_speed=np.float64,
    acceleration=np.float64,
    room=np.float64,  # how far it can go, at least, without meeting a wall
    facing=np.float64,
    look=np.float64,  # the angle that it has been told to face, or NaN
    turn_rate=np.float64,
    swerve=np.float64,  # from 0 to 1: how hard it is trying to go round others
    hand=np.float64,  # 1 or -1: on which side
    contacts=(np.int32, 6),  # the slots of the nearest that it could touch
    contact_count=np.uint8,  # which may be more than those
    misplaced=np.bool_,  # whether it may be in a wall, after a spawn, a teleport or an edit
    crouching=np.bool_,
    ducking=np.bool_,  # made to crouch by a phase of a crossing
    id=np.int64,
    elevation=np.float64,
    height=np.float64,
    crouch_height=np.float64,
    last_x=np.float64,  # where a kinematic body was at the last step
    last_y=np.float64,
)
Bodies: TypeAlias = Annotated[Table, Layout(BODY)]


@helper
def rank_of(mass: float, since: float, slot: int) -> int:
    """Who gives way to whom, as one number: the heavier goes first, and then the older order.

    The lowest bits are left to count the bodies that the rank is handed through, each taking off one.
    """
    weight = int(min(math.log2(mass) * 8.0, 1000.0))
    return (weight << 53) - ((int(since * 16.0) & 0x3FFFFFF) << 27) - (slot << 6) + LONGEST_CHAIN


@helper
def can_hand_on(rank: int) -> bool:
    return rank & 63 > 0


@helper
def are_one_chain(rank: int, other: int) -> bool:
    return rank >> 6 == other >> 6
