"""Bodies that stand still and will not make way. Routes that run into one are planned round them all."""

import math

import numpy as np

from waymind.core.arrays import Longs, Row
from waymind.core.jit import helper, kernel
from waymind.core.planar import norm
from waymind.level.raster import Patch, Rect
from waymind.world.navigation.route_geometry import can_make_way, distance_to_way, request_route
from waymind.world.store.state import State
from waymind.world.store.tables import NO_ERRAND, Tables, Waypoints

_WATCH_SECONDS = 0.5  # between two looks along every route for immovable bodies
_MOST_WATCHED = 64  # if there are more than this, each is found by walking up to it
_HORIZON = 100.0  # radii along the route
_NEIGHBOURHOOD = 128  # cells round the planning agent, which bounds what a detour costs


@helper
def is_obstacle(body: Row, order: Row) -> bool:
    still = norm(body.vx, body.vy) <= 0.1 * body.max_speed
    return bool(body.alive and body.solid and still and not body.crossing and not can_make_way(body, order))


@helper
def seek_detour(route: Row, now: float) -> None:
    route.detour = True
    request_route(route, route.to_x, route.to_y, now)


def watch_for_immovables(state: State, dt: float) -> None:
    """Have agents turn off early from a route that an immovable body stands on."""
    if state.time // _WATCH_SECONDS == (state.time - dt) // _WATCH_SECONDS:
        return
    found = _obstacles(state)
    found = found[state.tables.bodies["mass"][found] == math.inf]
    if 0 < len(found) <= _MOST_WATCHED:
        state.has_requests |= _divert(state.tables, state.waypoints.rows, found, state.time)


def cells_of_obstacles(state: State, planning: int) -> Patch | None:
    """The cells that they take up, near the agent in a slot."""
    bodies = state.tables.bodies
    found = _obstacles(state)
    centres = np.column_stack([bodies["x"][found], bodies["y"][found]])
    here = bodies["x"][planning], bodies["y"][planning]
    near = (np.abs(centres - here).max(axis=1) < _NEIGHBOURHOOD) & (found != planning)
    if not near.any():
        return None
    # A cell is taken if a body reaches well into it: the square inside each disc.
    centres, halves = centres[near], bodies["radius"][found[near], None] * math.sqrt(0.5)
    lows = np.floor(centres - halves).clip(0).astype(int)
    highs = np.minimum(np.floor(centres + halves) + 1, state.frame.shape[::-1]).astype(int)
    corner = lows.min(axis=0)
    rect = Rect(*corner.tolist(), *highs.max(axis=0).tolist())
    mask = np.zeros(rect.shape, np.bool_)
    for (left, top), (right, bottom) in zip((lows - corner).tolist(), (highs - corner).tolist(), strict=True):
        mask[top:bottom, left:right] = True
    return Patch(rect, mask)


def _obstacles(state: State) -> Longs:
    found = np.empty(len(state.tables.bodies), np.int64)
    return found[: _list_obstacles(state.tables, found)]


@kernel
def _list_obstacles(tables: Tables, found: Longs) -> int:
    count = 0
    for slot in range(len(tables.bodies)):
        if is_obstacle(tables.bodies[slot], tables.orders[slot]):
            found[count] = slot
            count += 1
    return count


@kernel
def _divert(tables: Tables, waypoints: Waypoints, obstacles: Longs, now: float) -> bool:
    diverted = False
    for slot in range(len(tables.bodies)):
        body, route = tables.bodies[slot], tables.routes[slot]
        if not body.solid or route.count == 0 or tables.courtesies[slot].errand != NO_ERRAND:
            continue
        for index in range(len(obstacles)):
            other = tables.bodies[obstacles[index]]
            if obstacles[index] != slot and obstacles[index] != tables.orders[slot].target:
                way = distance_to_way(other.x, other.y, body, route, waypoints, _HORIZON * body.radius)
                if way < 0.8 * (body.radius + other.radius):
                    seek_detour(route, now)
                    diverted = True
    return diverted
