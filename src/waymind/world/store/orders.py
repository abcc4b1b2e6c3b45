"""What each agent has been told to do. The kind of order and its status are in its life."""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Int32, Record
from waymind.core.jit import helper
from waymind.motion.bodies import NOBODY, rank_of

NO_POINTS = np.zeros((1, 2))  # for an order that has none


class Order(NamedTuple):
    """An order for any number of agents, but for their points."""

    kind: int
    within: float = 0.0
    partial: bool = False
    follows_field: bool = False
    target: int = NOBODY
    # The behaviours of the first agent, and how far apart those of the others lie.
    first: int = 0
    behaviours: int = 0
    stride: int = 0


class OrderRow(Record):
    partial: bool
    follows_field: bool
    has_set_out: bool  # whether it has ever had a route
    options_id: Int32  # what its routes are planned with
    x: float  # the goal, or the velocity to drive at
    y: float
    within: float
    target: int  # the slot of the agent that it tracks
    target_id: int
    rank: int  # see `rank_of`
    drifted_at: float  # when the goal last moved a little
    first: int  # its behaviours
    count: int


@helper
def write_order(order: OrderRow, new: Order, index: int, within: float, target_id: int) -> None:
    """Take on all but the goal and the options, as the agent at an index among those who are given it."""
    order.within, order.partial, order.follows_field = within, new.partial, new.follows_field
    order.target, order.target_id = new.target, target_id
    order.first, order.count = new.first + index * new.stride, new.behaviours
    order.drifted_at = -math.inf
    order.has_set_out = False


@helper
def set_goal(order: OrderRow, x: float, y: float, options_id: int) -> None:
    order.x, order.y, order.options_id = x, y, options_id


@helper
def move_goal(order: OrderRow, x: float, y: float) -> None:
    order.x, order.y = x, y


@helper
def note_drift(order: OrderRow, when: float) -> None:
    """Say when the goal last moved a little. Minus infinity forgets that it has."""
    order.drifted_at = when


@helper
def rank_from(order: OrderRow, mass: float, slot: int, now: float) -> None:
    """Count the order's age from now, so that it gives way to all older ones of its mass."""
    order.rank = rank_of(mass, now, slot)


@helper
def note_setting_out(order: OrderRow) -> None:
    order.has_set_out = True


@helper
def forget_target(order: OrderRow) -> None:
    order.target = NOBODY
