"""The states that an agent is in, and the questions that follow from them. `lifecycle.py` changes them."""

import math

from waymind.core.arrays import Record, UInt8
from waymind.core.jit import helper
from waymind.motion.bodies import BodyRow, is_tracked_by, is_willing
from waymind.world.status import ARRIVED, UNREACHABLE

# Kinds of order.
REST, DRIVE, STEER, GO = range(4)
# Making way, which interrupts an order and changes no status.
NOT_YIELDING, YIELDING, RETURNING = range(3)
# The turn at the next crossing on its route. From `GRANTED` on, it counts toward the capacity.
NO_TURN, ASKING, DENIED, GRANTED, TAKING = range(5)
# The turn in a passage that is too narrow for passing.
NO_PASSAGE, BARRED, ADMITTED = range(3)
# Whether the next leg of a queue of orders is due, and why.
ON_LEG, REACHED, SKIPPED = range(3)


class LifeRow(Record):
    order: UInt8
    status: UInt8  # never `CROSSING`, which users are shown for as long as `body.crossing` is set
    reported: UInt8  # the status that the last report told of
    yielding: UInt8
    turn: UInt8
    passage: UInt8
    leg: UInt8
    is_parked: bool  # at a place outside its range, until it is found to rest against those in it


@helper
def is_resting(life: LifeRow) -> bool:
    """Whether its order leaves it with nowhere to go."""
    if life.order != GO:
        return life.order == REST
    return life.status == ARRIVED or life.status == UNREACHABLE or life.is_parked


@helper
def is_on_order(life: LifeRow) -> bool:
    """Whether any route that it has is its order's, and not one to a pocket or back home."""
    return life.yielding == NOT_YIELDING


@helper
def can_make_way(body: BodyRow, life: LifeRow) -> bool:
    if body.kinematic or body.crossing or body.holds or body.mass == math.inf or body.max_speed == 0.0:
        return False
    return life.order != DRIVE and life.order != STEER


@helper
def makes_way_for(body: BodyRow, life: LifeRow, other: BodyRow) -> bool:
    return can_make_way(body, life) and is_willing(body, other) and not is_tracked_by(body, other)
