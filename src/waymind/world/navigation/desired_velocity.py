"""The pass that turns each order into a wish: follow the route, drive, or rest."""

import math
from typing import NamedTuple

from waymind.core.arrays import ByteGrid, IntGrid, Row
from waymind.core.jit import helper, kernel, release_gil_if, retake_gil, trusting
from waymind.core.planar import capped, norm
from waymind.core.threads import run_in_parts
from waymind.level.stacks import StackTable
from waymind.motion.bodies import HEEDLESS, LOWEST_RANK, NOBODY, RESTING, WALKING
from waymind.world.navigation.following import CLOSE, can_head_for, follow
from waymind.world.navigation.route_geometry import (
    can_make_way,
    drop_route,
    is_resting,
    request_route,
    resume,
)
from waymind.world.navigation.stuck import PATIENCE, is_held_up, watch_pace
from waymind.world.store.state import State
from waymind.world.store.tables import (
    ARRIVED,
    DRIVE,
    IDLE,
    NO_ERRAND,
    NO_TURN,
    REST,
    STEER,
    YIELDING,
    Tables,
    Waypoints,
)

# What this pass asks of the later ones.
WANTS_ROUTE, WANTS_ROOM, WANTS_TURN, HAS_NEWS = 1, 2, 4, 8

_GRAIN = 12_000  # bodies that are worth a thread


class Ground(NamedTuple):
    states: ByteGrid
    stack_ids: IntGrid
    stacks: StackTable
    has_terrain: bool


def set_wishes(state: State, dt: float) -> int:
    """Returns the flags of the later passes that have work."""
    tables, waypoints, grid = state.tables, state.waypoints.rows, state.grid
    ground = Ground(grid.states, grid.stack_ids, grid.stacks.table, len(grid.stacks.terrains) > 1)
    needs = 0
    for part in run_in_parts(
        lambda _, start, stop: _navigate(tables, waypoints, ground, state.time, dt, start, stop),
        len(tables.bodies),
        state.threads,
        _GRAIN,
    ):
        needs |= part
    state.has_requests |= bool(needs & WANTS_ROUTE)
    return needs


@kernel
@trusting
def _navigate(
    tables: Tables, waypoints: Waypoints, ground: Ground, now: float, dt: float, start: int, stop: int
) -> int:
    gil = release_gil_if(stop - start >= _GRAIN)
    needs = 0
    for slot in range(start, stop):
        body, order, route = tables.bodies[slot], tables.orders[slot], tables.routes[slot]
        if not body.alive or body.crossing:
            continue
        courtesy = tables.courtesies[slot]
        pace = ground.stacks[ground.stack_ids[int(body.y), int(body.x)]].speed if ground.has_terrain else 1.0
        body.top_speed = body.max_speed * pace
        body.wish_x, body.wish_y, body.manner = 0.0, 0.0, RESTING
        if order.kind == STEER:  # its wish is another pass's, and it has no route or errand
            body.manner = HEEDLESS if body.kinematic else WALKING
            body.pliant, body.own_rank = False, order.rank
            continue
        if order.kind == DRIVE:
            body.wish_x, body.wish_y = capped(order.x * pace, order.y * pace, body.top_speed)
            watch_pace(body, route, dt)
        else:
            if order.target != NOBODY:
                _track(body, order, route, courtesy, tables.bodies[order.target], ground.states, now)
            if route.count > 0:
                follow(body, order, route, courtesy, waypoints, ground.states, now, dt)
            elif courtesy.errand == NO_ERRAND and is_resting(order):
                _rest(slot, body, order, route, courtesy, now)
        if order.kind == DRIVE or body.kinematic:
            body.manner = HEEDLESS
        _take_a_stand(body, order, route, courtesy, tables.courtesies[courtesy.hub], now)
        needs |= WANTS_ROOM * (is_held_up(body, route) or courtesy.errand == YIELDING)
        needs |= WANTS_ROUTE * route.wanted | WANTS_TURN * (route.turn != NO_TURN)
        needs |= HAS_NEWS * (order.status != order.reported)
    retake_gil(gil)
    return needs


@helper
def _take_a_stand(body: Row, order: Row, route: Row, courtesy: Row, hub: Row, now: float) -> None:
    """Decide whether a body can be pushed, and by whom."""
    firm = courtesy.settled and courtesy.errand == NO_ERRAND and now >= hub.loose_until
    body.pliant = can_make_way(body, order) and not firm
    if courtesy.errand == YIELDING:
        body.own_rank = courtesy.rank
    else:
        body.own_rank = LOWEST_RANK if body.manner == RESTING and not route.wanted else order.rank


@helper
def _rest(slot: int, body: Row, order: Row, route: Row, courtesy: Row, now: float) -> None:
    """A body that has made way goes back home: to its goal, or else to wherever it was last left in peace."""
    if body.nudged:
        courtesy.yielded_at = now
    elif courtesy.yielded_at >= 0.0:
        if now > courtesy.yielded_at + 2.0 * PATIENCE:
            resume(slot, body, order, route, courtesy, now)
    elif order.status != ARRIVED:
        courtesy.place_x, courtesy.place_y = courtesy.home_x, courtesy.home_y = body.x, body.y
    elif order.within > 0.0 or courtesy.settled:
        courtesy.home_x, courtesy.home_y = body.x, body.y
    elif body.vx == 0.0 and body.vy == 0.0:
        if -math.inf < order.drifted_at < now - PATIENCE:  # a creeping goal has come to rest
            order.drifted_at = -math.inf
            resume(slot, body, order, route, courtesy, now)
        elif norm(courtesy.home_x - body.x, courtesy.home_y - body.y) > CLOSE * body.radius:
            resume(slot, body, order, route, courtesy, now)


@helper
def _track(
    body: Row, order: Row, route: Row, courtesy: Row, target: Row, states: ByteGrid, now: float
) -> None:
    """Keep the goal on a tracked agent, and set out again when the two have come apart."""
    if not target.alive or target.id != order.target_id:
        order.kind, order.status, order.target = REST, IDLE, NOBODY
        if courtesy.errand == NO_ERRAND:
            drop_route(route)
        courtesy.home_x, courtesy.home_y = body.x, body.y
    elif not target.crossing:
        route.best += norm(target.x - order.x, target.y - order.y)
        order.x, order.y = target.x, target.y
        if route.count > 0 or courtesy.errand != NO_ERRAND or route.wanted:
            return
        distance = norm(order.x - body.x, order.y - body.y)
        moved = norm(order.x - route.aim_x, order.y - route.aim_y)
        if order.status != ARRIVED:
            parted = moved > body.radius
        elif courtesy.settled or route.short:  # it is as near as it can get
            parted = moved > max(body.radius, 0.25 * distance)
        else:
            hidden = moved > body.radius and not can_head_for(body, states, order.x, order.y, distance)
            parted = hidden or distance > order.within + body.radius
        if parted:
            courtesy.settled = False
            request_route(route, order.x, order.y, now)
