"""Lets bodies into a passage that is too narrow for passing, in one direction at a time.

Whoever is in a passage, or has been let in, holds its portals. One who comes the other way waits outside.
Those who come much later than it wait too, so that the direction changes and nobody starves.
"""

import math
from typing import NamedTuple

from waymind.core.arrays import ByteGrid, Record, Table, new_table
from waymind.core.jit import helper, inlined, kernel, trusting
from waymind.core.stateful import Scratch, Stateful
from waymind.motion.bodies import BodyRow
from waymind.paths.delays import opposite_of
from waymind.world import lifecycle
from waymind.world.navigation.route_queries import has_room_to_pass
from waymind.world.status import STUCK
from waymind.world.store.lives import ADMITTED, BARRED, NO_PASSAGE, TAKING, YIELDING
from waymind.world.store.routes import Waypoints
from waymind.world.store.state import State
from waymind.world.store.tables import AgentRows, Tables, rows_of
from waymind.world.traffic.portals import (
    PASSING_RADII,
    Portals,
    leads_to_fork,
    list_portals,
    new_portals,
)

_TICK_SECONDS = 0.125
_ASKING_RADII = 5.0  # how far before a passage a body waits
_BATCH_SECONDS = 10.0  # how much later than one who waits another may come, and still go first
_FORFEIT_SECONDS = 1.0  # without headway
_LONGEST_CELLS = 256.0
_HELD = -math.inf
_CLAIMS = 2**16
_MOST_PROBES = 32


class ClaimRow(Record):
    tick: int  # a row of any other tick is free
    edge: int
    since: float  # when the first who waits for it asked, or `_HELD`


class _Scene(NamedTuple):
    states: ByteGrid
    waypoints: Waypoints
    portals: Portals
    claims: Table[ClaimRow]  # a hash table
    tick: int


class Passages(Stateful):
    _portals: Scratch[Portals]
    _claims: Scratch[Table[ClaimRow]]
    _tick: Scratch[int]

    def __init__(self) -> None:
        self._make_unsaved()

    def _make_unsaved(self) -> None:
        self._portals, self._claims, self._tick = new_portals(), new_table(ClaimRow, _CLAIMS), 0

    def admit(self, state: State, dt: float) -> None:
        if (state.time + dt) // _TICK_SECONDS != state.time // _TICK_SECONDS:
            self._tick += 1
            _admit(state.tables, self._scene(state), state.time)

    def has_yet_to_ask(self, state: State, slot: int) -> bool:
        """Whether a passage lies just ahead of an agent that has had no answer. A link leaves no way back."""
        return _has_yet_to_ask(state.tables, slot, self._scene(state))

    def _scene(self, state: State) -> _Scene:
        return _Scene(state.grid.open_states, state.waypoints.rows, self._portals, self._claims, self._tick)


@kernel
@trusting
def _has_yet_to_ask(tables: Tables, slot: int, scene: _Scene) -> bool:
    agent = rows_of(tables, slot)
    return agent.life.passage == NO_PASSAGE and not _is_exempt(agent) and _list_passage(agent, scene) > 0


@kernel
@trusting
def _admit(tables: Tables, scene: _Scene, now: float) -> None:
    for slot in range(len(tables.bodies)):
        if tables.routes[slot].count > 0:
            _stake_claim(rows_of(tables, slot), scene, now)
    for slot in range(len(tables.bodies)):
        if tables.lives[slot].passage == BARRED:
            _try_to_enter(rows_of(tables, slot), scene)


@inlined
def _stake_claim(agent: AgentRows, scene: _Scene, now: float) -> None:
    life, count = agent.life, 0 if _is_exempt(agent) else _list_passage(agent, scene)
    if count == 0:
        lifecycle.leave_passage(life)
    else:
        _take_turn(agent, scene.portals[count - 1].edge, scene.states, now)
        _claim(scene, count, agent.turn.passage_asked_at if life.passage == BARRED else _HELD)


@inlined
def _is_exempt(agent: AgentRows) -> bool:
    """One on an instant link is not: it is as good as in the passage beyond."""
    body, life = agent.body, agent.life
    is_carried = body.crossing and not (agent.crossing.is_instant and life.turn == TAKING)
    return is_carried or not body.solid or body.kinematic or life.yielding == YIELDING or life.status == STUCK


@inlined
def _take_turn(agent: AgentRows, exit: int, states: ByteGrid, now: float) -> None:
    """Only one who stands where it can be passed is made to wait, so no two wait for each other."""
    body = agent.body
    if body.crossing or not has_room_to_pass(states, body.x, body.y, 0.5 * PASSING_RADII * body.radius):
        lifecycle.enter_passage(agent, exit)
    elif agent.life.passage != ADMITTED or agent.turn.passage_exit != exit:
        lifecycle.wait_at_passage(agent, exit, now)
    elif agent.progress.stalled_seconds > _FORFEIT_SECONDS:
        lifecycle.forfeit_passage(agent, now)


@inlined
def _try_to_enter(agent: AgentRows, scene: _Scene) -> None:
    count = _list_passage(agent, scene)
    for index in range(count):
        claim = _row_for(scene, opposite_of(scene.portals[index].edge))
        if claim.tick == scene.tick and claim.since < agent.turn.passage_asked_at - _BATCH_SECONDS:
            return
    lifecycle.enter_passage(agent, agent.turn.passage_exit)
    _claim(scene, count, _HELD)


@helper
def _list_passage(agent: AgentRows, scene: _Scene) -> int:
    """List the portals of the passage that a body is in or about to enter, up to a fork or a room."""
    body, route = agent.body, scene.waypoints[agent.route.first : agent.route.first + agent.route.count]
    widest = PASSING_RADII * body.radius
    x, y = (route[0].x, route[0].y) if body.crossing else (body.x, body.y)
    if list_portals(scene.states, x, y, route, widest, _asking_distance(body), scene.portals) == 0:
        return 0
    count = list_portals(scene.states, x, y, route, widest, _LONGEST_CELLS, scene.portals)
    for index in range(1, count):
        if not scene.portals[index].follows_on or leads_to_fork(scene.portals[index - 1], scene.states):
            return index
    return count


@inlined
def _asking_distance(body: BodyRow) -> float:
    braking = body.top_speed * (_TICK_SECONDS + 0.5 * body.top_speed / body.acceleration)
    return min(_ASKING_RADII * body.radius + braking, _LONGEST_CELLS)


@helper
def _claim(scene: _Scene, count: int, since: float) -> None:
    for index in range(count):
        claim = _row_for(scene, scene.portals[index].edge)
        claim.since = min(claim.since, since) if claim.tick == scene.tick else since
        claim.tick, claim.edge = scene.tick, scene.portals[index].edge


@inlined
def _row_for(scene: _Scene, edge: int) -> ClaimRow:
    """An edge's own row or a free one. In a table that is all but full, it may be another's."""
    index = edge * 2654435761 >> 12
    for _ in range(_MOST_PROBES):
        index = (index + 1) & (len(scene.claims) - 1)
        if scene.claims[index].tick != scene.tick or scene.claims[index].edge == edge:
            break
    return scene.claims[index]
