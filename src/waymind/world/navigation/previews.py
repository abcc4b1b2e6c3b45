"""Plans a route that nobody is to walk."""

import numpy as np

from waymind.core.arrays import Points, as_table
from waymind.paths.records import RequestRow
from waymind.world.store.state import State


def preview_route(state: State, slot: int, x: float, y: float) -> Points:
    """From where a body is to a point, or to the nearest place that it can get to. It is never empty."""
    planner, body = state.plan_options.planner, state.tables.bodies[slot]
    profile = state.plan_options[state.tables.routes[slot]["body_options_id"]].profile(planner)
    request = as_table(RequestRow, [(body["x"], body["y"], x, y, True)])
    path = planner.plan_at_once(profile, request, extra_cost=None, closed=None)
    return np.column_stack([path["x"], path["y"]]) if len(path) else np.array([[body["x"], body["y"]]])
