"""Runs the state machines of traversals. A kernel moves bodies within a phase; each change is an event."""

import math
from dataclasses import dataclass

import numpy as np

from waymind.core.arrays import ByteGrid, Longs, Row
from waymind.core.jit import kernel, trusting
from waymind.core.planar import capped, norm, with_length
from waymind.core.vec2 import Vec2
from waymind.level.level import obstacle_of
from waymind.level.obstacles import Obstacle
from waymind.level.shapes import Link
from waymind.level.traversals import Phase, Traversal
from waymind.motion.bodies import HEEDLESS
from waymind.motion.spatial_hash import MOST_CANDIDATES
from waymind.paths import Crossing
from waymind.world.crossing.geometry import can_cross, can_walk, share_walked
from waymind.world.crossing.queue import admit, key_of
from waymind.world.handles.events import PhaseChanged
from waymind.world.navigation.orders import place
from waymind.world.store.state import State
from waymind.world.store.tables import GO, NO_TURN, READY, Tables

_UNLIMITED = 2**62
_SLOWEST = 0.1  # cells a second, so that a body that is brought to a halt still gets across


@dataclass
class Run:
    """One agent's crossing, in cell units."""

    traversal: Traversal
    obstacle_id: int
    height: float
    is_link: bool
    start: Vec2
    entry: Vec2
    exit: Vec2
    obstacle: Obstacle | None = None
    index: int = 0  # of the phase

    @property
    def phase(self) -> Phase:
        return self.traversal.phases[self.index]


def run_of(state: State, crossed: Row, start: Vec2, entry: Vec2, exit: Vec2) -> Run:
    """A crossing of what a waypoint, or one of the planner's hops, describes."""
    traversal = state.grid.stacks.traversals.known[crossed["traversal"]]
    obstacle, height, is_link = int(crossed["obstacle"]), float(crossed["height"]), bool(crossed["is_link"])
    return Run(traversal, obstacle, height, is_link, start, entry, exit)


def point_in(row: Row, prefix: str = "") -> Vec2:
    return Vec2(float(row[f"{prefix}x"]), float(row[f"{prefix}y"]))


class Crossings:
    def __init__(self) -> None:
        self.runs: dict[int, Run] = {}  # by slot

    def admit(self, state: State, dt: float) -> None:
        """Start the crossings of those whose turn has come."""
        tables, known = state.tables, state.grid.stacks.traversals.known
        capacities = np.array([traversal.capacity or _UNLIMITED for traversal in known])
        line = np.empty(len(tables.bodies), np.int64)
        found = np.empty(MOST_CANDIDATES + 1, np.int32)
        ready = admit(tables, state.waypoints.rows, state.bins, capacities, line, found, state.time, dt)
        for slot in line[:ready].tolist():
            first = tables.routes[slot]["first"]
            point, after = state.waypoints.rows[first : first + 2]
            start, end = point_in(point), point_in(after)
            entry = start + (end - start).normalized() * float(point["run_up"])
            self.start(state, slot, run_of(state, point, start, entry, end))

    def has_room(self, state: State, run: Run) -> bool:
        """Whether a crossing that has not queued would stay within its capacity."""
        tables = state.tables
        holders = tables.bodies["crossing"] | (tables.routes["turn"] == READY)
        taken = np.count_nonzero(tables.passages["key"][holders] == _key(run))
        return bool(taken < (run.traversal.capacity or _UNLIMITED))

    def start(self, state: State, slot: int, run: Run) -> None:
        body, passage = state.tables.bodies[slot], state.tables.passages[slot]
        run.obstacle = obstacle_of(state.level, run.obstacle_id)
        run.height = run.height if 0 < run.height < math.inf else 1.0
        self.runs[slot] = run
        passage["start_x"], passage["start_y"], passage["exit_x"], passage["exit_y"] = *run.start, *run.exit
        passage["aside_x"], passage["aside_y"] = (body["x"], body["y"]) - run.start
        passage["key"], passage["is_link"], passage["avoids"] = _key(run), run.is_link, body["solid"]
        passage["ends"] = passage["share"] = passage["high"] = 0.0
        body["wish_x"], body["wish_y"] = (run.exit - run.start).normalized() * body["top_speed"]
        body["crossing"], body["manner"], body["look"] = True, HEEDLESS, math.nan
        self._enter_phase(state, slot, run)

    def advance(self, state: State, dt: float) -> None:
        slots = np.array(sorted(self.runs))
        for slot in slots[: _advance(state.tables, slots, dt)].tolist():
            run = self.runs[slot]
            if run.index + 1 < len(run.traversal.phases):
                run.index += 1
                self._enter_phase(state, slot, run)
            else:
                self._finish(state, slot)

    def end_phase(self, state: State, slot: int) -> None:
        passage = state.tables.passages[slot]
        passage["waits"], passage["elapsed"] = False, passage["duration"]

    def abort(self, state: State, slot: int) -> None:
        if slot in self.runs:
            self._end(state, slot, aborted=True)

    def review(self, state: State) -> None:
        """After an edit, put back those whose way on has been walled up."""
        for slot, run in list(self.runs.items()):
            body = state.tables.bodies[slot]
            here, radius = point_in(body), float(body["radius"])
            walled = not (run.is_link or can_cross(state.grid.states, here, run.exit, 0.99 * radius))
            if walled or not can_walk(state.grid.states, run.exit, run.exit, 0.5 * radius):
                self._end(state, slot, aborted=True)
                place(state.tables, np.array([slot]), np.array([run.entry]), state.time)

    def describe(self, state: State, slot: int) -> Crossing:
        run, frame = self.runs[slot], state.frame
        ends = frame.to_world(*run.entry), frame.to_world(*run.exit)
        return Crossing(run.obstacle, run.traversal.name, *ends, float(state.tables.passages[slot]["share"]))

    def _enter_phase(self, state: State, slot: int, run: Run) -> None:
        body, passage, phase = state.tables.bodies[slot], state.tables.passages[slot], run.phase
        begins = float(passage["ends"])
        mark = "exit" if run.index + 1 == len(run.traversal.phases) else phase.to
        ends = (
            begins if mark is None else max(begins, _share_of(mark, run, state.grid.states, body["radius"]))
        )
        distance = (ends - begins) * _length_to_travel(run, state.frame.cell_size)
        duration, ease = phase.duration, 1.0
        if duration is None:
            speed = max(body["top_speed"] * phase.speed, _SLOWEST)
            duration = distance / speed
            if run.index == 0 and run.traversal.run_up and distance:
                along = (run.exit - run.start).normalized().dot((body["vx"], body["vy"]))
                duration, ease = _gathering_speed(
                    distance, min(max(along, 0.0), speed), speed, body["acceleration"]
                )
        passage["begins"], passage["ends"], passage["ease"] = begins, ends, ease
        passage["low"], passage["high"] = passage["high"], phase.elevation * run.height
        passage["arc"], passage["waits"] = phase.arc * run.height, phase.wait
        passage["duration"], passage["elapsed"] = duration, 0.0
        body["ducking"] = phase.crouching
        state.events.append(PhaseChanged(state.handles[slot], run.obstacle, run.traversal.name, phase.name))

    def _finish(self, state: State, slot: int) -> None:
        route, exit = state.tables.routes[slot], self.runs[slot].exit
        self._end(state, slot, aborted=False)
        if route["turn"] == READY:
            route["first"], route["count"] = route["first"] + 1, route["count"] - 1
            route["turn"], route["queued_at"] = NO_TURN, math.inf
        elif state.tables.orders[slot]["kind"] == GO:
            place(state.tables, np.array([slot]), np.array([exit]), state.time)

    def _end(self, state: State, slot: int, *, aborted: bool) -> None:
        run, body = self.runs.pop(slot), state.tables.bodies[slot]
        body["crossing"], body["ducking"], body["elevation"] = False, False, 0.0
        body["solid"], body["misplaced"] = state.tables.passages[slot]["avoids"], True
        state.has_misplaced = state.has_requests = True
        state.events.append(
            PhaseChanged(state.handles[slot], run.obstacle, run.traversal.name, None, aborted)
        )


