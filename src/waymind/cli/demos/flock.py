"""A flock from three rules, and a hawk."""

import numpy as np

import waymind as wm
from waymind.cli.scene import STEP, Scene
from waymind.draw.canvas import Color
from waymind.draw.levels import WALL
from waymind.draw.palette import FLOOR, ORANGE, WHITE
from waymind.draw.pen import Key, Pen, directions
from waymind.steering import Alignment, AvoidWalls, Cohesion, Evade, Pursue, Separation, Wander

_PILLARS = ((20, 14), 3.5), ((58, 33), 4.5), ((50, 10), 2.5), ((27, 37), 2.5)
_BIRDS = 240
_SECONDS_A_HUNT = 3


class FlockDemo(Scene):
    title = "Separation, alignment and cohesion"
    summary = "a flock from three rules, which parts for pillars and a hawk"
    legend = (Key("bird", "cone", WHITE), Key("hawk", "cone", ORANGE), WALL._replace(label="pillar"))

    def __init__(self) -> None:
        super().__init__(wm.Level(400, 240, 0.2, tile_size=1))
        for center, radius in _PILLARS:
            self.level.add(wm.Circle(center, radius))
        self.world = wm.World(self.level, seed=1, edges="wrap")
        self._random = np.random.default_rng(1)
        self.birds = self.world.spawn_many(
            self._random.uniform((1, 1), (79, 47), (_BIRDS, 2)),
            wm.Body(0.3, max_speed=10, max_acceleration=30, avoids=False),
            velocity=self._random.normal(0, 6, (_BIRDS, 2)),
        )
        self.hawk = self.world.spawn((5, 40), wm.Body(0.6, max_speed=9, max_acceleration=14, avoids=False))
        self.birds.steer(
            Separation(2, weight=2),
            Alignment(4.5, weight=1.2),
            Cohesion(5, weight=0.6),
            Wander(weight=0.35),
            AvoidWalls(5, weight=3),
            Evade(self.hawk, radius=7, weight=3),
        )
        self._hunts = 0

    def step(self) -> None:
        if self.world.time >= self._hunts * _SECONDS_A_HUNT:
            self._hunts += 1
            self.hawk.steer(Pursue(self.birds[int(self._random.integers(_BIRDS))]), AvoidWalls(6, weight=3))
        self.world.step(STEP)

    def draw_backdrop(self, pen: Pen) -> None:
        pen.rectangle(0, 0, *self.level.size, FLOOR)
        for center, radius in _PILLARS:
            pen.discs(center, radius, WALL.color)

    def draw(self, pen: Pen) -> None:
        _draw_darts(pen, self.birds, 0.6, WHITE)
        _draw_darts(pen, self.world.group([self.hawk]), 1.4, ORANGE)

    def status(self) -> str:
        return f"{_BIRDS} birds"


def _draw_darts(pen: Pen, group: wm.Group, size: float, color: Color) -> None:
    corners = directions(group.facings[:, None] + (0, 145, 180, 215)) * np.array([[1], [1], [0.4], [1]])
    pen.fill(group.positions[:, None] + size * corners, color)
