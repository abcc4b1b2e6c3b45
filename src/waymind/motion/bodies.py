"""The table of bodies: one row for each slot that an agent may take."""

import math
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from waymind.core.arrays import Float32, Int32, Record, Table, UInt8
from waymind.core.jit import helper

NOBODY = -1
NO_TEAM = 0
NO_GATHERING = 0  # those who track an agent have 1 + its id

# A disc of no size would slip between two walls that meet at a corner.
LEAST_RADIUS = 0.02

# How a body takes part in avoidance.
WALKING = 0  # shares the effort with those it meets
RESTING = 1  # makes way only for a heavier body
UNAVOIDING = 2  # goes where the player, the game or a crossing takes it

LOWEST_RANK = -(2**63)
LONGEST_CHAIN = 32  # of bodies that a rank is handed through


class BodyRow(Record):
    """What neighbours look at comes first, and what few passes need comes last, for the sake of the cache."""

    x: float
    y: float
    vx: float
    vy: float
    radius: float
    mass: float
    top_speed: float  # on the terrain where it stands
    alive: bool
    solid: bool  # whether it avoids and touches others
    kinematic: bool
    crossing: bool
    avoid_mode: UInt8
    pushable: bool  # whether it gives ground when it is pushed
    crowded: bool  # whether it could touch another body in this step
    late: bool  # whether it moves after all the others in this step
    nudged: bool  # whether it has just made way while resting
    is_unchanged: bool  # whether it was still all through the last step, and nothing has touched it since
    travel: Float32  # how far others allow for it to move in this step
    rank: int  # with what it has inherited from a body that pushes it
    push_x: float  # the velocity that it pushes with, or passes a push on with
    push_y: float
    own_rank: int  # see `rank_of`
    push_seconds: float  # for how many more seconds it pushes lower ranks out of its way
    blocker: int  # the slot of the body that is most in its way
    desired_vx: float  # the velocity that its orders ask for
    desired_vy: float
    way_x: Float32  # the way that its route runs, as a unit vector, or zero if it is in no stream
    way_y: Float32
    stream_left: Float32  # how far those who go its way extend
    stream_right: Float32
    stream_behind: Float32
    veer: Float32  # from 0 to 1: how hard it keeps right, for a stream that comes the other way
    time_gap: Float32
    wall_margin: Float32
    stop_distance: float  # how far straight ahead it means to stop, or infinity
    max_speed: float
    acceleration: float
    clearance: float  # how far it can go, at least, without meeting a wall
    facing: float
    target_facing: float  # the angle that it has been told to face, or NaN
    turn_rate: float
    swerve: float  # from 0 to 1: how hard it is trying to go round others
    pass_side: float  # 1 or -1: on which side
    colliders: Annotated[NDArray[np.int32], (np.int32, 8)]  # the slots that it could touch, nearest first
    collider_count: UInt8
    misplaced: bool  # whether it may be in a wall, after a spawn, a teleport or an edit
    crouching: bool
    ducking: bool  # made to crouch by a phase of a crossing
    strafes: bool
    may_veer: bool
    waits: bool  # whether it queues behind one who waits, and so has the lowest rank too
    holds: bool  # whether it has been told to stand its ground
    is_outside: bool  # whether its place is outside its range, and so not worth shoving for
    yields_to_all: bool  # or else to its team alone
    team: Int32
    gathering: int  # equal for those who are bound for one range, or `NO_GATHERING`
    id: int
    elevation: float
    height: float
    crouch_height: float
    last_x: float  # where a kinematic body was at the last step
    last_y: float


Bodies: TypeAlias = Table[BodyRow]


@helper
def eye_height(body: BodyRow) -> float:
    """Where a body sees from, and is seen at."""
    is_low = body["crouching"] or body["ducking"]
    return float(body["elevation"] + (body["crouch_height"] if is_low else body["height"]))


@helper
def is_still(body: BodyRow) -> bool:
    """Whether it neither moves nor means to, and nothing is left of any meeting with another."""
    if body.desired_vx != 0.0 or body.desired_vy != 0.0:
        return False
    motion = abs(body.vx) + abs(body.vy) + abs(body.way_x) + abs(body.way_y)
    push = abs(body.push_x) + abs(body.push_y) + abs(body.push_seconds)
    evasion = (
        body.swerve + body.veer + abs(body.stream_left) + abs(body.stream_right) + abs(body.stream_behind)
    )
    is_unhindered = body.blocker == NOBODY and body.rank == body.own_rank and not (body.waits or body.nudged)
    has_turned = math.isnan(body.target_facing) or body.target_facing == body.facing
    return motion + push + evasion == 0.0 and is_unhindered and has_turned


@helper
def is_willing(body: BodyRow, other: BodyRow) -> bool:
    """Whether the other is one of those that a body makes way for."""
    return body.yields_to_all or (body.team == other.team and body.team != NO_TEAM)


@helper
def is_tracked_by(body: BodyRow, other: BodyRow) -> bool:
    """If so, it is no use for the body to make way, as the other would only follow."""
    return other.gathering == 1 + body.id


@helper
def gives_ground_to(body: BodyRow, other: BodyRow) -> bool:
    """Whether a body lets itself be shoved. At rest, it does not by its own gathering."""
    is_fellow = other.gathering == body.gathering != NO_GATHERING
    is_firm = (is_fellow or other.is_outside) and body.avoid_mode == RESTING and other.avoid_mode != RESTING
    return is_willing(body, other) and not (is_firm or is_tracked_by(body, other))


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
