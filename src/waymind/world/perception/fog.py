"""Keeps the record of the cells that a team has seen."""

import numpy as np

from waymind.core.arrays import BoolGrid, FloatGrid, Longs, new_table, with_room
from waymind.core.stateful import Saved, Stateful
from waymind.level.body import STANDING_HEIGHT
from waymind.level.stacks import CLEAR
from waymind.sight.fov import each_visible, frame_windows
from waymind.sight.fov_masks import beside_any
from waymind.sight.fov_quadrants import EyeRow, Eyes
from waymind.world.fog import Fog
from waymind.world.perception.sensors import OUTLOOK_DEGREES, Sensors
from waymind.world.store.state import State


class TeamFog(Stateful):
    """What one team has seen. Steps add to it only for members with a new outlook."""

    _team: Saved[int]
    _explored: Saved[BoolGrid]
    _outlooks: Saved[FloatGrid]  # by slot: whatever, when it changes, calls for another look

    def __init__(self, state: State, team: int) -> None:
        self._team = team
        self._explored = np.zeros(state.frame.shape, np.bool_)
        self._outlooks = np.zeros((0, 7))

    def reveal(self, state: State, sensors: Sensors, with_walls: bool) -> Fog:
        """Add what every member sees now to the record, and return both."""
        visible = np.zeros_like(self._explored)
        _mark_seen(state, _eyes_of(state, sensors, self._members(state, sensors)), visible)
        self._explored |= visible
        fog = Fog(visible, self._explored.copy())
        for cells in fog if with_walls else ():
            cells |= beside_any(cells) & (state.grid.opacity != CLEAR)
        return fog

    def keep_up(self, state: State, sensors: Sensors) -> None:
        slots = self._members(state, sensors)
        eyes = _eyes_of(state, sensors, slots)
        pose = (
            eyes["x"] // 1,
            eyes["y"] // 1,
            eyes["height"],
            eyes["facing"] // OUTLOOK_DEGREES * (eyes["fov"] < 360),
        )
        outlooks = np.column_stack(
            [*pose, eyes["fov"], eyes["radius"], np.full(len(eyes), state.grid.version)]
        )
        self._outlooks = with_room(self._outlooks, len(sensors))
        is_new = (outlooks != self._outlooks[slots]).any(axis=1)
        if is_new.any():
            _mark_seen(state, eyes[is_new], self._explored)
            self._outlooks[slots] = outlooks

    def _members(self, state: State, sensors: Sensors) -> Longs:
        slots = np.flatnonzero(sensors["looks"])
        return slots.compress(state.teams.numbers[slots] == self._team)


def _eyes_of(state: State, sensors: Sensors, slots: Longs) -> Eyes:
    bodies, eyes = state.tables.bodies.take(slots), new_table(EyeRow, len(slots))
    eyes["x"], eyes["y"], eyes["facing"] = bodies["x"], bodies["y"], bodies["facing"]
    stature = np.where(bodies["crouching"] | bodies["ducking"], bodies["crouch_height"], bodies["height"])
    eyes["height"], eyes["target_height"] = bodies["elevation"] + stature, STANDING_HEIGHT
    eyes["fov"], eyes["radius"] = sensors["fov"][slots], sensors["radius"][slots]
    return eyes


def _mark_seen(state: State, eyes: Eyes, cells: BoolGrid) -> None:
    frame_windows(eyes, state.frame)
    for visible in each_visible(state.grid, eyes, state.threads):
        cells[visible.rect.slices] |= visible.seen
