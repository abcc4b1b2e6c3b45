"""What the passes report, by id. The world turns these into events, which hold handles."""

from typing import Any, NamedTuple, TypeAlias

from waymind.core.vec2 import Vec2
from waymind.level.obstacles import Obstacle


class Noise(NamedTuple):
    """As the game gave it, in world units."""

    point: Vec2
    loudness: float
    source_id: int | None


class StatusReport(NamedTuple):
    changes: list[tuple[int, int]]  # an agent, and its new status


class LegReport(NamedTuple):
    agent_id: int
    goal: Any  # as the game gave it


class SearchReport(NamedTuple):
    member_ids: list[int]
    spotted_id: int | None


class PhaseReport(NamedTuple):
    agent_id: int
    obstacle: Obstacle | None
    traversal: str
    phase: str | None
    aborted: bool = False


class DoorReport(NamedTuple):
    opener_id: int
    obstacle: Obstacle
    opens: bool


LOST, SPOTTED, SUSPECTED = range(3)


class SightReport(NamedTuple):
    changes: list[tuple[int, int, int, Vec2 | None]]  # an observer, a target, the kind, and a suspect's place


class NoiseReport(NamedTuple):
    noise: Noise
    listeners: list[tuple[int, float]]  # an agent, and how far the noise went to it, in world units


Report: TypeAlias = (
    StatusReport | LegReport | SearchReport | PhaseReport | DoorReport | SightReport | NoiseReport
)
