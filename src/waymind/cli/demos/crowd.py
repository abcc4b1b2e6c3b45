"""Two crowds that change rooms through the same doors."""

import numpy as np

import waymind as wm
from waymind.cli.scene import STEP, Scene
from waymind.draw.agents import STUCK, draw_bodies, draw_stuck
from waymind.draw.levels import WALL
from waymind.draw.palette import ORANGE, SKY
from waymind.draw.pen import Key, Pen

_COLUMNS, _ROWS = 44, 26
_DOORS = (slice(3, 7), slice(11, 15), slice(19, 23))


class CrowdDemo(Scene):
    title = "Two crowds, three doors"
    summary = "two crowds that cross through the same doors"
    seconds = 30.0
    frames_a_second = 15
    legend = (Key("from the left", "disc", ORANGE), Key("from the right", "disc", SKY), STUCK, WALL)

    def __init__(self) -> None:
        walls = np.pad(np.zeros((_ROWS - 2, _COLUMNS - 2), np.bool_), 1, constant_values=True)
        walls[:, 21:23] = True
        for door in _DOORS:
            walls[door, 21:23] = False
        super().__init__(wm.Level.from_array(walls))
        self.world = wm.World(self.level, seed=1)
        left = np.array([(4 + 1.8 * column, 3.1 + 1.8 * row) for column in range(5) for row in range(12)])
        # Each block keeps its order, so that those who arrive first stand at the back.
        self._ends = [left, left + np.array([_COLUMNS - 15.2, 0])]
        self.crowds = [self.world.spawn_many(self._ends[side], facing=180 * side) for side in (0, 1)]
        self.arrived = 0
        self._change_sides()

    def step(self) -> None:
        self.world.step(STEP)
        self.arrived = int(np.count_nonzero(self.world.agents.statuses == wm.AgentStatus.ARRIVED))
        if self.arrived == len(self.world.agents):
            self._change_sides()

    def draw(self, pen: Pen) -> None:
        for crowd, color in zip(self.crowds, (ORANGE, SKY), strict=True):
            draw_bodies(pen, crowd, color)
        draw_stuck(pen, self.world.agents)

    def status(self) -> str:
        return f"{self.arrived} of {len(self.world.agents)} arrived"

    def _change_sides(self) -> None:
        self._ends.reverse()
        for crowd, goals in zip(self.crowds, self._ends, strict=True):
            crowd.go_to(goals)
