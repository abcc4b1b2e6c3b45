"""The table of bodies: one row for each slot that an agent may take."""

from typing import Annotated, TypeAlias

import numpy as np

from waymind.core.arrays import Layout, Table, record

NOBODY = -1

# A disc of no size would slip between two walls that meet at a corner.
LEAST_RADIUS = 0.02

# How a body takes part in avoidance.
WALKING = 0  # shares the effort with those it meets
RESTING = 1  # makes way only for a heavier body
HEEDLESS = 2  # goes where the player or a crossing takes it

BODY = record(
    x=np.float64,
    y=np.float64,
    vx=np.float64,
    vy=np.float64,
    radius=np.float64,
    mass=np.float64,
    id=np.int64,
    alive=np.bool_,
    solid=np.bool_,  # whether it avoids and touches others
    kinematic=np.bool_,
    crossing=np.bool_,
    manner=np.uint8,
    crowded=np.bool_,  # whether it could touch another body in this step
    nudged=np.bool_,  # whether it has just made way while resting
    misplaced=np.bool_,  # whether it may be in a wall, after a spawn, a teleport or an edit
    wish_x=np.float64,  # the velocity that its orders ask for
    wish_y=np.float64,
    max_speed=np.float64,
    top_speed=np.float64,  # on the terrain where it stands
    acceleration=np.float64,
    swerve=np.float64,  # from 0 to 1: how hard it is trying to go round others
    blocker=np.int64,  # the slot of the body that is most in its way
    facing=np.float64,
    look=np.float64,  # the angle that it has been told to face, or NaN
    turn_rate=np.float64,
    last_x=np.float64,  # where a kinematic body was at the last step
    last_y=np.float64,
    elevation=np.float64,
    height=np.float64,
    crouch_height=np.float64,
    crouching=np.bool_,
    ducking=np.bool_,  # made to crouch by a phase of a crossing
)
Bodies: TypeAlias = Annotated[Table, Layout(BODY)]
