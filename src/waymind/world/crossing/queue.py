"""Decides whose turn it is at each crossing."""

from waymind.core.arrays import Ints, Longs, Row
from waymind.core.jit import helper, inlined, kernel, trusting
from waymind.core.planar import norm
from waymind.level.clearance import squared_distance_to_segment
from waymind.motion.bodies import NOBODY, WALKING
from waymind.motion.spatial_hash import Bins, find_within
from waymind.world.store.tables import ASKING, DENIED, GRANTED, NO_TURN, READY, Tables, Waypoints

_FORFEIT = 1.5  # seconds that one whose turn it is may be held up before it goes to the back


@kernel
@trusting
def admit(
    tables: Tables,
    waypoints: Waypoints,
    bins: Bins,
    capacities: Longs,
    line: Longs,
    found: Ints,
    now: float,
    dt: float,
) -> int:
    """Grant turns, first come first served. Lists in `line`, and counts, those who may start now."""
    count = 0
    for slot in range(len(tables.bodies)):
        route = tables.routes[slot]
        if tables.bodies[slot].crossing or route.turn != NO_TURN:
            line[count] = slot
            count += 1
            if route.turn == ASKING:
                _note_crossing(
                    tables.passages[slot], waypoints[route.first], waypoints[route.first + 1], capacities
                )
            elif route.turn == GRANTED and route.slowed > _FORFEIT and route.occupant == NOBODY:
                route.turn, route.queued_at = DENIED, now + _FORFEIT
    for index in range(count):
        route = tables.routes[line[index]]
        if route.turn in (ASKING, DENIED):
            route.turn = GRANTED if _is_next(tables, line, count, line[index]) else DENIED
    ready = 0
    for index in range(count):
        slot = line[index]
        body, route, passage = tables.bodies[slot], tables.routes[slot], tables.passages[slot]
        there = (
            norm(passage.start_x - body.x, passage.start_y - body.y)
            <= body.top_speed * dt + 0.25 * body.radius
        )
        route.occupant = NOBODY
        if route.turn == GRANTED and not (route.wanted or body.kinematic):
            route.occupant = _occupant(tables, bins, slot, waypoints[route.first].is_link, found)
            if there and route.occupant == NOBODY:
                route.turn, line[ready] = READY, slot
                ready += 1
    return ready


@inlined
def _occupant(tables: Tables, bins: Bins, slot: int, is_link: bool, found: Ints) -> int:
    """Someone who stands in a crossing's lane, or on a link's exit. Those who walk get out of the way."""
    body, passage = tables.bodies[slot], tables.passages[slot]
    x, y = (passage.exit_x, passage.exit_y) if is_link else (passage.start_x, passage.start_y)
    dx, dy = passage.exit_x - x, passage.exit_y - y
    reach = 0.5 * norm(dx, dy) + body.radius + bins.census[0].widest
    for index in range(find_within(bins, slot, x + 0.5 * dx, y + 0.5 * dy, reach, found) * body.solid):
        peer = bins.peers[found[index]]
        stands = peer.solid and peer.manner != WALKING and not tables.bodies[peer.slot].crossing
        if (
            stands
            and squared_distance_to_segment(peer.x - x, peer.y - y, dx, dy)
            < (0.9 * (body.radius + peer.radius)) ** 2
        ):
            return int(peer.slot + 0)
    return NOBODY


@helper
def _note_crossing(passage: Row, start: Row, end: Row, capacities: Longs) -> None:
    passage.start_x, passage.start_y, passage.exit_x, passage.exit_y = start.x, start.y, end.x, end.y
    share = 0.5 + 0.5 * start.run_up / max(norm(end.x - start.x, end.y - start.y), 1e-9)
    middle_x, middle_y = start.x + (end.x - start.x) * share, start.y + (end.y - start.y) * share
    passage.key, passage.capacity = key_of(start.obstacle, middle_x, middle_y), capacities[start.traversal]


@helper
def key_of(obstacle: int, middle_x: float, middle_y: float) -> int:
    """Capacity is counted by obstacle, or, on the ground's own cells, by the middle one of a crossing."""
    return obstacle if obstacle >= 0 else -1 - (int(middle_y + 0.25) << 16 | int(middle_x + 0.25))


@inlined
def _is_next(tables: Tables, line: Longs, count: int, slot: int) -> bool:
    passage, queued_at = tables.passages[slot], tables.routes[slot].queued_at
    ahead = 0
    for index in range(count):
        other = line[index]
        route, theirs = tables.routes[other], tables.passages[other]
        holds = tables.bodies[other].crossing or route.turn >= GRANTED
        if other != slot and (holds or (route.queued_at, other) < (queued_at, slot)):
            ahead += theirs.key == passage.key
            reach = tables.bodies[slot].radius + tables.bodies[other].radius
            if ahead >= passage.capacity or _meet_head_on(passage, theirs, reach):
                return False
    return True


@helper
def _meet_head_on(passage: Row, other: Row, reach: float) -> bool:
    dx, dy = passage.exit_x - passage.start_x, passage.exit_y - passage.start_y
    if dx * (other.exit_x - other.start_x) + dy * (other.exit_y - other.start_y) >= 0.0:
        return False
    x, y = other.exit_x - passage.start_x, other.exit_y - passage.start_y
    return squared_distance_to_segment(x, y, dx, dy) < reach * reach
