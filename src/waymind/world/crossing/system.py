"""Takes agents through their crossings. A kernel moves bodies within a phase, and each change is reported."""

from collections.abc import Callable
from operator import delitem, setitem
from typing import Any, TypeAlias

import numpy as np

from waymind.core.arrays import Longs, Table
from waymind.core.atomic import atomically
from waymind.core.jit import helper, kernel, machine_code, trusting
from waymind.core.planar import capped, norm
from waymind.core.stateful import Saved, Stateful
from waymind.core.vec2 import Vec2
from waymind.level.obstacles import Obstacle
from waymind.motion import controls
from waymind.motion.bodies import Bodies, BodyRow
from waymind.paths import Crossing
from waymind.world import lifecycle
from waymind.world.crossing.geometry import can_cross, can_walk, point_in
from waymind.world.crossing.landing import landing_for
from waymind.world.crossing.lookahead import crossing_ahead
from waymind.world.crossing.phases import SLOWEST_SPEED, ActiveCrossing, new_crossing, plan_phase
from waymind.world.crossing.queue import capacity_of, grant_turns
from waymind.world.store.crossings import (
    CrossingRow,
    Lane,
    PhasePlan,
    advance_phase,
    cut_phase_short,
    set_lane,
    start_phase,
)
from waymind.world.store.reports import PhaseReport
from waymind.world.store.state import State
from waymind.world.store.tables import Tables, rows_of

_HAIR_CELLS = 1e-9  # inside the far edges of the level

# Given a slot, the obstacle that it would cross and the lane: whether other systems let it start.
Clearance: TypeAlias = Callable[[State, int, Obstacle | None, Lane], bool]


class Crossings(Stateful):
    active: Saved[dict[int, ActiveCrossing]]  # by slot, for just those whose `body.crossing` is set

    def __init__(self) -> None:
        self.active = {}

    def on_remove(self, state: State, slot: int) -> None:
        self.abort(state, slot)

    def describe(self, state: State, slot: int) -> Crossing | None:
        if (active := self.active.get(slot)) is None:
            return None
        ends = state.frame.to_world(*active.entry), state.frame.to_world(*active.exit)
        share = float(state.tables.crossings[slot]["share"])
        return Crossing(active.obstacle, active.traversal.name, *ends, share)

    def admit(self, state: State, dt: float, is_clear: Clearance) -> None:
        """Start the crossings of those whose turn has come."""
        for slot in grant_turns(state, dt).tolist():
            first = int(state.tables.routes[slot]["first"])
            point, after = state.waypoints.rows[first : first + 2]
            start = point_in(point)
            exit = point_in(state.tables.crossings[slot], "exit_") if point["is_instant"] else point_in(after)
            entry = start + (exit - start).normalized() * float(point["run_up"])
            active = new_crossing(state, point, start, entry, exit)
            if is_clear(state, slot, active.obstacle, active.lane):
                self._begin(state, slot, active, is_on_route=True)

    def try_to_cross(self, state: State, slot: int, is_clear: Clearance) -> bool:
        """Start across what lies ahead, with no queueing. Returns whether there was anything, and room."""
        bodies = state.tables.bodies
        active = None if slot in self.active or bodies[slot]["kinematic"] else crossing_ahead(state, slot)
        if active is None:
            return False
        taken = np.count_nonzero(state.tables.crossings["key"][bodies["crossing"]] == active.lane.key)
        exit = (
            landing_for(state, slot, active.exit, controls.heading_of(bodies[slot]))
            if active.is_instant
            else active.exit
        )
        if exit is None or taken >= capacity_of(active.traversal):
            return False
        active = active._replace(exit=exit)
        if is_clear(state, slot, active.obstacle, active.lane):
            self._begin(state, slot, active, is_on_route=False)
        return True

    def advance(self, state: State, dt: float) -> None:
        """Move all who are crossing, and take those whose phase has ended on to the next."""
        slots = np.array(sorted(self.active), np.int64)
        ended = _advance(state.tables.bodies, state.tables.crossings, slots, *state.frame.shape, dt)
        for slot in slots[:ended].tolist():
            active = self.active[slot]
            if active.is_in_last_phase:
                self._end(state, slot, active.exit, aborted=False)
            else:
                self._next_phase(state, slot, active._replace(phase_index=active.phase_index + 1))

    def end_phase(self, state: State, slot: int) -> None:
        if slot in self.active:
            cut_phase_short(state.tables.crossings[slot])

    def abort(self, state: State, slot: int) -> None:
        if slot in self.active:
            self._end(state, slot, point_in(state.tables.bodies[slot]), aborted=True)

    def abort_the_walled_up(self, state: State) -> None:
        """After an edit, put back at the entry those who can no longer get to the exit."""
        states = state.grid.states
        for slot, active in list(self.active.items()):
            body = state.tables.bodies[slot]
            here, radius = point_in(body), float(body["radius"])
            is_open = active.is_link or can_cross(states, here, active.exit, 0.99 * radius)
            if not (is_open and can_walk(states, active.exit, active.exit, 0.5 * radius)):
                self._end(state, slot, active.entry, aborted=True)

    def _begin(self, state: State, slot: int, active: ActiveCrossing, *, is_on_route: bool) -> None:
        plan, lane = plan_phase(state, state.tables.bodies[slot], active, 0.0), active.lane
        heading, capacity = _heading_on(state, slot, active, is_on_route), capacity_of(active.traversal)
        change = machine_code(_begin), state.tables, slot, lane, capacity, *heading, plan, is_on_route
        self._commit_phase(state, slot, active, change)

    def _next_phase(self, state: State, slot: int, active: ActiveCrossing) -> None:
        tables = state.tables
        plan = plan_phase(state, tables.bodies[slot], active, float(tables.crossings[slot]["end_share"]))
        self._commit_phase(
            state, slot, active, (machine_code(_enter), tables.bodies, tables.crossings, slot, plan)
        )

    def _commit_phase(self, state: State, slot: int, active: ActiveCrossing, change: tuple[Any, ...]) -> None:
        agent_id = int(state.tables.bodies[slot]["id"])
        report = PhaseReport(agent_id, active.obstacle, active.traversal.name, active.phase.name)
        atomically(change, (setitem, self.active, slot, active), (state.reports.append, report))

    def _end(self, state: State, slot: int, point: Vec2, *, aborted: bool) -> None:
        active, agent_id = self.active[slot], int(state.tables.bodies[slot]["id"])
        state.has_misplaced = state.has_requests = True
        atomically(
            (machine_code(_end), state.tables, slot, aborted, *point, state.time),
            (delitem, self.active, slot),
            (
                state.reports.append,
                PhaseReport(agent_id, active.obstacle, active.traversal.name, None, aborted),
            ),
        )


