"""What each agent has been told to do. The kind of order and its status are in its life."""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Int32, Record
from waymind.core.jit import helper
from waymind.motion.bodies import NOBODY, rank_of
from waymind.world.store.ranges import NO_OUTLINE, Outline

NO_POINTS = np.zeros((1, 2))  # for an order that has none
NO_FORMATION = NO_SEARCH = 0
PASSING_RADII = 0.5  # how near one agent comes to a goal that is not its last


class Order(NamedTuple):
    """An order for any number of agents, but for their points."""

    kind: int
    within: float = 0.0
    partial: bool = False
    settles: bool = True
    in_sight: bool = False
    keeps_pace: bool = False
    follows_field: bool = False
    target: int = NOBODY
    outline: Outline = NO_OUTLINE
    facing: float = math.nan
    formation: int = NO_FORMATION
    passing_radii: float = 0.0
    holds: bool = False
    is_leg: bool = False
    search: int = NO_SEARCH
    afresh: bool = False  # whether it starts anew even if it is like the last
    # The behaviours of the first agent, and how far apart those of the others lie.
    first: int = 0
    behaviours: int = 0
    stride: int = 0


class SearchTerms(NamedTuple):
    """A search as it was ordered. It gives its members orders of the kind above."""

    x: float
    y: float
    radius: float
    target_speed: float
    timeout: float
    target_id: int = NOBODY  # the only one whose sighting ends it

    def is_like(self, other: "SearchTerms", drift: float) -> bool:
        """Whether they differ in nothing but a small move of the point."""
        return self[2:] == other[2:] and math.dist(self[:2], other[:2]) <= drift


class OrderRow(Record):
    partial: bool
    settles: bool  # whether it may arrive outside a range that is full
    in_sight: bool
    keeps_pace: bool
    follows_field: bool
    is_leg: bool  # whether the game gave it with `go_to`
    has_set_out: bool  # whether it has ever had a route
    has_kept_pace: bool  # whether it has arrived, and not fallen behind since
    options_id: Int32  # what its routes are planned with
    x: float  # the goal, or the velocity to drive at
    y: float
    target: int  # the slot of the agent that it tracks
    rank: int  # see `rank_of`
    pace: float  # the speed that its formation holds it to
    passing_radii: float  # with another leg queued, how near is near enough to go on; or else 0
    drifted_at: float  # when the goal last moved a little
    within: float  # as it was asked for
    target_id: int
    offset_x: float  # from the target to the goal, for an escort
    offset_y: float
    facing: float  # where to turn on arrival, or NaN
    formation: int
    search: int  # the key of the search that gave it
    first: int  # its behaviours
    count: int


@helper
def write_order(order: OrderRow, new: Order, index: int, target_id: int) -> None:
    """Take on all but the goal and the options, as the agent at an index among those who are given it."""
    order.within, order.partial, order.follows_field = new.within, new.partial, new.follows_field
    order.settles, order.in_sight, order.keeps_pace = new.settles, new.in_sight, new.keeps_pace
    order.target, order.target_id = new.target, target_id
    order.offset_x = order.offset_y = 0.0
    order.formation, order.pace = new.formation, math.inf
    order.search, order.drifted_at = new.search, -math.inf
    order.has_set_out = order.has_kept_pace = False
    amend_order(order, new, index)


@helper
def amend_order(order: OrderRow, new: Order, index: int) -> None:
    """Take on what may differ in an order that is repeated."""
    order.first, order.count = new.first + index * new.stride, new.behaviours
    order.facing, order.passing_radii = new.facing, new.passing_radii
    order.is_leg = new.is_leg


@helper
def is_like(order: OrderRow, new: Order, target_id: int) -> bool:
    """Whether two orders to go somewhere have the same options and the same target."""
    if (order.within, order.target_id, order.formation) != (new.within, target_id, new.formation):
        return False
    if (order.partial, order.follows_field, order.settles) != (new.partial, new.follows_field, new.settles):
        return False
    return order.in_sight == new.in_sight and order.keeps_pace == new.keeps_pace


@helper
def is_escort(order: OrderRow) -> bool:
    return order.formation != NO_FORMATION and order.target != NOBODY


@helper
def is_held_back(order: OrderRow, max_speed: float) -> bool:
    """Whether its formation has it all but stand, to wait its turn."""
    return order.pace < 0.1 * max_speed


@helper
def set_goal(order: OrderRow, x: float, y: float, options_id: int) -> None:
    order.x, order.y, order.options_id = x, y, options_id


@helper
def move_goal(order: OrderRow, x: float, y: float) -> None:
    order.x, order.y = x, y


@helper
def set_offset(order: OrderRow, x: float, y: float) -> None:
    order.offset_x, order.offset_y = x, y


@helper
def set_pace(order: OrderRow, speed: float) -> None:
    order.pace = speed


@helper
def set_passing(order: OrderRow, radii: float) -> None:
    order.passing_radii = radii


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
def note_keeping_pace(order: OrderRow, has_kept_pace: bool) -> None:
    order.has_kept_pace = has_kept_pace


@helper
def forget_target(order: OrderRow) -> None:
    order.target = NOBODY
