"""The pass that turns each order into a desired velocity: follow the route, drive, or rest."""

import math
from typing import NamedTuple

from waymind.core.arrays import ByteGrid, IntGrid
from waymind.core.jit import helper, inlined, kernel, release_gil_if, retake_gil, trusting
from waymind.core.planar import capped, norm
from waymind.core.threads import run_in_parts
from waymind.level.stacks import StackTable
from waymind.motion import controls
from waymind.motion.bodies import LOWEST_RANK, NOBODY, RESTING, UNAVOIDING, WALKING, BodyRow
from waymind.world import lifecycle
from waymind.world.navigation.following import ON_SPOT_RADII, follow_route
from waymind.world.navigation.route_queries import can_head_for
from waymind.world.navigation.stuck import is_held_up
from waymind.world.status import ARRIVED
from waymind.world.store.lives import DRIVE, NO_TURN, STEER, YIELDING, can_make_way, is_on_order, is_resting
from waymind.world.store.orders import move_goal, note_drift
from waymind.world.store.progress import HOLD_UP_SECONDS, allow_for_moved_goal, watch_pace
from waymind.world.store.rests import RestRow, set_home, set_settled, set_spot
from waymind.world.store.routes import Waypoints, request_route
from waymind.world.store.state import State
from waymind.world.store.tables import AgentRows, Tables, rows_of
from waymind.world.store.yields import NEVER_YIELDED, note_yield

# What this pass asks of the later ones.
WANTS_ROUTE, WANTS_ROOM, WANTS_TURN, HAS_NEWS = 1, 2, 4, 8

_GRAIN = 12_000  # bodies that are worth a thread


class Ground(NamedTuple):
    states: ByteGrid
    stack_ids: IntGrid
    stacks: StackTable
    has_terrain: bool


def set_desired_velocities(state: State, dt: float) -> int:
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
        agent = rows_of(tables, slot)
        body, life, order = agent.body, agent.life, agent.order
        if not body.alive or body.crossing:
            continue
        pace = ground.stacks[ground.stack_ids[int(body.y), int(body.x)]].speed if ground.has_terrain else 1.0
        controls.begin_step(body, pace)
        if life.order == STEER:  # its velocity is another pass's, and it has no route and makes no way
            controls.desire(body, 0.0, 0.0, WALKING)
            controls.set_push_priority(body, False, order.rank)
            continue
        if life.order == DRIVE:
            vx, vy = capped(order.x * pace, order.y * pace, body.top_speed)
            controls.desire(body, vx, vy, UNAVOIDING)
            watch_pace(agent.progress, body, dt)
        else:
            if order.target != NOBODY:
                _track(agent, tables.bodies[order.target], ground.states, now)
            if agent.route.count > 0:
                follow_route(agent, waypoints, ground.states, now, dt)
            elif is_on_order(life) and is_resting(life):
                _keep_home(agent, now)
        _update_push_priority(agent, tables.rests[agent.rest.hub], now)
        needs |= WANTS_ROOM * (is_held_up(agent) or life.yielding == YIELDING)
        needs |= WANTS_ROUTE * agent.route.wanted | WANTS_TURN * (life.turn != NO_TURN)
        needs |= HAS_NEWS * (life.status != life.reported)
    retake_gil(gil)
    return needs


@inlined
def _update_push_priority(agent: AgentRows, hub: RestRow, now: float) -> None:
    """Say whether a body can be pushed, and with what rank it pushes, for avoidance later in this step."""
    body, life = agent.body, agent.life
    rank = agent.order.rank
    if life.yielding == YIELDING:
        rank = agent.yielding.rank
    elif body.avoid_mode == RESTING and not agent.route.wanted:
        rank = LOWEST_RANK
    is_firm = agent.rest.settled and is_on_order(life) and now >= hub.loose_until
    controls.set_push_priority(body, can_make_way(body, life) and not is_firm, rank)


@helper
def _keep_home(agent: AgentRows, now: float) -> None:
    """Send a resting body home once it has made way: to its goal, or to where it was last left in peace."""
    body, order, rest = agent.body, agent.order, agent.rest
    if body.nudged:
        note_yield(agent.yielding, now)
    elif agent.yielding.yielded_at != NEVER_YIELDED:
        if now > agent.yielding.yielded_at + 2.0 * HOLD_UP_SECONDS:
            lifecycle.resume(agent, now)
    elif agent.life.status != ARRIVED:
        set_spot(rest, body.x, body.y)
        set_home(rest, body.x, body.y)
    elif order.within > 0.0 or rest.settled:
        set_home(rest, body.x, body.y)
    elif body.vx == 0.0 and body.vy == 0.0:
        if -math.inf < order.drifted_at < now - HOLD_UP_SECONDS:  # a creeping goal has come to rest
            note_drift(order, -math.inf)
            lifecycle.resume(agent, now)
        elif norm(rest.home_x - body.x, rest.home_y - body.y) > ON_SPOT_RADII * body.radius:
            lifecycle.resume(agent, now)


@helper
def _track(agent: AgentRows, target: BodyRow, states: ByteGrid, now: float) -> None:
    """Keep the goal on a tracked agent, and set out again when the two have come apart."""
    order, route = agent.order, agent.route
    if not target.alive or target.id != order.target_id:
        lifecycle.lose_target(agent)
    elif not target.crossing:
        allow_for_moved_goal(agent.progress, norm(target.x - order.x, target.y - order.y))
        move_goal(order, target.x, target.y)
        is_standing = route.count == 0 and is_on_order(agent.life) and not route.wanted
        if is_standing and _is_left_behind(agent, states):
            set_settled(agent.rest, False)
            request_route(route, order.x, order.y, now)


@helper
def _is_left_behind(agent: AgentRows, states: ByteGrid) -> bool:
    body, order, route = agent.body, agent.order, agent.route
    distance = norm(order.x - body.x, order.y - body.y)
    moved = norm(order.x - route.aim_x, order.y - route.aim_y)
    if agent.life.status != ARRIVED:
        return moved > body.radius
    if agent.rest.settled or route.is_partial:  # it is as near as it can get
        return moved > max(body.radius, 0.25 * distance)
    is_cut_off = moved > body.radius and not can_head_for(body, states, order.x, order.y, distance)
    return is_cut_off or distance > order.within + body.radius
