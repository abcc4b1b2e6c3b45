"""What `World.step` reports."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from waymind.level.obstacles import Obstacle

if TYPE_CHECKING:
    from waymind.world.agent import Agent


@dataclass(frozen=True)
class Arrived:
    """An agent has reached its goal, or has settled beside others who got there first."""

    agent: Agent


@dataclass(frozen=True)
class Unreachable:
    """There is no way to an agent's goal."""

    agent: Agent


@dataclass(frozen=True)
class Stuck:
    """Other bodies keep an agent from going on. It keeps trying."""

    agent: Agent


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


Event = Arrived | Unreachable | Stuck | PhaseChanged
