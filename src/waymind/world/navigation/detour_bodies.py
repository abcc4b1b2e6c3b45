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
from waymind.world.store.lives import LifeRow, is_on_order, makes_way_for
from waymind.world.store.routes import Waypoints, request_again
from waymind.world.store.state import State
from waymind.world.store.tables import AgentRows, Tables, rows_of
from waymind.world.store.yields import victors_over

_WATCH_SECONDS = 0.5  # between two looks along every route for immovable bodies
_MOST_WATCHED = 64  # if there are more than this, each is found by walking up to it
_HORIZON_RADII = 100.0  # along the route
_NEIGHBOURHOOD_CELLS = 128  # round the planning agent, which bounds what a detour costs


@helper
def stands_fast(body: BodyRow, life: LifeRow, walker: BodyRow) -> bool:
    """Whether a body stands still and will not make way for a walker."""
    return stands_still(body) and not makes_way_for(body, life, walker)


@helper
def stands_still(body: BodyRow) -> bool:
    return body.alive and body.solid and not body.crossing and norm(body.vx, body.vy) <= 0.1 * body.max_speed


@helper
def seek_detour(agent: AgentRows, now: float) -> None:
    plan_around_bodies(agent.detour, True)
    request_again(agent.route, now)


def watch_for_immovables(state: State, dt: float) -> None:
    """Have agents turn off early from a route that an immovable body stands on."""
    if state.time // _WATCH_SECONDS == (state.time - dt) // _WATCH_SECONDS:
        return
    found = _standing_slots(state.tables, 0)
    found = found[state.tables.bodies["mass"][found] == math.inf]
    if 0 < len(found) <= _MOST_WATCHED:
        state.has_requests |= _divert(state.tables, state.waypoints.rows, found, state.time)


def cells_of_standing_bodies(state: State, walkers: Longs) -> Patch | None:
    """The cells that those who stand fast take up, near the first of some walkers of one team."""
    bodies, slot = state.tables.bodies, int(walkers[0])
    found = np.union1d(_standing_slots(state.tables, slot), victors_over(state.tables.yields[walkers]))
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
    # No path can start in a closed cell.
    starts = np.column_stack([bodies["x"][walkers], bodies["y"][walkers]]).astype(int) - corner
    starts = starts[((starts >= 0) & (starts < mask.shape[::-1])).all(axis=1)]
    mask[starts[:, 1], starts[:, 0]] = False
    return Patch(rect, mask)


def _standing_slots(tables: Tables, walker: int) -> Longs:
    found = np.empty(len(tables.bodies), np.int64)
    return found[: _list_standing(tables.bodies, tables.lives, walker, found)]


@kernel
@trusting
def _list_standing(bodies: Bodies, lives: Table[LifeRow], walker: int, found: Longs) -> int:
    count = 0
    for slot in range(len(bodies)):
        if stands_fast(bodies[slot], lives[slot], bodies[walker]):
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
