"""The crossing that each agent is on, or is queueing for. A share is a part of its lane, from 0 to 1."""

from typing import NamedTuple

from waymind.core.arrays import Record
from waymind.core.jit import helper
from waymind.core.planar import norm, with_length
from waymind.motion.bodies import BodyRow


class Lane(NamedTuple):
    """The straight line of a crossing."""

    start_x: float
    start_y: float
    exit_x: float
    exit_y: float
    key: int  # what capacity is counted by
    is_link: bool
    is_instant: bool  # whether the body is at its start for the first half, and then at its exit


class PhasePlan(NamedTuple):
    """How a body is to move in one phase."""

    end_share: float
    ease: float  # its speed at the start over its mean speed
    end_elevation: float
    arc: float  # how much higher it is halfway
    seconds: float
    waits: bool  # whether it lasts until the game ends it
    ducks: bool


class CrossingRow(Record):
    start_x: float
    start_y: float
    exit_x: float
    exit_y: float
    key: int
    capacity: int
    is_link: bool
    is_instant: bool
    is_solid: bool  # what the body is when it is not in the middle of a link
    aside_x: float  # how far off the lane the body still is
    aside_y: float
    share: float
    # The present phase.
    start_share: float
    end_share: float
    ease: float
    start_elevation: float
    end_elevation: float
    arc: float
    seconds: float
    elapsed_seconds: float
    waits: bool


@helper
def set_lane(crossing: CrossingRow, lane: Lane, capacity: int) -> None:
    crossing.start_x, crossing.start_y = lane.start_x, lane.start_y
    crossing.exit_x, crossing.exit_y = lane.exit_x, lane.exit_y
    crossing.key, crossing.is_link, crossing.capacity = lane.key, lane.is_link, capacity
    crossing.is_instant = lane.is_instant


@helper
def set_landing(crossing: CrossingRow, x: float, y: float) -> None:
    crossing.exit_x, crossing.exit_y = x, y


@helper
def step_onto_lane(crossing: CrossingRow, body: BodyRow) -> None:
    crossing.aside_x, crossing.aside_y = body.x - crossing.start_x, body.y - crossing.start_y
    crossing.is_solid = body.solid
    crossing.share = crossing.end_share = crossing.end_elevation = 0.0


@helper
def set_solid_after(crossing: CrossingRow, is_solid: bool) -> None:
    crossing.is_solid = is_solid


@helper
def start_phase(crossing: CrossingRow, plan: PhasePlan) -> None:
    """It starts where the last one ended."""
    crossing.start_share, crossing.end_share = crossing.end_share, plan.end_share
    crossing.start_elevation, crossing.end_elevation = crossing.end_elevation, plan.end_elevation
    crossing.ease, crossing.arc, crossing.waits = plan.ease, plan.arc, plan.waits
    crossing.seconds, crossing.elapsed_seconds = plan.seconds, 0.0


@helper
def advance_phase(crossing: CrossingRow, closing_speed: float, dt: float) -> float:
    """Move along the lane, and toward it. Returns how much of the phase's time has passed, from 0 to 1."""
    crossing.elapsed_seconds += dt
    is_over = crossing.elapsed_seconds >= crossing.seconds - 1e-9
    time = 1.0 if is_over else crossing.elapsed_seconds / crossing.seconds
    eased = time * (crossing.ease + (1.0 - crossing.ease) * time)
    crossing.share = crossing.start_share + (crossing.end_share - crossing.start_share) * eased
    aside = max(norm(crossing.aside_x, crossing.aside_y) - closing_speed * dt, 0.0)
    crossing.aside_x, crossing.aside_y = with_length(crossing.aside_x, crossing.aside_y, aside)
    return time


def cut_phase_short(crossing: CrossingRow) -> None:
    crossing["waits"], crossing["elapsed_seconds"] = False, crossing["seconds"]
