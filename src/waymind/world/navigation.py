"""The pass that turns each order into a wish: follow the route, drive, or rest."""

import math
from typing import NamedTuple

from waymind.core.arrays import ByteGrid, IntGrid, Row
from waymind.core.gil import release_if, retake
from waymind.core.kernels import helper, inlined, kernel, trusting
from waymind.core.planar import capped, norm, with_length
from waymind.core.threads import run_in_parts
from waymind.level.clearance import sweep_is_clear
from waymind.level.stacks import StackTable
from waymind.motion.bodies import HEEDLESS, LOWEST_RANK, NOBODY, RESTING, WALKING
from waymind.steering.laws import braking_speed
from waymind.world.routes import can_make_way, drop_route, is_resting, request_route, resume
from waymind.world.state import State
from waymind.world.tables import (
    ARRIVED,
    ASKING,
    DENIED,
    DRIVE,
    IDLE,
    MOVING,
    NO_ERRAND,
    NO_TURN,
    REST,
    STEER,
    STUCK,
    WAITING,
    YIELDING,
    Tables,
    Waypoints,
)

# What this pass asks of the later ones.
WANTS_ROUTE, WANTS_ROOM, WANTS_TURN, HAS_NEWS = 1, 2, 4, 8

PATIENCE = 0.2  # seconds of being held up before a body does something about it
IMPATIENCE = 2.0 * PATIENCE  # and then of pushing
_GRAIN = 12_000  # bodies that are worth a thread
_CHECK_SECONDS = 0.25  # between two looks at whether the route is still in reach
_QUEUE_RADII = 6.0  # how far from a crossing a body waits for its turn
_CLOSE = 0.5  # radii from a spot that count as on it
_GRAZE = 0.8  # the share of its radius that must clear a corner: sliding does the rest
# Seconds without progress before a body is stuck: after a refusal, at a standstill, and in any case.
_STUCK_REFUSED, _STUCK_STILL, _STUCK_ANYWAY = 2.0, 12.0, 30.0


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
    gil = release_if(stop - start >= _GRAIN)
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
            body.manner, body.pliant, body.own_rank = (
                HEEDLESS if body.kinematic else WALKING,
                False,
                order.rank,
            )
            continue
        if order.kind == DRIVE:
            body.wish_x, body.wish_y = capped(order.x * pace, order.y * pace, body.top_speed)
            _watch_pace(body, route, dt)
        else:
            if order.target != NOBODY:
                _track(body, order, route, courtesy, tables.bodies[order.target], ground.states, now)
            if route.count > 0:
                _follow(body, order, route, courtesy, waypoints, ground.states, now, dt)
            elif courtesy.errand == NO_ERRAND and is_resting(order):
                _rest(slot, body, order, route, courtesy, now)
        if order.kind == DRIVE or body.kinematic:
            body.manner = HEEDLESS
        firm = (
            courtesy.settled
            and courtesy.errand == NO_ERRAND
            and now >= tables.courtesies[courtesy.hub].loose_until
        )
        body.pliant = can_make_way(body, order) and not firm
        body.own_rank = courtesy.rank if courtesy.errand == YIELDING else order.rank
        if body.manner == RESTING and not route.wanted and courtesy.errand != YIELDING:
            body.own_rank = LOWEST_RANK
        needs |= (
            WANTS_ROOM * (is_held_up(body, route) or courtesy.errand == YIELDING) | WANTS_ROUTE * route.wanted
        )
        needs |= WANTS_TURN * (route.turn != NO_TURN) | HAS_NEWS * (order.status != order.reported)
    retake(gil)
    return needs


