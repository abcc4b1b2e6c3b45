"""An order to go somewhere, as it was given to some agents. It is one leg of each one's queue."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from waymind.core.arrays import Points
from waymind.core.vec2 import Vec2
from waymind.level.frame import Frame
from waymind.level.shapes import Link, Shape
from waymind.motion.bodies import NOBODY
from waymind.world.store.formations import Formation
from waymind.world.store.orders import NO_POINTS, Order
from waymind.world.store.plan_options import PlanOptions


@dataclass(frozen=True, eq=False)
class Leg:
    goal: (
        Any  # as the game gave it: (n, 2) points in world units, or an agent, a field, a shape or an obstacle
    )
    order: Order
    points: Points = field(default_factory=lambda: NO_POINTS)  # a row for each, or one for all
    options: PlanOptions | None = None
    target_id: int = NOBODY
    formation: Formation | None = None
    sharers: int = 1  # how many are sent to one and the same goal

    @property
    def has_points(self) -> bool:
        """Whether its `points` say where it ends."""
        return isinstance(self.goal, np.ndarray) or (self.target_id == NOBODY and self.formation is not None)

    def goal_of(self, row: int) -> Any:
        """What the agent at a row was given."""
        return (
            Vec2(*self.goal[row % len(self.goal)].tolist())
            if isinstance(self.goal, np.ndarray)
            else self.goal
        )


Part: TypeAlias = tuple[Leg, int]  # a leg, and an agent's row in it
Queues: TypeAlias = dict[int, tuple[Part, ...]]  # by slot


def center_of(frame: Frame, shape: Shape | Link) -> tuple[Points, bool]:
    """The point of the level that is nearest to a shape's centre, and whether it is that centre."""
    center = np.array([frame.to_cells(shape.start if isinstance(shape, Link) else shape.center, "goal")])
    on_level: Points = center.clip(0, np.subtract(frame.shape[::-1], 1e-6))
    return on_level, bool((on_level == center).all())
