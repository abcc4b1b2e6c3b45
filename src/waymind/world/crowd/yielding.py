"""The pass that clears jams, which avoidance alone cannot do in a door or a corridor.

A body that is held up starts to push those of lower rank. Where there is no room for that, it asks the
one in its way to step into a pocket, wait until it has passed, and then go on. Either way its rank is
handed on, so that those behind the other back off too: priority inheritance, as in PIBT (Okumura and
others, 2022), but off the grid. Ranks do not change on the way, so the oldest order gets through.
"""

from waymind.core.arrays import ByteGrid, Row
from waymind.core.jit import helper, inlined, kernel, trusting
from waymind.core.planar import norm
from waymind.motion.bodies import NOBODY, WALKING, are_one_chain, can_hand_on
from waymind.world.crowd.pocket_search import (
    HORIZON,
    MOST_NODES,
    Scene,
    find_pocket,
    is_out_of_way,
    new_pockets,
)
from waymind.world.crowd.shared_goals import gathers
from waymind.world.navigation.detour_bodies import is_obstacle, seek_detour
from waymind.world.navigation.detour_doors import shun_jammed_door
from waymind.world.navigation.route_geometry import (
    can_make_way,
    distance_to_way,
    drop_route,
    has_room_to_pass,
    measure,
    resume,
)
from waymind.world.navigation.stuck import IMPATIENCE, PATIENCE, is_held_up
from waymind.world.store.state import State
from waymind.world.store.tables import DRIVE, NO_ERRAND, RETURNING, YIELDING, Tables, Waypoints

_MOST_SEARCHES = 24  # in one step, so that a great jam cannot stall a frame
_ASKING_GAP = 3.0  # radii
_FORBEARANCE = 20.0  # how long pushing is tried, as the radii that could be walked meanwhile
_RETRY = 1.0  # seconds
_LONG_WAIT = 1.5
_LONGEST_YIELD = 6.0  # seconds, unless the asker is getting on


class Courtesy:
    def __init__(self) -> None:
        self._pockets = new_pockets()

    def run(self, state: State) -> None:
        arena = state.waypoints
        arena.reserve(2 * MOST_NODES, state.tables.routes)
        scene = Scene(state.tables, arena.rows, state.grid.states, state.bins, self._pockets)
        arena.used = _give_way(scene, arena.used, state.time)


@kernel
@trusting
def _give_way(scene: Scene, used: int, now: float) -> int:
    """Takes the number of waypoints in use, and returns it with the ways to any new pockets."""
    tables, searches = scene.tables, 0
    for slot in range(len(tables.bodies)):
        body, route, courtesy = tables.bodies[slot], tables.routes[slot], tables.courtesies[slot]
        if not body.alive or body.crossing:
            continue
        if courtesy.errand == YIELDING:
            _review_yield(tables, scene.waypoints, slot, now)
        if not is_held_up(body, route):
            continue
        if now < courtesy.next_ask or searches == _MOST_SEARCHES or used + MOST_NODES > len(scene.waypoints):
            continue
        courtesy.next_ask = now + PATIENCE
        yielder, asker = _who_yields(
            scene, slot, body.blocker if route.occupant == NOBODY else route.occupant, now
        )
        if yielder != NOBODY:
            searches += 1
            used = _send_to_pocket(scene, yielder, asker, used, now)
    return used


