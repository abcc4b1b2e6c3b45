"""Checks what `go_to` is given, and puts it in cell units."""

from typing import TYPE_CHECKING, Any

import numpy as np

from waymind.core import checks
from waymind.core.arrays import Longs, Points
from waymind.core.errors import LimitError, bad_input
from waymind.core.limits import MAX_FORMATION
from waymind.level.body import DEFAULT_BODY
from waymind.level.frame import Frame
from waymind.level.level import own_obstacle
from waymind.level.obstacles import Obstacle, footprint_of
from waymind.level.raster import rasterize
from waymind.level.shapes import Link, Shape
from waymind.paths import FlowField
from waymind.paths.arguments import checked_overlays
from waymind.paths.flow_field import recipe_of
from waymind.world.store.formations import SHAPES, Arrangement
from waymind.world.store.legs import Leg, center_of
from waymind.world.store.orders import NO_POINTS, Order
from waymind.world.store.plan_options import PlanOptions
from waymind.world.store.state import State

if TYPE_CHECKING:
    from waymind.world.handles.roster import Roster


def checked_leg(roster: "Roster", goal: Any, order: Order, extra_cost: Any, count: int) -> Leg:
    """The leg that sends so many agents to any kind of goal."""
    state, options = roster.sim.state, None
    if extra_cost is not None:
        options = PlanOptions(DEFAULT_BODY, *checked_overlays(state.grid, extra_cost, None))
    if isinstance(goal, FlowField):
        if recipe_of(goal).grid is not state.grid:
            raise bad_input("goal", "a field that was made on this world's level", goal)
        if options:
            raise bad_input("extra_cost", "None with a flow field, which has its own", extra_cost)
        options = PlanOptions(DEFAULT_BODY, flow_field=goal, within=order.within)
        return Leg(goal, order._replace(follows_field=True), NO_POINTS, options, sharers=count)
    if isinstance(goal, Shape | Obstacle):
        return Leg(goal, order, _middle_of(state, goal), options, sharers=count)
    if hasattr(goal, "world"):
        return Leg(
            goal,
            order._replace(target=roster.slot_of(goal, "goal")),
            NO_POINTS,
            options,
            goal.id,
            sharers=count,
        )
    if checks.is_one_point(goal):
        point = checks.pair(goal, "goal")
        return Leg(
            np.array([point]), order, np.array([state.frame.locate(point, "goal")]), options, sharers=count
        )
    given = checks.points(goal, "goal")
    if len(given) not in (1, count):
        each = f", or one for each of the {count}" if count != 1 else ""
        raise bad_input("goal", f"one point{each} (for waypoints, give each in turn with queue=True)", goal)
    return Leg(
        given, order, state.frame.locate_many(given, "goal"), options, sharers=count if len(given) == 1 else 1
    )


def _middle_of(state: State, goal: Shape | Obstacle) -> Points:
    """The point of the level that is nearest to a goal's centre. Some of the goal must be on the level."""
    shape = footprint_of(own_obstacle(state.level, goal)) if isinstance(goal, Obstacle) else goal
    on_level, is_center = center_of(state.frame, shape)
    if not is_center and not isinstance(shape, Link) and not rasterize(shape, state.frame).mask.any():
        state.frame.locate(shape.center, "the goal's center")
    return on_level


def checked_arrangement(
    frame: Frame, leg: Leg, formation: Any, facing: Any, spacing: Any, slots: Longs
) -> Arrangement:
    count = len(slots)
    if leg.order.target in slots:
        raise bad_input("the goal of a formation", "an agent outside the group, to be escorted", leg.goal)
    if len(leg.points) != 1:
        raise bad_input("the number of goals for a formation", "1", len(leg.points))
    if count > MAX_FORMATION:
        raise bad_input("the number of agents in a formation", f"at most {MAX_FORMATION}", count, LimitError)
    facing = None if facing is None else checks.number(facing, "facing")
    spacing = None if spacing is None else checks.positive(spacing, "spacing") / frame.cell_size
    if isinstance(formation, str):
        return Arrangement(checks.one_of(formation, "formation", SHAPES), facing, spacing)
    offsets = checks.finite_array(formation, "formation")
    if offsets.shape != (count, 2):
        raise bad_input("the shape of formation", f"({count}, 2): an offset for each agent", offsets.shape)
    return Arrangement(tuple(map(tuple, (offsets / frame.cell_size).tolist())), facing, spacing)
