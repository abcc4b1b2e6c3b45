"""The pass that clears jams, which local avoidance alone cannot do in a door or a corridor.

A body that is held up asks the one in its way to make room. The lower in rank steps into a pocket,
waits until the other has passed, and goes on. Meanwhile it borrows the asker's rank, so that those
behind it back off too: priority inheritance, as in PIBT (Okumura and others, 2022), off the grid.
Rank is mass, then the age of the order, so the oldest order always gets through.
"""

import math

import numpy as np

from waymind.core.kernels import helper, inlined, kernel
from waymind.core.planar import norm
from waymind.motion.bodies import NOBODY, WALKING
from waymind.world.navigation import PATIENCE, arrive
from waymind.world.obstruction import is_obstacle, seek_detour
from waymind.world.pockets import HORIZON, MOST_NODES, Scene, find_pocket, is_out_of_way, new_pockets
from waymind.world.routes import (
    can_make_way,
    distance_to_way,
    drop_route,
    is_resting,
    measure,
    resume,
)
from waymind.world.state import State
from waymind.world.tables import DRIVE, NO_ERRAND, YIELDING, Tables, Waypoints

_MOST_SEARCHES = 24  # in one step, so that a great jam cannot stall a frame
_ASKING_GAP = 3.0  # radii
_LEASE = 1.0  # seconds that a rank is lent to one that goes the same way
_LONG_WAIT = 1.5  # seconds after which a body asks even one that goes the same way
_LONGEST_YIELD = 6.0  # seconds, unless the asker is getting on
_PACKING = 0.45  # the share of the ground that a gathering is content to fill
_GATHERING_SECONDS = 2.5  # that a body spends looking for a place nearer in


class Courtesy:
    def __init__(self) -> None:
        self._pockets = new_pockets()

    def run(self, state: State) -> None:
        arena = state.waypoints
        arena.reserve(2 * MOST_NODES, state.tables.routes)
        scene = Scene(state.tables, arena.rows, state.grid.states, state.bins, self._pockets)
        arena.used = _give_way(scene, arena.used, state.time)


@kernel
def _give_way(scene: Scene, used: int, now: float) -> int:
    """Takes the number of waypoints in use, and returns it with the ways to any new pockets."""
    tables, searches = scene.tables, 0
    for slot in range(len(tables.bodies)):
        body, route, courtesy = tables.bodies[slot], tables.routes[slot], tables.courtesies[slot]
        if not body.alive or body.crossing:
            continue
        if courtesy.errand == YIELDING:
            _review_yield(tables, scene.waypoints, slot, now)
        if body.blocker == NOBODY or max(route.slowed, 0.5 * route.stalled) <= PATIENCE:
            continue
        if now < courtesy.next_ask or searches == _MOST_SEARCHES or used + MOST_NODES > len(scene.waypoints):
            continue
        courtesy.next_ask = now + PATIENCE
        yielder, asker = _who_yields(tables, scene.waypoints, slot, body.blocker, now)
        if yielder != NOBODY:
            searches += 1
            used = _send_to_pocket(scene, yielder, asker, used, now)
    return used


@inlined
def _who_yields(tables: Tables, waypoints: Waypoints, slot: int, blocker: int, now: float) -> tuple[int, int]:
    """Deal with a hold-up. Returns who is to look for a pocket, and for whose sake, if anyone."""
    body, order, route = tables.bodies[slot], tables.orders[slot], tables.routes[slot]
    courtesy, other = tables.courtesies[slot], tables.bodies[blocker]
    gap = norm(other.x - body.x, other.y - body.y) - body.radius - other.radius
    if not other.alive or gap > _ASKING_GAP * body.radius or (route.count == 0 and order.kind != DRIVE):
        return NOBODY, NOBODY
    if courtesy.errand != YIELDING and route.count > 0 and _gathers(tables, waypoints, slot, blocker):
        return NOBODY, NOBODY
    if courtesy.errand == YIELDING and is_out_of_way(tables, waypoints, slot, courtesy.asker, body.x, body.y):
        drop_route(route)
        return NOBODY, NOBODY
    if can_make_way(other, tables.orders[blocker]) and _outranks(tables, slot, blocker, now):
        same_way = other.wish_x * body.wish_x + other.wish_y * body.wish_y > 0.0
        if not (same_way and other.blocker != slot and route.slowed < _LONG_WAIT):
            return blocker, slot
        _lend_rank(tables, slot, blocker, now, now + _LEASE)
    elif courtesy.errand == YIELDING:
        return slot, courtesy.asker
    elif is_obstacle(other, tables.orders[blocker]) and route.count > 0:
        courtesy.refused_at, courtesy.next_ask = now, now + _LEASE
        seek_detour(route, now)
    return NOBODY, NOBODY


@inlined
def _gathers(tables: Tables, waypoints: Waypoints, slot: int, blocker: int) -> bool:
    """Whether the blocker has taken this body's goal. If so, settle by it, or look for room nearer in."""
    body, route, courtesy = tables.bodies[slot], tables.routes[slot], tables.courtesies[slot]
    other, theirs = tables.bodies[blocker], tables.courtesies[blocker]
    goal, reach = waypoints[route.first + route.count - 1], body.radius + other.radius
    if other.manner == WALKING or other.crossing or theirs.errand != NO_ERRAND:
        return False
    distance = norm(goal.x - body.x, goal.y - body.y)
    on_goal = norm(goal.x - other.x, goal.y - other.y) < reach
    resting = is_resting(tables.orders[blocker])
    if not (on_goal or (resting and norm(goal.x - theirs.place_x, goal.y - theirs.place_y) < reach)):
        return False
    hub = blocker if on_goal else theirs.hub
    gathered = max(tables.courtesies[hub].gathered, other.radius**2) + body.radius**2
    snug = distance <= max(math.sqrt(gathered / _PACKING), 1.25 * reach)
    if snug or route.stalled > _GATHERING_SECONDS:
        arrive(body, tables.orders[slot], route, courtesy, goal.x, goal.y)
        courtesy.hub, tables.courtesies[hub].gathered = hub, gathered
    return True


