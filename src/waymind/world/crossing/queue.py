"""Decides whose turn it is at each crossing: first come, first served, within its capacity."""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import ByteGrid, Ints, Longs
from waymind.core.jit import helper, inlined, kernel, trusting
from waymind.core.planar import norm, turned
from waymind.level.clearance import squared_distance_to_segment
from waymind.level.traversals import Traversal
from waymind.motion.bodies import NOBODY, WALKING, Bodies, BodyRow
from waymind.motion.peers import PeerRow
from waymind.motion.spatial_hash import SpatialHash, find_near, new_found
from waymind.world import lifecycle
from waymind.world.crossing.landing import LANDING_RADII, find_landing, occupant_at
from waymind.world.store.crossings import CrossingRow, Lane, set_landing, set_lane
from waymind.world.store.lives import ASKING, BARRED, DENIED, GRANTED, NO_TURN
from waymind.world.store.routes import Waypoints
from waymind.world.store.state import State
from waymind.world.store.tables import AgentRows, Tables, rows_of
from waymind.world.store.turns import note_occupant

_FORFEIT_SECONDS = 1.5  # that one whose turn it is may be held up before it goes to the back
_UNLIMITED = 2**62
_WALKING_SHARE = 0.25  # of its top speed, at which a body will soon be off an exit


def capacity_of(traversal: Traversal) -> int:
    return traversal.capacity or _UNLIMITED


@helper
def capacity_key(obstacle: int, middle_x: float, middle_y: float) -> int:
    """Capacity is counted by obstacle, or, on the ground's own cells, by the middle one of a crossing."""
    return obstacle if obstacle >= 0 else -1 - (int(middle_y + 0.25) << 16 | int(middle_x + 0.25))


class _Scene(NamedTuple):
    waypoints: Waypoints
    bins: SpatialHash
    states: ByteGrid
    capacities: Longs  # by traversal
    found: Ints  # scratch


def grant_turns(state: State, dt: float) -> Longs:
    """Answer all who are queueing, and return the slots of those who may start now."""
    capacities = np.array([capacity_of(known) for known in state.grid.stacks.traversals.known], np.int64)
    line, found = np.empty(len(state.tables.bodies), np.int64), new_found()
    scene = _Scene(state.waypoints.rows, state.bins, state.grid.states, capacities, found)
    return line[: _grant(state.tables, scene, line, state.time, dt)]


@kernel
@trusting
def _grant(tables: Tables, scene: _Scene, line: Longs, now: float, dt: float) -> int:
    """Lists in `line`, and counts, those who may start now."""
    count = 0
    for slot in range(len(tables.bodies)):
        agent = rows_of(tables, slot)
        if agent.body.crossing or agent.life.turn != NO_TURN:
            line[count] = slot
            count += 1
            _review_place(agent, scene.waypoints, scene.capacities, now)
    for index in range(count):
        agent = rows_of(tables, line[index])
        if agent.life.passage == BARRED and not agent.body.crossing:  # or it would keep in those it waits for
            lifecycle.answer_turn(agent.life, False)
        elif agent.life.turn == ASKING or agent.life.turn == DENIED:
            lifecycle.answer_turn(agent.life, _is_next(tables, line, count, agent))
    ready = 0
    for index in range(count):
        agent = rows_of(tables, line[index])
        note_occupant(agent.turn, NOBODY)
        if agent.life.turn == GRANTED and not (
            agent.route.wanted or agent.body.kinematic or agent.body.crossing
        ):
            if _may_start(tables, scene, line[:ready], agent, dt):
                line[ready] = agent.slot
                ready += 1
    return ready


@inlined
def _may_start(tables: Tables, scene: _Scene, starters: Longs, agent: AgentRows, dt: float) -> bool:
    """Whether one whose turn it is has got to the start, and has room. It notes who is in the way."""
    body, crossing = agent.body, agent.crossing
    is_there = (
        norm(crossing.start_x - body.x, crossing.start_y - body.y) <= body.top_speed * dt + 0.25 * body.radius
    )
    if crossing.is_instant:
        return (
            is_there and _finds_landing(tables, scene, agent) and not _is_landed_on(tables, starters, agent)
        )
    note_occupant(agent.turn, _find_occupant(agent, tables.bodies, scene.bins, scene.found))
    return is_there and agent.turn.occupant == NOBODY and (body.strafes or _faces_along(body, crossing))


