"""A route, as users get it."""

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waymind.core.arrays import Points, table_over
from waymind.core.vec2 import Vec2
from waymind.level.doorways import doors_between
from waymind.level.frame import Frame
from waymind.level.level import Level, grid_of, obstacle_of
from waymind.level.obstacles import Obstacle
from waymind.paths.records import FOUND, NO_TRAVERSAL, PathPointRow, PathPoints, PathStatus

_STATUSES = tuple(PathStatus)
_SLIVER = 1e-6  # cells: a line that clips less of a cell only touches it


@dataclass(frozen=True)
class Crossing:
    """A straight leg over an obstacle or along a link. In a path, it may also be one through a shut door.

    Attributes:
        obstacle: What is crossed, or `None` if it is ground made by `set_cells`.
        traversal: The name of the traversal that takes the body across, or `"door"`.
        entry: Where the leg starts.
        exit: Where it ends.
        progress: How much of it is behind the body, from 0 to 1. In a path, it is 0.
    """

    obstacle: Obstacle | None
    traversal: str
    entry: Vec2
    exit: Vec2
    progress: float = 0.0


class Path:
    """A route from a `Pathfinder`, which no later edit changes. It is true only if its status is `FOUND`."""

    _crossings: tuple[Crossing, ...] = ()
    _goal_index: int | None = None

    def __init__(
        self,
        frame: Frame,
        status: int,
        cost: float,
        expanded: int,
        waypoints: bytes,
        ends: tuple[float, float, float, float],
    ) -> None:
        self._frame = frame
        self._status = status
        self._cost = cost
        self._expanded = expanded
        self._packed = waypoints
        self._ends = ends  # as the user gave them, which cell units would round

    def __bool__(self) -> bool:
        return self._status == FOUND

    def __repr__(self) -> str:
        return f"<Path {self.status.name}: {len(self._rows)} points, cost {self.cost:g}>"

    @property
    def status(self) -> PathStatus:
        """How the search ended."""
        return _STATUSES[self._status]

    @property
    def cost(self) -> float:
        """What the route costs, in world units of plain ground. It is infinite if there is no route."""
        return self._cost * self._frame.cell_size

    @property
    def expanded(self) -> int:
        """How many cells the search expanded. One with a `budget` has no landmarks, and may need more."""
        return self._expanded

    @property
    def goal_index(self) -> int | None:
        """Which of its goals `Pathfinder.nearest` has led to. Otherwise `None`."""
        return self._goal_index

    @property
    def crossings(self) -> tuple[Crossing, ...]:
        """The legs that are more than a walk, in order. Their ends are among the points."""
        return self._crossings

    @cached_property
    def points(self) -> NDArray[np.float64]:
        """The start, each bend and the end, as an (n, 2) array. It is empty if there is no route."""
        points = self._frame.many_to_world(self._places)
        if self:
            points[-1] = self._ends[2:]
        points[:1] = self._ends[:2]
        return points

    @property
    def length(self) -> float:
        """The length of the line through the points, in world units. An instant link adds none."""
        legs = np.hypot(*np.diff(self._places, axis=0).T)
        return float(legs[~self._rows["is_instant"][:-1]].sum()) * self._frame.cell_size

    @cached_property
    def cells(self) -> NDArray[np.int64]:
        """The (column, row) of every step, the start included, as an (n, 2) array. A link is one step."""
        places, is_link = self._places, self._rows["is_link"]
        stops = [places[:1]]
        for leg, (start, end) in enumerate(pairwise(places)):
            stops.append(np.array([start, end]) if is_link[leg] else _one_point_a_cell(start, end))
        cells = np.concatenate([*stops, places[-1:]]).astype(np.int64)
        return cells[np.diff(cells, axis=0, prepend=-1).any(axis=1)]

    @property
    def _rows(self) -> PathPoints:
        return table_over(PathPointRow, self._packed)

    @property
    def _places(self) -> Points:
        waypoints = self._rows
        return np.column_stack([waypoints["x"], waypoints["y"]])

    def _name_crossings(self, level: Level, radius: float) -> None:
        """Look the obstacles up now, as they may be gone by the time that they are asked for."""
        grid, to_world = grid_of(level), self._frame.to_world
        crossings: list[Crossing] = []
        for (x, y, traversal, obstacle, _, is_link, _), (to_x, to_y, *_) in pairwise(self._rows.tolist()):
            doors = (
                doors_between(grid, (x, y), (to_x, to_y), radius) if grid.has_doors and not is_link else []
            )
            if not doors and traversal == NO_TRAVERSAL:
                continue
            entry, exit, passed = to_world(x, y), to_world(to_x, to_y), [c.obstacle for c in crossings[-2:]]
            for door in sorted((obstacle_of(level, door) for door in doors), key=partial(_distance, entry)):
                if door not in passed:
                    crossings.append(Crossing(door, "door", entry, exit))
            if traversal != NO_TRAVERSAL:
                name = grid.stacks.traversals.known[traversal].name
                crossings.append(Crossing(obstacle_of(level, obstacle), name, entry, exit))
        self._crossings = tuple(crossings)


def _distance(point: Vec2, door: Any) -> float:
    return point.distance_to(door.shape.center)


def _one_point_a_cell(start: Points, end: Points) -> Points:
    """The middle of each stretch into which the grid cuts a line."""
    cuts = [np.array([0.0, 1.0])]
    for a, b in zip(start, end, strict=True):
        cuts.append((np.arange(np.floor(min(a, b)) + 1, max(a, b)) - a) / (b - a))
    shares = np.sort(np.concatenate(cuts))
    middles = (shares[:-1] + shares[1:])[np.diff(shares) * np.hypot(*(end - start)) > _SLIVER] / 2
    return np.asarray(start + middles[:, None] * (end - start))
