"""Clears the cells where a member would see a crouching target, and turns its head to those that are left.

It asks of single cells what `perception/seen_cells.py` asks of whole views. Few are left to ask about, so it
can be done in every step.
"""

import math
from typing import NamedTuple

from waymind.core.arrays import ByteGrid, Bytes
from waymind.core.jit import helper, inlined
from waymind.level.body import CROUCHING_HEIGHT
from waymind.level.grid import Grid
from waymind.level.stacks import CLEAR
from waymind.motion import controls
from waymind.motion.bodies import BodyRow, eye_height
from waymind.sight.light import Lights, light_on, lights_of
from waymind.sight.line_fast_path import IN_DOUBT, classify_line
from waymind.sight.lines import sight_is_clear, snapped
from waymind.sight.sectors import is_in_sector, sector_of, squared_reach
from waymind.world.perception.sensors import SensorRow, radius_in
from waymind.world.searches.ground import Ground, cells_near, is_unsearched

_SWEEP_DEGREES_A_SECOND = 270.0


class Scenery(NamedTuple):
    """What a search needs of the level. An edit may replace its arrays."""

    states: ByteGrid
    opacity: Bytes
    lights: Lights
    tile: float


def scenery_of(grid: Grid) -> Scenery:
    return Scenery(grid.states, grid.opacity.ravel(), lights_of(grid), grid.frame.cells_per_tile)


@helper
def could_see(
    scenery: Scenery, sensor: SensorRow, x: float, y: float, height: float, column: int, row: int
) -> bool:
    """Whether an eye that turned to a cell would have in view someone who crouches in its middle."""
    to_x, to_y, lights = column + 0.5, row + 0.5, scenery.lights
    squared = (to_x - x) ** 2 + (to_y - y) ** 2
    if squared > squared_reach(max(sensor.radius, sensor.near_radius)):
        return False
    verdict = classify_line(scenery.opacity, scenery.states.shape[1], x, y, to_x, to_y)
    if verdict == IN_DOUBT:
        if not sight_is_clear(lights.occluders, x, y, height, to_x, to_y, CROUCHING_HEIGHT):
            return False
    elif verdict != CLEAR:
        return False
    radius = radius_in(sensor, light_on(lights, to_x, to_y, CROUCHING_HEIGHT))
    return squared <= squared_reach(max(radius, sensor.near_radius))


@helper
def clear_view(ground: Ground, scenery: Scenery, body: BodyRow, sensor: SensorRow) -> float:
    """Clear what it has in view. Returns the bearing of the cell that the least turn would add, or NaN."""
    x, y = snapped(body.x, scenery.lights.rounding), snapped(body.y, scenery.lights.rounding)
    sector, height = sector_of(body.facing, sensor.fov, sensor.radius), eye_height(body)
    left, top, right, bottom = cells_near(ground, x, y, sensor.radius)
    bearing, best_cosine = math.nan, -math.inf
    for row in range(top, bottom):
        for column in range(left, right):
            if not is_unsearched(ground, scenery.states, column, row):
                continue
            dx, dy = column + 0.5 - x, row + 0.5 - y
            distance = math.sqrt(dx * dx + dy * dy)
            if distance <= sensor.near_radius or is_in_sector(sector, dx, dy):
                if could_see(scenery, sensor, x, y, height, column, row):
                    ground.cleared[row - ground.top, column - ground.left] = True
                continue
            cosine = (dx * sector.facing_x + dy * sector.facing_y) / distance
            if cosine > best_cosine and could_see(scenery, sensor, x, y, height, column, row):
                bearing, best_cosine = bearing_of(dx, dy), cosine
    return bearing


@helper
def sweep_toward(body: BodyRow, bearing: float, dt: float) -> None:
    """Turn slowly enough to take things in: to a bearing, or with NaN to where it is going."""
    if math.isnan(bearing):
        is_walking = body.desired_vx != 0.0 or body.desired_vy != 0.0
        bearing = bearing_of(body.desired_vx, body.desired_vy) if is_walking else body.facing
    turn, most = _signed(bearing - body.facing), _SWEEP_DEGREES_A_SECOND * dt
    controls.aim_facing(body, _signed(body.facing + min(max(turn, -most), most)))


@inlined
def bearing_of(dx: float, dy: float) -> float:
    return math.degrees(math.atan2(dy, dx))


@inlined
def _signed(angle: float) -> float:
    return (angle + 180.0) % 360.0 - 180.0
