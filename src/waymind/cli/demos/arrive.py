"""Arrive beside seek: the one brakes, and the other overshoots."""

import numpy as np

import waymind as wm
from waymind.cli.demos.panels import Panel, Panels
from waymind.cli.scene import STEP
from waymind.draw.agents import VELOCITY, draw_bodies, draw_velocities
from waymind.draw.palette import ORANGE, WHITE, faded
from waymind.draw.pen import Key, Pen

THRESHOLD = 20  # pixels
REACHED = 5
_SIDE = 340
_MARGIN = 40
_BODY = wm.Body(radius=6, max_speed=110, max_acceleration=300)
_SECONDS_OF_OVERSHOOT = 2.5


class Chase(Panel):
    """A vehicle in a box, after a target that jumps away when it is reached.

    The seeker's target stays a while longer, to show that it cannot stop there.
    """

    def __init__(self, caption: str, *, brakes: bool) -> None:
        super().__init__(caption, wm.World(wm.Level(_SIDE // 10, _SIDE // 10, 10), edges="bounce"), 2.5)
        self._brakes = brakes
        self._random = np.random.default_rng(3)
        self.vehicle = self.world.spawn((_MARGIN, _SIDE - _MARGIN), _BODY)
        self.reached = 0
        self._move_target()

    def step(self) -> None:
        super().step()
        if self._lingered or self.vehicle.position.distance_to(self.target) <= REACHED:
            self._lingered += STEP
            if self._brakes or self._lingered > _SECONDS_OF_OVERSHOOT:
                self.reached += 1
                self._move_target()

    def draw(self, pen: Pen) -> None:
        self.draw_trails(pen, self.world.agents, WHITE)
        if self._brakes:
            pen.rings(self.target, THRESHOLD, ORANGE, 1.5)
        draw_velocities(pen, self.world.agents)
        draw_bodies(pen, self.world.agents, WHITE)
        pen.crosses(self.target, 4, ORANGE)

    def _move_target(self) -> None:
        self.target = target = wm.Vec2(*self._random.uniform(_MARGIN, _SIDE - _MARGIN, 2).tolist())
        self._lingered: float = 0
        self.vehicle.steer(
            wm.steering.Arrive(target, THRESHOLD) if self._brakes else wm.steering.Seek(target)
        )


class ArriveDemo(Panels):
    title = "Arrive and seek"
    summary = "a vehicle that brakes for its target, beside one that overshoots"
    seconds = 15.0
    legend = (
        Key("vehicle", "disc", WHITE),
        VELOCITY,
        Key("track", "line", faded(WHITE, 0.4)),
        Key("target", "cross", ORANGE),
        Key(f"threshold ({THRESHOLD} px)", "ring", ORANGE),
    )

    def __init__(self) -> None:
        self.arriving = Chase("Arrive: slows down inside the ring", brakes=True)
        self.seeking = Chase("Seek: never brakes, so it overshoots", brakes=False)
        super().__init__([self.arriving, self.seeking], columns=2)

    def status(self) -> str:
        return f"targets reached: {self.arriving.reached}"
