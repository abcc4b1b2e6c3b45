"""The guide: the one path that a formation marches along, and points and headings on it."""

import math

import numpy as np

from waymind.core.arrays import ByteGrid, Flags, Floats, as_table, new_table
from waymind.core.jit import helper, kernel
from waymind.core.planar import Pair, norm, with_length
from waymind.level.clearance import sweep_is_clear
from waymind.paths.kept_flows import FlowKey, path_down
from waymind.paths.planner import Planner, Profile
from waymind.paths.records import NO_TRAVERSAL, RequestRow
from waymind.world.store.formations import Guide, GuideRow
from waymind.world.store.plan_options import PlanOptions


def plan_guide(
    planner: Planner, profile: Profile, options: PlanOptions, start: Pair, goal: Pair, partial: bool
) -> Guide:
    """To a goal, or down the options' flow field. It is empty if there is no way."""
    request = as_table(RequestRow, [(*start, *goal, partial)])
    if options.flow_field is not None:
        points = path_down(
            planner, FlowKey(options.flow_field, options.profile(planner), options.within), request
        )
    else:
        points = planner.plan_at_once(profile, request, extra_cost=options.extra_cost, closed=options.closed)
    return new_guide(points["x"], points["y"], points["traversal"] != NO_TRAVERSAL, points["is_link"])


def new_guide(x: Floats, y: Floats, is_hop: Flags, is_link: Flags) -> Guide:
    guide = new_table(GuideRow, len(x))
    guide["x"], guide["y"], guide["is_hop"] = x, y, is_hop
    guide["along"][1:] = (np.hypot(np.diff(x), np.diff(y)) * ~is_link[:-1]).cumsum()
    return guide


def straight_guide(start: Pair, end: Pair) -> Guide:
    return as_table(GuideRow, [(*start, 0.0, False), (*end, math.dist(start, end), False)])


@kernel
def is_walkable(guide: Guide, states: ByteGrid, radius: float) -> bool:
    for index in range(len(guide) - 1):
        start, end = guide[index], guide[index + 1]
        if not (start.is_hop or sweep_is_clear(states, start.x, start.y, end.x, end.y, 0.99 * radius)):
            return False
    return True


@kernel
def mean_heading(guide: Guide, start: float, stop: float, otherwise: float) -> float:
    """The mean direction of a stretch, in radians. Beyond its ends the guide runs straight on."""
    x = y = 0.0
    for index in range(len(guide) - 1):
        point, after = guide[index], guide[index + 1]
        low = start if index == 0 else max(start, point.along)
        high = stop if index == len(guide) - 2 else min(stop, after.along)
        if high > low and after.along > point.along:
            dx, dy = with_length(after.x - point.x, after.y - point.y, high - low)
            x, y = x + dx, y + dy
    return math.atan2(y, x) if norm(x, y) > 1e-6 else otherwise


@helper
def point_along(guide: Guide, along: float) -> tuple[float, float, float]:
    """The point so far along, and how far that is: the far side of any hop that it would lie in."""
    index = 0
    while index < len(guide) - 2 and guide[index + 1].along <= along:
        index += 1
    point, after = guide[index], guide[index + 1]
    if point.is_hop and along >= point.along:
        return after.x, after.y, max(along, after.along)
    dx, dy = with_length(after.x - point.x, after.y - point.y, along - point.along)
    return point.x + dx, point.y + dy, along
