"""Checks what users ask of a pathfinder, and puts it in the planner's terms."""

import math
from typing import Any

import numpy as np

from waymind.core import checks
from waymind.core.arrays import FloatGrid, Points, new_table
from waymind.core.errors import bad_input
from waymind.core.limits import MAX_MAGNITUDE
from waymind.level.frame import Frame
from waymind.level.grid import Grid
from waymind.level.obstacles import cells_under
from waymind.level.raster import patch_of
from waymind.level.rects import Patch
from waymind.level.shapes import Shape
from waymind.paths.records import RequestRow, Requests
from waymind.paths.search.job import Rules

_SMOOTH, _UNSMOOTHED = Rules(smooth=True, exact_goal=True), Rules(smooth=False, exact_goal=True)


def rules_of(smooth: Any, budget: Any) -> Rules:
    rules = (
        _SMOOTH if smooth is True or (smooth is not False and checks.flag(smooth, "smooth")) else _UNSMOOTHED
    )
    return rules if budget is None else rules._replace(most_expanded=checks.whole(budget, "budget"))


def requests_of(frame: Frame, starts: Any, goals: Any) -> tuple[Requests, Points]:
    """A request for each pair, and the pairs in world units as an (n, 4) array."""
    here, there = frame.locate_many(starts, "starts"), frame.locate_many(goals, "goals")
    if len(here) != len(there) and 1 not in (len(here), len(there)):
        raise bad_input("the number of goals", f"1 or {len(here)}, as there are starts", len(there))
    ends = np.hstack(np.broadcast_arrays(checks.points(starts, "starts"), checks.points(goals, "goals")))
    requests = new_table(RequestRow, len(ends))
    requests["start_x"], requests["start_y"] = here.T
    requests["goal_x"], requests["goal_y"] = there.T
    return requests, ends


def checked_overlays(grid: Grid, extra_cost: Any, blocked: Any) -> tuple[FloatGrid | None, Patch | None]:
    """The finite extra costs and the closed cells. An infinite cost closes its cell."""
    frame, cells = grid.frame, cells_under(blocked, grid) if isinstance(blocked, Shape) else blocked
    closed = None if blocked is None else patch_of(cells, frame, "blocked")
    if extra_cost is None:
        return None, closed
    extra = np.array(checks.grid(extra_cost, "extra_cost", frame.shape), np.float64, order="C")
    checks.non_negative(float(extra.min()), "every value of extra_cost", infinite=True)
    if extra.max() > MAX_MAGNITUDE:
        infinite = np.isinf(extra)
        extra[infinite] = 0.0
        checks.number(float(extra.max()), "every value of extra_cost", infinite=True)
        if closed:
            infinite[closed.rect.slices] |= closed.mask
        closed = patch_of(infinite, frame)
    return extra, closed


def stepping_rules(diagonal_cost: Any, cut_corners: Any, budget: Any) -> Rules:
    return rules_of(False, budget)._replace(
        diagonal_cost=math.inf if diagonal_cost is None else checks.positive(diagonal_cost, "diagonal_cost"),
        cut_corners=checks.flag(cut_corners, "cut_corners"),
    )


def goal_points(grid: Grid, goals: Any) -> Points:
    """A flow field's, in cell units. A shape stands for the middle of each of its cells."""
    goals = [goals] if isinstance(goals, Shape) else goals
    if not (isinstance(goals, list | tuple) and any(isinstance(goal, Shape) for goal in goals)):
        return grid.frame.locate_many(goals, "goals")
    points = [grid.frame.locate_many([goal for goal in goals if not isinstance(goal, Shape)], "goals")]
    for rect, mask in (cells_under(goal, grid) for goal in goals if isinstance(goal, Shape)):
        points.append(np.add(np.argwhere(mask)[:, ::-1], rect[:2]) + 0.5)
    return np.ascontiguousarray(np.concatenate(points))
