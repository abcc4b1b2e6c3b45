"""Bodies that stand still and will not make way. A route that runs into one is planned round them all."""

import math

import numpy as np

from waymind.core.arrays import Longs, Table
from waymind.core.jit import helper, kernel, trusting
from waymind.core.planar import norm
from waymind.level.rects import Patch, Rect
from waymind.motion.bodies import Bodies, BodyRow
from waymind.world.navigation.route_queries import distance_to_route
from waymind.world.store.detours import plan_around_bodies
from waymind.world.store.lives import LifeRow, can_make_way, is_on_order
from waymind.world.store.routes import Waypoints, request_route
from waymind.world.store.state import State
from waymind.world.store.tables import AgentRows, Tables, rows_of

_WATCH_SECONDS = 0.5  # between two looks along every route for immovable bodies
_MOST_WATCHED = 64  # if there are more than this, each is found by walking up to it
_HORIZON_RADII = 100.0  # along the route
_NEIGHBOURHOOD_CELLS = 128  # round the planning agent, which bounds what a detour costs


@helper
def stands_fast(body: BodyRow, life: LifeRow) -> bool:
    is_still = norm(body.vx, body.vy) <= 0.1 * body.max_speed
    return body.alive and body.solid and is_still and not body.crossing and not can_make_way(body, life)


@helper
def seek_detour(agent: AgentRows, now: float) -> None:
    plan_around_bodies(agent.detour, True)
    request_route(agent.route, agent.route.to_x, agent.route.to_y, now)


def watch_for_immovables(state: State, dt: float) -> None:
    """Have agents turn off early from a route that an immovable body stands on."""
    if state.time // _WATCH_SECONDS == (state.time - dt) // _WATCH_SECONDS:
        return
    found = _standing_slots(state.tables)
    found = found[state.tables.bodies["mass"][found] == math.inf]
    if 0 < len(found) <= _MOST_WATCHED:
        state.has_requests |= _divert(state.tables, state.waypoints.rows, found, state.time)


def cells_of_standing_bodies(state: State, slot: int) -> Patch | None:
    """The cells that those who stand fast take up, near the agent in a slot."""
    bodies = state.tables.bodies
    found = _standing_slots(state.tables)
    centres = np.column_stack([bodies["x"][found], bodies["y"][found]])
    here = bodies["x"][slot], bodies["y"][slot]
    near = (np.abs(centres - here).max(axis=1) < _NEIGHBOURHOOD_CELLS) & (found != slot)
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


def _standing_slots(tables: Tables) -> Longs:
    found = np.empty(len(tables.bodies), np.int64)
    return found[: _list_standing(tables.bodies, tables.lives, found)]


@kernel
@trusting
def _list_standing(bodies: Bodies, lives: Table[LifeRow], found: Longs) -> int:
    count = 0
    for slot in range(len(bodies)):
        if stands_fast(bodies[slot], lives[slot]):
            found[count] = slot
            count += 1
    return count


@kernel
@trusting
def _divert(tables: Tables, waypoints: Waypoints, immovables: Longs, now: float) -> bool:
    """Ask for a detour for each route that one of some slots stands on. Returns whether there was any."""
    diverted = False
    for slot in range(len(tables.bodies)):
        agent = rows_of(tables, slot)
        body = agent.body
        if not body.solid or agent.route.count == 0 or not is_on_order(agent.life):
            continue
        for index in range(len(immovables)):
            other = tables.bodies[immovables[index]]
            if immovables[index] != slot and immovables[index] != agent.order.target:
                gap = distance_to_route(
                    other.x, other.y, body, agent.route, waypoints, _HORIZON_RADII * body.radius
                )
                if gap < 0.8 * (body.radius + other.radius):
                    seek_detour(agent, now)
                    diverted = True
    return diverted