@helper
def is_held_up(body: Row, route: Row) -> bool:
    slow = max(route.slowed, 0.5 * route.stalled) > PATIENCE
    return bool(route.occupant != NOBODY or (slow and body.blocker != NOBODY))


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
        has_stopped_drifting = -math.inf < order.drifted_at < now - PATIENCE
        if (
            has_stopped_drifting
            or norm(courtesy.home_x - body.x, courtesy.home_y - body.y) > _CLOSE * body.radius
        ):
            order.drifted_at = -math.inf if has_stopped_drifting else order.drifted_at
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
        distance, moved = (
            norm(order.x - body.x, order.y - body.y),
            norm(order.x - route.aim_x, order.y - route.aim_y),
        )
        if order.status != ARRIVED:
            parted = moved > body.radius
        elif courtesy.settled or route.short:  # it is as near as it can get
            parted = moved > max(body.radius, 0.25 * distance)
        else:
            hidden = moved > body.radius and not _can_head_for(body, states, order.x, order.y, distance)
            parted = hidden or distance > order.within + body.radius
        if parted:
            courtesy.settled = False
            request_route(route, order.x, order.y, now)


@inlined
def _follow(
    body: Row,
    order: Row,
    route: Row,
    courtesy: Row,
    waypoints: Waypoints,
    states: ByteGrid,
    now: float,
    dt: float,
) -> None:
    on_order = courtesy.errand == NO_ERRAND
    if on_order and not (route.wanted or order.flows) and (order.x != route.aim_x or order.y != route.aim_y):
        _keep_up_with_goal(body, order, route, waypoints, states, now)
    _pass_waypoints(body, route, waypoints, states, dt)
    point = waypoints[route.first]
    x, y = point.x - body.x, point.y - body.y
    distance = norm(x, y)
    if _has_arrived(body, order, route, on_order, distance, point.remaining, now, dt):
        arrive(body, order, route, courtesy, point.x, point.y)
        return
    if point.traversal >= 0 and not _may_approach(body, order, route, distance, now):
        return
    speed = body.top_speed
    if (distance + point.slack - speed * dt) * 2.0 * body.acceleration < speed * speed:
        speed = min(speed, braking_speed(distance + point.slack, body.acceleration, dt))
    body.wish_x, body.wish_y = with_length(x, y, speed)
    body.manner = WALKING
    _watch_pace(body, route, dt)
    if courtesy.errand != YIELDING:
        _watch_progress(body, order, route, courtesy, distance + point.remaining, now, dt)
    if now >= route.next_check:
        route.next_check = now + _CHECK_SECONDS
        if not route.wanted and not _can_head_for(body, states, point.x, point.y, 2.0 + 2.0 * body.radius):
            _regain_route(order, route, courtesy, now)


@helper
def _can_head_for(body: Row, states: ByteGrid, x: float, y: float, reach: float) -> bool:
    dx, dy = capped(x - body.x, y - body.y, reach)
    return sweep_is_clear(states, body.x, body.y, body.x + dx, body.y + dy, body.radius * _GRAZE)


@helper
def _regain_route(order: Row, route: Row, courtesy: Row, now: float) -> None:
    """A body has been pushed behind a wall."""
    if courtesy.errand == YIELDING:
        drop_route(route)
    elif courtesy.errand == NO_ERRAND:
        request_route(route, order.x, order.y, now)
    else:
        request_route(route, courtesy.home_x, courtesy.home_y, now)


@inlined
def _keep_up_with_goal(
    body: Row, order: Row, route: Row, waypoints: Waypoints, states: ByteGrid, now: float
) -> None:
    """Bend the last leg to a goal that has drifted. From afar, a drift is not worth a change of mind."""
    point = waypoints[route.first]
    remaining = norm(point.x - body.x, point.y - body.y) + point.remaining
    drift = norm(order.x - route.to_x, order.y - route.to_y)
    if drift > max(1.0, 0.25 * remaining):
        request_route(route, order.x, order.y, now)
    elif route.count == 1:
        if not route.short and sweep_is_clear(states, point.x, point.y, order.x, order.y, body.radius):
            point.x, point.y = route.aim_x, route.aim_y = order.x, order.y
        elif now >= route.next_check:
            request_route(route, order.x, order.y, now)