@inlined
def _who_yields(scene: Scene, slot: int, blocker: int, now: float) -> tuple[int, int]:
    """Deal with a hold-up. Returns who is to look for a pocket, and for whose sake, if anyone."""
    tables, waypoints = scene.tables, scene.waypoints
    body, order, route = tables.bodies[slot], tables.orders[slot], tables.routes[slot]
    courtesy, other = tables.courtesies[slot], tables.bodies[blocker]
    yielding = courtesy.errand == YIELDING
    gap = norm(other.x - body.x, other.y - body.y) - body.radius - other.radius
    far = gap > _ASKING_GAP * body.radius and blocker != route.occupant
    if far or not other.alive or (route.count == 0 and order.kind != DRIVE):
        return NOBODY, NOBODY
    if not yielding and route.count > 0 and gathers(tables, waypoints, scene.states, slot, blocker, now):
        return NOBODY, NOBODY
    if yielding and is_out_of_way(tables, waypoints, slot, courtesy.asker, body.x, body.y):
        drop_route(route)
        return NOBODY, NOBODY
    if courtesy.errand == NO_ERRAND and route.count > 0:
        shun_jammed_door(body, route, waypoints, scene.states, now)
    if now > courtesy.refused_at + 2.0 * _RETRY:
        body.impatience = IMPATIENCE
    parked = other.manner != WALKING and are_one_chain(body.rank, other.rank)
    if can_make_way(other, tables.orders[blocker]) and (
        body.rank > other.rank or parked or order.kind == DRIVE
    ):
        patient = (route.slowed if yielding else route.stalled) * body.top_speed < _FORBEARANCE * body.radius
        if not (patient and other.manner == WALKING and _is_worth_pushing(scene.states, body, other)):
            return blocker, slot
    elif yielding:
        return slot, courtesy.asker
    elif is_obstacle(other, tables.orders[blocker]) and route.count > 0:
        courtesy.refused_at, courtesy.next_ask = now, now + _RETRY
        seek_detour(route, now)
    return NOBODY, NOBODY


@helper
def _is_worth_pushing(states: ByteGrid, body: Row, other: Row) -> bool:
    """Whether a walker goes the same way, or can be got round."""
    if other.wish_x * body.wish_x + other.wish_y * body.wish_y > 0.0:
        return True
    for each in (body, other):
        if not has_room_to_pass(states, each.x, each.y, body.radius + other.radius):
            return False
    return True


@inlined
def _send_to_pocket(scene: Scene, slot: int, asker: int, used: int, now: float) -> int:
    tables = scene.tables
    courtesy, theirs, other = tables.courtesies[slot], tables.courtesies[asker], tables.bodies[asker]
    chained = theirs.errand == YIELDING
    may_swap = can_make_way(other, tables.orders[asker]) and not (chained and theirs.swaps)
    for attempt in range(2 if may_swap else 1):
        pocket = find_pocket(scene, slot, asker, attempt == 1)
        if pocket >= 0:
            if courtesy.errand != YIELDING or courtesy.asker != asker:
                again = courtesy.asker_id == other.id and theirs.errand == RETURNING
                courtesy.yielded_at, courtesy.evictions = now, courtesy.evictions + 1 if again else 0
            courtesy.errand, courtesy.asker, courtesy.asker_id = YIELDING, asker, other.id
            courtesy.patron, courtesy.swaps = theirs.patron if chained else asker, attempt == 1
            # To swap, it must outrank even the asker until it is out.
            courtesy.rank = other.rank + 4 if courtesy.swaps else other.rank - can_hand_on(other.rank)
            return _lay_route(scene, slot, asker, pocket, used)
    if not chained:  # within a chain, others may yet make room
        courtesy.refused_at = theirs.refused_at = now
        other.impatience = 0.0
    courtesy.next_ask = theirs.next_ask = now + _RETRY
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
        swapped = theirs.asker == slot and theirs.swaps
        over = route.count == 0 if swapped else waited > _LONGEST_YIELD and route.stalled > _LONG_WAIT
    elif route.wanted or (courtesy.swaps and tables.routes[slot].count > 0):
        over = False
    else:
        way = distance_to_way(
            courtesy.gate_x, courtesy.gate_y, asker, route, waypoints, HORIZON * body.radius
        )
        stopped = route.count == 0 and asker.wish_x == 0.0 and asker.wish_y == 0.0
        passed = way > 1.5 * (body.radius + asker.radius) or (stopped and waited > _RETRY)
        over = passed or (waited > _LONGEST_YIELD and route.slowed > _LONG_WAIT)
    if over:
        resume(slot, body, tables.orders[slot], tables.routes[slot], courtesy, now)
