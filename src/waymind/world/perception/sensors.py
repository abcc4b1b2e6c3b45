"""Each agent's `Senses` as a row for kernels, in cell units."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from waymind.core.arrays import Floats, Record, Table, new_table
from waymind.core.jit import helper, inlined
from waymind.level.body import STANDING_HEIGHT
from waymind.level.frame import Frame
from waymind.motion.bodies import NO_TEAM, BodyRow, eye_height
from waymind.sight.fov import Eye
from waymind.world.senses import Senses

OUTLOOK_DEGREES = 10.0  # that an agent turns before a record of the cells that it has seen is added to

_DEFAULT_SENSES = Senses()
_DEFAULT_RADIUS_TILES = 10.0
_LOSING_MARGIN = 1.2  # of the radius
_DARK_SHARE = 0.25  # of the radius
_LEAST_AWARENESS = 1e-300  # so that a suspicion of 0 is passed by the first glimpse
_HAIR_CELLS = 1e-9  # so little that only rounding gives it a direction
_TOUCH_RADII = 2.25  # a little more than the distance at which a like body touches it


class SensorRow(Record):
    looks: bool
    fov: float
    radius: float
    lose_radius: float
    near_radius: float
    far: float  # the distance at which it takes the whole `notice_time`
    dark_radius: float
    losing_margin: float  # `lose_radius` over `radius`, which light does not change
    suspicion: float  # over 1 if it has none
    notice_time: float
    calm_time: float
    hearing: float
    memory_time: float
    visibility: float  # its own, to others


Sensors: TypeAlias = Table[SensorRow]


def sensors_for(senses: Senses | None, frame: Frame, body_radii: Floats, visibilities: ArrayLike) -> Sensors:
    """A new row for each of some bodies. An agent with no senses still remembers what it has been told."""
    looks, senses = senses is not None, senses or _DEFAULT_SENSES

    def in_cells(length: float | None, default: Any) -> Any:
        return default if length is None else length / frame.cell_size

    radius = in_cells(senses.radius, _DEFAULT_RADIUS_TILES * frame.cells_per_tile)
    near_radius = np.minimum(in_cells(senses.near_radius, _TOUCH_RADII * body_radii), radius)
    sensors = new_table(SensorRow, len(body_radii))
    sensors["looks"], sensors["fov"], sensors["radius"] = looks, senses.fov, radius
    sensors["lose_radius"] = max(in_cells(senses.lose_radius, _LOSING_MARGIN * radius), radius)
    sensors["near_radius"] = near_radius + _HAIR_CELLS
    sensors["far"] = radius if 0 < radius < math.inf else math.hypot(*frame.shape)
    lit_radius = radius if radius < math.inf else math.hypot(*frame.shape)
    sensors["dark_radius"] = min(in_cells(senses.dark_radius, _DARK_SHARE * lit_radius), lit_radius)
    lose_radius = in_cells(senses.lose_radius, _LOSING_MARGIN * lit_radius)
    sensors["losing_margin"] = max(lose_radius / lit_radius, 1.0) if lit_radius else 1.0
    sensors["suspicion"] = math.inf if senses.suspicion is None else max(senses.suspicion, _LEAST_AWARENESS)
    sensors["notice_time"], sensors["calm_time"] = senses.notice_time, senses.calm_time
    sensors["hearing"], sensors["memory_time"] = senses.hearing * looks, senses.memory_time
    sensors["visibility"] = visibilities
    return sensors


def eye_of(body: BodyRow, sensor: SensorRow) -> Eye:
    """As it looks for standing targets."""
    x, y, facing = float(body["x"]), float(body["y"]), float(body["facing"])
    return Eye(x, y, eye_height(body), STANDING_HEIGHT, facing, float(sensor["fov"]), float(sensor["radius"]))


@inlined
def radius_in(sensor: SensorRow, light: float) -> float:
    """How far it sees someone who is in some light."""
    if light >= 1.0 or sensor.radius == 0.0:
        return sensor.radius
    return sensor.dark_radius + (sensor.far - sensor.dark_radius) * light


@helper
def takes_notice(team: int, other_team: int) -> bool:
    return team == NO_TEAM or team != other_team