@inlined
def _pass_waypoints(body: Row, route: Row, waypoints: Waypoints, states: ByteGrid, dt: float) -> None:
    """Turn to the next waypoint once the body is at this one, or can cut the corner or is round it."""
    while route.count > 1 and waypoints[route.first].traversal < 0:
        point, after = waypoints[route.first], waypoints[route.first + 1]
        x, y = body.x - point.x, body.y - point.y
        distance = norm(x, y)
        if distance > body.top_speed * dt:
            near = distance < 0.5 + body.radius
            beyond = distance < 8.0 * body.radius and x * (after.x - point.x) + y * (after.y - point.y) > 0.0
            reach = distance + 2.0 + 2.0 * body.radius
            if not ((near or beyond) and _can_head_for(body, states, after.x, after.y, reach)):
                return
        route.first += 1
        route.count -= 1


@helper
def _has_arrived(
    body: Row,
    order: Row,
    route: Row,
    on_order: bool,
    distance: float,
    remaining: float,
    now: float,
    dt: float,
) -> bool:
    if route.count == 1:
        # A spot close by will do if the body is kept from the very one, or if that will not keep still.
        close = distance < _CLOSE * body.radius and (
            min(route.stalled, 2.0 * route.slowed) > 0.5 or now < order.drifted_at + PATIENCE
        )
        if close or (distance < 1e-6 and norm(body.vx, body.vy) <= body.acceleration * dt * 1.001):
            return not (route.wanted and on_order)
    if not on_order or order.within == 0.0:
        return False
    if order.flows:
        return bool(distance + remaining <= order.within)
    # Near as the crow flies is not enough where a wall lies between.
    close = distance + remaining <= 1.5 * order.within
    return bool(close and norm(order.x - body.x, order.y - body.y) <= order.within)


@helper
def arrive(body: Row, order: Row, route: Row, courtesy: Row, x: float, y: float) -> None:
    """End a route that led to (x, y)."""
    drop_route(route)
    route.stalled = 0.0
    if courtesy.errand == YIELDING:
        return
    if courtesy.errand == NO_ERRAND:
        order.status = ARRIVED
        courtesy.place_x, courtesy.place_y = x, y
        if order.within > 0.0:
            x, y = body.x, body.y
    courtesy.rest_x, courtesy.rest_y = body.x, body.y
    courtesy.errand, courtesy.yielded_at = NO_ERRAND, -1.0
    courtesy.home_x, courtesy.home_y = x, y


@helper
def _may_approach(body: Row, order: Row, route: Row, distance: float, now: float) -> bool:
    """Ask for a turn at the crossing ahead, and hold back until it is granted."""
    if route.turn == NO_TURN and distance < _QUEUE_RADII * body.radius:
        route.turn, route.queued_at = ASKING, min(route.queued_at, now + distance / max(body.top_speed, 1e-3))
    if not is_resting(order) and order.status != STUCK:
        order.status = WAITING if route.turn == DENIED else MOVING
    if route.turn == DENIED:
        route.stalled = route.slowed = 0.0
    return bool(route.turn != DENIED)


@helper
def _watch_pace(body: Row, route: Row, dt: float) -> None:
    wish_squared = body.wish_x**2 + body.wish_y**2
    if body.vx * body.wish_x + body.vy * body.wish_y < 0.4 * wish_squared:
        route.slowed += dt
    else:
        route.slowed = max(min(route.slowed, 1.0) - 3.0 * dt, 0.0)


@helper
def _watch_progress(
    body: Row, order: Row, route: Row, courtesy: Row, left: float, now: float, dt: float
) -> None:
    route.stalled += dt
    headway = body.radius if order.status == STUCK else min(0.25 * body.radius, PATIENCE * body.top_speed)
    if left < route.best - headway:
        route.best, route.stalled = left, 0.0
        if order.status == STUCK:
            order.status = MOVING
    elif order.status == STUCK:
        body.swerve = 0.0
    elif order.status == MOVING:
        limit = _STUCK_REFUSED if now < courtesy.refused_at + _STUCK_REFUSED else _STUCK_STILL
        stopped = route.slowed > 0.5 * _STUCK_REFUSED or limit == _STUCK_REFUSED
        if (stopped and route.stalled > limit) or route.stalled > _STUCK_ANYWAY:
            order.status = STUCK