@helper
def _finds_landing(tables: Tables, scene: _Scene, agent: AgentRows) -> bool:
    """It waits for one who is walking off the exit, and comes out beside any other."""
    body, route, bodies = agent.body, agent.route, tables.bodies
    exit, after = scene.waypoints[route.first + 1], scene.waypoints[route.first + min(route.count - 1, 2)]
    reach = LANDING_RADII * max(body.radius, scene.bins.tiers[0].widest)
    near = scene.found[: find_near(scene.bins, agent.slot, exit.x, exit.y, reach, 0.0, scene.found)[0]]
    for index in range(len(near)):
        near[index] = scene.bins.peers[near[index]].slot
    occupant = occupant_at(bodies, agent.slot, near, exit.x, exit.y)
    if occupant != NOBODY:
        other = bodies[occupant]
        if other.vx * (other.x - exit.x) + other.vy * (other.y - exit.y) >= 0.0:
            if norm(other.vx, other.vy) > _WALKING_SHARE * other.top_speed:
                return False
    x, y = find_landing(
        bodies, agent.slot, near, scene.states, exit.x, exit.y, after.x - exit.x, after.y - exit.y
    )
    if math.isnan(x):
        note_occupant(agent.turn, occupant)
        return False
    set_landing(agent.crossing, x, y)
    return True


@helper
def _is_landed_on(tables: Tables, starters: Longs, agent: AgentRows) -> bool:
    """Whether one who starts in this same step will come out where this one would."""
    own = agent.crossing
    for slot in starters:
        other, reach = tables.crossings[slot], agent.body.radius + tables.bodies[slot].radius
        if agent.body.solid and norm(other.exit_x - own.exit_x, other.exit_y - own.exit_y) < reach:
            return True
    return False


@helper
def _faces_along(body: BodyRow, crossing: CrossingRow) -> bool:
    x, y = turned(
        crossing.exit_x - crossing.start_x, crossing.exit_y - crossing.start_y, -math.radians(body.facing)
    )
    return abs(y) <= 0.01 * x


@helper
def _review_place(agent: AgentRows, waypoints: Waypoints, capacities: Longs, now: float) -> None:
    """Note the lane of one who has just asked, and take the turn from one who is not getting there."""
    if agent.life.turn == ASKING and not agent.body.crossing:
        start, end = waypoints[agent.route.first], waypoints[agent.route.first + 1]
        share = 0.5 + 0.5 * start.run_up / max(norm(end.x - start.x, end.y - start.y), 1e-9)
        key = capacity_key(
            start.obstacle, start.x + (end.x - start.x) * share, start.y + (end.y - start.y) * share
        )
        set_lane(
            agent.crossing,
            Lane(start.x, start.y, end.x, end.y, key, start.is_link, start.is_instant),
            capacities[start.traversal],
        )
    elif agent.life.turn == GRANTED and agent.turn.occupant == NOBODY:
        if agent.progress.slow_seconds > _FORFEIT_SECONDS:
            lifecycle.forfeit_turn(agent, now + _FORFEIT_SECONDS)


@inlined
def _is_next(tables: Tables, line: Longs, count: int, agent: AgentRows) -> bool:
    """Whether those before it leave room at its crossing, and none of them comes the other way."""
    ahead = 0
    for index in range(count):
        other = rows_of(tables, line[index])
        holds_turn = other.body.crossing or other.life.turn >= GRANTED
        is_earlier = other.life.passage != BARRED and (other.turn.queued_at, other.slot) < (
            agent.turn.queued_at,
            agent.slot,
        )
        if other.slot != agent.slot and (holds_turn or is_earlier):
            ahead += other.crossing.key == agent.crossing.key
            reach = agent.body.radius + other.body.radius
            if ahead >= agent.crossing.capacity or _meet_head_on(agent.crossing, other.crossing, reach):
                return False
    return True


@helper
def _meet_head_on(crossing: CrossingRow, other: CrossingRow, reach: float) -> bool:
    if crossing.is_instant or other.is_instant:  # which has no between to meet in
        return False
    dx, dy = crossing.exit_x - crossing.start_x, crossing.exit_y - crossing.start_y
    if dx * (other.exit_x - other.start_x) + dy * (other.exit_y - other.start_y) >= 0.0:
        return False
    x, y = other.exit_x - crossing.start_x, other.exit_y - crossing.start_y
    return squared_distance_to_segment(x, y, dx, dy) < reach * reach


@inlined
def _find_occupant(agent: AgentRows, bodies: Bodies, bins: SpatialHash, found: Ints) -> int:
    """The slot of one who stands in the lane, or on a link's exit. Those who walk will be gone."""
    body, crossing = agent.body, agent.crossing
    x, y = (crossing.exit_x, crossing.exit_y) if crossing.is_link else (crossing.start_x, crossing.start_y)
    dx, dy = crossing.exit_x - x, crossing.exit_y - y
    reach = 0.5 * norm(dx, dy) + body.radius
    count, _ = find_near(bins, agent.slot, x + 0.5 * dx, y + 0.5 * dy, reach, 0.0, found)
    for index in range(count * body.solid):
        peer: PeerRow = bins.peers[found[index]]
        if peer.solid and peer.avoid_mode != WALKING and not bodies[peer.slot].crossing:
            if (
                squared_distance_to_segment(peer.x - x, peer.y - y, dx, dy)
                < (0.9 * (body.radius + peer.radius)) ** 2
            ):
                return peer.slot + 0
    return NOBODY
