"""What `World.step` returns, and how each is made from a report."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from waymind.core.vec2 import Vec2
from waymind.level.obstacles import Obstacle
from waymind.world.status import ARRIVED, STUCK, UNREACHABLE
from waymind.world.store.reports import (
    SPOTTED,
    DoorReport,
    LegReport,
    NoiseReport,
    PhaseReport,
    Report,
    SearchReport,
    SightReport,
    StatusReport,
)

if TYPE_CHECKING:
    from waymind.world.handles.agent import Agent


@dataclass(frozen=True)
class Arrived:
    """An agent is in range of its goal, or rests against others who leave no room there."""

    agent: Agent


@dataclass(frozen=True)
class Reached:
    """An agent has passed a goal of its queue that is not the last. `goal` is as it was given."""

    agent: Agent
    goal: Any


@dataclass(frozen=True)
class Unreachable:
    """There is no way to an agent's goal."""

    agent: Agent


@dataclass(frozen=True)
class Stuck:
    """Other bodies keep an agent from going on. It keeps trying."""

    agent: Agent


@dataclass(frozen=True)
class SearchEnded:
    """An agent's search is over, and it is `IDLE`. `target` is whom any member spotted, or `None`."""

    agent: Agent
    target: Agent | None


@dataclass(frozen=True)
class PhaseChanged:
    """An agent has begun a phase of a crossing, or has ended the crossing.

    Attributes:
        agent: Who is crossing.
        obstacle: The obstacle or link, or `None` for cells of the ground itself.
        traversal: The traversal's name.
        phase: The phase's name. The last event of a crossing has `None`, and comes exactly once.
        aborted: Whether a teleport, a removal or a new wall cut the crossing short.
    """

    agent: Agent
    obstacle: Obstacle | None
    traversal: str
    phase: str | None
    aborted: bool = False


@dataclass(frozen=True)
class DoorOpened:
    """An agent has opened the door that is this `obstacle`."""

    agent: Agent
    obstacle: Obstacle


@dataclass(frozen=True)
class DoorClosed:
    """A door has shut by itself. `agent` is the one that opened it, which may have been removed since."""

    agent: Agent
    obstacle: Obstacle


@dataclass(frozen=True)
class _Sighting:
    observer: Agent
    target: Agent

    @property
    def agent(self) -> Agent:
        """Whose event it is: the observer's."""
        return self.observer


@dataclass(frozen=True)
class Suspicious(_Sighting):
    """An `observer`'s awareness of a `target` at a `point` has risen past the `suspicion` of its senses."""

    point: Vec2


@dataclass(frozen=True)
class Spotted(_Sighting):
    """An `observer` has become fully aware of a `target` in its view, and now `sees` it."""


@dataclass(frozen=True)
class Lost(_Sighting):
    """An `observer` no longer sees a `target` that it had spotted. The target may have been removed."""


@dataclass(frozen=True)
class Heard:
    """A noise has reached an agent.

    Attributes:
        listener: Who heard it.
        point: Where it was made.
        source: Who made it, if anyone. It may be of the listener's own team, or have been removed since.
        loudness: What it was made with.
        distance: How far it travelled, round walls and by links, with what doors muffle.
    """

    listener: Agent
    point: Vec2
    source: Agent | None
    loudness: float
    distance: float

    @property
    def agent(self) -> Agent:
        """Whose event it is: the listener's."""
        return self.listener


Event = (
    Arrived
    | Reached
    | Unreachable
    | Stuck
    | SearchEnded
    | PhaseChanged
    | DoorOpened
    | DoorClosed
    | Suspicious
    | Spotted
    | Lost
    | Heard
)
"""Any event, for annotations and `isinstance`. Each has an `agent`: whose event it is."""

_STATUS_EVENTS: dict[int, type[Arrived | Stuck | Unreachable]] = {
    ARRIVED: Arrived,
    STUCK: Stuck,
    UNREACHABLE: Unreachable,
}


def events_in(report: Report, agent: Callable[[int], Agent]) -> Sequence[Event]:
    """The events that a report tells of. `agent` gives the handle for an id."""
    match report:
        case SightReport(changes):
            return [
                (Spotted if kind == SPOTTED else Lost)(agent(one), agent(other))
                if point is None
                else Suspicious(agent(one), agent(other), point)
                for one, other, kind, point in changes
            ]
        case StatusReport(statuses):
            return [
                _STATUS_EVENTS[status](agent(one)) for one, status in statuses if status in _STATUS_EVENTS
            ]
        case LegReport(agent_id, goal):
            return [Reached(agent(agent_id), goal)]
        case SearchReport(member_ids, spotted_id):
            spotted = None if spotted_id is None else agent(spotted_id)
            return [SearchEnded(agent(one), spotted) for one in member_ids]
        case PhaseReport():
            return [PhaseChanged(agent(report.agent_id), *report[1:])]
        case DoorReport(opener_id, obstacle, opens):
            return [(DoorOpened if opens else DoorClosed)(agent(opener_id), obstacle)]
        case NoiseReport(noise, listeners):
            source = None if noise.source_id is None else agent(noise.source_id)
            return [Heard(agent(one), noise.point, source, noise.loudness, far) for one, far in listeners]