def _heading_on(state: State, slot: int, active: ActiveCrossing, is_on_route: bool) -> Vec2:
    """On an instant link, it is the way that the body goes on from the exit."""
    if not active.is_instant:
        return (active.exit - active.start).normalized()
    route = state.tables.routes[slot]
    if is_on_route and route["count"] > 2:
        return (point_in(state.waypoints.rows[route["first"] + 2]) - active.exit).normalized()
    return point_in(state.tables.bodies[slot], "v").normalized()


@kernel
@trusting
def _begin(
    tables: Tables,
    slot: int,
    lane: Lane,
    capacity: int,
    heading_x: float,
    heading_y: float,
    plan: PhasePlan,
    is_on_route: bool,
) -> None:
    agent = rows_of(tables, slot)
    speed = agent.body.top_speed
    set_lane(agent.crossing, lane, capacity)
    lifecycle.begin_crossing(agent, heading_x * speed, heading_y * speed, is_on_route)
    if lane.is_instant:
        pace = norm(agent.body.vx, agent.body.vy)
        controls.set_velocity(agent.body, heading_x * pace, heading_y * pace)
    start_phase(agent.crossing, plan)
    controls.duck(agent.body, plan.ducks)


@kernel
@trusting
def _enter(bodies: Bodies, crossings: Table[CrossingRow], slot: int, plan: PhasePlan) -> None:
    start_phase(crossings[slot], plan)
    controls.duck(bodies[slot], plan.ducks)


@kernel
@trusting
def _end(tables: Tables, slot: int, aborted: bool, x: float, y: float, now: float) -> None:
    if aborted:
        lifecycle.abort_crossing(rows_of(tables, slot), x, y, now)
    else:
        lifecycle.finish_crossing(rows_of(tables, slot), now)


@kernel
@trusting
def _advance(
    bodies: Bodies, crossings: Table[CrossingRow], slots: Longs, rows: int, columns: int, dt: float
) -> int:
    """Move bodies through their phases. Lists in `slots`, and counts, those whose phase has ended."""
    ended = 0
    for index in range(len(slots)):
        slot: int = slots[index]
        body, crossing = bodies[slot], crossings[slot]
        time = advance_phase(crossing, max(body.top_speed, SLOWEST_SPEED), dt)
        has_ended = time == 1.0 and not crossing.waits
        _carry(body, crossing, time, has_ended, rows, columns, dt)
        if has_ended:
            slots[ended] = slot
            ended += 1
    return ended


@helper
def _carry(
    body: BodyRow, crossing: CrossingRow, time: float, has_ended: bool, rows: int, columns: int, dt: float
) -> None:
    """Put a body where its crossing has got to, at a share of the phase's time."""
    dx, dy, share = crossing.exit_x - crossing.start_x, crossing.exit_y - crossing.start_y, crossing.share
    x, y = crossing.start_x + dx * share + crossing.aside_x, crossing.start_y + dy * share + crossing.aside_y
    if crossing.is_instant:
        x, y = (crossing.exit_x, crossing.exit_y) if share > 0.5 else (body.x, body.y)
        if not has_ended:
            controls.halt(body)
    elif not has_ended:  # the last stretch of a phase is a part of a step
        vx, vy = capped((x - body.x) / dt, (y - body.y) / dt, body.top_speed)
        controls.set_velocity(body, vx, vy)
    low, high = crossing.start_elevation, crossing.end_elevation
    elevation = low + (high - low) * time + crossing.arc * 4.0 * time * (1.0 - time)
    is_at_an_end = crossing.is_instant or min(share, 1.0 - share) * norm(dx, dy) < 2.0 * body.radius
    is_solid = crossing.is_solid and (is_at_an_end or not crossing.is_link)
    x, y = min(max(x, 0.0), columns - _HAIR_CELLS), min(max(y, 0.0), rows - _HAIR_CELLS)
    controls.carry(body, x, y, elevation, is_solid)
