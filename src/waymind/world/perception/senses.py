"""What a character notices, as frozen data, and the same as a row for kernels."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, TypeAlias

import numpy as np

from waymind.core import checks
from waymind.core.arrays import Layout, Row, Table, record
from waymind.core.errors import bad_input
from waymind.core.frozen import set_fields
from waymind.core.jit import helper
from waymind.level.frame import Frame
from waymind.world.store.teams import NO_TEAM

_DEFAULT_RADIUS = 10.0  # tiles
_LOSING_MARGIN = 1.2  # of the radius
_HAIR = 1e-9  # cells: so little that only rounding gives it a direction
_ARMS_LENGTH = 2.25  # in its own radii: a little more than the distance at which a like body touches it


@dataclass(frozen=True)
class Senses:
    """How an agent sees, hears and remembers. It notices other teams, or everyone if it has none.

    Attributes:
        fov: The width of its cone of sight, in degrees.
        radius: How far it sees. By default 10 tiles. It may be infinite.
        notice_time: The seconds that it takes to spot someone at `radius`. Nearer, it takes less, down to
            a quarter. Zero is instant.
        calm_time: The seconds in which full awareness of someone out of sight falls to nothing.
        lose_radius: How far it keeps sight of someone whom it has spotted. By default a fifth more than
            `radius`, so that one who stands on the rim does not flicker.
        near_radius: How far it sees all round. By default, just far enough to notice a touch.
        hearing: How many times its loudness a noise carries to this agent. Zero is deaf.
        memory_time: The seconds for which it remembers someone. It may be infinite.
    """

    fov: float = 120.0
    radius: float | None = None
    _: KW_ONLY
    notice_time: float = 0.5
    calm_time: float = 3.0
    lose_radius: float | None = None
    near_radius: float | None = None
    hearing: float = 1.0
    memory_time: float = 20.0

    def __post_init__(self) -> None:
        for name in "radius", "lose_radius", "near_radius":
            if getattr(self, name) is not None:
                set_fields(self, **{name: checks.non_negative(getattr(self, name), name, infinite=True)})
        set_fields(
            self,
            fov=checks.between(self.fov, "fov", 0, 360),
            notice_time=checks.non_negative(self.notice_time, "notice_time"),
            calm_time=checks.non_negative(self.calm_time, "calm_time", infinite=True),
            hearing=checks.non_negative(self.hearing, "hearing"),
            memory_time=checks.non_negative(self.memory_time, "memory_time", infinite=True),
        )
        if self.radius is not None and self.lose_radius is not None and self.lose_radius < self.radius:
            raise bad_input("lose_radius", f"at least the radius, {self.radius:g}", self.lose_radius)


SENSOR = record(
    looks=np.bool_,
    fov=np.float64,
    radius=np.float64,
    lose_radius=np.float64,
    near_radius=np.float64,
    far=np.float64,  # the distance at which it takes the whole `notice_time`
    notice_time=np.float64,
    calm_time=np.float64,
    hearing=np.float64,
    memory_time=np.float64,
    visibility=np.float64,  # its own, to others
    first=np.int64,  # its contacts
    count=np.int64,
)
Sensors: TypeAlias = Annotated[Table, Layout(SENSOR)]

_DEFAULT_SENSES = Senses()


def checked_senses(senses: object) -> Senses | None:
    return None if senses is None else checks.instance(senses, "senses", Senses)


def sensor_fields(senses: Senses | None, frame: Frame, body_radii: Any) -> dict[str, Any]:
    """In cell units. An agent with no senses still remembers what it has been told."""
    looks, senses = senses is not None, senses or _DEFAULT_SENSES

    def in_cells(length: float | None, default: Any) -> Any:
        return default if length is None else length / frame.cell_size

    radius = in_cells(senses.radius, _DEFAULT_RADIUS * frame.cells_per_tile)
    return {
        "looks": looks,
        "fov": senses.fov,
        "radius": radius,
        "lose_radius": max(in_cells(senses.lose_radius, _LOSING_MARGIN * radius), radius),
        "near_radius": np.minimum(in_cells(senses.near_radius, _ARMS_LENGTH * body_radii), radius) + _HAIR,
        "far": radius if 0 < radius < math.inf else math.hypot(*frame.shape),
        "notice_time": senses.notice_time,
        "calm_time": senses.calm_time,
        "hearing": senses.hearing * looks,
        "memory_time": senses.memory_time,
    }


@helper
def eye_height(body: Row) -> float:
    """Where a body sees from, and is seen at."""
    return float(
        body["elevation"]
        + (body["crouch_height"] if body["crouching"] or body["ducking"] else body["height"])
    )


@helper
def takes_notice(team: int, other_team: int) -> bool:
    return team == NO_TEAM or team != other_team