@helper
def _rank_of(tables: Tables, slot: int, now: float) -> tuple[int, int]:
    """The slot whose rank a body has, and how far down that one's chain it is."""
    courtesy = tables.courtesies[slot]
    if now >= courtesy.lease:
        courtesy.patron, courtesy.depth = slot, 0
    return courtesy.patron, np.int64(courtesy.depth)  # type: ignore[return-value]


@inlined
def _outranks(tables: Tables, slot: int, other: int, now: float) -> bool:
    (patron, depth), (their_patron, their_depth) = _rank_of(tables, slot, now), _rank_of(tables, other, now)
    standing = tables.bodies[other].manner != WALKING and not tables.routes[other].wanted
    if standing and (tables.courtesies[other].errand != YIELDING or patron == their_patron):
        return True
    if patron == their_patron:
        return depth < their_depth or (depth == their_depth and slot < other)
    if tables.orders[patron].kind == DRIVE:
        return True
    mass, their_mass = tables.bodies[patron].mass, tables.bodies[their_patron].mass
    if mass != their_mass:
        return bool(mass > their_mass)
    since, their_since = tables.orders[patron].since, tables.orders[their_patron].since
    return bool(since < their_since or (since == their_since and patron < their_patron))


@helper
def _lend_rank(tables: Tables, lender: int, borrower: int, now: float, until: float) -> None:
    patron, depth = _rank_of(tables, lender, now)
    courtesy = tables.courtesies[borrower]
    courtesy.patron, courtesy.depth = patron, max(depth, 0) + 1
    courtesy.lease = math.inf if courtesy.errand == YIELDING else until


@inlined
def _send_to_pocket(scene: Scene, slot: int, asker: int, used: int, now: float) -> int:
    tables = scene.tables
    courtesy, theirs = tables.courtesies[slot], tables.courtesies[asker]
    _rank_of(tables, asker, now)
    may_swap = can_make_way(tables.bodies[asker], tables.orders[asker]) and theirs.depth >= 0
    for attempt in range(1 + may_swap):
        pocket = find_pocket(scene, slot, asker, attempt == 1)
        if pocket >= 0:
            if courtesy.errand != YIELDING or courtesy.asker != asker:
                courtesy.yielded_at = now
            courtesy.errand, courtesy.asker, courtesy.asker_id = YIELDING, asker, tables.bodies[asker].id
            _lend_rank(tables, asker, slot, now, math.inf)
            if attempt == 1:
                courtesy.depth = -1  # above even the asker, until it is out
            return _lay_route(scene, slot, asker, pocket, used)
    courtesy.refused_at = theirs.refused_at = now
    courtesy.next_ask = theirs.next_ask = now + _LEASE
    return used


@inlined
def _lay_route(scene: Scene, slot: int, asker: int, pocket: int, used: int) -> int:
    """Write the way to a pocket, from its end back, and note where it leaves the asker's way."""
    nodes, route, courtesy = scene.pockets.nodes, scene.tables.routes[slot], scene.tables.courtesies[slot]
    count, node = 0, pocket
    while node > 0:
        count, node = count + 1, nodes[node].parent
    drop_route(route)
    route.first, route.count, node = used, count, pocket
    for index in range(used + count - 1, used - 1, -1):
        point = scene.waypoints[index]
        point.x, point.y, point.traversal, point.is_link = nodes[node].x, nodes[node].y, -1, False
        node = nodes[node].parent
    measure(scene.waypoints, used, count)
    gate = nodes[nodes[pocket].parent]
    courtesy.gate_x, courtesy.gate_y = gate.x, gate.y
    return used + count


@inlined
def _review_yield(tables: Tables, waypoints: Waypoints, slot: int, now: float) -> None:
    """Let a body go on once the one that it made way for has passed."""
    body, courtesy = tables.bodies[slot], tables.courtesies[slot]
    asker, route, theirs = (
        tables.bodies[courtesy.asker],
        tables.routes[courtesy.asker],
        tables.courtesies[courtesy.asker],
    )
    waited = now - courtesy.yielded_at
    if not asker.alive or asker.id != courtesy.asker_id or waited > 4.0 * _LONGEST_YIELD:
        over = True
    elif theirs.errand == YIELDING:
        swapped = theirs.asker == slot and theirs.depth < courtesy.depth
        over = route.count == 0 if swapped else waited > _LONGEST_YIELD and route.stalled > _LONG_WAIT
    elif route.wanted:
        over = False
    else:
        way = distance_to_way(
            courtesy.gate_x, courtesy.gate_y, asker, route, waypoints, HORIZON * body.radius
        )
        stopped = route.count == 0 and asker.wish_x == 0.0 and asker.wish_y == 0.0
        passed = way > 1.5 * (body.radius + asker.radius) or (stopped and waited > _LEASE)
        over = passed or (waited > _LONGEST_YIELD and route.slowed > _LONG_WAIT)
    if over:
        courtesy.lease = now
        resume(tables.orders[slot], tables.routes[slot], courtesy, now)
