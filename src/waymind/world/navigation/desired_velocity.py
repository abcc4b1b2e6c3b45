"""The pass that turns each order into a desired velocity: follow the route, drive, or rest."""

from waymind.core.arrays import Ints
from waymind.core.jit import inlined, kernel, release_gil_if, retake_gil, trusting
from waymind.core.planar import capped
from waymind.core.threads import run_on_ranges
from waymind.motion import controls
from waymind.motion.bodies import (
    LOWEST_RANK,
    NO_GATHERING,
    NOBODY,
    RESTING,
    UNAVOIDING,
    WALKING,
    Bodies,
)
from waymind.world.navigation.arrival import follow_moved_goal, rest
from waymind.world.navigation.following import follow_route
from waymind.world.navigation.goal_range import Ground, ground_of
from waymind.world.navigation.place_queries import gathering_of, may_need_place
from waymind.world.navigation.route_queries import can_head_for
from waymind.world.navigation.stuck import is_held_up
from waymind.world.navigation.tracking import chase, track, walk_along
from waymind.world.status import ARRIVED, MOVING
from waymind.world.store.lives import (
    BARRED,
    DRIVE,
    NO_TURN,
    ON_LEG,
    STEER,
    YIELDING,
    can_make_way,
    is_on_order,
    is_resting,
)
from waymind.world.store.orders import is_held_back
from waymind.world.store.places import IN_RANGE, OUTSIDE
from waymind.world.store.progress import watch_pace
from waymind.world.store.ranges import is_goal_moving
from waymind.world.store.routes import REVIEW_DUE, Waypoints
from waymind.world.store.state import State
from waymind.world.store.tables import AgentRows, Tables, rows_of

# What this pass asks of the later ones.
WANTS_ROUTE, WANTS_ROOM, WANTS_TURN, HAS_NEWS, WANTS_PLACE, WANTS_LEG = 1, 2, 4, 8, 16, 32
IS_WALKING, WANTS_REVIEW, IS_ASTIR = 64, 128, 256

_GRAIN = 3000  # bodies that are worth a thread


def set_desired_velocities(state: State, dt: float) -> int:
    """Returns the flags of the later passes that have work."""
    tables, needs = state.tables, 0
    setting = tables, state.waypoints.rows, ground_of(state, state.grid), state.teams.numbers, state.time, dt
    for part in run_on_ranges(_navigate, setting, len(tables.bodies), state.threads, _GRAIN):
        needs |= part
    state.has_requests |= bool(needs & WANTS_ROUTE)
    return needs


@kernel
@trusting
def _navigate(
    tables: Tables,
    waypoints: Waypoints,
    ground: Ground,
    teams: Ints,
    now: float,
    dt: float,
    start: int,
    stop: int,
) -> int:
    gil = release_gil_if(stop - start >= _GRAIN)
    needs = 0
    for slot in range(start, stop):
        agent = rows_of(tables, slot)
        body, life, order = agent.body, agent.life, agent.order
        if not body.alive or body.crossing:
            needs |= IS_ASTIR * body.alive
            continue
        last_mode = body.avoid_mode
        pace = ground.stacks[ground.stack_ids[int(body.y), int(body.x)]].speed if ground.has_terrain else 1.0
        controls.begin_step(body, pace, teams[slot] + 0)
        if life.order == STEER:  # its velocity is another pass's, and it has no route and makes no way
            controls.desire(body, 0.0, 0.0, WALKING)
            controls.set_push_priority(body, False, order.rank, NO_GATHERING, False)
            controls.note_change(body, True)
            needs |= IS_ASTIR
            continue
        if life.order == DRIVE:
            vx, vy = capped(order.x * pace, order.y * pace, body.top_speed)
            controls.desire(body, vx, vy, UNAVOIDING)
            watch_pace(agent.progress, body, dt)
        else:
            _carry_out(agent, tables.bodies, waypoints, ground, now, dt)
            needs |= WANTS_PLACE * may_need_place(agent, waypoints) | WANTS_LEG * (life.leg != ON_LEG)
        _update_push_priority(agent)
        controls.note_change(body, body.avoid_mode != last_mode)
        needs |= IS_ASTIR * (not body.is_unchanged)
        needs |= WANTS_ROOM * (is_held_up(agent) or life.yielding == YIELDING)
        needs |= WANTS_ROUTE * agent.route.wanted | WANTS_TURN * (life.turn != NO_TURN)
        needs |= HAS_NEWS * (life.status != life.reported)
        needs |= IS_WALKING * (agent.route.count > 0) | WANTS_REVIEW * (
            agent.route.next_review_at == REVIEW_DUE
        )
    retake_gil(gil)
    return needs


@inlined
def _carry_out(
    agent: AgentRows, bodies: Bodies, waypoints: Waypoints, ground: Ground, now: float, dt: float
) -> None:
    """Go on with an order to go somewhere, or with none."""
    body, life, order, route = agent.body, agent.life, agent.order, agent.route
    if order.target != NOBODY:
        track(agent, bodies, now)
    if agent.place.kind >= OUTSIDE:
        follow_moved_goal(agent, ground, now)
    if route.count > 0:
        follow_route(agent, waypoints, ground, now, dt)
    elif is_on_order(life) and is_resting(life):
        rest(agent, ground, now)
    if order.target != NOBODY and is_goal_moving(agent.range) and route.count == 0 and is_on_order(life):
        if life.status == ARRIVED and agent.place.kind == IN_RANGE:
            walk_along(agent)
        elif life.status == MOVING and can_head_for(body, ground.states, order.x, order.y, 2.0):
            chase(agent, ground.states, dt)  # rather than brake until its route comes


@inlined
def _update_push_priority(agent: AgentRows) -> None:
    """Say whether a body can be pushed, and with what rank it pushes, for avoidance later in this step."""
    body, life = agent.body, agent.life
    rank, is_waiting = agent.order.rank, life.passage == BARRED or is_held_back(agent.order, body.max_speed)
    if life.yielding == YIELDING and agent.route.count > 0:
        rank = agent.yielding.rank
    elif (body.avoid_mode == RESTING and not agent.route.wanted) or is_waiting:
        rank = LOWEST_RANK
    is_outside = agent.place.kind == OUTSIDE and life.yielding != YIELDING
    controls.set_push_priority(body, can_make_way(body, life), rank, gathering_of(agent), is_outside)