def _key(run: Run) -> int:
    return key_of(run.obstacle_id, *(run.entry + run.exit) / 2)


def _length_to_travel(run: Run, cell_size: float) -> float:
    """A link takes as long as walking its cost would."""
    shape = run.obstacle.shape if run.obstacle else None
    if isinstance(shape, Link) and shape.cost is not None:
        return shape.cost / cell_size
    return run.start.distance_to(run.exit)


def _gathering_speed(
    distance: float, speed: float, top_speed: float, acceleration: float
) -> tuple[float, float]:
    """The duration and the easing of a run-up that gains speed evenly all the way."""
    mean = (speed + min(top_speed, math.sqrt(speed**2 + 2 * acceleration * distance))) / 2
    return distance / mean, speed / mean


def _share_of(mark: str, run: Run, states: ByteGrid, radius: float) -> float:
    """How far from the start to the exit a mark lies."""
    length = run.start.distance_to(run.exit)
    entry = run.start.distance_to(run.entry) / length if length else 0.0
    if mark in ("near", "far") and not (run.is_link or can_walk(states, run.start, run.exit, radius)):
        if mark == "near":
            return share_walked(states, run.start, run.exit, radius)
        return 1 - share_walked(states, run.exit, run.start, radius)
    return entry if mark in ("entry", "near") else 1.0


@kernel
@trusting
def _advance(tables: Tables, slots: Longs, dt: float) -> int:
    """Move bodies through their phases. Lists in `slots`, and counts, those whose phase has ended."""
    ended = 0
    for index in range(len(slots)):
        slot = slots[index]
        body, passage = tables.bodies[slot], tables.passages[slot]
        passage.elapsed += dt
        time = 1.0 if passage.elapsed >= passage.duration - 1e-9 else passage.elapsed / passage.duration
        eased = time * (passage.ease + (1.0 - passage.ease) * time)
        share = passage.share = passage.begins + (passage.ends - passage.begins) * eased
        dx, dy = passage.exit_x - passage.start_x, passage.exit_y - passage.start_y
        aside = max(norm(passage.aside_x, passage.aside_y) - max(body.top_speed, _SLOWEST) * dt, 0.0)
        passage.aside_x, passage.aside_y = with_length(passage.aside_x, passage.aside_y, aside)
        x, y = passage.start_x + dx * share + passage.aside_x, passage.start_y + dy * share + passage.aside_y
        if time < 1.0 or passage.waits:  # the last stretch of a phase is a part of a step
            body.vx, body.vy = capped((x - body.x) / dt, (y - body.y) / dt, body.top_speed)
        body.x, body.y = max(x, 0.0), max(y, 0.0)
        body.elevation = (
            passage.low + (passage.high - passage.low) * time + passage.arc * 4.0 * time * (1.0 - time)
        )
        at_an_end = min(share, 1.0 - share) * norm(dx, dy) < 2.0 * body.radius
        body.solid = passage.avoids and (at_an_end or not passage.is_link)
        if time == 1.0 and not passage.waits:
            slots[ended] = slot
            ended += 1
    return ended
