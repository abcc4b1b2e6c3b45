"""The cells in which agents would see someone, by the rules of sight and of light."""

from collections.abc import Iterator

import numpy as np

from waymind.core.arrays import BoolGrid, Longs, new_table
from waymind.core.jit import kernel, trusting
from waymind.level.rects import Patch, Rect
from waymind.sight.fov import each_visible, frame_windows
from waymind.sight.fov_quadrants import EyeRow, Eyes
from waymind.sight.light import Lights, light_on, lights_of
from waymind.sight.sectors import squared_reach
from waymind.world.perception.sensors import Sensors, radius_in
from waymind.world.store.state import State


def eyes_of(state: State, sensors: Sensors, slots: Longs, target_height: float) -> Eyes:
    bodies, eyes = state.tables.bodies.take(slots), new_table(EyeRow, len(slots))
    eyes["x"], eyes["y"], eyes["facing"] = bodies["x"], bodies["y"], bodies["facing"]
    stature = np.where(bodies["crouching"] | bodies["ducking"], bodies["crouch_height"], bodies["height"])
    eyes["height"], eyes["target_height"] = bodies["elevation"] + stature, target_height
    eyes["fov"], eyes["radius"] = sensors["fov"][slots], sensors["radius"][slots]
    return eyes


def seen_cells(state: State, sensors: Sensors, slots: Longs, target_height: float) -> Iterator[Patch]:
    """For each slot, the cells of its cone over whose middles it would see a target of some height."""
    eyes, lights = eyes_of(state, sensors, slots, target_height), lights_of(state.grid)
    frame_windows(eyes, state.frame)
    for index, visible in enumerate(each_visible(state.grid, eyes, state.threads) if len(eyes) else ()):
        if state.grid.lighting.has_dark:
            _drop_the_dark(lights, eyes, index, sensors, int(slots[index]), visible.rect, visible.seen)
        yield Patch(visible.rect, visible.seen)


@kernel
@trusting
def _drop_the_dark(
    lights: Lights, eyes: Eyes, index: int, sensors: Sensors, slot: int, rect: Rect, seen: BoolGrid
) -> None:
    eye, sensor = eyes[index], sensors[slot]
    seen_anyway = squared_reach(max(radius_in(sensor, lights.ambient), sensor.near_radius))
    for row in range(rect.top, rect.bottom):
        for column in range(rect.left, rect.right):
            x, y, cell = column + 0.5, row + 0.5, (row - rect.top, column - rect.left)
            squared = (x - eye.x) ** 2 + (y - eye.y) ** 2
            if seen[cell] and squared > seen_anyway:
                seen[cell] = squared <= squared_reach(
                    radius_in(sensor, light_on(lights, x, y, eye.target_height))
                )
