"""Works out how each phase of a traversal moves a body, in cell units. It changes nothing."""

import math
from typing import NamedTuple, cast

from waymind.core.arrays import ByteGrid
from waymind.core.vec2 import Vec2
from waymind.level.frame import Frame
from waymind.level.level import obstacle_of
from waymind.level.obstacles import Obstacle
from waymind.level.shapes import Link
from waymind.level.traversals import Phase, Traversal
from waymind.motion.bodies import BodyRow
from waymind.paths.planner import HopRow
from waymind.world.crossing.geometry import can_walk, share_walked
from waymind.world.crossing.queue import capacity_key
from waymind.world.store.crossings import Lane, PhasePlan
from waymind.world.store.routes import WaypointRow
from waymind.world.store.state import State

SLOWEST_SPEED = 0.1  # cells a second, so that a body that is brought to a halt still gets across


class ActiveCrossing(NamedTuple):
    """What Python needs to know of one agent's crossing. The rest is in its row of `crossings`."""

    traversal: Traversal
    obstacle_id: int
    obstacle: Obstacle | None
    height: float
    is_link: bool
    is_instant: bool
    start: Vec2  # before the entry by any run-up
    entry: Vec2
    exit: Vec2
    phase_index: int = 0

    @property
    def phase(self) -> Phase:
        return self.traversal.phases[self.phase_index]

    @property
    def is_in_last_phase(self) -> bool:
        return self.phase_index + 1 == len(self.traversal.phases)

    @property
    def lane(self) -> Lane:
        key = capacity_key(self.obstacle_id, *(self.entry + self.exit) / 2)
        return Lane(*self.start, *self.exit, key, self.is_link, self.is_instant)


def new_crossing(
    state: State, crossed: WaypointRow | HopRow, start: Vec2, entry: Vec2, exit: Vec2
) -> ActiveCrossing:
    """A crossing of what a waypoint, or one of the planner's hops, describes."""
    traversal = state.grid.stacks.traversals.known[crossed["traversal"]]
    obstacle_id, height = int(crossed["obstacle"]), float(crossed["height"])
    obstacle, height = obstacle_of(state.level, obstacle_id), height if 0 < height < math.inf else 1.0
    kind = bool(crossed["is_link"]), bool(crossed["is_instant"])
    return ActiveCrossing(traversal, obstacle_id, obstacle, height, *kind, start, entry, exit)


def plan_phase(state: State, body: BodyRow, active: ActiveCrossing, start_share: float) -> PhasePlan:
    """The plan of a crossing's present phase, which starts at a share of the lane."""
    phase, end_share = active.phase, start_share
    if mark := "exit" if active.is_in_last_phase else phase.to:
        end_share = max(start_share, _share_of(mark, active, state.grid.states, body["radius"]))
    distance = (end_share - start_share) * _length_to_travel(active, state.frame)
    seconds, ease = _timing(body, active, distance) if phase.duration is None else (phase.duration, 1.0)
    elevation, arc = phase.elevation * active.height, phase.arc * active.height
    return PhasePlan(
        float(end_share), float(ease), elevation, arc, float(seconds), phase.wait, phase.crouching
    )


def _timing(body: BodyRow, active: ActiveCrossing, distance: float) -> tuple[float, float]:
    """The seconds and the ease of a phase with no set duration. A run-up gains speed evenly all the way."""
    speed = max(body["top_speed"] * active.phase.speed, SLOWEST_SPEED)
    if not (active.phase_index == 0 and active.traversal.run_up and distance):
        return distance / speed, 1.0
    along = (active.exit - active.start).normalized().dot((body["vx"], body["vy"]))
    first = min(max(along, 0.0), speed)
    mean = (first + min(speed, math.sqrt(first**2 + 2 * body["acceleration"] * distance))) / 2
    return distance / mean, first / mean


def _length_to_travel(active: ActiveCrossing, frame: Frame) -> float:
    """A link takes as long as walking its cost would, unless it was made `instant`."""
    shape = active.obstacle.shape if active.obstacle else None
    if isinstance(shape, Link) and (shape.instant or shape.cost):
        return 0.0 if shape.instant else cast(float, shape.cost) / frame.cell_size
    return frame.cells_per_tile if active.is_instant else active.start.distance_to(active.exit)


def _share_of(mark: str, active: ActiveCrossing, states: ByteGrid, radius: float) -> float:
    """How far from the start to the exit a mark lies."""
    start, exit = active.start, active.exit
    if mark in ("near", "far") and not (active.is_link or can_walk(states, start, exit, radius)):
        if mark == "near":
            return share_walked(states, start, exit, radius)
        return 1 - share_walked(states, exit, start, radius)
    length = start.distance_to(exit)
    entry = start.distance_to(active.entry) / length if length else 0.0
    return entry if mark in ("entry", "near") else 1.0
