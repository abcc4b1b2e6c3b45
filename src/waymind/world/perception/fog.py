"""Keeps the record of the cells that a team has seen."""

import numpy as np

from waymind.core.arrays import BoolGrid, FloatGrid, Longs, with_room
from waymind.core.stateful import Saved, Stateful
from waymind.level.body import STANDING_HEIGHT
from waymind.level.stacks import CLEAR
from waymind.sight.fov_masks import beside_any
from waymind.world.fog import Fog
from waymind.world.perception.seen_cells import eyes_of, seen_cells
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
        self._outlooks = np.zeros((0, 8))

    def reveal(self, state: State, sensors: Sensors, with_walls: bool) -> Fog:
        """Add what every member sees now to the record, and return both."""
        visible = np.zeros_like(self._explored)
        _mark_seen(state, sensors, self._members(state, sensors), visible)
        self._explored |= visible
        fog = Fog(visible, self._explored.copy())
        for cells in fog if with_walls else ():
            cells |= beside_any(cells) & (state.grid.opacity != CLEAR)
        return fog

    def keep_up(self, state: State, sensors: Sensors) -> None:
        slots = self._members(state, sensors)
        eyes = eyes_of(state, sensors, slots, STANDING_HEIGHT)
        pose = (
            eyes["x"] // 1,
            eyes["y"] // 1,
            eyes["height"],
            eyes["facing"] // OUTLOOK_DEGREES * (eyes["fov"] < 360),
        )
        changes = np.full(len(eyes), state.grid.version + state.grid.lighting.version)
        outlooks = np.column_stack(
            [*pose, eyes["fov"], eyes["radius"], sensors["dark_radius"][slots], changes]
        )
        self._outlooks = with_room(self._outlooks, len(sensors))
        is_new = (outlooks != self._outlooks[slots]).any(axis=1)
        if is_new.any():
            _mark_seen(state, sensors, slots[is_new], self._explored)
            self._outlooks[slots] = outlooks

    def _members(self, state: State, sensors: Sensors) -> Longs:
        slots = np.flatnonzero(sensors["looks"])
        return slots.compress(state.teams.numbers[slots] == self._team)


def _mark_seen(state: State, sensors: Sensors, slots: Longs, cells: BoolGrid) -> None:
    for rect, seen in seen_cells(state, sensors, slots, STANDING_HEIGHT):
        cells[rect.slices] |= seen
